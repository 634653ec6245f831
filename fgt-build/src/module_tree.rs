//! The Rust file of a build: a module for each stem, holding the items of the files that have it.

use std::collections::HashMap;

use fgt_core::host::{describe, identifier, words_literal};
use fgt_core::{Compilation, Message, Shader};

use crate::batch::{Batch, Items, Unit, clash};

/// What users' names, and shaders that a program never loads, would otherwise set off.
const ALLOW: &str = "#[allow(dead_code, non_snake_case, unreachable_pub, clippy::module_inception, \
    clippy::unreadable_literal, clippy::doc_markdown)]\n";

/// The items of one file's module. They depend on nothing but the compile, and are cached with it.
pub fn items(compilation: &Compilation) -> Items {
    let mut items = Items::default();
    for shader in &compilation.shaders {
        let name = constant_name(shader, &compilation.shaders);
        let doc = format!("The SPIR-V of {}.", describe(shader.stage, shader.name.as_deref()));
        items.text += &format!("#[doc = {doc:?}]\npub const {name}: &[u32] = ");
        items.text += &words_literal(&shader.words);
        items.text += ";\n";
        items.names.push((name, shader.span));
    }
    items
}

/// `VERTEX`; `BLUR_X` for a named block; `SHADOW_VERTEX` if another stage has that name too.
fn constant_name(shader: &Shader, all: &[Shader]) -> String {
    let stage = shader.stage.name();
    let is_namesake = |other: &Shader| other.name == shader.name && other.stage != shader.stage;
    let name = match &shader.name {
        Some(name) if all.iter().any(is_namesake) => format!("{name}_{stage}"),
        Some(name) => name.clone(),
        None => stage.to_owned(),
    };
    identifier(&name.to_uppercase())
}

/// The text of the Rust file. Two items with one name add an error.
pub fn write(batch: &Batch, messages: &mut Vec<Message>) -> String {
    // With `/` after each name, a module's own files sort just before those of its children.
    let mut files: Vec<(String, &Unit)> = Vec::new();
    let mut size = 0;
    for unit in batch.units.iter().filter(|unit| !unit.items.text.is_empty()) {
        let mut module = String::new();
        for name in unit.input.stem.split('/') {
            module += &identifier(name);
            module.push('/');
        }
        files.insert(files.partition_point(|earlier| earlier.0 <= module), (module, unit));
        size += unit.items.text.len() + 2 * ALLOW.len();
    }

    let mut text = String::with_capacity(size);
    text += "// Written by fgt-build.\n";
    let mut open = "";
    let mut owners = HashMap::new();
    for (position, (module, unit)) in files.iter().enumerate() {
        while !module.starts_with(open) {
            text += "}\n";
            open = &open[..open[..open.len() - 1].rfind('/').map_or(0, |slash| slash + 1)];
        }
        while let Some((name, _)) = module[open.len()..].split_once('/') {
            text += if open.is_empty() { ALLOW } else { "" };
            text += &format!("/// The shaders of `{name}`.\npub mod {name} {{\n");
            open = &module[..open.len() + name.len() + 1];
        }
        text += &unit.items.text;

        for (at, (name, span)) in unit.items.names.iter().enumerate() {
            let path = [module.as_str(), name].concat();
            // One number for the file and the item keeps this the map that the crate has anyway.
            let Some(earlier) = owners.insert(path, at * files.len() + position) else { continue };
            let other = files[earlier % files.len()].1;
            let what = format!("the Rust item `{}{name}`", module.replace('/', "::"));
            messages.push(clash(
                &what,
                (other, other.items.names[earlier / files.len()].1),
                (unit, *span),
            ));
        }
    }
    text + &"}\n".repeat(open.matches('/').count())
}
