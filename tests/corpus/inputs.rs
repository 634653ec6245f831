//! Makes up the buffers and images of a module, from their types.
//!
//! Values are such as shaders expect: small integers, which are safe as indices and counts, and floats
//! near 1, which are positive in even rounds. Each depends only on the round and on a key, so two
//! modules that number their resources differently still get the same.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use fgt_tests::{
    Data, Dimension, Format, Geometry, Image, Instance, Job, Memory, Place, Random, Result,
    Sampler, Usage, f16,
};
use rspirv::dr::Instruction;
use rspirv::spirv::{Capability, Decoration, Dim, ImageFormat, Op, StorageClass};

use crate::interface::{Interface, Resource, plain};
use crate::module::{Module, Scalar, Subject, Type, number};

/// The width and height of every image, and of the framebuffer.
pub const SIDE: u32 = 8;
/// The most elements, and about the most bytes, of an array that has no length.
const ELEMENTS: u32 = 256;
const OPEN_BYTES: u32 = 1 << 14;
const MOST_BYTES: usize = 1 << 20;
/// How many elements of an array of descriptors differ. Made-up integers are below it.
const DISTINCT: u32 = 4;

/// Memory that the shader may write.
pub struct Writable {
    pub key: String,
    pub place: Place,
    /// The offset and type of each number. Kind `n` is a normalised one.
    pub numbers: Vec<(usize, Scalar)>,
}

pub struct Inputs<'a> {
    interface: &'a Interface,
    round: u64,
    random: Random,
    pub job: Job,
    pub writable: Vec<Writable>,
    /// A binding of set 0 that is free, as are all after it.
    pub spare: u32,
    /// The buffer that every address of a type points to.
    pointees: HashMap<Option<u32>, Place>,
    /// See [`converted`].
    converted: HashMap<Option<u32>, u32>,
}

#[derive(Default)]
struct Contents {
    data: Data,
    numbers: Vec<(usize, Scalar)>,
}

