//! Structs: their bases, fields and bit-fields.
//!
//! As in DXC, a base is the first member, and bit-fields of one size share members from the low bit up.

use super::ast::{Declaration, Declarator, HlslExpr, Item, Record, Segment, word};
use super::selection::Part;
use super::types::Described;
use super::{Term, unsupported};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::error;
use crate::ir::Rvalue;
use crate::sema::ast::{ExprId, ExprKind, Name};
use crate::sema::c::ast::CExpr;
use crate::sema::scope::Origin;
use crate::sema::{Checker, Failed, Outcome, fail};
use crate::types::{Member, Scalar, Struct, Type};

/// A field as it is declared, or a base that has fields.
#[derive(Clone)]
pub struct Field<'a> {
    pub declaration: &'a Declaration,
    pub declarator: &'a Declarator,
    pub ty: Type,
    /// The member of the IR's struct that holds it, and in which part unless that is all of it.
    pub position: u32,
    pub part: Option<Part>,
    pub is_base: bool,
}

/// Of the names that a struct has for itself, only so many are searched, which keeps the time linear.
const MOST_ALIASES: usize = 16;

/// A struct whose fields are being read.
struct Open<'a> {
    described: Described<'a>,
    members: Vec<Member>,
    /// How many bits of the last member are left for bit-fields.
    spare: u32,
    /// Whether the last field is an empty struct.
    follows_empty: bool,
}

impl<'a> Checker<'a> {
    /// `None` if it has an error. `instance` is a template and a position among its instances.
    pub(super) fn record_type(
        &mut self,
        record: &'a Record,
        scope: u32,
        instance: Option<(u32, usize)>,
        arguments: &[Term],
    ) -> Option<Type> {
        let (outer, errors, name) = (self.enter_scope(scope), self.report.errors, record.name.name);
        let described = Described {
            scope: Some(scope),
            template: instance.map(|instance| instance.0),
            arguments: arguments.to_vec(),
            ..Described::default()
        };
        let mut open = Open { described, members: Vec::new(), spare: 0, follows_empty: false };
        for base in &record.bases {
            let inherited = self.add_base(&mut open, base, scope);
            self.recover(inherited);
        }
        // What names the struct itself must wait until that is complete.
        let (mut waiting, mut aliases) = (Vec::new(), vec![name.symbol]);
        for item in &record.items {
            let checked = match item {
                Item::Function(_) => {
                    open.described.has_methods = true;
                    waiting.push(item);
                    Ok(())
                }
                Item::Declaration(fields) if !fields.prefix.has(word::STATIC | word::TYPEDEF) => {
                    fields
                        .declarators
                        .iter()
                        .try_for_each(|field| self.add_field(&mut open, fields, field))
                }
                Item::Declaration(other) if self.names_itself(other.ty, record, &aliases) => {
                    if other.prefix.has(word::TYPEDEF) {
                        aliases.push(other.declarators[0].name.symbol);
                    }
                    waiting.push(item);
                    Ok(())
                }
                _ => self.hlsl_item(item),
            };
            self.recover(checked);
        }
        let Open { mut described, mut members, .. } = open;
        if members.is_empty() {
            members.push(Member::new(None, Type::U32, name.span));
            described.is_irregular = true;
        }
        let symbol = self.instance_name(name, arguments);
        let ty = self.builder.add_struct(Struct::new(Some(symbol), members, name.span));
        let ty = self.recover(ty.map_err(Failed::from)).filter(|_| self.report.errors == errors);
        if let Some(ty) = ty {
            self.index_fields(ty);
            self.describe_type(ty, described);
            self.hlsl.scopes[scope as usize].ty = Some(ty);
            if let Some((template, slot)) = instance {
                self.complete_instance(template, slot, Some(ty));
            }
            let defined = self.define_name(name, Term::Type(ty), Origin::Struct);
            self.recover(defined);
            for item in waiting {
                let declared = self.hlsl_item(item);
                self.recover(declared);
            }
        }
        self.return_to(outer);
        ty
    }

    /// Whether a type that is written inside `record` is one of its `aliases`, or the template with its
    /// own arguments.
    fn names_itself(&self, ty: ExprId, record: &Record, aliases: &[Symbol]) -> bool {
        let symbol = |id: &ExprId| {
            if let ExprKind::Name(name) = self.expr(*id).kind { Some(name.symbol) } else { None }
        };
        let ExprKind::C(CExpr::Hlsl(HlslExpr::Path(segments, _))) = &self.expr(ty).kind else {
            return symbol(&ty)
                .is_some_and(|name| aliases.iter().take(MOST_ALIASES).any(|&it| it == name));
        };
        let [Segment { name, arguments: Some(given) }] = &segments[..] else { return false };
        let own: Vec<_> = match &record.name.arguments {
            Some(patterns) => patterns.iter().map(symbol).collect(),
            None => record.template.iter().flatten().map(|it| Some(it.name.symbol)).collect(),
        };
        name.symbol == aliases[0] && !own.contains(&None) && given.iter().map(symbol).eq(own)
    }

