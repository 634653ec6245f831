//! The options of an invocation: `name`, `name = value` or `name(value, ..)`, between commas.
//! What the names and values mean is `Options::set`'s to say.

use fgt_core::host::{RustOptions, Selection, nearest};
use fgt_core::{Options, Stage};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Error, LitStr, Token, parenthesized, token};

use crate::printer::Printed;

#[derive(Default)]
pub struct Settings {
    pub options: Options,
    pub selection: Selection,
    pub rust: RustOptions,
    defines: Vec<Ident>,
}

impl Settings {
    pub fn parse(&mut self, input: ParseStream) -> syn::Result<()> {
        while !input.is_empty() {
            let Ok(name) = input.call(Ident::parse_any) else {
                return Err(input.error("expected an option, such as `target = \"vulkan1.2\"`"));
            };
            if input.peek(token::Paren) {
                let list;
                parenthesized!(list in input);
                while !list.is_empty() {
                    self.parse_value(&name, &list)?;
                    parse_comma(&list)?;
                }
            } else if input.parse::<Option<Token![=]>>()?.is_some() {
                self.parse_value(&name, input)?;
            } else if input.peek(Token![:]) {
                return Err(input.error(format!("an option is written `{name} = value`")));
            } else if name == "define" || name == "include" || name == "entry" {
                return Err(Error::new(name.span(), format!("`{name}` needs a value")));
            } else {
                self.set(&name, "", name.span())?;
            }
            parse_comma(input)?;
        }
        Ok(())
    }

    /// Reads `value` or `key = value`, up to a comma.
    fn parse_value(&mut self, name: &Ident, input: ParseStream) -> syn::Result<()> {
        let span = input.span();
        let mut text = String::new();
        let is_keyed = input.peek(Ident::peek_any) && input.peek2(Token![=]);
        if input.peek(Ident::peek_any) && name == "define" {
            self.defines.push(input.fork().call(Ident::parse_any)?);
        }
        if is_keyed {
            text = format!("{}=", input.call(Ident::parse_any)?);
            input.parse::<Token![=]>()?;
        }
        if input.is_empty() || input.peek(Token![,]) {
            return Err(Error::new(name.span(), format!("`{name}` needs a value")));
        }
        if input.peek(LitStr) {
            text += &input.parse::<LitStr>()?.value();
            return self.set(name, &text, span);
        }
        let mut tokens = TokenStream::new();
        while !input.is_empty() && !input.peek(Token![,]) {
            tokens.extend([input.parse::<TokenTree>()?]);
        }
        let tokens: Vec<_> = proc_macro::TokenStream::from(tokens).into_iter().collect();
        let value = Printed::new(&tokens).text;
        // Rust takes `vulkan1.2` and `vulkan-minimum` for several tokens.
        text += &if name == "define" { value } else { value.replace(' ', "") };
        self.set(name, &text, span)
    }

    /// An empty value stands for the name alone, which turns a switch on.
    fn set(&mut self, name: &Ident, value: &str, span: Span) -> syn::Result<()> {
        let result = match name.to_string().as_str() {
            "stage" => self.selection.set_stage(value),
            "lang" => value.parse().map(|language| self.selection.language = Some(language)),
            "entry" => {
                self.selection.set_entry(value);
                Ok(())
            }
            name => {
                let value = if value.is_empty() { "true" } else { value };
                self.rust.set(name, value).unwrap_or_else(|| self.options.set(name, value))
            }
        };
        let Err(mut unknown) = result else { return Ok(()) };
        if unknown.what == "option" {
            unknown.expected.splice(..0, ["lang", "stage", "entry"]);
            unknown.expected.extend(["bytemuck", "glam", "mint"]);
            let text = match nearest(&unknown.found, &mut unknown.expected.iter().copied()) {
                Some(meant) => format!("unknown option `{name}`: did you mean `{meant}`?"),
                None if Stage::from_name(&unknown.found).is_some() => {
                    format!("write `stage = {name}`")
                }
                None => unknown.to_string(),
            };
            return Err(Error::new(name.span(), text));
        }
        if value.is_empty() {
            let expected = unknown.expected.join(", ");
            return Err(Error::new(span, format!("`{name}` needs a value: one of {expected}")));
        }
        Err(Error::new(span, unknown))
    }

    /// Where the define stands that a message names.
    pub fn define_named_in(&self, message: &str) -> Option<proc_macro::Span> {
        let define = self.defines.iter().rfind(|name| message.contains(&format!("`{name}`")))?;
        Some(define.span().unwrap())
    }
}

fn parse_comma(input: ParseStream) -> syn::Result<()> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(())
}
