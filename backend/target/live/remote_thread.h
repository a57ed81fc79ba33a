// Calls CUDA inside the program, on a new thread, and gets the results.
#pragma once

#include "backend/target/live/live_internal.h"

typedef struct {
  Live *live;
  pid_t process;
  Arena *arena;
  Library cuda, libc;
  int patience_ms;   // for each call
  uint64_t scratch;  // in the program, for what is passed by its address
  size_t scratch_used;
  // Once this is not CUDA_FINE, no more calls are made; `failure` then says which gave it.
  CudaResult result;
  Error failure;
} RemoteThread;

// The program must be held, and should be at a safepoint. It is released for each call, and held again at the
// end.
RemoteThread remote_begin(Live *live, pid_t process, int patience_ms);
void remote_end(RemoteThread *remote);

// Returns whether all calls so far have succeeded.
bool remote_call(RemoteThread *remote, const char *name, const uint64_t arguments[REMOTE_ARGUMENTS]);
#define REMOTE_CALL(remote, name, ...) \
  remote_call(remote, name, (const uint64_t[REMOTE_ARGUMENTS]){__VA_ARGS__})
// For a function whose first argument receives what it makes, which is returned.
uint64_t remote_make(RemoteThread *remote, const char *name, const uint64_t arguments[REMOTE_ARGUMENTS]);
#define REMOTE_MAKE(remote, name, ...) \
  remote_make(remote, name, (const uint64_t[REMOTE_ARGUMENTS]){0, __VA_ARGS__})
// For a function with no arguments and no result, which may take its time. If it is given up on, `result`
// must become CUDA_UNANSWERED.
bool remote_start(RemoteThread *remote, uint64_t function);
bool remote_has_returned(RemoteThread *remote, int patience_ms);
// These give the address of a copy in the program.
uint64_t remote_bytes(RemoteThread *remote, const void *bytes, size_t size);
uint64_t remote_text(RemoteThread *remote, const char *text);
// Whether the program has this variable in its environment now, and not as 0.
bool remote_has_env_flag(RemoteThread *remote, const char *name);
// Lets calls be made again after one that returned an error.
void remote_clear_error(RemoteThread *remote);
