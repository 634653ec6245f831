//! Derivatives through `ir::Builder`, of a type that has a differential type of its own.

use fgt_core::ir::{
    Builder, Callee, Declaration, Derivative, Differential, Fallible, Field, FunctionType,
    Operator, Parameter, Rvalue, Space, Type,
};
use fgt_core::{Code, Options, Span, Stage};
use fgt_tests::{Job, Module, Result, Runner, Trial, khronos, trial, unless_missing};

const AT: Span = Span::NONE;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("derivatives::builder::differential_type", differential_type),
        trial("derivatives::builder::field_of_such_a_type", || {
            let failure =
                rotations(false)?.emit_spirv(&Options::default()).err().ok_or("it compiles")?;
            assert_eq!(failure.diagnostics.list[0].code, Code::NotDifferentiable);
            assert!(failure.to_string().contains("a field of `Turn`"), "{failure}");
            Ok(())
        }),
    ]
}

fn differential_type() -> Result {
    let options = Options::default();
    let modules: Vec<Module> =
        rotations(true)?.emit_spirv(&options)?.shaders.into_iter().map(Into::into).collect();
    unless_missing(khronos::validate(&modules, options.target, &[]))?;
    let found = Runner::VULKAN
        .run(&modules, &Job::compute(1).input(0, [0.5, f32::NAN, 0.0, 1.0]))?
        .get::<f32>(0);
    // The function is the square of the angle's sine.
    assert!(
        (found[1] - 1f32.sin()).abs() < 1e-3 && (found[2] - 2.0 * 1f32.sin()).abs() < 1e-3,
        "{found:?}"
    );
    assert_eq!(found[3], 0.0, "a zero seed gives zero, though the rule's slope is a NaN");
    Ok(())
}

fn function(
    builder: &mut Builder,
    parameters: &[Type],
    result: Type,
    body: &dyn Fn(&mut Builder, &[Rvalue]) -> Fallible<Rvalue>,
) -> Fallible<Callee> {
    let parameters = parameters.iter().map(|&ty| Parameter::Value(ty)).collect();
    let callee = builder.declare_function("part", FunctionType { parameters, result }, AT)?;
    let mut values = Vec::new();
    for argument in builder.begin_function(callee)? {
        values.push(builder.value_of(argument, AT)?);
    }
    let value = body(builder, &values)?;
    builder.return_with(Some(value), AT)?;
    builder.end_function(AT).map(|()| callee)
}

fn call(builder: &mut Builder, callee: Callee, values: &[Rvalue]) -> Fallible<Rvalue> {
    let arguments: Vec<_> = values.iter().map(|&value| value.into()).collect();
    Ok(builder.call(callee, &arguments, AT)?.expect("it has a value"))
}

/// A `Turn` is a cosine and a sine, and its derivative is one float: the change in its angle.
fn rotations(has_rule: bool) -> Fallible<Builder> {
    let (mut builder, float) = (Builder::new(), Type::F32);
    let b = &mut builder;
    let turn = b.struct_type("Turn", &[Field::new("cos", float), Field::new("sin", float)], AT)?;
    let zero = function(b, &[], float, &|b, _| Ok(b.f32(0.0)))?;
    let add =
        function(b, &[float, float], float, &|b, it| b.binary(Operator::Add, it[0], it[1], AT))?;
    b.set_differential(turn, Differential { ty: float, zero, add }, AT)?;

    let height = function(b, &[turn], float, &|b, it| b.extract(it[0], 1, AT))?;
    let rule = function(b, &[turn, float], float, &|b, it| {
        let cosine = b.extract(it[0], 0, AT)?;
        b.binary(Operator::Multiply, cosine, it[1], AT)
    })?;
    if has_rule {
        b.set_derivative(Derivative::Jvp, height, rule, AT)?;
    }
    let square = function(b, &[turn], float, &|b, it| {
        let both = b.repeat(it[0], 2, AT)?;
        let [first, second] = [b.extract(both, 0, AT)?, b.extract(both, 1, AT)?];
        let [first, second] = [call(b, height, &[first])?, call(b, height, &[second])?];
        b.binary(Operator::Multiply, first, second, AT)
    })?;
    let grad = b.derivative(Derivative::Grad, square, AT)?;
    let jvp = b.derivative(Derivative::Jvp, square, AT)?;

    let floats = b.array_type(float, 4, AT)?;
    let data = b.global("data", Declaration::new(Space::Storage, floats).binding(0, 0), AT)?;
    let (entry, main) = b.entry_point(Stage::Compute, None, AT)?;
    let (one, two) = (b.u32(1), b.f32(2.0));
    b.set_workgroup_size(entry, [one; 3], AT)?;
    b.begin_function(main)?;
    let all = b.load(data, AT)?;
    let angle = b.extract(all, 0, AT)?;
    let mut parts = Vec::new();
    for name in ["cos", "sin"] {
        parts.extend(b.builtin(name, &[angle.into()], AT)?);
    }
    let point = b.construct(turn, &parts, AT)?;
    let (nan, zero) = (b.extract(all, 1, AT)?, b.extract(all, 2, AT)?);
    let broken = b.construct(turn, &[nan, parts[1]], AT)?;
    let found = [
        angle,
        call(b, grad, &[point])?,
        call(b, jvp, &[point, two])?,
        call(b, jvp, &[broken, zero])?,
    ];
    let found = b.construct(floats, &found, AT)?;
    b.store(data, found, AT)?;
    b.end_function(AT)?;
    Ok(builder)
}
