//! Types as HLSL writes them.
//!
//! The type of a texture, a buffer or another object is, in the IR, the struct that a handle of it
//! is. `Described` says what it stands for.

use super::ast::{HlslExpr, Segment};
use super::record::Field;
use super::{Keyed, Term, key, unsupported};
use crate::base::intern::Symbol;
use crate::error;
use crate::ir::Mode;
use crate::sema::ast::{ExprId, ExprKind, Name};
use crate::sema::c::ast::{CExpr, Dimension};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Dimension as Shape, Image, Member, Number, Scalar, Struct, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Texture(Image),
    Sampler {
        comparison: bool,
    },
    Scene,
    /// With its flags.
    Query(u32),
    Constants,
    TextureBuffer,
    Structured {
        is_writable: bool,
        is_counted: bool,
    },
    Bytes {
        is_writable: bool,
    },
    Stream(Mode),
}

/// What HLSL knows of a struct or an object type.
#[derive(Default)]
pub struct Described<'a> {
    /// With the type of its elements.
    pub object: Option<(Class, Type)>,
    pub grid: Option<super::matrix::Shape>,
    /// Only what the program declares as a struct has one.
    pub scope: Option<u32>,
    pub fields: Vec<Field<'a>>,
    /// The fields, its bases' too, that are empty structs. They take no room, and are not among `fields`.
    pub empty_fields: Vec<(Symbol, Type)>,
    /// Its bases and theirs, the nearest first.
    pub bases: Vec<Type>,
    /// Whether its fields are not simply the members of the IR's struct.
    pub is_irregular: bool,
    pub leaves: u64,
    pub has_resources: bool,
    /// Whether it holds a grid that a buffer would have to keep column by column.
    pub has_column_grid: bool,
    pub has_methods: bool,
    /// The template that it is an instance of.
    pub template: Option<u32>,
    pub(super) arguments: Vec<Term>,
}

/// The scalar, whether it is a `half`, and the rows and columns of a name such as `float3x4`.
fn numeric_name(name: &str) -> Option<(Scalar, bool, Option<u32>, u32)> {
    let (base, rows, columns) = match name.as_bytes() {
        [base @ .., rows @ b'1'..=b'4', b'x', columns @ b'1'..=b'4'] => {
            (base, Some((rows - b'0') as u32), columns - b'0')
        }
        [base @ .., columns @ b'1'..=b'4'] => (base, None, columns - b'0'),
        base => (base, None, 1),
    };
    let (scalar, is_half) = match base {
        b"float" | b"float32_t" => (Scalar::F32, false),
        b"int" | b"int32_t" => (Scalar::I32, false),
        b"uint" | b"uint32_t" | b"dword" | b"unsigned" => (Scalar::U32, false),
        b"bool" => (Scalar::Bool, false),
        b"uint8_t4_packed" | b"int8_t4_packed" | b"RAY_FLAG" | b"COMMITTED_STATUS"
        | b"CANDIDATE_TYPE" => (Scalar::U32, false),
        b"half" | b"min16float" | b"min10float" => (Scalar::F32, true),
        b"min16int" | b"min12int" => (Scalar::I32, true),
        b"min16uint" => (Scalar::U32, true),
        b"double" | b"float64_t" => (Scalar::F64, false),
        b"float16_t" => (Scalar::F16, false),
        b"int16_t" => (Scalar::I16, false),
        b"uint16_t" => (Scalar::U16, false),
        b"int64_t" => (Scalar::I64, false),
        b"uint64_t" => (Scalar::U64, false),
        _ => return None,
    };
    Some((scalar, is_half, rows, columns as u32))
}

