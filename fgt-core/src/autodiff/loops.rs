//! Loops. Reverse mode keeps on tapes what each pass begins with, and then runs each pass again,
//! last first, and walks backwards over it.
//!
//! If the passes may outnumber the tape's slots, the slots become a stack of checkpoints, and the
//! passes between two of them are run again as they are needed. That is right for any length.

use super::flat::{Loop, Memory, Step};
use super::sweep::{Mode, Replay, Sweep};
use super::variant::{USES_SUBGROUP, traits_of};
use super::writer::{Held, Writer};
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::ir::{BinaryOp, Hint, InstId, Op, Value};
use crate::types::{Array, Length, Scalar, Type};

/// The most scalars on the tapes of a loop of known length, and of one whose length the user expects.
const KNOWN_SCALARS: u64 = 4096;
const EXPECTED_SCALARS: u64 = 65536;
/// Any other loop has this many scalars of checkpoints, within these numbers of slots.
const CHECKPOINT_SCALARS: u64 = 1024;
const FEWEST_SLOTS: u64 = 8;
const MOST_SLOTS: u64 = 64;
/// The next order keeps whole stacks of checkpoints on its own tapes, so they are short.
const MOST_NESTED_SLOTS: u64 = 12;
/// Tapes of this many scalars can stay in registers, if the driver unrolls their loops. It is asked
/// to, up to this many instructions.
const REGISTER_SCALARS: u64 = 128;
const UNROLLED_INSTRUCTIONS: u64 = 2048;

/// What the copy of a loop leaves for the walk backwards.
#[derive(Clone)]
pub struct Record {
    count: Held,
    slots: u32,
    has_checkpoints: bool,
    hint: Option<Hint>,
    /// Variables with their tapes.
    state: Vec<(InstId, Value)>,
    /// Loads with theirs.
    loads: Vec<(InstId, Value)>,
    /// Variables with copies of what they held.
    overwritten: Vec<(InstId, Value)>,
}

impl Sweep<'_, '_> {
    pub fn copy_loop(&mut self, of: &Loop, mode: Mode) -> Fallible<()> {
        let memory = self.flat.memory(self.out.module, of);
        self.out.span = of.span;
        let bound = of.bound.map(|bound| self.out.u32(bound));
        let is_recorded = mode == Mode::Record && self.is_active(&of.order);
        let mut record = if is_recorded { Some(self.plan(of, &memory)?) } else { None };
        let is_counted = is_recorded && of.can_stop();
        let count = is_counted.then(|| self.out.cleared(Type::U32, self.out.depth()));
        let open = self.out.begin_loop(bound);
        if let Some(record) = &record {
            self.set_replays(record, Some((Replay::Write, open.pass)));
        }
        self.begin_pass(of, &memory, open.pass);
        let inner_mode = if mode == Mode::Tangents { mode } else { Mode::Plain };
        let rest = self.copy_head(of, inner_mode)?;
        if let Some(record) = &record {
            self.write_tapes(record, open.pass);
        }
        if let Some(count) = count {
            let so_far = self.out.with(BinaryOp::Add, open.pass, 1);
            self.out.store(count, so_far);
        }
        self.copy_steps(rest, inner_mode)?;
        self.out.end_scope();
        if of.has_jumps {
            let jump = self.value(Value::Inst(self.flat.jump));
            let jump = self.out.load(jump);
            let stops = self.out.with(BinaryOp::NotEqual, jump, 0);
            self.out.exit_if(stops, Op::Break);
        }
        self.out.end_loop(open, record.as_ref().map_or(of.hint, |it| it.hint), of.expected);
        if let Some(record) = &mut record
            && let Some(count) = count.map(|count| self.out.load(count)).or(bound)
        {
            record.count = self.out.hold(count);
            self.set_replays(record, None);
            self.records[of.number] = Some(record.clone());
        }
        Ok(())
    }

