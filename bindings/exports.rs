//! Writes the C exports, in Rust. cbindgen then makes their part of `keel.h`.

use crate::declarations::{Choice, Constant, Declarations, Field, Kind, Length, Operation, Options, Results};
use crate::{NOTICE, each, spellings};

pub fn write(all: &Declarations) -> String {
    let spellings = each(spellings::of(all), |spelling| {
        let spellings::Spelling { c, dotnet, matlab, parameters } = spelling;
        format!("    Spelling {{ c: {c:?}, dotnet: {dotnet:?}, matlab: {matlab:?}, parameters: &{parameters:?} }},\n")
    });
    format!(
        "// {NOTICE}\n\nuse super::operation::*;\n{}{}{}{}\npub(super) static SPELLINGS: &[Spelling] = &[\n{spellings}];\n",
        each(&all.choices, choice),
        each(&all.flags, |flag| format!("\n{}", constant(flag, "u32"))),
        each(&all.options, |options| self::options(all, options)),
        each(&all.operations, |operation| each(&operation.results, |results| self::results(operation, results))
            + &self::operation(all, operation)),
    )
}

fn doc(lines: &[String], indent: &str) -> String {
    each(lines, |line| format!("{indent}/// {line}").trim_end().to_owned() + "\n")
}

fn constant(Constant { doc: lines, name, value }: &Constant, its_type: &str) -> String {
    format!("{}pub const {name}: {its_type} = {value};\n", doc(lines, ""))
}

fn c_type(all: &Declarations, field: &Field) -> String {
    match all.kind_of(field) {
        Kind::Number => field.rust_type.clone(),
        Kind::Numbers(element, count) => format!("[{element}; {count}]"),
        Kind::Array { .. } | Kind::Target => "keel_array".into(),
        Kind::ArrayOrNumber | Kind::Scalar => "keel_arg".into(),
        Kind::ResultType => "keel_dtype".into(),
        Kind::Reserved => "u32".into(),
        Kind::Order => "keel_order".into(),
        Kind::Weights => "*const f64".into(),
        Kind::Integers => "*const i64".into(),
        Kind::Mask => "*const u8".into(),
        Kind::Choice(choice) => choice.heading.c_name.clone(),
        Kind::Options(options) => format!("*const {}", options.heading.c_name),
    }
}

/// The field in a struct's literal, from the C value that has its name.
fn converted(all: &Declarations, field: &Field) -> String {
    let name = &field.name;
    let lengths = field.lengths.iter().map(|length| match length {
        Length::Fixed(length) => length.clone(),
        Length::Field(name, limit) => format!("check_count({name:?}, {name}, {limit})?"),
    });
    let list = format!("list({name}, {}, {name:?})?.to_vec()", lengths.collect::<Vec<_>>().join(" * "));
    let value = match all.kind_of(field) {
        Kind::Number | Kind::Numbers(..) => return format!("{name},"),
        Kind::Array { is_optional: false } => format!("input(arrays, {name}, {name:?})?"),
        Kind::Array { is_optional: true } => format!("optional_input(arrays, {name}, {name:?})?"),
        Kind::Target => "Target".into(),
        Kind::ArrayOrNumber => format!("{name}.array_or_number(arrays, {name:?}, None)?"),
        Kind::Weights | Kind::Integers => list,
        Kind::Mask => format!("if {name}.is_null() {{ None }} else {{ Some({list}) }}"),
        Kind::Options(_) => format!("options_from({name})?"),
        _ => format!("FromC::from_c({name}, {name:?})?"),
    };
    format!("{name}: {value},")
}

fn choice(Choice { heading, variants }: &Choice) -> String {
    let (c_name, rust) = (&heading.c_name, format!("{}::{}", heading.module, heading.name));
    format!(
        "
{}pub type {c_name} = i32;

{}
impl FromC<{c_name}> for {rust} {{
    fn from_c(value: {c_name}, name: &str) -> Result<Self> {{
        choose!(name: value,
{}        )
    }}
}}
",
        doc(&heading.doc, ""),
        each(variants, |(_, its_constant)| constant(its_constant, c_name)),
        each(variants, |(variant, constant)| format!("            {} => Self::{variant},\n", constant.name)),
    )
}

fn options(all: &Declarations, Options { heading, fields, first_size, .. }: &Options) -> String {
    let (c_name, rust) = (&heading.c_name, format!("{}::{}", heading.module, heading.name));
    format!(
        "
{}#[repr(C)]
pub struct {c_name} {{
    pub size: u32,
{}}}

// SAFETY: it begins with its size, and holds only numbers.
unsafe impl Growing for {c_name} {{
    const FIRST_SIZE: usize = {first_size};
}}

impl FromC<{c_name}> for {rust} {{
    fn from_c(options: {c_name}, _: &str) -> Result<Self> {{
        let {c_name} {{ {}.. }} = options;
        Ok(Self {{
{}        }})
    }}
}}
",
        doc(&heading.doc, ""),
        each(fields, |field| format!("{}    pub {}: {},\n", doc(&field.doc, "    "), field.name, c_type(all, field))),
        each(fields, |field| format!("{}, ", field.name)),
        each(fields, |field| format!("            {}\n", converted(all, field))),
    )
}

fn results(operation: &Operation, Results { c_name, members }: &Results) -> String {
    format!(
        "
/// The arrays of {}. Among destinations, which may be NULL, each 0 asks for a new array. The results have a
/// handle for each array that there is, and may be NULL if none is new.
#[repr(C)]
pub struct {c_name} {{
{}}}
",
        operation.heading.c_name,
        each(members, |(lines, name)| format!("{}    pub {name}: keel_array,\n", doc(lines, "    "))),
    )
}

fn operation(all: &Declarations, operation @ Operation { heading, fields, .. }: &Operation) -> String {
    let (c_name, rust) = (&heading.c_name, format!("{}::{}", heading.module, heading.name));
    let (ending, routine) = match (operation.target(), &operation.results) {
        (Some(target), _) => (String::new(), format!("update({c_name:?}, client, {}", target.name)),
        (_, Some(Results { c_name: handles, members })) => (
            format!("    destinations: *const {handles},\n    results: *mut {handles},\n"),
            format!("produce_all::<{}, _>({c_name:?}, client, destinations.cast(), results.cast()", members.len()),
        ),
        _ => (
            "    destination: keel_array,\n    result: *mut keel_array,\n".into(),
            format!("produce({c_name:?}, client, destination, result"),
        ),
    };
    let has_inputs = fields.iter().any(|field| matches!(all.kind_of(field), Kind::Array { .. } | Kind::ArrayOrNumber));
    format!(
        "
{}#[unsafe(no_mangle)]
pub unsafe extern \"C\" fn {c_name}(
    client: keel_client,
{}{ending}) -> keel_status {{
    // SAFETY: the caller's pointers are valid.
    unsafe {{
        {routine}, |{}| {{
            Ok({rust} {{
{}            }})
        }})
    }}
}}
",
        doc(&heading.doc, ""),
        each(fields, |field| format!("    {}: {},\n", field.name, c_type(all, field))),
        if has_inputs { "arrays" } else { "_" },
        each(fields, |field| format!("                {}\n", converted(all, field))),
    )
}
