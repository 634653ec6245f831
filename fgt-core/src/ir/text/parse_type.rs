//! Reads types. The text brings its own offsets and strides, so they are checked here against the
//! one layout function.

use super::lex::{Kind, Token};
use super::parse::{Meaning, Parser, space_named, unknown_modifier, wrong_kind};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Symbol;
use crate::base::limit;
use crate::error;
use crate::types::{Array, Layout, Length, Member, Role, Scalar, Struct, Type, TypeKind, Types};

impl<'a> Parser<'a> {
    pub fn ty(&mut self) -> Fallible<Type> {
        if !self.tokens.eat("*")? {
            return self.pointee(0);
        }
        let space = space_named(self.tokens.take()?)?;
        Ok(self.pointee(0)?.pointer(space))
    }

    fn pointee(&mut self, depth: u32) -> Fallible<Type> {
        let token = self.tokens.take()?;
        if self.module.types.index_bound() > limit::IR_TEXT_TYPES {
            let most = limit::IR_TEXT_TYPES;
            return Err(error!(InputTooLarge, token.span, "there are more than {most} types"));
        }
        match token.text.as_bytes() {
            b"[" if depth < limit::TYPE_DEPTH => {
                let element = self.pointee(depth + 1)?;
                self.array(token, element)
            }
            b"[" => {
                Err(error!(NestingTooDeep, token.span, "this type is nested over {depth} deep"))
            }
            [b'$', ..] => self.declared_type(token),
            #[cfg(feature = "ir-extensions")]
            b"cooperative" => {
                self.tokens.expect("(")?;
                let (name, mut shape) = (self.tokens.take()?, [0; 4]);
                let component =
                    Type::from_name(name.text).ok_or_else(|| name.unexpected("a scalar"))?;
                for id in &mut shape {
                    self.tokens.expect(",")?;
                    *id = self.constant()?.0;
                }
                self.tokens.expect(")")?;
                Ok(self.module.types.cooperative(crate::types::Cooperative { component, shape }))
            }
            b"bool32" => Ok(Type::of(Scalar::StoredBool)),
            [b'b', b'3', b'2', b'v', b'e', b'c', rows @ b'2'..=b'4'] => {
                Ok(Type::numeric(Scalar::StoredBool, 1, (rows - b'0').into()))
            }
            _ => self.module.types.named(token.text).ok_or_else(|| token.unexpected("a type")),
        }
    }

    fn declared_type(&self, label: Token) -> Fallible<Type> {
        match self.meaning(label)? {
            Meaning::Type(ty) => Ok(ty),
            _ => Err(wrong_kind(label, "a type")),
        }
    }

    fn array(&mut self, open: Token, element: Type) -> Fallible<Type> {
        let length = match self.tokens.eat(";")? {
            false => Length::Runtime,
            true if self.tokens.next.kind != Kind::Label => Length::Fixed(self.tokens.count()?),
            true => {
                let (label, id) = (self.tokens.next, self.constant()?);
                let constants = &self.module.constants;
                if constants.is_known(id) || !matches!(constants.get(id).ty, Type::I32 | Type::U32)
                {
                    return Err(wrong_kind(label, "a specialized `i32` or `u32`"));
                }
                self.module.length(id, label.span)?
            }
        };
        let stride =
            if self.tokens.eat("stride")? { Some(self.tokens.count_argument()?) } else { None };
        self.tokens.expect("]")?;
        let (types, span) = (&mut self.module.types, self.tokens.since(open.span));
        let is_block = types.as_struct(element).is_some_and(|element| element.role != Role::Plain);
        match stride {
            Some(0) => Err(error!(InvalidLayout, span, "a stride cannot be 0")),
            Some(_) if !is_laid_out(types, element) => {
                Err(error!(InvalidLayout, span, "an array with a stride needs laid-out elements"))
            }
            None if !is_block && types.logical(element) != element => {
                Err(error!(InvalidLayout, span, "an array of laid-out elements needs a stride"))
            }
            _ => types.array(Array { element, length, stride }, span),
        }
    }

