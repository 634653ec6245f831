//! The Rust twins of the data in buffers.
//!
//! A twin has the shader's bytes and no padding but its own fields. A vector in an array, and a
//! column of a matrix, is widened to its stride, so every field is plain arrays of scalars. `new`
//! takes the values without any of that.

use super::items::repeated;
use super::{Item, Names, RustOptions, Section, docs};
use crate::analysis::reflect::{Block, DataType, Field, Numeric, Reflection};
use crate::base::hash::{hash_bytes, mix};
use crate::base::intern::Interner;
use crate::base::source::{SourceMap, Span};
use crate::types::Scalar;

/// Generated code names everything else by its whole path.
const TYPES: &str = " bindings spec __fgt bool str usize i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 ";

pub struct Twins<'a> {
    reflection: &'a Reflection,
    sources: &'a SourceMap,
    options: RustOptions,
    items: &'a mut Vec<Item>,
    names: Names,
    /// The name and key of each twin so far.
    seen: Interner,
    /// The Rust name of each of `Reflection::structs`.
    structs: Vec<String>,
}

/// What a twin is made from.
struct Twin<'a> {
    doc: &'a str,
    span: Span,
    fields: &'a [Field],
    size: u32,
    fingerprint: u64,
}

/// What the fields and the padding of a twin add to each part of its source.
#[derive(Default)]
struct Members {
    declared: String,
    zeros: String,
    values: String,
    puts: String,
    checks: String,
    /// The name of each field as a parameter.
    parameters: Vec<String>,
    /// Whether some field is kept as bytes.
    has_bytes: bool,
}

/// Whose types a constructor takes.
#[derive(Clone, Copy)]
enum Library {
    Core,
    Glam,
    Mint,
}

impl<'a> Twins<'a> {
    pub fn add_all(
        reflection: &'a Reflection,
        sources: &'a SourceMap,
        options: RustOptions,
        items: &'a mut Vec<Item>,
    ) {
        let (names, seen, structs) = (Names::new(TYPES), Interner::default(), Vec::new());
        let mut twins = Twins { reflection, sources, options, items, names, seen, structs };
        twins.structs();
        for resource in &reflection.resources {
            if let Some(block) = &resource.block {
                twins.block(&resource.name, &resource.doc, resource.span, block);
            }
        }
        for constants in reflection.push_constants.iter().chain(&reflection.shader_records) {
            twins.block(&constants.name, &constants.doc, constants.span, &constants.block);
        }
    }

    fn structs(&mut self) {
        let (structs, mut names) = (&self.reflection.structs, Vec::new());
        for definition in structs {
            names.push(if definition.layout.is_some() {
                definition.name.clone()
            } else {
                String::new()
            });
        }
        let is_repeated = repeated(&names);
        // Every name is settled first, so that a user's own comes before any that we make up.
        let (mut plain, mut agreed) = (Interner::default(), Vec::<Option<u64>>::new());
        for (position, definition) in structs.iter().enumerate() {
            let (number, own) =
                (plain.intern(&names[position]).0 as usize, Some(definition.fingerprint));
            match agreed.get_mut(number) {
                Some(agreed) if *agreed != own => *agreed = None,
                Some(_) => {}
                None => agreed.push(own),
            }
            let is_single = definition.layout.is_some() && !is_repeated[position];
            self.structs.push(if is_single {
                self.names.take(&names[position])
            } else {
                String::new()
            });
        }
        for (position, definition) in structs.iter().enumerate() {
            let Some(layout) = definition.layout else { continue };
            let (doc, span, fields) = (&*definition.doc, definition.span, &*definition.fields);
            let twin = Twin {
                doc,
                span,
                fields,
                size: definition.size,
                fingerprint: definition.fingerprint,
            };
            if is_repeated[position] {
                // Layouts that give the same bytes are one type, which has the plain name too.
                if agreed[plain.intern(&definition.name).0 as usize].take().is_some() {
                    let name = self.names.take(&definition.name);
                    self.twin(&name, &twin);
                }
                self.structs[position] = self.names.take(&format!("{}{layout:?}", definition.name));
            }
            let name = self.structs[position].clone();
            self.twin(&name, &twin);
            if let Some(tail) = fields.last() {
                self.element(&name, span, &tail.ty);
            }
        }
    }

    /// The twin of a buffer that is no struct.
    fn block(&mut self, name: &str, doc: &str, span: Span, block: &Block) {
        let mut camel = String::new();
        for word in name.split('_') {
            let mut letters = word.chars();
            if let Some(first) = letters.next() {
                for capital in first.to_uppercase() {
                    camel.push(capital);
                }
            }
            camel += letters.as_str();
        }
        match &block.ty {
            DataType::Struct(_) => {}
            ty if ty.is_runtime_array() => self.element(&camel, span, ty),
            ty => self.value(&camel, doc, span, ty, block.size - block.offset),
        }
    }

