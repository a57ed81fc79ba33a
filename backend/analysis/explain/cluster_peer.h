// An access to the shared memory of another block of the cluster, which is not there or has no such address.
// The GPU does not say which instruction that was, so it is looked for on the way to where the warp stands.
#pragma once

#include "backend/analysis/dataflow/backtrack.h"

typedef struct {
  LaneMask lanes;  // 0 if no such access is found
  bool is_certain;
  Access access;
} PeerAccess;

// `from` is the instruction of the warp's fault, or else the one that it stands at.
PeerAccess find_peer_access(CodeAnalysis *analysis, const GpuState *gpu, Thread any, Code from);

// Whether the thread's address lies past the shared memory that each block has, which `limit` becomes.
bool overruns_peer(const CodeAnalysis *analysis, Thread thread, const Access *access, uint32_t *limit);

// Whether it is a place in shared memory, but of a rank that the cluster does not have.
bool addresses_missing_rank(CodeAnalysis *analysis, Thread thread, const Access *access);

// The byte above a shared address's window is the rank of a block in the cluster.
static inline uint32_t rank_addressed(const LaneAccess *lane) { return (uint32_t)lane->raw / WINDOW_SIZE; }
// These are about the thread's own cluster.
bool rank_is_in_cluster(Thread thread, uint32_t rank);
bool rank_is_resident(const GpuState *gpu, Thread thread, uint32_t rank);
Dim3 block_of_rank(Thread thread, uint32_t rank);