    /// Copies a body up to its last exit, with the exits. Gives the steps after that.
    fn copy_head<'l>(&mut self, of: &'l Loop, mode: Mode) -> Fallible<&'l [Step]> {
        let mut done = 0;
        for exit in &of.exits {
            self.copy_steps(&of.body.steps[done..exit.position], mode)?;
            (done, self.out.span) = (exit.position, of.span);
            let mut leaves = self.value(exit.condition);
            if !exit.leaves_if {
                leaves = self.out.not(leaves);
            }
            self.out.exit_if(leaves, Op::Break);
        }
        Ok(&of.body.steps[done..])
    }

    pub fn scalars(&self, id: InstId) -> u64 {
        self.out.module.types.facts(self.flat.function.inst(id).ty).scalars
    }

    /// Sizes and makes the tapes.
    fn plan(&mut self, of: &Loop, memory: &Memory) -> Fallible<Record> {
        let (mut whole, mut loads) = (memory.state.clone(), Vec::new());
        let all: u64 = whole.iter().map(|&id| self.scalars(id)).sum::<u64>().max(1);
        for (variable, sampled) in &memory.sampled {
            whole.retain(|other| other != variable);
            loads.extend_from_slice(sampled);
        }
        let needed: u64 = whole.iter().chain(&loads).map(|&id| self.scalars(id)).sum();
        let most = if of.bound.is_some_and(|it| it <= of.expected) {
            EXPECTED_SCALARS
        } else {
            KNOWN_SCALARS
        };
        let bound =
            of.bound.map(u64::from).filter(|&it| of.expected == 0 || it <= of.expected as u64);
        let (slots, has_checkpoints) = match bound {
            Some(bound) if bound <= FEWEST_SLOTS || bound * needed <= most => (bound, false),
            _ => {
                (whole, loads) = (memory.state.clone(), Vec::new());
                // A loop that is left by a jump may have one more pass, which only finds that it is over.
                let slots = match of.expected {
                    0 if self.out.is_nested => (CHECKPOINT_SCALARS / all).min(MOST_NESTED_SLOTS),
                    0 => (CHECKPOINT_SCALARS / all).min(MOST_SLOTS),
                    expected => (EXPECTED_SCALARS / all).min(expected as u64 + 1),
                };
                (slots.max(FEWEST_SLOTS), true)
            }
        };
        let fits_registers = !has_checkpoints && slots * needed <= REGISTER_SCALARS;
        let is_unrolled = fits_registers && self.is_small(of, slots);
        let hint = of.hint.or(is_unrolled.then_some(Hint::Unroll));
        let slots = slots as u32;
        let mut record = Record {
            count: self.out.hold(Value::Inst(InstId(0))),
            slots,
            has_checkpoints,
            hint,
            state: Vec::new(),
            loads: Vec::new(),
            overwritten: Vec::new(),
        };
        for (ids, tapes) in [(whole, &mut record.state), (loads, &mut record.loads)] {
            for id in ids {
                tapes.push((id, self.tape(self.flat.function.inst(id).ty.pointee(), slots)?));
            }
        }
        for &variable in &memory.overwritten {
            let place = self.value(Value::Inst(variable));
            let value = self.out.load(place);
            record.overwritten.push((variable, self.out.variable(value)));
        }
        Ok(record)
    }

    /// Whether the loop is little code when it is unrolled, on the way back too.
    fn is_small(&self, of: &Loop, passes: u64) -> bool {
        let is_simple = |&id: &InstId| {
            self.flat.home(id).depth == of.depth
                && !matches!(self.flat.function.inst(id).op, Op::Call(_))
        };
        !self.out.is_nested
            && !of.can_stop()
            && passes * of.order.len() as u64 <= UNROLLED_INSTRUCTIONS
            && self.flat.order[of.order.clone()].iter().all(is_simple)
    }

    fn tape(&mut self, element: Type, slots: u32) -> Fallible<Value> {
        let (array, at) =
            (Array { element, length: Length::Fixed(slots), stride: None }, self.out.span);
        let ty = self.out.module.types.array(array, at)?;
        // Clearing it tells the next order that the loops around carry nothing in it.
        Ok(if self.out.is_nested {
            self.out.cleared(ty, self.out.depth())
        } else {
            self.out.local(ty)
        })
    }

    fn write_tapes(&mut self, record: &Record, pass: Value) {
        if !record.has_checkpoints {
            return self.save_state(record, pass);
        }
        let (fits, outside) =
            (self.out.with(BinaryOp::Less, pass, record.slots as i128), self.out.enter());
        // Mesa 22 guesses a loop's length from an array that its counter indexes, and then goes wrong
        // in the passes after that.
        let last = self.out.u32(record.slots - 1);
        let slot = self.out.call("min", &[pass, last]);
        self.save_state(record, slot);
        self.out.leave_if(outside, fits);
    }

    fn set_replays(&mut self, record: &Record, replay: Option<(MakeReplay, Value)>) {
        for &(load, tape) in &record.loads {
            self.entry(load).replay = replay.map(|(make, pass)| make(tape, pass));
        }
    }

    fn save_state(&mut self, record: &Record, slot: Value) {
        for &(variable, tape) in &record.state {
            let (variable, place) =
                (self.value(Value::Inst(variable)), self.out.element(tape, slot));
            let value = self.out.load(variable);
            self.out.store(place, value);
        }
    }

    /// Gives new copies to the variables that the loop writes, with the state in `slot`.
    fn restore_state(&mut self, record: &Record, memory: &Memory, slot: Value) {
        for &variable in &memory.written {
            let ty = self.flat.function.inst(variable).ty.pointee();
            let copy = self.out.local(ty);
            // A call may be given it unwritten, and then the loops around would carry it.
            if self.is_small_variable(variable) {
                let zero = self.out.filled(ty, 0);
                self.out.store(copy, zero);
            }
            self.set(variable, copy);
        }
        for &(variable, tape) in &record.state {
            let (variable, place) =
                (self.value(Value::Inst(variable)), self.out.element(tape, slot));
            let value = self.out.load(place);
            self.out.store(variable, value);
        }
    }

    /// Begins the scope of the pass whose number is `pass`.
    fn begin_pass(&mut self, of: &Loop, memory: &Memory, pass: Value) {
        self.out.begin_scope();
        for &local in &memory.locals {
            self.renew(local);
        }
        for counter in &of.counters {
            let scalar = self.flat.function.inst(counter.id).ty.scalar().unwrap_or(Scalar::U32);
            let (start, passes) =
                (self.value(counter.start), self.out.cast(Op::Convert, pass, scalar));
            let distance = self.out.with(BinaryOp::Multiply, passes, counter.step);
            let value = self.out.binary(BinaryOp::Add, start, distance);
            self.set(counter.id, value);
        }
    }

    pub fn reverse_loop(&mut self, of: &Loop) -> Fallible<()> {
        let Some(mut record) = self.records[of.number].take() else { return Ok(()) };
        self.check_subgroups(of)?;
        let memory = self.flat.memory(self.out.module, of);
        let mut saved = Vec::new();
        for &variable in memory.written.iter().chain(&memory.overwritten) {
            saved.push((variable, self.entry(variable).value));
        }
        for &(variable, copy) in &record.overwritten {
            self.set(variable, copy);
        }
        self.out.span = of.span;
        let count = self.out.fetch(&mut record.count);
        let stack =
            if record.has_checkpoints { Some(self.begin_stack(&record, count)?) } else { None };
        let open = self.out.begin_loop(Some(count));
        let last = self.out.with(BinaryOp::Subtract, count, 1);
        let pass = self.out.binary(BinaryOp::Subtract, last, open.pass);
        let slot = match stack {
            Some(stack) => self.pop_checkpoint(of, &record, &memory, stack, pass)?,
            None => pass,
        };
        self.restore_state(&record, &memory, slot);
        self.set_replays(&record, Some((Replay::Read, pass)));
        self.begin_pass(of, &memory, pass);
        self.copy_steps(&of.body.steps, Mode::Record)?;
        self.reverse_block(&of.body)?;
        self.out.end_scope();
        self.out.end_loop(open, record.hint, of.expected);
        for (variable, value) in saved {
            self.entry(variable).value = value;
        }
        Ok(())
    }

    /// Invocations whose loops differ in length are not together in the same passes on the way back.
    fn check_subgroups(&self, of: &Loop) -> Fallible<()> {
        for &id in self.flat.order[of.order.clone()].iter().filter(|_| of.can_stop()) {
            let inst = self.flat.function.inst(id);
            let traits =
                traits_of(self.out.module, &self.flat.function, inst, &self.variants.traits);
            if traits & USES_SUBGROUP != 0 {
                return Err(error!(
                    NotDifferentiable,
                    inst.span, "a subgroup operation cannot be repeated in reverse mode"
                )
                .related(of.span, "invocations may leave this loop at different times")
                .help("move it out of the loop, or use `jvp`"));
            }
        }
        Ok(())
    }

    fn begin_stack(&mut self, record: &Record, count: Value) -> Fallible<Stack> {
        let overflows = self.out.with(BinaryOp::Greater, count, record.slots as i128);
        let (zero, one) = (self.out.u32(0), self.out.u32(1));
        let (height, passes) =
            (self.out.select(overflows, one, count), self.tape(Type::U32, record.slots)?);
        let first = self.out.element(passes, zero);
        self.out.store(first, zero);
        Ok(Stack { overflows, height: self.out.variable(height), passes })
    }

    /// Pushes checkpoints until the last is at `pass`, and pops that. Gives its slot.
    fn pop_checkpoint(
        &mut self,
        of: &Loop,
        record: &Record,
        memory: &Memory,
        stack: Stack,
        pass: Value,
    ) -> Fallible<Value> {
        use BinaryOp::{Add, GreaterEqual, Subtract};
        let out = &mut self.out;
        let (outside, filling) = (out.enter(), out.begin_loop(None));
        let height = out.load(stack.height);
        let top = out.with(Subtract, height, 1);
        let from = out.element(stack.passes, top);
        let from = out.load(from);
        let is_there = out.binary(GreaterEqual, from, pass);
        out.exit_if(is_there, Op::Break);

        let (distance, slots) = (out.binary(Subtract, pass, from), out.u32(record.slots));
        let free = out.binary(Subtract, slots, height);
        let stride = stride(out, distance, free);

        self.restore_state(record, memory, top);
        let advancing = self.out.begin_loop(Some(stride));
        let number = self.out.binary(Add, from, advancing.pass);
        self.begin_pass(of, memory, number);
        self.copy_steps(&of.body.steps, Mode::Plain)?;
        self.out.end_scope();
        self.out.end_loop(advancing, None, 0);
        self.save_state(record, height);

        let out = &mut self.out;
        let (place, reached) = (out.element(stack.passes, height), out.binary(Add, from, stride));
        out.store(place, reached);
        let higher = out.with(Add, height, 1);
        out.store(stack.height, higher);
        out.end_loop(filling, None, 0);
        out.leave_if(outside, stack.overflows);

        let height = out.load(stack.height);
        let top = out.with(Subtract, height, 1);
        out.store(stack.height, top);
        Ok(top)
    }
}

