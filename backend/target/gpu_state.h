// Where every warp of a stopped GPU stands. A state never changes once it is built.
#pragma once

#include "backend/base/arena.h"
#include "backend/base/gpu_terms.h"
#include "backend/base/text.h"

enum { MAX_SMS = 1024, MAX_WARPS_PER_SM = 64, MAX_BLOCK_THREADS = 1024 };

typedef struct {
  uint32_t x, y, z;
} Dim3;

uint64_t dim3_volume(Dim3 size);
bool dim3_equal(Dim3 a, Dim3 b);
// In flat order, for sorting.
int dim3_compare(Dim3 a, Dim3 b);
bool dim3_inside(Dim3 at, Dim3 size);
// Flat order has x running fastest.
uint64_t dim3_flatten(Dim3 at, Dim3 size);
Dim3 dim3_unflatten(uint64_t flat, Dim3 size);
// "3,4": only the coordinates that a space of this size has.
Label dim3_label(Dim3 at, Dim3 size);
// "16x16"
Label dim3_size_label(Dim3 size);

typedef struct {
  uint32_t id;
  const char *name;
  uint32_t sm_version, sm_count, warps_per_sm;
} Device;

// One launch of a kernel.
typedef struct {
  uint32_t device;
  uint64_t id, entry;
  Dim3 grid_dim, block_dim;
  Dim3 cluster_dim;         // in blocks; all zeros if it has no clusters, or that is not known
  uint32_t register_count;  // of each thread; only a dump tells, and else it is 0
  bool is_launched_by_gpu;
  bool is_larger;  // `grid_dim` is not known, and only covers the resident blocks
} Grid;

bool grid_is_sane(const Grid *grid);
// The driver gives every cooperative launch one block, live and in dumps. The size that the kernel itself
// sees as gridDim is in its constant bank 0, at the offset that this returns.
uint32_t grid_size_offset(uint32_t sm_version);
static inline bool grid_size_is_suspect(const Grid *grid) { return dim3_volume(grid->grid_dim) == 1; }
// Takes the size from there, if it makes sense.
void grid_correct_size(Grid *grid, Dim3 size);
static inline bool grid_has_clusters(const Grid *grid) { return dim3_volume(grid->cluster_dim) > 1; }

// The driver's numbers; those that gputui does not tell apart are not listed.
typedef enum {
  FAULT_NONE = 0,
  FAULT_STACK_CHECK = 2,
  FAULT_ILLEGAL_INSTRUCTION = 4,
  FAULT_OUT_OF_RANGE = 5,
  FAULT_MISALIGNED = 6,
  FAULT_HARDWARE_STACK = 9,
  FAULT_DEVICE_ADDRESS = 10,
  FAULT_ASSERT = 12,
  FAULT_WARP_ADDRESS = 14,
  FAULT_CLUSTER_RANGE = 17,
  FAULT_CLUSTER_BLOCK = 18,
  FAULT_MMU = 30,
  FAULT_ABSENT_BLOCK = 34,
  FAULT_STACK = 35,
  // These are gputui's own: see analysis/threads/own_faults.h.
  FAULT_TRAP = 0x10000,
  FAULT_SANITIZER,
  FAULT_LIKELY_SANITIZER,
} FaultCode;

static inline bool fault_is_stack_overflow(FaultCode code) {
  return code == FAULT_STACK_CHECK || code == FAULT_HARDWARE_STACK || code == FAULT_STACK;
}

static inline bool fault_is_illegal_address(FaultCode code) {
  return code == FAULT_DEVICE_ADDRESS || code == FAULT_WARP_ADDRESS || code == FAULT_MMU;
}

static inline bool fault_is_about_another_block(FaultCode code) {
  return code == FAULT_CLUSTER_RANGE || code == FAULT_CLUSTER_BLOCK || code == FAULT_ABSENT_BLOCK;
}

typedef struct {
  FaultCode code;
  bool has_pc;
  uint64_t pc;  // the instruction that faulted; the warp has usually gone further
} Fault;

