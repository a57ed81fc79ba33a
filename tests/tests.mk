# Tests, and the checks on the code. Included by the Makefile.

.PHONY: locals test test-gpu test-install programs lint format saved-sass

TEST_WARNINGS := -Wall -Wextra -Wno-unused-parameter
TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(filter-out tests/gpu/% tests/arm/%,$(wildcard tests/*/test_*.c))))
GPU_TESTS := $(if $(FOR_ARM),,$(patsubst tests/gpu/%.c,$(DIST)/%,$(sort $(wildcard tests/gpu/test_*.c))))
SUPPORT := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
# The folder with NVIDIA's cudadebugger.h and cudacoredump.h, which tests/abi needs.
NVIDIA_HEADERS ?= $(dir $(firstword $(wildcard $(addsuffix /cudadebugger.h, \
	$(CUDA_HOME)/extras/Debugger/include /usr/local/cuda/extras/Debugger/include $(CONDA_PREFIX)/targets/x86_64-linux/include))))
TEST_INCLUDES := $(if $(NVIDIA_HEADERS),-isystem $(NVIDIA_HEADERS))

# Most tests wait much of the time. Those on a GPU run one at a time.
TEST_JOBS ?= $(shell echo $$(($$(nproc) + 1)))

ifneq ($(and $(FOR_ARM),$(filter test test-gpu test-arm bench mutation locals,$(MAKECMDGOALS))),)
$(error These tests are built for x86-64. There, `make test-arm` tests the Arm build)
endif

.SECONDARY:

$(BUILD)/obj/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_WARNINGS) $(TEST_INCLUDES) -c -o $@ $<

$(BUILD)/everything.a: $(filter-out %/main.o,$(OBJECTS)) $(SUPPORT)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/everything.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lcmocka -lvterm $(LIBRARIES) $(SYSTEM_LIBRARIES)

# The stand-in driver and its program are never sanitized: a sanitizer's runtime must come first in a process.
STANDIN_SOURCES := $(addprefix tests/standin/,libcuda.c board.c waves.c program_side.c program_errors.c program_launches.c) $(wildcard backend/base/*.c backend/target/*.c backend/target/core/*.c)
build/standin/libcuda.so.1: $(STANDIN_SOURCES) $(wildcard tests/standin/*.h backend/base/*.h backend/target/*.h backend/target/*/*.h backend/target/live/driver/*.h)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) -O1 -g $(TEST_WARNINGS) -shared -fPIC -fvisibility=hidden -Wl,-soname,libcuda.so.1 -o $@ $(STANDIN_SOURCES) -lzstd -lz

build/standin/program build/standin/busy_host: build/standin/%: tests/standin/%.c
	@mkdir -p $(@D)
	$(CC) -g -D_GNU_SOURCE $(TEST_WARNINGS) -o $@ $< -ldl -pthread

build/standin/launcher: tests/standin/launcher.c build/standin/libcuda.so.1
	$(CC) $(LANGUAGE) -g $(TEST_WARNINGS) -o $@ $< -Lbuild/standin -l:libcuda.so.1 -Wl,-rpath,'$$ORIGIN' -ldl -pthread

test: $(BUILD)/gputui $(BUILD)/make-reference $(TESTS) $(addprefix build/standin/,libcuda.so.1 program busy_host launcher)
	@GPUTUI_BUILD=$(BUILD) JOBS=$(TEST_JOBS) tests/run $(TESTS)

# There is no static cmocka, so it travels beside the tests.
$(DIST)/libcmocka.so.0:
	@mkdir -p $(@D)
	cp -L "$$($(CC) -print-file-name=$(@F))" $@

$(DIST)/test_%: $(BUILD)/obj/tests/gpu/test_%.o $(BUILD)/everything.a | $(DIST)/libcmocka.so.0
	$(LINK) -s -o $@ $^ -lcmocka -l:libvterm.a -l:libjansson.a $(SYSTEM_LIBRARIES) -Wl,-rpath,'$$ORIGIN'

dist: $(DIST)/gputui $(GPU_TESTS)

# Each program is built three ways: with -G, optimised with lines (.opt), and optimised with nothing (.bare).
NVCC_FLAGS ?= -arch=native
DEBUG_ONLY := many_launches nested partners runtime_compiled staggered steady ticking variety
PROGRAM_NAMES := $(filter-out linked_part plugin $(DEBUG_ONLY),$(basename $(notdir $(wildcard tests/programs/*.cu))))
PROGRAMS := $(foreach name,$(PROGRAM_NAMES),$(addprefix build/programs/$(name),.opt .bare) build/programs/$(name))
PROGRAMS += $(addprefix build/programs/,$(DEBUG_ONLY) variety.host plugin.so)
extra_buffers := -lcuda
extra_nested := -rdc=true -lcudadevrt
extra_runtime_compiled := -lnvrtc -lcuda
extra_spills := -maxrregcount=24
extra_tiles := -lcuda
extra_linked_main := -rdc=true tests/programs/linked_part.cu
build_program = mkdir -p $(@D) && nvcc -w $(NVCC_FLAGS) $(1) $< $(extra_$*) -o $@

build/programs/%.opt: tests/programs/%.cu
	$(call build_program,-O3 -lineinfo)

build/programs/%.host: tests/programs/%.cu
	$(call build_program,-O3 -g -lineinfo)

build/programs/%.so: tests/programs/%.cu
	$(call build_program,-g -G -shared -Xcompiler -fPIC)

build/programs/%.bare: tests/programs/%.cu
	$(call build_program,-O3)

build/programs/%: tests/programs/%.cu
	$(call build_program,-g -G)

# wgmma is of sm_90 alone.
build/programs/tiles build/programs/tiles.%: NVCC_FLAGS := -gencode=arch=compute_90a,code=sm_90a

programs: $(PROGRAMS)

test-install: packages
	@GLIBC_SYSROOT='$(GLIBC_SYSROOT)' tests/install/run

test-gpu: $(if $(PREBUILT),,$(DIST)/gputui $(GPU_TESTS))
	@if tests/has-gpu; then $(MAKE) -s -j"$$(nproc)" programs; fi
	@GPUTUI_BUILD=$(DIST) tests/run $(GPU_TESTS)

# Scores the locals that are inferred in optimised code; docs/measurements.md has the method.
locals: $(if $(PREBUILT),,$(BUILD)/gputui)
	@tests/has-gpu || { echo "This needs an NVIDIA GPU and nvcc." >&2; exit 2; }
	@python3 -B tests/locals/score.py --gputui $(or $(PREBUILT),$(BUILD)/gputui)

# Writes nvdisasm's output for the bundled dumps again.
saved-sass: $(BUILD)/tests/dumps/test_sass $(BUILD)/gputui
	@command -v nvdisasm >/dev/null || { echo "This needs nvdisasm." >&2; exit 1; }
	rm -rf tests/fixtures/cores/sass
	mkdir tests/fixtures/cores/sass
	GPUTUI_BUILD=$(BUILD) GPUTUI_REWRITE_SASS=1 $<

# The fixtures' lines are in dumps, and must not move.
C_FILES = $(shell find tui views keymaps backend tests -name '*.[ch]' -not -path 'tests/fixtures/*')
# On x86-64 every file compiles, Arm's own too. On Arm, only those of its build are sure to.
COMPILED_FILES = $(if $(FOR_ARM),$(SOURCES),$(filter %.c,$(C_FILES)))
SCRIPTS = $(shell grep -rlE '^\#!(/usr/bin/env bash|/bin/bash|/bin/sh)' .ci tests screenshots tui/packaging) tui/packaging/completion.bash

# How far the analyser follows each function. With its own default, 225000, the lint takes four times as long.
TIDY_NODES ?= 20000
TIDY_FLAGS = $(LANGUAGE) $(TEST_INCLUDES) -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

format:
	clang-format -i $(C_FILES)

lint:
	clang-format --dry-run -Werror $(C_FILES)
	shellcheck $(SCRIPTS)
	python3 -B .ci/check_includes.py
	ruff check --quiet .
	mypy --strict --ignore-missing-imports --cache-dir build/mypy .ci/*.py backend/agent/*.py screenshots/render.py tui/tour/*.py tests/bench/*.py tests/isa/*.py tests/locals/*.py tests/mutation/*.py
	printf '%s\n' $(filter-out tests/%,$(COMPILED_FILES)) | xargs -P"$$(nproc)" -n8 $(CC) $(SYSROOT) $(LANGUAGE) $(WARNINGS) -Werror -fsyntax-only
	printf '%s\n' $(COMPILED_FILES) | xargs -P"$$(nproc)" -I{} clang-tidy --quiet {} -- $(TIDY_FLAGS)

-include $(wildcard $(BUILD)/obj/tests/*/*.d)
include tests/arm/arm.mk
include tests/doctor/doctor.mk
include tests/model/model.mk
include tests/mutation/mutation.mk
