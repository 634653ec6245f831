//! A crate in a scratch folder. All share one target folder, so the compiler is built once.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fgt_core::{FileSystem, Options, Source};
use serde_json::Value;

/// The one project whose own folder holds the target folder, as most users' does.
pub const HOLDS_TARGET: &str = "holds_target";

pub struct Project {
    name: &'static str,
    pub root: PathBuf,
}

pub struct Run {
    pub succeeded: bool,
    /// Whether the project's own crate needed no work.
    pub was_fresh: bool,
    /// rustc's JSON, of the project's own crate.
    pub messages: Vec<Value>,
    pub out_dir: PathBuf,
    /// What the program printed.
    pub printed: Vec<String>,
    /// What Cargo printed.
    pub stderr: String,
}

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cargo projects").join(name)
}

pub fn shared_target() -> PathBuf {
    scratch(HOLDS_TARGET).join("target")
}

/// A compute shader that stores `value`.
pub fn storing(value: &str) -> String {
    format!(
        "buffer data binding(0) : [u32]\ncompute_shader workgroup_size(1) {{ data[0] = {value} }}\n"
    )
}

/// The same, after an import.
pub fn importing(path: &str, value: &str) -> String {
    format!("import \"{path}\"\n{}", storing(value))
}

impl Project {
    pub fn new(name: &'static str) -> Project {
        let project = Project { name, root: scratch(name) };
        for entry in fs::read_dir(&project.root).into_iter().flatten().flatten() {
            if entry.file_name() != "target" {
                project.remove(entry.path());
            }
        }
        project.write("Cargo.toml", project.manifest() + "[workspace]\n");
        // The workspace's versions are the ones that are here offline.
        project.write("Cargo.lock", fs::read(fgt_tests::root().join("Cargo.lock")).unwrap());
        project
    }

    /// A project with this Cargo feature of the macros and the build helper on.
    pub fn with_feature(name: &'static str, feature: &str) -> Project {
        let project = Project::new(name);
        let manifest =
            project.manifest().replace("\" }", &format!("\", features = [\"{feature}\"] }}"));
        project.write("Cargo.toml", manifest + "[workspace]\n");
        project
    }

    pub fn manifest(&self) -> String {
        let path = |name| format!("{name} = {{ path = {:?} }}", fgt_tests::root().join(name));
        let (name, macros, helper) = (self.name, path("fgt-macro"), path("fgt-build"));
        format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n\
             [dependencies]\n{macros}\n[build-dependencies]\n{helper}\n"
        )
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Project {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn remove(&self, path: impl AsRef<Path>) -> &Project {
        let path = self.root.join(path);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        self
    }

    pub fn script(&self, body: &str) -> &Project {
        self.write("build.rs", format!("use fgt_build::*;\nfn main() {{ {body}; }}\n"))
    }

    /// A program of these items that prints each of these modules on a line.
    pub fn printing(&self, items: &str, modules: &[&str]) -> &Project {
        let prints = modules.iter().map(|words| format!("println!(\"{{:?}}\", {words});"));
        self.write(
            "src/main.rs",
            format!("{items}\nfn main() {{ {} }}\n", prints.collect::<String>()),
        )
    }

    /// The line that [`Project::printing`] must print for the first module of a file as it is now.
    pub fn expected(&self, path: &str, options: &[(&str, &str)]) -> String {
        let mut all = Options::default();
        options.iter().for_each(|(name, value)| all.set(name, value).unwrap());
        let disk = FileSystem::new(&self.root);
        format!(
            "{:?}",
            fgt_core::compile(Source::file(path).loader(&disk), &all).unwrap().shaders[0].words
        )
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(&self.root).arg("--offline").args(arguments);
        command.env("CARGO_TARGET_DIR", shared_target());
        command.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_TERM_COLOR", "never");
        // Flags for the workspace, such as `-D warnings`, are not for these crates.
        command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        command
    }

    pub fn cargo(&self, subcommand: &str) -> Run {
        self.finish(self.command(&[subcommand, "--message-format=json"]))
    }

    pub fn finish(&self, mut command: Command) -> Run {
        let output = command.output().unwrap();
        let mut run = Run {
            succeeded: output.status.success(),
            was_fresh: true,
            messages: Vec::new(),
            out_dir: PathBuf::new(),
            printed: Vec::new(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        };
        for line in String::from_utf8(output.stdout).unwrap().lines() {
            if !line.starts_with('{') {
                run.printed.push(line.to_owned());
                continue;
            }
            let event: Value = serde_json::from_str(line).unwrap();
            if !event["package_id"].as_str().is_some_and(|id| id.contains(self.name)) {
                continue;
            }
            match event["reason"].as_str().unwrap() {
                "compiler-artifact" => run.was_fresh &= event["fresh"] == true,
                "compiler-message" => run.messages.push(event["message"].clone()),
                _ => run.out_dir = event["out_dir"].as_str().unwrap().into(),
            }
        }
        run
    }

    /// Runs the program, which must build.
    #[track_caller]
    pub fn run(&self) -> Run {
        let run = self.cargo("run");
        assert!(run.succeeded, "{}{}", run.rendered(), run.stderr);
        run
    }

    /// Checks the crate, which must not build.
    #[track_caller]
    pub fn fail(&self) -> Run {
        let run = self.cargo("check");
        assert!(!run.succeeded && !run.messages.is_empty(), "{}", run.stderr);
        run
    }
}

impl Run {
    pub fn rendered(&self) -> String {
        self.messages.iter().map(|message| message["rendered"].as_str().unwrap()).collect()
    }

    /// `level code file:line:column-column` of each message.
    pub fn summary(&self) -> Vec<String> {
        let summarize = |message: &Value| {
            let (level, code) =
                (message["level"].as_str().unwrap(), message["code"]["code"].as_str());
            let primary =
                message["spans"].as_array().unwrap().iter().find(|it| it["is_primary"] == true);
            format!("{level} {} {}", code.unwrap_or("-"), primary.map_or("-".to_owned(), place))
        };
        self.messages.iter().map(summarize).collect()
    }

    /// The `.spv` files below `OUT_DIR`.
    pub fn modules(&self) -> Vec<String> {
        let name = |path: &PathBuf| {
            path.strip_prefix(&self.out_dir).unwrap().to_string_lossy().replace('\\', "/")
        };
        fgt_tests::files(&self.out_dir, "spv").iter().map(name).collect()
    }
}

/// `file:line:column-column` of a span of rustc's JSON.
pub fn place(span: &Value) -> String {
    let file = span["file_name"].as_str().unwrap().replace('\\', "/");
    format!("{file}:{}:{}-{}", span["line_start"], span["column_start"], span["column_end"])
}

/// Compares text with the snapshot of this name.
#[track_caller]
pub fn snapshot(name: &str, text: &str) {
    let path = fgt_tests::root().join("tests/cargo/snapshots").join(format!("{name}.stderr"));
    fgt_tests::bless(&path, &text.replace('\\', "/")).unwrap_or_else(|error| panic!("{error}"));
}
