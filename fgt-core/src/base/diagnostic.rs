//! What the compiler says about a program. A wrong program is a `Diagnostic`; a panic is our bug.

use std::sync::Arc;

use super::code::Code;
use super::source::{SourceMap, Span};

/// Whether a [`Diagnostic`] stops the compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not, unless warnings are denied.
    Warning,
}

/// A place in the source, and what to say about it.
#[derive(Clone, Debug)]
pub struct Label {
    /// The place; [`Span::NONE`] if there is none.
    pub span: Span,
    /// A few words, or nothing.
    pub message: String,
}

/// An edit that may fix a problem.
#[derive(Clone, Debug)]
pub struct Suggestion {
    /// What the edit does.
    pub message: String,
    /// The text to replace; an empty span inserts.
    pub span: Span,
    /// What to write there.
    pub replacement: String,
}

/// One error or warning.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The stable code.
    pub code: Code,
    /// The headline.
    pub message: String,
    /// Where the problem is.
    pub primary: Label,
    /// Other places that explain it.
    pub related: Vec<Label>,
    /// Facts that explain it.
    pub notes: Vec<String>,
    /// Advice that is not an exact edit.
    pub help: Option<String>,
    /// An exact edit.
    pub suggestion: Option<Suggestion>,
}

// These take `String`, not `impl Into<String>`: there are hundreds of callers, and every
// instantiation is paid for in each user's cold build. The box keeps a `Result` small.
impl Diagnostic {
    /// An error at `span`. See also [`error!`](crate::error).
    pub fn error(code: Code, span: Span, message: String) -> Box<Diagnostic> {
        Box::new(Diagnostic {
            severity: Severity::Error,
            code,
            message,
            primary: Label { span, message: String::new() },
            related: Vec::new(),
            notes: Vec::new(),
            help: None,
            suggestion: None,
        })
    }

    /// Formats the message here, so that each use of [`error!`](crate::error) compiles to less.
    #[doc(hidden)]
    pub fn formatted(code: Code, span: Span, message: std::fmt::Arguments) -> Box<Diagnostic> {
        Diagnostic::error(code, span, std::fmt::format(message))
    }

    /// Makes this a warning.
    pub fn warning(mut self: Box<Self>) -> Box<Self> {
        self.severity = Severity::Warning;
        self
    }

    /// Sets the words under the primary place.
    pub fn label(mut self: Box<Self>, message: &str) -> Box<Self> {
        self.primary.message = message.to_owned();
        self
    }

    /// Adds a related place, unless `span` is [`Span::NONE`].
    pub fn related(mut self: Box<Self>, span: Span, message: &str) -> Box<Self> {
        if !span.is_none() {
            self.related.push(Label { span, message: message.to_owned() });
        }
        self
    }

    /// Adds a note.
    pub fn note(mut self: Box<Self>, message: &str) -> Box<Self> {
        self.notes.push(message.to_owned());
        self
    }

    /// Sets the advice.
    pub fn help(mut self: Box<Self>, message: &str) -> Box<Self> {
        self.help = Some(message.to_owned());
        self
    }

    /// Suggests replacing `span` with `replacement`.
    pub fn suggest(mut self: Box<Self>, message: &str, span: Span, replacement: &str) -> Box<Self> {
        let (message, replacement) = (message.to_owned(), replacement.to_owned());
        self.suggestion = Some(Suggestion { message, span, replacement });
        self
    }
}

impl std::fmt::Display for Diagnostic {
    /// The code and the headline. [`Diagnostics`] prints the places too.
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}: {}", self.code, self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// A result whose error is one [`Diagnostic`].
pub type Fallible<T> = Result<T, Box<Diagnostic>>;

/// Makes a boxed [`Diagnostic`] from a [`Code`]'s name, a span and a format string.
#[doc(hidden)]
#[macro_export]
macro_rules! error {
    ($code:ident, $span:expr, $($format:tt)+) => {
        $crate::Diagnostic::formatted($crate::Code::$code, $span, format_args!($($format)+))
    };
}

/// Diagnostics with the sources that they point into.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    /// In source order.
    pub list: Vec<Diagnostic>,
    /// What their spans refer to.
    pub sources: Arc<SourceMap>,
}

/// Collects the diagnostics of one compile, up to a limit.
#[derive(Default)]
pub struct Report {
    pub list: Vec<Diagnostic>,
    /// Counts those past the limit too.
    pub errors: usize,
}

impl Report {
    #[expect(clippy::boxed_local, reason = "diagnostics travel boxed")]
    pub fn add(&mut self, diagnostic: Box<Diagnostic>) {
        let is_error = diagnostic.severity == Severity::Error;
        // Warnings cannot crowd out errors.
        let kept = if is_error { self.errors } else { self.list.len() };
        if kept < super::limit::DIAGNOSTICS {
            self.list.push(*diagnostic);
        }
        self.errors += usize::from(is_error);
    }

    /// Takes the diagnostics, in source order. Stages that share a fault report it once.
    pub fn in_source_order(&mut self) -> Vec<Diagnostic> {
        let mut sorted: Vec<Diagnostic> = Vec::new();
        for diagnostic in self.list.drain(..) {
            let at = sorted
                .partition_point(|known| known.primary.span.start <= diagnostic.primary.span.start);
            let is_same = |known: &Diagnostic| {
                known.primary.span == diagnostic.primary.span && known.message == diagnostic.message
            };
            if !sorted[..at].iter().any(is_same) {
                sorted.insert(at, diagnostic);
            }
        }
        sorted
    }

    /// Whether further errors would be dropped, so that costly suggestions can be skipped.
    pub fn is_full(&self) -> bool {
        self.errors >= super::limit::DIAGNOSTICS
    }
}
