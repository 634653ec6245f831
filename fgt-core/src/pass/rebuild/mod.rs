//! Copies a function in one forward walk, and improves it on the way: it inlines, promotes, folds,
//! simplifies and numbers, each if its pass is chosen. With none it makes a plain, compact copy.
//!
//! The walk recurses only where it opens a region in the copy. An inlined call or a branch that is
//! always taken pushes a frame, so a chain of calls of any length needs no stack. What is no longer
//! used stays for the sweep to remove.

mod control;
mod memory;
mod number;
mod simplify;
mod variables;
mod vector;

use super::survey::Survey;
use super::sweep::retain;
use super::{Pass, Passes};

use crate::base::source::Span;
use crate::ir::{Function, FunctionId, Inst, InstFlags, InstId, Module, Op, RegionId, Value};
use crate::types::Type;
use memory::Class;
use number::LAST;
pub use variables::SPLIT_SCALARS;
use variables::{Change, Scope, Slot};

/// What lasts from one function to the next, so that none pays for the size of the module.
pub struct Tables {
    /// By `FunctionId`: where its part of `Rebuilder::copies` starts. Calls form no cycle, so a
    /// function is being copied at most once at any time.
    first_copies: Vec<usize>,
    /// One for each global, one for all buffers together, then one for each pointer in the copy.
    cells: Vec<Cell>,
    buffers: u32,
    /// Counts events in memory.
    clock: u32,
}

/// What the walk knows of an instruction in the copy.
#[derive(Clone, Copy)]
struct Standing {
    /// The region that it stands in.
    home: RegionId,
    /// Its position in `Tables::cells`, if it is a pointer.
    cell: u32,
    /// If it is numbered: the next in its chain.
    next: InstId,
    /// Starts the chain of the numbered instructions whose newest operand it is.
    latest_user: InstId,
}

/// What the walk knows of a pointer.
#[derive(Clone, Copy)]
struct Cell {
    /// If it leads into a promoted variable: its first slot, or one of the marks in `variables`.
    slot: u32,
    class: Class,
    /// The cell that stands for all the memory that it may overlap.
    root: u32,
    /// The last `Load` or `Store` through it, and when that was.
    last_access: (InstId, u32),
    /// For a root: when it was last read and written.
    read: u32,
    written: u32,
}

/// A region of the copy.
#[derive(Clone, Copy)]
struct Progress {
    /// Whether the walk is in it, so that its values can be used.
    is_open: bool,
    /// When a jump last left it.
    left: u32,
}

/// Where to go on after an inlined call or a branch that is always taken.
struct Frame<'a> {
    function: FunctionId,
    rest: &'a [InstId],
    results: &'a [InstId],
}

/// How many operands of merges promotion may make. Both are linear in the function.
#[derive(Clone, Copy)]
pub enum Effort {
    /// As many as ordinary code needs.
    Usual,
    Most,
}

pub struct Rebuilt {
    pub function: Function,
    /// Whether the walk learned something too late to use it.
    pub is_worth_repeating: bool,
}

struct Rebuilder<'a> {
    module: &'a mut Module,
    functions: &'a [Function],
    surveys: &'a [Survey],
    tables: &'a mut Tables,
    passes: Passes,

    /// The function whose copy this is, and the one being read.
    root: FunctionId,
    current: FunctionId,
    source: &'a Function,
    rest: &'a [InstId],
    /// What each value has become, for each function being read; and where those of `current` start.
    copies: Vec<Value>,
    first_copy: usize,
    frames: Vec<Frame<'a>>,
    /// How many of the frames are outside the region being written.
    outer_frames: usize,
    /// Of the instruction being read.
    span: Span,
    flags: InstFlags,

    out: Function,
    /// By `InstId`.
    standings: Vec<Standing>,
    region: RegionId,
    regions: Vec<Progress>,
    is_continuing: bool,
    /// The first of the slots that take the operands of `Repeat`.
    repeated: usize,
    is_worth_repeating: bool,

    slots: Vec<Slot>,
    log: Vec<Change>,
    scopes: Vec<Scope>,
    /// Loop parameters that turned out never to change, with their values.
    aliases: Vec<Option<Value>>,
    /// Bounds the work of merging, which is otherwise variables times jumps.
    fuel: i64,

    /// By hash: the latest instruction that is numbered. Their count is a power of two.
    buckets: Vec<InstId>,
    /// The first instruction since control flow or a write.
    undisturbed: u32,

    /// When the function began, when the last loop did, and when a call or built-in may last have
    /// read or written whatever is not local.
    began: u32,
    looped: u32,
    observed: u32,
    clobbered: u32,
    dead_stores: Vec<InstId>,
}