    /// The type of the elements of `array`, if that has no length.
    fn element(&mut self, owner: &str, span: Span, array: &DataType) {
        let DataType::Array { element, length: None, stride } = array else { return };
        let wanted = format!("{}Element", owner.trim_start_matches("r#"));
        if self.stored(element, *stride, "", 0).2.is_some() {
            return self.value(&wanted, "", span, element, *stride);
        }
        let ty = self.stored(element, 0, "", 0).0;
        let key = format!("{wanted} = {ty} {}", element.fingerprint(&self.reflection.structs));
        if self.seen.insert(&key) {
            let name = self.names.take(&wanted);
            let text = format!(
                "/// An element of an array that has no length.\npub type {name} = {ty};\n"
            );
            self.add(name, text, key, span);
        }
    }

    /// A struct of `size` bytes whose one field is `value`.
    fn value(&mut self, wanted: &str, doc: &str, span: Span, ty: &DataType, size: u32) {
        let fingerprint =
            mix(hash_bytes(wanted.as_bytes()), ty.fingerprint(&self.reflection.structs));
        let fingerprint = mix(fingerprint, size.into());
        if self.seen.insert(&fingerprint.to_string()) {
            let fields = &[Field {
                name: "value".into(),
                doc: String::new(),
                offset: 0,
                ty: ty.clone(),
                default: Vec::new(),
            }];
            let name = self.names.take(wanted);
            self.twin(&name, &Twin { doc, span, fields, size, fingerprint });
        }
    }

    fn add(&mut self, name: String, text: String, key: String, span: Span) {
        let origin = self.sources.file(span).map(|file| file.path().to_string_lossy().into_owned());
        let (section, origin) = (Section::Twin, origin.unwrap_or_default());
        self.items.push(Item { section, name, text, key, origin, stages: 0, span });
    }

