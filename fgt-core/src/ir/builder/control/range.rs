//! Loops over a range of integers, whose index never wraps.

use super::{Builder, Frame, Kind, Rvalue, misuse};
use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::error;
use crate::ir::builder::Operator;
use crate::types::Number;

/// What `end_for` needs.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    index: Rvalue,
    step: Rvalue,
    /// Set if the index could wrap before it passes the end: the end, and whether it is included.
    guard: Option<(Rvalue, bool)>,
}

impl Builder {
    /// Opens the body of a loop from `start` to `end`, integers of one type, and returns its index.
    /// The step is 1 by default, and may be negative if it is known now. The index never wraps.
    pub fn begin_for(
        &mut self,
        start: Rvalue,
        end: Rvalue,
        inclusive: bool,
        step: Option<Rvalue>,
        at: Span,
    ) -> Fallible<Rvalue> {
        let (Some(scalar), true) =
            (start.ty.scalar(), start.ty.is_scalar() && start.ty.is_integer())
        else {
            return Err(error!(
                InvalidLoop,
                at,
                "a range needs integers, not {}",
                self.quote(start.ty)
            ));
        };
        self.expect(end, start.ty, at)?;
        let step = step.unwrap_or_else(|| self.filled(start.ty, Number::Int(1)));
        let stride = self.number(step).filter(|_| step.ty.is_integer()).map(Number::as_int);
        let (least, greatest) = scalar.range();
        match stride {
            Some(_) if !self.cursor.reachable => {}
            Some(0) => return Err(error!(InvalidLoop, at, "a step of 0 would never end the loop")),
            Some(stride) if stride.abs() > greatest => {
                return Err(self.out_of_range(start.ty, Number::Int(stride), at));
            }
            Some(_) => {}
            None => self.expect(step, start.ty, at)?,
        }
        // The furthest that an index can get from the end.
        let overshoot =
            stride.map(|stride| if inclusive { stride } else { stride - stride.signum() });
        let furthest = self.number(end).zip(overshoot).map(|(end, over)| end.as_int() + over);
        let never_wraps = overshoot == Some(0)
            || furthest.is_some_and(|index| least <= index && index <= greatest);
        let counter =
            Counter { index: start, step, guard: (!never_wraps).then_some((end, inclusive)) };
        let (index, in_range) = if never_wraps {
            let index = self.begin_loop(&[start], at)?[0];
            (index, self.is_before(index, end, inclusive, step, at)?)
        } else {
            let first = self.is_before(start, end, inclusive, step, at)?;
            let carried = self.begin_loop(&[start, first], at)?;
            (carried[0], carried[1])
        };
        if let Some(Frame { kind: Kind::Loop { counter: slot, .. }, .. }) = self.frames.last_mut() {
            *slot = Some(Counter { index, ..counter });
        }
        self.break_unless(in_range, at)?;
        Ok(index)
    }

    /// Closes a loop that `begin_for` opened.
    pub fn end_for(&mut self, at: Span) -> Fallible<()> {
        let Some(&Frame {
            kind: Kind::Loop { counter: Some(Counter { index, step, guard }), in_continuing, .. },
            ..
        }) = self.frames.last()
        else {
            return Err(misuse("`end_for` needs a loop that `begin_for` opened", at));
        };
        if !in_continuing {
            self.begin_continuing(at)?;
        }
        let amount = self.convert(step, index.ty, at)?;
        let next = self.binary(Operator::Add, index, amount, at)?;
        let Some((end, inclusive)) = guard else { return self.end_loop(&[next], at) };
        // An index that wrapped is no further on than the one before it.
        let advanced = self.is_before(index, next, false, step, at)?;
        let in_range = self.is_before(next, end, inclusive, step, at)?;
        let goes_on = self.binary(Operator::And, advanced, in_range, at)?;
        self.end_loop(&[next, goes_on], at)
    }

    /// Whether a loop that moves by `step` meets `first` before `second`.
    fn is_before(
        &mut self,
        first: Rvalue,
        second: Rvalue,
        or_equal: bool,
        step: Rvalue,
        at: Span,
    ) -> Fallible<Rvalue> {
        let operator = if or_equal { Operator::LessEqual } else { Operator::Less };
        let stride = self.number(step).map(Number::as_int);
        if stride.is_some_and(|stride| stride < 0) {
            return self.binary(operator, second, first, at);
        }
        let upwards = self.binary(operator, first, second, at)?;
        if stride.is_some() || !step.ty.is_signed() {
            return Ok(upwards);
        }
        let zero = self.filled(step.ty, Number::Int(0));
        let descends = self.binary(Operator::Less, step, zero, at)?;
        let downwards = self.binary(operator, second, first, at)?;
        self.select(descends, downwards, upwards, at)
    }
}
