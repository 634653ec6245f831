//! C's `switch`, whose cases fall through, and its `break`.

use super::ast::{CStatement, Case};
use crate::base::mapped::Mapped;
use crate::base::sort::sort;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Lvalue, Operator, Rvalue};
use crate::sema::ast::{ExprId, Statement, StatementKind};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Number, Type};

/// A long `else if` chain is a `switch` in the IR, so a `break` in it takes two steps to leave the
/// user's `switch` around it.
#[derive(Clone, Copy)]
pub struct Escape {
    has_broken: Lvalue,
    is_used: bool,
}

impl Checker<'_> {
    /// Comes before such a chain, and returns what `end_escape` needs.
    pub(in crate::sema) fn begin_escape(&mut self, span: Span) -> Outcome<Option<Escape>> {
        let no = self.builder.bool(false);
        Ok(self
            .c
            .escape
            .replace(Escape { has_broken: self.builder.local(no, span)?, is_used: false }))
    }

    pub(in crate::sema) fn end_escape(&mut self, outer: Option<Escape>, span: Span) -> Outcome<()> {
        if let Some(Escape { has_broken, is_used: true }) =
            std::mem::replace(&mut self.c.escape, outer)
        {
            let has_broken = self.builder.load(has_broken, span)?;
            self.builder.begin_if(has_broken, span)?;
            self.break_switch(span)?;
            self.builder.end_if(span)?;
        }
        Ok(())
    }

    pub(super) fn break_switch(&mut self, span: Span) -> Outcome<()> {
        if let Some(escape) = &mut self.c.escape {
            escape.is_used = true;
            let yes = self.builder.bool(true);
            self.builder.store(escape.has_broken, yes, span)?;
        }
        Ok(self.builder.break_switch(span)?)
    }

    /// The IR's cases do not fall through. So cases that fall into one another become one, in which
    /// each part but the last runs if the selector is its own or an earlier part's.
    pub(super) fn switch(&mut self, expr: ExprId, cases: &[Case], span: Span) -> Outcome<()> {
        let labelled = self.switch_labels(expr, cases);
        let (selector, labels) = self.recover(labelled).unwrap_or_else(|| {
            self.body.has_bad_return = true;
            let mut labels = Vec::new();
            for position in 0..cases.len() as i64 {
                labels.push(vec![Some(position)]);
            }
            (self.builder.i32(0), labels)
        });
        self.builder.begin_switch(selector, span)?;
        let outer = self.enter_block();
        let outer_switch = std::mem::replace(
            &mut self.c.switch_depth,
            (cases.len() > 1).then_some(self.body.depth),
        );
        let (mut first, escape) = (0, self.c.escape.take());
        while first < cases.len() {
            let last = (first..cases.len())
                .find(|&at| ends_case(&cases[at].statements))
                .unwrap_or(cases.len() - 1);

            self.builder.begin_case(&values_of(&labels[first..=last]), cases[first].labels[0].1)?;
            let entered = self.entered_conditions(selector, &labels[first..=last], span)?;
            for (case, &entered) in cases[first..last].paired(&entered) {
                self.builder.begin_if(entered, span)?;
                self.statements(&case.statements);
                self.builder.end_if(span)?;
            }
            self.statements(&cases[last].statements);
            first = last + 1;
        }
        (self.c.switch_depth, self.c.escape) = (outer_switch, escape);
        self.leave_block(outer);
        Ok(self.builder.end_switch(span)?)
    }

    /// For each part of a run of cases but the last, whether control has entered the run by then.
    fn entered_conditions(
        &mut self,
        selector: Rvalue,
        parts: &[Vec<Option<i64>>],
        span: Span,
    ) -> Outcome<Vec<Rvalue>> {
        let default = parts.iter().position(|labels| labels.contains(&None)).unwrap_or(parts.len());
        let mut entered = vec![self.builder.bool(false); parts.len() - 1];
        // Before any default, the selector is one of the labels so far; from it on, none of those to come.
        let forwards =
            (0..default.min(entered.len())).map(|at| (at, at, Operator::Equal, Operator::Or));
        let backwards = (default..entered.len())
            .rev()
            .map(|at| (at, at + 1, Operator::NotEqual, Operator::And));
        let mut so_far: Option<(Operator, Rvalue)> = None;
        for (at, part, compare, join) in forwards.chain(backwards) {
            for &label in parts[part].iter().flatten() {
                let label = self.builder.filled(selector.ty, Number::Int(label.into()));
                let mut holds = self.builder.binary(compare, selector, label, span)?;
                if let Some((_, before)) = so_far.filter(|so_far| so_far.0 == join) {
                    holds = self.builder.binary(join, before, holds, span)?;
                }
                so_far = Some((join, holds));
                entered[at] = holds;
            }
        }
        Ok(entered)
    }

    /// A 32-bit selector, and the labels of each case; `None` is `default`.
    fn switch_labels(
        &mut self,
        expr: ExprId,
        cases: &[Case],
    ) -> Outcome<(Rvalue, Vec<Vec<Option<i64>>>)> {
        let (selector, span) = (self.value(expr)?, self.span(expr));
        let mut selector = self.as_selector(selector, span)?;
        match selector
            .ty
            .scalar()
            .filter(|_| selector.ty.is_scalar() && selector.ty.is_integer())
            .map(|scalar| scalar.bits())
        {
            Some(32) => {}
            Some(..32) => selector = self.builder.convert(selector, Type::I32, span)?,
            _ => {
                return fail(error!(
                    InvalidMatch,
                    span,
                    "`switch` needs an integer of up to 32 bits, not {}",
                    self.builder.quote(selector.ty)
                ));
            }
        }
        let (mut labels, mut seen) = (Vec::with_capacity(cases.len()), Vec::new());
        for case in cases {
            let mut values = Vec::with_capacity(case.labels.len());
            for &(label, at) in &case.labels {
                let value = match label {
                    Some(label) => Some(self.label_value(label, selector.ty)?),
                    None => None,
                };
                seen.push((value, at.start, at.end));
                values.push(value);
            }
            labels.push(values);
        }
        sort(&mut seen);
        if let Some(pair) = seen.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let [first, second] = [pair[0], pair[1]].map(|(_, start, end)| Span { start, end });
            return fail(
                error!(InvalidMatch, second, "this label stands twice in one `switch`")
                    .related(first, "first here"),
            );
        }
        Ok((selector, labels))
    }

    fn as_selector(&mut self, value: Rvalue, _span: Span) -> Outcome<Rvalue> {
        in_hlsl!(self => self.hlsl_selector(value, _span));
        Ok(value)
    }

    fn label_value(&mut self, label: ExprId, ty: Type) -> Outcome<i64> {
        let (constant, span) = (self.constant(label, None)?, self.span(label));
        let constant = self.value_of(constant, span).and_then(|it| self.as_selector(it, span))?;
        match (self.builder.number(constant), ty.scalar()) {
            (Some(number @ Number::Int(_)), Some(scalar)) => {
                Ok(scalar.decode(scalar.encode(number)).as_int() as i64)
            }
            _ => fail(error!(
                NotConstant,
                span, "a label must be an integer that is known when the shader is compiled"
            )),
        }
    }
}

/// Whether control surely does not run off the end of these statements.
fn ends_case(statements: &[Statement]) -> bool {
    match statements.last().map(|last| &last.kind) {
        Some(
            StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Return(_)
            | StatementKind::Discard,
        ) => true,
        Some(StatementKind::C(statement)) => matches!(**statement, CStatement::BreakSwitch),
        Some(StatementKind::Block(block)) => ends_case(&block.statements),
        Some(StatementKind::If { arms, otherwise: Some(otherwise) }) => {
            arms.iter().all(|arm| ends_case(&arm.1.statements)) && ends_case(&otherwise.statements)
        }
        _ => false,
    }
}

/// The values of these cases' labels, or none if one is `default`.
fn values_of(cases: &[Vec<Option<i64>>]) -> Vec<i64> {
    let mut values = Vec::new();
    for labels in cases {
        for label in labels {
            let Some(value) = label else { return Vec::new() };
            values.push(*value);
        }
    }
    values
}