    fn add_base(&mut self, open: &mut Open<'a>, base: &'a Declaration, scope: u32) -> Outcome<()> {
        let (ty, span) = (self.written_type(base.ty)?, self.span(base.ty));
        let Some(inherited @ &Described { scope: Some(names), .. }) = self.description(ty) else {
            return fail(error!(
                InvalidType,
                span,
                "only a struct can be a base, not {}",
                self.builder.quote(ty)
            ));
        };
        let has_fields = !inherited.fields.is_empty();
        open.described.has_methods |= inherited.has_methods;
        open.described.is_irregular = true;
        open.described.bases.push(ty);
        open.described.bases.extend(&inherited.bases);
        open.described.empty_fields.extend(&inherited.empty_fields);
        let opened = self.hlsl.scopes[names as usize].opened.clone();
        self.spend(opened.len() + open.described.empty_fields.len(), span)?;
        self.hlsl.scopes[scope as usize].opened.push(names);
        self.hlsl.scopes[scope as usize].opened.extend(opened);
        if !has_fields {
            return Ok(());
        }
        if !open.members.is_empty() {
            return fail(unsupported("a second base that has fields", span));
        }
        self.add_field(open, base, &base.declarators[0])?;
        open.described.fields[0].is_base = true;
        Ok(())
    }

    fn add_field(
        &mut self,
        open: &mut Open<'a>,
        declaration: &'a Declaration,
        declarator: &'a Declarator,
    ) -> Outcome<()> {
        if let Some(value) = declarator.value {
            return fail(
                error!(InvalidModifier, self.span(value), "a field cannot have an initial value")
                    .help("for a constant, write `static const`"),
            );
        }
        if let Some(semantic) = declarator.semantic
            && let Some(Term::Value(Rvalue { ty: Type::I32 | Type::U32, .. })) =
                self.declared(semantic.symbol)
        {
            let text = self.text(semantic.symbol);
            let warning = error!(
                InvalidModifier,
                semantic.span, "`{text}` is read as a semantic, not as the constant"
            );
            self.report.add(
                warning.help(&format!("for the width of a bit-field, write `({text})`")).warning(),
            );
        }
        let (mut member, ty) = self.data_member(declaration, declarator)?;
        let mut part = (member.ty != ty).then_some(Part::Line);
        self.hlsl.has_precise_field |= declaration.prefix.has(word::PRECISE);
        open.described.has_resources |= self.holds_resources(ty);
        open.described.has_column_grid |= self.holds_column_grid(ty, &declaration.prefix);
        let spare = std::mem::take(&mut open.spare);
        member.follows_empty = std::mem::take(&mut open.follows_empty);
        if declarator.width.is_none() && self.is_empty_struct(ty) {
            open.follows_empty = true;
            open.described.empty_fields.push((declarator.name.symbol, ty));
            return Ok(());
        }
        if let Some(written) = declarator.width {
            let (width, bits) = (self.known_size(written)?, ty.scalar().map_or(0, Scalar::bits));
            let is_unnamed = self.text(declarator.name.symbol).is_empty();
            if !ty.is_scalar() || !ty.is_integer() || width > bits || width == 0 && !is_unnamed {
                return fail(
                    error!(InvalidType, self.span(written), "{} cannot be a bit-field of {width} bits", self.builder.quote(ty))
                        .note("a bit-field is an integer, with at least one bit and no more than its type has"),
                );
            }
            if width == 0 {
                return Ok(());
            }
            let shares = width <= spare
                && open.members.last().and_then(|last| last.ty.scalar()).map(Scalar::bits)
                    == Some(bits);
            if !shares {
                member.name =
                    Some(self.builder.module.names.intern(&format!("bits{}", open.members.len())));
                open.members.push(member);
            }
            let offset = if shares { bits - spare } else { 0 };
            (open.spare, part) = (bits - offset - width, Some(Part::Bits { offset, width }));
            open.described.is_irregular = true;
            if is_unnamed {
                return Ok(());
            }
        } else {
            open.members.push(member);
        }
        let position = open.members.len() as u32 - 1;
        open.described.leaves += self.leaves(ty);
        open.described.is_irregular |= part.is_some();
        open.described.fields.push(Field {
            declaration,
            declarator,
            ty,
            position,
            part,
            is_base: false,
        });
        Ok(())
    }

    /// The member that holds a field of a struct or of a `cbuffer`, and the field's own type.
    pub(super) fn data_member(
        &mut self,
        declaration: &'a Declaration,
        field: &Declarator,
    ) -> Outcome<(Member, Type)> {
        let (prefix, span) = (&declaration.prefix, field.name.span);
        self.check_attributes(prefix)?;
        let ty = self.declared_as(declaration.ty, &field.dimensions)?;
        let ty = self.stored_type(ty, "a field", span)?;
        let line = self.shape_of(ty).filter(|shape| shape.is_line());
        let held = line.map_or(ty, |shape| shape.row().with_rows(shape.count()));
        let mut member = Member::new(Some(field.name.symbol), held, span);
        member.row_major = self.is_any_matrix(self.innermost(held)) && !prefix.has(word::ROW_MAJOR);
        member.offset = self.attribute_number(prefix, "vk::offset", 0)?.or(field.offset);
        Ok((member, ty))
    }

