//! The crates as strangers get them: packaged, from git, and through `cargo install`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fgt_tests::root;
use tempfile::TempDir;

const CRATES: [&str; 5] = ["fgt-core", "fgt-macro", "fgt-build", "fgt-headless", "fgt-cli"];

/// A library with shaders, in a workspace whose other member depends on it.
const FILES: [(&str, &str); 6] = [
    (
        "the app/Cargo.toml",
        "[package]\nname = \"app\"\nedition = \"2024\"\n[dependencies]\neffects = { path = \"../effects\" }\n",
    ),
    (
        "the app/src/main.rs",
        "fn main() { println!(\"{:?}\\n{:?}\", effects::INLINE, effects::shaders::fill::COMPUTE) }",
    ),
    (
        "effects/build.rs",
        "fn main() { fgt_build::Build::new().dir(\"my shaders\").debug(fgt_build::DebugInfo::Full).compile() }",
    ),
    (
        "effects/src/lib.rs",
        "fgt_macro::include_shaders!(pub shaders);\n\
         pub const INLINE: &[u32] = fgt_macro::fgt_shader!(\"my shaders/fill.fgt\", debug = full);",
    ),
    (
        "effects/my shaders/fill.fgt",
        "import \"lib/data.fgt\"\ncompute_shader workgroup_size(1) { data[0] = 7 }",
    ),
    ("effects/my shaders/lib/data.fgt", "buffer data binding(0) : [u32]"),
];

fn run(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    // Outside the checkout, but with the dependencies that other tests have built.
    command.env("CARGO_TARGET_DIR", crate::project::shared_target());
    command
        .env("CARGO_PROFILE_DEV_DEBUG", "false")
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS");
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Makes the workspace, read-only, in `folder`, and returns what its program prints.
fn run_app(folder: &Path, source: &str, patches: &str, flags: &[&str]) -> String {
    let library = format!(
        "[package]\nname = \"effects\"\nedition = \"2024\"\n\
         [dependencies]\nfgt-macro = {source}\n[build-dependencies]\nfgt-build = {source}\n"
    );
    let workspace =
        format!("[workspace]\nresolver = \"3\"\nmembers = [\"the app\", \"effects\"]\n{patches}");
    for (path, text) in
        FILES.into_iter().chain([("effects/Cargo.toml", &*library), ("Cargo.toml", &*workspace)])
    {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), text).unwrap();
    }
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    run(folder, env!("CARGO"), &[&["metadata", "--format-version=1"], flags].concat());
    let listing = || run(folder, "find", &[".", "-printf", "%p %T@\n"]);
    run(folder, "chmod", &["-R", "a-w", "."]);
    let before = listing();
    let printed =
        run(folder, env!("CARGO"), &[&["run", "--quiet", "--locked", "-p", "app"], flags].concat());
    // Permissions do not stop root, so this looks too.
    assert_eq!(listing(), before, "the build wrote to its sources");
    run(folder, "chmod", &["-R", "u+w", "."]);
    printed
}

/// Packages each crate and unpacks it in `folder`.
fn unpack(folder: &Path) -> Vec<PathBuf> {
    let packages = CRATES.map(|name| format!("--package={name}"));
    let flags = ["package", "--quiet", "--no-verify", "--allow-dirty", "--offline"];
    run(root(), env!("CARGO"), &[&flags[..], &packages.each_ref().map(String::as_str)].concat());
    let unpack = |name| {
        let package = format!("{name}-{}", fgt_core::VERSION);
        let archive = crate::project::shared_target().join(format!("package/{package}.crate"));
        run(folder, "tar", &["xmf", archive.to_str().unwrap()]);
        for file in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"] {
            assert!(
                folder.join(&package).join(file).metadata().unwrap().len() > 500,
                "{package}/{file}"
            );
        }
        folder.join(package)
    };
    CRATES.map(unpack).into()
}

/// A repository of the files that git would commit.
fn repository(folder: &Path) -> String {
    for path in
        run(root(), "git", &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
            .split_terminator('\0')
    {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        // One that has been removed is still listed.
        let _ = fs::copy(root().join(path), folder.join(path));
    }
    run(folder, "git", &["init", "--quiet"]);
    run(folder, "git", &["add", "."]);
    run(
        folder,
        "git",
        &[
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "commit",
            "--quiet",
            "-m",
            "Test",
        ],
    );
    format!("file://{}", folder.display())
}

#[test]
#[cfg(target_os = "linux")]
fn packages_and_git_give_the_same_bytes_and_a_working_command() {
    let scratch = TempDir::with_prefix("fgt packaged ").unwrap();
    let (git, outside) = (TempDir::new().unwrap(), scratch.path());
    let packages = unpack(outside);
    let patch = |(name, path): (&&str, &PathBuf)| format!("patch.crates-io.{name}.path = {path:?}");
    let patches: Vec<String> = CRATES.iter().zip(&packages).map(patch).collect();

    let table =
        format!("[patch.crates-io]\n{}", patches[..3].join("\n").replace("patch.crates-io.", ""));
    let from_packages = run_app(&outside.join("one checkout"), "\"0.1\"", &table, &["--offline"]);
    let (inline, built) = from_packages.trim().split_once('\n').unwrap();
    assert!(
        inline.starts_with(&format!("[{}, ", 0x0723_0203)) && inline == built,
        "{from_packages}"
    );

    let source = format!("{{ git = {:?} }}", repository(git.path()));
    assert_eq!(run_app(&outside.join("another/checkout"), &source, "", &[]), from_packages);

    let mut install = vec![
        "install",
        "--quiet",
        "--debug",
        "--offline",
        "--root",
        ".",
        "--path",
        packages[4].to_str().unwrap(),
    ];
    install.extend(patches[..4].iter().flat_map(|patch| ["--config", patch]));
    run(outside, env!("CARGO"), &install);
    let command = outside.join("bin/fgt");
    let assembly = run(
        outside,
        command.to_str().unwrap(),
        &["build", "one checkout/effects/my shaders", "--emit", "asm", "-o", "-"],
    );
    assert!(assembly.contains("OpEntryPoint GLCompute"), "{assembly}");
}
