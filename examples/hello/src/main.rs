//! The two ways to compile shaders inside `cargo build`. Each gives the `&[u32]` that Vulkan takes.

// The macro compiles a shader where it stands.
const TINT: &[u32] = fgt_macro::fgt_shader! {
    fragment_shader {
        uniform tint binding(0) : vec4
        out color location(0) : vec4
        color = tint
    }
};

// build.rs compiles the folder shaders/, and this makes it the module `shaders`.
fgt_macro::include_shaders!();

fn main() {
    describe("inline fragment shader", TINT);
    describe("shaders/mesh.fgt, vertex", shaders::mesh::VERTEX);
    describe("shaders/mesh.fgt, fragment", shaders::mesh::FRAGMENT);
}

fn describe(name: &str, words: &[u32]) {
    let [_, major, minor, _] = words[1].to_be_bytes();
    println!("{name}: {} bytes of SPIR-V {major}.{minor}", size_of_val(words));
}
