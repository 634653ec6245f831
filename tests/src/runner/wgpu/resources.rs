//! A job's buffers, textures and samplers, and the bind groups that a pass needs of them.

use std::collections::BTreeMap;

use wgpu::util::DeviceExt;

use super::{Gpu, formats};
use crate::{Dimension, Image, Job, Memory, Outputs, Place, Result, Sampler, Usage};

pub struct Resources<'a> {
    pub gpu: &'a Gpu,
    pub job: &'a Job,
    pub buffers: BTreeMap<Place, wgpu::Buffer>,
    pub textures: BTreeMap<Place, wgpu::Texture>,
}

/// A binding's resources, with those of every element if it is an array.
enum Bound {
    Buffer(wgpu::Buffer, u64),
    Views(Vec<wgpu::TextureView>),
    Samplers(Vec<wgpu::Sampler>),
}

fn extent(image: &Image, level: u32) -> wgpu::Extent3d {
    let [width, height, depth] = image.level_size(level);
    wgpu::Extent3d { width, height, depth_or_array_layers: depth * image.faces() }
}

impl<'a> Resources<'a> {
    pub fn new(gpu: &'a Gpu, job: &'a Job) -> Result<Resources<'a>> {
        let mut all = Resources { gpu, job, buffers: BTreeMap::new(), textures: BTreeMap::new() };
        for (&place, (_, memory)) in &job.resources {
            match memory {
                Memory::Buffer(data) => {
                    use wgpu::BufferUsages as Usages;
                    let mut contents = data.bytes.clone();
                    // WGSL rounds the size of a struct up, and wgpu wants all of it bound.
                    contents.resize(contents.len().next_multiple_of(32), 0);
                    let usage =
                        Usages::STORAGE | Usages::UNIFORM | Usages::VERTEX | Usages::COPY_SRC;
                    let init = wgpu::util::BufferInitDescriptor {
                        label: None,
                        contents: &contents,
                        usage,
                    };
                    all.buffers.insert(place, gpu.device.create_buffer_init(&init));
                }
                Memory::Image(image) => _ = all.textures.insert(place, all.texture(place, image)?),
                _ => {}
            }
        }
        Ok(all)
    }

    fn texture(&self, place: Place, image: &Image) -> Result<wgpu::Texture> {
        use wgpu::TextureUsages as Usages;
        let mut usage = Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST;
        for (_, (used, _)) in self.job.resources.iter().filter(|it| self.job.owner(*it.0) == place)
        {
            match used {
                Usage::Image => usage |= Usages::STORAGE_BINDING,
                Usage::Attachment => usage |= Usages::RENDER_ATTACHMENT,
                _ => {}
            }
        }
        let is_cleared = image.format.is_depth() || image.samples > 1;
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(image, 0),
            mip_level_count: image.levels,
            sample_count: image.samples,
            dimension: match image.dimension {
                Dimension::D1 => wgpu::TextureDimension::D1,
                Dimension::D2 | Dimension::Cube => wgpu::TextureDimension::D2,
                Dimension::D3 => wgpu::TextureDimension::D3,
            },
            // wgpu cannot copy to 32-bit depth, so given depths are kept in 16 bits.
            format: match image.format.is_depth() && !image.texels.is_empty() {
                true => wgpu::TextureFormat::Depth16Unorm,
                false => formats::texture(image.format)?,
            },
            usage: if is_cleared { usage | Usages::RENDER_ATTACHMENT } else { usage },
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let mut rest = image.texels.as_slice();
        for level in 0..image.levels {
            let Some(texels) = rest.split_off(..image.level_bytes(level)) else { break };
            let (mut texels, mut bytes, size) =
                (texels.to_vec(), image.format.bytes, extent(image, level));
            if image.format.is_depth() {
                let depths = texels.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it));
                texels =
                    depths.flat_map(|it| ((it * 65535.0).round() as u16).to_le_bytes()).collect();
                bytes = 2;
            }
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(size.width * bytes),
                rows_per_image: Some(size.height),
            };
            let to = wgpu::TexelCopyTextureInfo { mip_level: level, ..texture.as_image_copy() };
            self.gpu.queue.write_texture(to, &texels, layout, size);
        }
        Ok(texture)
    }

    fn sampler(&self, Sampler { linear, repeat, shadow }: Sampler) -> wgpu::Sampler {
        let wrap = if repeat { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge };
        let (filter, mipmap_filter) = match linear {
            true => (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear),
            false => (wgpu::FilterMode::Nearest, wgpu::MipmapFilterMode::Nearest),
        };
        self.gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wrap,
            address_mode_v: wrap,
            address_mode_w: wrap,
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter,
            compare: shadow.then_some(wgpu::CompareFunction::Less),
            ..Default::default()
        })
    }

    /// The layout and the resources of the binding that a global of `module` has.
    fn binding(
        &self,
        module: &naga::Module,
        global: &naga::GlobalVariable,
        at: naga::ResourceBinding,
    ) -> Result<(wgpu::BindGroupLayoutEntry, Bound)> {
        let (mut inner, mut is_array) = (&module.types[global.ty].inner, false);
        if let naga::TypeInner::BindingArray { base, .. } = *inner {
            (inner, is_array) = (&module.types[base].inner, true);
        }
        let binding = at.binding % crate::program::SAMPLER_BINDINGS;
        let all = self
            .job
            .resources
            .range(Place::Binding(at.group, binding, 0)..Place::Binding(at.group, binding + 1, 0));
        let places: Vec<(Place, Usage)> =
            all.map(|(&place, it)| (self.job.owner(place), it.0)).collect();
        let &(first, _) = places.first().ok_or(format!("the job has nothing at {at:?}"))?;
        let (ty, bound) = match *inner {
            naga::TypeInner::Sampler { comparison } => {
                let samplers = places.iter().map(|it| match it.1 {
                    Usage::Texture(sampler) | Usage::Sampler(sampler) => self.sampler(sampler),
                    _ => self.sampler(Sampler::default()),
                });
                let kind = match (comparison, places[0].1) {
                    (true, _) => wgpu::SamplerBindingType::Comparison,
                    (_, Usage::Texture(it) | Usage::Sampler(it)) if !it.linear && !is_array => {
                        wgpu::SamplerBindingType::NonFiltering
                    }
                    _ => wgpu::SamplerBindingType::Filtering,
                };
                (wgpu::BindingType::Sampler(kind), Bound::Samplers(samplers.collect()))
            }
            naga::TypeInner::Image { dim, arrayed, class } => {
                let (ty, dimension) =
                    image_type(dim, arrayed, class, self.textures[&first].format());
                let view = wgpu::TextureViewDescriptor {
                    dimension: Some(dimension),
                    ..Default::default()
                };
                (
                    ty,
                    Bound::Views(
                        places.iter().map(|it| self.textures[&it.0].create_view(&view)).collect(),
                    ),
                )
            }
            _ => {
                let ty = match global.space {
                    naga::AddressSpace::Storage { access } => wgpu::BufferBindingType::Storage {
                        read_only: !access.contains(naga::StorageAccess::STORE),
                    },
                    _ => wgpu::BufferBindingType::Uniform,
                };
                let ty = wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                };
                let given = match &self.job.resources[&first].1 {
                    Memory::Buffer(data) => data.bytes.len().next_multiple_of(4) as u64,
                    _ => 0,
                };
                let size = given.max(inner.size(module.to_ctx()).into());
                (ty, Bound::Buffer(self.buffers[&first].clone(), size))
            }
        };
        let count = std::num::NonZeroU32::new(places.len() as u32).filter(|_| is_array);
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT | wgpu::ShaderStages::COMPUTE;
        Ok((wgpu::BindGroupLayoutEntry { binding: at.binding, visibility, ty, count }, bound))
    }

    /// The layout of the pipeline that these modules make, and its bind groups.
    pub fn bind(
        &self,
        modules: &[&naga::Module],
    ) -> Result<(wgpu::PipelineLayout, Vec<wgpu::BindGroup>)> {
        let mut sets: Vec<BTreeMap<u32, _>> = Vec::new();
        for module in modules {
            for (_, global) in module.global_variables.iter() {
                let Some(at) = global.binding else { continue };
                sets.resize_with(sets.len().max(at.group as usize + 1), BTreeMap::new);
                sets[at.group as usize].insert(at.binding, self.binding(module, global, at)?);
            }
        }
        let (device, mut layouts, mut groups) = (&self.gpu.device, Vec::new(), Vec::new());
        for set in &sets {
            let entries: Vec<_> = set.values().map(|it| it.0).collect();
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let lists = set.values().map(|it| match &it.1 {
                Bound::Views(views) => (views.iter().collect(), Vec::new()),
                Bound::Samplers(samplers) => (Vec::new(), samplers.iter().collect()),
                Bound::Buffer(..) => (Vec::new(), Vec::new()),
            });
            let lists: Vec<(Vec<_>, Vec<_>)> = lists.collect();
            let entries = set.values().zip(&lists).map(|((entry, bound), (views, samplers))| {
                let resource = match (bound, entry.count) {
                    (Bound::Buffer(buffer, size), _) => buffer.slice(..*size).try_into().unwrap(),
                    (Bound::Views(_), None) => wgpu::BindingResource::TextureView(views[0]),
                    (Bound::Views(_), _) => wgpu::BindingResource::TextureViewArray(views),
                    (Bound::Samplers(_), None) => wgpu::BindingResource::Sampler(samplers[0]),
                    (Bound::Samplers(_), _) => wgpu::BindingResource::SamplerArray(samplers),
                };
                wgpu::BindGroupEntry { binding: entry.binding, resource }
            });
            let entries: Vec<_> = entries.collect();
            groups.push(device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &entries,
            }));
            layouts.push(layout);
        }
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &layouts.iter().map(Some).collect::<Vec<_>>(),
            immediate_size: self.immediates().len() as u32,
        });
        Ok((layout, groups))
    }

    pub fn immediates(&self) -> Vec<u8> {
        let mut bytes = self.job.push_constants.bytes.clone();
        bytes.resize(bytes.len().next_multiple_of(16), 0);
        bytes
    }

    /// Runs `copy` into a new buffer, and gives its bytes.
    fn download(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>> {
        let Gpu { device, queue } = self.gpu;
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }

    pub fn read(&self) -> Result<Outputs> {
        let mut outputs = Outputs::default();
        for (&place, (_, memory)) in &self.job.resources {
            let mut bytes = Vec::new();
            match memory {
                Memory::Buffer(data) => {
                    let from = &self.buffers[&place];
                    bytes = self.download(from.size(), |encoder, to| {
                        encoder.copy_buffer_to_buffer(from, 0, to, 0, None)
                    })?;
                    bytes.truncate(data.bytes.len());
                }
                Memory::Image(image) if image.format.is_depth() && !image.texels.is_empty() => {
                    continue;
                }
                Memory::Image(image) if image.samples == 1 => {
                    for level in 0..image.levels {
                        bytes.extend(self.read_level(&self.textures[&place], image, level)?);
                    }
                }
                _ => continue,
            }
            outputs.0.insert(place, bytes);
        }
        Ok(outputs)
    }

    fn read_level(&self, texture: &wgpu::Texture, image: &Image, level: u32) -> Result<Vec<u8>> {
        let size = extent(image, level);
        let row = size.width * image.format.bytes;
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(stride),
            rows_per_image: Some(size.height),
        };
        let from = wgpu::TexelCopyTextureInfo { mip_level: level, ..texture.as_image_copy() };
        let padded = self.download(
            (stride * size.height * size.depth_or_array_layers).into(),
            |encoder, buffer| {
                encoder.copy_texture_to_buffer(
                    from,
                    wgpu::TexelCopyBufferInfo { buffer, layout },
                    size,
                )
            },
        )?;
        Ok(padded.chunks(stride as usize).flat_map(|it| &it[..row as usize]).copied().collect())
    }
}

