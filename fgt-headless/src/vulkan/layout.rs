//! Pipeline layouts, each with its descriptor sets.

use ash::{Device, vk};

use super::Scope;
use crate::Result;

/// A pipeline layout, and one descriptor set for each of its set layouts.
pub struct Layout {
    /// The pipeline layout.
    pub handle: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSet>,
    bindings: Vec<(u32, vk::DescriptorSetLayoutBinding<'static>)>,
}

/// What a descriptor refers to.
#[derive(Clone, Copy)]
pub enum Descriptor {
    /// A whole uniform or storage buffer.
    Buffer(vk::Buffer),
    /// A texel buffer.
    Texels(vk::BufferView),
    /// An image, a sampler or both. The one that the binding does not take is null.
    Image(vk::ImageView, vk::Sampler),
    /// An acceleration structure.
    Scene(vk::AccelerationStructureKHR),
}

impl Scope<'_> {
    /// Makes a layout from bindings, each with the number of its set.
    pub fn layout(
        &self,
        bindings: &[(u32, vk::DescriptorSetLayoutBinding<'static>)],
        push_constants: &[vk::PushConstantRange],
    ) -> Result<Layout> {
        let device = &self.gpu.device;
        let mut layouts = Vec::new();
        for set in 0..bindings.iter().map(|(set, _)| set + 1).max().unwrap_or(0) {
            let members: Vec<_> = bindings.iter().filter(|it| it.0 == set).map(|it| it.1).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&members);
            let layout = unsafe { device.create_descriptor_set_layout(&info, None) }?;
            layouts.push(self.own(layout, Device::destroy_descriptor_set_layout));
        }
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&layouts)
            .push_constant_ranges(push_constants);
        let handle = unsafe { device.create_pipeline_layout(&info, None) }?;
        self.own(handle, Device::destroy_pipeline_layout);

        let mut sets = Vec::new();
        if !layouts.is_empty() {
            let size = |(_, it): &(u32, vk::DescriptorSetLayoutBinding)| vk::DescriptorPoolSize {
                ty: it.descriptor_type,
                descriptor_count: it.descriptor_count,
            };
            let sizes: Vec<_> = bindings.iter().map(size).collect();
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32);
            let pool = unsafe { device.create_descriptor_pool(&info.pool_sizes(&sizes), None) }?;
            self.own(pool, Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
            sets = unsafe { device.allocate_descriptor_sets(&info.set_layouts(&layouts)) }?;
        }
        Ok(Layout { handle, sets, bindings: bindings.to_vec() })
    }

    /// Points the descriptor at `[set, binding, array element]` to a resource.
    pub fn write(&self, layout: &Layout, [set, binding, element]: [u32; 3], to: Descriptor) {
        let declared = layout.bindings.iter().find(|it| (it.0, it.1.binding) == (set, binding));
        let write = vk::WriteDescriptorSet::default()
            .descriptor_type(declared.expect("a binding of the layout").1.descriptor_type)
            .dst_set(layout.sets[set as usize])
            .dst_binding(binding)
            .dst_array_element(element)
            .descriptor_count(1);
        let update = |write: vk::WriteDescriptorSet| unsafe {
            self.gpu.device.update_descriptor_sets(&[write], &[])
        };
        match to {
            Descriptor::Buffer(buffer) => {
                let range = vk::WHOLE_SIZE;
                update(write.buffer_info(&[vk::DescriptorBufferInfo { buffer, offset: 0, range }]));
            }
            Descriptor::Texels(view) => update(write.texel_buffer_view(&[view])),
            Descriptor::Image(image_view, sampler) => {
                let image_layout = vk::ImageLayout::GENERAL;
                let info = vk::DescriptorImageInfo { sampler, image_view, image_layout };
                update(write.image_info(&[info]));
            }
            Descriptor::Scene(scene) => {
                let (scenes, next) =
                    ([scene], vk::WriteDescriptorSetAccelerationStructureKHR::default());
                update(write.push_next(&mut next.acceleration_structures(&scenes)));
            }
        }
    }

    /// Records the binding of a pipeline, and of its layout's descriptor sets.
    pub fn bind(
        &self,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        pipeline: vk::Pipeline,
        layout: &Layout,
    ) {
        let device = &self.gpu.device;
        unsafe {
            device.cmd_bind_pipeline(commands, point, pipeline);
            if !layout.sets.is_empty() {
                device.cmd_bind_descriptor_sets(
                    commands,
                    point,
                    layout.handle,
                    0,
                    &layout.sets,
                    &[],
                );
            }
        }
    }
}
