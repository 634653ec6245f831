//! Declares constants, specialization constants and what derives from them.

use spirv::{Decoration, Op as Opcode};

use super::Writer;
use super::words::{INSTRUCTION_WORDS, Section};
use crate::base::mapped::Mapped;
use crate::config::SpirvVersion;
use crate::error;
use crate::ir::{ConstId, Constant, ConstantKind};
use crate::types::{Number, Scalar, Type, TypeKind};

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn constant(&mut self, constant: ConstId) -> u32 {
        let known = self.constant_ids[constant.0 as usize];
        if known != 0 { known } else { self.declare_constant(constant) }
    }

    pub(super) fn u32(&mut self, value: u32) -> u32 {
        let ty = self.type_id(Type::U32);
        self.words.intern(Opcode::Constant, ty, &[value])
    }

    /// A scalar or vector with `number` in every component.
    pub(super) fn filled(&mut self, ty: Type, number: Number) -> u32 {
        let scalar = ty.scalar().unwrap_or(Scalar::U32);
        let part = self.scalar(scalar, scalar.encode(number), false);
        if ty.is_scalar() {
            return part;
        }
        let type_id = self.type_id(ty);
        self.words.intern(Opcode::ConstantComposite, type_id, &[part; 4][..ty.rows() as usize])
    }

    fn declare_constant(&mut self, constant: ConstId) -> u32 {
        let constants = &self.module.constants;
        let Constant { ty, kind } = constants.get(constant);
        if !ty.is_numeric() && self.module.types.facts(*ty).has_address {
            return self.with_null_addresses(constant);
        }
        let id = match kind {
            ConstantKind::Scalar(bits) => {
                self.scalar(ty.scalar().unwrap_or(Scalar::U32), *bits, false)
            }
            ConstantKind::Composite(parts) => self.composite(Opcode::ConstantComposite, *ty, parts),
            ConstantKind::Zero => self.null(*ty),
            ConstantKind::Text(text) => self.string(self.module.names.text(*text)),
            ConstantKind::Specialized(position) => {
                let declared = &constants.specialized[*position as usize];
                let bits = match constants.get(declared.default).kind {
                    ConstantKind::Scalar(bits) => bits,
                    _ => 0,
                };
                let id = self.scalar(ty.scalar().unwrap_or(Scalar::U32), bits, true);
                self.decorate(id, Decoration::SpecId, &[declared.id]);
                self.name(id, declared.name);
                id
            }
            ConstantKind::Derived(..) => return self.derived(constant),
        };
        self.constant_ids[constant.0 as usize] = id;
        id
    }

    fn scalar(&mut self, scalar: Scalar, mut bits: u64, is_specialized: bool) -> u32 {
        let (ty, width) = (self.type_id(Type::of(scalar)), scalar.bits());
        self.compute_with(Type::of(scalar));
        if width < 32 && scalar.is_signed() {
            bits = scalar.decode(bits).as_int() as u64;
        }
        let (known, specialized, operands): (Opcode, Opcode, &[u32]) = match scalar {
            Scalar::Bool if bits == 0 => (Opcode::ConstantFalse, Opcode::SpecConstantFalse, &[]),
            Scalar::Bool => (Opcode::ConstantTrue, Opcode::SpecConstantTrue, &[]),
            _ if width <= 32 => (Opcode::Constant, Opcode::SpecConstant, &[bits as u32]),
            _ => (Opcode::Constant, Opcode::SpecConstant, &[bits as u32, (bits >> 32) as u32]),
        };
        if !is_specialized {
            return self.words.intern(known, ty, operands);
        }
        let id = self.words.id();
        self.words.put(Section::Declarations, specialized, ty, id, operands);
        id
    }

    pub(super) fn null(&mut self, ty: Type) -> u32 {
        let type_id = self.type_id(ty);
        self.compute_with(ty);
        self.words.intern(Opcode::ConstantNull, type_id, &[])
    }

    pub(super) fn composite(&mut self, opcode: Opcode, ty: Type, mut parts: &[ConstId]) -> u32 {
        let (type_id, first) = (self.type_id(ty), self.stack.len());
        while let [part, rest @ ..] = parts {
            let id = self.constant(*part);
            self.stack.push(id);
            parts = rest;
        }
        if matches!(opcode, Opcode::CompositeConstruct) {
            return self.op_from_stack(opcode, type_id, first);
        }
        let id = self.words.intern(opcode, type_id, &self.stack[first..]);
        self.stack.truncate(first);
        id
    }

    /// SPIR-V has no constant address, not even a null one, so code builds what holds any.
    fn with_null_addresses(&mut self, constant: ConstId) -> u32 {
        match self.module.constants.get(constant) {
            Constant { ty, kind: ConstantKind::Composite(parts) } if self.error.is_none() => {
                self.check_size();
                self.composite(Opcode::CompositeConstruct, *ty, parts)
            }
            Constant { ty, .. } => self.built_zero(*ty, &mut Vec::new()),
        }
    }

    /// `built` holds the zeros of the types seen so far, since types share their parts.
    fn built_zero(&mut self, ty: Type, built: &mut Vec<(Type, u32)>) -> u32 {
        let types = &self.module.types;
        if !types.facts(ty).has_address {
            return self.null(ty);
        }
        if let Some(known) = built.iter().find(|known| known.0 == ty) {
            return known.1;
        }
        let id = if let TypeKind::Address(_) = types.kind(ty) {
            let bits = self.null(Type::U32.with_rows(2));
            self.op(Opcode::Bitcast, ty, &[bits])
        } else if types.part_count(ty).is_none() {
            self.op(Opcode::Undef, ty, &[])
        } else {
            let (type_id, first) = (self.type_id(ty), self.stack.len());
            // More parts than this make an overlong instruction, which is reported.
            for position in 0..types.part_count(ty).unwrap_or(0).min(INSTRUCTION_WORDS as u32) {
                let part = self.built_zero(types.part(ty, position).unwrap_or(Type::U32), built);
                self.stack.push(part);
            }
            self.op_from_stack(Opcode::CompositeConstruct, type_id, first)
        };
        built.push((ty, id));
        id
    }

    /// Declares the operands first, without recursion: a long sum is a deep tree.
    fn derived(&mut self, root: ConstId) -> u32 {
        let constants = &self.module.constants;
        let mut pending = vec![root];
        while let Some(&constant) = pending.last() {
            if self.constant_ids[constant.0 as usize] == 0
                && let Constant { ty, kind: ConstantKind::Derived(op, parts) } =
                    constants.get(constant)
            {
                let waiting = pending.len();
                for &part in parts {
                    if matches!(constants.get(part).kind, ConstantKind::Derived(..))
                        && self.constant_ids[part.0 as usize] == 0
                    {
                        pending.push(part);
                    }
                }
                if pending.len() > waiting {
                    continue;
                }
                let operands: Vec<u32> = parts.mapped(|&part| self.constant(part));
                let from = constants.get(parts[0]).ty;
                let right = constants.get(parts[parts.len() - 1]).ty;
                self.specializing = true;
                let id = self.operation(*op, *ty, &operands, from, right);
                self.specializing = false;
                self.constant_ids[constant.0 as usize] = id;
            }
            pending.pop();
        }
        self.constant_ids[root.0 as usize]
    }

    /// An instruction that runs when the pipeline is created. Only those on integers and `bool` can.
    pub(super) fn specialized_op(&mut self, opcode: Opcode, ty: Type, operands: &[u32]) -> u32 {
        use Opcode::*;
        let type_id = self.type_id(ty);
        match opcode {
            CompositeConstruct if !ty.is_vector() || operands.len() == ty.rows() as usize => {
                return self.words.intern(SpecConstantComposite, type_id, operands);
            }
            // Neither a bitcast nor, before SPIR-V 1.4, a zero extension is among them.
            Bitcast if ty.is_integer() => {
                let zero = self.filled(ty, Number::Int(0));
                return self.specialized_op(IAdd, ty, &[operands[0], zero]);
            }
            UConvert if self.version < SpirvVersion::V1_4 => {
                return self.specialized_op(SConvert, ty, operands);
            }
            SConvert | UConvert | FConvert | SNegate | Not | IAdd | ISub | IMul | UDiv | SDiv
            | UMod | SMod | ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical
            | BitwiseOr | BitwiseXor | BitwiseAnd | VectorShuffle | CompositeExtract
            | CompositeInsert | LogicalOr | LogicalAnd | LogicalNot | LogicalEqual
            | LogicalNotEqual | Select | IEqual | INotEqual | ULessThan | SLessThan
            | UGreaterThan | SGreaterThan | ULessThanEqual | SLessThanEqual | UGreaterThanEqual
            | SGreaterThanEqual => {}
            _ => self.fail(
                error!(NotConstant, self.span, "a pipeline cannot work out this size")
                    .note("it can compute with specialized integers and `bool`s, but not floats"),
            ),
        }
        self.words.intern(SpecConstantOp, type_id, &[&[opcode as u32], operands].concat())
    }
}
