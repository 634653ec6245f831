//! The planner's second walk: it follows the order of evaluation, and moves each value to its user if
//! nothing on the way changes what it reads.

use super::{Exits, Facts, NONE, NOTHING, Planner, Sum, has_outputs, home, is_path};
use crate::builtin::{Access, Effect};
use crate::ir::{BinaryOp, Control, Inst, InstId, Op, RegionId, Value};
use crate::types::Space;

/// The class that every jump writes, and that whatever must not be skipped or delayed reads.
const CONTROL: u64 = 1;
/// Buffers and images, which may all be one.
const BUFFERS: u64 = 2;
/// Those two and the other globals. The classes after them are for locals and loop parameters.
const GLOBALS: u64 = 0xFFFF;
/// How deep an expression nests, and how deep one that is written several times.
const TALLEST: u8 = 48;
const TALLEST_REPEATED: u8 = 5;

impl<'a> Planner<'a> {
    pub(super) fn give_class(&mut self, id: InstId) {
        self.facts[id.0 as usize].class = 1 << (16 + self.classes % 48);
        self.classes += 1;
    }

    /// The class of what a pointer reaches, or 0 if that never changes.
    fn class(&self, pointer: Value) -> u64 {
        match self.function.root(pointer) {
            Value::Inst(id) if self.facts[id.0 as usize].class != 0 => {
                self.facts[id.0 as usize].class
            }
            Value::Global(id) => match self.module.global(id) {
                global if global.builtin.is_some() && global.space == Space::Input => {
                    let is_helper =
                        global.spirv_builtin() == Some(spirv::BuiltIn::HelperInvocation);
                    let changes = is_helper || global.builtin.is_some_and(|it| it.may_change());
                    if changes { BUFFERS } else { 0 }
                }
                global if global.space.is_read_only() => 0,
                global if matches!(global.space, Space::Storage) => BUFFERS,
                _ => 4 << (id.0 % 14),
            },
            _ => BUFFERS,
        }
    }

    /// Notes that the function writes through `pointer`, and gives its class.
    fn target(&mut self, pointer: Value) -> u64 {
        if let Value::Inst(root) = self.function.root(pointer) {
            self.facts[root.0 as usize].is_special |= self.facts[root.0 as usize].class != 0;
        }
        self.class(pointer)
    }

    fn touch(&mut self, reads: u64, writes: u64) {
        let mut classes = reads | writes;
        while classes != 0 {
            let class = classes.trailing_zeros() as usize;
            self.touched[class] = self.time;
            if writes >> class & 1 != 0 {
                self.written[class] = self.time;
            }
            classes &= classes - 1;
        }
        self.summary.reads |= reads & GLOBALS;
        self.summary.writes |= writes & GLOBALS;
    }

    /// Adds an operand to `sum`. It gets a variable if it cannot be evaluated now, or reads `stale`.
    #[inline(always)]
    fn take(&mut self, id: InstId, inst: &Inst, sum: &mut Sum, stale: u64) {
        if is_path(self.module, inst) {
            return self.take_path(inst, sum, stale);
        }
        if self.facts[id.0 as usize].is_inline && !self.can_move(id, stale) {
            self.fix(id);
        }
        let own = self.facts[id.0 as usize].sum;
        sum.reads |= own.reads;
        sum.writes |= own.writes;
        sum.is_cheap &= own.is_cheap;
        if own.height > sum.height {
            sum.height = own.height;
        }
    }

    fn take_path(&mut self, inst: &Inst, sum: &mut Sum, stale: u64) {
        let (function, mut position) = (self.function, 0);
        while position < inst.operand_count {
            if let Value::Inst(used) = function.operand(inst, position) {
                self.take(used, function.inst(used), sum, stale);
            }
            position += 1;
        }
    }

    #[inline]
    fn can_move(&self, id: InstId, stale: u64) -> bool {
        let Facts { sum, time, region, loops, .. } = self.facts[id.0 as usize];
        let mut classes = sum.reads | sum.writes;
        if region != self.region && (!sum.is_cheap || loops != self.loops && classes != 0) {
            return false;
        }
        while classes != 0 {
            let class = classes.trailing_zeros() as usize;
            let last = if sum.writes >> class & 1 != 0 { &self.touched } else { &self.written };
            if last[class] > time {
                return false;
            }
            classes &= classes - 1;
        }
        sum.reads & stale == 0
    }

    /// Gives a value a statement of its own.
    fn fix(&mut self, id: InstId) {
        let facts = &mut self.facts[id.0 as usize];
        (facts.is_inline, facts.sum) = (false, NOTHING);
        let branch = facts.source;
        if branch != NONE {
            self.facts[branch as usize].is_inline = false;
        }
    }

    /// Leaves a value to its user if it can be. `is_free` is whether it is an expression at all.
    #[inline]
    fn define(&mut self, id: InstId, mut sum: Sum, is_free: bool) {
        sum.height += 1;
        let (is_named, uses) =
            (self.function.inst(id).name.get().is_some(), self.facts[id.0 as usize].uses);
        sum.is_cheap &= sum.height <= TALLEST_REPEATED;
        let is_single = uses == 1 && sum.height <= TALLEST;
        self.settle(id, sum, is_free && !is_named && (is_single || uses > 0 && sum.is_cheap));
    }

