//! Keeps in memory the variables that would cost too much as values.
//!
//! As a value, what one arm writes would be passed on by every other arm, and by every branch around
//! them: `n * n` operands for a `match` of `n` arms that each write a variable, or for `n` variables
//! that change between `n` exits of a loop. Reverse-mode derivatives are full of those.

use crate::ir::{Function, InstId, Op, RegionId, Value};

/// How many operands of merges a variable may cost for each of its uses.
const OPERANDS_PER_USE: i64 = 4;

#[derive(Clone, Copy, Default)]
struct Account {
    /// The operands that it costs, less those that it may.
    excess: i64,
    /// When it was last stored, or 0.
    stored: u32,
}

struct Walk<'a> {
    function: &'a Function,
    /// By `InstId` of a variable.
    accounts: Vec<Account>,
    /// By `ControlId`: the jumps that lead to its merges.
    edges: Vec<i64>,
    /// The function and each open branch or loop: when it began, and the ways through all up to it.
    open: Vec<(u32, i64)>,
    now: u32,
}

pub fn pin_costly_variables(function: &mut Function) {
    if function.controls.is_empty() {
        return;
    }
    let accounts = vec![Account::default(); function.insts.len()];
    let mut edges = vec![0; function.controls.len()];
    count_edges(function, Function::BODY, [0; 2], &mut edges);
    let mut walk = Walk { function, accounts, edges, open: vec![(0, 0)], now: 0 };
    walk.region(Function::BODY);
    let accounts = walk.accounts;
    let excess = |local: &InstId| accounts[local.0 as usize].excess.max(0);
    // Values are easier to optimise and to tell apart, which is worth a little more code.
    if function.locals.iter().map(excess).sum::<i64>() <= function.insts.len() as i64 {
        return;
    }
    for local in &function.locals {
        function.insts[local.0 as usize].flags.hinted |= excess(local) > 0;
    }
}

/// `targets` are the innermost loop and switch.
fn count_edges(function: &Function, region: RegionId, targets: [usize; 2], edges: &mut [i64]) {
    for &id in &function.region(region).body {
        let op = function.inst(id).op;
        let Some(control) = op.control() else {
            match op {
                Op::Break | Op::Continue => edges[targets[0]] += 1,
                Op::BreakSwitch => edges[targets[1]] += 1,
                _ => {}
            }
            continue;
        };
        let (at, regions) = (control.0 as usize, &function.control(control).regions);
        let targets = match op {
            Op::Loop(_) => [at, targets[1]],
            Op::Switch(_) => [targets[0], at],
            _ => targets,
        };
        edges[at] = regions.len() as i64;
        for &inner in regions {
            count_edges(function, inner, targets, edges);
        }
    }
}

impl Walk<'_> {
    fn region(&mut self, region: RegionId) {
        let (function, around) = (self.function, self.open[self.open.len() - 1].1);
        for &id in &function.region(region).body {
            let inst = function.inst(id);
            self.now += 1;
            if let Some(control) = inst.op.control() {
                self.open.push((self.now, around + self.edges[control.0 as usize]));
                for &inner in &function.control(control).regions {
                    self.region(inner);
                }
                self.open.pop();
            } else if let Op::Load | Op::Store | Op::Call(_) = inst.op {
                for &operand in function.operands(inst) {
                    self.touch(operand, !matches!(inst.op, Op::Load), around);
                }
            }
        }
    }

    /// A store adds a merge for each branch that has begun since the store before it.
    fn touch(&mut self, pointer: Value, stores: bool, around: i64) {
        let Value::Inst(root) = self.function.root(pointer) else { return };
        let account = &mut self.accounts[root.0 as usize];
        account.excess -= OPERANDS_PER_USE;
        if !stores {
            return;
        }
        if account.stored != 0 {
            let paid = self.open.partition_point(|open| open.0 < account.stored);
            account.excess += around - self.open[paid - 1].1;
        }
        account.stored = self.now;
    }
}
