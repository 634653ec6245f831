use fgt_build::{Build, Target};

fn main() {
    Build::new().dir("shaders").target(Target::OpenGl45).compile();
}
