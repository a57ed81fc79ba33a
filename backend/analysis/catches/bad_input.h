// Looks through the buffers that a kernel was given for a NaN, or else for an infinity. It is a lead for when
// a NaN cannot be followed to its birth, as through a tensor core.
#pragma once

#include "backend/analysis/records/launch_match.h"
#include "backend/analysis/records/owners.h"
#include "backend/isa/data_type.h"

typedef struct {
  uint64_t address;  // 0 if there is none
  uint64_t pointer;  // the parameter that leads there
  double value;
} BadInput;

typedef struct {
  const LaunchMatch *match;
  Target *target;
  Thread thread;
  uint64_t output;  // an address in the buffer that is being written, which may hold anything
  DataType type;    // of a buffer that is no known tensor
} InputSearch;

BadInput find_bad_input(const InputSearch *search);
