//! `fgt reflect`: prints a file's [`Reflection`] as JSON. docs/bindings.md describes the fields.

use clap::{ArgMatches, Command};
use fgt_core::reflect::{Block, Constants, DataType, EntryPoint, Field, Flags, Number, Numeric};
use fgt_core::reflect::{Qualifiers, Resource, SpecConstant, Struct, Varying};
use fgt_core::{Reflection, Stages};
use serde_json::{Value, json};

use crate::arguments;
use crate::console::{Console, Stop};
use crate::single_file::SingleFile;

const EXAMPLES: &str = "\
Examples:
  fgt reflect mesh.fgt
  fgt reflect mesh.fgt --target wgpu | jq '.resources[] | [.name, .set, .binding]'";

pub fn define() -> Command {
    Command::new("reflect")
        .about("Prints a shader's resources, layouts, inputs and device features as JSON")
        .after_help(EXAMPLES)
        .args([SingleFile::input("A shader"), SingleFile::output()])
        .args(arguments::source())
        .args(arguments::compile_options())
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let file = SingleFile::new(matches, console)?;
    let compilation = file.compile()?;
    file.write(format!("{:#}\n", reflection(&compilation.reflection)).as_bytes())
}

fn list<T>(items: &[T], each: fn(&T) -> Value) -> Value {
    items.iter().map(each).collect()
}

fn reflection(reflection: &Reflection) -> Value {
    json!({
        "version": 1,
        "target": reflection.target.name(),
        "entry_points": list(&reflection.entry_points, entry_point),
        "resources": list(&reflection.resources, resource),
        "push_constants": list(&reflection.push_constants, constants),
        "push_constant_ranges": list(&reflection.push_constant_ranges(), |range| {
            json!({ "stages": stages(range.stages), "offset": range.offset, "size": range.size })
        }),
        "shader_records": list(&reflection.shader_records, constants),
        "spec_constants": list(&reflection.spec_constants, spec_constant),
        "structs": list(&reflection.structs, structure),
        "pointees": list(&reflection.pointees, block),
        "features": reflection.features,
        "extensions": reflection.extensions,
    })
}

fn entry_point(entry: &EntryPoint) -> Value {
    let EntryPoint { stage, name, doc, workgroup_size, resources, push_constants, .. } = entry;
    json!({
        "stage": stage.name(),
        "name": name,
        "doc": doc,
        "workgroup_size": workgroup_size,
        "inputs": list(&entry.inputs, varying),
        "outputs": list(&entry.outputs, varying),
        "resources": resources,
        "push_constants": push_constants,
    })
}

fn varying(Varying { name, location, qualifiers, ty, .. }: &Varying) -> Value {
    json!({
        "name": name,
        "location": location,
        "component": qualifiers.component.unwrap_or(0),
        "index": qualifiers.index.unwrap_or(0),
        "flags": flags(qualifiers),
        "type": data_type(ty),
    })
}

fn resource(resource: &Resource) -> Value {
    let Resource { name, doc, set, binding, count, type_name, qualifiers, .. } = resource;
    let image = resource.image.map(|image| {
        json!({
            "texel": image.texel.name(),
            "dimension": (["1d", "2d", "3d", "cube", "rect", "buffer", "subpass"][image.dimension as usize]),
            "arrayed": image.arrayed,
            "multisampled": image.multisampled,
            "shadow": image.shadow,
            "format": qualifiers.format.map(|format| format.name()),
            "input_attachment_index": qualifiers.input_attachment_index,
        })
    });
    json!({
        "name": name,
        "doc": doc,
        "set": set,
        "binding": binding,
        "kind": resource.kind.name(),
        "count": count,
        "stages": stages(resource.stages),
        "type_name": type_name,
        "flags": flags(qualifiers),
        "block": resource.block.as_ref().map(block),
        "image": image,
    })
}

fn constants(constants: &Constants) -> Value {
    json!({
        "name": constants.name,
        "doc": constants.doc,
        "stages": stages(constants.stages),
        "block": block(&constants.block),
    })
}

fn spec_constant(SpecConstant { name, doc, id, scalar, default, .. }: &SpecConstant) -> Value {
    let default = match *default {
        Number::Bool(value) => json!(value),
        Number::Int(value) => json!(value),
        Number::Float(value) if value.is_finite() => json!(value),
        // JSON has no such numbers.
        Number::Float(value) => json!(value.to_string()),
    };
    json!({ "name": name, "doc": doc, "id": id, "scalar": scalar.name(), "default": default })
}

fn structure(Struct { name, doc, layout, size, fields, .. }: &Struct) -> Value {
    let fields = list(fields, |Field { name, doc, offset, ty, default, .. }| {
        let mut field =
            json!({ "name": name, "doc": doc, "offset": offset, "type": data_type(ty) });
        if !default.is_empty() {
            field["default"] = default.iter().map(|number| number.as_float()).collect();
        }
        field
    });
    let layout = layout.map(|layout| layout.name());
    json!({ "name": name, "doc": doc, "layout": layout, "size": size, "fields": fields })
}

fn block(Block { ty, layout, offset, size, .. }: &Block) -> Value {
    json!({ "type": data_type(ty), "layout": layout.name(), "offset": offset, "size": size })
}

fn data_type(ty: &DataType) -> Value {
    match ty {
        DataType::Numeric(Numeric { scalar, columns: 1, rows: 1, .. }) => {
            json!({ "kind": "scalar", "scalar": scalar.name() })
        }
        DataType::Numeric(Numeric { scalar, columns: 1, rows, .. }) => {
            json!({ "kind": "vector", "scalar": scalar.name(), "length": rows })
        }
        DataType::Numeric(Numeric { scalar, columns, rows, matrix_stride, row_major }) => json!({
            "kind": "matrix",
            "scalar": scalar.name(),
            "columns": columns,
            "rows": rows,
            "stride": matrix_stride,
            "row_major": row_major,
        }),
        DataType::Array { element, length, stride } => {
            json!({ "kind": "array", "element": data_type(element), "length": length, "stride": stride })
        }
        DataType::Struct(position) => json!({ "kind": "struct", "struct": position }),
        DataType::Address(position) => json!({ "kind": "address", "pointee": position }),
    }
}

fn stages(stages: Stages) -> Value {
    stages.iter().map(|stage| stage.name()).collect()
}

fn flags(qualifiers: &Qualifiers) -> Value {
    Flags::NAMED.iter().filter(|flag| qualifiers.flags.has(flag.1)).map(|flag| flag.0).collect()
}
