// Loads libcuda into gputui and calls its debug engine. The engine is one per process.
//
// Most of what the driver does unasked is noted where it is allowed for. These hold for all its users:
//
// - It promises no thread safety, so its calls are made one at a time.
// - No stop arrives while the host threads are held, and none is finished while an event waits for its
//   acknowledgement.
// - A launcher and its child need different session numbers.
// - A module's functions are at address 0 until they are loaded, and each announcement of loaded functions is
//   read from index 0.
// - It reads past the end of shared memory without complaint, and rounds its size up. The launch's own figure
//   is in constant bank 0.
// - Its side in the program takes itself apart when the debugger's sockets close, and crashes a launch that
//   waits there for an answer. Holding them open leaves the launch waiting.
#pragma once

#include <stdio.h>

#include "backend/base/error.h"
#include "backend/base/progress.h"
#include "backend/base/reader.h"
#include "backend/target/live/driver/driver_thread.h"
#include "backend/target/live/driver/gpu_lock.h"

typedef struct {
  DriverCalls calls;
  uint32_t revision, session;
  bool started;
  DriverThread *thread;
  GpuSet gpus;
  Progress *progress;
  int64_t awaited_since_ms;
  int lock, lock_depth;  // the GPU lock, and how many times it has been taken
  int64_t lock_stamp;    // gpu_lock_stamp when it was last released
  FILE *trace;           // the file that GPUTUI_TRACE names, or NULL
} Driver;

// `path` is the program's own libcuda, so that the two sides cannot differ in version.
bool driver_load(Driver *driver, const char *path, TracerHooks hooks, Progress *progress, Error *error);
bool driver_start(Driver *driver, Error *error);
// Until this is called, each launch is an event, and an attach tells the last one of each function.
void driver_mute_launches(const Driver *driver);
void driver_unload(Driver *driver);
// Readable when the engine has events; driver_clear_wake resets it.
int driver_wake_descriptor(void);
void driver_clear_wake(void);
void driver_wake(void);

// Each call is traced, and timed so that the screen can tell when one never returns.
void driver_trace_call(const Driver *driver, const char *name);
DriverResult driver_trace_result(const Driver *driver, DriverResult result);
// Times a wait for the driver's side in the program as if it were one call.
void driver_await(Driver *driver, bool is_waiting);
void driver_trace_note(const Driver *driver, const char *what, uint64_t number);
void driver_trace_bytes(const Driver *driver, const char *name, Bytes bytes);

#define DRIVER_WORDS(...) DRIVER_FIRST_WORDS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0)
#define DRIVER_FIRST_WORDS(function, a, b, c, d, e, f, g, h, ...)                                   \
  ((DriverRequest){(DriverSlot *)(function),                                                        \
                   {(uintptr_t)(a), (uintptr_t)(b), (uintptr_t)(c), (uintptr_t)(d), (uintptr_t)(e), \
                    (uintptr_t)(f), (uintptr_t)(g), (uintptr_t)(h)}})
#define DRIVER_DISPATCH(driver, function, ...)                                                   \
  (driver_thread_is_needed((driver)->thread)                                                     \
       ? driver_thread_call((driver)->thread, DRIVER_WORDS(function __VA_OPT__(, ) __VA_ARGS__)) \
       : (function)(__VA_ARGS__))
#define DRIVER_CALL(driver, name, ...)                                                          \
  (driver_trace_call(driver, #name),                                                            \
   driver_trace_result(driver, (driver)->calls.name                                             \
                                   ? DRIVER_DISPATCH(driver, (driver)->calls.name, __VA_ARGS__) \
                                   : DRIVER_NOT_SUPPORTED))

// From now on the GPU lock covers this device too.
void driver_add_gpu(Driver *driver, uint32_t device);
// For a call that starts or stops warps, and so needs the GPU lock: see gpu_lock.h. These nest.
void driver_lock(Driver *driver);
// The same for a move that the user can do without. If the wait is cancelled, the lock is not held.
bool driver_lock_or_cancel(Driver *driver, LockWait wait, Error *error);
// Passes `result` through.
DriverResult driver_unlock(Driver *driver, DriverResult result);
#define DRIVER_MOVE(driver, name, ...) \
  (driver_lock(driver), driver_unlock(driver, DRIVER_CALL(driver, name, __VA_ARGS__)))

// True for DRIVER_OK. Otherwise the error reads "The driver could not <action>: <cause>."
bool driver_check(const Driver *driver, DriverResult result, const char *action, Error *error);
