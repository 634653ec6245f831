//! What the C family adds to the syntax tree.

use std::ops::Range;

use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::ir::{Hint, Mode};
use crate::sema::ast::{Arguments, Block, ExprId, Modifier, Name, Operator, Statement};
use crate::types::{Number, Scalar};

/// One stage's source, with its includes.
pub struct Unit {
    pub stage: Stage,
    /// The start of its file.
    pub span: Span,
    /// Whether it is the shader being compiled. The others are stages of the same program, read only
    /// so that all agree on the locations and bindings that none of them gives.
    pub is_own: bool,
    pub externals: Vec<External>,
    pub exprs: Range<u32>,
}

/// What stands outside functions.
#[cfg_attr(not(feature = "glsl"), allow(dead_code, reason = "only GLSL has this"))]
pub enum External {
    Declaration(Declaration),
    Function(Function),
    Interface(Interface),
    /// `layout(local_size_x = 8) in;`, or with names `invariant gl_Position;`
    Qualify(Qualifiers, Vec<Name>),
    Pragma(Pragma),
}

/// What a `#pragma`, an `#extension` or an attribute asks of the whole unit.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "glsl"), allow(dead_code, reason = "only GLSL has this"))]
pub enum Pragma {
    VulkanMemoryModel,
    InvariantOutputs,
    OptionalAttachmentIndex,
    /// In ESSL a literal beyond the range of `float` is zero or infinity.
    NarrowLiterals,
    /// An array of descriptors with no length and no binding is then a view of a heap.
    DescriptorHeaps,
    /// What ARB's and EXT's extensions make of `post_depth_coverage`.
    CoverageImpliesEarlyTests,
    CoverageNeedsEarlyTests,
    /// From an attribute of a function.
    Mode(Mode, Span),
}

pub struct Declaration {
    pub qualifiers: Qualifiers,
    pub ty: TypeSpec,
    pub declarators: Vec<Declarator>,
}

pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<Dimension>,
    pub value: Option<ExprId>,
    /// The expressions of the value.
    pub exprs: Range<u32>,
}

/// `[length]` or `[]`
#[derive(Clone, Copy)]
pub struct Dimension {
    pub length: Option<ExprId>,
    pub span: Span,
}

pub struct TypeSpec {
    /// For a struct with no name, the word `struct`.
    pub name: Name,
    /// What stands in angle brackets after the name. A type there is an `ExprKind::Name`.
    pub arguments: Vec<ExprId>,
    /// The fields, if a struct is defined here.
    pub fields: Option<Vec<Declaration>>,
    /// Outermost first.
    pub dimensions: Vec<Dimension>,
}

pub struct Function {
    pub qualifiers: Qualifiers,
    pub result: TypeSpec,
    pub name: Name,
    /// One with no name has no declarator, and its brackets in its type.
    pub parameters: Vec<Declaration>,
    /// A prototype has none.
    pub body: Option<Block>,
    pub exprs: Range<u32>,
    /// Whether the word `precise` stands anywhere in it.
    pub has_precise: bool,
    pub has_return: bool,
}

/// `uniform Name { members } instance[2];`
pub struct Interface {
    pub qualifiers: Qualifiers,
    pub name: Name,
    pub members: Vec<Declaration>,
    pub instance: Option<Declarator>,
}

pub struct Qualifiers {
    /// A bit for each `Word`.
    pub words: u64,
    /// The entries of every `layout(...)`, in order. A value is the one argument.
    pub layout: Vec<Modifier>,
    pub span: Span,
}

/// A qualifier. Those up to `TaskPayload` say where a variable lives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    In,
    Out,
    Inout,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
    RayPayload,
    RayPayloadIn,
    HitAttribute,
    CallableData,
    CallableDataIn,
    TaskPayload,
    Const,
    Centroid,
    Sample,
    Patch,
    Smooth,
    Flat,
    NoPerspective,
    PerPrimitive,
    PerVertex,
    Invariant,
    Precise,
    Coherent,
    DeviceCoherent,
    Volatile,
    Restrict,
    ReadOnly,
    WriteOnly,
    LowPrecision,
    MediumPrecision,
    HighPrecision,
    /// One that says what the compiler works out itself, such as `nonuniformEXT`.
    Moot,
}

