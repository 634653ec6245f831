//! Builds the shaders by default, without bindings, with all of their options, and for wgpu.

use fgt_build::{Build, Target};

fn main() {
    let build = Build::new().dir("shaders");
    build.compile();
    build.clone().name("bare").bindings(false).compile();
    build.name("crates").bytemuck(true).glam(true).mint(true).compile();
    Build::new().name("web").file("blit.fgt").target(Target::Wgpu).compile();
}
