# make lint [LINT_FILES='FILE...']
#
# Checks every C, shell, Python and Node file, or only those named. clang-tidy leaves a stamp for each
# file that passed, so that -j works and a second run checks only what changed.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
ESLINT ?= $(if $(TESTPIPE_NPM),$(TESTPIPE_NPM)/node_modules/.bin/)eslint

LINT_FILES ?= $(shell find .ci cmd common examples mk scripts tests -type f \
	! -path 'tests/cases/*' ! -path 'tests/fuzz/seeds/*' ! -path '*/__pycache__/*' 2>/dev/null)

# Scripts have no suffix, so their first line tells their language.
lint_scripts = $(shell awk 'FNR == 1 { if (/^\#!.*$(1)/) print FILENAME; nextfile }' \
	/dev/null $(filter-out %.c %.h,$(LINT_FILES)))
LINT_C = $(filter %.c %.h,$(LINT_FILES))
LINT_SHELL = $(sort $(filter %.sh,$(LINT_FILES)) $(call lint_scripts,sh$$))
LINT_PYTHON = $(sort $(filter %.py,$(LINT_FILES)) $(call lint_scripts,python))
LINT_NODE = $(filter common/runner/%.js,$(LINT_FILES))
LINT_TYPED = $(filter-out tests/%,$(LINT_PYTHON))

LINTERS := format includes shell python types node page tidy
.PHONY: lint $(LINTERS:%=lint-%)

lint: $(LINTERS:%=lint-%)

lint-format:
	$(if $(LINT_C),$(call say,LINT) $(CLANG_FORMAT) --dry-run --Werror $(LINT_C))

lint-includes:
	$(if $(LINT_C),$(call say,LINT) scripts/check-includes $(LINT_C))

lint-shell:
	$(if $(LINT_SHELL),$(call say,LINT) shellcheck --external-sources $(LINT_SHELL))

lint-python:
	$(if $(LINT_PYTHON),$(call say,LINT) flake8 $(LINT_PYTHON))

lint-types:
	$(if $(LINT_TYPED),$(call say,LINT) mypy --strict --scripts-are-modules --no-error-summary \
		--cache-dir $(BUILD)/lint/mypy $(LINT_TYPED))

# The page's files are one script, and use each other's names.
lint-page:
	$(if $(filter $(PAGE_SCRIPTS),$(LINT_FILES)),$(call say,LINT) cat $(PAGE_SCRIPTS) | \
		$(ESLINT) --config mk/eslint.config.cjs --stdin --stdin-filename page.js)

lint-node:
	$(if $(LINT_NODE),$(call say,LINT) $(ESLINT) --config mk/eslint.config.cjs $(LINT_NODE))

# The list of files is made only when this target is asked for.
lint-tidy:
	$(if $(filter %.c,$(LINT_C)),@$(MAKE) --no-print-directory --silent \
		$(patsubst %.c,$(BUILD)/lint/%.tidy,$(filter %.c,$(LINT_C))))

$(BUILD)/lint/%.tidy: %.c .clang-tidy | packages
	@mkdir -p $(@D)
	$(call say,TIDY) $(CLANG_TIDY) --quiet $< -- $(ALL_CPPFLAGS) -std=c11 $(WARNINGS) >$@.log 2>&1 || \
		{ grep -v ' generated\.$$' $@.log; exit 1; }
	@$(CC) $(ALL_CPPFLAGS) -MM -MP -MT $@ -MF $@.d $<
	@touch $@

-include $(wildcard $(BUILD)/lint/*/*.d $(BUILD)/lint/*/*/*.d $(BUILD)/lint/*/*/*/*.d)
