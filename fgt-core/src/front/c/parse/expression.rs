//! Expressions. Chains of operators, of commas and of `?:` are read in loops, so they may be long.

use super::{Keyword, Parser};
use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::base::source::Span;
use crate::front::c::literal;
use crate::front::c::token::{Kind, Token, operator, precedence};
use crate::sema::ast::{Argument, Expr, ExprId, ExprKind, Name, Operator};
use crate::sema::c::ast::CExpr;
use crate::types::Number;

impl Parser<'_> {
    /// Adds an expression that starts at `first` and whose tallest part has the height `below`.
    #[inline(always)]
    pub(super) fn push(&mut self, kind: ExprKind, first: Span, below: u16) -> Fallible<ExprId> {
        if below as usize >= limit::EXPRESSION_DEPTH {
            return Err(self.too_deep(limit::EXPRESSION_DEPTH));
        }
        Ok(self.add(kind, self.since(first), below + 1))
    }

    #[inline(always)]
    fn add(&mut self, kind: ExprKind, span: Span, height: u16) -> ExprId {
        self.exprs.push(Expr { kind, span });
        self.heights.push(height);
        ExprId(self.heights.len() as u32 - 1)
    }

    #[inline(always)]
    pub(super) fn height(&self, id: ExprId) -> u16 {
        self.heights.as_slice()[id.0 as usize]
    }

    #[inline(always)]
    fn taller(&self, height: u16, id: ExprId) -> u16 {
        let other = self.height(id);
        if other > height { other } else { height }
    }

    pub(super) fn expression(&mut self) -> Fallible<ExprId> {
        let (first, only) = (self.peek().span, self.assignment());
        if !self.is(Kind::Comma) {
            return only;
        }
        let mut parts = vec![only?];
        while self.eat(Kind::Comma) {
            parts.push(self.assignment()?);
        }
        let height = parts.iter().fold(0, |height, &part| self.taller(height, part));
        self.push(ExprKind::C(CExpr::Comma(parts.into())), first, height)
    }

    pub(super) fn assignment(&mut self) -> Fallible<ExprId> {
        let (first, target) = (self.peek().span, self.conditional());
        let kind = self.peek().kind;
        if (kind as u8) < Kind::Equal as u8 || kind as u8 > Kind::GreaterGreaterEqual as u8 {
            return target;
        }
        let target = target?;
        self.at += 1;
        self.nest()?;
        let value = self.assignment()?;
        self.depth -= 1;
        self.push(
            ExprKind::C(CExpr::Assign(target, operator(kind), value)),
            first,
            self.taller(self.height(target), value),
        )
    }

    #[inline(always)]
    pub(super) fn conditional(&mut self) -> Fallible<ExprId> {
        let (first, condition) = (self.peek().span, self.binary(1));
        if self.is(Kind::Question) { self.choices(condition?, first) } else { condition }
    }

    fn choices(&mut self, mut last: ExprId, first: Span) -> Fallible<ExprId> {
        let (mut arms, mut height) = (Vec::new(), 0);
        self.nest()?;
        while self.eat(Kind::Question) {
            let value = self.expression()?;
            self.expect(Kind::Colon)?;
            height = self.taller(self.taller(height, last), value);
            arms.push((last, value));
            let start = self.peek().span;
            last = self.binary(1)?;
            // The last arm may be an assignment.
            if let Some(kind) = Some(self.peek().kind).filter(|&kind| {
                (Kind::Equal as u8..=Kind::GreaterGreaterEqual as u8).contains(&(kind as u8))
            }) {
                self.at += 1;
                let value = self.assignment()?;
                last = self.push(
                    ExprKind::C(CExpr::Assign(last, operator(kind), value)),
                    start,
                    self.taller(self.height(last), value),
                )?;
            }
        }
        self.depth -= 1;
        self.push(ExprKind::If(arms, last), first, self.taller(height, last))
    }

    pub(super) fn binary(&mut self, loosest: u8) -> Fallible<ExprId> {
        let first = self.peek().span;
        let operand = match self.lone_name() {
            Some(name) => Ok(name),
            None => self.unary(),
        };
        if precedence(self.peek().kind) < loosest {
            return operand;
        }
        let mut left = operand?;
        let mut height = self.height(left);
        self.nest()?;
        while let kind = self.peek().kind
            && precedence(kind) >= loosest
            && let Some(operator) = operator(kind)
        {
            self.at += 1;
            let right = self.binary(precedence(kind) + 1)?;
            // The checker walks down left operands in a loop, so a chain is one level.
            height = self.taller(height, right);
            let expr = match kind {
                Kind::CaretCaret => {
                    height = self.taller(height, left);
                    ExprKind::C(CExpr::Xor(left, right))
                }
                _ => ExprKind::Binary(operator, left, right),
            };
            left = self.push(expr, first, height)?;
        }
        self.depth -= 1;
        Ok(left)
    }

    /// The fast path: most operands of GLSL are a name with nothing attached.
    #[inline(always)]
    fn lone_name(&mut self) -> Option<ExprId> {
        use Kind::{Dot, Less, MinusMinus, OpenBracket, OpenParen, PlusPlus};
        let &Token { kind: Kind::Name, symbol, span, .. } = self.peek() else { return None };
        let is_attached = matches!(
            self.tokens[self.at + 1].kind,
            OpenParen | OpenBracket | Dot | Less | PlusPlus | MinusMinus
        );
        if is_attached || !self.is_glsl() || !matches!(self.keyword(), Keyword::None) {
            return None;
        }
        self.at += 1;
        Some(self.add(ExprKind::Name(Name { symbol, span }), span, 1))
    }

    pub(super) fn unary(&mut self) -> Fallible<ExprId> {
        let Token { kind, span, .. } = *self.peek();
        if !matches!(
            kind,
            Kind::Minus | Kind::Plus | Kind::Bang | Kind::Tilde | Kind::PlusPlus | Kind::MinusMinus
        ) {
            let primary = self.primary();
            return match self.peek().kind {
                Kind::Dot | Kind::OpenBracket | Kind::PlusPlus | Kind::MinusMinus => {
                    self.postfix(primary?, span)
                }
                #[cfg(feature = "hlsl")]
                Kind::OpenParen if self.hlsl.is_on => self.postfix(primary?, span),
                _ => primary,
            };
        }
        self.at += 1;
        self.nest()?;
        let operand = self.unary()?;
        self.depth -= 1;
        let expr = match kind {
            Kind::Minus => ExprKind::Negate(operand),
            Kind::Plus => ExprKind::C(CExpr::Plus(operand)),
            Kind::Bang => ExprKind::C(CExpr::Not(operand)),
            Kind::Tilde => ExprKind::C(CExpr::Complement(operand)),
            _ => step(kind, operand, false),
        };
        self.push(expr, span, self.height(operand))
    }

    fn postfix(&mut self, mut base: ExprId, first: Span) -> Fallible<ExprId> {
        loop {
            #[cfg(feature = "hlsl")]
            while self.hlsl.is_on && self.is(Kind::OpenParen) {
                base = self.functor_call(base, first)?;
            }
            let (kind, mut height) = (self.peek().kind, self.height(base));
            if !matches!(kind, Kind::Dot | Kind::OpenBracket | Kind::PlusPlus | Kind::MinusMinus) {
                return Ok(base);
            }
            self.at += 1;
            let expr = match kind {
                #[cfg(feature = "hlsl")]
                Kind::Dot if let Some(method) = self.template_method(base, &mut height)? => method,
                Kind::Dot => match self.name("a field or a swizzle")? {
                    name if self.is(Kind::OpenParen) => {
                        ExprKind::Method(base, name, Box::new(self.arguments(&mut height)?))
                    }
                    name => ExprKind::Field(base, name),
                },
                Kind::OpenBracket => {
                    let index = self.enclosed(Kind::CloseBracket)?;
                    height = self.taller(height, index);
                    ExprKind::Index(base, index)
                }
                _ => step(kind, base, true),
            };
            base = self.push(expr, first, height)?;
        }
    }

    /// The expression after an opening bracket, and the closing one.
    fn enclosed(&mut self, close: Kind) -> Fallible<ExprId> {
        self.nest()?;
        let inner = self.expression()?;
        self.depth -= 1;
        self.expect(close).map(|()| inner)
    }

    pub(super) fn arguments(&mut self, height: &mut u16) -> Fallible<Box<[Argument]>> {
        self.open_list()?;
        self.nest()?;
        let first = self.arguments.len();
        while !self.is(Kind::CloseParen) && (self.arguments.len() == first || self.eat(Kind::Comma))
        {
            let value = self.assignment()?;
            *height = self.taller(*height, value);
            self.arguments.push(Argument { label: None, value });
        }
        self.depth -= 1;
        self.expect(Kind::CloseParen)?;
        let arguments = self.arguments.split_at(first).1.into();
        self.arguments.truncate(first);
        Ok(arguments)
    }

    fn primary(&mut self) -> Fallible<ExprId> {
        #[cfg(feature = "hlsl")]
        if self.hlsl.is_on
            && let Some(primary) = self.hlsl_primary()
        {
            return primary;
        }
        let Token { kind, symbol, span, .. } = *self.peek();
        let (name, mut height) = (Name { symbol, span }, 0);
        let leaf = match (kind, self.keyword(), self.look(1).kind) {
            (
                Kind::Name,
                Keyword::None | Keyword::Call | Keyword::Qualifier(_),
                Kind::OpenParen,
            ) => {
                self.at += 1;
                let arguments = self.arguments(&mut height)?;
                return self.push(ExprKind::Call(name, arguments), span, height);
            }
            (Kind::Name, _, Kind::OpenBracket)
                if self.look(self.past_brackets(1)).is(Kind::OpenParen) =>
            {
                return self.array_constructor();
            }
            (Kind::Name, _, Kind::Less) if self.is_at_template() => {
                return self.array_constructor();
            }
            (Kind::Name, Keyword::None, _) => ExprKind::Name(name),
            (Kind::Name, Keyword::True, _) => ExprKind::Bool(true),
            (Kind::Name, Keyword::False, _) => ExprKind::Bool(false),
            (Kind::Name, keyword, _) if !keyword.is_reserved() => ExprKind::Name(name),
            (Kind::Number, ..) => {
                let (scalar, number) = literal::number(self.names.text(symbol), span)?;
                if let Number::Float(_) = number
                    && self.is_glsl()
                {
                    literal::check_point(self.names.text(symbol), span)?;
                }
                ExprKind::C(CExpr::Number(scalar, number.into()))
            }
            (Kind::String, ..) => ExprKind::String(
                self.names.intern(&literal::string(self.names.text(symbol), span)?),
            ),
            (Kind::OpenParen, ..) => {
                self.at += 1;
                let inner = self.enclosed(Kind::CloseParen)?;
                self.exprs[inner.0 as usize].span = self.since(span);
                return Ok(inner);
            }
            _ => return Err(self.expected("an expression")),
        };
        self.at += 1;
        Ok(self.add(leaf, span, 1))
    }

    fn array_constructor(&mut self) -> Fallible<ExprId> {
        let (first, ty) = (self.peek().span, self.type_spec("a type")?);
        let mut height = ty
            .dimensions
            .iter()
            .filter_map(|dimension| dimension.length)
            .chain(ty.arguments.iter().copied())
            .fold(0, |height, length| self.taller(height, length));
        let arguments = self.arguments(&mut height)?;
        self.push(ExprKind::C(CExpr::Construct(Box::new(ty), Box::new(arguments))), first, height)
    }
}

fn step(kind: Kind, target: ExprId, is_postfix: bool) -> ExprKind {
    let operator = if kind == Kind::PlusPlus { Operator::Add } else { Operator::Subtract };
    ExprKind::C(CExpr::Step(target, operator, is_postfix))
}
