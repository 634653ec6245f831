//! Reads a file, all that it imports, and the values of the defines.
//!
//! Imports are followed depth first on a stack of our own, so a long chain needs no recursion.

use std::path::Path;

use super::builder::{Builder, parse};
use super::generated::Rule;
use super::lexer::lex;
use super::mistake::shorten;
use crate::base::code::Code;
use crate::base::diagnostic::{Diagnostic, Fallible, Report};
use crate::base::intern::Interner;
use crate::base::source::Span;
use crate::config::Options;
use crate::error;
use crate::front::files::Files;
use crate::sema::ast::{Define, File, Name, Program};

/// Parses the first of `files`. It gives `None` after any error.
pub fn load(
    files: &mut Files,
    options: &Options,
    names: &mut Interner,
    report: &mut Report,
) -> Option<Program> {
    let (errors, program, words, states, stack) =
        (report.errors, Program::default(), Vec::new(), Vec::new(), Vec::new());
    let mut reader = Reader { files, options, names, report, program, words, states, stack };
    reader.open(0);
    if reader.follow_imports() {
        reader.defines();
    }
    if reader.report.errors == errors { Some(reader.program) } else { None }
}

/// How far a file has been read.
#[derive(Clone, Copy)]
enum State {
    /// Its position in `Reader::stack`.
    Open(usize),
    /// Its position in `Program::files`.
    Done(usize),
}

/// A file whose imports are being read.
struct OpenFile {
    file: File,
    /// Its position in the source map.
    source: usize,
    imports: Vec<Name>,
    /// How many of those have been started.
    started: usize,
}

struct Reader<'a, 'f> {
    files: &'a mut Files<'f>,
    options: &'a Options,
    names: &'a mut Interner,
    report: &'a mut Report,
    program: Program,
    /// The lexer's cache.
    words: Vec<u8>,
    /// By position in the source map.
    states: Vec<State>,
    stack: Vec<OpenFile>,
}

impl Reader<'_, '_> {
    /// Parses a file onto the stack.
    fn open(&mut self, source: usize) {
        let (text, mut imports) = (&self.files.sources.files()[source], Vec::new());
        let mut file = File { imports: Vec::new(), items: Vec::new(), stages: Vec::new() };
        if let Some(tokens) = lex(text, &mut self.words, self.names, self.report)
            && let Some(pairs) = parse(Rule::file, &tokens, self.report)
        {
            Builder::new(text, &tokens, &pairs, &mut self.program.exprs, self.names, self.report)
                .file(&mut file, &mut imports);
        }
        self.states.push(State::Open(self.stack.len()));
        self.stack.push(OpenFile { file, source, imports, started: 0 });
    }

    /// Says whether it came to the end.
    fn follow_imports(&mut self) -> bool {
        while let Some(top) = self.stack.last_mut() {
            if top.started < top.imports.len() {
                let import = top.imports[top.started];
                top.started += 1;
                if let Err(error) = self.import(import) {
                    let is_last = error.code == Code::InputTooLarge || self.report.is_full();
                    self.report.add(error);
                    if is_last {
                        return false;
                    }
                }
                continue;
            }
            let Some(done) = self.stack.pop() else { break };
            let position = self.program.files.len();
            self.program.files.push(done.file);
            if let Some(importer) = self.stack.last_mut() {
                importer.file.imports.push(position);
                self.states[done.source] = State::Done(position);
            }
        }
        true
    }

    /// Follows one import of the file on top of the stack.
    fn import(&mut self, import: Name) -> Fallible<()> {
        let (span, top) = (import.span, self.stack.len() - 1);
        let (written, quoted) = (self.names.text(import.symbol), self.files.sources.text(span));
        if quoted.contains('\\') && !quoted.contains("\\u{") {
            for error in &self.report.list {
                if error.primary.span.start > span.start && error.primary.span.end < span.end {
                    return Ok(());
                }
            }
            let portable = quoted.replace("\\\\", "/").replace('\\', "/");
            return Err(error!(ImportNotFound, span, "a path has `/` between its folders")
                .label("a backslash does not work on every system")
                .suggest("write", span, &portable));
        }
        let source =
            self.files.find(written, &shorten(written), Some(self.stack[top].source), span)?;
        match self.states.get(source) {
            Some(&State::Open(first)) => return Err(self.cycle(first, span)),
            Some(&State::Done(position)) => self.stack[top].file.imports.push(position),
            None => self.open(source),
        }
        Ok(())
    }

    fn path(&self, on_stack: usize) -> &Path {
        self.files.sources.files()[self.stack[on_stack].source].path()
    }

    /// The import at `span` leads back to the file at `first` on the stack.
    fn cycle(&self, first: usize, span: Span) -> Box<Diagnostic> {
        const SHOWN: usize = 8;
        let name = self.path(first).display();
        let mut error =
            error!(ImportCycle, span, "`{name}` imports itself").label("this closes the cycle");
        let mut chain = String::new();
        for at in first..self.stack.len().min(first + SHOWN) {
            chain += &format!("`{}` -> ", self.path(at).display());
            let open = &self.stack[at];
            if at + 1 < self.stack.len() {
                error = error.related(open.imports[open.started - 1].span, "part of the cycle");
            }
        }
        let more = if self.stack.len() > first + SHOWN { "... -> " } else { "" };
        error
            .note(&format!("the chain is {chain}{more}`{name}`"))
            .help("move what the files share into one that imports neither")
    }

    fn defines(&mut self) {
        let mut defined: Vec<u8> = Vec::new();
        let mut rest = self.options.define.as_slice();
        while let [earlier @ .., (name, value)] = rest {
            rest = earlier;
            let symbol = self.names.intern(name);
            defined.resize(self.names.count(), 0);
            if std::mem::replace(&mut defined[symbol.0 as usize], 1) == 1 {
                continue;
            }
            let value = if value.trim_ascii().is_empty() { "true" } else { value };
            let text = match self.files.add(
                format!("<define {name}>").into(),
                value.as_bytes(),
                Span::NONE,
            ) {
                Ok(source) => &self.files.sources.files()[source],
                Err(error) => return self.report.add(error),
            };
            let (first, known) = (self.program.exprs.len() as u32, self.report.list.len());
            if let Some(tokens) = lex(text, &mut self.words, self.names, self.report)
                && let Some(pairs) = parse(Rule::define, &tokens, self.report)
            {
                let exprs = &mut self.program.exprs;
                let value =
                    Builder::new(text, &tokens, &pairs, exprs, self.names, self.report).define();
                if let Some(value) = value {
                    let exprs = first..self.program.exprs.len() as u32;
                    self.program.defines.push(Define { name: symbol, value, exprs });
                }
            }
            for error in &mut self.report.list[known..] {
                error.code = Code::InvalidDefine;
                error
                    .notes
                    .push(format!("the value of the define `{name}` is read as an expression"));
            }
        }
        self.program.defines.reverse();
    }
}
