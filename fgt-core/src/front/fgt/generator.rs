//! Turns grammar.pest into the committed parser, so that users do not build pest's generator.

use std::path::Path;

const GRAMMAR: &str = include_str!("grammar.pest");

const PAIR: &str = "\
type State<'i> = Box<pest::ParserState<'i, Rule>>;
type Outcome<'i> = pest::ParseResult<State<'i>>;
fn pair<'i>(state: State<'i>, rule: Rule, body: fn(State<'i>) -> Outcome<'i>) -> Outcome<'i> {
    state.rule(rule, body)
}";

fn generate() -> String {
    // pest writes its tightest code for atomic rules, with no calls to skip white space. The
    // grammar has none to skip, so every rule is generated as atomic and then unwrapped again.
    let atomic = GRAMMAR.replace(" = _{", " = @{").replace(" = {", " = @{");
    let input = format!("#[grammar_inline = {atomic:?}] struct Grammar;");
    let mut code = pest_generator::derive_parser(input.parse().unwrap(), false).to_string();
    code = code.replace("state . atomic (:: pest :: Atomicity :: Atomic , | state | ", "(");
    code = code.replace(":: alloc ::", ":: std ::").replace(":: core ::", ":: std ::");

    let mut letters = String::new();
    for (name, body) in GRAMMAR.lines().filter_map(|line| line.split_once(" = _{")) {
        let wrapper = format!("state . rule (Rule :: r#{name} , | state | ");
        assert!(code.contains(&wrapper), "pest has changed how it writes `{name}`");
        code = code.replace(&wrapper, "(");
        if name.starts_with(char::is_uppercase) {
            letters += &format!("    pub const {name}: u8 = b'{}';\n", &body[2..3]);
        }
    }
    // With a pointer for its closure, pest's large `rule` is compiled once and not for each rule.
    code = code.replace(
        "state . rule (Rule ::",
        "crate :: front :: fgt :: generated :: pair (state , Rule ::",
    );
    let code = code.replace(" # [inline]", "\n# [inline]");
    format!(
        "// Generated from grammar.pest by generator.rs. Do not edit.\n\
         #![allow(dead_code, unused_parens, unused_braces, clippy::all)]\n\n\
         pub mod letter {{\n{letters}}}\n\npub struct Grammar;\n\n{PAIR}\n\n{code}\n"
    )
}

#[test]
fn generated_parser_is_fresh() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/front/fgt/generated/mod.rs");
    let fresh = generate().replace("\r\n", "\n");
    if std::env::var_os("FGT_BLESS").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == fresh, "run `FGT_BLESS=1 cargo test -p fgt-core generated`");
}
