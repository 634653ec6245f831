//! C's declarations, loops and `switch`.

use super::ast::{CExpr, CStatement, Case, Declaration, Declarator, Dimension, Loop, Word};
use super::types::dimensions;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Operator, Rvalue};
use crate::sema::ast::{ExprId, ExprKind, Statement, StatementKind};
use crate::sema::scope::{Meaning, Origin};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Number, Type, TypeKind};

impl Checker<'_> {
    pub(in crate::sema) fn c_statement(
        &mut self,
        statement: &CStatement,
        span: Span,
    ) -> Outcome<()> {
        match statement {
            CStatement::Declaration(declaration) => self.local_declaration(declaration),
            CStatement::Expression(expr) => self.effects(*expr),
            CStatement::Loop(header) => self.c_loop(header, span),
            CStatement::Switch { selector, cases } => self.switch(*selector, cases, span),
            CStatement::BreakSwitch => Ok(self.builder.break_switch(span)?),
        }
    }

    /// Evaluates an expression that need not have a value.
    pub(super) fn effects(&mut self, id: ExprId) -> Outcome<()> {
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

    fn local_declaration(&mut self, declaration: &Declaration) -> Outcome<()> {
        let qualifiers = &declaration.qualifiers;
        if qualifiers.storage() != 0 || !qualifiers.layout.is_empty() {
            self.report.add(
                error!(
                    InvalidModifier,
                    qualifiers.span, "a local variable cannot have these qualifiers"
                )
                .help("declare it outside the function"),
            );
        }
        let (base, is_const) = (self.base_type(&declaration.ty), qualifiers.has(Word::Const));
        let (base, mut declarators) = (self.recover(base), declaration.declarators.as_slice());
        while let [declarator, rest @ ..] = declarators {
            declarators = rest;
            let local = match base {
                Some(base) => self.local_variable(
                    declarator,
                    base,
                    &dimensions(&declarator.dimensions, &declaration.ty),
                    is_const,
                ),
                None => Err(REPORTED),
            };
            let meaning = if let Some(local) = self.recover(local) {
                Meaning::Operand(local)
            } else {
                Meaning::Poisoned
            };
            self.check_not_a_type(declarator.name)?;
            self.bind_unique(
                declarator.name,
                meaning,
                if is_const { Origin::Const } else { Origin::Local },
                self.body.scope,
            )?;
        }
        Ok(())
    }

    fn local_variable(
        &mut self,
        declarator: &Declarator,
        base: Type,
        dimensions: &[Dimension],
        is_const: bool,
    ) -> Outcome<Operand> {
        let name = declarator.name;
        let value = match declarator.value {
            Some(value) => {
                // A constant derived from a specialization constant must stay one, to serve as a length.
                self.builder.constants_only = is_const && self.is_specialized_constant(declarator);
                let value = self.initial_value(value, base, dimensions);
                self.builder.constants_only = false;
                value?
            }
            None if is_const => {
                return fail(error!(
                    MissingModifier,
                    name.span,
                    "the constant `{}` needs a value",
                    self.text(name.symbol)
                ));
            }
            None => {
                let ty = self
                    .array_of_dimensions(base, dimensions)
                    .and_then(|ty| self.implicitly_sized(ty, name))?;
                if let TypeKind::RayQuery = self.builder.module.types.kind(ty) {
                    return Ok(Operand::Place(self.builder.ray_query(name.span)?));
                }
                self.builder.data_type(ty, "a variable", name.span)?;
                self.builder.zero(ty, name.span)?
            }
        };
        let is_constant = matches!(value.value, crate::ir::Value::Const(_));
        if is_const && is_constant {
            return Ok(Operand::Value(value));
        }
        // The cases of a `switch` share their variables. And one that starts as a constant is still no
        // constant: `int i = 9; if (i < n) a[i]` is no error.
        let is_shared = self.c.switch_depth == Some(self.body.depth);
        if !is_shared && !is_constant {
            return self.local(name, value);
        }
        let mut place = if is_shared {
            self.builder.function_variable(value.ty, name.span)?
        } else {
            self.builder.variable(value.ty, name.span)?
        };
        self.builder.store(place, value, name.span)?;
        self.builder.name_value(place.root, name.symbol);
        place.writable = !is_const;
        Ok(Operand::Place(place))
    }

    /// Whether a value names only constants, of which one at least the host can change.
    fn is_specialized_constant(&self, declarator: &Declarator) -> bool {
        let mut is_specialized = false;
        for expr in &self.exprs[declarator.exprs.start as usize..declarator.exprs.end as usize] {
            match expr.kind {
                ExprKind::Name(name) => match self
                    .find(name.symbol)
                    .map(|binding| self.bindings[binding as usize].meaning)
                {
                    Some(Meaning::Operand(Operand::Value(
                        value @ Rvalue { value: crate::ir::Value::Const(_), .. },
                    ))) => {
                        is_specialized |= self.builder.known(value).is_none();
                    }
                    None if self.text(name.symbol) == "gl_WorkGroupSize" => is_specialized = true,
                    _ => return false,
                },
                ExprKind::Call(name, _)
                    if !matches!(
                        self.symbols[name.symbol.0 as usize].predefined,
                        Some(crate::sema::scope::Predefined::Type(_))
                    ) =>
                {
                    return false;
                }
                _ => {}
            }
        }
        is_specialized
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
        self.block(&header.body);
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

    /// The IR's cases do not fall through. So cases that fall into one another become one, in which
    /// each part but the last runs if the selector is its own or an earlier part's.
    fn switch(&mut self, expr: ExprId, cases: &[Case], span: Span) -> Outcome<()> {
        let labelled = self.switch_labels(expr, cases);
        let (selector, labels) = self.recover(labelled).unwrap_or_else(|| {
            self.body.has_bad_return = true;
            (
                self.builder.i32(0),
                (0..cases.len() as i64).map(|position| vec![Some(position)]).collect(),
            )
        });
        self.builder.begin_switch(selector, span)?;
        let outer = self.enter_block();
        let outer_switch = std::mem::replace(
            &mut self.c.switch_depth,
            (cases.len() > 1).then_some(self.body.depth),
        );
        let mut first = 0;
        while first < cases.len() {
            let last = (first..cases.len())
                .find(|&at| ends_case(&cases[at].statements))
                .unwrap_or(cases.len() - 1);
            let values: Option<Vec<i64>> = labels[first..=last].iter().flatten().copied().collect();
            self.builder.begin_case(&values.unwrap_or_default(), cases[first].labels[0].1)?;
            let entered = self.entered_conditions(selector, &labels[first..=last], span)?;
            for (case, entered) in cases[first..last].iter().zip(entered) {
                self.builder.begin_if(entered, span)?;
                self.statements(&case.statements);
                self.builder.end_if(span)?;
            }
            self.statements(&cases[last].statements);
            first = last + 1;
        }
        self.c.switch_depth = outer_switch;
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
        let (mut selector, span) = (self.value(expr)?, self.span(expr));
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
        seen.sort_unstable();
        if let Some(pair) = seen.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let [first, second] = [pair[0], pair[1]].map(|(_, start, end)| Span { start, end });
            return fail(
                error!(InvalidMatch, second, "this label stands twice in one `switch`")
                    .related(first, "first here"),
            );
        }
        Ok((selector, labels))
    }

    fn label_value(&mut self, label: ExprId, ty: Type) -> Outcome<i64> {
        let (constant, span) = (self.constant(label, None)?, self.span(label));
        let constant = self.value_of(constant, span)?;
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
