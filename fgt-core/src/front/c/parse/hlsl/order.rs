//! Whether a matrix is `row_major`: by a word, a `typedef` or a pragma. That is no part of its type.

use super::{Parser, TYPE};
use crate::base::hash::NumberMap;
use crate::base::intern::Symbol;

use crate::front::c::token::Kind;
use crate::sema::ast::Name;
use crate::sema::c::hlsl::ast::word::{COLUMN_MAJOR, ROW_MAJOR};

const ORDERS: u32 = ROW_MAJOR | COLUMN_MAJOR;

#[derive(Default)]
pub struct Orders {
    /// From which token on `#pragma pack_matrix` says `row_major`, or does not.
    pragmas: Vec<(usize, bool)>,
    /// The words of the last `typedef` of each `name`, `owner::name` and `::name`.
    aliases: NumberMap,
    /// Whether any of those has an order.
    has_aliases: bool,
    /// The namespaces and structs that are being read, from the outside in.
    pub owners: Vec<Symbol>,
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
        let owner = self.hlsl.orders.owners.last().copied();
        let qualified = if owner.is_some() || self.depth == 0 {
            self.qualified(owner, name.symbol)
        } else {
            name.symbol
        };
        let aliases = &mut self.hlsl.orders.aliases;
        for symbol in [name.symbol, qualified] {
            *aliases.entry(symbol.0) = Some(words & ORDERS);
        }
    }

    fn qualified(&mut self, owner: Option<Symbol>, name: Symbol) -> Symbol {
        let owner = owner.map_or("", |owner| self.names.text(owner));
        self.names.intern(&format!("{owner}::{}", self.names.text(name)))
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
        let name = self.look(end - 1).symbol;
        if self.hlsl.orders.aliases.entry(name.0).is_none() {
            return 0;
        }
        let mut owners = match end - ahead {
            1 => self.hlsl.orders.owners.clone(),
            2 => Vec::new(),
            _ => vec![self.look(end - 3).symbol],
        };
        loop {
            let owner = owners.pop();
            let qualified = self.qualified(owner, name);
            let aliases = &mut self.hlsl.orders.aliases;
            match (*aliases.entry(qualified.0), owner) {
                (Some(order), _) => return order,
                (None, None) => return aliases.entry(name.0).unwrap_or(0),
                (None, Some(_)) => {}
            }
        }
    }

    /// The word for the order of the type that comes next, after these `words`. That of a structured buffer is its element's.
    pub(super) fn matrix_order(&mut self, mut words: u32) -> u32 {
        let mut ahead = 0;
        if self.look(1).is(Kind::Less) && self.peek().text(self.names).ends_with("StructuredBuffer")
        {
            ahead = 2;
            while self.role(ahead).1 != 0 && self.look(ahead + 1).is(Kind::Name) {
                words |= self.role(ahead).1;
                ahead += 1;
            }
        }
        if words & ORDERS != 0 {
            return words & ORDERS;
        }
        let (order, pragmas) = (self.order_of_alias(ahead), &self.hlsl.orders.pragmas);
        match (order, &pragmas[..pragmas.partition_point(|pragma| pragma.0 <= self.at)]) {
            (0, [.., (_, true)]) => ROW_MAJOR,
            (0, [.., (_, false)]) => COLUMN_MAJOR,
            _ => order,
        }
    }
}
