//! The names of template instances, which are how kernels are known.

use crate::base::DType;

/// `template!("sum", DType::F32, 4, true)` is `sum<f32, 4, true>`. Each launch needs its kernel's name, and `format!`
/// would take a fifth of the host's time for an operation.
macro_rules! template {
    ($name:expr, $first:expr $(, $rest:expr)* $(,)?) => {{
        use $crate::ops::lowering::TemplateArgument;
        let mut text = String::with_capacity(128);
        TemplateArgument::append_to(&$name, &mut text);
        text.push('<');
        TemplateArgument::append_to(&$first, &mut text);
        $(
            text.push_str(", ");
            TemplateArgument::append_to(&$rest, &mut text);
        )*
        text.push('>');
        text
    }};
}
pub(in crate::ops) use template;

pub trait TemplateArgument {
    fn append_to(&self, text: &mut String);
}

/// The type's name in CUDA C.
pub fn type_name(dtype: DType) -> &'static str {
    const NAMES: [&str; 14] =
        ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64", "c32", "c64"];
    NAMES[dtype as usize - 1]
}

macro_rules! written_as {
    ($($type:ty),+: |$value:ident| $text:expr) => {
        $(impl TemplateArgument for $type {
            #[inline]
            fn append_to(&self, text: &mut String) {
                let $value = self;
                text.push_str($text);
            }
        })+
    };
}

written_as!(str, String: |text| text);
written_as!(DType: |dtype| type_name(*dtype));
written_as!(bool: |is_true| if *is_true { "true" } else { "false" });
written_as!(u8, i32, u32, usize: |number| itoa::Buffer::new().format(*number));

impl<T: TemplateArgument + ?Sized> TemplateArgument for &T {
    #[inline]
    fn append_to(&self, text: &mut String) {
        (**self).append_to(text);
    }
}

#[test]
fn a_name_is_spelt_as_bundles_know_it() {
    let state = template!("Total", DType::ComplexF32, false);
    assert_eq!(template!("reduce", "u8", 16usize, -1, state), "reduce<u8, 16, -1, Total<c32, false>>");
}
