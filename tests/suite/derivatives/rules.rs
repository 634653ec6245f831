//! Every rule, in both modes and at each width that it has, against central differences of the same
//! function written in Rust. A test in fgt-core checks that no rule is missing here.

use std::array::from_fn;

use fgt_tests::{Job, Program, Result, Trial, Variant, trial};

use super::is_close;

type Vector = [f64; 3];
type Point = [f64; 16];

/// A rule's name, its use on `x`, `y` and `z`, and that on one component. Each is tried on scalars
/// and on vectors.
type Lanewise = (&'static str, &'static str, fn(f64, f64, f64) -> f64);

#[rustfmt::skip]
const NARROW: &[Lanewise] = &[
    ("radians", "radians(x * 50.0)", |x, _, _| (x * 50.0).to_radians()),
    ("degrees", "degrees(x * 0.02)", |x, _, _| (x * 0.02).to_degrees()),
    ("sin", "sin(x)", |x, _, _| x.sin()),
    ("cos", "cos(x)", |x, _, _| x.cos()),
    ("tan", "tan(x)", |x, _, _| x.tan()),
    ("asin", "asin(x)", |x, _, _| x.asin()),
    ("acos", "acos(x)", |x, _, _| x.acos()),
    ("atan", "atan(x)", |x, _, _| x.atan()),
    ("atan", "atan(x, -y)", |x, y, _| x.atan2(-y)),
    ("atan", "atan(x * 600.0, y * 600.0)", |x, y, _| x.atan2(y)),
    ("sinh", "sinh(x)", |x, _, _| x.sinh()),
    ("cosh", "cosh(x)", |x, _, _| x.cosh()),
    ("tanh", "tanh(x)", |x, _, _| x.tanh()),
    ("asinh", "asinh(x)", |x, _, _| x.asinh()),
    ("acosh", "acosh(x + 1.0)", |x, _, _| (x + 1.0).acosh()),
    ("atanh", "atanh(x)", |x, _, _| x.atanh()),
    ("exp", "exp(x)", |x, _, _| x.exp()),
    ("exp2", "exp2(x)", |x, _, _| x.exp2()),
    ("log", "log(x)", |x, _, _| x.ln()),
    ("log2", "log2(x)", |x, _, _| x.log2()),
    ("pow", "pow(x, y)", |x, y, _| x.powf(y)),
    ("pow", "pow(-x, 3.0)", |x, _, _| -x * x * x),
];

