//! What the rebuilding walk must know of a function beforehand: which calls it inlines, which
//! variables can become values, and what each loop assigns.
//!
//! Callees are surveyed before their callers, so a survey counts what is inlined into it.

use super::effect::{Kind, is_volatile, kind};
use crate::builtin::Effect;
use crate::ir::{ConstantKind, ControlId, Function, Inst, InstId, Module, Op, RegionId, Value};
use crate::types::Space;

/// Inlining that is not required stops at this many open regions.
pub const INLINE_DEPTH: usize = 200;

/// Whether calls of a function are inlined. Unless `Never`, it has a single exit.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Policy {
    #[default]
    Never,
    /// Where a copy costs little more than the call.
    Small,
    /// Wherever it can stand.
    Always,
    /// SPIR-V cannot pass its parameters.
    Required,
}

/// How a variable, or the one behind a pointer parameter, is used.
#[derive(Clone, Copy)]
pub enum Reach {
    Whole,
    /// By constant indices too.
    Parts,
    /// It must stay in memory.
    Pinned,
}

#[derive(Clone, Copy)]
pub struct Note {
    pub reach: Reach,
    /// Whether a variable is dead outside some region: it is stored whole there before any other use.
    pub is_scoped: bool,
    /// Whether this call is inlined.
    pub is_inlined: bool,
}

const UNSEEN: u32 = u32::MAX;
const HOMELESS: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
pub struct ControlNote {
    /// What it may assign: a range of `Survey::assigned`.
    pub assigned: (usize, usize),
    /// Whether a `BreakSwitch` leaves it.
    pub is_broken: bool,
}

#[derive(Default)]
pub struct Survey {
    pub policy: Policy,
    /// By `InstId`.
    pub notes: Vec<Note>,
    /// How each parameter is used, if it is a pointer.
    parameters: Vec<Reach>,
    /// By `ControlId`.
    pub controls: Vec<ControlNote>,
    /// The variable or pointer parameter of each store and inlined call, in order.
    pub assigned: Vec<InstId>,
    /// Instructions, after inlining.
    pub size: u64,
    /// Regions open at once, after inlining.
    pub depth: usize,
    /// The inlined call that adds most to `size`, and what it adds.
    pub largest_call: Option<(InstId, u64)>,
    /// A call that must be inlined and cannot be, since it would leave a continuing region.
    pub stuck_call: Option<InstId>,
    /// Whether it can end the invocation, other than in a call that stays.
    can_end: bool,
    /// Whether a call of it does more than give a value.
    pub has_effects: bool,
    /// Whether some of it may remain when all its arguments are constants.
    resists_folding: bool,
}

struct Surveyor<'a> {
    module: &'a Module,
    function: &'a Function,
    callees: &'a [Survey],
    /// Whether to inline more than is required.
    is_inlining: bool,
    found: Survey,
    /// By `InstId`: the region that a scoped variable lives in.
    homes: &'a mut [u32],
    /// By `RegionId`.
    open: &'a mut [bool],
    region: RegionId,
    depth: usize,
    switch: ControlId,
    is_continuing: bool,
}

impl Survey {
    pub fn new(
        module: &Module,
        function: &Function,
        callees: &[Survey],
        is_inlining: bool,
    ) -> Survey {
        let note = Note { reach: Reach::Whole, is_scoped: true, is_inlined: false };
        let control = ControlNote { assigned: (0, 0), is_broken: false };
        let mut surveyor = Surveyor {
            module,
            function,
            callees,
            is_inlining,
            found: Survey {
                notes: vec![note; function.insts.len()],
                controls: vec![control; function.controls.len()],
                ..Survey::default()
            },
            homes: &mut vec![UNSEEN; function.insts.len()],
            open: &mut vec![false; function.regions.len()],
            region: Function::BODY,
            depth: 0,
            switch: ControlId(0),
            is_continuing: false,
        };
        surveyor.region(Function::BODY);
        let mut found = surveyor.found;
        for &parameter in &function.parameters {
            found.parameters.push(found.note(parameter).reach);
        }
        found
    }

    #[inline(always)]
    pub fn note(&self, id: InstId) -> &Note {
        &self.notes.as_slice()[id.0 as usize]
    }
}

