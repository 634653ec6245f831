fn main() {
    fgt_build::compile_dir("shaders");
}
