//! The preprocessor: the tokens of a file to the tokens that the parser reads.
//!
//! It follows includes and macros on stacks of its own. Every token that it makes counts against one
//! budget, so no file can make it run long.

mod condition;
mod directive;
mod expand;
#[cfg(feature = "ir-text")]
mod text;

#[cfg(feature = "glsl")]
pub use directive::expected;
#[cfg(feature = "ir-text")]
pub use text::expanded_text;

use std::cell::Cell;
use std::rc::Rc;

use super::lexer::lex;
use super::token::{Kind, Token};
use crate::base::diagnostic::{Diagnostic, Fallible, Report};
use crate::base::intern::{Interner, Symbol};
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::front::files::Files;

// In tokens of the budget, so that it bounds the time too.
const INCLUDE_COST: usize = 512;
const MACRO_COST: usize = 4;

/// The define that is no macro: it overrules GLSL's `#version`.
pub const FORCED_VERSION: &str = "__VERSION__";

/// What a language does with its own directives, and which macros it has without being told.
pub trait Dialect {
    /// Takes a directive such as `#version` or `#pragma`, and says whether it is one of its own.
    /// `is_first` is whether nothing but comments has come before.
    fn directive(
        &mut self,
        line: &[Token],
        is_first: bool,
        names: &Interner,
        report: &mut Report,
    ) -> Fallible<bool>;

    /// Says that the next token of the output is at this position.
    fn reached(&mut self, _position: usize) {}

    /// Whether it has C++'s rules, by which `true` is 1, more may follow the name in an `#ifdef` and a
    /// macro may be defined again, and which have `#warning`, `_Pragma` and `__has_include`.
    fn is_like_cpp(&self) -> bool {
        true
    }

    /// The value of a predefined macro.
    fn predefined(&self, name: &str) -> Option<u32>;

    /// The name and the text of what the last directive brings with it, to be read as if included.
    fn take_prelude(&mut self) -> Option<(String, &'static str)> {
        None
    }
}

/// Where macros were used, each with the definition of the outermost.
pub type MacroUses = Vec<(Span, Span)>;

struct Macro {
    name: Span,
    /// `None` for an object-like macro. `__VA_ARGS__` is the last of a variadic one.
    parameters: Option<Vec<Symbol>>,
    is_variadic: bool,
    body: Vec<Token>,
    /// Whether it expands to its body as that stands: it has no parameters and no `##`.
    is_plain: bool,
    /// Whether it is being expanded.
    is_active: Cell<bool>,
}

enum Meaning {
    /// Nobody has asked yet whether it is predefined.
    Unknown,
    Nothing,
    Macro(Rc<Macro>),
    Predefined(u32),
    Line,
    File,
    /// `__COUNTER__`, with its next value.
    #[cfg(feature = "hlsl")]
    Counter(i64),
    /// `_Pragma`
    Pragma,
    /// `__has_include`
    HasInclude,
}

/// A file being read.
struct OpenFile {
    tokens: Rc<Vec<Token>>,
    position: usize,
    source: usize,
    /// How many conditionals were open when it began.
    outer_conditionals: usize,
    /// What `#line` has made of `__LINE__` and `__FILE__`.
    line_shift: i64,
    number: i64,
}

struct Conditional {
    start: Span,
    /// Whether one of its groups has been read.
    is_taken: bool,
    has_else: bool,
}

pub struct Preprocessor<'a, 'f> {
    dialect: &'a mut dyn Dialect,
    files: &'a mut Files<'f>,
    names: &'a mut Interner,
    report: &'a mut Report,
    pub macro_uses: MacroUses,
    /// By `Symbol`.
    meanings: Vec<Meaning>,
    open: Vec<OpenFile>,
    /// By position in the source map: its tokens, and whether it has said `#pragma once`.
    lexed: Vec<(Option<Rc<Vec<Token>>>, bool)>,
    conditionals: Vec<Conditional>,
    /// Tokens to be read before any more of the file, last first.
    pending: Vec<Token>,
    /// The macros being expanded, each with how many tokens were pending before its own.
    active: Vec<(Rc<Macro>, usize)>,
    /// How deep arguments are being expanded inside arguments.
    argument_depth: usize,
    /// Whether the condition of an `#if` is being expanded.
    is_in_condition: bool,
    budget: usize,
    is_first: bool,
}