fn class_named(name: &str) -> Option<Class> {
    let (is_writable, rest) = match name.as_bytes() {
        [b'R', b'W', rest @ ..] => (true, rest),
        rest => rest.strip_prefix(b"RasterizerOrdered").map_or((false, rest), |rest| (true, rest)),
    };
    let (dimension, arrayed, multisampled) = match rest {
        b"Texture1D" => (Shape::D1, false, false),
        b"Texture1DArray" => (Shape::D1, true, false),
        b"Texture2D" => (Shape::D2, false, false),
        b"Texture2DArray" => (Shape::D2, true, false),
        b"Texture3D" => (Shape::D3, false, false),
        b"Buffer" => (Shape::Buffer, false, false),
        b"StructuredBuffer" => return Some(Class::Structured { is_writable, is_counted: false }),
        b"ByteAddressBuffer" => return Some(Class::Bytes { is_writable }),

        b"Texture2DMS" => (Shape::D2, false, true),
        b"Texture2DMSArray" => (Shape::D2, true, true),
        _ if is_writable => return None,
        b"TextureCube" => (Shape::Cube, false, false),
        b"TextureCubeArray" => (Shape::Cube, true, false),
        b"SubpassInput" => (Shape::Subpass, false, false),
        b"SubpassInputMS" => (Shape::Subpass, false, true),
        b"AppendStructuredBuffer" | b"ConsumeStructuredBuffer" => {
            return Some(Class::Structured { is_writable: true, is_counted: true });
        }
        b"SamplerState" | b"sampler" => return Some(Class::Sampler { comparison: false }),
        b"SamplerComparisonState" => return Some(Class::Sampler { comparison: true }),
        b"RaytracingAccelerationStructure" => return Some(Class::Scene),
        b"RayQuery" => return Some(Class::Query(0)),
        b"ConstantBuffer" => return Some(Class::Constants),
        b"TextureBuffer" => return Some(Class::TextureBuffer),
        b"PointStream" => return Some(Class::Stream(Mode::OutputPoints)),
        b"LineStream" => return Some(Class::Stream(Mode::OutputLineStrip)),
        b"TriangleStream" => return Some(Class::Stream(Mode::OutputTriangleStrip)),
        _ => return None,
    };
    Some(Class::Texture(Image {
        texel: Scalar::F32,
        dimension,
        arrayed,
        multisampled,
        shadow: false,
        storage: is_writable,
    }))
}

/// Whether a cast can name it.
pub fn is_builtin_type(name: &str) -> bool {
    numeric_name(name).is_some()
        || class_named(name).is_some()
        || matches!(
            name.as_bytes(),
            b"void"
                | b"BufferPointer"
                | b"vector"
                | b"matrix"
                | b"RayDesc"
                | b"BuiltInTriangleIntersectionAttributes"
        )
}

pub(super) fn is_node_type(name: &str) -> bool {
    name.ends_with("NodeInputRecord")
        || name.ends_with("NodeInputRecords")
        || name.ends_with("NodeOutputRecords")
        || matches!(name, "NodeOutput" | "NodeOutputArray" | "EmptyNodeOutput" | "EmptyNodeInput")
}

/// Whether a `<` after it opens template arguments.
pub fn is_builtin_template(name: &str) -> bool {
    class_named(name).is_some()
        || is_node_type(name)
        || name.starts_with("FeedbackTexture")
        || matches!(
            name.as_bytes(),
            b"vector"
                | b"matrix"
                | b"InputPatch"
                | b"OutputPatch"
                | b"Load"
                | b"Store"
                | b"RawBufferLoad"
                | b"RawBufferStore"
                | b"BufferPointer"
                | b"static_pointer_cast"
                | b"reinterpret_pointer_cast"
                | b"SpirvType"
        )
}

