//! Reads a SPIR-V module into IR.
//!
//! Declarations are read in order, then each entry point with the functions that it reaches. Every
//! value has a logical type; pointers and resources stay symbolic until an instruction uses them.
//! Nothing here trusts the input, and the IR's validator has the last word on types.

mod arithmetic;
mod atomic;
mod binary;
mod blocks;
mod body;
mod builtin;
mod composite;
mod constant;
mod control;
mod decoration;
mod entry;
mod extension;
mod function;
mod global;
mod heap;
mod image;
mod interface;
mod layout;
mod listing;
mod loose;
mod meaning;
mod place;
mod switch;
mod types;
mod value;

pub use binary::words;
pub use listing::locate;

use spirv::{AddressingModel, MemoryModel, Op as Opcode};

use self::binary::Instruction;
use self::place::Place;
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::intern::Interner;
use crate::base::limit;
use crate::base::source::Span;
use crate::config::Language;
use crate::error;
use crate::ir::{self, Module, Value};
use crate::types::Type;

/// The module that `words` holds. Its spans count words, until `locate` gives them a listing.
pub fn read(words: &[u32]) -> Fallible<Module> {
    let (instructions, definers) = binary::split(words)?;
    // Names and decorations stand before the types, of which the first is nearly always `void`.
    let is_late = |it: &Instruction| matches!(it.opcode, Opcode::TypeVoid | Opcode::Function);
    let annotations = instructions.iter().take(4096).position(is_late).unwrap_or(4096);
    let names = Interner::with_room(annotations / 2 + 8);
    let mut reader = Reader {
        instructions: &instructions,
        definers,
        meanings: vec![Id::Undefined; instructions.len()],
        decorations: decoration::Table::new(&instructions, annotations),
        module: Module { language: Language::Spirv, names, ..Module::default() },
        span: Span::NONE,
        steps: limit::SPIRV_STEPS + 16 * words.len(),
        aggregates: Default::default(),
        layouts: Default::default(),
        variables: Default::default(),
        loose: Default::default(),
        interface: Default::default(),
        entries: Default::default(),
        instances: Default::default(),
        indices: Vec::with_capacity(64),
        standard_set: 0,
        body: body::Body::none(),
        graph: Default::default(),
        frames: Vec::new(),
    };
    reader.declarations()?;
    reader.gather_loose()?;
    reader.entry_points()?;
    reader.complete_addresses()?;
    ir::validate(&reader.module)?;
    Ok(reader.module)
}

/// What an id stands for.
#[derive(Clone, Copy)]
enum Id {
    /// Nothing so far, or nothing that an instruction can compute with.
    Undefined,
    Type(Type),
    /// A pointer type. A physical one becomes an address type when a value first has it.
    PointerType,
    Value(Value),
    /// A component of a vector, which is extracted where it is used: see `Reader::vector`.
    Component(Value, u32),
    Pointer(Place),
    /// What was loaded from this place, which holds textures or other resources.
    Resource(Place),
    /// A struct that holds samplers, or an array of such, and a part of a variable of that type.
    HolderType,
    Holder(u32),
    /// The position of an instruction, such as `OpSampledImage`, that is read where it is used.
    Deferred(u32),
    /// A position among the blocks of the function being read.
    Block(u32),
}

struct Reader<'a> {
    instructions: &'a [Instruction<'a>],
    /// For each id, the position of its instruction plus one, or 0.
    definers: Vec<u32>,
    /// For each instruction, what its id stands for.
    meanings: Vec<Id>,
    decorations: decoration::Table,
    module: Module,
    /// The instruction being read.
    span: Span,
    /// How much more work the module may cause.
    steps: usize,
    aggregates: types::Aggregates,
    layouts: layout::Layouts,
    variables: global::Variables,
    loose: loose::Loose,
    interface: interface::Interface,
    entries: entry::Entries,
    instances: function::Instances,
    /// The indices of every `Place`.
    indices: Vec<Value>,
    /// The id of `GLSL.std.450`, once an instruction has been found to be from it.
    standard_set: u32,
    body: body::Body,
    graph: blocks::Graph,
    /// The constructs that are open, outermost first.
    frames: Vec<control::Frame>,
}

