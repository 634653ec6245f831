//! The one way to make IR from scratch, used by our checker and by other people's compilers.
//!
//! Every method checks its arguments before it changes anything that the module reaches, so what
//! comes out is well typed and well structured. Operations on constants are folded as they come.

mod bit_width;
mod builtin;
mod composite;
mod constant;
mod control;
#[cfg(feature = "autodiff")]
mod derivative;
mod function;
mod global;
mod operator;
mod place;
mod types;

pub(crate) use builtin::fold_builtin;
pub(crate) use composite::MOST_WRITTEN_OUT;
#[cfg(feature = "autodiff")]
pub use derivative::Differential;
pub use function::{Argument, Callee, Entry, FunctionType, Parameter};
pub use global::{Declaration, Descriptors};
pub use operator::Operator;
pub use place::Lvalue;
pub use types::Field;

use super::{
    ConstId, ConstantKind, Function, InstFlags, InstId, Module, Op, RegionId, Value, eval,
};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::intern::Symbol;
use crate::base::limit;
use crate::base::source::{SourceMap, Span};
use crate::error;
use crate::types::Type;

/// A value: a constant, which is good anywhere, or a result, which is good until the block that it
/// was made in ends.
#[derive(Clone, Copy)]
pub struct Rvalue {
    pub(crate) value: Value,
    pub(crate) ty: Type,
    scope: Scope,
}

impl Rvalue {
    /// Its type.
    pub fn ty(self) -> Type {
        self.ty
    }
}

/// Where a handle may be used.
#[derive(Clone, Copy)]
struct Scope {
    /// The `Types::owner` of the builder that made it.
    owner: u32,
    /// A position in `Builder::open`.
    block: u32,
}

/// Where instructions go.
#[derive(Clone, Copy)]
struct Cursor {
    region: RegionId,
    block: u32,
    /// Code that cannot run is still checked, in a region that nothing refers to.
    reachable: bool,
}

/// Makes shaders without source text.
#[doc = include_str!("guide.md")]
pub struct Builder {
    pub(crate) module: Module,
    pub(crate) sources: SourceMap,
    owner: u32,
    /// The function being written. It goes back into the module when it ends.
    function: Function,
    current: Option<Callee>,
    functions: Vec<function::Declared>,
    cursor: Cursor,
    /// Whether each block made so far has yet to end. Block 0 holds constants and globals.
    open: Vec<bool>,
    /// The outermost block of the function being written.
    body_block: u32,
    frames: Vec<control::Frame>,
    /// The ends of the finished branches of every frame.
    branches: Vec<Cursor>,
    /// Refuses whatever is not constant, as is always the case outside a function.
    pub(crate) constants_only: bool,
    flags: InstFlags,
    /// The instructions that compute derived constants, to stand first in the function.
    prologue: Vec<InstId>,
    /// Empty, with the capacity that earlier functions needed.
    room: (Vec<super::Inst>, Vec<Value>),
    /// For each derived constant, the function that last computed it and the instruction there.
    computed: Vec<Option<(u32, InstId)>>,
    /// For each constant that is indexed at run time, the variable that holds it.
    tables: Vec<Option<Lvalue>>,
    /// Each built-in variable, with the length last declared for it.
    builtin_globals: Vec<(super::GlobalId, u32)>,
}

impl Default for Builder {
    fn default() -> Builder {
        Builder::new()
    }
}

impl Builder {
    /// A builder with nothing in it.
    pub fn new() -> Builder {
        let module = Module::default();
        Builder {
            owner: module.types.owner(),
            module,
            sources: SourceMap::default(),
            function: Function::new(Symbol(0), Type::VOID, Span::NONE),
            current: None,
            functions: Vec::new(),
            cursor: Cursor { region: Function::BODY, block: 0, reachable: true },
            open: vec![true],
            body_block: 0,
            frames: Vec::new(),
            branches: Vec::new(),
            constants_only: true,
            flags: InstFlags::NONE,
            prologue: Vec::new(),
            room: (Vec::with_capacity(64), Vec::with_capacity(128)),
            computed: Vec::new(),
            tables: Vec::new(),
            builtin_globals: Vec::new(),
        }
    }

    /// Gives the text of a file, so that diagnostics can quote it and `debug = full` can embed it.
    pub fn add_source(&mut self, path: &str, text: &str) -> Fallible<()> {
        if self.sources.files().last().map_or(0, |last| last.start() as usize) + text.len()
            > 1 << 30
        {
            return Err(error!(InputTooLarge, Span::NONE, "the sources are more than 1 GiB"));
        }
        self.sources.add(path.into(), text.as_bytes());
        Ok(())
    }

