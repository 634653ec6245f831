//! Checks the format of `debug_printf` against its values, as rustc does for `println!`.

use super::Module;
use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::config::Language;
use crate::error;
use crate::types::{Scalar, Type};

/// `at` is the place of the format, and `spans` has that of each value or is empty.
pub fn check(
    module: &Module,
    mut format: &str,
    values: &[Type],
    at: Span,
    spans: &[Span],
) -> Fallible<()> {
    if format.contains('\0') {
        return Err(error!(InvalidArgument, at, "a format cannot hold a NUL character"));
    }
    let mut count = 0;
    while let Some((_, rest)) = format.split_once('%') {
        if let Some(after) = rest.strip_prefix('%') {
            format = after;
            continue;
        }
        let Some((length, rows, letter, is_long)) = specifier(rest.as_bytes()) else {
            return Err(error!(
                InvalidArgument,
                at, "this format has a `%` that starts no specifier"
            )
            .note("specifiers look like `%d`, `%u`, `%x`, `%.2f`, `%lu` and `%v3f`; `%%` is `%`"));
        };
        let (text, span) = (&rest[..length], spans.get(count).copied().unwrap_or(at));
        let Some(&ty) = values.get(count) else {
            return Err(error!(InvalidArgument, at, "`%{text}` has no value to print"));
        };

        let long_integer = ty.is_integer() && ty.scalar().map(Scalar::bits) == Some(64);
        let fits = match letter {
            // C's `printf` takes either sign, and programs count on it.
            b'd' | b'i' | b'u' if module.language != Language::Fgt && ty.is_integer() => {
                is_long == long_integer
            }
            b'd' | b'i' => (ty.is_signed() || ty.is_bool()) && is_long == long_integer,
            b'u' => !ty.is_float() && !ty.is_signed() && is_long == long_integer,
            b'x' | b'X' | b'o' => ty.is_integer() && is_long == long_integer,
            _ => ty.is_float(),
        };
        if !fits || rows != ty.rows() {
            let name = module.type_name(ty);
            return Err(error!(
                InvalidArgument,
                span, "`%{text}` cannot print a value of type `{name}`"
            )
            .help(&format!("write `%{}`", specifier_for(ty, long_integer))));
        }
        format = &rest[length..];
        count += 1;
    }
    if count < values.len() {
        let span = spans.get(count).copied().unwrap_or(at);
        return Err(error!(InvalidArgument, span, "the format never prints this value"));
    }
    Ok(())
}

/// The length of the specifier after a `%`, its number of components, its letter, and whether it
/// has an `l`.
fn specifier(text: &[u8]) -> Option<(usize, u32, u8, bool)> {
    let mut rest = text;
    while let [b'0'..=b'9' | b'.', after @ ..] = rest {
        rest = after;
    }
    let (rows, rest) = match rest {
        [b'v', rows @ b'2'..=b'4', rest @ ..] => (rows - b'0', rest),
        _ => (1, rest),
    };
    let (letter, is_long, rest) = match *rest {
        [b'l', letter, ref rest @ ..] => (letter, true, rest),
        [letter, ref rest @ ..] => (letter, false, rest),
        [] => return None,
    };
    let letters: &[u8] = if is_long { b"diuxf" } else { b"diuxXofFeEgGaA" };
    letters.contains(&letter).then_some((text.len() - rest.len(), rows as u32, letter, is_long))
}

fn specifier_for(ty: Type, is_long: bool) -> String {
    let vector = ["", "v2", "v3", "v4"][ty.rows() as usize - 1];
    let letter = match (ty.is_float(), ty.is_signed()) {
        (true, _) => "f",
        (_, true) => "d",
        _ => "u",
    };
    [vector, if is_long { "l" } else { "" }, letter].concat()
}
