//! The constants of one file: its modules, and what a pipeline is created from.

use super::twin::Twins;
use super::{Item, Names, RustOptions, Section, docs};
use crate::analysis::reflect::{DataType, EntryPoint, Flags, Numeric, PushConstantRange};
use crate::analysis::reflect::{Glsl, Reflection, Resource, SpecConstant};
use crate::base::intern::Interner;
use crate::base::mapped::Mapped;

use crate::base::source::{SourceMap, Span};
use crate::base::stage::{Stage, Stages};
use crate::config::{FileName, Language};
use crate::types::Scalar;

const CONSTANTS: &str = " TARGET REQUIRED_FEATURES REQUIRED_EXTENSIONS PUSH_CONSTANT_RANGES \
    VERTEX_INPUTS WORKGROUP_SIZE ";

/// The items of a file, given an expression for the words, and the place, of each of its entry points.
/// A library has none: its structs and resources appear in the files that import it.
pub fn items(
    reflection: &Reflection,
    shaders: &[(Option<String>, Span, Option<&Glsl>)],
    sources: &SourceMap,
    options: RustOptions,
) -> Vec<Item> {
    if shaders.is_empty() {
        return Vec::new();
    }
    let mut file = File { reflection, items: Vec::new(), taken: Names::new(CONSTANTS) };
    let names = shader_names(&reflection.entry_points);
    for (position, &(ref words, span, _glsl)) in shaders.iter().enumerate() {
        let (entry, name) = (&reflection.entry_points[position], &names[position]);
        #[cfg(feature = "glsl-out")]
        if let Some(glsl) = _glsl {
            file.glsl(entry, name, glsl, span);
        }
        let Some(words) = words else { continue };
        let ours = format!("The SPIR-V of {}.", entry.stage.describe(entry.name.as_deref()));
        let docs = docs(&entry.doc, &ours);
        file.taken.taken.intern(name);
        file.add(Section::Own, name, format!("{docs}pub const {name}: &[u32] = {words};\n"), span);
    }
    if !options.bindings {
        return file.items;
    }
    let target = reflection.target.name();
    let text =
        format!("/// The API that the modules are for.\npub const TARGET: &str = {target:?};\n");
    file.add(Section::Agreed, "TARGET", text, Span::NONE);
    let bindings = file.bindings(&names);
    let name = sources.files().first().and_then(|file| FileName::of(file.path()));
    let is_stage_file = name.is_some_and(|name| name.language != Language::Fgt);
    for (position, entry) in reflection.entry_points.iter().enumerate() {
        // A compute shader in a file of its own may come to share its module with a graphics pipeline.
        let has_own = entry.name.is_some()
            || matches!(entry.stage, Stage::Task | Stage::Mesh)
            || entry.stage == Stage::Compute && is_stage_file;
        file.entry_point(entry, &names[position], has_own, &bindings, shaders[position].1);
    }
    for PushConstantRange { stages, offset, size } in reflection.push_constant_ranges() {
        let text = range(offset, size);
        file.add(Section::Range, &text.clone(), text, Span::NONE).stages = stages.bits();
    }
    for feature in &reflection.features {
        file.add(Section::Feature, feature, format!("{feature:?}, "), Span::NONE);
    }
    for extension in &reflection.extensions {
        file.add(Section::Extension, extension, format!("{extension:?}, "), Span::NONE);
    }
    file.spec_constants();
    Twins::add_all(reflection, sources, options, &mut file.items);
    for item in &mut file.items {
        if sources.file_index(item.span) != Some(0) {
            item.span = shaders[0].1;
        }
    }
    file.items
}

/// `VERTEX`; `BLUR_X` for a named block; `SHADOW_VERTEX` if another stage has that name too.
fn shader_names(entries: &[EntryPoint]) -> Vec<String> {
    let mut given = Vec::new();
    for entry in entries {
        given.push(entry.name.as_deref().unwrap_or(entry.stage.name()).to_owned());
    }
    let is_repeated = repeated(&given);
    for (position, entry) in entries.iter().enumerate() {
        let mut name = given[position].clone();
        if is_repeated[position] && entry.name.is_some() {
            name = [&name, "_", entry.stage.name()].concat();
        }
        // Two blocks that still have one name are an error, not a guess.
        given[position] = Names::new(CONSTANTS).take(&name.to_uppercase());
    }
    given
}

/// Whether each name is there more than once.
pub fn repeated(names: &[String]) -> Vec<bool> {
    let (mut known, mut firsts) = (Interner::default(), Vec::<usize>::new());
    let mut repeated = vec![false; names.len()];
    for (position, name) in names.iter().enumerate() {
        match firsts.get(known.intern(name).0 as usize) {
            Some(&first) => (repeated[first], repeated[position]) = (true, true),
            None => firsts.push(position),
        }
    }
    repeated
}

struct File<'a> {
    reflection: &'a Reflection,
    items: Vec<Item>,
    /// The constants of the module itself.
    taken: Names,
}

