//! Rewrites a function into the form that `flat` describes.

use std::ops::Range;

use super::counting;
use super::flat::{Block, Branch, Counter, Exit, Flat, Home, Loop, Step, Touch};
use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::error;
use crate::ir::{BinaryOp, Control, Function, Inst, InstId, Module, Op, RegionId, Value};
use crate::types::{Number, Space, Type};

/// Branches and loops inside one another. A derivative nests up to three times as deep.
const NESTING: u32 = 100;

// The values of `Flat::jump`. Inside `n` constructs, `2 * n` leaves the innermost and `2 * n + 1`
// goes on to its next pass. So the lower number goes further.
const RETURN: u32 = 1;
const NO_JUMP: u32 = u32::MAX;

const UNSEEN: u32 = u32::MAX;
const HOMELESS: u32 = u32::MAX - 1;

/// A jump's number, and the first of the variables that take its operands.
type Target = (u32, u32);

#[derive(Clone, Copy, Default)]
struct Targets {
    level: u32,
    /// The variables of `Yield` and `Repeat`.
    next: u32,
    switch: Target,
    exit: Target,
    continuing: Target,
    /// Whether the region is the body of its loop, which ends by continuing anyway.
    is_body: bool,
    /// If so, the length of its head.
    head: usize,
}

struct Flattener<'a> {
    module: &'a mut Module,
    source: &'a Function,
    /// Its `body` is the block being written.
    flat: Flat,
    blocks: u32,
    depth: u32,
    span: Span,
    result: u32,
    /// By `InstId` of a variable: the region where it is stored whole before any other use.
    births: Vec<u32>,
    /// By `RegionId`.
    open: Vec<bool>,
    too_deep: Option<Span>,
    /// Those of the innermost loop.
    exits: Vec<Exit>,
}

pub fn variable(module: &Module, function: &Function, pointer: Value) -> Option<InstId> {
    let Value::Inst(root) = function.root(pointer) else { return None };
    let ty = function.inst(root).ty;
    (ty.space() == Some(Space::Function) && module.types.is_data(ty.pointee())).then_some(root)
}

pub fn flatten(module: &mut Module, source: &Function) -> Fallible<Flat> {
    let count = source.insts.len();
    let mut function = Function::new(source.name, source.result, source.span);
    function.make_room(2 * count);
    function.insts.extend_from_slice(&source.insts);
    function.operands.extend_from_slice(&source.operands);
    (function.parameters, function.locals) = (source.parameters.clone(), source.locals.clone());
    let flat = Flat {
        function,
        body: Block::default(),
        result: None,
        jump: InstId(count as u32),
        first_made: count as u32,
        order: Vec::new(),
        homes: vec![Home::default(); count],
        touches: Vec::new(),
        loops: 0,
    };
    let mut this = Flattener {
        module,
        source,
        flat,
        blocks: 0,
        depth: 0,
        span: source.span,
        result: 0,
        births: vec![UNSEEN; count],
        open: vec![false; source.regions.len()],
        too_deep: None,
        exits: Vec::new(),
    };
    for parameter in &source.parameters {
        this.births[parameter.0 as usize] = HOMELESS;
    }
    this.variable(Type::U32);
    if source.result != Type::VOID {
        this.result = this.variable(source.result).0;
    }
    this.region(Function::BODY, 0, &Targets::default());
    if source.result != Type::VOID && this.flat.result.is_none() {
        this.flat.result = Some(this.load(InstId(this.result)));
    }
    match this.too_deep {
        None => Ok(this.flat),
        Some(at) => Err(error!(
            NestingTooDeep,
            at, "control flow that is differentiated is nested more than {NESTING} deep"
        )),
    }
}

