//! The shared steps word their messages with `.fgt`'s names. This gives them GLSL's.

use crate::base::diagnostic::Diagnostic;
use crate::base::source::SourceMap;
use crate::builtin::{Builtin, Variable, constant};
use crate::ir::Mode;
use crate::types::in_glsl;

/// Rewrites the names in backticks, except those that the source has itself.
pub fn respell(diagnostics: &mut [Diagnostic], sources: &SourceMap) {
    for Diagnostic { message, primary, related, notes, help, .. } in diagnostics {
        let mut texts = vec![message, &mut primary.message];
        for label in related {
            texts.push(&mut label.message);
        }
        for note in notes {
            texts.push(note);
        }
        if let Some(help) = help {
            texts.push(help);
        }
        for text in texts {
            *text = respelled(text, sources);
        }
    }
}

fn respelled(text: &str, sources: &SourceMap) -> String {
    // The signatures of a built-in function are followed by a list of types.
    let (has_types, mut is_quoted, mut result) =
        (text.starts_with("it takes `"), false, String::new());
    for part in text.split('`') {
        result += &if is_quoted || has_types { quoted(part, sources) } else { part.to_owned() };
        result.push('`');
        is_quoted = !is_quoted;
    }
    result.pop();
    result.replace(" before the block's `{`", "")
}

fn quoted(text: &str, sources: &SourceMap) -> String {
    if let Some(row) = Mode::ROWS.iter().find(|row| row.spelling == text && text.ends_with(')')) {
        return match row.spelling.trim_end_matches(')').split_once('(') {
            Some(("input", primitive)) => format!("layout({primitive}) in;"),
            Some(("output", primitive)) => format!("layout({primitive}) out;"),
            Some(("invocations", _)) => "layout(invocations = N) in;".into(),
            parts => format!("layout({} = N) out;", parts.map_or(text, |parts| parts.0)),
        };
    }
    match text {
        "uniform name[N]" => return "uniform sampler2D name[N];".into(),
        _ if text.starts_with('[')
            && !text.starts_with("[[")
            && in_glsl(text).starts_with(char::is_alphabetic) =>
        {
            return in_glsl(text);
        }
        _ => {}
    }
    let is_letter = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.');
    let mut respelled = String::new();
    for piece in text.split_inclusive(|letter| !is_letter(letter)) {
        let (word, rest) =
            piece.split_at(piece.trim_end_matches(|letter| !is_letter(letter)).len());
        let is_theirs = || {
            sources
                .files()
                .iter()
                .any(|file| file.text().split(|letter| !is_letter(letter)).any(|own| own == word))
        };
        respelled += &name(word).filter(|name| name != word && !is_theirs()).unwrap_or(word.into());
        respelled += rest;
    }
    respelled
}

fn name(word: &str) -> Option<String> {
    Some(match word {
        _ if let Some(builtin) = Builtin::find(word) => builtin.glsl_name(),
        _ if let Some(variable) = Variable::find_any(word) => variable.glsl_name(),
        _ if constant(word).is_some() => crate::builtin::camel_case(word),
        _ if word.ends_with("_shader") => "main".into(),
        "per_primitive" => "perprimitiveEXT".into(),
        "per_vertex" => "pervertexEXT".into(),
        "workgroup_size" => "local_size".into(),
        "ray_payload" | "ray_payload_in" | "hit_attribute" | "callable_data"
        | "callable_data_in" | "shader_record" => crate::builtin::camel_case(word) + "EXT",
        "task_payload" => "taskPayloadSharedEXT".into(),
        "accelerationStructure" | "rayQuery" => [word, "EXT"].concat(),
        "Ptr" => "buffer_reference".into(),
        _ => in_glsl(word),
    })
}
