//! Writes the instructions that sample, fetch, read, write and query images.
//!
//! A row names one instruction. Its slots give the image operands, and with the image's type they
//! choose among the instruction's siblings: explicit, comparing, projective and sparse.

use spirv::{Capability, Op as Opcode};

use super::Writer;

use crate::builtin::{Form, Slot};
use crate::ir::{Inst, Value};
use crate::types::{Dimension, Image, Number, Type, TypeKind};

// The image operands, by their bits in SPIR-V's mask, where two gradients share one.
const BIAS: usize = 0;
const LOD: usize = 1;
const GRADIENTS: usize = 2;
const CONSTANT_OFFSET: usize = 3;
const OFFSET: usize = 4;
const CONSTANT_OFFSETS: usize = 5;
const SAMPLE: usize = 6;
const MIN_LOD: usize = 7;

/// The ids of an access's operands; 0 for those that it lacks.
struct Parts {
    coordinate: u32,
    /// The depth to compare with, the component to gather or the texel to write.
    third: u32,
    optional: [u32; 8],
    second_gradient: u32,
    is_projective: bool,
    is_sparse: bool,
}

impl Writer<'_> {
    pub(super) fn texture(&mut self, form: Form, opcode: Opcode, inst: &Inst) -> u32 {
        use Opcode::*;
        let source = self.function.operand(inst, 0);
        let (TypeKind::Image(image) | TypeKind::SampledImage(image)) =
            self.module.types.kind(self.type_of(source))
        else {
            return 0;
        };
        let mut parts = self.parts(form, inst, image);
        #[cfg(feature = "ir-extensions")]
        let opcode = match opcode {
            ImageFetch | ImageQuerySize if !image.storage && self.is_plain_rectangle(image) => {
                parts.optional[LOD] = self.filled(Type::I32, Number::Int(0));
                if opcode == ImageFetch { opcode } else { ImageQuerySizeLod }
            }
            _ => opcode,
        };
        let handle = match opcode {
            ImageSampleImplicitLod | ImageGather | ImageQueryLod => self.value(source),
            _ => self.image(source),
        };
        let opcode = match opcode {
            ImageQuerySizeLod => return self.op(opcode, inst.ty, &[handle, parts.optional[LOD]]),
            ImageQuerySize | ImageQueryLevels | ImageQuerySamples => {
                return self.op(opcode, inst.ty, &[handle]);
            }
            ImageSampleImplicitLod => self.sampling(image, &mut parts),
            ImageGather if image.shadow && parts.is_sparse => ImageSparseDrefGather,
            ImageGather if image.shadow => ImageDrefGather,
            ImageGather => {
                if parts.third == 0 {
                    parts.third = self.u32(0);
                }
                if parts.is_sparse { ImageSparseGather } else { ImageGather }
            }
            ImageFetch if parts.is_sparse => ImageSparseFetch,
            ImageRead => {
                if image.dimension == Dimension::Subpass {
                    parts.coordinate = self.filled(Type::I32.with_rows(2), Number::Int(0));
                }
                self.require_format(source, spirv::Capability::StorageImageReadWithoutFormat);
                if parts.is_sparse { ImageSparseRead } else { ImageRead }
            }
            ImageWrite => {
                self.require_format(source, spirv::Capability::StorageImageWriteWithoutFormat);
                opcode
            }
            _ => opcode,
        };
        let mut words = [handle, parts.coordinate, parts.third, 0, 0, 0, 0, 0, 0, 0];
        let mask = if parts.third == 0 { 2 } else { 3 };
        let (mut count, mut bit) = (mask + 1, 0);
        while bit <= MIN_LOD {
            if parts.optional[bit] != 0 {
                words[mask] |= 1 << bit;
                words[count] = parts.optional[bit];
                count += 1;
                if bit == GRADIENTS {
                    words[count] = parts.second_gradient;
                    count += 1;
                }
            }
            bit += 1;
        }
        if self.memory_model && image.storage {
            let (bits, scope) = self.texel_access(source, opcode == ImageWrite);
            (words[mask], words[count]) = (words[mask] | bits, scope);
            count += (scope != 0) as usize;
        }
        let words = words.split_at(if words[mask] == 0 { mask } else { count }).0;
        if let ImageWrite = opcode {
            self.statement(opcode, words);
            return 0;
        }
        self.op(opcode, inst.ty, words)
    }

    fn parts(&mut self, form: Form, inst: &Inst, image: &Image) -> Parts {
        let mut parts = Parts {
            coordinate: 0,
            third: 0,
            optional: [0; 8],
            second_gradient: 0,
            is_projective: false,
            is_sparse: matches!(form.capability(), Capability::SparseResidency),
        };
        let mut position = 1;
        while position < inst.operand_count {
            let (slot, value) =
                (form.operand_slot(position as usize), self.function.operand(inst, position));
            let id = self.value(value);
            #[cfg(feature = "ir-extensions")]
            let id = match slot {
                Slot::Coordinate | Slot::Projected | Slot::Position | Slot::Gradient
                    if self.is_plain_rectangle(image) =>
                {
                    self.normalized(id, self.type_of(value), self.function.operand(inst, 0))
                }
                _ => id,
            };
            position += 1;
            let place = match slot {
                Slot::Coordinate | Slot::Projected => {
                    parts.is_projective = matches!(slot, Slot::Projected);
                    self.split_coordinate(id, self.type_of(value), image, &mut parts);
                    continue;
                }
                Slot::Compare | Slot::Component | Slot::Texel => &mut parts.third,
                Slot::Bias => &mut parts.optional[BIAS],
                Slot::Lod | Slot::Level => &mut parts.optional[LOD],
                Slot::Gradient if parts.optional[GRADIENTS] == 0 => &mut parts.optional[GRADIENTS],
                Slot::Gradient => &mut parts.second_gradient,
                Slot::AnyOffset if !matches!(value, Value::Const(_)) => {
                    self.require(Capability::ImageGatherExtended);
                    &mut parts.optional[OFFSET]
                }
                Slot::Offset | Slot::AnyOffset => &mut parts.optional[CONSTANT_OFFSET],
                Slot::Offsets => {
                    self.require(Capability::ImageGatherExtended);
                    &mut parts.optional[CONSTANT_OFFSETS]
                }
                Slot::Sample => &mut parts.optional[SAMPLE],
                Slot::Clamp => {
                    self.require(Capability::MinLod);
                    &mut parts.optional[MIN_LOD]
                }
                _ => &mut parts.coordinate,
            };
            *place = id;
        }
        parts
    }

    /// GLSL packs a depth and a divisor into the coordinate. SPIR-V has the depth apart and the
    /// divisor right after the position, and ignores what follows.
    fn split_coordinate(&mut self, id: u32, ty: Type, image: &Image, parts: &mut Parts) {
        parts.coordinate = id;
        let axes = image.axes();
        // A cube array fills all four components, so its depth is an argument.
        if image.shadow && !(image.arrayed && image.dimension == Dimension::Cube) {
            let depth = if parts.is_projective { 2 } else { ty.rows() - 1 };
            parts.third = self.op(Opcode::CompositeExtract, Type::F32, &[id, depth]);
        }
        if parts.is_projective && ty.rows() > axes + 1 {
            let operands: &[u32] = if axes == 1 { &[id, id, 0, 3] } else { &[id, id, 0, 1, 3] };
            parts.coordinate = self.op(Opcode::VectorShuffle, ty.with_rows(axes + 1), operands);
        }
    }

    /// The instruction that samples. Only the fragment stage has derivatives; others read level 0.
    fn sampling(&mut self, image: &Image, parts: &mut Parts) -> Opcode {
        use Opcode::*;
        /// Plain, projective and sparse; in each, without and with a depth; implicit and explicit.
        const OPCODES: &[[[Opcode; 2]; 2]; 3] = &[
            [
                [ImageSampleImplicitLod, ImageSampleExplicitLod],
                [ImageSampleDrefImplicitLod, ImageSampleDrefExplicitLod],
            ],
            [
                [ImageSampleProjImplicitLod, ImageSampleProjExplicitLod],
                [ImageSampleProjDrefImplicitLod, ImageSampleProjDrefExplicitLod],
            ],
            [
                [ImageSparseSampleImplicitLod, ImageSparseSampleExplicitLod],
                [ImageSparseSampleDrefImplicitLod, ImageSparseSampleDrefExplicitLod],
            ],
        ];
        let family = parts.is_projective as usize + 2 * parts.is_sparse as usize;
        let [implicit, explicit] = OPCODES[family][image.shadow as usize];
        if parts.optional[LOD] | parts.optional[GRADIENTS] != 0 {
            return explicit;
        }
        if self.entry.has_derivatives() {
            return implicit;
        }
        if let Dimension::Rect = image.dimension {
            // A rectangle has no levels, and SPIR-V lets none be named.
            parts.second_gradient = self.filled(Type::VEC2, Number::Int(0));
            parts.optional[GRADIENTS] = parts.second_gradient;
        } else {
            parts.optional[LOD] = self.filled(Type::F32, Number::Int(0));
        }
        explicit
    }
}
