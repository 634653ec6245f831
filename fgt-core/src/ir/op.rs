//! What instructions do, with the operands and types that each needs.
//!
//! Pointers and opaque values (textures, samplers) are only ever operands of `Access`, `Load`,
//! `Store`, `ArrayLength`, `Construct`, `Call` and built-ins, never parameters or results of a
//! region. So once the functions that take opaque values are inlined, each traces back to one
//! variable, and a back end can write its whole chain at the place where it is used.

use super::{ControlId, FunctionId};
use crate::builtin::Form;

#[derive(Clone, Copy, PartialEq)]
pub enum Op {
    /// A parameter of the function or of a region, or a result of a control instruction. It stands
    /// in that list, not in a region's body.
    Parameter,
    /// A pointer to a local variable, undefined until stored. It stands in `Function::locals`.
    Variable,

    /// `pointer`: its pointee, in exactly that type, which is sized.
    Load,
    /// `pointer, value`: the value has exactly the pointee's type.
    Store,
    /// `pointer, index`: a pointer to a part of a vector, matrix, array or struct. The index is an
    /// `i32` or `u32`, and for a struct a known constant.
    Access,
    /// `pointer` to an array of `Length::Runtime` in a storage buffer or, per vertex, in an input or
    /// output, or to any array of `Length::Specialized`: a `u32`.
    ArrayLength,
    /// `address`: a `Physical` pointer to its `Address::block`.
    Dereference,

    /// `value`: a scalar or vector of integers or floats.
    Negate,
    /// `value`: a scalar or vector of integers or `bool`.
    Not,
    Binary(BinaryOp),
    /// `value`: a scalar or vector as one of the same length with any other scalar.
    Convert,
    /// `value`: the same bits as another scalar or vector of numbers, or between an address and
    /// a `u64`, a `uvec2` or another address.
    Bitcast,
    /// `value`: an array or struct as another type with the same `Types::logical` type.
    Relayout,
    /// `value`: unchanged, but never proved uniform.
    NonUniform,
    /// `condition, if_true, if_false`: scalars or vectors, all of one length.
    Select,

    /// A vector from scalars and vectors, a matrix from columns, an array or struct from its parts,
    /// or a combined sampler from `texture, sampler`.
    Construct,
    /// `composite`: one of its parts.
    Extract(u32),
    /// `composite, part`: the composite with that part replaced.
    Insert(u32),
    /// `vector, index`
    ExtractDynamic,
    /// `first, second`: a vector picked from the components of both vectors, counted on from the
    /// first's. A plain swizzle gives the same vector twice.
    Shuffle(Swizzle),

    /// The arguments. One that is a pointer is a whole `Variable` or a pointer parameter, and no two
    /// are the same; or it is a whole array of textures, images or samplers.
    Call(FunctionId),
    /// The arguments as the form lists them, with scalars splatted. Those that it writes are not
    /// operands: the result is then a tuple of the form's own result, if any, and their values.
    /// One that ends the invocation is followed at once by `Unreachable`.
    Builtin(Form),

    /// `condition`. Its regions are the two branches.
    If(ControlId),
    /// `selector`, a 32-bit integer. It has a region for each arm, and last the default.
    Switch(ControlId),
    /// The first values of the body's parameters. Its regions are the body and the continuing
    /// region, which sees the body's parameters but none of the body's other values.
    Loop(ControlId),

    // Each region ends in exactly one of these, and holds no other.
    /// Ends a region of an `If` or `Switch`, giving it its results.
    Yield,
    /// Leaves the innermost `Loop`, through any `If` and `Switch`, giving it its results.
    Break,
    /// Leaves the innermost `Switch`, through any `If` but no `Loop`, giving it its results.
    BreakSwitch,
    /// Goes to the innermost loop's continuing region, giving it its parameters.
    Continue,
    /// Ends a continuing region, giving the body its next parameters. Nothing else leaves one,
    /// and it holds no `Unreachable`: SPIR-V wants every path through it to end here.
    Repeat,
    /// The value, if the function has one.
    Return,
    Discard,
    Unreachable,
}

/// Both operands are scalars or vectors of one type, except where a variant says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Of unsigned integers, or of floats with the dividend's sign. Vulkan and OpenGL leave the
    /// signed instructions undefined for negative operands, so the builder writes `a - b * (a / b)`.
    Remainder,
    /// Of signed integers, with the divisor's sign: GLSL's `%`. Devices may differ on negative operands.
    Modulo,
    /// Of integers or `bool`, as are `Or` and `Xor`.
    And,
    Or,
    Xor,
    /// The amounts are integers of any type, as many as there are values.
    ShiftLeft,
    /// Arithmetic if the values are signed.
    ShiftRight,
    /// Comparisons give a `bool` for each component. With a NaN, only `NotEqual` is true.
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// A vector or matrix of floats times its scalar.
    Scale,
    /// Matrix times vector, vector times matrix, or matrix times matrix.
    MatrixProduct,
}

/// Component numbers. The result's type says how many count, and the rest are 0.
pub type Swizzle = [u8; 4];

