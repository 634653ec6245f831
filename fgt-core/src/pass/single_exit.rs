//! Rewrites a function so that its only `Return` is the last instruction of its body, and the rest
//! can stand in place of a call.
//!
//! The result travels in a variable, as does the news of a return from inside a loop; promotion
//! turns both into values. What follows `if c { return }` becomes its `else`. Any other early
//! return breaks out of a `Switch` with one region, which is put around the body.

use super::survey::INLINE_DEPTH;
use crate::base::source::Span;
use crate::ir::{Constants, Control, ControlId, Function, InstId, Op, RegionId, Value};
use crate::types::{Number, Space, Type};

/// How many early returns in a row become nested branches.
const NESTED_RETURNS: u32 = 8;

const RETURNS: u8 = 1;
const BREAKS_SWITCH: u8 = 2;

/// How to leave the innermost loop or switch, and whose results that gives. With none, it leaves
/// the function.
type Exit = (Op, Option<ControlId>);

const LEAVE: Exit = (Op::BreakSwitch, None);

struct Lowering<'a> {
    function: &'a mut Function,
    constants: &'a mut Constants,
    /// By `ControlId`: `RETURNS` and `BREAKS_SWITCH`.
    exits: Vec<u8>,
    depth: usize,
    result: Value,
    has_returned: Value,
    needs_flag: bool,
    needs_switch: bool,
    span: Span,
}

#[derive(PartialEq)]
pub enum Outcome {
    Unchanged,
    Rewritten,
    /// Unchanged, though it has early returns. This is never the outcome if it is required.
    TooDeep,
}

pub fn single_exit(
    function: &mut Function,
    constants: &mut Constants,
    is_required: bool,
) -> Outcome {
    let (ty, span, exits) = (function.result, function.span, vec![0; function.controls.len()]);
    let zero = Value::Const(constants.u32(0));
    let mut lowering = Lowering {
        function,
        constants,
        exits,
        depth: 0,
        result: zero,
        has_returned: zero,
        needs_flag: false,
        needs_switch: false,
        span,
    };
    lowering.find_exits(Function::BODY, 1);
    if !lowering.exits.iter().any(|exits| exits & RETURNS != 0) {
        return Outcome::Unchanged;
    }
    if lowering.depth > INLINE_DEPTH && !is_required {
        return Outcome::TooDeep;
    }
    lowering.run(ty, zero);
    Outcome::Rewritten
}

