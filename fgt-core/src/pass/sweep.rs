//! Removes dead code: whatever no effect and no returned value depends on.
//!
//! Everything is dead until shown live, so values that only feed themselves round a loop go too,
//! as do variables that are only stored, and branches and loops with nothing live in them.

use super::effect::{Kind, is_volatile, kind};
use super::survey::Survey;
use crate::ir::{Function, Inst, InstId, Module, Op, RegionId, Value};

const NONE: u32 = u32::MAX;

/// A control instruction, and the parameters that a jump to it gives values.
#[derive(Clone, Copy)]
struct Target<'a>(u32, &'a [InstId]);

/// Where each kind of jump goes.
#[derive(Clone, Copy)]
struct Targets<'a> {
    /// `Yield`, `Repeat`, and the control instruction around the region.
    next: Target<'a>,
    switch: Target<'a>,
    exit: Target<'a>,
    continuing: Target<'a>,
}

struct Liveness<'a> {
    module: &'a Module,
    function: &'a Function,
    surveys: &'a [Survey],
    /// By `InstId`: the control instruction that it is part of.
    parents: &'a mut [u32],
    /// By `InstId`: the first of the `links` to what lives if it does, besides its operands.
    first_links: &'a mut [u32],
    /// An instruction, and the next link.
    links: Vec<(u32, u32)>,
    /// By position in `Function::operands`: the parameter that takes it, if a jump passes it.
    takers: &'a mut [u32],
    live: &'a mut [bool],
    pending: Vec<u32>,
}

/// `surveys` tells which callees have effects.
pub fn sweep(module: &Module, function: &mut Function, surveys: &[Survey]) {
    let count = function.insts.len();
    let (mut live, mut takers) = (vec![false; count], vec![NONE; function.operands.len()]);
    let mut liveness = Liveness {
        module,
        function,
        surveys,
        parents: &mut vec![NONE; count],
        first_links: &mut vec![NONE; count],
        links: Vec::new(),
        takers: &mut takers,
        live: &mut live,
        pending: Vec::new(),
    };
    let none = Target(NONE, &[]);
    let targets = Targets { next: none, switch: none, exit: none, continuing: none };
    liveness.region(Function::BODY, &targets);
    liveness.spread();
    retain(&mut function.locals, &live);
    compact(function, Function::BODY, &live, &takers);
}

impl<'a> Liveness<'a> {
    fn region(&mut self, region: RegionId, targets: &Targets<'a>) {
        let function = self.function;
        let mut body = function.region(region).body.as_slice();
        while let [id, rest @ ..] = body {
            body = rest;
            self.parents[id.0 as usize] = targets.next.0;
            let inst = function.inst(*id);
            match inst.op {
                Op::If(_) | Op::Switch(_) | Op::Loop(_) => self.control(*id, inst, targets),
                Op::Yield | Op::Repeat => self.jump(*id, inst, targets.next),
                Op::Break => self.jump(*id, inst, targets.exit),
                Op::BreakSwitch => self.jump(*id, inst, targets.switch),
                Op::Continue => self.jump(*id, inst, targets.continuing),
                Op::Store => match function.root(function.operand(inst, 0)) {
                    Value::Inst(root) if matches!(function.inst(root).op, Op::Variable) => {
                        self.link(root.0, id.0);
                    }
                    _ => self.mark(id.0),
                },
                Op::Load if is_volatile(self.module, function.root(function.operand(inst, 0))) => {
                    self.mark(id.0);
                }
                Op::Builtin(form) if matches!(kind(form), Kind::Effect) => self.mark(id.0),
                Op::Call(callee) if self.surveys[callee.0 as usize].has_effects => self.mark(id.0),
                Op::Return | Op::Discard => self.mark(id.0),
                Op::Unreachable => self.link(targets.next.0, id.0),
                _ => {}
            }
        }
    }

