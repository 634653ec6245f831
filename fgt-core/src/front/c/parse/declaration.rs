//! Declarations, blocks and functions.

use super::statement::OpenFunction;
use super::{Keyword, Parser};
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::front::c::token::{Kind, precedence};
use crate::sema::ast::{ExprId, ExprKind, Modifier, Name};
use crate::sema::c::ast::{
    CExpr, Declaration, Declarator, Dimension, External, Function, Interface, Qualifiers, TypeSpec,
    Word,
};

impl Parser<'_> {
    pub(super) fn external(&mut self) -> Fallible<Option<External>> {
        (self.depth, self.function) = (0, OpenFunction::default());
        self.attributes()?;
        if self.eat(Kind::Semicolon) || self.precision()? {
            return Ok(None);
        }
        let qualifiers = self.qualifiers()?;
        if !qualifiers.span.is_none() {
            if let Some(names) = self.qualified_names()? {
                return Ok(Some(External::Qualify(qualifiers, names)));
            }
            if self.look(1).is(Kind::OpenBrace) && !matches!(self.keyword(), Keyword::Struct) {
                return self
                    .interface(qualifiers)
                    .map(|interface| Some(External::Interface(interface)));
            }
        }
        let ty = self.type_spec("a declaration")?;
        if self.look(1).is(Kind::OpenParen) {
            return self
                .function(qualifiers, ty)
                .map(|function| Some(External::Function(function)));
        }
        Ok(Some(External::Declaration(self.variables(qualifiers, ty)?)))
    }

    /// Reads the names in `invariant a, b;`, or the lack of any, if that comes next.
    pub(super) fn qualified_names(&mut self) -> Fallible<Option<Vec<Name>>> {
        if !self.is(Kind::Semicolon) && !matches!(self.look(1).kind, Kind::Semicolon | Kind::Comma)
        {
            return Ok(None);
        }
        let mut names = Vec::new();
        while !self.is(Kind::Semicolon) && (names.is_empty() || self.eat(Kind::Comma)) {
            names.push(self.name("a name")?);
        }
        self.expect(Kind::Semicolon).map(|()| Some(names))
    }

    /// Whether a declaration comes next, and not an expression.
    pub(super) fn is_at_declaration(&mut self) -> bool {
        #[cfg(feature = "hlsl")]
        if self.hlsl.is_on {
            return self.is_at_hlsl_declaration();
        }
        match self.keyword() {
            Keyword::Struct | Keyword::Layout => true,
            _ => {
                self.is(Kind::Name) && self.look(self.past_brackets(1)).is(Kind::Name)
                    || self.is_at_template()
            }
        }
    }

    /// How far ahead the first token is that follows any `[...]` groups starting `ahead`.
    pub(super) fn past_brackets(&self, mut ahead: usize) -> usize {
        let mut depth = 0usize;
        loop {
            match self.look(ahead).kind {
                Kind::OpenBracket => depth += 1,
                _ if depth == 0 => return ahead,
                Kind::CloseBracket => depth -= 1,
                Kind::End | Kind::Semicolon => return ahead,
                _ => {}
            }
            ahead += 1;
        }
    }

    #[inline(always)]
    pub(super) fn qualifiers(&mut self) -> Fallible<Qualifiers> {
        if let Keyword::None = self.keyword() {
            Ok(Qualifiers::NONE)
        } else {
            self.some_qualifiers()
        }
    }

    fn some_qualifiers(&mut self) -> Fallible<Qualifiers> {
        let (mut qualifiers, first) = (Qualifiers::NONE, self.peek().span);
        loop {
            match self.keyword() {
                Keyword::Layout => self.layout(&mut qualifiers.layout)?,
                keyword @ Keyword::Qualifier(word)
                    if keyword.is_reserved()
                        || matches!(self.look(1).kind, Kind::Name | Kind::Semicolon) =>
                {
                    if qualifiers.words & word.rivals() != 0 && self.is_glsl() {
                        let found = self.peek();
                        return Err(error!(
                            InvalidModifier,
                            found.span,
                            "{} repeats or contradicts a qualifier before it",
                            found.describe(self.names)
                        ));
                    }
                    qualifiers.words |= 1 << word as u8;
                    self.function.has_precise |= word == Word::Precise;
                    self.at += 1;
                }
                _ => return Ok(qualifiers),
            }
            qualifiers.span = self.since(first);
        }
    }

    fn layout(&mut self, entries: &mut Vec<Modifier>) -> Fallible<()> {
        self.at += 1;
        self.expect(Kind::OpenParen)?;
        loop {
            let name = self.name("a layout qualifier")?;
            let arguments =
                if self.eat(Kind::Equal) { vec![self.conditional()?] } else { Vec::new() };
            entries.push(Modifier { name, arguments, span: self.since(name.span) });
            if !self.eat(Kind::Comma) {
                return self.expect(Kind::CloseParen);
            }
        }
    }

    pub(super) fn type_spec(&mut self, wanted: &str) -> Fallible<TypeSpec> {
        let Keyword::Struct = self.keyword() else {
            let (is_template, name) = (self.is_at_template(), self.name(wanted)?);
            let arguments = if is_template { self.template_arguments()? } else { Vec::new() };
            return Ok(TypeSpec { name, arguments, fields: None, dimensions: self.dimensions()? });
        };
        let mut name = Name { symbol: self.peek().symbol, span: self.peek().span };
        self.at += 1;
        if !self.is(Kind::OpenBrace) {
            name = self.name("the name of the struct")?;
        }
        Ok(TypeSpec {
            name,
            arguments: Vec::new(),
            fields: Some(self.fields()?),
            dimensions: self.dimensions()?,
        })
    }

    /// Whether a type with arguments in angle brackets comes next.
    #[inline(always)]
    pub(super) fn is_at_template(&self) -> bool {
        self.look(1).is(Kind::Less) && self.peek().text(self.names) == "coopmat"
    }

    fn template_arguments(&mut self) -> Fallible<Vec<ExprId>> {
        let mut arguments = Vec::new();
        self.nest()?;
        while self.eat(if arguments.is_empty() { Kind::Less } else { Kind::Comma }) {
            arguments.push(self.binary(precedence(Kind::Greater) + 1)?);
        }
        self.depth -= 1;
        self.expect(Kind::Greater).map(|()| arguments)
    }

    fn fields(&mut self) -> Fallible<Vec<Declaration>> {
        self.expect(Kind::OpenBrace)?;
        self.nest()?;
        let mut fields = Vec::new();
        while !self.eat(Kind::CloseBrace) {
            if !self.eat(Kind::Semicolon) {
                let (qualifiers, ty) = (self.qualifiers()?, self.type_spec("a field")?);
                fields.push(self.declarators(qualifiers, ty)?);
            }
        }
        self.depth -= 1;
        Ok(fields)
    }

    #[inline(always)]
    pub(super) fn dimensions(&mut self) -> Fallible<Vec<Dimension>> {
        if self.is(Kind::OpenBracket) { self.some_dimensions() } else { Ok(Vec::new()) }
    }

    fn some_dimensions(&mut self) -> Fallible<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        while self.is(Kind::OpenBracket) {
            let first = self.peek().span;
            self.at += 1;
            self.nest()?;
            let length = if self.is(Kind::CloseBracket) { None } else { Some(self.conditional()?) };
            self.depth -= 1;
            self.expect(Kind::CloseBracket)?;
            dimensions.push(Dimension { length, span: self.since(first) });
        }
        Ok(dimensions)
    }

    /// The names after a type, up to and with the `;`.
    pub(super) fn declarators(
        &mut self,
        qualifiers: Qualifiers,
        ty: TypeSpec,
    ) -> Fallible<Declaration> {
        let mut declarators = Vec::with_capacity(1);
        if !self.is(Kind::Semicolon) {
            declarators.push(self.declarator()?);
            while self.eat(Kind::Comma) {
                declarators.push(self.declarator()?);
            }
        }
        self.expect(Kind::Semicolon)?;
        Ok(Declaration { qualifiers: self.with_precision(qualifiers, &ty), ty, declarators })
    }

    /// As `declarators`, outside a struct or block.
    pub(super) fn variables(
        &mut self,
        qualifiers: Qualifiers,
        ty: TypeSpec,
    ) -> Fallible<Declaration> {
        let declaration = self.declarators(qualifiers, ty)?;
        let mut rest = declaration.declarators.as_slice();
        while let [declarator, after @ ..] = rest {
            self.has_open_array |= super::resize::is_open(declarator);
            rest = after;
        }
        Ok(declaration)
    }

    pub(super) fn declarator(&mut self) -> Fallible<Declarator> {
        let (name, dimensions) = (self.name("a name")?, self.dimensions()?);
        let first = self.exprs.len() as u32;
        let value = if self.eat(Kind::Equal) { Some(self.initializer()?) } else { None };
        Ok(Declarator { name, dimensions, value, exprs: first..self.exprs.len() as u32 })
    }

    pub(super) fn initializer(&mut self) -> Fallible<ExprId> {
        let first = self.peek().span;
        if !self.eat(Kind::OpenBrace) {
            return self.assignment();
        }
        self.nest()?;
        let (mut parts, mut height) = (Vec::new(), 0);
        while !self.is(Kind::CloseBrace) {
            let part = self.initializer()?;
            height = self.height(part).max(height);
            parts.push(part);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.depth -= 1;
        self.expect(Kind::CloseBrace)?;
        self.push(ExprKind::C(CExpr::List(parts.into())), first, height)
    }

    fn interface(&mut self, qualifiers: Qualifiers) -> Fallible<Interface> {
        let (name, members) = (self.name("the name of the block")?, self.fields()?);
        let instance =
            if self.is(Kind::Name) && !self.look(1).is(Kind::Name) && !self.keyword().is_reserved()
            {
                Some(self.declarator()?)
            } else {
                None
            };
        if let Some(Declarator { value: Some(_), name, .. }) = instance {
            return Err(error!(Syntax, name.span, "a block cannot have an initial value"));
        }
        self.expect(Kind::Semicolon)?;
        Ok(Interface { qualifiers, name, members, instance })
    }

    pub(super) fn function(
        &mut self,
        qualifiers: Qualifiers,
        result: TypeSpec,
    ) -> Fallible<Function> {
        let qualifiers = self.with_precision(qualifiers, &result);
        let (name, first) = (self.name("the name of the function")?, self.exprs.len() as u32);
        self.open_list()?;
        let mut parameters = Vec::new();
        while !self.is(Kind::CloseParen) && (parameters.is_empty() || self.eat(Kind::Comma)) {
            let (qualifiers, ty) = (self.qualifiers()?, self.type_spec("a parameter")?);
            let declarators =
                if self.is(Kind::Name) { vec![self.declarator()?] } else { Vec::new() };
            parameters.push(Declaration {
                qualifiers: self.with_precision(qualifiers, &ty),
                ty,
                declarators,
            });
        }
        self.expect(Kind::CloseParen)?;
        self.attributes()?;
        let body = match self.eat(Kind::Semicolon) {
            true => None,
            false if self.depth == 0 => Some(self.block()?),
            false => {
                return Err(error!(
                    Syntax,
                    name.span, "a function cannot be defined inside another"
                )
                .help("if the function before should have ended, it lacks a `}`"));
            }
        };
        let OpenFunction { has_precise, has_return, .. } = self.function;
        Ok(Function {
            qualifiers,
            result,
            name,
            parameters,
            body,
            exprs: first..self.exprs.len() as u32,
            has_precise,
            has_return,
        })
    }
}
