//! Reads a [`Reflection`] from the IR, in time linear in the globals and in what each stage uses.

use super::data::Describer;
use super::{Constants, EntryPoint, Reflection, Resource, ResourceKind, SpecConstant, Varying};
use crate::analysis::Uses;
use crate::analysis::defaults::Defaults;
use crate::base::hash::{HashIndex, hash_bytes, mix};
use crate::base::stage::{Stage, Stages};
use crate::config::{Options, Target};
use crate::ir::{ConstId, Flags, Global, Module};
use crate::types::{Dimension, Image, Layout, Length, Space, TypeKind};

/// The features and extensions are only those of the declarations: writing a module finds the rest.
pub fn reflect(module: &Module, uses: &Uses, options: &Options) -> Reflection {
    let reflection = Reflection::empty(options.target);
    let (describer, index) = (Describer::new(module), HashIndex::default());
    let mut gatherer =
        Gatherer { module, describer, index, defaults: Defaults::default(), reflection };
    // For each global, the entry points that use it.
    let mut users = vec![Vec::<u32>::new(); module.globals.len()];
    for (position, entry) in module.entry_points.iter().enumerate() {
        gatherer.entry_point(entry);
        for used in &uses.entries[position].globals {
            users[used.global.0 as usize].push(position as u32);
        }
    }
    for (global, users) in module.globals.iter().zip(&mut users) {
        if let Some(entry) = global.entry
            && !users.contains(&entry)
        {
            users.push(entry);
        }
        gatherer.global(global, users);
    }
    gatherer.finish(options)
}

struct Gatherer<'a> {
    module: &'a Module,
    describer: Describer<'a>,
    /// Finds a resource by its name and binding.
    index: HashIndex,
    defaults: Defaults,
    reflection: Reflection,
}

