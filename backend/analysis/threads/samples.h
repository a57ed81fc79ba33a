// One fact about every resident thread: its line, its kernel, or the value of an expression.
#pragma once

#include "backend/analysis/threads/survey.h"

typedef enum {
  MARK_PENDING,
  MARK_INACTIVE,
  MARK_FALSE,
  MARK_TRUE,
  MARK_UNKNOWN,
  MARK_INFINITE,
  MARK_NAN,
  MARK_NUMBER,    // one that has no label
  MARK_LABELLED,  // and all above it: Samples.labels has the rest of the mark
} Mark;

// More numbers than this are shown as ranges.
enum { MOST_LABELLED_NUMBERS = 7 };

typedef enum { SCALE_INTEGER, SCALE_REAL, SCALE_ADDRESS } Scale;

// `marks` and `numbers` have WARP_SIZE entries for each warp.
typedef struct Samples {
  const GpuState *gpu;  // held
  uint32_t *marks;
  double *numbers;  // NULL unless the facts are numbers
  Scale scale;
  Strings labels;
} Samples;

// Every thread starts as pending.
void samples_init(Samples *samples, const GpuState *gpu, bool has_numbers);
void samples_deinit(Samples *samples);  // all zeros is fine
#define AUTO_SAMPLES __attribute__((cleanup(samples_deinit)))

// Each initialises `samples`, and reads nothing from the GPU.
void samples_of_lines(Samples *samples, const Survey *survey, const Program *program, bool with_states);
void samples_of_kernels(Samples *samples, const Survey *survey);
void samples_of_active_lanes(Samples *samples, const GpuState *gpu);
