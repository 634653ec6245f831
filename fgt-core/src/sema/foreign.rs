//! The names that other shading languages and Rust have, and what `.fgt` writes for them.

use crate::types::Type;

/// How `.fgt` writes a name from GLSL, HLSL or WGSL that differs by more than case and underscores.
pub fn respelled(name: &str) -> Option<String> {
    let plain = match name {
        "float" | "float32_t" => "f32",
        "int" | "int32_t" => "i32",
        "uint" | "uint32_t" | "usize" => "u32",
        "double" | "float64_t" => "f64",
        "half" | "float16_t" => "f16",
        "int64_t" => "i64",
        "uint64_t" => "u64",
        "accelerationStructureEXT" => "accelerationStructure",
        "rayQueryEXT" => "rayQuery",
        "lerp" => "mix",
        "powf" => "pow",
        "ln" => "log",
        "textureDimensions" => "texture_size",
        "textureLoad" => "texel_fetch",
        "textureStore" => "image_store",
        "workgroupBarrier" => "barrier",
        "frac" => "fract",
        "atan2" => "atan",
        "rsqrt" => "inversesqrt",
        "ddx" | "dpdx" => "dfdx",
        "ddy" | "dpdy" => "dfdy",
        _ => {
            let shaped = |prefix, suffix| name.strip_prefix(prefix)?.strip_suffix(suffix);
            let forms = [
                ("float", "", "vec"),
                ("int", "", "ivec"),
                ("uint", "", "uvec"),
                ("float", "", "mat"),
                ("vec", "f", "vec"),
                ("vec", "i", "ivec"),
                ("vec", "u", "uvec"),
                ("mat", "f", "mat"),
            ];
            for (prefix, suffix, ours) in forms {
                let Some(shape) = shaped(prefix, suffix) else { continue };
                let ours = format!("{ours}{shape}");
                if Type::from_name(&ours).is_some() {
                    return Some(ours);
                }
            }
            return None;
        }
    };
    Some(plain.to_owned())
}

/// What to write for a name that other languages have, and for which `.fgt` has no single word.
pub fn advice_on_name(name: &str) -> &'static str {
    match name.as_bytes() {
        b"gl_FragColor" | b"gl_frag_color" => {
            "declare an output and assign that: `out color location(0) : vec4`"
        }
        b"textureSample" | b"textureCube" | b"Sample" | b"sample" => {
            "write `texture(s, at)` for a `sampler2D`, or `texture(sampler2D(t, s), at)`"
        }
        b"textureSampleLevel" | b"SampleLevel" => "write `texture_lod(s, at, level)`",
        b"saturate" => "write `clamp(x, 0.0, 1.0)`",
        b"extend" => "write `vec4(v, 1.0)`",
        b"truncate" => "write a swizzle, such as `v.xyz`",
        b"mul" => "write `a * b`",
        b"arrayLength" => "write `array.len()`",
        b"PI" | b"M_PI" => "declare it: `const PI = 3.141592653589793`",
        b"iTime" | b"iResolution" => {
            "declare what the host supplies, as in `push_constant time : f32`"
        }
        b"location" | b"binding" => {
            "a modifier stands before the `:`, as in `in uv location(0) : vec2`"
        }
        _ => "",
    }
}
