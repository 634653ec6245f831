//! Names, lines and source text, for debuggers.

use std::path::{Component, Path};

use spirv::{Op as Opcode, SourceLanguage};

use super::Writer;
use super::words::Section;
use crate::base::intern::Symbol;
use crate::config::{DebugInfo, Target};
use crate::ir::InstId;
use crate::types::Struct;

/// SPIR-V's limit is on characters, so this many bytes are always within it.
const STRING_BYTES: usize = 65_535;

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn name(&mut self, id: u32, name: Symbol) {
        self.name_text(id, self.module.names.text(name));
    }

    pub(super) fn name_text(&mut self, id: u32, name: &str) {
        if !matches!(self.options.debug, DebugInfo::None) {
            self.text(Section::Names, Opcode::Name, 0, &[id], name);
        }
    }

    /// Names a value that is no variable in SPIR-V.
    pub(super) fn name_value(&mut self, inst: InstId) {
        if let (DebugInfo::Full, Some(name)) =
            (self.options.debug, self.function.inst(inst).name.get())
        {
            self.name(self.ids[inst.0 as usize], name);
        }
    }

    pub(super) fn name_struct(&mut self, id: u32, definition: &Struct) {
        let Some(name) = definition.name else { return };
        if matches!(self.options.debug, DebugInfo::None) {
            return;
        }
        self.name(id, name);
        for (position, member) in definition.members.iter().enumerate() {
            if let Some(name) = member.name {
                let name = self.module.names.text(name);
                self.text(Section::Names, Opcode::MemberName, 0, &[id, position as u32], name);
            }
        }
    }

    pub(super) fn string(&mut self, text: &str) -> u32 {
        let id = self.words.id();
        self.text(Section::Sources, Opcode::String, id, &[], text);
        id
    }

    fn text(&mut self, section: Section, opcode: Opcode, id: u32, operands: &[u32], text: &str) {
        if text.len() > STRING_BYTES {
            self.past_limit("bytes in a name or a string", STRING_BYTES);
        } else if text.as_bytes().contains(&0) {
            // A NUL would end the string, and the rest would be read as operands.
            self.words.put_text(section, opcode, id, operands, &text.replace('\0', " "));
        } else {
            self.words.put_text(section, opcode, id, operands, text);
        }
    }

    /// Says that what follows comes from the line of `self.span`.
    #[inline(always)]
    pub(super) fn mark_line(&mut self) {
        if matches!(self.options.debug, DebugInfo::Full) {
            self.write_line();
        }
    }

    fn write_line(&mut self) {
        let Some(position) = self.sources.file_index(self.span) else { return };
        if self.file_ids[position] == 0 {
            self.file_ids[position] = self.source(position);
        }
        let number = self.sources.files()[position].line_number(self.span.start);
        let line = (self.file_ids[position], number);
        // Mesa 22 refuses a module for OpenGL that has any.
        if line != self.line && self.options.target != Target::OpenGl45 {
            self.line = line;
            self.statement(Opcode::Line, &[line.0, line.1, 0]);
        }
    }

    /// Embeds a file, and gives the id of its name.
    fn source(&mut self, position: usize) -> u32 {
        let file = &self.sources.files()[position];
        let id = self.string(&self.portable_path(file.path()));
        let text = file.text().replace("\r\n", "\n");
        let (mut opcode, mut operands) =
            (Opcode::Source, &[SourceLanguage::Unknown as u32, 0, id][..]);
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(STRING_BYTES));
            self.text(Section::Sources, opcode, 0, operands, piece);
            (opcode, operands, rest) = (Opcode::SourceContinued, &[], after);
            if self.options.target == Target::Wgpu {
                // naga drops the text, and refuses a second piece.
                break;
            }
        }
        id
    }

    /// `path` from the folder of the compiled file or from an include folder, and so the same on
    /// every machine. Failing that, it is the file's name alone.
    fn portable_path(&self, path: &Path) -> String {
        let home = self.sources.files()[0].path().parent();
        let folders = home.into_iter().chain(self.options.include.iter().map(|folder| &**folder));
        let mut inside = folders.filter_map(|folder| path.strip_prefix(folder).ok());
        let relative = inside.find(|rest| rest.is_relative());
        let mut text = String::new();
        for part in relative.unwrap_or(Path::new(path.file_name().unwrap_or_default())).components()
        {
            if part != Component::CurDir {
                text += if text.is_empty() { "" } else { "/" };
                text += &part.as_os_str().to_string_lossy();
            }
        }
        text
    }
}
