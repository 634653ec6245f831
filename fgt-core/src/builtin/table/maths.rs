//! Arithmetic, geometry, matrices and comparisons.

use super::words::*;

sections! {
    /// Angles and exponentials
    Pure ALL Shader {
        (x: T) -> T where F16 | F32 | ANY; {
            /// Degrees as radians.
            "radians" Glsl(Std::Radians),
            /// Radians as degrees.
            "degrees" Glsl(Std::Degrees),
            /// The sine of an angle in radians.
            "sin" Glsl(Std::Sin),
            /// The cosine.
            "cos" Glsl(Std::Cos),
            /// The tangent.
            "tan" Glsl(Std::Tan),
            /// The angle whose sine is `x`, which is from -1 to 1.
            "asin" Glsl(Std::Asin),
            /// The angle whose cosine is `x`, which is from -1 to 1.
            "acos" Glsl(Std::Acos),
            /// The hyperbolic sine.
            "sinh" Glsl(Std::Sinh),
            /// The hyperbolic cosine.
            "cosh" Glsl(Std::Cosh),
            /// The hyperbolic tangent.
            "tanh" Glsl(Std::Tanh),
            /// The inverse of `sinh`.
            "asinh" Glsl(Std::Asinh),
            /// The inverse of `cosh`, for `x` from 1 up.
            "acosh" Glsl(Std::Acosh),
            /// The inverse of `tanh`, for `x` between -1 and 1.
            "atanh" Glsl(Std::Atanh),
            /// e to the power `x`.
            "exp" Glsl(Std::Exp),
            /// The natural logarithm of a positive `x`.
            "log" Glsl(Std::Log),
            /// 2 to the power `x`.
            "exp2" Glsl(Std::Exp2),
            /// The base-2 logarithm of a positive `x`.
            "log2" Glsl(Std::Log2),
        }
        (slope: T) -> T where F16 | F32 | ANY;
        (y: T, x: T) -> T where F16 | F32 | ANY; {
            /// The angle of a slope, or of the point (`x`, `y`).
            "atan" Each(&[Glsl(Std::Atan), Glsl(Std::Atan2)]),
        }
        (x: T, y: Splat) -> T where F16 | F32 | ANY; {
            /// `x` to the power `y`. `x` may be negative only if `y` is a whole constant from -16 to 16.
            "pow" Glsl(Std::Pow),
        }
        (x: T) -> T where FLOAT | ANY; {
            /// The square root of an `x` that is not negative.
            "sqrt" Glsl(Std::Sqrt),
            /// `1 / sqrt(x)`.
            "inversesqrt" Glsl(Std::InverseSqrt),
        }
    }
    /// Common maths
    Pure ALL Shader {
        (x: T) -> T where FLOAT | SIGNED | ANY; {
            /// The magnitude.
            "abs" GlslBy(Std::FAbs, Std::SAbs, Std::SAbs),
            /// -1, 0 or 1.
            "sign" GlslBy(Std::FSign, Std::SSign, Std::SSign),
        }
        (x: T) -> T where FLOAT | ANY; {
            /// Rounds down.
            "floor" Glsl(Std::Floor),
            /// Rounds up.
            "ceil" Glsl(Std::Ceil),
            /// Rounds towards zero.
            "trunc" Glsl(Std::Trunc),
            /// Rounds to the nearest whole number; a half goes either way.
            "round" Glsl(Std::Round),
            /// Rounds to the nearest whole number; a half goes to the even one.
            "round_even" Glsl(Std::RoundEven),
            /// `x - floor(x)`.
            "fract" Glsl(Std::Fract),
        }
        (x: T, y: Splat) -> T where FLOAT | ANY; {
            /// `x - y * floor(x / y)`, which has `y`'s sign. The operator `%` gives `x`'s.
            "mod" Spirv(Op::FMod),
        }
        (x: T, whole: OutT) -> T where FLOAT | ANY; {
            /// Splits `x` into a fraction and a whole part, both with its sign.
            "modf" Glsl(Std::ModfStruct),
        }
        (x: Splat, y: Splat) -> T where NUMBER | ANY; {
            /// The lesser.
            "min" GlslBy(Std::FMin, Std::SMin, Std::UMin),
            /// The greater.
            "max" GlslBy(Std::FMax, Std::SMax, Std::UMax),
        }
        (x: T, low: Splat, high: Splat) -> T where NUMBER | ANY; {
            /// `min(max(x, low), high)`, where `low` is at most `high`.
            "clamp" GlslBy(Std::FClamp, Std::SClamp, Std::UClamp),
        }
        (x: T, y: T, amount: Splat) -> T where FLOAT | ANY;
        (x: T, y: T, take_y: Condition) -> T where NUMBER | BOOL | ANY; {
            /// `x * (1 - amount) + y * amount`, or a choice for each component.
            "mix" Each(&[Glsl(Std::FMix), Core(Ir::Mix)]),
        }
        (edge: Splat, x: T) -> T where FLOAT | ANY; {
            /// 0 if `x` is below `edge`, else 1.
            "step" Glsl(Std::Step),
        }
        (low: Splat, high: Splat, x: T) -> T where FLOAT | ANY; {
            /// A smooth rise from 0 at `low` to 1 at `high`, which is greater.
            "smoothstep" Glsl(Std::SmoothStep),
        }
        (a: T, b: T, c: T) -> T where FLOAT | ANY; {
            /// `a * b + c`, which a device may round only once.
            "fma" Glsl(Std::Fma),
        }
        (x: T, exponent: OutExponent) -> T where FLOAT | ANY; {
            /// Splits `x` into a significand of magnitude from 0.5 up to 1, and a power of two.
            "frexp" Glsl(Std::FrexpStruct),
        }
        (x: T, exponent: Ints) -> T where FLOAT | ANY; {
            /// `x` times 2 to the power `exponent`.
            "ldexp" Glsl(Std::Ldexp),
        }
        (x: T) -> Bools where FLOAT | ANY; {
            /// Whether `x` is not a number.
            "isnan" Spirv(Op::IsNan),
            /// Whether `x` is infinite.
            "isinf" Spirv(Op::IsInf),
        }
    }
    /// Geometry
    Pure ALL Shader {
        (x: T) -> Part where FLOAT | ANY; {
            /// The Euclidean length.
            "length" Glsl(Std::Length),
        }
        (x: T, y: T) -> Part where FLOAT | ANY; {
            /// `length(x - y)`.
            "distance" Glsl(Std::Distance),
        }
        (x: T, y: T) -> Part where FLOAT | VECTOR;
        (x: T, y: T) -> T where FLOAT | SCALAR; {
            /// The dot product.
            "dot" Each(&[Spirv(Op::Dot), Core(Ir::Multiply)]),
        }
        (x: T, y: T) -> T where FLOAT | VEC3; {
            /// The cross product.
            "cross" Glsl(Std::Cross),
        }
        (x: T) -> T where FLOAT | ANY; {
            /// `x / length(x)`.
            "normalize" Glsl(Std::Normalize),
        }
        (normal: T, incident: T, reference: T) -> T where FLOAT | ANY; {
            /// `normal` if `dot(reference, incident)` is negative, else `-normal`.
            "faceforward" Glsl(Std::FaceForward),
        }
        (incident: T, normal: T) -> T where FLOAT | ANY; {
            /// The direction mirrored in a surface with this unit normal.
            "reflect" Glsl(Std::Reflect),
        }
        (incident: T, normal: T, eta: Part) -> T where FLOAT | ANY; {
            /// The unit direction bent by the ratio of indices `eta`, or zero if it is all reflected.
            "refract" Glsl(Std::Refract),
        }
    }
    /// Matrices
    Pure ALL Shader {
        (x: T, y: T) -> T where FLOAT | SQUARE | OBLONG; {
            /// Multiplies component by component.
            "matrix_comp_mult" Core(Ir::Multiply),
        }
        (column: T, row: RowVector) -> Outer where FLOAT | VECTOR; {
            /// The matrix product of a column and a row.
            "outer_product" Spirv(Op::OuterProduct),
        }
        (m: T) -> Transposed where FLOAT | SQUARE | OBLONG; {
            /// Swaps rows and columns.
            "transpose" Spirv(Op::Transpose),
        }
        (m: T) -> Part where FLOAT | SQUARE; {
            /// The determinant.
            "determinant" Glsl(Std::Determinant),
        }
        (m: T) -> T where FLOAT | SQUARE; {
            /// The inverse of a matrix that has one.
            "inverse" Glsl(Std::MatrixInverse),
        }
    }
    /// Comparing and choosing
    Pure ALL Shader {
        (x: T, y: T) -> Bools where NUMBER | VECTOR; {
            /// `x < y`.
            "less_than" Core(Ir::Less),
            /// `x <= y`.
            "less_than_equal" Core(Ir::LessEqual),
            /// `x > y`.
            "greater_than" Core(Ir::Greater),
            /// `x >= y`.
            "greater_than_equal" Core(Ir::GreaterEqual),
        }
        (x: T, y: T) -> Bools where NUMBER | BOOL | VECTOR; {
            /// `x == y`.
            "equal" Core(Ir::Equal),
            /// `x != y`.
            "not_equal" Core(Ir::NotEqual),
        }
        (x: T) -> bool where BOOL | VECTOR;
        (x: bool) -> bool; {
            /// Whether some component is true.
            "any" Each(&[Spirv(Op::Any), Core(Ir::Identity)]),
            /// Whether every component is true.
            "all" Each(&[Spirv(Op::All), Core(Ir::Identity)]),
        }
        (x: T) -> T where BOOL | ANY; {
            /// `!x`.
            "not" Core(Ir::Not),
        }
        (condition: Condition, if_true: Splat, if_false: Splat) -> T where NUMBER | BOOL | ANY; {
            /// A choice for each component. Both values are evaluated.
            "select" Core(Ir::Select),
        }
        (index: T) -> T where NUMBER | BOOL | ANY; {
            /// The value unchanged. A descriptor indexed with it is always decorated `NonUniform`.
            "nonuniform" as "nonuniformEXT" Core(Ir::NonUniform),
        }
    }
}
