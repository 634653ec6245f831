//! Source files and places in them.
//!
//! All files of one compile share one range of offsets, so a `Span` needs no file number.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// A range of bytes in a [`SourceMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// No place: offset 0 belongs to no file.
    pub const NONE: Span = Span { start: 0, end: 0 };

    /// From the start of `self` to the end of `last`.
    #[inline(always)]
    pub const fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// Whether this is [`Span::NONE`].
    #[inline(always)]
    pub const fn is_none(self) -> bool {
        self.start == 0
    }
}

/// A place in a file as an editor counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// Bytes from the start of [`SourceFile::text`].
    pub offset: u32,
}

/// How many offsets a file without text has. When they are used up, the file is added again.
const MARKS: usize = 4096;

/// One file of a compile.
#[derive(Clone, Debug)]
pub struct SourceFile {
    path: PathBuf,
    text: String,
    start: u32,
    line_starts: OnceLock<Vec<u32>>,
    /// For a file whose text is not known, the line and column that each offset stands for.
    marks: Vec<(u32, u32)>,
}

impl SourceFile {
    /// The path as the loader knows it, or the name given to inline text.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text, without a byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The [`Span`] offset of the first byte of the text.
    pub fn start(&self) -> u32 {
        self.start
    }

    /// The line, counted from 1, that holds a [`Span`] offset.
    pub fn line_number(&self, position: u32) -> u32 {
        if let Some(mark) = self.mark(position) {
            return mark.line;
        }
        self.line_starts().partition_point(|&start| start <= position - self.start) as u32
    }

    /// The line and column of a [`Span`] offset.
    pub fn locate(&self, position: u32) -> Location {
        if let Some(mark) = self.mark(position) {
            return mark;
        }
        let line = self.line_number(position);
        let offset = position - self.start;
        let before = &self.text[self.line_offset(line) as usize..offset as usize];
        Location { line, column: before.chars().count() as u32 + 1, offset }
    }

    /// Where a line, counted from 1, starts in the text.
    pub fn line_offset(&self, line: u32) -> u32 {
        self.line_starts()[line as usize - 1]
    }

    /// A line, counted from 1, without its line break.
    pub fn line(&self, line: u32) -> &str {
        self.text[self.line_offset(line) as usize..].lines().next().unwrap_or("")
    }

    /// The place that an offset stands for, if the text is not known.
    pub(crate) fn mark(&self, position: u32) -> Option<Location> {
        let &(line, column) = self.marks.get((position - self.start) as usize)?;
        Some(Location { line, column, offset: 0 })
    }

    /// The first offset that the next file can have. The gap lets an empty span at the end of the
    /// text still belong to this one.
    fn end(&self) -> u32 {
        self.start + if self.marks.is_empty() { self.text.len() as u32 + 1 } else { MARKS as u32 }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let mut starts = vec![0];
            for (at, _) in self.text.match_indices('\n') {
                starts.push(at as u32 + 1);
            }
            starts
        })
    }
}

/// The files of one compile, in the order they were read.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    /// Adds a file. Bytes that are not UTF-8 become U+FFFD, which is harmless in a comment. A
    /// carriage return that stands alone ends a line, as in GLSL, and so becomes a line feed.
    pub fn add(&mut self, path: PathBuf, bytes: &[u8]) -> &SourceFile {
        let text = String::from_utf8_lossy(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes));
        let text = if text.split('\r').skip(1).all(|after| after.starts_with('\n')) {
            text.into_owned()
        } else {
            text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n")
        };
        let start = self.files.last().map_or(1, SourceFile::end);
        let line_starts = OnceLock::new();
        self.files.push(SourceFile { path, text, start, line_starts, marks: Vec::new() });
        &self.files[self.files.len() - 1]
    }

    /// The place at a line and column, counted from 1: the word there if the file has been added and
    /// has it, and otherwise a place with no text.
    pub(crate) fn place(&mut self, path: &Path, line: u32, column: u32) -> Span {
        let with_text = self.files.iter().rfind(|file| file.marks.is_empty() && file.path == path);
        if let Some(file) =
            with_text.filter(|file| (1..=file.line_starts().len()).contains(&(line as usize)))
            && let Some((at, first)) =
                file.line(line).char_indices().nth(column.saturating_sub(1) as usize)
        {
            let word = file.line(line)[at..]
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .next();
            let start = file.start + file.line_offset(line) + at as u32;
            return Span {
                start,
                end: start + word.map_or(0, str::len).max(first.len_utf8()) as u32,
            };
        }
        let has_room =
            |file: &SourceFile| (1..MARKS).contains(&file.marks.len()) && file.path == path;
        let position = match self.files.iter().rposition(has_room) {
            Some(position) => position,
            None if self.files.last().is_some_and(|last| last.end() > 1 << 31) => {
                return Span::NONE;
            }
            None => {
                self.add(path.to_owned(), b"");
                self.files.len() - 1
            }
        };
        let file = &mut self.files[position];
        let start = file.start + file.marks.len() as u32;
        file.marks.push((line.clamp(1, 1 << 30), column.max(1)));
        Span { start, end: start }
    }

    /// Every file. The first is the one that was compiled.
    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// The position in [`SourceMap::files`] of the file that holds `span`.
    pub fn file_index(&self, span: Span) -> Option<usize> {
        self.files.partition_point(|file| file.start <= span.start).checked_sub(1)
    }

    /// The file that holds `span`.
    pub fn file(&self, span: Span) -> Option<&SourceFile> {
        self.file_index(span).map(|index| &self.files[index])
    }

    /// The text that `span` covers.
    pub fn text(&self, span: Span) -> &str {
        let in_file = |file: &SourceFile| {
            (span.start - file.start) as usize..span.end.saturating_sub(file.start) as usize
        };
        self.file(span).and_then(|file| file.text.get(in_file(file))).unwrap_or("")
    }
}
