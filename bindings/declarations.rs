//! Reads the declarations in `src/ops`. `src/ops/lowering/declare.rs` has the macros that the compiler sees.

use quote::ToTokens;
use std::error::Error;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, Item, Lit, LitInt, Token, Type, braced, bracketed, parenthesized, token};

#[derive(Default)]
pub struct Declarations {
    pub choices: Vec<Choice>,
    pub flags: Vec<Constant>,
    pub options: Vec<Options>,
    pub operations: Vec<Operation>,
}

/// What every declaration begins with.
pub struct Heading {
    pub doc: Vec<String>,
    pub name: String,
    pub c_name: String,
    /// The Rust module, as in `crate::ops::image::linear`.
    pub module: String,
}

pub struct Choice {
    pub heading: Heading,
    /// Each variant's name, with its constant.
    pub variants: Vec<(String, Constant)>,
}

pub struct Constant {
    pub doc: Vec<String>,
    pub name: String,
    pub value: String,
}

pub struct Options {
    pub heading: Heading,
    pub fields: Vec<Field>,
    pub first_size: String,
    /// The type and name of a C# parameter that stands for them all. Otherwise each is a parameter.
    pub dotnet: Option<(String, String)>,
}

pub struct Operation {
    pub heading: Heading,
    pub fields: Vec<Field>,
    /// If it has several: the struct of their handles.
    pub results: Option<Results>,
    pub dotnet: Option<Method>,
    pub matlab: Option<String>,
    /// Each is a list of arguments, and then of `option = value`.
    pub examples: Vec<Vec<String>>,
}

pub struct Results {
    pub c_name: String,
    /// Each one's documentation and name.
    pub members: Vec<(Vec<String>, String)>,
}

pub struct Method {
    pub class: String,
    pub name: String,
    /// The results' element types in each overload. With none, the public method is written by hand.
    pub results: Vec<Vec<String>>,
}

pub struct Field {
    pub doc: Vec<String>,
    pub name: String,
    /// With no spaces.
    pub rust_type: String,
    /// Of a list, slowest first.
    pub lengths: Vec<Length>,
    pub default: Option<String>,
}

pub enum Length {
    Fixed(String),
    /// Another field, and its limit.
    Field(String, String),
}

