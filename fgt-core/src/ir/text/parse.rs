//! Reads a module's declarations. Everything is declared before it is used, except functions, the
//! blocks that addresses point to, and the entry points that `entry(N)` counts.

use std::collections::HashMap;

use super::lex::{Kind, Token, Tokens};
use super::{HEADER, STORAGE_CLASSES, VERSION, declaration_keyword, optional_numbers};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::intern::Symbol;
use crate::base::limit;
use crate::base::source::{SourceFile, Span};
use crate::base::stage::Stage;
use crate::builtin::Variable;
use crate::error;
use crate::ir::validate::{describe, validate};
use crate::ir::{EntryPoint, Flags, FunctionId, Global, GlobalId};
use crate::ir::{Mode, Module, Qualifiers, Value};
use crate::types::{Format, Space, Type};

/// The module that `file` spells, which is valid, or else the first error.
pub fn parse(file: &SourceFile, relaxed_offsets: bool) -> Fallible<Module> {
    let mut parser = Parser {
        tokens: Tokens::new(file)?,
        module: Module::default(),
        labels: HashMap::new(),
        addresses: Vec::new(),
        entries_counted: Vec::new(),
    };
    parser.module.types.relaxed_offsets = relaxed_offsets;
    parser.header()?;
    if file.text().len() > limit::IR_TEXT_BYTES {
        let most = limit::IR_TEXT_BYTES;
        return Err(error!(
            InputTooLarge,
            parser.tokens.last, "this file is over {most} bytes long"
        ));
    }
    parser.settings()?;
    parser.find_functions()?;
    while parser.tokens.next.kind != Kind::End {
        parser.item()?;
    }
    parser.finish_types()?;
    let count = parser.module.entry_points.len();
    if let Some((_, span)) = parser.entries_counted.iter().find(|entry| entry.0 as usize >= count) {
        return Err(error!(UnknownName, *span, "there is no such entry point")
            .note(&format!("they count from 0, and this file has {count}")));
    }
    validate(&parser.module)?;
    Ok(parser.module)
}

/// What a label stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Type(Type),
    Value(Value),
    Function(FunctionId),
}

pub struct Parser<'a> {
    pub tokens: Tokens<'a>,
    pub module: Module,
    /// With their sigils.
    pub labels: HashMap<&'a str, (Meaning, Span)>,
    /// Each address type, with the label of its block.
    pub addresses: Vec<(Type, Token<'a>)>,
    entries_counted: Vec<(u32, Span)>,
}

impl<'a> Parser<'a> {
    fn header(&mut self) -> Fallible<()> {
        if !self.tokens.eat(HEADER)? {
            return Err(self.tokens.next.unexpected(&format!("`{HEADER} {VERSION}`")).note(
                "IR text opens with its version; `fgt parse` makes it from a shader's source",
            ));
        }
        match self.tokens.count()? {
            VERSION => Ok(()),
            found => Err(error!(InvalidIr, self.tokens.last, "cannot read IR of version {found}")
                .note(&format!("this fgt reads version {VERSION}"))),
        }
    }

    fn settings(&mut self) -> Fallible<()> {
        if self.tokens.eat("language")? {
            let name = self.tokens.take()?;
            self.module.language = name.text.parse().map_err(|_| name.unexpected("a language"))?;
        }
        if self.tokens.eat("memory_model")? {
            self.tokens.expect("vulkan")?;
            self.module.vulkan_memory_model = true;
        }
        Ok(())
    }

    fn find_functions(&mut self) -> Fallible<()> {
        let (mut tokens, mut count) = (self.tokens.clone(), 0);
        while tokens.next.kind != Kind::End {
            if tokens.take()?.text == "fn" && tokens.next.text.starts_with('@') {
                self.declare(tokens.next, Meaning::Function(FunctionId(count)))?;
                count += 1;
            }
        }
        Ok(())
    }

    fn item(&mut self) -> Fallible<()> {
        let doc = self.doc()?;
        let keyword = self.tokens.take()?;
        match keyword.text {
            "struct" => self.structure(doc),
            "constant" => self.declare_constant(doc),
            "input" | "output" | "resource_binding" | "variable" => self.global(keyword, doc),
            "shader_entry" => self.entry_point(keyword.span, doc),
            "tuple" if doc.is_none() => self.tuple(),
            "address" if doc.is_none() => self.address(),
            "fn" if doc.is_none() => self.function(),
            _ if doc.is_some() => Err(keyword.unexpected("a declaration that can have a `doc`")),
            _ => Err(keyword.unexpected("a declaration").note(
                "one starts with `struct`, `tuple`, `address`, `constant`, `input`, `output`, \
                 `resource_binding`, `variable`, `shader_entry` or `fn`",
            )),
        }
    }

