//! The blocks of one function, the edges between them, and the values that phis take along those.

use spirv::Op as Opcode;

use super::binary::Instruction;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::ir::Value;
use crate::types::Type;

#[derive(Default)]
pub struct Graph {
    pub blocks: Vec<Block>,
    /// The positions of the phis of every block.
    phis: Vec<u32>,
    /// Sorted: the two ends of an edge, then the position of a phi and the id that it takes.
    incoming: Vec<(u64, u32, u32)>,
    /// Those of the block whose edges are being found.
    targets: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Block {
    /// The positions of its label and of its terminator.
    pub start: usize,
    pub end: usize,
    /// The position of its `OpSelectionMerge` or `OpLoopMerge`.
    pub merge: Option<usize>,
    /// Where its phis are in `Graph::phis`.
    first_phi: usize,
    phi_count: usize,
    /// How many blocks branch to it, and the last of them plus one.
    pub predecessors: u32,
    last_predecessor: usize,
    /// Whether it heads a loop whose back edge may leave the loop instead.
    pub tests_last: bool,
    pub is_read: bool,
}

fn edge(from: usize, to: usize) -> u64 {
    (from as u64) << 32 | to as u64
}

impl<'a> Reader<'a> {
    /// Lists the blocks of the function at this position, and gives the position of its end.
    pub(super) fn find_blocks(&mut self, start: usize) -> Fallible<usize> {
        let (mut graph, mut end) = (std::mem::take(&mut self.graph), start);
        graph.blocks.clear();
        graph.phis.clear();
        graph.incoming.clear();
        loop {
            end += 1;
            let instruction = &self.instructions[end];
            match (instruction.opcode, graph.blocks.last_mut()) {
                (Opcode::FunctionEnd, _) => break,
                (Opcode::Label, _) => {
                    self.define(instruction, Id::Block(graph.blocks.len() as u32));
                    let first_phi = graph.phis.len();
                    graph.blocks.push(Block { start: end, end, first_phi, ..Block::default() });
                }
                (Opcode::Line | Opcode::NoLine, _) | (_, None) => {}
                (Opcode::SelectionMerge | Opcode::LoopMerge, Some(block)) => {
                    block.merge = Some(end)
                }
                (Opcode::Phi, Some(block)) => {
                    block.phi_count += 1;
                    graph.phis.push(end as u32);
                }
                (_, Some(block)) => block.end = end,
            }
        }
        self.spend(end - start)?;
        if graph.blocks.is_empty() {
            return Err(self.unsupported("a function without a body"));
        }
        self.graph = graph;
        Ok(end)
    }

    pub(super) fn find_edges(&mut self) -> Fallible<()> {
        for block in 0..self.graph.blocks.len() {
            self.find_edges_of(block)?;
        }
        self.graph.incoming.sort_unstable();
        Ok(())
    }

    fn find_edges_of(&mut self, here: usize) -> Fallible<()> {
        let block = self.graph.blocks[here];
        for at in block.first_phi..block.first_phi + block.phi_count {
            let phi = &self.instructions[self.graph.phis[at] as usize];
            self.span = phi.span;
            self.spend(phi.operands.len())?;
            for &[value, parent] in phi.operands.as_chunks().0 {
                let from = self.label(parent)?;
                self.graph.incoming.push((edge(from, here), phi.position, value));
            }
        }
        self.span = self.instructions[block.end].span;
        let mut targets = std::mem::take(&mut self.graph.targets);
        self.targets(here, &mut targets)?;
        for &target in &targets {
            let target = &mut self.graph.blocks[target];
            if std::mem::replace(&mut target.last_predecessor, here + 1) != here + 1 {
                target.predecessors += 1;
            }
        }
        if let [one, other] = targets[..] {
            for (header, merge) in [(one, other), (other, one)] {
                if self.loop_merge(header).is_some() && self.merge_block(header)? == Some(merge) {
                    self.graph.blocks[header].tests_last = true;
                }
            }
        }
        self.graph.targets = targets;
        Ok(())
    }

    pub(super) fn label(&self, id: u32) -> Fallible<usize> {
        match self.id(id)? {
            Id::Block(block) => Ok(block as usize),
            _ => Err(self.expected(id, "a block of this function")),
        }
    }

    /// Lists where a block can branch to: for a switch, the default and then each case.
    pub(super) fn targets(&mut self, block: usize, targets: &mut Vec<usize>) -> Fallible<()> {
        let Instruction { opcode, operands, .. } = self.instructions[self.graph.blocks[block].end];
        targets.clear();
        match opcode {
            Opcode::Branch => targets.push(self.label(operands[0])?),
            Opcode::BranchConditional => {
                targets.extend([self.label(operands[1])?, self.label(operands[2])?]);
            }
            Opcode::Switch => {
                self.spend(operands.len())?;
                targets.push(self.label(operands[1])?);
                for case in self.cases(operands)? {
                    targets.push(self.label(case[case.len() - 1])?);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Each case of an `OpSwitch`: one or two words of value, then a label.
    pub(super) fn cases(&mut self, operands: &'a [u32]) -> Fallible<std::slice::Chunks<'a, u32>> {
        let scalar = self.number_type(self.definition(operands[0])?.ty)?.1;
        let width = if scalar.bits() == 64 { 3 } else { 2 };
        if !(operands.len() - 2).is_multiple_of(width) {
            return Err(self.malformed("each case needs a value and a label"));
        }
        Ok(operands[2..].chunks(width))
    }

    pub(super) fn merge_block(&self, header: usize) -> Fallible<Option<usize>> {
        let merge = self.graph.blocks[header].merge;
        merge.map(|at| self.label(self.instructions[at].operands[0])).transpose()
    }

    pub(super) fn loop_merge(&self, header: usize) -> Option<&'a Instruction<'a>> {
        let merge = &self.instructions[self.graph.blocks[header].merge?];
        matches!(merge.opcode, Opcode::LoopMerge).then_some(merge)
    }

    /// The phi at this position of a block, if it has that many.
    pub(super) fn phi(&self, block: usize, position: usize) -> Option<&'a Instruction<'a>> {
        let Block { first_phi, phi_count, .. } = self.graph.blocks[block];
        (position < phi_count)
            .then(|| &self.instructions[self.graph.phis[first_phi + position] as usize])
    }

    pub(super) fn phi_types(&mut self, block: usize) -> Fallible<Vec<Type>> {
        let mut types = Vec::new();
        while let Some(phi) = self.phi(block, types.len()) {
            types.push(self.ty(phi.ty)?);
        }
        self.spend(types.len())?;
        Ok(types)
    }

    /// What the phis of `to` take from `from`. All are read before any phi changes.
    pub(super) fn passed(&mut self, from: usize, to: usize) -> Fallible<Vec<Value>> {
        let (mut values, key, span) = (Vec::new(), edge(from, to), self.span);
        while let Some(phi) = self.phi(to, values.len()) {
            self.span = phi.span;
            let incoming = &self.graph.incoming;
            let at = incoming.partition_point(|entry| (entry.0, entry.1) < (key, phi.position));
            let Some(&(.., id)) =
                incoming.get(at).filter(|entry| (entry.0, entry.1) == (key, phi.position))
            else {
                let label = self.instructions[self.graph.blocks[from].start].id;
                return Err(
                    self.malformed(&format!("this has no value for the branch from `%{label}`"))
                );
            };
            let ty = self.ty(phi.ty)?;
            values.push(self.value_as(id, ty)?);
        }
        self.span = span;
        Ok(values)
    }
}
