//! Places in memory. Users of the builder see logical types only: wrapper blocks, layouts and
//! stored booleans are dealt with here.

use super::{Builder, Rvalue, Scope};
use crate::base::diagnostic::{Diagnostic, Fallible};
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::{ConstId, Flags, Op, Swizzle, Value};
use crate::types::{Length, Number, Role, Space, Type, TypeKind};

/// A place that can be read or written: a variable, or a part of one. A global's is good anywhere,
/// and any other until the block that it was made in ends.
#[derive(Clone, Copy)]
pub struct Lvalue {
    /// With `wrapped`, it points to a wrapper block whose member is the place.
    pub(super) pointer: Rvalue,
    wrapped: bool,
    /// What memory holds there, which may be laid out; for a swizzle, the whole vector.
    stored: Type,
    pub(crate) ty: Type,
    pub(crate) swizzle: Option<Swizzle>,
    /// The variable or dereference that it is part of.
    pub(crate) root: Value,
    pub(crate) space: Space,
    pub(crate) readable: bool,
    pub(crate) writable: bool,
}

impl Lvalue {
    /// The type of the values that it holds.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// Whether it is all of a local variable, so that a callee can be given its pointer.
    pub(super) fn is_whole_local(self) -> bool {
        self.space == Space::Function && self.pointer.value == self.root && self.swizzle.is_none()
    }

    pub(super) fn scope(self) -> Scope {
        self.pointer.scope
    }
}

impl Builder {
    /// A local variable that starts as `value`.
    pub fn local(&mut self, value: Rvalue, at: Span) -> Fallible<Lvalue> {
        self.check_scope(value.scope, at)?;
        let place = self.variable(self.data_type(value.ty, "a variable", at)?, at)?;
        self.perform(Op::Store, Type::VOID, &[place.pointer, value], at)?;
        Ok(place)
    }

    /// A local variable of type `rayQuery`.
    pub fn ray_query(&mut self, at: Span) -> Fallible<Lvalue> {
        let ty = self.module.types.opaque(TypeKind::RayQuery);
        self.variable(ty, at)
    }

    /// Names a local variable for debuggers.
    pub fn name_local(&mut self, local: Lvalue, name: &str) -> Fallible<()> {
        self.check_scope(local.scope(), Span::NONE)?;
        let name = self.module.names.intern(name);
        self.name_value(local.root, name);
        Ok(())
    }

    /// A local variable that the caller will fill.
    pub(crate) fn variable(&mut self, ty: Type, at: Span) -> Fallible<Lvalue> {
        self.check_in_function(at)?;
        let pointer = ty.pointer(Space::Function);
        let id = self.function.add_inst(Op::Variable, pointer, &[], at);
        if self.cursor.reachable {
            self.function.locals.push(id);
        }
        Ok(self.place(self.rvalue(Value::Inst(id), pointer), Flags::NONE))
    }

    /// As `variable`, but good until its function ends.
    #[cfg(feature = "c-family")]
    pub(crate) fn function_variable(&mut self, ty: Type, at: Span) -> Fallible<Lvalue> {
        let cursor = self.cursor;
        (self.cursor.block, self.cursor.reachable) = (self.body_block, true);
        let variable = self.data_type(ty, "a variable", at).and_then(|ty| self.variable(ty, at));
        self.cursor = cursor;
        variable
    }

    /// The place that a pointer to a whole variable or block stands for.
    pub(super) fn place(&self, pointer: Rvalue, flags: Flags) -> Lvalue {
        let space = pointer.ty.space().unwrap_or(Space::Function);
        let (stored, wrapped) = self.unwrapped(pointer.ty.pointee());
        Lvalue {
            pointer,
            wrapped,
            stored,
            ty: self.module.types.logical(stored),
            swizzle: None,
            root: pointer.value,
            space,
            // An image's flags are about its texels, not its handle.
            readable: !flags.has(Flags::WRITEONLY) || matches!(space, Space::Handle),
            writable: !flags.has(Flags::READONLY) && !space.is_read_only(),
        }
    }

    #[inline(always)]
    fn unwrapped(&self, ty: Type) -> (Type, bool) {
        match self.module.types.kind(ty) {
            TypeKind::Struct(block) if matches!(block.role, Role::Wrapper) => {
                (block.members[0].ty, true)
            }
            _ => (ty, false),
        }
    }

