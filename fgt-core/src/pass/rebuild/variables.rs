//! Variables as values. A promoted variable has a slot for its current value, or if it is split,
//! one for each scalar, vector and matrix in it. The results of regions travel in slots too.
//!
//! A log undoes a region's changes when it ends, and each jump keeps those on its way. So the work
//! at a merge is in what changed, not in how many variables there are.

use super::super::survey::{Note, Reach, position};
use super::{Pass, Rebuilder};
use crate::base::source::Span;
use crate::ir::{InstId, Op, RegionId, Value};
use crate::types::Type;

/// In `Cell::slot`: the pointer is to real memory.
pub const IN_MEMORY: u32 = u32::MAX;
/// The variable gets its slots at its first store, so that no merge outside that region sees them.
const UNSTORED: u32 = u32::MAX - 1;
const UNSTORED_SPLIT: u32 = u32::MAX - 2;
/// The pointer is an `Access` to a part of one slot's value.
const INSIDE: u32 = u32::MAX - 3;

/// A larger variable that is used in parts is better off in memory.
pub const SPLIT_SCALARS: u64 = 128;

#[derive(Clone, Copy)]
pub struct Slot {
    pub ty: Type,
    /// `None` while it is undefined.
    pub value: Option<Value>,
    /// One more than the position of its latest change in the log.
    logged: usize,
    /// Its position among the slots of the merge in progress, if that holds it.
    column: usize,
}

/// A slot, and its value and `logged` before a change.
pub struct Change(usize, Option<Value>, usize);

/// A place that jumps lead to.
pub struct Scope {
    /// `Yield`, `BreakSwitch`, `Break` or `Continue`: the farthest jump that it takes.
    pub jump: Op,
    /// The region that it stands in.
    pub outside: RegionId,
    /// The first of the slots that take a jump's operands.
    pub results: usize,
    /// How many changes, slots and instructions there were when it began.
    first_change: usize,
    first_slot: usize,
    first_inst: u32,
    pub edges: Vec<Edge>,
    /// The slots that the edges change, and to what.
    changes: Vec<(usize, Option<Value>)>,
}

/// A jump that is written when all jumps to its scope are known.
#[derive(Clone, Copy)]
pub struct Edge {
    pub op: Op,
    pub region: RegionId,
    span: Span,
    /// Where its part of `Scope::changes` ends.
    end: usize,
}

/// What each edge of a scope brings to each slot that any of them changes.
pub struct Merge {
    pub slots: Vec<usize>,
    /// A row for each slot, a column for each edge.
    pub values: Vec<Option<Value>>,
}

