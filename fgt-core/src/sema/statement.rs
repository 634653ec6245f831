//! Statements, other than the branching ones.

use super::ast::{
    Block, ExprId, ExprKind, ForLoop, ItemKind, Modifier, Name, Operator, Statement, StatementKind,
    TypeExpr,
};
use super::literal::Literal;
use super::scope::{Meaning, Origin};
use super::{Checker, Failed, Operand, Outcome, REPORTED, fail};
use crate::base::source::Span;
use crate::error;
use crate::ir::{Hint, Lvalue, Rvalue};
use crate::types::{Type, TypeKind};

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        let outer = self.enter_block();
        self.statements(&block.statements);
        self.leave_block(outer);
    }

    /// Opens a scope, and returns what `leave_block` needs.
    pub(super) fn enter_block(&mut self) -> usize {
        self.body.depth += 1;
        std::mem::replace(&mut self.body.scope, self.bindings.len())
    }

    pub(super) fn leave_block(&mut self, outer: usize) {
        self.leave_scope(self.body.scope);
        (self.body.scope, self.body.depth) = (outer, self.body.depth - 1);
    }

    pub(super) fn statements(&mut self, mut statements: &[Statement]) {
        use StatementKind::*;
        while let [statement, rest @ ..] = statements {
            if let Err(failure) = self.statement(statement) {
                self.body.has_bad_return |=
                    matches!(statement.kind, Return(_) | If { .. } | Match { .. } | While { .. });
                self.report(failure);
            }
            match (&statement.kind, rest) {
                _ if self.is_c() => {}
                (Return(_), [next, ..]) => self.report.add(
                    error!(
                        MisplacedJump,
                        statement.span, "`return` must be the last statement of its block"
                    )
                    .related(next.span, "this would never run"),
                ),
                (Break | Continue | Discard, [next, ..]) => self.report.add(
                    error!(UnreachableCode, next.span, "this statement can never run")
                        .related(statement.span, "nothing runs after this")
                        .warning(),
                ),
                _ => {}
            }
            statements = rest;
        }
    }

    fn statement(&mut self, statement: &Statement) -> Outcome<()> {
        let span = statement.span;
        let emitted = match &statement.kind {
            StatementKind::Let { name, ty, value } => {
                let local = self.let_value(*name, ty.as_ref(), *value);
                return self.bind_local(*name, local, Origin::Let);
            }
            StatementKind::Const(item) => {
                let ItemKind::Declaration(declaration) = &item.kind else { return Ok(()) };
                let constant = self.const_item(item, declaration);
                return self.bind_local(item.name, constant, Origin::Const);
            }
            StatementKind::Assign { target, operator, value } => {
                return self.assign(*target, *operator, *value, span);
            }
            StatementKind::Call(call) => return self.call_statement(*call),
            StatementKind::If { arms, otherwise } => {
                return self.if_statement(arms, otherwise.as_ref(), span);
            }
            StatementKind::Match { selector, arms } => {
                return self.match_statement(*selector, arms);
            }
            StatementKind::While { condition, modifiers, body } => {
                return self.while_loop(*condition, modifiers, body, span);
            }
            StatementKind::For(header) => return self.for_loop(header),
            StatementKind::Return(value) => {
                #[cfg(feature = "c-family")]
                {
                    self.c.is_early_in_main = false;
                }
                return self.return_statement(*value, span);
            }
            StatementKind::Block(block) => {
                self.block(block);
                Ok(())
            }
            #[cfg(feature = "c-family")]
            StatementKind::C(statement) => return self.c_statement(statement, span),
            StatementKind::Break => self.builder.break_loop(span),
            StatementKind::Continue => self.builder.continue_loop(span),
            StatementKind::Discard => self.builder.discard(span),
        };
        Ok(emitted?)
    }

    /// Binds the name even if its value had an error.
    fn bind_local(&mut self, name: Name, operand: Outcome<Operand>, origin: Origin) -> Outcome<()> {
        match operand {
            Ok(operand) => {
                self.bind(name, Meaning::Operand(operand), origin);
                Ok(())
            }
            Err(failure) => {
                self.bind(name, Meaning::Poisoned, origin);
                Err(failure)
            }
        }
    }

    fn let_value(
        &mut self,
        name: Name,
        written: Option<&TypeExpr>,
        value: Option<ExprId>,
    ) -> Outcome<Operand> {
        let Some(written) = written else {
            let Some(value) = value else { return Err(REPORTED) };
            let value = self.value(value)?;
            return self.local(name, value);
        };
        let ty = self.resolve_type(written);
        let Some(ty) = self.recover(ty) else {
            return value.map_or(Err(REPORTED), |value| self.operand(value).and(Err(REPORTED)));
        };
        let value = match value {
            Some(value) => self.typed(value, ty).map_err(|failure| {
                self.because(failure, value, written.span, "expected because of this")
            })?,
            None if matches!(self.builder.module.types.kind(ty), TypeKind::RayQuery) => {
                let query = self.builder.ray_query(name.span)?;
                self.builder.name_value(query.root, name.symbol);
                return Ok(Operand::Place(query));
            }
            None => {
                self.builder.data_type(ty, "a variable", written.span)?;
                self.builder.zero(ty, written.span)?
            }
        };
        self.local(name, value)
    }

    /// Adds the reason for a type to the error that the whole of `value` does not have it.
    pub(super) fn because(
        &self,
        failure: Failed,
        value: ExprId,
        reason: Span,
        words: &str,
    ) -> Failed {
        match failure.0 {
            Some(error)
                if error.primary.span == self.span(value)
                    && error.code == crate::Code::TypeMismatch =>
            {
                error.related(reason, words).into()
            }
            other => Failed(other),
        }
    }

    fn assign(
        &mut self,
        target: ExprId,
        operator: Option<Operator>,
        value: ExprId,
        span: Span,
    ) -> Outcome<()> {
        if let (ExprKind::Name(name), None) = (&self.expr(target).kind, operator) {
            match self.find(name.symbol) {
                Some(binding) => {
                    if let Meaning::UntypedOutput(output) = self.binding(binding).meaning {
                        return self.assign_untyped_output(binding, output, value, span);
                    }
                }
                None if self.stage.is_some()
                    && self.body.depth == 0
                    && !self.text(name.symbol).starts_with("gl_") =>
                {
                    let local = self.value(value).and_then(|value| self.local(*name, value));
                    return self.bind_local(*name, local, Origin::Assignment);
                }
                None => {}
            }
        }
        self.assignment(target, operator, value, span).map(drop)
    }

    /// Writes an existing place, and returns what it wrote.
    pub(super) fn assignment(
        &mut self,
        target: ExprId,
        operator: Option<Operator>,
        value: ExprId,
        span: Span,
    ) -> Outcome<Rvalue> {
        let place = self.target(target);
        let Some(place) = self.recover(place) else {
            return self.loaded(value).and(Err(REPORTED));
        };
        let value = match operator {
            #[cfg(feature = "c-family")]
            None if !place.ty.is_numeric()
                && let Some(count) = self.interface_length(place) =>
            {
                return self.assign_elements(place, count, value, span);
            }
            None => match self.typed(value, place.ty) {
                Ok(value) => value,
                Err(failure) => {
                    return Err(self.because(
                        failure,
                        value,
                        self.span(target),
                        "expected because of this",
                    ));
                }
            },
            Some(operator) => {
                // In the C family, `x += f()` sees what `f` does to `x`.
                let right =
                    if self.is_c() { Some((self.loaded(value)?, self.span(value))) } else { None };
                #[cfg(feature = "c-family")]
                let right =
                    right.map(|(right, at)| (self.widened(right, value, Some(place.ty)), at));
                let current = match place.readable {
                    #[cfg(feature = "c-family")]
                    false if self.is_c() && place.space == crate::types::Space::Storage => {
                        self.read_write_only(place, self.span(target))?
                    }
                    _ => Operand::Value(self.builder.load(place, self.span(target))?),
                };
                let result = match right {
                    Some(right) => {
                        self.apply(operator, (current, self.span(target)), right, span)?
                    }
                    None => self.binary(operator, current, target, value, span)?,
                };
                let result = self.value_of(result, span)?;
                // As in C, `small += 1` is computed as an `int` and cut back.
                let is_small = place.ty.scalar().is_some_and(|scalar| scalar.bits() < 32);
                match self.is_c() && result.ty.is_integer() && place.ty.is_integer() && is_small {
                    true => self.builder.convert(result, place.ty, span)?,
                    false => self.builder.expect(result, place.ty, span).map(|()| result)?,
                }
            }
        };
        self.builder.store(place, value, span)?;
        Ok(value)
    }

    fn assign_untyped_output(
        &mut self,
        binding: u32,
        output: u32,
        value: ExprId,
        span: Span,
    ) -> Outcome<()> {
        let value = self.value(value);
        self.binding(binding).meaning = Meaning::Poisoned;
        let value = value?;
        let place = self.type_output(output, value.ty)?;

        self.binding(binding).meaning = Meaning::Operand(Operand::Place(place));
        Ok(self.builder.store(place, value, span)?)
    }

    /// The place that an assignment writes.
    pub(super) fn target(&mut self, target: ExprId) -> Outcome<Lvalue> {
        let (root, span) = (self.root_name(target), self.span(target));
        self.body.target = root.map(|name| name.span);
        let operand = self.operand(target);
        self.body.target = None;
        let binding = root.and_then(|name| self.find(name.symbol));
        let Operand::Place(place) = operand? else { return Err(self.not_a_place(target)) };
        // Being written is not being read, but writing through an address reads the address.
        if let (Some(binding), crate::types::Space::Function) = (binding, place.space) {
            self.binding(binding).reads -= 1;
        }
        #[cfg(feature = "c-family")]
        let place = match (place.writable, place.space) {
            (false, crate::types::Space::Physical) if self.is_c() => {
                self.write_read_only(place, span)
            }
            _ => place,
        };
        self.builder.check_writable(&place, span)?;
        Ok(place)
    }

    pub(super) fn not_a_place(&self, expr: ExprId) -> Failed {
        let span = self.span(expr);
        let binding = self
            .root_name(expr)
            .and_then(|name| self.find(name.symbol))
            .map(|at| &self.bindings[at as usize]);
        match binding {
            Some(binding) if matches!(binding.origin, Origin::Const | Origin::LoopIndex) => {
                let name = self.text(binding.name.symbol);
                error!(NotAssignable, span, "cannot write to `{name}`, which is {}", binding.origin.noun())
                    .related(binding.name.span, "declared here")
                    .help("copy it to a variable first")
            }
            Some(binding) if matches!(binding.meaning, Meaning::Operand(Operand::Value(value)) if self.builder.module.types.is_handle(value.ty)) => {
                error!(NotAssignable, span, "a name for a texture, sampler or image cannot be assigned again")
                    .related(binding.name.span, "declared here")
            }
            _ => error!(NotAssignable, span, "cannot write to this").label("it is a value, not a variable or a part of one"),
        }
        .into()
    }

    fn return_statement(&mut self, value: Option<ExprId>, span: Span) -> Outcome<()> {
        let value = match (value, self.body.result) {
            (Some(value), Some((ty, written))) => match self.typed(value, ty) {
                Ok(value) => Some(value),
                Err(failure) => {
                    return Err(self.because(
                        failure,
                        value,
                        written,
                        "expected because of this return type",
                    ));
                }
            },
            #[cfg(feature = "hlsl")]
            (Some(value), None) if self.program.hlsl.is_some() && self.hlsl_is_void(value)? => None,
            (Some(value), None) => {
                let found = self.operand(value).map(|found| self.describe(&found))?;
                let error =
                    error!(TypeMismatch, self.span(value), "this `return` cannot have a value")
                        .label(&format!("this is {found}"));
                return fail(match self.stage {
                    Some(_) => error.note("a stage gives its results by assigning its outputs"),
                    None if self.is_c() => error.note("this function returns `void`"),
                    None => error
                        .help("declare the function's result after its parameters, as in `-> f32`"),
                });
            }
            (None, _) => None,
        };
        Ok(self.builder.return_with(value, span)?)
    }

    fn while_loop(
        &mut self,
        condition: Option<ExprId>,
        modifiers: &[Modifier],
        body: &Block,
        span: Span,
    ) -> Outcome<()> {
        self.builder.begin_loop(&[], span)?;
        self.loop_modifiers(modifiers, &["unroll", "dont_unroll", "max_iterations"]);
        if let Some(condition) = condition {
            let holds = self.condition(condition);
            let tested = self.builder.break_unless(holds, self.span(condition));
            self.recover(tested.map_err(Into::into));
        }
        self.block(body);
        Ok(self.builder.end_loop(&[], span)?)
    }

    fn for_loop(&mut self, header: &ForLoop) -> Outcome<()> {
        let (index, scope) = (self.begin_for(header), self.bindings.len());
        let index = self.recover(index);
        match index {
            Some(index) => self.builder.name_value(index.value, header.variable.symbol),
            // The body is still checked, as that of a loop which ends, so that what follows can run.
            None => {
                self.builder.begin_loop(&[], header.variable.span)?;
                self.builder.break_loop(header.variable.span)?;
            }
        }
        self.loop_modifiers(
            &header.modifiers,
            &["step", "unroll", "dont_unroll", "max_iterations"],
        );
        self.bind(
            header.variable,
            index.map_or(Meaning::Poisoned, |index| Meaning::Operand(Operand::Value(index))),
            Origin::LoopIndex,
        );
        self.block(&header.body);
        self.leave_scope(scope);
        if index.is_some() {
            return Ok(self.builder.end_for(header.variable.span)?);
        }
        self.body.has_bad_return = true;
        Ok(self.builder.end_loop(&[], header.variable.span)?)
    }

    fn begin_for(&mut self, header: &ForLoop) -> Outcome<Rvalue> {
        let (start_span, end_span) = (self.span(header.start), self.span(header.end));
        let start = self.loaded(header.start);
        let (start, end) = (self.recover(start), self.loaded(header.end)?);
        let Some(start) = start else { return Err(REPORTED) };
        let step = match header
            .modifiers
            .iter()
            .find(|modifier| self.text(modifier.name.symbol) == "step")
        {
            Some(modifier) => {
                Some((self.loaded(self.modifier_argument(modifier)?)?, modifier.span))
            }
            None => None,
        };
        let is_float =
            |operand| matches!(operand, Operand::Literal(literal) if self.is_float(literal));
        let default = if is_float(start) || is_float(end) { Type::F32 } else { Type::I32 };
        let ty = start.ty().or(end.ty()).or(step.and_then(|step| step.0.ty())).unwrap_or(default);
        if !ty.is_scalar() || !ty.is_integer() {
            return fail(
                error!(
                    InvalidLoop,
                    start_span.to(end_span),
                    "a range needs integers, not {}",
                    self.builder.quote(ty)
                )
                .help("count in integers and compute the value from the index, or use `while`"),
            );
        }
        let (start, end) = (self.coerce(start, ty, start_span)?, self.coerce(end, ty, end_span)?);
        let step = match step {
            // An unsigned index can count down too.
            Some((step @ Operand::Literal(Literal::Int(..0, _)), span)) => {
                Some(self.coerce(step, Type::I64, span)?)
            }
            Some((step, span)) => Some(self.coerce(step, ty, span)?),
            None => None,
        };
        Ok(self.builder.begin_for(start, end, header.inclusive, step, start_span.to(end_span))?)
    }

    fn loop_modifiers(&mut self, modifiers: &[Modifier], allowed: &[&str]) {
        for modifier in modifiers {
            let applied = self.check_repeats(modifier, modifiers).and_then(|()| {
                let hint = match self.text(modifier.name.symbol) {
                    name if !allowed.contains(&name) => {
                        return Err(self.unknown_modifier(modifier, "this loop", allowed));
                    }
                    "max_iterations" => {
                        let passes = self.modifier_number(modifier)?;
                        return Ok(self.builder.set_max_iterations(passes, modifier.span)?);
                    }
                    "unroll" => Hint::Unroll,
                    "dont_unroll" => Hint::DontUnroll,
                    _ => return Ok(()),
                };
                self.no_arguments(modifier)?;
                Ok(self.builder.hint_loop(hint, modifier.span)?)
            });
            if self.recover(applied).is_none() {
                break;
            }
        }
    }
}
