//! GLSL as people save it, as generators write it, and as nobody should.

use std::path::Path;

use fgt_core::reflect::Number;
use fgt_core::{Code, Compilation, Failure, Options, Source};
use fgt_tests::{Result, Trial, on_small_stack, trial};

const HEAD: &str = "#version 450\nlayout(binding = 0) buffer Data { int x; };\n";

pub fn trials() -> Vec<Trial> {
    vec![
        trial("glsl::files_as_people_save_them", files_as_people_save_them),
        #[cfg(unix)]
        trial("glsl::a_file_is_one_by_every_path", a_file_is_one_by_every_path),
        trial("glsl::long_and_deep_inputs_compile", long_and_deep_inputs_compile),
        trial("glsl::inputs_past_the_limits_are_refused", inputs_past_the_limits_are_refused),
        trial("glsl::uniforms_report_their_initial_values", uniforms_report_their_initial_values),
    ]
}

/// Compiles `a.comp`, which can include the other files, on a stack of 1 MiB.
fn compile(text: &[u8], others: &[(String, String)]) -> std::result::Result<Compilation, Failure> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in others {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let disk = fgt_core::FileSystem::new(folder.path());
    let source = || Source::text(Path::new("a.comp"), text).loader(&disk);
    on_small_stack(|| fgt_core::compile(source(), &Options::default()))
}

fn in_main(body: &str) -> String {
    format!("{HEAD}void main() {{ {body} }}\n")
}

pub fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

fn files_as_people_save_them() -> Result {
    let clean = format!(
        "// A comment.\n{HEAD}#define NEXT(a) \\\n    (a + 1)\nvoid main() {{ x = NEXT(x); }}\n"
    );
    let variants = [
        ["\u{FEFF}", &clean].concat().into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace("    ", "\t").into_bytes(),
        clean.trim_end().into(),
        [b"// Caf\xE9\n/* \xFF */", clean.as_bytes()].concat(),
    ];
    let words = |text: &[u8]| compile(text, &[]).map(|it| it.shaders[0].words.clone());
    for variant in variants {
        assert_eq!(words(&variant)?, words(clean.as_bytes())?, "{}", variant.escape_ascii());
    }
    Ok(())
}

#[cfg(unix)]
fn a_file_is_one_by_every_path() -> Result {
    let folder = tempfile::tempdir()?;
    for name in ["a", "b"] {
        std::fs::write(folder.path().join(name), format!("#pragma once\nconst int {name} = 3;"))?;
        std::os::unix::fs::symlink(name, folder.path().join(format!("to_{name}")))?;
    }
    let includes = ["a", "to_b", "to_a", "b"].map(|name| format!("#include \"{name}\"\n")).concat();
    let text = format!("{HEAD}{includes}void main() {{ x = a * b; }}");
    let disk = fgt_core::FileSystem::new(folder.path());
    let linked =
        fgt_core::compile(Source::text("a.comp", &text).loader(&disk), &Options::default())?;
    assert_eq!(
        linked.shaders[0].words,
        compile(in_main("x = 9;").as_bytes(), &[])?.shaders[0].words
    );
    Ok(())
}

fn long_and_deep_inputs_compile() -> Result {
    let arms = |arm: &str| (0..200).map(|it| arm.replace('@', &it.to_string())).collect::<String>();
    let bodies = [
        format!("x = x{};", " + x".repeat(5000)),
        format!("x++{};", ", x++".repeat(5000)),
        format!("{} x = -1;", arms("if (x == @) x = @ * 2; else ")),
        format!("x = {} -1;", arms("x == @ ? @ * 2 : ")),
        format!("switch (x) {{ {} }}", arms("case @: x += @; ")),
        format!("x = {};", nested("(", "x", ")", 120)),
        format!("x = {};", nested("abs(", "x", ")", 120)),
        format!("x = {};", nested("(x > 0 ? ", "x", " : 1)", 60)),
        format!("{};", nested("x += ", "x", "", 120)),
        nested("if (x > 0) { ", "x++;", " }", 120),
        nested("for (int i = 0; i < x; i++) { ", "x++;", " }", 120),
        nested("switch (x) { case 0: x++; default: ", "x++;", " }", 120),
        format!("\n#define SAME(a) a\nx = {};", nested("SAME(", "x", ")", 60)),
    ];
    for body in bodies {
        assert_eq!(compile(in_main(&body).as_bytes(), &[])?.shaders.len(), 1);
    }
    Ok(())
}

