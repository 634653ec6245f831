//! Prints a module's declarations. Every label is chosen in the order of the text, so the text does
//! not depend on how the handles happen to be numbered.

use std::collections::HashMap;

use super::lex::{quote, spell};
use super::{HEADER, VERSION, declaration_keyword, optional_numbers, storage_class};
use crate::base::intern::Symbol;
use crate::config::Language;
use crate::ir::{ConstId, ConstantKind, EntryPoint, Flags, Function, Global, Module, Op};
use crate::ir::{RegionId, Value};
use crate::types::{Length, Number, Role, Scalar, Space, Struct, Type, TypeKind, Types};

pub fn print(module: &Module) -> String {
    let mut printer = Printer {
        module,
        out: format!("{HEADER} {VERSION}\n"),
        types: vec![None; module.types.index_bound()],
        constants: vec![None; module.constants.count()],
        globals: Vec::new(),
        functions: Vec::new(),
    };
    if module.language != Language::Fgt {
        printer.out += &format!("language {}\n", module.language);
    }
    if module.vulkan_memory_model {
        printer.out += "memory_model vulkan\n";
    }
    printer.find_used();
    let mut labels = Labels::new('@', module);
    for global in &module.globals {
        printer.globals.push(labels.next(Some(global.name)));
    }
    for function in &module.functions {
        printer.functions.push(labels.next(Some(function.name)));
    }
    // Outside `.fgt` a struct can hold an array of specialized length, so scalars come before types.
    if module.language != Language::Fgt {
        printer.declare_constants(&mut labels, true);
    }
    printer.declare_types();
    printer.declare_constants(&mut labels, false);
    printer.paragraph();
    for (position, global) in module.globals.iter().enumerate() {
        printer.global(position, global);
    }
    printer.paragraph();
    for entry in &module.entry_points {
        printer.entry_point(entry);
    }
    for (position, function) in module.functions.iter().enumerate() {
        printer.paragraph();
        printer.function(position, function);
    }
    printer.out.truncate(printer.out.trim_end().len() + 1);
    printer.out
}

/// Gives out the labels of one sigil: `x`, then `x.1`, or a number for what has no name.
pub struct Labels<'a> {
    sigil: char,
    module: &'a Module,
    counts: HashMap<Option<u32>, u32>,
}

impl<'a> Labels<'a> {
    pub fn new(sigil: char, module: &'a Module) -> Labels<'a> {
        Labels { sigil, module, counts: HashMap::new() }
    }

    pub fn next(&mut self, name: Option<Symbol>) -> String {
        let count = self.counts.entry(name.map(|name| name.0)).or_insert(0);
        *count += 1;
        match (name.map(|name| spell(self.module.names.text(name))), *count - 1) {
            (None, earlier) => format!("{}{earlier}", self.sigil),
            (Some(name), 0) => format!("{}{name}", self.sigil),
            (Some(name), earlier) => format!("{}{name}.{earlier}", self.sigil),
        }
    }
}

pub struct Printer<'a> {
    pub module: &'a Module,
    pub out: String,
    /// How each type and constant that is used is spelled where it is used.
    types: Vec<Option<String>>,
    constants: Vec<Option<String>>,
    pub globals: Vec<String>,
    pub functions: Vec<String>,
}

