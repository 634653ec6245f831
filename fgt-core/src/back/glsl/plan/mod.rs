//! Decides which values of a function are written where they are used, and which get variables.
//!
//! A value stays in its user's expression unless that would repeat its work, move it into another
//! region, or move it past something that changes what it reads. Memory is tracked in 64 classes; two
//! variables that share one cost a temporary at worst.

mod count;

use crate::builtin::{Access, Effect, Form, Lowering};
use crate::ir::{BinaryOp, Control, Function, Inst, InstId, Module, Op, RegionId, Value};
use crate::types::Space;

pub const NONE: u32 = u32::MAX;

/// The class that every jump writes, and that whatever must not be skipped or delayed reads.
const CONTROL: u64 = 1;
/// Buffers and images, which may all be one.
const BUFFERS: u64 = 2;
/// Those two and the other globals. The classes after them are for locals and loop parameters.
const GLOBALS: u64 = 0xFFFF;
/// How deep an expression nests, and how deep one that is written several times.
const TALLEST: u8 = 48;
const TALLEST_REPEATED: u8 = 5;

#[derive(Clone, Copy)]
pub struct Facts {
    pub uses: u32,
    /// It has no statement of its own: it is unused, or is written where it is used.
    pub is_inline: bool,
    /// Of a variable, that it is written. Of a loop's parameter, that it holds a result too. Of a
    /// jump, that its values may have to be copied before they are assigned.
    pub is_special: bool,
    /// The value whose variable holds it too, or `NONE`.
    pub home: u32,
    /// Of a variable, the `Store` that can declare it. Of a result, the `If` that is an expression.
    pub source: u32,
    /// Counted back from the function's end: the last use of a variable, or the end of a loop.
    pub end: u32,
    /// Of a loop, how many `Continue`s it has.
    pub continues: u32,
    /// For the writer.
    pub name: u32,
    /// When it is evaluated, unless it is moved.
    pub time: u32,
    class: u64,
    region: u32,
    loops: u32,
    sum: Sum,
}

/// What evaluating an expression does.
#[derive(Clone, Copy)]
struct Sum {
    reads: u64,
    writes: u64,
    height: u8,
    /// It only names a variable or a part of one.
    is_cheap: bool,
}

const NOTHING: Sum = Sum { reads: 0, writes: 0, height: 0, is_cheap: true };

/// What a call does.
#[derive(Clone, Default)]
pub struct Summary {
    reads: u64,
    writes: u64,
    /// By position: whether it writes through that parameter.
    pub written: Vec<bool>,
}

/// What each jump gives its values to.
#[derive(Clone, Copy, Default)]
pub struct Exits<'a> {
    pub yielded: &'a [InstId],
    pub switch: &'a [InstId],
    pub broken: &'a [InstId],
    pub continued: &'a [InstId],
    pub repeated: &'a [InstId],
}

impl<'a> Exits<'a> {
    pub fn of(&self, jump: Op) -> &'a [InstId] {
        match jump {
            Op::Yield => self.yielded,
            Op::BreakSwitch => self.switch,
            Op::Break => self.broken,
            Op::Continue => self.continued,
            Op::Repeat => self.repeated,
            _ => &[],
        }
    }

    /// Those that hold inside the control instruction `op`.
    pub fn inside(self, function: &'a Function, op: Op, control: &'a Control) -> Exits<'a> {
        let results = control.results.as_slice();
        let parameters = |at: usize| function.region(control.regions[at]).parameters.as_slice();
        match op {
            Op::If(_) => Exits { yielded: results, ..self },
            Op::Switch(_) => Exits { yielded: results, switch: results, ..self },
            _ => {
                Exits { broken: results, continued: parameters(1), repeated: parameters(0), ..self }
            }
        }
    }
}

struct Planner<'a> {
    module: &'a Module,
    function: &'a Function,
    summaries: &'a [Summary],
    facts: &'a mut [Facts],
    time: u32,
    region: u32,
    loops: u32,
    classes: u32,
    continues: u32,
    /// By class: when it was last written, and last read or written.
    written: [u32; 64],
    touched: [u32; 64],
    summary: Summary,
}

