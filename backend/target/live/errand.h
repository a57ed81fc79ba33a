// Calls CUDA inside the program, on a new thread, and gets the results.
#pragma once

#include "backend/target/live/live_internal.h"

typedef struct {
  Live *live;
  pid_t process;
  Arena *arena;
  Library cuda, libc;
  int patience_ms;  // for each call
  uint64_t room;    // in the program, for what is passed by its address
  size_t room_used;
  // Once this is not CUDA_FINE, no more calls are made; `failure` then says which gave it.
  CudaResult result;
  Error failure;
} Errand;

// The program must be held, and should be restrained. It is released for each call, and held again at the
// end.
Errand errand_begin(Live *live, pid_t process, int patience_ms);
void errand_end(Errand *errand);

// Returns whether all calls so far have succeeded.
bool errand_call(Errand *errand, const char *name, const uint64_t arguments[ERRAND_ARGUMENTS]);
#define ERRAND_CALL(errand, name, ...) \
  errand_call(errand, name, (const uint64_t[ERRAND_ARGUMENTS]){__VA_ARGS__})
// For a function whose first argument receives what it makes, which is returned.
uint64_t errand_make(Errand *errand, const char *name, const uint64_t arguments[ERRAND_ARGUMENTS]);
#define ERRAND_MAKE(errand, name, ...) \
  errand_make(errand, name, (const uint64_t[ERRAND_ARGUMENTS]){0, __VA_ARGS__})
// These give the address of a copy in the program.
uint64_t errand_bytes(Errand *errand, const void *bytes, size_t size);
uint64_t errand_text(Errand *errand, const char *text);
// Whether the program has this variable in its environment now, and not as 0.
bool errand_finds_switch(Errand *errand, const char *name);
// Lets calls be made again after one that returned an error.
void errand_forgive(Errand *errand);
