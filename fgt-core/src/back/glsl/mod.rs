//! Writes GLSL for people to read, from a module that `pass::glsl` has legalised.
//!
//! Types and constants are declared when they are first written, and so is each extension. What the
//! version has no way to say is an error at the place that needs it. Resources and structs have one
//! name in all the stages of a module, since OpenGL links them by name.

mod block;
mod builtin;
mod constant;
mod expression;
mod function;
mod loops;
mod names;
mod part;
mod plan;
mod resource;
mod specialized;
mod stage;
mod statement;
mod types;
mod uniforms;
mod varying;

use crate::analysis::reflect::{Glsl, Origin};
use crate::analysis::{Packing, Uses};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::config::glsl_feature::Feature;
use crate::config::{GlslOptions, GlslVersion};
use crate::ir::{EntryPoint, Function, Module, Value};
use crate::types::Type;
use names::{Names, Scope};
use plan::{Facts, NONE, Summary};

/// The parts of the text after the `#extension` lines, in order.
#[derive(Clone, Copy)]
enum Section {
    Precisions,
    Constants,
    Layout,
    Addresses,
    Structs,
    Pointees,
    Tables,
    Resources,
    Varyings,
    Variables,
    Functions,
}

/// A name, and the stage that has declared what it stands for, counted from 1.
#[derive(Clone, Copy)]
struct Declared {
    name: Symbol,
    stage: u32,
}

const UNDECLARED: Declared = Declared { name: Symbol(NONE), stage: 0 };

/// How a global is written.
#[derive(Clone, Copy)]
struct Spelling {
    name: Symbol,
    /// What follows the name, or its first index if it has an element for each vertex.
    suffix: Option<(Symbol, bool)>,
    /// The name of a block.
    block: Symbol,
    /// If its members stand alone, where their names start in `Writer::parts`.
    members: u32,
    /// That of a ray payload or callable data.
    location: u32,
}

pub struct Writer<'a> {
    module: &'a Module,
    uses: &'a Uses,
    origins: &'a [Origin],
    options: &'a GlslOptions,
    version: GlslVersion,
    names: Names<'a>,
    packing: Packing,
    /// By `Type::index`, `ConstId`, `Builtin`, `GlobalId` and `FunctionId`.
    types: Vec<Declared>,
    constants: Vec<Declared>,
    builtins: Vec<Declared>,
    globals: Vec<Spelling>,
    functions: Vec<Symbol>,
    summaries: Vec<Summary>,
    /// By `Type::index`: where the names of a struct's members start in `parts`.
    members: Vec<u32>,
    parts: Vec<u32>,

    entry: &'a EntryPoint,
    stage: u32,
    glsl: Glsl,
    shared_ids: Vec<specialized::SharedId>,
    extensions: Vec<&'static str>,
    /// An extension that the text can do without.
    wish: Option<&'static str>,
    sections: [String; Section::Functions as usize + 1],
    /// The addresses that are named, and whose blocks are still to be declared.
    addresses: Vec<Type>,
    error: Option<Box<Diagnostic>>,
    span: Span,

    function: &'a Function,
    facts: Vec<Facts>,
    temporaries: u32,
    depth: usize,
    has_returned: bool,
    /// Whether a `layout(` has been written, and not yet closed.
    in_layout: bool,
    out: String,
}

