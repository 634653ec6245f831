//! Compiles a formula through `fgt_core::ir::Builder` and evaluates it on the GPU:
//! `cargo run -p formula "max(x, 2) * (x - 1)"`.

mod language;

use fgt_core::Options;
use fgt_core::ir::Builder;
use headless::ash::vk;
use headless::vulkan::{Descriptor, Gpu};

const INPUTS: [f32; 5] = [0.0, 1.0, 2.0, 3.0, 4.0];

fn main() -> headless::Result {
    let formula = std::env::args().nth(1).unwrap_or("max(x, 2) * (x - 1)".into());
    let mut builder = Builder::new();
    language::build(&mut builder, &formula).map_err(|error| builder.failure(error))?;
    let compiled = builder.emit_spirv(&Options::default())?;

    let gpu = Gpu::open()?;
    let scope = unsafe { gpu.scope() };
    let binding = vk::DescriptorSetLayoutBinding::default()
        .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
        .descriptor_count(1)
        .stage_flags(vk::ShaderStageFlags::COMPUTE);
    let layout = scope.layout(&[(0, binding)], &[])?;
    let data = scope.buffer(&headless::bytes(&INPUTS))?;
    scope.write(&layout, [0, 0, 0], Descriptor::Buffer(data.handle));
    let shader = scope.shader(vk::ShaderStageFlags::COMPUTE, &compiled.shaders[0].words)?;
    let pipeline = scope.compute_pipeline(&layout, shader)?;
    scope.submit(|commands| unsafe {
        scope.bind(commands, vk::PipelineBindPoint::COMPUTE, pipeline, &layout);
        gpu.device.cmd_dispatch(commands, INPUTS.len() as u32, 1, 1);
    })?;

    for (x, value) in INPUTS.iter().zip(scope.read_buffer(&data).as_chunks().0) {
        println!("f({x}) = {}", f32::from_ne_bytes(*value));
    }
    Ok(())
}
