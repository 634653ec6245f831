//! What the user likely meant by a call that cannot be used.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, Error, ErrorKind};
use fgt_core::FileName;
use fgt_core::host::nearest;

use crate::console::Stop;

/// Replaces clap's guess, which goes by spelling alone, where we have a better one.
pub fn improve(mut error: Error, arguments: &[OsString]) -> Error {
    let text = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let is_render = arguments.get(1).is_some_and(|name| name == "render");
    let tip = match error.kind() {
        ErrorKind::InvalidSubcommand => match text(ContextKind::InvalidSubcommand).as_str() {
            "compile" => "`fgt build` compiles shaders".to_owned(),
            "run" | "draw" | "preview" => "`fgt render` runs a shader".to_owned(),
            "validate" | "lint" => "`fgt check` reports errors".to_owned(),
            path if FileName::of(path.as_ref()).is_some() => {
                format!("to compile it, write `fgt build {path}`")
            }
            _ => return error,
        },
        ErrorKind::InvalidValue => match text(ContextKind::InvalidValue).as_str() {
            "glsl" => "`fgt glsl` writes GLSL".to_owned(),
            _ => return error,
        },
        ErrorKind::UnknownArgument => match text(ContextKind::InvalidArg).as_str() {
            "--release" => "shaders are optimised unless `-O0` is given".to_owned(),
            "-V" => "SPIR-V for Vulkan is the default, so leave it out".to_owned(),
            flag if flag.starts_with("--dependenc")
                && arguments.iter().any(|it| it == "preprocess") =>
            {
                "`-E` writes no Make rules: get them from a second call, with `-M`".to_owned()
            }
            _ if !is_render => return error,
            "--width" | "--height" => "write `--size 640x480`".to_owned(),
            path if path.ends_with(".png") => format!("write `-o {path}`"),
            flag if is_misspelled(flag, &text(ContextKind::SuggestedArg)) => return error,
            _ => "values go as `--set time=1.5` or `--set center=1,2`, with no spaces".to_owned(),
        },
        _ => return error,
    };
    for guess in [
        ContextKind::SuggestedSubcommand,
        ContextKind::SuggestedArg,
        ContextKind::SuggestedValue,
        ContextKind::Usage,
    ] {
        error.remove(guess);
    }
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}

fn is_misspelled(flag: &str, guess: &str) -> bool {
    nearest(flag, &mut [guess].into_iter()).is_some()
}

/// The error for an input that cannot be read, with a neighbour whose name is nearly its own.
pub fn cannot_read(path: &Path, reason: &std::io::Error) -> Stop {
    let mut text = format!("cannot read `{}`: {reason}", path.display());
    if reason.kind() == std::io::ErrorKind::NotFound
        && let Some(meant) = neighbour(path)
    {
        text += &format!("\nDid you mean `{}`?", path.with_file_name(meant).display());
    }
    Stop::WrongCall(text)
}

fn neighbour(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_str()?;
    let entries = std::fs::read_dir(Path::new(".").join(path.parent()?)).ok()?.flatten();
    let mut names: Vec<String> = entries
        .filter(|entry| FileName::of(&entry.path()).is_some() || entry.path().is_dir())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    let mut names = names.iter().map(String::as_str);
    let lacks_extension =
        names.clone().find(|it| it.rsplit_once('.').is_some_and(|it| it.0 == name));
    lacks_extension.or_else(|| nearest(name, &mut names)).map(str::to_owned)
}
