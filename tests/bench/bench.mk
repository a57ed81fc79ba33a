# The benchmarks. Included by the Makefile; docs/measurements.md has the figures.
#
# ROWS        names of rows, or gpu, cpu or all; the GPU's need nvcc, and work from a copied build/dist
# RUNS        runs of each side; one that has used ten seconds is not run again
# LONG=0      leave out `endurance`, Compute Sanitizer, and cuda-gdb in `cell` and `staggered`, where it can take a minute
# CUT_OFF     the seconds for which cuda-gdb may test a condition
# CACHE       a cache of SASS to keep between runs, which spares `nan` and `overrun` a minute before their steps
# BENCH_LOGS  the folder for each run's timed output
# STANDIN=1   rehearse the GPU's rows on dumps; nothing executes, so steps and conditions give wrong answers

.PHONY: bench

ROWS ?= all
RUNS ?= 3
LONG ?= 1
CUT_OFF ?= 60
BENCH_LOGS ?= build/bench/logs
BENCH_PROGRAMS := $(addprefix build/programs/,partial_warp full_gpu tiled_matmul many_launches steady staggered failures.opt)
BENCH_TOOLS := $(BUILD)/gputui $(BUILD)/tests/bench/time_stop $(DIST)/peak build/standin/libcuda.so.1 build/standin/program \
	build/standin/busy_host $(DIST)/launches

dist: $(DIST)/peak

$(DIST)/peak: tests/bench/peak.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -O1 $(TEST_WARNINGS) -o $@ $<

bench: $(if $(PREBUILT),,$(BENCH_TOOLS))
	@if tests/has-gpu; then $(MAKE) -s -j"$$(nproc)" $(BENCH_PROGRAMS); fi
	@python3 -B tests/bench/bench.py --gputui $(or $(PREBUILT),$(BUILD)/gputui) --build $(BUILD) --runs $(RUNS) \
		--cut-off $(CUT_OFF) $(CACHE:%=--cache %) \
		--logs $(BENCH_LOGS) $(if $(filter 0,$(LONG)),--no-long) $(if $(filter 1,$(STANDIN)),--standin) $(ROWS)
