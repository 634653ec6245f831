//! The IR: SSA in structured regions, in flat vectors with `u32` handles.
//!
//! It is valid after every pass. The rules stand beside the things they govern: `op` for
//! instructions, `function` for regions and scopes, `global` for variables.

pub(crate) mod builder;
mod builtin_rules;
mod constant;
#[cfg(feature = "autodiff")]
pub(crate) mod derivative;
#[cfg(any(feature = "c-family", feature = "spirv-in"))]
mod derived;
mod entry;
pub(crate) mod eval;
mod function;
mod global;
mod op;
pub(crate) mod printf;
#[cfg(any(test, feature = "ir-text"))]
pub(crate) mod text;
mod validate;

pub use crate::base::diagnostic::Fallible;
pub use crate::types::{Format, Layout, Number, Scalar, Space, Type};
pub use builder::{
    Argument, Builder, Callee, Declaration, Descriptors, Entry, Field, FunctionType, Lvalue,
    Operator, Parameter, Rvalue,
};
pub use entry::Mode;
pub use function::Hint;
pub use global::{Flags, Qualifiers};
#[cfg(feature = "autodiff")]
pub use {builder::Differential, derivative::Derivative};

pub(crate) use builtin_rules::check_builtin;
pub(crate) use constant::{ConstId, Constant, ConstantKind, Constants, SpecConstant};
pub(crate) use entry::EntryPoint;
pub(crate) use function::{
    Control, ControlId, Function, Inst, InstFlags, InstId, Region, RegionId, Value,
};
pub(crate) use global::{Global, GlobalId};
pub(crate) use op::{BinaryOp, Op, Swizzle};
pub(crate) use validate::validate;
#[cfg(feature = "spirv-in")]
pub(crate) use validate::{fits, misfit};

use spirv::BuiltIn;

use crate::base::intern::Interner;
use crate::types::{Length, Types};

/// A position in `Module::functions`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FunctionId(pub u32);

/// One file's worth of IR. Each entry point becomes a SPIR-V module of what it reaches, so a
/// function or variable that none reaches costs nothing in the output.
#[derive(Clone, Default)]
pub(crate) struct Module {
    /// What it was written in. The other languages allow some things that `.fgt` takes for mistakes,
    /// such as two resources on one binding and an output that is never assigned.
    pub language: crate::config::Language,
    /// Whether it asks for the Vulkan memory model, even if nothing in it needs that.
    pub vulkan_memory_model: bool,
    pub names: Interner,
    pub types: Types,
    pub constants: Constants,
    pub globals: Vec<Global>,
    /// In no particular order. Calls form no cycle.
    pub functions: Vec<Function>,
    pub entry_points: Vec<EntryPoint>,
    #[cfg(feature = "autodiff")]
    pub derivatives: derivative::Derivatives,
}

impl Module {
    #[inline(always)]
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions.as_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals.as_slice()[id.0 as usize]
    }

    /// The type of a value used in `function`. A global is a pointer.
    #[inline(always)]
    pub fn type_of(&self, function: &Function, value: Value) -> Type {
        match value {
            Value::Inst(id) => function.inst(id).ty,
            Value::Const(id) => self.constants.get(id).ty,
            Value::Global(id) => {
                let global = self.global(id);
                global.ty.pointer(global.space)
            }
        }
    }

    /// The value of an operand that is a known integer.
    pub fn integer(&self, value: Value) -> Option<i128> {
        let Value::Const(id) = value else { return None };
        if let Number::Int(value) = self.constants.number(id)? { Some(value) } else { None }
    }

    /// The length of an array, from an integer constant. Outside `.fgt`, an array of specialized length
    /// is data like any other, laid out by the constant's default.
    pub fn length(&mut self, id: ConstId, _at: crate::Span) -> Fallible<Length> {
        if let Some(count) = self.constants.number(id) {
            return Ok(Length::Fixed(count.as_int() as u32));
        }
        #[cfg(feature = "ir-extensions")]
        if self.language != crate::config::Language::Fgt {
            let count = eval::default(self, id).and_then(|count| self.constants.number(count));
            let Some(Number::Int(count @ 1..=0x7FFF_FFFF)) = count else {
                return Err(crate::error!(
                    InvalidType,
                    _at,
                    "this length must be at least 1 by default"
                ));
            };
            let lengths = &mut self.types.default_lengths;
            lengths.resize(lengths.len().max(id.0 as usize + 1), 0);
            lengths[id.0 as usize] = count as u32;
        }
        Ok(Length::Specialized(id.0))
    }

    /// Whether `value` is the built-in integer `builtin`, read as an `i32` or a `u32`.
    pub fn is_builtin(&self, function: &Function, mut value: Value, builtin: BuiltIn) -> bool {
        while let Value::Inst(id) = value {
            let inst = function.inst(id);
            if !matches!(inst.op, Op::Load | Op::Convert | Op::Bitcast)
                || !matches!(inst.ty, Type::I32 | Type::U32)
            {
                return false;
            }
            value = function.operand(inst, 0);
        }
        matches!(value, Value::Global(id) if self.global(id).spirv_builtin() == Some(builtin))
    }

    /// What an entry point is called in SPIR-V. One that was read from SPIR-V keeps its name, by
    /// which hosts already ask for it.
    pub fn entry_name(&self, entry: &EntryPoint) -> &str {
        match (self.language, entry.name) {
            (crate::config::Language::Spirv, Some(name)) => self.names.text(name),
            _ => "main",
        }
    }

    /// A type as users write it.
    pub fn type_name(&self, ty: Type) -> String {
        let name = self.types.name(ty, &self.names);
        #[cfg(feature = "c-family")]
        if self.language == crate::config::Language::Glsl {
            return crate::types::in_glsl(&name);
        }
        #[cfg(feature = "hlsl")]
        if self.language == crate::config::Language::Hlsl {
            return crate::types::in_hlsl(&name);
        }
        name
    }
}
