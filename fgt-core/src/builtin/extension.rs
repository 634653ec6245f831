//! The types of the built-in functions whose signatures have more than one variable.

use spirv::Op;

use crate::types::{Cooperative, Dimension, Image, Scalar, Type, TypeKind, Types};

/// Whether the row with `Lowering::Extension(opcode)` gives `result` from these operands.
pub fn fits(types: &Types, opcode: Op, operands: &[Type], result: Type) -> bool {
    let matrix = |ty| match types.kind(ty) {
        TypeKind::Cooperative(matrix) => Some(*matrix),
        _ => None,
    };
    let is_long = |ty| ty == Type::U64 || ty == Type::U32.with_rows(2);
    let samples = |ty, arrayed| {
        let plain = Image {
            texel: Scalar::F32,
            dimension: Dimension::D2,
            arrayed,
            multisampled: false,
            shadow: false,
            storage: false,
        };
        result == Type::VEC4
            && matches!(types.kind(ty), TypeKind::SampledImage(image) if *image == plain || arrayed && *image == Image { dimension: Dimension::D1, ..plain })
    };
    let is_memory = |first: Type, layout, stride| {
        let element = first.pointee();
        first.is_pointer()
            && element.is_scalar_or_vector()
            && (element.is_float() || element.is_integer())
            && (layout, stride) == (Type::I32, Type::U32)
    };
    match (opcode, operands, matrix(result)) {
        (Op::ReadClockKHR, [], _) => is_long(result),
        (Op::ImageSampleWeightedQCOM, &[image, Type::VEC2, weights], _) => {
            samples(image, false) && samples(weights, true)
        }
        (Op::ImageBoxFilterQCOM, &[image, Type::VEC2, Type::VEC2], _) => samples(image, false),
        (
            Op::ImageBlockMatchSADQCOM | Op::ImageBlockMatchSSDQCOM,
            &[target, at, reference, from, size],
            _,
        ) => {
            samples(target, false)
                && samples(reference, false)
                && [at, from, size] == [Type::U32.with_rows(2); 3]
        }
        (Op::ConvertUToAccelerationStructureKHR, &[address], _) => {
            is_long(address) && matches!(types.kind(result), TypeKind::AccelerationStructure)
        }
        (Op::SDot, &[x, y], _) => x.is_vector() && dot(x, y) == Some(result),
        (Op::UDot, &[x, y], _) => matches!(x, Type::I32 | Type::U32) && dot(x, y) == Some(result),
        (Op::SDotAccSat, &[x, y, sum], _) => sum == result && fits(types, Op::SDot, &[x, y], sum),
        (Op::UDotAccSat, &[x, y, sum], _) => sum == result && fits(types, Op::UDot, &[x, y], sum),
        (Op::CooperativeMatrixLengthKHR, &[x], _) => matrix(x).is_some() && result == Type::U32,
        (Op::CooperativeMatrixLoadKHR, &[first, layout, stride], Some(_)) => {
            is_memory(first, layout, stride)
        }
        (Op::CooperativeMatrixStoreKHR, &[first, x, layout, stride], _) => {
            is_memory(first, layout, stride) && matrix(x).is_some() && result == Type::VOID
        }
        (Op::CooperativeMatrixMulAddKHR, &[a, b, c, Type::I32], Some(sum)) if c == result => {
            let [scope, rows, columns, use_of_c] = sum.shape;
            matches!((matrix(a), matrix(b)), (Some(Cooperative { shape: a, .. }), Some(Cooperative { shape: b, .. }))
                if a[..3] == [scope, rows, b[1]] && b[..3] == [scope, a[2], columns]
                    && a[3] != b[3] && a[3] != use_of_c && b[3] != use_of_c)
        }
        (Op::CompositeConstruct, &[x], Some(made)) => {
            x == made.component || x != result && matrix(x).is_some_and(|x| x.shape == made.shape)
        }
        (Op::FNegate, &[x], Some(_)) => x == result,
        (Op::FAdd | Op::FSub | Op::FMul | Op::FDiv, &[x, y], Some(_)) => x == result && y == result,
        (Op::MatrixTimesScalar, &[x, y], Some(scaled)) => x == result && y == scaled.component,
        _ => false,
    }
}

/// The type of the dot product of two integer vectors, or of two words of four bytes.
pub fn dot(x: Type, y: Type) -> Option<Type> {
    let bits = x.scalar().filter(|_| x.is_integer())?.bits();
    let unsigned = x.with_scalar(Scalar::integer(bits, false)?);
    Some(Type::of(Scalar::integer(bits.max(32), x.is_signed())?))
        .filter(|_| y == x || y == unsigned)
}