    /// The pointer to a place; for a swizzle, to its whole vector.
    #[inline(always)]
    pub(crate) fn pointer(&mut self, place: &Lvalue, at: Span) -> Fallible<Rvalue> {
        if !place.wrapped {
            return Ok(place.pointer);
        }
        let first = self.u32(0);
        self.perform(Op::Access, place.stored.pointer(place.space), &[place.pointer, first], at)
    }

    /// A place behind a buffer address, whose type is then no longer `readonly`.
    #[cfg(feature = "c-family")]
    pub(crate) fn make_writable(&mut self, mut place: Lvalue) -> Lvalue {
        let function = &self.function;
        if let Value::Inst(root) = function.root(place.pointer.value)
            && let address = self.module.type_of(function, function.operand(function.inst(root), 0))
            && let Some(address) = self.module.types.address_mut(address)
        {
            (address.read_only, place.writable) = (false, true);
        }
        place
    }

    /// What a buffer address points to: a run-time array, or a struct that ends in one.
    pub fn dereference(&mut self, address: Rvalue, at: Span) -> Fallible<Lvalue> {
        self.check_scope(address.scope, at)?;
        let &TypeKind::Address(target) = self.module.types.kind(address.ty) else {
            return Err(super::mismatch("a `Ptr`", &self.quote(address.ty), at));
        };
        if target.block == Type::VOID {
            return Err(super::misuse("this address type has no pointee yet", at));
        }
        let pointer =
            self.perform(Op::Dereference, target.block.pointer(Space::Physical), &[address], at)?;
        Ok(self.place(pointer, if target.read_only { Flags::READONLY } else { Flags::NONE }))
    }

    /// The field of a struct at this position.
    pub fn field(&mut self, place: Lvalue, position: u32, at: Span) -> Fallible<Lvalue> {
        self.check_scope(place.scope(), at)?;
        let TypeKind::Struct(_) = self.module.types.kind(place.stored) else {
            return Err(super::mismatch("a struct", &self.quote(place.ty), at));
        };
        let index = self.u32(position);
        self.access(&place, position, index, at)
    }

    /// `place[index]`, for a vector, a matrix, an array or an array of descriptors.
    pub fn element(&mut self, place: Lvalue, mut index: Rvalue, at: Span) -> Fallible<Lvalue> {
        self.check_scope(place.scope(), at)?;
        let known = self.check_index(place.ty, index, at)?;
        if let Some(array) = self.implicit_array(&place) {
            self.reserve_implicit(array, known, at)?;
        }
        if let Some(swizzle) = place.swizzle {
            let components = swizzle.map(|component| self.module.constants.u32(component as u32));
            let ty = Type::U32.with_rows(4);
            let components = self.module.constants.composite(ty, &components);
            index = self.index(self.rvalue(Value::Const(components), ty), index, at)?;
        } else if let Some(position) = known {
            index = self.u32(position);
        }
        self.access(&place, 0, index, at)
    }

    /// Components of a vector by number, as in `place.zx`. It can be written if none repeats.
    pub fn components(&mut self, place: Lvalue, components: &[u8], at: Span) -> Fallible<Lvalue> {
        self.check_scope(place.scope(), at)?;
        let mut swizzle = self.check_swizzle(place.ty, components, at)?;
        if let Some(outer) = place.swizzle {
            for component in &mut swizzle[..components.len()] {
                *component = outer[*component as usize];
            }
        }
        match components.len() as u32 {
            1 if place.ty.is_scalar() => Ok(place),
            _ if place.ty.is_scalar() => {
                Err(super::mismatch("a vector", &self.quote(place.ty), at))
            }
            1 => {
                let index = self.u32(swizzle[0] as u32);
                self.access(&place, 0, index, at)
            }
            count => Ok(Lvalue { ty: place.ty.with_rows(count), swizzle: Some(swizzle), ..place }),
        }
    }

    /// `position` says which part's type the result has.
    pub(crate) fn access(
        &mut self,
        place: &Lvalue,
        position: u32,
        index: Rvalue,
        at: Span,
    ) -> Fallible<Lvalue> {
        let Some(part) = self.module.types.part(place.stored, position) else {
            return Err(self.bad_index(place.ty, position as i128, at));
        };
        let base = self.pointer(place, at)?;
        let pointer = self.perform(Op::Access, part.pointer(place.space), &[base, index], at)?;
        let (stored, wrapped) = self.unwrapped(part);
        Ok(Lvalue {
            pointer,
            wrapped,
            stored,
            ty: self.module.types.logical(stored),
            swizzle: None,
            ..*place
        })
    }

