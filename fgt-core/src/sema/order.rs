//! Items may stand in any order, so they are checked in the order of their needs. Nothing here
//! recurses along a chain of items, which can be as long as the source.

use super::Checker;
use super::ast::{ExprKind, Item, ItemKind, Name, Program, TypeExpr, TypeExprKind};
use super::scope::{Meaning, NONE};
use crate::error;

/// An item with its binding and its file.
#[derive(Clone, Copy)]
pub struct Waiting<'a> {
    pub item: &'a Item,
    pub binding: u32,
    pub file: usize,
}

/// For each file, a bit for each file that it imports, directly or not.
pub fn visible_files(program: &Program) -> Vec<Vec<u64>> {
    let mut visible: Vec<Vec<u64>> = Vec::with_capacity(program.files.len());
    for file in &program.files {
        let mut bits = vec![0; program.files.len().div_ceil(64)];
        for &import in &file.imports {
            bits[import / 64] |= 1 << (import % 64);
            for (word, imported) in bits.iter_mut().zip(&visible[import]) {
                *word |= imported;
            }
        }
        visible.push(bits);
    }
    visible
}

/// An item whose needs are being met.
struct Visit {
    item: usize,
    /// The names that it uses and that have yet to be looked at.
    needs: Vec<Name>,
}

impl<'a> Checker<'a> {
    /// Checks structs, constants and declarations, each after those that it names. Their bindings
    /// are among those from `scope` on.
    pub(super) fn check_in_order(&mut self, items: &[Waiting<'a>], scope: usize) {
        let mut item_of = vec![NONE; self.bindings.len() - scope];
        for (position, waiting) in items.iter().enumerate() {
            if waiting.binding != NONE {
                item_of[waiting.binding as usize - scope] = position as u32;
            }
        }
        let mut started = vec![false; items.len()];
        let mut path: Vec<Visit> = Vec::new();
        for first in 0..items.len() {
            let mut next = (!started[first]).then_some(first);
            loop {
                if let Some(item) = next.take() {
                    started[item] = true;
                    self.file = items[item].file;
                    path.push(Visit { item, needs: self.needs(items[item].item) });
                }
                let Some(visit) = path.last_mut() else { break };
                let waiting = items[visit.item];
                self.file = waiting.file;
                let Some(name) = visit.needs.pop() else {
                    path.pop();
                    self.item(waiting);
                    continue;
                };
                let Some(binding) =
                    self.find(name.symbol).filter(|&binding| binding as usize >= scope)
                else {
                    continue;
                };
                let needed = item_of[binding as usize - scope] as usize;
                if needed == NONE as usize
                    || !matches!(self.binding(binding).meaning, Meaning::Waiting)
                {
                    continue;
                }
                if started[needed] {
                    self.report_cycle(name, needed, &path, items);
                    self.binding(binding).meaning = Meaning::Poisoned;
                } else {
                    next = Some(needed);
                }
            }
        }
    }

    fn needs(&mut self, item: &Item) -> Vec<Name> {
        let mut needs = Vec::new();
        let define = self.program.defines.get(self.facts(item.name.symbol).define as usize);
        for range in [&item.exprs, define.map_or(&(0..0), |define| &define.exprs)] {
            for expr in &self.exprs[range.start as usize..range.end as usize] {
                if let ExprKind::Name(name) | ExprKind::Call(name, _) = expr.kind {
                    // A constant may be named after the built-in function that gives its value.
                    if matches!(expr.kind, ExprKind::Name(_))
                        || self.find_item(name.symbol).is_some()
                    {
                        needs.push(name);
                    }
                }
            }
        }
        match &item.kind {
            ItemKind::Struct(fields) => {
                fields.iter().for_each(|field| self.type_needs(&field.ty, &mut needs))
            }
            ItemKind::Declaration(declaration) => {
                declaration.ty.iter().for_each(|ty| self.type_needs(ty, &mut needs))
            }
            ItemKind::Function(_) => {}
        }
        needs
    }

    fn type_needs(&self, ty: &TypeExpr, needs: &mut Vec<Name>) {
        match &ty.kind {
            &TypeExprKind::Named(symbol) if self.find_item(symbol).is_some() => {
                needs.push(Name { symbol, span: ty.span })
            }
            TypeExprKind::Named(_) => {}
            // A struct can be pointed to before it is complete.
            TypeExprKind::Pointer(pointee, _) if matches!(pointee.kind, TypeExprKind::Named(_)) => {
            }
            TypeExprKind::Array(inner, _) | TypeExprKind::Pointer(inner, _) => {
                self.type_needs(inner, needs)
            }
        }
    }

    fn report_cycle(&mut self, name: Name, first: usize, path: &[Visit], items: &[Waiting]) {
        let text = self.text(name.symbol);
        let mut error =
            error!(DefinitionCycle, name.span, "`{text}` is defined in terms of itself")
                .label("used here");
        for visit in path.iter().rev().take(4).take_while(|visit| visit.item != first) {
            error = error.related(items[visit.item].item.name.span, "which needs this");
        }
        error = error.related(items[first].item.name.span, "declared here");
        if let ItemKind::Struct(_) = items[first].item.kind {
            error = error.help(&format!(
                "a struct can hold the address of its own kind, as a `Ptr<{text}>`"
            ));
        }
        self.report.add(error);
    }
}
