//! Errors and warnings arrive as rustc's own do, in the file and at the tokens that have them.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::project::{Project, importing, place, snapshot, storing};

const MISSPELLED: &str = "const STEPS = 1\nconst K = STEP\n";
const UNUSED: &str = "compute_shader workgroup_size(1) {\n    let unused = 1\n}\n";

#[test]
fn the_build_helper_reports_each_problem_once_in_its_file() {
    let project = Project::new("member");
    project
        .write("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"the member\"]\n")
        .write("the member/Cargo.toml", project.manifest())
        .write("the member/build.rs", "fn main() { fgt_build::compile_dir(\"shaders\") }")
        .write(
            "the member/src/lib.rs",
            "fgt_macro::include_shaders!();\npub const A: &[u32] = shaders::a::COMPUTE;",
        )
        .write("the member/shaders/a.fgt", importing("k.fgt", "K"))
        .write("the member/shaders/post/b.fgt", importing("../k.fgt", "K"))
        .write("the member/shaders/k.fgt", MISSPELLED)
        .write("the member/shaders/unimported.fgt", "\u{FEFF}// ü\r\nconst ü = 1 + nothing\r\n");
    let run = project.fail();
    let expected = [
        "error F0201 the member/shaders/k.fgt:2:11-15",
        "error F0201 the member/shaders/unimported.fgt:2:15-22",
        "error - the member/src/lib.rs:1:1-30",
    ];
    assert_eq!(run.summary(), expected, "{}", run.rendered());
    // Cargo shows a script's lines again when its crate fails.
    let lines: BTreeSet<_> = run.stderr.lines().filter(|it| it.contains("error[F0201]")).collect();
    assert_eq!(lines.len(), 2, "{}", run.stderr);

    let short = project.finish(project.command(&["check", "--message-format=short"])).stderr;
    assert!(
        short.replace('\\', "/").contains("\nthe member/shaders/k.fgt:2:11: error[F0201]"),
        "{short}"
    );
}

#[test]
fn warnings_are_warnings_and_outlast_the_cache() {
    let project = Project::new("warnings");
    let build = "Build::new().dir(\"shaders\").define(\"K\", 2).define(\"NONE\", 3)";
    project
        .script(&format!("{build}.compile()"))
        .write("shaders/a.fgt", UNUSED)
        .printing("fgt_macro::include_shaders!();", &["shaders::a::COMPUTE"]);
    for value in ["K", "K + 1"] {
        let run = project.write("shaders/b.fgt", format!("const K = 1\n{}", storing(value))).run();
        assert_eq!(run.summary(), ["warning F0901 shaders/a.fgt:2:9-15", "warning F0902 -"]);
        assert!(run.rendered().contains("`NONE`") && run.stderr.contains("warning[F0901]"));
    }
    let denied = project.script(&format!("{build}.deny_warnings(true).compile()")).fail();
    assert_eq!(denied.summary()[0], "error F0901 shaders/a.fgt:2:9-15");
}

#[test]
fn a_plain_include_fails_too() {
    let project = Project::new("plain_include");
    project
        .script("compile_dir(\"shaders\")")
        .write("shaders/k.fgt", MISSPELLED)
        .printing("mod shaders { include!(concat!(env!(\"OUT_DIR\"), \"/shaders.rs\")); }", &[]);
    assert!(project.fail().messages[0]["message"].as_str().unwrap().contains("k.fgt:2:11"));
    let failed =
        project.script("Build::new().dir(\"shaders\").try_compile().unwrap()").cargo("check");
    assert!(!failed.succeeded && failed.stderr.contains("2 | const K = STEP"), "{}", failed.stderr);
}

const INLINE: &str = r#"use fgt_macro::fgt_shader;
pub const ERRORS: &[u32] = fgt_shader! {
    import "k.fgt"
    const TWICE = 1
    const TWICE = 2
    fragment_shader {
        out color location(0) : vec4
        /* ü */ color = vec4(1.0) + vec2(1.0, 2.0)
        color = vec4(TWISE)
    }
};
pub const WARNING: &[u32] = fgt_shader! { compute_shader workgroup_size(1) { let unused = 1 } };
pub const FILE: &[u32] = fgt_shader!("k.fgt");
macro_rules! storing {
    ($value:expr) => { fgt_shader! { compute_shader workgroup_size(1) { let _x = $value } } };
}
pub const PASSED: &[u32] = storing!(1 + nothing);
"#;