    pub fn doc(&mut self) -> Fallible<Option<Symbol>> {
        if !self.tokens.eat("doc")? {
            return Ok(None);
        }
        let text = self.tokens.of_kind(Kind::Text, "a string")?;
        self.symbol(text)
    }

    pub fn symbol(&mut self, token: Token) -> Fallible<Option<Symbol>> {
        Ok(token.name()?.map(|name| self.module.names.intern(&name)))
    }

    /// The name of something that must have one. A label that is a number is its own name.
    pub fn required_symbol(&mut self, label: Token) -> Fallible<Symbol> {
        Ok(self.symbol(label)?.unwrap_or_else(|| self.module.names.intern(&label.text[1..])))
    }

    pub fn declare(&mut self, label: Token<'a>, meaning: Meaning) -> Fallible<()> {
        match self.labels.insert(label.text, (meaning, label.span)) {
            None => Ok(()),
            Some((_, other)) => {
                Err(error!(DuplicateName, label.span, "{} is defined twice", label.shown())
                    .related(other, "also defined here"))
            }
        }
    }

    pub fn meaning(&self, label: Token) -> Fallible<Meaning> {
        match self.labels.get(label.text) {
            Some(&(meaning, _)) => Ok(meaning),
            None if label.kind != Kind::Label => Err(label.unexpected("a name with its sigil")),
            None => Err(error!(UnknownName, label.span, "{} is not defined", label.shown())
                .note("everything but a function is defined before it is used")),
        }
    }

    pub fn function_id(&self, label: Token) -> Fallible<FunctionId> {
        match self.meaning(label)? {
            Meaning::Function(id) => Ok(id),
            _ => Err(wrong_kind(label, "a function")),
        }
    }

