//! What the checker does differently for HLSL. Statements and local scopes are the C family's.
//!
//! An expression stands for a `Term`, which can also be what the IR has no value for: a type, a
//! namespace, a buffer or a texel. A function is emitted once for each set of template arguments and
//! of resources that it is called with, from a list of pending instances, so nothing recurses on calls.
//!
//! A matrix of R rows and C columns is the IR's matrix of R columns and C rows, as in DXC. Indexing
//! then needs no change, `mul` swaps its operands, and `column_major` is the IR's `row_major`.

mod alias;
pub mod ast;
mod body;
mod buffer;
mod call;
mod choice;
mod convert;
mod entry;
mod expression;
mod flatten;
mod flow;
mod function;
mod handle;
mod interpolate;
mod intrinsic;
mod irregular;
mod item;
mod literal;
mod matrix;
mod mode;
mod offset;
mod operator;
mod overload;
mod packed;
mod pointer;
mod port;
mod raw;
mod ray;
mod record;
mod resource;
mod scope;
mod selection;
mod semantic;
mod template;
mod texture;
mod types;
mod uniform;
mod variable;
mod wave;

pub use types::{is_builtin_template, is_builtin_type};

use std::ops::Range;

use crate::base::diagnostic::Diagnostic;
use crate::base::hash::{HashIndex, NumberMap, mix};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::config::{HlslLayout, Options};
use crate::error;
use crate::ir::{Callee, Lvalue, Rvalue};
use crate::sema::Checker;
use crate::sema::scope::SymbolFacts;
use crate::types::{Member, Number, Packing, Space, Type};

/// What a name or an expression stands for.
#[derive(Clone, Copy)]
enum Term {
    /// The result of a call that has none.
    Void,
    /// A name whose declaration had an error.
    Poisoned,
    /// A number that has no type yet.
    Literal(Number),
    /// One of two such numbers: a position in `State::eithers`.
    Either(u32),
    Value(Rvalue),
    Place(Lvalue),
    /// A position in `State::objects`, and the element if that is an array.
    Object(u32, Option<Rvalue>),
    /// An element of such a texture, at these coordinates.
    Texel(u32, Option<Rvalue>, Rvalue),
    /// A position in `State::selections`.
    Selection(u32),
    /// A position in `State::choices`.
    Choice(u32),
    /// An element of a descriptor heap, which takes the type of what it is given to.
    Heap(handle::Heap, Rvalue),
    /// A member of a `cbuffer`. Only a name stands for it, as for the next.
    Member(Lvalue, u32),
    /// A position in `State::loose`.
    Loose(u32),
    Type(Type),
    /// A struct that has no body yet: its position in `State::definitions`.
    Announced(u32),
    /// A namespace or an enum.
    Scope(u32),
    /// The last of its overloads, in `State::functions`.
    Functions(u32),
    /// A position in `State::templates`.
    Template(u32),
}

impl Term {
    fn number(value: u32) -> Term {
        Term::Literal(Number::Int(value.into()))
    }

    /// Whether it has no type yet.
    #[inline(always)]
    fn is_literal(self) -> bool {
        matches!(self, Term::Literal(_) | Term::Either(_))
    }
}

/// What cannot be copied. A function that is passed one is emitted for that very object.
#[derive(Clone)]
enum Object {
    /// A resource or a ray query, or an array of them, with its HLSL type and what handles call it.
    Resource(Lvalue, Type, Option<u32>),
    /// The inputs or outputs that hold a value of this type, or a stream's.
    Ports(Range<usize>, Type),
    /// A payload or the like, or a part of a variable, which a parameter stands for directly.
    Alias(alias::Alias),
}

/// An argument that has been evaluated.
#[derive(Clone, Copy)]
struct Given {
    /// As it was when its turn came.
    term: Term,
    /// What the callee can write.
    target: Term,
    span: Span,
}

impl Given {
    fn new(term: Term, span: Span) -> Given {
        Given { term, target: term, span }
    }
}

/// The lists that `State::index` serves.
enum Keyed {
    Alias,
    Instance,
    ObjectType,
    Record,
    Specialization,
    View,
}

/// The key of what these words stand for in a list of `owner`.
fn key(list: Keyed, owner: u32, words: &mut dyn Iterator<Item = u64>) -> u64 {
    words.fold(mix(list as u64 + 1, owner.into()), mix)
}

