//! Entry points and their execution modes.

use spirv::{ExecutionMode, Op as Opcode};

use super::binary::{self, Instruction};
use super::place::Root;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::base::stage::Stage;
use crate::ir::{ConstId, EntryPoint, FunctionId, Mode};

#[derive(Default)]
pub struct Entries {
    /// The position of each `OpEntryPoint`.
    points: Vec<u32>,
    /// The function and the position of each execution mode.
    modes: Vec<(u32, u32)>,
    /// The position of the constant that overrides every workgroup size.
    pub workgroup_size: Option<u32>,
}

impl Entries {
    /// The execution model of the first entry point.
    pub fn first_model(&self, instructions: &[Instruction]) -> u32 {
        self.points.first().map_or(0, |&at| instructions[at as usize].operands[0])
    }
}

impl Reader<'_> {
    pub(super) fn note_entry(&mut self, instruction: &Instruction) {
        match instruction.opcode {
            Opcode::EntryPoint => self.entries.points.push(instruction.position),
            _ => self.entries.modes.push((instruction.operands[0], instruction.position)),
        }
    }

    pub(super) fn entry_points(&mut self) -> Fallible<()> {
        if self.entries.points.is_empty() {
            return Err(self.malformed("the module has no `OpEntryPoint`"));
        }
        self.entries.modes.sort_unstable();
        for position in std::mem::take(&mut self.entries.points) {
            self.entry_point(&self.instructions[position as usize])?;
        }
        Ok(())
    }

    fn entry_point(&mut self, instruction: &Instruction) -> Fallible<()> {
        self.span = instruction.span;
        let (model, function) = (instruction.operands[0], instruction.operands[1]);
        let Some(stage) = Stage::ALL.into_iter().find(|stage| stage.spirv() as u32 == model) else {
            let name = spirv::ExecutionModel::from_u32(model);
            return Err(self.unsupported_value(
                "stage",
                name.as_ref().map(|name| name as _),
                model,
            ));
        };
        let (name, listed) = binary::text(&instruction.operands[2..]);
        let mut entry = EntryPoint {
            stage,
            name: (name != "main").then(|| self.module.names.intern(&name)),
            span: self.span,
            doc: None,
            function: FunctionId(self.module.functions.len() as u32),
            workgroup_size: None,
            modes: Vec::new(),
        };
        let mut at = self.entries.modes.partition_point(|mode| mode.0 < function);
        while let Some(&(_, position)) =
            self.entries.modes.get(at).filter(|mode| mode.0 == function)
        {
            self.spend(1)?;
            self.mode(&mut entry, &self.instructions[position as usize])?;
            at += 1;
        }
        if let (Stage::Compute | Stage::Task | Stage::Mesh, Some(position)) =
            (stage, self.entries.workgroup_size)
        {
            let constant = &self.instructions[position as usize];
            self.span = constant.span;
            let (whole, mut size) = (self.value(constant.id)?, [ConstId(0); 3]);
            for (axis, extent) in size.iter_mut().enumerate() {
                let part = self.extract(whole, axis as u32)?;
                *extent = self.as_size(part)?;
            }
            entry.workgroup_size = Some((size, self.span));
        }
        self.module.entry_points.push(entry);

        self.span = instruction.span;
        self.interface = Default::default();
        let mut initialized = self.variables.initialized.clone();
        for &id in listed {
            if !self.describes_heap(self.definition(id)?)
                && !matches!(self.id(id)?, Id::Holder(_))
                && let Root::Interface(position) = self.place(id)?.root
            {
                self.list_varying(position)?;
                initialized.extend(self.definition(id)?.operands.get(1).map(|&value| (id, value)));
            }
        }
        self.functions(function, &initialized)
    }

    fn mode(&mut self, entry: &mut EntryPoint, instruction: &Instruction) -> Fallible<()> {
        use ExecutionMode::*;
        self.span = instruction.span;
        let (number, operands) = (instruction.operands[1], &instruction.operands[2..]);
        let Some(mode) = ExecutionMode::from_u32(number) else {
            return Err(self.unsupported_value("execution mode", None, number));
        };
        let size = match (mode, operands) {
            (LocalSize, &[x, y, z]) => [x, y, z].map(|extent| self.module.constants.u32(extent)),
            (LocalSizeId, &[x, y, z]) => [self.size(x)?, self.size(y)?, self.size(z)?],
            // These follow from the target, or from what the stage writes.
            (
                OriginUpperLeft | OriginLowerLeft | DepthReplacing | StencilRefReplacingEXT | Xfb,
                _,
            ) => {
                return Ok(());
            }
            _ => {
                let found = Mode::ROWS.iter().find(|row| {
                    row.spirv == mode
                        && row.mode.suits(entry.stage, self.module.language)
                        && operands.len() == row.mode.takes_count() as usize
                });
                let Some(row) = found else {
                    return Err(self.unsupported_value("execution mode", Some(&mode), number));
                };
                if entry.mode(row.mode).is_none() {
                    entry.modes.push((row.mode, operands.first().copied().unwrap_or(0), self.span));
                }
                return Ok(());
            }
        };
        entry.workgroup_size = Some((size, self.span));
        Ok(())
    }

    /// Stores first values, given as the ids of a variable and of a constant.
    pub(super) fn initialize(&mut self, variables: &[(u32, u32)]) -> Fallible<()> {
        for &(variable, value) in variables {
            if let Id::Pointer(place) = self.id(variable)? {
                let value = self.value(value)?;
                self.store(place, value)?;
            }
        }
        Ok(())
    }
}
