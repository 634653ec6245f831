//! Finds what a misspelled name was meant to be.

/// Longer names are compared only for case and underscores, to bound the work.
const LONGEST: usize = 64;

/// The candidate nearest to `name`, if one is near enough to be a slip of the keyboard.
pub fn nearest<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    let plain = without_style(name);
    let mut best = None;
    let mut allowed = plain.len() / 3;
    for candidate in candidates {
        if candidate == name || candidate.len().abs_diff(name.len()) > LONGEST / 4 {
            continue;
        }
        let other = without_style(candidate);
        if other == plain {
            return Some(candidate);
        }
        if plain.len() <= LONGEST && plain.len().abs_diff(other.len()) <= allowed {
            let distance = edit_distance(&plain, &other);
            if distance <= allowed {
                best = Some(candidate);
                allowed = distance - 1;
            }
        }
    }
    best
}

/// The letters of a name without case or underscores, which is how `texelFetch` finds `texel_fetch`.
pub fn without_style(name: &str) -> Vec<u8> {
    let mut letters = Vec::with_capacity(name.len());
    for byte in name.as_bytes() {
        if *byte != b'_' {
            letters.push(byte.to_ascii_lowercase());
        }
    }
    letters
}

/// Insertions, deletions, replacements and swaps of neighbours needed to turn `a` into `b`.
pub fn edit_distance(a: &[u8], b: &[u8]) -> usize {
    let width = b.len() + 1;
    let mut cost = vec![0; (a.len() + 1) * width];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            let at = i * width + j;
            if i == 0 || j == 0 {
                cost[at] = i + j;
                continue;
            }
            let replace = cost[at - width - 1] + usize::from(a[i - 1] != b[j - 1]);
            cost[at] = replace.min(cost[at - 1] + 1).min(cost[at - width] + 1);
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                cost[at] = cost[at].min(cost[at - 2 * width - 2] + 1);
            }
        }
    }
    cost[cost.len() - 1]
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn finds_slips_and_other_styles_only() {
        let find = |name| nearest(name, &mut ["color", "texel_fetch", "x"].into_iter());
        assert_eq!(find("colr"), Some("color"));
        assert_eq!(find("cloor"), Some("color"));
        assert_eq!(find("texelFetch"), Some("texel_fetch"));
        assert_eq!(find("y"), None);
        assert_eq!(find("normal"), None);
    }
}