#[test]
fn inline_diagnostics_underline_their_tokens() {
    let project = Project::new("inline");
    let run = project.write("src/lib.rs", INLINE).write("k.fgt", MISSPELLED).fail();
    let mut ours = run.summary();
    ours.retain(|line| line.contains(" F0"));
    ours.sort();
    ours.dedup();
    let expected = [
        "error F0201 k.fgt:2:11-15",
        "error F0201 src/lib.rs:17:41-48",
        "error F0201 src/lib.rs:9:22-27",
        "error F0202 src/lib.rs:5:11-16",
        "error F0302 src/lib.rs:8:25-51",
        "warning F0901 src/lib.rs:12:82-88",
    ];
    assert_eq!(ours, expected, "{}", run.rendered());
    let find = |text: &str| -> &Value {
        run.messages.iter().find(|it| it["message"].as_str().unwrap().contains(text)).unwrap()
    };
    assert_eq!(place(&find("`TWICE`")["spans"][1]), "src/lib.rs:4:11-16");
    let edit = &find("`TWISE`")["children"].as_array().unwrap().last().unwrap()["spans"][0];
    assert_eq!(
        (place(edit).as_str(), &edit["suggested_replacement"]),
        ("src/lib.rs:9:22-27", &"TWICE".into())
    );
}

/// rust-analyzer and other build systems do not read JSON from stderr.
#[test]
fn without_json_the_expansion_reports() {
    let project = Project::new("no_json");
    project.write("src/lib.rs", INLINE).write("k.fgt", MISSPELLED);
    let events = project.command(&["check", "--message-format=json"]).output().unwrap().stdout;
    let library = String::from_utf8(events).unwrap().lines().find_map(|line| {
        let event: Value = serde_json::from_str(line).unwrap();
        let file = event["filenames"][0].as_str().map(str::to_owned);
        file.filter(|_| event["target"]["name"] == "fgt_macro")
    });
    let mut rustc = std::process::Command::new(std::env::var("RUSTC").unwrap_or("rustc".into()));
    rustc.current_dir(&project.root).env("CARGO_MANIFEST_DIR", &project.root);
    rustc.args([
        "src/lib.rs",
        "--edition=2024",
        "--crate-type=lib",
        "--emit=metadata",
        "--error-format=short",
    ]);
    rustc.arg(format!("--extern=fgt_macro={}", library.unwrap()));
    let text = String::from_utf8(rustc.output().unwrap().stderr).unwrap().replace('\\', "/");
    for expected in [
        "src/lib.rs:5:11: error: [F0202]",
        "src/lib.rs:4:11: error: [F0202]",
        "src/lib.rs:9:22: error: [F0201]",
        "src/lib.rs:13:38: error: k.fgt:2:11: [F0201]",
        "src/lib.rs:12:82: warning:",
        "`TWICE`",
    ] {
        assert!(text.contains(expected), "no {expected:?} in\n{text}");
    }
}

#[test]
fn wrong_calls_say_what_to_write() {
    let project = Project::new("wrong_calls");
    let calls = [
        r#"("two.fgt")"#,
        r#"("two.fgt", stage = compute)"#,
        r#"("two.fgt", stage = pixel)"#,
        r#"("two.fgt", stage = vertex, taget = "wgpu")"#,
        r#"("two.fgt", target = "metal")"#,
        r#"("two.fgt", target)"#,
        r#"("two.fgt", vert)"#,
        r#"(path: "two.fgt")"#,
        r#"("fragment_shader {}")"#,
        r#"("two.fgt" stage = vertex)"#,
        r#"("two.fgt", stage = vertex, define(NONE = 1), deny_warnings)"#,
        r#"(concat!("two", ".fgt"))"#,
        r#"{ compute_shader "a" workgroup_size(1) {} compute_shader "b" workgroup_size(1) {} }"#,
        "{}",
    ];
    let items = calls.map(|call| format!("const _: &[u32] = fgt_shader!{call};\n")).concat();
    project
        .write("two.fgt", "vertex_shader { gl_position = vec4(1.0) }\nfragment_shader {}\n")
        .write(
            "src/lib.rs",
            format!("use fgt_macro::*;\n{items}include_shaders!();\nfgt_module!(\"two.fgt\");\n"),
        );
    let mut run = project.fail();
    run.messages.retain(|it| !it["message"].as_str().unwrap().starts_with("could not compile"));
    snapshot("wrong_calls", &run.rendered());
}

