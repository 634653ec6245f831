//! Turns grammar.pest into the committed parser, so that users do not build pest's generator.

use std::path::Path;

use proc_macro2::{Group, TokenStream, TokenTree};

const GRAMMAR: &str = include_str!("grammar.pest");

const TYPES: &str = "\
type State<'i> = Box<pest::ParserState<'i, Rule>>;
type Outcome<'i> = Result<State<'i>, State<'i>>;
type Body<'i> = fn(State<'i>) -> Outcome<'i>;";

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
    let state = ":: std :: boxed :: Box < :: pest :: ParserState < '_ , Rule >>";
    let outcome = format!(":: pest :: ParseResult < {state} >");
    code = code.replace(&outcome, "Outcome").replace(state, "State");
    code = code.replace("super :: super :: Rule", "super :: super :: *");
    let code = without_closures(code.parse().unwrap()).to_string();
    let code = code.replace(" # [inline]", "\n# [inline]");
    format!(
        "// Generated from grammar.pest by generator.rs. Do not edit.\n\
         #![allow(dead_code, unused_parens, unused_braces, clippy::all)]\n\n\
         pub mod letter {{\n{letters}}}\n\npub struct Grammar;\n\n{TYPES}\n\n{code}\n"
    )
}

/// Each closure, with the instance of whatever takes it, would cost every user's cold build two or
/// three functions. So `and_then` and `or_else` become `match`, and other closures plain functions.
fn without_closures(code: TokenStream) -> TokenStream {
    let mut tokens = Vec::new();
    for token in code {
        let TokenTree::Group(group) = token else {
            tokens.push(token);
            continue;
        };
        let inner = without_closures(group.stream());
        let text = inner.to_string();
        let rewritten = match (&tokens[..], text.split_once("| state |")) {
            ([receiver @ .., TokenTree::Punct(dot), method], Some((others, body)))
                if dot.as_char() == '.' =>
            {
                let receiver: TokenStream = receiver.iter().cloned().collect();
                rewrite_call(&receiver.to_string(), &method.to_string(), others, body)
            }
            _ => {
                tokens.push(Group::new(group.delimiter(), inner).into());
                continue;
            }
        };
        tokens = rewritten.parse::<TokenStream>().unwrap().into_iter().collect();
    }
    tokens.into_iter().collect()
}

/// Stands for `receiver.method(others |state| body)`.
fn rewrite_call(receiver: &str, method: &str, others: &str, body: &str) -> String {
    let function = format!("{{ fn body(state: State) -> Outcome {body} body }}");
    match method {
        "and_then" => {
            format!("(match {receiver} {{ Ok(state) => {body} Err(state) => Err(state) }})")
        }
        "or_else" => {
            format!("(match {receiver} {{ Ok(state) => Ok(state), Err(state) => {body} }})")
        }
        // With a pointer, each of pest's own methods is compiled once.
        _ => format!("{receiver}.{method}::<Body>({others} {function})"),
    }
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
