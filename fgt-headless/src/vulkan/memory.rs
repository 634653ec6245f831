//! Buffers, images and samplers.

use ash::{Device, khr, vk};

use super::{Gpu, Scope};
use crate::Result;

/// A mapped buffer that can be used in any way.
#[derive(Clone, Copy)]
pub struct Buffer {
    /// The buffer.
    pub handle: vk::Buffer,
    /// Its device address.
    pub address: u64,
    size: usize,
    mapped: *mut u8,
}

/// The shape and use of an image.
#[derive(Clone, Copy)]
pub struct ImageInfo {
    /// A colour format, or `D32_SFLOAT`.
    pub format: vk::Format,
    /// The size of one texel of `format`.
    pub texel_bytes: u32,
    /// How shaders see it.
    pub view: vk::ImageViewType,
    /// Width, height and depth.
    pub size: [u32; 3],
    /// Array layers. A cube has six.
    pub layers: u32,
    /// Mipmap levels.
    pub levels: u32,
    /// Samples in each texel.
    pub samples: u32,
    /// Whether shaders may ask about its residency. It is wholly resident.
    pub sparse: bool,
    /// Its uses, other than copying.
    pub usage: vk::ImageUsageFlags,
}

/// An image, with a view of all of it.
#[derive(Clone, Copy)]
pub struct Image {
    /// The image.
    pub handle: vk::Image,
    /// The view.
    pub view: vk::ImageView,
    /// What it was made from.
    pub info: ImageInfo,
}

impl ImageInfo {
    /// A plain 2D image of 8-bit RGBA texels.
    pub fn rgba8([width, height]: [u32; 2], usage: vk::ImageUsageFlags) -> ImageInfo {
        ImageInfo {
            format: vk::Format::R8G8B8A8_UNORM,
            texel_bytes: 4,
            view: vk::ImageViewType::TYPE_2D,
            size: [width, height, 1],
            layers: 1,
            levels: 1,
            samples: 1,
            sparse: false,
            usage,
        }
    }

    fn whole(&self) -> vk::ImageSubresourceRange {
        let is_depth = self.format == vk::Format::D32_SFLOAT;
        let aspect =
            if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        let range = vk::ImageSubresourceRange::default().aspect_mask(aspect);
        range.level_count(self.levels).layer_count(self.layers)
    }

    /// Where each level lies when they are packed one after another, and their total size.
    fn packed(&self) -> (Vec<vk::BufferImageCopy>, usize) {
        let (mut copies, mut offset) = (Vec::new(), 0);
        for level in 0..self.levels {
            let [width, height, depth] = self.size.map(|side| (side >> level).max(1));
            let layers = vk::ImageSubresourceLayers::default()
                .aspect_mask(self.whole().aspect_mask)
                .mip_level(level)
                .layer_count(self.layers);
            let copy =
                vk::BufferImageCopy::default().buffer_offset(offset).image_subresource(layers);
            copies.push(copy.image_extent(vk::Extent3D { width, height, depth }));
            offset += u64::from(width * height * depth * self.layers * self.texel_bytes);
        }
        (copies, offset as usize)
    }
}

