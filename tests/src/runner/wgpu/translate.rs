//! Takes a module through naga as wgpu does, and then through each of naga's writers, which stand
//! for the platforms that the tests cannot run on.

use naga::back::{glsl, hlsl, msl, pipeline_constants, wgsl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::{Module, Result};

fn validate(module: &naga::Module) -> Result<ModuleInfo> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    Ok(validator.validate(module).map_err(|error| format!("naga's validator: {error:?}"))?)
}

/// With `flips`, a vertex shader negates y, so that row 0 is at y = -1 as on the other runners.
pub fn parse(module: &Module, flips: bool) -> Result<naga::Module> {
    let options = naga::front::spv::Options {
        adjust_coordinate_space: flips,
        strict_capabilities: true,
        block_ctx_dump_prefix: None,
    };
    let parser = naga::front::spv::Frontend::new(module.words.iter().copied(), &options);
    Ok(parser.parse().map_err(|error| format!("naga's parser: {error:?}"))?)
}

/// The module as a browser gets it: written as WGSL, and read again.
pub fn through_wgsl(module: &naga::Module) -> Result<naga::Module> {
    let text = wgsl::write_string(module, &validate(module)?, wgsl::WriterFlags::empty())
        .map_err(|error| format!("naga's WGSL writer: {error}"))?;
    let read = naga::front::wgsl::parse_str(&text).map_err(|error| error.emit_to_string(&text))?;
    validate(&read).map_err(|error| format!("{error}\n{text}"))?;
    Ok(read)
}

/// Has naga write MSL, HLSL and GLSL. A language may lack a feature that wgpu makes optional.
pub fn write_all(module: &naga::Module) -> Result {
    let info = validate(module)?;
    let (module, info) =
        pipeline_constants::process_overrides(module, &info, None, &Default::default())
            .map_err(|error| format!("naga's specialization: {error:?}"))?;
    let entry = &module.entry_points[0];

    let options = msl::Options { lang_version: (3, 1), ..Default::default() };
    if module.types.iter().all(|(_, ty)| ty.inner.scalar() != Some(naga::Scalar::F64)) {
        let written = msl::write_string(&module, &info, &options, &Default::default());
        written.map_err(|error| format!("naga's MSL writer: {error}"))?;
    }

    let (mut text, pipeline) = (String::new(), Default::default());
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V6_6,
        immediates_target: Some(Default::default()),
        ..Default::default()
    };
    let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None);
    written.map_err(|error| format!("naga's HLSL writer: {error}"))?;

    if module.types.iter().any(|(_, ty)| matches!(ty.inner, naga::TypeInner::BindingArray { .. })) {
        return Ok(());
    }
    let options = glsl::Options { version: glsl::Version::Desktop(460), ..Default::default() };
    let pipeline = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let writer =
        glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default());
    match writer.and_then(|mut writer| writer.write()) {
        Ok(_)
        | Err(
            glsl::Error::MissingFeatures(..)
            | glsl::Error::UnsupportedScalar(_)
            | glsl::Error::ImageMultipleSamplers,
        ) => Ok(()),
        Err(error) => Err(format!("naga's GLSL writer: {error}").into()),
    }
}
