// Keeps new blocks from slipping past breakpoints.
//
// To move a warp that has trapped, the driver takes every breakpoint out of the code, lets that warp run one
// instruction, and puts them back. The other resident warps are held meanwhile, but a block that starts in
// that moment is not. If the GPU has room for one when it stops, block after block then starts and ends with
// no breakpoint in its way: half of a long launch can pass unseen.
//
// Moving a warp that has not trapped lets new blocks start too, but with the breakpoints in. So before any
// trapped warp is moved, such a bystander is stepped, until the new blocks have filled the GPU.
//
// A launch that is queued in another stream can slip past in the same way, and the driver shows none before
// it has started. The first move after a stop starts no such launch, so a plain resume is safe. Each later
// move starts one. So once a warp has been moved, a bystander is stepped until a step starts none.
#pragma once

#include "backend/control/breakpoints/arrivals.h"
#include "backend/symbols/program.h"

// A launch that has been seen on the GPU. Its blocks start in order.
typedef struct {
  uint64_t key, block_count;
  uint64_t started;  // as far as the stops have shown
  size_t resident_warps;
  size_t room;  // the warps that the GPU held before any had ended, or 0
} LaunchProgress;

// What the next move of a warp does to the launches that are queued in other streams.
typedef enum { LAUNCHES_HELD, LAUNCHES_MAY_START, LAUNCHES_ALL_STARTED } QueuedLaunches;

// All zeros is that of a new run.
typedef struct {
  VEC(LaunchProgress) launches;
  uint64_t unseen_blocks;  // that came and went between the last two states
  bool has_new_launch;     // in the last state
  bool has_overlap;        // two kernels have been on the GPU at once, so one may be waiting for room
  bool is_crowded;         // enough for that: there is a warp for each SM
  size_t resident_warps;
  QueuedLaunches queued;
  // These two hold until the GPU is resumed, or a warp ends.
  bool are_filled;    // as far as that could be done
  bool is_unguarded;  // it could not, so that blocks may start while the breakpoints are lifted
} Vacancies;

void vacancies_deinit(Vacancies *vacancies);
// For each new state.
void vacancies_follow(Vacancies *vacancies, const GpuState *gpu);
void vacancies_note_move(Vacancies *vacancies);
void vacancies_note_resume(Vacancies *vacancies);
// The blocks that have not been seen to start.
uint64_t vacancies_blocks_to_come(const Vacancies *vacancies);
// Whether a block may start as soon as the GPU moves.
bool vacancies_may_be_taken(const Vacancies *vacancies);
// Whether a launch that has more blocks to start holds less of the GPU than it has done.
bool vacancies_are_open(const Vacancies *vacancies);

typedef struct {
  const Program *program;
  const Arrivals *arrivals;
  const Addresses *planted;
  const Detours *detours;  // a step would take a warp through its check unasked
  const Warp *spared;      // a warp of the block that the user is looking at, or NULL
} BystanderSearch;

// A warp that has not trapped, and that can run one instruction with nothing to wait for. None if all fail
// that.
Thread find_bystander(const BystanderSearch *search, const GpuState *gpu);
