// Every resident thread at one stop: its state, its place, and the groups that these form. A survey never
// changes, and outlives the program as long as its arena is held.
#pragma once

#include "backend/symbols/listing.h"
#include "backend/target/gpu_state.h"

typedef struct Inspector Inspector;
typedef struct Program Program;

// From least to most remarkable: when many threads share a cell, the last wins.
typedef enum {
  STATE_ABSENT,
  STATE_ELSEWHERE,
  STATE_BARRIER,
  STATE_BREAKPOINT,
  STATE_DIVERGED,
  STATE_WAITING,  // only in a marked survey: for an mbarrier, a lock, or the rest of its warp
  STATE_FAULT,    // in a marked survey, a culprit of a fault or a hang
  STATE_COUNT
} ThreadState;

const char *state_name(ThreadState state);

typedef struct {
  ThreadState state;
  const char *function;  // NULL if no module has the code
  SourceLine place;      // a waiting thread's barrier, and a faulted one's faulting instruction
  uint32_t stopped_line;
  uint64_t threads, warps;
  ThreadId first;
} Group;

typedef struct {
  ThreadState state;
  uint8_t lanes[WARP_SIZE];  // each a ThreadState
  SourceLine place;          // of its leading lane
} WarpSurvey;

typedef struct {
  uint32_t first_warp, warp_count;
  ThreadState state;
} BlockSurvey;

typedef struct {
  uint64_t pc;
  uint32_t warps;
  ThreadState state;
} PcCount;

typedef struct {
  SourceLine place;
  uint32_t warps;
  ThreadState state;
} LineCount;

// What an explanation has found out about one warp.
typedef struct {
  LaneMask guilty, waiting;
  uint64_t guilty_pc;  // the instruction that they are blamed for, or 0
  LaneMask polling;    // those that wait by reading memory, at this instruction:
  uint64_t polling_pc;
} WarpMarks;

typedef struct {
  Arena *arena;
  const GpuState *gpu;
  const char *const *kernels;  // names, as gpu->grids
  const WarpSurvey *warps;     // as gpu->warps
  const WarpMarks *marks;      // the same, or NULL
  const BlockSurvey *blocks;
  const Group *groups;  // smallest first
  const PcCount *pcs;   // by pc
  const LineCount *lines;
  size_t block_count, group_count, pc_count, line_count;
  uint64_t warps_in[STATE_COUNT], thread_count;
} Survey;

// A warp is at a breakpoint if its pc is among `breakpoints`; where that is NULL, as for a dump, if it
// trapped. `marks`, one for each warp, may be NULL. They overrule the hardware, which faults whole warps and
// knows no other waiting than at a barrier.
const Survey *survey_create(const GpuState *gpu, const Inspector *inspector, const Addresses *breakpoints,
                            const WarpMarks *marks);
ThreadState survey_state(const Survey *survey, Thread thread);
// The instruction at which a thread is shown: its barrier, its fault or what it is blamed for; else its pc.
uint64_t survey_shown_pc(const Survey *survey, const Program *program, Thread thread);
// The thread that stands out most among `count` warps from `first`.
Thread survey_oddest(const Survey *survey, size_t first, size_t count);
