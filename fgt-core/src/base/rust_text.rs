//! Users' names and SPIR-V words, written as Rust source.

/// The strict and reserved keywords of every edition that can be raw identifiers.
const KEYWORDS: &str = " abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while yield ";

/// A Rust identifier for any name: `r#type`, `self_`, `_2d`, and `tone_map` for `tone-map`.
pub fn identifier(name: &str) -> String {
    let mut text = String::new();
    for character in name.chars() {
        let fits = character.is_ascii_alphanumeric() || unicode_ident::is_xid_continue(character);
        if text.is_empty() && fits && character != '_' && !unicode_ident::is_xid_start(character) {
            text.push('_');
        }
        text.push(if fits { character } else { '_' });
    }
    match text.as_str() {
        "" | "_" => "__".to_owned(),
        "self" | "Self" | "super" | "crate" => text + "_",
        word if is_keyword(word) => format!("r#{word}"),
        _ => text,
    }
}

fn is_keyword(word: &str) -> bool {
    // The search is slow at opt-level 0, and most names need none.
    word.len() <= 8
        && word.bytes().all(|byte| byte.is_ascii_lowercase())
        && KEYWORDS.contains(&format!(" {word} "))
}

/// An expression of type `&[u32]`. Unlike transmuted bytes it is safe, and right on any target.
pub fn words_literal(mut words: &[u32]) -> String {
    // Written digit by digit from the end: `write!` is several times slower at opt-level 0.
    let mut buffer = vec![b','; words.len() * 11];
    let digits = buffer.as_mut_slice();
    let mut at = digits.len();
    while let [before @ .., last] = words {
        let mut word = *last;
        at -= 1;
        loop {
            at -= 1;
            digits[at] = b'0' + (word % 10) as u8;
            word /= 10;
            if word == 0 {
                break;
            }
        }
        words = before;
    }
    format!("&[{}]", str::from_utf8(&digits[at..]).expect("digits are ASCII"))
}

#[cfg(test)]
mod tests {
    use super::{identifier, words_literal};

    #[test]
    fn escapes_names() {
        let names = ["blur", "tone-map", "2d", "type", "yield", "self", "-", "grün", "a\"b\n"];
        let escaped =
            ["blur", "tone_map", "_2d", "r#type", "r#yield", "self_", "__", "grün", "a_b_"];
        assert_eq!(names.map(identifier), escaped);
    }

    #[test]
    fn writes_words() {
        assert_eq!(words_literal(&[u32::MAX, 0, 10]), "&[4294967295,0,10,]");
        assert_eq!(words_literal(&[]), "&[]");
    }
}