#[test]
fn the_name_of_a_file_is_not_that_of_a_build() {
    let project = Project::new("wrong_build");
    project.script("compile_dir(\"shaders\")").write("shaders/a.fgt", storing("1"));
    let text = project.printing("fgt_macro::include_shaders!(a);", &[]).fail().rendered();
    assert!(text.contains("write `include_shaders!(shaders)`"), "{text}");
}

#[test]
fn half_typed_input_never_panics() {
    let whole = "#! [ define ( K = 1 + 2 , ) , include ( \"a\" ) , limits ( a = 1 ) ] \
        # [ doc = \"a\" ] const K : u32 = 1 ; fn f ( a : [ f32 ; 2 ] ) -> f32 { return a [ 0 ] . x + - 1. } \
        compute_shader \"a\" workgroup_size ( 1 ) { for i in 0 ..= 2 { match i { 0 | 1 => { 'a 'b' b\"c\" r#in } } } }";
    let by_path = "\"a.fgt\" , stage = vertex , define ( A = \"1\" , B ) , spirv = 1.3 , 7 , = ( )";
    let mut source = String::new();
    for tokens in [whole, by_path].map(|text| text.split(' ').collect::<Vec<_>>()) {
        for length in 0..=tokens.len() {
            let mut closers = Vec::new();
            for token in &tokens[..length] {
                match *token {
                    "(" => closers.push(")"),
                    "[" => closers.push("]"),
                    "{" => closers.push("}"),
                    ")" | "]" | "}" => drop(closers.pop()),
                    _ => {}
                }
            }
            closers.reverse();
            let input = [&tokens[..length], &closers].concat().join(" ");
            // The second lacks the options, so that the shader is reached.
            for input in [input.as_str(), input.split_once("] ").map_or("", |parts| parts.1)] {
                source += &format!("const _: &[u32] = fgt_macro::fgt_shader! {{ {input} }};\n");
            }
            source += &format!("const _: () = {{ fgt_macro::include_shaders! {{ {input} }} }};\n");
        }
    }
    let run = Project::new("half_typed").write("src/lib.rs", source).fail();
    assert!(run.messages.len() > 200);
    assert!(
        !run.rendered().contains("panicked") && !run.stderr.contains("panicked"),
        "{}",
        run.rendered()
    );
}

#[test]
fn a_dependency_keeps_its_warnings_to_itself() {
    let project = Project::new("capped");
    let inline = format!("pub const A: &[u32] = fgt_macro::fgt_shader! {{ {UNUSED} }};");
    project.write("src/lib.rs", inline + "\nfgt_macro::include_shaders!(pub);");
    project.script("compile_dir(\"s\")").write("s/a.fgt", UNUSED);
    assert_eq!(
        project.cargo("check").summary(),
        ["warning F0901 src/lib.rs:2:9-15", "warning F0901 s/a.fgt:2:9-15"]
    );
    let command =
        ["rustc", "--profile=check", "--message-format=json", "--", "--cap-lints", "allow"];
    let capped = project.finish(project.command(&command));
    assert!(capped.succeeded && capped.messages.is_empty(), "{}", capped.rendered());
}

#[test]
#[cfg(unix)]
fn a_missing_validator_is_an_error() {
    let project = Project::new("no_validator");
    let hide = "unsafe { std::env::set_var(\"PATH\", \"nowhere\") }";
    project.script(&format!("{hide}; Build::new().dir(\"s\").spirv_val(true).compile()"));
    project.write("s/a.fgt", crate::project::storing("1"));
    let run = project.printing("fgt_macro::include_shaders!();", &[]).fail();
    snapshot("no_validator", &run.rendered());
}
