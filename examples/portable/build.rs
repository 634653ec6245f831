use fgt_build::{Build, GlslVersion};

fn main() {
    Build::new().dir("shaders").glsl_only(GlslVersion::V330).compile();
}
