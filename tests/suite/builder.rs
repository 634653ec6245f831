//! `fgt_core::ir::Builder` as other people's compilers use it, and misuse it.

use fgt_core::ir::{
    Argument, Builder, Callee, Declaration, Fallible, Field, FunctionType, Layout, Lvalue,
    Operator, Parameter, Rvalue, Space, Type,
};
use fgt_core::{Code, DebugInfo, Options, Span, Stage, Target};
use fgt_tests::{Job, Module, Random, Result, Runner, Trial, khronos, trial};

const AT: Span = Span::NONE;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("builder::layouts_and_control_flow", layouts_and_control_flow),
        trial("builder::misuse", misuse),
        trial("builder::locations", locations),
        trial("builder::random_calls", random_calls),
    ]
}

/// A builder inside the body of a compute shader that has a buffer of `contents` at binding 0.
fn in_main(contents: fn(&mut Builder) -> Fallible<Type>) -> Fallible<(Builder, Lvalue)> {
    let mut builder = Builder::new();
    let ty = contents(&mut builder)?;
    let data = builder.global("data", Declaration::new(Space::Storage, ty).binding(0, 0), AT)?;
    let (entry, main) = builder.entry_point(Stage::Compute, None, AT)?;
    let one = builder.u32(1);
    builder.set_workgroup_size(entry, [one; 3], AT)?;
    builder.begin_function(main)?;
    Ok((builder, data))
}

fn integers(builder: &mut Builder) -> Fallible<Type> {
    builder.unsized_array_type(Type::I32, AT)
}

fn emit(builder: &Builder, options: &Options) -> Result<Vec<Module>> {
    let modules: Vec<Module> =
        builder.emit_spirv(options)?.shaders.into_iter().map(Into::into).collect();
    khronos::validate(&modules, Target::Vulkan12, &[])?;
    Ok(modules)
}

fn layouts_and_control_flow() -> Result {
    let (mut builder, data) = in_main(|builder| {
        let (matrix, three) =
            (builder.matrix_type(Type::F32, 2, 2, AT)?, builder.array_type(Type::F32, 3, AT)?);
        let spread = builder.with_stride(three, 8, AT)?;
        let ty = builder.struct_type(
            "Data",
            &[Field::new("m", matrix).row_major(), Field::new("a", spread).at_offset(24)],
            AT,
        )?;
        assert_eq!(builder.size_of(ty, Layout::Std430, AT)?, 48);
        assert_eq!(
            (builder.element_count(spread), builder.element_type(spread, 0)),
            (Some(3), Some(Type::F32))
        );
        Ok(ty)
    })?;
    // for i in 0..3 { switch i { 1 => continue, _ => a[i] = m[i / 2].y } }
    let (matrix, array) = (builder.field(data, 0, AT)?, builder.field(data, 1, AT)?);
    let (zero, two, three) = (builder.i32(0), builder.i32(2), builder.i32(3));
    let index = builder.begin_for(zero, three, false, None, AT)?;
    builder.begin_switch(index, AT)?;
    builder.begin_case(&[1], AT)?;
    builder.continue_loop(AT)?;
    builder.end_switch(AT)?;
    let half = builder.binary(Operator::Divide, index, two, AT)?;
    let column = builder.element(matrix, half, AT)?;
    let y = builder.components(column, &[1], AT)?;
    let (target, value) = (builder.element(array, index, AT)?, builder.load(y, AT)?);
    builder.store(target, value, AT)?;
    builder.end_for(AT)?;
    builder.end_function(AT)?;

    let job = Job::compute(1).input(0, [1f32, 2., 3., 4., 0., 0., 9., 9., 9., 9., 9., 9.]);
    for optimize in [false, true] {
        let mut options = Options::default();
        options.optimize = optimize;
        let outputs = Runner::VULKAN.run(&emit(&builder, &options)?, &job)?;
        assert_eq!(outputs.get::<f32>(0)[6..], [3., 9., 9., 9., 4., 9.]);
    }
    Ok(())
}

fn code<T>(result: Fallible<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}

