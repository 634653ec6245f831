//! The instructions that sample, fetch, read, write and query images.
//!
//! An instruction stands for the row whose slots take exactly the operands that it has.

use spirv::{ImageOperands, Op as Opcode};

use super::binary::Instruction;
use super::meaning::{self, Meaning};
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::builtin::{Form, Slot};
use crate::ir::{BinaryOp, Op, Value};
use crate::types::{Dimension, Image, Type, TypeKind};

// The optional operands, of which the first eight are at their bits in SPIR-V's mask.
const BIAS: usize = 0;
const LOD: usize = 1;
const GRADIENTS: usize = 2;
const CONSTANT_OFFSET: usize = 3;
const OFFSET: usize = 4;
const OFFSETS: usize = 5;
const SAMPLE: usize = 6;
const MIN_LOD: usize = 7;
const SECOND_GRADIENT: usize = 8;
/// The depth to compare with, the component to gather or the texel to write.
const THIRD: usize = 9;

type Parts = [Option<Value>; THIRD + 1];

/// An instruction, as the one that the table names and the ways in which it differs.
#[derive(Clone, Copy)]
pub struct Access {
    base: Opcode,
    compares: bool,
    is_projective: bool,
    is_sparse: bool,
}

impl Access {
    pub fn of(opcode: Opcode) -> Option<Access> {
        use Opcode::*;
        let sample = ImageSampleImplicitLod;
        let (base, compares, is_projective, is_sparse) = match opcode {
            ImageSampleImplicitLod | ImageSampleExplicitLod => (sample, false, false, false),
            ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod => (sample, true, false, false),
            ImageSampleProjImplicitLod | ImageSampleProjExplicitLod => (sample, false, true, false),
            ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod => {
                (sample, true, true, false)
            }
            ImageSparseSampleImplicitLod | ImageSparseSampleExplicitLod => {
                (sample, false, false, true)
            }
            ImageSparseSampleDrefImplicitLod | ImageSparseSampleDrefExplicitLod => {
                (sample, true, false, true)
            }
            ImageDrefGather => (ImageGather, true, false, false),
            ImageSparseGather => (ImageGather, false, false, true),
            ImageSparseDrefGather => (ImageGather, true, false, true),
            ImageSparseFetch => (ImageFetch, false, false, true),
            ImageSparseRead => (ImageRead, false, false, true),
            ImageGather | ImageFetch | ImageRead | ImageWrite | ImageQuerySizeLod
            | ImageQuerySize | ImageQueryLod | ImageQueryLevels | ImageQuerySamples => {
                (opcode, false, false, false)
            }
            _ => return None,
        };
        Some(Access { base, compares, is_projective, is_sparse })
    }
}

