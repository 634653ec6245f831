//! Reads a file, all that it imports, and the values of the defines.
//!
//! Imports are followed depth first on a stack of our own, so a long chain needs no recursion.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::builder::{Builder, parse};
use super::generated::Rule;
use super::lexer::lex;
use super::mistake::shorten;
use crate::base::code::Code;
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::hash::{HashIndex, hash_bytes};
use crate::base::intern::Interner;
use crate::base::limit::{FILES, SOURCE_BYTES};
use crate::base::loader::{Loader, without_dots};
use crate::base::source::{SourceMap, Span};
use crate::config::Options;
use crate::error;
use crate::sema::ast::{Define, File, Name, Program};

pub struct Loaded {
    /// `None` after any error.
    pub program: Option<Program>,
    pub sources: SourceMap,
    /// The paths that the loader supplied.
    pub read: Vec<PathBuf>,
    /// The paths where it found nothing.
    pub missing: Vec<PathBuf>,
}

/// Parses the file at `path`, whose text is `bytes` or else comes from the loader.
pub fn load(
    path: &Path,
    bytes: Option<&[u8]>,
    loader: Option<&dyn Loader>,
    options: &Options,
    names: &mut Interner,
    report: &mut Report,
) -> Loaded {
    let errors = report.errors;
    let mut reader = Reader {
        loader,
        options,
        names,
        report,
        program: Program::default(),
        sources: SourceMap::default(),
        read: Vec::new(),
        missing: Vec::new(),
        words: Vec::new(),
        seen: Vec::new(),
        seen_index: HashIndex::default(),
        stack: Vec::new(),
        bytes: 0,
    };
    match reader.root(path, bytes) {
        Ok(()) => {
            reader.follow_imports();
            reader.defines();
        }
        Err(error) => reader.report.add(error),
    }
    let Reader { program, sources, read, missing, .. } = reader;
    let program = if report.errors == errors { Some(program) } else { None };
    Loaded { program, sources, read, missing }
}

/// What is known of a path.
#[derive(Clone, Copy)]
enum State {
    Missing,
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
    /// Its position in `Reader::seen`.
    seen: usize,
    imports: Vec<Name>,
    /// How many of those have been started.
    started: usize,
}

struct Reader<'a> {
    loader: Option<&'a dyn Loader>,
    options: &'a Options,
    names: &'a mut Interner,
    report: &'a mut Report,
    program: Program,
    sources: SourceMap,
    read: Vec<PathBuf>,
    missing: Vec<PathBuf>,
    /// The lexer's cache.
    words: Vec<u8>,
    /// By identity.
    seen: Vec<(PathBuf, State)>,
    seen_index: HashIndex,
    stack: Vec<OpenFile>,
    bytes: usize,
}

type Outcome = Result<(), Box<Diagnostic>>;

