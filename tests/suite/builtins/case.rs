//! Runs calls of built-in functions on a device, and compares what they give with what they should.

use std::collections::BTreeMap;

use fgt_tests::{Data, Job, Program, Result, Runner, Variant, f16, khronos, unless_missing};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Float(f64),
    Int(i128),
}

/// A scalar, a vector, or a matrix column by column.
#[derive(Clone)]
pub struct Value {
    scalar: &'static str,
    columns: usize,
    numbers: Vec<Number>,
}

pub fn floats(scalar: &'static str, numbers: &[f64]) -> Value {
    Value { scalar, columns: 1, numbers: numbers.iter().map(|&it| Number::Float(it)).collect() }
}

pub fn matrix(scalar: &'static str, columns: usize, numbers: &[f64]) -> Value {
    Value { columns, ..floats(scalar, numbers) }
}

/// The numbers wrap to fit.
pub fn integers(scalar: &'static str, numbers: &[i128]) -> Value {
    let numbers = numbers.iter().map(|&it| Number::Int(wrap(scalar, it))).collect();
    Value { scalar, columns: 1, numbers }
}

pub fn bools(values: &[bool]) -> Value {
    Value {
        scalar: "bool",
        columns: 1,
        numbers: values.iter().map(|&it| Number::Int(it.into())).collect(),
    }
}

pub fn width(scalar: &str) -> u32 {
    scalar[1..].parse().unwrap()
}

pub fn wrap(scalar: &str, number: i128) -> i128 {
    let unused = 128 - width(scalar);
    let high = number << unused;
    if scalar.starts_with('i') { high >> unused } else { (high as u128 >> unused) as i128 }
}

impl Value {
    fn rows(&self) -> usize {
        self.numbers.len() / self.columns
    }

    fn type_name(&self) -> String {
        let prefix = match self.scalar {
            "f32" => "",
            "f64" => "d",
            "i32" | "u32" | "bool" => &self.scalar[..1],
            other => other,
        };
        match (self.columns, self.rows()) {
            (1, 1) => self.scalar.into(),
            (1, rows) => format!("{prefix}vec{rows}"),
            (columns, rows) => format!("{prefix}mat{columns}x{rows}"),
        }
    }

    /// The scalar that holds it in a buffer.
    fn stored(&self) -> &'static str {
        if self.scalar == "bool" { "u32" } else { self.scalar }
    }

    /// The value of one component alone.
    pub fn component(&self, position: usize) -> Value {
        Value { numbers: vec![self.numbers[position.min(self.numbers.len() - 1)]], ..self.clone() }
    }
}

pub struct Case {
    pub name: &'static str,
    pub arguments: Vec<Value>,
    pub result: Option<Value>,
    /// What the call writes to its last arguments.
    pub written: Vec<Value>,
    /// The position of an argument that is a constant even when the others are not.
    pub constant: Option<usize>,
}

pub fn case<const N: usize>(name: &'static str, arguments: [Value; N], result: Value) -> Case {
    Case {
        name,
        arguments: arguments.into(),
        result: Some(result),
        written: Vec::new(),
        constant: None,
    }
}

impl Case {
    /// For a function that goes component by component: this case, then each component as scalars.
    pub fn and_scalars(self) -> Vec<Case> {
        let count = self.result.iter().chain(&self.written).next().unwrap().numbers.len();
        let pick = |values: &[Value], at| values.iter().map(|it| it.component(at)).collect();
        let scalar = |at| Case {
            name: self.name,
            arguments: pick(&self.arguments, at),
            result: self.result.as_ref().map(|it| it.component(at)),
            written: pick(&self.written, at),
            constant: self.constant,
        };
        let mut cases: Vec<Case> = [0, count - 1].map(scalar).into();
        cases.push(self);
        cases
    }
}

fn encode(scalar: &str, number: Number) -> Vec<u8> {
    match (scalar, number) {
        ("f16", Number::Float(value)) => f16::from_f64(value).to_le_bytes().into(),
        ("f32", Number::Float(value)) => (value as f32).to_le_bytes().into(),
        (_, Number::Float(value)) => value.to_le_bytes().into(),
        (_, Number::Int(value)) => value.to_le_bytes()[..width(scalar) as usize / 8].into(),
    }
}

fn decode(scalar: &str, bytes: &[u8]) -> Number {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | byte as u64);
    match scalar {
        "f16" => Number::Float(f16::from_bits(bits as u16).into()),
        "f32" => Number::Float(f32::from_bits(bits as u32).into()),
        "f64" => Number::Float(f64::from_bits(bits)),
        _ => Number::Int(wrap(scalar, bits.into())),
    }
}

/// A shader with a buffer of inputs and one of outputs for each scalar type.
#[derive(Default)]
struct Shader {
    body: String,
    inputs: BTreeMap<&'static str, Vec<Number>>,
    /// Each with the call that gives it.
    outputs: BTreeMap<&'static str, Vec<(Number, String)>>,
}

