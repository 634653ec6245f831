//! What `GL_ARB_gl_spirv` forbids and no validator or driver reports.
//!
//! Only what a stage uses counts, so that an `if` on a constant can make one file serve both APIs.

use super::Checker;
use crate::base::sort::sort;
use crate::error;
use crate::ir::{Flags, Global};
use crate::types::{Dimension, Layout, Length, Space, TypeKind};

impl Checker<'_> {
    pub(super) fn opengl(&mut self, position: usize) {
        let types = &self.module.types;
        // The kind of binding point and the first binding of each resource, and its global.
        let mut bound = Vec::new();
        for used in &self.uses.entries[position].globals {
            let global = self.module.global(used.global);
            let (point, help) = match (global.space, types.kind(self.element(global.ty))) {
                (Space::PushConstant, _) => (0, "declare it with `uniform` and a `binding`"),
                (Space::Handle, TypeKind::Image(image)) if image.storage => (1, ""),
                (Space::Handle, TypeKind::Image(image))
                    if image.dimension == Dimension::Subpass =>
                {
                    (0, "read a `sampler2D` with `texel_fetch` at `gl_frag_coord`")
                }
                (Space::Handle, TypeKind::Image(_) | TypeKind::Sampler { .. }) => {
                    (0, "declare a combined sampler, such as `sampler2D`")
                }
                (Space::Handle, TypeKind::SampledImage(_)) => (2, ""),
                (Space::Uniform, _) => (3, ""),
                (Space::Storage, _) => (4, ""),
                _ => continue,
            };
            let layout = types.as_struct(self.element(global.ty)).and_then(|block| block.layout);
            let (what, help) = match (layout, global.space) {
                _ if point == 0 => (self.kind_of(global), help),
                _ if global.qualifiers.set != 0 => (
                    format!("`set({})`", global.qualifiers.set),
                    "OpenGL has no descriptor sets: remove `set`, and keep the bindings apart",
                ),
                (Some(Layout::Scalar), _) => ("scalar layout".into(), "remove `scalar`"),
                (Some(Layout::Std430), Space::Uniform) => {
                    ("a uniform buffer in std430".into(), "remove `std430`, or declare a `buffer`")
                }
                _ if types.as_array(global.ty).is_some_and(|a| a.length == Length::Runtime) => (
                    "an array of descriptors without a length".into(),
                    "write `[N]` after the name",
                ),
                _ => {
                    if let Some(binding) = global.qualifiers.binding {
                        bound.push(point << 64 | (binding as u128) << 32 | used.global.0 as u128);
                    }
                    continue;
                }
            };
            let error = error!(UnsupportedByTarget, global.span, "`opengl4.5` cannot have {what}");
            self.add(error.label("this needs `vulkan1.0` or later").help(help));
            if self.report.is_full() {
                return;
            }
        }
        sort(&mut bound);
        for pair in bound.windows(2) {
            let [array, next] =
                [pair[0], pair[1]].map(|key| &self.module.globals[key as u32 as usize]);
            if pair[0] >> 64 == pair[1] >> 64 && !self.report.is_full() {
                self.element_bindings(array, next);
            }
        }
    }

    /// Each element of an array takes a binding, and `next` has the next binding of its kind.
    fn element_bindings(&mut self, array: &Global, next: &Global) {
        let (Some(first), Some(binding)) = (array.qualifiers.binding, next.qualifiers.binding)
        else {
            return;
        };
        let end = first as u64 + self.descriptor_count(array) as u64;
        let is_aliased = |global: &Global| global.qualifiers.flags.has(Flags::ALIASED);
        if binding == first && is_aliased(array) && is_aliased(next) {
            let message = "`opengl4.5` cannot have two views of one resource in a stage";
            let error = error!(UnsupportedByTarget, next.span, "{message}")
                .label("this needs `vulkan1.0` or later")
                .related(array.span, "this has the same binding");
            return self.add(error.help("give each a binding, and bind the resource to both"));
        }
        if binding == first || binding as u64 >= end {
            return;
        }
        let (name, other, last) = (self.name(next), self.name(array), end - 1);
        let error =
            error!(BindingConflict, next.span, "`{name}` and `{other}` share binding {binding}")
                .related(array.span, &format!("this takes bindings {first} to {last}"))
                .note("in OpenGL, each element of an array has a binding of its own");
        self.add(error.help(&format!("give `{name}` a binding from {end} on")));
    }
}
