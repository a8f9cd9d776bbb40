# make dist [DIST_LIBRARIES=DIR] [DIST_SOURCES='SOURCE=VERSION...']
# make check-dist
#
# The static release for this machine's architecture, in dist/. It needs Debian and the packages of
# `scripts/install-packages dist`. The libraries take some minutes and are kept in DIST_LIBRARIES.

OBJCOPY ?= objcopy
DIST_BUILD := build/static
DIST_TREE = dist/$(shell uname -m)
DIST_LIBRARIES ?= build/dist-libraries

# This links in any build, so that the ordinary tests cover the dispatch.
$(BUILD)/testpipe: $(BUILD)/obj/testpipe.o
	$(call link)

# A static library shows its inner names too, such as jansson's utf8_encode(), so ours are hidden.
$(BUILD)/obj/testpipe.o: $(BUILD)/obj/scripts/release/multicall.o $(TOOLS:%=$(BUILD)/obj/multicall/%.o) $(LIBRARY)
	@$(LD) -r -o $@ $^
	@$(OBJCOPY) --keep-global-symbol=main $@

test-programs: $(BUILD)/testpipe

tool_main = $(subst -,_,$(1))_main

$(BUILD)/obj/scripts/release/multicall.o: $(TOOLS:%=cmd/%.c)
$(BUILD)/obj/scripts/release/multicall.o $(BUILD)/lint/scripts/release/multicall.tidy: ALL_CPPFLAGS += \
	-D'EACH_TOOL(X)=$(foreach tool,$(sort $(TOOLS)),X("$(tool)",$(call tool_main,$(tool))))'

$(BUILD)/obj/multicall/%.o: $(BUILD)/obj/cmd/%.o
	@mkdir -p $(@D)
	@$(OBJCOPY) --redefine-sym main=$(call tool_main,$*) $< $@

$(DIST_LIBRARIES)/NOTICES:
	scripts/release/dist-libraries $(DIST_LIBRARIES) $(DIST_SOURCES)

dist_libraries = $(abspath $(DIST_LIBRARIES))
# musl gives a thread the stack that the program asks for here, else only 128 KiB.
DIST_SETTINGS = BUILD=$(DIST_BUILD) CC=$(dist_libraries)/bin/cc PKG_CONFIG=true \
	CFLAGS='-O2 -ffunction-sections -fdata-sections' \
	LDFLAGS='-s -Wl,--gc-sections,-z,stack-size=8388608 -L$(dist_libraries)/lib' \
	PACKAGE_CFLAGS='$(addprefix -isystem $(dist_libraries)/,include include/libxml2)' \
	PACKAGE_LIBS='-lcurl -larchive -llzma -lzstd -lbz2 -lxml2 -ljansson -lsqlite3 -lssl -lcrypto -lz'

ifeq ($(BUILD),$(DIST_BUILD))
$(BUILD)/testpipe: $(dist_libraries)/lib/mimalloc.o $(BUILD)/obj/scripts/release/strings.o
$(BUILD)/testpipe: ALL_LDFLAGS += $(addprefix -Wl$(comma)--wrap=,memcpy memchr memcmp strlen strchr \
	strcmp strncmp)
# It must not call itself, and it runs before the stack's canary is set up.
$(BUILD)/obj/scripts/release/strings.o: ALL_CFLAGS += -fno-builtin -fno-stack-protector

$(TOOLS:%=$(BUILD)/bin/%): $(BUILD)/testpipe
	@mkdir -p $(@D)
	@ln -sf ../testpipe $@
endif

.PHONY: dist check-dist

dist: $(DIST_LIBRARIES)/NOTICES
	@rm -rf $(DIST_TREE)
	@$(MAKE) --no-print-directory $(DIST_SETTINGS) DESTDIR= PREFIX=$(DIST_TREE) \
		$(DIST_BUILD)/testpipe install
	@scripts/release/dist-pack $(DIST_BUILD)/testpipe $(DIST_TREE) $(DIST_LIBRARIES)/NOTICES

check-dist: dist test-programs
	PYTHON=$(PYTHON) TESTPIPE_BUILD=$(abspath $(BUILD)) scripts/release/check-dist $(DIST_TREE) $(PYTEST_FLAGS)