/// Copies `functions[root]`, which has been taken out of `module`. Fails if promotion would need
/// more than its `effort`.
pub fn rebuild(
    module: &mut Module,
    functions: &[Function],
    surveys: &[Survey],
    tables: &mut Tables,
    root: FunctionId,
    passes: Passes,
    effort: Effort,
) -> Option<Rebuilt> {
    let source = &functions[root.0 as usize];
    let size = surveys[root.0 as usize].size as usize;
    let mut out = Function::new(source.name, source.result, source.span);
    out.insts.reserve(size + size / 4);
    out.operands.reserve(size * 2);
    tables.cells.truncate(tables.buffers as usize + 1);
    tables.clock += 1;
    let began = tables.clock;
    let mut rebuilder = Rebuilder {
        module,
        functions,
        surveys,
        tables,
        passes,
        root,
        current: root,
        source,
        rest: &[],
        copies: Vec::new(),
        first_copy: 0,
        frames: Vec::new(),
        outer_frames: 0,
        span: source.span,
        flags: InstFlags::NONE,
        out,
        standings: Vec::with_capacity(size + size / 4),
        region: Function::BODY,
        regions: vec![Progress { is_open: true, left: 0 }],
        is_continuing: false,
        repeated: 0,
        is_worth_repeating: false,
        slots: Vec::new(),
        log: Vec::new(),
        scopes: Vec::new(),
        aliases: Vec::new(),
        fuel: match effort {
            _ if !passes.has(Pass::Promote) => i64::MAX,
            Effort::Usual => 500 + 4 * size as i64,
            Effort::Most => 50_000 + 32 * size as i64,
        },
        buckets: vec![LAST; (size / 2).next_power_of_two().max(256)],
        undisturbed: 0,
        began,
        looped: began,
        observed: began,
        clobbered: began,
        dead_stores: Vec::new(),
    };
    let mut parameters = Vec::new();
    for &parameter in &source.parameters {
        let id = rebuilder.declare(source.inst(parameter));
        rebuilder.out.parameters.push(id);
        parameters.push(Value::Inst(id));
    }
    rebuilder.enter(root, &parameters);
    rebuilder.region(Function::BODY, Function::BODY);
    rebuilder.finish()
}

impl<'a> Rebuilder<'a> {
    /// Copies a region of the function being read to the end of `region`.
    fn region(&mut self, source: RegionId, region: RegionId) {
        let (outer, function) =
            ((self.region, self.rest, self.outer_frames, self.span), self.current);
        (self.region, self.outer_frames) = (region, self.frames.len());
        self.regions[region.0 as usize].is_open = true;
        self.rest = &self.source.region(source).body;
        self.disturb();
        let mut operands = Vec::new();
        while let [id, rest @ ..] = self.rest
            && self.fuel >= 0
        {
            self.rest = rest;
            let inst = self.source.inst(*id);
            self.read(inst, &mut operands);
            let goes_on = match inst.op {
                Op::If(control) => self.branch(control, operands[0]),
                Op::Switch(control) => self.switch(control, operands[0]),
                Op::Loop(control) => self.repeat(control, &operands),
                _ => self.step(id, inst, operands.as_slice()),
            };
            if !goes_on {
                self.end_unreachable();
            }
        }
        self.regions[region.0 as usize].is_open = false;
        self.frames.truncate(self.outer_frames);
        (self.region, self.rest, self.outer_frames, self.span) = outer;
        self.resume(function);
        self.disturb();
    }

    fn read(&mut self, inst: &Inst, operands: &mut Vec<Value>) {
        (self.span, self.flags) = (inst.span, inst.flags);
        operands.clear();
        let copies = self.copies.as_slice();
        let mut at = 0;
        while at < inst.operand_count {
            operands.push(match self.source.operand(inst, at) {
                Value::Inst(id) => copies[self.first_copy + id.0 as usize],
                other => other,
            });
            at += 1;
        }
    }

    /// Copies an instruction that has no regions. Tells whether it can be reached.
    fn step(&mut self, id: &'a InstId, inst: &Inst, operands: &[Value]) -> bool {
        let value = match inst.op {
            Op::Load => self.load(operands[0], inst.ty),
            Op::Access => self.access(inst, operands[0], operands[1]),
            Op::Dereference => self.dereference(inst.ty, operands),
            Op::Store => {
                self.store(operands[0], operands[1]);
                return true;
            }
            Op::Call(callee) if self.survey().note(*id).is_inlined => {
                self.push_frame(std::slice::from_ref(id));
                self.enter(callee, operands);
                self.rest = &self.source.region(Function::BODY).body;
                return true;
            }
            Op::Call(_) | Op::Builtin(_) => self.call(inst, operands),
            Op::Unreachable => return false,
            op if op.is_terminator() => {
                self.terminate(op, operands);
                return true;
            }
            op => self.emit(op, inst.ty, operands),
        };
        self.map_named(*id, value);
        true
    }