fn inputs_past_the_limits_are_refused() -> Result {
    use Code::{InputTooLarge, NestingTooDeep};
    const MANY: usize = 100_000;
    let doubling = |line: &str| {
        (0..40)
            .map(|it| line.replace('@', &it.to_string()).replace('$', &(it + 1).to_string()))
            .collect::<Vec<_>>()
    };
    let mut files: Vec<_> =
        doubling("@.h").into_iter().zip(doubling("#include \"$.h\"\n#include \"$.h\"\n")).collect();
    files.extend([
        ("40.h".into(), String::new()),
        ("cycle.h".into(), "#include \"cycle.h\"\n".into()),
    ]);
    let cases = [
        (format!("x = {};", nested("(", "x", ")", MANY)), NestingTooDeep),
        (format!("x = {}x;", "- ".repeat(MANY)), NestingTooDeep),
        (format!("x{};", ".x".repeat(MANY)), NestingTooDeep),
        (format!("{}x;", "x = ".repeat(MANY)), NestingTooDeep),
        (nested("{", "", "}", MANY), NestingTooDeep),
        (nested("if (true) ", ";", "", MANY), NestingTooDeep),
        (format!("int a = {};", nested("{", "1", "}", MANY)), NestingTooDeep),
        (format!("int a{};", "[1]".repeat(MANY)), NestingTooDeep),
        (nested("struct { ", "int a;", " } a;", MANY), NestingTooDeep),
        ("float a[2000000000];".into(), InputTooLarge),
        (format!("\n#if {}\n#endif\n", nested("(", "1", ")", MANY)), NestingTooDeep),
        (format!("\n#define SAME(a) a\n{};", nested("SAME(", "x", ")", 1000)), NestingTooDeep),
        (format!("\n{}M0;", doubling("#define M@ M$ M$\n").concat()), InputTooLarge),
        (format!("\n#define TWO(a) a a\n{};", nested("TWO(", "x", ")", 40)), InputTooLarge),
        ("\n#include \"0.h\"\n".into(), InputTooLarge),
        ("\n#include \"cycle.h\"\n".into(), NestingTooDeep),
    ];
    for (body, code) in cases {
        let shown = &body[..body.len().min(40)];
        let Err(failure) = compile(in_main(&body).as_bytes(), &files) else {
            panic!("{shown} compiles")
        };
        let first = &failure.diagnostics.list[0];
        assert_eq!((first.code, first.primary.span.is_none()), (code, false), "{shown}");
        assert!(failure.diagnostics.to_string().len() < 4000, "{shown} is printed whole");
    }
    Ok(())
}

fn uniforms_report_their_initial_values() -> Result {
    let text = "uniform float unset; uniform vec2 light = vec2(5, -1); uniform bool is_on = true;
        layout(constant_id = 0) const float DIM = 0.25; uniform float dim = DIM;
        layout(binding = 1) buffer Data { float y; };
        void main() { y = is_on ? light.x : unset; }";
    let compiled = compile(text.as_bytes(), &[])?;
    let block = compiled
        .reflection
        .structs
        .iter()
        .find(|it| it.name == "LooseUniforms")
        .ok_or("no block")?;
    let defaults: Vec<_> = block.fields.iter().map(|field| field.default.as_slice()).collect();
    assert_eq!(
        defaults,
        [
            &[][..],
            &[Number::Float(5.0), Number::Float(-1.0)],
            &[Number::Bool(true)],
            &[Number::Float(0.25)]
        ]
    );
    // The host may write other values, so the shader must not take these for constants.
    assert!(!compiled.shaders[0].words.contains(&5f32.to_bits()));
    Ok(())
}
