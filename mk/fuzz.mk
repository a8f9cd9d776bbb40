# make fuzz [FUZZ_TARGETS='NAME...'] [FUZZ_SECONDS=N]
#
# Runs each tests/fuzz/NAME.c under libFuzzer, ASan and UBSan, starting from tests/fuzz/seeds/NAME.
# The corpus grows in build/fuzz/corpus/NAME, and an input that fails is saved as
# build/fuzz/findings/NAME-*; build/fuzz/fuzzers/NAME FILE runs it again.

FUZZ_TARGETS ?= $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 120
FUZZ_CC ?= clang
FUZZ_BUILD := build/fuzz
FUZZ_FLAGS ?= -timeout=20 -rss_limit_mb=2048

.PHONY: fuzz fuzzers

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzzers/%)

$(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(LIBRARY)
	$(call link,-fsanitize=fuzzer)

fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$* $(FUZZ_BUILD)/findings
	@$(FUZZ_BUILD)/fuzzers/$* $(FUZZ_FLAGS) -max_total_time=$(FUZZ_SECONDS) \
		-artifact_prefix=$(FUZZ_BUILD)/findings/$*- \
		$(FUZZ_BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*) >$(FUZZ_BUILD)/$*.log 2>&1 || \
		{ tail -n 60 $(FUZZ_BUILD)/$*.log; exit 1; }
	@printf '%s: %s\n' $* "$$(grep -a DONE $(FUZZ_BUILD)/$*.log)"
