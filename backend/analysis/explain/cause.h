// Why a GPU has faulted or hangs, in one word for scripts.
#pragma once

#include "backend/target/gpu_state.h"

// X(identifier, its spelling in JSON)
#define CAUSES(X)                               \
  X(UNMAPPED, "unmapped")                       \
  X(OUT_OF_BOUNDS, "out-of-bounds")             \
  X(NULL_POINTER, "null")                       \
  X(MISALIGNED, "misaligned")                   \
  X(HOST_MEMORY, "host-memory")                 \
  X(FREED, "freed")                             \
  X(DEVICE_MEMORY, "device-memory")             \
  X(INDEX_OVERFLOW, "index-overflow")           \
  X(ABSENT_BLOCK, "absent-block")               \
  X(ASSERT, "assert")                           \
  X(TRAP, "trap")                               \
  X(STACK_OVERFLOW, "stack-overflow")           \
  X(TENSOR_MAP, "tensor-map")                   \
  X(BAD_MASK, "bad-mask")                       \
  X(BAD_JUMP, "bad-jump")                       \
  X(ILLEGAL_INSTRUCTION, "illegal-instruction") \
  X(NOT_A_NUMBER, "nan")                        \
  X(BARRIER, "barrier")                         \
  X(MBARRIER, "mbarrier")                       \
  X(GRID_BARRIER, "grid-barrier")               \
  X(CLUSTER_BARRIER, "cluster-barrier")         \
  X(WARP_BARRIER, "warp-barrier")               \
  X(SPIN, "spin")                               \
  X(ENDLESS_LOOP, "endless-loop")

// clang-format off
typedef enum {
  CAUSE_UNKNOWN,
#define NAME_CAUSE(identifier, spelling) CAUSE_##identifier,
  CAUSES(NAME_CAUSE)
#undef NAME_CAUSE
  CAUSE_COUNT
} Cause;
// clang-format on

// An address below this is taken for a member or an element of a null pointer.
enum { NULL_REACH = 1 << 16 };

// NULL for CAUSE_UNKNOWN.
const char *cause_name(Cause cause);
// As far as the GPU's word for a fault tells it.
Cause cause_of_fault(FaultCode code);
