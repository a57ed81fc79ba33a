// Keeps the program's signals waiting while gputui has one of its threads do something: pass a trap, or make
// a call. The kernel then keeps each, with its data and in its order, and a fast timer cannot keep the thread
// from its task.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// In the kernel's form.
typedef uint64_t SignalMask;

static inline SignalMask signal_bit(int signal) { return (SignalMask)1 << (signal - 1); }

bool host_signal_can_be_deferred(int signal);
// These are for a thread that stands still. `before` becomes the mask that it had.
bool host_signals_block(pid_t thread, SignalMask signals, SignalMask *before);
bool host_signals_defer(pid_t thread, SignalMask *before);
bool host_signals_set_mask(pid_t thread, SignalMask mask);
