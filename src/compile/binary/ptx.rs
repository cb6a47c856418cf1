//! The kernels and variables that PTX text declares.

use super::Contents;
use crate::base::{Result, ensure, error};
use crate::compile::{Variable, names};

pub fn read(text: &str) -> Result<Contents> {
    let text = names::without_comments(text.trim_end_matches('\0'));
    ensure!(
        text.trim_start().starts_with(".version"),
        InvalidArgument,
        "this is not PTX, a cubin or a fatbin; CUDA C goes to keel_kernel_compile"
    );
    ensure!(
        text.matches('{').count() == text.matches('}').count(),
        InvalidArgument,
        "the PTX is truncated; build it again"
    );

    let (mut kernels, mut parameters) = (Vec::new(), Vec::new());
    for rest in text.split(".entry").skip(1).filter(|rest| rest.starts_with(char::is_whitespace)) {
        let damaged = || error!(InvalidArgument, "a kernel in the PTX is truncated or damaged; build it again");
        let head = &rest[..rest.find(['{', ';']).ok_or_else(damaged)?];
        let (name, list) = head.split_once('(').unwrap_or((head, ")"));
        let list = names::split_parameters(list.split_once(')').ok_or_else(damaged)?.0);
        if rest[head.len()..].starts_with('{') {
            kernels.push(name.split_whitespace().next().ok_or_else(damaged)?.to_owned());
            parameters.push(list.into_iter().map(footprint).collect::<Option<_>>().ok_or_else(damaged)?);
        }
    }
    let variables = text.lines().filter_map(variable_symbol).filter_map(Variable::from_symbol).collect();
    Ok(Contents { kernels, parameters: Some(parameters), variables })
}

/// Reads `.param .u64 name` or `.param .align 8 .b8 name[24]`.
fn footprint(declaration: &str) -> Option<(usize, usize)> {
    let words: Vec<_> = declaration.split_whitespace().collect();
    let bits = |word: &&str| word.strip_prefix('.')?.strip_prefix(['b', 's', 'u', 'f'])?.parse::<u8>().ok();
    let type_at = words.iter().position(|word| bits(word).is_some())?;
    let element = usize::from(bits(&words[type_at])? / 8);
    let count = match declaration.split_once('[') {
        Some((_, rest)) => rest.split_once(']')?.0.trim().parse::<u16>().ok()?,
        None => 1,
    };
    // An .align after the type describes what a pointer points to.
    let alignment = match words[..type_at] {
        [.., ".align", value] => usize::from(value.parse::<u16>().ok()?),
        _ => element,
    };
    alignment.is_power_of_two().then_some((element * usize::from(count), alignment))
}

fn variable_symbol(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace().skip_while(|word| matches!(*word, ".visible" | ".weak" | ".common"));
    matches!(words.next()?, ".const" | ".global").then_some(())?;
    let declarator = words.find(|word| !word.starts_with(|first: char| first == '.' || first.is_ascii_digit()))?;
    declarator.split(['[', ';', '=']).next().filter(|symbol| !symbol.starts_with("__unnamed_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = "// made by nvcc\n.version 8.0\n.target sm_75\n.const .align 4 .b8 _ZN2ns4gainE[12];
        .global .align 1 .b8 $str[3] = {37, 100, 0};
        .visible .entry k(\n.param .u64 .ptr .align 1 a,\n.param .align 4 .b8 b[12], .param .f32 c)\n.maxntid 64, 1, 1
        { ld.global.f32 %f1, [%rd1]; }\n.entry bare { ret; }";

    #[test]
    fn lists_kernels_parameters_and_variables() {
        let contents = read(PTX).unwrap();
        assert_eq!(contents.kernels, ["k", "bare"]);
        assert_eq!(contents.parameters.unwrap(), [vec![(8, 8), (12, 4), (4, 4)], vec![]]);
        assert_eq!(contents.variables, [Variable { name: "ns::gain".into(), symbol: "_ZN2ns4gainE".into() }]);
    }

    #[test]
    fn a_cut_never_yields_the_kernel_that_it_went_through() {
        for length in 0..PTX.len() {
            assert!(!read(&PTX[..length]).is_ok_and(|contents| contents.kernels.len() == 2), "cut at {length}");
        }
    }
}