impl<'a, 'f> Preprocessor<'a, 'f> {
    pub fn new(
        dialect: &'a mut dyn Dialect,
        files: &'a mut Files<'f>,
        names: &'a mut Interner,
        report: &'a mut Report,
    ) -> Self {
        let (macro_uses, meanings, open, lexed, conditionals, pending, active) = Default::default();
        let budget = limit::PREPROCESSED_TOKENS;
        Preprocessor {
            dialect,
            files,
            names,
            report,
            macro_uses,
            meanings,
            open,
            lexed,
            conditionals,
            pending,
            active,
            argument_depth: 0,
            is_in_condition: false,
            budget,
            is_first: true,
        }
    }

    /// Defines a macro as `#define name value` would. An empty value is `1`, as in C compilers.
    fn define(&mut self, name: &str, value: &str) -> Fallible<()> {
        let text = format!("{name} {}", if value.is_empty() { "1" } else { value });
        let source =
            self.files.add(format!("<define {name}>").into(), text.as_bytes(), Span::NONE)?;
        let tokens = self.tokens_of(source)?;
        self.define_macro(&tokens[..tokens.len() - 1], tokens[0].span, true)
    }

    /// The tokens of the file at `source`, with an `End` last. Errors in directives are reported and
    /// passed over; the one returned ended the work.
    pub fn run(&mut self, source: usize, defines: &[(String, String)]) -> Fallible<Vec<Token>> {
        for (name, value) in defines {
            if name != FORCED_VERSION {
                self.define(name, value)?;
            }
        }
        self.enter(source, Span::NONE)?;
        self.enter_prelude(Span::NONE)?;
        let mut output = Vec::with_capacity(self.open[0].tokens.len());
        loop {
            if self.pending.is_empty() {
                self.end_expansions();
                self.copy_plain_tokens(&mut output);
            }
            let token = self.next_expanded()?;
            if token.is(Kind::Name)
                && let Meaning::Pragma = self.meaning(token.symbol)
            {
                self.pragma_operator(token)?;
                self.dialect.reached(output.len());
                continue;
            }
            self.dialect.reached(output.len());
            output.push(token);
            self.is_first = false;
            if token.is(Kind::End) {
                return Ok(output);
            }
        }
    }

    /// The fast path: most tokens are neither directives nor macros.
    fn copy_plain_tokens(&mut self, output: &mut Vec<Token>) {
        let Some(file) = self.open.last_mut() else { return };
        let (tokens, meanings, mut at) =
            (file.tokens.as_slice(), self.meanings.as_slice(), file.position);
        while match tokens[at].kind {
            Kind::Name => matches!(meanings[tokens[at].symbol.0 as usize], Meaning::Nothing),
            Kind::Hash | Kind::End => false,
            _ => true,
        } {
            at += 1;
        }
        if at > file.position {
            output.extend_from_slice(&tokens[file.position..at]);
            (file.position, self.is_first) = (at, false);
        }
    }

    /// The next token of the files, after any directives.
    fn next_in_file(&mut self) -> Fallible<Token> {
        loop {
            let depth = self.open.len();
            let file = &mut self.open[depth - 1];
            let token = file.tokens[file.position];
            match token.kind {
                Kind::End => {
                    if let Some(unclosed) = self.conditionals.get(file.outer_conditionals) {
                        return Err(error!(
                            Directive,
                            unclosed.start, "this conditional has no `#endif`"
                        ));
                    }
                    if depth == 1 {
                        return Ok(token);
                    }
                    self.open.pop();
                }
                Kind::Hash if token.starts_line => {
                    if let Err(error) = self.directive() {
                        if is_fatal(&error) || self.report.is_full() {
                            return Err(error);
                        }
                        self.report.add(error);
                    }
                    self.is_first = false;
                }
                _ => {
                    file.position += 1;
                    return Ok(token);
                }
            }
        }
    }

    fn enter(&mut self, source: usize, at: Span) -> Fallible<()> {
        if self.open.len() == limit::INCLUDE_DEPTH {
            return Err(error!(
                NestingTooDeep,
                at,
                "includes are nested more than {} deep",
                limit::INCLUDE_DEPTH
            )
            .help("if files include one another, give them `#pragma once` or an include guard"));
        }
        let tokens = self.tokens_of(source)?;
        let count = if self.lexed[source].1 { 0 } else { tokens.len() };
        self.charge(INCLUDE_COST + count, if at.is_none() { tokens[0].span } else { at })?;
        if count == 0 {
            return Ok(());
        }
        let outer_conditionals = self.conditionals.len();
        self.open.push(OpenFile {
            tokens,
            position: 0,
            source,
            outer_conditionals,
            line_shift: 0,
            number: 0,
        });
        Ok(())
    }