/// How many passes on the next checkpoint goes, with `free` slots for the next `distance` passes.
///
/// While they can hold every pass it is 1, and the last takes all that is left. In between, binomial
/// checkpointing with `r` repetitions takes `r / (free + r - 1)` of the excess. `r` is estimated from
/// the logarithm, which is within a quarter of the least work up to a million passes.
fn stride(out: &mut Writer, distance: Value, free: Value) -> Value {
    use BinaryOp::{Add, Divide, Multiply, Or, Remainder, Subtract};
    let held = out.call("min", &[distance, free]);
    let excess = out.binary(Subtract, distance, held);
    let positive = out.with(Or, excess, 1);
    let log = out.call("find_msb", &[positive]);
    let log = out.cast(Op::Bitcast, log, Scalar::U32);
    let (square, scale) = (out.binary(Multiply, log, log), out.with(Multiply, free, 3));
    let more = out.binary(Divide, square, scale);
    let (repetitions, sum) = (out.with(Add, more, 2), out.binary(Add, more, free));
    let parts = out.with(Add, sum, 1);
    // In two steps, since `excess * repetitions` may overflow.
    let [whole, rest] = [Divide, Remainder].map(|operator| {
        let part = out.binary(operator, excess, parts);
        out.binary(Multiply, part, repetitions)
    });
    let rest = out.binary(Divide, rest, parts);
    let share = out.binary(Add, whole, rest);
    out.with(Add, share, 1)
}

type MakeReplay = fn(Value, Value) -> Replay;

/// The checkpoints of a loop.
#[derive(Clone, Copy)]
struct Stack {
    /// Whether the loop had more passes than slots. If not, the tapes already hold them all.
    overflows: Value,
    /// A variable: how many slots are in use.
    height: Value,
    /// An array: the pass that each slot is at.
    passes: Value,
}