/// What a field's type means to the shims.
#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Number,
    /// A fixed list in options, by its elements' type and its length.
    Numbers(&'a str, &'a str),
    Array {
        is_optional: bool,
    },
    Target,
    ArrayOrNumber,
    Scalar,
    ResultType,
    Reserved,
    Order,
    Weights,
    Integers,
    Mask,
    Choice(&'a Choice),
    Options(&'a Options),
}

impl Declarations {
    /// `None` if a file is not Rust.
    pub fn read() -> Result<Option<Self>, Box<dyn Error>> {
        let mut all = Self::default();
        for path in glob::glob("src/ops/**/*.rs")? {
            let path = path?;
            let parts: Vec<_> =
                path.with_extension("").iter().skip(1).map(|part| part.to_string_lossy().into_owned()).collect();
            let module = format!("crate::{}", parts.join("::"));
            // The compiler, which comes next, tells a syntax error better.
            let Ok(file) = syn::parse_file(&std::fs::read_to_string(&path)?) else { return Ok(None) };
            let added = file.items.iter().try_for_each(|item| all.add(item, &module));
            added.map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        Ok(Some(all))
    }

    fn add(&mut self, item: &Item, module: &str) -> syn::Result<()> {
        match item {
            Item::Const(item) if item.ident.to_string().starts_with("KEEL_") => {
                self.flags.push(Constant {
                    doc: doc_of(&item.attrs),
                    name: text(&item.ident),
                    value: text(&item.expr),
                });
            }
            Item::Macro(item) if ["choice", "options", "operation"].iter().any(|name| item.mac.path.is_ident(name)) => {
                item.mac.parse_body_with(|input: ParseStream| {
                    let heading = Heading::parse(input, module)?;
                    match &text(&item.mac.path)[..] {
                        "choice" => Choice::parse(input, heading).map(|choice| self.choices.push(choice)),
                        "options" => Options::parse(input, heading).map(|options| self.options.push(options)),
                        _ => Operation::parse(input, heading).map(|operation| self.operations.push(operation)),
                    }
                })?;
            }
            _ => {}
        }
        Ok(())
    }

    pub fn kind_of<'a>(&'a self, field: &'a Field) -> Kind<'a> {
        let is_it = |heading: &Heading| heading.name == field.rust_type;
        match &field.rust_type[..] {
            "i32" | "u32" | "i64" | "f64" => Kind::Number,
            "View" => Kind::Array { is_optional: false },
            "Option<View>" => Kind::Array { is_optional: true },
            "Target" => Kind::Target,
            "Value" => Kind::ArrayOrNumber,
            "Scalar" => Kind::Scalar,
            "Option<DType>" => Kind::ResultType,
            "Reserved" => Kind::Reserved,
            "Order" => Kind::Order,
            "Vec<f64>" => Kind::Weights,
            "Vec<i64>" => Kind::Integers,
            "Option<Vec<u8>>" => Kind::Mask,
            other => {
                (other.trim_matches(['[', ']']).split_once(';').map(|(element, count)| Kind::Numbers(element, count)))
                    .or(self.choices.iter().find(|choice| is_it(&choice.heading)).map(Kind::Choice))
                    .or(self.options.iter().find(|options| is_it(&options.heading)).map(Kind::Options))
                    .unwrap_or_else(|| {
                        panic!("{} is of type {other}, which bindings/declarations.rs does not know", field.name)
                    })
            }
        }
    }
}

impl Operation {
    /// An operation with a target has no destination and no result.
    pub fn target(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.rust_type == "Target")
    }

    /// If the field is a length of a list: that list, and which of its axes.
    pub fn measured_by(&self, field: &Field) -> Option<(&Field, usize)> {
        let is_it = |length: &Length| matches!(length, Length::Field(name, _) if *name == field.name);
        self.fields.iter().find_map(|list| Some((list, list.lengths.iter().position(is_it)?)))
    }
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

fn doc_of(attributes: &[Attribute]) -> Vec<String> {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
        _ => None,
    };
    attributes.iter().filter_map(line).collect()
}

fn next<T: Parse + ToTokens>(input: ParseStream) -> syn::Result<String> {
    input.parse::<T>().map(|parsed| text(&parsed))
}

fn list<T>(input: ParseStream, item: fn(ParseStream) -> syn::Result<T>) -> syn::Result<Vec<T>> {
    Ok(input.parse_terminated(item, Token![,])?.into_iter().collect())
}

fn braced_list<T>(input: ParseStream, item: fn(ParseStream) -> syn::Result<T>) -> syn::Result<Vec<T>> {
    let inside;
    braced!(inside in input);
    list(&inside, item)
}

/// Reads each `keyword ...;` after the fields.
fn clauses(input: ParseStream, mut read: impl FnMut(&str) -> syn::Result<()>) -> syn::Result<()> {
    while !input.is_empty() {
        read(&next::<Ident>(input)?)?;
        input.parse::<Token![;]>()?;
    }
    Ok(())
}

impl Heading {
    fn parse(input: ParseStream, module: &str) -> syn::Result<Self> {
        let (doc, name) = (doc_of(&input.call(Attribute::parse_outer)?), next::<Ident>(input)?);
        input.parse::<Token![as]>()?;
        Ok(Self { doc, name, c_name: next::<Ident>(input)?, module: module.into() })
    }
}

impl Choice {
    fn parse(input: ParseStream, heading: Heading) -> syn::Result<Self> {
        let variant = |input: ParseStream| {
            let (doc, variant) = (doc_of(&input.call(Attribute::parse_outer)?), next::<Ident>(input)?);
            let (_, value, _) = (input.parse::<Token![=]>()?, next::<LitInt>(input)?, input.parse::<Token![as]>()?);
            Ok((variant, Constant { doc, name: next::<Ident>(input)?, value }))
        };
        Ok(Self { heading, variants: braced_list(input, variant)? })
    }
}

impl Field {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (doc, name) = (doc_of(&input.call(Attribute::parse_outer)?), next::<Ident>(input)?);
        let (_, rust_type, mut lengths) = (input.parse::<Token![:]>()?, next::<Type>(input)?, Vec::new());
        if input.peek(token::Bracket) {
            let inside;
            bracketed!(inside in input);
            lengths = list(&inside, |input| {
                let length = next::<Expr>(input)?;
                let limited = length.split_once("<=").map(|(name, limit)| Length::Field(name.into(), limit.into()));
                Ok(limited.unwrap_or(Length::Fixed(length)))
            })?;
        }
        let default = input.parse::<Option<Token![=]>>()?.map(|_| next::<Lit>(input)).transpose()?;
        Ok(Self { doc, name, rust_type, lengths, default })
    }
}

