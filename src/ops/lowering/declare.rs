//! The macros that declare an operation, its options and its choices.
//!
//! Here they only make the Rust types. The build reads the same text (see `bindings/`) and writes the C export with its
//! part of `keel.h`, the C# method, the gateway's command and the contract tests' row. docs/architecture.md has the syntax.

use crate::base::{Result, ensure};

macro_rules! operation {
    (
        $(#[doc = $doc:literal])*
        $name:ident as $export:ident { $($field:ident: $type:ty $([$($length:tt)*])? $(= $default:literal)?),* $(,)? }
        $($for_the_build:tt)*
    ) => {
        #[allow(dead_code, reason = "a target is only a place among the parameters")]
        pub struct $name { $(pub $field: $type),* }
    };
}

/// A struct that begins with its size in C, and may grow.
macro_rules! options {
    (
        $(#[doc = $doc:literal])*
        $name:ident as $c_name:ident { $($(#[doc = $field_doc:literal])* $field:ident: $type:ty),* $(,)? }
        $($for_the_build:tt)*
    ) => {
        #[derive(Clone, Copy)]
        #[allow(dead_code, reason = "a reserved field is only checked")]
        pub struct $name { $(pub $field: $type),* }
    };
}

/// An enum that is an integer type with constants in C.
macro_rules! choice {
    (
        $(#[doc = $doc:literal])*
        $name:ident as $c_name:ident { $($(#[doc = $variant_doc:literal])* $variant:ident = $value:literal as $constant:ident),* $(,)? }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant = $value),* }

        impl $name {
            #[allow(dead_code, reason = "only a choice that comes in a list of integers needs it")]
            pub fn from_code(code: i32) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|choice| *choice as i32 == code)
            }
        }
    };
}

pub(in crate::ops) use {choice, operation, options};

/// The type of the parameter that an operation changes in place, if it has no result. `lower` gets its view.
pub struct Target;

/// The type of a field of options that must be 0.
#[derive(Clone, Copy)]
pub struct Reserved;

pub fn check_count(name: &str, count: i32, limit: usize) -> Result<usize> {
    ensure!((1..=limit as i32).contains(&count), InvalidArgument, "{name} is {count}; it must be 1 to {limit}");
    Ok(count as usize)
}

pub fn check_flags(flags: u32, known: u32) -> Result {
    ensure!(
        flags & !known == 0,
        InvalidArgument,
        "flags is {flags:#x}, which has bits that this operation does not take"
    );
    Ok(())
}