    /// A place in the source of your own language, for the `at` of any call. Lines and columns count
    /// from 1. Where you have no place, give [`Span::NONE`].
    pub fn location(&mut self, path: &str, line: u32, column: u32) -> Span {
        self.sources.place(path.as_ref(), line, column)
    }

    /// Sets whether drivers must leave the arithmetic that follows unfused and in order, as GLSL's
    /// `precise` does. Returns the setting before.
    pub fn set_precise(&mut self, precise: bool) -> bool {
        std::mem::replace(&mut self.flags.precise, precise)
    }

    /// Whether what is written now can run. Errors that depend on values are not raised if not, so
    /// that `if N > 0 { x / N }` compiles for every `N`.
    pub(crate) fn is_reachable(&self) -> bool {
        self.cursor.reachable
    }

    /// Gives a result its name for debuggers, unless it has one.
    pub(crate) fn name_value(&mut self, value: Value, name: Symbol) {
        if let Value::Inst(id) = value {
            self.function.inst_mut(id).name.offer(name);
        }
    }

    /// Says that 16 bits are enough for a parameter or a local variable.
    #[cfg(feature = "c-family")]
    pub(crate) fn relax(&mut self, value: Value) {
        if let Value::Inst(id) = value {
            self.function.inst_mut(id).flags.relaxed = true;
        }
    }

    /// A handle for a constant, or for an instruction of the current block.
    #[inline(always)]
    pub(crate) fn rvalue(&self, value: Value, ty: Type) -> Rvalue {
        let block = if let Value::Inst(_) = value { self.cursor.block } else { 0 };
        Rvalue { value, ty, scope: Scope { owner: self.owner, block } }
    }