impl Reader<'_> {
    pub(super) fn image(&mut self, instruction: &Instruction, access: Access) -> Fallible<Value> {
        use Opcode::*;
        let (source, mut rest) = (instruction.operands[0], &instruction.operands[1..]);
        let is_query = matches!(
            access.base,
            ImageQuerySizeLod
                | ImageQuerySize
                | ImageQueryLevels
                | ImageQuerySamples
                | ImageQueryLod
        );
        let handle = self.image_operand(source, (!is_query).then_some(access.compares))?;
        let (TypeKind::Image(image) | TypeKind::SampledImage(image)) =
            *self.module.types.kind(self.type_of(handle))
        else {
            return Err(self.expected(source, "an image"));
        };
        let (mut parts, mut coordinate): (Parts, _) = (Default::default(), None);
        if let [first, after @ ..] = rest {
            let slot =
                if access.base == ImageQuerySizeLod { &mut parts[LOD] } else { &mut coordinate };
            (*slot, rest) = (Some(self.number(*first)?), after);
        }
        if access.compares || matches!(access.base, ImageGather | ImageWrite) {
            (parts[THIRD], rest) = (Some(self.number(rest[0])?), &rest[1..]);
        }
        self.image_operands(rest, source, image, &mut parts)?;
        if access.base == ImageFetch {
            let has_levels = !image.multisampled
                && !matches!(image.dimension, Dimension::Rect | Dimension::Buffer);
            parts[LOD] =
                has_levels.then(|| parts[LOD].unwrap_or_else(|| self.filled(Type::I32, 0)));
        }
        // GLSL can move a fetch only by a constant, and not in every kind of image.
        if let (ImageFetch | ImageRead | ImageWrite, Some(at)) = (access.base, coordinate)
            && let Some(offset) = parts[OFFSET].filter(|&offset| {
                image.multisampled
                    || image.storage
                    || !matches!(offset, Value::Const(id) if self.module.constants.is_known(id))
            })
        {
            (coordinate, parts[OFFSET]) = (Some(self.offset_texel(at, offset)?), None);
        }

        for candidate in meaning::of(access.base) {
            let Meaning::Builtin(form) = candidate.meaning else { continue };
            if !takes(form, access, &image, &parts)
                || !form.takes_image(&self.module.types, self.type_of(handle))
            {
                continue;
            }
            let values = self.image_arguments(form, handle, &image, coordinate, &parts)?;
            if let Some(value) = self.try_call(form, None, &values, Type::VOID)? {
                return self.image_result(instruction, access, value);
            }
        }
        Err(self.unsupported("this access to this type of image"))
    }

    /// The texture and the sampler of an operand that is an `OpSampledImage`.
    pub(super) fn combination(&self, id: u32) -> Fallible<Option<[u32; 2]>> {
        let Id::Deferred(position) = self.id(id)? else { return Ok(None) };
        let Instruction { opcode, operands, .. } = self.instructions[position as usize];
        Ok(operands.try_into().ok().filter(|_| opcode == Opcode::SampledImage))
    }

    /// An image or a combined sampler.
    pub(super) fn image_operand(&mut self, id: u32, compares: Option<bool>) -> Fallible<Value> {
        let Some(operands) = self.combination(id)? else { return self.resource(id, compares) };
        let parts = [self.resource(operands[0], None)?, self.resource(operands[1], compares)?];
        let TypeKind::Image(image) = *self.module.types.kind(self.type_of(parts[0])) else {
            return Err(self.unsupported("a second sampler for a combined sampler's image"));
        };
        let ty = self.combined_type(image, compares == Some(true))?;
        self.emit(Op::Construct, ty, &parts)
    }

    /// Reads a mask of image operands, and those that follow it.
    fn image_operands(
        &mut self,
        words: &[u32],
        source: u32,
        image: Image,
        parts: &mut Parts,
    ) -> Fallible<()> {
        let [bits, ids @ ..] = words else { return Ok(()) };
        let (mask, mut ids) = (ImageOperands::from_bits_retain(*bits), ids.iter());
        let other_sign = if image.texel.is_signed() {
            ImageOperands::ZERO_EXTEND
        } else {
            ImageOperands::SIGN_EXTEND
        };
        if mask.intersects(other_sign) || *bits > ImageOperands::NONTEMPORAL.bits() * 2 - 1 {
            return Err(self.unsupported("these image operands"));
        }
        for position in [
            BIAS,
            LOD,
            GRADIENTS,
            SECOND_GRADIENT,
            CONSTANT_OFFSET,
            OFFSET,
            OFFSETS,
            SAMPLE,
            MIN_LOD,
        ] {
            if bits >> (if position == SECOND_GRADIENT { GRADIENTS } else { position }) & 1 != 0 {
                let Some(&id) = ids.next() else {
                    return Err(self.malformed("an image operand is missing"));
                };
                parts[if position == CONSTANT_OFFSET { OFFSET } else { position }] =
                    Some(self.value(id)?);
            }
        }
        if let Id::Resource(place) = self.id(source)? {
            let is_coherent = mask.contains(ImageOperands::NON_PRIVATE_TEXEL);
            self.order_memory(
                place,
                is_coherent,
                mask.contains(ImageOperands::VOLATILE_TEXEL),
                ids.next(),
            )?;
        }
        Ok(())
    }

    fn offset_texel(&mut self, at: Value, offset: Value) -> Fallible<Value> {
        let (at, mut offset) = (self.with_sign(at, true)?, self.with_sign(offset, true)?);
        let ty = self.type_of(at);
        if let layers @ 1.. = ty.rows().saturating_sub(self.type_of(offset).rows()) {
            let zeros = self.filled(ty.with_rows(layers), 0);
            offset = self.emit(Op::Construct, ty, &[offset, zeros])?;
        }
        self.binary(BinaryOp::Add, at, offset)
    }

    fn image_arguments(
        &mut self,
        form: Form,
        handle: Value,
        image: &Image,
        coordinate: Option<Value>,
        parts: &Parts,
    ) -> Fallible<Vec<Value>> {
        let (mut values, mut taken) = (vec![handle], 0);
        for &slot in form.slots()[1..].iter().filter(|slot| !slot.is_out()) {
            let (rows, position) = (slot.image_type(image).rows(), part_for(slot, taken));
            taken |= position.map_or(0, |position| 1 << position);
            let Some(value) = position.map_or(coordinate, |position| parts[position]) else {
                return Err(self.malformed("the coordinate is missing"));
            };
            values.push(match (slot, position) {
                (Slot::Texel, _) => self.resize(value, rows)?,
                (_, Some(_)) => value,
                (Slot::Coordinate | Slot::Projected, _)
                    if image.shadow
                        && !form.slots().iter().any(|slot| matches!(slot, Slot::Compare)) =>
                {
                    self.with_depth(slot, value, image, parts[THIRD].unwrap_or(value))?
                }
                _ if self.type_of(value).rows() < rows => {
                    return Err(self.malformed("the coordinate has too few components"));
                }
                _ => self.resize(value, rows)?,
            });
        }
        Ok(values)
    }

    /// GLSL has the depth in the coordinate: third at the earliest, and before any divisor.
    fn with_depth(
        &mut self,
        slot: Slot,
        coordinate: Value,
        image: &Image,
        depth: Value,
    ) -> Fallible<Value> {
        let used = image.axes() + image.arrayed as u32;
        let mut parts = vec![self.resize(coordinate, used.max(2))?, depth];
        if let Slot::Projected = slot {
            parts.push(self.extract(coordinate, used)?);
        }
        self.emit(Op::Construct, slot.image_type(image), &parts)
    }

    /// A read may give fewer than four components.
    fn image_result(
        &mut self,
        instruction: &Instruction,
        access: Access,
        value: Value,
    ) -> Fallible<Value> {
        if access.base != Opcode::ImageRead {
            return Ok(value);
        }
        let ty = self.ty(instruction.ty)?;
        if !access.is_sparse {
            return self.resize(value, ty.rows());
        }
        let (code, texel) = (self.extract(value, 0)?, self.extract(value, 1)?);
        let texel = self.resize(texel, self.part(ty, 1)?.1.rows())?;
        let tuple = self.module.types.tuple(&[Type::I32, self.type_of(texel)])?;
        self.construct(tuple, &[code, texel])
    }
}

