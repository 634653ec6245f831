//! HLSL's own syntax: its keywords, paths, casts, literals and attributes.
//!
//! As in C++, `(a)` and `a < b` read differently if `a` is a type or a template, so the parser keeps
//! track of which names have been declared as those.

mod declarator;
mod ignored;
mod item;
mod literal;
mod order;

use super::{Keyword, Parser};
use crate::base::diagnostic::{Diagnostic, Fallible, Report};
use crate::base::intern::{Interner, Symbol};
use crate::base::source::{SourceMap, Span};
use crate::front::c::token::{Kind, Token, operator, precedence};
use crate::ir::Hint;
use crate::sema::ast::{Expr, ExprId, ExprKind, Modifier, Name};
use crate::sema::c::ast::CExpr;
use crate::sema::c::hlsl::ast::{HlslExpr, Item, Segment, word};
use crate::sema::c::hlsl::{is_builtin_template, is_builtin_type, unsupported};

// What a name can be.
const KNOWN: u8 = 1;
const TYPE: u8 = 2;
const TEMPLATE: u8 = 4;

#[derive(Default)]
pub struct State {
    pub is_on: bool,
    /// By `Symbol`: what it can be, and the word that it is.
    roles: Vec<(u8, u32)>,
    orders: order::Orders,
    locals: Vec<Vec<Item>>,
    /// The position of a `>>` whose first half has closed a list.
    half_closed: Option<usize>,
    /// The names that are types only inside the templates being read.
    parameters: Vec<Symbol>,
}

/// Reads a whole file, and returns its items and those in its functions. `orders` says from which
/// token on matrices are row-major.
pub fn parse_hlsl(
    tokens: &[Token],
    orders: Vec<(usize, bool)>,
    exprs: &mut Vec<Expr>,
    names: &mut Interner,
    sources: &SourceMap,
    report: &mut Report,
) -> (Vec<Item>, Vec<Vec<Item>>) {
    let roles = vec![(0, 0); names.count()];
    let mut parser = Parser::new(tokens, exprs, names, sources, report);
    parser.hlsl =
        State { is_on: true, roles, orders: order::Orders::new(orders), ..State::default() };
    let mut items = Vec::new();
    while !parser.is(Kind::End) {
        parser.items(&mut items);
        if parser.is(Kind::CloseBrace) {
            if parser.report.errors == 0 {
                parser.report.add(parser.expected("a declaration"));
            }
            parser.at += 1;
        }
    }
    (items, parser.hlsl.locals)
}

/// What a name that is `in_glsl` in GLSL is in HLSL.
pub fn keyword(name: &[u8], in_glsl: Keyword) -> Keyword {
    use Keyword::*;
    match in_glsl {
        Discard if name == b"discard" => Call,
        If | Else | For | While | Do | Switch | Case | Default | Break | Continue | Return
        | Struct | True | False => in_glsl,
        _ => None,
    }
}

fn word_of(name: &str) -> u32 {
    use word::*;
    match name.as_bytes() {
        b"in" => IN,
        b"out" => OUT,
        b"inout" => IN | OUT,
        b"const" => CONST,
        b"static" => STATIC,
        b"uniform" => UNIFORM,
        b"groupshared" => SHARED,
        b"typedef" => TYPEDEF,
        b"row_major" => ROW_MAJOR,
        b"column_major" => COLUMN_MAJOR,
        b"precise" => PRECISE,
        b"globallycoherent" => COHERENT,
        b"nointerpolation" => FLAT,
        b"noperspective" => NO_PERSPECTIVE,
        b"centroid" => CENTROID,
        b"sample" => SAMPLE,
        b"point" => POINT,
        b"line" => LINE,
        b"triangle" => TRIANGLE,
        b"lineadj" => LINE_ADJACENCY,
        b"triangleadj" => TRIANGLE_ADJACENCY,
        b"vertices" => VERTICES,
        b"indices" => INDICES,
        b"primitives" => PRIMITIVES,
        b"payload" => PAYLOAD,
        b"linear" | b"inline" | b"extern" | b"shared" | b"volatile" | b"export" | b"unorm"
        | b"snorm" | b"typename" => MOOT,
        _ => 0,
    }
}

fn hlsl(expr: HlslExpr) -> ExprKind {
    ExprKind::C(CExpr::Hlsl(expr))
}

