// How a lane's value came to be: a tree that goes back through the instructions, to parameters, coordinates
// and loads. Copies and spills are left out.
#pragma once

#include "backend/analysis/dataflow/definition.h"
#include "backend/analysis/history/subject.h"

typedef enum {
  TRAIL_GOES_ON,
  TRAIL_AT_SOURCE,  // a parameter, a coordinate or a constant
  TRAIL_SEEN,       // an earlier step is the same
  TRAIL_FORKS,      // several instructions can have made it, as in a loop
  TRAIL_LOST,       // in code that is not known
  TRAIL_TOO_LONG,
} TrailEnd;

typedef struct {
  uint32_t depth;
  Operand used;  // as the step above has it
  Past used_at;
  Definition definition;
  const Type *type;
  bool is_known;
  uint64_t bits;
  bool is_address, is_lower_half;  // of an address
  bool rests_on_memory;            // it has been read again, and may have changed since
  bool is_odd;                     // the other lanes' values follow a rule, and this one's does not
  bool parts_here;                 // and all that went into it did follow
  TrailEnd end;
} HistoryStep;

// The result first, and after each step those that went into it.
typedef VEC(HistoryStep) HistorySteps;

// Types live in `arena`.
HistorySteps trace_value(const Subject *subject, Arena *arena);
