//! Which name means what. Symbols are small integers, so a look-up is an index, not a hash.

use super::ast::Name;
use super::{Checker, Failed, Operand, Outcome, REPORTED};
use crate::base::intern::Symbol;
use crate::builtin::Builtin;
use crate::error;
use crate::types::Type;

/// The end of a chain of positions.
pub const NONE: u32 = u32::MAX;

/// What the checker knows of one symbol.
#[derive(Clone, Copy)]
pub struct SymbolFacts {
    /// Its innermost binding.
    pub binding: u32,
    /// Its binding as a struct or function.
    item: u32,
    /// The last body in which a variable of this name may be written again.
    pub written_in: u32,
    /// A position in `Program::defines`.
    pub define: u32,
    /// The last output of this name, in `Checker::outputs`.
    pub output: u32,
    /// Whether some function of this name has an `inout` parameter.
    pub has_inout: bool,
    pub predefined: Option<Predefined>,
}

impl SymbolFacts {
    pub const UNKNOWN: SymbolFacts = SymbolFacts {
        binding: NONE,
        item: NONE,
        written_in: NONE,
        define: NONE,
        output: NONE,
        has_inout: false,
        predefined: None,
    };
}

/// What the language itself means by a name that is called or used as a type.
#[derive(Clone, Copy)]
pub enum Predefined {
    Nothing,
    Type(Type),
    Function(Builtin),
    /// `load(x)`, FunGT's way to write `x`.
    Load,
    /// `precise(x)`
    Precise,
}

pub struct Binding {
    pub name: Name,
    pub meaning: Meaning,
    pub origin: Origin,
    pub reads: u32,
    /// The binding of the same name that this one hides.
    shadowed: u32,
    /// The struct or function that it hides.
    shadowed_item: u32,
    file: usize,
}

#[derive(Clone, Copy)]
pub enum Meaning {
    /// An item that has not been checked yet.
    Waiting,
    /// Its declaration had an error.
    Poisoned,
    Operand(Operand),
    /// An output that its first assignment will give a type: a position in `Checker::outputs`.
    UntypedOutput(u32),
    Type(Type),
    /// The last of its overloads, in `Checker::overloads`.
    Function(u32),
    /// A position among the C family's specials.
    #[cfg(feature = "c-family")]
    Special(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Struct,
    Function,
    Const,
    Global,
    Parameter,
    Let,
    /// A variable of the C family, which may go unread.
    #[cfg(feature = "c-family")]
    Local,
    /// A plain assignment at the top level of a stage block.
    Assignment,
    LoopIndex,
}

impl Origin {
    pub fn noun(self) -> &'static str {
        match self {
            Origin::Struct => "a struct",
            Origin::Function => "a function",
            Origin::Const => "a constant",
            Origin::Parameter => "a parameter",
            Origin::LoopIndex => "a loop index",
            _ => "a variable",
        }
    }
}