fn misuse() -> Result {
    let ((mut builder, data), (mut other, other_data)) = (in_main(integers)?, in_main(integers)?);
    let (zero, half, foreign) = (builder.i32(0), builder.f32(0.5), other.i32(0));
    let first = builder.element(data, zero, AT)?;
    assert_eq!(code(builder.store(first, half, AT)), Some(Code::TypeMismatch));
    assert_eq!(code(builder.binary(Operator::Add, zero, half, AT)), Some(Code::InvalidOperands));
    assert_eq!(code(builder.store(first, foreign, AT)), Some(Code::InvalidIr));
    assert_eq!(code(builder.element(other_data, zero, AT)), Some(Code::InvalidIr));
    assert_eq!(code(builder.zero(other.array_type(Type::F32, 2, AT)?, AT)), Some(Code::InvalidIr));
    assert_eq!(code(builder.break_loop(AT)), Some(Code::MisplacedJump));
    assert_eq!(code(builder.end_if(AT)), Some(Code::InvalidIr));

    let value = builder.load(first, AT)?;
    let is_zero = builder.binary(Operator::Equal, value, zero, AT)?;
    builder.begin_if(is_zero, AT)?;
    let inner = builder.load(first, AT)?;
    assert_eq!(code(builder.end_function(AT)), Some(Code::InvalidIr));
    builder.end_if(AT)?;
    assert_eq!(code(builder.store(first, inner, AT)), Some(Code::InvalidIr));
    assert!(builder.emit_spirv(&Options::default()).is_err(), "a function is still open");
    builder.end_function(AT)?;
    emit(&builder, &Options::default())?;

    let unfinished = builder.declare_function(
        "f",
        FunctionType { parameters: Vec::new(), result: Type::I32 },
        AT,
    )?;
    assert!(builder.emit_spirv(&Options::default()).is_err(), "a function has no body");
    builder.begin_function(unfinished)?;
    assert_eq!(code(builder.return_with(Some(value), AT)), Some(Code::InvalidIr));
    assert_eq!(code(builder.end_function(AT)), Some(Code::MissingReturn));
    Ok(())
}

fn locations() -> Result {
    let (mut builder, data) = in_main(integers)?;
    let (at, zero) = (builder.location("toy/main.toy", 41, 7), builder.i32(0));
    let first = builder.element(data, zero, at)?;
    builder.store(first, zero, at)?;
    let error = builder.break_loop(at).expect_err("there is no loop");
    let text = builder.failure(error).to_string();
    assert!(text.contains("--> toy/main.toy:41:7"), "{text}");
    builder.end_function(at)?;
    let mut options = Options::default();
    options.debug = DebugInfo::Full;
    let text = khronos::disassemble(&emit(&builder, &options)?[0])?;
    assert!(text.contains("OpString \"main.toy\""), "{text}");
    assert!(text.lines().any(|line| line.contains("OpLine") && line.ends_with(" 41 0")), "{text}");
    Ok(())
}

/// Everything that a builder has handed out, in scope or not.
struct Handles {
    types: Vec<Type>,
    values: Vec<Rvalue>,
    places: Vec<Lvalue>,
    callees: Vec<Callee>,
}

/// Whatever is called, with whatever arguments, in whatever order: an error, or a valid module.
fn random_calls() -> Result {
    let (mut random, mut modules) = (Random::new(5), Vec::new());
    let rounds = Random::rounds(300);
    for round in 0..rounds {
        let (mut builder, data) = in_main(integers)?;
        let values = vec![
            builder.i32(0),
            builder.i32(1),
            builder.u32(2),
            builder.f32(0.5),
            builder.bool(true),
        ];
        let sampler = builder.named_type("sampler2D", AT)?;
        let texture = builder.global(
            "texture",
            Declaration::new(Space::Uniform, sampler).binding(0, 1),
            AT,
        )?;
        let first = builder.element(data, values[0], AT)?;
        let types = vec![
            Type::BOOL,
            Type::I32,
            Type::U32,
            Type::F32,
            Type::VEC2,
            Type::U64,
            Type::VOID,
            sampler,
        ];
        let mut handles =
            Handles { types, values, places: vec![data, texture, first], callees: Vec::new() };
        handles.values.push(builder.load(first, AT)?);
        for _ in 0..400 {
            // Most calls are refused, which is what this is about.
            let _ = random_call(&mut builder, &mut handles, &mut random);
        }
        close_everything(&mut builder, &handles);
        let mut options = Options::default();
        options.optimize = round % 2 == 0;
        match builder.emit_spirv(&options) {
            Ok(compiled) => modules.extend(compiled.shaders.into_iter().map(Module::from)),
            Err(failure) => assert!(
                failure.diagnostics.list.iter().all(|error| error.code == Code::Recursion),
                "round {round}: {failure}"
            ),
        }
    }
    assert!(
        modules.len() > rounds / 2,
        "only {} of {rounds} builders gave a module",
        modules.len()
    );
    khronos::validate(&modules, Target::Vulkan12, &[])
}

fn close_everything(builder: &mut Builder, handles: &Handles) {
    for next in handles.callees.iter().map(Some).chain([None]) {
        for _ in 0..32 {
            let _ = builder.end_if(AT).or_else(|_| builder.end_switch(AT));
            let _ = builder.end_for(AT).or_else(|_| builder.end_loop(&[], AT));
        }
        for &ty in &handles.types {
            let _ = builder.zero(ty, AT).and_then(|zero| builder.return_with(Some(zero), AT));
        }
        let _ = builder.end_function(AT);
        let _ = next.map(|&callee| builder.begin_function(callee));
    }
}