impl Gatherer<'_> {
    fn entry_point(&mut self, entry: &crate::ir::EntryPoint) {
        let size = |id| self.default_count(id).unwrap_or(1);
        let entry_point = EntryPoint {
            stage: entry.stage,
            name: entry.name.map(|name| self.describer.text(Some(name))),
            doc: self.describer.doc(entry.doc),
            workgroup_size: entry.workgroup_size.map(|([x, y, z], _)| [size(x), size(y), size(z)]),
            inputs: Vec::new(),
            outputs: Vec::new(),
            resources: Vec::new(),
            push_constants: Vec::new(),
        };
        self.reflection.entry_points.push(entry_point);
        if entry.stage == Stage::Task {
            self.reflection.need_feature("taskShader");
        }
    }

    fn default_count(&self, id: ConstId) -> Option<u32> {
        self.defaults.count(self.module, id)
    }

    fn global(&mut self, global: &Global, users: &[u32]) {
        let mut stages = Stages::NONE;
        for &user in users {
            stages = stages.union(Stages::of(&[self.module.entry_points[user as usize].stage]));
        }
        match global.space {
            Space::Output
                if global.spirv_builtin() == Some(spirv::BuiltIn::PrimitiveShadingRateKHR)
                    && stages != Stages::NONE =>
            {
                self.reflection.need_feature("primitiveFragmentShadingRate");
                if stages.contains(Stage::Mesh) {
                    self.reflection.need_feature("primitiveFragmentShadingRateMeshShader");
                }
            }
            Space::Input
                if global.spirv_builtin() == Some(spirv::BuiltIn::ViewIndex)
                    && stages.contains(Stage::Mesh) =>
            {
                self.reflection.need_feature("multiviewMeshShader");
            }
            Space::Input | Space::Output => self.varying(global, users),
            Space::Handle | Space::Uniform | Space::Storage => self.resource(global, stages, users),
            Space::PushConstant | Space::ShaderRecord => self.constants(global, stages, users),
            Space::Workgroup if global.initializer.is_some() => {
                self.reflection.need_feature("shaderZeroInitializeWorkgroupMemory");
            }
            _ => {}
        }
    }

    fn varying(&mut self, global: &Global, users: &[u32]) {
        let (Some(location), None) = (global.qualifiers.location, global.builtin) else { return };
        for &user in users {
            let (name, ty) =
                (self.describer.text(Some(global.name)), self.describer.ty(global.ty, None));
            let varying = Varying { name, location, qualifiers: global.qualifiers, ty };
            let entry = &mut self.reflection.entry_points[user as usize];
            match global.space {
                Space::Input => entry.inputs.push(varying),
                _ => entry.outputs.push(varying),
            }
            if let Some(1) = global.qualifiers.index {
                self.reflection.need_feature("dualSrcBlend");
            }
        }
    }

    fn constants(&mut self, global: &Global, stages: Stages, users: &[u32]) {
        let Some(block) = self.describer.block(global.ty) else { return };
        self.need_layout(block.layout, global.space, stages);
        let (name, doc) = (self.describer.text(Some(global.name)), self.describer.doc(global.doc));
        let constants = Constants { name, doc, span: global.span, stages, block };
        let Reflection { entry_points, push_constants, shader_records, .. } = &mut self.reflection;
        if global.space == Space::ShaderRecord {
            return shader_records.push(constants);
        }
        for &user in users {
            entry_points[user as usize].push_constants.push(push_constants.len());
        }
        push_constants.push(constants);
    }

    fn resource(&mut self, global: &Global, stages: Stages, users: &[u32]) {
        use ResourceKind::*;
        let (types, qualifiers) = (&self.module.types, global.qualifiers);
        let (ty, count) = match types.kind(global.ty) {
            TypeKind::Array(array) => match array.length {
                Length::Fixed(count) => (array.element, Some(count)),
                Length::Specialized(id) => (array.element, self.default_count(ConstId(id))),
                Length::Runtime => (array.element, None),
            },
            _ => (global.ty, Some(1)),
        };
        let (kind, image) = match *types.kind(ty) {
            TypeKind::Image(image) => (image_kind(image, SampledImage), Some(image)),
            TypeKind::SampledImage(image) => (image_kind(image, CombinedImageSampler), Some(image)),
            TypeKind::Sampler { .. } => (Sampler, None),
            TypeKind::AccelerationStructure => (AccelerationStructure, None),
            _ if global.space == Space::Uniform => (UniformBuffer, None),
            _ => (StorageBuffer, None),
        };
        let mut resource = Resource {
            name: self.describer.text(Some(global.name)),
            doc: self.describer.doc(global.doc),
            span: global.span,
            set: qualifiers.set,
            binding: qualifiers.binding.unwrap_or(0),
            kind,
            count,
            stages,
            type_name: self.module.type_name(ty),
            qualifiers,
            block: self.describer.block(ty),
            image,
        };
        if let Some(block) = &resource.block {
            self.need_layout(block.layout, global.space, stages);
            #[cfg(feature = "ir-extensions")]
            if let (super::DataType::Struct(position), Some(value)) =
                (&block.ty, global.initializer)
            {
                self.describer.set_defaults(*position, value);
            }
        }
        if matches!(kind, StorageBuffer | StorageImage | StorageTexelBuffer)
            && !qualifiers.flags.has(Flags::READONLY)
        {
            self.need_stores(stages);
        }
        if kind == AccelerationStructure && stages != Stages::NONE {
            self.reflection.need_feature("accelerationStructure");
        }
        if qualifiers.flags.has(Flags::HEAP) {
            return;
        }
        let (Target::Wgpu, CombinedImageSampler, Some(binding), Some(image)) =
            (self.reflection.target, kind, qualifiers.sampler_binding, image)
        else {
            return self.add_resource(resource, users);
        };
        let name = format!("{}_sampler", resource.name);
        let type_name = if image.shadow { "samplerShadow" } else { "sampler" }.to_owned();
        let sampler = Resource { name, type_name, binding, kind: Sampler, ..resource.clone() };
        resource.kind = SampledImage;
        resource.type_name = resource.type_name.replace("sampler", "texture");
        self.add_resource(resource, users);
        self.add_resource(sampler, users);
    }

    /// In HLSL, a texture and a sampler with one binding are one descriptor, named after the texture.
    /// Says whether `resource` has become part of such a pair.
    #[cfg(feature = "hlsl")]
    fn combine(&mut self, resource: &Resource, users: &[u32]) -> bool {
        use super::ResourceKind::{CombinedImageSampler, SampledImage, Sampler};
        let other = match resource.kind {
            _ if self.module.language != crate::config::Language::Hlsl => return false,
            SampledImage => Sampler,
            Sampler => SampledImage,
            _ => return false,
        };
        let (resources, place) = (&mut self.reflection.resources, (resource.set, resource.binding));
        let hash = mix(mix(7, place.0.into()), place.1.into());
        let is_other =
            |known: &Resource| (known.set, known.binding, known.kind) == (place.0, place.1, other);
        let Some(position) =
            self.index.find(hash, |at| resources.get(at as usize).is_some_and(is_other))
        else {
            self.index.insert(hash, resources.len() as u32);
            return false;
        };
        let (position, known) = (position as usize, &mut resources[position as usize]);
        let stages = known.stages.union(resource.stages);
        if other == Sampler {
            *known = resource.clone();
        }
        (known.kind, known.stages) = (CombinedImageSampler, stages);
        for &user in users {
            let used = &mut self.reflection.entry_points[user as usize].resources;
            if !used.contains(&position) {
                used.push(position);
            }
        }
        true
    }

    fn add_resource(&mut self, resource: Resource, users: &[u32]) {
        #[cfg(feature = "hlsl")]
        if self.combine(&resource, users) {
            return;
        }
        let resources = &mut self.reflection.resources;
        let place = (resource.set as u64) << 32 | resource.binding as u64;
        let hash = mix(hash_bytes(resource.name.as_bytes()), place);
        let is_same = |at: u32| {
            let Some(other) = resources.get(at as usize) else { return false };
            (other.name == resource.name && other.type_name == resource.type_name)
                && (other.kind == resource.kind && other.count == resource.count)
                && (other.qualifiers == resource.qualifiers && other.block == resource.block)
        };
        let position = self.index.find(hash, is_same).map_or(resources.len(), |at| at as usize);
        match resources.get_mut(position) {
            Some(same) => same.stages = same.stages.union(resource.stages),
            None => {
                self.index.insert(hash, position as u32);
                resources.push(resource);
            }
        }
        for &user in users {
            self.reflection.entry_points[user as usize].resources.push(position);
        }
    }

    fn finish(mut self, options: &Options) -> Reflection {
        let constants = &self.module.constants;
        for constant in &constants.specialized {
            let ty = constants.get(constant.default).ty;
            if let (Some(scalar), Some(default)) = (ty.scalar(), constants.number(constant.default))
            {
                let (id, span) = (constant.id, constant.span);
                let (name, doc) =
                    (self.describer.text(Some(constant.name)), self.describer.doc(constant.doc));
                let constant = SpecConstant { name, doc, span, id, scalar, default };
                self.reflection.spec_constants.push(constant);
            }
        }
        // An address that is only ever made from a `u64` is in no resource.
        let types = &self.module.types;
        for index in crate::types::Type::FIRST_IN_TABLE..types.index_bound() {
            if let TypeKind::Address(address) = types.kind(types.at(index)) {
                self.describer.ty(types.at(index), None);
                self.need_layout(address.layout, Space::Physical, Stages::ALL);
            }
        }
        if options.relaxed_offsets || self.module.types.relaxed_offsets {
            self.reflection.need_extension("VK_KHR_relaxed_block_layout");
        }
        let pointees = self.describer.pointees();
        Reflection { pointees, structs: self.describer.structs, ..self.reflection }
    }

    fn need_layout(&mut self, layout: Layout, space: Space, stages: Stages) {
        match (layout, space) {
            _ if stages.bits() == 0 => {}
            (Layout::Scalar, _) => self.reflection.need_feature("scalarBlockLayout"),
            (Layout::Std430, Space::Uniform) => {
                self.reflection.need_feature("uniformBufferStandardLayout");
            }
            _ => {}
        }
    }

    /// Vulkan asks for these wherever storage is not `readonly`, whether or not it is written.
    fn need_stores(&mut self, stages: Stages) {
        use Stage::*;
        const EARLY: Stages = Stages::of(&[Vertex, TessControl, TessEvaluation, Geometry]);
        if stages.contains(Fragment) {
            self.reflection.need_feature("fragmentStoresAndAtomics");
        }
        if stages.intersection(EARLY).bits() != 0 {
            self.reflection.need_feature("vertexPipelineStoresAndAtomics");
        }
    }
}

/// `sampled` is the kind of an ordinary texture.
fn image_kind(image: Image, sampled: ResourceKind) -> ResourceKind {
    match (image.dimension, image.storage) {
        (Dimension::Subpass, _) => ResourceKind::InputAttachment,
        (Dimension::Buffer, false) => ResourceKind::UniformTexelBuffer,
        (Dimension::Buffer, true) => ResourceKind::StorageTexelBuffer,
        (_, true) => ResourceKind::StorageImage,
        _ => sampled,
    }
}