    /// The value that a place holds now.
    pub fn load(&mut self, place: Lvalue, at: Span) -> Fallible<Rvalue> {
        self.check_scope(place.scope(), at)?;
        if !place.readable {
            return Err(self
                .declared_at(error!(NotReadable, at, "cannot read a `writeonly` buffer"), &place));
        }
        if !place.ty.is_numeric() {
            self.check_whole(&place, at)?;
        }
        let pointer = self.pointer(&place, at)?;
        let value = self.perform(Op::Load, place.stored, &[pointer], at)?;
        let value = self.retype(value, self.module.types.logical(place.stored), at)?;
        match place.swizzle {
            Some(swizzle) => self.perform(Op::Shuffle(swizzle), place.ty, &[value, value], at),
            None => Ok(value),
        }
    }

    /// `place = value`
    pub fn store(&mut self, place: Lvalue, value: Rvalue, at: Span) -> Fallible<()> {
        self.check_writable(&place, at)?;
        self.expect(value, place.ty, at)?;
        if let Some(swizzle) = place.swizzle {
            return self.store_components(place, swizzle, value, at);
        }
        if !place.ty.is_numeric() {
            self.check_whole(&place, at)?;
        }
        let (pointer, value) = (self.pointer(&place, at)?, self.retype(value, place.stored, at)?);
        self.perform(Op::Store, Type::VOID, &[pointer, value], at)?;
        Ok(())
    }

    fn store_components(
        &mut self,
        place: Lvalue,
        swizzle: Swizzle,
        value: Rvalue,
        at: Span,
    ) -> Fallible<()> {
        let whole = Lvalue { ty: self.module.types.logical(place.stored), swizzle: None, ..place };
        if let Space::Function | Space::Private = place.space {
            let mut merged = [0; 4];
            for row in 0..whole.ty.rows() as u8 {
                let source =
                    swizzle[..value.ty.rows() as usize].iter().position(|&target| target == row);
                merged[row as usize] =
                    source.map_or(row, |source| whole.ty.rows() as u8 + source as u8);
            }
            let old = self.load(whole, at)?;
            let new = self.perform(Op::Shuffle(merged), whole.ty, &[old, value], at)?;
            return self.store(whole, new, at);
        }
        // Other invocations may be writing the other components.
        for position in 0..value.ty.rows() {
            let target = self.components(whole, &[swizzle[position as usize]], at)?;
            let component = self.extract(value, position, at)?;
            self.store(target, component, at)?;
        }
        Ok(())
    }

    /// The number of elements of an array, as a `u32`.
    pub fn length(&mut self, place: Lvalue, at: Span) -> Fallible<Rvalue> {
        self.check_scope(place.scope(), at)?;
        let Some(array) = self.module.types.as_array(place.stored) else {
            return Err(super::mismatch("an array", &self.quote(place.ty), at));
        };
        if let Some(implicit) = self.implicit_array(&place) {
            self.reserve_implicit(implicit, None, at)?;
            return Ok(self.u32(implicit.1));
        }
        let is_per_vertex = place.pointer.value == place.root
            && matches!(place.space, Space::Input | Space::Output);
        match array.length {
            Length::Fixed(count) => Ok(self.filled(Type::U32, Number::Int(count as i128))),
            Length::Specialized(id) => Ok(self.rvalue(Value::Const(ConstId(id)), Type::U32)),
            Length::Runtime
                if is_per_vertex || place.space == Space::Storage && array.stride.is_some() =>
            {
                let pointer = self.pointer(&place, at)?;
                self.perform(Op::ArrayLength, Type::U32, &[pointer], at)
            }
            Length::Runtime => {
                Err(error!(InvalidType, at, "the shader cannot know the length of this array")
                    .help("pass the length in from the host"))
            }
        }
    }

    /// Between a logical type and its laid-out twin.
    #[inline(always)]
    fn retype(&mut self, value: Rvalue, ty: Type, at: Span) -> Fallible<Rvalue> {
        if value.ty.0 == ty.0 {
            return Ok(value);
        }
        self.perform(if ty.is_numeric() { Op::Convert } else { Op::Relayout }, ty, &[value], at)
    }

