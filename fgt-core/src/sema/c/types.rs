//! Types as GLSL writes them.

use super::ast::{CExpr, Declaration, Dimension, External, TypeSpec, Word};
use crate::base::source::Span;
use crate::error;
use crate::sema::ast::{ExprId, ExprKind, Name};
use crate::sema::scope::{Meaning, Origin, Predefined};
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Length, Member, Number, Struct, Type, TypeKind, Types};

/// How the arrays of one name are indexed, which is what sizes one declared with `[]`.
#[derive(Clone, Copy, Default)]
pub struct Indexing {
    /// One more than the greatest number used as an index.
    pub length: u32,
    /// Whether any index is not a plain number.
    pub is_computed: bool,
    /// The external, and the declarator in it, that gives a global array of this name a length.
    pub sized_by: Option<(usize, usize)>,
}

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
        let ty = self.members(fields).and_then(|members| {
            let types = &self.builder.module.types;
            let (handles, mut members): (Vec<_>, Vec<_>) =
                members.into_iter().partition(|member| types.facts(member.ty).is_opaque);
            if let Some(nested) =
                members.iter().find(|member| !self.handles_of(member.ty).is_empty())
            {
                return fail(error!(
                    InvalidType,
                    nested.span, "a struct that holds a sampler cannot be a field of another"
                ));
            }
            if members.is_empty() && !handles.is_empty() {
                members.push(Member::new(None, Type::U32, Span::NONE));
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
        match self.predefined(name.symbol) {
            // OpenGL's GLSL has no separate textures and samplers, so its programs may use their names.
            Predefined::Type(ty) if ty.is_numeric() || ty == Type::VOID => fail(error!(
                ReservedName,
                name.span,
                "`{}` is a built-in type",
                self.text(name.symbol)
            )),
            _ => Ok(()),
        }
    }

    /// The textures and samplers of a struct, or of the structs in an array.
    pub(super) fn handles_of(&self, ty: Type) -> &[Member] {
        let ty = self.builder.module.types.as_array(ty).map_or(ty, |array| array.element);
        let position = self.c.handles.binary_search_by_key(&ty.index(), |known| known.0.index());
        position.map_or(&[], |position| &self.c.handles[position].1)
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

    /// `base` in arrays with these lengths, outermost first. A `[]` gives a run-time array.
    pub(super) fn array_of_dimensions(
        &mut self,
        mut ty: Type,
        mut dimensions: &[Dimension],
    ) -> Outcome<Type> {
        while let [outer @ .., Dimension { length, span }] = dimensions {
            let is_handle = self.builder.module.types.facts(ty).is_opaque;
            ty = match length {
                Some(length) if is_handle => {
                    let length = self.length(*length)?;
                    self.builder
                        .module
                        .types
                        .array(crate::types::Array { element: ty, length, stride: None }, *span)?
                }
                Some(length) => {
                    let length = self.size(*length)?;
                    self.builder.array_type_of_length(ty, length, *span)?
                }
                None => self.builder.unsized_array_type(ty, *span)?,
            };
            dimensions = outer;
        }
        Ok(ty)
    }

    /// A length that may be specialized.
    pub(super) fn length(&mut self, expr: ExprId) -> Outcome<Length> {
        let (size, span) = (self.size(expr)?, self.span(expr));
        let id = self.builder.size_constant(size, span)?;
        Ok(self.builder.module.length(id, span)?)
    }

    /// A type that has all its brackets itself.
    pub(super) fn whole_type(&mut self, spec: &TypeSpec) -> Outcome<Type> {
        let base = self.base_type(spec)?;
        self.array_of_dimensions(base, &spec.dimensions)
    }

    /// `ty`, or if it is a run-time array, one long enough for how `name` is indexed.
    pub(super) fn implicitly_sized(&mut self, ty: Type, name: Name) -> Outcome<Type> {
        let Some(array) =
            self.builder.module.types.as_array(ty).filter(|array| array.length == Length::Runtime)
        else {
            return Ok(ty);
        };
        match self.indexing(name) {
            Indexing { is_computed: false, length, .. } => {
                Ok(self.builder.array_type(array.element, length.max(1), name.span)?)
            }
            _ => fail(
                error!(InvalidType, name.span, "`{}` needs a length", self.text(name.symbol))
                    .note("only an array whose indices are all plain numbers can go without one"),
            ),
        }
    }

    pub(super) fn indexing(&mut self, name: Name) -> Indexing {
        if let (Some(unit), true) = (self.c.unit, self.c.indexing.is_empty()) {
            self.c.indexing = vec![Indexing::default(); self.symbols.len()];
            for (position, external) in unit.externals.iter().enumerate() {
                let External::Declaration(declaration) = external else { continue };
                for (index, declarator) in declaration.declarators.iter().enumerate() {
                    if let ([Dimension { length: Some(_), .. }, ..], None) =
                        (&declarator.dimensions[..], declarator.value)
                    {
                        self.c.indexing[declarator.name.symbol.0 as usize].sized_by =
                            Some((position, index));
                    }
                }
            }
            for expr in &self.exprs[unit.exprs.start as usize..unit.exprs.end as usize] {
                let ExprKind::Index(base, index) = expr.kind else { continue };
                let (ExprKind::Name(array) | ExprKind::Field(_, array)) = self.expr(base).kind
                else {
                    continue;
                };
                let indexing = &mut self.c.indexing[array.symbol.0 as usize];
                match self.exprs[index.0 as usize].kind {
                    ExprKind::C(CExpr::Number(_, ref number))
                        if let Number::Int(position @ 0..=0xFFFF) = **number =>
                    {
                        indexing.length = indexing.length.max(position as u32 + 1)
                    }
                    _ => indexing.is_computed = true,
                }
            }
        }
        self.c.indexing.get(name.symbol.0 as usize).copied().unwrap_or_default()
    }
}

/// The brackets after a name and then those after its type, which are the inner ones.
pub fn dimensions<'a>(
    own: &'a [Dimension],
    spec: &'a TypeSpec,
) -> std::borrow::Cow<'a, [Dimension]> {
    if spec.dimensions.is_empty() { own.into() } else { [own, &spec.dimensions].concat().into() }
}
