// Coordinates as commands take them: "block 1,2 thread 3".
#pragma once

#include "backend/base/error.h"
#include "backend/target/gpu_state.h"

typedef enum {
  BY_DEVICE,
  BY_SM,
  BY_WARP,
  BY_LANE,
  BY_KERNEL,
  BY_GRID,
  BY_BLOCK,
  BY_THREAD,
  BY_COUNT
} Coordinate;

extern const char *const coordinate_names[BY_COUNT];

typedef struct {
  bool given[BY_COUNT];
  Dim3 value[BY_COUNT];
  int parts[BY_COUNT];  // how many of X, Y and Z were written; the others are 0
} CoordinateFilter;

bool parse_coordinates(const char *text, CoordinateFilter *filter, Error *error);
bool coordinates_allow(const CoordinateFilter *filter, Coordinate by, Dim3 value);
void coordinates_of(Thread thread, Dim3 values[BY_COUNT]);
