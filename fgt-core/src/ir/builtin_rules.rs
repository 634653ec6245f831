//! What built-in functions ask of their operands besides types: that they are constants in range,
//! or come from the right kind of variable.
//!
//! The builder applies these rules as it goes, and the validator to IR from any source. Those that
//! depend on the stage, or on which image a parameter is, are in `analysis::check`.

use spirv::Op as Opcode;

use super::{ConstantKind, Flags, Function, Module, Value, printf};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::{Access, Builtin, Effect, Form, Lowering, Slot};
use crate::config::Language;
use crate::error;
use crate::types::{Space, TypeKind};

const ACQUIRE: i128 = 0x2;
const RELEASE: i128 = 0x4;
const BOTH: i128 = 0x8;

/// The operands have the types that `builtin::check` asks for. `spans` has the place of each
/// argument, with those that are written, or is empty.
pub fn check_builtin(
    module: &Module,
    function: &Function,
    form: Form,
    operands: &[Value],
    spans: &[Span],
    at: Span,
) -> Fallible<()> {
    let call = Call { module, function, form, operands };
    let (slots, mut argument, mut operand) = (form.slots(), 0, 0);
    while argument < slots.len() {
        let slot = slots[argument];
        let span = if argument < spans.len() { spans[argument] } else { at };
        argument += 1;
        match slot {
            Slot::T | Slot::Splat | Slot::Is(_) | Slot::Image | Slot::Coordinate => {}
            Slot::Text => {
                let format = call.text(span)?;
                // Whoever made the module has accepted the format, and GLSL's checker only warns.
                if matches!(module.language, Language::Spirv | Language::Glsl)
                    && !format.contains('\0')
                {
                    return Ok(());
                }
                let spans = spans.get(1..).unwrap_or_default();
                let mut types = Vec::new();
                for &value in &operands[1..] {
                    types.push(module.type_of(function, value));
                }
                return printf::check(module, format, &types, span, spans);
            }
            _ if slot.is_out() => continue,
            _ if slot.is_pointer() => call.place(slot, operand, span)?,
            _ if slot.is_constant() => call.constant(slot, operand, span)?,
            _ => {}
        }
        operand += 1;
    }
    Ok(())
}

/// The error for an argument that is not the kind of variable that `slot` needs.
pub(super) fn wrong_place(builtin: Builtin, slot: Slot, at: Span) -> Box<Diagnostic> {
    let wanted = match slot {
        Slot::Place => "a place in a `buffer`, in `shared` memory or behind a `Ptr`",
        Slot::Input => "an interpolated `in` variable",
        Slot::Payload => "a whole `ray_payload` or `ray_payload_in` variable",
        Slot::Callee => "a whole `callable_data` or `callable_data_in` variable",
        _ => "a `rayQuery` variable",
    };
    let error = error!(InvalidArgument, at, "`{}` needs {wanted}", builtin.name());
    error.label("this is not one")
}

struct Call<'a> {
    module: &'a Module,
    function: &'a Function,
    form: Form,
    operands: &'a [Value],
}

