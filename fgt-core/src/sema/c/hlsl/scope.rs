//! Names outside functions: namespaces, structs, enums and the parameters of templates.

use super::ast::{HlslExpr, Segment};
use super::selection::Selection;
use super::{Term, unsupported};
use crate::base::hash::mix;
use crate::base::intern::Symbol;
use crate::base::spelling::nearest;
use crate::error;
use crate::sema::ast::{ExprId, ExprKind, Name};
use crate::sema::c::ast::CExpr;
use crate::sema::scope::{Meaning, Origin};
use crate::sema::{Checker, Failed, Operand, Outcome, REPORTED, fail};
use crate::types::Type;

pub struct Scope {
    pub parent: Option<u32>,
    /// The namespaces that `using` has opened here.
    pub opened: Vec<u32>,
    /// The struct or enum that it belongs to.
    pub ty: Option<Type>,
    /// Whether code inside sees names that are declared after it, as in a struct or a template.
    pub sees_all: bool,
}

pub struct Definition {
    scope: u32,
    name: Name,
    /// The `Checker::file` of its item.
    position: usize,
    pub(super) term: Term,
}

/// What `enter_scope` replaced.
pub struct Outer(u32, usize, bool, bool, Option<crate::ir::Lvalue>);

fn key(scope: u32, symbol: Symbol) -> u64 {
    mix(mix(11, scope as u64), symbol.0 as u64)
}

