// Makes the driver's calls on a thread of their own while the program runs.
//
// A call can wait for one of the program's threads, and a thread that takes a signal stands still until the
// tracing thread lets it go. If that one were inside the driver, each would wait for the other for good.
#pragma once

#include "backend/base/error.h"
#include "backend/target/live/driver/driver_abi.h"

enum { MOST_DRIVER_ARGUMENTS = 8 };

typedef void DriverSlot(void);

// Every argument is an integer or a pointer, and so takes one word.
typedef struct {
  DriverSlot *function;
  uintptr_t arguments[MOST_DRIVER_ARGUMENTS];
} DriverRequest;

// All that the driver's side knows of whatever traces the program.
typedef struct {
  struct Tracer *tracer;
  bool (*is_holding)(const struct Tracer *tracer);
  void (*serve_until_readable)(struct Tracer *tracer, int descriptor);
} TracerHooks;

typedef struct DriverThread DriverThread;

DriverThread *driver_thread_create(TracerHooks hooks, Error *error);
void driver_thread_destroy(DriverThread *thread);  // NULL is fine
// While the program is held there is nobody to serve, and reads are faster without it.
bool driver_thread_is_needed(const DriverThread *thread);
// Keeps the program's threads going until the call has returned.
DriverResult driver_thread_call(DriverThread *thread, DriverRequest request);
