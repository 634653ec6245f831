//! glslc's flags, as those of `fgt`, so that a build system changes only the name of the command.

use std::ffi::OsString;

/// For `--help`.
pub const HELP: &str = "\
It also takes glslc's -c, -O, -Os, -g, -S, -E, -x, -Werror, -M, -MM, -MD, -MF, -MT,
-std, -mfmt, --target-env, --target-spv, -fshader-stage and -fentry-point.";

/// Those of our flags that a later one of glslc's replaces. Their values follow a `=`.
const REPEATABLE: [&str; 9] = [
    "--target=",
    "--spirv=",
    "--force-stage=",
    "--entry=",
    "--debug=",
    "--deny-warnings",
    "--hlsl-16bit-types",
    "--dependencies-only",
    "--dependencies",
];

/// Whether the argument is that flag, with any value.
fn is_named(argument: &OsString, name: &str) -> bool {
    argument
        .to_str()
        .is_some_and(|text| text == name || name.ends_with('=') && text.starts_with(name))
}

/// The command line, with each of glslc's flags replaced by ours.
pub fn translate(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut arguments, mut ours) = (arguments.peekable(), Vec::<OsString>::new());
    let mut is_preprocessing = false;
    while let Some(argument) = arguments.next() {
        let text = argument.to_str().unwrap_or_default();
        let (flag, value) = text.split_once('=').unwrap_or((text, ""));
        let mut value = || match value {
            "" => arguments.next().unwrap_or_default().to_string_lossy().into_owned(),
            _ => value.to_owned(),
        };
        let own: OsString = match flag {
            "--" => {
                ours.extend([argument].into_iter().chain(arguments));
                break;
            }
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

            "-g" => "--debug=full".into(),
            "-S" => "--emit=asm".into(),
            "-E" => {
                is_preprocessing = true;
                continue;
            }
            "-M" | "-MM" => "--dependencies-only".into(),
            "-mfmt" => match value().as_str() {
                "bin" => "--emit=spv".into(),
                form => format!("--emit={form}").into(),
            },
            "-std" => {
                let value = value();
                let digits = value.find(|it: char| !it.is_ascii_digit()).unwrap_or(value.len());
                let (number, profile) = value.split_at(digits);
                format!("--define=__VERSION__={number} {profile}").trim_end().into()
            }
            "-fhlsl-16bit-types" => "--hlsl-16bit-types".into(),
            "-x" => "--lang".into(),
            "-xglsl" | "-xhlsl" => format!("--lang={}", &flag[2..]).into(),
            "-O" if arguments.peek().is_some_and(|next| next == "0" || next == "1") => "-O".into(),
            "-O" | "-Os" => "-O1".into(),
            "-Werror" => "--deny-warnings".into(),
            "-MD" => "--dependencies".into(),
            "-MF" => "--dependency-file".into(),
            "-MT" => "--dependency-target".into(),
            _ => {
                ours.push(argument);
                continue;
            }
        };
        // Build systems repeat flags, and the last one counts.
        if let Some(name) = REPEATABLE.iter().find(|name| is_named(&own, name)) {
            ours.retain(|earlier| !is_named(earlier, name));
        }
        ours.push(own);
    }
    // `-M` implies `-E`, and wins over it.
    if is_preprocessing
        && !ours.iter().any(|it| it == "--dependencies-only")
        && let Some(subcommand) = ours.iter_mut().find(|it| *it == "build")
    {
        *subcommand = "preprocess".into();
        ours.retain(|it| it != "--emit=asm");
    }
    ours
}
