// Finds the name of the pointer that an address was computed from. Its origin in the machine's code says
// which pointer it is, and the variables only what the user calls that.
#pragma once

#include "backend/analysis/dataflow/origin.h"
#include "backend/analysis/explain/pointer_names.h"

typedef struct {
  Recall recall;
  EvalContext context;  // at the user's own frame
  NamedPointers pointers;
  const char *line;
} Namer;

// A pointer with its value as an instruction has it. It has no name if there is none.
typedef struct {
  NamedPointer pointer;
  bool has_value;
  uint64_t value;
  const char *holder;
} Base;

Base find_base(const Namer *namer, const Origin *origin);
// For an address that is in bounds, whatever it was computed from.
Base find_container(const Namer *namer, const LaneAccess *lane);
// Whether the address had the pointer's value on its way, and so how many stages back; else -1. `value`
// becomes that of the stage.
int stages_back(const Namer *namer, const Origin *origin, const NamedPointer *pointer, uint64_t *value);

// The next place where the line has the name as a whole word, or NULL.
const char *find_word(const char *line, const char *from, const char *name);
// 2 if the line, which may be NULL, indexes or follows the name; 1 if it only has it.
int mention_of(const char *name, const char *line);
