//! The values of numbers and strings.

use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::error;
use crate::types::{Number, Scalar};

/// A number with the type that GLSL gives it. An integer too large for a signed type keeps its bits.
pub fn number(text: &str, span: Span) -> Fallible<(Scalar, Number)> {
    let bytes = text.as_bytes();
    let (radix, first) = match bytes {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let mut end = first;
    while end < bytes.len()
        && matches!((bytes[end], radix), (b'0'..=b'9', _) | (b'a'..=b'f' | b'A'..=b'F', 16))
    {
        end += 1;
    }
    let invalid = || error!(InvalidToken, span, "`{text}` is not a number");
    let scalar = match &bytes[end..] {
        [] => Scalar::I32,
        [b'u' | b'U'] => Scalar::U32,
        [b'l' | b'L'] | b"ll" | b"LL" => Scalar::I64,
        [b'u' | b'U', b'l' | b'L'] | b"ull" | b"ULL" => Scalar::U64,
        [b's' | b'S'] => Scalar::I16,
        [b'u' | b'U', b's' | b'S'] => Scalar::U16,
        _ if radix == 16 => return Err(invalid()),
        _ => return float(text).ok_or_else(invalid),
    };
    match u64::from_str_radix(&text[first..end], radix) {
        Ok(bits) if bits >> (scalar.bits() - 1) <= 1 => Ok((scalar, scalar.decode(bits))),
        Err(cause) if *cause.kind() != std::num::IntErrorKind::PosOverflow => Err(if radix == 8 {
            invalid().note("a number that starts with 0 is octal")
        } else {
            invalid()
        }),
        _ => {
            Err(error!(LiteralOutOfRange, span, "`{text}` does not fit in {} bits", scalar.bits()))
        }
    }
}

fn float(text: &str) -> Option<(Scalar, Number)> {
    let (scalar, suffix) = match text.as_bytes() {
        [.., b'l' | b'L', b'f' | b'F'] => (Scalar::F64, 2),
        [.., b'h' | b'H', b'f' | b'F'] => (Scalar::F16, 2),
        [.., b'f' | b'F'] => (Scalar::F32, 1),
        _ => (Scalar::F32, 0),
    };
    // It is rounded when it is used. Past the type's range it is infinite, as GLSL programs expect.
    Some((scalar, Number::Float(text[..text.len() - suffix].parse().ok()?)))
}

/// GLSL, unlike HLSL, has no `1f`.
pub fn check_point(float: &str, span: Span) -> Fallible<()> {
    if !matches!(float.as_bytes(), [.., b'f' | b'F']) || float.contains(['.', 'e', 'E']) {
        return Ok(());
    }
    let (digits, suffix) = float.split_at(float.trim_end_matches(char::is_alphabetic).len());
    Err(error!(InvalidToken, span, "a float needs a point or an exponent")
        .help(&format!("write `{digits}.0{suffix}`")))
}

/// The text between the quotes, with C's escapes resolved.
pub fn string(quoted: &str, span: Span) -> Fallible<String> {
    let joined = quoted[1..quoted.len() - 1].replace("\\\r\n", "").replace("\\\n", "");
    let (mut text, mut rest) = (String::new(), joined.as_str());
    while let Some((before, escape)) = rest.split_once('\\') {
        let Some((character, length)) = escaped(escape) else {
            let shown = escape.chars().next().unwrap_or(' ');
            return Err(error!(
                InvalidToken,
                span, "this string has an invalid escape, `\\{shown}`"
            ));
        };
        text += before;
        text.push(character);
        rest = &escape[length..];
    }
    Ok(text + rest)
}

/// What the start of `text` stands for after a backslash, and its length.
fn escaped(text: &str) -> Option<(char, usize)> {
    let (radix, first, most) = match text.chars().next()? {
        'x' => (16, 1, usize::MAX),
        '0'..='7' => (8, 0, 3),
        letter => {
            let position = "abfnrtv\\'\"?".find(letter)?;
            return Some((b"\x07\x08\x0C\n\r\t\x0B\\'\"?"[position].into(), 1));
        }
    };
    let end = first + text[first..].chars().take(most).take_while(|it| it.is_digit(radix)).count();
    Some((u8::from_str_radix(&text[first..end], radix).ok()?.into(), end))
}
