//! Makes every resource that the stages use from the reflection, and reads the picture back.

use fgt_core::reflect::{Dimension, EntryPoint, Flags, Number, Resource, ResourceKind, Scalar};
use headless::Result;
use headless::ash::vk;
use headless::vulkan::{Descriptor, Image, ImageInfo, Layout, Scope};

use super::device::Job;
use super::picture::Picture;

const SUPPLIED: &str =
    "buffers, samplers, 2D float textures, and `rgba8`, `rgba16f` and `rgba32f` images";

pub struct Resources {
    pub layout: Layout,
    pub push_constants: Vec<u8>,
    /// The storage image that a compute shader's picture is read from.
    pub target: Option<Image>,
}

impl Job<'_> {
    pub fn resources(&self, scope: &Scope) -> Result<Resources> {
        let positions = self.used(|entry| &entry.resources);
        let push_constants = self.push_constants(&self.used(|entry| &entry.push_constants));
        let layout = self.layout(scope, &positions, &push_constants)?;
        let (mut blank, mut given) = (None, None);
        for position in positions {
            let resource = &self.reflection.resources[position];
            let image = self
                .bind_resource(scope, &layout, position)?
                .filter(|_| !resource.qualifiers.flags.has(Flags::READONLY));
            let first = if self.picture(resource).is_some() { &mut given } else { &mut blank };
            *first = first.or(image);
        }
        Ok(Resources { layout, push_constants, target: blank.or(given) })
    }

    /// The positions that any stage has in one of its lists.
    fn used(&self, list: fn(&EntryPoint) -> &[usize]) -> Vec<usize> {
        let mut used: Vec<usize> = self.stages.iter().flat_map(|it| list(it.0)).copied().collect();
        used.sort_unstable();
        used.dedup();
        used
    }

    fn picture(&self, resource: &Resource) -> Option<&Picture> {
        self.textures.iter().rfind(|texture| texture.0 == resource.name).map(|texture| &texture.1)
    }

    /// The bytes of these blocks, laid over one another.
    fn push_constants(&self, positions: &[usize]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &position in positions {
            let own = &self.values.bytes[self.reflection.resources.len() + position];
            bytes.resize(bytes.len().max(own.len().next_multiple_of(4)), 0);
            bytes.iter_mut().zip(own).for_each(|(byte, own)| *byte |= own);
        }
        bytes
    }

    fn layout(&self, scope: &Scope, resources: &[usize], push_constants: &[u8]) -> Result<Layout> {
        let mut bindings: Vec<(u32, vk::DescriptorSetLayoutBinding)> = Vec::new();
        for resource in resources.iter().map(|&position| &self.reflection.resources[position]) {
            let binding = vk::DescriptorSetLayoutBinding::default()
                .binding(resource.binding)
                .descriptor_type(vk::DescriptorType::from_raw(resource.kind as i32))
                .descriptor_count(resource.count.unwrap_or(1))
                .stage_flags(vk::ShaderStageFlags::ALL);
            if !bindings
                .iter()
                .any(|known| (known.0, known.1.binding) == (resource.set, resource.binding))
            {
                bindings.push((resource.set, binding));
            }
        }
        let range = vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::ALL,
            offset: 0,
            size: push_constants.len() as u32,
        };
        scope.layout(&bindings, &[range][..usize::from(range.size > 0)])
    }

    /// Makes a resource. Returns it if it is a storage image.
    fn bind_resource(
        &self,
        scope: &Scope,
        layout: &Layout,
        position: usize,
    ) -> Result<Option<Image>> {
        let resource = &self.reflection.resources[position];
        let picture = self.picture(resource);
        let linear = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR);
        let mut storage = None;
        let descriptor = match resource.kind {
            ResourceKind::UniformBuffer | ResourceKind::StorageBuffer => {
                Descriptor::Buffer(scope.buffer(&self.values.bytes[position])?.handle)
            }
            ResourceKind::Sampler => {
                Descriptor::Image(vk::ImageView::null(), scope.sampler(&linear)?)
            }
            ResourceKind::CombinedImageSampler | ResourceKind::SampledImage
                if is_plain(resource) =>
            {
                let picture = picture.ok_or_else(|| {
                    format!(
                        "the texture `{0}` needs a picture: add `--texture {0}=FILE.png`",
                        resource.name
                    )
                })?;
                let image = scope.image(
                    ImageInfo::rgba8(picture.size, vk::ImageUsageFlags::SAMPLED),
                    &picture.pixels,
                )?;
                Descriptor::Image(image.view, scope.sampler(&linear)?)
            }
            ResourceKind::StorageImage
                if is_plain(resource)
                    && let Some(format) = storage_format(resource) =>
            {
                let mut info = ImageInfo::rgba8(
                    picture.map_or(self.size, |picture| picture.size),
                    vk::ImageUsageFlags::STORAGE,
                );
                let mut texels = picture.map_or(Vec::new(), |picture| picture.pixels.clone());
                if let Some(scalar) = texel_scalar(format) {
                    (info.format, info.texel_bytes) = (format, scalar.bits() / 2);
                    texels = texels.into_iter().flat_map(|byte| from_byte(scalar, byte)).collect();
                }
                let image = scope.image(info, &texels)?;
                storage = Some(image);
                Descriptor::Image(image.view, vk::Sampler::null())
            }
            _ => {
                let name = &resource.name;
                return Err(format!("cannot supply `{name}`: `fgt render` has {SUPPLIED}").into());
            }
        };
        for element in 0..resource.count.unwrap_or(1) {
            scope.write(layout, [resource.set, resource.binding, element], descriptor);
        }
        Ok(storage)
    }
}

fn is_plain(resource: &Resource) -> bool {
    resource.image.is_some_and(|image| {
        (image.dimension, image.texel) == (Dimension::D2, Scalar::F32)
            && !image.arrayed
            && !image.multisampled
            && !image.shadow
    })
}

fn storage_format(resource: &Resource) -> Option<vk::Format> {
    match resource.qualifiers.format.map(|format| format.name()) {
        None | Some("rgba8") => Some(vk::Format::R8G8B8A8_UNORM),
        Some("rgba16f") => Some(vk::Format::R16G16B16A16_SFLOAT),
        Some("rgba32f") => Some(vk::Format::R32G32B32A32_SFLOAT),
        _ => None,
    }
}

/// The type of a channel, unless it is a byte.
fn texel_scalar(format: vk::Format) -> Option<Scalar> {
    match format {
        vk::Format::R16G16B16A16_SFLOAT => Some(Scalar::F16),
        vk::Format::R32G32B32A32_SFLOAT => Some(Scalar::F32),
        _ => None,
    }
}

fn to_byte(scalar: Scalar, channel: &[u8]) -> u8 {
    let bits = channel.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    (scalar.decode(bits).as_float() * 255.0).round() as u8
}

fn from_byte(scalar: Scalar, byte: u8) -> impl Iterator<Item = u8> {
    let bits = scalar.encode(Number::Float(f64::from(byte) / 255.0));
    bits.to_le_bytes().into_iter().take(scalar.bits() as usize / 8)
}

pub fn read_picture(scope: &Scope, image: &Image) -> Result<Picture> {
    let mut pixels = scope.read_image(image)?;
    if let Some(scalar) = texel_scalar(image.info.format) {
        let channels = pixels.chunks(scalar.bits() as usize / 8);
        pixels = channels.map(|channel| to_byte(scalar, channel)).collect();
    }
    Ok(Picture { size: [image.info.size[0], image.info.size[1]], pixels })
}
