//! Structured control flow. Each `begin_` opens a block that the matching `end_` closes.

mod range;
mod switch;

use self::range::Counter;
use super::{Builder, Cursor, Rvalue, Scope, misuse};
use crate::base::diagnostic::Fallible;
use crate::base::hash::HashIndex;
use crate::base::limit;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Control, ControlId, Hint, Op, Value};
use crate::types::{Number, Type};

/// An `if`, `switch` or loop that has begun and not ended.
pub(super) struct Frame {
    kind: Kind,
    control: ControlId,
    /// Where the cursor stood before it.
    outer: Cursor,
    /// Where its finished branches start in `Builder::branches`.
    first_branch: usize,
    /// Whether a `break` that can run leaves it.
    is_left: bool,
    /// Finds the cases of a `switch` by value.
    seen: HashIndex,
}

#[derive(Clone, Copy)]
enum Kind {
    /// With a known condition there is no instruction: the branch taken stands in the outer region.
    If { known: Option<bool>, in_else: bool },
    /// `default` is the position of that case's region.
    Switch { selector: Type, in_case: bool, default: Option<u32> },
    /// `header` is the block of its parameters.
    Loop { header: u32, in_continuing: bool, counter: Option<Counter> },
}

impl Builder {
    /// Opens the block that runs if `condition` holds. If that is known now, only the branch taken
    /// is kept.
    pub fn begin_if(&mut self, condition: Rvalue, at: Span) -> Fallible<()> {
        self.expect(condition, Type::BOOL, at)?;
        let known = if let Value::Const(_) = condition.value {
            self.number(condition).map(|n| n.as_int() != 0)
        } else {
            None
        };
        let kind = Kind::If { known, in_else: false };
        match known {
            Some(_) => self.push_frame(kind, ControlId(0), at)?,
            None => self.begin_control(kind, Op::If, &[condition], at)?,
        }
        self.begin_branch(known);
        Ok(())
    }

    /// Closes the first block of an `if`, and opens the other.
    pub fn begin_else(&mut self, at: Span) -> Fallible<()> {
        let Some(Frame { kind: Kind::If { known, in_else: in_else @ false }, .. }) =
            self.frames.last_mut()
        else {
            return Err(misuse("`begin_else` needs an open `if` that has no `else`", at));
        };
        *in_else = true;
        let taken = known.map(|known| !known);
        self.end_branch();
        self.begin_branch(taken);
        Ok(())
    }

    /// Closes an `if`.
    pub fn end_if(&mut self, at: Span) -> Fallible<()> {
        self.end_last_branch_of_if(at)?;
        self.join(&[], at).map(drop)
    }

    /// Closes an `if` that has a value: one from each of its blocks, of one type.
    pub fn end_if_with(&mut self, if_true: Rvalue, if_false: Rvalue, at: Span) -> Fallible<Rvalue> {
        self.end_last_branch_of_if(at)?;
        self.join(&[if_true, if_false], at).map(|result| result.unwrap_or(if_true))
    }

    /// `left && right`, where `right` writes the code that runs only if `left` holds.
    pub fn and_then(
        &mut self,
        left: Rvalue,
        right: &mut dyn FnMut(&mut Builder) -> Fallible<Rvalue>,
        at: Span,
    ) -> Fallible<Rvalue> {
        self.short_circuit(true, left, right, at)
    }

    /// `left || right`, where `right` writes the code that runs only if `left` does not hold.
    pub fn or_else(
        &mut self,
        left: Rvalue,
        right: &mut dyn FnMut(&mut Builder) -> Fallible<Rvalue>,
        at: Span,
    ) -> Fallible<Rvalue> {
        self.short_circuit(false, left, right, at)
    }

    fn short_circuit(
        &mut self,
        is_and: bool,
        left: Rvalue,
        right: &mut dyn FnMut(&mut Builder) -> Fallible<Rvalue>,
        at: Span,
    ) -> Fallible<Rvalue> {
        self.begin_short_circuit(is_and, left, at)?;
        let right = right(self);
        let result =
            self.end_short_circuit(is_and, *right.as_ref().unwrap_or(&left), Type::BOOL, at);
        right.and(result)
    }

    pub(crate) fn begin_short_circuit(
        &mut self,
        is_and: bool,
        left: Rvalue,
        at: Span,
    ) -> Fallible<()> {
        self.begin_if(left, at)?;
        if is_and { Ok(()) } else { self.begin_else(at) }
    }