impl Lowering<'_> {
    fn run(&mut self, ty: Type, zero: Value) {
        let body = Function::BODY;
        if ty != Type::VOID {
            self.result = self.variable(ty);
        }
        let inner = self.function.add_region();
        self.function.regions.swap(0, inner.0 as usize);
        self.tail(inner, 0);
        self.span = self.function.span;
        if self.needs_flag {
            self.flag(body, false);
        }
        if self.needs_switch {
            let control = Control { regions: vec![inner], ..Control::default() };
            let control = self.function.add_control(control);
            self.append(body, Op::Switch(control), Type::VOID, &[zero]);
        } else {
            let mut insts = std::mem::take(&mut self.function.region_mut(inner).body);
            insts.pop();
            self.function.region_mut(body).body.append(&mut insts);
        }
        if ty == Type::VOID {
            self.append(body, Op::Return, ty, &[]);
        } else {
            let value = self.append(body, Op::Load, ty, &[self.result]);
            self.append(body, Op::Return, Type::VOID, &[value]);
        }
    }

    fn find_exits(&mut self, region: RegionId, depth: usize) -> u8 {
        self.depth = self.depth.max(depth);
        let (mut exits, mut at) = (0, 0);
        let count = self.function.region(region).body.len();
        while at < count {
            let op = self.function.inst(self.function.region(region).body.as_slice()[at]).op;
            at += 1;
            exits |= match op {
                Op::Return => RETURNS,
                Op::BreakSwitch => BREAKS_SWITCH,
                Op::If(control) | Op::Switch(control) | Op::Loop(control) => {
                    let mut inside = 0;
                    for inner in self.function.control(control).regions.clone() {
                        inside |= self.find_exits(inner, depth + 1);
                    }
                    self.exits[control.0 as usize] = inside;
                    if let Op::If(_) = op { inside } else { inside & RETURNS }
                }
                _ => 0,
            };
        }
        exits
    }

    /// The control instruction's parts, if it is one and has a return inside.
    fn returning(&self, id: InstId) -> Option<ControlId> {
        let control = self.function.inst(id).op.control()?;
        (self.exits[control.0 as usize] & RETURNS != 0).then_some(control)
    }

    /// Lowers a region after which the function does nothing more.
    fn tail(&mut self, region: RegionId, nesting: u32) {
        let body = std::mem::take(&mut self.function.region_mut(region).body);
        for (at, &id) in body.iter().enumerate() {
            let op = self.function.inst(id).op;
            if let Some(control) = self.returning(id)
                && nesting < NESTED_RETURNS
                && self.absorb(op, control, &body[at + 1..])
            {
                for inner in self.function.control(control).regions.clone() {
                    self.tail(inner, nesting + 1);
                }
                self.function.region_mut(region).body.push(id);
                self.append(region, Op::Yield, Type::VOID, &[]);
                return;
            }
            if let Op::Return | Op::Yield = op {
                self.store_result(region, id);
                self.append(region, Op::Yield, Type::VOID, &[]);
            } else if self.lower(region, &body[at..], LEAVE) {
                return;
            }
        }
    }

    /// Moves `rest` to the end of the regions of `control` that lead to it, if that copies nothing.
    fn absorb(&mut self, op: Op, control: ControlId, rest: &[InstId]) -> bool {
        let function = &*self.function;
        let ends_in = |body: &[InstId]| function.inst(body[body.len() - 1]).op;
        let mut onward = function.control(control).regions.clone();
        onward.retain(|&region| ends_in(&function.region(region).body) == Op::Yield);
        let is_bare = rest.len() == 1 && matches!(ends_in(rest), Op::Return | Op::Yield);
        // Invocations that meet again after a `Switch` need not be together in one of its arms.
        let can_move = match op {
            Op::If(_) => is_bare || onward.len() <= 1,
            Op::Switch(_) => is_bare || onward.is_empty(),
            _ => false,
        };
        let is_broken = self.exits[control.0 as usize] & BREAKS_SWITCH != 0;
        if !can_move || is_broken || !function.control(control).results.is_empty() {
            return false;
        }
        for region in onward {
            let body = &mut self.function.region_mut(region).body;
            body.pop();
            body.extend_from_slice(rest);
        }
        true
    }

    /// Appends the first of `insts` to `region`, with `exit` for its returns. Tells whether the
    /// region has ended.
    fn lower(&mut self, region: RegionId, insts: &[InstId], exit: Exit) -> bool {
        let (id, op) = (insts[0], self.function.inst(insts[0]).op);
        if let Op::Return = op {
            self.store_result(region, id);
            if exit.1.is_some() {
                self.flag(region, true);
            }
            self.leave(region, exit);
            return true;
        }
        self.function.region_mut(region).body.push(id);
        let Some(control) = self.returning(id) else { return false };
        let inner_exit = match op {
            Op::Loop(_) => (Op::Break, Some(control)),
            Op::Switch(_) if exit.0 != Op::Break => (Op::BreakSwitch, Some(control)),
            _ => exit,
        };
        for inner in self.function.control(control).regions.clone() {
            let body = std::mem::take(&mut self.function.region_mut(inner).body);
            let mut at = 0;
            while at < body.len() && !self.lower(inner, &body[at..], inner_exit) {
                at += 1;
            }
        }
        if inner_exit == exit {
            return false;
        }
        if self.function.inst(insts[1]).op == Op::Unreachable {
            self.leave(region, exit);
            return true;
        }
        self.leave_if_returned(region, exit);
        false
    }

    fn leave_if_returned(&mut self, region: RegionId, exit: Exit) {
        let regions = vec![self.function.add_region(), self.function.add_region()];
        self.leave(regions[0], exit);
        self.append(regions[1], Op::Yield, Type::VOID, &[]);
        let control = self.function.add_control(Control { regions, ..Control::default() });
        let has_returned = self.append(region, Op::Load, Type::BOOL, &[self.has_returned]);
        self.append(region, Op::If(control), Type::VOID, &[has_returned]);
    }

    fn leave(&mut self, region: RegionId, (op, control): Exit) {
        let mut results = Vec::new();
        match control {
            None => self.needs_switch = true,
            Some(control) => {
                for &result in &self.function.control(control).results {
                    results.push(Value::Const(self.constants.zero(self.function.inst(result).ty)));
                }
            }
        }
        self.append(region, op, Type::VOID, &results);
    }

    fn store_result(&mut self, region: RegionId, terminator: InstId) {
        let inst = *self.function.inst(terminator);
        self.span = inst.span;
        if inst.operand_count == 1 {
            let value = self.function.operand(&inst, 0);
            self.append(region, Op::Store, Type::VOID, &[self.result, value]);
        }
    }

    fn flag(&mut self, region: RegionId, has_returned: bool) {
        if !self.needs_flag {
            (self.has_returned, self.needs_flag) = (self.variable(Type::BOOL), true);
        }
        let value = Value::Const(self.constants.filled(Type::BOOL, Number::Bool(has_returned)));
        self.append(region, Op::Store, Type::VOID, &[self.has_returned, value]);
    }

    fn variable(&mut self, ty: Type) -> Value {
        let id = self.function.add_inst(Op::Variable, ty.pointer(Space::Function), &[], self.span);
        self.function.locals.push(id);
        Value::Inst(id)
    }

    fn append(&mut self, region: RegionId, op: Op, ty: Type, operands: &[Value]) -> Value {
        Value::Inst(self.function.append(region, op, ty, operands, self.span))
    }
}