/// Fills `facts`, by `InstId`. `summaries` has those of the functions that this one calls.
pub fn plan(
    module: &Module,
    function: &Function,
    summaries: &[Summary],
    facts: &mut Vec<Facts>,
) -> Summary {
    const START: Facts = Facts {
        uses: 0,
        is_inline: false,
        is_special: false,
        home: NONE,
        source: NONE,
        end: 0,
        continues: 0,
        name: NONE,
        time: 0,
        class: 0,
        region: NONE,
        loops: 0,
        sum: NOTHING,
    };
    facts.clear();
    facts.resize(function.insts.len(), START);
    let mut planner = Planner {
        module,
        function,
        summaries,
        facts,
        time: 0,
        region: 0,
        loops: 0,
        classes: 0,
        continues: 0,
        written: [0; 64],
        touched: [0; 64],
        summary: Summary::default(),
    };
    planner.count(Function::BODY);
    for &id in function.parameters.iter().chain(&function.locals) {
        planner.give_class(id);
    }
    planner.time = 0;
    planner.walk(Function::BODY, &Exits::default());
    for &id in &function.parameters {
        planner.summary.written.push(planner.facts[id.0 as usize].is_special);
    }
    planner.summary
}

/// The value whose variable holds this one.
#[inline(always)]
pub fn home(facts: &[Facts], mut id: InstId) -> InstId {
    while facts[id.0 as usize].home != NONE {
        id = InstId(facts[id.0 as usize].home);
    }
    id
}

/// Whether it is a pointer or an opaque value, which no variable can hold.
#[inline(always)]
pub fn is_path(module: &Module, inst: &Inst) -> bool {
    match inst.op {
        Op::Access | Op::Dereference => true,
        Op::Load | Op::Construct | Op::Builtin(_) | Op::NonUniform => {
            !inst.ty.is_numeric() && module.types.facts(inst.ty).is_opaque
        }
        _ => false,
    }
}

/// Whether a built-in function gives results through its arguments.
pub fn has_outputs(form: Form) -> bool {
    matches!(form.lowering(), Lowering::Extension(spirv::Op::CooperativeMatrixLoadKHR))
        || form.slots().iter().any(|slot| slot.is_out())
}

/// The first `If` of a loop's body, if one of its arms only leaves the loop: its position in the
/// body, and that arm's among its regions.
pub fn loop_test(function: &Function, body: RegionId) -> Option<(usize, usize)> {
    let body = &function.region(body).body;
    let position = body.iter().position(|&id| function.inst(id).op.control().is_some())?;
    let Op::If(test) = function.inst(body[position]).op else { return None };
    let test = function.control(test);
    let leaves = |&arm: &RegionId| function.inst(function.region(arm).body[0]).op == Op::Break;
    Some((position, test.regions.iter().position(leaves).filter(|_| test.results.is_empty())?))
}

impl<'a> Planner<'a> {
    fn give_class(&mut self, id: InstId) {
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
    fn take(&mut self, value: Value, sum: &mut Sum, stale: u64) {
        let Value::Inst(id) = value else { return };
        let inst = self.function.inst(id);
        if is_path(self.module, inst) {
            let mut position = 0;
            while position < inst.operand_count {
                self.take(self.function.operand(inst, position), sum, stale);
                position += 1;
            }
            return;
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
    fn define(&mut self, id: InstId, mut sum: Sum, is_free: bool) {
        sum.height += 1;
        let (is_named, facts) =
            (self.function.inst(id).name.is_some(), &mut self.facts[id.0 as usize]);
        sum.is_cheap &= sum.height <= TALLEST_REPEATED;
        let is_single = facts.uses == 1 && sum.height <= TALLEST;
        facts.is_inline = is_free && !is_named && (is_single || facts.uses > 0 && sum.is_cheap);
        (facts.time, facts.region, facts.loops) = (self.time, self.region, self.loops);
        facts.sum = if facts.is_inline { sum } else { NOTHING };
    }

    /// Gives what the region's last instruction evaluates.
    fn walk(&mut self, region: RegionId, exits: &Exits<'a>) -> Sum {
        let (function, outer) = (self.function, std::mem::replace(&mut self.region, region.0));
        let (mut body, mut last) = (function.region(region).body.as_slice(), NOTHING);
        while let [id, rest @ ..] = body {
            body = rest;
            let inst = function.inst(*id);
            if let Some(control) = inst.op.control() {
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
            let operand = function.operand(inst, position);
            if let Value::Inst(used) = operand {
                if function.inst(used).flags.precise && !(inst.flags.precise && inst.ty.is_float())
                {
                    self.fix_precise(operand);
                }
                self.take(operand, &mut sum, if is_guard && position > 0 { CONTROL } else { 0 });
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
                self.take(value, &mut sum, assigned);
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
            self.take(operand, &mut sum, 0);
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
