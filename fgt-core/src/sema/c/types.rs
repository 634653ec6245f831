//! Types as GLSL writes them.

use super::ast::{Declaration, Dimension, TypeSpec, Word};
use crate::error;
use crate::sema::ast::Name;
use crate::sema::scope::{Meaning, Origin, Predefined};
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Member, Struct, Type, TypeKind, Types};

/// The built-in type that GLSL calls `name`.
pub fn named(types: &mut Types, name: &str) -> Option<Type> {
    Some(match name.as_bytes() {
        b"void" => Type::VOID,
        b"bool" => Type::BOOL,
        b"float" | b"float32_t" => Type::F32,
        b"int" | b"int32_t" => Type::I32,
        b"uint" | b"uint32_t" => Type::U32,
        b"double" | b"float64_t" => Type::F64,
        b"float16_t" => Type::F16,
        b"int8_t" => Type::I8,
        b"int16_t" => Type::I16,
        b"int64_t" => Type::I64,
        b"uint8_t" => Type::U8,
        b"uint16_t" => Type::U16,
        b"uint64_t" => Type::U64,
        b"accelerationStructureEXT" => types.opaque(TypeKind::AccelerationStructure),
        b"rayQueryEXT" => types.opaque(TypeKind::RayQuery),
        b"accelerationStructure" | b"rayQuery" => return None,
        _ => types.named(name).filter(|ty| !ty.is_scalar())?,
    })
}

impl Checker<'_> {
    /// The type before any brackets. A struct that is defined here comes into scope.
    #[inline(always)]
    pub(super) fn base_type(&mut self, spec: &TypeSpec) -> Outcome<Type> {
        match &spec.fields {
            None if spec.arguments.is_empty() => self.named_type(spec.name),
            None => self.cooperative_type(spec),
            Some(fields) => self.define_struct(spec.name, fields),
        }
    }

    fn define_struct(&mut self, name: Name, fields: &[Declaration]) -> Outcome<Type> {
        let ty = self.members(fields).and_then(|mut members| {
            let handles = self.take_handles(&mut members)?;
            if let Some(last) = members.last()
                && self.builder.module.types.facts(last.ty).is_unsized
            {
                let error = error!(InvalidType, last.span, "this array needs a length");
                return fail(
                    error.note("only the last member of a `buffer` block can go without one"),
                );
            }
            let symbol = if self.text(name.symbol) == "struct" {
                self.builder.module.names.intern("Anonymous")
            } else {
                name.symbol
            };
            let ty = self.builder.add_struct(Struct::new(Some(symbol), members, name.span))?;
            self.index_fields(ty);
            if !handles.is_empty() {
                self.c.handles.push((ty, handles));
            }
            Ok(ty)
        });
        if self.text(name.symbol) == "struct" {
            return ty;
        }
        self.bind_type(name, ty.as_ref().map_or(Meaning::Poisoned, |&ty| Meaning::Type(ty)))?;
        ty
    }

    pub(super) fn bind_type(&mut self, name: Name, meaning: Meaning) -> Outcome<()> {
        self.check_not_a_type(name)?;
        self.bind_unique(name, meaning, Origin::Struct, self.body.scope).map(drop)
    }

    pub(super) fn check_not_a_type(&mut self, name: Name) -> Outcome<()> {
        let module = &mut self.builder.module;
        let Some(ty) = named(&mut module.types, module.names.text(name.symbol)) else {
            return Ok(());
        };
        let text = self.text(name.symbol);
        // A shader that does not ask for the sized types may have its own use for their names.
        if let [_, b'0'..=b'9', ..] | [.., b'_', b't'] = text.as_bytes() {
            self.facts(name.symbol).predefined = Some(Predefined::Nothing);
        } else if ty.is_numeric() || ty == Type::VOID {
            // OpenGL's GLSL has no separate textures and samplers, so those names are free too.
            return fail(error!(ReservedName, name.span, "`{text}` is a built-in type"));
        }
        Ok(())
    }

    fn members(&mut self, fields: &[Declaration]) -> Outcome<Vec<Member>> {
        let (mut members, mut is_sound) = (Vec::with_capacity(fields.len()), true);
        for field in fields {
            let precisions = 0b111 << Word::LowPrecision as u8 | 1 << Word::Precise as u8;
            if field.qualifiers.words & !precisions != 0 || !field.qualifiers.layout.is_empty() {
                self.report.add(error!(
                    InvalidModifier,
                    field.qualifiers.span, "a field of a struct can only have a precision"
                ));
            }
            let added = self.add_members(field, &mut members);
            is_sound &= self.recover(added).is_some();
        }
        if is_sound { Ok(members) } else { Err(REPORTED) }
    }

    /// Adds a member for each name that `field` declares.
    pub(super) fn add_members(
        &mut self,
        field: &Declaration,
        members: &mut Vec<Member>,
    ) -> Outcome<()> {
        let base = self.base_type(&field.ty)?;
        for declarator in &field.declarators {
            if let Some(value) = declarator.value {
                return fail(error!(
                    Syntax,
                    self.span(value),
                    "a field cannot have an initial value"
                ));
            }
            let ty =
                self.array_of_dimensions(base, &dimensions(&declarator.dimensions, &field.ty))?;
            let relaxed = self.is_relaxed(&field.qualifiers, base);
            members.push(Member {
                relaxed,
                ..Member::new(Some(declarator.name.symbol), ty, declarator.name.span)
            });
        }
        Ok(())
    }

    /// A type that has all its brackets itself.
    pub(super) fn whole_type(&mut self, spec: &TypeSpec) -> Outcome<Type> {
        let base = self.base_type(spec)?;
        self.array_of_dimensions(base, &spec.dimensions)
    }
}

/// The brackets after a name and then those after its type, which are the inner ones.
pub fn dimensions<'a>(
    own: &'a [Dimension],
    spec: &'a TypeSpec,
) -> std::borrow::Cow<'a, [Dimension]> {
    if spec.dimensions.is_empty() { own.into() } else { [own, &spec.dimensions].concat().into() }
}