impl Flattener<'_> {
    /// Adds the region, from its instruction `first` on. Gives the lowest jump that can leave it.
    fn region(&mut self, id: RegionId, first: usize, targets: &Targets) -> u32 {
        self.open[id.0 as usize] = true;
        let (mut lowest, mut guard) = (NO_JUMP, None);
        let body = &self.source.region(id).body[first..];
        for (position, &step) in body.iter().enumerate() {
            let inst = self.source.inst(step);
            self.span = inst.span;
            if targets.is_body
                && first + position < targets.head
                && let Some((_, leaves_if)) = counting::as_exit(self.source, inst)
            {
                let (position, condition) =
                    (self.flat.body.steps.len(), self.source.operand(inst, 0));
                self.exits.push(Exit { position, condition, leaves_if });
                continue;
            }
            let jump = match inst.op.control().map(|control| self.source.control(control)) {
                Some(_) if targets.level >= NESTING => {
                    self.too_deep = Some(inst.span);
                    NO_JUMP
                }
                Some(control) if matches!(inst.op, Op::Loop(_)) => {
                    self.repeat(inst, control, targets)
                }
                Some(control) => self.branch(inst, control, targets),
                None if inst.op == Op::Return && targets.level == 0 && lowest == NO_JUMP => {
                    self.flat.result = self.source.operands(inst).first().copied();
                    NO_JUMP
                }
                None if inst.op.is_terminator() => self.terminator(inst, targets),
                None => {
                    self.note_births(id, inst);
                    self.push(step);
                    NO_JUMP
                }
            };
            lowest = lowest.min(jump);
            // One guard follows another, so that many exits in a row do not nest.
            if jump != NO_JUMP && position + 1 < body.len() {
                self.end_guard(guard);
                guard = Some(self.begin_guard());
            }
        }
        self.end_guard(guard);
        self.open[id.0 as usize] = false;
        lowest
    }

    fn terminator(&mut self, inst: &Inst, targets: &Targets) -> u32 {
        let (jump, first) = match inst.op {
            Op::Yield | Op::Repeat => (NO_JUMP, targets.next),
            Op::Continue if targets.is_body => (NO_JUMP, targets.continuing.1),
            Op::Continue => targets.continuing,
            Op::Break => targets.exit,
            Op::BreakSwitch => targets.switch,
            Op::Return => (RETURN, self.result),
            _ => return NO_JUMP,
        };
        self.store_all(first, self.source.operands(inst));
        if jump != NO_JUMP {
            self.set_jump(jump);
        }
        jump
    }

    fn branch(&mut self, inst: &Inst, control: &Control, outer: &Targets) -> u32 {
        let (level, results) = (outer.level + 1, self.variables(&control.results));
        let mut targets = Targets { level, next: results, is_body: false, ..*outer };
        let cases = matches!(inst.op, Op::Switch(_)).then(|| control.cases.clone());
        if cases.is_some() {
            targets.switch = (2 * level, results);
        }
        let (mut arms, mut lowest, start) = (Vec::new(), NO_JUMP, self.flat.order.len());
        for &region in &control.regions {
            let outside = self.begin_block();
            lowest = lowest.min(self.region(region, 0, &targets));
            arms.push(std::mem::replace(&mut self.flat.body, outside));
        }
        let (selector, order) = (self.source.operand(inst, 0), start..self.flat.order.len());
        let is_switch = cases.is_some();
        self.flat.body.steps.push(Step::Branch(Box::new(Branch { selector, cases, arms, order })));
        self.load_all(results, &control.results);
        if is_switch { self.land(lowest, 2 * level) } else { lowest }
    }

    fn repeat(&mut self, inst: &Inst, control: &Control, outer: &Targets) -> u32 {
        let (source, level) = (self.source, outer.level + 1);
        let [body, continuing] = [0, 1].map(|position| source.region(control.regions[position]));
        let (continues, breaks) = counting::jumps(source, control.regions[0]);
        let counters = counting::counters(self.module, source, inst, control, continues);
        let test = counting::test(self.module, source, control, &counters);
        let (head, clean_exit) = counting::head(self.module, source, control.regions[0]).unzip();
        let (head, outer_exits) = (head.unwrap_or(0), std::mem::take(&mut self.exits));
        let (results, carried) =
            (self.variables(&control.results), self.variables(&body.parameters));
        self.store_all(carried, source.operands(inst));

        let (order, touches) = (self.flat.order.len(), self.flat.touches.len());
        let outside = self.begin_block();
        self.depth += 1;
        let passed = self.variables(&continuing.parameters);
        self.set_jump(0);
        for (position, &parameter) in body.parameters.iter().enumerate() {
            match counters.iter().any(|counter| counter.id == parameter) {
                true => self.flat.homes[parameter.0 as usize].depth = self.depth,
                false => self.load_all(carried + position as u32, &[parameter]),
            }
        }
        if test.is_some() {
            self.push(body.body[0]);
        }
        let (exit, next) = ((2 * level, results), (2 * level + 1, passed));
        let targets =
            Targets { level, next: carried, exit, continuing: next, is_body: true, head, ..*outer };
        let lowest = self.region(control.regions[0], if test.is_some() { 2 } else { 0 }, &targets);
        if continues {
            self.clear_jumps_from(next.0);
        }
        let has_jumps = lowest <= exit.0 || clean_exit.is_none();
        let guard = has_jumps.then(|| self.begin_guard());
        self.load_all(passed, &continuing.parameters);
        self.region(control.regions[1], 0, &Targets { is_body: false, ..targets });
        self.end_guard(guard);

        let exits = std::mem::replace(&mut self.exits, outer_exits);
        let bound = test.map(|test| test.0);
        let passes = bound.filter(|_| exits.is_empty());
        let step = Step::Loop(Box::new(Loop {
            number: self.flat.loops,
            body: std::mem::replace(&mut self.flat.body, outside),
            counters: counters.clone(),
            bound,
            exits,
            has_jumps,
            expected: control.expected_passes,
            hint: control.hint,
            span: inst.span,
            depth: self.depth,
            order: order..self.flat.order.len(),
            touches: touches..self.flat.touches.len(),
        }));
        self.flat.body.steps.push(step);
        (self.depth, self.flat.loops) = (self.depth - 1, self.flat.loops + 1);
        if let Some(exit) = clean_exit {
            let guard = has_jumps.then(|| self.begin_guard());
            for (position, &operand) in source.operands(&exit).iter().enumerate() {
                let value = self.last_value(operand, &body.parameters, carried, &counters, passes);
                self.store_all(results + position as u32, &[value]);
            }
            self.end_guard(guard);
        }
        for (position, &result) in (0..).zip(&control.results) {
            // What every exit gives as its pass began with it needs no variable of its own.
            let given = |exit: &&Inst| source.operand(exit, position);
            let variable = match breaks.first().map(given) {
                Some(value @ Value::Inst(id)) if breaks.iter().all(|exit| given(exit) == value) => {
                    self.carrier(id, carried..passed)
                }
                _ => None,
            };
            self.load_all(variable.unwrap_or(results + position), &[result]);
        }
        self.land(lowest, exit.0)
    }

    /// The variable that carries `id`, if it is a parameter that is loaded from one of `carried`.
    fn carrier(&self, id: InstId, carried: Range<u32>) -> Option<u32> {
        let inst = self.flat.function.inst(id);
        let (Op::Load, &[Value::Inst(variable)]) = (inst.op, self.flat.function.operands(inst))
        else {
            return None;
        };
        carried.contains(&variable.0).then_some(variable.0)
    }

    /// What `value` would be in the pass after the last. `passes` is their number, if that is known.
    fn last_value(
        &mut self,
        value: Value,
        parameters: &[InstId],
        carried: u32,
        counters: &[Counter],
        passes: Option<u32>,
    ) -> Value {
        let Value::Inst(id) = value else { return value };
        if let Some(passes) = passes
            && let Some(counter) = counters.iter().find(|counter| counter.id == id)
        {
            let ty = self.source.inst(id).ty;
            let whole = self.number(ty, counter.step * passes as i128);
            return self.add(Op::Binary(BinaryOp::Add), ty, &[counter.start, whole]);
        }
        match parameters.iter().position(|&parameter| parameter == id) {
            Some(position) => self.load(InstId(carried + position as u32)),
            None => value,
        }
    }

    /// Ends the jumps from `own` up, and gives the lowest that goes on.
    fn land(&mut self, lowest: u32, own: u32) -> u32 {
        match lowest {
            NO_JUMP => {}
            _ if lowest >= own => self.set_jump(0),
            _ => self.clear_jumps_from(own),
        }
        if lowest >= own { NO_JUMP } else { lowest }
    }

    fn clear_jumps_from(&mut self, own: u32) {
        let (jump, own) = (self.load(self.flat.jump), self.number(Type::U32, own as i128));
        let goes_on = self.add(Op::Binary(BinaryOp::Less), Type::BOOL, &[jump, own]);
        let zero = self.number(Type::U32, 0);
        let rest = self.add(Op::Select, Type::U32, &[goes_on, jump, zero]);
        self.store_all(self.flat.jump.0, &[rest]);
    }

    fn set_jump(&mut self, jump: u32) {
        let jump = self.number(Type::U32, jump as i128);
        self.store_all(self.flat.jump.0, &[jump]);
    }

    /// Begins a block that runs only if no jump is on its way.
    fn begin_guard(&mut self) -> (Value, usize, Block) {
        let (jump, zero) = (self.load(self.flat.jump), self.number(Type::U32, 0));
        let is_clear = self.add(Op::Binary(BinaryOp::Equal), Type::BOOL, &[jump, zero]);
        (is_clear, self.flat.order.len(), self.begin_block())
    }

    fn end_guard(&mut self, guard: Option<(Value, usize, Block)>) {
        let Some((selector, start, outside)) = guard else { return };
        let arms = vec![std::mem::replace(&mut self.flat.body, outside), Block::default()];
        let order = start..self.flat.order.len();
        let branch = Branch { selector, cases: None, arms, order };
        self.flat.body.steps.push(Step::Branch(Box::new(branch)));
    }

    /// Gives the block that was being written.
    fn begin_block(&mut self) -> Block {
        self.blocks += 1;
        std::mem::replace(&mut self.flat.body, Block { id: self.blocks, steps: Vec::new() })
    }

    fn note_births(&mut self, region: RegionId, inst: &Inst) {
        if !matches!(inst.op, Op::Load | Op::Store | Op::Call(_)) {
            return;
        }
        for &operand in self.source.operands(inst) {
            let Some(root) = variable(self.module, self.source, operand) else { continue };
            let (birth, home) =
                (&mut self.births[root.0 as usize], &mut self.flat.homes[root.0 as usize]);
            match *birth {
                UNSEEN if inst.op == Op::Store && operand == Value::Inst(root) => {
                    (*birth, home.depth) = (region.0, self.depth)
                }
                region if region < HOMELESS && self.open[region as usize] => {}
                _ => (*birth, home.depth) = (HOMELESS, 0),
            }
        }
    }

    fn push(&mut self, id: InstId) {
        let Flat { function, body, order, homes, touches, .. } = &mut self.flat;
        body.steps.push(Step::Plain(id));
        order.push(id);
        homes[id.0 as usize] = Home { block: body.id, depth: self.depth, last_write: 0 };
        let inst = function.inst(id);
        if !matches!(inst.op, Op::Load | Op::Store | Op::Call(_)) {
            return;
        }
        let (reads, writes) = (inst.op != Op::Store, inst.op != Op::Load);
        for &operand in function.operands(inst) {
            let Some(variable) = variable(self.module, function, operand) else { continue };
            touches.push(Touch { variable, inst: id, reads, writes });
            if writes {
                homes[variable.0 as usize].last_write = touches.len();
            }
        }
    }

    fn make(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        self.flat.homes.push(Home { depth: self.depth, ..Home::default() });
        self.flat.function.add_inst(op, ty, operands, self.span)
    }

    fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let id = self.make(op, ty, operands);
        self.push(id);
        Value::Inst(id)
    }

    fn number(&mut self, ty: Type, number: i128) -> Value {
        Value::Const(self.module.constants.filled(ty, Number::Int(number)))
    }

    fn variable(&mut self, ty: Type) -> InstId {
        let id = self.make(Op::Variable, ty.pointer(Space::Function), &[]);
        self.flat.function.locals.push(id);
        id
    }

    /// Makes a variable for each of `values`, one after another, and gives the first.
    fn variables(&mut self, values: &[InstId]) -> u32 {
        let first = self.flat.function.insts.len() as u32;
        for &value in values {
            self.variable(self.source.inst(value).ty);
        }
        first
    }

    fn load(&mut self, variable: InstId) -> Value {
        self.add(Op::Load, self.flat.function.inst(variable).ty.pointee(), &[Value::Inst(variable)])
    }

    fn store_all(&mut self, first: u32, values: &[Value]) {
        for (variable, &value) in (first..).zip(values) {
            self.add(Op::Store, Type::VOID, &[Value::Inst(InstId(variable)), value]);
        }
    }

    /// Turns parameters and results into loads of the variables from `first` on.
    fn load_all(&mut self, first: u32, parameters: &[InstId]) {
        for (variable, &id) in (first..).zip(parameters) {
            let load =
                self.make(Op::Load, self.source.inst(id).ty, &[Value::Inst(InstId(variable))]);
            *self.flat.function.inst_mut(id) = *self.flat.function.inst(load);
            self.push(id);
        }
    }
}
