//! The entry point: its stage, its execution modes, its interface and the functions that it calls.

use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, MemoryModel, Op as Opcode,
    StorageClass,
};

use super::words::{INSTRUCTION_WORDS, Section};
use super::{Writer, zeros};
use crate::base::stage::Stage;
use crate::config::capability::CapabilityRow;
use crate::config::{SpirvVersion, Target};
use crate::ir::{ConstId, ConstantKind, Function, FunctionId, GlobalId, InstId, Mode};
use crate::types::{Space, Type};

const LOCAL_VARIABLES: usize = 524_287;

fn capability(stage: Stage) -> Capability {
    match stage {
        Stage::Vertex | Stage::Fragment | Stage::Compute => Capability::Shader,
        Stage::TessControl | Stage::TessEvaluation => Capability::Tessellation,
        Stage::Geometry => Capability::Geometry,
        Stage::Task | Stage::Mesh => Capability::MeshShadingEXT,
        _ => Capability::RayTracingKHR,
    }
}

/// The lowest version that has `stage`.
pub fn lowest_version(stage: Stage) -> SpirvVersion {
    CapabilityRow::of(capability(stage)).map_or(SpirvVersion::V1_0, |row| row.lowest)
}

impl Writer<'_> {
    pub(super) fn entry_point(&mut self) {
        self.require(capability(self.entry.stage));
        let main = self.function_id(self.entry.function);
        self.modes();
        self.own_interface();
        self.functions();

        self.span = self.entry.span;
        self.compute_narrow(self.narrow_declared & !self.narrow_stored);
        let memory = match self.memory_model {
            true => {
                self.require(Capability::VulkanMemoryModel);
                MemoryModel::Vulkan
            }
            false => MemoryModel::GLSL450,
        };
        let has = |capability| self.capabilities.contains(&capability);
        let addressing = match has(Capability::PhysicalStorageBufferAddresses) {
            true => AddressingModel::PhysicalStorageBuffer64,
            false => AddressingModel::Logical,
        };
        let operands = [addressing as u32, memory as u32];
        self.words.put(Section::Preamble, Opcode::MemoryModel, 0, 0, &operands);
        let mut head = vec![self.entry.stage.spirv() as u32, main];
        let name = [self.module.entry_name(self.entry).as_bytes(), &[0; 4]].concat();
        for &bytes in name.as_chunks().0 {
            head.push(u32::from_le_bytes(bytes));
        }
        if head.len() + self.interface.len() >= INSTRUCTION_WORDS {
            self.past_limit("variables in an entry point", INSTRUCTION_WORDS - 5);
        }
        let operands = [head.as_slice(), self.interface.as_slice()].concat();
        self.words.put(Section::Preamble, Opcode::EntryPoint, 0, 0, &operands);
    }

    /// Declares the inputs and outputs that are part of the stage whether or not it uses them.
    fn own_interface(&mut self) {
        let (globals, mut position) = (self.module.globals.as_slice(), 0);
        while position < globals.len() {
            let global = &globals[position];
            if matches!(global.entry, Some(entry) if entry == self.entry_position)
                && matches!(global.space, Space::Input | Space::Output)
            {
                self.global(GlobalId(position as u32));
            }
            position += 1;
        }
    }

    pub(super) fn mode(&mut self, mode: ExecutionMode, numbers: &[u32]) {
        let head = [self.function_ids[self.entry.function.0 as usize], mode as u32];
        self.words.put(Section::Modes, Opcode::ExecutionMode, 0, 0, &[&head, numbers].concat());
    }

    fn modes(&mut self) {
        let entry = self.entry;
        for &(mode, count, span) in &entry.modes {
            self.span = span;
            self.mode(mode.row().spirv, &[count][..mode.takes_count() as usize]);
            #[cfg(feature = "ir-extensions")]
            self.enable_mode(mode);
            if mode == Mode::PostDepthCoverage {
                self.require(Capability::SampleMaskPostDepthCoverage);
                self.by_default(Mode::EarlyFragmentTests, &[]);
            }
        }
        match entry.stage {
            Stage::Fragment if self.options.target == Target::OpenGl45 => {
                self.mode(ExecutionMode::OriginLowerLeft, &[]);
            }
            Stage::Fragment => self.mode(ExecutionMode::OriginUpperLeft, &[]),
            Stage::Geometry => self.by_default(Mode::Invocations, &[1]),
            // In a module that was read, the control stage may have said otherwise.
            Stage::TessEvaluation if !self.module.language.shares_tessellation_modes() => {
                self.by_default(Mode::EqualSpacing, &[]);
                self.by_default(Mode::Counterclockwise, &[]);
            }
            _ => {}
        }
        if let Some((size, span)) = entry.workgroup_size {
            self.span = span;
            self.workgroup_size(size);
        }
        self.span = entry.span;
    }

    /// Writes `mode` unless the stage has one of its group.
    fn by_default(&mut self, mode: Mode, numbers: &[u32]) {
        let row = mode.row();
        if !self.entry.modes.iter().any(|given| given.0.row().group == row.group) {
            self.mode(row.spirv, numbers);
        }
    }

    fn workgroup_size(&mut self, size: [ConstId; 3]) {
        let (constants, mut numbers, mut is_known) = (&self.module.constants, [1; 3], true);
        for axis in 0..3 {
            is_known &= constants.is_known(size[axis]);
            let default = match constants.get(size[axis]).kind {
                ConstantKind::Specialized(at) => constants.specialized[at as usize].default,
                _ => size[axis],
            };
            if let ConstantKind::Scalar(bits @ 1..) = constants.get(default).kind {
                numbers[axis] = bits as u32;
            }
        }
        self.mode(ExecutionMode::LocalSize, &numbers);
        if !is_known {
            // This overrides the mode. Unlike `LocalSizeId`, it needs no device feature.
            let id = self.composite(Opcode::SpecConstantComposite, Type::U32.with_rows(3), &size);
            self.decorate(id, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        }
    }

    pub(super) fn function_id(&mut self, function: FunctionId) -> u32 {
        if self.function_ids[function.0 as usize] == 0 {
            self.function_ids[function.0 as usize] = self.words.id();
            self.called.push(function);
        }
        self.function_ids[function.0 as usize]
    }

    fn functions(&mut self) {
        let (mut next, mut start_of_main) = (0, 0);
        while next < self.called.len() && self.error.is_none() {
            let start = self.write_function(self.called[next]);
            if next == 0 {
                start_of_main = start;
            }
            next += 1;
        }
        // Only now is it known which variables the entry point must initialise.
        let end = self.words.section(Section::Code).len();
        while let Some((variable, value)) = self.late_initializers.pop() {
            let value = self.constant(value);
            self.statement(Opcode::Store, &[variable, value]);
        }
        let code = self.words.section(Section::Code);
        if code.len() > end {
            let (stores, rest) = (code.split_off(end), code.split_off(start_of_main));
            code.extend_from_slice(&stores);
            code.extend_from_slice(&rest);
        }
    }

    /// Gives the position in the code that follows the function's variables.
    fn write_function(&mut self, handle: FunctionId) -> usize {
        let (function, id) = (self.module.function(handle), self.function_id(handle));
        (self.function, self.span) = (function, function.span);
        self.words.section(Section::Code).reserve(function.insts.len() * 6);
        self.ids = zeros(function.insts.len());
        self.chain_numbers = zeros(function.insts.len());

        let (result, first) = (self.type_id(function.result), self.stack.len());
        self.compute_with(function.result);
        self.stack.push(result);
        for &parameter in &function.parameters {
            let ty = self.type_id(function.inst(parameter).ty);
            self.stack.push(ty);
        }
        let signature = self.words.intern(Opcode::TypeFunction, 0, &self.stack[first..]);
        self.stack.truncate(first);
        self.words.put(Section::Code, Opcode::Function, result, id, &[0, signature]);
        if handle == self.entry.function {
            self.name_text(id, self.module.entry_name(self.entry));
        } else {
            self.name(id, function.name);
        }
        for &parameter in &function.parameters {
            self.local(parameter, Opcode::FunctionParameter, &[]);
        }
        let label = self.words.id();
        self.open(label);
        if function.locals.len() > LOCAL_VARIABLES {
            self.past_limit("variables in one function", LOCAL_VARIABLES);
        }
        for &local in &function.locals {
            self.local(local, Opcode::Variable, &[StorageClass::Function as u32]);
        }
        let start = self.words.section(Section::Code).len();
        let end = self.region(Function::BODY);
        self.leave(end);
        self.statement(Opcode::FunctionEnd, &[]);
        self.line = (0, 0);
        start
    }

    fn local(&mut self, local: InstId, opcode: Opcode, operands: &[u32]) {
        let inst = self.function.inst(local);
        let id = self.op(opcode, inst.ty, operands);
        self.ids[local.0 as usize] = id;
        self.compute_with(inst.ty);
        self.mark_aliased(id, inst.ty);
        if inst.flags.relaxed {
            self.relax(id, inst.ty);
        }
        if let Some(name) = inst.name.get() {
            self.name(id, name);
        }
    }
}