fn random_call(builder: &mut Builder, handles: &mut Handles, random: &mut Random) -> Fallible<()> {
    use Operator::*;
    let recent = |count: usize, random: &mut Random| {
        let window = random.pick(&[4, count]).min(count);
        count - 1 - random.below(window)
    };
    let [a, b, c] = [(); 3].map(|()| handles.values[recent(handles.values.len(), random)]);
    let (place, ty) =
        (handles.places[recent(handles.places.len(), random)], random.pick(&handles.types));
    let small = random.below(4) as u32;
    let arguments = &[(); 3].map(|()| random.pick(&[Argument::Value(a), b.into(), place.into()]))
        [..small as usize];
    let Handles { types, values, places, callees } = handles;
    match random.below(48) {
        0 => types.push(builder.vector_type(ty, small + 1, AT)?),
        1 => types.push(builder.matrix_type(ty, small + 1, 2, AT)?),
        2 => types.push(builder.array_type(ty, small, AT)?),
        3 => types.push(builder.struct_type(
            "S",
            &[Field::new("a", ty), Field::new("b", a.ty())],
            AT,
        )?),
        4 => values.push(builder.zero(ty, AT)?),
        5..=9 => values.push(builder.binary(
            random.pick(&[Add, Multiply, Divide, Remainder, ShiftLeft, BitXor, Less, Equal, Or]),
            a,
            b,
            AT,
        )?),
        10 => values.extend([builder.negate(a, AT)?, builder.not(a, AT)?]),
        11 | 12 => values.push(builder.construct(ty, &[a, b, c][..small as usize], AT)?),
        13 => values.push(builder.bitcast(a, ty, AT)?),
        14 => values.push(builder.convert(a, ty, AT)?),
        15 => values.push(builder.select(a, b, c, AT)?),
        16 => values.push(builder.extract(a, small, AT)?),
        17 => values.push(builder.index(a, b, AT)?),
        18 => values.push(builder.swizzle(a, &[small as u8, 0], AT)?),
        19 => values.push(builder.repeat(a, small * 200, AT)?),
        20 | 21 => places.push(builder.local(a, AT)?),
        22 => places.push(builder.element(place, a, AT)?),
        23 => places.push(builder.field(place, small, AT)?),
        24 => places.push(builder.components(place, &[1, small as u8], AT)?),
        25..=27 => values.push(builder.load(place, AT)?),
        28 | 29 => builder.store(place, a, AT)?,
        30 => values.push(builder.length(place, AT)?),
        31 => values.extend(builder.builtin(
            random.pick(&["max", "abs", "texture", "atomic_add", "modf", "barrier"]),
            arguments,
            AT,
        )?),
        32 | 33 => builder.begin_if(a, AT)?,
        34 => builder.begin_else(AT)?,
        35 => values.push(builder.end_if_with(a, b, AT)?),
        36 => builder.begin_switch(a, AT)?,
        37 => builder.begin_case(&[1, small.into()][..small.min(2) as usize], AT)?,
        38 => builder.end_if(AT).or_else(|_| builder.end_switch(AT))?,
        39 => values.push(builder.begin_for(a, b, small == 0, (small == 1).then_some(c), AT)?),
        40 => builder.end_for(AT).or_else(|_| builder.end_loop(&[], AT))?,
        41 if small == 0 => builder.begin_loop(&[], AT).map(drop)?,
        41 => builder.begin_continuing(AT)?,
        42 => [Builder::break_loop, Builder::continue_loop, Builder::break_switch]
            [small as usize % 3](builder, AT)?,
        43 if small == 0 => builder.return_with(random.pick(&[None, Some(a)]), AT)?,
        44 => {
            let parameters =
                [Parameter::Value(a.ty()), Parameter::Inout(place.ty()), Parameter::Out(ty)]
                    [..small as usize]
                    .to_vec();
            callees.push(builder.declare_function(
                "f",
                FunctionType { parameters, result: ty },
                AT,
            )?);
        }
        45 if !callees.is_empty() => {
            values.extend(builder.call(random.pick(callees), arguments, AT)?)
        }
        46 if !callees.is_empty() && small == 0 => {
            builder.end_function(AT)?;
            for parameter in builder.begin_function(random.pick(callees))? {
                match parameter {
                    Argument::Value(value) => values.push(value),
                    Argument::Place(place) => places.push(place),
                }
            }
        }
        _ => {}
    }
    Ok(())
}
