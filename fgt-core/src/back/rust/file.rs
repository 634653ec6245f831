//! Puts the items of files into modules. Files that share a module share its lists, and a struct
//! that several modules need is defined in the first and imported by the others.

use super::{Item, Section};
use crate::base::hash::{HashIndex, hash_bytes, mix};
use crate::base::intern::Interner;
use crate::base::mapped::Mapped;
use crate::base::stage::{Stage, Stages};

/// The lints that users' names, docs and sizes, or shaders that are never loaded, can set off.
const ALLOW: &str = "#[allow(dead_code, unused_imports, unreachable_pub, non_snake_case, \
    non_camel_case_types, non_upper_case_globals, rustdoc::all, clippy::module_inception, \
    clippy::unreadable_literal, clippy::doc_markdown, clippy::doc_lazy_continuation, \
    clippy::doc_overindented_list_items, clippy::doc_link_with_quotes, clippy::too_many_arguments, \
    clippy::too_many_lines, clippy::similar_names, clippy::many_single_char_names, \
    clippy::disallowed_names, clippy::just_underscores_and_digits, clippy::upper_case_acronyms, \
    clippy::struct_field_names, clippy::pub_underscore_fields, clippy::used_underscore_binding, \
    clippy::fn_params_excessive_bools, clippy::large_types_passed_by_value, \
    clippy::large_stack_arrays, clippy::type_complexity, clippy::identity_op, \
    clippy::wrong_self_convention, clippy::trivially_copy_pass_by_ref)]\n";

/// Rust source, written a module at a time.
pub struct RustFile {
    text: String,
    /// The modules that are open, each followed by `::`.
    path: String,
    /// The origin and key of each twin that is defined, and its path by the same number.
    twins: Interner,
    twin_paths: Vec<String>,
}

impl RustFile {
    /// The private module of the types that all the others share.
    pub const SUPPORT: &str = "__fgt";
    /// An attribute for each outermost module.
    pub const ALLOW: &str = ALLOW;

    /// Starts with the types that every module shares.
    #[expect(clippy::new_without_default, reason = "it is not empty")]
    pub fn new() -> RustFile {
        let mut text = format!("{ALLOW}mod __fgt {{\n{}", include_str!("support.rs.in"));
        text += "/// The bits of `stages`, which are Vulkan's `VkShaderStageFlagBits`.\n";
        text += "pub mod stage {\n";
        for stage in Stage::ALL {
            let (name, bit) = (stage.name(), Stages::of(&[stage]).bits());
            let constant = name.to_uppercase();
            text += &format!("/// `{name}_shader`\npub const {constant}: u32 = {bit};\n");
        }
        text += "}\n}\n#[allow(unused_imports, unreachable_pub)]\npub use self::__fgt::*;\n";
        let (path, twins, twin_paths) = Default::default();
        RustFile { text, path, twins, twin_paths }
    }

    /// Opens a module. `name` is an identifier.
    pub fn open(&mut self, name: &str) {
        self.text += if self.path.is_empty() { ALLOW } else { "" };
        self.text +=
            &format!("/// The shaders of `{name}`.\npub mod {name} {{\nuse super::__fgt;\n");
        self.path += &[name, "::"].concat();
    }

    /// Closes the innermost module.
    pub fn close(&mut self) {
        self.text += "}\n";
        let outer = self.path.trim_end_matches(':').rfind(':');
        self.path.truncate(outer.map_or(0, |colon| colon + 1));
    }

    /// The source, once every module is closed.
    pub fn finish(self) -> String {
        self.text
    }