impl Call<'_> {
    fn allowed_by(&self, flags: Flags, what: &str, declared: Span, at: Span) -> Fallible<()> {
        let name = self.form.builtin.name();
        let error = match self.form.access(0) {
            Access::Write | Access::ReadWrite if flags.has(Flags::READONLY) => {
                error!(NotAssignable, at, "`{name}` cannot write to a `readonly` {what}")
            }
            Access::Read | Access::ReadWrite if flags.has(Flags::WRITEONLY) => {
                error!(NotReadable, at, "`{name}` cannot read a `writeonly` {what}")
            }
            _ => return Ok(()),
        };
        Err(error.related(declared, "declared here"))
    }

    fn place(&self, slot: Slot, position: usize, at: Span) -> Fallible<()> {
        use Space::*;
        let (module, pointer) = (self.module, self.operands[position]);
        let (root, is_whole) = (self.function.root(pointer), matches!(pointer, Value::Global(_)));
        let global = if let Value::Global(id) = root { Some(module.global(id)) } else { None };
        let flags = global.map_or(Flags::NONE, |global| global.qualifiers.flags);
        let declared = global.filter(|global| global.builtin.is_none());
        let declared = declared.map_or(Span::NONE, |global| global.span);
        let space = module.type_of(self.function, pointer).space().unwrap_or(Function);
        let fits = match (slot, space) {
            (Slot::Place, Storage) => return self.allowed_by(flags, "buffer", declared, at),
            (Slot::Place, Physical) => {
                if let Value::Inst(root) = root
                    && let address = self.function.operand(self.function.inst(root), 0)
                    && let TypeKind::Address(address) =
                        module.types.kind(module.type_of(self.function, address))
                    && address.read_only
                {
                    return self.allowed_by(Flags::READONLY, "`Ptr`", declared, at);
                }
                true
            }
            (Slot::Place, Workgroup | TaskPayload) | (Slot::Query, _) => true,
            (Slot::Input, Input) => {
                let builtin = global.and_then(|global| global.builtin);
                let weights = spirv::Capability::FragmentBarycentricKHR;
                !flags.has(Flags::PER_VERTEX)
                    && builtin.is_none_or(|row| row.capability(Stage::Fragment) == weights)
            }
            (Slot::Payload, RayPayload | RayPayloadIn) => is_whole,
            (Slot::Callee, CallableData | CallableDataIn) => is_whole,
            _ => false,
        };
        if fits {
            return Ok(());
        }
        let error = wrong_place(self.form.builtin, slot, at).related(declared, "declared here");
        Err(if space == Function {
            error.note(
                "local variables and `inout` parameters are copies, private to the invocation",
            )
        } else {
            error
        })
    }

    fn not_constant(&self, at: Span) -> Box<Diagnostic> {
        let name = self.form.builtin.name();
        error!(NotConstant, at, "this argument of `{name}` must be a constant")
            .label("not known when the shader is compiled")
    }

    fn text(&self, at: Span) -> Fallible<&str> {
        if let Value::Const(id) = self.operands[0]
            && let ConstantKind::Text(text) = self.module.constants.get(id).kind
        {
            return Ok(self.module.names.text(text));
        }
        Err(self.not_constant(at))
    }

    /// The value of a scalar operand that has been found to be known.
    fn known(&self, position: usize) -> i128 {
        let Value::Const(id) = self.operands[position] else { return 0 };
        self.module.constants.number(id).map_or(0, |number| number.as_int())
    }

    fn constant(&self, slot: Slot, position: usize, at: Span) -> Fallible<()> {
        match self.operands[position] {
            Value::Const(id) if self.module.constants.is_known(id) => {}
            Value::Const(_) if slot.may_be_specialized() && !self.is_fgt() => return Ok(()),
            _ => return Err(self.not_constant(at)),
        }
        let value = self.known(position);
        let is_execution = position == 0 && self.form.effect() == Effect::Barrier;
        let problem = match slot {
            Slot::Component if !matches!(value, 0..=3) => "the component must be from 0 to 3",
            Slot::Stream if value < 0 => "a stream cannot be negative",
            Slot::Cluster if value.count_ones() != 1 => {
                "the size of a cluster must be a power of two"
            }
            Slot::Scope if is_execution && !matches!(value, 2 | 3) => {
                "a barrier can wait only for `gl_scope_workgroup` or `gl_scope_subgroup`"
            }
            Slot::Scope if !matches!(value, 1..=6) => "expected one of the `gl_scope` constants",
            Slot::Storage if value & !0x940 != 0 && (self.is_fgt() || value & !0x1940 != 0) => {
                "expected `gl_storage_semantics_buffer`, `_shared` or `_image`"
            }
            Slot::Semantics => self.semantics_problem(position),
            _ => "",
        };
        if problem.is_empty() {
            return Ok(());
        }
        let name = self.form.builtin.name();
        Err(error!(InvalidArgument, at, "`{name}` cannot take this value").label(problem))
    }

    fn is_fgt(&self) -> bool {
        self.module.language == Language::Fgt
    }

    /// Vulkan's rules for the memory semantics at `position`, which follow their storage classes.
    fn semantics_problem(&self, position: usize) -> &'static str {
        let (order, storage) = (self.known(position), self.known(position - 1));
        let on_failure = matches!(self.form.operand_slot(position - 2), Slot::Semantics);
        let opcode = match self.form.lowering() {
            Lowering::Atomic(opcode, ..) => opcode,
            _ if self.form.effect() == Effect::Barrier => Opcode::ControlBarrier,
            _ => Opcode::MemoryBarrier,
        };
        // The scope, or on failure the semantics of success.
        let before = self.known(position - 2);
        // Outside `.fgt`, these three bring the Vulkan memory model with them.
        let order = match order & 0xE000 {
            _ if self.is_fgt() => order,
            more if more & 0x2000 != 0 && order & (RELEASE | BOTH) == 0 => {
                return "only what releases can make writes available";
            }
            more if more & 0x4000 != 0 && order & (ACQUIRE | BOTH) == 0 => {
                return "only what acquires can make writes visible";
            }
            0x8000.. if !self.form.is_atomic() => return "only an atomic operation can be volatile",
            _ if on_failure && (order ^ before) & 0x8000 != 0 => {
                return "success and failure must both be volatile, or neither";
            }
            _ => order & !0xE000,
        };
        match (order, opcode) {
            (0, Opcode::MemoryBarrier) => "a memory barrier must acquire or release",
            (0, _) => "",
            _ if order & 0xE000 != 0 => {
                "this needs the Vulkan memory model; declare the variable `coherent` or `volatile`"
            }
            _ if !matches!(order, ACQUIRE | RELEASE | BOTH) => {
                "expected one of the `gl_semantics` constants"
            }
            _ if storage == 0 => "acquiring or releasing needs a `gl_storage_semantics` before it",
            (RELEASE | BOTH, Opcode::AtomicLoad) => "a load cannot release",
            (ACQUIRE | BOTH, Opcode::AtomicStore) => "a store cannot acquire",
            _ if on_failure => {
                let is_weaker = order == ACQUIRE
                    && matches!(before & 0xF, ACQUIRE | BOTH)
                    && storage & !self.known(position - 3) == 0;
                if is_weaker {
                    ""
                } else {
                    "a failure can only acquire, and only what success does"
                }
            }
            _ if before == 4 => "`gl_scope_invocation` needs `gl_semantics_relaxed`",
            _ => "",
        }
    }
}
