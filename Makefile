# make             the library, target/release/libkeel.so, and the keel command beside it
# make demo        a picture through a kernel; IMAGE=photo.png takes your own
# make test        installs what is missing, then lints and tests the library, operations, toolbox and .NET
# make test-full   that, then the tests under Wine, Valgrind, Mono, MPI and Octave 10, and those of the archives and older GPUs
# make test-thorough  that, then the tests that repeat a check for more kernels, types and systems; for a release
# make install     under PREFIX (/usr/local); it honours DESTDIR, and LIBDIR within the prefix
# make dist        every archive and package, in build/dist
# make library-add-ons  the archives and packages of cuFFT, cuBLAS and cuSOLVER, in build/library-add-ons
# make matlab      the toolbox's gateway, in place, with Octave's mkoctfile
# make nuget       the .NET packages, in build/nuget
# make windows     keel.dll, keel.lib, keel.exe and keel-worker.exe, cross-built
# make fuzz        each parser under cargo-fuzz, for FUZZ_SECONDS
# make gpu-bundle  a folder that runs the tests and benchmarks on a machine with no Rust or network

PREFIX ?= /usr/local
LIBDIR ?= lib
FUZZ_SECONDS ?= 60

LIBRARY := target/release/libkeel.so
VENV := .tools/venv/bin
NVRTC := $(CURDIR)/.tools/nvrtc/nvidia/cu13/lib
BUNDLE := build/gpu-bundle
PYTEST := KEEL_NVRTC="$${KEEL_NVRTC:-$(NVRTC)}" $(VENV)/python -m pytest -n auto --dist worksteal
# Hundreds of tests start a Python of their own, and each would compile the same modules again.
unexport PYTHONDONTWRITEBYTECODE
# Keel itself unoptimised and with its assertions, on the dependencies that the release build has compiled already.
CHECKED := --release --locked $(addprefix --config profile.release.package.keel-cuda.,opt-level=0 codegen-units=16 debug-assertions=true overflow-checks=true)

STRICT := -Wall -Wextra -Werror
CFLAGS := -std=gnu11 -O2 $(STRICT) -Iinclude
# Relative, so that the tree can be moved whole.
LINK_KEEL := -Ltarget/release -lkeel '-Wl,-rpath,$$ORIGIN/../../target/release' -pthread -ldl
mex = CFLAGS="-std=gnu11 -O2 $(STRICT)" mkoctfile --mex $(2) -Iinclude -Imatlab -Ltarget/release \
	'-Wl,-rpath,\$$ORIGIN/$(1)/target/release' -o $@ $(filter %.c,$^) -lkeel

DOTNET := DOTNET_ROOT=$(CURDIR)/.tools/dotnet DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 \
	DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 .tools/dotnet/dotnet
DOTNET_FLAGS := -c Release -v quiet --disable-build-servers

