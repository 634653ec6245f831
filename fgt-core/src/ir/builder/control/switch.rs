//! `switch` and its cases.

use super::{Builder, Frame, Kind, Rvalue, misuse};
use crate::base::diagnostic::Fallible;
use crate::base::hash::mix;
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::ir::Op;
use crate::types::{Scalar, Type};

impl Builder {
    /// Begins a `switch` on an `i32` or `u32`. Cases do not fall through.
    pub fn begin_switch(&mut self, selector: Rvalue, at: Span) -> Fallible<()> {
        if selector.ty != Type::I32 {
            self.expect(selector, Type::U32, at)?;
        }
        let kind = Kind::Switch { selector: selector.ty, in_case: false, default: None };
        self.begin_control(kind, Op::Switch, &[selector], at)?;
        // Nothing can run between here and the first case.
        self.cursor = self.dead_end();
        self.open_block();
        Ok(())
    }

    /// Opens the block for these values of the selector, closing the case before. With no values it
    /// is the default.
    pub fn begin_case(&mut self, values: &[i64], at: Span) -> Fallible<()> {
        let Some(Frame {
            kind: Kind::Switch { selector, in_case, default }, control, seen, ..
        }) = self.frames.last_mut()
        else {
            return Err(misuse("`begin_case` needs an open `switch`", at));
        };
        let (least, greatest) = selector.scalar().map_or((0, 0), Scalar::range);
        if values.iter().any(|&value| !(least..=greatest).contains(&(value as i128))) {
            return Err(error!(
                LiteralOutOfRange,
                at, "a case does not fit in the selector's type"
            ));
        }
        let control = self.function.control_mut(*control);
        let (position, before) = (control.regions.len() as u32, control.cases.len());
        if before + values.len() > limit::MEMBERS {
            return Err(error!(
                InputTooLarge,
                at,
                "this is past the limit of {} cases",
                limit::MEMBERS
            ));
        }
        let mut repeats = values.is_empty() && default.is_some();
        for &value in values {
            let (value, hash) = (value as u32, mix(8, value as u64));
            repeats |= seen
                .find(hash, |at| control.cases.get(at as usize).is_some_and(|case| case.0 == value))
                .is_some();
            seen.insert(hash, control.cases.len() as u32);
            control.cases.push((value, position));
        }
        if repeats {
            control.cases.truncate(before);
            return Err(error!(InvalidMatch, at, "this `switch` already has this case"));
        }
        if values.is_empty() {
            *default = Some(position);
        }
        match std::mem::replace(in_case, true) {
            true => self.end_branch(),
            false => self.open[self.cursor.block as usize] = false,
        }
        self.begin_branch(None);
        Ok(())
    }

    /// Closes a `switch`.
    pub fn end_switch(&mut self, at: Span) -> Fallible<()> {
        self.end_switch_with(&[], at).map(drop)
    }

    /// Closes a `switch` that has a value from each of its blocks, or no value at all.
    pub(crate) fn end_switch_with(
        &mut self,
        values: &[Rvalue],
        at: Span,
    ) -> Fallible<Option<Rvalue>> {
        let Some(&Frame { kind: Kind::Switch { default, .. }, control, .. }) = self.frames.last()
        else {
            return Err(misuse("`end_switch` needs an open `switch`", at));
        };
        if default.is_none() {
            self.begin_case(&[], at)?;
        }
        self.end_branch();
        // The IR has the default last.
        if let Some(default) = default {
            let control = self.function.control_mut(control);
            let region = control.regions.remove(default as usize);
            control.regions.push(region);
            for case in control.cases.iter_mut().filter(|case| case.1 > default) {
                case.1 -= 1;
            }
        }
        self.join(values, at)
    }
}
