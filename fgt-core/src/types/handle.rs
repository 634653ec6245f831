//! The handle of a type. Scalars, vectors, matrices and pointers are spelled out in its bits, so the
//! commonest questions about types need no table, and no table needs filling at start-up.

use super::Scalar;

/// A type. Two types are the same exactly when their handles are equal.
// From bit 0: the scalar (4 bits), rows - 1 (2), columns - 1 (2), or in all 24 bits a position in
// `Types` plus 256; then a pointer's space (8); then which `Types` owns the position (32).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(pub(crate) u64);

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// A local variable.
    Function = 1,
    /// One for each invocation.
    Private,
    /// One for each workgroup.
    Workgroup,
    /// A stage input.
    Input,
    /// A stage output.
    Output,
    /// A texture, sampler, image or acceleration structure.
    Handle,
    /// A uniform buffer.
    Uniform,
    /// A storage buffer.
    Storage,
    /// Push constants.
    PushConstant,
    /// Memory behind a buffer address. No variable lives here.
    Physical,
    /// The payload of a ray that this stage traces.
    RayPayload,
    /// The payload of the ray that invoked this stage.
    RayPayloadIn,
    /// What an intersection stage tells the hit stages.
    HitAttribute,
    /// The data of a callable that this stage executes.
    CallableData,
    /// The data that this callable was given.
    CallableDataIn,
    /// The data of a shader binding table record.
    ShaderRecord,
    /// What a task stage gives its mesh workgroups.
    TaskPayload,
}

impl Space {
    /// Every space, in the order of their discriminants.
    pub const ALL: [Space; 17] = {
        use Space::*;
        [
            Function,
            Private,
            Workgroup,
            Input,
            Output,
            Handle,
            Uniform,
            Storage,
            PushConstant,
            Physical,
            RayPayload,
            RayPayloadIn,
            HitAttribute,
            CallableData,
            CallableDataIn,
            ShaderRecord,
            TaskPayload,
        ]
    };

    /// The keyword that declares such a variable.
    pub const fn keyword(self) -> &'static str {
        const KEYWORDS: [&str; 17] = [
            "let",
            "private",
            "shared",
            "in",
            "out",
            "uniform",
            "uniform",
            "buffer",
            "push_constant",
            "Ptr",
            "ray_payload",
            "ray_payload_in",
            "hit_attribute",
            "callable_data",
            "callable_data_in",
            "shader_record",
            "task_payload",
        ];
        KEYWORDS[self as usize - 1]
    }

    /// Its storage class. Below SPIR-V 1.3 a storage buffer may be `Uniform` instead.
    pub(crate) const fn spirv(self) -> spirv::StorageClass {
        use spirv::StorageClass;
        match self {
            Space::Function => StorageClass::Function,
            Space::Private => StorageClass::Private,
            Space::Workgroup => StorageClass::Workgroup,
            Space::Input => StorageClass::Input,
            Space::Output => StorageClass::Output,
            Space::Handle => StorageClass::UniformConstant,
            Space::PushConstant => StorageClass::PushConstant,
            Space::Physical => StorageClass::PhysicalStorageBuffer,
            Space::RayPayload => StorageClass::RayPayloadKHR,
            Space::RayPayloadIn => StorageClass::IncomingRayPayloadKHR,
            Space::HitAttribute => StorageClass::HitAttributeKHR,
            Space::CallableData => StorageClass::CallableDataKHR,
            Space::CallableDataIn => StorageClass::IncomingCallableDataKHR,
            Space::ShaderRecord => StorageClass::ShaderRecordBufferKHR,
            Space::TaskPayload => StorageClass::TaskPayloadWorkgroupEXT,
            Space::Uniform => StorageClass::Uniform,
            Space::Storage => StorageClass::StorageBuffer,
        }
    }

    /// Whether the host sees the bytes, so that types here are laid out.
    #[inline(always)]
    pub const fn is_laid_out(self) -> bool {
        use Space::*;
        matches!(self, Uniform | Storage | PushConstant | Physical | ShaderRecord)
    }

    /// Whether no stage can write here.
    pub const fn is_read_only(self) -> bool {
        use Space::*;
        matches!(self, Input | Handle | Uniform | PushConstant | ShaderRecord)
    }
}

const SPACE: u64 = 0xFF << 24;

#[allow(missing_docs, reason = "the names are the language's")]
impl Type {
    /// The result of what has no value.
    pub const VOID: Type = Type(0);
    pub const BOOL: Type = Type::of(Scalar::Bool);
    pub const I8: Type = Type::of(Scalar::I8);
    pub const I16: Type = Type::of(Scalar::I16);
    pub const I32: Type = Type::of(Scalar::I32);
    pub const I64: Type = Type::of(Scalar::I64);
    pub const U8: Type = Type::of(Scalar::U8);
    pub const U16: Type = Type::of(Scalar::U16);
    pub const U32: Type = Type::of(Scalar::U32);
    pub const U64: Type = Type::of(Scalar::U64);
    pub const F16: Type = Type::of(Scalar::F16);
    pub const F32: Type = Type::of(Scalar::F32);
    pub const F64: Type = Type::of(Scalar::F64);
    pub const VEC2: Type = Type::F32.with_rows(2);
    pub const VEC3: Type = Type::F32.with_rows(3);
    pub const VEC4: Type = Type::F32.with_rows(4);
}