impl Scope<'_> {
    fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let Gpu { instance, physical, device, .. } = self.gpu;
        let memory = unsafe { instance.get_physical_device_memory_properties(*physical) };
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && memory.memory_types[index as usize].property_flags.contains(flags)
        };
        let index = (0..memory.memory_type_count).find(suits).ok_or("no memory type suits")?;
        let mut addressed =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut addressed);
        Ok(self.own(unsafe { device.allocate_memory(&info, None) }?, Device::free_memory))
    }

    /// Makes a buffer that holds `bytes`.
    pub fn buffer(&self, bytes: &[u8]) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let device = &self.gpu.device;
        let mut usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SHADER_DEVICE_ADDRESS;
        usage |= Usage::UNIFORM_BUFFER | Usage::UNIFORM_TEXEL_BUFFER | Usage::VERTEX_BUFFER;
        usage |= Usage::STORAGE_BUFFER | Usage::STORAGE_TEXEL_BUFFER | Usage::INDEX_BUFFER;
        if self.gpu.extensions.contains(&khr::ray_tracing_pipeline::NAME) {
            usage |= Usage::SHADER_BINDING_TABLE_KHR;
        }
        if self.gpu.extensions.contains(&khr::acceleration_structure::NAME) {
            usage |= Usage::ACCELERATION_STRUCTURE_STORAGE_KHR;
            usage |= Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR;
        }
        let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let buffer = unsafe {
            let handle = self.own(device.create_buffer(&info, None)?, Device::destroy_buffer);
            let memory = self.allocate(device.get_buffer_memory_requirements(handle), visible)?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
            let address = vk::BufferDeviceAddressInfo::default().buffer(handle);
            let address = device.get_buffer_device_address(&address);
            Buffer { handle, address, size: bytes.len(), mapped }
        };
        self.write_buffer(&buffer, 0, bytes);
        Ok(buffer)
    }

    /// Overwrites part of a buffer.
    pub fn write_buffer(&self, buffer: &Buffer, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= buffer.size);
        unsafe { buffer.mapped.add(offset).copy_from(bytes.as_ptr(), bytes.len()) };
    }

    /// A buffer's bytes.
    pub fn read_buffer(&self, buffer: &Buffer) -> Vec<u8> {
        unsafe { std::slice::from_raw_parts(buffer.mapped, buffer.size) }.to_vec()
    }

    /// Views a buffer as texels.
    pub fn texels(&self, buffer: &Buffer, format: vk::Format) -> Result<vk::BufferView> {
        let info = vk::BufferViewCreateInfo::default().buffer(buffer.handle).format(format);
        let view =
            unsafe { self.gpu.device.create_buffer_view(&info.range(vk::WHOLE_SIZE), None) }?;
        Ok(self.own(view, Device::destroy_buffer_view))
    }

    /// Makes an image from `texels`: each level in turn, and in each level each layer. With none, a
    /// colour image starts as 0 and a depth image as 1.
    pub fn image(&self, info: ImageInfo, texels: &[u8]) -> Result<Image> {
        use vk::{ImageCreateFlags as Flags, ImageType as Type, ImageViewType as View};
        let device = &self.gpu.device;
        let (kind, flags) = match info.view {
            View::TYPE_1D | View::TYPE_1D_ARRAY => (Type::TYPE_1D, Flags::empty()),
            View::TYPE_3D => (Type::TYPE_3D, Flags::empty()),
            View::CUBE | View::CUBE_ARRAY => (Type::TYPE_2D, Flags::CUBE_COMPATIBLE),
            _ => (Type::TYPE_2D, Flags::empty()),
        };
        let flags = if info.sparse {
            flags | Flags::SPARSE_BINDING | Flags::SPARSE_RESIDENCY
        } else {
            flags
        };
        let [width, height, depth] = info.size;
        let copying = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        let create = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(kind)
            .format(info.format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(info.levels)
            .array_layers(info.layers)
            .samples(vk::SampleCountFlags::from_raw(info.samples))
            .usage(info.usage | copying);
        let image = unsafe {
            let handle = self.own(device.create_image(&create, None)?, Device::destroy_image);
            let needs = device.get_image_memory_requirements(handle);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            if info.sparse {
                let binds = [vk::SparseMemoryBind::default().size(needs.size).memory(memory)];
                let images =
                    [vk::SparseImageOpaqueMemoryBindInfo::default().image(handle).binds(&binds)];
                let bind = vk::BindSparseInfo::default().image_opaque_binds(&images);
                device.queue_bind_sparse(self.gpu.queue, &[bind], vk::Fence::null())?;
                device.queue_wait_idle(self.gpu.queue)?;
            } else {
                device.bind_image_memory(handle, memory, 0)?;
            }
            let view = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(info.view)
                .format(info.format)
                .subresource_range(info.whole());
            let view = self.own(device.create_image_view(&view, None)?, Device::destroy_image_view);
            Image { handle, view, info }
        };
        self.fill(&image, texels)?;
        Ok(image)
    }

    fn fill(&self, &Image { handle, info, .. }: &Image, texels: &[u8]) -> Result {
        let (device, layout, whole) = (&self.gpu.device, vk::ImageLayout::GENERAL, info.whole());
        let staging = if texels.is_empty() { None } else { Some(self.buffer(texels)?) };
        let to_general = vk::ImageMemoryBarrier::default()
            .image(handle)
            .subresource_range(whole)
            .new_layout(layout)
            .dst_access_mask(vk::AccessFlags::TRANSFER_WRITE);
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        self.submit(|commands| unsafe {
            device.cmd_pipeline_barrier(commands, all, all, flags, &[], &[], &[to_general]);
            if let Some(staging) = staging {
                let (levels, _) = info.packed();
                device.cmd_copy_buffer_to_image(commands, staging.handle, handle, layout, &levels);
            } else if whole.aspect_mask == vk::ImageAspectFlags::DEPTH {
                let far = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
                device.cmd_clear_depth_stencil_image(commands, handle, layout, &far, &[whole]);
            } else {
                device.cmd_clear_color_image(
                    commands,
                    handle,
                    layout,
                    &Default::default(),
                    &[whole],
                );
            }
        })
    }

    /// An image's texels, in the order that [`Scope::image`] takes them.
    pub fn read_image(&self, image: &Image) -> Result<Vec<u8>> {
        let (device, layout) = (&self.gpu.device, vk::ImageLayout::GENERAL);
        let (levels, size) = image.info.packed();
        let staging = self.buffer(&vec![0; size])?;
        self.submit(|commands| unsafe {
            device.cmd_copy_image_to_buffer(commands, image.handle, layout, staging.handle, &levels)
        })?;
        Ok(self.read_buffer(&staging))
    }

    /// Makes a sampler.
    pub fn sampler(&self, info: &vk::SamplerCreateInfo) -> Result<vk::Sampler> {
        Ok(self
            .own(unsafe { self.gpu.device.create_sampler(info, None) }?, Device::destroy_sampler))
    }
}
