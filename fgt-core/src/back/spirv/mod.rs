//! Writes one entry point as a SPIR-V module.
//!
//! One walk from the entry point writes everything: a type, constant, variable, function or
//! capability is declared when it is first needed, so the module holds nothing else. The first error
//! is kept and the walk goes on, which spares every step a `Result`.

mod atomic;
mod builtin;
mod constant;
mod control;
mod debug;
mod entry;
#[cfg(feature = "ir-extensions")]
mod extension;
mod global;
mod image;
mod instruction;
mod memory;
mod pointer;
mod types;
mod words;

use spirv::{Capability, Op as Opcode};

use self::control::Exit;
use self::pointer::Chain;
use self::words::{Section, Words};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::{SourceMap, Span};
use crate::config::capability::{CapabilityRow, Extension};
use crate::config::{Options, SpirvVersion, Target};
use crate::error;
use crate::ir::{ConstId, EntryPoint, Function, FunctionId, GlobalId, Module};
use crate::types::{Space, Type};

/// A module, with what it declares.
pub struct Written {
    pub words: Vec<u32>,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<&'static Extension>,
    /// The Vulkan features that it needs, and that no capability shows.
    pub features: Vec<&'static str>,
}

/// Writes `module.entry_points[entry]` and what it reaches.
pub fn write(
    module: &Module,
    entry: usize,
    options: &Options,
    sources: &SourceMap,
) -> Fallible<Written> {
    let mut dialect = Dialect {
        version: options.spirv.unwrap_or(entry::lowest_version(module.entry_points[entry].stage)),
        storage_class: false,
        payload: None,
        memory_model: module.vulkan_memory_model,
    };
    // The version changes how much else is written, and only the walk tells which one is needed.
    // Few shaders need more than their stage does, so those are written again.
    loop {
        let mut writer = Writer::new(module, entry, options, sources, dialect);
        writer.entry_point();
        if writer.needed == dialect {
            return writer.finish();
        }
        dialect = writer.needed;
    }
}

/// The choices that must be made before the first word.
#[derive(Clone, Copy, PartialEq)]
struct Dialect {
    version: SpirvVersion,
    /// Whether storage buffers have their own class even below SPIR-V 1.3.
    storage_class: bool,
    /// The `task_payload` that the stage uses, which `emit_mesh_tasks` must name.
    payload: Option<GlobalId>,
    /// Whether it has the Vulkan memory model.
    memory_model: bool,
}

/// The tables are indexed by the IR's handles, and hold 0 for what is not written yet.
struct Writer<'a> {
    module: &'a Module,
    entry: &'a EntryPoint,
    entry_position: u32,
    options: &'a Options,
    sources: &'a SourceMap,
    version: SpirvVersion,
    /// Whether storage buffers are in the `StorageBuffer` class, or else `BufferBlock`s.
    storage_class: bool,
    memory_model: bool,
    needed: Dialect,
    error: Option<Box<Diagnostic>>,
    /// What is being written, for errors.
    span: Span,

    words: Words,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static Extension>,
    features: Vec<&'static str>,
    glsl_set: u32,
    printf_set: u32,
    type_ids: Box<[u32]>,
    /// For each type, the struct that is decorated `Block`, then the one that is `BufferBlock`.
    block_ids: Box<[u32]>,
    constant_ids: Box<[u32]>,
    global_ids: Box<[u32]>,
    /// Each built-in is declared once, whichever names the shader uses for it.
    builtin_ids: Vec<(spirv::BuiltIn, Space, u32)>,
    function_ids: Box<[u32]>,
    /// The `OpString` of each file.
    file_ids: Box<[u32]>,
    /// In the order of their first calls.
    called: Vec<FunctionId>,
    /// Address types that are only declared forward so far.
    forward: Vec<Type>,
    declaring_type: bool,
    interface: Vec<u32>,
    global_count: u32,
    /// The textures that have been decorated for image processing.
    #[cfg(feature = "ir-extensions")]
    dedicated: Vec<(u32, spirv::Decoration)>,
    /// Private variables whose first value is no constant in SPIR-V.
    late_initializers: Vec<(u32, ConstId)>,
    /// The 8- and 16-bit scalars that are declared, and those that are stored, as `Facts::scalar_set`.
    narrow_declared: u16,
    narrow_stored: u16,
    /// Whether operations become specialization constants.
    specializing: bool,

    function: &'a Function,
    /// The id of each instruction. Those that are written where they are used have none.
    ids: Box<[u32]>,
    /// For each of those: its position in `chains`, whose first is for those not yet written.
    chain_numbers: Box<[u32]>,
    chains: Vec<Chain>,
    /// The label of the open block, or 0 after a terminator.
    block: u32,
    /// The operands of the `OpLoopMerge` that the open block still lacks.
    loop_merge: Option<[u32; 3]>,
    is_in_continuing: bool,
    /// The places that the open constructs can be left for, outermost first.
    exits: Vec<Exit>,
    /// The operands of the `OpLine` in force.
    line: (u32, u32),
    /// Collects operands. Users push onto it and take their own off again.
    stack: Vec<u32>,
}

fn zeros(count: usize) -> Box<[u32]> {
    vec![0; count].into_boxed_slice()
}

