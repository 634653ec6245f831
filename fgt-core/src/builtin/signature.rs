//! The pattern language of signatures.
//!
//! A signature has one variable. It is the type `T`, or an image, and then `T` is its texel's scalar.
//! The signature's *family* says what the variable can be, and each *slot* says what one parameter
//! or the result is, given the variable.

use crate::types::{Dimension, Image, Scalar, Type};

pub struct Signature {
    pub slots: &'static [Slot],
    /// The parameters' names, with white space between.
    pub names: &'static str,
    pub result: Slot,
    /// Bits of `family`: scalars and shapes, or texels, image shapes and kinds of image.
    pub family: u64,
}

/// What a function does to memory that an operand reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    None,
    Read,
    Write,
    ReadWrite,
}

#[derive(Clone, Copy)]
pub enum Slot {
    Is(Type),
    T,
    /// `T`, or its scalar, which is splatted.
    Splat,
    /// `T`'s scalar.
    Part,
    /// `T`'s shape with this scalar.
    Like(Scalar),
    /// `bool` in `T`'s shape, or one `bool`, which is splatted.
    Condition,
    /// `T`'s bits as integers of this width and `T`'s signedness.
    Regrouped(u8),
    Transposed,
    /// Any vector of `T`'s scalar, and the matrix of a column `T` times that.
    RowVector,
    Outer,

    // Written, so these are parts of the result and not operands.
    OutT,
    OutExponent,
    OutTexel,
    OutSampled,
    /// `[vec3; 3]`
    OutCorners,

    // Pointers.
    /// A `T` that other invocations can reach.
    Place,
    /// A `T` in a stage input.
    Input,
    Query,
    Payload,
    /// Callable data.
    Callee,

    Image,
    /// Floats: a position, a layer if there are any, and a depth to compare with if there is room.
    Coordinate,
    /// The same without the depth.
    Position,
    /// The same without the layer either.
    Unlayered,
    /// A position and any depth, then a divisor; or a `vec4` with the divisor last.
    Projected,
    /// Integers: a texel's position and layer.
    Address,
    Size,
    /// Four of `T`.
    Texel,
    /// That, or an `f32` if the sampler compares.
    Sampled,
    Compare,
    Bias,
    Lod,
    /// An integer level.
    Level,
    Clamp,
    Gradient,
    Sample,
    /// An offset that need not be constant.
    AnyOffset,

    // Known constants.
    Offset,
    /// `[ivec2; 4]`
    Offsets,
    Component,
    Scope,
    Storage,
    Semantics,
    Stream,
    Cluster,
    Committed,
    Text,

    /// An acceleration structure.
    Scene,
    /// Any number of scalars and vectors.
    Values,
}

impl Slot {
    #[inline(always)]
    pub fn is_out(self) -> bool {
        use Slot::*;
        matches!(self, OutT | OutExponent | OutTexel | OutSampled | OutCorners)
    }

    #[inline(always)]
    pub fn is_pointer(self) -> bool {
        use Slot::*;
        matches!(self, Place | Input | Query | Payload | Callee)
    }

    #[inline(always)]
    pub fn takes_place(self) -> bool {
        self.is_out() || self.is_pointer()
    }

    pub fn is_constant(self) -> bool {
        use Slot::*;
        matches!(self, Offset | Offsets | Component | Scope | Storage | Semantics)
            || matches!(self, Stream | Cluster | Committed | Text)
    }

    /// Whether, outside `.fgt`, its constant may be one that the host can change.
    pub fn may_be_specialized(self) -> bool {
        matches!(self, Slot::Offset | Slot::Component | Slot::Cluster)
    }

    /// The slot's type if it follows from the variable alone, else `VOID`.
    pub(super) fn ty(self, generic: Type, image: &Option<Image>) -> Type {
        use Slot::*;
        match self {
            Is(ty) => ty,
            T | Splat | OutT | Place | Input => generic,
            Part => generic.component(),
            Like(scalar) => generic.with_scalar(scalar),
            Condition => generic.with_scalar(Scalar::Bool),
            OutExponent => generic.with_scalar(Scalar::I32),
            Regrouped(width) => {
                let bits = generic.scalar().map_or(0, Scalar::bits) * generic.rows();
                match Scalar::integer(width as u32, generic.is_signed()) {
                    Some(scalar) if bits != 0 => Type::numeric(scalar, 1, bits / width as u32),
                    _ => Type::VOID,
                }
            }
            Transposed => match generic.scalar() {
                Some(scalar) => Type::numeric(scalar, generic.rows(), generic.columns()),
                None => Type::VOID,
            },
            Compare | Bias | Lod | Clamp => Type::F32,
            Level | Sample | Component | Scope | Storage | Semantics | Stream => Type::I32,
            Cluster => Type::U32,
            Committed => Type::BOOL,
            _ => match image {
                Some(image) => self.image_type(image),
                None => Type::VOID,
            },
        }
    }