    #[inline(always)]
    fn settle(&mut self, id: InstId, sum: Sum, is_inline: bool) {
        let facts = &mut self.facts[id.0 as usize];
        (facts.time, facts.region, facts.loops) = (self.time, self.region, self.loops);
        (facts.is_inline, facts.sum) = (is_inline, if is_inline { sum } else { NOTHING });
    }

    /// Gives what the region's last instruction evaluates.
    pub(super) fn walk(&mut self, region: RegionId, exits: &Exits<'a>) -> Sum {
        let (function, outer) = (self.function, std::mem::replace(&mut self.region, region.0));
        let (mut body, mut last) = (function.region(region).body.as_slice(), NOTHING);
        while let [id, rest @ ..] = body {
            body = rest;
            let inst = function.inst(*id);
            if let (Op::Load, Facts { is_inline: false, .. }) =
                (inst.op, &self.facts[id.0 as usize])
                && let Value::Inst(variable) = function.operand(inst, 0)
                && let reads @ 1.. = self.facts[variable.0 as usize].class
                && inst.ty.is_numeric()
            {
                // A third of most functions only reads their variables.
                self.time += 1;
                self.touched[reads.trailing_zeros() as usize] = self.time;
                self.define(*id, Sum { reads, ..NOTHING }, true);
            } else if let Some(control) = inst.op.control() {
                self.control(*id, inst, function.control(control), exits);
            } else if inst.op.is_terminator() {
                last = self.jump(*id, inst, exits.of(inst.op));
            } else if self.facts[id.0 as usize].is_inline || is_path(self.module, inst) {
                self.facts[id.0 as usize].is_inline = true;
            } else {
                self.operation(*id, inst);
            }
        }
        self.region = outer;
        last
    }

    fn operation(&mut self, id: InstId, inst: &Inst) {
        let (function, mut sum, mut position) = (self.function, NOTHING, 0);
        // These evaluate their later operands only sometimes.
        let is_guard = matches!(inst.op, Op::Select)
            || matches!(inst.op, Op::Binary(BinaryOp::And | BinaryOp::Or)) && inst.ty.is_bool();
        while position < inst.operand_count {
            if let Value::Inst(used) = function.operand(inst, position) {
                let operand = function.inst(used);
                if operand.flags.precise && !(inst.flags.precise && inst.ty.is_float()) {
                    self.fix_precise(Value::Inst(used));
                }
                let stale = if is_guard && position > 0 { CONTROL } else { 0 };
                self.take(used, operand, &mut sum, stale);
                // GLSL copies a variable into a call before it evaluates the later arguments.
                if matches!(inst.op, Op::Call(_))
                    && operand.ty.is_pointer()
                    && self.facts[used.0 as usize].class != 0
                {
                    self.touched[self.facts[used.0 as usize].class.trailing_zeros() as usize] =
                        self.time + 1;
                }
            }
            position += 1;
        }
        self.time += 1;
        let (mut reads, mut writes, mut is_free, mut is_cheap) = (0, 0, inst.ty.0 != 0, false);
        match inst.op {
            Op::Load => {
                let pointer = function.operand(inst, 0);
                (reads, is_free) = (self.class(pointer), !self.is_volatile(inst));
                // Two reads of memory that other invocations write might differ.
                let space = self.module.type_of(function, pointer).space();
                is_cheap = reads == 0 || matches!(space, Some(Space::Function | Space::Private));
            }
            Op::Store
                if let Value::Inst(variable) = function.operand(inst, 0)
                    && let Facts { is_argument: true, uses: 2, source, .. } =
                        self.facts[variable.0 as usize]
                    && source == id.0
                    && sum.height < TALLEST =>
            {
                // The variable stands for what is stored, which goes straight into the call if it can.
                self.facts[id.0 as usize].is_inline = true;
                return self.settle(variable, Sum { is_cheap: false, ..sum }, true);
            }
            Op::Store => writes = self.target(function.operand(inst, 0)),
            Op::Extract(_) | Op::Relayout => is_cheap = true,
            Op::Shuffle(_) => is_cheap = function.operand(inst, 0) == function.operand(inst, 1),
            Op::Insert(_) => {
                is_free = false;
                if let Value::Inst(whole) = function.operand(inst, 0)
                    && matches!(function.inst(whole).op, Op::Insert(_))
                    && let Facts { uses: 1, region, .. } = self.facts[whole.0 as usize]
                    && region == self.region
                {
                    self.facts[id.0 as usize].home = home(self.facts, whole).0;
                }
            }
            Op::Call(_) | Op::Builtin(_) => {
                (reads, writes) = self.call(inst);
                is_free &= !matches!(inst.op, Op::Builtin(form) if has_outputs(form));
            }
            _ => {}
        }
        if reads | writes != 0 {
            self.touch(reads, writes);
        }
        let (reads, writes) = (sum.reads | reads, sum.writes | writes);
        self.define(id, Sum { reads, writes, is_cheap: is_cheap && sum.is_cheap, ..sum }, is_free);
    }

