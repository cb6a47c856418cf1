#!/usr/bin/env bash
# Installs what the demo and the tests need and the machine lacks, under .tools/ where possible.
# Usage: setup.sh PART ..., where each PART is one of the setup_ functions below.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
requirements=$(cd "$(dirname "$0")" && pwd)/requirements.txt
dotnet_sdk=8.0.408
nvrtc=nvidia-cuda-nvrtc==13.0.88
nvrtc12=nvidia-cuda-nvrtc-cu12==12.9.86
cufft=nvidia-cufft==12.0.0.61
for_windows=(--platform win_amd64 --only-binary :all:)
mkdir -p "$tools"

has() { command -v "$1" >/dev/null; }

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

apt_install() {
    has apt-get || { echo "setup: install these with your package manager, then run again: $*" >&2; exit 1; }
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "setup: installing $*"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

make_venv() {
    "$tools/venv/bin/python" -m pip --version >/dev/null 2>&1 && return
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
    python3 -m venv --clear "$tools/venv"
}

setup_compiler() {
    has cargo || { echo "setup: Keel is built with Rust; install it from https://rustup.rs" >&2; exit 1; }
    { has cc && has c++; } || apt_install gcc g++ libc6-dev
}

setup_python() {
    make_venv
    cmp -s "$requirements" "$tools/venv/requirements.txt" && return
    echo "setup: installing the Python test packages"
    "$tools/venv/bin/python" -m pip install -q --no-compile -r "$requirements"
    cp "$requirements" "$tools/venv/requirements.txt"
}

install_wheel() {
    [ -e "$tools/$2/$1" ] && return
    make_venv
    echo "setup: installing $1"
    "$tools/venv/bin/python" -m pip install -q --no-compile --upgrade --target "$tools/$2" "$1" "${@:3}"
    touch "$tools/$2/$1"
}

setup_nvrtc() { install_wheel $nvrtc nvrtc; }

# The compiler, the runtime, and the libraries and headers that the tests' CUDA files use.
setup_nvcc() {
    install_wheel nvidia-cuda-nvcc==13.0.88 nvcc --no-deps nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88 \
        nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 $cufft nvidia-curand==10.4.0.35
}

setup_nvrtc_windows() { install_wheel $nvrtc nvrtc-windows "${for_windows[@]}"; }

# For CUDA 12 drivers, which cannot load what NVRTC 13 makes, and for GPUs before sm_75.
setup_nvrtc12() { install_wheel $nvrtc12 nvrtc12; }

setup_nvrtc12_windows() { install_wheel $nvrtc12 nvrtc12-windows "${for_windows[@]}"; }

# The oldest that Keel takes, and one that it must pass over.
setup_old_nvrtc() {
    install_wheel nvidia-cuda-nvrtc-cu12==12.0.76 nvrtc-oldest
    install_wheel nvidia-cuda-nvrtc-cu11==11.8.89 nvrtc-too-old
}

# Usage: install_for_both_systems FOLDER WHEEL...
install_for_both_systems() {
    install_wheel "$2" "$1" --no-deps "${@:3}"
    install_wheel "$2" "$1-windows" --no-deps "${for_windows[@]}" "${@:3}"
}

# What the add-ons hold.
setup_cufft13() { install_for_both_systems cufft13 $cufft nvidia-nvjitlink==13.0.88; }
setup_cufft12() { install_for_both_systems cufft12 nvidia-cufft-cu12==11.4.1.4 nvidia-nvjitlink-cu12==12.9.86; }
setup_cublas13() { install_for_both_systems cublas13 nvidia-cublas==13.0.2.14; }
setup_cublas12() { install_for_both_systems cublas12 nvidia-cublas-cu12==12.9.1.4; }

setup_cusolver13() {
    install_for_both_systems cusolver13 nvidia-cusolver==12.0.4.66 nvidia-cusparse==12.6.3.3 nvidia-nvjitlink==13.0.88
}

setup_cusolver12() {
    install_for_both_systems cusolver12 nvidia-cusolver-cu12==11.7.5.82 nvidia-cusparse-cu12==12.5.10.65 nvidia-nvjitlink-cu12==12.9.86
}

setup_nvdisasm() { install_wheel nvidia-cuda-nvdisasm==13.2.51 nvdisasm; }

# The C++ compiler that the cpu device uses under Wine.
setup_zig_windows() { install_wheel ziglang==0.15.2 zig-windows "${for_windows[@]}"; }

# Usage: conda_install FOLDER WHAT PACKAGE...
conda_install() {
    local folder=$tools/$1 conda
    [ ! -e "$folder/complete" ] || return 0
    conda=$(find_conda) || { echo "setup: install micromamba to fetch $2" >&2; exit 1; }
    echo "setup: installing $2"
    rm -rf "$folder"
    "$conda" create -q -y -p "$folder" --override-channels -c conda-forge "${@:3}" >/dev/null
    touch "$folder/complete"
}

# What the archives are linked against, so that they run on older systems than this one.
setup_old_glibc() { conda_install old-glibc "glibc 2.28" sysroot_linux-64=2.28 libgcc; }

setup_octave10() { conda_install octave10 "Octave 10" octave=10.3; }

setup_octave() {
    { has octave-cli && has mkoctfile; } || apt_install octave octave-dev
}

# The oracle for the toolbox's image functions.
setup_octave_image() {
    setup_octave
    octave-cli --norc --no-history --quiet --eval 'pkg load image' 2>/dev/null || apt_install octave-image
}

# It runs the netstandard2.0 build, and has .NET Framework's reference assemblies.
setup_mono() {
    { has mono && [ -d /usr/lib/mono/4.8-api ]; } || apt_install mono-devel
}

setup_shellcheck() {
    has shellcheck || apt_install shellcheck
}

setup_dotnet() {
    [ -x "$tools/dotnet/dotnet" ] && return
    local conda
    if has dotnet && dotnet --list-sdks | grep -q '^8\.'; then
        ln -sfn "$(dirname "$(readlink -f "$(command -v dotnet)")")" "$tools/dotnet"
    elif conda=$(find_conda); then
        echo "setup: installing the .NET SDK $dotnet_sdk"
        rm -rf "$tools/dotnet-sdk"
        "$conda" create -q -y -p "$tools/dotnet-sdk" --override-channels -c conda-forge "dotnet-sdk=$dotnet_sdk" >/dev/null
        ln -sfn dotnet-sdk/lib/dotnet "$tools/dotnet"
    else
        apt_install dotnet-sdk-8.0 ||
            { echo "setup: install the .NET 8 SDK, or micromamba to fetch it, then run again" >&2; exit 1; }
        setup_dotnet
    fi
}

# What the tests of installing, of memory use and of the MPI example run.
setup_test_tools() {
    { has cmake && has pkg-config && has valgrind && has mpicc && has mpirun && has git; } ||
        apt_install cmake pkg-config valgrind openmpi-bin libopenmpi-dev git
}

setup_zip() {
    { has zip && has unzip; } || apt_install zip unzip
}

setup_wine() {
    has wine || apt_install wine wine64
}

# Python and .NET for Windows, so that the same tests run under Wine. Wine 8 lacks what NumPy 2 needs,
# and does not survive an exception in .NET before 9.
setup_windows_runtimes() {
    CONDA_SUBDIR=win-64 conda_install windows-runtimes "Python and .NET for Windows" python=3.11 dotnet-runtime=9
    install_wheel scikit-image==0.24.0 windows-runtimes/Lib/site-packages --no-warn-conflicts "${for_windows[@]}" --python-version 3.11 \
        numpy==1.26.4 scipy==1.13.1 opencv-python-headless==4.11.0.86 pillow==12.0.0 pytest==8.4.2 colorama==0.4.6
}

setup_fuzzer() {
    [ -x "$tools/cargo/bin/cargo-fuzz" ] || cargo install -q --locked --root "$tools/cargo" cargo-fuzz
}

# A cross-compiler, and Rust's standard library for Windows. Where that has to be built, it goes in windows-sysroot.
setup_windows() {
    local target=x86_64-pc-windows-gnu conda version
    has x86_64-w64-mingw32-g++ || apt_install g++-mingw-w64-x86-64-win32
    version=$(rustc --version | cut -d ' ' -f 2)
    [ ! -e "$tools/windows-sysroot/$version" ] || return 0
    rm -rf "$tools/windows-sysroot"
    [ ! -d "$(rustc --print target-libdir --target $target)" ] || return 0
    conda=$(find_conda) || { rustup target add $target; return; }

    echo "setup: building Rust's standard library for Windows"
    local work=$tools/windows-std libraries=$tools/windows-sysroot/lib/rustlib/$target/lib
    local source=$work/conda/lib/rustlib/src/rust/library
    rm -rf "$work"
    mkdir -p "$libraries"
    "$conda" create -q -y -p "$work/conda" --override-channels -c conda-forge --no-deps "rust-src=$version" >/dev/null
    RUSTC_BOOTSTRAP=1 CARGO_PROFILE_RELEASE_DEBUG=0 RUSTFLAGS="-Zforce-unstable-if-unmarked -Cembed-bitcode=yes" \
        cargo build -q --release --manifest-path "$source/sysroot/Cargo.toml" --features backtrace,panic-unwind \
        --target $target --target-dir "$work/target"
    cp "$work/target/$target"/release/deps/*.r{lib,meta} "$libraries"
    for part in "$source"/rtstartup/rs{begin,end}.rs; do
        RUSTC_BOOTSTRAP=1 rustc --target $target --emit obj --out-dir "$libraries" "$part"
    done
    rm -rf "$work"
    touch "$tools/windows-sysroot/$version"
}

for part in "$@"; do "setup_$part"; done
