//! Reads blocks and statements.

use super::builder::Builder;
use super::token::*;
use crate::sema::ast::*;

impl Builder<'_> {
    /// Reads a block. Its declarations go to `items`, which only a stage block has.
    pub fn block(&mut self, mut items: Option<&mut Vec<Item>>) -> Block {
        let first = self.at;
        let close = self.tokens[first].value;
        let outer = self.statements.len();
        while self.pairs[self.next_pair].start < close {
            self.statement(&mut items);
        }
        self.at = close as usize + 1;
        Block { statements: self.statements.split_off(outer), span: self.span_from(first) }
    }

    /// Reads the next pair, which is a statement.
    pub fn statement(&mut self, items: &mut Option<&mut Vec<Item>>) {
        let pair = self.enter();
        let first = self.at;
        self.start_statement(false);
        let kind = match (self.peek(), items) {
            (IN..=CONST, Some(items)) => return items.push(self.item()),
            (CONST, None) => StatementKind::Const(Box::new(self.item())),
            (IN..=STRUCT, _) => {
                self.misplaced_item();
                return self.skip(pair);
            }
            (LET, _) => self.let_statement(),
            (IF, _) => self.if_statement(),
            (WHILE | LOOP, _) => self.while_statement(),
            (FOR, _) => self.for_statement(),
            (MATCH, _) => self.match_statement(),
            (b'{', _) => StatementKind::Block(self.block(None)),
            (RETURN, _) => {
                self.at += 1;
                let has_value = self.at < pair.end as usize;
                StatementKind::Return(if has_value { Some(self.expression()) } else { None })
            }
            (JUMP, _) => {
                let word = self.name();
                match self.names.text(word.symbol).as_bytes() {
                    b"break" => StatementKind::Break,
                    b"continue" => StatementKind::Continue,
                    _ => StatementKind::Discard,
                }
            }
            _ => self.assignment_or_call(),
        };
        debug_assert!(self.at == pair.end as usize);
        let span = self.span_from(first);
        self.statements.push(Statement { kind, span });
    }

    fn assignment_or_call(&mut self) -> StatementKind {
        let first = self.at;
        let target = self.expression();
        let operator = match self.peek() {
            b'=' => None,
            COMPOUND => Some(OPERATORS[self.tokens[self.at].value as usize].0),
            _ => {
                let kind = &self.exprs[target.0 as usize].kind;
                let is_call =
                    matches!(kind, ExprKind::Call(..) | ExprKind::Method(..) | ExprKind::Apply(..));
                if !is_call || !is_word(self.letters[first]) {
                    self.unused_value();
                }
                return StatementKind::Call(target);
            }
        };
        if !is_word(self.letters[first]) && self.letters[first] != POINTER {
            let error = match self.foreign(first) {
                Some(error) => error,
                None => self.expected(first, "the name of what is assigned"),
            };
            self.complain(first, error);
        }
        self.at += 1;
        StatementKind::Assign { target, operator, value: self.expression() }
    }

    fn let_statement(&mut self) -> StatementKind {
        self.at += 1;
        let name = self.name();
        let ty = if self.eat(b':') { Some(self.type_expr()) } else { None };
        let value = if self.eat(b'=') { Some(self.expression()) } else { None };
        StatementKind::Let { name, ty, value }
    }

    fn if_statement(&mut self) -> StatementKind {
        let mut arms = Vec::with_capacity(1);
        while self.eat(IF) {
            arms.push((self.expression(), self.block(None)));
            if !self.eat(ELSE) {
                return StatementKind::If { arms, otherwise: None };
            }
        }
        StatementKind::If { arms, otherwise: Some(self.block(None)) }
    }

    fn while_statement(&mut self) -> StatementKind {
        let endless = self.peek() == LOOP;
        self.at += 1;
        let condition = if endless { None } else { Some(self.expression()) };
        StatementKind::While { condition, modifiers: self.modifiers(), body: self.block(None) }
    }

    fn for_statement(&mut self) -> StatementKind {
        self.at += 1;
        let variable = self.name();
        self.at += 1;
        let start = self.expression();
        let inclusive = self.text(self.tokens[self.at].span) == "..=";
        self.at += 1;
        let (end, modifiers, body) = (self.expression(), self.modifiers(), self.block(None));
        StatementKind::For(Box::new(ForLoop { variable, start, end, inclusive, modifiers, body }))
    }

    fn match_statement(&mut self) -> StatementKind {
        self.at += 1;
        let selector = self.expression();
        self.at += 1;
        let mut arms = Vec::new();
        while !self.eat(b'}') {
            let first = self.at;
            let mut patterns = Vec::new();
            let mut matches_all = false;
            while self.at == first || self.eat(PIPE) {
                if self.text(self.tokens[self.at].span) == "_" {
                    matches_all = true;
                    self.at += 1;
                } else {
                    patterns.push(self.operand().id);
                }
            }
            if matches_all {
                patterns.clear();
            }
            let patterns_span = self.span_from(first);
            self.at += 1;
            arms.push(MatchArm { patterns, patterns_span, body: self.block(None) });
            self.eat(b',');
        }
        StatementKind::Match { selector, arms }
    }
}
