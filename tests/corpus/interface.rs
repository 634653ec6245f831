//! What a module takes and gives: its resources, and its inputs and outputs a location at a time.

use fgt_tests::Result;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

use crate::module::{Module, Scalar, Subject, Type, number};

pub struct Interface {
    pub module: Module,
    pub model: ExecutionModel,
    /// Whether keys are names, not numbers.
    pub by_name: bool,
    pub resources: Vec<Resource>,
    pub varyings: Vec<Varying>,
}

/// A descriptor or an array of them, or a block of constants.
pub struct Resource {
    /// What matches it with one of another module.
    pub key: String,
    pub variable: u32,
    /// `Uniform` only for a uniform buffer.
    pub class: StorageClass,
    pub set: u32,
    pub binding: u32,
    /// `None` if the host decides.
    pub count: Option<u32>,
    /// The type of one descriptor.
    pub ty: u32,
}

/// A scalar or vector that is all or part of an input or output.
#[derive(Clone)]
pub struct Varying {
    pub key: String,
    pub is_output: bool,
    pub variable: u32,
    /// The indices from the variable, or from one vertex of it.
    pub path: Vec<u32>,
    pub ty: u32,
    pub scalar: Scalar,
    pub count: u32,
    /// `None` for a built-in one.
    pub location: Option<u32>,
    pub component: u32,
    pub qualifiers: Vec<Decoration>,
}

const QUALIFIERS: [Decoration; 7] = {
    use Decoration::*;
    [Flat, NoPerspective, Centroid, Sample, Patch, PerVertexKHR, Index]
};

/// A name without the separators that compilers choose when they flatten a struct.
pub fn plain(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric(), "")
}

impl Interface {
    pub fn read(words: &[u32], by_name: bool) -> Result<Interface> {
        let module = Module::read(words)?;
        let model = module.raw.entry_points[0].operands[0].unwrap_execution_model();
        let variables =
            module.raw.types_global_values.iter().filter(|it| it.class.opcode == Op::Variable);
        let variables: Vec<_> = variables
            .map(|it| (it.result_id, it.result_type, it.operands[0].unwrap_storage_class()))
            .collect();
        let mut interface =
            Interface { module, model, by_name, resources: Vec::new(), varyings: Vec::new() };
        for (variable, pointer, class) in variables {
            use StorageClass::*;
            let (Some(variable), Some(Type::Pointer(ty))) =
                (variable, pointer.map(|it| interface.module.ty(it)))
            else {
                continue;
            };
            match class {
                Input | Output => interface.add_varyings(variable, ty, class == Output),
                UniformConstant
                | Uniform
                | StorageBuffer
                | PushConstant
                | ShaderRecordBufferKHR => {
                    interface.add_resource(variable, ty, class);
                }
                _ => {}
            }
        }
        Ok(interface)
    }

    pub fn is_used(&self, variable: u32) -> bool {
        self.module.used.contains(&variable)
    }

    fn add_resource(&mut self, variable: u32, mut ty: u32, mut class: StorageClass) {
        let (module, mut count) = (&self.module, Some(1));
        while let Type::Array(element, length) = module.ty(ty) {
            (ty, count) = (element, count.zip(length).map(|(outer, inner)| outer * inner));
        }
        if module.decoration((ty, None), Decoration::BufferBlock).is_some() {
            class = StorageClass::StorageBuffer;
        }
        let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
            .map(|which| module.decoration((variable, None), which).unwrap_or(0));
        let key = match class {
            StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR => {
                format!("{class:?}")
            }
            StorageClass::UniformConstant if self.by_name => plain(module.name((variable, None))),
            _ if self.by_name => plain(module.name((ty, None))),
            _ => format!("set {set} binding {binding}"),
        };
        self.resources.push(Resource { key, variable, class, set, binding, count, ty });
    }

    fn add_varyings(&mut self, variable: u32, mut ty: u32, is_output: bool) {
        use ExecutionModel::*;
        let has = |subject, which| self.module.decoration(subject, which).is_some();
        if let Type::Array(element, _) = self.module.ty(ty) {
            let is_patch = has((variable, None), Decoration::Patch)
                || has((element, Some(0)), Decoration::Patch);
            let has_vertices = match self.model {
                TessellationControl => !is_patch,
                TessellationEvaluation | Geometry => !is_patch && !is_output,
                MeshEXT => is_output,
                _ => has((variable, None), Decoration::PerVertexKHR),
            };
            if has_vertices {
                ty = element;
            }
        }
        let (key, path, qualifiers) = Default::default();
        let scalar = Scalar { kind: 'f', bits: 32 };
        let whole = Varying {
            key,
            is_output,
            variable,
            path,
            ty,
            scalar,
            count: 0,
            location: None,
            component: 0,
            qualifiers,
        };
        self.flatten(whole, Some((variable, None)), &mut None);
    }