    /// An array of them counts too.
    pub(super) fn is_empty_struct(&self, ty: Type) -> bool {
        self.description(self.innermost(ty))
            .is_some_and(|described| described.scope.is_some() && described.fields.is_empty())
    }

    /// What stands for a part that is an empty struct.
    fn nothing(&mut self, ty: Type, span: Span) -> Outcome<Term> {
        let zero = self.builder.zero(ty, span)?;
        Ok(if self.builder.constants_only {
            Term::Value(zero)
        } else {
            Term::Place(self.builder.local(zero, span)?)
        })
    }

    /// The type of the field of this name, if that is an empty struct.
    fn empty_field(&self, ty: Type, symbol: Symbol) -> Option<Type> {
        Some(self.description(ty)?.empty_fields.iter().rfind(|field| field.0 == symbol)?.1)
    }

    pub(super) fn declares_field(&self, ty: Type, name: Name) -> bool {
        self.has_field(ty, name.symbol) || self.empty_field(ty, name.symbol).is_some()
    }

    /// Whether a struct or a base of it declares a field of this name that takes room.
    pub(super) fn has_field(&self, mut ty: Type, symbol: Symbol) -> bool {
        while let Some(Described { fields, .. }) = self.description(ty) {
            if fields.iter().any(|field| !field.is_base && field.declarator.name.symbol == symbol) {
                return true;
            }
            let [Field { is_base: true, ty: base, .. }, ..] = fields[..] else { break };
            ty = base;
        }
        false
    }

    /// `base.name`, for a struct.
    pub(super) fn named_field(&mut self, mut base: Term, name: Name, span: Span) -> Outcome<Term> {
        let mut ty = self.type_of(base);
        while let Some(described) = self.description(ty)
            && described.is_irregular
            && self.has_field(ty, name.symbol)
        {
            let own = described
                .fields
                .iter()
                .find(|field| !field.is_base && field.declarator.name.symbol == name.symbol);
            let field = own.unwrap_or(&described.fields[0]).clone();
            (base, ty) = (self.field_of(base, &field, span)?, field.ty);
            if !field.is_base {
                return Ok(base);
            }
        }
        match self.field_position(ty, name) {
            Ok(position) => self.member_of(base, position, span),
            Err(_) if let Some(empty) = self.empty_field(ty, name.symbol) => {
                self.nothing(empty, span)
            }
            Err(failure) => {
                let scope = self.description(ty).and_then(|described| described.scope);
                let shared = scope.and_then(|scope| self.member_named(scope, name.symbol));
                shared.filter(|term| matches!(term, Term::Value(_) | Term::Place(_))).ok_or(failure)
            }
        }
    }

    pub(super) fn field_of(&mut self, base: Term, field: &Field, span: Span) -> Outcome<Term> {
        let member = self.member_of(base, field.position, span)?;
        Ok(field.part.clone().map_or(member, |part| self.selection(member, part, field.ty)))
    }

    /// A member of the IR's struct.
    pub(super) fn member_of(&mut self, base: Term, position: u32, span: Span) -> Outcome<Term> {
        Ok(match base {
            Term::Place(place) => Term::Place(self.builder.field(place, position, span)?),
            Term::Object(object, Some(index)) => {
                self.port_member(object, index, self.type_of(base), position, span)?
            }
            Term::Choice(choice) => self
                .map_choice(choice, span, &mut |this, case| this.member_of(case, position, span))?,
            Term::Selection(at) if let Part::Line = self.hlsl.selections[at as usize].part => {
                self.hlsl.selections[at as usize].whole
            }
            _ => {
                let value = self.fetch(base, span)?;
                Term::Value(self.builder.extract(value, position, span)?)
            }
        })
    }

    /// How far up among the bases of `from` a `to` is.
    pub(super) fn base_distance(&self, from: Type, to: Type) -> Option<u32> {
        Some(self.description(from)?.bases.iter().position(|&base| base == to)? as u32 + 1)
    }

    /// What `receiver.Base::name` takes its `name` from.
    pub(super) fn named_base(
        &mut self,
        receiver: ExprId,
        base: ExprId,
        span: Span,
    ) -> Outcome<Term> {
        let (receiver, base) = (self.term(receiver)?, self.written_type(base)?);
        let ty = self.type_of(receiver);
        if ty != base && self.base_distance(ty, base).is_none() {
            let (base, whole) = (self.builder.quote(base), self.noun(receiver));
            return fail(error!(WrongKindOfName, span, "{base} is not a base of {whole}"));
        }
        self.as_base(receiver, base, span)
    }

    /// The part of a struct that is its base `to`. Any other term stays as it is.
    pub(super) fn as_base(&mut self, mut term: Term, to: Type, span: Span) -> Outcome<Term> {
        while self.base_distance(self.type_of(term), to).is_some() {
            if self.is_empty_struct(to) {
                return self.nothing(to, span);
            }
            term = self.member_of(term, 0, span)?;
        }
        Ok(term)
    }
}
