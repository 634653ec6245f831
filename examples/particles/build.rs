fn main() {
    fgt_build::Build::new().dir("shaders").target(fgt_build::Target::Wgpu).compile();
}
