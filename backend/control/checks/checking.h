// The state of the user's checks in one run of a live program.
//
// A site is guarded in one of two ways. A patch is a branch to a test on the GPU, which the recorder writes
// before a launch: see consultation.h. A trap stops every warp for gputui to test, which is thousands of
// times slower, and serves where a patch cannot: in launches that have been made already, at an instruction
// that the driver has rewritten, and wherever patching is not proven.
#pragma once

#include "backend/analysis/catches/catch.h"
#include "backend/control/checks/checked_code.h"
#include "backend/control/checks/condition_site.h"

// Kernels of one name share it, since the recorder can tell them by nothing else.
typedef struct {
  char *symbol;
  uint64_t address;
  PointerSources rows[MOST_BOUNDS];
  size_t row_count;
} BoundsTable;

typedef enum { PROOF_UNTRIED, PROOF_HOLDS, PROOF_FAILED } ProofState;

// Whether checks may be written into kernels. It outlasts a run.
typedef struct {
  bool is_off;            // "set patching off"
  bool keeps_conditions;  // "set gpu-conditions off"
  ProofState proof;
  bool has_conditions;  // the proof covers those too
  uint32_t sm_version;  // on which that was made; 0 for any
  Error failure;
} Patching;

// All zeros is that of a new run.
typedef struct {
  CheckedCodes codes;
  VEC(BoundsTable) tables;
  ConditionSites conditions;
  uint64_t context_number, room_used;

  uint64_t wishes_key;  // 0 for no checks
  uint32_t generation;
  bool must_drain, has_traps;
  char *breakdown;  // why patching has ended in this run, or NULL

  // What has gone unchecked, beside the gaps in the sites.
  CheckLosses losses;
  Strings unfound;  // the symbols of kernels that were launched and are in no module
  bool lacks_graph_bounds;
  uint64_t kernels_left_out;  // of the slow way, for their number
} Checking;

void checking_deinit(Checking *checking);
// For when the context has been reset, and all code with it.
void checking_forget_code(Checking *checking);