    /// Writes the items of the open module. `identify` gives the same text for all paths to one
    /// file. The result has the positions of each two items that cannot both have their name.
    pub fn add(&mut self, items: &[&Item], identify: &dyn Fn(&str) -> String) -> Vec<[usize; 2]> {
        let (stages, clashes) = merge(items);
        let mut lists: [String; 5] = Default::default();
        let [bindings, specs, ranges, features, extensions] = &mut lists;
        for (item, stages) in items.paired(&stages) {
            let (Some(stages), text) = (stages, &item.text) else { continue };
            match item.section {
                Section::Own | Section::Agreed => self.text += text,
                Section::Twin => self.twin(item, &identify(&item.origin)),
                Section::Binding => *bindings += &format!("{text}{stages} }};\n"),
                Section::Spec => *specs += text,
                Section::Range => *ranges += &format!("{text}{stages} }}, "),
                Section::Feature => *features += text,
                Section::Extension => *extensions += text,
            }
        }
        if items.iter().all(|item| item.section == Section::Own) {
            return clashes;
        }
        let all = layout(items, &stages);
        self.text += &format!(
            "/// Every declared resource.\n\
             pub mod bindings {{\nuse super::__fgt::{{Binding, BindingKind}};\n{bindings}\
             /// One for each binding of the pipeline layout.\n\
             pub const ALL: &[Binding] = &[{all}];\n}}\n\
             /// The push constants of the pipeline layout.\n\
             pub const PUSH_CONSTANT_RANGES: &[__fgt::PushConstantRange] = &[{ranges}];\n\
             /// The device features, and then the extensions, that the modules need.\n\
             pub const REQUIRED_FEATURES: &[&str] = &[{features}{extensions}];\n\
             /// The extensions alone.\n\
             pub const REQUIRED_EXTENSIONS: &[&str] = &[{extensions}];\n"
        );
        if !specs.is_empty() {
            self.text += &format!(
                "/// The specialization constants.\n\
                 pub mod spec {{\nuse super::__fgt::SpecConstant;\n{specs}}}\n"
            );
        }
        clashes
    }

    fn twin(&mut self, item: &Item, file: &str) {
        let number = self.twins.intern(&[&item.key, file].concat()).0 as usize;
        let Some(defined) = self.twin_paths.get(number) else {
            self.twin_paths.push([&*self.path, &item.name].concat());
            return self.text.push_str(&item.text);
        };
        let up = "::super".repeat(self.path.matches("::").count());
        self.text += &format!("pub use self{up}::{defined} as {};\n", item.name);
    }
}

/// The stages of each item that is to be written, and the clashes.
fn merge(items: &[&Item]) -> (Vec<Option<u32>>, Vec<[usize; 2]>) {
    let scope = |item: &Item| match item.section {
        Section::Twin | Section::Binding | Section::Spec => item.section as u64,
        _ => Section::Own as u64,
    };
    let mut firsts = HashIndex::default();
    let (mut stages, mut clashes) = (vec![None; items.len()], Vec::new());
    for (position, item) in items.iter().enumerate() {
        let hash = mix(hash_bytes(item.name.as_bytes()), scope(item));
        let is_namesake = |at: u32| {
            let other = items[at as usize];
            other.name == item.name && scope(other) == scope(item)
        };
        let Some(first) = firsts.find(hash, is_namesake) else {
            firsts.insert(hash, position as u32);
            stages[position] = Some(item.stages);
            continue;
        };
        let first = first as usize;
        match (item.section, items[first].key == item.key) {
            (Section::Agreed, false) => stages[first] = None,
            (Section::Own, _) | (_, false) => clashes.push([first, position]),
            _ => stages[first] = stages[first].map(|earlier| earlier | item.stages),
        }
    }
    (stages, clashes)
}

/// The elements of a list of bindings, in which resources that share a slot are one. A compute shader
/// has a list of its own, so it gives way where another stage binds something else at its number.
fn layout(items: &[&Item], stages: &[Option<u32>]) -> String {
    let (mut slots, mut users) = (Interner::default(), Vec::<(usize, u32)>::new());
    let (mut drawn, compute) = (Interner::default(), Stages::of(&[Stage::Compute]).bits());
    let has_compute = stages.contains(&Some(compute));
    for &is_compute in if has_compute { &[false, true][..] } else { &[false] } {
        for (position, item) in items.iter().enumerate() {
            let (Section::Binding, Some(stages)) = (item.section, stages[position]) else {
                continue;
            };
            if (stages == compute) != is_compute {
                continue;
            }
            if has_compute {
                let number = item.origin.split(", kind").next().unwrap_or("");
                if !is_compute {
                    drawn.intern(number);
                } else if drawn.find(number).is_some() && slots.find(&item.origin).is_none() {
                    continue;
                }
            }
            match users.get_mut(slots.intern(&item.origin).0 as usize) {
                Some(first) => first.1 |= stages,
                None => users.push((position, stages)),
            }
        }
    }
    let mut text = String::new();
    for (position, all) in users {
        let name = &items[position].name;
        text += &match stages[position] == Some(all) {
            true => format!("{name}, "),
            false => format!("Binding {{ stages: {all}, ..{name} }}, "),
        };
    }
    text
}
