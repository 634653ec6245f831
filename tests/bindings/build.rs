//! Builds the shaders with no options, with all of them, and for wgpu.

use fgt_build::{Build, Target};

fn main() {
    let build = Build::new().dir("shaders");
    build.compile();
    build.name("crates").bytemuck(true).glam(true).mint(true).compile();
    Build::new().name("web").file("blit.fgt").target(Target::Wgpu).compile();
}
