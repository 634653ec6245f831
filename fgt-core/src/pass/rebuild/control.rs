//! Branches, loops and jumps. Each of the three control functions tells whether what follows its
//! instruction can be reached.

use super::super::effect::{Kind, kind};
use super::variables::{Merge, Scope};
use super::{Pass, Progress, Rebuilder};
use crate::ir::{BinaryOp, Control, ControlId, InstId, Op, RegionId, Value};
use crate::types::Type;

/// The most arithmetic that is done on both sides, to save a branch.
const SPECULATION: u32 = 6;

impl<'a> Rebuilder<'a> {
    pub(super) fn branch(&mut self, control: ControlId, mut condition: Value) -> bool {
        let source = self.source.control(control);
        let mut sources = [source.regions[0], source.regions[1]];
        if self.passes.has(Pass::Branches) {
            if let Some(bits) = self.bits(condition) {
                return self.take_region(source, (bits == 0) as usize);
            }
            if let (Op::Not, [inverse, ..]) = self.definition(condition) {
                (condition, sources) = (inverse, [sources[1], sources[0]]);
            }
        }
        let results = self.allocate_all(&source.results);
        self.open_scope(Op::Yield, results);
        let regions = self.arms(&sources);
        let goes_on = self.close_branch(condition, regions);
        self.map_slots(&source.results, results);
        goes_on
    }

    fn close_branch(&mut self, condition: Value, regions: Vec<RegionId>) -> bool {
        let (scope, merge) = self.close_scope();
        if scope.edges.len() == 2 && self.select(condition, &regions, &merge) {
            return true;
        }
        let mut control = Control { regions, ..Control::default() };
        // When one branch jumps away, the other can as well follow the `If`.
        if let [edge] = *scope.edges
            && self.passes.has(Pass::Branches)
        {
            let body = std::mem::take(&mut self.out.region_mut(edge.region).body);
            self.write_jump(edge, &[]);
            self.append_control(Op::If, control, &[condition]);
            self.hoist(body, &merge);
            return true;
        }
        control.results = self.join(&scope, &merge);
        self.append_control(Op::If, control, &[condition]);
        !scope.edges.is_empty()
    }

    /// Runs both branches and selects between their results, if that is cheap and safe.
    fn select(&mut self, condition: Value, regions: &[RegionId], merge: &Merge) -> bool {
        if !self.passes.has(Pass::Select)
            || self.cost(regions[0]) + self.cost(regions[1]) > SPECULATION
            || merge.slots.len() > SPECULATION as usize
            || !merge.slots.iter().all(|&slot| self.slots[slot].ty.is_scalar_or_vector())
        {
            return false;
        }
        for &region in regions {
            let body = std::mem::take(&mut self.out.region_mut(region).body);
            self.hoist(body, &Merge { slots: Vec::new(), values: Vec::new() });
        }
        for (row, &slot) in merge.slots.iter().enumerate() {
            let value = match (merge.values[2 * row], merge.values[2 * row + 1]) {
                (Some(if_true), Some(if_false)) => {
                    let (ty, mut condition) = (self.slots[slot].ty, condition);
                    if ty.is_vector() {
                        let parts = &[condition; 4][..ty.rows() as usize];
                        condition =
                            self.emit(Op::Construct, Type::BOOL.with_rows(ty.rows()), parts);
                    }
                    Some(self.emit(Op::Select, ty, &[condition, if_true, if_false]))
                }
                (if_true, if_false) => if_true.or(if_false),
            };
            self.set(slot, value);
        }
        true
    }

