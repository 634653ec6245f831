//! What the types in the table are made of.

use super::{Image, Layout, Type};
use crate::base::intern::Symbol;
use crate::base::source::Span;

#[derive(Clone)]
pub enum TypeKind {
    /// Void, a scalar, a vector, a matrix or a pointer: ask the `Type`.
    Plain,
    Array(Array),
    Struct(Struct),
    Image(Image),
    /// A texture combined with a sampler.
    SampledImage(Image),
    Sampler {
        comparison: bool,
    },
    AccelerationStructure,
    /// Lives only in a `Function` or `Private` variable, and is never loaded or stored.
    RayQuery,
    Address(Address),
    /// Data that the invocations of a subgroup hold between them. Only local and private variables have it.
    #[cfg_attr(
        not(any(feature = "c-family", feature = "spirv-in")),
        allow(dead_code, reason = "`.fgt` has none")
    )]
    Cooperative(Cooperative),
    /// The format string of `debug_printf`.
    Text,
}

/// A cooperative matrix.
#[derive(Clone, Copy, PartialEq)]
pub struct Cooperative {
    pub component: Type,
    /// The numbers of the `u32` constants, known or not, for its scope, rows, columns and use.
    pub shape: [u32; 4],
}

#[derive(Clone, Copy, PartialEq)]
pub struct Array {
    pub element: Type,
    pub length: Length,
    /// Only laid-out arrays have one. An array of descriptors does not.
    pub stride: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    Fixed(u32),
    /// In a buffer or an array of descriptors, known to the host. In an input or output, it follows
    /// from the stage: see `EntryPoint::vertex_count` and `Global::implicit_length`.
    Runtime,
    /// The number of the `ConstId` of a specialization constant, or of one derived from them. The array
    /// is data only if `Types::default_length` knows the constant, which in `.fgt` it never does.
    Specialized(u32),
}

#[derive(Clone)]
pub struct Struct {
    /// Tuples and wrappers have none.
    pub name: Option<Symbol>,
    pub members: Vec<Member>,
    pub role: Role,
    /// The rules that it is laid out by. Then every member has an offset and a laid-out type.
    pub layout: Option<Layout>,
    pub span: Span,
    pub doc: Option<Symbol>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// The whole of a buffer.
    Block,
    /// A block that only holds its one member, which is what the user declared.
    Wrapper,
}

#[derive(Clone)]
pub struct Member {
    pub name: Option<Symbol>,
    pub ty: Type,
    /// In a struct that is not laid out, this and `row_major` are what the user asks for.
    pub offset: Option<u32>,
    pub row_major: bool,
    /// Not 0 if this is a laid-out matrix, or an array of them.
    pub matrix_stride: u32,
    /// Whether 16 bits are enough for it.
    pub relaxed: bool,
    /// Whether an empty struct comes before it, which is no member but is aligned as one.
    pub follows_empty: bool,
    pub span: Span,
    pub doc: Option<Symbol>,
}

impl Struct {
    /// A plain struct without layout.
    pub fn new(name: Option<Symbol>, members: Vec<Member>, span: Span) -> Struct {
        Struct { name, members, role: Role::Plain, layout: None, span, doc: None }
    }
}

impl Member {
    pub fn new(name: Option<Symbol>, ty: Type, span: Span) -> Member {
        let (row_major, relaxed, follows_empty) = (false, false, false);
        Member {
            name,
            ty,
            offset: None,
            row_major,
            matrix_stride: 0,
            relaxed,
            follows_empty,
            span,
            doc: None,
        }
    }
}

/// A buffer address: 64 bits, also in memory.
#[derive(Clone, Copy)]
pub struct Address {
    /// What it points to: a `Block`, or a `Wrapper` of a run-time array. It is `VOID` only between
    /// `Types::address` and `Types::set_pointee`, which lets a struct point to itself.
    pub block: Type,
    pub layout: Layout,
    pub read_only: bool,
    /// As the flags of a buffer.
    pub coherent: bool,
    pub volatile: bool,
    /// What every such address is a multiple of, or 0 if it is aligned as its pointee is.
    pub alignment: u32,
}