#[derive(Default)]
pub struct State<'a> {
    options: Options,
    /// The scope that names are looked up from.
    scope: u32,
    scopes: Vec<scope::Scope>,
    definitions: Vec<scope::Definition>,
    definition_index: HashIndex,
    /// Bindings before this one belong to a function that a template's code cannot see.
    first_local: usize,
    /// Whether what is declared now is local.
    is_local: bool,
    /// What the local names that are no plain values or places stand for.
    locals: Vec<Term>,
    this: Option<Lvalue>,
    objects: Vec<Object>,
    selections: Vec<selection::Selection>,
    choices: Vec<choice::Choice>,
    eithers: Vec<literal::Either>,
    handles: handle::Handles,
    /// The innermost expression that is being evaluated.
    expr: u32,
    /// Positions in the lists that `Keyed` names.
    index: HashIndex,
    /// By `Symbol`, the last of the `scans` that found an assignment to the name itself.
    rebound: Vec<u32>,
    scans: u32,
    /// By `Symbol`, whether any function assigns to the name itself. It is filled when first needed.
    rebound_anywhere: Vec<bool>,

    /// Whether the code being checked is reached by no entry point.
    is_unreached: bool,
    has_precise_field: bool,
    has_namespaces: bool,
    /// Whether some call may take derivatives.
    has_derivatives: bool,
    /// Whether a rasterizer-ordered type has been named.
    is_ordered: bool,
    /// The aliases of the types that would have 16 bits, but for the options.
    widened_names: Vec<Symbol>,
    /// The type of an address of words.
    word_address: Option<Type>,
    /// By `pointer::key` of what it points to, the `Type::index` of each `vk::BufferPointer`.
    pointers: NumberMap,
    grids: Vec<Type>,
    described: Vec<types::Described<'a>>,
    /// By `Type::index`, a position in `described`.
    descriptions: Vec<u32>,
    object_types: Vec<Type>,
    templates: Vec<template::Template<'a>>,
    template_depth: u32,
    /// How many expressions are being evaluated.
    depth: u32,
    /// How much work the instances of templates and functions have been.
    instantiated: usize,
    functions: Vec<function::Overload<'a>>,
    /// The prototypes that name a struct which is only announced, with their scopes.
    early_prototypes: Vec<(u32, &'a ast::Function)>,
    pending: Vec<body::Pending>,
    resources: Vec<resource::Resource>,
    /// The uniforms outside any `cbuffer`, and the block that gathers them.
    loose: Vec<Member>,
    loose_block: Option<(Lvalue, Vec<u32>)>,
    /// Whether the last of those is an empty struct.
    loose_follows_empty: bool,
    initializers: Vec<variable::Initializer>,
    first_calls: Vec<Callee>,
    /// Each `static` local, by its initial value's scope and its place in the source.
    statics: Vec<(u32, *const ast::Declarator, Lvalue, Option<Lvalue>)>,
    payloads: Vec<(Space, Lvalue)>,
    /// The names of the `groupshared` variables that `DispatchMesh` is given.
    task_payloads: Vec<Symbol>,
    ports: Vec<port::Port>,
    /// The names of the inputs that are read vertex by vertex.
    read_by_vertex: Vec<Symbol>,
}

/// The error for a construct of HLSL that fgt does not read.
pub fn unsupported(what: &str, span: Span) -> Box<Diagnostic> {
    error!(UnsupportedHlsl, span, "{what} is not supported")
}

impl<'a> Checker<'a> {
    pub(in crate::sema) fn hlsl_unit(&mut self, options: &Options) {
        let Some(unit) = &self.program.hlsl else { return };
        let (warnings, symbols) = (self.report.list.len(), self.symbols.len());
        self.reached_code(unit, options);
        if let Some(handles) = self.handles_for_second_pass() {
            let first = std::mem::take(&mut self.builder).module;
            let module = &mut self.builder.module;
            (module.names, module.language, module.types.relaxed_offsets) =
                (first.names, first.language, options.relaxed_offsets);
            (self.hlsl, self.field_index, self.file) = Default::default();
            self.hlsl.handles = handles;
            self.symbols = vec![SymbolFacts::UNKNOWN; symbols];
            self.report.list.truncate(warnings);
            self.reached_code(unit, options);
        }
        self.bind_resources();
        self.group_for_derivatives();
        self.check_unreached();
    }

    /// Checks the declarations, and emits the entry points and what they call.
    fn reached_code(&mut self, unit: &'a ast::Unit, options: &Options) {
        self.hlsl.options = options.clone();
        self.builder.module.types.packing = match options.hlsl_layout {
            HlslLayout::Relaxed => Packing::Relaxed,
            HlslLayout::DirectX => Packing::DirectX,
            _ => Packing::Strict,
        };
        self.add_scope(None, false);
        self.find_task_payloads();
        self.hlsl.read_by_vertex = self.names_read_by_vertex();
        self.hlsl_items(&unit.items);
        self.complete_references();
        let gathered = self.gather_globals();
        self.recover(gathered);
        self.run_initializers();
        self.entry_points(unit);
        self.define_pending();
    }
}
