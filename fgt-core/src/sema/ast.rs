//! The syntax tree that front ends give the checker.
//!
//! Expressions live in one vector, so those of one item are a range, and a long operator chain is
//! dropped without recursion. A front end keeps every tree within `limit::NESTING` and
//! `limit::EXPRESSION_DEPTH`; only the left operands of `Binary` may chain without limit.

use std::ops::Range;

use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::base::stage::Stage;
pub use crate::ir::Operator;
use crate::types::Scalar;

/// A file with all that it imports.
#[derive(Default)]
pub struct Program {
    /// Each file comes after those that it imports, so the one being compiled is last.
    pub files: Vec<File>,
    pub exprs: Vec<Expr>,
    /// At most one for each name.
    pub defines: Vec<Define>,
    /// In the C family, these stand in for `files`.
    #[cfg(feature = "c-family")]
    pub units: Vec<super::c::ast::Unit>,
    #[cfg(feature = "hlsl")]
    pub hlsl: Option<super::c::hlsl::ast::Unit>,
}

pub struct File {
    /// Positions in `Program::files`.
    pub imports: Vec<usize>,
    pub items: Vec<Item>,
    pub stages: Vec<StageBlock>,
}

/// A value that the host gives to a constant.
pub struct Define {
    pub name: Symbol,
    pub value: ExprId,
    pub exprs: Range<u32>,
}

#[derive(Clone, Copy)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

pub struct Item {
    pub name: Name,
    /// The text of its `///` lines, joined by line breaks.
    pub doc: Option<Symbol>,
    /// Every expression inside the item.
    pub exprs: Range<u32>,
    pub kind: ItemKind,
}

pub enum ItemKind {
    Struct(Vec<Field>),
    Function(Function),
    Declaration(Declaration),
}

/// `name modifiers : type`
pub struct Field {
    pub name: Name,
    pub doc: Option<Symbol>,
    pub modifiers: Vec<Modifier>,
    pub ty: TypeExpr,
}

pub struct Function {
    pub parameters: Vec<Parameter>,
    pub result: Option<TypeExpr>,
    pub modifiers: Vec<Modifier>,
    pub body: Block,
}

pub struct Parameter {
    pub name: Name,
    pub inout: bool,
    pub ty: TypeExpr,
}

/// `keyword name[count] modifiers : type = value`
pub struct Declaration {
    pub keyword: Keyword,
    pub keyword_span: Span,
    /// The brackets after the name, with the count if there is one.
    pub descriptors: Option<(Option<ExprId>, Span)>,
    pub modifiers: Vec<Modifier>,
    /// Only `in`, `out` and `const` may lack it.
    pub ty: Option<TypeExpr>,
    /// `const` always has it, `private` may, and no other does.
    pub value: Option<ExprId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Const,
    In,
    Out,
    Uniform,
    Buffer,
    PushConstant,
    Shared,
    Private,
    RayPayload,
    RayPayloadIn,
    HitAttribute,
    CallableData,
    CallableDataIn,
    ShaderRecord,
    TaskPayload,
}

/// `name` or `name(arguments)`, on a declaration, a field, a stage block or a loop.
pub struct Modifier {
    pub name: Name,
    pub arguments: Vec<ExprId>,
    pub span: Span,
}

pub struct StageBlock {
    pub stage: Stage,
    pub keyword_span: Span,
    /// The string after the keyword, without its quotes.
    pub name: Option<Name>,
    pub doc: Option<Symbol>,
    pub modes: Vec<Modifier>,
    /// The declarations at the top level of the block, constants included. They are not in `body`.
    pub items: Vec<Item>,
    pub body: Block,
    /// Every expression inside the block.
    pub exprs: Range<u32>,
}

pub struct TypeExpr {
    pub kind: TypeExprKind,
    pub span: Span,
}

pub enum TypeExprKind {
    Named(Symbol),
    /// `[T; N]` or `[T]`
    Array(Box<TypeExpr>, Option<ExprId>),
    /// `Ptr<T, readonly, scalar>`
    Pointer(Box<TypeExpr>, Vec<Name>),
}

pub struct Block {
    pub statements: Vec<Statement>,
    /// From brace to brace.
    pub span: Span,
}

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Let {
        name: Name,
        ty: Option<TypeExpr>,
        value: Option<ExprId>,
    },
    /// A `const` anywhere but at the top level of a file or stage block.
    Const(Box<Item>),
    /// `target = value`, or with an operator `target += value`.
    Assign {
        target: ExprId,
        operator: Option<Operator>,
        value: ExprId,
    },
    /// A `Call`, an `Apply` or a `Method`; in the C family, any expression.
    Call(ExprId),
    /// The first arm and each `else if`, then the `else`.
    If {
        arms: Vec<(ExprId, Block)>,
        otherwise: Option<Block>,
    },
    /// `while`, or without a condition `loop`.
    While {
        condition: Option<ExprId>,
        modifiers: Vec<Modifier>,
        body: Block,
    },
    For(Box<ForLoop>),
    Match {
        selector: ExprId,
        arms: Vec<MatchArm>,
    },
    Block(Block),
    Break,
    Continue,
    Return(Option<ExprId>),
    Discard,
    #[cfg(feature = "c-family")]
    C(Box<super::c::ast::CStatement>),
}

/// `for variable in start..end modifiers { body }`
pub struct ForLoop {
    pub variable: Name,
    pub start: ExprId,
    pub end: ExprId,
    pub inclusive: bool,
    pub modifiers: Vec<Modifier>,
    pub body: Block,
}

pub struct MatchArm {
    /// Literals, negated literals and names. Empty for `_`.
    pub patterns: Vec<ExprId>,
    pub patterns_span: Span,
    pub body: Block,
}

/// A position in `Program::exprs`.
#[derive(Clone, Copy)]
pub struct ExprId(pub u32);

pub struct Expr {
    pub kind: ExprKind,
    /// Includes any parentheses around it.
    pub span: Span,
}

/// Expressions are much of a compile's peak memory, so what would make this larger than a call is boxed.
pub enum ExprKind {
    Bool(bool),
    /// With the type that its suffix fixes. `1f32` is a `Float`.
    Int(u64, Option<Scalar>),
    Float(f64, Option<Scalar>),
    /// Without its quotes, and with escapes resolved.
    String(Symbol),
    Name(Name),
    Negate(ExprId),
    Not(ExprId),
    Binary(Operator, ExprId, ExprId),
    Field(ExprId, Name),
    Index(ExprId, ExprId),
    /// A call of a function or of a type's constructor.
    Call(Name, Arguments),
    /// `grad(f)(arguments)`: a `Call`, whose result is called.
    Apply(ExprId, Arguments),
    /// `receiver.name(arguments)`
    Method(ExprId, Name, Box<Arguments>),
    /// `Ptr<T>(arguments)`
    Construct(Box<TypeExpr>, Arguments),
    /// `[a, b, c]`
    Array(Vec<ExprId>),
    /// `[value; count]`
    Repeat(ExprId, ExprId),
    /// Each condition with its value, then the value of the `else`.
    If(Vec<(ExprId, ExprId)>, ExprId),
    #[cfg(feature = "c-family")]
    C(super::c::ast::CExpr),
}

pub type Arguments = Box<[Argument]>;

/// `value` or `label: value`
#[derive(Clone, Copy)]
pub struct Argument {
    pub label: Option<Name>,
    pub value: ExprId,
}
