// Has gputui's checks planted before a launch, and gives them the bounds of the launch's buffers.
#pragma once

#include "backend/agent/kernel_launch.h"

typedef struct {
  const KernelLaunch *launch;  // NULL for a graph
  const Kernel *kernel;
  bool is_captured;
} CheckedLaunch;

// It costs two loads while no check has ever been wanted.
void check_launch(Recorder *recorder, const CheckedLaunch *checked);
void note_unload(void);
void note_capture_start(void);
void note_capture_end(void);
bool checks_want_bounds(void);