    /// What it costs to run a region that need not run: too much if it could fault, or be seen.
    fn cost(&self, region: RegionId) -> u32 {
        const NEVER: u32 = SPECULATION + 1;
        let mut cost = 0;
        for &id in &self.out.region(region).body {
            let inst = self.out.inst(id);
            cost += match inst.op {
                Op::Binary(BinaryOp::Divide | BinaryOp::Remainder | BinaryOp::Modulo)
                    if !inst.ty.is_float() =>
                {
                    NEVER
                }
                Op::Convert if self.type_of(self.out.operand(inst, 0)).is_float() => NEVER,
                Op::Binary(BinaryOp::MatrixProduct) => 4,
                Op::Builtin(form) if matches!(kind(form), Kind::Pure) => {
                    let operands = self.out.operands(inst);
                    if operands.iter().all(|&value| self.type_of(value).is_numeric()) {
                        3
                    } else {
                        NEVER
                    }
                }
                Op::Binary(_) | Op::Negate | Op::Not | Op::Convert | Op::Bitcast | Op::Select => 1,
                Op::Construct | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) => 1,
                _ => NEVER,
            };
            if cost >= NEVER {
                break;
            }
        }
        cost
    }

    /// Puts a region's instructions at the end of this one, and takes the values of its one edge.
    fn hoist(&mut self, mut body: Vec<InstId>, merge: &Merge) {
        for &id in &body {
            *self.home(id) = self.region;
        }
        self.out.region_mut(self.region).body.append(&mut body);
        for (row, &slot) in merge.slots.iter().enumerate() {
            self.set(slot, merge.values[row]);
        }
    }

    pub(super) fn switch(&mut self, id: ControlId, selector: Value) -> bool {
        let source = self.source.control(id);
        let (mut sources, mut cases) = (source.regions.as_slice(), source.cases.as_slice());
        if self.passes.has(Pass::Branches) {
            if let Some(bits) = self.bits(selector) {
                let case = cases.iter().find(|case| case.0 as u64 == bits);
                let arm = case.map_or(sources.len() - 1, |case| case.1 as usize);
                (sources, cases) = (&sources[arm..=arm], &[]);
                if !self.survey().controls[id.0 as usize].is_broken {
                    return self.take_region(source, arm);
                }
            } else if cases.is_empty() && !self.survey().controls[id.0 as usize].is_broken {
                return self.take_region(source, 0);
            }
        }
        let results = self.allocate_all(&source.results);
        self.open_scope(Op::BreakSwitch, results);
        let regions = self.arms(sources);
        let goes_on = self.close_switch(selector, regions, cases);
        self.map_slots(&source.results, results);
        goes_on
    }

    fn close_switch(
        &mut self,
        selector: Value,
        regions: Vec<RegionId>,
        cases: &[(u32, u32)],
    ) -> bool {
        let (scope, merge) = self.close_scope();
        if regions.len() > 1 || !self.unwrap(regions[0], &scope, &merge) {
            let results = self.join(&scope, &merge);
            let control =
                Control { regions, results, cases: cases.to_vec(), hint: None, expected_passes: 0 };
            self.append_control(Op::Switch, control, &[selector]);
        }
        !scope.edges.is_empty()
    }

    /// Does without a loop or switch whose one region runs once, from top to bottom.
    fn unwrap(&mut self, region: RegionId, scope: &Scope, merge: &Merge) -> bool {
        let is_straight = matches!(*scope.edges, [edge] if edge.region == region);
        if !is_straight || !self.passes.has(Pass::Branches) {
            return false;
        }
        let body = std::mem::take(&mut self.out.region_mut(region).body);
        self.hoist(body, merge);
        true
    }

    /// Reads one region of `control` in place of the whole.
    fn take_region(&mut self, control: &'a Control, position: usize) -> bool {
        self.push_frame(&control.results);
        self.rest = &self.source.region(control.regions[position]).body;
        true
    }

    fn arms(&mut self, sources: &[RegionId]) -> Vec<RegionId> {
        let mut regions = Vec::with_capacity(sources.len());
        for &source in sources {
            let region = self.add_region();
            self.region(source, region);
            self.undo();
            regions.push(region);
        }
        regions
    }

    pub(super) fn repeat(&mut self, id: ControlId, initial: &[Value]) -> bool {
        let source = self.source.control(id);
        let [body, continuing] = [source.regions[0], source.regions[1]];
        let regions = [self.add_region(), self.add_region()];
        let results = self.allocate_all(&source.results);
        self.open_scope(Op::Break, results);
        let first = self.allocate_all(&self.source.region(body).parameters);
        self.set_all(first, initial);
        let carried = self.carry(id, first);
        self.map_slots(&self.source.region(body).parameters, first);

        let passed = self.allocate_all(&self.source.region(continuing).parameters);
        self.open_scope(Op::Continue, passed);
        self.region(body, regions[0]);
        let repeats = self.close_body(regions[1]);
        if repeats {
            self.map_slots(&self.source.region(continuing).parameters, passed);
            let outer = (self.is_continuing, self.repeated);
            (self.is_continuing, self.repeated) = (true, first);
            self.region(continuing, regions[1]);
            (self.is_continuing, self.repeated) = outer;
        }
        let goes_on = self.close_loop(source, regions, &carried, repeats);
        self.map_slots(&source.results, results);
        goes_on
    }

    /// Makes a parameter for each slot from `first` on, and for each that the loop may assign.
    /// Returns each slot with its parameter and its value before the loop.
    fn carry(&mut self, id: ControlId, first: usize) -> Vec<(usize, InstId, Option<Value>)> {
        self.looped = self.tick();
        let (survey, first_inst) = (self.survey(), self.out.insts.len() as u32);
        let (start, end) = survey.controls[id.0 as usize].assigned;
        let (mut assigned, mut slots) = (&survey.assigned[start..end], first..self.slots.len());
        let mut carried = Vec::new();
        loop {
            for slot in slots {
                let before = self.slots[slot].value;
                if matches!(before, Some(Value::Inst(id)) if id.0 >= first_inst) {
                    break;
                }
                let parameter = self.add(Op::Parameter, self.slots[slot].ty, &[]);
                self.set(slot, Some(Value::Inst(parameter)));
                carried.push((slot, parameter, before));
            }
            let [variable, rest @ ..] = assigned else { break };
            let variable = *self.copy_of(*variable);
            (assigned, slots) = (rest, self.slots_of(variable));
        }
        self.fuel -= carried.len() as i64;
        carried
    }

    /// Tells whether the continuing region can be reached.
    fn close_body(&mut self, continuing: RegionId) -> bool {
        let (scope, merge) = self.close_scope();
        self.out.region_mut(continuing).parameters = self.join(&scope, &merge);
        !scope.edges.is_empty()
    }

    fn close_loop(
        &mut self,
        source: &Control,
        regions: [RegionId; 2],
        carried: &[(usize, InstId, Option<Value>)],
        repeats: bool,
    ) -> bool {
        let (mut initial, mut next) = (Vec::new(), Vec::new());
        for &(slot, parameter, before) in carried {
            let (first, value) = (self.defined(slot, before), self.get(slot));
            let value = self.resolve(value);
            if repeats && value != Value::Inst(parameter) && value != first {
                self.out.region_mut(regions[0]).parameters.push(parameter);
                initial.push(first);
                next.push(value);
                continue;
            }
            self.aliases.resize(self.out.insts.len(), None);
            self.aliases[parameter.0 as usize] = Some(first);
            self.is_worth_repeating |= before.is_some();
        }
        let repeat = self.add(Op::Repeat, Type::VOID, &next);
        self.out.region_mut(regions[1]).body.push(repeat);
        let (scope, merge) = self.close_scope();
        if repeats || !self.unwrap(regions[0], &scope, &merge) {
            let (regions, results) = (regions.to_vec(), self.join(&scope, &merge));
            let control = Control { regions, results, cases: Vec::new(), ..*source };
            self.append_control(Op::Loop, control, &initial);
        }
        !scope.edges.is_empty()
    }

    pub(super) fn terminate(&mut self, op: Op, operands: &[Value]) {
        let is_framed = self.frames.len() > self.outer_frames;
        let target = match op {
            Op::Yield if is_framed => return self.pop_frame(operands),
            Op::Return if self.current != self.root => return self.pop_frame(operands),
            Op::Yield => self.scopes.len().checked_sub(1),
            Op::Repeat => {
                self.rest = &[];
                return self.set_all(self.repeated, operands);
            }
            _ => self.scopes.iter().rposition(|scope| scope.jump == op),
        };
        self.rest = &[];
        self.leave(target);
        match target {
            Some(target) if target + 1 == self.scopes.len() && op == Op::BreakSwitch => {
                self.jump(Op::Yield, target, operands);
            }
            Some(target) => self.jump(op, target, operands),
            None => _ = self.append(op, Type::VOID, operands),
        }
    }

    /// Notes which regions a jump to `scopes[target]`, or out of the function, leaves.
    fn leave(&mut self, target: Option<usize>) {
        let now = self.tick();
        for scope in &self.scopes[target.map_or(0, |target| target + 1)..] {
            // The two scopes of a loop stand in the same region.
            if scope.jump != Op::Continue {
                self.regions[scope.outside.0 as usize].left = now;
            }
        }
    }

    /// Ends a region whose end cannot be reached. In a continuing region, SPIR-V wants every path
    /// to lead to the back edge all the same.
    pub(super) fn end_unreachable(&mut self) {
        self.frames.truncate(self.outer_frames);
        let op = match self.scopes.last() {
            Some(scope) if self.is_continuing => match scope.jump {
                Op::Break => Op::Repeat,
                Op::Continue => Op::Continue,
                _ => Op::Yield,
            },
            _ => Op::Unreachable,
        };
        self.terminate(op, &[]);
    }

    /// Makes a slot for each of these parameters, and returns the first.
    fn allocate_all(&mut self, mut parameters: &[InstId]) -> usize {
        let first = self.slots.len();
        while let [parameter, rest @ ..] = parameters {
            self.allocate(self.source.inst(*parameter).ty, false);
            parameters = rest;
        }
        first
    }

    fn map_slots(&mut self, mut parameters: &[InstId], mut slot: usize) {
        while let [parameter, rest @ ..] = parameters {
            let value = self.get(slot);
            self.map_named(*parameter, value);
            (parameters, slot) = (rest, slot + 1);
        }
    }

    fn add_region(&mut self) -> RegionId {
        self.regions.push(Progress { is_open: false, left: 0 });
        self.out.add_region()
    }

    fn append_control(&mut self, op: fn(ControlId) -> Op, control: Control, operands: &[Value]) {
        let control = self.out.add_control(control);
        self.append(op(control), Type::VOID, operands);
    }
}
