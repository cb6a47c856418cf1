# The release's archives and packages.

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
PORTABLE := build/portable
ADD_ONS := $(foreach nvrtc,nvrtc13 nvrtc12,$(foreach system,linux windows,build/add-ons/keel-$(VERSION)-$(nvrtc)-$(system).zip))
NVRTC_PACKAGES := $(foreach package,Keel.Nvrtc Keel.Nvrtc12,build/nuget/$(package).$(VERSION).nupkg)
NVRTC_WHEELS := setup-nvrtc setup-nvrtc_windows setup-nvrtc12 setup-nvrtc12_windows

.PHONY: dist nuget library-add-ons

dist: nuget $(ADD_ONS) | setup-zip
	packaging/dist.sh build/dist

$(PORTABLE)/libkeel.so: $(LIBRARY) packaging/link-portable.sh | setup-old_glibc
	packaging/link-portable.sh $(@D)

build/THIRD-PARTY-NOTICES.txt: Cargo.lock packaging/notices.py
	@mkdir -p $(@D)
	python3 packaging/notices.py >$@

nuget: $(PORTABLE)/libkeel.so windows build/THIRD-PARTY-NOTICES.txt $(NVRTC_PACKAGES) | setup-dotnet
	$(DOTNET) pack dotnet/Keel $(DOTNET_FLAGS) -o build/nuget

# The set-up script pins the wheels.
build/nuget/%.$(VERSION).nupkg: dotnet/AddOn.props dotnet/Keel/build/Keel.targets scripts/setup.sh | setup-dotnet $(NVRTC_WHEELS)
	$(DOTNET) pack dotnet/$* $(DOTNET_FLAGS) -o $(@D) && touch $@

# nvrtc13-linux is in .tools/nvrtc, and nvrtc12-windows in a folder of that name.
build/add-ons/keel-$(VERSION)-%.zip: packaging/add-on.sh scripts/setup.sh | setup-zip $(NVRTC_WHEELS)
	packaging/add-on.sh $@ .tools/$(subst 13,,$(subst -linux,,$*))

# These are apart from the rest, since they take gigabytes to fetch. A package has both systems' files.
library-add-ons: $(foreach library,cufft cublas cusolver,add-on-$(library)13 add-on-$(library)12)

add-on-%: | setup-zip setup-dotnet
	scripts/setup.sh $*
	packaging/add-on.sh build/library-add-ons/keel-$(VERSION)-$*-linux.zip .tools/$*
	packaging/add-on.sh build/library-add-ons/keel-$(VERSION)-$*-windows.zip .tools/$*-windows
	$(DOTNET) pack dotnet/Keel.Libraries $(DOTNET_FLAGS) -o build/library-add-ons -p:PackageId=$(patsubst cu%,Keel.Cu%,$(*:13=)) \
		-p:Library=$(patsubst %12,%,$(*:13=)) -p:Cuda=$(if $(filter %13,$*),13,12)
