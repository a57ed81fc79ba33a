// What follows a failure on the GPU: one that raised no stop, and how the program was given its error.
#pragma once

#include "backend/target/gpu_state.h"

// The last launch of one function.
typedef struct {
  uint64_t grid;  // a later launch has a higher one
  uint64_t entry;
  Dim3 grid_dim, block_dim;
} PastLaunch;

// A kernel has failed and taken its context with it, so that no warp is left to be seen.
typedef struct {
  uint32_t code;  // CUDA's error; 0 if there has been no such failure
  const char *name;
  VEC(PastLaunch) launches;  // of the program's own kernels, the latest first
} ContextFailure;

typedef enum {
  DELIVERY_NEEDLESS,    // the program has its error
  DELIVERY_DONE,        // its calls return `error_name`
  DELIVERY_BY_STATUS,   // it was exiting with 0, and now exits with 1
  DELIVERY_BY_KILLING,  // the Error says why
  DELIVERY_NOT_BEGUN,   // the Error says why, and the program can still be debugged
} DeliveryKind;

typedef struct {
  DeliveryKind kind;
  const char *error_name;
} Delivery;
