//! The messages of a whole batch: each problem once, and those that no single file can see.

use fgt_core::host::{Interner, unused_define};
use fgt_core::{Diagnostic, Message, Severity, SourceMap, Span, error};

use super::{Batch, Job, Positions, Unit};

impl Batch {
    /// Adds the messages of every file, and one for each define that matches nothing in any.
    pub fn report(&self, job: &Job, messages: &mut Vec<Message>) {
        // A fault in an import comes from every file that imports it, by whatever path.
        let mut seen = Interner::default();
        for unit in &self.units {
            if unit.input.is_named
                && !unit.has_failed
                && unit.modules.is_empty()
                && let Some(error) = job.selection.no_stage(&unit.input.path)
            {
                messages.push(message(&error));
            }
            for message in &unit.messages {
                let place = (message.primary.as_ref())
                    .map(|place| (job.snapshot.identity(place.path.as_ref()), place.start.offset));
                if seen.insert(&format!("{place:?} {} {}", message.code, message.text)) {
                    messages.push(message.clone());
                }
            }
        }
        // A file that failed may not have got as far as its constants.
        if self.units.iter().any(|unit| unit.has_failed) {
            return;
        }
        for (name, _) in &job.options.define {
            let is_used = self.units.iter().any(|unit| unit.defines.contains(name));
            if !is_used && seen.insert(name) {
                let mut unused = unused_define(name);
                if job.options.deny_warnings {
                    unused.severity = Severity::Error;
                }
                messages.push(message(&unused));
            }
        }
    }

    /// Adds an error for each module that would overwrite another.
    pub fn check_file_names(&self, messages: &mut Vec<Message>) {
        let (mut modules, mut positions) = (Vec::new(), Positions::default());
        for unit in &self.units {
            for module in &unit.modules {
                if let Some(earlier) = positions.of(&module.file_name).replace(modules.len()) {
                    let what = format!("the file `{}`", module.file_name);
                    messages.push(clash(&what, modules[earlier], (unit, module.span)));
                }
                modules.push((unit, module.span));
            }
        }
    }
}

/// The message of a diagnostic that has no place.
pub fn message(diagnostic: &Diagnostic) -> Message {
    Message::new(diagnostic, &SourceMap::default())
}

/// The error for two shaders that would both become `what`. Each span is in its unit's own file.
pub fn clash(what: &str, first: (&Unit, Span), second: (&Unit, Span)) -> Message {
    let mut sources = SourceMap::default();
    let [first_span, second_span] = [first, second].map(|(unit, span)| {
        let own = unit.dependencies.iter().find(|seen| seen.path == unit.input.path);
        let Some(bytes) = own.and_then(|own| own.contents.as_ref()) else { return Span::NONE };
        // In its own compile the file came first, and so started at 1.
        let shift = sources.add(unit.input.path.clone(), bytes).start() - 1;
        Span { start: span.start + shift, end: span.end + shift }
    });
    let (one, other) = (first.0.input.path.display(), second.0.input.path.display());
    let error = match std::ptr::eq(first.0, second.0) {
        true => error!(OutputClash, second_span, "two shaders in `{one}` would both be {what}"),
        false => error!(OutputClash, second_span, "`{one}` and `{other}` would both give {what}"),
    };
    let error = error.label("the second").related(first_span, "the first");
    Message::new(&error.help("rename one of the files, or one of the stage blocks"), &sources)
}
