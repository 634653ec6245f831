//! What the functions of floats must give, from the formulas of the GLSL specification.

use std::f64::consts::{E, LN_2, PI};

use super::case::{Case, bools, case, floats, integers, matrix};

// Every argument is exact in `f16`.
const X: [f64; 4] = [-2.75, 0.375, 1.0, 3.25];
const Y: [f64; 4] = [1.5, -0.25, 1.0, -2.0];
const UNIT: [f64; 4] = [-0.75, 0.0, 0.25, 0.875];
const POSITIVE: [f64; 4] = [0.125, 1.0, 2.0, 9.5];

/// A function that goes component by component.
fn each<const N: usize>(
    t: &'static str,
    name: &'static str,
    arguments: [&[f64]; N],
    reference: impl Fn([f64; N]) -> f64,
) -> Vec<Case> {
    let result = [0, 1, 2, 3].map(|at| reference(arguments.map(|it| it[at % it.len()])));
    case(name, arguments.map(|it| floats(t, it)), floats(t, &result)).and_scalars()
}

fn down(x: f64) -> f64 {
    (-100..100).map(f64::from).rfind(|&whole| whole <= x).unwrap()
}

fn within(x: f64, low: f64, high: f64) -> f64 {
    if x < low {
        low
    } else if x > high {
        high
    } else {
        x
    }
}

/// GLSL has no `f64` form of these.
pub fn transcendental(t: &'static str) -> Vec<Case> {
    let exp = |x: f64| E.powf(x);
    let powers = [-3.0, -1.0, 0.0, 1.0, 2.0, 5.0]
        .map(|power| each(t, "pow", [&X, &[power]], |[x, _]| x.powi(power as i32)));
    let mut cases: Vec<_> = [
        each(t, "radians", [&[-90.0, 0.0, 45.0, 200.0]], |[x]| x * PI / 180.0),
        each(t, "degrees", [&X], |[x]| x * 180.0 / PI),
        each(t, "sin", [&X], |[x]| (PI / 2.0 - x).cos()),
        each(t, "cos", [&X], |[x]| (PI / 2.0 - x).sin()),
        each(t, "tan", [&X], |[x]| x.sin() / x.cos()),
        each(t, "asin", [&UNIT], |[x]| x.atan2((1.0 - x * x).sqrt())),
        each(t, "acos", [&UNIT], |[x]| (1.0 - x * x).sqrt().atan2(x)),
        each(t, "atan", [&X], |[x]| x.atan2(1.0)),
        each(t, "atan", [&X, &Y], |[y, x]| 2.0 * (y / (x.hypot(y) + x)).atan()),
        each(t, "sinh", [&X], |[x]| (exp(x) - exp(-x)) / 2.0),
        each(t, "cosh", [&X], |[x]| (exp(x) + exp(-x)) / 2.0),
        each(t, "tanh", [&X], |[x]| (exp(2.0 * x) - 1.0) / (exp(2.0 * x) + 1.0)),
        each(t, "asinh", [&X], |[x]| (x + x.hypot(1.0)).ln()),
        each(t, "acosh", [&[1.0, 1.5, 2.0, 9.0]], |[x]| (x + (x * x - 1.0).sqrt()).ln()),
        each(t, "atanh", [&UNIT], |[x]| ((1.0 + x) / (1.0 - x)).ln() / 2.0),
        each(t, "pow", [&POSITIVE, &Y], |[x, y]| exp(y * x.ln())),
        each(t, "pow", [&POSITIVE, &[0.75]], |[x, y]| exp(y * x.ln())),
        each(t, "exp", [&X], |[x]| exp(x)),
        each(t, "exp2", [&X], |[x]| exp(x * LN_2)),
        each(t, "log", [&POSITIVE], |[x]| x.log2() * LN_2),
        each(t, "log2", [&POSITIVE], |[x]| x.ln() / LN_2),
    ]
    .into_iter()
    .flatten()
    .collect();
    // Only a constant exponent allows a negative base.
    cases.extend(powers.into_iter().flatten().map(|case| Case { constant: Some(1), ..case }));
    cases
}

