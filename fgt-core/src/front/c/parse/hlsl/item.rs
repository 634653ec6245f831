//! HLSL's declarations: variables, functions, structs, enums, buffers, namespaces and templates.

use super::{COLUMN_MAJOR_TYPE, Keyword, Parser, ROW_MAJOR_TYPE, TEMPLATE, TYPE};
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::front::c::token::Kind;
use crate::sema::ast::{ExprId, ExprKind, Name, StatementKind};
use crate::sema::c::ast::CStatement;
use crate::sema::c::hlsl::ast::{
    Declaration, Declarator, Enum, Function, Item, Prefix, Record, RecordKind, Segment,
    TemplateParameter, word,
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

    fn braced_items(&mut self) -> Fallible<Vec<Item>> {
        self.expect(Kind::OpenBrace)?;
        // The checker's frames for an item are larger than those for a block.
        self.depth += 3;
        self.nest()?;
        let mut items = Vec::new();
        self.items(&mut items);
        self.depth -= 4;
        self.expect(Kind::CloseBrace).map(|()| items)
    }

    pub(in super::super) fn hlsl_local(&mut self) -> Fallible<Option<StatementKind>> {
        let mut items = Vec::with_capacity(1);
        self.item(&mut items, true)?;
        self.hlsl.locals.push(items);
        Ok(Some(StatementKind::C(Box::new(CStatement::Hlsl(self.hlsl.locals.len() - 1)))))
    }

    fn item(&mut self, items: &mut Vec<Item>, is_local: bool) -> Fallible<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let template =
            if self.eat_word("template") { Some(self.template_parameters()?) } else { None };
        let mut prefix = self.prefix()?;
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
                items.push(Item::Buffer(prefix, head, self.braced_items()?));
                return Ok(());
            }
            b"namespace" if !is_local => return self.namespace(items),
            b"using" => return self.using(template, items),
            b"_Static_assert" | b"static_assert" => {
                items.push(Item::Assertion(self.expression()?));
                return self.expect(Kind::Semicolon);
            }
            // These describe Direct3D's pipelines, and are no part of a shader.
            b"GlobalRootSignature"
            | b"LocalRootSignature"
            | b"TriangleHitGroup"
            | b"ProceduralPrimitiveHitGroup"
            | b"SubobjectToExportsAssociation"
            | b"RaytracingShaderConfig"
            | b"RaytracingPipelineConfig"
            | b"RaytracingPipelineConfig1"
            | b"StateObjectConfig"
                if is_named && self.look(2).is(Kind::Equal) =>
            {
                self.at += 3;
                self.pass_between(Kind::OpenBrace, Kind::CloseBrace)?;
                return self.expect(Kind::Semicolon);
            }
            b"technique" | b"technique10" | b"technique11" | b"union" if is_named => {
                return Err(self.refuse(&format!("`{text}`")));
            }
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
            inner = self.braced_items()?;
        }
        items.push(Item::Namespace(name, inner));
        if !is_named {
            items.push(Item::Using(self.push(ExprKind::Name(name), first, 0)?));
        }
        Ok(())
    }

    /// Passes `open`, which must come next, and all up to its `close`.
    pub(super) fn pass_between(&mut self, open: Kind, close: Kind) -> Fallible<()> {
        let mut depth = self.expect(open).map(|()| 1)?;
        while depth > 0 && !self.is(Kind::End) {
            depth += i32::from(self.is(open)) - i32::from(self.is(close));
            self.at += 1;
        }
        if depth == 0 { Ok(()) } else { self.expect(close) }
    }

    fn prefix(&mut self) -> Fallible<Prefix> {
        let mut prefix = Prefix::default();
        loop {
            self.hlsl_attributes(&mut prefix.attributes)?;
            prefix.words |= self.words();
            if !self.is(Kind::OpenBracket) {
                break;
            }
        }
        if !prefix.has(word::ROW_MAJOR | word::COLUMN_MAJOR) {
            let role = self.past_path(0).1;
            let before = self.hlsl.orders.partition_point(|order| order.0 <= self.at);
            let by_pragma =
                before > 0 && self.hlsl.orders[before - 1].1 && !prefix.has(word::TYPEDEF);
            if role & COLUMN_MAJOR_TYPE != 0 {
                prefix.words |= word::COLUMN_MAJOR;
            } else if role & ROW_MAJOR_TYPE != 0 || by_pragma {
                prefix.words |= word::ROW_MAJOR;
            }
        }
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
            let (mut prefix, ty) = (self.prefix()?, self.path("a type")?);
            prefix.words |= word::TYPEDEF;
            self.give_role(name.symbol, if template.is_some() { TYPE | TEMPLATE } else { TYPE });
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
                items: self.braced_items()?,
            }));
        } else if template.is_some() {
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
            let function = self.hlsl_function(template, prefix, ty);
            self.function = outer;
            items.push(Item::Function(function?));
            return Ok(());
        }
        if template.is_some() {
            return Err(self.refuse(
                "a variable that is a template, or belongs to one and is defined outside it,",
            ));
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
                let order = if prefix.has(word::ROW_MAJOR) {
                    ROW_MAJOR_TYPE
                } else if prefix.has(word::COLUMN_MAJOR) {
                    COLUMN_MAJOR_TYPE
                } else {
                    0
                };
                self.give_role(name.symbol, TYPE | order);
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

    fn hlsl_function(
        &mut self,
        template: Template,
        prefix: Prefix,
        ty: ExprId,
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
            let mut prefix = self.prefix()?;
            if let Keyword::Struct = self.keyword() {
                self.at += 1;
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
