# make bench [BENCH='NAME...'] [BENCH_FLAGS='--scale 0.1 --markdown']
#
# Times the tools beside their peers; docs/performance.md has the method. BENCH_WORKLOADS keeps
# the workloads between runs.

BENCH_WORKLOADS ?= build/bench

.PHONY: bench

bench: all
	@$(PYTHON) -B scripts/bench --bin $(BUILD)/bin --workloads '$(BENCH_WORKLOADS)' \
		$(BENCH_FLAGS) $(BENCH)
