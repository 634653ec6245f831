//! The directives that declare a resource.

use super::body::{Body, three};
use super::parse_place;
use crate::{
    Dimension, Geometry, Image, Instance, Job, Memory, Place, Result, Sampler, Scalar, Usage,
};

pub fn add(job: &mut Job, keyword: &str, arguments: &[&str], body: &mut Body) -> Result {
    let usage = match keyword {
        "input" => Usage::Storage,
        "uniform" => Usage::Uniform,
        "texels" => Usage::Texels(body.word()?.parse()?),
        "storage_texels" => Usage::StorageTexels(body.word()?.parse()?),
        "attribute" if body.flag("per_instance") => Usage::PerInstance(body.word()?.parse()?),
        "attribute" => Usage::PerVertex(body.word()?.parse()?),
        "texture" => Usage::Texture(sampler(body)),
        "separate_texture" => Usage::SeparateTexture,
        "sampler" => Usage::Sampler(sampler(body)),
        "image" => Usage::Image,
        "subpass" => Usage::Subpass,
        "color" | "depth" => Usage::Attachment,
        "scene" => Usage::Scene,
        _ => return Err(format!("`{keyword}` is unknown, or its arguments are wrong").into()),
    };
    let place = match keyword {
        "attribute" => Place::Attribute(arguments.concat().parse()?),
        "color" | "depth" => parse_place(&[keyword, &arguments.concat()])?,
        _ => parse_place(arguments)?,
    };
    let same = body.option::<String>("same")?;
    let memory = match usage {
        _ if same.is_some() => Memory::Same(parse_place(same.as_deref().as_slice())?),
        Usage::Sampler(_) => Memory::None,
        Usage::Texture(_)
        | Usage::SeparateTexture
        | Usage::Image
        | Usage::Subpass
        | Usage::Attachment => Memory::Image(image(body)?),
        Usage::Scene => match job.resources.remove(&place) {
            Some((_, Memory::Scene(earlier))) => {
                Memory::Scene([earlier, vec![instance(body)?]].concat())
            }
            _ => Memory::Scene(vec![instance(body)?]),
        },
        _ => Memory::Buffer(body.data()),
    };
    job.resources.insert(place, (usage, memory));
    Ok(())
}

fn sampler(body: &mut Body) -> Sampler {
    Sampler {
        linear: body.flag("linear"),
        repeat: body.flag("repeat"),
        shadow: body.flag("shadow"),
    }
}

/// A format, then a size whose number of sides gives the dimension: `4`, `4x4` or `4x4x4`.
fn image(body: &mut Body) -> Result<Image> {
    let (is_cube, sparse) = (body.flag("cube"), body.flag("sparse"));
    let format = body.word()?.parse()?;
    let sides =
        body.word()?.split('x').map(str::parse).collect::<std::result::Result<Vec<_>, _>>()?;
    let dimension = match sides.len() {
        _ if is_cube => Dimension::Cube,
        1 => Dimension::D1,
        2 => Dimension::D2,
        _ => Dimension::D3,
    };
    Ok(Image {
        format,
        dimension,
        size: three(sides, 1)?,
        layers: body.option("layers")?,
        levels: body.option("levels")?.unwrap_or(1),
        samples: body.option("samples")?.unwrap_or(1),
        sparse,
        texels: body.data().bytes,
    })
}

fn instance(body: &mut Body) -> Result<Instance> {
    let floats = body.data().bytes.chunks_exact(4).map(f32::read).collect();
    let mut instance = Instance::new(match body.word()?.as_str() {
        "triangles" => Geometry::Triangles(floats),
        "boxes" => Geometry::Boxes(floats),
        other => return Err(format!("expected `triangles` or `boxes`, not `{other}`").into()),
    });
    instance.opaque = !body.flag("transparent");
    body.set("index", &mut instance.custom_index)?;
    body.set("hit_group", &mut instance.hit_group)?;
    body.set("mask", &mut instance.mask)?;
    let (scale, translation) = (body.list("scale")?, body.list("translate")?);
    for (axis, row) in instance.transform.chunks_mut(4).enumerate() {
        row[axis] = scale.get(axis).copied().unwrap_or(1.0);
        row[3] = translation.get(axis).copied().unwrap_or(0.0);
    }
    Ok(instance)
}
