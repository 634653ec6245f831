//! The form that is differentiated: every block runs from its start to its end, so it can be
//! walked backwards.
//!
//! What a region was given or gave travels in variables. A jump is a number in a variable, and the
//! code that it would skip stands in branches on that number. So a value can be used after the block
//! that defines it, though only on paths through that block, and never after its loop.

use std::ops::Range;

use crate::base::source::Span;
use crate::ir::{Function, Hint, InstId, Module, Value};

pub struct Flat {
    /// Its regions and controls mean nothing.
    pub function: Function,
    pub body: Block,
    pub result: Option<Value>,
    /// Not 0 while a jump is on its way.
    pub jump: InstId,
    /// The first of the variables that stand for results and parameters of regions.
    pub first_made: u32,
    /// Every `Step::Plain`, in order.
    pub order: Vec<InstId>,
    /// By `InstId`.
    pub homes: Vec<Home>,
    pub touches: Vec<Touch>,
    pub loops: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Home {
    pub block: u32,
    /// The loops around a value, or those from whose passes a variable carries nothing.
    pub depth: u32,
    /// For a variable: one more than the position of its last write in `Flat::touches`.
    pub last_write: usize,
}

/// A use of a variable.
#[derive(Clone, Copy)]
pub struct Touch {
    pub variable: InstId,
    pub inst: InstId,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Default)]
pub struct Block {
    pub id: u32,
    pub steps: Vec<Step>,
}

pub enum Step {
    Plain(InstId),
    Branch(Box<Branch>),
    Loop(Box<Loop>),
}

pub struct Branch {
    pub selector: Value,
    /// `None` for an `if`.
    pub cases: Option<Vec<(u32, u32)>>,
    pub arms: Vec<Block>,
    /// Its part of `Flat::order`.
    pub order: Range<usize>,
}

/// It runs its body until `bound` passes are done, one of its `exits` is taken, or a pass ends with a
/// jump on its way.
pub struct Loop {
    pub number: usize,
    pub body: Block,
    pub counters: Vec<Counter>,
    pub bound: Option<u32>,
    pub exits: Vec<Exit>,
    /// Whether a pass can end with a jump on its way.
    pub has_jumps: bool,
    /// The passes that the user expects, or 0.
    pub expected: u32,
    pub hint: Option<Hint>,
    pub span: Span,
    /// The loops around its body, with itself.
    pub depth: u32,
    pub order: Range<usize>,
    pub touches: Range<usize>,
}

impl Loop {
    /// Whether it may have fewer passes than its `bound`, or has none.
    pub fn can_stop(&self) -> bool {
        self.has_jumps || !self.exits.is_empty()
    }
}

/// A way out of a loop before its pass has changed anything. That pass does not count, so one that is
/// run again needs no test.
pub struct Exit {
    /// How many steps of the body come before it.
    pub position: usize,
    pub condition: Value,
    pub leaves_if: bool,
}

/// An integer that follows from the number of the pass, and so needs no tape.
#[derive(Clone, Copy)]
pub struct Counter {
    pub id: InstId,
    pub start: Value,
    pub step: i128,
}

/// What a loop does with variables.
#[derive(Default)]
pub struct Memory {
    /// Those that begin anew in each pass.
    pub locals: Vec<InstId>,
    /// The others that it writes.
    pub written: Vec<InstId>,
    /// Those of `written` that it reads too: what one pass gives the next.
    pub state: Vec<InstId>,
    /// Those that it only reads, and that later code writes.
    pub overwritten: Vec<InstId>,
    /// Those of `state` that are larger than what a pass loads from them, each with those loads.
    pub sampled: Vec<(InstId, Vec<InstId>)>,
}

impl Flat {
    #[inline(always)]
    pub fn home(&self, id: InstId) -> Home {
        self.homes.as_slice()[id.0 as usize]
    }

    /// The local variable or pointer parameter that `pointer` leads into, if it holds data.
    pub fn variable(&self, module: &Module, pointer: Value) -> Option<InstId> {
        super::flatten::variable(module, &self.function, pointer)
    }

    /// Adds to `found` every value that a loop uses, with repeats.
    pub fn operands(&self, of: &Loop, found: &mut Vec<Value>) {
        found.extend(of.counters.iter().map(|counter| counter.start));
        found.extend(of.exits.iter().map(|exit| exit.condition));
        let mut blocks = vec![&of.body];
        while let Some(block) = blocks.pop() {
            for step in &block.steps {
                match step {
                    Step::Plain(id) => {
                        found.extend(self.function.operands(self.function.inst(*id)))
                    }
                    Step::Loop(inner) => self.operands(inner, found),
                    Step::Branch(branch) => {
                        found.push(branch.selector);
                        blocks.extend(&branch.arms);
                    }
                }
            }
        }
    }

    pub fn memory(&self, module: &Module, of: &Loop) -> Memory {
        let mut touches = self.touches[of.touches.clone()].to_vec();
        touches.sort_by_key(|touch| touch.variable.0);
        let scalars = |id| module.types.facts(self.function.inst(id).ty).scalars;
        let mut memory = Memory::default();
        for uses in touches.chunk_by(|a, b| a.variable == b.variable) {
            let (variable, home) = (uses[0].variable, self.home(uses[0].variable));
            if home.depth >= of.depth {
                memory.locals.extend((home.depth == of.depth).then_some(variable));
                continue;
            }
            if !uses.iter().any(|touch| touch.writes) {
                memory.overwritten.extend((home.last_write > of.touches.end).then_some(variable));
                continue;
            }
            memory.written.push(variable);
            let (mut loads, mut loaded) = (Vec::new(), 0);
            for touch in uses.iter().filter(|touch| touch.reads) {
                let is_once = !touch.writes && self.home(touch.inst).depth == of.depth;
                loaded += scalars(if is_once { touch.inst } else { variable });
                loads.push(touch.inst);
            }
            // Each pass begins by clearing `jump`.
            if loads.is_empty() || variable == self.jump {
                continue;
            }
            memory.state.push(variable);
            if loaded < scalars(variable) {
                memory.sampled.push((variable, loads));
            }
        }
        memory
    }
}
