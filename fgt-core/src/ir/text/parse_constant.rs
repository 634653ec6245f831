//! Reads operands, literals and the declarations of constants.

use super::lex::{Kind, Token};
use super::parse::{Meaning, Parser, unknown_modifier, wrong_kind};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Symbol;
use crate::base::limit;
use crate::error;
use crate::ir::validate::{check_constant, describe};
use crate::ir::{ConstId, Constant, ConstantKind, SpecConstant, Value};
use crate::types::{Number, Scalar, Type, TypeKind};

impl Parser<'_> {
    pub fn value(&mut self) -> Fallible<Value> {
        let token = self.tokens.take()?;
        let (ty, kind) = match token.kind {
            Kind::Label => {
                let Meaning::Value(value) = self.meaning(token)? else {
                    return Err(wrong_kind(token, "a value"));
                };
                return Ok(value);
            }
            Kind::Text => {
                let text = self.required_symbol(token)?;
                (self.module.types.opaque(TypeKind::Text), ConstantKind::Text(text))
            }
            Kind::Number => number(token)?,
            _ if matches!(token.text, "true" | "false") => {
                (Type::BOOL, ConstantKind::Scalar((token.text == "true").into()))
            }
            _ => {
                let scalar = Scalar::ALL.into_iter().find(|scalar| scalar.name() == token.text);
                let scalar = scalar.ok_or_else(|| token.unexpected("a value"))?;
                let digits = self.tokens.argument()?;
                let bits = digits.text.strip_prefix("0x").map(|hex| u64::from_str_radix(hex, 16));
                let Some(Ok(bits)) = bits else {
                    return Err(digits.unexpected("the bits of a scalar, as in `0x7fc00000`"));
                };
                (Type::of(scalar), ConstantKind::Scalar(bits))
            }
        };
        let constant = Constant { ty, kind };
        check_constant(&self.module, &constant, self.tokens.since(token.span))?;
        Ok(Value::Const(self.module.constants.intern(ty, constant.kind)))
    }

    pub fn constant(&mut self) -> Fallible<ConstId> {
        let token = self.tokens.next;
        match self.value()? {
            Value::Const(id) => Ok(id),
            _ => Err(error!(NotConstant, token.span, "{} is not a constant", token.shown())),
        }
    }

    pub fn constant_list(&mut self) -> Fallible<Vec<ConstId>> {
        let mut list = vec![self.constant()?];
        while self.tokens.eat(",")? {
            list.push(self.constant()?);
        }
        Ok(list)
    }

    pub fn declare_constant(&mut self, doc: Option<Symbol>) -> Fallible<()> {
        let label = self.tokens.label('@')?;
        let (mut id, mut entry, mut seen) = (None, None, Vec::new());
        while let Some(word) = self.modifier(&mut seen)? {
            match word.text {
                "constant_id" => id = Some(self.tokens.count_argument()?),
                "entry" => entry = self.entry_position(word)?,
                _ => return Err(unknown_modifier(word)),
            }
        }
        if id.is_none() && (doc.is_some() || entry.is_some()) {
            let message = "only a constant with a `constant_id` has a `doc` or an `entry`";
            return Err(error!(MissingModifier, label.span, "{message}"));
        }
        self.tokens.expect(":")?;
        let ty = self.ty()?;
        self.tokens.expect("=")?;
        let (first, mut value) = (self.tokens.next.span, self.definition(ty)?);
        let found = self.module.constants.get(value).ty;
        if found != ty {
            let (ty, found) = (describe(&self.module, ty), describe(&self.module, found));
            return Err(error!(TypeMismatch, first, "expected {ty}, found {found}"));
        }
        if let Some(id) = id {
            let (name, span) = (self.required_symbol(label)?, label.span);
            let declared = SpecConstant { id, name, default: value, span, doc, entry };
            value = self.module.constants.specialize(declared);
        }
        self.declare(label, Meaning::Value(Value::Const(value)))
    }

    /// What follows the `=` of a constant.
    fn definition(&mut self, ty: Type) -> Fallible<ConstId> {
        let first = self.tokens.next;
        let is_literal = first.kind != Kind::Word
            || matches!(first.text, "true" | "false")
            || Scalar::ALL.iter().any(|scalar| scalar.name() == first.text);
        let kind = if self.tokens.eat("zero")? {
            if ty.is_numeric() {
                return Ok(self.module.constants.zero(ty));
            }
            ConstantKind::Zero
        } else if self.tokens.eat("[")? {
            let parts = self.constant_list()?;
            self.tokens.expect("]")?;
            ConstantKind::Composite(parts.into())
        } else if is_literal {
            return self.constant();
        } else {
            let (op, parts) = (self.operation()?, self.constant_list()?);
            let constants = &self.module.constants;
            // A texel offset is a vector of such scalars.
            let is_offset = op == crate::ir::Op::Construct
                && ty.is_vector()
                && ty.is_integer()
                && parts.len() as u32 == ty.rows();
            if !is_offset && !constants.can_derive_size(op, ty, &parts) {
                return Err(error!(
                    NotConstant,
                    first.span, "a constant cannot be derived by this"
                )
                .note(
                    "only operators, `select` and `convert` can, on integer and `bool` scalars",
                ));
            }
            ConstantKind::Derived(op, parts.into())
        };
        let (constant, span) = (Constant { ty, kind }, self.tokens.since(first.span));
        check_constant(&self.module, &constant, span)?;
        if self.module.constants.parts > limit::CONSTANT_PARTS {
            let most = limit::CONSTANT_PARTS;
            return Err(error!(InputTooLarge, span, "the constants have more than {most} parts"));
        }
        Ok(match constant.kind {
            ConstantKind::Composite(parts) => self.module.constants.composite(ty, &parts),
            kind => self.module.constants.intern(ty, kind),
        })
    }
}

/// A literal. Without a suffix it is an `i32` or, with a point or an exponent, an `f32`.
fn number(token: Token) -> Fallible<(Type, ConstantKind)> {
    let suffixed = |scalar: &Scalar| Some((token.text.strip_suffix(scalar.name())?, *scalar));
    let plain = if token.text.contains(['.', 'e']) { Scalar::F32 } else { Scalar::I32 };
    let (digits, scalar) =
        Scalar::ALL[2..].iter().find_map(suffixed).unwrap_or((token.text, plain));
    let number = match scalar {
        // Straight to f32: going through f64 would round twice.
        Scalar::F32 => digits.parse::<f32>().ok().map(|value| Number::Float(value.into())),
        Scalar::F16 | Scalar::F64 => digits.parse().ok().map(Number::Float),
        _ => digits.parse().ok().map(Number::Int),
    };
    let number = number.ok_or_else(|| token.unexpected("a number"))?;
    let bits = scalar.encode(number);
    match scalar.decode(bits) {
        Number::Float(value) if value.is_finite() => {}
        Number::Int(value) if value == number.as_int() => {}
        _ => {
            let (shown, name) = (token.shown(), scalar.name());
            return Err(error!(LiteralOutOfRange, token.span, "{shown} does not fit `{name}`"));
        }
    }
    Ok((Type::of(scalar), ConstantKind::Scalar(bits)))
}
