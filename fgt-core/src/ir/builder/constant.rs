//! Making constants, and asking what a value is known to be.

use super::{Builder, Rvalue, mismatch};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::source::Span;
use crate::error;
use crate::ir::{ConstId, ConstantKind, Value};
use crate::types::{Number, Type};

impl Builder {
    /// A scalar constant, or a vector or matrix with `number` in every component. The number must
    /// be of the type's kind and fit it, except that an integer can be a float.
    pub fn constant(&mut self, ty: Type, number: Number, at: Span) -> Fallible<Rvalue> {
        self.check_type(ty, at)?;
        let fits = match (ty.scalar(), number) {
            (Some(_), Number::Bool(_)) if ty.is_bool() => true,
            (Some(scalar), Number::Int(value)) if ty.is_integer() => {
                let (least, greatest) = scalar.range();
                least <= value && value <= greatest
            }
            (Some(scalar), Number::Int(_) | Number::Float(_)) if ty.is_float() => {
                let rounded = scalar.decode(scalar.encode(number)).as_float();
                rounded.is_finite() || !number.as_float().is_finite()
            }
            _ => {
                let found = match number {
                    Number::Bool(_) => "`bool`",
                    Number::Int(_) => "an integer",
                    Number::Float(_) => "a float",
                };
                return Err(mismatch(&self.quote(ty), found, at));
            }
        };
        if !fits && self.cursor.reachable {
            return Err(self.out_of_range(ty, number, at));
        }
        let id = self.module.constants.filled(ty, number);
        Ok(self.rvalue(Value::Const(id), ty))
    }

    /// `true` or `false`.
    pub fn bool(&mut self, value: bool) -> Rvalue {
        self.filled(Type::BOOL, Number::Bool(value))
    }

    /// An `i32` constant.
    pub fn i32(&mut self, value: i32) -> Rvalue {
        self.filled(Type::I32, Number::Int(value as i128))
    }

    /// A `u32` constant.
    pub fn u32(&mut self, value: u32) -> Rvalue {
        let id = self.module.constants.u32(value);
        self.rvalue(Value::Const(id), Type::U32)
    }

    /// An `f32` constant.
    pub fn f32(&mut self, value: f32) -> Rvalue {
        self.filled(Type::F32, Number::Float(value as f64))
    }

    /// The zero of any type that a variable can have.
    pub fn zero(&mut self, ty: Type, at: Span) -> Fallible<Rvalue> {
        let ty = self.data_type(ty, "a value", at)?;
        Ok(self.filled(ty, Number::Int(0)))
    }

    /// The format string of `debug_printf`.
    pub fn text(&mut self, text: &str) -> Rvalue {
        let text = self.module.names.intern(text);
        let ty = self.module.types.opaque(crate::types::TypeKind::Text);
        let id = self.module.constants.intern(ty, ConstantKind::Text(text));
        self.rvalue(Value::Const(id), ty)
    }

    /// The value of a scalar that is known now: a constant, or a result folded from constants.
    pub fn number(&self, value: Rvalue) -> Option<Number> {
        self.module.constants.number(self.known(value)?)
    }

    /// The constant that `value` is, unless the host can still change it.
    pub(crate) fn known(&self, value: Rvalue) -> Option<ConstId> {
        match value.value {
            Value::Const(id)
                if value.scope.owner == self.owner && self.module.constants.is_known(id) =>
            {
                Some(id)
            }
            _ => None,
        }
    }

    pub(crate) fn filled(&mut self, ty: Type, number: Number) -> Rvalue {
        let id = self.module.constants.filled(ty, number);
        self.rvalue(Value::Const(id), ty)
    }

    pub(crate) fn out_of_range(&self, ty: Type, number: Number, at: Span) -> Box<Diagnostic> {
        let name = self.quote(ty.component());
        let error = match number {
            Number::Float(value) => {
                error!(LiteralOutOfRange, at, "{value:?} does not fit in {name}")
            }
            _ => error!(LiteralOutOfRange, at, "{} does not fit in {name}", number.as_int()),
        };
        match ty.scalar() {
            Some(scalar) if scalar.is_integer() => {
                let (least, greatest) = scalar.range();
                error.note(&format!("{name} holds {least} to {greatest}"))
            }
            _ => error,
        }
    }
}
