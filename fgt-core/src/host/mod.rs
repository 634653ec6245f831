//! What the macro, the build helper and the command share. It is no part of the public API: those
//! crates pin this one's exact version.

mod record;
mod selection;
mod snapshot;
mod stamp;
#[cfg(feature = "watch")]
mod watcher;

pub use record::{Reader, Writer};
pub use selection::Selection;
pub use snapshot::{Contents, Dependency, Snapshot};
pub use stamp::Stamp;
#[cfg(feature = "watch")]
pub use watcher::Watcher;

pub use crate::back::rust::{Item, RustFile, RustOptions, Section};
pub use crate::base::intern::Interner;
pub use crate::base::rust_text::{identifier, words_literal};
pub use crate::base::spelling::nearest;
pub use crate::driver::unused_define;

use crate::driver::{Compilation, Shader};

/// The Rust items that a file adds to its module.
pub fn rust_items(compilation: &Compilation, options: RustOptions) -> Vec<Item> {
    rust_items_with(compilation, options, &|shader| words_literal(&shader.words))
}

/// The same, with another expression for the words of each shader.
pub fn rust_items_with(
    compilation: &Compilation,
    options: RustOptions,
    expression: &dyn Fn(&Shader) -> String,
) -> Vec<Item> {
    let mut shaders = Vec::new();
    for shader in &compilation.shaders {
        let words = (!shader.words.is_empty()).then(|| expression(shader));
        shaders.push((words, shader.span, shader.glsl.as_ref()));
    }
    let sources = &compilation.warnings.sources;
    crate::back::rust::items(&compilation.reflection, &shaders, sources, options)
}

/// The variable that tells `include_shaders!` where a build left its messages. Cargo sets it only
/// while the build script still makes that build, whatever else lingers in `OUT_DIR`.
pub fn messages_variable(build: &str) -> String {
    format!("FGT_{}_MESSAGES_{build}", env!("CARGO_PKG_VERSION").replace('.', "_"))
}

/// `1 error`, `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
