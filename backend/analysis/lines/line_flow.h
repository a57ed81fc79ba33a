// Which source lines can have run before a frame came to where it stands, from its function's flow graph.
#pragma once

#include "backend/values/stack.h"

// A flag for each line from 0 to a LineFlow's `last_line`. The caller frees one that it is given.
typedef bool *LineSet;

typedef struct {
  const Frame *frame;
  const FlowGraph *graph;
  const LineRow **rows;  // of each instruction; NULL for one that is not from the frame's file
  uint32_t first_line, last_line;
} LineFlow;

// Lines beyond `line_count` are taken to be of another file.
void line_flow_init(LineFlow *flow, const Frame *frame, size_t line_count);
void line_flow_deinit(LineFlow *flow);
LineSet line_set_create(const LineFlow *flow);

typedef VEC(const Scope *) Scopes;

// The scopes of the line's code in this frame. A line of another function has none.
Scopes line_flow_scopes(const LineFlow *flow, uint32_t line);
// Whether every way from the function's start has passed one of the lines.
bool line_flow_has_passed(const LineFlow *flow, const bool *lines);
// The same for one instruction, which may be the frame's own.
bool line_flow_has_reached(const LineFlow *flow, uint64_t address);
// The lines that can have run since `line` last did, or NULL if there is no way from it.
LineSet line_flow_since(const LineFlow *flow, uint32_t line);
// Whether the frame stands in a loop that never leaves `scope`.
bool line_flow_loops_in(const LineFlow *flow, const Scope *scope);
