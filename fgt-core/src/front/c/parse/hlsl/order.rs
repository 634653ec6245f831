//! Whether a matrix is `row_major`: by a word, a `typedef` or a pragma. That is no part of its type.

use super::{Parser, TYPE};
use crate::base::hash::NumberMap;
use crate::base::intern::Symbol;
use crate::error;
use crate::front::c::token::Kind;
use crate::sema::ast::Name;
use crate::sema::c::hlsl::ast::word::{COLUMN_MAJOR, ROW_MAJOR, TYPEDEF};

const ORDERS: u32 = ROW_MAJOR | COLUMN_MAJOR;

#[derive(Default)]
pub struct Orders {
    /// From which token on `#pragma pack_matrix` says `row_major`, or does not.
    pragmas: Vec<(usize, bool)>,
    /// The words of the last `typedef` of each `name` and `owner::name`.
    aliases: NumberMap,
    /// Whether any of those has an order.
    has_aliases: bool,
    /// The namespace or the struct that is being read.
    pub owner: Option<Symbol>,
}

impl Orders {
    pub fn new(pragmas: Vec<(usize, bool)>) -> Orders {
        Orders { pragmas, ..Orders::default() }
    }
}

impl Parser<'_> {
    /// Makes a name that of a type, which is declared with these `words`.
    pub(super) fn name_type(&mut self, name: Name, words: u32) {
        self.give_role(name.symbol, TYPE);
        self.hlsl.orders.has_aliases |= words & ORDERS != 0;
        let qualified = self.hlsl.orders.owner.map(|owner| self.qualified(owner, name.symbol));
        let aliases = &mut self.hlsl.orders.aliases;
        for symbol in [name.symbol, qualified.unwrap_or(name.symbol)] {
            *aliases.entry(symbol.0) = Some(words & ORDERS);
        }
    }

    fn qualified(&mut self, owner: Symbol, name: Symbol) -> Symbol {
        self.names.intern(&format!("{}::{}", self.names.text(owner), self.names.text(name)))
    }

    /// The order that a `typedef` has given the path that starts `ahead`, or 0.
    fn order_of_alias(&mut self, ahead: usize) -> u32 {
        if !self.hlsl.orders.has_aliases {
            return 0;
        }
        let end = self.past_path(ahead).0;
        if end == ahead || !self.look(end - 1).is(Kind::Name) {
            return 0;
        }
        let (name, is_qualified) =
            (self.look(end - 1).symbol, end >= ahead + 3 && self.look(end - 3).is(Kind::Name));
        let owner =
            if is_qualified { Some(self.look(end - 3).symbol) } else { self.hlsl.orders.owner };
        let qualified = owner.map_or(name, |owner| self.qualified(owner, name));
        let aliases = &mut self.hlsl.orders.aliases;
        let own = *aliases.entry(qualified.0);
        own.or(*aliases.entry(name.0)).unwrap_or(0)
    }

    /// The word for the order of the type that comes next, after these `words`.
    pub(super) fn matrix_order(&mut self, words: u32) -> u32 {
        // As in DXC, a matrix in angle brackets is column-major, whatever is said of it.
        if self.look(1).is(Kind::Less) && self.peek().text(self.names).ends_with("StructuredBuffer")
        {
            if (self.role(2).1 | self.order_of_alias(2)) & ROW_MAJOR != 0 {
                let warning = error!(
                    InvalidModifier,
                    self.look(2).span,
                    "`row_major` has no effect here, as in DXC"
                );
                self.report.add(warning.help("make the matrix a field of a struct").warning());
            }
            return 0;
        }
        if words & ORDERS != 0 {
            return 0;
        }
        let pragmas = &self.hlsl.orders.pragmas;
        let before = pragmas.partition_point(|pragma| pragma.0 <= self.at);
        let by_pragma = before > 0 && pragmas[before - 1].1 && words & TYPEDEF == 0;
        match self.order_of_alias(0) {
            0 if by_pragma => ROW_MAJOR,
            order => order,
        }
    }
}
