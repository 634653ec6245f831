//! Constants, each stored once: equal values have equal handles.

use super::Op;
use crate::base::hash::{HashIndex, mix};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::types::{Number, Scalar, Type, Types};

/// The parts of a constant have lower numbers than it has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ConstId(pub u32);

#[derive(Clone)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, PartialEq)]
pub enum ConstantKind {
    /// As `Scalar::encode` gives it.
    Scalar(u64),
    /// One known constant for each part. Vectors and matrices are always this.
    Composite(Box<[ConstId]>),
    /// An array, struct or address that is all zeros.
    Zero,
    Text(Symbol),
    /// A scalar that the host may replace: a position in `Constants::specialized`.
    Specialized(u32),
    /// An operation on constants, of which one at least is not known. Only lengths, sizes and what a
    /// built-in needs as a constant refer to one; elsewhere the builder writes its instructions instead.
    /// An address with known bits is one too, since SPIR-V has no constant for it.
    Derived(Op, Box<[ConstId]>),
}

#[derive(Clone)]
pub struct SpecConstant {
    pub id: u32,
    pub name: Symbol,
    pub default: ConstId,
    pub span: Span,
    pub doc: Option<Symbol>,
    /// The position of the entry point whose block declares it, if one does.
    pub entry: Option<u32>,
}

#[derive(Clone, Default)]
pub struct Constants {
    list: Vec<Constant>,
    index: HashIndex,
    pub specialized: Vec<SpecConstant>,
    /// How many parts all composites have, which `limit::CONSTANT_PARTS` bounds.
    pub parts: usize,
    /// What `eval::default` has found so far.
    pub defaults: Vec<Option<ConstId>>,
}

impl Constants {
    #[inline(always)]
    pub fn get(&self, id: ConstId) -> &Constant {
        &self.list.as_slice()[id.0 as usize]
    }

    pub fn reserve(&mut self, count: usize) {
        self.list.reserve(count);
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// Whether the value is fixed when the shader is compiled.
    #[inline(always)]
    pub fn is_known(&self, id: ConstId) -> bool {
        !matches!(self.get(id).kind, ConstantKind::Specialized(_) | ConstantKind::Derived(..))
    }

    /// The value of a known scalar.
    pub fn number(&self, id: ConstId) -> Option<Number> {
        match self.get(id) {
            &Constant { ty, kind: ConstantKind::Scalar(bits) } => Some(ty.scalar()?.decode(bits)),
            _ => None,
        }
    }

    /// Whether all its bits are known to be zero.
    pub fn is_zero(&self, id: ConstId) -> bool {
        match &self.get(id).kind {
            ConstantKind::Scalar(0) | ConstantKind::Zero => true,
            ConstantKind::Composite(parts) => {
                self.get(id).ty.is_numeric() && parts.iter().all(|&part| self.is_zero(part))
            }
            _ => false,
        }
    }

    /// Whether SPIR-V's `OpSpecConstantOp` has this operation in shaders, as it must for every step
    /// from specialization constants to a length or a workgroup size.
    pub fn can_derive_size(&self, op: Op, ty: Type, parts: &[ConstId]) -> bool {
        let is_whole = |ty: Type| ty.is_scalar() && !ty.is_float();
        matches!(op, Op::Negate | Op::Not | Op::Convert | Op::Select | Op::Binary(_))
            && is_whole(ty)
            && parts.iter().all(|&part| is_whole(self.get(part).ty))
    }

    /// `number`, converted as `Scalar::encode` does.
    #[inline(always)]
    pub fn scalar(&mut self, scalar: Scalar, number: Number) -> ConstId {
        self.intern(Type::of(scalar), ConstantKind::Scalar(scalar.encode(number)))
    }

    #[inline(always)]
    pub fn u32(&mut self, value: u32) -> ConstId {
        self.intern(Type::U32, ConstantKind::Scalar(value as u64))
    }

    /// A scalar, vector or matrix with `number` in every component.
    pub fn filled(&mut self, ty: Type, number: Number) -> ConstId {
        let (part, count) = match ty.scalar() {
            Some(scalar) if ty.is_scalar() => return self.scalar(scalar, number),
            Some(_) if ty.is_vector() => (ty.component(), ty.rows()),
            Some(_) => (ty.column(), ty.columns()),
            None => return self.intern(ty, ConstantKind::Zero),
        };
        let part = self.filled(part, number);
        self.composite(ty, &[part; 4][..count as usize])
    }

    /// The zero of any data type.
    pub fn zero(&mut self, ty: Type) -> ConstId {
        self.filled(ty, Number::Int(0))
    }

    /// A vector, matrix, array or struct from one known constant for each part.
    pub fn composite(&mut self, ty: Type, parts: &[ConstId]) -> ConstId {
        if !ty.is_numeric() && parts.iter().all(|&part| self.is_zero(part)) {
            return self.intern(ty, ConstantKind::Zero);
        }
        self.intern(ty, ConstantKind::Composite(parts.into()))
    }

    /// A part of a known composite.
    pub fn part(&mut self, types: &Types, id: ConstId, position: u32) -> Option<ConstId> {
        let constant = self.get(id);
        match &constant.kind {
            ConstantKind::Composite(parts) => parts.get(position as usize).copied(),
            ConstantKind::Zero => Some(self.zero(types.part(constant.ty, position)?)),
            _ => None,
        }
    }

    pub fn specialize(&mut self, constant: SpecConstant) -> ConstId {
        let ty = self.get(constant.default).ty;
        self.specialized.push(constant);
        self.intern(ty, ConstantKind::Specialized(self.specialized.len() as u32 - 1))
    }

    pub fn intern(&mut self, ty: Type, kind: ConstantKind) -> ConstId {
        let (tag, mut parts): (u64, &[ConstId]) = match &kind {
            ConstantKind::Scalar(bits) => (*bits, &[]),
            ConstantKind::Composite(parts) => (0, parts),
            ConstantKind::Zero => (0, &[]),
            ConstantKind::Text(text) => (text.0 as u64, &[]),
            ConstantKind::Specialized(position) => (!(*position as u64), &[]),
            ConstantKind::Derived(op, parts) => (op.key(), parts),
        };
        let part_count = parts.len();
        let mut hash = mix(mix(4, ty.index() as u64), tag);
        while let [part, rest @ ..] = parts {
            hash = mix(hash, part.0 as u64);
            parts = rest;
        }
        let list = self.list.as_slice();
        let same = |at: u32| list[at as usize].ty == ty && list[at as usize].kind == kind;
        if let Some(known) = self.index.find(hash, same) {
            return ConstId(known);
        }
        self.parts += part_count;
        self.index.insert(hash, self.list.len() as u32);
        self.list.push(Constant { ty, kind });
        ConstId(self.list.len() as u32 - 1)
    }
}
