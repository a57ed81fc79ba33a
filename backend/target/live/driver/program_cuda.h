// One process's copy of libcuda, seen from outside. The driver and its debugger talk through exported globals
// until the debug engine is up, and the names of the driver's threads tell how far CUDA has come.
#pragma once

#include "backend/target/host/library.h"
#include "backend/target/target.h"

typedef struct {
  Arena *arena;
  pid_t process;
  Library library;  // it has no `path` if the process has not loaded libcuda
} ProgramCuda;

ProgramCuda program_cuda_find(pid_t process);
void program_cuda_release(const ProgramCuda *cuda);
#define AUTO_CUDA __attribute__((cleanup(program_cuda_release)))

// A global of 32 bits. One that cannot be read counts as 0.
uint32_t program_cuda_get(const ProgramCuda *cuda, const char *name);
bool program_cuda_set(const ProgramCuda *cuda, const char *name, uint32_t value, Error *error);
// Takes back the flags that say that there is a debugger. Left on, they make the program wait for it.
void program_cuda_switch_off(const ProgramCuda *cuda);

typedef enum { CUDA_UNUSED, CUDA_STARTED, CUDA_HAS_CONTEXT } CudaUse;

// Whether CUDA has started in the process, so that the engine can only be attached.
bool program_cuda_can_attach(pid_t process);
// By the driver's threads alone.
CudaUse program_cuda_use_by_threads(pid_t process);
// By both. A forked child has its parent's flags, but not the driver's threads.
CudaUse program_cuda_use(pid_t process);

// For a process that has a thread at the driver's report of a failed call. The strings live in `arena`.
ApiError program_cuda_api_error(pid_t process, Arena *arena);