    /// The next modifier, unless the list ends here. `seen` holds those before it.
    pub fn modifier(&mut self, seen: &mut Vec<&'a str>) -> Fallible<Option<Token<'a>>> {
        if self.tokens.next.kind != Kind::Word {
            return Ok(None);
        }
        let word = self.tokens.take()?;
        if seen.contains(&word.text) {
            return Err(error!(InvalidModifier, word.span, "{} is given twice", word.shown()));
        }
        seen.push(word.text);
        Ok(Some(word))
    }

    pub fn entry_position(&mut self, modifier: Token) -> Fallible<Option<u32>> {
        let position = self.tokens.count_argument()?;
        self.entries_counted.push((position, self.tokens.since(modifier.span)));
        Ok(Some(position))
    }

    fn global(&mut self, keyword: Token, doc: Option<Symbol>) -> Fallible<()> {
        let label = self.tokens.label('@')?;
        let (mut qualifiers, mut space) = (Qualifiers::default(), space_named(keyword).ok());
        let (mut builtin, mut implicit_length, mut entry, mut seen) = (None, 0, None, Vec::new());
        while let Some(word) = self.modifier(&mut seen)? {
            match word.text {
                "storage_class" => space = Some(space_named(self.tokens.argument()?)?),
                "set" => qualifiers.set = self.tokens.count_argument()?,
                "implicit_length" => implicit_length = self.tokens.count_argument()?,
                "entry" => entry = self.entry_position(word)?,
                "builtin" => {
                    let name = self.tokens.argument()?;
                    let found = Variable::find_any(&name.name()?.unwrap_or_default());
                    builtin = Some(found.ok_or_else(|| name.unexpected("a built-in variable"))?);
                }
                "format" => {
                    let name = self.tokens.argument()?;
                    let found = Format::from_name(name.text);
                    qualifiers.format = Some(found.ok_or_else(|| name.unexpected("a format"))?);
                }
                _ => self.qualifier(word, &mut qualifiers)?,
            }
        }
        let Some(space) = space else {
            return Err(error!(MissingModifier, label.span, "this needs a `storage_class`"));
        };
        let expected = declaration_keyword(space);
        if keyword.text != expected {
            return Err(keyword.unexpected(&format!("`{expected}` for this storage class")));
        }
        self.tokens.expect(":")?;
        let ty = self.ty()?;
        if let Some(variable) = builtin {
            self.check_builtin(variable, space, ty, qualifiers, label.span)?;
        }
        let initializer = if self.tokens.eat("=")? { Some(self.constant()?) } else { None };
        let (name, span) = (self.required_symbol(label)?, label.span);
        let id = GlobalId(self.module.globals.len() as u32);
        self.module.globals.push(Global {
            name,
            span,
            doc,
            space,
            ty,
            qualifiers,
            builtin,
            implicit_length,
            initializer,
            entry,
        });
        self.declare(label, Meaning::Value(Value::Global(id)))
    }

    fn check_builtin(
        &mut self,
        variable: Variable,
        space: Space,
        ty: Type,
        given: Qualifiers,
        span: Span,
    ) -> Fallible<()> {
        let (name, expected) = (variable.name(), variable.ty(&mut self.module.types));
        if ty != expected || !matches!(space, Space::Input | Space::Output) {
            let expected = describe(&self.module, expected);
            return Err(error!(InvalidType, span, "`{name}` is an input or output of {expected}"));
        }
        let flag = |flag, is_set| if is_set { flag } else { Flags::NONE };
        let flags = flag(Flags::PATCH, variable.is_patch())
            .with(flag(Flags::PER_PRIMITIVE, variable.is_per_primitive()))
            .with(flag(Flags::INVARIANT, given.flags.has(Flags::INVARIANT)));
        // SPIR-V can also say how a built-in is interpolated, and how precise it is.
        let flags = if self.module.language == crate::config::Language::Spirv {
            flags.with(given.flags)
        } else {
            flags
        };
        let Qualifiers { stream, xfb_buffer, xfb_offset, xfb_stride, .. } = given;
        if given
            != (Qualifiers {
                flags,
                stream,
                xfb_buffer,
                xfb_offset,
                xfb_stride,
                ..Qualifiers::default()
            })
        {
            return Err(error!(InvalidModifier, span, "`{name}` cannot have these modifiers").note(
                "a built-in variable is `patch` or `per_primitive` by its nature, and can add only \
                 `invariant` and `stream`",
            ));
        }
        Ok(())
    }

    fn qualifier(&mut self, word: Token, qualifiers: &mut Qualifiers) -> Fallible<()> {
        if let Some(&(_, flag)) = Flags::NAMED.iter().find(|flag| flag.0 == word.text) {
            qualifiers.flags = qualifiers.flags.with(flag);
            return Ok(());
        }
        let number = optional_numbers(qualifiers).into_iter().find(|number| number.0 == word.text);
        *number.ok_or_else(|| unknown_modifier(word))?.1 = Some(self.tokens.count_argument()?);
        Ok(())
    }

    fn entry_point(&mut self, span: Span, doc: Option<Symbol>) -> Fallible<()> {
        let mut name = None;
        if self.tokens.next.kind == Kind::Text {
            let text = self.tokens.take()?;
            name = self.symbol(text)?;
        }
        self.tokens.expect("execution_model")?;
        let model = self.tokens.argument()?;
        let stage = Stage::from_name(model.text).ok_or_else(|| model.unexpected("a stage"))?;
        let (mut workgroup_size, mut modes, mut seen) = (None, Vec::new(), Vec::new());
        while let Some(word) = self.modifier(&mut seen)? {
            if word.text != "workgroup_size" {
                modes.push(self.mode(word)?);
                continue;
            }
            self.tokens.expect("(")?;
            let sizes = self.constant_list()?;
            self.tokens.expect(")")?;
            let span = self.tokens.since(word.span);
            let &[x, y, z] = sizes.as_slice() else {
                return Err(error!(InvalidModifier, span, "a workgroup size has three numbers"));
            };
            workgroup_size = Some(([x, y, z], span));
        }
        self.tokens.expect(":")?;
        let label = self.tokens.label('@')?;
        let function = self.function_id(label)?;
        let entry = EntryPoint { stage, name, span, doc, function, workgroup_size, modes };
        self.module.entry_points.push(entry);
        Ok(())
    }

    fn mode(&mut self, word: Token) -> Fallible<(Mode, u32, Span)> {
        let (mut spelling, mut count) = (String::from(word.text), 0);
        if self.tokens.next.text == "(" {
            let argument = self.tokens.argument()?;
            match argument.text.parse() {
                Ok(number) => (spelling, count) = (spelling + "(N)", number),
                Err(_) if argument.text == "N" => return Err(argument.unexpected("a number")),
                Err(_) => spelling += &format!("({})", argument.text),
            }
        }
        let span = self.tokens.since(word.span);
        match Mode::ROWS.iter().find(|row| row.spelling == spelling) {
            Some(row) => Ok((row.mode, count, span)),
            None => Err(error!(InvalidModifier, span, "there is no such execution mode")),
        }
    }
}

pub fn space_named(word: Token) -> Fallible<Space> {
    match STORAGE_CLASSES.iter().position(|&name| name == word.text) {
        Some(position) => Ok(Space::ALL[position]),
        None => Err(word.unexpected("a storage class").note(&STORAGE_CLASSES.join(", "))),
    }
}

pub fn unknown_modifier(word: Token) -> Box<Diagnostic> {
    error!(InvalidModifier, word.span, "{} is not a modifier here", word.shown())
}

pub fn wrong_kind(label: Token, expected: &str) -> Box<Diagnostic> {
    error!(WrongKindOfName, label.span, "{} is not {expected}", label.shown())
}
