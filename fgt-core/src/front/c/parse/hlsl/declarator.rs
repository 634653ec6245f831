//! What follows a declared name: brackets, a semantic, a register, a width and a value.

use super::Parser;
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::front::c::token::Kind;
use crate::sema::ast::Name;
use crate::sema::c::hlsl::ast::{Declarator, Register};

impl Parser<'_> {
    pub(super) fn initialized(&mut self, name: Name) -> Fallible<Declarator> {
        let mut declarator = self.annotated(name)?;
        // What effects say of a variable is for their runtime.
        if self.is(Kind::Less) {
            self.pass_between(Kind::Less, Kind::Greater)?;
        }
        if self.eat(Kind::Equal) && !self.eat_word("sampler_state") {
            declarator.value = Some(self.initializer()?);
        } else if self.is(Kind::OpenBrace) && self.look(2).is(Kind::Equal) {
            let first = self.peek().span;
            self.pass_between(Kind::OpenBrace, Kind::CloseBrace)?;
            let warning =
                error!(UnsupportedHlsl, self.since(first), "a sampler's state is ignored");
            self.report.add(warning.help("give it where the host makes the sampler").warning());
        }
        Ok(declarator)
    }

    /// The brackets, the semantic, the register and the offset after a name.
    pub(super) fn annotated(&mut self, name: Name) -> Fallible<Declarator> {
        let mut declarator =
            Declarator { dimensions: self.dimensions()?, ..Declarator::named(name) };
        while self.eat(Kind::Colon) {
            if !self.is(Kind::Name) {
                declarator.width = Some(self.conditional()?);
                continue;
            }
            let first = self.name("a semantic, `register` or `packoffset`")?;
            if !self.eat(Kind::OpenParen) {
                declarator.semantic = Some(first);
                continue;
            }
            // A payload's `read(...)` and `write(...)` are only promises.
            let is_promise = matches!(self.names.text(first.symbol), "read" | "write");
            let mut register = Register::default();
            while !self.eat(Kind::CloseParen) {
                let slot = self.name("a register, such as `t0`")?;
                let text = self.names.text(slot.symbol).to_ascii_lowercase();
                let (class, digits) =
                    text.split_at(text.find(|letter: char| letter.is_ascii_digit()).unwrap_or(0));
                match (class, digits.parse::<u32>()) {
                    _ if is_promise => {}
                    // A profile, as in `register(ps_5_0, t0)`.
                    _ if matches!(text.as_bytes(), [_, b's'] | [_, b's', b'_', ..]) => {}
                    ("space", Ok(space)) => register.space = space,
                    ("b" | "t" | "u" | "s", Ok(number)) => {
                        let index = self.register_index()?;
                        register.slot = class.chars().next().zip(Some(number.saturating_add(index)))
                    }
                    ("c", Ok(number @ ..0x10_0000)) => {
                        declarator.offset = Some(number * 16 + self.packed_component()? * 4)
                    }
                    _ => {
                        return Err(error!(
                            InvalidModifier,
                            slot.span, "`{text}` is not a register"
                        )
                        .note("a register is `b`, `t`, `u`, `s`, `c` or `space`, and a number"));
                    }
                }
                self.eat(Kind::Comma);
            }
            declarator.register = (self.names.text(first.symbol) == "register")
                .then_some(register)
                .or(declarator.register);
        }
        Ok(declarator)
    }

    /// The `[2]` of `register(t0[2])`, as a number.
    fn register_index(&mut self) -> Fallible<u32> {
        if !self.eat(Kind::OpenBracket) {
            return Ok(0);
        }
        let index = self.peek().text(self.names).parse().map_err(|_| self.expected("a number"))?;
        self.at += 1;
        self.expect(Kind::CloseBracket).map(|()| index)
    }

    /// The `.y` of `packoffset(c1.y)`, as a number.
    fn packed_component(&mut self) -> Fallible<u32> {
        if !self.eat(Kind::Dot) {
            return Ok(0);
        }
        let letters = ["x", "y", "z", "w", "r", "g", "b", "a"];
        let position = letters.iter().position(|letter| self.eat_word(letter));
        position.map(|at| at as u32 % 4).ok_or_else(|| self.expected("`x`, `y`, `z` or `w`"))
    }
}