MEX_SOURCES := examples/free_memory.c bench/abi_transfer.c $(wildcard tests/matlab/*.c)
C_SOURCES := $(filter-out $(MEX_SOURCES) bench/dotnet_peer.c,$(wildcard examples/*.c bench/*.c tests/c/*.c))
program_for = build/$(subst tests/c/,tests/,$(1:.c=))
PROGRAMS := $(foreach source,$(C_SOURCES),$(call program_for,$(source)))
MEX_FILES := $(patsubst %.c,build/mex/%.mex,$(notdir $(MEX_SOURCES)))

.DELETE_ON_ERROR:
.PHONY: all demo install fuzz matlab dotnet dotnet-framework programs gpu-bundle clean FORCE
.PHONY: test test-full test-thorough test-tools unit-tests suite prepare-full-tests lint lint-rust lint-others lint-windows

all: $(LIBRARY)

include packaging/windows.mk packaging/archives.mk tests/plugin/plugins.mk

setup-%:
	@scripts/setup.sh $*

# Cargo knows what is out of date. Its build script also writes include/keel.h.
$(LIBRARY): FORCE | setup-compiler
	cargo build --release --locked
	@ln -sf libkeel.so $@.0

# NVRTC is fetched only for a GPU whose machine has none.
demo: $(if $(wildcard $(LIBRARY)),build/examples/demo,target/demo/demo)
	@mkdir -p build
	@nvrtc=$$(scripts/nvrtc-for-demo.sh) && KEEL_NVRTC="$$nvrtc" $< build/demo.png $(if $(IMAGE),"$(IMAGE)")

# Until the library has been built, the demo takes an unoptimised one, which builds in half the time.
target/demo/demo: examples/demo.c FORCE | setup-compiler
	cargo build --profile demo --locked
	@ln -sf libkeel.so $(@D)/libkeel.so.0
	$(CC) $(CFLAGS) -o $@ $< -L$(@D) -lkeel '-Wl,-rpath,$$ORIGIN'

# Downloads run beside the compiler. Each list of tools is one job, since apt takes a lock.
test: | setup-compiler
	$(MAKE) -j2 test-tools $(LIBRARY)
	$(MAKE) -j2 unit-tests programs lint
	$(MAKE) -j2 suite $(if $(filter test-full test-thorough,$(MAKECMDGOALS)),prepare-full-tests)

test-tools:
	@scripts/setup.sh python nvrtc nvcc octave_image dotnet shellcheck

unit-tests: lint-rust
	cargo test $(CHECKED) --lib

suite:
	$(PYTEST) -m "not (full or thorough)"

# This runs beside the suite, since much of it can use only one core.
prepare-full-tests:
	@nice -n 3 scripts/setup.sh windows test_tools mono wine windows_runtimes zig_windows zip nvrtc_windows nvrtc12 \
		nvrtc12_windows old_nvrtc nvdisasm old_glibc octave10
	nice -n 3 $(MAKE) lint-windows windows-tests $(ADD_ONS)

test-full: test
	$(MAKE) -j2 dotnet-framework
	$(MAKE) -j2 dist
	$(PYTEST) -m "full and not thorough"

test-thorough: test-full
	$(PYTEST) -m thorough

lint: lint-rust lint-others

lint-windows: windows
	scripts/cargo-for-windows.sh clippy --release --lib --bins -- -D warnings

lint-rust: $(LIBRARY)
	cargo fmt --check
	cargo clippy $(CHECKED) --all-targets -- -D warnings
	rustfmt --check --edition 2024 fuzz/src/bin/*.rs

lint-others: $(LIBRARY) | setup-python setup-shellcheck setup-dotnet
	$(VENV)/ruff check
	$(VENV)/ruff format --check
	$(VENV)/mypy
	$(VENV)/mh_lint --matlab 2018a --brief matlab packaging tests/matlab tests/toolbox bench examples
	shellcheck scripts/*.sh packaging/*.sh tests/windows/*.sh .ci/run
	$(DOTNET) format whitespace --folder . --include dotnet/ examples/ bench/ --exclude "dotnet/*/obj" --verify-no-changes

programs: $(PROGRAMS) $(MEX_FILES) plugins build/standin/libcuda.so.1 matlab dotnet

build/%: %.c $(wildcard bench/*.h) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $< $(LINK_KEEL)

build/tests/%: tests/c/%.c $(wildcard tests/c/*.h) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -o $@ $< $(LINK_KEEL)

build/standin/libcuda.so.1: $(wildcard tests/standin/*)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -fPIC -fvisibility=hidden -Wl,-soname,libcuda.so.1 -o $@ $(filter %.c,$^) -pthread
	ln -sf libcuda.so.1 $(@D)/libcuda.so
	mkdir -p $(@D)/libraries
	for name in cufft.so.11 cufft.so.12 cublas.so.12 cublas.so.13 cusolver.so.11 cusolver.so.12; do \
		ln -sf ../libcuda.so.1 $(@D)/libraries/lib$$name; done

matlab: matlab/toolbox/keel_gateway.mex

matlab/toolbox/keel_gateway.mex: $(wildcard matlab/gateway/*) matlab/keel_mex.h $(LIBRARY) | setup-octave
	$(call mex,../..,-R2018a)

# Octave 7 never unmaps a file built with -R2018a, and the reload tests need that to happen.
vpath %.c examples bench tests/matlab
build/mex/abi_transfer.mex: bench/bench.h
build/mex/%.mex: %.c matlab/keel_mex.h $(LIBRARY) | setup-octave
	@mkdir -p $(@D)
	$(call mex,../..)

dotnet: $(LIBRARY) build/dotnet/libdotnet_peer.so | setup-dotnet
	$(DOTNET) build dotnet/All.proj $(DOTNET_FLAGS)

# The same, and the netstandard2.0 assembly with its tests for .NET Framework.
dotnet-framework: $(LIBRARY) build/dotnet/libdotnet_peer.so | setup-dotnet setup-mono
	$(DOTNET) build dotnet/All.proj $(DOTNET_FLAGS) -p:Full=true

build/dotnet/libdotnet_peer.so: bench/dotnet_peer.c bench/bench.h $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -shared -fPIC -o $@ $< $(LINK_KEEL)

# Under sudo there is usually no cargo, and what `make` built is installed.
install: $(if $(shell command -v cargo),$(LIBRARY))
	packaging/install.sh linux "$(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))" "$(LIBDIR)"

fuzz: | setup-compiler setup-fuzzer
	scripts/fuzz.sh $(FUZZ_SECONDS)

gpu-bundle: programs
	scripts/gpu-bundle.sh $(BUNDLE)

clean:
	cargo clean
	rm -rf build fuzz/target matlab/toolbox/keel_gateway.mex dotnet/*/bin dotnet/*/obj
