//! A stale shader is impossible, and an untouched tree rebuilds nothing.

use std::fs;

use crate::project::{HOLDS_TARGET, Project, Run, importing, storing};

const INCLUDE: &str = "fgt_macro::include_shaders!();";

/// A script that leaves the list of the files that it compiled in `OUT_DIR`.
fn logging(build: &str) -> String {
    format!(
        "let log = format!(\"{{:?}}\", {build}.try_compile().map(|output| output.compiled));
        std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/log\", log).unwrap()"
    )
}

#[track_caller]
fn assert_compiled(run: &Run, files: &[&str]) {
    let log = fs::read_to_string(run.out_dir.join("log")).unwrap().replace("\\\\", "/");
    assert_eq!(log, format!("Ok({files:?})"));
}

#[test]
fn only_what_changed_is_compiled_and_written() {
    let project = Project::new("small_steps");
    project
        .script(&logging("Build::new().dir(\"my shaders\")"))
        .write("my shaders/a.fgt", importing("../common/k.fgt", "K"))
        .write("my shaders/post/b.fgt", storing("2"))
        .write("common/k.fgt", "const K = 1")
        .printing(INCLUDE, &["shaders::a::COMPUTE", "shaders::post::b::COMPUTE"]);
    let (a, b) = ("my shaders/a.fgt", "my shaders/post/b.fgt");
    let step = |compiled: &[&str]| {
        let run = project.run();
        assert_eq!(run.printed, [project.expected(a, &[]), project.expected(b, &[])]);
        assert_compiled(&run, compiled);
        run
    };
    let first = step(&[a, b]);
    assert_eq!(first.modules(), ["shaders/a.comp.spv", "shaders/post/b.comp.spv"]);
    assert!(project.run().was_fresh);
    let written = |name| fs::metadata(first.out_dir.join(name)).unwrap().modified().unwrap();
    let time_of_b = written("shaders/post/b.comp.spv");

    project.write("common/k.fgt", "const K = 7");
    assert_ne!(step(&[a]).printed[0], first.printed[0]);
    project.write(b, storing("2") + "// only a comment");
    step(&[b]);
    assert_eq!(written("shaders/post/b.comp.spv"), time_of_b);

    // An older file of the same size takes its place.
    project.write("old.fgt", storing("3") + "// only a comment");
    let old = fs::File::options().write(true).open(project.root.join("old.fgt")).unwrap();
    old.set_modified(std::time::UNIX_EPOCH).unwrap();
    drop(old);
    fs::rename(project.root.join("old.fgt"), project.root.join(b)).unwrap();
    step(&[b]);

    project.write("my shaders/new/c.fgt", storing("4"));
    assert_eq!(step(&["my shaders/new/c.fgt"]).modules().len(), 3);
    project.remove("my shaders/new");
    assert_eq!(step(&[]).modules(), first.modules());
    assert!(!first.out_dir.join("shaders/new").exists());

    // An error removes every module, and mending it compiles nothing else.
    project.write("common/k.fgt", "const K = ");
    assert!(!project.cargo("build").succeeded);
    assert!(first.modules().is_empty());
    assert!(
        fs::read_to_string(first.out_dir.join("shaders.rs")).unwrap().contains("compile_error!")
    );
    project.write("common/k.fgt", "const K = 8");
    assert_eq!(step(&[a]).modules(), first.modules());

    // A damaged cache or output costs only time.
    let cache = first.out_dir.join("fgt-state/shaders/cache");
    let bytes = fs::read(&cache).unwrap();
    fs::write(&cache, &bytes[..bytes.len() - 9]).unwrap();
    fs::write(first.out_dir.join("shaders/a.comp.spv"), "junk").unwrap();
    project.write("common/k.fgt", "const K = 8");
    step(&[a, b]);
    assert_eq!(fs::read(first.out_dir.join("shaders/a.comp.spv")).unwrap()[..4], [3, 2, 0x23, 7]);
    assert!(project.run().was_fresh);
}

#[test]
fn options_and_the_script_count() {
    let project = Project::new("settings");
    let build = "Build::new().dir(\"shaders\").define(\"K\", std::env::var(\"K\").unwrap())";
    let script = format!("println!(\"cargo::rerun-if-env-changed=K\"); {}", logging(build));
    project
        .script(&script)
        .write("shaders/a.fgt", format!("const K = 1\n{}", storing("K")))
        .printing(INCLUDE, &["shaders::a::COMPUTE"]);
    let step = |value: &str| {
        let mut command = project.command(&["run", "--message-format=json"]);
        command.env("K", value);
        let run = project.finish(command);
        assert_eq!(
            run.printed,
            [project.expected("shaders/a.fgt", &[("define", &format!("K={value}"))])]
        );
        assert_compiled(&run, &["shaders/a.fgt"]);
    };
    step("5");
    step("6");
    // The compiler is linked into the script, so a new script may be a new compiler.
    project.script(&script);
    step("6");
}