impl<'a> Reader<'a> {
    /// Reads all that stands before the first function.
    fn declarations(&mut self) -> Fallible<()> {
        use Opcode::*;
        let mut has_model = false;
        for instruction in self.instructions {
            self.span = instruction.span;
            match instruction.opcode {
                Function => break,
                Nop | Capability | Extension | ExtInstImport | String | Source | Line | NoLine
                | SourceContinued | SourceExtension | ModuleProcessed | DecorationGroup
                | DecorateString | MemberDecorateString | TypeFunction => {}
                ExtInst | ExtInstWithForwardRefsKHR if self.is_remark(instruction)? => {}
                MemoryModel => {
                    self.memory_model(instruction.operands)?;
                    has_model = true;
                }
                EntryPoint | ExecutionMode | ExecutionModeId => self.note_entry(instruction),
                Name | MemberName | Decorate | DecorateId | MemberDecorate | GroupDecorate
                | GroupMemberDecorate => self.annotate(instruction)?,
                Variable if self.loose_variable(instruction)? => {}
                Variable => self.global(instruction)?,
                TypeStruct | TypeArray if self.holds_samplers(instruction) => {
                    self.define(instruction, Id::HolderType)
                }
                Undef
                | Constant
                | ConstantTrue
                | ConstantFalse
                | ConstantNull
                | ConstantComposite
                | SpecConstant
                | SpecConstantTrue
                | SpecConstantFalse
                | SpecConstantComposite
                | SpecConstantOp
                | ConstantCompositeReplicateEXT
                | SpecConstantCompositeReplicateEXT => self.constant(instruction)?,
                _ if self.describes_heap(instruction) => {}
                _ => self.declare_type(instruction)?,
            }
        }
        if !has_model {
            return Err(self.malformed("the module has no `OpMemoryModel`"));
        }
        self.complete_addresses()
    }

    fn memory_model(&mut self, operands: &[u32]) -> Fallible<()> {
        self.module.vulkan_memory_model = operands[1] == MemoryModel::Vulkan as u32;
        use AddressingModel::{Logical, PhysicalStorageBuffer64};
        match (AddressingModel::from_u32(operands[0]), MemoryModel::from_u32(operands[1])) {
            (
                Some(Logical | PhysicalStorageBuffer64),
                Some(MemoryModel::Simple | MemoryModel::GLSL450 | MemoryModel::Vulkan),
            ) => Ok(()),
            _ => Err(self.unsupported("a module for neither Vulkan nor OpenGL")),
        }
    }

    /// The position of the instruction that defines `id`.
    #[inline(always)]
    fn position(&self, id: u32) -> Fallible<usize> {
        let definers = self.definers.as_slice();
        if (id as usize) < definers.len() && definers[id as usize] != 0 {
            return Ok(definers[id as usize] as usize - 1);
        }
        Err(binary::broken(self.span, "nothing defines `%{}`", id as usize))
    }

    #[inline(always)]
    fn definition(&self, id: u32) -> Fallible<&'a Instruction<'a>> {
        Ok(&self.instructions[self.position(id)?])
    }

    #[inline(always)]
    fn id(&self, id: u32) -> Fallible<Id> {
        Ok(self.meanings.as_slice()[self.position(id)?])
    }

    #[inline(always)]
    fn define(&mut self, instruction: &Instruction, meaning: Id) {
        self.meanings.as_mut_slice()[instruction.position as usize] = meaning;
    }

    /// Accounts for work that the size of the module does not bound by itself.
    #[inline(always)]
    fn spend(&mut self, steps: usize) -> Fallible<()> {
        if steps > self.steps {
            return Err(self.too_large());
        }
        self.steps -= steps;
        Ok(())
    }

    #[cold]
    fn too_large(&self) -> Box<Diagnostic> {
        error!(InputTooLarge, self.span, "the module grows too large as it is read")
            .note("large values are copied by parts, and functions for each resource passed")
    }

    #[cold]
    fn malformed(&self, problem: &str) -> Box<Diagnostic> {
        error!(NotSpirv, self.span, "{problem}")
    }

    /// The error for an operand that is something else, or is not defined yet.
    #[cold]
    fn expected(&self, id: u32, what: &str) -> Box<Diagnostic> {
        let defined = self.definition(id).map_or(Span::NONE, |instruction| instruction.span);
        error!(NotSpirv, self.span, "`%{id}` is not {what} here").related(defined, "its definition")
    }

    #[cold]
    fn unsupported(&self, what: &str) -> Box<Diagnostic> {
        error!(UnsupportedSpirv, self.span, "fgt cannot read {what}")
    }

    /// The error for a value of one of SPIR-V's enumerations, which has a `name` if it is known.
    fn unsupported_value(
        &self,
        what: &str,
        name: Option<&dyn std::fmt::Debug>,
        number: u32,
    ) -> Box<Diagnostic> {
        match name {
            Some(name) => self.unsupported(&format!("the {what} `{name:?}`")),
            None => self.unsupported(&format!("the unknown {what} {number}")),
        }
    }
}
