# make install, make uninstall: both take PREFIX and DESTDIR.
# make schema: brings docs/records.schema.json up to date.
#
# What is generated is laid out under $(BUILD)/share as it will be under $(PREFIX)/share.

INSTALL ?= install
AWK ?= awk
VERSION := $(shell sed -n 's/.*TESTPIPE_VERSION "\(.*\)"/\1/p' common/base/version.h)

SCHEMA := testpipe/records.schema.json
MANUALS := $(patsubst docs/%.md,man/man1/%.1,$(wildcard $(TOOLS:%=docs/%.md)))
COMPLETIONS := $(TOOLS:%=bash-completion/completions/%) $(TOOLS:%=zsh/site-functions/_%) \
	$(TOOLS:%=fish/vendor_completions.d/%.fish)
GENERATED := $(SCHEMA) $(MANUALS) $(COMPLETIONS)

all: $(GENERATED:%=$(BUILD)/share/%)

$(BUILD)/share/man/man1/%.1: docs/%.md docs/records.md mk/manual.awk common/base/version.h
	@mkdir -p $(@D)
	$(call say,GEN) LC_ALL=C $(AWK) -v version=$(VERSION) -v common=docs/records.md \
		-f mk/manual.awk $< >$@

$(BUILD)/options/%: $(BUILD)/bin/%
	@mkdir -p $(@D)
	@$< --help=table >$@

define complete
	@mkdir -p $(@D)
	@$(AWK) -v shell=$(1) -v tool=$* -f mk/completions.awk $< >$@
endef

$(BUILD)/share/bash-completion/completions/%: $(BUILD)/options/% mk/completions.awk
	$(call complete,bash)

$(BUILD)/share/zsh/site-functions/_%: $(BUILD)/options/% mk/completions.awk
	$(call complete,zsh)

$(BUILD)/share/fish/vendor_completions.d/%.fish: $(BUILD)/options/% mk/completions.awk
	$(call complete,fish)

$(BUILD)/records-schema: $(BUILD)/obj/mk/records-schema.o $(LIBRARY)
	$(call link)

$(BUILD)/share/$(SCHEMA): $(BUILD)/records-schema
	@mkdir -p $(@D)
	$(call say,GEN) $< >$@

.PHONY: schema install uninstall

schema: $(BUILD)/share/$(SCHEMA)
	cp $< docs/records.schema.json

# Each entry is SOURCE:DESTINATION, the second under PREFIX.
INSTALLED_PROGRAMS = $(foreach tool,$(TOOLS),$(BUILD)/bin/$(tool):bin/$(tool)) \
	scripts/check-disabled-tests:bin/check-disabled-tests
INSTALLED_DATA = $(foreach file,$(GENERATED),$(BUILD)/share/$(file):share/$(file)) \
	$(foreach file,LICENSE $(wildcard docs/*.md),$(file):share/doc/testpipe/$(notdir $(file))) \
	common/runner/pytest_testpipe.py:share/testpipe/pytest_testpipe.py

define install_each
	@for entry in $(2); do \
		to="$(DESTDIR)$(PREFIX)/$${entry#*:}"; \
		(umask 022 && mkdir -p "$${to%/*}") && $(INSTALL) -m $(1) "$${entry%%:*}" "$$to" || exit; \
	done
endef

install: all
	$(call install_each,755,$(INSTALLED_PROGRAMS))
	$(call install_each,644,$(INSTALLED_DATA))
	@echo "Installed under $(DESTDIR)$(PREFIX)."

uninstall:
	@for entry in $(INSTALLED_PROGRAMS) $(INSTALLED_DATA); do \
		rm -f "$(DESTDIR)$(PREFIX)/$${entry#*:}" || exit; \
	done
	@rm -rf "$(DESTDIR)$(PREFIX)/share/testpipe/__pycache__"
	@rmdir "$(DESTDIR)$(PREFIX)/share/testpipe" "$(DESTDIR)$(PREFIX)/share/doc/testpipe" 2>/dev/null || true

-include $(wildcard $(BUILD)/obj/mk/*.d)