impl Reader<'_> {
    fn root(&mut self, path: &Path, bytes: Option<&[u8]>) -> Outcome {
        let contents;
        let bytes = match (bytes, self.loader) {
            (Some(bytes), _) => bytes,
            (None, None) => return Err(unreadable(path, Span::NONE, &"there is no loader")),
            (None, Some(loader)) => match loader.read(path) {
                Ok(bytes) => {
                    self.read.push(path.to_owned());
                    contents = bytes;
                    &contents
                }
                Err(error) => {
                    self.missing.push(path.to_owned());
                    return Err(unreadable(path, Span::NONE, &error));
                }
            },
        };
        let Err(mut error) = self.open(self.tidy(path), bytes, Span::NONE) else {
            // Most files import nothing, and an identity costs system calls.
            if let ([root], Some(loader)) = (self.stack.as_slice(), self.loader)
                && !root.imports.is_empty()
            {
                self.remember(loader.identity(path), State::Open(0));
            }
            return Ok(());
        };
        let start = self.sources.add(path.to_owned(), b"").start();
        error.primary.span = Span { start, end: start };
        Err(error)
    }

    /// The path without `.` and `..`, unless a link makes that another file.
    fn tidy(&self, path: &Path) -> PathBuf {
        let mut rest = path.as_os_str().as_encoded_bytes();
        loop {
            match rest {
                [b'.', b'.' | b'/' | b'\\', ..] => break,
                [_, after @ ..] => rest = after,
                [] => return path.to_owned(),
            }
        }
        let tidy = without_dots(path);
        match self.loader {
            Some(loader) if loader.identity(&tidy) != loader.identity(path) => path.to_owned(),
            _ => tidy,
        }
    }

    /// Parses a file onto the stack.
    fn open(&mut self, path: PathBuf, bytes: &[u8], import: Span) -> Outcome {
        self.count(bytes.len(), import)?;
        let source = self.sources.files().len();
        if source == FILES {
            let error = error!(InputTooLarge, import, "a shader can have at most {FILES} files");
            return Err(error.label("this is one too many"));
        }
        let text = self.sources.add(path, bytes);
        let mut imports = Vec::new();
        let mut file = File { imports: Vec::new(), items: Vec::new(), stages: Vec::new() };
        if let Some(tokens) = lex(text, &mut self.words, self.names, self.report)
            && let Some(pairs) = parse(Rule::file, &tokens, self.report)
        {
            Builder::new(text, &tokens, &pairs, &mut self.program.exprs, self.names, self.report)
                .file(&mut file, &mut imports);
        }
        self.stack.push(OpenFile { file, source, seen: self.seen.len(), imports, started: 0 });
        Ok(())
    }

    fn count(&mut self, bytes: usize, span: Span) -> Outcome {
        self.bytes += bytes;
        if self.bytes <= SOURCE_BYTES {
            return Ok(());
        }
        let note = format!("a shader and its imports can have at most {} MiB", SOURCE_BYTES >> 20);
        Err(error!(InputTooLarge, span, "the source is too large").note(&note))
    }

    fn remember(&mut self, identity: PathBuf, state: State) {
        self.seen_index.insert(hash_path(&identity), self.seen.len() as u32);
        self.seen.push((identity, state));
    }

    fn follow_imports(&mut self) {
        while let Some(top) = self.stack.last_mut() {
            if top.started < top.imports.len() {
                let import = top.imports[top.started];
                top.started += 1;
                if let Err(error) = self.import(import) {
                    let is_last = error.code == Code::InputTooLarge || self.report.is_full();
                    self.report.add(error);
                    if is_last {
                        return;
                    }
                }
                continue;
            }
            let Some(done) = self.stack.pop() else { return };
            let position = self.program.files.len();
            self.program.files.push(done.file);
            if let Some(importer) = self.stack.last_mut() {
                importer.file.imports.push(position);
                self.seen[done.seen].1 = State::Done(position);
            }
        }
    }

    /// Follows one import of the file on top of the stack.
    fn import(&mut self, import: Name) -> Outcome {
        let (span, top) = (import.span, self.stack.len() - 1);
        let (written, quoted) = (self.names.text(import.symbol), self.sources.text(span));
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
        let (written, shown) = (PathBuf::from(written), shorten(written));
        let not_found = || error!(ImportNotFound, span, "cannot find `{shown}`").label("not found");
        let Some(loader) = self.loader else {
            return Err(not_found().note("source given as text can import only through a loader"));
        };
        let mut tried = String::new();
        for place in 0..=self.options.include.len() {
            let folder = match place {
                0 => self.path(top).parent().unwrap_or(Path::new("")),
                _ => &self.options.include[place - 1],
            };
            let path = self.tidy(&folder.join(&written));
            let identity = loader.identity(&path);
            let known = self
                .seen_index
                .find(hash_path(&identity), |at| self.seen[at as usize].0 == identity);
            tried +=
                &format!("{}`{}`", if place == 0 { "looked for " } else { ", " }, path.display());
            match known.map(|at| self.seen[at as usize].1) {
                Some(State::Missing) => {}
                Some(State::Open(first)) => return Err(self.cycle(first, span)),
                Some(State::Done(position)) => {
                    self.stack[top].file.imports.push(position);
                    return Ok(());
                }
                None => match loader.read(&path) {
                    Ok(bytes) => {
                        self.read.push(path.clone());
                        self.open(path, &bytes, span)?;
                        self.remember(identity, State::Open(top + 1));
                        return Ok(());
                    }
                    Err(error) => {
                        self.missing.push(path.clone());
                        if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                            return Err(
                                unreadable(Path::new(&shown), span, &error).label("imported here")
                            );
                        }
                        self.remember(identity, State::Missing);
                    }
                },
            }
        }
        let error = not_found();
        Err(match written.extension() {
            _ if tried.len() > 1000 => error,
            Some(_) => error.note(&tried),
            None => error.note(&tried).help("a path includes the file's extension, such as `.fgt`"),
        })
    }

    fn path(&self, on_stack: usize) -> &Path {
        self.sources.files()[self.stack[on_stack].source].path()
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
            if self.bytes > SOURCE_BYTES {
                return;
            }
            if let Err(error) = self.count(value.len(), Span::NONE) {
                return self.report.add(error);
            }
            let value = if value.trim_ascii().is_empty() { "true" } else { value };
            let text = self.sources.add(format!("<define {name}>").into(), value.as_bytes());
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

fn hash_path(path: &Path) -> u64 {
    hash_bytes(path.as_os_str().as_encoded_bytes())
}

fn unreadable(path: &Path, span: Span, reason: &dyn std::fmt::Display) -> Box<Diagnostic> {
    error!(UnreadableFile, span, "cannot read `{}`: {reason}", path.display())
}
