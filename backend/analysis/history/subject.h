// What `why` is about: the register that holds a value, or else whatever is wrong at this stop.
#pragma once

#include "backend/analysis/catches/catch.h"
#include "backend/analysis/dataflow/backtrack.h"
#include "backend/target/gpu_state.h"
#include "backend/values/value.h"

typedef struct {
  Recall recall;
  Operand operand;
  const Type *type;     // NULL to go by the instructions
  LaneMask neighbours;  // the lanes that have come there too
  LaneAccess access;    // for an address, which may be known where its parts are not
} Subject;

// Returns false unless the value is in a register.
bool subject_of_value(CodeAnalysis *analysis, const EvalContext *context, Value value, Subject *subject);
// The address that the thread's warp has faulted at, the test that led to its trap, or a NaN in its
// registers.
bool subject_of_stop(CodeAnalysis *analysis, const GpuState *gpu, const EvalContext *context,
                     Subject *subject, Error *error);
// The address or the NaN that a check has stopped the context's thread for.
Subject subject_of_catch(CodeAnalysis *analysis, const EvalContext *context, const Catch *caught);