impl Shader {
    fn argument(&mut self, value: &Value, folded: bool) -> String {
        let scalar = value.stored();
        let mut component = |&number: &Number| match number {
            Number::Int(number) if folded => format!("{scalar}({number})"),
            Number::Float(number) if folded && number.is_finite() => {
                format!("{scalar}({number:?})")
            }
            Number::Float(number) if folded => {
                format!("{scalar}(uint_bits_to_float({}))", (number as f32).to_bits())
            }
            _ => {
                let inputs = self.inputs.entry(scalar).or_default();
                inputs.push(number);
                format!("in_{scalar}[{}]", inputs.len() - 1)
            }
        };
        let components: Vec<String> = value.numbers.iter().map(&mut component).collect();
        format!("{}({})", value.type_name(), components.join(", "))
    }

    fn call(&mut self, case: &Case, folded: bool) {
        let mut arguments = Vec::new();
        for (position, value) in case.arguments.iter().enumerate() {
            arguments.push(self.argument(value, folded || case.constant == Some(position)));
        }
        for (position, value) in case.written.iter().enumerate() {
            self.body += &format!("let written{position}: {}\n", value.type_name());
            arguments.push(format!("written{position}"));
        }
        let call = format!("{}({})", case.name, arguments.join(", "));
        let given: Vec<_> = case.arguments.iter().map(|it| &it.numbers).collect();
        let label = format!("{}{given:?}", case.name);
        if let Some(result) = &case.result {
            self.body += &format!("let result: {} = {call}\n", result.type_name());
            self.put("result", result, &label);
        } else {
            self.body += &format!("{call}\n");
        }
        for (position, value) in case.written.iter().enumerate() {
            self.put(&format!("written{position}"), value, &label);
        }
    }

    fn put(&mut self, name: &str, value: &Value, label: &str) {
        let (scalar, rows) = (value.stored(), value.rows());
        let outputs = self.outputs.entry(scalar).or_default();
        for (at, &number) in value.numbers.iter().enumerate() {
            let part = match (value.columns, rows) {
                (1, 1) => name.into(),
                (1, _) => format!("{name}[{at}]"),
                _ => format!("{name}[{}][{}]", at / rows, at % rows),
            };
            self.body += &format!("out_{scalar}[{}] = {scalar}({part})\n", outputs.len());
            outputs.push((number, format!("{part} of {} {label}", value.type_name())));
        }
    }
}

/// Absolute up to 1, and relative above. Folding rounds once; Vulkan lets a device's inverse sines
/// be off by 4,096 ulps of `f32`, and its `f16` functions by 2^-7.
fn tolerance(scalar: &str, folded: bool) -> f64 {
    match (scalar, folded) {
        ("f16", true) => 5e-4,
        ("f32", true) => 6e-8,
        ("f16", false) => 8e-3,
        ("f32", false) => 5e-4,
        _ => 1e-13,
    }
}

/// With `folded`, the arguments are constants, and the compiler must do all the work.
pub fn check(cases: &[Case], folded: bool) -> Result {
    let mut shader = Shader::default();
    cases.iter().for_each(|case| shader.call(case, folded));
    let (mut text, mut job) = (String::new(), Job::compute(1));
    for (binding, (scalar, outputs)) in shader.outputs.iter().enumerate() {
        text += &format!("buffer out_{scalar} binding({binding}) : [{scalar}]\n");
        job = job.output(binding as u32, outputs.len() * width(scalar) as usize / 8);
    }
    for (binding, (scalar, inputs)) in (shader.outputs.len() as u32..).zip(&shader.inputs) {
        text += &format!("buffer in_{scalar} binding({binding}) readonly : [{scalar}]\n");
        let bytes: Vec<u8> = inputs.iter().flat_map(|&number| encode(scalar, number)).collect();
        job = job.input(binding, Data::from(bytes));
    }
    let mut program =
        Program::new(format!("{text}compute_shader workgroup_size(1) {{\n{}}}", shader.body));
    if shader.outputs.keys().chain(shader.inputs.keys()).any(|scalar| width(scalar) < 32) {
        program.skip.push("opengl".into());
    }
    if folded {
        check_only_stores(&program)?;
    }
    let mut wrong = Vec::new();
    for run in program.run_everywhere(&job)? {
        for (binding, (scalar, outputs)) in shader.outputs.iter().enumerate() {
            let results = run.outputs.bytes(binding as u32).chunks(width(scalar) as usize / 8);
            for (bytes, (expected, label)) in results.zip(outputs) {
                let actual = decode(scalar, bytes);
                let is_right = match (actual, *expected) {
                    (Number::Float(actual), Number::Float(expected)) => {
                        (actual - expected).abs()
                            <= tolerance(scalar, folded) * expected.abs().max(1.0)
                    }
                    (actual, expected) => actual == expected,
                };
                if !is_right {
                    wrong.push(format!("{}: {label} is {actual:?}, not {expected:?}", run.name));
                }
            }
        }
    }
    if wrong.is_empty() { Ok(()) } else { Err(wrong.join("\n").into()) }
}

fn check_only_stores(program: &Program) -> Result {
    let modules = program.compile(&Variant::OPTIMIZED, &Runner::VULKAN)?;
    let text = unless_missing(khronos::disassemble(&modules[0]))?.unwrap_or_default();
    let allowed = ["OpAccessChain", "OpStore", "OpLabel", "OpReturn", "OpFunctionEnd"];
    let mut code = text.lines().skip_while(|line| !line.contains("OpLabel"));
    match code.find(|line| !allowed.iter().any(|opcode| line.contains(opcode))) {
        Some(line) => Err(format!("not folded: {}", line.trim()).into()),
        None => Ok(()),
    }
}