#[rustfmt::skip]
const ANY_WIDTH: &[Lanewise] = &[
    ("negate", "-x", |x, _, _| -x),
    ("add", "x + y", |x, y, _| x + y),
    ("subtract", "x - y", |x, y, _| x - y),
    ("multiply", "x * y", |x, y, _| x * y),
    ("divide", "x / y", |x, y, _| x / y),
    ("remainder", "(x - 2.0) % y", |x, y, _| (x - 2.0) % y),
    ("mod", "mod(x - 2.0, y)", |x, y, _| (x - 2.0).rem_euclid(y)),
    ("sqrt", "sqrt(x)", |x, _, _| x.sqrt()),
    ("inversesqrt", "inversesqrt(x)", |x, _, _| 1.0 / x.sqrt()),
    ("abs", "abs(x - y)", |x, y, _| (x - y).abs()),
    ("sign", "sign(x - y) * z", |x, y, z| (x - y).signum() * z),
    ("floor", "floor(x * 3.0) * z", |x, _, z| (x * 3.0).floor() * z),
    ("ceil", "ceil(x * 3.0) * z", |x, _, z| (x * 3.0).ceil() * z),
    ("trunc", "trunc(x * 3.0) * z", |x, _, z| (x * 3.0).trunc() * z),
    ("round", "round(x * 3.0) * z", |x, _, z| (x * 3.0).round() * z),
    ("round_even", "round_even(x * 3.0) * z", |x, _, z| (x * 3.0).round() * z),
    ("step", "step(x, y) * z", |x, y, z| if y < x { 0.0 } else { z }),
    ("fract", "fract(x * 3.0)", |x, _, _| (x * 3.0).fract()),
    ("modf", "modf(x * 3.0, y) * y", |x, _, _| (x * 3.0).fract() * (x * 3.0).trunc()),
    ("frexp", "frexp(x * 5.0, n)", |x, _, _| x * 5.0 / ((x * 5.0).log2().floor() + 1.0).exp2()),
    ("ldexp", "ldexp(x, n + 2)", |x, _, _| x * 4.0),
    ("min", "min(x, y)", |x, y, _| x.min(y)),
    ("max", "max(x, y)", |x, y, _| x.max(y)),
    ("clamp", "clamp(x * 2.0 - 0.5, y * 0.7, z + 0.3)", |x, y, z| (x * 2.0 - 0.5).max(y * 0.7).min(z + 0.3)),
    ("mix", "mix(x, y, z)", |x, y, z| x * (1.0 - z) + y * z),
    ("fma", "fma(x, y, z)", |x, y, z| x * y + z),
    ("smoothstep", "smoothstep(x - 0.5, y + 0.5, z)", |x, y, z| {
        let t = ((z - x + 0.5) / (y - x + 1.0)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }),
];

/// These give a scalar. `x`, `y` and `z` are vectors, `m` is their matrix, `W` and `U` are constant
/// vectors, and `p` is all the inputs.
type Whole = (&'static str, &'static str, fn(Vector, Vector, Vector, &Point) -> f64);

#[rustfmt::skip]
const WHOLE: &[Whole] = &[
    ("scale", "dot(x * p[9], W) + (m * p[10])[1].z", |x, y, _, p| dot(x, W) * p[9] + y[2] * p[10]),
    ("length", "length(x) + length(-p[9])", |x, _, _, p| length(x) + p[9]),
    ("distance", "distance(x, y) + distance(p[9], -p[10])", |x, y, _, p| length(sum(x, y, -1.0)) + p[9] + p[10]),
    ("dot", "dot(x, y)", |x, y, _, _| dot(x, y)),
    ("cross", "dot(cross(x, y), W)", |x, y, _, _| dot(cross(x, y), W)),
    ("normalize", "dot(normalize(x), W) + normalize(p[9])", |x, _, _, _| dot(x, W) / length(x) + 1.0),
    ("faceforward", "dot(faceforward(x, y, z) - faceforward(y, -x, z), W)", |x, y, _, _| -dot(sum(x, y, 1.0), W)),
    ("reflect", "dot(reflect(x, y), W)", |x, y, _, _| dot(sum(x, y, -2.0 * dot(x, y)), W)),
    ("reflect", "reflect(p[9], p[10])", |_, _, _, p| p[9] - 2.0 * p[9] * p[10] * p[10]),
    ("refract", "dot(refract(x, -y, p[9]), W)", |x, y, _, p| {
        let c = -dot(x, y);
        let k = 1.0 - p[9] * p[9] * (1.0 - c * c);
        p[9] * dot(x, W) + (p[9] * c + k.sqrt()) * dot(y, W)
    }),
    ("refract", "dot(refract(x * 0.1, y, p[9] + 2.0), W) + p[0]", |_, _, _, p| p[0]),
    ("matrix_product", "dot(m * y, W) + dot(z * m, U)", |x, y, z, _| {
        dot(apply([x, y, z], y), W) + dot(z, apply([x, y, z], U))
    }),
    ("matrix_product", "dot((mat2x3(x, y) * mat3x2(z, x)) * U, W)", |x, y, z, _| {
        let inner = [z[0] * U[0] + z[2] * U[1] + x[1] * U[2], z[1] * U[0] + x[0] * U[1] + x[2] * U[2]];
        dot(x, W) * inner[0] + dot(y, W) * inner[1]
    }),
    ("outer_product", "dot(outer_product(x, y.xy) * U.xy, W)", |x, y, _, _| dot(x, W) * (y[0] * U[0] + y[1] * U[1])),
    ("transpose", "dot(transpose(mat2x3(x, y)) * U, W.xy)", |x, y, _, _| dot(x, U) * W[0] + dot(y, U) * W[1]),
    ("determinant", "determinant(mat2(x.xy, y.xy))", |x, y, _, _| x[0] * y[1] - x[1] * y[0]),
    ("determinant", "determinant(m) + determinant(mat3(x, x, z))", |x, y, z, _| dot(x, cross(y, z))),
    ("determinant", "determinant(mat4(vec4(x, p[9]), vec4(y, p[10]), vec4(z, p[11]), vec4(W, p[12])))", |x, y, z, p| {
        let minor = |a, b, c| dot(a, cross(b, c));
        p[12] * minor(x, y, z) - p[11] * minor(x, y, W) + p[10] * minor(x, z, W) - p[9] * minor(y, z, W)
    }),
    ("inverse", "dot(inverse(m + mat3(1.0)) * U, W)", |mut x, mut y, mut z, _| {
        (x[0], y[1], z[2]) = (x[0] + 1.0, y[1] + 1.0, z[2] + 1.0);
        dot([cross(y, z), cross(z, x), cross(x, y)].map(|row| dot(row, U)), W) / dot(x, cross(y, z))
    }),
];

const W: Vector = [0.75, -0.5, 1.25];
const U: Vector = [0.5, 1.0, -0.25];

/// Exact in `f16`, and away from every step.
fn point() -> Point {
    [29, 51, 14, 45, 23, 37, 18, 41, 55, 39, 27, 48, 20, 33, 25, 44].map(|it| it as f64 / 64.0)
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

fn sum(a: Vector, b: Vector, factor: f64) -> Vector {
    from_fn(|at| a[at] + b[at] * factor)
}

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|at| a[(at + 1) % 3] * b[(at + 2) % 3] - a[(at + 2) % 3] * b[(at + 1) % 3])
}

fn apply(columns: [Vector; 3], a: Vector) -> Vector {
    from_fn(|row| dot(columns.map(|column| column[row]), a))
}

struct Case {
    name: String,
    /// Of a function of `p`.
    body: String,
    reference: Box<dyn Fn(&Point) -> f64>,
}

