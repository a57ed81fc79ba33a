// The stand-in GPU, as both its sides see it: a file that the program and the debugger map.
//
//   STANDIN_CORE      the dump that it serves
//   STANDIN_FOLDER    where that file is, and those that a test creates to let things go on
//   STANDIN_REVISION  the revision that it claims
//   STANDIN_QUIRK     see each use
//   STANDIN_FAULT     WHAT:CALL, where WHAT is fail, garble, die (the program does), block (until the program
//                     dies), freeze (for good), slow (until the file "unblock" exists), crawl (5 ms a
//                     call, until then), refuse (fail, until then) or converse (wait for the program's thread
//                     to take a signal)
#pragma once

#include <stdatomic.h>
#include <sys/types.h>

#include "backend/base/text.h"

#define EXPORT __attribute__((visibility("default")))

enum {
  PATIENCE_MS = 60000,
  MOST_BREAKPOINTS = 256,
  MOST_FRAMES = 32,
  STANDIN_CONTEXT = 77,
  STANDIN_BUS = 0x3b
};

typedef struct {
  _Atomic pid_t program;
  atomic_bool is_suspended, has_finished, is_attaching, is_starting, is_exiting;
  _Atomic uint64_t breakpoints[MOST_BREAKPOINTS];
  atomic_int ticks;  // signals that the program has taken, if it is "ticking"
  atomic_int image_reads, attaches, detaches;
  atomic_int context_error;   // once it has failed
  atomic_bool is_waiting;     // the program is, for its kernel
  atomic_int lost_launches;   // that started in another stream while the breakpoints were lifted
  atomic_int stale_suspends;  // of a context that has failed; each takes the real driver 5 s
  void *launch_stack[MOST_FRAMES];
  atomic_int launch_depth;  // 0 until the program waits for its kernel
} Board;

Board *board(void);
bool board_has_breakpoints(void);
bool has_quirk(const char *quirk);
bool is_told_to(const char *what, const char *call);
bool test_has_made(const char *name);
// Does what STANDIN_FAULT says for this call, and returns whether it must then fail.
bool misbehave(const char *call);

// Tells the debugger of a call that has failed, as the driver does, and returns the code.
int standin_report_error(const char *function, const char *name, int code);

enum { STANDIN_CAPTURED_STREAM = 0xca };

// What the handle of a function points to.
typedef struct {
  const char *name;
  size_t count, sizes[16];  // of its parameters
} StandinKernel;
