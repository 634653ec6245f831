//! What HLSL adds to the syntax tree. A type is written as an expression: a name or a path.

use std::ops::Range;

use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::sema::ast::{Arguments, Block, ExprId, Modifier, Name};
use crate::sema::c::ast::Dimension;
use crate::types::Number;

/// A file with its includes.
pub struct Unit {
    pub items: Vec<Item>,
    /// What each declaration inside a function declares.
    pub locals: Vec<Vec<Item>>,
    pub stage: Option<Stage>,
    /// The stage that the name of the file suggests, as `BlurPS.hlsl` does.
    pub likely_stage: Option<Stage>,
    pub entry: Option<String>,
    /// The start of the file.
    pub span: Span,
}

pub enum Item {
    Declaration(Declaration),
    Function(Function),
    Record(Record),
    Enum(Enum),
    /// A `cbuffer`, or with the word `TEXTURE_BUFFER` a `tbuffer`.
    Buffer(Prefix, Declarator, Vec<Item>),
    Namespace(Name, Vec<Item>),
    /// `using namespace path;`
    Using(ExprId),
    /// `using path::name;`
    UsingName(Name, ExprId),
    /// `int Owner::name = 1;`
    StaticMember(Vec<Segment>, Declaration),
    /// A call of `_Static_assert`.
    Assertion(ExprId),
}

/// The bits of `Prefix::words`.
pub mod word {
    macro_rules! bits {
        ($($name:ident $bit:literal)+) => { $(pub const $name: u32 = 1 << $bit;)+ };
    }
    bits! {
        IN 0 OUT 1 CONST 2 STATIC 3 UNIFORM 4 SHARED 5 TYPEDEF 6 ROW_MAJOR 7 COLUMN_MAJOR 8 PRECISE 9
        COHERENT 10 FLAT 11 NO_PERSPECTIVE 12 CENTROID 13 SAMPLE 14 POINT 15 LINE 16 TRIANGLE 17
        LINE_ADJACENCY 18 TRIANGLE_ADJACENCY 19 VERTICES 20 INDICES 21 PRIMITIVES 22 PAYLOAD 23
        TEXTURE_BUFFER 24 MOOT 25
    }
}

/// The attributes and the words before a type.
#[derive(Default)]
pub struct Prefix {
    /// `vk::binding` is one name.
    pub attributes: Vec<Modifier>,
    pub words: u32,
}

impl Prefix {
    #[inline(always)]
    pub fn has(&self, words: u32) -> bool {
        self.words & words != 0
    }
}

pub struct Declaration {
    pub prefix: Prefix,
    pub ty: ExprId,
    /// A parameter has exactly one, even if it has no name.
    pub declarators: Vec<Declarator>,
}

pub struct Declarator {
    pub name: Name,
    pub dimensions: Vec<Dimension>,
    pub semantic: Option<Name>,
    pub register: Option<Register>,
    /// In bytes, from `packoffset` or a `c` register.
    pub offset: Option<u32>,
    /// The bits of a bit-field.
    pub width: Option<ExprId>,
    pub value: Option<ExprId>,
}

impl Declarator {
    pub fn named(name: Name) -> Declarator {
        Declarator {
            name,
            dimensions: Vec::new(),
            semantic: None,
            register: None,
            offset: None,
            width: None,
            value: None,
        }
    }
}

/// `register(t3, space1)`
#[derive(Clone, Copy, Default)]
pub struct Register {
    pub slot: Option<(char, u32)>,
    pub space: u32,
}

pub struct Function {
    pub template: Option<Vec<TemplateParameter>>,
    /// The result, with the function's name and semantic.
    pub head: Declaration,
    /// The name as it is written, if that has a scope or template arguments.
    pub path: Vec<Segment>,
    pub parameters: Vec<Declaration>,
    pub body: Option<Block>,
    pub exprs: Range<u32>,
    pub has_precise: bool,
    pub has_return: bool,
}

pub struct Record {
    pub template: Option<Vec<TemplateParameter>>,
    pub name: Segment,
    pub kind: RecordKind,
    /// Each as if it were a field.
    pub bases: Vec<Declaration>,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RecordKind {
    Defined,
    /// One that has no body yet.
    Announced,
    /// A template whose one item is the variable that it stands for.
    Variable,
    /// A template whose one item is the `using` that it stands for.
    Alias,
}

/// What the item of a `RecordKind::Variable` is called.
pub const VALUE: &str = "(value)";

pub struct Enum {
    pub name: Name,
    pub is_scoped: bool,
    pub ty: Option<ExprId>,
    pub values: Vec<(Name, Option<ExprId>)>,
}

pub struct TemplateParameter {
    pub name: Name,
    /// `None` if it stands for a type.
    pub ty: Option<ExprId>,
    pub default: Option<ExprId>,
}

/// `name` or `name<arguments>`
pub struct Segment {
    pub name: Name,
    pub arguments: Option<Vec<ExprId>>,
}

pub enum HlslExpr {
    /// A number with no suffix, which takes the type of what it meets.
    Literal(Box<Number>),
    /// `A::B<int>::c`, and whether it starts with `::`.
    Path(Box<[Segment]>, bool),
    Call(ExprId, Arguments),
    /// `receiver.name<arguments>(arguments)`
    Method(ExprId, Box<Segment>, Box<Arguments>),
    /// The `receiver.Base` of `receiver.Base::name`.
    Base(ExprId, ExprId),
    /// `(type[2])value`
    Cast(ExprId, Box<[Dimension]>, ExprId),
}