    fn enter_prelude(&mut self, at: Span) -> Fallible<()> {
        let Some((name, text)) = self.dialect.take_prelude() else { return Ok(()) };
        let source = self.files.add(name.into(), text.as_bytes(), at)?;
        self.enter(source, at)
    }

    fn tokens_of(&mut self, source: usize) -> Fallible<Rc<Vec<Token>>> {
        self.lexed.resize(self.files.sources.files().len(), (None, false));
        if let Some(tokens) = &self.lexed[source].0 {
            return Ok(tokens.clone());
        }
        let file = &self.files.sources.files()[source];
        let tokens = Rc::new(lex(file.text(), file.start(), self.names)?);
        self.lexed[source].0 = Some(tokens.clone());
        self.meet_new_symbols();
        Ok(tokens)
    }

    fn meet_new_symbols(&mut self) {
        self.meanings.reserve(self.names.count() - self.meanings.len());
        while self.meanings.len() < self.names.count() {
            // Every predefined macro starts in one of these ways.
            let may_be_predefined = matches!(
                self.names.text(Symbol(self.meanings.len() as u32)).as_bytes(),
                [b'G', b'L', ..] | [b'_', ..] | [b'V', b'U', ..]
            );
            self.meanings.push(if may_be_predefined { Meaning::Unknown } else { Meaning::Nothing });
        }
    }

    #[inline(always)]
    fn meaning(&mut self, symbol: Symbol) -> &mut Meaning {
        let at = symbol.0 as usize;
        if let Meaning::Unknown = self.meanings.as_slice()[at] {
            self.meanings[at] = self.first_meaning(symbol);
        }
        &mut self.meanings.as_mut_slice()[at]
    }

    fn first_meaning(&self, symbol: Symbol) -> Meaning {
        match self.names.text(symbol) {
            "__LINE__" => Meaning::Line,
            "__FILE__" => Meaning::File,
            #[cfg(feature = "hlsl")]
            "__COUNTER__" if self.dialect.is_like_cpp() => Meaning::Counter(0),
            "_Pragma" if self.dialect.is_like_cpp() => Meaning::Pragma,
            "__has_include" if self.dialect.is_like_cpp() => Meaning::HasInclude,
            name => self.dialect.predefined(name).map_or(Meaning::Nothing, Meaning::Predefined),
        }
    }

    /// Counts tokens that a macro reads or makes.
    fn spend(&mut self, tokens: usize, at: Span) -> Fallible<()> {
        self.charge(tokens * MACRO_COST, at)
    }

    #[inline(always)]
    fn charge(&mut self, tokens: usize, at: Span) -> Fallible<()> {
        if tokens > self.budget {
            return Err(over_budget(at));
        }
        self.budget -= tokens;
        Ok(())
    }
}

fn over_budget(at: Span) -> Box<Diagnostic> {
    let most = limit::PREPROCESSED_TOKENS;
    error!(
        InputTooLarge,
        at, "the source, with its includes and macros, is more than {most} tokens"
    )
    .note(&format!(
        "an include counts as {INCLUDE_COST} more, and a token in a macro as {MACRO_COST}"
    ))
}

/// Whether going on would only give more of the same, or errors that follow from this one.
fn is_fatal(error: &Diagnostic) -> bool {
    use crate::Code::*;
    matches!(error.code, InputTooLarge | NestingTooDeep | ImportNotFound | UnreadableFile)
}

/// Points each diagnostic that lies in or around the use of one macro to its definition.
pub fn note_macros(uses: &MacroUses, diagnostics: &mut [Diagnostic]) {
    for diagnostic in diagnostics {
        let span = diagnostic.primary.span;
        let holds = |used: &&(Span, Span)| used.0.start <= span.start && span.end <= used.0.end;
        if let Some(&(_, definition)) = uses.iter().find(holds) {
            diagnostic
                .related
                .push(crate::Label { span: definition, message: "in this macro".into() });
        }
    }
}