    fn twin(&mut self, name: &str, twin: &Twin) {
        let (size, mut fields, mut more) = (twin.size, twin.fields, String::new());
        let mut packed = String::new();
        if let [header @ .., Field { ty: DataType::Array { length: None, stride, .. }, .. }] =
            fields
        {
            fields = header;
            more = format!(
                "/// The bytes of a buffer that holds this and then `count` elements.\n#[must_use]\n\
                 pub const fn size_with(count: usize) -> usize {{ {size} + count * {stride} }}\n"
            );
            // The elements start at `size`, whatever the alignment of the fields before.
            if size % 8 != 0 {
                packed = format!(", packed({})", 1 << size.trailing_zeros());
            }
        }
        let Members { declared, zeros, values, puts, checks, parameters, has_bytes } =
            self.members(name, fields, size, !packed.is_empty());
        for (wanted, library, crate_name) in
            [(self.options.glam, Library::Glam, "glam"), (self.options.mint, Library::Mint, "mint")]
        {
            if wanted {
                let (list, arguments) = self.parameters(fields, &parameters, library);
                more += &format!(
                    "/// As `new`, from the vectors and matrices of `{crate_name}`.\n#[must_use]\n\
                     pub fn from_{crate_name}({list}) -> Self {{ Self::new({arguments}) }}\n"
                );
            }
        }
        let list = self.parameters(fields, &parameters, Library::Core).0;
        let pod =
            if self.options.bytemuck { ", ::bytemuck::Pod, ::bytemuck::Zeroable" } else { "" };
        let docs = docs(twin.doc, &format!("{size} bytes, as the shader lays them out."));
        let constant = if has_bytes { "" } else { "const " };
        #[cfg_attr(
            not(feature = "ir-extensions"),
            expect(unused_mut, reason = "only GLSL has defaults")
        )]
        let mut default = String::from("Self::ZERO");
        #[cfg(feature = "ir-extensions")]
        if fields.iter().any(|field| !field.default.is_empty()) {
            use crate::base::mapped::Mapped;
            let values = fields.mapped(|field| {
                super::literal::of(
                    &field.ty,
                    &mut field.default.iter(),
                    &self.reflection.structs,
                    &self.structs,
                )
            });
            default = format!("Self::new({})", values.join(", "));
        }
        let unused = if fields.is_empty() { "_" } else { "" };
        let text = format!(
            "{docs}#[repr(C{packed})]\n#[derive(Clone, Copy, Debug, PartialEq{pod})]\n\
             pub struct {name} {{\n{declared}}}\n\
             impl {name} {{\n\
             /// All zeros.\npub const ZERO: Self = Self {{ {zeros}}};\n\
             /// From the values of the fields, with no padding. A matrix is given by columns.\n\
             #[must_use]\npub {constant}fn new({list}) -> Self {{ Self {{ {values}}} }}\n\
             /// The bytes for a buffer.\n#[must_use]\n\
             pub fn to_bytes(&self) -> [u8; {size}] {{ \
             let mut bytes = [0; {size}]; __fgt::Put::put(self, &mut bytes, 0); bytes }}\n{more}}}\n\
             impl ::core::default::Default for {name} {{ fn default() -> Self {{ {default} }} }}\n\
             impl __fgt::Put for {name} {{ \
             fn put(&self, {unused}bytes: &mut [u8], {unused}at: usize) {{ {puts}}} }}\n\
             const _: () = __fgt::assert_layout(&[{checks}::core::mem::size_of::<{name}>(), {size}]);\n"
        );
        self.add(name.to_owned(), text, twin.fingerprint.to_string(), twin.span);
    }

    fn members(&self, name: &str, fields: &[Field], size: u32, is_packed: bool) -> Members {
        let mut members = Members::default();
        let Members { declared, zeros, values, puts, checks, parameters, has_bytes } = &mut members;
        let (mut names, mut idents) = (Names::new(""), Vec::new());
        for field in fields {
            idents.push(names.take(&field.name));
        }
        let mut end = 0;
        for position in 0..=fields.len() {
            let offset = fields.get(position).map_or(size, |field| field.offset);
            if offset > end {
                let (pad, count) = (names.take(&format!("_pad{end}")), offset - end);
                *declared += &format!("#[doc(hidden)]\npub {pad}: [u8; {count}],\n");
                *zeros += &format!("{pad}: [0; {count}], ");
                *values += &format!("{pad}: [0; {count}], ");
            }
            let (Some(field), Some(ident)) = (fields.get(position), idents.get(position)) else {
                break;
            };
            // A parameter is a pattern: it must not spell a constant, `None`, or one of our locals.
            let is_safe = ident.starts_with(|first: char| first.is_ascii_lowercase())
                && !ident.starts_with("fgt_");
            let parameter =
                if is_safe { ident.clone() } else { names.take(&format!("the_{ident}")) };
            let (mut ty, mut zero, mut value) = self.stored(&field.ty, 0, &parameter, 0);
            let (full, mut remark) = (field.ty.size(&self.reflection.structs), remark(&field.ty));
            let room = fields.get(position + 1).map_or(size, |next| next.offset) - offset;
            if room < full {
                value = Some(format!("__fgt::cut::<{full}, {room}>(&{parameter})"));
                (ty, zero, *has_bytes) = (format!("[u8; {room}]"), format!("[0; {room}]"), true);
                remark = " It is kept as bytes, since what follows starts in its padding.";
            }
            let docs = docs(&field.doc, &format!("At byte {offset}.{remark}"));
            *declared += &format!("{docs}pub {ident}: {ty},\n");
            *zeros += &format!("{ident}: {zero}, ");
            *values += &match value {
                None if is_safe => format!("{ident}, "),
                value => format!("{ident}: {}, ", value.as_ref().unwrap_or(&parameter)),
            };
            // A field of a packed struct cannot be borrowed, but a copy can.
            let [open, close] = if is_packed { ["{ ", " }"] } else { ["", ""] };
            *puts +=
                &format!("__fgt::Put::put(&{open}self.{ident}{close}, bytes, at + {offset}); ");
            *checks += &format!("::core::mem::offset_of!({name}, {ident}), {offset}, ");
            parameters.push(parameter);
            end = offset + full;
        }
        members
    }

    /// The parameters of a constructor, and the arguments that it gives to `new`.
    fn parameters(&self, fields: &[Field], names: &[String], library: Library) -> (String, String) {
        let (mut list, mut arguments) = (String::new(), String::new());
        for (field, name) in fields.iter().zip(names) {
            let (ty, function) = self.given(&field.ty, library);
            list += &format!("{name}: {ty}, ");
            arguments += &format!("{name}{function}, ");
        }
        (list, arguments)
    }

    /// The type that a constructor takes, and the call that makes it the type that `new` takes.
    fn given(&self, ty: &DataType, library: Library) -> (String, String) {
        let Numeric { scalar, columns, rows, .. } = match ty {
            DataType::Numeric(numeric) => *numeric,
            DataType::Array { element, length, .. } => {
                let (element, call) = self.given(element, library);
                let call = match &*call {
                    "" => call,
                    ".into()" => ".map(::core::convert::Into::into)".into(),
                    _ => format!(".map(|fgt_part| fgt_part{call})"),
                };
                return (format!("[{element}; {}]", length.unwrap_or(0)), call);
            }
            _ => return (self.stored(ty, 0, "", 0).0, String::new()),
        };
        let name = if scalar == Scalar::F16 { "u16" } else { scalar.name() };
        let glam = ["B", "", "I8", "I16", "I", "I64", "U8", "U16", "U", "U64", "", "", "D"];
        let glam = glam[scalar as usize - 1];
        let (ty, call) = match (library, columns) {
            _ if rows == 1 => (name.to_owned(), ""),
            (Library::Mint, 1) => (format!("::mint::Vector{rows}<{name}>"), ".into()"),
            (Library::Mint, _) if columns == rows => {
                (format!("::mint::ColumnMatrix{rows}<{name}>"), ".into()")
            }
            (Library::Mint, _) => {
                (format!("::mint::ColumnMatrix{rows}x{columns}<{name}>"), ".into()")
            }
            (Library::Glam, 1) if scalar != Scalar::F16 => {
                (format!("::glam::{glam}Vec{rows}"), ".into()")
            }
            (Library::Glam, _) if scalar != Scalar::F16 && columns == rows => {
                (format!("::glam::{glam}Mat{rows}"), ".to_cols_array_2d()")
            }
            (_, 1) => (format!("[{name}; {rows}]"), ""),
            _ => (format!("[[{name}; {rows}]; {columns}]"), ""),
        };
        (ty, call.to_owned())
    }

    /// How a value is stored in `slot` bytes, or with a `slot` of 0 in its own: the type, its zero,
    /// and the expression that makes it from `given`, unless that has the type already.
    fn stored(
        &self,
        ty: &DataType,
        slot: u32,
        given: &str,
        depth: u32,
    ) -> (String, String, Option<String>) {
        match ty {
            DataType::Numeric(numeric) => stored_numeric(*numeric, slot, given),
            DataType::Struct(at) => {
                (self.structs[*at].clone(), format!("{}::ZERO", self.structs[*at]), None)
            }
            DataType::Address(_) => ("u64".into(), "0".into(), None),
            DataType::Array { element, length, stride } => {
                let (all, at, count) =
                    (format!("fgt_all{depth}"), format!("fgt_at{depth}"), length.unwrap_or(0));
                let (ty, zero, value) =
                    self.stored(element, *stride, &format!("{given}[{at}]"), depth + 1);
                let zero = format!("[{zero}; {count}]");
                let value = value.map(|value| {
                    format!(
                        "{{ let (mut {all}, mut {at}) = ({zero}, 0); \
                         while {at} < {count} {{ {all}[{at}] = {value}; {at} += 1; }} {all} }}"
                    )
                });
                (format!("[{ty}; {count}]"), zero, value)
            }
        }
    }
}

