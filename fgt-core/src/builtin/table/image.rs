//! Textures, storage images and subpass inputs.

use super::words::*;

const TEXELS: u64 = F32 | I32 | U32;
/// Combined samplers.
const COMBINED: u64 = SAMPLER | TEXELS;
/// Textures, with a sampler or without.
const EITHER: u64 = COMBINED | TEXTURE;
const WRITABLE: u64 = STORAGE | TEXELS | I64 | U64;

// A shape is followed by its arrayed, shadow and arrayed shadow forms.
const ALL_1D: u64 = D1 * 0b1111;
const ALL_2D: u64 = D2 * 0b1111;
const ALL_RECT: u64 = RECT * 0b101;
/// Without the arrayed shadow form, whose depth does not fit in its coordinate.
const CUBES: u64 = CUBE * 0b111;
const CUBE_ARRAY_SHADOW: u64 = CUBE << 3;
const COLOR_1D: u64 = D1 * 0b11;
const COLOR_2D: u64 = D2 * 0b11;
const COLOR_CUBE: u64 = CUBE * 0b11;

/// Mipmapped shapes that take an offset.
const FLAT: u64 = ALL_1D | ALL_2D | D3;
const MIPMAPPED: u64 = FLAT | CUBES;
const PROJECTIVE: u64 = ((D1 | D2) * 0b101) | D3;
const GATHER: u64 = COLOR_2D | RECT;
const GATHER_SHADOW: u64 = GATHER << 2;
const CUBE_SHADOW: u64 = COLOR_CUBE << 2;
/// No 1D image is sparse.
const SPARSE: u64 = ALL_2D | D3;
pub const SINGLE_SAMPLED: u64 = COLOR_1D | COLOR_2D | D3 | COLOR_CUBE | RECT | BUFFER;
const SUBPASS_MS: u64 = SUBPASS << 4;

const SAMPLE: crate::builtin::Lowering = Texture(Op::ImageSampleImplicitLod);

