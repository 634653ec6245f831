//! The checker: a syntax tree in, IR out through the builder.
//!
//! It resolves names, gives literals their types and reports every error that it finds. What failed
//! once is poisoned, and says nothing more. The typing rules themselves are the builder's.

/// Returns from a method of the checker with the C family's way of doing its work.
macro_rules! in_c_family {
    ($checker:ident => $instead:expr) => {
        #[cfg(feature = "c-family")]
        if $checker.is_c() {
            return $instead;
        }
    };
}

/// The same for HLSL alone.
macro_rules! in_hlsl {
    ($checker:ident => $instead:expr) => {
        #[cfg(feature = "hlsl")]
        if let crate::config::Language::Hlsl = $checker.builder.module.language {
            return $instead;
        }
    };
}

pub mod ast;
#[cfg(feature = "c-family")]
pub mod c;

mod body;
mod branch;
mod builtin;
mod call;
mod construct;
mod declaration;
mod derivative;
#[cfg(feature = "autodiff")]
mod differentiate;
mod expression;
mod foreign;
mod item;
mod literal;
mod order;
mod scope;
mod stage;
mod statement;
mod suggest;
mod types;

use ast::{Expr, ExprId, Program};
use literal::{Deferred, Literal};
use scope::{Binding, SymbolFacts};

use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::hash::HashIndex;
use crate::base::intern::{Interner, Symbol};
use crate::base::source::{SourceMap, Span};
use crate::config::{Language, Options};
use crate::ir::{Builder, Lvalue, Module, Rvalue};
use crate::types::Type;

/// What checking a program gives. The module means nothing if errors were reported.
pub struct Checked {
    pub module: Module,
    /// Whether each of `Program::defines` matched a constant.
    pub used_defines: Vec<bool>,
}

pub fn check(
    program: &Program,
    names: Interner,
    sources: &SourceMap,
    language: Language,
    options: &Options,
    report: &mut Report,
) -> Checked {
    let mut builder = Builder::new();
    let symbols = vec![SymbolFacts::UNKNOWN; names.count()];
    builder.module.names = names;
    builder.module.language = language;
    builder.module.types.relaxed_offsets = options.relaxed_offsets;
    let mut checker = Checker {
        program,
        exprs: &program.exprs,
        sources,
        report,
        builder,
        symbols,
        bindings: Vec::with_capacity(16),
        visible_files: order::visible_files(program),
        file: 0,
        overloads: Vec::new(),
        functions: Vec::new(),
        outputs: Vec::new(),

        pointers: Vec::new(),
        pointer_index: HashIndex::default(),
        field_index: HashIndex::default(),
        deferred: Vec::new(),
        declared_lengths: Vec::new(),
        workgroup_size_variable: None,
        used_defines: vec![false; program.defines.len()],
        spelling_budget: crate::base::limit::DIAGNOSTICS,
        stage: None,
        body: body::Body::default(),
        #[cfg(feature = "c-family")]
        c: c::State::new(options.target),
        #[cfg(feature = "hlsl")]
        hlsl: Default::default(),
    };
    if !program.files.is_empty() {
        checker.program();
    }
    #[cfg(feature = "c-family")]
    checker.units();
    #[cfg(feature = "hlsl")]
    checker.hlsl_unit(options);
    Checked { module: checker.builder.module, used_defines: checker.used_defines }
}

struct Checker<'a> {
    program: &'a Program,
    exprs: &'a [Expr],
    sources: &'a SourceMap,
    report: &'a mut Report,
    builder: Builder,
    /// By `Symbol`.
    symbols: Vec<SymbolFacts>,
    /// The names in scope, innermost last.
    bindings: Vec<Binding>,
    /// For each file, a bit for each file whose items it sees.
    visible_files: Vec<Vec<u64>>,
    /// The file being checked or, in the C family, the external.
    file: usize,
    overloads: Vec<item::Overload>,
    /// The source of each overload.
    functions: Vec<(&'a ast::Item, &'a ast::Function)>,
    outputs: Vec<declaration::Output>,
    pointers: Vec<types::Pointer>,
    pointer_index: HashIndex,
    /// The positions of the fields of large structs, by type and name.
    field_index: HashIndex,
    deferred: Vec<Deferred>,
    /// The lengths that declarations gave to built-in arrays.
    declared_lengths: Vec<(Symbol, u32)>,
    /// Carries `gl_work_group_size` into functions, which may serve stages of different sizes.
    workgroup_size_variable: Option<Lvalue>,
    used_defines: Vec<bool>,
    /// How many more names may be compared with all others, which keeps the time linear.
    spelling_budget: usize,
    stage: Option<stage::OpenStage<'a>>,
    body: body::Body,
    #[cfg(feature = "c-family")]
    c: c::State<'a>,
    #[cfg(feature = "hlsl")]
    hlsl: Box<c::hlsl::State<'a>>,
}

/// An error on its way to the report, or `None` if it is already there.
struct Failed(Option<Box<Diagnostic>>);

const REPORTED: Failed = Failed(None);

impl From<Box<Diagnostic>> for Failed {
    fn from(diagnostic: Box<Diagnostic>) -> Failed {
        Failed(Some(diagnostic))
    }
}

type Outcome<T> = Result<T, Failed>;

fn fail<T>(diagnostic: Box<Diagnostic>) -> Outcome<T> {
    Err(Failed(Some(diagnostic)))
}

/// What an expression stands for.
#[derive(Clone, Copy)]
enum Operand {
    Value(Rvalue),
    Place(Lvalue),
    Literal(Literal),
}

impl Operand {
    /// A literal has none yet.
    #[inline(always)]
    fn ty(&self) -> Option<Type> {
        match self {
            Operand::Value(value) => Some(value.ty),
            Operand::Place(place) => Some(place.ty),
            Operand::Literal(_) => None,
        }
    }
}

impl<'a> Checker<'a> {
    /// Whether the source is in one of the C family's languages.
    #[inline(always)]
    fn is_c(&self) -> bool {
        cfg!(feature = "c-family") && !matches!(self.builder.module.language, Language::Fgt)
    }

    #[inline(always)]
    fn expr(&self, id: ExprId) -> &'a Expr {
        &self.exprs[id.0 as usize]
    }

    #[inline(always)]
    fn span(&self, id: ExprId) -> Span {
        self.exprs[id.0 as usize].span
    }

    #[inline(always)]
    fn text(&self, symbol: Symbol) -> &str {
        self.builder.module.names.text(symbol)
    }

    /// Reports a failure now, so that checking can go on.
    fn report(&mut self, failure: Failed) {
        match failure.0 {
            Some(diagnostic) => self.report.add(diagnostic),
            // Going on would drop code from a shader that then compiles.
            None if self.report.errors == 0 => self.report.add(crate::error!(
                InvalidIr,
                Span::NONE,
                "fgt failed on this shader without finding why; please report this"
            )),
            None => {}
        }
    }

    #[inline(always)]
    fn recover<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        match outcome {
            Ok(value) => Some(value),
            Err(failure) => {
                self.report(failure);
                None
            }
        }
    }
}
