//! Keeps apart what the stage files of one module declare differently under one name, as when
//! `mesh.vert` and `mesh.frag` each have their own `ubo`. What they declare alike stays one item.

use fgt_core::host::{Item, Section};

/// The items of one file, with its stage in each name that another of `files` gives to something
/// else: `VERTEX_UBO` for a constant, `UboVertex` for a type. It is empty if no name changes.
pub fn set_apart(own: &[Item], files: &[&[Item]]) -> Vec<Item> {
    let (mut items, shader) = (Vec::new(), &own[0].name);
    for (position, item) in own.iter().enumerate() {
        if !matches!(item.section, Section::Twin | Section::Binding | Section::Spec) {
            continue;
        }
        let (mut first_alike, mut differs) = (None, false);
        for other in files.iter().copied().flatten() {
            if other.section != item.section || other.name != item.name {
                continue;
            }
            if other.key == item.key {
                first_alike.get_or_insert(other);
            } else {
                differs = true;
            }
        }
        if !differs {
            continue;
        }
        if items.is_empty() {
            items = own.to_vec();
        }
        let (old, bare) = (&item.name, item.name.trim_start_matches("r#"));
        let mut new = format!("{shader}_{bare}");
        if item.section == Section::Twin {
            new = bare.to_owned();
            for word in shader.split('_') {
                let mut letters = word.chars();
                new.extend(letters.next());
                new += &letters.as_str().to_lowercase();
            }
            // Twins of one origin and key are one type.
            items[position].origin = first_alike.unwrap_or(item).origin.clone();
        }
        for (at, user) in items.iter_mut().enumerate() {
            let replace = |before: &str, after: &str| {
                user.text.replace(&[before, old, after].concat(), &[before, &new, after].concat())
            };
            user.text = match (item.section, user.section) {
                (Section::Twin, Section::Twin) => replace_word(&user.text, old, &new),
                (Section::Binding, Section::Own) => replace("bindings::", ","),
                _ if at == position => replace("\npub const ", ":"),
                _ => continue,
            };
        }
        items[position].name = new;
    }
    items
}

/// Leaves alone longer words, and the later parts of paths, such as `::glam::Vec3`.
fn replace_word(text: &str, old: &str, new: &str) -> String {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut result, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(old) {
        let (before, end) = (&text[..at], at + old.len());
        if !before.ends_with(is_letter)
            && !before.ends_with("::")
            && !text[end..].starts_with(is_letter)
        {
            result += &text[done..at];
            result += new;
            done = end;
        }
    }
    result + &text[done..]
}
