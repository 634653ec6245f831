//! C's declarations and loops.

use super::ast::{CExpr, CStatement, Declaration, Declarator, Dimension, Loop, Qualifiers, Word};
use super::types::dimensions;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Rvalue, Value};
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::scope::{Meaning, Origin, Predefined};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::Type;

/// A variable with no initial value starts as zero if it has at most this many scalars, which costs
/// nothing once it is optimised. Any other starts undefined, as GLSL says.
const MOST_ZEROED: u64 = 16;

/// `operand`, which nothing may write if it `is_const`.
pub(super) fn protected(mut operand: Operand, is_const: bool) -> Operand {
    if let Operand::Place(place) = &mut operand {
        place.writable &= !is_const;
    }
    operand
}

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

    fn local_declaration(&mut self, declaration: &Declaration) -> Outcome<()> {
        let qualifiers = &declaration.qualifiers;
        if qualifiers.is_global() {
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
                    qualifiers,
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
        qualifiers: &Qualifiers,
    ) -> Outcome<Operand> {
        let (name, is_const) = (declarator.name, qualifiers.has(Word::Const));
        let (ty, value) = match declarator.value {
            Some(value) => {
                // A constant derived from a specialization constant must stay one, to serve as a length.
                self.builder.constants_only =
                    is_const && !base.is_float() && self.is_specialized_constant(declarator);
                let value = self.initial_value(value, base, dimensions);
                self.builder.constants_only = false;
                value.map(|value| (value.ty, Some(value)))?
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
                if self.builder.module.types.holds_queries(ty) {
                    return Ok(Operand::Place(self.builder.variable(ty, name.span)?));
                }
                let facts = self.builder.module.types.facts(self.builder.data_type(
                    ty,
                    "a variable",
                    name.span,
                )?);
                let is_cheap =
                    facts.scalars <= MOST_ZEROED && !facts.has_address && !facts.is_uncounted;
                (ty, if is_cheap { Some(self.builder.zero(ty, name.span)?) } else { None })
            }
        };
        if !ty.is_numeric() {
            self.builder.data_type(ty, "a variable", name.span)?;
        }
        // The cases of a `switch` share their variables.
        let (is_shared, is_relaxed) =
            (self.c.switch_depth == Some(self.body.depth), self.is_relaxed(qualifiers, base));
        match value {
            Some(value @ Rvalue { value: Value::Const(_), .. }) if is_const => {
                self.note_constant(name, is_relaxed);
                return Ok(Operand::Value(value));
            }
            // One that starts as a constant is still no constant: `int i = 9; if (i < n) a[i]` is no error.
            Some(value @ Rvalue { value: Value::Inst(_), .. })
                if !is_shared && !self.c.precision.is_mixed =>
            {
                return Ok(protected(self.local(name, value)?, is_const));
            }
            _ => {}
        }
        let place = if is_shared {
            self.builder.function_variable(ty, name.span)?
        } else {
            self.builder.variable(ty, name.span)?
        };
        if let Some(value) = value {
            self.builder.store(place, value, name.span)?;
        }
        if is_relaxed {
            self.builder.relax(place.root);
        }
        self.builder.name_value(place.root, name.symbol);
        Ok(protected(Operand::Place(place), is_const))
    }

    /// Whether a value names only constants, of which one at least the host can change.
    fn is_specialized_constant(&mut self, declarator: &Declarator) -> bool {
        let mut is_specialized = false;
        for expr in &self.exprs[declarator.exprs.start as usize..declarator.exprs.end as usize] {
            match expr.kind {
                ExprKind::Name(name) => match self
                    .find(name.symbol)
                    .map(|binding| self.bindings[binding as usize].meaning)
                {
                    Some(Meaning::Operand(Operand::Value(
                        value @ Rvalue { value: Value::Const(_), .. },
                    ))) if value.ty.is_scalar_or_vector() => {
                        is_specialized |= self.builder.known(value).is_none();
                    }
                    None if self.text(name.symbol) == "gl_WorkGroupSize" => is_specialized = true,
                    _ => return false,
                },
                ExprKind::Call(name, _) if matches!(self.predefined(name.symbol), Predefined::Type(ty) if ty.is_scalar_or_vector()) =>
                    {}
                ExprKind::Call(..) | ExprKind::C(CExpr::Construct(..) | CExpr::List(_)) => {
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
