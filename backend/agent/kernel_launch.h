// A launch, as the driver's calls give it.
#pragma once

#include "backend/agent/agent.h"
#include "backend/target/host/check_board.h"

typedef enum { DRIVER_FINE = 0, DRIVER_INVALID_VALUE = 1, DRIVER_NOT_STARTED = 3 } DriverStatus;

// The stream that 0 stands for in the per-thread twin of a call.
enum { STREAM_OF_THREAD = 2 };

// It has the layout of the driver's configuration of a launch, up to the attributes.
typedef struct {
  uint32_t grid[3], block[3], shared_size;
} LaunchShape;

typedef struct {
  DriverHandle function;  // a function of a context, or a kernel of a library
  LaunchShape shape;
  DriverHandle stream;
  void *const *parameters;  // a pointer to each
  void *const *options;     // these may have all the parameters in one block
  bool is_node;             // it is being put in a graph by hand
} KernelLaunch;

// What the driver tells of a launch's kernel, and the first part of its parameters. That leaves out the
// padding before a first parameter that is strictly aligned, as CUTLASS's is.
typedef struct {
  HandleKind kind;
  const char *name;  // NULL if the driver does not tell
  uint32_t name_size;
  uint64_t name_key;
  uint32_t parameter_size;
  uint32_t parameter_room;  // how much of them is wanted
  uint8_t parameters[CHECKED_PARAMETER_BYTES];
} Kernel;
