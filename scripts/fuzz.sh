#!/usr/bin/env bash
# Fuzzes each parser. What fails is written to fuzz/inputs, where the unit tests replay it. Usage: fuzz.sh SECONDS [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:?usage: fuzz.sh SECONDS [TARGET...]}
targets=("${@:2}")
[ $# -gt 1 ] || mapfile -t targets < <(ls fuzz/inputs)

cp Cargo.lock fuzz/
for target in "${targets[@]}"; do
    mkdir -p "build/fuzz/$target"
    # Sanitizers need a nightly Rust, and the parsers are safe code but for the ring.
    .tools/cargo/bin/cargo-fuzz run --sanitizer none --codegen-units 16 "$target" "build/fuzz/$target" "fuzz/inputs/$target" -- \
        -max_total_time="$seconds" -timeout=5 -malloc_limit_mb=256 -rss_limit_mb=512 \
        -artifact_prefix="fuzz/inputs/$target/" -verbosity=0 -print_funcs=0 -print_final_stats=1
done
