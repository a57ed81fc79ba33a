// One value in every lane of a warp, each in its own copy of the focused frame.
#pragma once

#include "backend/analysis/threads/lane_pattern.h"
#include "backend/values/expression.h"
#include "backend/values/format.h"

typedef struct {
  LaneMask valid;
  uint32_t focus;
  bool has_focus;  // if not, `focus` is just one of the lanes
  Stack stacks[WARP_SIZE];
  EvalContext contexts[WARP_SIZE];
} Lanes;

typedef struct {
  Value of[WARP_SIZE];
} LaneValues;

typedef struct {
  LaneSample of[WARP_SIZE];
  SampleKind kind;
  LanePattern summary;
} LaneTexts;

// The results of all that follows live in the focus's arena.
void lanes_init(Lanes *lanes, const EvalContext *focus);
// The same for any warp of the focused kernel.
void lanes_init_at(Lanes *lanes, const EvalContext *focus, const Warp *warp);
void lanes_deinit(Lanes *lanes);
// Fails only if it does so in the focused lane; another lane is then out of scope.
bool lanes_evaluate(const Lanes *lanes, const Expression *expression, LaneValues *values, Error *error);
void lanes_lookup(const Lanes *lanes, const char *name, LaneValues *values);
// That of the focused lane, or else of the first lane that has one.
const Type *lanes_type(const Lanes *lanes, const LaneValues *values);
void lanes_format(const Lanes *lanes, const LaneValues *values, Format format, LaneTexts *texts);
