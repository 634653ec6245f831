//! Writes docs/builtins.md from the table. Only tests compile this, or the rows' documentation.

use super::constant::CONSTANTS;
use super::{Builtin, Slot, Variable};
use crate::base::stage::Stages;
use crate::types::{Type, TypeKind, Types};

fn reference() -> String {
    let mut page =
        include_str!("reference.md").replace("\r\n", "\n").replace("{shapes}", &shapes());
    let all: Vec<Builtin> = Builtin::all().collect();
    let mut title = "";
    for group in all.chunk_by(|a, b| std::ptr::eq(a.entry().signatures, b.entry().signatures)) {
        let section = group[0].entry().section;
        if !["", title].contains(&section.title) {
            title = section.title;
            page += &format!("\n## {}\n", title.trim());
        }
        page += &functions(group);
    }
    page + &variables() + &constants()
}

fn shapes() -> String {
    use Slot::*;
    let (mut types, mut rows) = (Types::default(), String::new());
    let shapes = "1D 1DArray 1DShadow 1DArrayShadow 2D 2DArray 2DShadow 2DArrayShadow 3D Cube \
        CubeArray CubeShadow CubeArrayShadow Buffer";
    for shape in shapes.split_whitespace() {
        let ty = types.named(&format!("sampler{shape}")).unwrap();
        let &TypeKind::SampledImage(image) = types.kind(ty) else { panic!("{shape}") };
        let (is_cube, is_buffer) = (shape.contains("Cube"), shape == "Buffer");
        rows += &format!("| `{shape}` |");
        for slot in [Coordinate, Position, Projected, Gradient, Offset, Address, Size] {
            let applies = match slot {
                Size => true,
                Address => !image.shadow,
                Projected => !is_buffer && !is_cube && !image.arrayed,
                Offset => !is_buffer && !is_cube,
                _ => !is_buffer,
            };
            let name = slot.describe(&types, slot.ty(Type::F32, &Some(image)));
            rows += &if applies { format!(" `{name}` |") } else { " |".into() };
        }
        rows += "\n";
    }
    rows
}

/// Rows that share their signatures.
fn functions(group: &[Builtin]) -> String {
    let (types, section) = (Types::default(), group[0].entry().section);
    let name = if let [only] = group { only.name() } else { "f" };
    let mut text = String::from("\n```text\n");
    for form in group[0].forms() {
        let mut comment = form.describe_family().replace(", where ", "");
        if form.stages() != section.stages {
            comment += &format!("; {} only", stage_names(form.stages()));
        }
        let signature = form.describe(&types, Type::VOID).unwrap();
        let separator = if comment.is_empty() { "" } else { "\n    // " };
        text += &format!("fn {name}{signature}{separator}{comment}\n");
    }
    text += "```\n\n";
    let mut needs = String::new();
    if section.stages != Stages::ALL {
        needs += &format!(" Stages: {}.", stage_names(section.stages));
    }
    if section.capability != spirv::Capability::Shader {
        needs += &format!(" Capability: `{:?}`.", section.capability);
    }
    for builtin in group {
        let (name, doc) = (builtin.name(), builtin.entry().row.doc);
        text += &format!("- `{name}`{}:{doc}{needs}\n", glsl(name, &builtin.glsl_name()));
    }
    text
}

/// GLSL's name, if it differs by more than case and underscores.
fn glsl(name: &str, glsl: &str) -> String {
    let plain = crate::base::spelling::without_style;
    if plain(name) == plain(glsl) { String::new() } else { format!(" (GLSL: `{glsl}`)") }
}

fn stage_names(stages: Stages) -> String {
    if stages == Stages::ALL {
        return "all".into();
    }
    stages.iter().map(|stage| stage.name()).collect::<Vec<_>>().join(", ")
}

fn variables() -> String {
    let mut types = Types::default();
    let mut text = String::from(
        "\n## Variables\n\nThey need no declaration. `gl_in[i].gl_position` and the like pick a vertex or a \
        primitive. The clip and cull\ndistances are as many as the shader's constant indices need. \
        `gl_work_group_size` is the stage's\n`workgroup_size`, as a `uvec3`.\n\n\
        | Name | Type | Input of | Output of | Meaning |\n| --- | --- | --- | --- | --- |\n",
    );
    for variable in Variable::all() {
        let mut ty = variable.ty(&mut types);
        if variable.name().contains('.') {
            ty = types.part(ty, 0).unwrap();
        }
        text += &format!(
            "| `{}`{} | `{}` | {} | {} |{} |\n",
            variable.name().replace('.', "[i]."),
            glsl(variable.name(), &variable.glsl_name()).replace('.', "[i]."),
            types.name(ty, &Default::default()),
            stage_names(variable.input_stages()),
            stage_names(variable.output_stages()),
            variable.row().doc
        );
    }
    text
}

fn constants() -> String {
    let mut text = String::from("\n## Constants\n\n| Name | Type | Value |\n| --- | --- | --- |\n");
    for (name, scalar, value) in CONSTANTS {
        text += &format!("| `{name}` | `{}` | {value} |\n", scalar.name());
    }
    text
}

#[test]
fn the_reference_is_fresh() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/builtins.md");
    if std::env::var_os("FGT_BLESS").is_some_and(|value| value == "1") {
        std::fs::write(path, reference()).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == reference(), "docs/builtins.md is stale; FGT_BLESS=1 rewrites it");
}
