//! Runs a vertex, fragment or compute module on made-up inputs, and reads all that it wrote.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use fgt_core::Stage;
use fgt_tests::{Action, Data, Draw, Image, Memory, Module, Place, Result, Runner, Usage, f16};
use rspirv::spirv::ExecutionModel;

use crate::capture;
use crate::inputs::{Inputs, SIDE, Writable};
use crate::interface::{Interface, Varying};
use crate::module::Scalar;
use crate::pairs::Glslang;

const VERTICES: u32 = 12;
/// Room for the outputs of this many invocations.
const RECORDS: usize = (SIDE * SIDE) as usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    /// With the step by which its format may round it.
    Float(f64, f64),
    Integer(u64),
}

impl Number {
    fn read(bytes: &[u8], Scalar { kind, bits }: Scalar) -> Number {
        let mut all = [0; 8];
        all[..bits as usize / 8].copy_from_slice(&bytes[..bits as usize / 8]);
        let value = u64::from_le_bytes(all);
        match (kind, bits) {
            ('f', 16) => Number::Float(f16::from_bits(value as u16).into(), 1e-3),
            ('f', 32) => Number::Float(f32::from_bits(value as u32).into(), 0.0),
            ('f', _) => Number::Float(f64::from_bits(value), 0.0),
            ('n', _) => Number::Float(value as f64, 1.0),
            _ => Number::Integer(value),
        }
    }

    pub fn zero(self) -> Number {
        if let Number::Float(..) = self { Number::Float(0.0, 0.0) } else { Number::Integer(0) }
    }

    /// Whether a shader that went wrong would be unlikely to give it too.
    fn is_telling(self) -> bool {
        match self {
            Number::Float(value, _) => value.is_finite() && value != 0.0 && value != 1.0,
            Number::Integer(value) => value > 1,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Number::Float(value, _) => write!(out, "{:?}", value as f32),
            Number::Integer(value) => write!(out, "{value}"),
        }
    }
}

#[derive(Default)]
pub struct Values {
    /// By the key of an output or a resource.
    pub lists: BTreeMap<String, Vec<Number>>,
    /// Whether the shader wrote anything but zeros, ones and numbers that are not finite.
    pub is_telling: bool,
}

pub fn can_run(interface: &Interface) -> bool {
    interface.module.is_in_order
        && matches!(
            interface.model,
            ExecutionModel::Vertex | ExecutionModel::Fragment | ExecutionModel::GLCompute
        )
}

/// Runs `shader` on the inputs that suit `layout`.
pub fn run(
    shader: &Interface,
    layout: &Interface,
    round: u64,
    glslang: &Glslang,
) -> Result<Values> {
    let mut inputs = Inputs::new(layout, round)?;
    let given: Vec<_> =
        layout.varyings.iter().filter(|it| !it.is_output && it.location.is_some()).collect();
    let module = |stage, words| Module { stage, name: None, words, glsl: None };
    let mut modules = Vec::new();
    let (stage, action) = match shader.model {
        ExecutionModel::GLCompute => (Stage::Compute, Action::Compute([2, 2, 1])),
        ExecutionModel::Vertex => {
            add_attributes(&mut inputs, &given)?;
            (
                Stage::Vertex,
                Action::Draw(Draw { vertices: VERTICES, instances: 2, ..Draw::default() }),
            )
        }
        _ => {
            let text = feeder(&mut inputs, &given);
            modules.push(module(
                Stage::Vertex,
                glslang.compile(text.as_bytes(), Path::new("feeder"), Stage::Vertex)?.words,
            ));
            (Stage::Fragment, Action::Draw(Draw::default()))
        }
    };
    modules.push(module(stage, capture::wrap(shader, inputs.spare)?));
    let outputs: Vec<_> =
        shader.varyings.iter().filter(|it| it.is_output && shader.is_used(it.variable)).collect();
    let record: usize = outputs.iter().map(|it| it.count as usize).sum();
    let mut job = inputs.job.pass(action).input(inputs.spare, vec![0u32; 1 + record * RECORDS]);
    if stage != Stage::Compute {
        job = job.with(
            Place::Depth,
            Usage::Attachment,
            Memory::Image(Image::new("d32f".parse()?, SIDE, SIDE)),
        );
    }
    let after = Runner::VULKAN.run(&modules, &job)?;

    let mut values = Values::default();
    for Writable { key, place, numbers } in inputs.writable {
        let before = match &job.resources[&place].1 {
            Memory::Buffer(data) => &data.bytes,
            Memory::Image(image) => &image.texels,
            _ => continue,
        };
        let (after, list) = (after.bytes(place), values.lists.entry(key).or_default());
        for (at, scalar) in numbers {
            let number = Number::read(&after[at..], scalar);
            // Made-up integers are small, so any change in one tells.
            let is_new = number != Number::read(&before[at..], scalar);
            values.is_telling |=
                is_new && (number.is_telling() || matches!(number, Number::Integer(_)));
            list.push(number);
        }
    }
    let (records, mut at) = (&after.bytes(inputs.spare)[4..], 0);
    for output in outputs {
        let list = values.lists.entry(output.key.clone()).or_default();
        for start in (0..RECORDS).map(|invocation| invocation * record + at) {
            let words = start..start + output.count as usize;
            list.extend(words.map(|word| {
                Number::read(&records[word * 4..], Scalar { bits: 32, ..output.scalar })
            }));
        }
        values.is_telling |= list.iter().any(|it| it.is_telling());
        at += output.count as usize;
    }
    Ok(values)
}