Label fault_name(FaultCode code);

// The pairs of registers that a check has put on a thread's stack, one after another below the stack pointer.
enum { SCRATCH_PAIRS = 2, PAIR_SIZE = 8 };

// From the stack pointer.
static inline int32_t loan_offset(size_t place) { return -(int32_t)(place + 1) * PAIR_SIZE; }

typedef struct {
  uint8_t firsts[SCRATCH_PAIRS];  // 0 where it has put none
} Loans;

typedef struct {
  uint32_t sm, slot;
  uint32_t grid;    // index into GpuState.grids
  uint32_t handle;  // the target's own name for this warp
  Dim3 block;
  uint32_t first_thread;  // the flat thread index of lane 0
  LaneMask valid, active;
  LaneMask detoured;   // they are in a check's new code, where the driver cannot find their callers
  LaneMask borrowing;  // a check is using some of their registers just now: see detours.h
  Loans loans;         // of all those lanes; none if they differ, or are not known
  bool trapped;
  bool is_held;        // by a check, which counts as having trapped
  bool lacks_lanes;    // the dump leaves out lanes that had not exited, as only Compute Sanitizer's do
  bool sm_is_unknown;  // in a cut-off dump: `sm` then only tells the warps of one SM from those of another
  Fault fault;
  uint64_t pc[WARP_SIZE];
} Warp;

// Its SM's number, or "?".
Label warp_sm_label(const Warp *warp);
// The lowest active lane, or failing that the lowest valid one.
uint32_t warp_leader(const Warp *warp);

// A fault whose warp had exited before the GPU stopped.
typedef struct {
  uint32_t device, sm;
  Fault fault;
} OrphanFault;

// Names a thread across stops, whether or not it is resident.
typedef struct {
  uint32_t device;
  uint64_t grid;
  Dim3 block, thread;
} ThreadId;

bool thread_id_equal(ThreadId a, ThreadId b);

// A resident thread in one GpuState. `warp` is NULL for none.
typedef struct {
  const Grid *grid;
  const Warp *warp;
  uint32_t lane;
} Thread;

ThreadId thread_id(Thread thread);

typedef struct {
  Arena *arena;  // owns all of it
  const Device *devices;
  const Grid *grids;
  const Warp *warps;  // by grid, then block, then thread
  const OrphanFault *orphans;
  size_t device_count, grid_count, warp_count, orphan_count;
} GpuState;

// The parts of a state, gathered in any order.
typedef struct {
  VEC(Device) devices;
  VEC(Grid) grids;
  VEC(Warp) warps;
  VEC(OrphanFault) orphans;
} GpuStateBuilder;

// Adds an SM's fault as an orphan, unless one of the warps added so far carries it.
void gpu_state_add_sm_fault(GpuStateBuilder *builder, OrphanFault fault);
// Empties the builder. Warps that cannot belong to their grid, or that repeat another, are left out.
const GpuState *gpu_state_build(GpuStateBuilder *builder);
// Tells launches apart, on all devices.
static inline uint64_t grid_launch_key(const Grid *grid) { return grid->id << 8 | grid->device; }
const Grid *gpu_state_grid(const GpuState *state, ThreadId id);
Thread gpu_state_find(const GpuState *state, ThreadId id);
// Whether any warp or SM has faulted.
bool gpu_state_shows_fault(const GpuState *gpu);
// The index of the first warp that does not come before this thread's.
size_t gpu_state_seek(const GpuState *state, ThreadId id);
Thread gpu_state_thread(const GpuState *state, const Warp *warp, uint32_t lane);
// The leader of the grid's first resident warp. Its `warp` is NULL if there is none.
Thread gpu_state_any_thread(const GpuState *state, const Grid *grid);
bool warps_share_block(const Warp *a, const Warp *b);

typedef struct {
  const Warp *first, *end;
} WarpRange;

// The resident warps of the block that one of the state's own warps is in.
WarpRange gpu_state_block(const GpuState *state, const Warp *warp);
