//! The harness must fail a test that is wrong, or it would prove nothing by passing one.

use fgt_tests::{Program, Result, Runner, Trial, Variant, directive, khronos, trial};

const SHADER: &str = "
buffer results binding(0) : [f32]
compute_shader workgroup_size(1) { results[0] = 1.5 }
";

/// A name, directives, and part of the failure that they must cause.
const WRONG: &[(&str, &str, &str)] = &[
    ("value", "run: compute|expect 0: f32 [1.4] within=0.01", "plain on opengl:\n  line 2"),
    ("unwritten", "run: compute|expect 0: f32 [1.5] u32 [0]", "expected 0, got 3452816845"),
    ("uncovered", "run: compute|input 0: f32 [0, 0]|expect 0: f32 [1.5]", "from byte 4 on"),
    ("validation_layer", "run: compute|uniform 0: f32 [0]|expect 0: f32 [1.5]", "VUID-"),
    ("contains", "contains: OpStore $x $x", "line 1 matches 0 times"),
    ("lacks", "lacks: OpStore _ $x & $x = OpConstant _ 1.5", "line 1 matches 1 times"),
    ("keyword", "expct 0: f32 [1.5]", "`expct` is unknown"),
    ("option", "run: compute group=2", "`group=2` means nothing"),
    ("nothing", "run: compute", "asserts nothing"),
];

pub fn trials() -> Vec<Trial> {
    let refuses = |&(name, directives, failure)| {
        trial(format!("harness::{name}"), move || refuses(directives, failure))
    };
    WRONG.iter().map(refuses).chain([trial("harness::invalid_module", invalid_module)]).collect()
}

fn refuses(directives: &str, failure: &str) -> Result {
    for runner in Runner::ALL {
        runner.run(&[], &Default::default())?;
    }
    let program = Program::new(format!("//~ {}{SHADER}", directives.replace('|', "\n//~ ")));
    match directive::cases(program).and_then(|mut cases| cases.remove(0).check()) {
        Ok(()) => Err("the harness passed it".into()),
        Err(error) if error.to_string().contains(failure) => Ok(()),
        Err(error) => Err(error),
    }
}

fn invalid_module() -> Result {
    let program = Program::new(SHADER);
    let mut modules = program.compile(&Variant::PLAIN, &Runner::VULKAN)?;
    khronos::validate(&modules, program.options.target, &[])?;
    // Takes away the last OpFunctionEnd.
    modules[0].words.pop();
    let error = khronos::validate(&modules, program.options.target, &[]).unwrap_err().to_string();
    std::fs::remove_dir_all(error.split_once(" are in ").unwrap().1)?;
    assert!(error.contains("OpFunctionEnd"), "{error}");
    Ok(())
}
