// A warp of the target as the interpreter sees it, at one instruction. This gives it the coordinates, the
// constants and the memory. Whoever uses it says what the registers hold.
#pragma once

#include "backend/analysis/dataflow/code_analysis.h"
#include "backend/isa/interpreter.h"

// Its user puts this first in a struct of its own.
typedef struct {
  WarpState state;
  CodeAnalysis *analysis;
  Thread any;  // a thread of the warp
  Code code;
  bool has_read_memory;  // which may have changed since, or may yet
} WarpView;

// Its registers are read as they are now, until its user sets `state.read_register`.
WarpView warp_view(CodeAnalysis *analysis, Thread any, Code code);

static inline Thread warp_view_thread(const WarpView *view, uint32_t lane) {
  return (Thread){view->any.grid, view->any.warp, lane};
}

// For a user that reads some things in its own way, and the rest in these.
bool warp_view_read_register(WarpState *state, uint32_t lane, Register where, uint32_t *value);
bool warp_view_read_special(WarpState *state, uint32_t lane, Special special, uint32_t *value);

static inline bool space_is_window(Space space) { return space == SPACE_SHARED || space == SPACE_LOCAL; }
// The memory that an address of an instruction lies in; SPACE_GENERIC if it is in none that is known.
Address access_place(const CodeAnalysis *analysis, Thread thread, Address raw);
// In a shared address, the byte above the window names a block of the cluster.
enum { CLUSTER_WINDOWS = 16 };
// 0 if the grid has no clusters.
uint32_t rank_in_cluster(const Grid *grid, Dim3 block);
// The lanes that the warp was launched with.
LaneMask launched_lanes(Thread any);
