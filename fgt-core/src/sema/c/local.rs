//! GLSL's local variables.

use super::ast::{CExpr, Declaration, Declarator, Dimension, Qualifiers, Word};
use super::types::dimensions;
use super::variable::not_for_locals;
use crate::error;
use crate::ir::{Rvalue, Value};
use crate::sema::ast::ExprKind;
use crate::sema::scope::{Meaning, Origin, Predefined};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::Type;

/// A variable with no initial value starts as zero if it has at most this many scalars, which costs
/// nothing once it is optimised. Any other starts undefined, as GLSL says.
const MOST_ZEROED: u64 = 16;

impl Checker<'_> {
    pub(super) fn local_declaration(&mut self, declaration: &Declaration) -> Outcome<()> {
        let qualifiers = &declaration.qualifiers;
        if qualifiers.is_global() {
            self.report.add(not_for_locals(qualifiers.span));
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
        let is_relaxed = self.is_relaxed(qualifiers, base);
        let local = self.c_local(name, ty, value, is_const, self.c.precision.is_mixed)?;
        match local {
            Operand::Place(place) if is_relaxed => self.builder.relax(place.root),
            Operand::Value(value @ Rvalue { value: Value::Const(_), .. })
                if let Some(expr) = declarator.value =>
            {
                self.note_constant(name, is_relaxed);
                self.keep_digits(value, expr);
            }
            _ => {}
        }
        Ok(local)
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
}
