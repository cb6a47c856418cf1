//! Writes the list of operations that the contract tests go through.

use crate::declarations::{Declarations, Kind, Operation};
use crate::{NOTICE, each};

pub fn write(all: &Declarations) -> String {
    let row = |operation: &Operation| {
        let options = operation.fields.iter().find_map(|field| match all.kind_of(field) {
            Kind::Options(options) => Some(format!("{:?}", options.heading.c_name)),
            _ => None,
        });
        let parameter = |field: &crate::declarations::Field| {
            let its_type = if operation.measured_by(field).is_some() { "length" } else { &field.rust_type };
            format!("            ({:?}, {its_type:?}),\n", field.name)
        };
        format!(
            "    {:?}: {{\n        \"parameters\": [\n{}        ],\n        \"options\": {},\n        \"results\": {},\n        \"examples\": [\n{}        ],\n    }},\n",
            operation.heading.c_name,
            each(operation.fields.iter().filter(|field| !matches!(all.kind_of(field), Kind::Options(_))), parameter),
            options.unwrap_or("None".into()),
            operation.results.as_ref().map_or("None".into(), |results| format!("{:?}", results.c_name)),
            each(&operation.examples, |example| format!("            {example:?},\n"))
        )
    };
    format!("\"\"\"{NOTICE}\"\"\"\n\nDECLARED = {{\n{}}}\n", each(&all.operations, row))
}