    /// Only a variable can be `precise`. That holds for all of its expression.
    fn fix_precise(&mut self, value: Value) {
        if let Value::Inst(id) = value
            && let inst = self.function.inst(id)
            && inst.flags.precise
            && inst.ty.is_float()
        {
            self.fix(id);
        }
    }

    /// What a call reads and writes.
    fn call(&mut self, inst: &Inst) -> (u64, u64) {
        let (mut reads, mut writes) = match inst.op {
            Op::Call(callee) => {
                let callee = &self.summaries[callee.0 as usize];
                (callee.reads, callee.writes)
            }
            Op::Builtin(form) => match form.effect() {
                Effect::Pure => return (0, 0),
                Effect::Convergent => (CONTROL, 0),
                Effect::Reads => (CONTROL | BUFFERS, 0),
                _ => (GLOBALS, GLOBALS),
            },
            _ => (0, 0),
        };
        for (position, &operand) in self.function.operands(inst).iter().enumerate() {
            if !self.module.type_of(self.function, operand).is_pointer() {
                continue;
            }
            reads |= self.class(operand);
            if match inst.op {
                Op::Call(callee) => self.summaries[callee.0 as usize].written[position],
                _ => matches!(inst.op, Op::Builtin(form) if form.access(position) != Access::Read),
            } {
                writes |= self.target(operand);
            }
        }
        (if writes != 0 { reads | CONTROL } else { reads }, writes)
    }

    /// The values are assigned one after another, so none may read a target before its own.
    fn jump(&mut self, id: InstId, inst: &Inst, targets: &[InstId]) -> Sum {
        let (mut sum, mut assigned) = (NOTHING, 0);
        for (position, &value) in self.function.operands(inst).iter().enumerate() {
            let (target, mut source) =
                (targets.get(position).map(|&it| home(self.facts, it)), None);
            if let Value::Inst(used) = value {
                self.fix_precise(value);
                self.take(used, self.function.inst(used), &mut sum, assigned);
                let facts = &mut self.facts[used.0 as usize];
                // The result of an inner branch goes straight to that of the outer one.
                if let (Op::Yield, Op::Parameter, Some(target)) =
                    (inst.op, self.function.inst(used).op, target)
                    && (facts.uses, facts.source, facts.region) == (1, NONE, self.region)
                {
                    facts.home = target.0;
                }
                source = Some(home(self.facts, used));
                self.facts[id.0 as usize].is_special |=
                    self.facts[used.0 as usize].class & assigned != 0;
            }
            if let Some(target) = target.filter(|_| target != source) {
                assigned |= self.facts[target.0 as usize].class;
            }
        }
        self.time += 1;
        match inst.op {
            Op::Yield | Op::Repeat | Op::Unreachable => return sum,
            Op::Discard => self.touch(GLOBALS, GLOBALS),
            Op::Continue => self.continues += 1,
            _ => {}
        }
        (self.written[0], self.touched[0]) = (self.time, self.time);
        sum
    }

    fn control(&mut self, id: InstId, inst: &Inst, control: &'a Control, outer: &Exits<'a>) {
        let (function, mut sum) = (self.function, NOTHING);
        for &operand in function.operands(inst) {
            self.fix_precise(operand);
            if let Value::Inst(used) = operand {
                self.take(used, function.inst(used), &mut sum, 0);
            }
        }
        self.time += 1;
        self.facts[id.0 as usize].time = self.time;
        let exits = outer.inside(function, inst.op, control);
        if let Op::Loop(_) = inst.op {
            for &parameter in exits.repeated {
                self.give_class(parameter);
                let facts = &mut self.facts[parameter.0 as usize];
                (facts.sum.reads, facts.time) = (facts.class, self.time);
            }
            let outer_continues = std::mem::take(&mut self.continues);
            self.loops += 1;
            self.walk(control.regions[0], &exits);
            self.walk(control.regions[1], &exits);
            self.loops -= 1;
            self.facts[id.0 as usize].continues =
                std::mem::replace(&mut self.continues, outer_continues);
            return;
        }
        let mut is_expression = matches!((inst.op, exits.yielded), (Op::If(_), &[result])
            if function.inst(result).ty.is_numeric() && self.facts[result.0 as usize].uses > 0);
        for &arm in &control.regions {
            let own = self.walk(arm, &exits);
            sum.reads |= own.reads;
            sum.writes |= own.writes;
            sum.height = sum.height.max(own.height);
            is_expression = is_expression
                && matches!(function.region(arm).body.split_last(), Some((&last, rest))
                    if function.inst(last).op == Op::Yield
                        && rest.iter().all(|it| self.facts[it.0 as usize].is_inline));
        }
        self.time += 1;
        for &result in exits.yielded {
            self.define(result, Sum { is_cheap: false, ..sum }, is_expression);
            if is_expression {
                self.facts[result.0 as usize].source = id.0;
                self.facts[id.0 as usize].is_inline = self.facts[result.0 as usize].is_inline;
            }
        }
    }
}