#[test]
fn a_file_that_appears_earlier_in_the_search_is_noticed() {
    let project = Project::new(HOLDS_TARGET);
    project
        .script("Build::new().file(\"a.fgt\").include(\"not/yet\").include(\"last\").compile()")
        .write("a.fgt", importing("k.fgt", "K"))
        .write("last/k.fgt", "const K = 1")
        .printing(INCLUDE, &["shaders::a::COMPUTE"]);
    let mut seen = Vec::new();
    for (path, text) in
        [("last/k.fgt", "const K = 2"), ("not/yet/k.fgt", "const K = 3"), ("k.fgt", "const K = 4")]
    {
        project.write(path, text);
        let expected = project.expected("a.fgt", &[("include", "not/yet"), ("include", "last")]);
        assert!(!seen.contains(&expected));
        assert_eq!(project.run().printed, [expected.as_str()]);
        assert!(project.run().was_fresh || cfg!(not(unix)));
        seen.push(expected);
    }
}

#[test]
fn variants_have_their_own_names_and_go_with_their_call() {
    let project = Project::new("variants");
    let base = "let base = Build::new().dir(\"shaders\"); base.compile()";
    let modules = ["shaders::a::COMPUTE", "gl::a::COMPUTE"];
    project
        .script(&format!(
            "{base}; base.name(\"gl\").target(Target::OpenGl45).define(\"K\", 9).compile()"
        ))
        .write("shaders/a.fgt", format!("const K = 1\n{}", storing("K")))
        .printing("fgt_macro::include_shaders!(shaders, pub(crate) gl);", &modules);
    let gl = project.expected("shaders/a.fgt", &[("target", "opengl4.5"), ("define", "K=9")]);
    let run = project.run();
    assert_eq!(run.printed, [project.expected("shaders/a.fgt", &[]), gl]);
    assert_eq!(run.modules(), ["gl/a.comp.spv", "shaders/a.comp.spv"]);

    project.script(base);
    assert!(
        project.cargo("build").rendered().contains("the build script makes no shaders named `gl`")
    );
    assert_eq!(run.modules(), ["shaders/a.comp.spv"]);
    assert!(!run.out_dir.join("gl.rs").exists());

    project.script(&format!("{base}; base.optimize(false).compile()"));
    let clash = project.cargo("build");
    assert!(!clash.succeeded && clash.stderr.contains("two builds are named `shaders`"));
}

#[test]
fn sources_that_the_script_writes_do_not_run_it_for_ever() {
    let project = Project::new("generating");
    project
        .script(
            "let out = std::env::var(\"OUT_DIR\").unwrap();
            std::fs::write(format!(\"{out}/k.fgt\"), \"const K = 5\").unwrap();
            Build::new().dir(\"shaders\").include(out).compile()",
        )
        .write("shaders/a.fgt", importing("k.fgt", "K"))
        .write("expected/k.fgt", "const K = 5")
        .printing(INCLUDE, &["shaders::a::COMPUTE"]);
    assert_eq!(
        project.run().printed,
        [project.expected("shaders/a.fgt", &[("include", "expected")])]
    );
    assert!(project.run().was_fresh);
}

#[test]
fn the_macro_follows_its_files() {
    let project = Project::new("tracking");
    let inline = format!("fgt_macro::fgt_shader! {{ {} }}", importing("a b/k.fgt", "K"));
    project
        .write("a b/a.fgt", importing("k.fgt", "K + 1"))
        .write("same.fgt", importing("a b/k.fgt", "K"))
        .write("a b/k.fgt", "const K = 1");
    for (call, file) in
        [("fgt_macro::fgt_shader!(\"a b/a.fgt\")", "a b/a.fgt"), (&inline, "same.fgt")]
    {
        let before = project.write("a b/k.fgt", "const K = 1").printing("", &[call]).run().printed;
        assert!(project.run().was_fresh);
        let after = project.write("a b/k.fgt", "const K = 5").run().printed;
        assert_eq!(after, [project.expected(file, &[])]);
        assert_ne!(after, before);
    }
}

#[test]
fn the_compiler_is_built_once_for_both_crates() {
    let project = Project::new("built_once");
    project
        .script("compile_dir(\"shaders\")")
        .write("shaders/a.fgt", storing("1"))
        .printing(INCLUDE, &[]);
    for subcommand in ["check", "build"] {
        let output = project.command(&[subcommand, "--message-format=json"]).output().unwrap();
        let events = String::from_utf8(output.stdout).unwrap();
        let is_core = |line: &&str| {
            line.starts_with(r#"{"reason":"compiler-artifact""#)
                && line.contains(r#""name":"fgt_core""#)
        };
        assert_eq!(events.lines().filter(is_core).count(), 1);
    }
}
