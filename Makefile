# make deps      install what building and testing need (Debian and Ubuntu)
# make           build build/gputui
#                on Arm it opens dumps only; CC=aarch64-linux-gnu-gcc cross-builds build/aarch64/gputui,
#                with the libraries of multiarch, or those that `make arm-libraries` unpacks
# make demo      open the debugger: live if there is a GPU and nvcc, else on a bundled dump
# make test      run the tests that need no GPU; with SANITIZE=address,undefined or SANITIZE=thread too
# make test-arm  cross-build for Arm, and test that under qemu-user
# make test-gpu  run the live tests
# make fuzz      fuzz the parsers under the sanitizers; needs clang
# make bench     time gputui beside cuda-gdb
# make dist      build build/dist: a binary that needs only glibc, the live tests, a tarball and a .deb
# make install   install under PREFIX, /usr/local by default, and DESTDIR; make uninstall undoes it
# make reference write the generated parts of the docs, the man page and the shells' completions
# make lint      check formatting, static analysis and types

comma := ,
ARCHITECTURE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
FOR_ARM := $(filter aarch64,$(ARCHITECTURE))
# The architecture, if it is not this machine's.
CROSS := $(filter-out $(shell uname -m),$(ARCHITECTURE))
BUILD := build$(CROSS:%=/%)$(if $(SANITIZE),/$(subst $(comma),-,$(SANITIZE)))
DIST := build$(CROSS:%=/%)/dist
ARM_SYSROOT := build/aarch64/sysroot
SYSROOT := $(addprefix --sysroot=,$(if $(and $(CROSS),$(FOR_ARM)),$(abspath $(wildcard $(ARM_SYSROOT)))))

CFLAGS ?= -O2 -g
# On Arm, char would be unsigned and a * b + c rounded only once, and the same dump would give other answers.
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -fsigned-char -ffp-contract=off
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
SANITIZERS := $(if $(SANITIZE),-O1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) $(SYSROOT) $(LANGUAGE) $(CPPFLAGS) $(CFLAGS) $(SANITIZERS) -pthread -MMD -MP
LINK = $(CC) $(SYSROOT) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -pthread

# libsupc++ is for its demangler alone.
LIBRARIES := -lncursesw -ltinfo -ltermkey -lunibilium -ldw -lelf -ljansson -lzstd -llz4 -lz -l:libsupc++.a
SYSTEM_LIBRARIES := -lm -ldl -lutil

# Live debugging is written for x86-64. An Arm build has one file in its place, which refuses.
X86_ONLY := backend/agent/% backend/target/live/% backend/target/host/x86_%
ARM_ONLY := backend/target/live/on_arm.c
for_architecture = $(if $(FOR_ARM),$(filter-out $(X86_ONLY),$(1)) $(ARM_ONLY),$(filter-out $(ARM_ONLY),$(1)))

ALL_SOURCES := $(shell find tui views keymaps backend -name '*.c' -not -path 'tui/packaging/*' -not -path 'backend/agent/*')
SOURCES := $(sort $(call for_architecture,$(ALL_SOURCES)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)

.PHONY: all deps arm-libraries demo dist screenshots clean
.DELETE_ON_ERROR:
# Two goals are made one after the other, so that `make -j deps test` installs before it builds.
ifneq ($(and $(filter deps,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)
.NOTPARALLEL:
endif

all: $(BUILD)/gputui

# The trial of patching debugs gputui itself, and the recorder cannot be loaded before a shared libasan.
$(BUILD)/gputui: $(OBJECTS)
	$(LINK) $(if $(findstring address,$(SANITIZE)),-static-libasan -static-libubsan) -o $@ $^ $(LIBRARIES) $(SYSTEM_LIBRARIES)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(WARNINGS) -c -o $@ $<

$(BUILD)/obj/tui/tour/material.o: $(wildcard tui/tour/*.zst tui/tour/sass/* docs/exercises/*.cu)
$(BUILD)/obj/keymaps/keymap.o: $(wildcard keymaps/*.keymap)

# The recorder runs inside other programs, so no flag of the builder's applies. It is linked against no C library,
# and so asks for no version of one. Before glibc 2.34, libdl has the loader's functions.
RECORDER := build/agent/recorder.so
RECORDER_SOURCES := $(wildcard backend/agent/*.c) backend/target/host/python/layout.c
$(RECORDER): $(RECORDER_SOURCES) $(wildcard backend/agent/*.h backend/agent/*.py) \
		backend/target/host/ring.h backend/target/host/check_board.h backend/target/host/python/layout.h
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -fPIC -fvisibility=hidden -U_FORTIFY_SOURCE -fno-stack-protector -shared -nostdlib -s \
		-Wl,-z,initfirst -Wl,-z,now -Wl,--no-as-needed -o $@ $(RECORDER_SOURCES) -l:libdl.so.2
$(BUILD)/obj/backend/target/live/live_recorder.o build/fuzz/obj/backend/target/live/live_recorder.o: $(RECORDER)

deps:
	.ci/install-packages

arm-libraries: $(ARM_SYSROOT)
$(ARM_SYSROOT):
	.ci/unpack-arm-libraries $@

# A GPU server often lacks the libraries' headers. Then build/dist, copied from another machine, is used as it is.
can_build = $(shell $(CC) $(SYSROOT) -E -include termkey.h -include elfutils/libdw.h -x c /dev/null >/dev/null 2>&1 && echo yes)
PREBUILT ?= $(if $(wildcard $(DIST)/gputui),$(if $(can_build),,$(DIST)/gputui))

demo: $(if $(PREBUILT),,$(BUILD)/gputui)
	@tests/demo $(or $(PREBUILT),$<)

screenshots: $(BUILD)/gputui
	GPUTUI=$< screenshots/take

clean:
	rm -rf build

include tui/packaging/packaging.mk
-include tests/tests.mk
-include tests/fuzz/fuzz.mk
-include tests/bench/bench.mk
-include $(OBJECTS:.o=.d)
