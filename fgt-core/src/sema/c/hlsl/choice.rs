//! Terms that are chosen when the shader runs, though SPIR-V needs each to be written out.

use super::Term;
use crate::base::source::Span;
use crate::ir::{Lvalue, Operator, Rvalue};
use crate::sema::{Checker, Outcome, REPORTED};

/// One of several terms of one type: the one whose number is `which`, or else the last.
#[derive(Clone)]
pub(super) struct Choice {
    pub which: Rvalue,
    pub cases: Vec<(u32, Term)>,
}

type CaseWork<'w, 'a> = &'w mut dyn FnMut(&mut Checker<'a>, Term) -> Outcome<Term>;

impl<'a> Checker<'a> {
    pub(super) fn add_choice(&mut self, choice: Choice) -> u32 {
        self.hlsl.choices.push(choice);
        self.hlsl.choices.len() as u32 - 1
    }

    /// The choice among what `work`, which has no effect, makes of each case.
    pub(super) fn map_choice(
        &mut self,
        choice: u32,
        span: Span,
        work: CaseWork<'_, 'a>,
    ) -> Outcome<Term> {
        let mut choice = self.hlsl.choices[choice as usize].clone();
        self.spend(choice.cases.len(), span)?;
        for case in &mut choice.cases {
            case.1 = work(self, case.1)?;
        }
        Ok(Term::Choice(self.add_choice(choice)))
    }

    /// Does `work` on the case that is chosen, and gives its value if it has one.
    pub(super) fn with_chosen(
        &mut self,
        choice: u32,
        span: Span,
        work: CaseWork<'_, 'a>,
    ) -> Outcome<Term> {
        let (Choice { which, cases }, mut result) =
            (self.hlsl.choices[choice as usize].clone(), None::<Lvalue>);
        self.spend(4 * cases.len(), span)?;
        self.builder.begin_switch(which, span)?;
        let done = cases.iter().enumerate().try_for_each(|(position, &(number, case))| {
            self.builder
                .begin_case(&[number.into()][..usize::from(position + 1 < cases.len())], span)?;
            let value = match work(self, case)? {
                Term::Void => return Outcome::Ok(()),
                term => self.fetch(term, span)?,
            };
            if result.is_none() {
                result = Some(self.builder.function_variable(value.ty, span)?);
            }
            Ok(self.builder.store(result.ok_or(REPORTED)?, value, span)?)
        });
        self.builder.end_switch(span)?;
        done?;
        result.map_or(Ok(Term::Void), |place| self.settled(Term::Place(place), span))
    }

    /// Does `work`, which has no effect, on every case, and gives the value of the chosen one. Unlike
    /// inside a `switch`, it can take derivatives.
    pub(super) fn with_each(
        &mut self,
        choice: u32,
        span: Span,
        work: CaseWork<'_, 'a>,
    ) -> Outcome<Term> {
        let (Choice { which, cases }, mut result) =
            (self.hlsl.choices[choice as usize].clone(), None);
        self.spend(4 * cases.len(), span)?;
        for &(number, mut case) in cases.iter().rev() {
            let is_chosen =
                Term::Value(self.calculate(which, Operator::Equal, Term::number(number), span)?);
            // An index may be out of bounds in the arrays that are not chosen.
            if let Term::Object(_, Some(index)) = &mut case {
                let safe = self.pick(is_chosen, Term::Value(*index), Term::number(0), span)?;
                *index = self.fetch(safe, span)?;
            }
            let value = work(self, case)?;
            result =
                Some(result.map_or(Ok(value), |rest| self.pick(is_chosen, value, rest, span))?);
        }
        result.ok_or(REPORTED)
    }
}
