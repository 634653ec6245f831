use std::io;
use std::path::{Path, PathBuf};

use super::Parsed;
use crate::base::code::Code;
use crate::base::limit::FILES;
use crate::base::loader::Loader;
use crate::config::Options;

struct Folder(&'static [(&'static str, &'static str)]);

impl Loader for Folder {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|file| Path::new(file.0) == path);
        file.map(|file| file.1.into()).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn paths(list: &[&str]) -> Vec<PathBuf> {
    list.iter().map(PathBuf::from).collect()
}

#[test]
fn imports_are_found_in_order_and_read_once() {
    let folder = Folder(&[
        ("s/main.fgt", r#"import "lib/a.fgt" import "./b.fgt" import "c.fgt" const M = 0"#),
        ("s/lib/a.fgt", r#"import "../b.fgt" const A = 0"#),
        ("s/b.fgt", r#"import "c.fgt" const B = 0"#),
        ("second/b.fgt", "wrong"),
        ("second/c.fgt", "const C = 0"),
    ]);
    let options = Options { include: paths(&["first", "second"]), ..Options::default() };
    let parsed = Parsed::new("s/main.fgt", None, Some(&folder), &options);
    assert_eq!(parsed.printed(), "0 C = 0; 0 B = 0; 0 A = 0; 0 M = 0");
    let imports: Vec<_> = parsed.program().files.iter().map(|file| file.imports.clone()).collect();
    assert_eq!(imports, [vec![], vec![0], vec![1], vec![2, 1, 0]]);
    assert_eq!(
        parsed.loaded.read,
        paths(&["s/main.fgt", "s/lib/a.fgt", "s/b.fgt", "second/c.fgt"])
    );
    assert_eq!(parsed.loaded.missing, paths(&["s/c.fgt", "first/c.fgt"]));
}

#[test]
fn a_cycle_shows_its_chain_beside_other_errors() {
    let folder = Folder(&[
        ("a.fgt", r#"import "b.fgt" import "none.fgt""#),
        ("b.fgt", r#"import "c.fgt" const"#),
        ("c.fgt", r#"import "a.fgt""#),
    ]);
    let parsed = Parsed::new("a.fgt", None, Some(&folder), &Options::default());
    let codes: Vec<_> = parsed.errors.iter().map(|error| error.code).collect();
    assert_eq!(codes, [Code::Syntax, Code::ImportCycle, Code::ImportNotFound]);
    assert_eq!(parsed.errors[1].notes, ["the chain is `a.fgt` -> `b.fgt` -> `c.fgt` -> `a.fgt`"]);
}

#[test]
fn an_endless_chain_of_imports_is_refused() {
    struct Endless;
    impl Loader for Endless {
        fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
            let number: usize = path.to_str().unwrap().parse().unwrap();
            Ok(format!("import \"{}\"", number + 1).into())
        }
    }
    let parsed = Parsed::new("0", None, Some(&Endless), &Options::default());
    assert_eq!(parsed.messages(), [format!("a shader can have at most {FILES} files")]);
}

#[test]
fn defines_are_expressions_and_the_last_wins() {
    let define = |pairs: &[(&str, &str)]| {
        let define = pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Parsed::new("a.fgt", Some(b""), None, &Options { define, ..Options::default() })
    };
    let parsed = define(&[("A", "1 +"), ("B", ""), ("A", "vec2(1, 2) * 2")]);
    assert_eq!(parsed.printed(), "define B true; define A (vec2(1, 2) * 2)");
    for value in ["1 +", "1 2", "(", ".5", "// nothing", "a < b < c"] {
        let codes: Vec<_> = define(&[("A", value)]).errors.iter().map(|error| error.code).collect();
        assert_eq!(codes, [Code::InvalidDefine], "{value}");
    }
}
