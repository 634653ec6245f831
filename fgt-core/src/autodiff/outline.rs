//! Gives deep loops functions of their own.
//!
//! Reverse mode runs a loop again for each loop around it. Copies would make code grow with the square
//! of the depth, so past a few levels they are calls. The function is given and gives values where it
//! can, so that the optimiser can remove a call, and the tapes that only it reads.

use std::mem::take;

use super::flat::Loop;
use super::sweep::{Entry, Mode, Sweep};
use super::writer::Writer;
use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::ir::{Function, FunctionId, InstId, Op, Value};
use crate::types::Type;

/// Loops this deep have functions. Those above are copied, since the optimiser can then leave out of
/// each copy what that one does not need.
const FIRST_DEPTH: u32 = 4;
/// A larger variable is passed by pointer.
const MOST_SCALARS: u64 = 16;

/// The function that runs a loop.
#[derive(Clone)]
pub struct Outline {
    function: FunctionId,
    /// The values and variables of the source that it takes.
    inputs: Vec<InstId>,
    /// The variables whose last values are the parts of its result.
    outputs: Vec<InstId>,
}

impl Sweep<'_, '_> {
    /// Runs a loop, and writes nothing beside it.
    pub fn rerun_loop(&mut self, of: &Loop) -> Fallible<()> {
        if self.outlines[of.number].is_none() && of.depth >= FIRST_DEPTH {
            self.outlines[of.number] = self.outline(of)?;
        }
        let Some(Outline { function, inputs, outputs }) = self.outlines[of.number].clone() else {
            return self.copy_loop(of, Mode::Plain);
        };
        self.out.span = of.span;
        let mut arguments = Vec::new();
        for id in inputs {
            let value = self.value(Value::Inst(id));
            arguments.push(if self.is_small_variable(id) { self.out.load(value) } else { value });
        }
        let result = self.out.call_function(function, &arguments);
        for (position, variable) in (0..).zip(outputs) {
            let (place, last) =
                (self.value(Value::Inst(variable)), self.out.extract(result, position));
            self.out.store(place, last);
        }
        Ok(())
    }

    /// Whether it is passed by value.
    pub fn is_small_variable(&self, id: InstId) -> bool {
        self.flat.variable(self.out.module, Value::Inst(id)).is_some()
            && self.scalars(id) <= MOST_SCALARS
    }

    /// The values and variables from outside a loop that a copy of it uses.
    fn captures(&self, of: &Loop) -> Vec<InstId> {
        let (function, mut captures) = (&self.flat.function, Vec::new());
        let mut used = Vec::new();
        self.flat.operands(of, &mut used);
        while let Some(value) = used.pop() {
            match value {
                Value::Inst(id) if self.flat.home(id).depth >= of.depth => {}
                Value::Inst(id) if self.is_recomputed(function.inst(id)) => {
                    used.extend_from_slice(function.operands(function.inst(id)));
                }
                Value::Inst(id) => captures.push(id.0),
                _ => {}
            }
        }
        crate::base::sort::sort(&mut captures);
        captures.dedup();
        captures.into_iter().map(InstId).collect()
    }

    /// `None` if SPIR-V has no such function.
    fn outline(&mut self, of: &Loop) -> Fallible<Option<Outline>> {
        let (flat, inputs) = (self.flat, self.captures(of));
        if inputs.len() > limit::PARAMETERS {
            return Ok(None);
        }
        let mut outputs = flat.memory(self.out.module, of).written;
        outputs.retain(|&id| self.is_small_variable(id) && (id != flat.jump || of.has_jumps));
        let types: Vec<_> = outputs.iter().map(|&id| flat.function.inst(id).ty.pointee()).collect();
        let module = &mut *self.out.module;
        let result = if types.is_empty() { Ok(Type::VOID) } else { module.types.tuple(&types) };
        let Ok(result) = result else { return Ok(None) };
        let name = module.names.intern(&format!("{}_loop", module.names.text(flat.function.name)));
        let function = FunctionId(module.functions.len() as u32);
        module.functions.push(Function::new(name, result, of.span));
        let outline = Outline { function, inputs, outputs };

        let outside: Vec<_> = outline.inputs.iter().map(|&id| *self.entry(id)).collect();
        let is_nested = self.out.is_nested;
        let inner = Sweep {
            out: Writer::new(self.out.module, function, is_nested),
            variants: self.variants,
            entries: take(&mut self.entries),
            outlines: take(&mut self.outlines),
            records: Vec::new(),
            snapshots: Vec::new(),
            gathered: Vec::new(),
            ..*self
        };
        (self.entries, self.outlines) = inner.write_outline(of, &outline)?;
        for (&id, entry) in outline.inputs.iter().zip(outside) {
            *self.entry(id) = entry;
        }
        Ok(Some(outline))
    }

    /// Gives back the tables that it was lent.
    fn write_outline(
        mut self,
        of: &Loop,
        outline: &Outline,
    ) -> Fallible<(Vec<Entry>, Vec<Option<Outline>>)> {
        for &id in &outline.inputs {
            let ty = self.flat.function.inst(id).ty;
            let copy = if self.is_small_variable(id) {
                let first = self.out.add_parameter(ty.pointee());
                self.out.variable(first)
            } else {
                self.out.add_parameter(ty)
            };
            self.set(id, copy);
        }
        self.copy_loop(of, Mode::Plain)?;
        let mut parts = Vec::new();
        for &variable in &outline.outputs {
            let place = self.value(Value::Inst(variable));
            parts.push(self.out.load(place));
        }
        let ty = self.out.function.result;
        let result = (!parts.is_empty()).then(|| self.out.add(Op::Construct, ty, &parts));
        self.out.finish(result);
        Ok((self.entries, self.outlines))
    }
}
