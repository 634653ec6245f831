//! Each file under tests/shaders/, or each of its cases, is a test.

use fgt_tests::{Program, Trial, directive, name_of, trial};

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for path in fgt_tests::sources("tests/shaders") {
        let name = name_of(&path);
        let cases = Program::file(&path).and_then(|mut program| {
            program.options.deny_warnings = true;
            directive::cases(program)
        });
        match cases.map_err(|error| error.to_string()) {
            Ok(cases) => trials.extend(cases.into_iter().map(|case| {
                trial(format!("{name}::{}", case.name).trim_end_matches(':'), || case.check())
            })),
            Err(error) => trials.push(trial(name, || Err(error.into()))),
        }
    }
    trials
}
