// Notes launches, as the driver's calls give them.
#pragma once

#include "backend/agent/agent.h"

typedef enum { DRIVER_FINE = 0, DRIVER_NOT_STARTED = 3 } DriverStatus;
typedef uint64_t DriverHandle;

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

void note_launch(const KernelLaunch *launch);
void note_graph_launch(DriverHandle stream);