impl File<'_> {
    fn add(&mut self, section: Section, name: &str, text: String, span: Span) -> &mut Item {
        let key = if let Section::Agreed = section { text.clone() } else { String::new() };
        let (name, origin) = (name.to_owned(), String::new());
        self.items.push_mut(Item { section, name, text, key, origin, stages: 0, span })
    }

    /// The text of a stage, and the names that a host must look up where the text has no numbers.
    #[cfg(feature = "glsl-out")]
    fn glsl(&mut self, entry: &EntryPoint, shader: &str, glsl: &Glsl, span: Span) {
        use crate::analysis::reflect::GlslKind;
        let (name, stage) = (format!("{shader}_GLSL"), entry.stage.describe(entry.name.as_deref()));
        let docs = docs(&entry.doc, &format!("{stage} as GLSL `{}`.", glsl.version));
        self.taken.taken.intern(&name);
        self.add(
            Section::Own,
            &name,
            format!("{docs}pub const {name}: &str = {:?};\n", glsl.text),
            span,
        );
        let mut lists: [String; 4] = Default::default();
        for resource in &glsl.resources {
            let list = match resource.kind {
                GlslKind::UniformBlock | GlslKind::StorageBlock => 0,
                _ => 1,
            };
            for element in 0..resource.count.unwrap_or(1) {
                let Some(first) = resource.binding else { break };
                let name = resource
                    .count
                    .map_or(resource.name.clone(), |_| format!("{}[{element}]", resource.name));
                lists[list] += &format!("({name:?}, {}), ", first.saturating_add(element));
            }
        }
        for (list, varyings) in [(2, &glsl.inputs), (3, &glsl.outputs)] {
            for varying in varyings {
                lists[list] += &format!("({:?}, {}), ", varying.name, varying.location);
            }
        }
        let rows = [
            ("BLOCKS", "block, and its binding"),
            ("TEXTURES", "sampler and image, and its unit"),
            ("INPUTS", "input, and its location"),
            ("OUTPUTS", "output, and its location"),
        ];
        for ((suffix, what), list) in rows.into_iter().zip(lists) {
            let name = format!("{name}_{suffix}");
            self.taken.taken.intern(&name);
            let text = format!(
                "/// The name in the GLSL of each {what}.\npub const {name}: &[(&str, u32)] = &[{list}];\n"
            );
            self.add(Section::Own, &name, text, span);
        }
    }

    /// Gives the name of each resource.
    fn bindings(&mut self, shaders: &[String]) -> Vec<String> {
        let (resources, mut names) = (&self.reflection.resources, Vec::new());
        for resource in resources {
            names.push(resource.name.to_uppercase());
        }
        // Resources of different blocks can share a name. Each then has its block's name too.
        let mut is_repeated = repeated(&names);
        for (entry, shader) in self.reflection.entry_points.paired(shaders) {
            for &position in &entry.resources {
                if std::mem::take(&mut is_repeated[position]) {
                    names[position] = [shader, "_", &names[position]].concat();
                }
            }
        }
        let mut taken = Names::new(" ALL ");
        for (resource, constant) in resources.iter().zip(&mut names) {
            *constant = taken.take(constant);
            let Resource { name, set, binding, kind, type_name, qualifiers, .. } = resource;
            let count = resource.count.unwrap_or(0);
            let slot = format!(
                "set: {set}, binding: {binding}, kind: BindingKind::{kind:?}, count: {count}"
            );
            let fields = format!(
                "name: {name:?}, {slot}, type_name: {type_name:?}, format: {:?}, size: {}, \
                 read_only: {}, write_only: {}",
                qualifiers.format.map_or("", |format| format.name()),
                resource.block.as_ref().map_or(0, |block| block.size),
                qualifiers.flags.has(Flags::READONLY),
                qualifiers.flags.has(Flags::WRITEONLY),
            );
            let docs = docs(&resource.doc, &format!("Set {set}, binding {binding}."));
            let text =
                format!("{docs}pub const {constant}: Binding = Binding {{ {fields}, stages: ");
            let item = self.add(Section::Binding, constant, text, resource.span);
            (item.key, item.origin, item.stages) = (fields, slot, resource.stages.bits());
        }
        names
    }

    fn entry_point(
        &mut self,
        entry: &EntryPoint,
        shader: &str,
        has_own: bool,
        bindings: &[String],
        span: Span,
    ) {
        let reflection = self.reflection;

        let mut constant = |name: &str, is_agreed: bool, doc: &str, rest: &str| {
            if is_agreed {
                let text = format!("/// {doc}.\npub const {name}: {rest};\n");
                self.add(Section::Agreed, name, text, span);
            }
            if has_own {
                let name = self.taken.take(&[shader, "_", name].concat());
                let text = format!("/// {doc}, for this block alone.\npub const {name}: {rest};\n");
                self.add(Section::Own, &name, text, span);
            }
        };
        if let Some(size) = entry.workgroup_size {
            let doc = "The workgroup size, unless it is specialized";
            constant("WORKGROUP_SIZE", true, doc, &format!("[u32; 3] = {size:?}"));
        }
        let mut constant = |name: &str, is_agreed, doc: &str, ty: &str, elements: &str| {
            constant(name, is_agreed, doc, &format!("&[__fgt::{ty}] = &[{elements}]"));
        };
        if entry.stage == Stage::Vertex {
            let inputs = vertex_inputs(entry);
            constant(
                "VERTEX_INPUTS",
                true,
                "The vertex inputs, by location",
                "VertexInput",
                &inputs,
            );
        }
        if entry.stage != Stage::Compute {
            return;
        }
        // A compute block is a whole pipeline, whose layout need not suit the file's other blocks.
        let (mut list, mut slots) = (String::new(), Interner::default());
        for &position in &entry.resources {
            let Resource { set, binding, kind, .. } = &reflection.resources[position];
            if slots.insert(&format!("{set} {binding} {kind:?}")) {
                list += &format!("bindings::{}, ", bindings[position]);
            }
        }
        constant("BINDINGS", false, "The bindings", "Binding", &list);
        let ranges = reflection.push_constant_range(&entry.push_constants);
        let bit = Stages::of(&[entry.stage]).bits();
        list = ranges.map_or(String::new(), |(at, size)| format!("{}{bit} }}", range(at, size)));
        constant("PUSH_CONSTANT_RANGES", false, "The push constants", "PushConstantRange", &list);
    }

    fn spec_constants(&mut self) {
        let (mut names, mut seen) = (Names::new(""), Interner::default());
        for SpecConstant { name, doc, span, id, scalar, default } in &self.reflection.spec_constants
        {
            let (bits, size) = (scalar.encode(*default), scalar.bits() / 8);
            let (ty, default) = match scalar {
                Scalar::Bool => ("bool", (bits != 0).to_string()),
                Scalar::F16 => ("u16", bits.to_string()),
                Scalar::F32 | Scalar::F64 => {
                    (scalar.name(), format!("{}::from_bits({bits})", scalar.name()))
                }
                _ => (scalar.name(), default.as_int().to_string()),
            };
            let rest = format!(
                "SpecConstant<{ty}> = SpecConstant {{ id: {id}, size: {size}, default: {default} }}"
            );
            if seen.insert(&[name, ":", &rest].concat()) {
                let name = names.take(&name.to_uppercase());
                let docs = docs(doc, &format!("Specialization constant {id}."));
                let text = format!("{docs}pub const {name}: {rest};\n");
                self.add(Section::Spec, &name, text, *span).key = rest;
            }
        }
    }
}

