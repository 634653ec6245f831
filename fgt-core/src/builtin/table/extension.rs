//! The functions of GLSL's extensions that `.fgt` lacks. Each has its name in GLSL, except those with
//! an underscore, which stand for what GLSL writes as an operator or a constructor.
//!
//! For a row with `Extension`, the slots only say which operands are places and constants.

use super::words::*;

sections! {
    /// Clocks and interlocks
    Writes ALL ShaderClockKHR {
        () -> u64;
        {
            /// The subgroup's clock.
            "clockARB" Extension(Op::ReadClockKHR),
            /// The device's clock.
            "clockRealtimeEXT" Extension(Op::ReadClockKHR),
        }
        () -> uvec2;
        {
            /// The subgroup's clock, with the low half first.
            "clock2x32ARB" Extension(Op::ReadClockKHR),
            /// The device's clock, with the low half first.
            "clockRealtime2x32EXT" Extension(Op::ReadClockKHR),
        }
    }
    Writes FRAGMENT Shader {
        () -> void;
        {
            /// Begins the code that overlapping fragments run one at a time.
            "beginInvocationInterlockARB" Spirv(Op::BeginInvocationInterlockEXT),
            /// Ends it.
            "endInvocationInterlockARB" Spirv(Op::EndInvocationInterlockEXT),
        }
    }

    /// Subgroups
    Convergent ALL QuadControlKHR {
        (x: bool) -> bool;
        {
            /// Whether `x` is true in all of the quad.
            "subgroupQuadAll" Spirv(Op::GroupNonUniformQuadAllKHR),
            /// Whether `x` is true in some of the quad.
            "subgroupQuadAny" Spirv(Op::GroupNonUniformQuadAnyKHR),
        }
    }
    Convergent ALL GroupNonUniformRotateKHR {
        (x: T, delta: u32) -> T where NUMBER | BOOL | ANY;
        {
            /// The `x` of the invocation `delta` after this one, wrapping around.
            "subgroupRotate" Subgroup(Op::GroupNonUniformRotateKHR),
        }
        (x: T, delta: u32, size: Cluster) -> T where NUMBER | BOOL | ANY;
        {
            /// The same within each run of `size` invocations.
            "subgroupClusteredRotate" Subgroup(Op::GroupNonUniformRotateKHR),
        }
    }

    /// Rays
    Writes TRACING RayTracingMotionBlurNV {
        (scene: Scene, flags: u32, mask: u32, record_offset: u32, record_stride: u32, miss: u32,
            origin: vec3, t_min: f32, direction: vec3, t_max: f32, time: f32, payload: Payload) -> void;
        {
            /// Traces a ray at a moment in time.
            "traceRayMotionNV" Spirv(Op::TraceRayMotionNV),
        }
    }
    Reads ALL RayTracingClusterAccelerationStructureNV {
        (query: Query, committed: Committed) -> i32;
        {
            /// The cluster that was hit, or -1.
            "rayQueryGetIntersectionClusterIdNV" Spirv(Op::RayQueryGetIntersectionClusterIdNV),
        }
    }
    Pure ALL Shader {
        (address: T) -> Scene;
        {
            /// The acceleration structure at a `u64` or `uvec2`.
            "acceleration_structure" Extension(Op::ConvertUToAccelerationStructureKHR),
        }
    }

    /// Image processing
    Pure ALL TextureSampleWeightedQCOM {
        (s: T, at: T, weights: T) -> vec4;
        {
            /// The texels around `at`, weighted by those of an array texture.
            "textureWeightedQCOM" Extension(Op::ImageSampleWeightedQCOM),
        }
    }
    Pure ALL TextureBoxFilterQCOM {
        (s: T, at: T, size: T) -> vec4;
        {
            /// The mean of the texels in a box.
            "textureBoxFilterQCOM" Extension(Op::ImageBoxFilterQCOM),
        }
    }
    Pure ALL TextureBlockMatchQCOM {
        (target: T, at: T, reference: T, from: T, size: T) -> vec4;
        {
            /// The sum of the absolute differences of two blocks.
            "textureBlockMatchSADQCOM" Extension(Op::ImageBlockMatchSADQCOM),
            /// The sum of their squared differences.
            "textureBlockMatchSSDQCOM" Extension(Op::ImageBlockMatchSSDQCOM),
        }
    }

    /// Integer dot products
    Pure ALL DotProduct {
        (x: T, y: T) -> T;
        {
            /// Of vectors of one width, of which `x` is signed if either is.
            "dotEXT" Extension(Op::SDot),
            /// Of the four bytes in each of two words.
            "dotPacked4x8EXT" Extension(Op::UDot),
        }
        (x: T, y: T, sum: T) -> T;
        {
            /// `dotEXT` plus `sum`, saturated.
            "dotAccSatEXT" Extension(Op::SDotAccSat),
            /// `dotPacked4x8EXT` plus `sum`, saturated.
            "dotPacked4x8AccSatEXT" Extension(Op::UDotAccSat),
        }
    }

    /// Cooperative matrices
    Reads ALL CooperativeMatrixKHR {
        (first: Place, layout: Component, stride: T) -> T;
        {
            /// Reads a matrix from an element of an array on, by rows (0) or by columns (1).
            "coopMatLoad" Extension(Op::CooperativeMatrixLoadKHR),
        }
    }
    Writes ALL CooperativeMatrixKHR {
        (first: Place, matrix: T, layout: Component, stride: T) -> void;
        {
            /// Writes one.
            "coopMatStore" Extension(Op::CooperativeMatrixStoreKHR),
        }
    }
    Convergent ALL CooperativeMatrixKHR {
        (a: T, b: T, c: T, flags: Stream) -> T;
        {
            /// `a * b + c`. It saturates if `flags` is 16.
            "coopMatMulAdd" Extension(Op::CooperativeMatrixMulAddKHR),
        }
        (x: T) -> T;
        {
            /// A scalar in every component, or a matrix with each component converted.
            "cooperative_construct" Extension(Op::CompositeConstruct),
            /// How many components this invocation holds.
            "cooperative_length" Extension(Op::CooperativeMatrixLengthKHR),
            /// Each component negated.
            "cooperative_negate" Extension(Op::FNegate),
        }
        (x: T, y: T) -> T;
        {
            /// Component by component, as are the next three.
            "cooperative_add" Extension(Op::FAdd),
            /// The difference.
            "cooperative_subtract" Extension(Op::FSub),
            /// The product.
            "cooperative_multiply" Extension(Op::FMul),
            /// The quotient.
            "cooperative_divide" Extension(Op::FDiv),
            /// A matrix times a scalar.
            "cooperative_scale" Extension(Op::MatrixTimesScalar),
        }
    }
}
