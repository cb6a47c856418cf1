#!/usr/bin/env bash
# Packs the libraries of NVIDIA's wheels as an archive that Keel finds when it is unpacked beside the toolbox or the tree.
# Usage: add-on.sh ARCHIVE WHEEL_FOLDER
set -euo pipefail
archive=$(realpath -m "${1:?usage: add-on.sh ARCHIVE WHEEL_FOLDER}") wheel=${2:?name the folder of the wheel}
name=$(basename "$archive" .zip)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/$name" "$(dirname "$archive")"

find "$wheel" \( -name 'lib*.so.*' -o -name '*.dll' -o -name License.txt \) \
    ! -name '*.alt.*' ! -name '*cufftw*' ! -name '*nvblas*' ! -name '*cusolverMg*' -exec cp {} "$stage/$name" \;
rm -f "$archive"
(cd "$stage" && zip -qrX "$archive" "$name")