impl Checker<'_> {
    pub(super) fn add_scope(&mut self, parent: Option<u32>, sees_all: bool) -> u32 {
        let sees_all =
            sees_all || parent.is_some_and(|parent| self.hlsl.scopes[parent as usize].sees_all);
        self.hlsl.scopes.push(Scope { parent, opened: Vec::new(), ty: None, sees_all });
        self.hlsl.scopes.len() as u32 - 1
    }

    /// Goes on as if in `scope` and outside any function, until `return_to`.
    pub(super) fn enter_scope(&mut self, scope: u32) -> Outer {
        let state = &mut self.hlsl;
        let outer = Outer(
            state.scope,
            state.first_local,
            state.is_local,
            self.builder.constants_only,
            state.this.take(),
        );
        (state.scope, state.first_local, state.is_local) = (scope, self.bindings.len(), false);
        outer
    }

    pub(super) fn return_to(&mut self, outer: Outer) {
        let state = &mut self.hlsl;
        Outer(
            state.scope,
            state.first_local,
            state.is_local,
            self.builder.constants_only,
            state.this,
        ) = outer;
    }

    pub(super) fn definition(&self, scope: u32, symbol: Symbol) -> Option<usize> {
        let list = self.hlsl.definitions.as_slice();
        let is_it = |at: u32| {
            list[at as usize].scope == scope && list[at as usize].name.symbol.0 == symbol.0
        };
        Some(self.hlsl.definition_index.find(key(scope, symbol), is_it)? as usize)
    }

    /// Gives a name its meaning, in the innermost block or else in the current scope.
    pub(super) fn define_name(&mut self, name: Name, term: Term, origin: Origin) -> Outcome<()> {
        if self.hlsl.is_local {
            let meaning = match term {
                Term::Value(value) => Meaning::Operand(Operand::Value(value)),
                Term::Place(place) => Meaning::Operand(Operand::Place(place)),
                _ => {
                    self.hlsl.locals.push(term);
                    Meaning::Special(self.hlsl.locals.len() as u32 - 1)
                }
            };
            return self.bind_unique(name, meaning, origin, self.body.scope).map(drop);
        }
        let scope = self.hlsl.scope;
        if let Some(first) = self.definition(scope, name.symbol) {
            let first = &mut self.hlsl.definitions[first];
            // A variable may have the name of its struct, and a struct gets its body.
            if let (Term::Type(_), Origin::Global) | (Term::Announced(_), Origin::Struct) =
                (first.term, origin)
            {
                first.term = term;
                return Ok(());
            }
            let first = first.name;
            return Err(self.declared_twice(name, first));
        }
        self.hlsl
            .definition_index
            .insert(key(scope, name.symbol), self.hlsl.definitions.len() as u32);
        self.hlsl.definitions.push(Definition { scope, name, position: self.file, term });
        Ok(())
    }

    /// Makes the name of a struct known before its body, so that it can be pointed to.
    pub(super) fn announce(&mut self, name: Name) -> Outcome<()> {
        if self.hlsl.is_local || self.declared(name.symbol).is_some() {
            return Ok(());
        }
        self.define_name(name, Term::Announced(self.hlsl.definitions.len() as u32), Origin::Struct)
    }

    /// Whether what the item at `position` declares can be named here.
    pub(super) fn has_seen(&self, position: usize) -> bool {
        position <= self.file || self.hlsl.scopes[self.hlsl.scope as usize].sees_all
    }

    /// What a name means in this very scope, or in one that it has opened.
    pub(super) fn member_named(&self, scope: u32, symbol: Symbol) -> Option<Term> {
        let (mut found, mut opened) = (
            self.definition(scope, symbol),
            self.hlsl.scopes.as_slice()[scope as usize].opened.as_slice(),
        );
        while let (None, [other, rest @ ..]) = (found, opened) {
            (found, opened) = (self.definition(*other, symbol), rest);
        }
        let definition = &self.hlsl.definitions.as_slice()[found?];
        self.has_seen(definition.position).then(|| match definition.term {
            // An alias of it follows it to its body.
            Term::Announced(at) => self.hlsl.definitions[at as usize].term,
            term => term,
        })
    }

    /// What the program has declared a name to mean, apart from fields.
    pub(super) fn declared(&self, symbol: Symbol) -> Option<Term> {
        self.local_named(symbol).or_else(|| self.outer_named(symbol))
    }

    fn local_named(&self, symbol: Symbol) -> Option<Term> {
        let position = self.symbols.as_slice().get(symbol.0 as usize)?.binding as usize;
        if position >= self.bindings.len() || position < self.hlsl.first_local {
            return None;
        }
        Some(match self.bindings.as_slice()[position].meaning {
            Meaning::Operand(Operand::Value(value)) => Term::Value(value),
            Meaning::Operand(Operand::Place(place)) => Term::Place(place),
            Meaning::Special(at) => self.hlsl.locals[at as usize],
            _ => Term::Poisoned,
        })
    }

    pub(super) fn outer_named(&self, symbol: Symbol) -> Option<Term> {
        let mut scope = self.hlsl.scope;
        loop {
            if let Some(term) = self.member_named(scope, symbol) {
                return Some(term);
            }
            scope = self.hlsl.scopes.as_slice()[scope as usize].parent?;
        }
    }

    /// A name as an expression.
    pub(super) fn named_term(&mut self, name: Name) -> Outcome<Term> {
        let local = self.local_named(name.symbol);
        if let (None, Some(this)) = (local, self.hlsl.this) {
            if self.text(name.symbol) == "this" {
                return Ok(Term::Place(this));
            }
            if self.declares_field(this.ty, name) {
                return self.named_field(Term::Place(this), name, name.span);
            }
        }
        match if local.is_some() { local } else { self.outer_named(name.symbol) } {
            Some(term) => self.used(term, name),
            None => self.predeclared(name, &[]),
        }
    }

    /// What a name stands for where it is used.
    pub(super) fn used(&mut self, term: Term, name: Name) -> Outcome<Term> {
        let (block, member) = match (term, &self.hlsl.loose_block) {
            (Term::Poisoned, _) => return Err(REPORTED),
            (Term::Member(block, member), _) => (block, member),
            (Term::Selection(at), _) => {
                let Selection { whole, part, ty } = self.hlsl.selections[at as usize].clone();
                let whole = self.used(whole, name)?;
                return Ok(self.selection(whole, part, ty));
            }
            (Term::Loose(_), _) if self.builder.constants_only => {
                return fail(crate::ir::builder::not_constant(name.span));
            }
            (Term::Loose(position), Some((block, members))) => (*block, members[position as usize]),
            (Term::Loose(_), None) if self.report.errors > 0 => return Err(REPORTED),
            (Term::Loose(_), None) => {
                return fail(
                    unsupported("a loose uniform in an array that has no length", name.span)
                        .help("give the array its length"),
                );
            }
            _ => return Ok(term),
        };
        Ok(Term::Place(self.builder.field(block, member, name.span)?))
    }

    /// A name that the program does not declare.
    fn predeclared(&mut self, name: Name, arguments: &[Term]) -> Outcome<Term> {
        if let Some(ty) = self.builtin_type(name, arguments)? {
            return Ok(Term::Type(ty));
        }
        match self.text(name.symbol) {
            text @ ("ResourceDescriptorHeap" | "SamplerDescriptorHeap") => {
                fail(error!(InvalidType, name.span, "`{text}` can only be indexed"))
            }
            text @ ("FeedbackTexture2D"
            | "FeedbackTexture2DArray"
            | "string"
            | "auto"
            | "decltype"
            | "sampler1D"
            | "sampler2D"
            | "sampler3D"
            | "samplerCUBE"
            | "dx") => fail(unsupported(&format!("`{text}`"), name.span)),
            text if super::types::is_node_type(text) => {
                fail(unsupported(&format!("`{text}`, like all of work graphs,"), name.span))
            }
            text if let Some(value) = super::ray::constant(text) => {
                Ok(Term::Value(self.builder.u32(value)))
            }
            _ => Err(self.undeclared(name, &[])),
        }
    }

    /// `others` are more names to suggest.
    pub(super) fn undeclared(&self, name: Name, others: &[&str]) -> Failed {
        let text = self.text(name.symbol);
        let error = error!(UnknownName, name.span, "cannot find `{text}`")
            .label("not declared before this");
        let locals = self.bindings.iter().rev().map(|binding| binding.name);
        let outer = self.hlsl.definitions.iter().map(|definition| definition.name);
        let declared = locals
            .chain(outer)
            .take(if self.report.is_full() { 0 } else { 2000 })
            .map(|name| self.text(name.symbol));
        let types = [
            "float",
            "float2",
            "float3",
            "float4",
            "float4x4",
            "uint",
            "Texture2D",
            "SamplerState",
        ];
        match nearest(
            text,
            &mut declared.chain(types).chain(others.iter().copied()).filter(|&other| other != text),
        ) {
            Some(meant) => error.suggest("a similar name exists", name.span, meant).into(),
            None => error.into(),
        }
    }

    /// The scope that `term::` looks in.
    pub(super) fn scope_of(&self, term: Term, name: Name) -> Outcome<u32> {
        match term {
            Term::Scope(scope) => Ok(scope),
            Term::Type(ty)
                if let Some(scope) = self.description(ty).and_then(|described| described.scope) =>
            {
                Ok(scope)
            }
            _ => fail(error!(
                WrongKindOfName,
                name.span,
                "`{}` is not a namespace, a struct or an enum",
                self.text(name.symbol)
            )),
        }
    }

    /// What `A::B::c` is declared as, without using it.
    pub(super) fn declared_by_path(&mut self, path: ExprId) -> Outcome<Term> {
        let ExprKind::C(CExpr::Hlsl(HlslExpr::Path(segments, is_rooted))) = &self.expr(path).kind
        else {
            return self.term(path);
        };
        let (last, owners) = segments.split_last().ok_or(REPORTED)?;
        let scope = match owners.last() {
            Some(owner) => self
                .path_term(owners, *is_rooted)
                .and_then(|term| self.scope_of(term, owner.name))?,
            None => 0,
        };
        self.member_named(scope, last.name.symbol).ok_or_else(|| self.undeclared(last.name, &[]))
    }

    /// `A::B<int>::c`. The template arguments of a function are left to its call.
    pub(super) fn path_term(&mut self, segments: &[Segment], is_rooted: bool) -> Outcome<Term> {
        let (mut scope, mut term) = (is_rooted.then_some(0), Term::Void);
        for (position, Segment { name, arguments }) in segments.iter().enumerate() {
            if position > 0 {
                scope = Some(self.scope_of(term, segments[position - 1].name)?);
            }
            let found = match scope {
                Some(scope) => self.member_named(scope, name.symbol),
                None => self.declared(name.symbol),
            };
            if let (None, "vk", Some(next)) = (found, self.text(name.symbol), segments.get(1)) {
                const SCOPES: [&str; 6] =
                    ["CrossDevice", "Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily"];
                let text = self.text(next.name.symbol);
                if let ("BufferPointer", Some([pointee] | [pointee, _])) =
                    (text, next.arguments.as_deref())
                {
                    let term = self.term(*pointee)?;
                    return self.pointer_to(term, self.span(*pointee)).map(Term::Type);
                }
                return match SCOPES
                    .iter()
                    .position(|&scope| text.strip_suffix("Scope") == Some(scope))
                {
                    Some(number) => Ok(Term::Value(self.builder.u32(number as u32))),
                    None => fail(unsupported(&format!("`vk::{text}`"), next.name.span)),
                };
            }
            let written = arguments.as_deref().unwrap_or(&[]);
            term = match found {
                Some(Term::Template(template)) => self.instantiate(template, written, name.span)?,
                // Inside a template its name is the instance, unless arguments follow.
                Some(Term::Type(ty))
                    if arguments.is_some()
                        && let Some(template) =
                            self.description(ty).and_then(|described| described.template) =>
                {
                    self.instantiate(template, written, name.span)?
                }
                Some(term) => self.used(term, *name)?,
                None if position == 0 => {
                    let arguments = self.template_arguments(written)?;
                    self.predeclared(*name, &arguments)?
                }
                None => return Err(self.undeclared(*name, &[])),
            };
        }
        Ok(term)
    }
}