impl Op {
    /// As messages and the text form spell it.
    pub fn name(self) -> &'static str {
        match self {
            Op::Parameter => "parameter",
            Op::Variable => "variable",
            Op::Load => "load",
            Op::Store => "store",
            Op::Access => "access",
            Op::ArrayLength => "array_length",
            Op::Dereference => "dereference",
            Op::Negate => "negate",
            Op::Not => "not",
            Op::Binary(operator) => BinaryOp::NAMED[operator as usize].0,
            Op::Convert => "convert",
            Op::Bitcast => "bitcast",
            Op::Relayout => "relayout",
            Op::NonUniform => "non_uniform",
            Op::Select => "select",
            Op::Construct => "construct",
            Op::Extract(_) => "extract",
            Op::Insert(_) => "insert",
            Op::ExtractDynamic => "extract_dynamic",
            Op::Shuffle(_) => "shuffle",
            Op::Call(_) => "call",
            Op::Builtin(_) => "builtin",
            Op::If(_) => "if",
            Op::Switch(_) => "switch",
            Op::Loop(_) => "loop",
            Op::Yield => "yield",
            Op::Break => "break",
            Op::BreakSwitch => "break_switch",
            Op::Continue => "continue",
            Op::Repeat => "repeat",
            Op::Return => "return",
            Op::Discard => "discard",
            Op::Unreachable => "unreachable",
        }
    }

    /// The regions and results of an `If`, `Switch` or `Loop`.
    #[inline(always)]
    pub fn control(self) -> Option<ControlId> {
        match self {
            Op::If(control) | Op::Switch(control) | Op::Loop(control) => Some(control),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(
            self,
            Yield | Break | BreakSwitch | Continue | Repeat | Return | Discard | Unreachable
        )
    }

    /// Whether the operand at `position` stays a constant even if it is a derived one.
    pub fn keeps_constant(self, position: usize) -> bool {
        matches!(self, Op::Builtin(form) if form.operand_slot(position).may_be_specialized())
    }

    /// A number for hashing: equal for equal operations, and different for most others.
    pub fn key(self) -> u64 {
        let (tag, detail) = match self {
            Op::Binary(operator) => (1, operator as u32),
            Op::Extract(position) => (2, position),
            Op::Insert(position) => (3, position),
            Op::Shuffle(swizzle) => (4, u32::from_le_bytes(swizzle)),
            Op::Call(function) => (5, function.0),
            Op::Builtin(form) => (6, form.builtin.0 as u32 * 256 + form.signature as u32),
            Op::Load => (7, 0),
            Op::Access => (7, 1),
            Op::Negate => (7, 2),
            Op::Not => (7, 3),
            Op::Convert => (7, 4),
            Op::Bitcast => (7, 5),
            Op::Construct => (7, 6),
            _ => (0, 0),
        };
        (detail as u64) << 3 | tag
    }
}

impl BinaryOp {
    /// Every operator with its name, in order.
    pub(crate) const NAMED: &[(&str, BinaryOp)] = &[
        ("add", BinaryOp::Add),
        ("subtract", BinaryOp::Subtract),
        ("multiply", BinaryOp::Multiply),
        ("divide", BinaryOp::Divide),
        ("remainder", BinaryOp::Remainder),
        ("modulo", BinaryOp::Modulo),
        ("and", BinaryOp::And),
        ("or", BinaryOp::Or),
        ("xor", BinaryOp::Xor),
        ("shift_left", BinaryOp::ShiftLeft),
        ("shift_right", BinaryOp::ShiftRight),
        ("equal", BinaryOp::Equal),
        ("not_equal", BinaryOp::NotEqual),
        ("less", BinaryOp::Less),
        ("less_equal", BinaryOp::LessEqual),
        ("greater", BinaryOp::Greater),
        ("greater_equal", BinaryOp::GreaterEqual),
        ("scale", BinaryOp::Scale),
        ("matrix_product", BinaryOp::MatrixProduct),
    ];

    /// Its instructions for floats, signed integers, unsigned integers and `bool`; `Nop` for none.
    pub fn spirv(self) -> [spirv::Op; 4] {
        use spirv::Op::*;
        match self {
            BinaryOp::Add => [FAdd, IAdd, IAdd, Nop],
            BinaryOp::Subtract => [FSub, ISub, ISub, Nop],
            BinaryOp::Multiply => [FMul, IMul, IMul, Nop],
            BinaryOp::Divide => [FDiv, SDiv, UDiv, Nop],
            BinaryOp::Remainder => [FRem, SRem, UMod, Nop],
            BinaryOp::Modulo => [Nop, SMod, Nop, Nop],
            BinaryOp::And => [Nop, BitwiseAnd, BitwiseAnd, LogicalAnd],
            BinaryOp::Or => [Nop, BitwiseOr, BitwiseOr, LogicalOr],
            BinaryOp::Xor => [Nop, BitwiseXor, BitwiseXor, LogicalNotEqual],
            BinaryOp::ShiftRight => [Nop, ShiftRightArithmetic, ShiftRightLogical, Nop],
            BinaryOp::Equal => [FOrdEqual, IEqual, IEqual, LogicalEqual],
            BinaryOp::NotEqual => [FUnordNotEqual, INotEqual, INotEqual, LogicalNotEqual],
            BinaryOp::Less => [FOrdLessThan, SLessThan, ULessThan, Nop],
            BinaryOp::LessEqual => [FOrdLessThanEqual, SLessThanEqual, ULessThanEqual, Nop],
            BinaryOp::Greater => [FOrdGreaterThan, SGreaterThan, UGreaterThan, Nop],
            BinaryOp::GreaterEqual => {
                [FOrdGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual, Nop]
            }
            BinaryOp::ShiftLeft => [Nop, ShiftLeftLogical, ShiftLeftLogical, Nop],
            // These go by the shapes of their operands.
            BinaryOp::Scale | BinaryOp::MatrixProduct => [Nop; 4],
        }
    }

    #[inline(always)]
    pub fn is_comparison(self) -> bool {
        self as u8 >= BinaryOp::Equal as u8 && self as u8 <= BinaryOp::GreaterEqual as u8
    }
}