    pub fn structure(&mut self, doc: Option<Symbol>) -> Fallible<()> {
        let label = self.tokens.label('$')?;
        let mut definition = Struct { doc, ..Struct::new(self.symbol(label)?, vec![], label.span) };
        let (mut logical, mut seen) = (None, Vec::new());
        while let Some(word) = self.modifier(&mut seen)? {
            match (word.text, definition.role, definition.layout) {
                ("block", Role::Plain, _) => definition.role = Role::Block,
                ("wrapper", Role::Plain, _) => definition.role = Role::Wrapper,
                ("of", ..) => {
                    let label = self.tokens.argument()?;
                    logical = Some(self.declared_type(label)?);
                }
                (_, _, None) => definition.layout = Some(layout_named(word)?),
                _ => return Err(unknown_modifier(word)),
            }
        }
        self.tokens.expect("{")?;
        while !self.tokens.eat("}")? {
            let member = self.member(definition.layout.is_some())?;
            definition.members.push(member);
        }
        let (types, members) = (&mut self.module.types, &definition.members);
        let holds_same = |logical: Type| {
            let same = |(a, b): (&Member, &Member)| a.ty == types.logical(b.ty);
            types.as_struct(logical).is_some_and(|twin| {
                twin.layout.is_none()
                    && twin.members.len() == members.len()
                    && twin.members.iter().zip(members).all(same)
            })
        };
        let fault = match definition.layout {
            None if definition.role != Role::Plain || logical.is_some() => "this needs a layout",
            _ if definition.role == Role::Wrapper && members.len() != 1 => {
                "a wrapper has one field"
            }
            _ if !logical.is_none_or(holds_same) => {
                "`of` needs a struct of these fields, not laid out"
            }
            _ => {
                let ty = match logical {
                    Some(logical) => types.add_twin(definition, logical)?,
                    None => types.add_struct(definition)?,
                };
                return self.declare(label, Meaning::Type(ty));
            }
        };
        Err(error!(InvalidType, label.span, "{fault}"))
    }

    fn member(&mut self, laid_out: bool) -> Fallible<Member> {
        let (doc, name) = (self.doc()?, self.tokens.take()?);
        if !matches!(name.kind, Kind::Word | Kind::Text) {
            return Err(name.unexpected("a field or `}`"));
        }
        let mut member = Member { doc, ..Member::new(self.symbol(name)?, Type::VOID, name.span) };
        let mut seen = Vec::new();
        while let Some(word) = self.modifier(&mut seen)? {
            match word.text {
                "offset" => member.offset = Some(self.tokens.count_argument()?),
                "matrix_stride" if laid_out => {
                    member.matrix_stride = self.tokens.count_argument()?
                }
                "row_major" => member.row_major = true,
                "relaxed" => member.relaxed = true,
                _ => return Err(unknown_modifier(word)),
            }
        }
        self.tokens.expect(":")?;
        member.ty = if laid_out { self.ty()? } else { self.logical_type()? };
        if laid_out && (member.offset.is_none() || !is_laid_out(&self.module.types, member.ty)) {
            return Err(error!(
                InvalidLayout,
                name.span, "this needs an offset and a laid-out type"
            )
            .note("in a laid-out struct, arrays have strides and a `bool` is a `bool32`"));
        }
        Ok(member)
    }

    fn logical_type(&mut self) -> Fallible<Type> {
        let (first, ty) = (self.tokens.next.span, self.pointee(0)?);
        if self.module.types.logical(ty) == ty {
            return Ok(ty);
        }
        let span = self.tokens.since(first);
        Err(error!(InvalidLayout, span, "only a struct with a layout can hold a laid-out type"))
    }

    pub fn tuple(&mut self) -> Fallible<()> {
        let label = self.tokens.label('$')?;
        self.tokens.expect("(")?;
        let mut parts = vec![self.logical_type()?];
        while self.tokens.eat(",")? {
            parts.push(self.logical_type()?);
        }
        self.tokens.expect(")")?;
        let ty = self.module.types.tuple(&parts).map_err(|mut error| {
            error.primary.span = label.span;
            error
        })?;
        self.declare(label, Meaning::Type(ty))
    }

