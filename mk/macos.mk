# make check-macos
#
# Checks that the tools other than run-tests and probe-runner compile for macOS: with clang, the
# system headers that zig ships, and this machine's headers of the libraries. Nothing is run.

CLANG ?= clang
ZIG ?= zig
MACOS := $(BUILD)/macos
MACOS_TOOLS := $(filter-out run-tests probe-runner,$(TOOLS))
MACOS_SOURCES := common/process/child.c common/process/pattern.c \
	$(filter-out common/process/% common/probe/% common/runner/job.c common/runner/job_try.c, \
	$(wildcard common/*/*.c common/*/*/*.c))
# Only these are lent, as the folders that they lie in also hold Linux's own headers.
MACOS_HEADERS := archive.h archive_entry.h curl jansson.h jansson_config.h openssl sqlite3.h \
	unicode zconf.h zlib.h

.PHONY: check-macos
# The links show that those tools need none of the files that are left out.
check-macos: $(LIBRARY) $(MACOS_TOOLS:%=$(BUILD)/obj/cmd/%.o)
	@rm -rf $(MACOS) && mkdir -p $(MACOS)/include
	@$(AR) qcs $(MACOS)/portable.a $(MACOS_SOURCES:%.c=$(BUILD)/obj/%.o) \
		$(ASSETS:%=$(BUILD)/assets/%.o)
	@for tool in $(MACOS_TOOLS); do $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $(MACOS)/$$tool \
		$(BUILD)/obj/cmd/$$tool.o $(MACOS)/portable.a $(ALL_LIBS) || exit; done
	@for from in /usr/include /usr/include/$$($(CC) -print-multiarch); do \
		for name in $(MACOS_HEADERS); do \
			[ ! -e $$from/$$name ] || cp -RL $$from/$$name $(MACOS)/include; done; done
	$(call say,CC) lib=$$($(ZIG) env | sed -n 's/.*lib_dir[" =:]*\([^"]*\)".*/\1/p') && \
		$(CLANG) --target=arm64-apple-macos13 -fsyntax-only -nostdlibinc -std=c11 \
		-isystem "$${lib:?zig is needed}/libc/include/any-macos-any" -isystem $(MACOS)/include \
		$(ALL_CPPFLAGS) $(WARNINGS) -Werror $(MACOS_SOURCES) $(MACOS_TOOLS:%=cmd/%.c)