    fn control(&mut self, id: InstId, inst: &Inst, outer: &Targets<'a>) {
        let function = self.function;
        let Some(control) = inst.op.control() else { return };
        let control = function.control(control);
        let mut targets = Targets { next: self.target(id, &control.results), ..*outer };
        match inst.op {
            Op::Switch(_) => targets.switch = targets.next,
            Op::Loop(_) => {
                targets.exit = targets.next;
                targets.next = self.target(id, &function.region(control.regions[0]).parameters);
                let continuing = &function.region(control.regions[1]).parameters;
                targets.continuing = self.target(id, continuing);
                self.jump(id, inst, targets.next);
            }
            _ => {}
        }
        for &region in &control.regions {
            self.region(region, &targets);
        }
    }

    fn target(&mut self, control: InstId, parameters: &'a [InstId]) -> Target<'a> {
        for parameter in parameters {
            self.parents[parameter.0 as usize] = control.0;
        }
        Target(control.0, parameters)
    }

    fn jump(&mut self, id: InstId, inst: &Inst, Target(control, parameters): Target) {
        self.link(control, id.0);
        let mut at = 0;
        while at < inst.operand_count {
            let parameter = parameters[at as usize].0;
            self.takers[(inst.first_operand + at) as usize] = parameter;
            if let Value::Inst(value) = self.function.operand(inst, at) {
                self.link(parameter, value.0);
            }
            at += 1;
        }
    }

    /// `then` lives if `first` does. The function itself, `NONE`, always does.
    fn link(&mut self, first: u32, then: u32) {
        if first == NONE {
            return self.mark(then);
        }
        self.links.push((then, self.first_links[first as usize]));
        self.first_links[first as usize] = self.links.len() as u32 - 1;
    }

    #[inline(always)]
    fn mark(&mut self, id: u32) {
        if id != NONE && !self.live[id as usize] {
            self.live[id as usize] = true;
            self.pending.push(id);
        }
    }

    fn spread(&mut self) {
        let function = self.function;
        // Depth first, which stays within one part of a long function.
        while let Some(id) = self.pending.pop() {
            self.mark(self.parents[id as usize]);
            let inst = function.inst(InstId(id));
            let mut at = 0;
            while at < inst.operand_count {
                if let Value::Inst(operand) = function.operand(inst, at)
                    && self.takers[(inst.first_operand + at) as usize] == NONE
                {
                    self.mark(operand.0);
                }
                at += 1;
            }
            let mut link = self.first_links[id as usize];
            while link != NONE {
                let (then, next) = self.links.as_slice()[link as usize];
                self.mark(then);
                link = next;
            }
        }
    }
}

fn compact(function: &mut Function, region: RegionId, live: &[bool], takers: &[u32]) {
    retain(&mut function.region_mut(region).parameters, live);
    retain(&mut function.region_mut(region).body, live);
    let (mut at, count) = (0, function.region(region).body.len());
    while at < count {
        let id = function.region(region).body.as_slice()[at];
        at += 1;
        let op = function.inst(id).op;
        if at == count || matches!(op, Op::Loop(_)) {
            drop_dead_operands(function, id, live, takers);
        }
        if let Some(control) = op.control() {
            retain(&mut function.control_mut(control).results, live);
            for inner in 0..function.control(control).regions.len() {
                compact(function, function.control(control).regions[inner], live, takers);
            }
        }
    }
}

fn drop_dead_operands(function: &mut Function, id: InstId, live: &[bool], takers: &[u32]) {
    let Inst { first_operand, operand_count, .. } = *function.inst(id);
    let mut kept = first_operand;
    for at in first_operand as usize..(first_operand + operand_count) as usize {
        if takers[at] == NONE || live[takers[at] as usize] {
            function.operands[kept as usize] = function.operands[at];
            kept += 1;
        }
    }
    function.inst_mut(id).operand_count = kept - first_operand;
}

/// Keeps the instructions whose entry in `live` is true.
pub fn retain(insts: &mut Vec<InstId>, live: &[bool]) {
    let (list, mut at, mut kept) = (insts.as_mut_slice(), 0, 0);
    while at < list.len() {
        list[kept] = list[at];
        kept += live[list[at].0 as usize] as usize;
        at += 1;
    }
    insts.truncate(kept);
}
