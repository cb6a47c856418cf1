#!/usr/bin/env bash
# Lays a built Keel out under a prefix. Usage: install.sh linux|windows PREFIX [LIBDIR]
# LIBDIR is relative to the prefix, such as lib64. BUILT names another folder of Linux binaries than target/release.
set -euo pipefail
usage="usage: install.sh linux|windows PREFIX [LIBDIR]"
system=${1:?$usage} prefix=$(realpath -m "${2:?$usage}") libdir=${3:-lib}
cd "$(dirname "$0")/.."
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
lib=$(realpath -ms "$prefix/$libdir")
[[ $libdir != /* ]] || { echo "install: LIBDIR is relative to PREFIX, such as lib64, not $libdir" >&2; exit 1; }
umask 022

# Usage: put MODE FOLDER FILE... A file in use is replaced, never written over.
put() { install -D -m "$1" -t "$2" "${@:3}"; }

fill_in() {
    mkdir -p "$2"
    sed -e "s|@VERSION@|$version|" -e "s|@TO_PREFIX@|$(realpath -ms --relative-to="$lib" "$prefix")|" "$1" \
        >"$2/$(basename "$1" .in)"
}

if [ "$system" = windows ]; then
    built=target/x86_64-pc-windows-gnu/release
    put 755 "$prefix/bin" $built/keel{.dll,.exe,-worker.exe}
    put 644 "$lib" $built/{keel,libkeel}.lib
else
    built=${BUILT:-target/release}
    [ -e "$built/libkeel.so" ] || { echo "install: Keel is not built; run make first" >&2; exit 1; }
    put 755 "$prefix/bin" "$built/keel"
    put 755 "$lib/keel" "$built/keel-worker"
    install -m 755 "$built/libkeel.so" "$lib/libkeel.so.$version"
    ln -sf "libkeel.so.$version" "$lib/libkeel.so.0"
    ln -sf libkeel.so.0 "$lib/libkeel.so"
    # The command looks for the worker here, whatever LIBDIR is.
    mkdir -p "$prefix/libexec/keel"
    ln -sfr "$lib/keel/keel-worker" "$prefix/libexec/keel/keel-worker"
fi
put 644 "$prefix/include" include/keel.h matlab/keel_mex.h
cp -R include/keel_cuda "$prefix/include"
fill_in packaging/keel.pc.in "$lib/pkgconfig"
for file in packaging/cmake/*.in; do fill_in "$file" "$lib/cmake/Keel"; done

put 644 "$prefix/share/doc/keel" README.md CHANGELOG.md LICENSE-*
cp -R docs examples "$prefix/share/doc/keel"