/// The position in `Parts` of what a slot takes, given a bit for each that is `taken` already.
fn part_for(slot: Slot, taken: u32) -> Option<usize> {
    Some(match slot {
        Slot::Compare | Slot::Component | Slot::Texel => THIRD,
        Slot::Bias => BIAS,
        Slot::Lod | Slot::Level => LOD,
        Slot::Gradient if taken & 1 << GRADIENTS == 0 => GRADIENTS,
        Slot::Gradient => SECOND_GRADIENT,
        Slot::Offset | Slot::AnyOffset => OFFSET,
        Slot::Offsets => OFFSETS,
        Slot::Sample => SAMPLE,
        Slot::Clamp => MIN_LOD,
        _ => return None,
    })
}

/// Whether `form` has a slot for each operand, and no others.
fn takes(form: Form, access: Access, image: &Image, parts: &Parts) -> bool {
    let (mut taken, mut is_projective, mut is_sparse) = (0, false, false);
    for &slot in form.slots() {
        taken |= part_for(slot, taken).map_or(0, |position| 1 << position);
        is_projective |= matches!(slot, Slot::Projected);
        is_sparse |= slot.is_out();
        if image.shadow && matches!(slot, Slot::Coordinate | Slot::Projected) {
            taken |= 1 << THIRD;
        }
    }
    (is_projective, is_sparse) == (access.is_projective, access.is_sparse)
        && (0..parts.len())
            .all(|position| parts[position].is_some() == (taken >> position & 1 != 0))
}
