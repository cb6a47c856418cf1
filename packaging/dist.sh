#!/usr/bin/env bash
# Makes the release archives from what `make dist` has built. Usage: dist.sh FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
dist=$(realpath -m "${1:?usage: dist.sh FOLDER}")
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
name=keel-$version notices=build/THIRD-PARTY-NOTICES.txt
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist"
rm -f "$dist"/{keel-*,Keel.*.nupkg,SHA256SUMS}

pack_tar() { tar -czf "$dist/$1.tar.gz" --owner=0 --group=0 --numeric-owner -C "$stage" "$1"; }
pack_zip() { (cd "$stage" && zip -qrX "$dist/$1.zip" "$1"); }

linux=$stage/$name-linux-x64
BUILT=build/portable packaging/install.sh linux "$linux"
cp $notices "$linux/share/doc/keel"
pack_tar "$name-linux-x64"

windows=$stage/$name-windows-x64
packaging/install.sh windows "$windows"
x86_64-w64-mingw32-strip "$windows"/bin/*
cp $notices "$windows/share/doc/keel"
pack_zip "$name-windows-x64"

toolbox=$stage/$name-matlab
mkdir -p "$toolbox"/{include,lib}
tar -c -C matlab --exclude='*.mex*' --exclude='*.dll' --exclude='*.exe' . | tar -x -C "$toolbox"
cp -R include/* "$toolbox/include"
cp "$linux"/{bin/keel,lib/libkeel.so.0,lib/keel/keel-worker} "$windows"/{bin/*,lib/keel.lib} "$toolbox/lib"
# MATLAB's unzip makes no links, so the linker is pointed on by a script.
echo 'INPUT(libkeel.so.0)' >"$toolbox/lib/libkeel.so"
cp -R docs examples README.md CHANGELOG.md $notices packaging/octave/*.m "$toolbox"
sed -e "s/@VERSION@/$version/" -e "s/@DATE@/$(date -u +%F)/" packaging/octave/DESCRIPTION.in >"$toolbox/DESCRIPTION"
cat LICENSE-MIT LICENSE-APACHE >"$toolbox/COPYING"
pack_zip "$name-matlab"

cp build/nuget/*."$version".nupkg build/add-ons/"$name"-*.zip "$dist"

if [ -e .git ]; then
    mkdir "$stage/$name"
    git ls-files -z | tar -c --null --ignore-failed-read -T - | tar -x -C "$stage/$name"
    pack_tar "$name"
else
    echo "dist: this is not a git checkout, so there is no source archive"
fi

(cd "$dist" && sha256sum keel-* Keel.* >SHA256SUMS && cut -c 67- SHA256SUMS | sed "s|^|$1/|")