impl<'a> Writer<'a> {
    fn new(
        module: &'a Module,
        position: usize,
        options: &'a Options,
        sources: &'a SourceMap,
        dialect: Dialect,
    ) -> Writer<'a> {
        let entry = &module.entry_points[position];
        let by_default = dialect.storage_class || dialect.version >= SpirvVersion::V1_3;
        Writer {
            module,
            entry,
            entry_position: position as u32,
            options,
            sources,
            version: dialect.version,
            memory_model: dialect.memory_model,
            // naga merges equal structs, and then takes a uniform buffer for a `BufferBlock`.
            storage_class: options.storage_buffer_class.unwrap_or(by_default)
                || matches!(options.target, Target::Wgpu),
            needed: dialect,
            error: None,
            span: entry.span,
            words: Words::new(),
            capabilities: Vec::new(),
            extensions: Vec::new(),
            features: Vec::new(),
            glsl_set: 0,
            printf_set: 0,
            type_ids: zeros(module.types.index_bound()),
            block_ids: zeros(module.types.index_bound() * 2),
            constant_ids: zeros(module.constants.count()),
            global_ids: zeros(module.globals.len()),
            builtin_ids: Vec::new(),
            function_ids: zeros(module.functions.len()),
            file_ids: zeros(sources.files().len()),
            called: Vec::new(),
            forward: Vec::new(),
            declaring_type: false,
            interface: Vec::new(),
            global_count: 0,
            #[cfg(feature = "ir-extensions")]
            dedicated: Vec::new(),
            late_initializers: Vec::new(),
            narrow_declared: 0,
            narrow_stored: 0,
            specializing: false,
            function: module.function(entry.function),
            ids: Box::new([]),
            chain_numbers: Box::new([]),
            chains: vec![Chain { block: 0, id: 0, is_decorated: false }],
            block: 0,
            loop_merge: None,
            is_in_continuing: false,
            exits: Vec::new(),
            line: (0, 0),
            stack: Vec::new(),
        }
    }

    fn finish(mut self) -> Fallible<Written> {
        self.check_size();
        if let Some(error) = self.error {
            return Err(error);
        }
        let Writer { words, version, capabilities, extensions, features, .. } = self;
        Ok(Written { words: words.finish(version), capabilities, extensions, features })
    }

    fn fail(&mut self, error: Box<Diagnostic>) {
        if self.error.is_none() {
            self.error = Some(error);
        }
    }

    /// Fails if the module is past one of the limits that SPIR-V sets for all its users.
    fn check_size(&mut self) {
        if self.words.bound > words::ID_BOUND {
            self.past_limit("values, types and blocks in one module", words::ID_BOUND as usize);
        }
        if self.words.has_overlong {
            self.past_limit("words in one instruction", words::INSTRUCTION_WORDS);
        }
    }

    fn past_limit(&mut self, what: &str, limit: usize) {
        let error = error!(InputTooLarge, self.span, "this is too large for SPIR-V");
        self.fail(error.note(&format!("SPIR-V allows at most {limit} {what}")));
    }

    /// Declares a capability, with the extension or the version that it needs.
    fn require(&mut self, capability: Capability) {
        let mut declared = self.capabilities.as_slice();
        while let [first, rest @ ..] = declared {
            if *first as u32 == capability as u32 {
                return;
            }
            declared = rest;
        }
        self.capabilities.push(capability);
        self.words.put(Section::Capabilities, Opcode::Capability, 0, 0, &[capability as u32]);
        let (span, target) = (self.span, self.options.target);
        let Some(row) = CapabilityRow::of(capability) else {
            return self.fail(error!(InvalidIr, span, "fgt cannot declare {capability:?}"));
        };
        let (what, lowest, version) = (row.what, row.lowest, self.version);
        if !row.is_in(target) {
            let error = error!(UnsupportedByTarget, span, "`{target}` does not have {what}");
            let first = row.lowest_target().unwrap_or(target);
            self.fail(error.help(&format!("the lowest target that has this is `{first}`")));
        } else if lowest > version && self.options.spirv.is_some() {
            let error = error!(UnsupportedByTarget, span, "SPIR-V {version} does not have {what}");
            self.fail(error.help(&format!("set `spirv` to {lowest} or later, or leave it unset")));
        } else if lowest > self.needed.version {
            self.needed.version = lowest;
        }
        if let Some(extension) = row.extension {
            self.extension(extension);
        }
        match capability {
            // The capability is from one extension, and the instruction from another.
            Capability::AtomicFloat16AddEXT => self.extension(Extension::FLOAT_ADD),
            // Vulkan's validation layer asks for the extension even where the version has it.
            Capability::InputAttachmentArrayDynamicIndexing => {
                self.extension(&const { Extension { core: None, ..*Extension::INDEXING } })
            }
            _ => {}
        }
    }

    fn need_feature(&mut self, feature: &'static str) {
        if !self.features.contains(&feature) {
            self.features.push(feature);
        }
    }

    /// Declares an extension, unless this version has taken it in.
    fn extension(&mut self, extension: &'static Extension) {
        let is_core = extension.core.is_some_and(|core| core <= self.version);
        if !is_core && !self.extensions.iter().any(|known| known.name == extension.name) {
            self.extensions.push(extension);
            self.words.put_text(Section::Extensions, Opcode::Extension, 0, &[], extension.name);
        }
    }
}