impl Type {
    /// The first `index` that is a position in `Types`.
    pub(crate) const FIRST_IN_TABLE: usize = 256;

    /// A scalar type.
    #[inline(always)]
    pub const fn of(scalar: Scalar) -> Type {
        Type(scalar as u64)
    }

    /// Columns and rows from 1 to 4: a scalar, a vector (one column) or a matrix.
    #[inline(always)]
    pub(crate) const fn numeric(scalar: Scalar, columns: u32, rows: u32) -> Type {
        Type(scalar as u64 | (rows as u64 - 1) << 4 | (columns as u64 - 1) << 6)
    }

    /// Whether this is a scalar, a vector or a matrix.
    #[inline(always)]
    pub const fn is_numeric(self) -> bool {
        self.0 != 0 && self.0 < 256
    }

    /// Whether this is a scalar.
    #[inline(always)]
    pub const fn is_scalar(self) -> bool {
        self.0 != 0 && self.0 < 16
    }

    /// Whether this is a vector.
    #[inline(always)]
    pub const fn is_vector(self) -> bool {
        self.0 >= 16 && self.0 < 64
    }

    /// Whether this is a scalar or a vector.
    #[inline(always)]
    pub const fn is_scalar_or_vector(self) -> bool {
        self.0 != 0 && self.0 < 64
    }

    /// Whether this is a matrix.
    #[inline(always)]
    pub const fn is_matrix(self) -> bool {
        self.0 >= 64 && self.0 < 256
    }

    /// The scalar type of a scalar, vector or matrix.
    #[inline(always)]
    pub const fn scalar(self) -> Option<Scalar> {
        if self.is_numeric() { Some(Scalar::ALL[(self.0 & 15) as usize - 1]) } else { None }
    }

    /// Whether this is a scalar, vector or matrix of floats.
    #[inline(always)]
    pub const fn is_float(self) -> bool {
        self.0 < 256 && self.0 & 15 >= Scalar::F16 as u64
    }

    /// Whether this is a scalar or vector of integers.
    #[inline(always)]
    pub const fn is_integer(self) -> bool {
        self.0 < 64 && self.0 & 15 >= Scalar::I8 as u64 && self.0 & 15 <= Scalar::U64 as u64
    }

    /// Whether this is a scalar or vector of signed integers.
    #[inline(always)]
    pub const fn is_signed(self) -> bool {
        self.is_integer() && self.0 & 15 <= Scalar::I64 as u64
    }

    /// Whether this is a scalar or vector of `bool`.
    #[inline(always)]
    pub const fn is_bool(self) -> bool {
        self.0 < 64 && self.0 & 15 == Scalar::Bool as u64
    }

    /// The components of a vector or the rows of a matrix; 1 for any other type.
    #[inline(always)]
    pub const fn rows(self) -> u32 {
        if self.0 < 256 { (self.0 >> 4 & 3) as u32 + 1 } else { 1 }
    }

    /// The columns of a matrix; 1 for any other type.
    #[inline(always)]
    pub const fn columns(self) -> u32 {
        if self.0 < 256 { (self.0 >> 6) as u32 + 1 } else { 1 }
    }

    /// The scalar of a numeric type, as a type.
    #[inline(always)]
    pub(crate) const fn component(self) -> Type {
        Type(self.0 & 15)
    }

    /// A column of a matrix.
    #[inline(always)]
    pub(crate) const fn column(self) -> Type {
        Type(self.0 & 63)
    }

    /// The scalar or vector of this numeric type's scalar.
    #[inline(always)]
    pub(crate) const fn with_rows(self, rows: u32) -> Type {
        Type(self.0 & 15 | (rows as u64 - 1) << 4)
    }

    /// This numeric type's shape with another scalar.
    #[inline(always)]
    pub(crate) const fn with_scalar(self, scalar: Scalar) -> Type {
        Type(self.0 & !15 | scalar as u64)
    }

    /// A pointer to this type, which is no pointer.
    #[inline(always)]
    pub(crate) const fn pointer(self, space: Space) -> Type {
        Type(self.0 | (space as u64) << 24)
    }

    #[inline(always)]
    pub(crate) const fn is_pointer(self) -> bool {
        self.0 & SPACE != 0
    }

    /// Where a pointer points.
    #[inline(always)]
    pub(crate) const fn space(self) -> Option<Space> {
        if self.is_pointer() { Some(Space::ALL[(self.0 >> 24 & 0xFF) as usize - 1]) } else { None }
    }

    /// What a pointer points to; any other type as it is.
    #[inline(always)]
    pub(crate) const fn pointee(self) -> Type {
        Type(self.0 & !SPACE)
    }

    /// A number below `Types::index_bound`, for dense tables. A pointer has its pointee's.
    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        (self.0 & 0xFF_FFFF) as usize
    }
}