    /// `ty` is `bool`, or in HLSL also a vector of those.
    pub(crate) fn end_short_circuit(
        &mut self,
        is_and: bool,
        right: Rvalue,
        ty: Type,
        at: Span,
    ) -> Fallible<Rvalue> {
        let decided = self.filled(ty, Number::Bool(!is_and));
        if is_and {
            self.end_if_with(right, decided, at)
        } else {
            self.end_if_with(decided, right, at)
        }
    }

    /// Opens the body of a loop that only `break_loop` or a return ends. Returns the values that
    /// the loop carries: `initial` in the first pass, then what `end_loop` is given.
    pub fn begin_loop(&mut self, initial: &[Rvalue], at: Span) -> Fallible<Vec<Rvalue>> {
        for value in initial {
            self.check_scope(value.scope, at)?;
            self.data_type(value.ty, "a loop's value", at)?;
        }
        let kind =
            Kind::Loop { header: self.open.len() as u32, in_continuing: false, counter: None };
        self.begin_control(kind, Op::Loop, initial, at)?;
        self.begin_branch(None);
        let mut carried = Vec::with_capacity(initial.len());
        for value in initial {
            let id = self.function.add_inst(Op::Parameter, value.ty, &[], at);
            self.function.region_mut(self.cursor.region).parameters.push(id);
            carried.push(self.rvalue(Value::Inst(id), value.ty));
        }
        self.open_block();
        Ok(carried)
    }

    /// Advises the driver about the innermost open loop.
    pub fn hint_loop(&mut self, hint: Hint, at: Span) -> Fallible<()> {
        let control = self.frames[self.innermost_loop("a hint", at)?].control;
        self.function.control_mut(control).hint = Some(hint);
        Ok(())
    }

    /// Says how many passes the innermost open loop should have at most. That only sizes the tape of
    /// a derivative: more are slower, and never wrong.
    pub fn set_max_iterations(&mut self, passes: u32, at: Span) -> Fallible<()> {
        let control = self.frames[self.innermost_loop("`max_iterations`", at)?].control;
        self.function.control_mut(control).expected_passes = passes;
        Ok(())
    }

    /// Closes a loop's body and opens the block that runs before each further pass, also after
    /// `continue_loop`. It sees the carried values but none of the body's, and nothing may leave it.
    pub fn begin_continuing(&mut self, at: Span) -> Fallible<()> {
        let Some(Frame { kind: Kind::Loop { in_continuing: false, .. }, .. }) = self.frames.last()
        else {
            return Err(misuse("`begin_continuing` needs an open loop body", at));
        };
        self.terminate(Op::Continue, &[], at)?;
        self.open[self.cursor.block as usize] = false;
        if let Some(Frame { kind: Kind::Loop { in_continuing, .. }, .. }) = self.frames.last_mut() {
            *in_continuing = true;
        }
        self.begin_branch(None);
        Ok(())
    }

    /// Closes a loop. `next` has the carried values for the next pass.
    pub fn end_loop(&mut self, next: &[Rvalue], at: Span) -> Fallible<()> {
        let Some(&Frame {
            kind: Kind::Loop { header, in_continuing, .. },
            control,
            outer,
            is_left,
            ..
        }) = self.frames.last()
        else {
            return Err(misuse("`end_loop` needs an open loop", at));
        };
        if !in_continuing {
            self.begin_continuing(at)?;
        }
        let carried = &self.function.region(self.function.control(control).regions[0]).parameters;
        if carried.len() != next.len() {
            return Err(misuse("`end_loop` needs a value for each that the loop carries", at));
        }
        for (position, &value) in next.iter().enumerate() {
            self.expect(value, self.function.inst(carried[position]).ty, at)?;
        }
        self.perform(Op::Repeat, Type::VOID, next, at)?;
        self.open[self.cursor.block as usize] = false;
        self.open[header as usize] = false;
        self.frames.pop();
        self.resume(outer, is_left, at)
    }

    /// Leaves the innermost loop unless `condition` holds: the test of a `while`.
    pub fn break_unless(&mut self, condition: Rvalue, at: Span) -> Fallible<()> {
        self.innermost_loop("`break`", at)?;
        self.begin_if(condition, at)?;
        self.begin_else(at)?;
        self.break_loop(at)?;
        self.end_if(at)
    }