impl Printer<'_> {
    pub fn ty(&self, ty: Type) -> String {
        let pointee = self.types[ty.index()].as_deref().unwrap_or_default();
        match ty.space() {
            Some(space) => format!("*{} {pointee}", storage_class(space)),
            None => pointee.into(),
        }
    }

    pub fn constant(&self, id: ConstId) -> &str {
        self.constants[id.0 as usize].as_deref().unwrap_or_default()
    }

    fn paragraph(&mut self) {
        if !self.out.ends_with("\n\n") {
            self.out.push('\n');
        }
    }

    fn doc(&self, indent: &str, doc: Option<Symbol>) -> String {
        let line = |doc| format!("{indent}doc {}\n", quote(self.module.names.text(doc)));
        doc.map(line).unwrap_or_default()
    }

    /// Marks the types and constants that the text will need.
    fn find_used(&mut self) {
        let module = self.module;
        let (mut types, mut constants) = (Vec::new(), Vec::new());
        for global in &module.globals {
            types.push(global.ty);
            constants.extend(global.initializer);
        }
        for entry in &module.entry_points {
            constants.extend(entry.workgroup_size.iter().flat_map(|size| size.0));
        }
        for function in &module.functions {
            uses(function, &mut types, &mut constants);
        }
        let is_specialized =
            |&id: &ConstId| matches!(module.constants.get(id).kind, ConstantKind::Specialized(_));
        constants.extend((0..self.constants.len() as u32).map(ConstId).filter(is_specialized));
        loop {
            if let Some(ty) = types.pop() {
                if self.types[ty.index()].replace(String::new()).is_none() {
                    parts(&module.types, ty.pointee(), &mut types, &mut constants);
                }
            } else if let Some(id) = constants.pop() {
                if self.constants[id.0 as usize].is_some() {
                    continue;
                }
                self.constants[id.0 as usize] = Some(String::new());
                let constant = module.constants.get(id);
                types.push(constant.ty);
                match &constant.kind {
                    &ConstantKind::Scalar(bits) => {
                        self.constants[id.0 as usize] = Some(literal(constant.ty, bits))
                    }
                    ConstantKind::Composite(parts) | ConstantKind::Derived(_, parts) => {
                        constants.extend(parts);
                    }
                    &ConstantKind::Specialized(position) => {
                        constants.push(module.constants.specialized[position as usize].default);
                    }
                    _ => {}
                }
            } else {
                return;
            }
        }
    }

    fn declare_types(&mut self) {
        let (module, mut labels) = (self.module, Labels::new('$', self.module));
        let used: Vec<Type> = (0..self.types.len())
            .filter(|&index| self.types[index].is_some())
            .map(|index| module.types.at(index))
            .collect();
        for &ty in &used {
            self.types[ty.index()] = Some(match module.types.kind(ty) {
                TypeKind::Struct(definition) => labels.next(definition.name),
                TypeKind::Address(_) => labels.next(None),
                _ => self.spell_type(ty),
            });
        }
        self.paragraph();
        let mut probe = module.types.clone();
        for &ty in &used {
            let declaration = match module.types.kind(ty) {
                TypeKind::Struct(definition) => self.structure(ty, definition, &mut probe),
                TypeKind::Address(address) => {
                    let (layout, block) = (address.layout.name(), self.ty(address.block));
                    let words = [
                        (address.read_only, " readonly"),
                        (address.coherent, " coherent"),
                        (address.volatile, " volatile"),
                    ];
                    let words = words.map(|(is_set, word)| if is_set { word } else { "" }).concat();
                    let aligned = modifier("aligned", Some(address.alignment).filter(|&n| n != 0));
                    format!("address {} {layout}{words}{aligned}: {block}\n", self.ty(ty))
                }
                _ => continue,
            };
            self.out += &declaration;
        }
    }

    /// A type that needs no declaration. Its parts are spelled already.
    fn spell_type(&self, ty: Type) -> String {
        match self.module.types.kind(ty) {
            TypeKind::Array(array) => {
                let length = match array.length {
                    Length::Fixed(count) => format!("; {count}"),
                    Length::Runtime => String::new(),
                    Length::Specialized(id) => format!("; {}", self.constant(ConstId(id))),
                };
                let stride = array.stride.map(|stride| format!(" stride({stride})"));
                format!("[{}{length}{}]", self.ty(array.element), stride.unwrap_or_default())
            }
            TypeKind::Cooperative(matrix) => {
                let shape = matrix.shape.map(|id| self.constant(ConstId(id))).join(", ");
                format!("cooperative({}, {shape})", self.leaf_type(matrix.component))
            }
            _ => self.leaf_type(ty),
        }
    }

    fn leaf_type(&self, ty: Type) -> String {
        match ty.scalar() {
            Some(Scalar::StoredBool) if ty.is_vector() => format!("b32vec{}", ty.rows()),
            Some(Scalar::StoredBool) => Scalar::StoredBool.name().into(),
            _ => self.module.types.name(ty, &self.module.names),
        }
    }

    /// `probe` is a copy of the table, to ask whether the struct is a tuple.
    fn structure(&self, ty: Type, definition: &Struct, probe: &mut Types) -> String {
        let members: Vec<Type> = definition.members.iter().map(|member| member.ty).collect();
        if definition.name.is_none() && probe.tuple(&members).is_ok_and(|tuple| tuple == ty) {
            let parts: Vec<String> = members.iter().map(|&part| self.ty(part)).collect();
            return format!("tuple {} ({})\n", self.ty(ty), parts.join(", "));
        }
        let mut text = format!("{}struct {}", self.doc("", definition.doc), self.ty(ty));
        text += match definition.role {
            Role::Plain => "",
            Role::Block => " block",
            Role::Wrapper => " wrapper",
        };
        if let Some(layout) = definition.layout {
            text = text + " " + layout.name();
        }
        let logical = self.module.types.logical(ty);
        if logical != ty && self.types[logical.index()].is_some() {
            text += &format!(" of({})", self.ty(logical));
        }
        text += " {\n";
        for member in &definition.members {
            let name = member.name.map(|name| self.module.names.text(name));
            // A field called `doc` is quoted, to tell it from a doc line.
            let name = name.map(|name| if name == "doc" { quote(name) } else { spell(name) });
            text += &self.doc("    ", member.doc);
            text += &format!("    {}", name.as_deref().unwrap_or("_"));
            text += &modifier("offset", member.offset);
            text += &modifier("matrix_stride", Some(member.matrix_stride).filter(|&n| n != 0));
            text += if member.row_major { " row_major" } else { "" };
            text += if member.relaxed { " relaxed" } else { "" };
            text += &format!(": {}\n", self.ty(member.ty));
        }
        text + "}\n"
    }

    fn declare_constants(&mut self, labels: &mut Labels, only_scalars: bool) {
        let (module, constants) = (self.module, &self.module.constants);
        self.paragraph();
        for id in (0..constants.count() as u32).map(ConstId) {
            let (constant, is_due) =
                (constants.get(id), self.constants[id.0 as usize].as_deref() == Some(""));
            if !is_due || only_scalars && !constant.ty.is_scalar() {
                continue;
            }
            let list = |parts: &[ConstId]| {
                parts.iter().map(|&part| self.constant(part)).collect::<Vec<_>>().join(", ")
            };
            let (name, doc, modifiers, value) = match &constant.kind {
                ConstantKind::Scalar(_) => continue,
                &ConstantKind::Text(text) => {
                    self.constants[id.0 as usize] = Some(quote(module.names.text(text)));
                    continue;
                }
                ConstantKind::Zero => (None, None, String::new(), "zero".into()),
                ConstantKind::Composite(parts) => {
                    (None, None, String::new(), format!("[{}]", list(parts)))
                }
                ConstantKind::Derived(op, parts) => {
                    let operation = self.operation(*op, constant.ty);
                    (None, None, String::new(), format!("{operation} {}", list(parts)))
                }
                &ConstantKind::Specialized(position) => {
                    let declared = &constants.specialized[position as usize];
                    let modifiers = modifier("constant_id", Some(declared.id))
                        + &modifier("entry", declared.entry);
                    (Some(declared.name), declared.doc, modifiers, list(&[declared.default]))
                }
            };
            let ty = if only_scalars { self.leaf_type(constant.ty) } else { self.ty(constant.ty) };
            let (label, doc) = (labels.next(name), self.doc("", doc));
            self.out += &format!("{doc}constant {label}{modifiers}: {ty} = {value}\n");
            self.constants[id.0 as usize] = Some(label);
        }
        if module.language != Language::Fgt {
            return;
        }
        // Arrays of specialized length can be spelled now. In `.fgt` no struct or constant holds one.
        for index in Type::FIRST_IN_TABLE..self.types.len() {
            let ty = module.types.at(index);
            if self.types[index].is_some() && module.types.as_array(ty).is_some() {
                self.types[index] = Some(self.spell_type(ty));
            }
        }
    }

    fn global(&mut self, position: usize, global: &Global) {
        let (keyword, mut qualifiers) = (declaration_keyword(global.space), global.qualifiers);
        let mut text = format!("{}{keyword} {}", self.doc("", global.doc), self.globals[position]);
        if !matches!(global.space, Space::Input | Space::Output) {
            text += &format!(" storage_class({})", storage_class(global.space));
        }
        if let Some(variable) = global.builtin {
            text += &format!(" builtin({})", spell(variable.name()));
        }
        if qualifiers.set != 0 || qualifiers.binding.is_some() {
            text += &modifier("set", Some(qualifiers.set));
        }
        for (name, number) in optional_numbers(&mut qualifiers) {
            text += &modifier(name, *number);
        }
        if let Some(format) = qualifiers.format {
            text += &format!(" format({})", format.name());
        }
        for (name, _) in Flags::NAMED.iter().filter(|flag| qualifiers.flags.has(flag.1)) {
            text = text + " " + name;
        }
        text += &modifier("implicit_length", Some(global.implicit_length).filter(|&n| n != 0));
        text += &modifier("entry", global.entry);
        text += &format!(": {}", self.ty(global.ty));
        if let Some(value) = global.initializer {
            text = text + " = " + self.constant(value);
        }
        self.out += &(text + "\n");
    }

    fn entry_point(&mut self, entry: &EntryPoint) {
        let mut text = self.doc("", entry.doc) + "shader_entry";
        if let Some(name) = entry.name {
            text = text + " " + &quote(self.module.names.text(name));
        }
        text += &format!(" execution_model({})", entry.stage.name());
        if let Some((sizes, _)) = entry.workgroup_size {
            let sizes = sizes.map(|size| self.constant(size));
            text += &format!(" workgroup_size({})", sizes.join(", "));
        }
        for (mode, count, _) in &entry.modes {
            text = text + " " + &mode.row().spelling.replace('N', &count.to_string());
        }
        self.out += &format!("{text}: {}\n", self.functions[entry.function.0 as usize]);
    }
}

