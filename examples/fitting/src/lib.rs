//! Runs the four stage blocks of a file under shaders/: `start` once, then `learn` and `update` for
//! each step, and `show` before and after. The picture has the target, the start and the result.

use fgt_core::{FileSystem, Options, Source};
use headless::ash::{ext, vk};
use headless::vulkan::{Descriptor, Gpu};

// As in shaders/lib/training.fgt.
const SIDE: u32 = 128;
const PARAMETERS: u32 = 512;
const BATCH: u32 = 256;
const WORKGROUP: u32 = 64;

pub fn train(name: &str, steps: u32) -> headless::Result {
    let gpu = Gpu::open()?;
    let mut options = Options::default();
    options.limits.float_atomics = gpu.require(ext::shader_atomic_float::NAME).is_ok().into();
    options.define.push(("STEPS".into(), steps.to_string()));
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
    let (path, files) = (format!("{name}.fgt"), FileSystem::new(&folder));
    let text = std::fs::read(folder.join(&path))?;
    let compiled = fgt_core::compile(Source::text(&path, &text).loader(&files), &options)?;

    let scope = unsafe { gpu.scope() };
    let words = [PARAMETERS, PARAMETERS, 4 * PARAMETERS, BATCH, 3 * SIDE * SIDE];
    let storage = vk::DescriptorSetLayoutBinding::default()
        .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
        .descriptor_count(1)
        .stage_flags(vk::ShaderStageFlags::COMPUTE);
    let layout = scope.layout(&[0, 1, 2, 3, 4].map(|at| (0, storage.binding(at))), &[])?;
    let mut buffers = Vec::new();
    for (binding, words) in (0..).zip(words) {
        let buffer = scope.buffer(&vec![0; 4 * words as usize])?;
        scope.write(&layout, [0, binding, 0], Descriptor::Buffer(buffer.handle));
        buffers.push(buffer);
    }
    let mut pipelines = std::collections::BTreeMap::new();
    for shader in &compiled.shaders {
        let module = scope.shader(vk::ShaderStageFlags::COMPUTE, &shader.words)?;
        pipelines.insert(shader.name.as_deref(), scope.compute_pipeline(&layout, module)?);
    }
    let run = |block: &str, invocations: u32| {
        scope.submit(|commands| unsafe {
            scope.bind(commands, vk::PipelineBindPoint::COMPUTE, pipelines[&Some(block)], &layout);
            gpu.device.cmd_dispatch(commands, invocations / WORKGROUP, 1, 1);
        })
    };

    run("start", PARAMETERS)?;
    run("show", SIDE * SIDE)?;
    for step in 0..=steps {
        run("learn", BATCH)?;
        run("update", PARAMETERS)?;
        if step % (steps / 5) == 0 {
            let losses = scope.read_buffer(&buffers[3]);
            let sum: f32 = losses.as_chunks().0.iter().map(|&loss| f32::from_ne_bytes(loss)).sum();
            println!("step {step}: loss {:.5}", sum / BATCH as f32);
        }
    }
    run("show", SIDE * SIDE)?;
    headless::save_png(&format!("{name}.png"), [3 * SIDE, SIDE], &scope.read_buffer(&buffers[4]))
}
