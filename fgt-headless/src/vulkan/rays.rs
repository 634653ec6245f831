//! Acceleration structures and ray-tracing pipelines.

use ash::{khr, vk};

use super::{Gpu, Layout, Scope, Shader};
use crate::{Result, bytes};

/// The primitives of an [`Instance`].
#[derive(Clone, Debug)]
pub enum Geometry {
    /// Nine floats each: three corners.
    Triangles(Vec<f32>),
    /// Six floats each: the lowest corner, then the highest.
    Boxes(Vec<f32>),
}

/// One object of a scene.
#[derive(Clone, Debug)]
pub struct Instance {
    /// Its primitives.
    pub geometry: Geometry,
    /// The three rows of its object-to-world matrix.
    pub transform: [f32; 12],
    /// What shaders read as its custom index.
    pub custom_index: u32,
    /// Which hit group it uses.
    pub hit_group: u32,
    /// A ray sees it if their masks share a bit.
    pub mask: u8,
    /// Whether hits skip the any-hit shader.
    pub opaque: bool,
}

impl Instance {
    /// An opaque object that stands where its coordinates say, and uses the first hit group.
    pub fn new(geometry: Geometry) -> Instance {
        let transform = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];
        Instance { geometry, transform, custom_index: 0, hit_group: 0, mask: 0xFF, opaque: true }
    }
}

/// A ray generation, miss or callable shader, or the shaders of one hit group. Shaders count the
/// groups of each of these four kinds from 0.
#[derive(Default)]
pub struct RayGroup<'a> {
    /// The shaders.
    pub shaders: Vec<Shader<'a>>,
    /// What they read as their shader record.
    pub record: &'a [u8],
}

/// A ray-tracing pipeline and its shader binding table.
pub struct RayPipeline {
    /// The pipeline.
    pub handle: vk::Pipeline,
    /// Ray generation, miss, hit and callable records.
    regions: [vk::StridedDeviceAddressRegionKHR; 4],
}

impl RayGroup<'_> {
    /// Which of [`RayPipeline::regions`] holds it.
    fn region(&self) -> usize {
        match self.shaders[0].stage {
            vk::ShaderStageFlags::RAYGEN_KHR => 0,
            vk::ShaderStageFlags::MISS_KHR => 1,
            vk::ShaderStageFlags::CALLABLE_KHR => 3,
            _ => 2,
        }
    }

    /// Describes the group, given the index of its first shader among the pipeline's.
    fn info(&self, first: usize) -> vk::RayTracingShaderGroupCreateInfoKHR<'static> {
        use vk::{RayTracingShaderGroupTypeKHR as Type, ShaderStageFlags as Stage};
        let find = |stages: Stage| {
            let at = self.shaders.iter().position(|shader| stages.contains(shader.stage));
            at.map_or(vk::SHADER_UNUSED_KHR, |at| (first + at) as u32)
        };
        let kind = match (self.region(), find(Stage::INTERSECTION_KHR)) {
            (2, vk::SHADER_UNUSED_KHR) => Type::TRIANGLES_HIT_GROUP,
            (2, _) => Type::PROCEDURAL_HIT_GROUP,
            _ => Type::GENERAL,
        };
        vk::RayTracingShaderGroupCreateInfoKHR::default()
            .ty(kind)
            .general_shader(find(Stage::RAYGEN_KHR | Stage::MISS_KHR | Stage::CALLABLE_KHR))
            .closest_hit_shader(find(Stage::CLOSEST_HIT_KHR))
            .any_hit_shader(find(Stage::ANY_HIT_KHR))
            .intersection_shader(find(Stage::INTERSECTION_KHR))
    }
}