fn modifier(name: &str, number: Option<u32>) -> String {
    number.map(|number| format!(" {name}({number})")).unwrap_or_default()
}

/// A scalar as the language writes it, or as its bits if no literal has them.
fn literal(ty: Type, bits: u64) -> String {
    let scalar = ty.scalar().unwrap_or(Scalar::U64);
    let suffix = if matches!(scalar, Scalar::F32 | Scalar::I32) { "" } else { scalar.name() };
    match scalar.decode(bits) {
        Number::Bool(value) if scalar == Scalar::Bool => value.to_string(),
        Number::Int(value) => format!("{value}{suffix}"),
        Number::Float(value) if value.is_finite() && scalar == Scalar::F64 => {
            format!("{value:?}{suffix}")
        }
        Number::Float(value) if value.is_finite() => format!("{:?}{suffix}", value as f32),
        _ => format!("{}({bits:#x})", scalar.name()),
    }
}

/// Adds the types and constants that `function` uses.
fn uses(function: &Function, types: &mut Vec<Type>, constants: &mut Vec<ConstId>) {
    let mut insts = [function.parameters.as_slice(), &function.locals].concat();
    let mut regions: Vec<RegionId> = vec![Function::BODY];
    types.push(function.result);
    while let Some(region) = regions.pop() {
        let region = function.region(region);
        insts.extend(region.parameters.iter().chain(&region.body));
        while let Some(id) = insts.pop() {
            let inst = function.inst(id);
            types.push(inst.ty);
            for operand in function.operands(inst) {
                if let Value::Const(id) = operand {
                    constants.push(*id);
                }
            }
            if let Op::If(control) | Op::Switch(control) | Op::Loop(control) = inst.op {
                regions.extend(&function.control(control).regions);
                insts.extend(&function.control(control).results);
            }
        }
    }
}

/// Adds the types and constants that the declaration of `ty` uses.
fn parts(table: &Types, ty: Type, types: &mut Vec<Type>, constants: &mut Vec<ConstId>) {
    match table.kind(ty) {
        TypeKind::Array(array) => {
            types.push(array.element);
            if let Length::Specialized(id) = array.length {
                constants.push(ConstId(id));
            }
        }
        TypeKind::Struct(definition) => {
            types.extend(definition.members.iter().map(|member| member.ty));
            // Nothing shares the twin of a wrapper, so the parser can make it afresh.
            if definition.role != Role::Wrapper {
                types.push(table.logical(ty));
            }
        }
        TypeKind::Address(address) => types.push(address.block),
        TypeKind::Cooperative(matrix) => constants.extend(matrix.shape.map(ConstId)),
        _ => {}
    }
}
