//! The ways in that the other suites leave out: the IR builder and the command.

use std::hint::black_box;
use std::process::Command;

use fgt_core::ir::{Builder, Declaration, Fallible, Operator, Space, Type};
use fgt_core::{Options, Span, Stage};

use crate::measure::{self, Comparison, batched};
use crate::table::NO_GOAL;
use crate::{build, compilers, repository, write_folder};

pub fn run() {
    for steps in [10, 10_000] {
        let (work, text) = (&format!("IR builder, {steps} statements"), as_text(steps));
        let ours = || {
            let builder = with_builder(steps).expect("the program is right");
            let compiled = builder.emit_spirv(&Options::default()).expect("the program compiles");
            assert!(!black_box(compiled).shaders[0].words.is_empty());
        };
        Comparison { work, beside: "the same in `.fgt`", goal: NO_GOAL }
            .times(batched(ours), batched(|| compilers::fgt(text.as_str(), true)))
            .print();
    }
    if !cfg!(debug_assertions) {
        command();
    }
}

fn as_text(steps: usize) -> String {
    let body: String = (0..steps).map(|step| format!("x = sin(x) * {step}.5 + x\n")).collect();
    format!(
        "fragment_shader {{ in value location(0) : f32 out color location(0) : f32\n\
         let x = value\n{body}color = x }}"
    )
}

fn with_builder(steps: usize) -> Fallible<Builder> {
    let (mut builder, at) = (Builder::new(), Span::NONE);
    let varying = |space| Declaration::new(space, Type::F32).location(0);
    let value = builder.global("value", varying(Space::Input), at)?;
    let color = builder.global("color", varying(Space::Output), at)?;
    let (_, main) = builder.entry_point(Stage::Fragment, None, at)?;
    builder.begin_function(main)?;
    let mut x = builder.load(value, at)?;
    for step in 0..steps {
        let sine = builder.builtin("sin", &[x.into()], at)?.expect("`sin` has a value");
        let factor = builder.f32(step as f32 + 0.5);
        let product = builder.binary(Operator::Multiply, sine, factor, at)?;
        x = builder.binary(Operator::Add, product, x, at)?;
    }
    builder.store(color, x, at)?;
    builder.end_function(at)?;
    Ok(builder)
}

/// Both read the same GLSL and write a file. Only fgt optimises, since each has its defaults.
fn command() {
    let fgt = build("fgt-cli", "release").join("fgt");
    let source = std::fs::read_to_string(repository().join("benches/shaders/tiny.frag"));
    let folder = write_folder("command", &[("tiny.frag".into(), source.expect("a shader"))]);
    let compile = |command: &mut Command| {
        // fgt would leave an output that is already right alone.
        let _ = std::fs::remove_file(folder.join("tiny.spv"));
        measure::run(command.args(["tiny.frag", "-o", "tiny.spv"]).current_dir(&folder));
    };
    Comparison { work: "`fgt build`, tiny shader in GLSL", beside: "a glslc process", goal: 0.05 }
        .times(
            batched(|| compile(Command::new(&fgt).arg("build"))),
            batched(|| compile(&mut Command::new("glslc"))),
        )
        .print();
}
