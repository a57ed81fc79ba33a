// The instructions with which threads wait for one another, and end such waits. What each does is told from
// its bits, so that a whole call tree can be searched without nvdisasm.
#pragma once

#include "backend/isa/interpreter.h"

typedef enum {
  SYNC_TEST = 1 << 0,     // asks whether an mbarrier's phase has ended
  SYNC_INIT = 1 << 1,     // sets an mbarrier up
  SYNC_ARRIVE = 1 << 2,   // arrives at an mbarrier, at once or when some work is done
  SYNC_EXPECT = 1 << 3,   // tells an mbarrier of bytes to wait for
  SYNC_COPY = 1 << 4,     // brings bytes that an mbarrier counts
  SYNC_LOOK = 1 << 5,     // a load that can see another thread's store
  SYNC_SWAP = 1 << 6,     // an atomic of the kind that takes a lock
  SYNC_COUNT = 1 << 7,    // any other atomic
  SYNC_BARRIER = 1 << 8,  // waits at the barrier of a block or a cluster
  SYNC_SIGNAL = 1 << 9,   // arrives at a block's barrier, and does not wait
  SYNC_POLL = SYNC_LOOK | SYNC_SWAP | SYNC_COUNT,
  SYNC_SUPPLY = SYNC_ARRIVE | SYNC_EXPECT | SYNC_COPY,
  SYNC_MBARRIER = SYNC_TEST | SYNC_INIT | SYNC_SUPPLY,
} SyncKind;

typedef uint32_t SyncKinds;

SyncKinds sync_kinds(Encoding bits, uint32_t sm_version);

// An operand whose value is the address of the mbarrier or the word. Returns false if there is none.
bool sync_address(const Instruction *instruction, SyncKinds kinds, Operand *address);
// Where a call has its first argument, as an address. For the function of an atomic, that is the word.
Operand sync_first_argument(void);
// What a test waits for, or what an atomic adds; NULL if it has no such operand.
const Operand *sync_value(const Instruction *instruction);
// Whether the instruction is known to change what other threads see, or is a tensor core's. A store through a
// generic address is not, since -G reaches a thread's own variables in that way.
bool instruction_is_work(const Instruction *instruction, SyncKinds kinds);

// Whether it asks if an address lies in some space, as a library does to choose between kinds of barrier. The
// address is that of sync_address, and the answer is its predicate.
bool sync_asks_space(Encoding bits, Space *space);

// As `interpret`, for a lane that is taken to be alone. An mbarrier's set-up and a copy need uniform
// registers, which a loop fills from one lane after another.
void sync_interpret_alone(const Instruction *instruction, WarpState *state, uint32_t lane, Effects *effects);

// Whether the lane's own predicate settles a __syncthreads_and or a __syncthreads_or, whatever the others
// give.
bool sync_settles_reduction(const Instruction *barrier, WarpState *state, uint32_t lane, bool *result);
// Whether the instruction fetches that result.
bool sync_fetches_reduction(const Instruction *instruction);

typedef struct {
  bool is_cluster;
  uint32_t number;
  uint32_t quorum;  // 0 for all the threads that have not exited
} BarrierId;

// Returns false unless the bits alone say which barrier it is.
bool sync_fixed_barrier(Encoding bits, BarrierId *id);
// `values` has those of the instruction's first two operands, as far as sync_barrier_operands counts them.
size_t sync_barrier_operands(const Instruction *instruction);
BarrierId sync_barrier(const Instruction *instruction, const uint64_t *values);
