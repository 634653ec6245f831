//! HLSL's declarations: variables, functions, structs, enums, buffers, namespaces and templates.

use super::{KNOWN, Keyword, Parser, TEMPLATE, TYPE, hlsl};
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::front::c::token::Kind;
use crate::sema::ast::{ExprId, ExprKind, Name, Statement, StatementKind};
use crate::sema::c::ast::CStatement;
use crate::sema::c::hlsl::ast::{
    Declaration, Declarator, Enum, Function, HlslExpr, Item, Prefix, Record, RecordKind, Segment,
    TemplateParameter, VALUE, word,
};

type Template = Option<Vec<TemplateParameter>>;

impl Parser<'_> {
    /// Reads items up to a `}` or the end.
    pub(super) fn items(&mut self, items: &mut Vec<Item>) {
        let depth = self.depth;
        while !matches!(self.peek().kind, Kind::CloseBrace | Kind::End) {
            let (start, outer) = (self.at, self.hlsl.parameters.len());
            if let Err(error) = self.item(items, false) {
                self.depth = depth;
                self.recover(error, start);
            }
            for name in self.hlsl.parameters.drain(outer..) {
                self.hlsl.roles[name.0 as usize].0 &= !TYPE;
            }
        }
    }

    /// The items of a namespace or a struct called `owner`, or of a buffer.
    fn braced_items(&mut self, owner: Option<Name>) -> Fallible<Vec<Item>> {
        self.expect(Kind::OpenBrace)?;
        // The checker's frames for an item are larger than those for a block.
        self.depth += 3;
        self.nest()?;
        let (mut items, outer) = (Vec::new(), self.hlsl.orders.owners.len());
        self.hlsl.orders.owners.extend(owner.map(|name| name.symbol));
        self.items(&mut items);
        self.hlsl.orders.owners.truncate(outer);
        self.depth -= 4;
        self.expect(Kind::CloseBrace).map(|()| items)
    }

    pub(in super::super) fn hlsl_local(&mut self) -> Fallible<Option<StatementKind>> {
        let mut items = Vec::with_capacity(1);
        self.item(&mut items, true)?;
        Ok(Some(self.declaring(items)))
    }

    fn declaring(&mut self, items: Vec<Item>) -> StatementKind {
        self.hlsl.locals.push(items);
        StatementKind::C(Box::new(CStatement::Hlsl(self.hlsl.locals.len() - 1)))
    }

    pub(in super::super) fn is_at_declaring_if(&mut self) -> bool {
        if !self.hlsl.is_on
            || !matches!(self.keyword(), Keyword::If)
            || !self.look(1).is(Kind::OpenParen)
        {
            return false;
        }
        let ahead = if self.role(2).1 == word::CONST { 3 } else { 2 };
        let (end, role) = self.past_path(ahead);
        role & TYPE != 0 && self.look(end).is(Kind::Name)
    }

    /// The declaration in a condition, with no value. Its name comes next, to be assigned to.
    pub(in super::super) fn tested_local(&mut self) -> Fallible<Statement> {
        self.eat_word("const");
        let (ty, name) = (self.path("a type")?, self.name("a name")?);
        self.expect(Kind::Equal)?;
        self.at -= 2;
        let declaration = Declaration {
            prefix: Prefix::default(),
            ty,
            declarators: vec![Declarator::named(name)],
        };
        Ok(Statement {
            kind: self.declaring(vec![Item::Declaration(declaration)]),
            span: name.span,
        })
    }

    fn item(&mut self, items: &mut Vec<Item>, is_local: bool) -> Fallible<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let template =
            if self.eat_word("template") { Some(self.template_parameters()?) } else { None };
        let mut prefix = self.prefix(0)?;
        if self.depth == 0 && self.pass_foreign_item()? {
            return Ok(());
        }
        let (first, is_named) = (self.peek().span, self.look(1).is(Kind::Name));
        let text = if self.is(Kind::Name) { self.names.text(self.peek().symbol) } else { "" };
        let ty = match text.as_bytes() {
            b"struct" | b"class" | b"enum" | b"interface" if is_named || text != "interface" => {
                let is_enum = text == "enum";
                self.at += 1;
                let name =
                    if is_enum { self.enumeration(items)? } else { self.record(template, items)? };
                if self.eat(Kind::Semicolon) {
                    return Ok(());
                }
                let ty = self.push(ExprKind::Name(name), first, 0)?;
                return self.variables_or_function(None, prefix, ty, items, is_local);
            }
            b"cbuffer" | b"tbuffer" if !is_local => {
                prefix.words |= if text == "tbuffer" { word::TEXTURE_BUFFER } else { 0 };
                self.at += 1;
                let name = self.name("the name of the buffer")?;
                let head = self.annotated(name)?;
                items.push(Item::Buffer(prefix, head, self.braced_items(None)?));
                return Ok(());
            }
            b"namespace" if !is_local => return self.namespace(items),
            b"using" => return self.using(template, items),
            b"_Static_assert" | b"static_assert" => {
                items.push(Item::Assertion(self.expression()?));
                return self.expect(Kind::Semicolon);
            }
            b"union" if is_named => return Err(self.refuse("`union`")),
            b"operator" => return Err(self.refuse("a conversion operator")),
            _ => self.path("a declaration")?,
        };
        self.variables_or_function(template, prefix, ty, items, is_local)
    }

    /// `namespace A::B { ... }`, one with no name, or `namespace A = B;`.
    fn namespace(&mut self, items: &mut Vec<Item>) -> Fallible<()> {
        let (first, is_named) = (self.peek().span, self.look(1).is(Kind::Name));
        self.at += 1;
        let name =
            if is_named { self.name("a name")? } else { self.made_up_name("(anonymous)", first) };
        if is_named && self.eat(Kind::Equal) {
            items.push(Item::UsingName(name, self.path("a namespace")?));
            return self.expect(Kind::Semicolon);
        }
        let mut inner = Vec::new();
        if self.is(Kind::ColonColon) {
            self.depth += 3;
            self.nest()?;
            self.namespace(&mut inner)?;
            self.depth -= 4;
        } else {
            inner = self.braced_items(Some(name))?;
        }
        items.push(Item::Namespace(name, inner));
        if !is_named {
            items.push(Item::Using(self.push(ExprKind::Name(name), first, 0)?));
        }
        Ok(())
    }

    /// The attributes and the words before a type, beside the `words` that are understood.
    fn prefix(&mut self, words: u32) -> Fallible<Prefix> {
        let mut prefix = Prefix { attributes: Vec::new(), words };
        loop {
            self.hlsl_attributes(&mut prefix.attributes)?;
            prefix.words |= self.words();
            if !self.is(Kind::OpenBracket) {
                break;
            }
        }
        prefix.words |= self.matrix_order(prefix.words);
        Ok(prefix)
    }

    fn template_parameters(&mut self) -> Fallible<Vec<TemplateParameter>> {
        self.expect(Kind::Less)?;
        let mut parameters = Vec::new();
        while !self.is(Kind::Greater) && (parameters.is_empty() || self.eat(Kind::Comma)) {
            if self.is_word("template") {
                return Err(self.refuse("a template as a template's parameter"));
            }
            let ty = if self.eat_word("typename") || self.eat_word("class") {
                None
            } else {
                Some(self.path("`typename` or a type")?)
            };
            let (role, name) = (self.role(0).0, self.name("a name")?);
            if ty.is_none() && role & TYPE == 0 {
                self.hlsl.parameters.push(name.symbol);
                self.give_role(name.symbol, TYPE);
            }
            let default =
                if self.eat(Kind::Equal) { Some(self.template_argument()?) } else { None };
            parameters.push(TemplateParameter { name, ty, default });
        }
        self.expect(Kind::Greater).map(|()| parameters)
    }

    fn using(&mut self, template: Template, items: &mut Vec<Item>) -> Fallible<()> {
        self.at += 1;
        if self.eat_word("namespace") {
            items.push(Item::Using(self.path("a namespace")?));
        } else if self.look(1).is(Kind::Equal) {
            let name = self.name("a name")?;
            let declarators = vec![self.annotated(name)?];
            self.at += 1;
            let (prefix, ty) = (self.prefix(word::TYPEDEF)?, self.path("a type")?);
            self.name_type(name, prefix.words);
            self.give_role(name.symbol, if template.is_some() { TEMPLATE } else { 0 });
            let alias = Item::Declaration(Declaration { prefix, ty, declarators });
            items.push(match template {
                Some(_) => Item::Record(Record {
                    template,
                    name: Segment { name, arguments: None },
                    kind: RecordKind::Alias,
                    bases: Vec::new(),
                    items: vec![alias],
                }),
                None => alias,
            });
        } else {
            let path = self.path("a name")?;
            let last = &self.tokens[self.at - 1];
            if !last.is(Kind::Name) {
                return Err(self.refuse("`using` for an instance of a template"));
            }
            items.push(Item::UsingName(Name { symbol: last.symbol, span: last.span }, path));
        }
        self.expect(Kind::Semicolon)
    }

    /// The name of a struct or an enum. One that has none gets one.
    fn tag(&mut self, role: u8) -> Fallible<Segment> {
        if !self.is(Kind::Name) {
            let name = self.made_up_name(&format!("Anonymous{}", self.at), self.peek().span);
            return Ok(Segment { name, arguments: None });
        }
        self.give_role(self.peek().symbol, role);
        self.segment("a name", &mut 0)
    }

    fn record(&mut self, template: Template, items: &mut Vec<Item>) -> Fallible<Name> {
        self.hlsl_attributes(&mut Vec::new())?;
        let segment = self.tag(if template.is_some() { TYPE | TEMPLATE } else { TYPE })?;
        let (name, mut bases) = (segment.name, Vec::new());
        while self.eat(if bases.is_empty() { Kind::Colon } else { Kind::Comma }) {
            self.eat_word("public");
            let ty = self.path("a base")?;
            let name = self.made_up_name("_base", self.exprs[ty.0 as usize].span);
            bases.push(Declaration {
                prefix: Prefix::default(),
                ty,
                declarators: vec![Declarator::named(name)],
            });
        }
        if self.is(Kind::OpenBrace) {
            items.push(Item::Record(Record {
                template,
                name: segment,
                kind: RecordKind::Defined,
                bases,
                items: self.braced_items(Some(name))?,
            }));
        } else {
            items.push(Item::Record(Record {
                template,
                name: segment,
                kind: RecordKind::Announced,
                bases,
                items: Vec::new(),
            }));
        }
        Ok(name)
    }

    fn enumeration(&mut self, items: &mut Vec<Item>) -> Fallible<Name> {
        let is_scoped = self.eat_word("class") || self.eat_word("struct");
        let (name, mut values) = (self.tag(TYPE)?.name, Vec::new());
        let ty = if self.eat(Kind::Colon) { Some(self.path("a type")?) } else { None };
        if !self.eat(Kind::OpenBrace) {
            return Ok(name);
        }
        while !self.is(Kind::CloseBrace) {
            values.push((
                self.name("a name")?,
                if self.eat(Kind::Equal) { Some(self.conditional()?) } else { None },
            ));
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        items.push(Item::Enum(Enum { name, is_scoped, ty, values }));
        self.expect(Kind::CloseBrace).map(|()| name)
    }

    fn variables_or_function(
        &mut self,
        template: Template,
        mut prefix: Prefix,
        ty: ExprId,
        items: &mut Vec<Item>,
        is_local: bool,
    ) -> Fallible<()> {
        prefix.words |= self.words();
        if template.is_some() && self.is(Kind::Name) {
            self.give_role(self.peek().symbol, TEMPLATE);
        }
        let end = self.past_path(0).0;
        if is_local && self.is_at_constructed() {
            let (name, value) = (self.name("a name")?, self.unary()?);
            let cast = hlsl(HlslExpr::Cast(ty, Box::default(), value));
            let value =
                Some(self.push(cast, name.span, self.height(value).max(self.height(ty)))?);
            let declarators = vec![Declarator { value, ..Declarator::named(name) }];
            items.push(Item::Declaration(Declaration { prefix, ty, declarators }));
            return self.expect(Kind::Semicolon);
        }
        if self.look(end).is(Kind::OpenParen) || self.is_word("operator") {
            if is_local {
                return Err(error!(
                    Syntax,
                    self.peek().span,
                    "a function cannot be declared inside another"
                )
                .help("if the function before should have ended, it lacks a `}`"));
            }
            let outer = std::mem::take(&mut self.function);
            let function = self.hlsl_function(template, prefix, ty, items);
            self.function = outer;
            items.push(Item::Function(function?));
            return Ok(());
        }
        if template.is_some() {
            return self.variable_template(template, prefix, ty, items);
        }
        let mut owners = Vec::new();
        while self.look(1).is(Kind::ColonColon) {
            owners.push(self.segment("a struct", &mut 0)?);
            self.at += 1;
        }
        let mut declarators = Vec::with_capacity(1);
        while declarators.is_empty() || self.eat(Kind::Comma) {
            let name = if self.is(Kind::Colon) {
                self.made_up_name("", self.peek().span)
            } else {
                self.name("a name")?
            };
            if prefix.has(word::TYPEDEF) {
                self.name_type(name, prefix.words);
            }
            declarators.push(self.initialized(name)?);
        }
        let declaration = Declaration { prefix, ty, declarators };
        match owners[..] {
            [] => items.push(Item::Declaration(declaration)),
            _ if is_local || declaration.declarators.len() > 1 => {
                return Err(self.refuse("this definition of a `static` field"));
            }
            _ => items.push(Item::StaticMember(owners, declaration)),
        }
        self.expect(Kind::Semicolon)
    }

    fn variable_template(
        &mut self,
        template: Template,
        mut prefix: Prefix,
        ty: ExprId,
        items: &mut Vec<Item>,
    ) -> Fallible<()> {
        let name = self.segment("a name", &mut 0)?;
        if self.is(Kind::ColonColon) {
            return Err(self.refuse("defining a template's `static` field outside it"));
        }
        prefix.words |= word::STATIC;
        let value = self.made_up_name(VALUE, name.name.span);
        let variable = Declaration { prefix, ty, declarators: vec![self.initialized(value)?] };
        items.push(Item::Record(Record {
            template,
            name,
            kind: RecordKind::Variable,
            bases: Vec::new(),
            items: vec![Item::Declaration(variable)],
        }));
        self.expect(Kind::Semicolon)
    }

    /// Whether `name(value);` comes next, which declares a variable as in C++.
    fn is_at_constructed(&mut self) -> bool {
        let (role, words) = self.role(2);
        self.look(1).is(Kind::OpenParen)
            && !self.look(2).is(Kind::CloseParen)
            && role & TYPE == 0
            && (words == 0 || !self.look(3).is(Kind::Name))
    }

    /// A struct that a parameter is the first to name is added to `items`.
    fn hlsl_function(
        &mut self,
        template: Template,
        prefix: Prefix,
        ty: ExprId,
        items: &mut Vec<Item>,
    ) -> Fallible<Function> {
        let (first, mut path) =
            (self.exprs.len() as u32, vec![self.segment("the name of the function", &mut 0)?]);
        while self.eat(Kind::ColonColon) {
            path.push(self.segment("the name of the function", &mut 0)?);
        }
        let mut name = path[path.len() - 1].name;
        if self.names.text(name.symbol) == "operator" {
            let kind = self.peek().kind;
            if matches!(kind, Kind::Name | Kind::End | Kind::PlusPlus | Kind::MinusMinus)
                || kind as u8 >= Kind::Equal as u8
            {
                return Err(self.refuse("overloading this operator"));
            }
            self.at += 1;
            match kind {
                Kind::OpenParen => self.expect(Kind::CloseParen)?,
                Kind::OpenBracket => self.expect(Kind::CloseBracket)?,
                _ => {}
            }
            let closing = match kind {
                Kind::OpenParen => ")",
                Kind::OpenBracket => "]",
                _ => "",
            };
            name = self
                .made_up_name(&format!("operator{}{closing}", kind.text()), self.since(name.span));
        }
        self.open_list()?;
        let mut parameters = Vec::new();
        while !self.is(Kind::CloseParen) && (parameters.is_empty() || self.eat(Kind::Comma)) {
            let mut prefix = self.prefix(0)?;
            if let Keyword::Struct = self.keyword() {
                self.at += 1;
                if self.past_path(0) == (1, KNOWN) {
                    let name = Name { symbol: self.peek().symbol, span: self.peek().span };
                    self.give_role(name.symbol, TYPE);
                    items.push(Item::Record(Record {
                        template: None,
                        name: Segment { name, arguments: None },
                        kind: RecordKind::Announced,
                        bases: Vec::new(),
                        items: Vec::new(),
                    }));
                }
            }
            let ty = self.path("a parameter")?;
            prefix.words |= self.words();
            let name = match self.is(Kind::Name) {
                true => self.name("a name")?,
                false => self.made_up_name(
                    &format!("(parameter {})", parameters.len() + 1),
                    self.exprs[ty.0 as usize].span,
                ),
            };
            parameters.push(Declaration { prefix, ty, declarators: vec![self.initialized(name)?] });
        }
        self.expect(Kind::CloseParen)?;
        self.eat_word("const");
        let head = Declaration { prefix, ty, declarators: vec![self.annotated(name)?] };
        let body = if self.eat(Kind::Semicolon) { None } else { Some(self.block()?) };
        let (has_precise, has_return) =
            (self.function.has_precise || head.prefix.has(word::PRECISE), self.function.has_return);
        Ok(Function {
            template,
            head,
            path,
            parameters,
            body,
            exprs: first..self.exprs.len() as u32,
            has_precise,
            has_return,
        })
    }
}
