//! What C# and MATLAB call the declared names, for messages and for C#'s documentation.

use crate::declarations::Declarations;
use heck::ToLowerCamelCase;

/// A language that has no name for it gets an empty one.
pub struct Spelling {
    pub c: String,
    pub dotnet: String,
    pub matlab: String,
    /// Of an operation: those of its parameters that C# spells otherwise, in C and in C#.
    pub parameters: Vec<(String, String)>,
}

pub fn of(all: &Declarations) -> Vec<Spelling> {
    let operations = all.operations.iter().map(|operation| {
        let names = operation.fields.iter().map(|field| (field.name.clone(), field.name.to_lower_camel_case()));
        Spelling {
            c: operation.heading.c_name.clone(),
            dotnet: operation.dotnet.as_ref().map_or_else(String::new, |method| method.name.clone()),
            matlab: operation.matlab.clone().unwrap_or_default(),
            parameters: names.filter(|(c, dotnet)| c != dotnet).collect(),
        }
    });
    let variants = all.choices.iter().flat_map(|choice| {
        choice.variants.iter().map(|(variant, constant)| Spelling {
            c: constant.name.clone(),
            dotnet: format!("{}.{variant}", choice.heading.name),
            matlab: String::new(),
            parameters: Vec::new(),
        })
    });
    operations.chain(variants).collect()
}