impl Scope<'_> {
    /// Puts `bytes` in a buffer, at an address with the greatest alignment that a device may ask.
    fn place(&self, bytes: &[u8]) -> Result<u64> {
        let buffer = self.buffer(&vec![0; bytes.len() + 256])?;
        let address = buffer.address.next_multiple_of(256);
        self.write_buffer(&buffer, (address - buffer.address) as usize, bytes);
        Ok(address)
    }

    /// Builds a top-level acceleration structure.
    pub fn scene(&self, instances: &[Instance]) -> Result<vk::AccelerationStructureKHR> {
        self.gpu.require(khr::acceleration_structure::NAME)?;
        let mut records = Vec::new();
        for instance in instances {
            records.extend(bytes(&instance.transform));
            records.extend((instance.custom_index | u32::from(instance.mask) << 24).to_ne_bytes());
            records.extend(instance.hit_group.to_ne_bytes());
            records.extend(self.build_object(instance)?.to_ne_bytes());
        }
        let data = vk::DeviceOrHostAddressConstKHR { device_address: self.place(&records)? };
        let data = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(data);
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances: data });
        Ok(self.build(vk::AccelerationStructureTypeKHR::TOP_LEVEL, geometry, instances.len())?.0)
    }

    /// Builds a bottom-level acceleration structure, and gives its address.
    fn build_object(&self, instance: &Instance) -> Result<u64> {
        use vk::{AccelerationStructureGeometryDataKHR as Data, GeometryFlagsKHR as Flags};
        let (Geometry::Triangles(floats) | Geometry::Boxes(floats)) = &instance.geometry;
        let address =
            vk::DeviceOrHostAddressConstKHR { device_address: self.place(&bytes(floats))? };
        let (kind, data, count) = if let Geometry::Triangles(_) = instance.geometry {
            let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                .vertex_format(vk::Format::R32G32B32_SFLOAT)
                .vertex_data(address)
                .vertex_stride(12)
                .max_vertex(floats.len() as u32 / 3 - 1)
                .index_type(vk::IndexType::NONE_KHR);
            (vk::GeometryTypeKHR::TRIANGLES, Data { triangles }, floats.len() / 9)
        } else {
            let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default();
            let aabbs = aabbs.data(address).stride(24);
            (vk::GeometryTypeKHR::AABBS, Data { aabbs }, floats.len() / 6)
        };
        let flags =
            if instance.opaque { Flags::OPAQUE } else { Flags::NO_DUPLICATE_ANY_HIT_INVOCATION };
        let geometry = vk::AccelerationStructureGeometryKHR::default().geometry_type(kind);
        let geometry = geometry.geometry(data).flags(flags);
        Ok(self.build(vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, geometry, count)?.1)
    }

    fn build(
        &self,
        level: vk::AccelerationStructureTypeKHR,
        geometry: vk::AccelerationStructureGeometryKHR,
        count: usize,
    ) -> Result<(vk::AccelerationStructureKHR, u64)> {
        let api = khr::acceleration_structure::Device::new(&self.gpu.instance, &self.gpu.device);
        let (geometries, count) = ([geometry], count as u32);
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default();
        let info = info.ty(level).geometries(&geometries);
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
        unsafe {
            api.get_acceleration_structure_build_sizes(on_device, &info, &[count], &mut sizes)
        };

        let create = vk::AccelerationStructureCreateInfoKHR::default()
            .ty(level)
            .buffer(self.buffer(&vec![0; sizes.acceleration_structure_size as usize])?.handle)
            .size(sizes.acceleration_structure_size);
        let handle = unsafe { api.create_acceleration_structure(&create, None) }?;
        let owner = api.clone();
        let destroy = move |_: &_| unsafe { owner.destroy_acceleration_structure(handle, None) };
        self.cleanup.borrow_mut().push(Box::new(destroy));

        let device_address = self.place(&vec![0; sizes.build_scratch_size as usize])?;
        let info = info.scratch_data(vk::DeviceOrHostAddressKHR { device_address });
        let infos = [info.dst_acceleration_structure(handle)];
        let range = vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
        self.submit(|commands| unsafe {
            api.cmd_build_acceleration_structures(commands, &infos, &[&[range]])
        })?;
        let info = vk::AccelerationStructureDeviceAddressInfoKHR::default();
        let info = info.acceleration_structure(handle);
        Ok((handle, unsafe { api.get_acceleration_structure_device_address(&info) }))
    }

    /// Makes a ray-tracing pipeline, in which hit and miss shaders may trace rays too.
    pub fn ray_pipeline(&self, layout: &Layout, groups: &[RayGroup]) -> Result<RayPipeline> {
        let Gpu { instance, physical, device, .. } = self.gpu;
        self.gpu.require(khr::ray_tracing_pipeline::NAME)?;
        let api = khr::ray_tracing_pipeline::Device::new(instance, device);
        let mut limits = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut limits);
        unsafe { instance.get_physical_device_properties2(*physical, &mut properties) };

        let (mut shaders, mut infos) = (Vec::new(), Vec::new());
        for group in groups {
            infos.push(group.info(shaders.len()));
            shaders.extend(&group.shaders);
        }
        let info = vk::RayTracingPipelineCreateInfoKHR::default()
            .stages(&shaders)
            .groups(&infos)
            .max_pipeline_ray_recursion_depth(limits.max_ray_recursion_depth.min(4))
            .layout(layout.handle);
        let (now, cache) = (vk::DeferredOperationKHR::null(), vk::PipelineCache::null());
        let handle = self
            .own_pipeline(unsafe { api.create_ray_tracing_pipelines(now, cache, &[info], None) })?;

        let (size, count) = (limits.shader_group_handle_size as usize, groups.len());
        let ids = unsafe {
            api.get_ray_tracing_shader_group_handles(handle, 0, count as u32, count * size)
        }?;
        let longest = groups.iter().map(|group| group.record.len()).max().unwrap_or(0);
        let stride =
            (size + longest).next_multiple_of(limits.shader_group_handle_alignment as usize);
        let mut tables = [const { Vec::new() }; 4];
        for (group, id) in groups.iter().zip(ids.chunks(size)) {
            let table = &mut tables[group.region()];
            table.extend([id, group.record].concat());
            table.resize(table.len().next_multiple_of(stride), 0);
        }
        let mut regions = [vk::StridedDeviceAddressRegionKHR::default(); 4];
        for (region, table) in regions.iter_mut().zip(tables).filter(|(_, table)| !table.is_empty())
        {
            let (device_address, size) = (self.place(&table)?, table.len() as u64);
            *region =
                vk::StridedDeviceAddressRegionKHR { device_address, stride: stride as u64, size };
        }
        Ok(RayPipeline { handle, regions })
    }

    /// Records a launch of the ray generation shader of `pipeline`, which must be bound.
    pub fn trace(&self, commands: vk::CommandBuffer, pipeline: &RayPipeline, [x, y, z]: [u32; 3]) {
        let api = khr::ray_tracing_pipeline::Device::new(&self.gpu.instance, &self.gpu.device);
        let [raygen, miss, hit, callable] = &pipeline.regions;
        unsafe { api.cmd_trace_rays(commands, raygen, miss, hit, callable, x, y, z) };
    }
}