impl Options {
    fn parse(input: ParseStream, heading: Heading) -> syn::Result<Self> {
        let mut options =
            Self { heading, fields: braced_list(input, Field::parse)?, first_size: String::new(), dotnet: None };
        clauses(input, |keyword| {
            match keyword {
                "first_size" => options.first_size = next::<LitInt>(input)?,
                "dotnet" => {
                    let its_type = next::<Ident>(input)? + &next::<Option<Token![?]>>(input)?;
                    options.dotnet = Some((its_type, next::<Ident>(input)?));
                }
                _ => return Err(input.error(format!("options take first_size and dotnet, and not {keyword}"))),
            }
            Ok(())
        })?;
        Ok(options)
    }
}

impl Operation {
    fn parse(input: ParseStream, heading: Heading) -> syn::Result<Self> {
        let fields = braced_list(input, Field::parse)?;
        let mut operation = Self { heading, fields, results: None, dotnet: None, matlab: None, examples: Vec::new() };
        let dotted = || {
            Punctuated::<Ident, Token![.]>::parse_separated_nonempty_with(input, Ident::parse_any)
                .map(|path| text(&path))
        };
        clauses(input, |keyword| {
            match keyword {
                "dotnet" => {
                    let path = dotted()?;
                    let (class, name) = path.split_once('.').unwrap_or((&path, &operation.heading.name));
                    let results = match input.parse::<Option<Token![->]>>()? {
                        Some(_) => {
                            let overloads = Punctuated::<Type, Token![,]>::parse_separated_nonempty(input)?;
                            let elements =
                                |all: String| all.trim_matches(['(', ')']).split(',').map(Into::into).collect();
                            overloads.iter().map(text).map(elements).collect()
                        }
                        None if next::<Ident>(input)? == "by_hand" => Vec::new(),
                        None => return Err(input.error("a C# method needs `-> ` and its results' types, or `by_hand`")),
                    };
                    operation.dotnet = Some(Method { class: class.into(), name: name.into(), results });
                }
                "results" => {
                    let member =
                        |input: ParseStream| Ok((doc_of(&input.call(Attribute::parse_outer)?), next::<Ident>(input)?));
                    operation.results =
                        Some(Results { c_name: next::<Ident>(input)?, members: braced_list(input, member)? });
                }
                "matlab" => operation.matlab = Some(dotted()?),
                "example" => {
                    let inside;
                    parenthesized!(inside in input);
                    operation.examples.push(list(&inside, next::<Expr>)?);
                }
                _ => {
                    return Err(input
                        .error(format!("an operation takes results, dotnet, matlab and example, and not {keyword}")));
                }
            }
            Ok(())
        })?;
        if operation.examples.is_empty() { Err(input.error("an operation needs an example")) } else { Ok(operation) }
    }
}
