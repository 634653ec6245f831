//! The corpus runner agrees with glslang on our own GLSL, and catches each kind of planted difference.

use std::path::Path;
use std::process::Command;

use fgt_core::{Stage, Target};
use fgt_tests::{Data, Result, Shaderc, Trial, root, trial};

const VERTEX: &str = "#version 450
layout(location = 0) in vec3 position;
layout(location = 1) out Out { vec2 uv; flat int id; } o;
layout(binding = 0) uniform U { float scale; mat3 turn; };
void main() { o.uv = position.xy; o.id = 7; gl_Position = vec4(turn * position, scale); }";
const FRAGMENT: &str = "#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform sampler2D image;
void main() { if (uv.x > 0.99) discard; color = texture(image, uv.xy); }";
const COMPUTE: &str = "#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer B { float first; vec4 data[]; };
layout(binding = 1, rgba8) uniform image2D image;
void main() {
    data[gl_GlobalInvocationID.x].y += first;
    imageStore(image, ivec2(gl_GlobalInvocationID), vec4(0.25));
}";

/// Two specialization constants have the id 0, each with its own default.
const SHARED_ID: &str = "#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint COUNT = 4;
layout(binding = 0) buffer B { uint data[]; };
void main() { data[gl_LocalInvocationIndex] = COUNT + gl_WorkGroupSize.x; }";

/// The source, what the reference has in place of a part of it, and the verdict.
const PLANTED: [(Stage, &str, &str, &str, &str); 13] = [
    (Stage::Vertex, VERTEX, "", "", "same values"),
    (Stage::Vertex, VERTEX, "turn * position", "position * turn", "other values"),
    (Stage::Vertex, VERTEX, "= 7", "= 8", "other values"),
    (Stage::Vertex, VERTEX, "location = 1", "location = 2", "other interface"),
    (Stage::Vertex, VERTEX, "mat3", "layout(row_major) mat3", "other interface"),
    (Stage::Fragment, FRAGMENT, "", "", "same values"),
    (Stage::Fragment, FRAGMENT, "uv.xy", "uv.yx", "other values"),
    (Stage::Fragment, FRAGMENT, "binding = 1", "binding = 2", "other interface"),
    (Stage::Compute, COMPUTE, "+=", "-=", "other values"),
    (Stage::Compute, COMPUTE, "0.25", "0.27", "other values"),
    (Stage::Compute, COMPUTE, "size_x = 4", "size_x = 2", "other interface"),
    (Stage::Compute, SHARED_ID, "", "", "same values"),
    (Stage::Compute, SHARED_ID, "COUNT = 4", "COUNT = 5", "other interface"),
];

/// The exit status and the output.
fn run(flags: &[&str], folder: &Path) -> Result<(Option<i32>, String)> {
    let output = Command::new(env!("CARGO_BIN_EXE_fgt-corpus")).args(flags).arg(folder).output()?;
    Ok((output.status.code(), String::from_utf8([output.stdout, output.stderr].concat())?))
}

pub fn trials() -> Vec<Trial> {
    let agrees = trial("corpus::agrees_with_glslang", || {
        Shaderc::new(Target::Vulkan13, false)?;
        let (status, text) = run(&[], &root().join("tests/corpus/shaders"))?;
        assert_eq!(status, Some(0), "{text}");
        assert!(text.lines().last().is_some_and(|line| line.ends_with(" same values")), "{text}");
        Ok(())
    });
    let catches = trial("corpus::catches_planted_differences", || {
        let (shaderc, folder) = (Shaderc::new(Target::Vulkan13, false)?, tempfile::tempdir()?);
        for (number, (stage, source, old, new, _)) in PLANTED.into_iter().enumerate() {
            let path = folder.path().join(format!("{number:02}.{}", stage.extension()));
            let reference = shaderc.compile(source.replace(old, new).as_bytes(), &path, stage)?;
            std::fs::write(path.with_added_extension("spv"), Data::from(reference).bytes)?;
            std::fs::write(path, source)?;
        }
        let (status, text) = run(&["--pair", "beside", "--all"], folder.path())?;
        let verdicts = text.lines().filter_map(|line| line.split(": ").nth(1));
        assert_eq!(verdicts.collect::<Vec<_>>(), PLANTED.map(|row| row.4), "{text}");
        assert_eq!(status, Some(1));
        Ok(())
    });
    vec![agrees, catches]
}