pub fn common(t: &'static str) -> Vec<Case> {
    let smooth = |[low, high, x]: [f64; 3]| {
        let t = within((x - low) / (high - low), 0.0, 1.0);
        3.0 * t * t - 2.0 * t * t * t
    };
    let odd = floats(t, &[f64::NAN, 1.0, f64::INFINITY, f64::NEG_INFINITY]);
    let (x, y, choice) = (floats(t, &X), floats(t, &Y), bools(&[true, false, false, true]));
    let chosen = floats(t, &[X[0], Y[1], Y[2], X[3]]);
    let (significands, exponents) = ([-0.6875, 0.75, 0.5, 0.8125], integers("i32", &[2, -1, 1, 2]));
    let modf = case("modf", [x.clone()], floats(t, &[-0.75, 0.375, 0.0, 0.25]));
    let frexp = case("frexp", [x.clone()], floats(t, &significands));
    let compare = |name, result| vec![case(name, [x.clone(), y.clone()], bools(result))];
    [
        each(t, "sqrt", [&POSITIVE], |[x]| x.powf(0.5)),
        each(t, "inversesqrt", [&POSITIVE], |[x]| x.powf(-0.5)),
        each(t, "abs", [&X], |[x]| x.max(-x)),
        each(t, "sign", [&UNIT], |[x]| f64::from(x > 0.0) - f64::from(x < 0.0)),
        each(t, "floor", [&X], |[x]| down(x)),
        each(t, "ceil", [&X], |[x]| -down(-x)),
        each(t, "trunc", [&X], |[x]| f64::from(x as i32)),
        each(t, "round", [&X], |[x]| down(x + 0.5)),
        each(t, "round_even", [&[-2.5, 0.5, 1.5, 3.5]], |[x]| 2.0 * down(x / 2.0 + 0.5)),
        each(t, "fract", [&X], |[x]| x - down(x)),
        each(t, "mod", [&X, &Y], |[x, y]| (x % y + y) % y),
        each(t, "mod", [&X, &[2.0]], |[x, y]| x.rem_euclid(y)),
        each(t, "min", [&X, &Y], |[x, y]| within(x, -99.0, y)),
        each(t, "max", [&X, &Y], |[x, y]| within(x, y, 99.0)),
        each(t, "max", [&[0.5], &X], |[x, y]| within(x, y, 99.0)),
        each(t, "clamp", [&X, &[0.0], &[2.0]], |[x, low, high]| within(x, low, high)),
        each(t, "mix", [&X, &Y, &UNIT], |[x, y, a]| x + (y - x) * a),
        each(t, "mix", [&X, &Y, &[0.25]], |[x, y, a]| x + (y - x) * a),
        each(t, "step", [&Y, &X], |[edge, x]| if x < edge { 0.0 } else { 1.0 }),
        each(t, "smoothstep", [&[0.0], &[2.0], &X], smooth),
        each(t, "fma", [&X, &Y, &UNIT], |[a, b, c]| a * b + c),
        each(t, "nonuniform", [&X], |[x]| x),
        case("mix", [y.clone(), x.clone(), choice.clone()], chosen.clone()).and_scalars(),
        case("select", [choice, x.clone(), y.clone()], chosen).and_scalars(),
        case("select", [bools(&[false]), x.clone(), y.clone()], y.clone()).and_scalars(),
        case("isnan", [odd.clone()], bools(&[true, false, false, false])).and_scalars(),
        case("isinf", [odd], bools(&[false, false, true, true])).and_scalars(),
        case("ldexp", [floats(t, &significands), exponents.clone()], x.clone()).and_scalars(),
        Case { written: vec![exponents], ..frexp }.and_scalars(),
        Case { written: vec![floats(t, &[-2.0, 0.0, 1.0, 3.0])], ..modf }.and_scalars(),
        compare("less_than", &[true, false, false, false]),
        compare("less_than_equal", &[true, false, true, false]),
        compare("greater_than", &[false, true, false, true]),
        compare("greater_than_equal", &[false, true, true, true]),
        compare("equal", &[false, false, true, false]),
        compare("not_equal", &[true, true, false, true]),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Small cases with exact answers.
pub fn geometry(t: &'static str) -> Vec<Case> {
    let (v, m) =
        (|numbers: &[f64]| floats(t, numbers), |columns, it: &[f64]| matrix(t, columns, it));
    let (a, b, up) = (v(&[2.0, -3.0, 6.0]), v(&[1.0, 5.0, 2.0]), v(&[0.0, 1.0]));
    let wide = m(3, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let two = m(2, &[4.0, 2.0, 7.0, 6.0]);
    let three = m(3, &[1.0, 0.0, 5.0, 2.0, 1.0, 6.0, 3.0, 4.0, 0.0]);
    let four = [1., 0., 2., 0., 1., 2., 0., 0., 0., 1., 1., 1., 3., 0., 0., 1.];
    let adjugate = [2., 2., -4., 4., -1., 7., 2., -2., 7., -1., 2., -2., -6., -6., 12., 4.];
    // With eta = 0.75 and a cosine of 0.5, k is 1 - 0.5625 * 0.75.
    let bent = -(0.578_125_f64).sqrt();
    vec![
        case("length", [a.clone()], v(&[7.0])),
        case("length", [v(&[-2.5])], v(&[2.5])),
        case("distance", [a.clone(), b.clone()], v(&[9.0])),
        case("distance", [v(&[1.0]), v(&[3.5])], v(&[2.5])),
        case("dot", [a.clone(), b.clone()], v(&[-1.0])),
        case("dot", [v(&[1.5]), v(&[-3.0])], v(&[-4.5])),
        case("cross", [a.clone(), b.clone()], v(&[-36.0, 2.0, 13.0])),
        case("normalize", [a.clone()], v(&[2.0 / 7.0, -3.0 / 7.0, 6.0 / 7.0])),
        case("normalize", [v(&[-4.0])], v(&[-1.0])),
        case("faceforward", [b.clone(), a.clone(), b.clone()], b.clone()),
        case("faceforward", [a.clone(), b.clone(), b.clone()], v(&[-2.0, 3.0, -6.0])),
        case("reflect", [v(&[3.0, -2.0]), up.clone()], v(&[3.0, 2.0])),
        case("refract", [v(&[0.875, -0.5]), up.clone(), v(&[0.75])], v(&[0.65625, bent])),
        case("refract", [v(&[0.875, -0.5]), up, v(&[2.0])], v(&[0.0, 0.0])),
        case("matrix_comp_mult", [wide.clone(), wide.clone()], m(3, &[1., 4., 9., 16., 25., 36.])),
        case("outer_product", [v(&[1.0, 2.0]), a], m(3, &[2.0, 4.0, -3.0, -6.0, 6.0, 12.0])),
        case("transpose", [wide], m(2, &[1.0, 3.0, 5.0, 2.0, 4.0, 6.0])),
        case("determinant", [two.clone()], v(&[10.0])),
        case("determinant", [three.clone()], v(&[1.0])),
        case("determinant", [m(4, &four)], v(&[16.0])),
        case("inverse", [two], m(2, &[0.6, -0.2, -0.7, 0.4])),
        case("inverse", [three], m(3, &[-24., 20., -5., 18., -15., 4., 5., -4., 1.])),
        case("inverse", [m(4, &four)], m(4, &adjugate.map(|it| it / 16.0))),
    ]
}
