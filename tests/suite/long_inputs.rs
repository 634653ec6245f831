//! Inputs as long as generators write them must not only compile, but compute the right values.

use fgt_tests::{Job, Program, Result, Trial, Variant, trial};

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
    CHOICES.iter().map(choice).chain([trial("long_inputs::sum", sum)]).collect()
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
    check(&program(&format!("return {}", terms.join(" + "))), |x| (1..=5000).map(|it| x ^ it).sum())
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