impl Rebuilder<'_> {
    /// Tells whether the variable is promoted.
    pub(super) fn promote(&mut self, variable: InstId, note: &Note) -> bool {
        let inst = self.out.inst(variable);
        let ty = inst.ty.pointee();
        if !self.passes.has(Pass::Promote) || inst.flags.hinted || !self.module.types.is_data(ty) {
            return false;
        }
        let is_split = match note.reach {
            Reach::Whole => false,
            Reach::Parts if self.module.types.facts(ty).scalars <= SPLIT_SCALARS => {
                self.passes.has(Pass::Split)
            }
            _ => return false,
        };
        let first = match (note.is_scoped, is_split) {
            (true, false) => UNSTORED,
            (true, true) => UNSTORED_SPLIT,
            _ => self.allocate(ty, is_split) as u32,
        };
        self.cell(Value::Inst(variable)).slot = first;
        true
    }

    /// Returns the first of the new slots.
    pub(super) fn allocate(&mut self, ty: Type, is_split: bool) -> usize {
        let first = self.slots.len();
        let count = if is_split { self.split_count(ty) } else { 0 };
        if count == 0 {
            self.slots.push(Slot { ty, value: None, logged: 0, column: 0 });
        }
        let mut at = 0;
        while at < count {
            self.allocate(self.part(ty, at), true);
            at += 1;
        }
        first
    }

    /// How many parts a type splits into: none unless it is an array or a struct.
    fn split_count(&self, ty: Type) -> u32 {
        if ty.is_numeric() { 0 } else { self.module.types.part_count(ty).unwrap_or(0) }
    }

    pub(super) fn part(&self, ty: Type, position: u32) -> Type {
        self.module.types.part(ty, position).unwrap_or(Type::VOID)
    }

    /// The slot after the first `count` parts of a split value that begins at `slot`.
    fn skip(&self, mut slot: usize, ty: Type, count: u32) -> usize {
        for at in 0..count {
            slot = self.end_of(slot, self.part(ty, at));
        }
        slot
    }

    fn end_of(&self, slot: usize, ty: Type) -> usize {
        if self.slots[slot].ty == ty { slot + 1 } else { self.skip(slot, ty, self.split_count(ty)) }
    }

    /// The slots that a variable has so far.
    pub(super) fn slots_of(&mut self, variable: Value) -> std::ops::Range<usize> {
        match self.cell(variable).slot as usize {
            first if first >= INSIDE as usize => 0..0,
            first => first..self.end_of(first, self.type_of(variable).pointee()),
        }
    }

    pub(super) fn access_promoted(&mut self, ty: Type, base: Value, index: Value) -> Value {
        let (first, whole) = (self.cell(base).slot, self.type_of(base).pointee());
        let pointer = Value::Inst(self.add(Op::Access, ty, &[base, index]));
        self.cell(pointer).slot = if first == INSIDE || self.slots[first as usize].ty == whole {
            INSIDE
        } else {
            self.skip(first as usize, whole, position(self.module, index).unwrap_or(0)) as u32
        };
        pointer
    }

    /// The pointer that an `Access` into a promoted variable starts from, and its index.
    fn whole_of(&self, pointer: Value) -> (Value, u32) {
        let (_, [base, index, ..]) = self.definition(pointer);
        (base, position(self.module, index).unwrap_or(0))
    }

    pub(super) fn load_promoted(&mut self, pointer: Value, ty: Type) -> Value {
        let slot = self.cell(pointer).slot;
        if slot != INSIDE {
            return self.gather(&mut (slot as usize), ty);
        }
        let (base, position) = self.whole_of(pointer);
        let whole = self.load_promoted(base, self.type_of(base).pointee());
        self.emit(Op::Extract(position), ty, &[whole])
    }

    fn gather(&mut self, slot: &mut usize, ty: Type) -> Value {
        if self.slots.as_slice()[*slot].ty.0 == ty.0 {
            *slot += 1;
            return self.get(*slot - 1);
        }
        let mut parts = Vec::new();
        for at in 0..self.split_count(ty) {
            parts.push(self.gather(slot, self.part(ty, at)));
        }
        self.emit(Op::Construct, ty, &parts)
    }

    pub(super) fn store_promoted(&mut self, pointer: Value, value: Value) {
        let (mut slot, ty) = (self.cell(pointer).slot, self.type_of(value));
        if slot == INSIDE {
            let (base, position) = self.whole_of(pointer);
            let ty = self.type_of(base).pointee();
            let whole = self.load_promoted(base, ty);
            let whole = self.emit(Op::Insert(position), ty, &[whole, value]);
            return self.store_promoted(base, whole);
        }
        if slot > INSIDE {
            slot = self.allocate(ty, slot == UNSTORED_SPLIT) as u32;
            self.cell(pointer).slot = slot;
        }
        self.scatter(&mut (slot as usize), ty, value);
    }

    fn scatter(&mut self, slot: &mut usize, ty: Type, value: Value) {
        if self.slots.as_slice()[*slot].ty.0 == ty.0 {
            *slot += 1;
            return self.set(*slot - 1, Some(value));
        }
        for at in 0..self.split_count(ty) {
            let part_type = self.part(ty, at);
            let part = self.emit(Op::Extract(at), part_type, &[value]);
            self.scatter(slot, part_type, part);
        }
    }

    pub(super) fn get(&mut self, slot: usize) -> Value {
        self.defined(slot, self.slots.as_slice()[slot].value)
    }

    /// Zero stands for an undefined value.
    pub(super) fn defined(&mut self, slot: usize, value: Option<Value>) -> Value {
        match value {
            Some(value) => value,
            None => Value::Const(self.module.constants.zero(self.slots[slot].ty)),
        }
    }

    pub(super) fn set(&mut self, at: usize, value: Option<Value>) {
        let slot = &mut self.slots.as_mut_slice()[at];
        if let [.., scope] = self.scopes.as_slice()
            && at < scope.first_slot
            && slot.logged <= scope.first_change
        {
            self.log.push(Change(at, slot.value, slot.logged));
            slot.logged = self.log.len();
        }
        slot.value = value;
    }

    /// Begins a scope whose jumps give values to the slots from `results` on.
    pub(super) fn open_scope(&mut self, jump: Op, results: usize) {
        self.scopes.push(Scope {
            jump,
            outside: self.region,
            results,
            first_change: self.log.len(),
            first_slot: self.slots.len(),
            first_inst: self.out.insts.len() as u32,
            edges: Vec::new(),
            changes: Vec::new(),
        });
    }

    /// Gives the slots the values that they had when the innermost scope began.
    pub(super) fn undo(&mut self) {
        let [.., Scope { first_change, .. }] = *self.scopes.as_slice() else { return };
        while self.log.len() > first_change
            && let Some(Change(slot, value, logged)) = self.log.pop()
        {
            let slot = &mut self.slots.as_mut_slice()[slot];
            (slot.value, slot.logged) = (value, logged);
        }
    }

    /// Ends the region being written with a jump to `scopes[target]`.
    pub(super) fn jump(&mut self, op: Op, target: usize, operands: &[Value]) {
        self.set_all(self.scopes[target].results, operands);
        let scope = &mut self.scopes[target];
        let mut changes = &self.log[scope.first_change..];
        self.fuel -= changes.len() as i64;
        while let [Change(slot, ..), rest @ ..] = changes {
            if *slot < scope.first_slot {
                scope.changes.push((*slot, self.slots.as_slice()[*slot].value));
            }
            changes = rest;
        }
        let end = scope.changes.len();
        scope.edges.push(Edge { op, region: self.region, span: self.span, end });
    }

    pub(super) fn set_all(&mut self, mut slot: usize, mut values: &[Value]) {
        while let [value, rest @ ..] = values {
            self.set(slot, Some(*value));
            (slot, values) = (slot + 1, rest);
        }
    }

    /// Ends the innermost scope.
    pub(super) fn close_scope(&mut self) -> (Scope, Merge) {
        self.undo();
        let mut scope = self.scopes.remove(self.scopes.len() - 1);
        let mut merge = Merge { slots: Vec::new(), values: Vec::new() };
        let (count, mut edge) = (scope.edges.len(), 0);
        for at in 0..scope.changes.len() {
            let (id, value) = scope.changes.as_slice()[at];
            while scope.edges.as_slice()[edge].end <= at {
                edge += 1;
            }
            let slot = &mut self.slots.as_mut_slice()[id];
            if merge.slots.get(slot.column) != Some(&id) {
                self.fuel -= count as i64;
                if self.fuel < 0 {
                    scope.edges.clear();
                    merge.slots.clear();
                    break;
                }
                slot.column = merge.slots.len();
                merge.slots.push(id);
                merge.values.resize(merge.values.len() + count, slot.value);
            }
            merge.values.as_mut_slice()[slot.column * count + edge] = value;
        }
        (scope, merge)
    }

    /// Writes the scope's jumps, and returns the parameters for the slots on which they disagree.
    pub(super) fn join(&mut self, scope: &Scope, merge: &Merge) -> Vec<InstId> {
        let (count, mut parameters, mut rows) = (scope.edges.len(), Vec::new(), Vec::new());
        for row in 0..merge.slots.len() {
            let slot = merge.slots[row];
            let (mut common, mut agree, mut edge) = (None, true, 0);
            while edge < count {
                if let Some(value) = merge.values.as_slice()[row * count + edge] {
                    let value = self.resolve(value);
                    agree &= !matches!(common, Some(other) if other != value);
                    common = Some(value);
                }
                edge += 1;
            }
            if !agree || matches!(common, Some(Value::Inst(id)) if id.0 >= scope.first_inst) {
                let parameter = self.add(Op::Parameter, self.slots[slot].ty, &[]);
                parameters.push(parameter);
                rows.push(row);
                common = Some(Value::Inst(parameter));
            }
            self.set(slot, common);
        }
        let mut operands = Vec::new();
        for edge in 0..count {
            operands.clear();
            for &row in &rows {
                operands.push(self.defined(merge.slots[row], merge.values[row * count + edge]));
            }
            self.write_jump(scope.edges[edge], &operands);
        }
        parameters
    }

    pub(super) fn write_jump(&mut self, edge: Edge, operands: &[Value]) {
        let id = self.add(edge.op, Type::VOID, operands);
        self.out.inst_mut(id).span = edge.span;
        self.out.region_mut(edge.region).body.push(id);
    }

    /// Sees through loop parameters that never change.
    pub(super) fn resolve(&self, mut value: Value) -> Value {
        while let Value::Inst(InstId(id)) = value
            && (id as usize) < self.aliases.len()
            && let Some(alias) = self.aliases.as_slice()[id as usize]
        {
            value = alias;
        }
        value
    }
}