    #[inline(always)]
    fn map_named(&mut self, id: InstId, value: Value) {
        if let (Some(name), Value::Inst(copy)) = (self.source.inst(id).name.get(), value) {
            self.out.inst_mut(copy).name.offer(name);
        }
        self.map(id, value);
    }

    #[inline(always)]
    fn survey(&self) -> &'a Survey {
        &self.surveys[self.current.0 as usize]
    }

    #[inline(always)]
    fn map(&mut self, id: InstId, value: Value) {
        *self.copy_of(id) = value;
    }

    #[inline(always)]
    fn copy_of(&mut self, id: InstId) -> &mut Value {
        &mut self.copies.as_mut_slice()[self.first_copy + id.0 as usize]
    }

    /// Starts to read a function.
    fn enter(&mut self, function: FunctionId, arguments: &[Value]) {
        let source = &self.functions[function.0 as usize];
        (self.current, self.source) = (function, source);
        self.first_copy = self.copies.len();
        self.tables.first_copies[function.0 as usize] = self.first_copy;
        self.copies.resize(self.first_copy + source.insts.len(), Value::Inst(InstId(0)));
        self.map_all(&source.parameters, arguments);
        for &local in &source.locals {
            let id = self.declare(source.inst(local));
            if !self.promote(id, self.survey().note(local)) {
                self.out.locals.push(id);
            }
            self.map(local, Value::Inst(id));
        }
    }

    /// Goes on reading a function, and forgets the values of those that it called.
    fn resume(&mut self, function: FunctionId) {
        if function.0 != self.current.0 {
            (self.current, self.source) = (function, &self.functions[function.0 as usize]);
            self.first_copy = self.tables.first_copies[function.0 as usize];
            self.copies.truncate(self.first_copy + self.source.insts.len());
        }
    }

    fn map_all(&mut self, ids: &[InstId], values: &[Value]) {
        let mut at = 0;
        while at < values.len() {
            self.map(ids[at], values[at]);
            at += 1;
        }
    }

    fn push_frame(&mut self, results: &'a [InstId]) {
        self.frames.push(Frame { function: self.current, rest: self.rest, results });
    }

    fn pop_frame(&mut self, values: &[Value]) {
        let Some(Frame { function, rest, results }) = self.frames.pop() else { return };
        self.rest = rest;
        self.resume(function);
        self.map_all(results, values);
    }

    /// Copies a parameter or a variable.
    fn declare(&mut self, inst: &Inst) -> InstId {
        let id = self.add(inst.op, inst.ty, &[]);
        let copy = self.out.inst_mut(id);
        (copy.span, copy.name, copy.flags) = (inst.span, inst.name, inst.flags);
        id
    }

    /// Makes an instruction that stands nowhere yet.
    fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let id = self.out.add_inst(op, ty, operands, self.span);
        let mut cell = self.tables.buffers;
        if ty.is_pointer() {
            cell = self.tables.cells.len() as u32;
            self.tables.cells.push(Cell { root: cell, ..Cell::LOCAL });
        }
        self.standings.push(Standing { home: self.region, cell, next: LAST, latest_user: LAST });
        id
    }

    fn append(&mut self, op: Op, ty: Type, operands: &[Value]) -> InstId {
        let id = self.add(op, ty, operands);
        self.out.inst_mut(id).flags = self.flags;
        self.out.region_mut(self.region).body.push(id);
        id
    }

    #[inline(always)]
    fn cell(&mut self, value: Value) -> &mut Cell {
        let at = match value {
            Value::Inst(id) => self.standings.as_slice()[id.0 as usize].cell,
            Value::Global(id) => id.0,
            Value::Const(_) => self.tables.buffers,
        };
        &mut self.tables.cells.as_mut_slice()[at as usize]
    }

    #[inline(always)]
    fn home(&mut self, id: InstId) -> &mut RegionId {
        &mut self.standings.as_mut_slice()[id.0 as usize].home
    }

    /// Whether every path to here has passed through this instruction of the copy.
    #[inline(always)]
    fn dominates(&mut self, id: InstId) -> bool {
        let home = *self.home(id);
        self.regions.as_slice()[home.0 as usize].is_open
    }

    #[inline(always)]
    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.out, value)
    }

    fn finish(mut self) -> Option<Rebuilt> {
        if self.fuel < 0 {
            return None;
        }
        if !self.aliases.is_empty() {
            for at in 0..self.out.operands.len() {
                self.out.operands[at] = self.resolve(self.out.operands[at]);
            }
        }
        if !self.dead_stores.is_empty() {
            let mut live = vec![true; self.out.insts.len()];
            for store in &self.dead_stores {
                live[store.0 as usize] = false;
            }
            for region in &mut self.out.regions {
                retain(&mut region.body, &live);
            }
        }
        Some(Rebuilt { function: self.out, is_worth_repeating: self.is_worth_repeating })
    }
}
