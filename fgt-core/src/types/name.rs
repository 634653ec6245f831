//! The language's names for types, read and written.

use super::{Dimension, Image, Layout, Length, Role, Scalar, Type, TypeKind, Types};
use crate::base::intern::Interner;
use crate::base::mapped::Mapped;

/// The name of each scalar, in their order, and the prefix of its vectors and matrices.
const SCALARS: [(&str, &str); 13] = [
    ("bool", "b"),
    ("bool32", "b32"),
    ("i8", "i8"),
    ("i16", "i16"),
    ("i32", "i"),
    ("i64", "i64"),
    ("u8", "u8"),
    ("u16", "u16"),
    ("u32", "u"),
    ("u64", "u64"),
    ("f16", "f16"),
    ("f32", ""),
    ("f64", "d"),
];

impl Scalar {
    /// The language's name, such as `f32`.
    pub const fn name(self) -> &'static str {
        SCALARS[self as usize - 1].0
    }
}

impl Type {
    /// The scalar, vector or matrix type with this name: `u32`, `f16vec4`, `mat3x4`.
    pub fn from_name(name: &str) -> Option<Type> {
        use Scalar::*;
        // Slice patterns compile to a decision tree, which is fast even at opt-level 0.
        let (scalar, shape) = match name.as_bytes() {
            b"bool" => return Some(Type::BOOL),
            [b'i', b'8', shape @ ..] => (I8, shape),
            [b'i', b'1', b'6', shape @ ..] => (I16, shape),
            [b'i', b'3', b'2', shape @ ..] => (I32, shape),
            [b'i', b'6', b'4', shape @ ..] => (I64, shape),
            [b'u', b'8', shape @ ..] => (U8, shape),
            [b'u', b'1', b'6', shape @ ..] => (U16, shape),
            [b'u', b'3', b'2', shape @ ..] => (U32, shape),
            [b'u', b'6', b'4', shape @ ..] => (U64, shape),
            [b'f', b'1', b'6', shape @ ..] => (F16, shape),
            [b'f', b'3', b'2', shape @ ..] => (F32, shape),
            [b'f', b'6', b'4', shape @ ..] => (F64, shape),
            [] | [_] => return None,
            [b'b', shape @ ..] => (Bool, shape),
            [b'i', shape @ ..] => (I32, shape),
            [b'u', shape @ ..] => (U32, shape),
            [b'd', shape @ ..] => (F64, shape),
            shape => (F32, shape),
        };
        let (columns, rows) = match *shape {
            [] => (b'1', b'1'),
            [b'v', b'e', b'c', rows @ b'2'..=b'4'] => (b'1', rows),
            [b'm', b'a', b't', size @ b'2'..=b'4'] if scalar.is_float() => (size, size),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']
                if scalar.is_float() =>
            {
                (columns, rows)
            }
            _ => return None,
        };
        Some(Type::numeric(scalar, (columns - b'0') as u32, (rows - b'0') as u32))
    }
}

impl Types {
    /// The built-in type with this name, numeric or opaque.
    pub fn named(&mut self, name: &str) -> Option<Type> {
        Type::from_name(name).or_else(|| Some(self.opaque(opaque_named(name)?)))
    }

    /// A type as users write it. A laid-out type reads as its logical twin.
    pub fn name(&self, ty: Type, names: &Interner) -> String {
        self.name_within(ty.pointee(), names, 8)
    }