    /// `next` is the location that follows those before `part`.
    fn flatten(&mut self, mut part: Varying, subject: Option<Subject>, next: &mut Option<u32>) {
        if let Some(subject) = subject {
            let decoration = |which| self.module.decoration(subject, which);
            *next = decoration(Decoration::Location).or(*next);
            part.component = decoration(Decoration::Component).unwrap_or(part.component);
            part.qualifiers.extend(
                QUALIFIERS.into_iter().filter(|&it| decoration(it).is_some_and(|it| it != 0)),
            );
            part.key = match decoration(Decoration::BuiltIn).and_then(BuiltIn::from_u32) {
                Some(builtin) => format!("{builtin:?}"),
                None => self.module.name(subject).rsplit('.').next().unwrap_or("").to_owned(),
            };
        }
        let inner =
            |ty, index| Varying { ty, path: [&part.path[..], &[index]].concat(), ..part.clone() };
        match self.module.ty(part.ty) {
            Type::Array(element, Some(count)) | Type::Matrix(element, count) => {
                for index in 0..count.min(256) {
                    let key = format!("{}[{index}]", part.key);
                    self.flatten(Varying { key, ..inner(element, index) }, None, next);
                }
            }
            Type::Struct(members) => {
                for (index, member) in (0..).zip(members) {
                    self.flatten(inner(member, index), Some((part.ty, Some(index))), next);
                }
            }
            _ => {
                let Some((scalar, count)) = self.module.components(part.ty) else { return };
                (part.scalar, part.count, part.location) = (scalar, count, *next);
                *next = next.map(|location| location + (scalar.bits * count).div_ceil(128));
                if let (Some(location), false) = (part.location, self.by_name) {
                    let second =
                        if part.qualifiers.contains(&Decoration::Index) { " index 1" } else { "" };
                    part.key = format!("location {location}.{}{second}", part.component);
                }
                part.key.insert_str(0, if part.is_output { "output " } else { "input " });
                part.qualifiers.sort();
                part.qualifiers.dedup();
                self.varyings.push(part);
            }
        }
    }

    /// A type with its offsets and strides. `member` is what holds it; `depth` counts the addresses to follow.
    pub fn describe(&self, ty: u32, member: Subject, depth: u32) -> String {
        let module = &self.module;
        let decoration = |subject, which| module.decoration(subject, which).unwrap_or(0);
        match module.ty(ty) {
            Type::Scalar(scalar) => scalar.to_string(),
            Type::Vector(element, count) => {
                format!("{}x{count}", self.describe(element, member, depth))
            }
            Type::Matrix(column, count) => {
                let order =
                    if decoration(member, Decoration::RowMajor) == 0 { "columns" } else { "rows" };
                let stride = decoration(member, Decoration::MatrixStride);
                format!("{}x{count} in {order} of {stride}", self.describe(column, member, depth))
            }
            Type::Array(element, length) => {
                let (length, stride) =
                    (length.unwrap_or(0), decoration((ty, None), Decoration::ArrayStride));
                format!("[{}; {length} of {stride}]", self.describe(element, member, depth))
            }
            Type::Struct(members) => {
                let members = (0..).zip(members).map(|(index, inner)| {
                    let member = (ty, Some(index));
                    (decoration(member, Decoration::Offset), self.describe(inner, member, depth))
                });
                let mut members: Vec<_> = members.collect();
                members.sort();
                let members: Vec<_> =
                    members.iter().map(|(offset, ty)| format!("{offset}: {ty}")).collect();
                format!("{{{}}}", members.join(", "))
            }
            Type::Pointer(_) if depth == 0 => "address".into(),
            // An address that steps from one number to the next is that of an array of them.
            Type::Pointer(pointee) if !matches!(module.ty(pointee), Type::Struct(_)) => {
                let stride = decoration((ty, None), Decoration::ArrayStride);
                format!(
                    "address of {{0: [{}; 0 of {stride}]}}",
                    self.describe(pointee, member, depth - 1)
                )
            }
            Type::Pointer(pointee) => {
                format!("address of {}", self.describe(pointee, member, depth - 1))
            }
            Type::Other => match (module.global(ty).class, &module.global(ty).operands[..]) {
                (_, [image]) => format!("sampled {}", self.describe(number(image), member, depth)),
                // Whether it holds depth is only a hint.
                (_, [texel, dimension, _, rest @ ..]) => {
                    let rest: String = rest.iter().map(|it| format!(" {it}")).collect();
                    // Vulkan has no rectangles, so a 2D image is bound for one.
                    let dimension = dimension.to_string().replace("Rect", "2D");
                    format!(
                        "image {} {dimension}{rest}",
                        self.describe(number(texel), member, depth)
                    )
                }
                (class, _) => class.opname.to_owned(),
            },
        }
    }
}
