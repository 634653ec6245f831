//! glslc's flags, as those of `fgt`, so that a build system changes only the name of the command.

use std::ffi::OsString;

/// For `--help`.
pub const HELP: &str = "\
It also takes glslc's -c, -O, -Os, -g, -S, -x, -Werror, -MD, -MF, -MT, --target-env,
--target-spv, -fshader-stage and -fentry-point.";

/// The command line, with each of glslc's flags replaced by ours.
pub fn translate(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut arguments, mut ours) = (arguments.peekable(), Vec::<OsString>::new());
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().unwrap_or_default();
        let (flag, value) = text.split_once('=').unwrap_or((text, ""));
        let mut value = || match value {
            "" => arguments.next().unwrap_or_default().to_string_lossy().into_owned(),
            _ => value.to_owned(),
        };
        ours.push(match flag {
            "--" => return ours.into_iter().chain([argument]).chain(arguments).collect(),
            // Each file is always its own module, and open numbers are always assigned.
            "-c" | "-fauto-bind-uniforms" | "-fauto-map-locations" => continue,
            // Warnings are always shown.
            "-w" => continue,
            "--target-env" => match value().as_str() {
                "vulkan" => "--target=vulkan1.0".into(),
                "opengl" => "--target=opengl4.5".into(),
                name => format!("--target={name}").into(),
            },
            "--target-spv" => format!("--spirv={}", value().trim_start_matches("spv")).into(),
            "-fshader-stage" => match value().as_str() {
                "tesscontrol" => "--force-stage=tesc".into(),
                "tesseval" => "--force-stage=tese".into(),
                name => format!("--force-stage={name}").into(),
            },
            "-fentry-point" => format!("--entry={}", value()).into(),
            "-O" if arguments.peek().is_some_and(|next| next == "0" || next == "1") => argument,
            "-O" | "-Os" => "-O1".into(),
            // Build systems repeat it.
            "-g" if ours.iter().any(|it| it == "--debug=full") => continue,
            "-g" => "--debug=full".into(),
            "-S" => "--emit=asm".into(),
            "-x" => "--lang".into(),
            "-Werror" => "--deny-warnings".into(),
            "-MD" => "--dependencies".into(),
            "-MF" => "--dependency-file".into(),
            "-MT" => "--dependency-target".into(),
            _ => argument,
        });
    }
    ours
}
