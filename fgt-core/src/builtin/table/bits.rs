//! Bit fields, bit casts and packing.

use super::words::*;

/// Vulkan's bit instructions take only 32-bit integers.
const OTHER_WIDTHS: u64 = I8 | U8 | I16 | U16 | I64 | U64;

sections! {
    /// Bits
    Pure ALL Shader {
        (x: T) -> Ints where I32 | U32 | ANY;
        (x: T) -> Ints where OTHER_WIDTHS | ANY; {
            /// How many bits are set.
            "bit_count" Each(&[Spirv(Op::BitCount), Core(Ir::Widen)]),
            /// The position of the lowest set bit, or -1.
            "find_lsb" as "findLSB" Each(&[Glsl(Std::FindILsb), Core(Ir::Widen)]),
            /// The position of the highest set bit, or of a negative number's highest clear one, or -1.
            "find_msb" as "findMSB" Each(&[GlslBy(Std::FindSMsb, Std::FindSMsb, Std::FindUMsb), Core(Ir::Widen)]),
        }
        (x: T) -> T where I32 | U32 | ANY;
        (x: T) -> T where OTHER_WIDTHS | ANY; {
            /// The bits in reverse order.
            "bitfield_reverse" Each(&[Spirv(Op::BitReverse), Core(Ir::Widen)]),
        }
        (x: T, offset: i32, count: i32) -> T where I32 | U32 | ANY;
        (x: T, offset: i32, count: i32) -> T where OTHER_WIDTHS | ANY; {
            /// `count` bits from bit `offset` up, sign-extended if `T` is signed.
            "bitfield_extract" Each(&[SpirvBy(Op::BitFieldSExtract, Op::BitFieldUExtract), Core(Ir::Widen)]),
        }
        (base: T, insert: T, offset: i32, count: i32) -> T where I32 | U32 | ANY;
        (base: T, insert: T, offset: i32, count: i32) -> T where OTHER_WIDTHS | ANY; {
            /// `base` with `count` bits from bit `offset` up replaced by the lowest of `insert`.
            "bitfield_insert" Each(&[Spirv(Op::BitFieldInsert), Core(Ir::Widen)]),
        }
        (x: T, y: T, carry: OutT) -> T where U32 | ANY; {
            /// `x + y`; `carry` is 1 if that wraps, else 0.
            "uadd_carry" Spirv(Op::IAddCarry),
        }
        (x: T, y: T, borrow: OutT) -> T where U32 | ANY; {
            /// `x - y`; `borrow` is 1 if that wraps, else 0.
            "usub_borrow" Spirv(Op::ISubBorrow),
        }
        (x: T, y: T, high: OutT, low: OutT) -> void where U32 | ANY; {
            /// The two halves of the 64-bit product.
            "umul_extended" Spirv(Op::UMulExtended),
        }
        (x: T, y: T, high: OutT, low: OutT) -> void where I32 | ANY; {
            /// The two halves of the signed 64-bit product.
            "imul_extended" Spirv(Op::SMulExtended),
        }
    }
    /// The same bits as another type
    Pure ALL Shader {
        (x: T) -> Ints where F32 | ANY; {
            /// An `f32` as an `i32`.
            "float_bits_to_int" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::U32) where F32 | ANY; {
            /// An `f32` as a `u32`.
            "float_bits_to_uint" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::F32) where I32 | ANY; {
            /// An `i32` as an `f32`.
            "int_bits_to_float" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::F32) where U32 | ANY; {
            /// A `u32` as an `f32`.
            "uint_bits_to_float" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::I16) where F16 | ANY; {
            /// An `f16` as an `i16`.
            "float16_bits_to_int16" Core(Ir::Bitcast),
            /// The same.
            "half_bits_to_int16" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::U16) where F16 | ANY; {
            /// An `f16` as a `u16`.
            "float16_bits_to_uint16" Core(Ir::Bitcast),
            /// The same.
            "half_bits_to_uint16" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::F16) where I16 | ANY; {
            /// An `i16` as an `f16`.
            "int16_bits_to_float16" Core(Ir::Bitcast),
            /// The same.
            "int16_bits_to_half" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::F16) where U16 | ANY; {
            /// A `u16` as an `f16`.
            "uint16_bits_to_float16" Core(Ir::Bitcast),
            /// The same.
            "uint16_bits_to_half" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::I64) where F64 | ANY; {
            /// An `f64` as an `i64`.
            "double_bits_to_int64" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::U64) where F64 | ANY; {
            /// An `f64` as a `u64`.
            "double_bits_to_uint64" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::F64) where I64 | ANY; {
            /// An `i64` as an `f64`.
            "int64_bits_to_double" Core(Ir::Bitcast),
        }
        (x: T) -> Like(Scalar::F64) where U64 | ANY; {
            /// A `u64` as an `f64`.
            "uint64_bits_to_double" Core(Ir::Bitcast),
        }
    }
    /// Packing, with the first component in the lowest bits
    Pure ALL Shader {
        (v: vec2) -> u32; {
            /// Clamps from 0 to 1 and rounds to 16 bits each.
            "pack_unorm2x16" Glsl(Std::PackUnorm2x16),
            /// Clamps from -1 to 1 and rounds to 16 bits each.
            "pack_snorm2x16" Glsl(Std::PackSnorm2x16),
            /// Rounds to two 16-bit floats.
            "pack_half2x16" Glsl(Std::PackHalf2x16),
        }
        (v: vec4) -> u32; {
            /// Clamps from 0 to 1 and rounds to 8 bits each.
            "pack_unorm4x8" Glsl(Std::PackUnorm4x8),
            /// Clamps from -1 to 1 and rounds to 8 bits each.
            "pack_snorm4x8" Glsl(Std::PackSnorm4x8),
        }
        (bits: u32) -> vec2; {
            /// Undoes `pack_unorm2x16`.
            "unpack_unorm2x16" Glsl(Std::UnpackUnorm2x16),
            /// Undoes `pack_snorm2x16`.
            "unpack_snorm2x16" Glsl(Std::UnpackSnorm2x16),
            /// Undoes `pack_half2x16`.
            "unpack_half2x16" Glsl(Std::UnpackHalf2x16),
        }
        (bits: u32) -> vec4; {
            /// Undoes `pack_unorm4x8`.
            "unpack_unorm4x8" Glsl(Std::UnpackUnorm4x8),
            /// Undoes `pack_snorm4x8`.
            "unpack_snorm4x8" Glsl(Std::UnpackSnorm4x8),
        }
        (v: T) -> Regrouped(16) where I8 | U8 | VEC2; {
            /// Joins the components.
            "pack16" Core(Ir::Bitcast),
        }
        (v: T) -> Regrouped(32) where I8 | U8 | VEC4;
        (v: T) -> Regrouped(32) where I16 | U16 | VEC2; {
            /// Joins the components.
            "pack32" Core(Ir::Bitcast),
        }
        (v: T) -> Regrouped(64) where I16 | U16 | VEC4;
        (v: T) -> Regrouped(64) where I32 | U32 | VEC2; {
            /// Joins the components.
            "pack64" Core(Ir::Bitcast),
        }
        (bits: T) -> Regrouped(8) where I16 | U16 | I32 | U32 | SCALAR; {
            /// Splits into bytes.
            "unpack8" Core(Ir::Bitcast),
        }
        (bits: T) -> Regrouped(16) where I32 | U32 | I64 | U64 | SCALAR; {
            /// Splits into 16-bit parts.
            "unpack16" Core(Ir::Bitcast),
        }
        (bits: T) -> Regrouped(32) where I64 | U64 | SCALAR; {
            /// Splits into halves.
            "unpack32" Core(Ir::Bitcast),
        }
        (v: uvec2) -> f64; {
            /// Joins the components.
            "pack_double2x32" Core(Ir::Bitcast),
        }
        (bits: f64) -> uvec2; {
            /// Undoes `pack_double2x32`.
            "unpack_double2x32" Core(Ir::Bitcast),
        }
        (v: f16vec2) -> u32; {
            /// Joins the components.
            "pack_float2x16" Core(Ir::Bitcast),
        }
        (bits: u32) -> f16vec2; {
            /// Undoes `pack_float2x16`.
            "unpack_float2x16" Core(Ir::Bitcast),
        }
        (v: i16vec2) -> i32; {
            /// Joins the components.
            "pack_int2x16" Core(Ir::Bitcast),
        }
        (bits: i32) -> i16vec2; {
            /// Undoes `pack_int2x16`.
            "unpack_int2x16" Core(Ir::Bitcast),
        }
        (v: u16vec2) -> u32; {
            /// Joins the components.
            "pack_uint2x16" Core(Ir::Bitcast),
        }
        (bits: u32) -> u16vec2; {
            /// Undoes `pack_uint2x16`.
            "unpack_uint2x16" Core(Ir::Bitcast),
        }
        (v: i16vec4) -> i64; {
            /// Joins the components.
            "pack_int4x16" Core(Ir::Bitcast),
        }
        (bits: i64) -> i16vec4; {
            /// Undoes `pack_int4x16`.
            "unpack_int4x16" Core(Ir::Bitcast),
        }
        (v: u16vec4) -> u64; {
            /// Joins the components.
            "pack_uint4x16" Core(Ir::Bitcast),
        }
        (bits: u64) -> u16vec4; {
            /// Undoes `pack_uint4x16`.
            "unpack_uint4x16" Core(Ir::Bitcast),
        }
        (v: ivec2) -> i64; {
            /// Joins the components.
            "pack_int2x32" Core(Ir::Bitcast),
        }
        (bits: i64) -> ivec2; {
            /// Undoes `pack_int2x32`.
            "unpack_int2x32" Core(Ir::Bitcast),
        }
        (v: uvec2) -> u64; {
            /// Joins the components.
            "pack_uint2x32" Core(Ir::Bitcast),
        }
        (bits: u64) -> uvec2; {
            /// Undoes `pack_uint2x32`.
            "unpack_uint2x32" Core(Ir::Bitcast),
        }
    }
}