    /// `depth` ends a chain of addresses.
    fn name_within(&self, ty: Type, names: &Interner, depth: u32) -> String {
        let inner =
            |ty| if depth == 0 { "…".into() } else { self.name_within(ty, names, depth - 1) };
        match self.kind(ty) {
            TypeKind::Plain => numeric_name(self.logical(ty)),
            TypeKind::Array(array) => match array.length {
                Length::Fixed(count) => format!("[{}; {count}]", inner(array.element)),
                Length::Runtime => format!("[{}]", inner(array.element)),
                Length::Specialized(_) => format!("[{}; _]", inner(array.element)),
            },
            TypeKind::Struct(definition) => match definition.name {
                Some(name) => names.text(name).into(),
                None if definition.role == Role::Wrapper => inner(definition.members[0].ty),
                None => {
                    let shown = &definition.members[..definition.members.len().min(4)];
                    let parts = shown.mapped(|member| inner(member.ty));
                    format!("({})", parts.join(", "))
                }
            },
            TypeKind::Image(image) => {
                image_name(*image, if image.storage { "image" } else { "texture" })
            }
            TypeKind::SampledImage(image) => image_name(*image, "sampler"),
            TypeKind::Sampler { comparison: false } => "sampler".into(),
            TypeKind::Sampler { comparison: true } => "samplerShadow".into(),
            TypeKind::AccelerationStructure => "accelerationStructure".into(),
            TypeKind::RayQuery => "rayQuery".into(),
            TypeKind::Text => "str".into(),
            TypeKind::Cooperative(matrix) => format!("coopmat<{}>", inner(matrix.component)),
            TypeKind::Address(address) => {
                let wrapper =
                    self.as_struct(address.block).filter(|block| block.role == Role::Wrapper);
                let element = wrapper.and_then(|block| self.part(block.members[0].ty, 0));
                let mut name = format!("Ptr<{}", inner(element.unwrap_or(address.block)));
                if address.read_only {
                    name += ", readonly";
                }
                if address.layout != Layout::Std430 {
                    name = name + ", " + address.layout.name();
                }
                name + ">"
            }
        }
    }
}

/// A type's name as GLSL writes it, from the name that `.fgt` has for it.
#[cfg(feature = "c-family")]
pub fn in_glsl(mut name: &str) -> String {
    let mut brackets = String::new();
    while let Some(inner) = name.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')) {
        let (element, length) =
            inner.rsplit_once("; ").filter(|parts| !parts.1.contains(']')).unwrap_or((inner, ""));
        (name, brackets) = (element, format!("{brackets}[{length}]"));
    }
    let base = match name.split_at_checked(1) {
        Some(("f", "32")) => "float".into(),
        Some(("f", "64")) => "double".into(),
        Some(("i", "32")) => "int".into(),
        Some(("u", "32")) => "uint".into(),
        Some(("(", ")")) => "void".into(),
        Some((kind @ ("f" | "i" | "u"), bits @ ("8" | "16" | "64"))) => format!(
            "{}{bits}_t",
            if kind == "f" {
                "float"
            } else if kind == "i" {
                "int"
            } else {
                "uint"
            }
        ),
        _ => name
            .strip_prefix("Ptr<")
            .and_then(|inner| inner.split([',', '>']).next())
            .unwrap_or(name)
            .into(),
    };
    base + &brackets
}

/// The same for HLSL, whose rows are the IR's columns.
#[cfg(feature = "hlsl")]
pub fn in_hlsl(name: &str) -> String {
    if let Some(pointee) = name.strip_prefix("Ptr<").and_then(|rest| rest.strip_suffix('>')) {
        return format!("vk::BufferPointer<{}>", in_hlsl(pointee.trim_end_matches(", scalar")));
    }
    let name = in_glsl(name);
    let (base, brackets) = name.split_at(name.find('[').unwrap_or(name.len()));
    let Some(ty) = Type::from_name(base).filter(|ty| !ty.is_scalar()) else { return name };
    let rows = if ty.is_matrix() { format!("{}x", ty.columns()) } else { String::new() };
    format!("{}{rows}{}{brackets}", in_glsl(&numeric_name(ty.component())), ty.rows())
}

fn numeric_name(ty: Type) -> String {
    let Some(scalar) = ty.scalar() else { return "()".into() };
    let (name, prefix) = SCALARS[scalar as usize - 1];
    let digit = |count: u32| ["2", "3", "4"][count as usize - 2];
    match (ty.columns(), ty.rows()) {
        (1, 1) => name.into(),
        (1, rows) => [prefix, "vec", digit(rows)].concat(),
        (columns, rows) if columns == rows => [prefix, "mat", digit(rows)].concat(),
        (columns, rows) => [prefix, "mat", digit(columns), "x", digit(rows)].concat(),
    }
}

