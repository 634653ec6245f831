//! Statements.

use super::{Keyword, Parser};
use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::error;
use crate::front::c::token::Kind;
use crate::ir::Hint;
use crate::sema::ast::{Block, ExprId, ExprKind, Statement, StatementKind};
use crate::sema::c::ast::{CStatement, Case, External, Loop, Word};

/// What has been seen in the function being read.
#[derive(Clone, Copy, Default)]
pub struct OpenFunction {
    pub has_precise: bool,
    pub has_return: bool,
    /// Whether the innermost loop has a `continue`.
    has_continue: bool,
    /// Whether a `switch` is nearer than any loop.
    is_in_switch: bool,
}

fn c(statement: CStatement) -> StatementKind {
    StatementKind::C(Box::new(statement))
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Fallible<Block> {
        let first = self.peek().span;
        self.expect(Kind::OpenBrace)?;
        let statements = self.statements()?;
        self.close_brace(first)?;
        Ok(Block { statements, span: self.since(first) })
    }

    fn close_brace(&mut self, open: Span) -> Fallible<()> {
        match self.peek().kind {
            Kind::End => Err(error!(UnbalancedBracket, open, "this `{{` is never closed")),
            _ => self.expect(Kind::CloseBrace),
        }
    }

    /// The statements up to a `}` or the next label of a `switch`.
    fn statements(&mut self) -> Fallible<Vec<Statement>> {
        self.nest()?;
        let (mut statements, depth, precisions) =
            (Vec::with_capacity(8), self.depth, self.precisions.mark());
        while !matches!(self.peek().kind, Kind::CloseBrace | Kind::End)
            && !matches!(self.keyword(), Keyword::Case | Keyword::Default)
        {
            let (start, is_in_switch) = (self.at, self.function.is_in_switch);
            if let Err(error) = self.statement(&mut statements) {
                (self.depth, self.function.is_in_switch) = (depth, is_in_switch);
                self.recover(error, start);
            }
        }
        if self.has_open_array {
            self.resize_locals(&mut statements);
        }
        self.precisions.undo(precisions);
        self.depth -= 1;
        Ok(statements)
    }

    /// The body of an `if` or a loop, with or without braces.
    fn body(&mut self) -> Fallible<Block> {
        if self.is(Kind::OpenBrace) {
            return self.block();
        }
        let (first, mut statements) = (self.peek().span, Vec::new());
        self.nest()?;
        self.statement(&mut statements)?;
        self.depth -= 1;
        Ok(Block { statements, span: self.since(first) })
    }

    fn statement(&mut self, statements: &mut Vec<Statement>) -> Fallible<()> {
        let hint = if self.is(Kind::OpenBracket) { self.attributes()? } else { None };
        let first = self.peek().span;
        let kind = match self.keyword() {
            #[cfg(feature = "hlsl")]
            Keyword::If if self.is_at_declaring_if() => self.declaring_if()?,
            Keyword::If => {
                let condition = self.head()?;
                self.if_chain(condition)?
            }
            Keyword::For | Keyword::While | Keyword::Do => self.loop_statement(hint)?,
            Keyword::Switch => self.switch()?,
            _ if self.is(Kind::OpenBrace) => StatementKind::Block(self.block()?),
            _ => match self.simple_statement()? {
                Some(kind) => kind,
                None => return Ok(()),
            },
        };
        statements.push(Statement { kind, span: self.since(first) });
        Ok(())
    }

    /// A statement that ends in `;`, or `None` if it does nothing.
    fn simple_statement(&mut self) -> Fallible<Option<StatementKind>> {
        let keyword = self.keyword();
        let kind = match keyword {
            Keyword::Break if self.function.is_in_switch => c(CStatement::BreakSwitch),
            Keyword::Break => StatementKind::Break,
            Keyword::Continue => {
                self.function.has_continue = true;
                StatementKind::Continue
            }
            Keyword::Discard => StatementKind::Discard,
            Keyword::Return => {
                (self.function.has_return, self.at) = (true, self.at + 1);
                let value = if self.is(Kind::Semicolon) { None } else { Some(self.expression()?) };
                return self.expect(Kind::Semicolon).map(|()| Some(StatementKind::Return(value)));
            }
            Keyword::Call if self.look(1).is(Kind::Semicolon) => {
                let name = self.name("a statement")?;
                StatementKind::Call(self.push(
                    ExprKind::Call(name, Box::default()),
                    name.span,
                    0,
                )?)
            }
            Keyword::Precision => return self.precision().map(|_| None),
            _ if self.eat(Kind::Semicolon) => return Ok(None),
            _ if self.is_at_declaration() => return self.local_declaration(),
            _ => StatementKind::Call(self.expression()?),
        };
        if let Keyword::Break | Keyword::Continue | Keyword::Discard = keyword {
            self.at += 1;
        }
        self.expect(Kind::Semicolon).map(|()| Some(kind))
    }

    fn local_declaration(&mut self) -> Fallible<Option<StatementKind>> {
        #[cfg(feature = "hlsl")]
        if self.hlsl.is_on {
            return self.hlsl_local();
        }
        let qualifiers = self.qualifiers()?;
        if !qualifiers.span.is_none() && self.qualified_names()?.is_some() {
            if qualifiers.words != 1 << Word::Precise as u8 || !qualifiers.layout.is_empty() {
                return Err(error!(
                    InvalidModifier,
                    qualifiers.span, "inside a function, only `precise` can stand without a type"
                ));
            }
            return Ok(None);
        }
        let (start, ty) = (self.at, self.type_spec("a type")?);
        if self.is(Kind::OpenParen) && !ty.arguments.is_empty() {
            self.at = start;
            let constructed = StatementKind::Call(self.expression()?);
            return self.expect(Kind::Semicolon).map(|()| Some(constructed));
        }
        if self.look(1).is(Kind::OpenParen) {
            let prototype = self.function(qualifiers, ty)?;
            self.hoisted.push(External::Function(prototype));
            return Ok(None);
        }
        Ok(Some(c(CStatement::Declaration(self.variables(qualifiers, ty)?))))
    }

    /// The keyword and the expression in parentheses after it.
    fn head(&mut self) -> Fallible<ExprId> {
        self.at += 1;
        self.expect(Kind::OpenParen)?;
        let expression = self.expression()?;
        self.expect(Kind::CloseParen).map(|()| expression)
    }

    /// `if (int x = f())` becomes a block of the declaration and the `if`, which assigns.
    #[cfg(feature = "hlsl")]
    fn declaring_if(&mut self) -> Fallible<StatementKind> {
        let (first, mut declared) = (self.peek().span, None);
        self.at += 2;
        self.nest()?;
        let condition = self.condition(&mut declared)?;
        self.expect(Kind::CloseParen)?;
        let (kind, span) = (self.if_chain(condition)?, self.since(first));
        self.depth -= 1;
        let statements = declared.into_iter().chain([Statement { kind, span }]).collect();
        Ok(StatementKind::Block(Block { statements, span }))
    }

    /// What follows the first `condition`.
    fn if_chain(&mut self, mut condition: ExprId) -> Fallible<StatementKind> {
        let mut arms = Vec::new();
        loop {
            arms.push((condition, self.body()?));
            let Keyword::Else = self.keyword() else {
                return Ok(StatementKind::If { arms, otherwise: None });
            };
            self.at += 1;
            #[cfg(feature = "hlsl")]
            if self.hlsl.is_on {
                self.skip_to_if()?;
                if self.is_at_declaring_if() {
                    return Ok(StatementKind::If { arms, otherwise: Some(self.body()?) });
                }
            }
            let Keyword::If = self.keyword() else {
                return Ok(StatementKind::If { arms, otherwise: Some(self.body()?) });
            };
            condition = self.head()?;
        }
    }

    fn loop_statement(&mut self, hint: Option<Hint>) -> Fallible<StatementKind> {
        let (keyword, first, outer) = (self.keyword(), self.peek().span, self.function);
        let (mut before, mut declared, mut condition, mut step) = (None, None, None, None);
        self.at += 1;
        if let Keyword::For | Keyword::While = keyword {
            self.expect(Kind::OpenParen)?;
        }
        if let Keyword::For = keyword {
            let span = self.peek().span;
            before =
                self.simple_statement()?.map(|kind| Statement { kind, span: self.since(span) });
            if !self.is(Kind::Semicolon) {
                condition = Some(self.condition(&mut declared)?);
            }
            self.expect(Kind::Semicolon)?;
            if !self.is(Kind::CloseParen) {
                step = Some(self.expression()?);
            }
        } else if let Keyword::While = keyword {
            condition = Some(self.condition(&mut declared)?);
        }
        let tests_first = !matches!(keyword, Keyword::Do);
        if tests_first {
            self.expect(Kind::CloseParen)?;
        }
        (self.function.has_continue, self.function.is_in_switch) = (false, false);
        let body = self.body()?;
        let has_continue = std::mem::replace(&mut self.function.has_continue, outer.has_continue);
        self.function.is_in_switch = outer.is_in_switch;
        if !tests_first {
            let Keyword::While = self.keyword() else { return Err(self.expected("`while`")) };
            condition = Some(self.head()?);
            self.expect(Kind::Semicolon)?;
        }
        let shares_scope = (before.is_some() || declared.is_some()) && self.is_glsl();
        let (kind, span) = (
            c(CStatement::Loop(Loop {
                condition,
                step,
                body,
                tests_first,
                has_continue,
                shares_scope,
                hint,
            })),
            self.since(first),
        );
        if before.is_none() && declared.is_none() {
            return Ok(kind);
        }
        let mut statements = Vec::new();
        if let Some(before) = before {
            statements.push(before);
        }
        if let Some(declared) = declared {
            statements.push(declared);
        }
        statements.push(Statement { kind, span });
        Ok(StatementKind::Block(Block { statements, span }))
    }

    /// A loop's condition. `bool b = f()` becomes a declaration before the loop, and an assignment.
    fn condition(&mut self, declared: &mut Option<Statement>) -> Fallible<ExprId> {
        if self.is_at_declaration() {
            #[cfg(feature = "hlsl")]
            if self.hlsl.is_on {
                *declared = Some(self.tested_local()?);
                return self.expression();
            }
            let (qualifiers, ty) = (self.qualifiers()?, self.type_spec("a type")?);
            let name = self.name("a name")?;
            self.at -= 1;
            let declarators = vec![crate::sema::c::ast::Declarator {
                name,
                dimensions: Vec::new(),
                value: None,
                exprs: 0..0,
            }];
            let declaration = crate::sema::c::ast::Declaration { qualifiers, ty, declarators };
            *declared =
                Some(Statement { kind: c(CStatement::Declaration(declaration)), span: name.span });
        }
        self.expression()
    }

    fn switch(&mut self) -> Fallible<StatementKind> {
        let (selector, open, mut cases) = (self.head()?, self.peek().span, Vec::new());
        self.expect(Kind::OpenBrace)?;
        let outer = std::mem::replace(&mut self.function.is_in_switch, true);
        while !matches!(self.peek().kind, Kind::CloseBrace | Kind::End) {
            let mut labels = Vec::new();
            while let keyword @ (Keyword::Case | Keyword::Default) = self.keyword() {
                let first = self.peek().span;
                self.at += 1;
                let value =
                    if let Keyword::Case = keyword { Some(self.conditional()?) } else { None };
                labels.push((value, self.since(first)));
                self.expect(Kind::Colon)?;
            }
            if labels.is_empty() {
                return Err(self.expected("`case` or `default`"));
            }
            cases.push(Case { labels, statements: self.statements()? });
        }
        self.function.is_in_switch = outer;
        self.close_brace(open)?;
        Ok(c(CStatement::Switch { selector, cases }))
    }
}
