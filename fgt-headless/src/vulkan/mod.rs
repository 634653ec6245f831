//! A Vulkan device, and a [`Scope`] that makes objects on it and destroys them together.
//!
//! It is written to be short, not fast: every buffer is mapped, every image stays in the `GENERAL`
//! layout, and every submission is waited for.

mod device;
mod layout;
mod memory;
mod pipeline;
mod rays;

use std::cell::RefCell;

use ash::vk;
pub use device::{Gpu, LACKS};
pub use layout::{Descriptor, Layout};
pub use memory::{Buffer, Image, ImageInfo};
pub use pipeline::{Attachments, Framebuffer, Graphics, Shader};
pub use rays::{Geometry, Instance, RayGroup, RayPipeline};

use crate::Result;

/// Owns all that its methods make, until it is dropped.
pub struct Scope<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    cleanup: RefCell<Vec<Cleanup>>,
}

/// Destroys one object.
type Cleanup = Box<dyn FnOnce(&ash::Device)>;

impl Gpu {
    /// Starts a group of objects.
    ///
    /// # Safety
    ///
    /// The scope hands its arguments to the driver unchecked, so they must follow Vulkan's rules,
    /// and nothing that it made may be used after it is dropped.
    pub unsafe fn scope(&self) -> Scope<'_> {
        Scope { gpu: self, cleanup: RefCell::default() }
    }
}

/// One of the `destroy_...` methods of a device.
type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);

impl Scope<'_> {
    fn own<T: Copy + 'static>(&self, object: T, destroy: Destroy<T>) -> T {
        self.cleanup.borrow_mut().push(Box::new(move |it| unsafe { destroy(it, object, None) }));
        object
    }

    /// Runs the commands that `record` writes, and waits until all can see their results.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result {
        let Gpu { device, queue, commands, .. } = self.gpu;
        let everything = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let before = vk::PipelineStageFlags::ALL_COMMANDS;
        let (after, flags) = (before | vk::PipelineStageFlags::HOST, vk::DependencyFlags::empty());
        unsafe {
            device.begin_command_buffer(*commands, &Default::default())?;
            record(*commands);
            device.cmd_pipeline_barrier(*commands, before, after, flags, &[everything], &[], &[]);
            device.end_command_buffer(*commands)?;
            // A driver may crash on commands that the validation layer objects to.
            self.gpu.check()?;
            let commands = [*commands];
            let submission = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(*queue, &[submission], vk::Fence::null())?;
            device.queue_wait_idle(*queue)?;
        }
        self.gpu.check()
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        self.cleanup.take().into_iter().rev().for_each(|destroy| destroy(&self.gpu.device));
    }
}
