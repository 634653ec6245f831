//! The preprocessor's output as text, which compiles as the file did.

use super::{Dialect, Preprocessor};
use crate::base::diagnostic::{Fallible, Report};
use crate::base::intern::Interner;
use crate::base::source::SourceMap;
use crate::front::c::token::Token;
use crate::front::files::Files;

/// The deepest indentation that is kept, so that the text grows only with its tokens.
const INDENT: usize = 128;

/// A dialect that keeps the directives which are for the compiler, and brings in no text of its own.
struct Recorder<'a> {
    dialect: &'a mut dyn Dialect,
    /// Each directive, and the position of the token after it once that is known.
    lines: Vec<(Vec<Token>, Option<usize>)>,
}

impl Dialect for Recorder<'_> {
    fn directive(
        &mut self,
        line: &[Token],
        is_first: bool,
        names: &Interner,
        report: &mut Report,
    ) -> Fallible<bool> {
        self.lines.push((line.to_vec(), None));
        self.dialect.directive(line, is_first, names, report)
    }

    fn reached(&mut self, position: usize) {
        let new = self.lines.iter_mut().rev().take_while(|line| line.1.is_none());
        new.for_each(|line| line.1 = Some(position));
    }

    fn is_like_cpp(&self) -> bool {
        self.dialect.is_like_cpp()
    }

    fn predefined(&self, name: &str) -> Option<u32> {
        self.dialect.predefined(name)
    }
}

/// The first of `files`, with its includes and macros written out, and no comments or empty lines.
pub fn expanded_text(
    dialect: &mut dyn Dialect,
    files: &mut Files,
    defines: &[(String, String)],
    report: &mut Report,
) -> Fallible<String> {
    let (mut recorder, mut names) = (Recorder { dialect, lines: Vec::new() }, Interner::default());
    let tokens = Preprocessor::new(&mut recorder, files, &mut names, report).run(0, defines)?;
    let (mut text, mut written) = (String::new(), 0);
    for (line, position) in recorder.lines {
        let position = position.unwrap_or(written);
        write_lines(&tokens[written..position], &names, &files.sources, &mut text);
        let words = line.iter().enumerate().flat_map(|(at, token)| {
            [if at > 0 && token.follows_space { " " } else { "" }, token.text(&names)]
        });
        text.extend(["#"].into_iter().chain(words).chain(["\n"]));
        written = position;
    }
    write_lines(&tokens[written..tokens.len() - 1], &names, &files.sources, &mut text);
    Ok(text)
}

/// Breaks and indents the lines as the source does.
fn write_lines(tokens: &[Token], names: &Interner, sources: &SourceMap, text: &mut String) {
    // The file and line being written, and where the last token ended if it
    // stands there as it is. Tokens that only a macro has brought together must not run into one.
    let (mut reached, mut end) = (None, None);
    for token in tokens {
        let (span, word) = (token.span, token.text(names));
        let Some(file) = sources.file(span) else { continue };
        let (line, is_as_written) = (file.line_number(span.start), sources.text(span) == word);
        if reached != Some((file.start(), line)) {
            text.extend(reached.replace((file.start(), line)).map(|_| '\n'));
            let rest = &file.text()[file.line_offset(line) as usize..];
            text.extend(rest.chars().take_while(|&it| it == ' ' || it == '\t').take(INDENT));
        } else if end != Some(span.start) || !is_as_written {
            text.push(' ');
        }
        text.push_str(word);
        end = is_as_written.then_some(span.end);
    }
    text.extend(reached.map(|_| '\n'));
}