    /// The slot's type if it follows from an image, else `VOID`.
    pub fn image_type(self, image: &Image) -> Type {
        use Slot::*;
        let axes = image.axes();
        let (layer, is_cube) = (image.arrayed as u32, matches!(image.dimension, Dimension::Cube));
        match self {
            // The depth of a 1D shadow look-up comes third, after a component that is not used.
            Coordinate if image.shadow => Type::F32.with_rows((axes + layer + 1).clamp(3, 4)),
            Coordinate | Position => Type::F32.with_rows(axes + layer),
            Unlayered | Gradient => Type::F32.with_rows(axes),
            Projected => Type::F32.with_rows(if image.shadow { 4 } else { axes + 1 }),
            Address => Type::I32.with_rows(if is_cube { 3 } else { axes + layer }),
            Size => Type::I32.with_rows(axes + layer - is_cube as u32),
            Offset | AnyOffset => Type::I32.with_rows(axes),
            Sampled | OutSampled if image.shadow => Type::F32,
            Sampled | OutSampled | Texel | OutTexel => Type::of(image.texel).with_rows(4),
            _ => Type::VOID,
        }
    }
}

/// The bits of `Signature::family`.
pub mod family {
    use super::{Dimension, Image, Scalar, Type};

    pub const BOOL: u64 = 1 << Scalar::Bool as u64;
    pub const I8: u64 = 1 << Scalar::I8 as u64;
    pub const I16: u64 = I8 << 1;
    pub const I32: u64 = I8 << 2;
    pub const I64: u64 = I8 << 3;
    pub const U8: u64 = I8 << 4;
    pub const U16: u64 = I8 << 5;
    pub const U32: u64 = I8 << 6;
    pub const U64: u64 = I8 << 7;
    pub const F16: u64 = I8 << 8;
    pub const F32: u64 = I8 << 9;
    pub const F64: u64 = I8 << 10;
    pub const FLOAT: u64 = F16 | F32 | F64;
    pub const SIGNED: u64 = I8 | I16 | I32 | I64;
    pub const INTEGER: u64 = SIGNED | U8 | U16 | U32 | U64;
    pub const NUMBER: u64 = FLOAT | INTEGER;

    pub const SCALAR: u64 = 1 << 16;
    pub const VEC2: u64 = SCALAR << 1;
    pub const VEC3: u64 = SCALAR << 2;
    pub const VEC4: u64 = SCALAR << 3;
    pub const SQUARE: u64 = SCALAR << 4;
    pub const OBLONG: u64 = SCALAR << 5;
    pub const VECTOR: u64 = VEC2 | VEC3 | VEC4;
    /// A scalar or a vector.
    pub const ANY: u64 = SCALAR | VECTOR;

    pub const SAMPLER: u64 = 1 << 22;
    pub const TEXTURE: u64 = SAMPLER << 1;
    pub const STORAGE: u64 = SAMPLER << 2;

    // Five bits for each `Dimension`: plain, arrayed, shadow, both, multisampled. Only one shape is
    // arrayed and multisampled, and it takes the arrayed bit of 3D.
    pub const D1: u64 = 1 << 25;
    pub const D2: u64 = D1 << 5;
    pub const D3: u64 = D1 << 10;
    pub const CUBE: u64 = D1 << 15;
    pub const RECT: u64 = D1 << 20;
    pub const BUFFER: u64 = D1 << 25;
    pub const SUBPASS: u64 = D1 << 30;
    pub const MULTISAMPLED: u64 = D2 << 4 | D3 << 1;

    /// The bits that a family needs to hold this scalar, vector or matrix.
    #[inline(always)]
    pub fn of_numeric(ty: Type) -> u64 {
        let shape = match (ty.columns(), ty.rows()) {
            (1, rows) => SCALAR << (rows - 1),
            (columns, rows) if columns == rows => SQUARE,
            _ => OBLONG,
        };
        1 << ty.component().0 | shape
    }

    /// The bits that a family needs to hold this image, alone or `combined` with a sampler.
    pub fn of_image(image: &Image, combined: bool) -> u64 {
        let plain = D1 << (5 * image.dimension as u64);
        let shape = match (image.dimension, image.multisampled, image.arrayed) {
            (Dimension::D2, true, true) => D3 << 1,
            (_, true, _) => plain << 4,
            _ => plain << (image.arrayed as u64 + 2 * image.shadow as u64),
        };
        let kind = if combined { SAMPLER } else { TEXTURE << image.storage as u64 };
        1 << image.texel as u64 | shape | kind
    }
}
