//! Strings, characters and numbers. A number with no suffix has no type yet.

use super::{Parser, hlsl};
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::front::c::literal;
use crate::front::c::token::{Kind, Token};
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::c::ast::CExpr;
use crate::sema::c::hlsl::ast::HlslExpr;
use crate::types::{Number, Scalar};

impl Parser<'_> {
    /// Strings that stand side by side are one.
    pub(super) fn strings(&mut self) -> Fallible<ExprId> {
        let (first, mut text) = (self.peek().span, String::new());
        while let Token { kind: Kind::String, symbol, span, .. } = *self.peek() {
            text += &literal::string(self.names.text(symbol), span)?;
            self.at += 1;
        }
        let symbol = self.names.intern(&text);
        self.push(ExprKind::String(symbol), first, 0)
    }

    /// `'a'` or `'\n'`, as its code.
    pub(super) fn character(&mut self) -> Fallible<ExprId> {
        let (text, span) = (self.peek().text(self.names), self.peek().span);
        if text.len() == 1 {
            return Err(
                self.refuse("a character literal other than one ASCII character or a short escape")
            );
        }
        let code = literal::string(text, span)?.bytes().next().unwrap_or(0);
        self.at += 1;
        self.push(hlsl(HlslExpr::Literal(Number::Int(code.into()).into())), span, 0)
    }

    pub(super) fn hlsl_number(&mut self) -> Fallible<ExprId> {
        let Token { symbol, span, .. } = *self.peek();
        if self.look(1).is(Kind::Hash) && self.look(2).text(self.names) == "INF" {
            self.at += 3;
            return self.push(
                hlsl(HlslExpr::Literal(Box::new(Number::Float(f64::INFINITY)))),
                span,
                0,
            );
        }
        let text = self.names.text(symbol);
        if let [b'0', b'b' | b'B', ..] = text.as_bytes() {
            return self.binary_number();
        }
        let is_whole = text.starts_with("0x")
            || text.starts_with("0X")
            || !text.contains(['.', 'e', 'E', 'f', 'F', 'h', 'H']);
        let invalid = || error!(InvalidToken, span, "`{text}` is not a number");
        let kind = match text.as_bytes() {
            [.., b'u' | b'U' | b'l' | b'L'] if is_whole => {
                // The `u` may also come last.
                let reordered = text
                    .strip_suffix(['u', 'U'])
                    .filter(|rest| rest.ends_with(['l', 'L']))
                    .map(|rest| format!("{}ul", rest.trim_end_matches(['l', 'L'])));
                // A `long` has 64 bits, and so has a number that needs them.
                let (scalar, number) = literal::number(reordered.as_deref().unwrap_or(text), span)
                    .or_else(|error| literal::number(&format!("{text}l"), span).or(Err(error)))?;
                ExprKind::C(CExpr::Number(scalar, number.into()))
            }
            _ if is_whole => hlsl(HlslExpr::Literal(Box::new(match text.parse() {
                Ok(value @ 0..=0xFFFF_FFFF) if value == 0 || !text.starts_with('0') => {
                    Number::Int(value)
                }
                _ => literal::number(&format!("{text}ul"), span).map_err(|_| invalid())?.1,
            }))),
            [.., suffix @ (b'f' | b'F' | b'h' | b'H' | b'l' | b'L')] => {
                let scalar = match suffix | 32 {
                    b'f' => Scalar::F32,
                    b'h' => Scalar::F16,
                    _ => Scalar::F64,
                };
                ExprKind::C(CExpr::Number(
                    scalar,
                    Number::Float(text[..text.len() - 1].parse().map_err(|_| invalid())?).into(),
                ))
            }
            _ => {
                hlsl(HlslExpr::Literal(Number::Float(text.parse().map_err(|_| invalid())?).into()))
            }
        };
        self.at += 1;
        self.push(kind, span, 0)
    }

    /// `0b101`, with any suffix.
    fn binary_number(&mut self) -> Fallible<ExprId> {
        let (text, span) = (self.names.text(self.peek().symbol), self.peek().span);
        let digits = text[2..].trim_end_matches(['u', 'U', 'l', 'L']);
        let value = u64::from_str_radix(digits, 2)
            .map_err(|_| error!(InvalidToken, span, "`{text}` is not a number"))?;
        let kind = match &text[2 + digits.len()..] {
            "" => hlsl(HlslExpr::Literal(Number::Int(value.into()).into())),
            suffix => literal::number(&format!("{value}{suffix}"), span)
                .map(|(scalar, number)| ExprKind::C(CExpr::Number(scalar, number.into())))?,
        };
        self.at += 1;
        self.push(kind, span, 0)
    }
}
