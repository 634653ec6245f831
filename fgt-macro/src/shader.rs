//! `fgt_shader!`: one module, as an expression.

use fgt_core::host::words_literal;
use fgt_core::{Compilation, Shader, Span, error};
use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

use crate::invocation::Invocation;
use crate::report::Reporter;

pub fn expand(input: TokenStream) -> TokenStream {
    let mut reporter = Reporter::new();
    let mut code = String::new();
    // After an error too the value has the right type, so that rustc has nothing to add.
    let (mut value, mut is_text) = ("&[]".to_owned(), false);
    match Invocation::parse(input) {
        Ok(mut invocation) => {
            // One expression has one value, so the text takes the place of the words.
            is_text = invocation.settings.options.glsl.version.is_some();
            invocation.settings.options.glsl.only = true;
            if is_text {
                value = "\"\"".to_owned();
            }
            if let Some(compilation) = invocation.compile(&mut reporter, &mut code)
                && let Some(shader) = select(&invocation, &compilation, &mut reporter)
            {
                value = match &shader.glsl {
                    Some(glsl) => format!("{:?}", glsl.text),
                    None => words_literal(&shader.words),
                };
            }
        }
        Err(error) => reporter.syntax_error(&error),
    }
    // The `const` keeps the type a slice wherever the expression stands.
    let ty = if is_text { "::core::primitive::str" } else { "[::core::primitive::u32]" };
    code += &format!("const SHADER: &{ty} = {value}; SHADER");
    let mut block = TokenStream::from(reporter.finish());
    block.extend([code.parse::<TokenStream>().expect("the generated code is well formed")]);
    TokenTree::Group(Group::new(Delimiter::Brace, block)).into()
}

/// The one stage block that the invocation asks for.
fn select<'a>(
    invocation: &Invocation,
    compilation: &'a Compilation,
    reporter: &mut Reporter,
) -> Option<&'a Shader> {
    let selection = &invocation.settings.selection;
    let (mut wanted, mut all) = (Vec::new(), Vec::new());
    for shader in &compilation.shaders {
        all.push(shader.stage.describe(shader.name.as_deref()));
        if selection.wants(shader.stage, shader.name.as_deref()) {
            wanted.push(shader);
        }
    }
    let error = match wanted[..] {
        [shader] => return Some(shader),
        [] => error!(NoSuchShader, Span::NONE, "the shader has no {selection}"),
        [first, ..] => {
            let mut options = Vec::new();
            if wanted.iter().any(|other| other.stage != first.stage) {
                options.push(format!("stage = {}", first.stage.name()));
            }
            if wanted[1..].iter().any(|other| other.stage == first.stage) {
                options.push(format!("entry = {:?}", first.name.as_deref().unwrap_or("main")));
            }
            let count = wanted.len();
            error!(
                NoSuchShader,
                Span::NONE,
                "`fgt_shader!` gives one module, and there are {count}"
            )
            .help(&format!("choose one, as with `{}`", invocation.spell(&options.join(", "))))
        }
    };
    let error = match all.is_empty() {
        true => error.help("add one, such as `fragment_shader { .. }`"),
        false => error.note(&format!("it has {}", all.join(", "))),
    };
    invocation.report(&error, &compilation.warnings.sources, reporter);
    None
}
