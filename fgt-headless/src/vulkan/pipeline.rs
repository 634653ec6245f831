//! Shader modules, framebuffers, and compute and graphics pipelines.

use ash::{Device, vk};

use super::{Image, Layout, Scope};
use crate::Result;

/// A shader module as one stage of a pipeline.
pub type Shader<'a> = vk::PipelineShaderStageCreateInfo<'a>;

/// The images of a render pass with one subpass. They keep what they hold when it begins.
#[derive(Default)]
pub struct Attachments<'a> {
    /// By location.
    pub colors: &'a [Image],
    /// Turns the depth test on.
    pub depth: Option<Image>,
    /// By input attachment index.
    pub inputs: &'a [Image],
    /// The number of views for multiview, or 0.
    pub views: u32,
}

/// A framebuffer and its render pass.
pub struct Framebuffer {
    handle: vk::Framebuffer,
    pass: vk::RenderPass,
    extent: vk::Extent2D,
    samples: u32,
    colors: usize,
}

/// What differs between graphics pipelines. None culls or blends, and a triangle faces front if it
/// does in OpenGL: counter-clockwise in clip space with y up.
pub struct Graphics<'a> {
    /// The stages.
    pub shaders: &'a [Shader<'a>],
    /// The vertex buffers.
    pub buffers: &'a [vk::VertexInputBindingDescription],
    /// The vertex inputs.
    pub attributes: &'a [vk::VertexInputAttributeDescription],
    /// How vertices make primitives.
    pub topology: vk::PrimitiveTopology,
    /// The vertices in each patch, if there is tessellation.
    pub patch_size: u32,
}

impl<'a> Graphics<'a> {
    /// A list of triangles with no vertex inputs.
    pub fn triangles(shaders: &'a [Shader<'a>]) -> Graphics<'a> {
        let topology = vk::PrimitiveTopology::TRIANGLE_LIST;
        Graphics { shaders, buffers: &[], attributes: &[], topology, patch_size: 3 }
    }
}

impl Scope<'_> {
    /// Loads a SPIR-V module whose entry point is `main`.
    pub fn shader(&self, stage: vk::ShaderStageFlags, words: &[u32]) -> Result<Shader<'static>> {
        let info = vk::ShaderModuleCreateInfo::default().code(words);
        let module = unsafe { self.gpu.device.create_shader_module(&info, None) }?;
        self.own(module, Device::destroy_shader_module);
        self.gpu.check()?;
        Ok(Shader::default().stage(stage).module(module).name(c"main"))
    }

    pub(super) fn own_pipeline(
        &self,
        made: std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<vk::Pipeline> {
        let made = made.map(|pipelines| self.own(pipelines[0], Device::destroy_pipeline));
        self.gpu.check()?;
        Ok(made.map_err(|(_, error)| error)?)
    }

    /// Makes a compute pipeline.
    pub fn compute_pipeline(&self, layout: &Layout, shader: Shader) -> Result<vk::Pipeline> {
        let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout.handle);
        let (device, cache) = (&self.gpu.device, vk::PipelineCache::null());
        self.own_pipeline(unsafe { device.create_compute_pipelines(cache, &[info], None) })
    }

    /// Makes a framebuffer as large as its first image. With no image it is one pixel.
    pub fn framebuffer(&self, attachments: &Attachments) -> Result<Framebuffer> {
        let &Attachments { colors, depth, inputs, views } = attachments;
        let (device, layout) = (&self.gpu.device, vk::ImageLayout::GENERAL);
        let images: Vec<&Image> = colors.iter().chain(&depth).chain(inputs).collect();
        let describe = |image: &&Image| {
            vk::AttachmentDescription::default()
                .format(image.info.format)
                .samples(vk::SampleCountFlags::from_raw(image.info.samples))
                .initial_layout(layout)
                .final_layout(layout)
        };
        let descriptions: Vec<_> = images.iter().map(describe).collect();
        let refer = |attachment| vk::AttachmentReference { attachment, layout };
        let references: Vec<_> = (0..images.len() as u32).map(refer).collect();
        let mut subpass = vk::SubpassDescription::default()
            .color_attachments(&references[..colors.len()])
            .input_attachments(&references[images.len() - inputs.len()..]);
        if depth.is_some() {
            subpass = subpass.depth_stencil_attachment(&references[colors.len()]);
        }
        let (subpasses, masks) = ([subpass], [(1 << views) - 1]);
        let mut multiview = vk::RenderPassMultiviewCreateInfo::default().view_masks(&masks);
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&descriptions)
            .subpasses(&subpasses)
            .push_next(&mut multiview);
        let pass = unsafe { device.create_render_pass(&info, None) }?;
        self.own(pass, Device::destroy_render_pass);

        let [width, height, _] = images.first().map_or([1; 3], |image| image.info.size);
        let drawn = colors.first().or(depth.as_ref()).map(|image| image.info);
        let (layers, samples) = drawn.map_or((1, 1), |info| (info.layers, info.samples));
        let image_views: Vec<_> = images.iter().map(|image| image.view).collect();
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(pass)
            .attachments(&image_views)
            .width(width)
            .height(height)
            .layers(if views == 0 { layers } else { 1 });
        let handle = unsafe { device.create_framebuffer(&info, None) }?;
        self.own(handle, Device::destroy_framebuffer);
        let extent = vk::Extent2D { width, height };
        Ok(Framebuffer { handle, pass, extent, samples, colors: colors.len() })
    }

    /// Makes a pipeline that draws to all of `framebuffer`.
    pub fn graphics_pipeline(
        &self,
        layout: &Layout,
        framebuffer: &Framebuffer,
        graphics: &Graphics,
    ) -> Result<vk::Pipeline> {
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(graphics.buffers)
            .vertex_attribute_descriptions(graphics.attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(graphics.topology);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default()
            .patch_control_points(graphics.patch_size);
        let vk::Extent2D { width, height } = framebuffer.extent;
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32);
        let (viewports, scissors) = ([viewport.max_depth(1.0)], [framebuffer.extent.into()]);
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .front_face(vk::FrontFace::CLOCKWISE)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(framebuffer.samples));
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(vk::CompareOp::LESS);
        let replace = vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let colors = vec![replace; framebuffer.colors];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&colors);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(graphics.shaders)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout.handle)
            .render_pass(framebuffer.pass);
        let (device, cache) = (&self.gpu.device, vk::PipelineCache::null());
        self.own_pipeline(unsafe { device.create_graphics_pipelines(cache, &[info], None) })
    }

    /// Like [`Scope::submit`], inside the framebuffer's render pass.
    pub fn render(
        &self,
        framebuffer: &Framebuffer,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result {
        let device = &self.gpu.device;
        let begin = vk::RenderPassBeginInfo::default()
            .render_pass(framebuffer.pass)
            .framebuffer(framebuffer.handle)
            .render_area(framebuffer.extent.into());
        self.submit(|commands| unsafe {
            device.cmd_begin_render_pass(commands, &begin, vk::SubpassContents::INLINE);
            record(commands);
            device.cmd_end_render_pass(commands);
        })
    }
}
