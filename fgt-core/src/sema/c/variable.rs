//! What both dialects do with a variable: its brackets, where a local lives, and specialization.

use super::ast::Dimension;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::error;
use crate::ir::{self, Rvalue, Value};
use crate::sema::ast::{ExprId, Name};
use crate::sema::{Checker, Operand, Outcome};
use crate::types::{Length, Type};

/// `operand`, which nothing may write if it `is_const`.
pub(super) fn protected(mut operand: Operand, is_const: bool) -> Operand {
    if let Operand::Place(place) = &mut operand {
        place.writable &= !is_const;
    }
    operand
}

pub(super) fn not_for_locals(qualifiers: Span) -> Box<Diagnostic> {
    error!(InvalidModifier, qualifiers, "a local variable cannot have these qualifiers")
        .help("declare it outside the function")
}

impl Checker<'_> {
    /// `base` in arrays with these lengths, outermost first. A `[]` gives a run-time array.
    pub(super) fn array_of_dimensions(
        &mut self,
        mut ty: Type,
        mut dimensions: &[Dimension],
    ) -> Outcome<Type> {
        while let [outer @ .., Dimension { length, span }] = dimensions {
            let is_handle = self.builder.module.types.facts(ty).is_opaque;
            ty = match length {
                Some(length) if is_handle => {
                    let length = self.length(*length)?;
                    self.builder
                        .module
                        .types
                        .array(crate::types::Array { element: ty, length, stride: None }, *span)?
                }
                Some(length) => {
                    let length = self.size(*length)?;
                    self.builder.array_type_of_length(ty, length, *span)?
                }
                None => self.builder.unsized_array_type(ty, *span)?,
            };
            dimensions = outer;
        }
        Ok(ty)
    }

    /// A length that may be specialized.
    pub(super) fn length(&mut self, expr: ExprId) -> Outcome<Length> {
        let (size, span) = (self.size(expr)?, self.span(expr));
        let id = self.builder.size_constant(size, span)?;
        Ok(self.builder.module.length(id, span)?)
    }

    /// What the name of a local stands for, which starts as `value` or else undefined. It is a plain
    /// value if nothing writes it again, unless it `needs_memory`.
    pub(super) fn c_local(
        &mut self,
        name: Name,
        ty: Type,
        value: Option<Rvalue>,
        is_const: bool,
        needs_memory: bool,
    ) -> Outcome<Operand> {
        if !ty.is_numeric() {
            self.builder.data_type(ty, "a variable", name.span)?;
        }
        // The cases of a `switch` share their variables.
        let is_shared = self.c.switch_depth == Some(self.body.depth);
        match value {
            Some(value @ Rvalue { value: Value::Const(_), .. }) if is_const => {
                return Ok(Operand::Value(value));
            }
            // One that starts as a constant is still no constant: `int i = 9; if (i < n) a[i]` is no error.
            Some(value @ Rvalue { value: Value::Inst(_), .. }) if !is_shared && !needs_memory => {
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
        self.builder.name_value(place.root, name.symbol);
        Ok(protected(Operand::Place(place), is_const))
    }

    /// A `default` that is derived from other such constants is worked out from their defaults.
    pub(super) fn specialization_constant(
        &mut self,
        Name { symbol, span }: Name,
        id: u32,
        mut default: Rvalue,
    ) -> Outcome<Rvalue> {
        if let Value::Const(derived) = default.value
            && let Some(known) = ir::eval::default(&mut self.builder.module, derived)
        {
            default.value = Value::Const(known);
        }
        let constant = ir::SpecConstant {
            id,
            name: symbol,
            default: ir::ConstId(0),
            span,
            doc: None,
            entry: None,
        };
        Ok(self.builder.specialize(constant, default)?)
    }
}
