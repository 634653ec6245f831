//! The `spirv_val` option: Khronos' validator as a second opinion.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use super::Shader;
use crate::base::diagnostic::Fallible;
use crate::config::{Options, Target};
use crate::error;
use crate::ir::Module;
use crate::types::Layout;

pub fn run(shader: &Shader, module: &Module, options: &Options) -> Fallible<()> {
    let target = if options.target == Target::Wgpu { Target::Vulkan12 } else { options.target };
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", target.name(), "-"]);
    // The validator is told of the layouts that the shader asks the device for.
    let types = &module.types;
    let layouts =
        (0..types.index_bound()).filter_map(|index| types.as_struct(types.at(index))?.layout);
    if layouts.into_iter().any(|layout| layout == Layout::Scalar) {
        command.arg("--scalar-block-layout");
    }
    command.arg("--uniform-buffer-standard-layout");
    if options.relaxed_offsets || types.relaxed_offsets {
        command.arg("--relax-block-layout");
    }
    match pipe(&mut command, &shader.to_bytes()) {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => Err(error!(RejectedByValidator, shader.span, "spirv-val rejects this stage")
            .note(String::from_utf8_lossy(&output.stderr).trim_end())
            .help("fgt should have refused the shader or compiled it right; please report this")),
        Err(cause) => Err(error!(
            RejectedByValidator,
            shader.span, "cannot run spirv-val: {cause}"
        )
        .help(
            "install SPIRV-Tools and put `spirv-val` on PATH, or turn the option `spirv_val` off",
        )),
    }
}

fn pipe(command: &mut Command, input: &[u8]) -> std::io::Result<Output> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    // If it stops reading early, its exit status says why.
    let _ = child.stdin.take().map(|mut stdin| stdin.write_all(input));
    child.wait_with_output()
}
