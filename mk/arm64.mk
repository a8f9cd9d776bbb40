# make check-arm64 [ARM64_ROOT=DIR] [PYTEST_FLAGS=...]
#
# Cross-builds for arm64 and runs the tests under qemu-user. It needs Debian and the packages of
# `scripts/install-packages test arm64`. The arm64 libraries are downloaded into ARM64_ROOT.

ARM64_BUILD := build/arm64
ARM64_ROOT ?= build/arm64-root

arm64_root = $(abspath $(ARM64_ROOT))
arm64_libraries = $(arm64_root)/usr/lib/aarch64-linux-gnu
arm64_unit_tests = $(UNIT_TESTS:$(BUILD)/%=%)
arm64_programs = $(TOOLS:%=bin/%) $(DRIVERS:$(BUILD)/%=%) testpipe $(arm64_unit_tests)

ARM64_SETTINGS = BUILD=$(ARM64_BUILD) CC='aarch64-linux-gnu-gcc --sysroot=$(arm64_root)' \
	AR=aarch64-linux-gnu-ar LD=aarch64-linux-gnu-ld OBJCOPY=aarch64-linux-gnu-objcopy \
	PKG_CONFIG='env PKG_CONFIG_SYSROOT_DIR=$(arm64_root) \
		PKG_CONFIG_LIBDIR=$(arm64_libraries)/pkgconfig pkg-config' \
	LDFLAGS='-Wl,-rpath-link,$(arm64_libraries):$(arm64_root)/lib/aarch64-linux-gnu'

$(ARM64_ROOT)/packages: scripts/packages
	scripts/arm64-root $(ARM64_ROOT)

.PHONY: check-arm64

# Manuals, completions and the schema are made by running programs, so this machine's are used.
check-arm64: all $(ARM64_ROOT)/packages
	@$(MAKE) --no-print-directory $(ARM64_SETTINGS) $(arm64_programs:%=$(ARM64_BUILD)/%)
	@rm -rf $(ARM64_BUILD)/share && cp -R $(BUILD)/share $(ARM64_BUILD)
	PYTHON=$(PYTHON) scripts/check-arm64 $(arm64_root) $(ARM64_BUILD) $(PYTEST_FLAGS)