impl<'a> Checker<'a> {
    pub(super) fn description(&self, ty: Type) -> Option<&Described<'a>> {
        self.hlsl.described.get(*self.hlsl.descriptions.get(ty.index())? as usize)
    }

    pub(super) fn describe_type(&mut self, ty: Type, described: Described<'a>) {
        let state = &mut self.hlsl;
        state.descriptions.resize(self.builder.module.types.index_bound(), u32::MAX);
        state.descriptions[ty.index()] = state.described.len() as u32;
        state.described.push(described);
    }

    /// The class and the element type of an object, or of those in an array.
    pub(super) fn class_of(&self, ty: Type) -> Option<(Class, Type)> {
        if ty.is_numeric() { None } else { self.description(self.innermost(ty))?.object }
    }

    /// The type inside any arrays.
    pub(super) fn innermost(&self, mut ty: Type) -> Type {
        while let Some(array) = self.builder.module.types.as_array(ty) {
            ty = array.element;
        }
        ty
    }

    /// The type that an expression names.
    pub(super) fn written_type(&mut self, id: ExprId) -> Outcome<Type> {
        let term = match self.expr(id).kind {
            ExprKind::Name(name) if let Some(ty) = self.numeric_type(name)? => return Ok(ty),
            // A variable can hide the name of its own struct.
            ExprKind::Name(name)
                if let (Some(Term::Value(_) | Term::Place(_)) | None, Some(Term::Type(ty))) =
                    (self.declared(name.symbol), self.outer_named(name.symbol)) =>
            {
                return Ok(ty);
            }
            _ => self.term(id)?,
        };
        self.as_type(term).ok_or_else(|| {
            error!(WrongKindOfName, self.span(id), "expected a type, found {}", self.noun(term))
                .into()
        })
    }

    pub(super) fn as_type(&self, term: Term) -> Option<Type> {
        match term {
            Term::Type(ty) => Some(ty),
            Term::Scope(scope) => self.hlsl.scopes[scope as usize].ty,
            _ => None,
        }
    }

    /// A type with the brackets of a declarator.
    pub(super) fn declared_as(&mut self, ty: ExprId, dimensions: &[Dimension]) -> Outcome<Type> {
        let base = self.written_type(ty)?;
        self.array_of_dimensions(base, dimensions)
    }

    pub(super) fn numeric_type(&mut self, name: Name) -> Outcome<Option<Type>> {
        let Some((mut scalar, is_half, rows, columns)) = numeric_name(self.text(name.symbol))
        else {
            return Ok(None);
        };
        if is_half && self.hlsl.options.hlsl_16bit_types {
            scalar = Scalar::integer(16, scalar.is_signed())
                .filter(|_| scalar.is_integer())
                .unwrap_or(Scalar::F16);
        }
        match rows {
            Some(rows) => self.matrix_type(scalar, rows, columns, name.span).map(Some),
            None => Ok(Some(Type::numeric(scalar, 1, columns))),
        }
    }

    /// Whether this names a type that has 32 bits only because 16-bit types are off.
    pub(super) fn is_widened(&self, ty: ExprId) -> bool {
        match &self.expr(ty).kind {
            _ if self.hlsl.options.hlsl_16bit_types => false,
            ExprKind::Name(name) => {
                numeric_name(self.text(name.symbol)).is_some_and(|parts| parts.1)
                    || self
                        .hlsl
                        .widened_names
                        .binary_search_by_key(&name.symbol.0, |known| known.0)
                        .is_ok()
            }
            ExprKind::C(CExpr::Hlsl(HlslExpr::Path(segments, _))) => {
                segments.iter().any(|segment| self.has_widened(segment))
            }
            _ => false,
        }
    }

    /// Whether one of its template arguments does.
    pub(super) fn has_widened(&self, segment: &Segment) -> bool {
        segment.arguments.iter().flatten().any(|&argument| self.is_widened(argument))
    }

    pub(super) fn builtin_type(&mut self, name: Name, arguments: &[Term]) -> Outcome<Option<Type>> {
        if let Some(ty) = self.numeric_type(name)? {
            return Ok(Some(ty));
        }
        self.hlsl.is_ordered |= self.text(name.symbol).starts_with("RasterizerOrdered");
        let (text, span) = (self.text(name.symbol), name.span);
        let element = arguments.first().and_then(|&first| self.as_type(first));
        let number = |position: usize| match arguments.get(position) {
            Some(&Term::Literal(Number::Int(value))) => u32::try_from(value).ok(),
            _ => None,
        };
        let scalar = element.filter(|ty| ty.is_scalar()).and_then(Type::scalar);
        let wrong = |wanted: &str| {
            fail(error!(InvalidType, span, "`{text}` is written `{text}<{wanted}>`"))
        };
        Ok(Some(match (text, scalar, number(1), number(2)) {
            ("void", ..) => Type::VOID,
            ("vector", ..) if arguments.is_empty() => Type::VEC4,
            ("matrix", ..) if arguments.is_empty() => Type::numeric(Scalar::F32, 4, 4),
            ("vector", Some(scalar), Some(count @ 1..=4), None) => Type::numeric(scalar, 1, count),
            ("matrix", Some(scalar), Some(rows @ 1..=4), Some(columns @ 1..=4)) => {
                self.matrix_type(scalar, rows, columns, span)?
            }
            ("vector", ..) => return wrong("float, 1 to 4"),
            ("matrix", ..) => return wrong("float, 1 to 4, 1 to 4"),
            ("InputPatch" | "OutputPatch", _, Some(count @ 1..=32), None)
                if let Some(element) = element =>
            {
                self.builder.array_type(element, count, span)?
            }
            ("InputPatch" | "OutputPatch", ..) => return wrong("Type, 1 to 32"),
            ("RayDesc", ..) => self.builtin_struct(
                name,
                &[
                    ("Origin", Type::VEC3),
                    ("TMin", Type::F32),
                    ("Direction", Type::VEC3),
                    ("TMax", Type::F32),
                ],
            )?,
            ("BuiltInTriangleIntersectionAttributes", ..) => {
                self.builtin_struct(name, &[("barycentrics", Type::VEC2)])?
            }
            _ => {
                let (class, element) = match (class_named(text), element) {
                    (None, _) => return Ok(None),
                    (Some(Class::Query(_)), _) => {
                        (Class::Query(number(0).unwrap_or(0)), Type::VOID)
                    }
                    (
                        Some(class @ (Class::Sampler { .. } | Class::Scene | Class::Bytes { .. })),
                        _,
                    ) => (class, Type::VOID),
                    (Some(Class::Texture(image)), _) => {
                        let element = element.unwrap_or(Type::VEC4);
                        let texel = match element.scalar().filter(|_| element.is_scalar_or_vector())
                        {
                            Some(Scalar::F32 | Scalar::F16) => Scalar::F32,
                            Some(Scalar::I32 | Scalar::I16) => Scalar::I32,
                            Some(Scalar::U32 | Scalar::U16 | Scalar::Bool) => Scalar::U32,
                            Some(wide @ (Scalar::I64 | Scalar::U64)) if image.storage => wide,
                            _ => {
                                return fail(unsupported(
                                    &format!("a texture of {}", self.builder.quote(element)),
                                    span,
                                ));
                            }
                        };
                        (Class::Texture(Image { texel, ..image }), element)
                    }
                    (Some(class), Some(element))
                        if element != Type::VOID && self.class_of(element).is_none() =>
                    {
                        (class, element)
                    }
                    _ => return wrong("Type"),
                };
                self.object_type(name, class, element)?
            }
        }))
    }

    /// Its type, which is made when it is first named.
    fn builtin_struct(&mut self, name: Name, fields: &[(&str, Type)]) -> Outcome<Type> {
        let members = fields
            .iter()
            .map(|field| {
                Member::new(Some(self.builder.module.names.intern(field.0)), field.1, name.span)
            })
            .collect();
        let ty = self.builder.add_struct(Struct::new(Some(name.symbol), members, name.span))?;
        let (outer, position) = (self.enter_scope(0), std::mem::take(&mut self.file));
        let defined = self.define_name(name, Term::Type(ty), crate::sema::scope::Origin::Struct);
        self.file = position;
        self.return_to(outer);
        defined.map(|()| ty)
    }

    pub(super) fn object_type(&mut self, name: Name, class: Class, element: Type) -> Outcome<Type> {
        let key = key(Keyed::ObjectType, 0, &mut [element.0].into_iter());
        if let Some(known) = self.hlsl.index.find(key, |at| {
            self.hlsl
                .object_types
                .get(at as usize)
                .is_some_and(|&it| self.class_of(it) == Some((class, element)))
        }) {
            return Ok(self.hlsl.object_types[known as usize]);
        }
        self.hlsl.index.insert(key, self.hlsl.object_types.len() as u32);
        let arguments = if element == Type::VOID { Vec::new() } else { vec![Term::Type(element)] };
        let symbol = self.instance_name(name, &arguments);
        let ty = self.builder.add_struct(Struct::new(
            Some(symbol),
            vec![Member::new(None, Type::U32, name.span); 2],
            name.span,
        ))?;
        self.describe_type(
            ty,
            Described { object: Some((class, element)), arguments, ..Described::default() },
        );
        self.hlsl.object_types.push(ty);
        Ok(ty)
    }

    /// `Name<float, 2>`, cut short if templates have made it long.
    pub(super) fn instance_name(&mut self, name: Name, arguments: &[Term]) -> Symbol {
        if arguments.is_empty() {
            return name.symbol;
        }
        let parts = arguments.iter().map(|&argument| match argument {
            Term::Type(ty) => self.builder.module.type_name(ty),
            Term::Literal(number) => number.as_int().to_string(),
            _ => String::new(),
        });
        let list = parts.collect::<Vec<_>>().join(", ");
        let text =
            format!("{}<{}>", self.text(name.symbol), if list.len() > 100 { "..." } else { &list });
        self.builder.module.names.intern(&text)
    }

    /// Each is a `Type` or a `Literal`.
    pub(super) fn template_arguments(&mut self, written: &[ExprId]) -> Outcome<Vec<Term>> {
        let mut arguments = Vec::with_capacity(written.len());
        for &id in written {
            let term = self.term(id)?;
            arguments.push(match (term, self.as_type(term)) {
                (_, Some(ty)) => Term::Type(ty),
                (Term::Literal(Number::Int(_)), _) => term,
                (Term::Value(value), _)
                    if !value.ty.is_float()
                        && let Some(number) = self.builder.number(value) =>
                {
                    Term::Literal(Number::Int(number.as_int()))
                }
                _ => {
                    return fail(error!(
                        NotConstant,
                        self.span(id),
                        "a template's argument is a type or a constant integer"
                    ));
                }
            });
        }
        Ok(arguments)
    }
}

/// The key of these arguments of the template `owner`.
pub(super) fn key_of(list: Keyed, owner: u32, arguments: &[Term]) -> u64 {
    let word = |argument: &Term| match argument {
        Term::Type(ty) => ty.0,
        Term::Literal(number) => number.as_int() as u64,
        _ => 0,
    };
    key(list, owner, &mut arguments.iter().map(word))
}

pub(super) fn same_arguments(first: &[Term], second: &[Term]) -> bool {
    first.len() == second.len()
        && first.iter().zip(second).all(|pair| match pair {
            (Term::Type(first), Term::Type(second)) => first == second,
            (Term::Literal(first), Term::Literal(second)) => first == second,
            _ => false,
        })
}
