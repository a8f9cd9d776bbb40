# make coverage [COVERAGE_AT_LEAST=PERCENT]
#
# Runs the tests on a build for gcov, and has coverage-export measure common/ and cmd/. The export,
# also as LCOV for genhtml, is left in build/coverage/report.

GCOV ?= gcov
COVERAGE_BUILD := build/coverage
COVERAGE_AT_LEAST ?= 90

.PHONY: coverage coverage-report

coverage:
	@[ ! -d $(COVERAGE_BUILD) ] || find $(COVERAGE_BUILD) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory BUILD=$(COVERAGE_BUILD) \
		CFLAGS='-O1 -fno-inline -g --coverage -fprofile-update=atomic' test
	@$(MAKE) --no-print-directory coverage-report

coverage-report: all
	@rm -rf $(COVERAGE_BUILD)/gcov && mkdir -p $(COVERAGE_BUILD)/gcov
	@for source in cmd/*.c common/*/*.c common/*/*/*.c; do \
		$(GCOV) --json-format --stdout $(COVERAGE_BUILD)/obj/$${source%.c}.o \
			>$(COVERAGE_BUILD)/gcov/$$(echo $$source | tr / -).json || exit; \
	done
	@$(BUILD)/bin/coverage-export --include 'cmd/*' --include 'common/*' --format text \
		--out $(COVERAGE_BUILD)/report --to lcov --fail-under $(COVERAGE_AT_LEAST) $(COVERAGE_BUILD)/gcov
