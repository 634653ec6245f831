//! Every test that uses the harness. A module adds its tests by listing them here.

mod docs;
mod errors;
mod random;
mod shaders;

fn main() -> std::process::ExitCode {
    let modules = [shaders::trials(), errors::trials(), docs::trials(), random::trials()];
    fgt_tests::main(modules.into_iter().flatten().collect())
}