    /// Checks that an array, struct or opaque place can be read or written in one piece.
    fn check_whole(&self, place: &Lvalue, at: Span) -> Fallible<()> {
        let types = &self.module.types;
        let problem = match types.kind(place.stored) {
            _ if types.holds_queries(place.stored) => "a `rayQuery` cannot be copied",
            TypeKind::Array(array)
                if array.stride.is_none()
                    && (place.space.is_laid_out() || place.space == Space::Handle) =>
            {
                "an array of descriptors can only be indexed"
            }
            _ if types.facts(place.stored).is_unsized => {
                "this has no fixed size, so it can only be used part by part"
            }
            _ => return Ok(()),
        };
        Err(self.declared_at(error!(InvalidType, at, "{problem}"), place))
    }

    pub(crate) fn check_writable(&self, place: &Lvalue, at: Span) -> Fallible<()> {
        self.check_scope(place.scope(), at)?;
        if !place.writable {
            let what = match place.space {
                Space::Input => "an input",
                Space::Handle | Space::Uniform => "a uniform",
                Space::PushConstant => "a push constant",
                Space::ShaderRecord => "a shader record",
                Space::Physical => "memory behind a `readonly` address",
                Space::Storage => "a `readonly` buffer",
                _ => "a constant",
            };
            let mut error = error!(NotAssignable, at, "cannot write to {what}");
            if let Space::Input = place.space {
                error = error.help("copy it to a variable first");
            }
            return Err(self.declared_at(error, place));
        }
        if let Some(swizzle) = &place.swizzle
            && (1..place.ty.rows() as usize).any(|at| swizzle[..at].contains(&swizzle[at]))
        {
            return Err(error!(
                NotAssignable,
                at, "cannot write to a swizzle that repeats a component"
            ));
        }
        Ok(())
    }

    /// The variable outside functions that a place is part of, and each index on the way down to it,
    /// with whether that is of a field.
    #[cfg(feature = "hlsl")]
    pub(crate) fn within_global(&self, place: &Lvalue) -> Option<(Lvalue, Vec<(bool, Rvalue)>)> {
        let (Value::Global(id), None) = (place.root, place.swizzle) else { return None };
        let (mut steps, mut pointer) = (Vec::new(), place.pointer.value);
        while let Value::Inst(access) = pointer {
            let access = self.function.inst(access);
            let index = self.function.operand(access, 1);
            pointer = self.function.operand(access, 0);
            let whole = self.module.type_of(&self.function, pointer).pointee();
            if !self.unwrapped(whole).1 {
                let index = self.rvalue(index, self.module.type_of(&self.function, index));
                steps.push((self.module.types.as_struct(whole).is_some(), index));
            }
        }
        steps.reverse();
        Some((self.global_place(id), steps))
    }

    /// Whether two places are sure to share memory.
    pub(super) fn overlap(&self, first: &Lvalue, second: &Lvalue) -> bool {
        if first.root != second.root {
            return false;
        }
        let (first_paths, second_paths) = (self.paths(first), self.paths(second));
        first_paths.iter().any(|a| second_paths.iter().any(|b| a.paired(b).all(|(a, b)| a == b)))
    }

    /// The indices from its root to a place, or to each component of a swizzle. Known ones are told
    /// from computed ones by their sign.
    fn paths(&self, place: &Lvalue) -> Vec<Vec<i128>> {
        let (mut path, mut pointer) = (Vec::new(), place.pointer.value);
        while pointer != place.root
            && let Value::Inst(id) = pointer
        {
            let access = self.function.inst(id);
            let index = self.function.operand(access, 1);
            let known = self.number(self.rvalue(index, Type::U32));
            path.push(known.map_or(-1 - index.key() as i128, Number::as_int));
            pointer = self.function.operand(access, 0);
        }
        path.reverse();
        if place.wrapped {
            path.push(0);
        }
        let Some(swizzle) = place.swizzle else { return vec![path] };
        swizzle[..place.ty.rows() as usize].mapped(|&last| [&path[..], &[last as i128]].concat())
    }

    fn declared_at(&self, error: Box<Diagnostic>, place: &Lvalue) -> Box<Diagnostic> {
        match place.root {
            Value::Global(id) if self.module.global(id).builtin.is_none() => {
                error.related(self.module.global(id).span, "declared here")
            }
            _ => error,
        }
    }
}