    /// Leaves the innermost loop, also from inside a `switch`.
    pub fn break_loop(&mut self, at: Span) -> Fallible<()> {
        let target = self.innermost_loop("`break`", at)?;
        self.frames[target].is_left |= self.cursor.reachable;
        self.terminate(Op::Break, &[], at)
    }

    /// Goes on to the next pass of the innermost loop.
    pub fn continue_loop(&mut self, at: Span) -> Fallible<()> {
        self.innermost_loop("`continue`", at)?;
        self.terminate(Op::Continue, &[], at)
    }

    /// Leaves the innermost `switch`. No loop may stand between.
    pub fn break_switch(&mut self, at: Span) -> Fallible<()> {
        match self.frames.iter_mut().rfind(|frame| !matches!(frame.kind, Kind::If { .. })) {
            Some(Frame { kind: Kind::Switch { .. }, is_left, .. }) => {
                *is_left |= self.cursor.reachable
            }
            _ => return Err(error!(MisplacedJump, at, "there is no `switch` to leave here")),
        }
        self.terminate(Op::BreakSwitch, &[], at)
    }

    /// Drops the fragment and ends the invocation.
    pub fn discard(&mut self, at: Span) -> Fallible<()> {
        self.leave_function(Op::Discard, &[], at)
    }

    /// Converts the value of a branch that has ended, at its end. The last to end is 1 `back`.
    #[cfg(feature = "c-family")]
    pub(crate) fn convert_in_branch(
        &mut self,
        back: usize,
        value: Rvalue,
        ty: Type,
        at: Span,
    ) -> Fallible<Rvalue> {
        let branch = self.branches[self.branches.len() - back];
        let cursor = std::mem::replace(&mut self.cursor, branch);
        self.open[branch.block as usize] = true;
        let converted = self.convert(value, ty, at);
        (self.cursor, self.open[branch.block as usize]) = (cursor, false);
        converted
    }

    /// How many `if`s, `switch`es and loops are open.
    pub(crate) fn depth(&self) -> usize {
        self.frames.len()
    }

    /// Ends the region with a terminator that leaves every construct.
    pub(crate) fn leave_function(&mut self, op: Op, operands: &[Rvalue], at: Span) -> Fallible<()> {
        if self.is_in_continuing() {
            return Err(error!(
                MisplacedJump,
                at, "nothing may leave the continuing block of a loop"
            ));
        }
        self.terminate(op, operands, at)
    }

    fn is_in_continuing(&self) -> bool {
        self.frames.iter().any(|frame| matches!(frame.kind, Kind::Loop { in_continuing: true, .. }))
    }

    /// Ends the region. What follows in this block cannot run.
    fn terminate(&mut self, op: Op, operands: &[Rvalue], at: Span) -> Fallible<()> {
        self.perform(op, Type::VOID, operands, at)?;
        self.cursor = self.dead_end();
        Ok(())
    }

    fn dead_end(&mut self) -> Cursor {
        Cursor { region: self.function.add_region(), block: self.cursor.block, reachable: false }
    }

    pub(super) fn open_block(&mut self) {
        self.cursor.block = self.open.len() as u32;
        self.open.push(true);
    }

    fn innermost_loop(&self, what: &str, at: Span) -> Fallible<usize> {
        match self.frames.iter().rposition(|frame| matches!(frame.kind, Kind::Loop { .. })) {
            Some(target)
                if matches!(self.frames[target].kind, Kind::Loop { in_continuing: false, .. }) =>
            {
                Ok(target)
            }
            _ => Err(error!(MisplacedJump, at, "{what} outside the body of a loop")),
        }
    }

    fn begin_control(
        &mut self,
        kind: Kind,
        op: fn(ControlId) -> Op,
        operands: &[Rvalue],
        at: Span,
    ) -> Fallible<()> {
        let regions = Vec::with_capacity(2);
        let control = self.function.add_control(Control {
            regions,
            results: Vec::new(),
            cases: Vec::new(),
            hint: None,
            expected_passes: 0,
        });
        self.push_frame(kind, control, at)?;
        let result = self.perform(op(control), Type::VOID, operands, at);
        if result.is_err() {
            self.frames.pop();
        }
        result.map(drop)
    }