fn image_name(image: Image, noun: &str) -> String {
    let part = |present, text| if present { text } else { "" };
    [
        SCALARS[image.texel as usize - 1].1,
        if image.dimension == Dimension::Subpass { "subpassInput" } else { noun },
        ["1D", "2D", "3D", "Cube", "2DRect", "Buffer", ""][image.dimension as usize],
        part(image.multisampled, "MS"),
        part(image.arrayed, "Array"),
        part(image.shadow, "Shadow"),
    ]
    .concat()
}

pub fn opaque_named(name: &str) -> Option<TypeKind> {
    let (texel, rest) = match name.as_bytes() {
        b"sampler" => return Some(TypeKind::Sampler { comparison: false }),
        b"samplerShadow" => return Some(TypeKind::Sampler { comparison: true }),
        b"accelerationStructure" => return Some(TypeKind::AccelerationStructure),
        b"rayQuery" => return Some(TypeKind::RayQuery),
        [b'i', b'6', b'4', rest @ ..] => (Scalar::I64, rest),
        [b'u', b'6', b'4', rest @ ..] => (Scalar::U64, rest),
        [b'i', rest @ ..] if !matches!(rest, [b'm', ..]) => (Scalar::I32, rest),
        [b'u', rest @ ..] => (Scalar::U32, rest),
        rest => (Scalar::F32, rest),
    };
    let (combined, storage, rest) = match rest {
        [b's', b'a', b'm', b'p', b'l', b'e', b'r', rest @ ..] => (true, false, rest),
        [b't', b'e', b'x', b't', b'u', b'r', b'e', rest @ ..] => (false, false, rest),
        [b'i', b'm', b'a', b'g', b'e', rest @ ..] => (false, true, rest),
        b"subpassInput" | b"subpassInputMS" => (false, false, rest),
        _ => return None,
    };
    let (dimension, rest) = match rest {
        b"2DRect" | b"2DRectShadow" => (Dimension::Rect, &rest[6..]),
        [b'1', b'D', rest @ ..] => (Dimension::D1, rest),
        [b'2', b'D', rest @ ..] => (Dimension::D2, rest),
        [b'3', b'D', rest @ ..] => (Dimension::D3, rest),
        [b'C', b'u', b'b', b'e', rest @ ..] => (Dimension::Cube, rest),
        b"Buffer" => (Dimension::Buffer, &rest[6..]),
        b"subpassInput" | b"subpassInputMS" if name.len() <= rest.len() + 1 => {
            (Dimension::Subpass, &rest[12..])
        }
        _ => return None,
    };
    let (multisampled, arrayed, shadow) = match rest {
        b"" => (false, false, false),
        b"MS" => (true, false, false),
        b"MSArray" => (true, true, false),
        b"Array" => (false, true, false),
        b"ArrayShadow" => (false, true, true),
        b"Shadow" => (false, false, true),
        _ => return None,
    };
    let image = Image { texel, dimension, arrayed, multisampled, shadow, storage };
    let kind = if combined { TypeKind::SampledImage(image) } else { TypeKind::Image(image) };
    image.exists(combined).then_some(kind)
}

#[cfg(test)]
mod tests {
    use super::{Interner, Types};

    #[test]
    fn names_read_back_as_they_are_written() {
        let mut types = Types::default();
        let real = "bool u8 f64 bvec2 ivec3 u16vec4 dvec2 f16mat4 mat3x4 dmat2 sampler samplerShadow \
            image2D iimage2DMSArray u64image3D isampler2DRect samplerCubeArrayShadow utextureBuffer \
            usubpassInputMS accelerationStructure rayQuery";
        for name in real.split_whitespace() {
            let ty = types.named(name).expect(name);
            assert_eq!(types.name(ty, &Interner::default()), name);
        }
        let unreal = "i d b vec1 vec5 imat2 mat2x texture sampler3DArray isampler2DShadow \
            texture2DShadow i64sampler2D imagesubpassInput";
        for name in unreal.split_whitespace() {
            assert!(types.named(name).is_none(), "{name}");
        }
    }
}