/// Gives each location four components, of 32 bits unless the shader takes 64.
fn add_attributes(inputs: &mut Inputs, given: &[&Varying]) -> Result {
    for varying in given {
        let scalar = Scalar { bits: varying.scalar.bits.max(32), ..varying.scalar };
        let count = if scalar.bits == 64 { varying.count } else { 4 };
        let kind = if scalar.kind == 'u' { "ui".into() } else { scalar.kind.to_string() };
        let format = format!("{}{}{kind}", &"rgba"[..count as usize], scalar.bits).parse()?;
        let mut data = Data::default();
        inputs.seed(&varying.key);
        for _ in 0..VERTICES * count {
            data.bytes.extend(&inputs.number(scalar)[..scalar.bits as usize / 8]);
        }
        let place = Place::Attribute(varying.location.unwrap_or(0));
        inputs.job.resources.insert(place, (Usage::PerVertex(format), Memory::Buffer(data)));
    }
    Ok(())
}

/// A vertex shader that covers the target, and has other values of each input at each corner.
fn feeder(inputs: &mut Inputs, given: &[&Varying]) -> String {
    let mut text =
        "#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n".to_owned();
    let mut body = "int corner = gl_VertexIndex;
        gl_Position = vec4((corner & 1) * 4 - 1, (corner >> 1) * 4 - 1, 0.25 + 0.125 * corner, 1);\n"
        .to_owned();
    for (position, varying) in given.iter().enumerate() {
        let &Varying { scalar, count, location, component, .. } = *varying;
        let ty = match (count, scalar.kind) {
            (1, 'f') => format!("float{}_t", scalar.bits),
            (1, 'i') => format!("int{}_t", scalar.bits),
            (1, _) => format!("uint{}_t", scalar.bits),
            _ => format!("{scalar}vec{count}"),
        };
        inputs.seed(&varying.key);
        let mut number = |_| {
            if scalar.kind == 'f' {
                format!("{:?}", inputs.float())
            } else {
                inputs.integer().to_string()
            }
        };
        let [a, b, c] =
            [(); 3].map(|()| (0..count).map(&mut number).collect::<Vec<_>>().join(", "));
        let component =
            if component == 0 { String::new() } else { format!(", component = {component}") };
        text += &format!(
            "layout(location = {}{component}) out {ty} v{position};\n",
            location.unwrap_or(0)
        );
        body += &format!(
            "v{position} = corner == 0 ? {ty}({a}) : corner == 1 ? {ty}({b}) : {ty}({c});\n"
        );
    }
    format!("{text}void main() {{ {body} }}")
}
