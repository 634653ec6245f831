//! Options from text, so that the macro and the command read them alike.

use super::{Options, UnknownValue};

impl Options {
    /// The names that [`Options::set`] takes.
    pub const NAMES: &[&str] = &[
        "target",
        "spirv",
        "define",
        "include",
        "optimize",
        "debug",
        "limits",
        "relaxed_offsets",
        "storage_buffer_class",
        "hlsl_layout",
        "hlsl_shift",
        "hlsl_16bit_types",
        "hlsl_invert_y",
        "hlsl_dx_position_w",
        "deny_warnings",
        "spirv_val",
        "glsl",
        "glsl_only",
        "glsl_set_stride",
        "glsl_float_precision",
        "glsl_int_precision",
        "glsl_flip_y",
        "glsl_remap_depth",
        "glsl_pixel_local",
    ];

    /// Sets an option from its name and the text of its value.
    ///
    /// A switch is `on` or `off`, or `true` or `false`. `define` adds `NAME=VALUE`, and `include`
    /// adds a folder. `limits` takes the name of a preset, or `NAME=NUMBER` for one limit.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), UnknownValue> {
        match name {
            "target" => self.target = value.parse()?,
            "spirv" => self.spirv = Some(value.parse()?),
            "define" => {
                // To a preprocessor `NAME` is 1, and `NAME=` is nothing.
                let (name, value) = match value.split_once('=') {
                    Some((name, "")) => (name, " "),
                    parts => parts.unwrap_or((value, "")),
                };
                self.define.push((name.trim().to_owned(), value.to_owned()));
            }
            "include" => self.include.push(value.into()),
            "optimize" => self.optimize = switch(value)?,
            "debug" => self.debug = value.parse()?,
            "limits" => match value.split_once('=') {
                Some((name, number)) => match number.trim().replace('_', "").parse() {
                    Ok(number) => self.limits.set(name.trim(), number)?,
                    Err(_) => return Err(unknown("number", number, &["0 to 4294967295"])),
                },
                None => self.limits = value.parse()?,
            },
            "relaxed_offsets" => self.relaxed_offsets = switch(value)?,
            "storage_buffer_class" => self.storage_buffer_class = Some(switch(value)?),
            "hlsl_layout" => self.hlsl_layout = value.parse()?,
            "hlsl_shift" => {
                for shift in value.split([' ', ',']).filter(|shift| !shift.is_empty()) {
                    self.hlsl_shift.push(shift.parse()?);
                }
            }
            "hlsl_16bit_types" => self.hlsl_16bit_types = switch(value)?,
            "hlsl_invert_y" => self.hlsl_invert_y = switch(value)?,
            "hlsl_dx_position_w" => self.hlsl_dx_position_w = switch(value)?,
            "deny_warnings" => self.deny_warnings = switch(value)?,
            "spirv_val" => self.spirv_val = switch(value)?,
            _ if self.glsl.set(name, value)? => {}
            _ => return Err(unknown("option", name, Options::NAMES)),
        }
        Ok(())
    }
}

pub(crate) fn switch(value: &str) -> Result<bool, UnknownValue> {
    match value {
        "on" | "true" => Ok(true),
        "off" | "false" => Ok(false),
        _ => Err(unknown("value", value, &["on", "off", "true", "false"])),
    }
}

fn unknown(what: &'static str, found: &str, expected: &[&'static str]) -> UnknownValue {
    UnknownValue { what, found: found.to_owned(), expected: expected.to_vec() }
}