impl Parser<'_> {
    /// The roles and the word of the token `ahead`.
    fn role(&mut self, ahead: usize) -> (u8, u32) {
        let &Token { kind: Kind::Name, symbol, .. } = self.look(ahead) else { return (0, 0) };
        let role = &mut self.hlsl.roles.as_mut_slice()[symbol.0 as usize];
        if role.0 & KNOWN == 0 {
            let text = self.names.text(symbol);
            role.0 |= KNOWN
                | if is_builtin_type(text) { TYPE } else { 0 }
                | if is_builtin_template(text) { TEMPLATE } else { 0 };
            role.1 = word_of(text);
        }
        *role
    }

    fn give_role(&mut self, symbol: Symbol, role: u8) {
        if let Some(known) = self.hlsl.roles.get_mut(symbol.0 as usize) {
            known.0 |= role;
        }
    }

    fn is_word(&self, text: &str) -> bool {
        self.is(Kind::Name) && self.names.text(self.peek().symbol) == text
    }

    fn eat_word(&mut self, text: &str) -> bool {
        self.is_word(text) && self.eat(Kind::Name)
    }

    fn refuse(&self, what: &str) -> Box<Diagnostic> {
        unsupported(what, self.peek().span)
    }

    /// How far ahead the end is of a path that starts `ahead`, and the roles of its last name.
    fn past_path(&mut self, mut ahead: usize) -> (usize, u8) {
        loop {
            if self.look(ahead).is(Kind::ColonColon) {
                ahead += 1;
            }
            let role = self.role(ahead).0;
            if role == 0 {
                return (ahead, 0);
            }
            ahead += 1;
            let (mut depth, mut parentheses) = (0, 0);
            while role & TEMPLATE != 0 && (depth > 0 || self.look(ahead).is(Kind::Less)) {
                let kind = self.look(ahead).kind;
                parentheses +=
                    i32::from(kind == Kind::OpenParen) - i32::from(kind == Kind::CloseParen);
                depth += match kind {
                    Kind::End | Kind::Semicolon | Kind::OpenBrace => return (ahead, 0),
                    _ if parentheses < 0 || depth > crate::base::limit::NESTING as i32 => {
                        return (ahead, 0);
                    }
                    _ if parentheses > 0 => 0,
                    Kind::Less => 1,
                    Kind::Greater => -1,
                    Kind::GreaterGreater => -2,
                    _ => 0,
                };
                ahead += 1;
                // In `size<1> < 2` the second `<` compares.
                if depth <= 0 {
                    break;
                }
            }
            if !self.look(ahead).is(Kind::ColonColon) {
                return (ahead, role);
            }
        }
    }

    pub(super) fn is_at_hlsl_declaration(&mut self) -> bool {
        let (end, role) = self.past_path(0);
        role != 0 && self.look(end).is(Kind::Name)
            || matches!(self.keyword(), Keyword::Struct)
            || self.look(1).is(Kind::OpenBrace) && self.is_word("enum")
    }

    fn segment(&mut self, wanted: &str, height: &mut u16) -> Fallible<Segment> {
        let is_template = self.look(1).is(Kind::Less) && self.role(0).0 & TEMPLATE != 0;
        let name = self.name(wanted)?;
        Ok(Segment {
            name,
            arguments: if is_template { Some(self.angle_arguments(height)?) } else { None },
        })
    }

    fn angle_arguments(&mut self, height: &mut u16) -> Fallible<Vec<ExprId>> {
        self.at += 1;
        // A level of these takes more stack than one of parentheses.
        self.depth += 3;
        self.nest()?;
        let mut arguments = Vec::new();
        while !matches!(self.peek().kind, Kind::Greater | Kind::GreaterGreater)
            && (arguments.is_empty() || self.eat(Kind::Comma))
        {
            while self.role(0).1 & (word::MOOT | word::CONST | word::ROW_MAJOR | word::COLUMN_MAJOR)
                != 0
                && self.look(1).is(Kind::Name)
            {
                self.at += 1;
            }
            let argument = self.template_argument()?;
            *height = self.height(argument).max(*height);
            arguments.push(argument);
        }
        self.depth -= 4;
        if self.is(Kind::GreaterGreater) && self.hlsl.half_closed.replace(self.at) != Some(self.at)
        {
            return Ok(arguments);
        }
        if !self.eat(Kind::GreaterGreater) {
            self.expect(Kind::Greater)?;
        }
        Ok(arguments)
    }

    /// An expression that a `>` ends.
    fn template_argument(&mut self) -> Fallible<ExprId> {
        let (first, condition) = (self.peek().span, self.before_angle(1)?);
        if !self.eat(Kind::Question) {
            return Ok(condition);
        }
        self.nest()?;
        let value = self.expression()?;
        let otherwise = self.expect(Kind::Colon).and_then(|()| self.template_argument())?;
        self.depth -= 1;
        let height = self.height(condition).max(self.height(value)).max(self.height(otherwise));
        self.push(ExprKind::If(vec![(condition, value)], otherwise), first, height)
    }

    /// As `binary`, but for `>` and `>>`.
    fn before_angle(&mut self, loosest: u8) -> Fallible<ExprId> {
        let (first, mut left) = (self.peek().span, self.binary(precedence(Kind::Plus))?);
        while let kind = self.peek().kind
            && precedence(kind) >= loosest
            && !matches!(kind, Kind::Greater | Kind::GreaterGreater | Kind::CaretCaret)
            && let Some(operator) = operator(kind)
        {
            self.at += 1;
            self.nest()?;
            let right = self.before_angle(precedence(kind) + 1)?;
            self.depth -= 1;
            left = self.push(
                ExprKind::Binary(operator, left, right),
                first,
                self.height(left).max(self.height(right)),
            )?;
        }
        Ok(left)
    }

    /// A name, with any scopes and template arguments.
    fn path(&mut self, wanted: &str) -> Fallible<ExprId> {
        let (first, mut height) = (self.peek().span, 0);
        if self.is_word("unsigned") && self.role(1).0 & TYPE != 0 && self.eat(Kind::Name) {
            let name = self.name("`int`")?;
            let symbol = self.names.intern(&format!("u{}", self.names.text(name.symbol)));
            return self.push(ExprKind::Name(Name { symbol, ..name }), first, 0);
        }
        let is_rooted = self.eat(Kind::ColonColon);
        let segment = self.segment(wanted, &mut height)?;
        if !is_rooted && segment.arguments.is_none() && !self.is(Kind::ColonColon) {
            return self.push(ExprKind::Name(segment.name), first, 0);
        }
        let mut segments = vec![segment];
        while self.eat(Kind::ColonColon) {
            self.eat_word("template");
            segments.push(self.segment("a name", &mut height)?);
        }
        self.push(hlsl(HlslExpr::Path(segments.into(), is_rooted)), first, height)
    }

    /// A primary expression or a cast, unless it is written as in GLSL.
    pub(super) fn hlsl_primary(&mut self) -> Option<Fallible<ExprId>> {
        let (kind, next) = (self.peek().kind, self.look(1).kind);
        match kind {
            Kind::Number => Some(self.hlsl_number()),
            Kind::String => Some(self.strings()),
            Kind::Stray if self.peek().text(self.names).starts_with('\'') => Some(self.character()),
            Kind::OpenParen if self.is_at_cast() => Some(self.cast()),
            Kind::ColonColon => Some(self.path_or_call()),
            Kind::Name => match next {
                Kind::ColonColon | Kind::Name if !self.keyword().is_reserved() => {
                    Some(self.path_or_call())
                }
                // In GLSL, `name[i](x)` would construct an array.
                Kind::OpenBracket
                    if self.role(0).0 & TYPE == 0 && !self.keyword().is_reserved() =>
                {
                    Some(self.path("a name"))
                }
                Kind::Less if self.role(0).0 & TEMPLATE != 0 && self.is_at_instance() => {
                    Some(self.path_or_call())
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether the name of a template has its arguments, and is not a variable that is compared.
    fn is_at_instance(&mut self) -> bool {
        let (end, role) = self.past_path(0);
        self.role(0).0 & TYPE != 0
            || role != 0 && !matches!(self.look(end).kind, Kind::Name | Kind::Number)
    }

    fn path_or_call(&mut self) -> Fallible<ExprId> {
        let (first, path) = (self.peek().span, self.path("a name")?);
        if !self.is(Kind::OpenParen) {
            return Ok(path);
        }
        let mut height = self.height(path);
        let arguments = self.arguments(&mut height)?;
        self.push(hlsl(HlslExpr::Call(path, arguments)), first, height)
    }

    /// `name<T>(...)` or `Base::name` after a dot, if that comes next.
    pub(super) fn template_method(
        &mut self,
        mut receiver: ExprId,
        height: &mut u16,
    ) -> Fallible<Option<ExprKind>> {
        if !self.hlsl.is_on {
            return Ok(None);
        }
        if self.look(1).is(Kind::Name) {
            self.eat_word("template");
        }
        if !matches!(self.look(1).kind, Kind::Less | Kind::ColonColon) {
            return Ok(None);
        }
        let end = self.past_path(0).0;
        if !self.look(end).is(Kind::OpenParen)
            && (end < 3 || !self.look(end - 2).is(Kind::ColonColon))
        {
            return Ok(None);
        }
        let (first, mut segments) = (self.peek().span, Vec::new());
        let last = loop {
            let segment = self.segment("a name", height)?;
            if !self.eat(Kind::ColonColon) {
                break segment;
            }
            segments.push(segment);
        };
        if !segments.is_empty() {
            let base = self.push(hlsl(HlslExpr::Path(segments.into(), false)), first, *height)?;
            receiver = self.push(hlsl(HlslExpr::Base(receiver, base)), first, self.height(base))?;
            *height = self.height(receiver);
        }
        Ok(Some(match self.peek().kind {
            Kind::OpenParen => {
                hlsl(HlslExpr::Method(receiver, Box::new(last), Box::new(self.arguments(height)?)))
            }
            _ => ExprKind::Field(receiver, last.name),
        }))
    }

    /// `receiver(arguments)`, where `receiver` is no plain name.
    pub(super) fn functor_call(&mut self, receiver: ExprId, first: Span) -> Fallible<ExprId> {
        let (name, mut height) =
            (self.made_up_name("operator()", self.peek().span), self.height(receiver));
        let arguments = Box::new(self.arguments(&mut height)?);
        self.push(ExprKind::Method(receiver, name, arguments), first, height)
    }

    fn is_at_cast(&mut self) -> bool {
        use Kind::*;
        let mut ahead = 1;
        while self.look(ahead).is(Name) && self.look(ahead + 1).is(Name) && ahead < 4 {
            ahead += 1;
        }
        let (end, role) = self.past_path(ahead);
        if role & TYPE == 0 {
            return false;
        }
        let end = self.past_brackets(end);
        self.look(end).is(CloseParen)
            && matches!(
                self.look(end + 1).kind,
                Name | Number
                    | OpenParen
                    | Minus
                    | Plus
                    | Bang
                    | Tilde
                    | PlusPlus
                    | MinusMinus
                    | ColonColon
            )
    }

    fn cast(&mut self) -> Fallible<ExprId> {
        let first = self.peek().span;
        self.at += 1;
        self.words();
        let (ty, dimensions) = (self.path("a type")?, self.dimensions()?);
        self.expect(Kind::CloseParen)?;
        self.nest()?;
        let value = self.unary()?;
        self.depth -= 1;
        let lengths = dimensions.iter().filter_map(|dimension| dimension.length);
        let height = lengths.chain([ty, value]).map(|part| self.height(part)).max();
        self.push(hlsl(HlslExpr::Cast(ty, dimensions.into(), value)), first, height.unwrap_or(0))
    }

    /// The words before a type. Most are also ordinary names, so one counts only before another name.
    fn words(&mut self) -> u32 {
        let mut words = 0;
        while let (role, bits @ 1..) = self.role(0)
            && role & TYPE == 0
            && matches!(self.look(1).kind, Kind::Name | Kind::ColonColon)
        {
            words |= bits;
            self.at += 1;
        }
        self.function.has_precise |= words & word::PRECISE != 0;
        words
    }

    /// Any `[name(arguments)]` and `[[scope::name(arguments), ...]]`.
    fn hlsl_attributes(&mut self, attributes: &mut Vec<Modifier>) -> Fallible<()> {
        while self.eat(Kind::OpenBracket) {
            let is_double = self.eat(Kind::OpenBracket);
            loop {
                let mut name = self.name("an attribute")?;
                let mut text = self.names.text(name.symbol).to_ascii_lowercase();
                if self.eat(Kind::ColonColon) {
                    let inner = self.name("an attribute")?;
                    text = text + "::" + self.names.text(inner.symbol);
                }
                name = Name { symbol: self.names.intern(&text), span: self.since(name.span) };
                let mut arguments = Vec::new();
                if text == "rootsignature" {
                    // It is Direct3D's, and its argument is a run of strings.
                    while !matches!(self.peek().kind, Kind::CloseBracket | Kind::End) {
                        self.at += 1;
                    }
                } else if self.is(Kind::OpenParen) {
                    arguments =
                        self.arguments(&mut 0)?.iter().map(|argument| argument.value).collect();
                }
                attributes.push(Modifier { name, arguments, span: self.since(name.span) });
                if !self.eat(Kind::Comma) {
                    break;
                }
            }
            self.expect(Kind::CloseBracket)?;
            if is_double {
                self.expect(Kind::CloseBracket)?;
            }
        }
        Ok(())
    }

    /// The attributes of a statement, and the advice about a loop among them.
    pub(super) fn hlsl_hint(&mut self) -> Fallible<Option<Hint>> {
        let mut attributes = Vec::new();
        self.hlsl_attributes(&mut attributes)?;
        Ok(attributes.iter().find_map(|attribute| match self.names.text(attribute.name.symbol) {
            "unroll" => Some(Hint::Unroll),
            "loop" | "fastopt" => Some(Hint::DontUnroll),
            _ => None,
        }))
    }

    /// Passes the attributes of an `else if`, so that the chain goes on.
    pub(super) fn skip_to_if(&mut self) -> Fallible<()> {
        let start = self.at;
        self.hlsl_hint()?;
        if !matches!(self.keyword(), Keyword::If) {
            self.at = start;
        }
        Ok(())
    }

    fn made_up_name(&mut self, text: &str, span: Span) -> Name {
        Name { symbol: self.names.intern(text), span }
    }
}
