# The benchmarks. Included by the Makefile; docs/performance.md describes the variables.

.PHONY: bench

ROWS ?= all
RUNS ?= 3
LONG ?= 1
BENCH_LOGS ?= build/bench/logs
BENCH_PROGRAMS := $(addprefix build/programs/,partial_warp full_gpu tiled_matmul many_launches steady staggered failures.opt)
BENCH_TOOLS := $(BUILD)/gputui $(BUILD)/tests/bench/time_stop $(DIST)/peak build/standin/libcuda.so.1 build/standin/program \
	build/standin/busy_host

dist: $(DIST)/peak

$(DIST)/peak: tests/bench/peak.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -O1 $(TEST_WARNINGS) -o $@ $<

bench: $(if $(PREBUILT),,$(BENCH_TOOLS))
	@if tests/has-gpu; then $(MAKE) -s -j"$$(nproc)" $(BENCH_PROGRAMS); fi
	@python3 -B tests/bench/bench.py --gputui $(or $(PREBUILT),$(BUILD)/gputui) --build $(BUILD) --runs $(RUNS) \
		--logs $(BENCH_LOGS) $(if $(filter 0,$(LONG)),--no-long) $(if $(filter 1,$(STANDIN)),--standin) $(ROWS)