impl<'a> Inputs<'a> {
    pub fn new(interface: &'a Interface, round: u64) -> Result<Inputs<'a>> {
        let spare = interface.resources.iter().map(|it| it.binding + 1).max().unwrap_or(0);
        let converted = converted(&interface.module);
        let (random, job, writable, pointees) = Default::default();
        let mut inputs =
            Inputs { interface, round, random, job, writable, spare, pointees, converted };
        for resource in interface.resources.iter().filter(|it| interface.is_used(it.variable)) {
            inputs.add(resource)?;
        }
        Ok(inputs)
    }

    /// Makes the values that follow depend on `key` alone.
    pub fn seed(&mut self, key: &str) {
        let mut hasher = DefaultHasher::new();
        (key, self.round).hash(&mut hasher);
        self.random = Random::new(hasher.finish());
    }

    pub fn float(&mut self) -> f32 {
        let share = (self.random.below(1024) as f32 + 0.5) / 1024.0;
        if self.round.is_multiple_of(2) { 0.05 + share } else { share * 3.0 - 1.0 }
    }

    pub fn integer(&mut self) -> u32 {
        // Zero turns most features off, so it is rare at first.
        let least = u32::from(self.round == 0 && self.random.below(8) > 0);
        least + self.random.below((DISTINCT - least) as usize) as u32
    }

    /// The bytes of a number. Only as many as it has count.
    pub fn number(&mut self, scalar: Scalar) -> [u8; 8] {
        let bits = match (scalar.kind, scalar.bits) {
            ('f', 16) => f16::from_f32(self.float()).to_bits().into(),
            ('f', 32) => self.float().to_bits().into(),
            ('f', _) => f64::from(self.float()).to_bits(),
            ('n', _) => self.random.bits(),
            _ => self.integer().into(),
        };
        u64::to_le_bytes(bits)
    }

    fn add(&mut self, resource: &Resource) -> Result {
        let &Resource { set, binding, class, ty, .. } = resource;
        if class == StorageClass::PushConstant {
            self.seed(&resource.key);
            self.job.push_constants = self.contents(ty)?.data;
            return Ok(());
        }
        // An index is often the sum or the product of made-up integers.
        let count = resource.count.unwrap_or(DISTINCT * DISTINCT);
        if count > 1024 || binding > 4096 || set >= 8 {
            return Err("a binding is too large".into());
        }
        // An alias of a binding that is filled already.
        if self.job.resources.contains_key(&Place::Binding(set, binding, 0)) {
            return Ok(());
        }
        for element in 0..count {
            let (place, key) =
                (Place::Binding(set, binding, element), format!("{}[{element}]", resource.key));
            let like = Place::Binding(set, binding, element % DISTINCT);
            self.seed(&key);
            let mut numbers = Vec::new();
            let (usage, memory) = match (self.job.resources.get(&like), class) {
                (Some((usage, Memory::Buffer(_) | Memory::Image(_))), _) => {
                    (*usage, Memory::Same(like))
                }
                (_, StorageClass::UniformConstant) => self.handle(resource, &mut numbers)?,
                (_, StorageClass::Uniform) => {
                    (Usage::Uniform, Memory::Buffer(self.contents(ty)?.data))
                }
                _ => {
                    let contents = self.contents(ty)?;
                    numbers = contents.numbers;
                    (Usage::Storage, Memory::Buffer(contents.data))
                }
            };
            if !numbers.is_empty()
                && matches!(usage, Usage::Storage | Usage::StorageTexels(_) | Usage::Image)
            {
                self.writable.push(Writable { key, place, numbers });
            }
            self.job.resources.insert(place, (usage, memory));
        }
        Ok(())
    }

    fn contents(&mut self, block: u32) -> Result<Contents> {
        let mut contents = Contents::default();
        self.fill(&mut contents, block, 0, (0, None), 0)?;
        let size = contents.data.bytes.len().max(1).next_multiple_of(16);
        contents.data.bytes.resize(size, 0);
        Ok(contents)
    }

    /// `member` is what holds the value, and `step` is the distance between the components of a vector,
    /// if they are not adjacent.
    fn fill(
        &mut self,
        contents: &mut Contents,
        ty: u32,
        at: usize,
        member: Subject,
        step: usize,
    ) -> Result {
        let module = &self.interface.module;
        let decoration = |subject, which| module.decoration(subject, which).unwrap_or(0) as usize;
        let size = |ty| module.components(ty).map_or(4, |it| it.0.bits as usize / 8);
        let (element, count, stride, step) = match module.ty(ty) {
            Type::Scalar(Scalar { kind: 'u', bits: 64 }) if !self.converted.is_empty() => {
                return self.address(contents, self.converted.get(&member.1).copied(), at);
            }
            Type::Scalar(scalar) => return self.put(contents, scalar, at),
            Type::Pointer(pointee) => return self.address(contents, Some(pointee), at),
            Type::Vector(element, count) => (element, count, step.max(size(element)), 0),
            Type::Matrix(column, count) => match decoration(member, Decoration::RowMajor) {
                0 => (column, count, decoration(member, Decoration::MatrixStride), 0),
                _ => (column, count, size(column), decoration(member, Decoration::MatrixStride)),
            },
            Type::Array(element, length) => {
                let stride = decoration((ty, None), Decoration::ArrayStride);
                let open = (OPEN_BYTES / stride.max(1) as u32).clamp(DISTINCT, ELEMENTS);
                (element, length.unwrap_or(open), stride, 0)
            }
            Type::Struct(members) => {
                for (index, inner) in (0..).zip(members) {
                    let own = (ty, Some(index));
                    if self.interface.by_name && member.1.is_none() {
                        self.seed(&plain(module.name(own)));
                    }
                    self.fill(contents, inner, at + decoration(own, Decoration::Offset), own, 0)?;
                }
                return Ok(());
            }
            Type::Other => return Err("a buffer holds an opaque type".into()),
        };
        (0..count as usize)
            .try_for_each(|index| self.fill(contents, element, at + index * stride, member, step))
    }

    fn put(
        &mut self,
        Contents { data, numbers }: &mut Contents,
        scalar: Scalar,
        at: usize,
    ) -> Result {
        let size = scalar.bits as usize / 8;
        if at + size > MOST_BYTES {
            return Err("a buffer is too large".into());
        }
        data.bytes.resize(data.bytes.len().max(at + size), 0);
        data.bytes[at..at + size].copy_from_slice(&self.number(scalar)[..size]);
        numbers.push((at, scalar));
        Ok(())
    }

    /// With no `pointee`, the memory could be of any type, and gets integers.
    fn address(&mut self, contents: &mut Contents, pointee: Option<u32>, at: usize) -> Result {
        let place = Place::Binding(0, self.spare, 0);
        if !self.pointees.contains_key(&pointee) {
            let key = format!("the memory at address {}", self.pointees.len());
            self.spare += 1;
            self.pointees.insert(pointee, place);
            let Contents { mut data, numbers } = match pointee {
                Some(ty) => self.contents(ty)?,
                None => self.run_of(Scalar { kind: 'u', bits: 32 }, OPEN_BYTES as usize)?,
            };
            // Room for arithmetic on the address.
            data.bytes.resize(data.bytes.len() + OPEN_BYTES as usize, 0);
            self.writable.push(Writable { key, place, numbers });
            self.job.resources.insert(place, (Usage::Storage, Memory::Buffer(data)));
        }
        // Addresses differ from run to run, so they are not among the numbers to compare.
        contents.data.bytes.resize(contents.data.bytes.len().max(at + 8), 0);
        contents.data.addresses.push((at, self.pointees[&pointee]));
        Ok(())
    }

    fn run_of(&mut self, scalar: Scalar, bytes: usize) -> Result<Contents> {
        let mut contents = Contents::default();
        for at in (0..bytes).step_by(scalar.bits as usize / 8) {
            self.put(&mut contents, scalar, at)?;
        }
        Ok(contents)
    }

    fn handle(
        &mut self,
        resource: &Resource,
        numbers: &mut Vec<(usize, Scalar)>,
    ) -> Result<(Usage, Memory)> {
        let module = &self.interface.module;
        let (mut ty, mut shadow) =
            (module.global(resource.ty), module.compared.contains(&resource.variable));
        let is_combined = ty.class.opcode == Op::TypeSampledImage;
        match ty.class.opcode {
            Op::TypeSampledImage => ty = module.global(number(&ty.operands[0])),
            Op::TypeImage => {}
            Op::TypeSampler => {
                return Ok((
                    Usage::Sampler(Sampler { linear: false, repeat: true, shadow }),
                    Memory::None,
                ));
            }
            _ => {
                let corners = (0..9 * 16).map(|_| self.float() * 8.0 - 3.0).collect();
                return Ok((
                    Usage::Scene,
                    Memory::Scene(vec![Instance::new(Geometry::Triangles(corners))]),
                ));
            }
        }
        let [texel, _, depth, arrayed, multisampled, sampled] =
            [0, 1, 2, 3, 4, 5].map(|at| number(&ty.operands[at]));
        let (dimension, is_storage) = (ty.operands[1].unwrap_dim(), sampled == 2);
        shadow |= depth == 1;
        let texel = module.components(texel).ok_or("an image of no number")?.0;
        let (format, scalar) = format(ty.operands[6].unwrap_image_format(), texel, shadow)?;
        let mut image = Image::new(format, SIDE, SIDE);
        image.layers = (arrayed == 1).then_some(DISTINCT);
        let asks_residency =
            |it: &Instruction| it.operands[0] == Capability::SparseResidency.into();
        image.sparse = matches!(dimension, Dim::Dim2D | Dim::Dim3D)
            && module.raw.capabilities.iter().any(asks_residency);
        match dimension {
            Dim::Dim1D => (image.dimension, image.size[1]) = (Dimension::D1, 1),
            Dim::Dim3D => (image.dimension, image.size[2]) = (Dimension::D3, DISTINCT),
            Dim::DimCube => image.dimension = Dimension::Cube,
            _ => {}
        }
        if multisampled == 1 {
            image.samples = 4;
        } else {
            image.levels = if is_storage || dimension == Dim::DimBuffer { 1 } else { DISTINCT };
            let contents =
                self.run_of(scalar, (0..image.levels).map(|it| image.level_bytes(it)).sum())?;
            (image.texels, *numbers) = (contents.data.bytes, contents.numbers);
        }
        let usage = match dimension {
            Dim::DimBuffer => {
                let usage =
                    if is_storage { Usage::StorageTexels(format) } else { Usage::Texels(format) };
                return Ok((usage, Memory::Buffer(image.texels.into())));
            }
            Dim::DimSubpassData => Usage::Subpass,
            _ if is_storage => Usage::Image,
            _ if is_combined => {
                Usage::Texture(Sampler { linear: texel.kind == 'f', repeat: true, shadow })
            }
            _ => Usage::SeparateTexture,
        };
        Ok((usage, Memory::Image(image)))
    }
}

/// The type that the module takes a 64-bit integer for the address of, by the position of the member that
/// it reads the integer from, where that is plain to see.
fn converted(module: &Module) -> HashMap<Option<u32>, u32> {
    let code = || module.raw.all_inst_iter();
    let source = |of: &Instruction| code().find(|it| it.result_id == Some(number(&of.operands[0])));
    let conversions =
        code().filter(|it| it.class.opcode == Op::ConvertUToPtr).filter_map(|conversion| {
            let Type::Pointer(pointee) = module.ty(conversion.result_type?) else { return None };
            let value = source(conversion)?;
            let member = match value.class.opcode {
                Op::CompositeExtract => value.operands.last().map(number),
                Op::Load => {
                    let index = source(value)?.operands[1..].last().map(number);
                    index.filter(|&id| module.is_global(id)).and_then(|id| module.constant(id))
                }
                _ => None,
            };
            Some((member, pointee))
        });
    conversions.collect()
}

/// The declared format if the harness has it, or else the widest; and the type of its components.
fn format(declared: ImageFormat, texel: Scalar, shadow: bool) -> Result<(Format, Scalar)> {
    let suffix = if texel.kind == 'u' { "ui".into() } else { texel.kind.to_string() };
    let declared = format!("{declared:?}").to_lowercase().replace("snorm", "_snorm");
    let name = if shadow { "d32f".into() } else { declared };
    let format: Format = name.parse().or_else(|_| format!("rgba32{suffix}").parse())?;
    let kind = if format.is_integer() || format.name.ends_with('f') { texel.kind } else { 'n' };
    Ok((format, Scalar { kind, bits: format.bytes / format.components * 8 }))
}
