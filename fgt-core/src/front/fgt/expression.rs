//! Reads expressions: gives the grammar's flat lists of operands and operators their precedence,
//! and holds each tree to `limit::EXPRESSION_DEPTH`.

use super::builder::Builder;
use super::lexer::too_deep;
use super::token::*;
use crate::base::intern::Symbol;
use crate::base::limit::{EXPRESSION_DEPTH, NESTING};
use crate::sema::ast::*;

/// An expression that has been read, with its height.
#[derive(Clone, Copy)]
pub struct Node {
    pub id: ExprId,
    height: u32,
}

impl Builder<'_> {
    #[inline(always)]
    pub fn expression(&mut self) -> ExprId {
        self.operators(0).id
    }

    /// Reads an expression that is a part of another, whose tallest part so far is `tallest`.
    #[inline(always)]
    fn part(&mut self, tallest: &mut u32) -> ExprId {
        let node = self.operators(0);
        if node.height > *tallest {
            *tallest = node.height;
        }
        node.id
    }

    /// Adds the expression from the token at `first` to the last one taken.
    fn add(&mut self, kind: ExprKind, first: usize, tallest_part: u32) -> Node {
        if tallest_part as usize == EXPRESSION_DEPTH {
            self.complain(self.at, too_deep(self.tokens[self.at - 1].span, EXPRESSION_DEPTH));
        }
        let id = ExprId(self.exprs.len() as u32);
        let span = self.span_from(first);
        self.exprs.push(Expr { kind, span });
        Node { id, height: tallest_part + 1 }
    }

    /// Reads operands joined by operators whose precedence is above `floor`.
    fn operators(&mut self, floor: u8) -> Node {
        let first = self.at;
        let mut left = self.operand();
        let mut tallest = left.height;
        let mut comparison = None;
        while let OPERATOR..=MINUS = self.peek() {
            let at = self.at;
            let (operator, precedence) = OPERATORS[self.tokens[at].value as usize];
            if precedence <= floor {
                break;
            }
            if let (COMPARISON, Some(earlier)) = (precedence, comparison) {
                self.chained_comparison(earlier, at);
            }
            comparison = if precedence == COMPARISON { Some(at) } else { None };
            self.at += 1;
            let right = self.operators(precedence);
            if right.height > tallest {
                tallest = right.height;
            }
            left = self.add(ExprKind::Binary(operator, left.id, right.id), first, tallest);
        }
        left
    }

    /// Reads a primary expression with its prefixes, fields and indices.
    pub fn operand(&mut self) -> Node {
        let prefixes = self.at;
        while let MINUS | NOT = self.peek() {
            self.at += 1;
        }
        let mut first = self.at;
        if first - prefixes > NESTING {
            self.complain(first, too_deep(self.tokens[prefixes + NESTING].span, NESTING));
        }
        let mut node = self.primary();
        loop {
            let mut tallest = node.height;
            let kind = if self.eat(b'.') {
                if self.letters[self.at - 2] == LITERAL {
                    self.check_bare_point();
                }
                let name = self.name();
                match self.peek() {
                    b'(' => ExprKind::Method(node.id, name, Box::new(self.arguments(&mut tallest))),
                    _ => ExprKind::Field(node.id, name),
                }
            } else if self.eat(b'[') {
                let index = self.part(&mut tallest);
                self.at += 1;
                ExprKind::Index(node.id, index)
            } else {
                break;
            };
            node = self.add(kind, first, tallest);
        }
        while first > prefixes {
            first -= 1;
            let kind = match self.letters[first] {
                MINUS => ExprKind::Negate(node.id),
                _ => ExprKind::Not(node.id),
            };
            node = self.add(kind, first, node.height);
        }
        node
    }

    fn primary(&mut self) -> Node {
        let first = self.at;
        let Token { span, value } = self.tokens[first];
        let name = Name { symbol: Symbol(value), span };
        let mut tallest = 0;
        self.at += 1;
        let kind = match self.letters[first] {
            LOCATION | CALLEE => {
                let call = ExprKind::Call(name, self.arguments(&mut tallest));
                if self.peek() == b'(' {
                    let head = self.add(call, first, tallest);
                    tallest = head.height;
                    ExprKind::Apply(head.id, self.arguments(&mut tallest))
                } else {
                    call
                }
            }
            LITERAL => match self.literals[value as usize] {
                Literal::Bool(value) => ExprKind::Bool(value),
                Literal::Int(value, suffix) => ExprKind::Int(value, suffix),
                Literal::Float(value, suffix) => ExprKind::Float(value, suffix),
            },
            STRING => ExprKind::String(name.symbol),
            b'(' => {
                let node = self.operators(0);
                self.at += 1;
                self.exprs.as_mut_slice()[node.id.0 as usize].span = self.span_from(first);
                return node;
            }
            b'[' => self.array(&mut tallest),
            IF => self.if_expression(&mut tallest),
            POINTER => {
                self.at = first;
                ExprKind::Construct(Box::new(self.type_expr()), self.arguments(&mut tallest))
            }
            _ => ExprKind::Name(name),
        };
        self.add(kind, first, tallest)
    }

    fn arguments(&mut self, tallest: &mut u32) -> Arguments {
        let outer = self.arguments.len();
        self.at += 1;
        while !self.eat(b')') {
            let argument = self.argument(tallest);
            self.arguments.push(argument);
        }
        self.arguments.split_off(outer).into_boxed_slice()
    }

    /// Reads an argument and the comma after it.
    pub fn argument(&mut self, tallest: &mut u32) -> Argument {
        let mut label = None;
        if self.letters[self.at + 1] == b':' {
            label = Some(self.name());
            self.at += 1;
        }
        let value = self.part(tallest);
        self.eat(b',');
        Argument { label, value }
    }

    fn array(&mut self, tallest: &mut u32) -> ExprKind {
        let mut elements = Vec::new();
        while !self.eat(b']') {
            let element = self.part(tallest);
            if self.eat(b';') {
                let count = self.part(tallest);
                self.at += 1;
                return ExprKind::Repeat(element, count);
            }
            elements.push(element);
            self.eat(b',');
        }
        ExprKind::Array(elements)
    }

    fn if_expression(&mut self, tallest: &mut u32) -> ExprKind {
        let mut arms = Vec::new();
        loop {
            arms.push((self.part(tallest), self.branch(tallest)));
            self.at += 1;
            if !self.eat(IF) {
                return ExprKind::If(arms, self.branch(tallest));
            }
        }
    }

    fn branch(&mut self, tallest: &mut u32) -> ExprId {
        self.at += 1;
        let value = self.part(tallest);
        self.at += 1;
        value
    }
}
