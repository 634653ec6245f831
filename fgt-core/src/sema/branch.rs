//! `if`, as a statement and as an expression, and `match`.

use super::ast::{Block, ExprId, ExprKind, MatchArm, Operator};
use super::literal::{Literal, Operation};
use super::scope::Meaning;
use super::{Checker, Operand, Outcome, REPORTED, fail};
use crate::base::limit::MEMBERS;
use crate::base::mapped::Mapped;
use crate::base::sort::sort;
use crate::base::source::Span;
use crate::error;
use crate::ir::Rvalue;
use crate::types::{Number, Type};

/// Each `else if` nests one deeper in the IR. A chain that would pass this depth is written flat,
/// as `if`s that leave a `switch` of one case, so that any length fits the stack and SPIR-V's limit.
const DEEPEST_CHAIN: usize = 32;

impl Checker<'_> {
    /// A `bool`. After an error it is one that says nothing about which code can run.
    pub(super) fn condition(&mut self, expr: ExprId) -> Rvalue {
        let condition = self.typed(expr, Type::BOOL);
        self.recover(condition).unwrap_or_else(|| {
            self.body.has_bad_return = true;
            self.builder.bool(false)
        })
    }

    fn is_long(&self, arms: usize) -> bool {
        arms > 1 && self.builder.depth() + arms > DEEPEST_CHAIN
    }

    pub(super) fn if_statement(
        &mut self,
        arms: &[(ExprId, Block)],
        otherwise: Option<&Block>,
        span: Span,
    ) -> Outcome<()> {
        let is_flat = self.is_long(arms.len());
        #[cfg(feature = "c-family")]
        let escape = if is_flat && self.is_c() { Some(self.begin_escape(span)?) } else { None };
        if is_flat {
            self.begin_flat_chain(span)?;
        }
        for (condition, body) in arms {
            let (holds, at) = (self.condition(*condition), self.span(*condition));
            self.builder.begin_if(holds, at)?;
            self.block(body);
            if is_flat {
                self.builder.break_switch(at)?;
                self.builder.end_if(at)?;
            } else {
                self.builder.begin_else(at)?;
            }
        }
        if let Some(body) = otherwise {
            self.block(body);
        }
        if is_flat {
            self.builder.end_switch(span)?;
            #[cfg(feature = "c-family")]
            if let Some(outer) = escape {
                self.end_escape(outer, span)?;
            }
            return Ok(());
        }
        for _ in arms {
            self.builder.end_if(span)?;
        }
        Ok(())
    }

    fn begin_flat_chain(&mut self, span: Span) -> Outcome<()> {
        let zero = self.builder.u32(0);
        self.builder.begin_switch(zero, span)?;
        Ok(self.builder.begin_case(&[], span)?)
    }

    /// `hint` is the type that the context needs, for arms that are all literals.
    pub(super) fn if_expression(
        &mut self,
        arms: &[(ExprId, ExprId)],
        otherwise: ExprId,
        hint: Option<Type>,
        span: Span,
    ) -> Outcome<Operand> {
        let is_trivial =
            arms.len() == 1 && self.is_plain_literal(arms[0].1) && self.is_plain_literal(otherwise);
        if self.builder.constants_only || is_trivial {
            return self.select_chain(arms, otherwise, span);
        }
        let is_flat = self.is_long(arms.len());
        let live = if is_flat { self.begin_switch_on_arm(arms, span)? } else { Vec::new() };
        let mut values = Vec::with_capacity(arms.len() + 1);
        for (position, &(condition, value)) in arms.iter().enumerate() {
            if is_flat {
                self.builder.begin_case(&[position as i64], span)?;
            } else {
                let holds = self.condition(condition);
                self.builder.begin_if(holds, span)?;
            }
            values.push(self.arm(value, hint, !is_flat || live[position]));
            if !is_flat {
                self.builder.begin_else(span)?;
            }
        }
        if is_flat {
            self.builder.begin_case(&[], span)?;
        }
        values.push(self.arm(otherwise, hint, !is_flat || live[arms.len()]));
        #[cfg(feature = "c-family")]
        if self.is_c() {
            self.convert_arms(&mut values);
        }
        let values = self.unify(&values, hint);
        // Whatever went wrong, every block that was opened is closed.
        let (values, mut result) = match values {
            Ok(values) => (values, Ok(None)),
            Err(failure) => (Vec::new(), Err(failure)),
        };
        if is_flat {
            result = result.and(self.builder.end_switch_with(&values, span).map_err(Into::into));
        } else {
            result = result.map(|_| values.last().copied());
            for position in (0..arms.len()).rev() {
                match result {
                    Ok(Some(rest)) => {
                        result = self
                            .builder
                            .end_if_with(values[position], rest, span)
                            .map(Some)
                            .map_err(Into::into)
                    }
                    _ => self.builder.end_if(span)?,
                }
            }
        }
        result?.map(Operand::Value).ok_or(REPORTED)
    }

    /// Finds which arm is taken with a flat chain, and begins a `switch` on its position. Returns
    /// whether each arm, and last the `else`, can be taken at all.
    fn begin_switch_on_arm(&mut self, arms: &[(ExprId, ExprId)], span: Span) -> Outcome<Vec<bool>> {
        if arms.len() > MEMBERS {
            return fail(
                error!(InputTooLarge, span, "this `if` has more than {MEMBERS} arms")
                    .help("assign a variable in each arm of an `if` statement"),
            );
        }
        let (last, mut live) = (self.builder.u32(arms.len() as u32), Vec::new());
        let taken = self.builder.local(last, span)?;
        self.begin_flat_chain(span)?;
        for (position, &(condition, _)) in arms.iter().enumerate() {
            let (holds, position) = (self.condition(condition), self.builder.u32(position as u32));
            self.builder.begin_if(holds, span)?;
            live.push(self.builder.is_reachable());
            self.builder.store(taken, position, span)?;
            self.builder.break_switch(span)?;
            self.builder.end_if(span)?;
        }
        live.push(self.builder.is_reachable());
        self.builder.end_switch(span)?;
        let taken = self.builder.load(taken, span)?;
        self.builder.begin_switch(taken, span)?;
        Ok(live)
    }

    /// The value of an arm. What must be computed is computed now, inside the arm's block.
    /// Unless it `is_live` it is only checked, and a zero stands for it.
    fn arm(&mut self, expr: ExprId, hint: Option<Type>, is_live: bool) -> Option<(Operand, Span)> {
        let span = self.span(expr);
        if !is_live {
            return self.dead_arm(expr, hint);
        }
        let value = self.hinted(expr, hint).and_then(|operand| match operand {
            Operand::Literal(literal) if self.is_constant(literal) => Ok(operand),
            Operand::Literal(literal)
                if let Some(ty) = hint.filter(|&ty| self.suits(literal, ty)) =>
            {
                self.coerce(operand, ty, span).map(Operand::Value)
            }
            _ => self.value_of(operand, span).map(Operand::Value),
        });
        Some((self.recover(value)?, span))
    }

    fn dead_arm(&mut self, expr: ExprId, hint: Option<Type>) -> Option<(Operand, Span)> {
        let span = self.span(expr);
        let checked = self
            .only_if(false, span, &mut |this| Ok(this.arm(expr, hint, true).ok_or(REPORTED)?.0));
        let zero = checked.and_then(|operand| match operand.ty() {
            Some(ty) => Ok(Operand::Value(self.builder.zero(ty, span)?)),
            None => Ok(operand),
        });
        Some((self.recover(zero)?, span))
    }

    /// Gives the arms one type: that of the first that has one, else what the literals suit.
    fn unify(
        &mut self,
        arms: &[Option<(Operand, Span)>],
        hint: Option<Type>,
    ) -> Outcome<Vec<Rvalue>> {
        let (mut typed, mut widest, mut hint) = (None, None, hint);
        for arm in arms {
            match arm.ok_or(REPORTED)? {
                (Operand::Literal(literal), span) => {
                    hint = hint.filter(|&ty| self.suits(literal, ty));
                    if widest.is_none() || self.is_float(literal) {
                        widest = Some((literal, span));
                    }
                }
                (operand, span) => {
                    typed = match (typed, operand.ty()) {
                        (Some((first, reason)), Some(next)) => {
                            Some((self.common_type(first, next), reason))
                        }
                        (_, first) => first.zip(Some(span)),
                    }
                }
            }
        }
        let (ty, reason) = match (typed, hint, widest) {
            (Some(typed), ..) => typed,
            (None, Some(ty), _) => (ty, Span::NONE),
            (None, None, Some((literal, span))) => (self.default_type(literal, span)?, Span::NONE),
            _ => return Err(REPORTED),
        };
        let mut values = Vec::with_capacity(arms.len());
        for arm in arms {
            let Some((operand, span)) = *arm else { continue };
            let value = self.coerce(operand, ty, span);
            values.push(value.map_err(|failure| {
                super::Failed(
                    failure.0.map(|error| {
                        error.related(reason, "the arms must all have this one's type")
                    }),
                )
            })?);
        }
        Ok(values)
    }

    /// The type that two arms of these types should both have.
    fn common_type(&self, first: Type, _second: Type) -> Type {
        in_c_family!(self => super::c::common_scalar(first, _second).map_or(first, |scalar| first.with_scalar(scalar)));
        first
    }

    fn is_plain_literal(&self, expr: ExprId) -> bool {
        match self.expr(expr).kind {
            ExprKind::Int(_, None) | ExprKind::Float(_, None) => true,
            ExprKind::Negate(inner) => self.is_plain_literal(inner),
            ExprKind::Name(name) => self.find(name.symbol).is_some_and(|at| {
                matches!(
                    self.bindings[at as usize].meaning,
                    Meaning::Operand(Operand::Literal(Literal::Int(..) | Literal::Float(_)))
                )
            }),
            _ => false,
        }
    }

    /// An `if` whose arms run no code, so that it needs no branches and its literals stay untyped.
    fn select_chain(
        &mut self,
        arms: &[(ExprId, ExprId)],
        otherwise: ExprId,
        span: Span,
    ) -> Outcome<Operand> {
        let (mut choices, mut is_decided) = (Vec::new(), false);
        for &(condition, value) in arms {
            let holds = self.only_if(!is_decided, span, &mut |this| {
                this.typed(condition, Type::BOOL).map(Operand::Value)
            })?;
            let holds = self.value_of(holds, span)?;
            let known = self.builder.number(holds).map(|number| number.as_int() != 0);
            let value = self.only_if(!is_decided && known != Some(false), span, &mut |this| {
                this.loaded(value)
            })?;
            choices.push((holds, value));
            is_decided |= known == Some(true);
        }
        let mut result = self.only_if(!is_decided, span, &mut |this| this.loaded(otherwise))?;
        for (holds, value) in choices.into_iter().rev() {
            result = self.choose(holds, value, result, span)?;
        }
        Ok(result)
    }

    /// Evaluates something, which counts as code that cannot run unless it `is_live`.
    fn only_if(
        &mut self,
        is_live: bool,
        span: Span,
        evaluate: &mut dyn FnMut(&mut Self) -> Outcome<Operand>,
    ) -> Outcome<Operand> {
        if is_live {
            return evaluate(self);
        }
        let never = self.builder.bool(false);
        self.builder.begin_if(never, span)?;
        let operand = evaluate(self);
        self.builder.end_if(span)?;
        operand
    }

    /// One of two operands that have both been evaluated.
    pub(super) fn choose(
        &mut self,
        condition: Rvalue,
        if_true: Operand,
        if_false: Operand,
        span: Span,
    ) -> Outcome<Operand> {
        let known = self.builder.number(condition).map(|number| number.as_int() != 0);
        let ty = match (if_true, if_false) {
            (Operand::Literal(first), Operand::Literal(second)) => {
                let taken = known.map(|known| if known { first } else { second });
                return Ok(match taken {
                    Some(taken @ Literal::Int(..))
                        if self.is_float(first) || self.is_float(second) =>
                    {
                        Operand::Literal(Literal::Float(self.float_value(taken)?))
                    }
                    Some(taken) => Operand::Literal(taken),
                    None => self.defer(Operation::Select(condition, first, second), span)?,
                });
            }
            _ => match (if_true.ty(), if_false.ty()) {
                (Some(first), Some(second)) => self.common_type(first, second),
                (first, second) => first.or(second).unwrap_or(Type::VOID),
            },
        };
        let (if_true, if_false) =
            (self.coerce(if_true, ty, span)?, self.coerce(if_false, ty, span)?);
        Ok(Operand::Value(match known {
            Some(true) => if_true,
            Some(false) => if_false,
            None => self.builder.select(condition, if_true, if_false, span)?,
        }))
    }

    /// `left && right` or `left || right`.
    pub(super) fn short_circuit(
        &mut self,
        operator: Operator,
        left: Rvalue,
        right: ExprId,
        span: Span,
    ) -> Outcome<Operand> {
        if self.builder.constants_only && self.builder.known(left).is_none() {
            let right = self.typed(right, Type::BOOL)?;
            return Ok(Operand::Value(self.builder.binary(operator, left, right, span)?));
        }
        let is_and = operator == Operator::And;
        self.builder.begin_short_circuit(is_and, left, span)?;
        let right = self.right_condition(right);
        let value = *right.as_ref().unwrap_or(&left);
        let result = self.builder.end_short_circuit(is_and, value, value.ty, span);
        right?;
        Ok(Operand::Value(result?))
    }

    /// Before HLSL 2021 the right side of `&&` or `||` could be a vector, and then so is the result.
    #[inline(always)]
    fn right_condition(&mut self, expr: ExprId) -> Outcome<Rvalue> {
        in_hlsl!(self => self.hlsl_condition(expr));
        self.typed(expr, Type::BOOL)
    }

    pub(super) fn match_statement(&mut self, selector: ExprId, arms: &[MatchArm]) -> Outcome<()> {
        let span = self.span(selector);
        let cases = self.match_cases(selector, arms);
        // After an error the arms are still checked, each under a number of its own.
        let (selector, cases) = self.recover(cases).unwrap_or_else(|| {
            self.body.has_bad_return = true;
            let mut cases = Vec::new();
            for position in 0..arms.len() as i64 {
                cases.push(vec![position]);
            }
            (self.builder.u32(0), cases)
        });
        self.builder.begin_switch(selector, span)?;
        for (arm, values) in arms.paired(&cases) {
            self.builder.begin_case(values, arm.patterns_span)?;
            self.block(&arm.body);
        }
        Ok(self.builder.end_switch(span)?)
    }

    /// A 32-bit selector, and its values for each arm.
    fn match_cases(&mut self, expr: ExprId, arms: &[MatchArm]) -> Outcome<(Rvalue, Vec<Vec<i64>>)> {
        let (selector, span) = (self.value(expr)?, self.span(expr));
        let (Some(scalar), true) =
            (selector.ty.scalar(), selector.ty.is_scalar() && selector.ty.is_integer())
        else {
            return fail(error!(
                InvalidMatch,
                span,
                "`match` needs an integer, not {}",
                self.builder.quote(selector.ty)
            ));
        };
        let is_wide = scalar.bits() == 64;
        let mut narrow = match scalar.bits() {
            64 => self.builder.i32(-1),
            32 => selector,
            _ => self.builder.convert(selector, Type::I32, span)?,
        };
        // Each value above its pattern's expression, so that sorting brings equal ones together.
        let (mut cases, mut seen) = (Vec::new(), Vec::new());
        for (position, arm) in arms.iter().enumerate() {
            if let (true, Some(next)) = (arm.patterns.is_empty(), arms.get(position + 1)) {
                return fail(
                    error!(InvalidMatch, next.patterns_span, "this arm can never be taken")
                        .related(arm.patterns_span, "this one takes every value"),
                );
            }
            let mut values = Vec::new();
            for &pattern in &arm.patterns {
                let constant = self.constant(pattern, Some(selector.ty))?;
                let constant = self.value_of(constant, self.span(pattern))?;
                let Some(Number::Int(value)) = self.builder.number(constant) else {
                    return fail(
                        error!(
                            NotConstant,
                            self.span(pattern),
                            "a specialization constant cannot be a pattern"
                        )
                        .help("compare with `if`"),
                    );
                };
                if is_wide {
                    let (equal, number) = (
                        self.builder.binary(Operator::Equal, selector, constant, span)?,
                        self.builder.i32(seen.len() as i32),
                    );
                    narrow = self.builder.select(equal, number, narrow, span)?;
                }
                values.push(if is_wide { seen.len() as i64 } else { value as i64 });
                seen.push((value as u128) << 32 | pattern.0 as u128);
            }
            cases.push(values);
        }
        sort(&mut seen);
        if let Some(pair) = seen.windows(2).find(|pair| pair[0] >> 32 == pair[1] >> 32) {
            let [first, second] = [pair[0], pair[1]].map(|key| self.span(ExprId(key as u32)));
            return fail(
                error!(InvalidMatch, second, "this value is matched twice")
                    .related(first, "first matched here"),
            );
        }
        Ok((narrow, cases))
    }
}
