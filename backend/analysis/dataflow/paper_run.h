// Runs lanes of a warp forwards on paper, with the interpreter. Nothing on the GPU changes.
//
// Lanes that stand together move together, and those that are furthest behind go first, so that they meet
// again after a branch as they do on the GPU. A lane is given up at a jump that cannot be decided or
// followed.
#pragma once

#include "backend/analysis/dataflow/access.h"

typedef struct PaperRun PaperRun;

typedef struct PaperWatcher PaperWatcher;

// Keeps the memory for a run, in place of the run itself, and sees each instruction. Its user puts this first
// in a struct of its own. Addresses are as the instruction has them.
struct PaperWatcher {
  bool (*load)(PaperWatcher *watcher, Thread thread, Address address, uint32_t size, uint8_t *bytes);
  // For each lane that runs it, before any register has changed.
  void (*see)(PaperWatcher *watcher, WarpView *view, uint32_t lane, const Effects *effects);
  bool has_guessed;  // such a run goes on with the results of isa/likely.h, and sets this
};

// From where these lanes stand, with their registers as they are.
PaperRun *paper_run_from_here(CodeAnalysis *analysis, Thread any, LaneMask lanes, int ulps);
// All the lanes that the warp was launched with, from the start of its kernel, with no register known. It
// also follows calls into other sections, of which -G code is full.
PaperRun *paper_run_from_entry(CodeAnalysis *analysis, Thread any, Function *kernel, int ulps);
// How many instructions a lane may run before it is given up.
void paper_run_set_furthest(PaperRun *run, uint32_t steps);
void paper_run_set_watcher(PaperRun *run, PaperWatcher *watcher);
PaperRun *paper_run_copy(const PaperRun *run);
void paper_run_destroy_pointee(PaperRun *const *run);
#define AUTO_PAPER_RUN __attribute__((cleanup(paper_run_destroy_pointee)))

// The lanes that have neither exited nor been given up.
LaneMask paper_run_running(const PaperRun *run);
// The lanes that have exited by a way which no loaded value has decided. Memory may have changed since.
LaneMask paper_run_exited_regardless(const PaperRun *run);
// Whether some lane was given up at a jump that could not be decided, and may have gone on to `code`.
bool paper_run_has_lost_lanes(const PaperRun *run, Code code);
Code paper_run_code(const PaperRun *run, uint32_t lane);
// The call that the lane is inside of, from the innermost; no function after the last.
Code paper_run_call(const PaperRun *run, uint32_t lane, size_t level);
uint32_t paper_run_steps(const PaperRun *run, uint32_t lane);
// The steps of all lanes together. A read of a live GPU's memory counts as many.
uint64_t paper_run_cost(const PaperRun *run);
// Returns false unless the run has given the register a value that is known.
bool paper_run_written(const PaperRun *run, uint32_t lane, Register where, uint32_t *value);
// An operand of the instruction at which the lane stands. Returns false if it is not known.
bool paper_run_operand(PaperRun *run, uint32_t lane, const Operand *operand, uint64_t *value);
// Whether anything so far has rested on an approximation.
bool paper_run_is_approximate(const PaperRun *run);

// The lanes that move next; 0 at the end.
LaneMask paper_run_next(const PaperRun *run);
// Runs the instruction at which those lanes stand.
void paper_run_step(PaperRun *run, LaneMask lanes);
// Runs until each lane stands at `code`, or can go no further. Returns the lanes that stand there.
LaneMask paper_run_to(PaperRun *run, Code code);

// The access at which the lane stands. `steps_to_address`, unless it is NULL, becomes the number of the last
// step that went into the address, or 0.
LaneAccess paper_run_access(PaperRun *run, uint32_t lane, const Operand *operand, uint32_t *steps_to_address);
