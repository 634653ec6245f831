//! Ten times the source gives about ten times the derivative, in whichever direction it grows.

use fgt_tests::{Trial, trial};

/// A name, a size, and the parts of a function's body. In each, `#` is the number of a repetition.
/// The parts at odd positions are repeated.
type Direction = (&'static str, usize, &'static [&'static str]);

const LINEAR: &[Direction] = &[
    ("statements", 20, &["", "STEP"]),
    ("match_arms", 20, &["match k {", "# => { STEP }", "}"]),
    ("arms_in_a_loop", 20, &["for i in 0..k { match i {", "# => { STEP }", "} }"]),
    ("arms_that_return", 20, &["match k {", "# => { STEP return x * x }", "}"]),
    (
        "arms_that_read_their_own",
        20,
        &["", "let v# = sin(p.y * #.5)", "match k {", "# => { x *= v# }", "}"],
    ),
    ("else_if", 50, &["", "if x < #.25 { STEP } else", "{ x = 1.0 }"]),
    ("ifs", 20, &["", "if x < #.25 { STEP }"]),
    ("nested_ifs", 9, &["", "if x < #.25 { STEP", "", "}"]),
    ("loops", 10, &["", "for i in 0..k { STEP }"]),
    ("body_of_nested_loops", 20, &["for i in 0..k { for j in 0..k {", "STEP", "} }"]),
    ("nested_loops", 3, &["", "for i# in 0..k { STEP", "", "}"]),
    ("nested_known_loops", 3, &["", "for i# in 0..12 { STEP", "", "STEP }"]),
    (
        "nested_exits",
        3,
        &["", "while x < #.25 { STEP if x > #.5 { break }", "", "if x > #.75 { return x } }"],
    ),
    ("nested_sums", 3, &["", "for i# in 0..12 { x += sin(p.y * f32(i#))", "", "}"]),
    (
        "live_variables",
        20,
        &["", "let v# = p.y * #.5", "", "if x < #.25 { v# *= x  STEP }", "", "x *= v#"],
    ),
    (
        "arms_that_write_their_own",
        20,
        &["", "let v# = p.y * #.5", "match k {", "# => { v# *= x }", "}", "x *= v#"],
    ),
    (
        "variables_between_breaks",
        20,
        &[
            "",
            "let v# = p.y * #.5",
            "for i in 0..k {",
            "v# *= x  if v# < 0.25 { break }",
            "}",
            "x *= v#",
        ],
    ),
    ("returns", 20, &["", "STEP if x < #.25 { return x * x }"]),
    ("continues", 20, &["for i in 0..k {", "STEP if x < #.25 { continue }", "}"]),
    ("tests_of_a_loop", 20, &["for i in 0..k {", "if sin(x * #.5) < p.y { break }", "STEP }"]),
    ("nested_loops_and_ifs", 3, &["", "for i# in 0..k { if x < p.w { STEP", "", "} }"]),
    ("breaks", 20, &["for i in 0..k {", "STEP if x < #.25 { break }", "}"]),
];

const FORWARD: &str = "vec4(jvp(f)(p, p.yzwx, k))";
const REVERSE: &str = "grad(f)(p, k)";

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for &(name, count, parts) in LINEAR {
        trials.push(trial(format!("derivatives::growth::{name}"), move || {
            for call in [FORWARD, REVERSE] {
                assert_growth(call, count, 11, |count| function(parts, count));
            }
            Ok(())
        }));
    }
    trials.push(trial("derivatives::growth::nested_counters", || {
        // The innermost loop uses every counter, and each costs an argument at the levels between.
        let parts = ["", "for i# in 0..k { STEP", "", "x *= f32(i#)\n", "", "}"];
        assert_growth(REVERSE, 6, 12, |depth| function(&parts, depth));
        Ok(())
    }));
    trials.push(trial("derivatives::growth::second_order", || {
        let slope = "fn slope(p: vec4, k: i32) -> vec4 { return grad(f)(p, k) }\n";
        let nest = |depth| function(&["", "for i# in 0..k { STEP", "", "}"], depth) + slope;
        for call in ["jvp(slope)(p, p.yzwx, k)", "vjp(slope)(p, p.yzwx, k)"] {
            assert_growth(call, 4, 11, nest);
        }
        Ok(())
    }));
    trials.push(trial("derivatives::growth::calls_with_a_wide_struct", || {
        let source = |count| {
            let (fields, steps) = (list("a#: f32,", count), list("STEP x *= s.a#\n", count));
            format!(
                "struct Wide {{ {fields} }}
                fn g(x: f32, p: vec4, s: Wide) -> f32 {{ {steps} return x }}\n"
            ) + &function(&["let s = Wide(", "p.y * #.5,", ")\n", "x = g(x, p, s)\n"], count)
        };
        assert_growth(REVERSE, 20, 11, source);
        Ok(())
    }));
    trials.push(trial("derivatives::growth::inlining_that_is_refused", || {
        let list = |text| list(text, 130);
        let (parameters, arguments) = (list("a#: f32,"), list("a#,"));
        let mut source = format!("fn g0({parameters}) -> f32 {{ return {} 1.0 }}\n", list("a# *"));
        for at in 0..20 {
            // Equal calls would be merged.
            let [left, right] = ["sin", "cos"].map(|name| {
                format!("g{at}({})", arguments.replacen("a0", &format!("{name}(a0)"), 1))
            });
            source +=
                &format!("fn g{}({parameters}) -> f32 {{ return {left} * {right} }}\n", at + 1);
        }
        source += &function(&[&format!("x = g20({})", list("x,"))], 1);
        let error = fgt_core::compile(&shader(&source, FORWARD), &Default::default())
            .expect_err("a million copies are too many")
            .to_string();
        assert!(error.contains("a derivative with more than 255 parameters"), "{error}");
        Ok(())
    }));
    trials.push(trial("derivatives::growth::calls", || {
        for call in [FORWARD, REVERSE] {
            assert_growth(call, 20, 11, |count| calls("NEXT(x, p) * x", count));
            assert_growth(call, 20, 11, |count| calls("NEXT(x, p) * NEXT(p.w, p)", count));
        }
        Ok(())
    }));
    trials
}

fn repeated(text: &str, number: usize) -> String {
    text.replace("STEP", "x = sin(x * p.y) * p.z + #.5\n").replace('#', &number.to_string()) + " "
}

fn list(text: &str, count: usize) -> String {
    (0..count).map(|at| repeated(text, at)).collect()
}

fn function(parts: &[&str], count: usize) -> String {
    let mut text = "fn f(p: vec4, k: i32) -> f32 {\nlet x = p.x\n".to_owned();
    for (position, part) in parts.iter().enumerate() {
        text += &list(part, if position % 2 == 0 { 1 } else { count });
    }
    text + "\nreturn x * x\n}\n"
}

/// A chain of functions, each of which gives `result`.
fn calls(result: &str, count: usize) -> String {
    let mut text = format!("fn g{count}(x: f32, p: vec4) -> f32 {{ return x }}\n");
    for at in 0..count {
        let result = result.replace("NEXT", &format!("g{}", at + 1));
        text +=
            &repeated(&format!("fn g#(x: f32, p: vec4) -> f32 {{ STEP return {result} }}\n"), at);
    }
    text + &function(&["x = g0(x, p)"], 1)
}

fn shader(functions: &str, call: &str) -> String {
    format!(
        "{functions}buffer data binding(0) : vec4
        compute_shader workgroup_size(1) {{ let p = data  let k = i32(p.w)  data = {call} }}"
    )
}

fn assert_growth(call: &str, count: usize, most: usize, source: impl Fn(usize) -> String) {
    let [small, large] = [count, 10 * count].map(|count| {
        let text = shader(&source(count), call);
        let compiled = fgt_core::compile(&text, &Default::default()).expect("it compiles");
        compiled.shaders[0].words.len()
    });
    assert!(large <= most * small, "{call}: {small} words grew to {large}");
}
