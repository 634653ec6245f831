//! Runs Khronos' tools from `PATH`.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use fgt_core::{Stage, Target};

use crate::{Missing, Module, Result};

/// Runs a tool, and gives what it printed. One that is not installed is a [`Missing`] error.
pub fn run(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(Missing(name).into()),
        output => output?,
    };
    let [out, errors] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
    if output.status.success() {
        Ok(out)
    } else {
        Err(format!("{name} failed:\n{out}{errors}").into())
    }
}

/// The words of a `.spv` file.
pub fn read_words(path: &Path) -> Result<Vec<u32>> {
    Ok(std::fs::read(path)?.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

/// The compute module that a tool writes.
pub fn written_by(tool: &mut Command) -> Result<Module> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().join("a.spv");
    run(tool.arg("-o").arg(&output))?;
    Ok(Module { stage: Stage::Compute, name: None, words: read_words(&output)?, glsl: None })
}

/// The module as spirv-dis prints it.
pub fn disassemble(module: &Module) -> Result<String> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, module.to_bytes())?;
    run(Command::new("spirv-dis").arg("--no-header").arg(file.path()))
}

/// Has spirv-val check, in one process, each of the modules that it has not passed already.
pub fn validate(modules: &[Module], target: Target, flags: &[String]) -> Result {
    static PASSED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
    static IS_RECENT: LazyLock<bool> = LazyLock::new(|| {
        let help = run(Command::new("spirv-val").arg("--help"));
        help.is_ok_and(|help| help.contains("directory") && help.contains("vulkan1.4"))
    });
    if !*IS_RECENT {
        return Err(Missing("spirv-val: it must know Vulkan 1.4 and take a folder".into()).into());
    }
    let environment = if target == Target::Wgpu { Target::Vulkan12 } else { target }.name();
    let key = |module: &Module| {
        let mut hasher = DefaultHasher::new();
        (&module.words, environment, flags).hash(&mut hasher);
        hasher.finish()
    };
    let is_new = |module: &&Module| !PASSED.lock().unwrap().contains(&key(module));
    let new: Vec<&Module> = modules.iter().filter(is_new).collect();
    if new.is_empty() {
        return Ok(());
    }
    let folder = tempfile::Builder::new().prefix("fgt-").tempdir()?;
    for (number, module) in new.iter().enumerate() {
        let (version, stage) = (module.words[1] >> 8 & 0xFF, module.stage.extension());
        let name = format!("{number}.spirv1.{version}.{stage}.spv");
        std::fs::write(folder.path().join(name), module.to_bytes())?;
    }
    let mut command = Command::new("spirv-val");
    if let Err(error) =
        run(command.args(["--target-env", environment]).args(flags).arg(folder.path()))
    {
        return Err(
            format!("{error}the modules for {target} are in {}", folder.keep().display()).into()
        );
    }
    PASSED.lock().unwrap().extend(new.into_iter().map(key));
    Ok(())
}