impl Word {
    /// The bits of the words from this one to `last`.
    #[inline(always)]
    const fn through(self, last: Word) -> u64 {
        (2 << last as u8) - (1 << self as u8)
    }

    /// The bits of the words that cannot stand with it.
    #[inline(always)]
    pub fn rivals(self) -> u64 {
        use Word::*;
        match self {
            Smooth | Flat | NoPerspective => Smooth.through(NoPerspective),
            LowPrecision | MediumPrecision | HighPrecision => LowPrecision.through(HighPrecision),
            Coherent | DeviceCoherent | Volatile | Restrict | ReadOnly | WriteOnly | Moot => 0,
            _ => self.through(self),
        }
    }
}

impl Qualifiers {
    pub const NONE: Qualifiers = Qualifiers { words: 0, layout: Vec::new(), span: Span::NONE };

    #[inline(always)]
    pub fn has(&self, word: Word) -> bool {
        self.words >> word as u8 & 1 != 0
    }

    /// Whether it has any of the words from `first` to `last`.
    #[inline(always)]
    pub fn has_any(&self, first: Word, last: Word) -> bool {
        self.words & first.through(last) != 0
    }

    /// Whether it has a qualifier that only a global variable can.
    #[inline(always)]
    pub fn is_global(&self) -> bool {
        self.storage() != 0
            || self.has_any(Word::Centroid, Word::Invariant)
            || !self.layout.is_empty()
    }

    /// Whether 16 bits are enough. The parser has added the default precision of the type.
    #[inline(always)]
    pub fn is_relaxed(&self) -> bool {
        self.has_any(Word::LowPrecision, Word::MediumPrecision)
    }

    /// The bits of the words that say where a variable lives.
    #[inline(always)]
    pub fn storage(&self) -> u64 {
        self.words & Word::In.through(Word::TaskPayload)
    }
}

pub enum CStatement {
    Declaration(Declaration),

    /// A `for`, after its first clause, a `while` or a `do`.
    Loop(Loop),
    Switch {
        selector: ExprId,
        cases: Vec<Case>,
    },
    /// A `break` whose innermost construct is a `switch`.
    BreakSwitch,
    /// A position in the `locals` of an HLSL unit.
    #[cfg(feature = "hlsl")]
    Hlsl(usize),
}

pub struct Loop {
    pub condition: Option<ExprId>,
    pub step: Option<ExprId>,
    pub body: Block,
    /// False for a `do`.
    pub tests_first: bool,
    pub has_continue: bool,
    /// Whether the body is in the scope of what its head declares.
    pub shares_scope: bool,
    pub hint: Option<Hint>,
}

/// Labels that stand together, and the statements up to the next label.
pub struct Case {
    /// `None` for `default`.
    pub labels: Vec<(Option<ExprId>, Span)>,
    pub statements: Vec<Statement>,
}

pub enum CExpr {
    #[cfg(feature = "hlsl")]
    Hlsl(super::hlsl::ast::HlslExpr),
    Number(Scalar, Digits),
    Assign(ExprId, Option<Operator>, ExprId),
    /// `++` or `--`, and whether the value is the one from before.
    Step(ExprId, Operator, bool),
    Comma(Box<[ExprId]>),
    /// `+x`
    Plus(ExprId),
    /// `!x`
    Not(ExprId),
    /// `a ^^ b`
    Xor(ExprId, ExprId),
    /// `~x`
    Complement(ExprId),
    /// `{ a, b }`, which only an initialiser can be.
    List(Box<[ExprId]>),
    /// `float[3](a, b, c)`
    Construct(Box<TypeSpec>, Box<Arguments>),
}

/// The value of a number as it is written: an integer's bits, or those of a float as an `f64`.
#[derive(Clone, Copy)]
pub struct Digits(u64);

impl From<Number> for Digits {
    #[inline(always)]
    fn from(number: Number) -> Digits {
        Digits(if let Number::Float(value) = number {
            value.to_bits()
        } else {
            number.as_int() as u64
        })
    }
}

impl Digits {
    #[inline(always)]
    pub fn value(self, scalar: Scalar) -> Number {
        if scalar.is_float() {
            Number::Float(f64::from_bits(self.0))
        } else {
            scalar.decode(self.0)
        }
    }
}