fn stored_numeric(numeric: Numeric, slot: u32, given: &str) -> (String, String, Option<String>) {
    let Numeric { scalar, columns, rows, matrix_stride, row_major } = numeric;
    let (name, zero, cast) = match scalar {
        Scalar::Bool => ("u32", "0", " as u32"),
        Scalar::F16 => ("u16", "0", ""),
        _ => (scalar.name(), if scalar.is_float() { "0.0" } else { "0" }, ""),
    };
    let (vectors, used) = if row_major { (rows, columns) } else { (columns, rows) };
    let lanes = used.max(if columns > 1 { matrix_stride } else { slot } / (scalar.bits() / 8));
    let repeat = |text: &str| match (vectors, lanes) {
        (1, 1) => text.to_owned(),
        (1, _) => format!("[{text}; {lanes}]"),
        _ => format!("[[{text}; {lanes}]; {vectors}]"),
    };
    if lanes == used && !row_major && cast.is_empty() {
        return (repeat(name), repeat(zero), None);
    }
    let mut value = String::new();
    for vector in 0..vectors {
        value += if lanes > 1 { "[" } else { "" };
        for lane in 0..lanes {
            value += if lane > 0 { ", " } else { "" };
            value += &match (columns, rows) {
                _ if lane >= used => zero.to_owned(),
                (1, 1) => format!("{given}{cast}"),
                (1, _) => format!("{given}[{lane}]{cast}"),
                _ if row_major => format!("{given}[{lane}][{vector}]"),
                _ => format!("{given}[{vector}][{lane}]"),
            };
        }
        value += if vectors > 1 {
            "], "
        } else if lanes > 1 {
            "]"
        } else {
            ""
        };
    }
    (repeat(name), repeat(zero), Some(if vectors > 1 { format!("[{value}]") } else { value }))
}

/// What the Rust type of a field does not tell.
fn remark(ty: &DataType) -> &'static str {
    match ty {
        DataType::Array { element, .. } => remark(element),
        DataType::Numeric(Numeric { row_major: true, .. }) => " A matrix is stored by rows.",
        DataType::Numeric(Numeric { scalar: Scalar::Bool, .. }) => {
            " A `bool` is true unless it is 0."
        }
        DataType::Numeric(Numeric { scalar: Scalar::F16, .. }) => {
            " An `f16` is stored as its bits."
        }
        DataType::Address(_) => " It holds a buffer address.",
        _ => "",
    }
}