impl Surveyor<'_> {
    fn region(&mut self, region: RegionId) {
        let (function, outer) = (self.function, self.region);
        let mut body = function.region(region).body.as_slice();
        (self.region, self.open[region.0 as usize]) = (region, true);
        self.depth += 1;
        self.grow(body.len() as u64, self.depth);
        while let [id, rest @ ..] = body {
            body = rest;
            let inst = function.inst(*id);
            match inst.op {
                Op::If(control) | Op::Switch(control) | Op::Loop(control) => {
                    self.control(inst.op, control);
                }
                Op::Load | Op::Store | Op::Access => self.access(inst),
                Op::Call(callee) => self.call(*id, inst, &self.callees[callee.0 as usize]),
                Op::Builtin(form) => {
                    self.found.has_effects |= matches!(kind(form), Kind::Effect);
                    self.found.resists_folding |= !matches!(kind(form), Kind::Pure);
                    self.found.can_end |= matches!(form.effect(), Effect::Terminates);
                    for &operand in function.operands(inst) {
                        self.touch(operand, Reach::Pinned, false);
                    }
                }
                Op::BreakSwitch => self.found.controls[self.switch.0 as usize].is_broken = true,
                Op::Discard => (self.found.can_end, self.found.has_effects) = (true, true),
                _ => {}
            }
        }
        self.depth -= 1;
        (self.region, self.open[region.0 as usize]) = (outer, false);
    }

    fn grow(&mut self, size: u64, depth: usize) {
        self.found.size = self.found.size.saturating_add(size);
        self.found.depth = self.found.depth.max(depth);
    }

    fn control(&mut self, op: Op, control: ControlId) {
        let (outer, first) = ((self.switch, self.is_continuing), self.found.assigned.len());
        self.found.resists_folding |= matches!(op, Op::Loop(_));
        if let Op::Switch(_) = op {
            self.switch = control;
        }
        for &region in &self.function.control(control).regions {
            self.region(region);
            self.is_continuing |= matches!(op, Op::Loop(_));
        }
        (self.switch, self.is_continuing) = outer;
        self.found.controls[control.0 as usize].assigned = (first, self.found.assigned.len());
    }

    fn access(&mut self, inst: &Inst) {
        let (module, function) = (self.module, self.function);
        let pointer = function.operand(inst, 0);
        let ty = module.type_of(function, pointer);
        let is_store = matches!(inst.op, Op::Store);
        if !matches!(ty.space(), Some(Space::Function)) {
            self.found.resists_folding = true;
            self.found.has_effects |= is_store
                || matches!(inst.op, Op::Load) && is_volatile(module, function.root(pointer));
            return;
        }
        let mut reach = Reach::Whole;
        if let Op::Access = inst.op {
            reach = Reach::Pinned;
            if let Some(position) = position(module, function.operand(inst, 1))
                && module.types.part_count(ty.pointee()).is_some_and(|count| position < count)
            {
                reach = Reach::Parts;
            }
        }
        if let Some(root) = self.touch(pointer, reach, is_store)
            && is_store
        {
            self.found.assigned.push(root);
            self.found.has_effects |= matches!(function.inst(root).op, Op::Parameter);
        }
    }

    /// Notes a use of the variable that `pointer` leads into, if it is one, and returns that.
    fn touch(&mut self, pointer: Value, reach: Reach, is_store: bool) -> Option<InstId> {
        let Value::Inst(root) = self.function.root(pointer) else { return None };
        let note = &mut self.found.notes.as_mut_slice()[root.0 as usize];
        if reach as u8 > note.reach as u8 {
            note.reach = reach;
        }
        // An `Access` is a use too, so a store that comes first is to the whole.
        let home = &mut self.homes[root.0 as usize];
        *home = match *home {
            UNSEEN if is_store => self.region.0,
            home if home < HOMELESS && self.open[home as usize] => home,
            _ => {
                note.is_scoped = false;
                HOMELESS
            }
        };
        Some(root)
    }

    fn call(&mut self, id: InstId, inst: &Inst, callee: &Survey) {
        let arguments = self.function.operands(inst);
        let is_stuck = self.is_continuing && callee.can_end;
        let depth = self.depth + callee.depth - 1;
        let is_inlined = match callee.policy {
            Policy::Required => true,
            _ if is_stuck || depth > INLINE_DEPTH || !self.is_inlining => false,
            Policy::Always => true,
            Policy::Small => self.is_worth_copying(callee, arguments),
            Policy::Never => false,
        };
        self.found.has_effects |= callee.has_effects;
        self.found.resists_folding |= callee.resists_folding || !is_inlined;
        if is_inlined {
            self.found.notes[id.0 as usize].is_inlined = true;
            self.found.can_end |= callee.can_end;
            self.grow(callee.size, depth);
            if self.found.largest_call.is_none_or(|largest| largest.1 < callee.size) {
                self.found.largest_call = Some((id, callee.size));
            }
            if is_stuck {
                self.found.stuck_call = Some(id);
            }
        }
        for (position, &argument) in arguments.iter().enumerate() {
            if self.module.type_of(self.function, argument).is_pointer() {
                let reach = if is_inlined { callee.parameters[position] } else { Reach::Pinned };
                if let Some(root) = self.touch(argument, reach, false) {
                    self.found.assigned.push(root);
                }
            }
        }
    }

    /// Some arguments pay for a larger callee: a constant may fold, and a variable become a value.
    fn is_worth_copying(&self, callee: &Survey, arguments: &[Value]) -> bool {
        let (mut size, mut folds) = (3, !callee.resists_folding);
        for &argument in arguments {
            folds &= matches!(argument, Value::Const(_));
            size += match argument {
                Value::Inst(id) if self.function.inst(id).ty.is_pointer() => 4,
                Value::Const(_) => 2,
                _ => 0,
            };
        }
        folds || callee.size <= size
    }
}

/// The value of an index, if it is known and could be in range.
pub fn position(module: &Module, index: Value) -> Option<u32> {
    let Value::Const(id) = index else { return None };
    match module.constants.get(id).kind {
        ConstantKind::Scalar(bits @ ..0x8000_0000) => Some(bits as u32),
        _ => None,
    }
}