    /// A pure operation, whose operand types the caller has checked. It is folded if it can be.
    pub(crate) fn compute(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Rvalue],
        at: Span,
    ) -> Fallible<Rvalue> {
        let (mut all_constant, mut rest) = (true, operands);
        while let [operand, after @ ..] = rest {
            self.check_scope(operand.scope, at)?;
            all_constant &= matches!(operand.value, Value::Const(_));
            rest = after;
        }
        if all_constant && let Some(id) = self.compute_constant(op, ty, operands, at)? {
            return Ok(self.rvalue(Value::Const(id), ty));
        }
        self.perform(op, ty, operands, at)
    }

    fn compute_constant(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Rvalue],
        at: Span,
    ) -> Fallible<Option<ConstId>> {
        let (mut ids, mut all_known) = (Vec::with_capacity(operands.len()), true);
        for operand in operands {
            if let Value::Const(id) = operand.value {
                all_known &= self.module.constants.is_known(id);
                ids.push(id);
            }
        }
        if self.module.constants.parts > limit::CONSTANT_PARTS {
            let most = limit::CONSTANT_PARTS;
            return Err(error!(
                InputTooLarge,
                at, "the constants of this shader have more than {most} parts"
            ));
        }
        if !all_known {
            // This lets `gl_work_group_size.x` be a length.
            if let (Op::Extract(position), ConstantKind::Derived(Op::Construct, parts)) =
                (op, &self.module.constants.get(ids[0]).kind)
                && self.module.types.part_count(operands[0].ty) == Some(parts.len() as u32)
            {
                return Ok(Some(parts[position as usize]));
            }
            #[cfg(feature = "c-family")]
            if self.constants_only
                && self.module.language != crate::config::Language::Fgt
                && let Some(by_lanes) = self.module.derive_by_lanes(op, ty, &ids)
            {
                return Ok(Some(by_lanes));
            }
            let derived = ConstantKind::Derived(op, ids.into());
            return Ok(self.constants_only.then(|| self.module.constants.intern(ty, derived)));
        }
        match eval::fold(&mut self.module, op, ty, &ids) {
            None if self.constants_only && !self.cursor.reachable => {
                Ok(Some(self.module.constants.zero(ty)))
            }
            None if self.constants_only => Err(error!(
                UndefinedArithmetic,
                at, "this has no defined value, so it cannot be a constant"
            )),
            folded => Ok(folded),
        }
    }

    /// An instruction at the cursor, whose operand types the caller has checked.
    pub(crate) fn perform(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Rvalue],
        at: Span,
    ) -> Fallible<Rvalue> {
        self.check_in_function(at)?;
        let mut rest = operands;
        while let [operand, after @ ..] = rest {
            self.check_scope(operand.scope, at)?;
            if let Value::Const(id) = operand.value
                && let ConstantKind::Derived(..) = self.module.constants.get(id).kind
            {
                return self.perform_on_derived(op, ty, operands, at);
            }
            rest = after;
        }
        Ok(self.append(op, ty, operands, at))
    }

    #[inline(always)]
    fn append(&mut self, op: Op, ty: Type, operands: &[Rvalue], at: Span) -> Rvalue {
        let (id, mut rest) = (self.function.append(self.cursor.region, op, ty, &[], at), operands);
        while let [operand, after @ ..] = rest {
            self.function.operands.push(operand.value);
            rest = after;
        }
        let inst = self.function.inst_mut(id);
        inst.operand_count = operands.len() as u32;
        inst.flags = self.flags;
        self.rvalue(Value::Inst(id), ty)
    }

    fn perform_on_derived(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Rvalue],
        at: Span,
    ) -> Fallible<Rvalue> {
        let mut operands = operands.to_vec();
        for (position, operand) in operands.iter_mut().enumerate() {
            self.check_scope(operand.scope, at)?;
            if let (Value::Const(id), false) = (operand.value, op.keeps_constant(position)) {
                operand.value = self.compute_derived(id, at);
            }
        }
        Ok(self.append(op, ty, &operands, at))
    }

    /// SPIR-V can derive only integers from specialization constants, and wgpu nothing at all. So
    /// each function computes what it needs, once, and the driver folds that.
    fn compute_derived(&mut self, root: ConstId, at: Span) -> Value {
        let here = self.current.map_or(0, |callee| callee.id.0);
        let constants = &self.module.constants;
        self.computed.resize(constants.count(), None);
        let value_of = |computed: &[Option<(u32, InstId)>], id: ConstId| match (
            &constants.get(id).kind,
            computed[id.0 as usize],
        ) {
            (ConstantKind::Derived(..), Some((function, inst))) if function == here => {
                Some(Value::Inst(inst))
            }
            (ConstantKind::Derived(..), _) => None,
            _ => Some(Value::Const(id)),
        };
        let mut pending = vec![root];
        while let Some(&id) = pending.last() {
            let constant = constants.get(id);
            if let (ConstantKind::Derived(op, parts), None) =
                (&constant.kind, value_of(&self.computed, id))
            {
                let mut values = Vec::new();
                for &part in parts {
                    match value_of(&self.computed, part) {
                        Some(value) => values.push(value),
                        None => pending.push(part),
                    }
                }
                if values.len() < parts.len() {
                    continue;
                }
                let inst = self.function.add_inst(*op, constant.ty, &values, at);
                self.prologue.push(inst);
                self.computed[id.0 as usize] = Some((here, inst));
            }
            pending.pop();
        }
        value_of(&self.computed, root).unwrap_or(Value::Const(root))
    }

    #[inline(always)]
    fn check_in_function(&self, at: Span) -> Fallible<()> {
        if self.constants_only { Err(not_constant(at)) } else { Ok(()) }
    }

    #[inline(always)]
    fn check_scope(&self, scope: Scope, at: Span) -> Fallible<()> {
        if scope.owner == self.owner && self.open.as_slice()[scope.block as usize] {
            return Ok(());
        }
        Err(if scope.owner == self.owner {
            misuse("this value is used after its block has ended", at)
        } else {
            foreign(at)
        })
    }

    /// Checks that `value` is ours, and has exactly the type `ty`.
    #[inline(always)]
    pub(crate) fn expect(&self, value: Rvalue, ty: Type, at: Span) -> Fallible<()> {
        self.check_scope(value.scope, at)?;
        if value.ty.0 == ty.0 {
            Ok(())
        } else {
            Err(mismatch(&self.quote(ty), &self.quote(value.ty), at))
        }
    }

    /// A type's name in backticks.
    pub(crate) fn quote(&self, ty: Type) -> String {
        if self.module.types.owns(ty) {
            format!("`{}`", self.module.type_name(ty))
        } else {
            "a foreign type".into()
        }
    }
}

pub(crate) fn mismatch(expected: &str, found: &str, at: Span) -> Box<Diagnostic> {
    error!(TypeMismatch, at, "mismatched types")
        .label(&format!("expected {expected}, found {found}"))
}

pub(crate) fn not_constant(at: Span) -> Box<Diagnostic> {
    error!(NotConstant, at, "a constant is needed here").label("known only when the shader runs")
}

pub(crate) fn aliased_inout(at: Span) -> Box<Diagnostic> {
    error!(AliasedInout, at, "one place is passed to two `inout` parameters")
        .note("the function would write both, and only one write could last")
}

fn misuse(message: &str, at: Span) -> Box<Diagnostic> {
    error!(InvalidIr, at, "{message}")
}

fn foreign(at: Span) -> Box<Diagnostic> {
    misuse("this handle belongs to another builder", at)
}
