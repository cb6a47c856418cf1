//! Generates `include/keel.h`, and has the library pin itself in memory.

fn main() {
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    println!("cargo::rerun-if-changed=include/keel.h");
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    match cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate() {
        Ok(header) => drop(header.write_to_file("include/keel.h")),
        // A syntax error is better told by the compiler, which comes next.
        Err(cause) => println!("cargo::warning=cannot generate keel.h: {cause}"),
    }

    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        // The runtime must outlive the plug-in that loaded it, and a process must have only one.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete,-soname,libkeel.so");
    }
}
