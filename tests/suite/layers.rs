//! Imports in fgt-core point one way: down the table of layers in docs/architecture.md.

use fgt_tests::{Result, Trial, files, root, trial};

pub fn trials() -> Vec<Trial> {
    vec![trial("layers::imports_point_down", imports_point_down)]
}

fn imports_point_down() -> Result {
    let page = std::fs::read_to_string(root().join("docs/architecture.md"))?;
    let table = page
        .split("## ")
        .find(|section| section.starts_with("The layers"))
        .ok_or("no table of layers")?;
    let layers: Vec<&str> =
        table.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    let (source, mut faults, mut checked) = (root().join("fgt-core/src"), Vec::new(), 0);
    for path in files(&source, "rs") {
        let parts: Vec<_> =
            path.strip_prefix(&source)?.iter().filter_map(|part| part.to_str()).collect();
        if parts == ["lib.rs"] || parts.iter().any(|part| part.starts_with("test")) {
            continue;
        }
        let own = layers
            .iter()
            .position(|&layer| layer == parts[0].trim_end_matches(".rs"))
            .ok_or_else(|| format!("`{}` is not in the table", parts[0]))?;
        let text = std::fs::read_to_string(&path)?;
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap_or("");
        for line in product.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for import in line.split("crate::").skip(1) {
                let mut words = import
                    .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .filter(|word| !word.is_empty());
                let firsts: Vec<&str> = words
                    .by_ref()
                    .take(if import.starts_with('{') { usize::MAX } else { 1 })
                    .collect();
                let is_up = firsts.iter().any(|first| layers[..own].contains(first));
                // Front ends may share `c` and `files`.
                let is_sideways = matches!(parts[0], "front" | "back")
                    && firsts == [parts[0]]
                    && words.next().is_some_and(|other| ![parts[1], "c", "files"].contains(&other));
                if is_up || is_sideways {
                    faults.push(format!("{}: {}", parts.join("/"), line.trim()));
                }
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "only {checked} imports were found");
    assert_eq!(faults, [""; 0]);
    Ok(())
}