/// Up to its stages.
fn range(offset: u32, size: u32) -> String {
    format!("__fgt::PushConstantRange {{ offset: {offset}, size: {size}, stages: ")
}

/// The name, the scalar and the number of components at one location.
type Attribute<'a> = (u32, &'a str, Scalar, u32);

fn vertex_inputs(entry: &EntryPoint) -> String {
    let mut attributes = Vec::new();
    for input in &entry.inputs {
        let first =
            (input.location, &*input.name, Scalar::F32, input.qualifiers.component.unwrap_or(0));
        add_attributes(&input.ty, &mut { first }, &mut attributes);
    }
    let mut text = String::new();
    for (location, name, scalar, components) in attributes {
        // `VkFormat` counts UINT, SINT and SFLOAT for one component, then for two, and so on.
        let (first, step) = match scalar.bits() {
            8 => (13, if components == 4 { 28 } else { 7 * (components - 1) }),
            16 => (74, 7 * (components - 1)),
            32 => (98, 3 * (components - 1)),
            _ => (110, 3 * (components - 1)),
        };
        let format = first + step + if scalar.is_float() { 2 } else { scalar.is_signed().into() };
        let (size, scalar) = (scalar.bits() / 8 * components, scalar.name());
        text += &format!(
            "__fgt::VertexInput {{ name: {name:?}, location: {location}, scalar: {scalar:?}, \
             components: {components}, format: {format}, size: {size} }}, "
        );
    }
    text
}

/// `next` has the location, the name and the first component. Inputs that share a location are one
/// attribute, as wide as they are together.
fn add_attributes<'a>(ty: &DataType, next: &mut Attribute<'a>, all: &mut Vec<Attribute<'a>>) {
    match ty {
        DataType::Array { element, length, .. } => {
            for _ in 0..length.unwrap_or(0) {
                add_attributes(element, next, all);
            }
        }
        &DataType::Numeric(Numeric { scalar, columns, rows, .. }) => {
            let is_wide = scalar.bits() == 64;
            let components = rows + if is_wide { next.3 / 2 } else { next.3 };
            for _ in 0..columns {
                let at = all.partition_point(|known| known.0 < next.0);
                match all.get_mut(at) {
                    Some(known) if known.0 == next.0 => known.3 = known.3.max(components),
                    _ => all.insert(at, (next.0, next.1, scalar, components)),
                }
                next.0 += if is_wide && rows > 2 { 2 } else { 1 };
            }
        }
        // A vertex input holds neither.
        DataType::Struct(_) | DataType::Address(_) => {}
    }
}
