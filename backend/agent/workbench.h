// What the recorder keeps in a context in order to plant checks there: two small kernels, a stream for them,
// room for new code, and the board that the GPU can see. See target/host/check_board.h.
#pragma once

#include "backend/agent/kernel_launch.h"
#include "backend/target/host/check_board.h"

typedef struct {
  DriverHandle context;  // 0 until it is set up
  uint64_t context_number;
  DriverStatus failure;  // of setting it up
  CheckBoard *board;
  uint64_t shared;  // the board's address for the GPU
  uint64_t room;
  DriverHandle stream, code_writer, bounds_writer;
} Workbench;

// Returns false if the driver lacks a call. It must not be called with a lock.
bool workbench_find_calls(void);
// Sets it up in the calling thread's context, unless it is another's that still lives. Returns whether it is
// that context's.
bool workbench_enter(Workbench *bench);

// Has the driver load a function, which it may have put off until the launch.
void workbench_load(DriverHandle handle, HandleKind kind);
uint64_t workbench_stack_limit(void);
DriverStatus workbench_set_stack_limit(uint64_t limit);
// Waits for all that is queued.
bool workbench_drain(void);
// The same for a limited time. It needs no workbench.
bool workbench_await_idle(uint32_t patience_ms);

DriverStatus workbench_copy_code(const Workbench *bench, uint64_t offset, uint64_t size);
// The first `count` of the board's pokes.
DriverStatus workbench_poke(const Workbench *bench, uint32_t count);
// It takes effect in the stream's order, and is captured if that is.
DriverStatus workbench_write_bounds(const Workbench *bench, DriverHandle stream, uint64_t table,
                                    const BoundsRow rows[MOST_BOUNDS], uint32_t count);
