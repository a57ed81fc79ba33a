// Loads libcuda into gputui and calls its debug engine. The engine is one per process.
#pragma once

#include <stdio.h>

#include "backend/base/error.h"
#include "backend/base/progress.h"
#include "backend/base/reader.h"
#include "backend/target/live/driver_abi.h"

typedef struct {
  DriverCalls calls;
  uint32_t revision, session;
  bool started;
  Progress *progress;
  int64_t awaited_since_ms;
  int turn, turn_depth;  // the one that is being taken, and how many times it has been begun
  int64_t last_turn;     // turns_stamp after the last
  FILE *trace;           // the file that GPUTUI_TRACE names, or NULL
} Driver;

// `path` is the program's own libcuda, so that the two sides cannot differ in version.
bool driver_load(Driver *driver, const char *path, Progress *progress, Error *error);
bool driver_start(Driver *driver, Error *error);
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

#define DRIVER_CALL(driver, name, ...) \
  (driver_trace_call(driver, #name),   \
   driver_trace_result(driver,         \
                       (driver)->calls.name ? (driver)->calls.name(__VA_ARGS__) : DRIVER_NOT_SUPPORTED))

// For a call that starts or stops warps, and so has to wait for its turn: see turns.h. Turns nest.
void driver_begin_turn(Driver *driver);
DriverResult driver_end_turn(Driver *driver, DriverResult result);
#define DRIVER_MOVE(driver, name, ...) \
  (driver_begin_turn(driver), driver_end_turn(driver, DRIVER_CALL(driver, name, __VA_ARGS__)))

// True for DRIVER_OK. Otherwise the error reads "The driver could not <action>: <cause>."
bool driver_check(const Driver *driver, DriverResult result, const char *action, Error *error);
