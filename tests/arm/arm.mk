# The Arm build, tested under qemu-user beside this machine's. Included by tests/tests.mk.

.PHONY: test-arm

ARM_CC ?= aarch64-linux-gnu-gcc
# Optimising would take longer than it saves.
ARM_CFLAGS ?= -O0
# The tour's tests are those of any host.
ARM_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/arm/test_*.c)) tests/screen/test_tour.c)

test-arm: $(BUILD)/gputui $(ARM_TESTS)
	@MAKE='$(MAKE)' ARM_CC='$(ARM_CC)' ARM_CFLAGS='$(ARM_CFLAGS)' ARM_SYSROOT=$(ARM_SYSROOT) GPUTUI_X86=$< \
		JOBS=$(TEST_JOBS) tests/arm/run $(ARM_TESTS)
