//! Generates `include/keel.h` and the .NET assembly's raw layer, and has the library pin itself in memory.

use std::error::Error;
use std::fs;
use std::path::Path;

const HEADER: &str = "include/keel.h";
const BINDINGS: &str = "dotnet/Keel/Interop/Native.g.cs";

fn main() {
    for path in ["src/ffi", "cbindgen.toml", HEADER, BINDINGS] {
        println!("cargo::rerun-if-changed={path}");
    }
    // A syntax error is better told by the compiler, which comes next.
    if let Err(cause) = write_header().and_then(|()| write_bindings()) {
        println!("cargo::warning=cannot generate {HEADER} and {BINDINGS}: {cause}");
    }

    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // The runtime must outlive the plug-in that loaded it, and a process must have only one. The ABI only
        // grows, so the soname never changes.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,-soname,libkeel.so.0");
    }
}

fn write_header() -> Result<(), Box<dyn Error>> {
    let config = cbindgen::Config::from_file("cbindgen.toml")?;
    cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate()?.write_to_file(HEADER);
    Ok(())
}

fn write_bindings() -> Result<(), Box<dyn Error>> {
    // csbindgen reads only literal lengths of arrays. The comments are keel.h's, and need not stand twice.
    let header = fs::read_to_string(HEADER)?;
    let max_rank = header.lines().find_map(|line| line.strip_prefix("#define KEEL_MAX_RANK ")).ok_or("no rank")?;
    let mut source = String::new();
    for file in glob::glob("src/ffi/**/*.rs")? {
        let text = fs::read_to_string(file?)?.replace("; KEEL_MAX_RANK]", &format!("; {max_rank}]"));
        let is_code = |line: &&str| !["///", "//!", "#!["].iter().any(|start| line.trim_start().starts_with(start));
        source.extend(text.lines().filter(is_code).flat_map(|line| [line, "\n"]));
    }
    let scratch = std::env::var("OUT_DIR")?;
    let (input, output) = (Path::new(&scratch).join("ffi.rs"), Path::new(&scratch).join("Native.g.cs"));
    fs::write(&input, source)?;
    csbindgen::Builder::default()
        .input_extern_file(input)
        .always_included_types(["keel_blob"])
        .csharp_namespace("Keel.Interop")
        .csharp_class_name("Native")
        // As "keel", Windows would find the assembly Keel.dll itself.
        .csharp_dll_name("libkeel")
        .csharp_generate_const_filter(|name| name.starts_with("KEEL_"))
        .generate_csharp_file(&output)?;
    if fs::read(BINDINGS).ok() != Some(fs::read(&output)?) {
        fs::copy(output, BINDINGS)?;
    }
    Ok(())
}
