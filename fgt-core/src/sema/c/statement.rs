//! The statements that both dialects add, other than `switch`.

use super::ast::{CExpr, CStatement, Loop};
use crate::base::source::Span;
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::{Checker, Outcome};

impl Checker<'_> {
    pub(in crate::sema) fn c_statement(
        &mut self,
        statement: &CStatement,
        span: Span,
    ) -> Outcome<()> {
        match statement {
            CStatement::Declaration(declaration) => self.local_declaration(declaration),
            #[cfg(feature = "hlsl")]
            CStatement::Hlsl(position) => self.hlsl_locals(*position),

            CStatement::Loop(header) => self.c_loop(header, span),
            CStatement::Switch { selector, cases } => self.switch(*selector, cases, span),
            CStatement::BreakSwitch => self.break_switch(span),
        }
    }

    /// Evaluates an expression that need not have a value.
    pub(in crate::sema) fn effects(&mut self, id: ExprId) -> Outcome<()> {
        in_hlsl!(self => self.hlsl_effects(id));
        let expr = self.expr(id);
        match &expr.kind {
            ExprKind::Call(..) => self.call(id).map(drop),
            ExprKind::C(CExpr::Comma(parts)) => {
                parts.iter().try_for_each(|&part| self.effects(part))
            }
            ExprKind::If(arms, otherwise) if let [(condition, value)] = arms[..] => {
                let holds = self.condition(condition);
                self.builder.begin_if(holds, expr.span)?;
                let first = self.effects(value);
                self.recover(first);
                self.builder.begin_else(expr.span)?;
                let second = self.effects(*otherwise);
                self.builder.end_if(expr.span)?;
                second
            }
            _ => self.operand(id).map(drop),
        }
    }

    fn c_loop(&mut self, header: &Loop, span: Span) -> Outcome<()> {
        // A `continue` in a `do` goes to the test, so the test's result is carried to the next pass.
        let tests_in_continuing = !header.tests_first && header.has_continue;
        let always = self.builder.bool(true);
        let carried =
            self.builder.begin_loop(&[always][..usize::from(tests_in_continuing)], span)?;
        if let Some(hint) = header.hint {
            self.builder.hint_loop(hint, span)?;
        }
        match (header.condition, carried.first()) {
            (_, Some(&goes_on)) => self.builder.break_unless(goes_on, span)?,
            (Some(condition), _) if header.tests_first => self.break_unless(condition)?,
            _ => {}
        }
        let outer = self.enter_block();
        let own = if header.shares_scope {
            std::mem::replace(&mut self.body.scope, outer)
        } else {
            self.body.scope
        };
        self.statements(&header.body.statements);
        self.body.scope = own;
        self.leave_block(outer);
        if let (Some(condition), false, false) =
            (header.condition, header.tests_first, header.has_continue)
        {
            self.break_unless(condition)?;
        }
        self.builder.begin_continuing(span)?;
        if let Some(step) = header.step {
            let stepped = self.effects(step);
            self.recover(stepped);
        }
        let next = header
            .condition
            .filter(|_| tests_in_continuing)
            .map(|condition| self.condition(condition));
        Ok(self.builder.end_loop(next.as_slice(), span)?)
    }

    fn break_unless(&mut self, condition: ExprId) -> Outcome<()> {
        let holds = self.condition(condition);
        Ok(self.builder.break_unless(holds, self.span(condition))?)
    }
}