impl<'a> Writer<'a> {
    /// The module must have an entry point.
    pub fn new(
        module: &'a Module,
        uses: &'a Uses,
        origins: &'a [Origin],
        options: &'a GlslOptions,
        version: GlslVersion,
    ) -> Writer<'a> {
        let (none, entry) = (Symbol(NONE), &module.entry_points[0]);
        let unspelled =
            Spelling { name: none, suffix: None, block: none, members: NONE, location: 0 };
        let mut writer = Writer {
            module,
            uses,
            origins,
            options,
            version,
            names: Names::new(&module.names),
            packing: Packing::default(),
            types: vec![UNDECLARED; module.types.index_bound()],
            constants: vec![UNDECLARED; module.constants.count()],
            builtins: Vec::with_capacity(128),
            globals: vec![unspelled; module.globals.len()],
            functions: vec![none; module.functions.len()],
            summaries: vec![Summary::default(); module.functions.len()],
            members: vec![NONE; module.types.index_bound()],
            parts: Vec::with_capacity(32),
            entry,
            stage: 0,
            glsl: empty(version),
            shared_ids: specialized::shared_ids(module),
            extensions: Vec::new(),
            wish: None,
            sections: Default::default(),
            addresses: Vec::new(),
            error: None,
            span: Span::NONE,
            function: module.function(entry.function),
            facts: Vec::new(),
            temporaries: 0,
            depth: 0,
            has_returned: false,
            in_layout: false,
            out: String::with_capacity(512),
        };
        writer.name_resources();
        writer.name_structs();
        writer
    }

    /// Writes the entry point at this position.
    pub fn write(&mut self, position: usize) -> Fallible<Glsl> {
        let used = &self.uses.entries[position];
        (self.entry, self.stage) = (&self.module.entry_points[position], position as u32 + 1);

        self.stage_layout();
        self.declare_globals(&used.globals);
        // A function's name must be free in all the others.
        for &id in &used.functions {
            let name = self.module.function(id).name;
            self.functions[id.0 as usize] = match id == self.entry.function {
                true => self.names.table.intern("main"),
                false => self.take(name, Scope::Stage),
            };
        }
        let sizes = used.functions.iter().map(|&id| self.module.function(id).insts.len());
        self.facts.reserve(sizes.clone().max().unwrap_or(0));
        self.out.reserve(8 * sizes.sum::<usize>());
        for &id in &used.functions {
            self.function(id);
        }
        self.sections[Section::Functions as usize] = std::mem::take(&mut self.out);
        self.declare_addresses();
        self.names.release(Scope::Stage, 0);

        let mut text = self.header();
        for section in &mut self.sections {
            if !section.is_empty() {
                text.push('\n');
                text.push_str(section.trim_ascii());
                text.push('\n');
                section.clear();
            }
        }
        let glsl = Glsl { text, ..std::mem::replace(&mut self.glsl, empty(self.version)) };
        self.error.take().map_or(Ok(glsl), Err)
    }

    fn fail(&mut self, error: Box<Diagnostic>) {
        self.error.get_or_insert(error);
    }

    /// Enables the extension that `feature` needs, if any, or fails.
    fn need(&mut self, feature: &Feature) {
        match self.version.way_to(feature) {
            Some(extension) => self.enable(extension),
            None if self.error.is_none() => self.fail(self.version.lacks(feature, self.span)),
            None => {}
        }
    }

    fn enable(&mut self, extension: &'static str) {
        if !extension.is_empty() && !self.extensions.contains(&extension) {
            self.extensions.push(extension);
        }
    }

    fn refuse(&mut self, what: &str) {
        self.fail(self.version.cannot_have(what, self.span));
    }

    /// Takes the identifier for one of the module's names.
    fn take(&mut self, name: Symbol, scope: Scope) -> Symbol {
        let base = self.names.identifier(name);
        self.names.take(base, scope)
    }

    fn text(&self, name: Symbol) -> &str {
        self.names.table.text(name)
    }

    #[inline(always)]
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline(always)]
    fn put_name(&mut self, name: Symbol) {
        self.out.push_str(self.names.table.text(name));
    }

    fn put_number(&mut self, number: u64) {
        if number >= 10 {
            self.put_number(number / 10);
        }
        self.out.push((b'0' + (number % 10) as u8) as char);
    }

    /// Writes a word of a `layout(...)`, which `end_layout` closes.
    fn layout_word(&mut self, word: &str) {
        let before = if self.in_layout { ", " } else { "layout(" };
        self.put(before);
        self.put(word);
        self.in_layout = true;
    }

    fn layout_number(&mut self, word: &str, number: u32) {
        self.layout_word(word);
        self.put(" = ");
        self.put_number(number.into());
    }

    fn end_layout(&mut self) {
        if std::mem::take(&mut self.in_layout) {
            self.put(") ");
        }
    }

    /// Moves what has been written to the end of a section.
    fn end(&mut self, section: Section) {
        let text = &mut self.sections[section as usize];
        if text.capacity() == 0 && !self.out.is_empty() {
            text.reserve(512);
        }
        text.push_str(&self.out);
        self.out.clear();
    }

    /// Has `write` add to a section, in the middle of writing something else.
    fn aside(&mut self, section: Section, write: &mut dyn FnMut(&mut Self)) {
        let interrupted = std::mem::replace(&mut self.out, String::with_capacity(256));

        write(self);
        self.end(section);
        self.out = interrupted;
    }

    #[inline(always)]
    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }
}

fn empty(version: GlslVersion) -> Glsl {
    let (text, resources, inputs, outputs, constants) = Default::default();
    Glsl { text, version, resources, inputs, outputs, constants }
}
