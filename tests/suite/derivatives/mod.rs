//! Derivatives, run on the device and compared with central differences in `f64`.

mod builder;
mod growth;
mod programs;
mod rules;

use fgt_tests::{Job, Program, Random, Result, Run, Trial, Variant, trial, within};

pub fn trials() -> Vec<Trial> {
    let mut trials = rules::trials();
    trials.extend(builder::trials());
    trials.extend(growth::trials());
    for case in include_str!("cases.fgt").split("// case: ").skip(1) {
        let (name, source) = case.split_once('\n').expect("a case has a body");
        let name = format!("derivatives::case::{}", name.trim().replace(' ', "_"));
        trials.push(trial(name, move || {
            compare(source, !source.starts_with(FIRST_ORDER), &[Variant::PLAIN, Variant::OPTIMIZED])
        }));
    }
    trials.push(trial("derivatives::variables_in_memory", || {
        compare(&programs::many_exits(80), false, &[Variant::OPTIMIZED])
    }));
    trials.push(trial("derivatives::many_parameters", || {
        compare(
            &programs::many_parameters(200),
            false,
            &[Variant::PLAIN, Variant::OPTIMIZED, Variant::PIPED],
        )
    }));
    trials.push(trial("derivatives::random::deep_loops", || {
        for seed in 0..Random::rounds(4) as u64 {
            let source = programs::generate(seed, 0, 4 + seed as u32 % 2);
            let variant = if seed % 3 == 0 { Variant::PLAIN } else { Variant::OPTIMIZED };
            within(&format!("{source}\nseed {seed}"), compare(&source, false, &[variant]))?;
        }
        Ok(())
    }));
    for group in 0..4 {
        trials.push(trial(format!("derivatives::random::{group}"), move || {
            for seed in (0..Random::rounds(5) as u64).map(|round| round * 4 + group) {
                let is_second_order = seed % 4 == 0;
                let source = programs::generate(seed, if is_second_order { 1 } else { 3 }, 0);
                let variant = if seed % 3 == 0 { Variant::PLAIN } else { Variant::OPTIMIZED };
                let compared = compare(&source, is_second_order, &[variant]);
                within(&format!("{source}\nseed {seed}"), compared)?;
            }
            Ok(())
        }));
    }
    trials
}

/// Marks a case whose second derivatives take the driver too long to compile.
const FIRST_ORDER: &str = "// First order only.";

/// Each invocation takes one point and one axis. `f` may use the private variable `state`.
const HARNESS: &str = "
private state : f64
buffer points binding(0) : [dvec4]
buffer found binding(1) : [[f64; 8]]
const H = 1e-6

fn fresh(p: dvec4) -> f64 { state = 0.5  let y = f(p)  return y + state }
fn slope(p: dvec4) -> dvec4 { return grad(fresh)(p) }

compute_shader workgroup_size(32) {
    let i = gl_local_invocation_index
    let p = points[i / 4]
    let axis = dvec4(0.0)
    axis[i % 4] = 1.0
    found[i][0] = fresh(p)
    found[i][2] = (fresh(p + axis * H) - fresh(p - axis * H)) / (2.0 * H)
    found[i][3] = jvp(fresh)(p, axis)
    let both = value_and_grad(fresh)(p)
    found[i][1] = both.value
    found[i][4] = both.grad[i % 4]
";

const SECOND_ORDER: &str = "
    let w = dvec4(0.3, -0.7, 0.9, 0.4)
    found[i][5] = dot(slope(p + axis * H) - slope(p - axis * H), w) / (2.0 * H)
    found[i][6] = dot(jvp(slope)(p, axis), w)
    found[i][7] = vjp(slope)(p, w)[i % 4]
";

/// Checks the derivatives of `fn f(p: dvec4) -> f64` at eight points, which take different paths.
fn compare(source: &str, is_second_order: bool, variants: &[Variant]) -> Result {
    let second = if is_second_order { SECOND_ORDER } else { "" };
    let program = Program::new(format!("{source}{HARNESS}{second}}}"));
    let points: Vec<f64> = (1..=32).map(|at| (at as f64 * at as f64 * 0.731).sin() * 1.4).collect();
    let job = Job::compute(1).input(0, points).input(1, vec![0f64; 32 * 8]);
    for Run { name, outputs } in program.run_briefly(variants, &job)? {
        let found = outputs.get::<f64>(1);
        for (invocation, row) in found.chunks(8).enumerate() {
            let checks = [
                ("the value", 1, 0, 1e-12),
                ("forward mode", 3, 2, 1e-5),
                ("reverse mode", 4, 2, 1e-5),
                ("reverse against forward", 4, 3, 1e-9),
                ("forward over reverse", 6, 5, 1e-4),
                ("reverse over reverse", 7, 6, 1e-8),
            ];
            for (what, ours, expected, within) in checks {
                if !is_close(row[ours], row[expected], within) {
                    return Err(format!("{name}: {what}, invocation {invocation}: {row:?}").into());
                }
            }
        }
        assert!(found.chunks(8).any(|row| row[2] != 0.0), "the function varies");
    }
    Ok(())
}

fn is_close(found: f64, expected: f64, within: f64) -> bool {
    (found - expected).abs() <= within * expected.abs().max(1.0)
}