fn image_type(
    dimension: naga::ImageDimension,
    arrayed: bool,
    class: naga::ImageClass,
    format: wgpu::TextureFormat,
) -> (wgpu::BindingType, wgpu::TextureViewDimension) {
    use naga::{ImageClass, ImageDimension, ScalarKind, StorageAccess};
    use wgpu::{StorageTextureAccess, TextureSampleType, TextureViewDimension};
    let view_dimension = match (dimension, arrayed) {
        (ImageDimension::D1, _) => TextureViewDimension::D1,
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, _) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
    };
    let sample_type = match class {
        ImageClass::Storage { access, .. } => {
            let access =
                match (access.contains(StorageAccess::LOAD), access.contains(StorageAccess::STORE))
                {
                    (true, true) => StorageTextureAccess::ReadWrite,
                    (true, false) => StorageTextureAccess::ReadOnly,
                    _ => StorageTextureAccess::WriteOnly,
                };
            return (
                wgpu::BindingType::StorageTexture { access, format, view_dimension },
                view_dimension,
            );
        }
        ImageClass::Sampled { kind: ScalarKind::Sint, .. } => TextureSampleType::Sint,
        ImageClass::Sampled { kind: ScalarKind::Uint, .. } => TextureSampleType::Uint,
        ImageClass::Sampled { multi, .. } => {
            TextureSampleType::Float { filterable: !multi && !format.has_depth_aspect() }
        }
        _ => TextureSampleType::Depth,
    };
    let multisampled = class.is_multisampled();
    (wgpu::BindingType::Texture { sample_type, view_dimension, multisampled }, view_dimension)
}