impl Checker<'_> {
    #[inline(always)]
    pub(super) fn facts(&mut self, symbol: Symbol) -> &mut SymbolFacts {
        &mut self.symbols.as_mut_slice()[symbol.0 as usize]
    }

    #[inline(always)]
    pub(super) fn binding(&mut self, position: u32) -> &mut Binding {
        &mut self.bindings.as_mut_slice()[position as usize]
    }

    /// Brings a name into the innermost scope, and returns the position of its binding.
    pub(super) fn bind(&mut self, name: Name, meaning: Meaning, origin: Origin) -> u32 {
        if let [b'g', b'l', b'_', ..] = self.text(name.symbol).as_bytes()
            && self.builder.module.language != crate::config::Language::Hlsl
        {
            let error = error!(ReservedName, name.span, "names that start with `gl_` are reserved");
            self.report.add(error.note("built-in variables need no declaration"));
        }
        let position = self.bindings.len() as u32;
        let shadowed = std::mem::replace(&mut self.facts(name.symbol).binding, position);
        let shadowed_item = self.facts(name.symbol).item;
        if let Origin::Struct | Origin::Function = origin {
            self.facts(name.symbol).item = position;
        }
        self.bindings.push(Binding {
            name,
            meaning,
            origin,
            reads: 0,
            shadowed,
            shadowed_item,
            file: self.file,
        });
        position
    }

    /// As `bind`, for names that may not repeat among the bindings from `scope` on.
    pub(super) fn bind_unique(
        &mut self,
        name: Name,
        meaning: Meaning,
        origin: Origin,
        scope: usize,
    ) -> Outcome<u32> {
        let earlier = self.facts(name.symbol).binding;
        if earlier == NONE || (earlier as usize) < scope {
            return Ok(self.bind(name, meaning, origin));
        }
        Err(self.declared_twice(name, self.bindings[earlier as usize].name))
    }

    pub(super) fn declared_twice(&self, name: Name, first: Name) -> Failed {
        error!(DuplicateName, name.span, "`{}` is declared twice", self.text(name.symbol))
            .label("declared again here")
            .related(first.span, "first declared here")
            .into()
    }

    /// Ends the scopes that hold the bindings from `scope` on.
    pub(super) fn leave_scope(&mut self, scope: usize) {
        while self.bindings.len() > scope {
            let last = self.bindings.len() as u32 - 1;
            let Binding { name, origin, reads, shadowed, shadowed_item, .. } = *self.binding(last);
            if reads == 0 && matches!(origin, Origin::Let | Origin::Assignment) {
                self.report_unread(last);
            }
            let facts = self.facts(name.symbol);
            (facts.binding, facts.item) = (shadowed, shadowed_item);
            self.bindings.pop();
        }
    }

    #[inline(always)]
    pub(super) fn sees(&self, file: usize) -> bool {
        in_c_family!(self => file <= self.file);
        file == self.file || self.visible_files[self.file][file / 64] >> (file % 64) & 1 != 0
    }

    /// The innermost binding of a name that the current file can see.
    #[inline(always)]
    pub(super) fn find(&self, symbol: Symbol) -> Option<u32> {
        let position = self.symbols.as_slice()[symbol.0 as usize].binding;
        if position != NONE && self.sees(self.bindings.as_slice()[position as usize].file) {
            Some(position)
        } else {
            None
        }
    }

    /// The struct or function of this name, whatever variables hide it. Those are never called and
    /// are never types, so `let length = length(v)` does no harm.
    pub(super) fn find_item(&self, symbol: Symbol) -> Option<u32> {
        let position = self.symbols.as_slice()[symbol.0 as usize].item;
        let binding = self.bindings.get(position as usize)?;
        // Each overload of a function says for itself which file it is in.
        (matches!(binding.origin, Origin::Function) || self.sees(binding.file)).then_some(position)
    }

    #[inline(always)]
    pub(super) fn predefined(&mut self, symbol: Symbol) -> Predefined {
        if let Some(known) = self.facts(symbol).predefined {
            known
        } else {
            self.learn_predefined(symbol)
        }
    }

    fn learn_predefined(&mut self, symbol: Symbol) -> Predefined {
        let found = self.look_up_predefined(symbol);
        self.facts(symbol).predefined = Some(found);
        found
    }

    fn look_up_predefined(&mut self, symbol: Symbol) -> Predefined {
        in_c_family!(self => self.c_predefined(symbol));
        let module = &mut self.builder.module;
        match module.names.text(symbol) {
            "load" => Predefined::Load,
            "precise" => Predefined::Precise,
            name => match module.types.named(name) {
                Some(ty) => Predefined::Type(ty),
                None => Builtin::find(name).map_or(Predefined::Nothing, Predefined::Function),
            },
        }
    }

    /// A name used as a value.
    pub(super) fn name(&mut self, name: Name) -> Outcome<Operand> {
        let Some(position) = self.find(name.symbol) else { return self.builtin_name(name) };
        let constants_only = self.builder.constants_only;
        let binding = self.binding(position);
        binding.reads += 1;
        match binding.meaning {
            Meaning::Operand(operand)
                if !constants_only || matches!(binding.origin, Origin::Const | Origin::Global) =>
            {
                Ok(operand)
            }
            #[cfg(feature = "c-family")]
            Meaning::Special(special) => self.special(special, name),
            _ => Err(self.not_a_value(name, position)),
        }
    }

    fn not_a_value(&self, name: Name, position: u32) -> Failed {
        let (binding, text) = (&self.bindings[position as usize], self.text(name.symbol));
        let error = match binding.meaning {
            Meaning::Waiting => error!(
                DefinitionCycle,
                name.span, "`{text}` is needed before its own value is known"
            ),
            Meaning::Operand(_) => error!(NotConstant, name.span, "a constant is needed here")
                .label(&format!("`{text}` is {}", binding.origin.noun())),
            Meaning::UntypedOutput(_) => error!(
                MissingModifier,
                name.span, "the type of `{text}` is not known yet"
            )
            .help(
                "assign the whole output first, or end its declaration with a type, as in `: vec4`",
            ),
            Meaning::Type(_) | Meaning::Function(_) => error!(
                WrongKindOfName,
                name.span,
                "`{text}` is {}, not a value",
                binding.origin.noun()
            )
            .help(&format!("call it with arguments: `{text}(...)`")),
            _ => return REPORTED,
        };
        error.related(binding.name.span, "declared here").into()
    }
}
