//! What to feed shaders and how to launch them, in no API's terms.

use std::collections::BTreeMap;

use fgt_core::Stage;

use crate::{Data, Format, Instance, Result, Scalar};

/// Resources, and the passes that run on them one after another.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// Every resource. The elements of an array of descriptors must count up from 0.
    pub resources: BTreeMap<Place, (Usage, Memory)>,
    /// Push constants, from offset 0.
    pub push_constants: Data,
    /// The values of specialization constants, by id. A `bool` is a `u32`.
    pub specialization: BTreeMap<u32, Data>,
    /// The shader record of the ray-tracing blocks with this name, or with none.
    pub records: BTreeMap<Option<String>, Data>,
    /// The passes. Each sees all that the ones before it wrote.
    pub passes: Vec<Pass>,
}

/// Where shaders find a resource. `2` converts to binding 2 of set 0, and `(1, 2)` to that of set 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Set, binding and array element.
    Binding(u32, u32, u32),
    /// The location of a vertex input.
    Attribute(u32),
    /// The location of a fragment output. They must count up from 0.
    Color(u32),
    /// The depth buffer. Nearer fragments pass.
    Depth,
}

impl From<u32> for Place {
    fn from(binding: u32) -> Place {
        Place::Binding(0, binding, 0)
    }
}

impl From<(u32, u32)> for Place {
    fn from((set, binding): (u32, u32)) -> Place {
        Place::Binding(set, binding, 0)
    }
}

/// How shaders see a resource.
#[derive(Clone, Copy, Debug)]
pub enum Usage {
    /// A storage buffer.
    Storage,
    /// A uniform buffer.
    Uniform,
    /// A uniform texel buffer.
    Texels(Format),
    /// A storage texel buffer.
    StorageTexels(Format),
    /// A buffer with one value for each vertex.
    PerVertex(Format),
    /// A buffer with one value for each instance.
    PerInstance(Format),
    /// An image with its sampler.
    Texture(Sampler),
    /// An image to sample, without a sampler.
    SeparateTexture,
    /// A sampler alone.
    Sampler(Sampler),
    /// A storage image.
    Image,
    /// A subpass input. Their attachment indices count up in the order of their places.
    Subpass,
    /// An image to draw to.
    Attachment,
    /// An acceleration structure.
    Scene,
}

/// What a resource holds at the start.
#[derive(Clone, Debug)]
pub enum Memory {
    /// A buffer.
    Buffer(Data),
    /// An image.
    Image(Image),
    /// The objects of an acceleration structure.
    Scene(Vec<Instance>),
    /// The buffer or image of another place.
    Same(Place),
    /// Nothing, as for a sampler.
    None,
}

/// An image.
#[derive(Clone, Debug)]
pub struct Image {
    /// The format.
    pub format: Format,
    /// The kind.
    pub dimension: Dimension,
    /// Width, height and depth.
    pub size: [u32; 3],
    /// Makes it an array of this many elements.
    pub layers: Option<u32>,
    /// Mipmap levels.
    pub levels: u32,
    /// Samples in each texel. An image with several takes no texels and is not read back: one pass
    /// writes it and the next reads it.
    pub samples: u32,
    /// Whether the `sparse_` functions may read it. It is wholly resident.
    pub sparse: bool,
    /// By level, then layer, face or slice, then row. With none, colour is 0 and depth is 1.
    pub texels: Vec<u8>,
}

/// The kind of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are GLSL's")]
pub enum Dimension {
    D1,
    D2,
    D3,
    Cube,
}

impl Image {
    /// A plain 2D image.
    pub fn new(format: Format, width: u32, height: u32) -> Image {
        let (dimension, size) = (Dimension::D2, [width, height, 1]);
        Image {
            format,
            dimension,
            size,
            layers: None,
            levels: 1,
            samples: 1,
            sparse: false,
            texels: Vec::new(),
        }
    }

    /// Its layers, counting each face of a cube.
    pub fn faces(&self) -> u32 {
        self.layers.unwrap_or(1) * if self.dimension == Dimension::Cube { 6 } else { 1 }
    }

    /// Width, height and depth at `level`.
    pub fn level_size(&self, level: u32) -> [u32; 3] {
        self.size.map(|side| (side >> level).max(1))
    }

    /// The size of all that is at `level`.
    pub fn level_bytes(&self, level: u32) -> usize {
        (self.level_size(level).iter().product::<u32>() * self.faces() * self.format.bytes) as usize
    }
}

/// By default it takes the nearest texel of the nearest level, and clamps to the edge.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampler {
    /// Blends texels and levels.
    pub linear: bool,
    /// Wraps around.
    pub repeat: bool,
    /// Gives 1 where the reference is less than the texel.
    pub shadow: bool,
}

/// One dispatch, draw or launch of rays.
#[derive(Clone, Debug)]
pub struct Pass {
    /// What it does.
    pub action: Action,
    /// If not empty, the only named stage blocks that it uses.
    pub shaders: Vec<String>,
}

