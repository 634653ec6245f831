//! What the functions of integers and bits must give, worked out bit by bit.

use super::case::{Case, Value, bools, case, floats, integers, width, wrap};

pub fn common(t: &'static str) -> Vec<Case> {
    let bits = width(t) as i128;
    let top = 1 << (bits - 1);
    let bit = |x: i128, at: i128| x >> at & 1;
    let gather = |get: &dyn Fn(i128) -> i128| (0..bits).map(|at| get(at) << at).sum::<i128>();
    let highest = |x: i128| (0..bits).rfind(|&at| bit(x, at) != i128::from(x < 0)).unwrap_or(-1);
    let y = [5, -3, 0x48, top - 1].map(|it| wrap(t, it));
    let mut cases = Vec::new();
    for x in [[0, -1, top, 0x1234_5678_9ABC_DEF0], [0x50, 1, top >> 2 | top >> 3, -top / 2 - 6]] {
        let x = x.map(|it| wrap(t, it));
        let (first, second) = (integers(t, &x), integers(t, &y));
        let pairs = |result: &dyn Fn(i128, i128) -> i128| {
            integers(t, &[0, 1, 2, 3].map(|at| result(x[at], y[at])))
        };
        let count = |name, result: &dyn Fn(i128) -> i128| {
            case(name, [first.clone()], integers("i32", &x.map(result)))
        };
        let (low, high) = (integers(t, &[2]), integers(t, &[0x60]));
        let mut each = vec![
            count("bit_count", &|x| (0..bits).map(|at| bit(x, at)).sum()),
            count("find_lsb", &|x| (0..bits).find(|&at| bit(x, at) == 1).unwrap_or(-1)),
            count("find_msb", &highest),
            case(
                "bitfield_reverse",
                [first.clone()],
                pairs(&|x, _| gather(&|at| bit(x, bits - 1 - at))),
            ),
            case("min", [first.clone(), second.clone()], pairs(&|x, y| if x < y { x } else { y })),
            case("max", [first.clone(), second.clone()], pairs(&|x, y| if x < y { y } else { x })),
            case("clamp", [first.clone(), low, high], pairs(&|x, _| x.clamp(2, 0x60))),
        ];
        if t.starts_with('i') {
            each.push(case("abs", [first.clone()], pairs(&|x, _| x.max(-x))));
            each.push(case("sign", [first.clone()], pairs(&|x, _| x.clamp(-1, 1))));
        }
        cases.extend(each.into_iter().flat_map(Case::and_scalars));
        let less = bools(&[0, 1, 2, 3].map(|at| x[at] < y[at]));
        cases.push(case("less_than", [first.clone(), second.clone()], less));
        for (offset, count) in [(0, 0), (bits, 0), (0, bits), (bits / 2 - 2, 5), (bits - 3, 3)] {
            let (at, length) = (integers("i32", &[offset]), integers("i32", &[count]));
            let extend =
                |x| i128::from(t.starts_with('i') && count > 0 && bit(x, offset + count - 1) == 1);
            let field = pairs(&|x, _| {
                gather(&|at| if at < count { bit(x, offset + at) } else { extend(x) })
            });
            let inside = offset..offset + count;
            let merged = pairs(&|x, y| {
                gather(&|at| if inside.contains(&at) { bit(y, at - offset) } else { bit(x, at) })
            });
            cases.push(case(
                "bitfield_extract",
                [first.clone(), at.clone(), length.clone()],
                field,
            ));
            cases.push(case(
                "bitfield_insert",
                [first.clone(), second.clone(), at, length],
                merged,
            ));
        }
    }
    cases
}

