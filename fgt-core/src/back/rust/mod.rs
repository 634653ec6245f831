//! Rust bindings: the items of each file, from its reflection, and the modules that hold them.
//!
//! The items of a file depend on nothing but its compile, so a build can cache them. All that
//! depends on other files is settled by `RustFile`. Users' names reach the text only through
//! `identifier`, and their other text only as string literals.

mod file;
mod items;
#[cfg(feature = "ir-extensions")]
mod literal;
mod twin;

pub use file::RustFile;
pub use items::items;

use crate::base::intern::Interner;
use crate::base::rust_text::identifier;
use crate::base::source::Span;
use crate::config::{UnknownValue, switch};

/// What the generated Rust holds. By default it needs no other crate.
#[derive(Clone, Copy, Debug)]
pub struct RustOptions {
    /// There is more than the SPIR-V.
    pub bindings: bool,
    /// Structs derive `bytemuck::Pod` and `bytemuck::Zeroable`.
    pub bytemuck: bool,
    /// Structs have a constructor `from_glam`.
    pub glam: bool,
    /// Structs have a constructor `from_mint`.
    pub mint: bool,
}

impl Default for RustOptions {
    fn default() -> RustOptions {
        RustOptions { bindings: true, bytemuck: false, glam: false, mint: false }
    }
}

impl RustOptions {
    /// Sets a switch as `Options::set` does, if `name` is one of these.
    pub fn set(&mut self, name: &str, value: &str) -> Option<Result<(), UnknownValue>> {
        let option = match name {
            "bytemuck" => &mut self.bytemuck,
            "glam" => &mut self.glam,
            "mint" => &mut self.mint,
            _ => return None,
        };
        Some(switch(value).map(|value| *option = value))
    }
}

/// Something that one file adds to its module.
#[derive(Clone)]
pub struct Item {
    /// Where it goes, and what becomes of two with one name.
    pub section: Section,
    /// Its Rust name.
    pub name: String,
    /// Its source. That of a binding or a range ends where its stages go.
    pub text: String,
    /// What it is: two items of one name and key are one item.
    pub key: String,
    /// The file that declares a twin; the slot of a binding in a pipeline layout.
    pub origin: String,
    /// The `VkShaderStageFlags` of a binding or a range.
    pub stages: u32,
    /// What it comes from, in the file that was compiled.
    pub span: Span,
}

impl Item {
    /// Whether it keeps its module from having a child with this name.
    pub fn takes_module_name(&self, name: &str) -> bool {
        match self.section {
            Section::Twin => self.name == name,
            Section::Spec => name == "spec",
            Section::Own => false,
            _ => name == "bindings",
        }
    }
}

/// A kind of [`Item`].
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    /// A constant that no other file of the module may have.
    Own,
    /// A constant that is left out if the module's stage blocks disagree on it.
    Agreed,
    /// A struct or alias, which is defined once in a build.
    Twin,
    /// A constant in `bindings`.
    Binding,
    /// A constant in `spec`.
    Spec,
    /// An element of `PUSH_CONSTANT_RANGES`.
    Range,
    /// An element of `REQUIRED_FEATURES`.
    Feature,
    /// An element of that and of `REQUIRED_EXTENSIONS`.
    Extension,
}

impl Section {
    /// Every section, in order.
    pub const ALL: [Section; 8] = {
        use Section::*;
        [Own, Agreed, Twin, Binding, Spec, Range, Feature, Extension]
    };
}

/// Gives out identifiers that differ from one another and from some reserved ones.
struct Names {
    /// With a space on each side of each.
    reserved: &'static str,
    taken: Interner,
}

impl Names {
    fn new(reserved: &'static str) -> Names {
        Names { reserved, taken: Interner::default() }
    }

    fn take(&mut self, wanted: &str) -> String {
        let mut name = identifier(wanted);
        if self.reserved.contains(&[" ", &name, " "].concat()) {
            name.push('_');
        }
        while !self.taken.insert(&name) {
            name = format!("{}_{}", name.trim_start_matches("r#"), self.taken.count());
        }
        name
    }
}

/// The user's doc comment, if there is one, and then a line of ours.
fn docs(theirs: &str, ours: &str) -> String {
    if theirs.is_empty() {
        return format!("#[doc = {ours:?}]\n");
    }
    // A block of code in it is a shader's, which `cargo test` must not take for a doctest.
    format!("#[cfg_attr(not(doctest), doc = {:?})]\n#[doc = {ours:?}]\n", [theirs, "\n"].concat())
}