/// What a [`Pass`] does.
#[derive(Clone, Copy, Debug)]
pub enum Action {
    /// Runs this many workgroups.
    Compute([u32; 3]),
    /// Draws. A fragment shader alone gets a triangle that covers the target.
    Draw(Draw),
    /// Runs a ray generation shader this many times. Hit shaders of one name make a hit group.
    /// Hit groups, miss shaders and callable shaders are each numbered in source order.
    Trace([u32; 3]),
}

impl Action {
    /// Whether shaders of `stage` take part.
    pub fn uses(&self, stage: Stage) -> bool {
        match self {
            Action::Compute(_) => stage == Stage::Compute,
            Action::Draw(_) => (stage as u8) < Stage::Compute as u8,
            Action::Trace(_) => (stage as u8) > Stage::Compute as u8,
        }
    }
}

/// A draw. On every runner row 0 is at y = -1, depth runs from 0 to 1, and a triangle faces front
/// if it is counter-clockwise with y up.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    /// How vertices make primitives.
    pub topology: Topology,
    /// The number of vertices.
    pub vertices: u32,
    /// The number of instances.
    pub instances: u32,
    /// The index of the first vertex.
    pub first_vertex: u32,
    /// The index of the first instance.
    pub first_instance: u32,
    /// The workgroups of a task or mesh shader, which needs none of the above.
    pub groups: [u32; 3],
    /// The number of views for multiview, or 0.
    pub views: u32,
    /// How many clip distances the shaders write. OpenGL must be told.
    pub clip_planes: u32,
}

impl Default for Draw {
    fn default() -> Draw {
        Draw {
            topology: Topology::Triangles,
            vertices: 3,
            instances: 1,
            first_vertex: 0,
            first_instance: 0,
            groups: [1; 3],
            views: 0,
            clip_planes: 0,
        }
    }
}

/// How vertices make primitives.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names are OpenGL's")]
pub enum Topology {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TriangleStrip,
    TrianglesAdjacency,
    Patches(u32),
}

impl Job {
    /// Runs the compute shader in this many workgroups along x.
    pub fn compute(groups: u32) -> Job {
        Job::default().pass(Action::Compute([groups, 1, 1]))
    }

    /// Adds a pass.
    pub fn pass(mut self, action: Action) -> Job {
        self.passes.push(Pass { action, shaders: Vec::new() });
        self
    }

    /// Adds a resource.
    pub fn with(mut self, place: impl Into<Place>, usage: Usage, memory: Memory) -> Job {
        self.resources.insert(place.into(), (usage, memory));
        self
    }

    /// Adds a storage buffer.
    pub fn input(self, place: impl Into<Place>, data: impl Into<Data>) -> Job {
        self.with(place, Usage::Storage, Memory::Buffer(data.into()))
    }

    /// Adds a storage buffer of this many bytes, each `0xCD`.
    pub fn output(self, place: impl Into<Place>, bytes: usize) -> Job {
        self.input(place, Data::default().pad(bytes))
    }

    /// Adds a uniform buffer.
    pub fn uniform(self, place: impl Into<Place>, data: impl Into<Data>) -> Job {
        self.with(place, Usage::Uniform, Memory::Buffer(data.into()))
    }

    /// Where the memory of the resource at `place` is described.
    pub fn owner(&self, place: Place) -> Place {
        match self.resources.get(&place) {
            Some((_, Memory::Same(other))) => *other,
            _ => place,
        }
    }

    /// The image at `place`, if there is one.
    pub fn image(&self, place: Place) -> Option<&Image> {
        match self.resources.get(&self.owner(place)) {
            Some((_, Memory::Image(image))) => Some(image),
            _ => None,
        }
    }

    /// Refuses what would make a driver read past the end of our memory.
    pub(crate) fn check(&self) -> Result {
        for (place, (_, memory)) in &self.resources {
            let Memory::Image(image) = memory else { continue };
            let (given, size) =
                (image.texels.len(), (0..image.levels).map(|it| image.level_bytes(it)));
            let needed = if image.samples == 1 { size.sum() } else { 0 };
            if given != 0 && given != needed {
                return Err(
                    format!("the image at {place:?} takes {needed} bytes, not {given}").into()
                );
            }
        }
        Ok(())
    }
}

/// What each buffer and image holds at the end of a job.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outputs(pub BTreeMap<Place, Vec<u8>>);

impl Outputs {
    /// The bytes at `place`.
    pub fn bytes(&self, place: impl Into<Place>) -> &[u8] {
        &self.0[&place.into()]
    }

    /// The bytes at `place`, as numbers.
    pub fn get<T: Scalar>(&self, place: impl Into<Place>) -> Vec<T> {
        self.bytes(place).chunks_exact(size_of::<T>()).map(T::read).collect()
    }
}