/// What needs only 32-bit types.
pub fn words() -> Vec<Case> {
    let (u, i) = (|it: &[i128]| integers("u32", it), |it: &[i128]| integers("i32", it));
    let f = |it: &[f64]| floats("f32", it);
    let (x, y) = ([-1, 7, 0x8000_0000, 3], [2, 9, 0x8000_0000, -5]);
    let with = |written: Vec<Value>, case| Case { written, ..case }.and_scalars();
    let product = |name, t, high: &[i128]| {
        let call = case(name, [integers(t, &x), integers(t, &y)], u(&[0]));
        with(vec![integers(t, high), integers(t, &[-2, 63, 0, -15])], Case { result: None, ..call })
    };
    let mut cases: Vec<Case> = [
        with(vec![u(&[1, 0, 1, 0])], case("uadd_carry", [u(&x), u(&y)], u(&[1, 16, 0, -2]))),
        with(vec![u(&[0, 1, 0, 1])], case("usub_borrow", [u(&x), u(&y)], u(&[-3, -2, 0, 8]))),
        product("umul_extended", "u32", &[1, 0, 0x4000_0000, 2]),
        product("imul_extended", "i32", &[-1, 0, 0x4000_0000, -1]),
        case("not", [bools(&[true, false])], bools(&[false, true])).and_scalars(),
    ]
    .into_iter()
    .flatten()
    .collect();
    for values in [&[false, false][..], &[false, true, false], &[true; 4], &[true], &[false]] {
        cases.push(case("any", [bools(values)], bools(&[values.contains(&true)])));
        cases.push(case("all", [bools(values)], bools(&[!values.contains(&false)])));
    }
    let (numbers, bits) = (f(&[1.0, -2.5]), [0x3F80_0000, 0xC020_0000]);
    cases.extend(both_ways("float_bits_to_int", numbers.clone(), "int_bits_to_float", i(&bits)));
    cases.extend(both_ways("float_bits_to_uint", numbers.clone(), "uint_bits_to_float", u(&bits)));
    cases.extend(both_ways("pack_half2x16", numbers, "unpack_half2x16", u(&[0xC100_3C00])));
    cases.extend([
        case("pack_unorm2x16", [f(&[0.25, 7.0])], u(&[0xFFFF_4000])),
        case("pack_snorm2x16", [f(&[-3.0, 0.25])], u(&[0x2000_8001])),
        case("pack_unorm4x8", [f(&[-1.0, 0.25, 0.75, 1.5])], u(&[0xFFBF_4000])),
        case("pack_snorm4x8", [f(&[-2.0, -0.25, 0.75, 1.0])], u(&[0x7F5F_E081])),
        case("unpack_unorm2x16", [u(&[0xFFFF_3333])], f(&[0.2, 1.0])),
        case("unpack_snorm2x16", [u(&[0x1249_8000])], f(&[-1.0, 1.0 / 7.0])),
        case("unpack_unorm4x8", [u(&[0xFF55_3300])], f(&[0.0, 0.2, 1.0 / 3.0, 1.0])),
        case("unpack_snorm4x8", [u(&[0x7F00_FF80])], f(&[-1.0, -1.0 / 127.0, 0.0, 1.0])),
    ]);
    cases
}

fn both_ways(there: &'static str, from: Value, back: &'static str, to: Value) -> [Case; 2] {
    [case(there, [from.clone()], to.clone()), case(back, [to], from)]
}

/// Casts and packing with 8-, 16- and 64-bit types.
pub fn widths() -> Vec<Case> {
    const BITS: i128 = 0x8877_E655_C433_A211;
    // The lowest `total` of `BITS`, as integers of type `t`.
    let split = |t, total| {
        let parts: Vec<_> = (0..total / width(t)).map(|at| BITS >> (at * width(t))).collect();
        integers(t, &parts)
    };
    let (half, half_bits) = (floats("f16", &[1.0, -2.5]), [0x3C00, 0xC100]);
    let (double, double_bits) = (floats("f64", &[1.0, -2.5]), [0x3FF0 << 48, 0xC004 << 48]);
    let mut cases = Vec::new();
    for (there, back, t) in [
        ("float16_bits_to_int16", "int16_bits_to_float16", "i16"),
        ("half_bits_to_int16", "int16_bits_to_half", "i16"),
        ("float16_bits_to_uint16", "uint16_bits_to_float16", "u16"),
        ("half_bits_to_uint16", "uint16_bits_to_half", "u16"),
    ] {
        cases.extend(both_ways(there, half.clone(), back, integers(t, &half_bits)));
    }
    for (there, back, t) in [
        ("double_bits_to_int64", "int64_bits_to_double", "i64"),
        ("double_bits_to_uint64", "uint64_bits_to_double", "u64"),
    ] {
        cases.extend(both_ways(there, double.clone(), back, integers(t, &double_bits)));
    }
    for (there, back, part, whole) in [
        ("pack16", "unpack8", "i8", "i16"),
        ("pack32", "unpack8", "u8", "u32"),
        ("pack32", "unpack16", "i16", "i32"),
        ("pack64", "unpack16", "u16", "u64"),
        ("pack64", "unpack32", "i32", "i64"),
        ("pack_int2x16", "unpack_int2x16", "i16", "i32"),
        ("pack_uint2x16", "unpack_uint2x16", "u16", "u32"),
        ("pack_int4x16", "unpack_int4x16", "i16", "i64"),
        ("pack_uint4x16", "unpack_uint4x16", "u16", "u64"),
        ("pack_int2x32", "unpack_int2x32", "i32", "i64"),
        ("pack_uint2x32", "unpack_uint2x32", "u32", "u64"),
    ] {
        cases.extend(both_ways(there, split(part, width(whole)), back, split(whole, width(whole))));
    }
    let halves = integers("u32", &[1 << 31, 0xC004 << 16]);
    let joined = floats("f64", &[-2.5 - 2f64.powi(-20)]);
    cases.extend(both_ways("pack_double2x32", halves, "unpack_double2x32", joined));
    cases.extend(both_ways(
        "pack_float2x16",
        half,
        "unpack_float2x16",
        integers("u32", &[0xC100_3C00]),
    ));
    cases
}
