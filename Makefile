# make            the tools, in build/bin
# make test       the tests; SANITIZE=address,undefined or thread builds and runs them so
# make lint       the formatter and the linters
# make install    with PREFIX and DESTDIR; make uninstall takes the same

PREFIX ?= /usr/local
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

comma := ,
BUILD ?= build$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))

# Each library with the oldest version that works; docs/install.md has the same.
OLDEST := libcurl>=7.81.0 libarchive>=3.5.2 libxml-2.0>=2.9.12 jansson>=2.13 sqlite3>=3.37.0 \
	libcrypto>=3.0.2 zlib>=1.2.11
PACKAGES := $(foreach each,$(OLDEST),$(firstword $(subst >=, ,$(each))))
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --silence-errors --cflags $(PACKAGES)))
PACKAGE_LIBS := $(shell $(PKG_CONFIG) --silence-errors --libs $(PACKAGES))

WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wstrict-prototypes -Wvla \
	-Wwrite-strings -Wundef $(if $(WERROR),-Werror)
HARDENING := -fstack-protector-strong -fstack-clash-protection -fPIE \
	$(if $(SANITIZE),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

ALL_CPPFLAGS = -Icommon -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -include base/banned.h \
	$(PACKAGE_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(HARDENING) $(SANITIZERS) $(CFLAGS)
# With --as-needed, a tool loads only the libraries that it uses.
ALL_LDFLAGS = -pie -Wl,-z,relro,-z,now,-z,noexecstack -Wl,--as-needed $(LDFLAGS)
ALL_LIBS = $(PACKAGE_LIBS) -lm $(LDLIBS)

TOOLS := $(patsubst cmd/%.c,%,$(wildcard cmd/*.c))
LIBRARY := $(BUILD)/libtestpipe.a
LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard common/*/*.c common/*/*/*.c))
UNIT_TESTS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
DRIVERS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/drivers/*.c))

ifeq ($(V),)
say = @printf '  %-4s %s\n' $(1) $@;
endif

.PHONY: all test test-programs unit-test clean packages which-python
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TOOLS:%=$(BUILD)/bin/%)

packages:
	@$(PKG_CONFIG) --print-errors --exists '$(subst >=, >= ,$(OLDEST))' || \
		{ echo 'A library is missing or too old; docs/install.md lists them all.' >&2; exit 1; }

$(BUILD)/obj/%.o: %.c | packages
	@mkdir -p $(@D)
	$(call say,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(LIBRARY_OBJECTS)
	@rm -f $@
	$(call say,AR) $(AR) qcs $@ $^

define link
	@mkdir -p $(@D)
	$(call say,LINK) $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(1) $(ALL_LIBS)
endef

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	$(call link)

$(BUILD)/drivers/%: $(BUILD)/obj/tests/drivers/%.o $(LIBRARY)
	$(call link)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(LIBRARY)
	$(call link,$(shell $(PKG_CONFIG) --libs cmocka))

# The first Python that has the tests' packages; one on PATH may not see Debian's.
PYTHON ?= $(shell for python in python3 /usr/bin/python3; do \
	$$python -c 'import pytest, hypothesis, junitparser' 2>/dev/null && break; done; echo $$python)
PYTEST_FLAGS ?= -n auto

which-python:
	@echo $(PYTHON)

test-programs: all $(UNIT_TESTS) $(DRIVERS)

unit-test: $(UNIT_TESTS)
	@for program in $^; do \
		$$program >$$program.log 2>&1 || { cat $$program.log; exit 1; }; \
		printf '%s: %s\n' $$program "$$(tail -n 1 $$program.log)"; \
	done

test: test-programs unit-test
	TESTPIPE_BUILD=$(abspath $(BUILD)) TESTPIPE_SANITIZE=$(SANITIZE) $(PYTHON) -m pytest $(PYTEST_FLAGS)

clean:
	rm -rf $(BUILD)

-include $(wildcard mk/*.mk)
-include $(wildcard $(BUILD)/obj/cmd/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