sections! {
    /// Sampling
    Convergent ALL Shader {
        (s: Image, at: Coordinate) -> Sampled where COMBINED | MIPMAPPED | ALL_RECT;
        (s: Image, at: Coordinate, bias: Bias) -> Sampled where COMBINED | MIPMAPPED;
        (s: Image, at: Coordinate, depth: Compare) -> Sampled where COMBINED | CUBE_ARRAY_SHADOW;
        (s: Image, at: Coordinate, depth: Compare, bias: Bias) -> Sampled where COMBINED | CUBE_ARRAY_SHADOW; {
            /// Samples at the level that the derivatives of `at` choose; outside the fragment stage, at level 0.
            "texture" SAMPLE,
        }
        (s: Image, at: Coordinate, offset: Offset) -> Sampled where COMBINED | FLAT | ALL_RECT;
        (s: Image, at: Coordinate, offset: Offset, bias: Bias) -> Sampled where COMBINED | FLAT; {
            /// `texture`, moved by whole texels.
            "texture_offset" SAMPLE,
        }
        (s: Image, at: Projected) -> Sampled where COMBINED | PROJECTIVE | ALL_RECT;
        (s: Image, at: Projected, bias: Bias) -> Sampled where COMBINED | PROJECTIVE; {
            /// `texture`, after dividing `at` by its last component.
            "texture_proj" SAMPLE,
        }
        (s: Image, at: Projected, offset: Offset) -> Sampled where COMBINED | PROJECTIVE | ALL_RECT;
        (s: Image, at: Projected, offset: Offset, bias: Bias) -> Sampled where COMBINED | PROJECTIVE; {
            /// `texture_proj`, moved by whole texels.
            "texture_proj_offset" SAMPLE,
        }
    }
    Pure ALL Shader {
        (s: Image, at: Coordinate, lod: Lod) -> Sampled where COMBINED | MIPMAPPED;
        (s: Image, at: Coordinate, depth: Compare, lod: Lod) -> Sampled where COMBINED | CUBE_ARRAY_SHADOW; {
            /// Samples at a given level.
            "texture_lod" SAMPLE,
        }
        (s: Image, at: Coordinate, lod: Lod, offset: Offset) -> Sampled where COMBINED | FLAT; {
            /// `texture_lod`, moved by whole texels.
            "texture_lod_offset" SAMPLE,
        }
        (s: Image, at: Projected, lod: Lod) -> Sampled where COMBINED | PROJECTIVE; {
            /// `texture_proj` at a given level.
            "texture_proj_lod" SAMPLE,
        }
        (s: Image, at: Projected, lod: Lod, offset: Offset) -> Sampled where COMBINED | PROJECTIVE; {
            /// `texture_proj_lod`, moved by whole texels.
            "texture_proj_lod_offset" SAMPLE,
        }
        (s: Image, at: Coordinate, dx: Gradient, dy: Gradient) -> Sampled where COMBINED | MIPMAPPED | ALL_RECT; {
            /// Samples at the level that the given derivatives choose.
            "texture_grad" SAMPLE,
        }
        (s: Image, at: Coordinate, dx: Gradient, dy: Gradient, offset: Offset) -> Sampled where COMBINED | FLAT | ALL_RECT; {
            /// `texture_grad`, moved by whole texels.
            "texture_grad_offset" SAMPLE,
        }
        (s: Image, at: Projected, dx: Gradient, dy: Gradient) -> Sampled where COMBINED | PROJECTIVE | ALL_RECT; {
            /// `texture_proj` with given derivatives, which are not divided.
            "texture_proj_grad" SAMPLE,
        }
        (s: Image, at: Projected, dx: Gradient, dy: Gradient, offset: Offset) -> Sampled where COMBINED | PROJECTIVE | ALL_RECT; {
            /// `texture_proj_grad`, moved by whole texels.
            "texture_proj_grad_offset" SAMPLE,
        }
    }
    Convergent FRAGMENT MinLod ARB {
        (s: Image, at: Coordinate, min_lod: Clamp) -> Sampled where COMBINED | MIPMAPPED;
        (s: Image, at: Coordinate, min_lod: Clamp, bias: Bias) -> Sampled where COMBINED | MIPMAPPED;
        (s: Image, at: Coordinate, depth: Compare, min_lod: Clamp) -> Sampled where COMBINED | CUBE_ARRAY_SHADOW; {
            /// `texture`, at no finer a level than `min_lod`.
            "texture_clamp" SAMPLE,
        }
        (s: Image, at: Coordinate, offset: Offset, min_lod: Clamp) -> Sampled where COMBINED | FLAT;
        (s: Image, at: Coordinate, offset: Offset, min_lod: Clamp, bias: Bias) -> Sampled where COMBINED | FLAT; {
            /// `texture_offset`, at no finer a level than `min_lod`.
            "texture_offset_clamp" SAMPLE,
        }
    }
    Pure ALL MinLod ARB {
        (s: Image, at: Coordinate, dx: Gradient, dy: Gradient, min_lod: Clamp) -> Sampled where COMBINED | MIPMAPPED; {
            /// `texture_grad`, at no finer a level than `min_lod`.
            "texture_grad_clamp" SAMPLE,
        }
        (s: Image, at: Coordinate, dx: Gradient, dy: Gradient, offset: Offset, min_lod: Clamp) -> Sampled where COMBINED | FLAT; {
            /// `texture_grad_offset`, at no finer a level than `min_lod`.
            "texture_grad_offset_clamp" SAMPLE,
        }
    }
    /// Fetching and gathering
    Pure ALL Shader {
        (t: Image, at: Address, level: Level) -> Texel where EITHER | COLOR_1D | COLOR_2D | D3;
        (t: Image, at: Address) -> Texel where EITHER | RECT | BUFFER;
        (t: Image, at: Address, sample: Sample) -> Texel where EITHER | MULTISAMPLED; {
            /// One texel, unfiltered.
            "texel_fetch" Texture(Op::ImageFetch),
        }
        (t: Image, at: Address, level: Level, offset: Offset) -> Texel where EITHER | COLOR_1D | COLOR_2D | D3;
        (t: Image, at: Address, offset: Offset) -> Texel where EITHER | RECT; {
            /// `texel_fetch`, moved by whole texels.
            "texel_fetch_offset" Texture(Op::ImageFetch),
        }
        (s: Image, at: Position) -> Texel where COMBINED | GATHER | COLOR_CUBE;
        (s: Image, at: Position, component: Component) -> Texel where COMBINED | GATHER | COLOR_CUBE;
        (s: Image, at: Position, depth: Compare) -> Texel where COMBINED | GATHER_SHADOW | CUBE_SHADOW; {
            /// One component of the four texels around `at` in level 0, in the order (0, 1), (1, 1), (1, 0), (0, 0).
            "texture_gather" Texture(Op::ImageGather),
        }
        (s: Image, at: Position, offset: AnyOffset) -> Texel where COMBINED | GATHER;
        (s: Image, at: Position, offset: AnyOffset, component: Component) -> Texel where COMBINED | GATHER;
        (s: Image, at: Position, depth: Compare, offset: AnyOffset) -> Texel where COMBINED | GATHER_SHADOW; {
            /// `texture_gather`, moved by whole texels.
            "texture_gather_offset" Texture(Op::ImageGather),
        }
    }
    Pure ALL ImageGatherExtended {
        (s: Image, at: Position, offsets: Offsets) -> Texel where COMBINED | GATHER;
        (s: Image, at: Position, offsets: Offsets, component: Component) -> Texel where COMBINED | GATHER;
        (s: Image, at: Position, depth: Compare, offsets: Offsets) -> Texel where COMBINED | GATHER_SHADOW; {
            /// The (0, 0) texel of a gather at each of four offsets.
            "texture_gather_offsets" Texture(Op::ImageGather),
        }
    }
    /// Storage images and subpass inputs
    Reads ALL Shader {
        (image: Image, at: Address) -> Texel where WRITABLE | SINGLE_SAMPLED;
        (image: Image, at: Address, sample: Sample) -> Texel where WRITABLE | MULTISAMPLED; {
            /// Reads a texel.
            "image_load" Texture(Op::ImageRead),
        }
    }
    Writes ALL Shader {
        (image: Image, at: Address, texel: Texel) -> void where WRITABLE | SINGLE_SAMPLED;
        (image: Image, at: Address, sample: Sample, texel: Texel) -> void where WRITABLE | MULTISAMPLED; {
            /// Writes a texel.
            "image_store" Texture(Op::ImageWrite),
        }
    }
    Reads FRAGMENT InputAttachment {
        (input: Image) -> Texel where TEXTURE | TEXELS | SUBPASS;
        (input: Image, sample: Sample) -> Texel where TEXTURE | TEXELS | SUBPASS_MS; {
            /// The attachment's texel at this fragment.
            "subpass_load" Texture(Op::ImageRead),
        }
    }
    /// Image queries
    Pure ALL ImageQuery {
        (t: Image, level: Level) -> Size where EITHER | MIPMAPPED | CUBE_ARRAY_SHADOW;
        (t: Image) -> Size where EITHER | ALL_RECT | BUFFER | MULTISAMPLED; {
            /// The size in texels, then the number of layers.
            "texture_size" Each(&[Texture(Op::ImageQuerySizeLod), Texture(Op::ImageQuerySize)]),
        }
        (t: Image) -> i32 where EITHER | MIPMAPPED | CUBE_ARRAY_SHADOW; {
            /// The number of levels.
            "texture_query_levels" Texture(Op::ImageQueryLevels),
        }
        (t: Image) -> i32 where EITHER | MULTISAMPLED; {
            /// The number of samples in a texel.
            "texture_samples" Texture(Op::ImageQuerySamples),
        }
        (image: Image) -> Size where WRITABLE | SINGLE_SAMPLED | MULTISAMPLED; {
            /// The size in texels, then the number of layers.
            "image_size" Texture(Op::ImageQuerySize),
        }
        (image: Image) -> i32 where WRITABLE | MULTISAMPLED; {
            /// The number of samples in a texel.
            "image_samples" Texture(Op::ImageQuerySamples),
        }
    }
    Convergent FRAGMENT ImageQuery {
        (s: Image, at: Unlayered) -> vec2 where COMBINED | MIPMAPPED | CUBE_ARRAY_SHADOW; {
            /// The level that `texture` would read, and the level of detail before it is clamped.
            "texture_query_lod" Texture(Op::ImageQueryLod),
        }
    }
    /// Sparse images
    Pure ALL SparseResidency ARB {
        (code: i32) -> bool; {
            /// Whether every texel was resident, given the code that another function here returned.
            "sparse_texels_resident" Spirv(Op::ImageSparseTexelsResident),
        }
        (s: Image, at: Coordinate, lod: Lod, texel: OutSampled) -> i32 where COMBINED | SPARSE | COLOR_CUBE; {
            /// `texture_lod`, with a residency code.
            "sparse_texture_lod" SAMPLE,
        }
        (s: Image, at: Coordinate, lod: Lod, offset: Offset, texel: OutSampled) -> i32 where COMBINED | SPARSE; {
            /// `texture_lod_offset`, with a residency code.
            "sparse_texture_lod_offset" SAMPLE,
        }
        (s: Image, at: Coordinate, dx: Gradient, dy: Gradient, texel: OutSampled) -> i32 where COMBINED | SPARSE | CUBES | ALL_RECT; {
            /// `texture_grad`, with a residency code.
            "sparse_texture_grad" SAMPLE,
        }
        (s: Image, at: Coordinate, dx: Gradient, dy: Gradient, offset: Offset, texel: OutSampled) -> i32 where COMBINED | SPARSE | ALL_RECT; {
            /// `texture_grad_offset`, with a residency code.
            "sparse_texture_grad_offset" SAMPLE,
        }
        (s: Image, at: Coordinate, dx: Gradient, dy: Gradient, min_lod: Clamp, texel: OutSampled) -> i32 where COMBINED | SPARSE | CUBES; {
            /// `texture_grad_clamp`, with a residency code.
            "sparse_texture_grad_clamp" SAMPLE,
        }
        (s: Image, at: Coordinate, dx: Gradient, dy: Gradient, offset: Offset, min_lod: Clamp, texel: OutSampled) -> i32 where COMBINED | SPARSE; {
            /// `texture_grad_offset_clamp`, with a residency code.
            "sparse_texture_grad_offset_clamp" SAMPLE,
        }
        (t: Image, at: Address, level: Level, texel: OutTexel) -> i32 where EITHER | COLOR_2D | D3;
        (t: Image, at: Address, texel: OutTexel) -> i32 where EITHER | RECT;
        (t: Image, at: Address, sample: Sample, texel: OutTexel) -> i32 where EITHER | MULTISAMPLED; {
            /// `texel_fetch`, with a residency code.
            "sparse_texel_fetch" Texture(Op::ImageFetch),
        }
        (t: Image, at: Address, level: Level, offset: Offset, texel: OutTexel) -> i32 where EITHER | COLOR_2D | D3;
        (t: Image, at: Address, offset: Offset, texel: OutTexel) -> i32 where EITHER | RECT; {
            /// `texel_fetch_offset`, with a residency code.
            "sparse_texel_fetch_offset" Texture(Op::ImageFetch),
        }
        (s: Image, at: Position, texel: OutTexel) -> i32 where COMBINED | GATHER | COLOR_CUBE;
        (s: Image, at: Position, texel: OutTexel, component: Component) -> i32 where COMBINED | GATHER | COLOR_CUBE;
        (s: Image, at: Position, depth: Compare, texel: OutTexel) -> i32 where COMBINED | GATHER_SHADOW | CUBE_SHADOW; {
            /// `texture_gather`, with a residency code.
            "sparse_texture_gather" Texture(Op::ImageGather),
        }
        (s: Image, at: Position, offset: AnyOffset, texel: OutTexel) -> i32 where COMBINED | GATHER;
        (s: Image, at: Position, offset: AnyOffset, texel: OutTexel, component: Component) -> i32 where COMBINED | GATHER;
        (s: Image, at: Position, depth: Compare, offset: AnyOffset, texel: OutTexel) -> i32 where COMBINED | GATHER_SHADOW; {
            /// `texture_gather_offset`, with a residency code.
            "sparse_texture_gather_offset" Texture(Op::ImageGather),
        }
        (s: Image, at: Position, offsets: Offsets, texel: OutTexel) -> i32 where COMBINED | GATHER;
        (s: Image, at: Position, offsets: Offsets, texel: OutTexel, component: Component) -> i32 where COMBINED | GATHER;
        (s: Image, at: Position, depth: Compare, offsets: Offsets, texel: OutTexel) -> i32 where COMBINED | GATHER_SHADOW; {
            /// `texture_gather_offsets`, with a residency code.
            "sparse_texture_gather_offsets" Texture(Op::ImageGather),
        }
    }
    Convergent ALL SparseResidency ARB {
        (s: Image, at: Coordinate, texel: OutSampled) -> i32 where COMBINED | SPARSE | CUBES | ALL_RECT;
        (s: Image, at: Coordinate, texel: OutSampled, bias: Bias) -> i32 where COMBINED | SPARSE | CUBES;
        (s: Image, at: Coordinate, depth: Compare, texel: OutSampled) -> i32 where COMBINED | CUBE_ARRAY_SHADOW; {
            /// `texture`, with a residency code.
            "sparse_texture" SAMPLE,
        }
        (s: Image, at: Coordinate, offset: Offset, texel: OutSampled) -> i32 where COMBINED | SPARSE | ALL_RECT;
        (s: Image, at: Coordinate, offset: Offset, texel: OutSampled, bias: Bias) -> i32 where COMBINED | SPARSE; {
            /// `texture_offset`, with a residency code.
            "sparse_texture_offset" SAMPLE,
        }
    }
    Convergent FRAGMENT SparseResidency ARB {
        (s: Image, at: Coordinate, min_lod: Clamp, texel: OutSampled) -> i32 where COMBINED | SPARSE | CUBES;
        (s: Image, at: Coordinate, min_lod: Clamp, texel: OutSampled, bias: Bias) -> i32 where COMBINED | SPARSE | CUBES;
        (s: Image, at: Coordinate, depth: Compare, min_lod: Clamp, texel: OutSampled) -> i32 where COMBINED | CUBE_ARRAY_SHADOW; {
            /// `texture_clamp`, with a residency code.
            "sparse_texture_clamp" SAMPLE,
        }
        (s: Image, at: Coordinate, offset: Offset, min_lod: Clamp, texel: OutSampled) -> i32 where COMBINED | SPARSE;
        (s: Image, at: Coordinate, offset: Offset, min_lod: Clamp, texel: OutSampled, bias: Bias) -> i32 where COMBINED | SPARSE; {
            /// `texture_offset_clamp`, with a residency code.
            "sparse_texture_offset_clamp" SAMPLE,
        }
    }
    Reads ALL SparseResidency ARB {
        (image: Image, at: Address, texel: OutTexel) -> i32 where WRITABLE | COLOR_2D | D3 | COLOR_CUBE | RECT;
        (image: Image, at: Address, sample: Sample, texel: OutTexel) -> i32 where WRITABLE | MULTISAMPLED; {
            /// `image_load`, with a residency code.
            "sparse_image_load" Texture(Op::ImageRead),
        }
    }
}