    pub fn address(&mut self) -> Fallible<()> {
        let label = self.tokens.label('$')?;
        let (layout, read_only) =
            (layout_named(self.tokens.take()?)?, self.tokens.eat("readonly")?);
        let (coherent, volatile) = (self.tokens.eat("coherent")?, self.tokens.eat("volatile")?);
        let alignment =
            if self.tokens.eat("aligned")? { self.tokens.count_argument()? } else { 0 };
        if alignment.count_ones() > 1 {
            return Err(error!(InvalidLayout, self.tokens.last, "an alignment is a power of two"));
        }
        self.tokens.expect(":")?;
        let ty = self.module.types.address(layout, read_only);
        if let Some(address) = self.module.types.address_mut(ty) {
            (address.coherent, address.volatile, address.alignment) =
                (coherent, volatile, alignment);
        }
        self.addresses.push((ty, self.tokens.label('$')?));
        self.declare(label, Meaning::Type(ty))
    }

    /// Gives each address its block, and checks each layout.
    pub fn finish_types(&mut self) -> Fallible<()> {
        for (ty, label) in std::mem::take(&mut self.addresses) {
            let (block, types) = (self.declared_type(label)?, &mut self.module.types);

            let layout = types.as_struct(block).filter(|block| block.role != Role::Plain);
            match (layout.and_then(|block| block.layout), types.address_mut(ty)) {
                (Some(layout), Some(address)) if address.layout == layout => address.block = block,
                _ => return Err(wrong_kind(label, "a block of this layout")),
            }
        }
        // SPIR-V brings its own layouts, which may be looser than the defaults.
        let is_given = self.module.language == crate::config::Language::Spirv;
        self.module.types.relaxed_offsets |= is_given;
        // So does HLSL, whose vectors may be packed and whose matrices may be padded.
        let is_packed = self.module.language == crate::config::Language::Hlsl;
        if is_packed {
            self.module.types.packing = crate::types::Packing::Relaxed;
        }
        // Laying a type out again makes twins, which the module has no use for.
        let (types, probe) = (&self.module.types, &mut self.module.types.clone());
        for ty in (Type::FIRST_IN_TABLE..types.index_bound()).map(|index| types.at(index)) {
            if let TypeKind::Struct(Struct { layout: Some(layout), members, span, .. }) =
                types.kind(ty)
            {
                probe.lay_out(ty, *layout, false, *span)?;
                members.iter().try_for_each(|member| {
                    check_member(probe, member, *layout, is_given || is_packed)
                })?;
            }
        }
        self.module.types.relaxed_offsets |= probe.relaxed_offsets;
        Ok(())
    }
}

/// Checks what `Types::lay_out` would replace instead of checking.
fn check_member(
    types: &mut Types,
    member: &Member,
    layout: Layout,
    may_be_wider: bool,
) -> Fallible<()> {
    let placed = types.lay_out(member.ty, layout, member.row_major, member.span)?;
    let stride = placed.matrix_stride;
    let is_wider =
        member.matrix_stride > stride && member.matrix_stride.is_multiple_of(placed.alignment);
    let mut inner = member.ty;
    while let Some(array) = types.as_array(inner) {
        inner = array.element;
    }
    let fault = if types.as_struct(inner).is_some_and(|inner| inner.layout != Some(layout)) {
        format!("this field is laid out by other rules than {}", layout.name())
    } else if stride == 0 && (member.matrix_stride != 0 || member.row_major) {
        "only a matrix has a `matrix_stride` or is `row_major`".into()
    } else if member.matrix_stride != stride && !(may_be_wider && is_wider) {
        format!("under {} this field has `matrix_stride({stride})`", layout.name())
    } else {
        return Ok(());
    };
    Err(error!(InvalidLayout, member.span, "{fault}"))
}

/// Whether a laid-out array or struct can hold `ty`.
fn is_laid_out(types: &Types, ty: Type) -> bool {
    match types.kind(ty) {
        TypeKind::Plain => ty.is_numeric() && !ty.is_bool(),
        TypeKind::Array(array) => array.stride.is_some(),
        TypeKind::Struct(definition) => {
            definition.layout.is_some() && definition.role == Role::Plain
        }
        kind => matches!(kind, TypeKind::Address(_)),
    }
}

fn layout_named(word: Token) -> Fallible<Layout> {
    Layout::from_name(word.text).ok_or_else(|| word.unexpected("`std140`, `std430` or `scalar`"))
}
