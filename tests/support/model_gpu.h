// A made-up sm_90 GPU that runs a real cubin until it hangs, and is then a target like any other. Each thread
// runs by itself, on the interpreter. Barriers, mbarriers, votes and atomics work, and a copy only counts its
// bytes.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"

enum { MODEL_BUFFER_SIZE = 0x1000 };
// Zeroed global memory, for a kernel's pointer.
static const uint64_t model_buffer = 0x7f0000000000;

typedef struct {
  const char *kernel;  // a part of its symbol
  uint32_t blocks, threads;
  uint32_t cluster;       // in blocks; 0 for none
  uint32_t sm_count;      // each holds one block; 0 for more than are needed
  uint32_t tensor_bytes;  // that each copy of a tensor brings
  Bytes arguments;
} ModelLaunch;

typedef struct ModelGpu ModelGpu;

// This needs nvdisasm. It lasts as long as the test program.
ModelGpu *model_create(const char *cubin);
// In place of the last.
void model_launch(ModelGpu *gpu, ModelLaunch launch);
// Each warp runs at most so many instructions, and some fewer. Returns whether any thread is left.
bool model_run(ModelGpu *gpu, uint32_t rounds);
// It lasts until the GPU runs again.
const GpuState *model_state(ModelGpu *gpu);
CodeAnalysis model_analysis(ModelGpu *gpu);
