#!/usr/bin/env bash
# Copies the built tests and benchmarks into one folder that needs no Rust and no network. Usage: gpu-bundle.sh FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
bundle=${1:?usage: gpu-bundle.sh FOLDER}

rm -rf "$bundle"
mkdir -p "$bundle"
tar -c --exclude=__pycache__ --exclude='*.pdb' pyproject.toml docs/tutorial-*.md include tests bench examples matlab dotnet/Keel.Tests/*.cs \
    target/release/{libkeel.so,libkeel.so.0,keel-worker,keel} build/{bench,cuda_mex,dotnet,examples,mex,plugin,standin,tests} | tar -x -C "$bundle"
strip "$bundle"/target/release/{libkeel.so,keel-worker,keel}
ln -sf ../../target/release/{libkeel.so,keel-worker} "$bundle/build/dotnet/"
cp scripts/run-on-gpu.sh "$bundle/run.sh"
echo "$bundle is ready ($(du -sh "$bundle" | cut -f1)). On the GPU machine, run its run.sh."
