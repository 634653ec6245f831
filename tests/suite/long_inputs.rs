//! Inputs as long as generators write them must not only compile, but compute the right values.

use fgt_core::{Code, Options};
use fgt_tests::{Job, Program, Result, Trial, Variant, on_small_stack, trial};

/// Mesa's CPU drivers skip what is nested more than 80 deep, whichever compiler wrote it, and they
/// nest each arm of a choice in the one before. So longer choices are only validated.
const ARMS_RUN: i32 = 64;
const ARMS_VALIDATED: i32 = 200;

/// Ways to give `x * x` by choosing among many arms, and -1 if none matches. `#` is the arms, and
/// in an arm `@` is its number and `$` its value.
const CHOICES: &[(&str, &str, &str)] = &[
    ("else_if", "let y = 0 # { y = -1 } return y", "if x == @ { y = $ } else "),
    ("else_if_value", "return # { -1 }", "if x == @ { $ } else "),
    ("early_returns", "# return -1", "if x == @ { return $ } "),
    ("match", "match x { # } return -1", "@ => { return $ } "),
];

pub fn trials() -> Vec<Trial> {
    let choice =
        |&(name, body, arm)| trial(format!("long_inputs::{name}"), move || choice(body, arm));
    CHOICES
        .iter()
        .map(choice)
        .chain([
            trial("long_inputs::sum", sum),
            trial("long_inputs::deepest_fit_a_small_stack", deepest_fit_a_small_stack),
            trial("long_inputs::shared_literals", shared_literals),
            trial("long_inputs::constant_arms", constant_arms),
        ])
        .collect()
}

fn choice(body: &str, arm: &str) -> Result {
    let arm = |x: i32| arm.replace('@', &x.to_string()).replace('$', &(x * x).to_string());
    let with_arms = |count| program(&body.replace('#', &(0..count).map(arm).collect::<String>()));
    let long = with_arms(ARMS_VALIDATED);
    for runner in long.runners() {
        Variant::ALL.iter().try_for_each(|variant| long.compile(variant, runner).map(drop))?;
    }
    check(&with_arms(ARMS_RUN), |x| if (0..ARMS_RUN).contains(&x) { x * x } else { -1 })
}

fn sum() -> Result {
    let terms: Vec<_> = (1..=5000).map(|term| format!("(x ^ {term})")).collect();
    let mut program = program(&format!("return {}", terms.join(" + ")));
    // Mesa's GLSL compiler joins the temporaries into one expression again, and overflows its stack.
    program.skip.extend(["glsl-opengl".into(), "glsl-es".into()]);
    check(&program, |x| (1..=5000).map(|it| x ^ it).sum())
}

/// Ways to nest an `i32` in another, at `@`.
const NESTS: &[&str] = &[
    "i32(x > 0 || x < 9 && @ > 0)",
    "i32(@)",
    "1 + max(1, @)",
    "1 + data[@]",
    "data[@] + 1",
    "Pair(@, 1).a",
    "Pair(1 + @, 1).a",
    "ivec2(@).x",
    "if 0 < @ { x } else { 1 }",
    "1 + if x > 0 { @ } else { 1 }",
    "[@, 1][0]",
    "1 << -(@)",
];

fn deepest_fit_a_small_stack() -> Result {
    let compile = |nest: &str, depth: usize| {
        let value = (0..depth).fold("x".to_owned(), |inner, _| nest.replace('@', &inner));
        let source = format!(
            "struct Pair {{ a: i32, b: i32 }} buffer data binding(0) : [i32]
            compute_shader workgroup_size(1) {{ let x = data[0] data[0] = {value} }}"
        );
        fgt_core::compile(&source, &Options::default()).err().map(|it| it.diagnostics.list[0].code)
    };
    on_small_stack(|| {
        for nest in NESTS {
            let deepest = Vec::from_iter(1..200).partition_point(|&it| compile(nest, it).is_none());
            assert!(deepest >= 30, "`{nest}` nests only {deepest} deep");
            assert_eq!(compile(nest, deepest + 1), Some(Code::NestingTooDeep), "{nest}");
        }
    });
    Ok(())
}

/// Each constant is written with the one before twice, and is first met in code that cannot run.
fn shared_literals() -> Result {
    let doubling: String =
        (0..60).map(|at| format!("const A{} = A{at} | A{at} ", at + 1)).collect();
    check(
        &program(&format!("const A0 = !1 {doubling} if false {{ x = A60 }} return x & A60")),
        |x| x & !1,
    )
}

/// However long the chain, an arm that a constant rules out is not evaluated.
fn constant_arms() -> Result {
    let arms: String =
        (0..40).map(|at| format!("if K == {at} {{ x * 60 / {at} }} else ")).collect();
    check(&program(&format!("const K = 3 return {arms} {{ x / (K - 3) }}")), |x| x * 20)
}

/// Applies `fn f(x: i32) -> i32 { body }` to each element of a buffer.
fn program(body: &str) -> Program {
    Program::new(format!(
        "buffer data binding(0) : [i32]
        fn f(x: i32) -> i32 {{ {body} }}
        compute_shader workgroup_size(1) {{
            data[gl_work_group_id.x] = f(data[gl_work_group_id.x])
        }}"
    ))
}

fn check(program: &Program, reference: fn(i32) -> i32) -> Result {
    let inputs = [-1, 0, 1, 40, ARMS_RUN - 1, ARMS_RUN];
    for run in program.run_everywhere(&Job::compute(inputs.len() as u32).input(0, inputs))? {
        assert_eq!(run.outputs.get::<i32>(0), inputs.map(reference), "{}", run.name);
    }
    Ok(())
}
