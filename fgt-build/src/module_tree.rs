//! The Rust file of a build: a module for each stem, holding the items of the files that have it.

use std::cell::RefCell;
use std::path::Path;

use fgt_core::Message;
use fgt_core::host::{Item, RustFile, identifier};

use crate::batch::{Batch, Job, Unit, clash};
use crate::stage_names::set_apart;

/// The text of the Rust file. Two items with one name add an error.
pub fn write(job: &Job, batch: &Batch, messages: &mut Vec<Message>) -> String {
    // With `/` after each name, a module's own files sort just before those of its children.
    let mut files: Vec<(String, &Unit, Vec<Item>)> = Vec::new();
    for unit in batch.units.iter().filter(|unit| !unit.items.is_empty()) {
        let mut module = String::new();
        for name in unit.input.stem.split('/') {
            module += &identifier(name);
            module += if name == RustFile::SUPPORT { "_/" } else { "/" };
        }
        files.insert(
            files.partition_point(|earlier| earlier.0 <= module),
            (module, unit, Vec::new()),
        );
    }
    for group in files.chunk_by_mut(|one, other| one.0 == other.0).filter(|group| group.len() > 1) {
        let all: Vec<&[Item]> = group.iter().map(|file| file.1.items.as_slice()).collect();
        for (_, unit, renamed) in group {
            *renamed = set_apart(&unit.items, &all);
        }
    }

    // An identity costs several system calls, and the structs of one file come together.
    let last = RefCell::new((String::new(), String::new()));
    let identify = |path: &str| {
        let (known, identity) = &mut *last.borrow_mut();
        if known != path {
            *known = path.to_owned();
            *identity = job.snapshot.identity(Path::new(path)).to_string_lossy().into_owned();
        }
        identity.clone()
    };
    let mut rust = RustFile::new();
    // The open modules, each with its items and the files that those come from.
    let mut open: Vec<(&str, Vec<&Item>, Vec<&Unit>)> = Vec::new();
    for group in files.chunk_by(|one, other| one.0 == other.0) {
        let (module, first) = (group[0].0.as_str(), group[0].1);
        let mut report = |path: &str, name: &str, one, other| {
            let what = format!("the Rust item `{}{name}`", path.replace('/', "::"));
            messages.push(clash(&what, one, other));
        };
        while open.pop_if(|outer| !module.starts_with(outer.0)).is_some() {
            rust.close();
        }
        let mut start = open.last().map_or(0, |outer| outer.0.len());
        while let Some((name, _)) = module[start..].split_once('/') {
            if let Some((path, items, units)) = open.last()
                && let Some(at) = items.iter().position(|item| item.takes_module_name(name))
            {
                report(path, name, (units[at], items[at].span), (first, first.items[0].span));
            }
            rust.open(name);
            start += name.len() + 1;
            open.push((&module[..start], Vec::new(), Vec::new()));
        }
        let Some((_, items, units)) = open.last_mut() else { continue };
        for (_, unit, renamed) in group {
            for item in if renamed.is_empty() { &unit.items } else { renamed } {
                items.push(item);
                units.push(unit);
            }
        }
        for [one, other] in rust.add(items, &identify) {
            let name = &items[one].name;
            report(module, name, (units[one], items[one].span), (units[other], items[other].span));
        }
    }
    for _ in open {
        rust.close();
    }
    rust.finish()
}
