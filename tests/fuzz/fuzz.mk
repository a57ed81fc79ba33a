# Fuzzing with libFuzzer. Included by the Makefile.
#
# make fuzz        each target for FUZZ_SECONDS; FUZZ="core lines" picks some
# make fuzz-check  a short run that is the same every time

.PHONY: fuzz fuzz-check

FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(sort $(wildcard tests/fuzz/fuzz_*.c)))
FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_BUILD := build/fuzz
FUZZ_FLAGS := -O1 -gline-tables-only -pthread -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES := $(filter backend/% keymaps/%,$(SOURCES)) views/canvas.c views/highlight.c views/scrollback.c \
	tests/fuzz/scene.c tests/support/fixtures.c
FUZZERS := $(FUZZ:%=$(FUZZ_BUILD)/fuzz_%)

$(FUZZ_BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(FUZZ_CC) $(LANGUAGE) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZ_BUILD)/everything.a: $(FUZZ_SOURCES:%.c=$(FUZZ_BUILD)/obj/%.o)
	rm -f $@
	$(AR) qcs $@ $^

$(FUZZ_BUILD)/fuzz_%: $(FUZZ_BUILD)/obj/tests/fuzz/fuzz_%.o $(FUZZ_BUILD)/everything.a
	$(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES) $(SYSTEM_LIBRARIES)

$(FUZZ_BUILD)/make_seeds: $(FUZZ_BUILD)/obj/tests/fuzz/make_seeds.o $(FUZZ_BUILD)/everything.a
	$(FUZZ_CC) $(FUZZ_FLAGS) -o $@ $^ $(LIBRARIES) $(SYSTEM_LIBRARIES)

fuzz: $(FUZZERS) $(FUZZ_BUILD)/make_seeds
	@tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ)

fuzz-check: $(FUZZERS) $(FUZZ_BUILD)/make_seeds
	@tests/fuzz/run $(FUZZ_BUILD) check $(FUZZ)

-include $(shell find $(FUZZ_BUILD) -name '*.d' -path '*/obj/*' 2>/dev/null)