    fn push_frame(&mut self, kind: Kind, control: ControlId, at: Span) -> Fallible<()> {
        // One short, so that the test of a loop always has room.
        if self.frames.len() + matches!(kind, Kind::Loop { .. }) as usize >= limit::REGION_DEPTH {
            return Err(error!(
                NestingTooDeep,
                at,
                "control flow is nested more than {} deep",
                limit::REGION_DEPTH
            ));
        }
        let first_branch = self.branches.len();
        self.frames.push(Frame {
            kind,
            control,
            outer: self.cursor,
            first_branch,
            is_left: false,
            seen: HashIndex::default(),
        });
        Ok(())
    }

    /// Opens the next branch of the innermost frame. `taken` is whether it runs, if that is known.
    fn begin_branch(&mut self, taken: Option<bool>) {
        let Some(&Frame { control, outer, .. }) = self.frames.last() else { return };
        self.cursor = match taken {
            Some(true) => outer,
            Some(false) => self.dead_end(),
            None => Cursor { region: self.function.add_region(), ..outer },
        };
        if taken.is_none() {
            self.function.control_mut(control).regions.push(self.cursor.region);
        }
        self.open_block();
    }

    fn end_branch(&mut self) {
        self.open[self.cursor.block as usize] = false;
        self.branches.push(self.cursor);
    }

    fn end_last_branch_of_if(&mut self, at: Span) -> Fallible<()> {
        match self.frames.last() {
            Some(Frame { kind: Kind::If { in_else: true, .. }, .. }) => {}
            Some(Frame { kind: Kind::If { .. }, .. }) => self.begin_else(at)?,
            _ => return Err(misuse("`end_if` needs an open `if`", at)),
        }
        self.end_branch();
        Ok(())
    }

    /// Ends an `if` or `switch` whose branches have all ended. `values` has one for each, or none.
    /// If they do not fit, the construct still ends, without a value.
    fn join(&mut self, values: &[Rvalue], at: Span) -> Fallible<Option<Rvalue>> {
        let Some(frame) = self.frames.pop() else { return Ok(None) };
        let checked = self.check_branch_values(&frame, values, at);
        let values = if checked.is_ok() { values } else { &[] };
        let mut result = None;
        if let Kind::If { known: Some(condition), .. } = frame.kind {
            let taken = usize::from(!condition);
            self.cursor =
                Cursor { block: frame.outer.block, ..self.branches[frame.first_branch + taken] };
            result = values.get(taken).map(|value| self.rvalue(value.value, value.ty));
        } else {
            let mut is_left = frame.is_left;
            for position in 0..self.branches.len() - frame.first_branch {
                self.cursor = self.branches[frame.first_branch + position];
                is_left |= self.cursor.reachable;
                match values.get(position) {
                    // It was checked against its own block, which has since ended.
                    Some(value) => self.perform(
                        Op::Yield,
                        Type::VOID,
                        &[Rvalue { scope: Scope { block: 0, ..value.scope }, ..*value }],
                        at,
                    )?,
                    None => self.perform(Op::Yield, Type::VOID, &[], at)?,
                };
            }
            self.resume(frame.outer, is_left, at)?;
            if let [first, ..] = values {
                let id = self.function.add_inst(Op::Parameter, first.ty, &[], at);
                self.function.control_mut(frame.control).results.push(id);
                result = Some(self.rvalue(Value::Inst(id), first.ty));
            }
        }
        self.branches.truncate(frame.first_branch);
        checked.map(|()| result)
    }

    fn check_branch_values(&self, frame: &Frame, values: &[Rvalue], at: Span) -> Fallible<()> {
        let [first, ..] = values else { return Ok(()) };
        for (value, branch) in values.paired(&self.branches[frame.first_branch..]) {
            let block = if value.scope.block == branch.block { 0 } else { value.scope.block };
            self.expect(Rvalue { scope: Scope { block, ..value.scope }, ..*value }, first.ty, at)?;
        }
        if matches!(frame.kind, Kind::If { known: Some(_), .. }) {
            return Ok(());
        }
        self.data_type(first.ty, "a value chosen while the shader runs", at).map(drop)
    }

    /// Goes on after a construct; `is_left` is whether anything gets there.
    fn resume(&mut self, outer: Cursor, is_left: bool, at: Span) -> Fallible<()> {
        self.cursor = outer;
        // A continuing block must seem to reach its end, even through a loop that has none.
        if is_left || self.is_in_continuing() {
            Ok(())
        } else {
            self.terminate(Op::Unreachable, &[], at)
        }
    }
}