const VECTORS: &str = "let x = vec3(p[0], p[1], p[2])  let y = vec3(p[3], p[4], p[5])  let z = vec3(p[6], p[7], p[8])";

fn lanewise(rows: &'static [Lanewise]) -> Vec<Case> {
    let case = |&(_, text, one): &'static Lanewise| Case {
        name: text.into(),
        body: format!(
            "{VECTORS}  let n = ivec3(0)  let first = dot({text}, W)\n\
             let x = p[9]  let y = p[10]  let z = p[11]  let n = 0  return first + ({text})"
        ),
        reference: Box::new(move |p| {
            dot(from_fn(|at| one(p[at], p[at + 3], p[at + 6])), W) + one(p[9], p[10], p[11])
        }),
    };
    rows.iter().map(case).collect()
}

fn whole() -> Vec<Case> {
    let case = |&(_, text, all): &'static Whole| Case {
        name: text.into(),
        body: format!("{VECTORS}  let m = mat3(x, y, z)  return {text}"),
        reference: Box::new(move |p| {
            let [x, y, z] = [0, 3, 6].map(|first| from_fn(|at| p[first + at]));
            all(x, y, z, p)
        }),
    };
    WHOLE.iter().map(case).collect()
}

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (scalar, prefix, within) in [("f16", "f16", 4e-2), ("f32", "", 2e-3), ("f64", "d", 1e-6)] {
        let mut add = |name, cases: fn() -> Vec<Case>| {
            let name = format!("derivatives::rules::{name}_{scalar}");
            trials.push(trial(name, move || check(&cases(), scalar, prefix, within)));
        };
        add("common", || lanewise(ANY_WIDTH));
        add("geometry", whole);
        if scalar != "f64" {
            add("transcendental", || lanewise(NARROW));
        }
    }
    trials
}

/// Invocation `i` finds the derivative along axis `i` in each mode, and in `f32` the second
/// derivative along that axis and the first.
fn check(cases: &[Case], scalar: &str, prefix: &str, within: f64) -> Result {
    let (mut functions, mut calls) = (String::new(), String::new());
    for (at, Case { body, .. }) in cases.iter().enumerate() {
        functions += &format!(
            "fn case{at}(p: [{scalar}; 16]) -> {scalar} {{ {body} }}
             fn g{at}(p: [{scalar}; 16]) -> [{scalar}; 16] {{ return grad(case{at})(p) }}\n"
        );
        let second = if scalar == "f32" { format!("jvp(g{at})(p, axis)[0]") } else { "0.0".into() };
        calls += &format!(
            "found[{at} * 16 + i] = [f64(jvp(case{at})(p, axis)), f64(g{at}(p)[i]), f64({second})]\n"
        );
    }
    let mut text = format!(
        "const W = vec3({W:?})  const U = vec3({U:?})\n{functions}
        buffer point binding(0) : [f64]
        buffer found binding(1) : [[f64; 3]]
        compute_shader workgroup_size(16) {{
            let i = gl_local_invocation_index
            let p: [{scalar}; 16]  let axis: [{scalar}; 16]
            for k in 0..16 {{ p[k] = {scalar}(point[k]) }}
            axis[i] = 1.0
            {calls}
        }}"
    );
    for constant in [W, U] {
        text = text
            .replace(&format!("{constant:?}"), format!("{constant:?}").trim_matches(['[', ']']));
    }
    for word in ["vec", "mat"] {
        text = text
            .replace(word, &format!("{prefix}{word}"))
            .replace(&format!("i{prefix}vec"), "ivec");
    }
    let mut program = Program::new(text);
    program.options.deny_warnings = false;
    program.skip.extend((scalar == "f16").then(|| "opengl".into()));
    let job = Job::compute(1).input(0, point().to_vec()).output(1, cases.len() * 16 * 24);
    let mut faults = Vec::new();
    for run in program.run_briefly(&[Variant::OPTIMIZED], &job)? {
        for (position, row) in run.outputs.get::<f64>(1).chunks(3).enumerate() {
            let (Case { name, reference, .. }, axis) = (&cases[position / 16], position % 16);
            // Mesa 22's GLSL compiler takes `ldexp` of a zero double for a power of two.
            let uses_ldexp = name.starts_with("ldexp") || name.starts_with("frexp");
            if uses_ldexp && scalar == "f64" && run.name.contains("glsl-opengl") {
                continue;
            }
            let first = difference(reference, &point(), axis, 1e-6);
            let second = difference(&|p| difference(reference, p, 0, 1e-4), &point(), axis, 1e-4);
            if !is_close(row[0], first, within)
                || !is_close(row[1], first, within)
                || scalar == "f32" && !is_close(row[2], second, within)
            {
                faults.push(format!(
                    "{}: {name}, axis {axis}: {row:?}, not {first} and {second}",
                    run.name
                ));
            }
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

fn difference(function: &dyn Fn(&Point) -> f64, point: &Point, axis: usize, step: f64) -> f64 {
    let at = |offset| function(&from_fn(|it| point[it] + if it == axis { offset } else { 0.0 }));
    (at(step) - at(-step)) / (2.0 * step)
}
