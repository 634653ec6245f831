//! Every test that uses the harness. A module adds its tests by listing them here.

mod builder;
mod builtins;
mod corpus;
mod declarations;
mod derivatives;
mod docs;
mod errors;
mod examples;
mod glsl;
mod glsl_out;
mod harness;
mod hlsl;
mod ir_text;
mod layers;
mod layouts;
mod long_inputs;
mod passes;
mod random;
mod reflection;
mod shaders;
mod spirv_in;
mod spirv_limits;
mod truncated;
mod uniformity;

fn main() -> std::process::ExitCode {
    let modules = [
        builder::trials(),
        builtins::trials(),
        corpus::trials(),
        derivatives::trials(),
        docs::trials(),
        layers::trials(),
        ir_text::trials(),
        layouts::trials(),
        reflection::trials(),
        errors::trials(),
        declarations::trials(),
        truncated::trials(),
        uniformity::trials(),
        examples::trials(),
        glsl::trials(),
        glsl_out::trials(),
        harness::trials(),
        hlsl::trials(),
        long_inputs::trials(),
        passes::trials(),
        random::trials(),
        shaders::trials(),
        spirv_in::trials(),
        spirv_limits::trials(),
    ];
    fgt_tests::main(modules.into_iter().flatten().collect())
}
