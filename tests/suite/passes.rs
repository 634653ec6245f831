//! The optimiser's passes on IR text, and its bounds on large input.
//!
//! `tests/passes/NAME.ir` names its passes on its first line, and must become `NAME.out`.

use fgt_core::{Code, DebugInfo, Options, Pass, Source, steps};
use fgt_tests::{
    Job, Program, Result, Runner, Trial, Variant, bless, files, khronos, name_of, on_small_stack,
    trial,
};

pub fn trials() -> Vec<Trial> {
    let text = |path: std::path::PathBuf| {
        trial(name_of(&path), move || {
            let text = std::fs::read_to_string(&path)?;
            let list = text.lines().next().and_then(|line| line.strip_prefix("// passes: "));
            let passes = list.ok_or("no passes are named")?.split(',').map(str::parse);
            let passes = passes.collect::<std::result::Result<Vec<Pass>, _>>()?;
            let output = steps::optimize(&path, text.as_bytes(), &passes, &Options::default());
            let output = output.map_err(|failure| failure.diagnostics.to_string())?;
            bless(&path.with_extension("out"), &output.text)
        })
    };
    let mut trials: Vec<Trial> = files("tests/passes", "ir").into_iter().map(text).collect();
    trials.extend([
        trial("passes::long_chains_need_no_stack", long_chains_need_no_stack),
        trial("passes::output_stays_linear", output_stays_linear),
        trial("passes::many_jumps_keep_their_values", many_jumps_keep_their_values),
        trial("passes::required_inlining_is_bounded", required_inlining_is_bounded),
        trial("passes::inlined_code_keeps_its_lines", inlined_code_keeps_its_lines),
    ]);
    trials
}

pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn shader(items: &str, body: &str) -> String {
    let resources = "buffer data binding(0) : [i32] uniform picture binding(1) : sampler2D";
    let stage = "compute_shader workgroup_size(1)";
    format!("{resources}\n{items}{stage} {{ let x = data[0]\n{body}data[0] = x }}")
}

/// Functions that each run `body`, in which `NEXT` stands for the one before.
fn chain(count: usize, takes_picture: bool, body: &str) -> String {
    let (first, argument) = if takes_picture { ("t: sampler2D, ", "picture, ") } else { ("", "") };
    let function = |index| {
        let call = format!("step{}({}", index as isize - 1, if takes_picture { "t, " } else { "" });
        let body = if index == 0 { "x = data[x]".into() } else { body.replace("NEXT(", &call) };
        format!("fn step{index}({first}x: i32) -> i32 {{ {body} return x }}")
    };
    shader(&lines(count, function), &format!("x = step{}({argument}x)\n", count - 1))
}

/// The size in words, or the first error. It is compiled on a stack of 1 MiB.
fn size(source: String, optimize: bool) -> std::result::Result<usize, Code> {
    on_small_stack(|| {
        let mut options = Options::default();
        options.optimize = optimize;
        match fgt_core::compile(Source::text("large.fgt", &source), &options) {
            Ok(compilation) => Ok(compilation.shaders[0].words.len()),
            Err(failure) => Err(failure.diagnostics.list[0].code),
        }
    })
}

fn long_chains_need_no_stack() -> Result {
    let straight = size(chain(10_000, false, "x = NEXT(x) * x"), true);
    assert!(straight.is_ok_and(|words| words < 60_000), "it is inlined whole: {straight:?}");
    assert!(size(chain(10_000, true, "x = NEXT(x) * x"), false).is_ok());
    assert!(size(chain(2000, false, "while x > 3 { x = NEXT(x) }"), true).is_ok());
    assert!(size(chain(390, true, "while x > 3 { x = NEXT(x) }"), true).is_ok());
    assert!(size(chain(390, true, "if x > 3 { x = NEXT(x) }"), true).is_ok());
    Ok(())
}

/// `count` variables, each changed between two of `count` jumps to one place.
fn many_jumps(count: usize) -> String {
    let declare = lines(count, |index| format!("let v{index} = 0"));
    let change = lines(count, |index| format!("v{index} += 2 if x == {index} {{ break }}"));
    let sum = lines(count, |index| format!("x += v{index}"));
    shader("", &format!("{declare}loop {{\n{change}}}\n{sum}"))
}

/// A function, called once, with a `match` whose `count` arms each write a variable of their own.
fn many_arms(count: usize) -> String {
    let declare = lines(count, |index| format!("let v{index} = 1"));
    let arms = lines(count, |index| format!("{index} => {{ v{index} = x }}"));
    let sum = lines(count, |index| format!("x += v{index}"));
    let function =
        format!("fn pick(x: i32) -> i32 {{ {declare}match x {{\n{arms}}}\n{sum}return x }}");
    shader(&function, "x = pick(x)")
}

fn output_stays_linear() -> Result {
    let tree = chain(200, false, "x = NEXT(NEXT(x)) + NEXT(1)");
    for source in [tree, many_jumps(100), many_jumps(2000), many_arms(60), many_arms(200)] {
        let [optimized, plain] =
            [true, false].map(|optimize| size(source.clone(), optimize).unwrap());
        assert!(optimized <= plain + plain / 4, "{optimized} words against {plain}");
    }
    Ok(())
}

fn many_jumps_keep_their_values() -> Result {
    let job = Job::compute(1).input(0, [9i32]);
    for (source, expected) in
        [(many_jumps(20), 29), (many_jumps(400), 29), (many_arms(60), 9 + 9 + 59)]
    {
        for run in Program::new(source).run_briefly(&[Variant::OPTIMIZED], &job)? {
            assert_eq!(run.outputs.get::<i32>(0), [expected], "{}", run.name);
        }
    }
    Ok(())
}

fn required_inlining_is_bounded() -> Result {
    assert_eq!(size(chain(100, true, "x = NEXT(NEXT(x))"), false), Err(Code::InputTooLarge));
    assert_eq!(
        size(chain(500, true, "if x > 3 { x = NEXT(x) }"), false),
        Err(Code::NestingTooDeep)
    );
    Ok(())
}

fn inlined_code_keeps_its_lines() -> Result {
    let triple = "fn triple(x: i32) -> i32 {\nreturn x * 3\n}\n";
    let mut program = Program::new(shader(triple, "x = triple(x)\nx += 1\n"));
    program.options.debug = DebugInfo::Full;
    let text = khronos::disassemble(&program.compile(&Variant::OPTIMIZED, &Runner::VULKAN)?[0])?;
    assert!(!text.contains("OpFunctionCall"));
    for (opcode, line) in [("OpIMul", "3"), ("OpIAdd", "7")] {
        let before = text.split_once(opcode).ok_or(opcode)?.0;
        let mark = before.rsplit_once("OpLine").ok_or("no line is marked")?.1;
        assert_eq!(mark.split_whitespace().nth(1), Some(line), "{opcode}");
    }
    Ok(())
}
