#include "backend/analysis/explain/cluster_peer.h"

Dim3 block_of_rank(Thread thread, uint32_t rank) {
  const Dim3 size = thread.grid->cluster_dim, own = thread.warp->block, within = dim3_unflatten(rank, size);
  return (Dim3){own.x - own.x % size.x + within.x, own.y - own.y % size.y + within.y,
                own.z - own.z % size.z + within.z};
}

bool rank_is_in_cluster(Thread thread, uint32_t rank) {
  return grid_has_clusters(thread.grid) && rank < dim3_volume(thread.grid->cluster_dim);
}

bool rank_is_resident(const GpuState *gpu, Thread thread, uint32_t rank) {
  if (!rank_is_in_cluster(thread, rank)) return false;
  ThreadId first = thread_id(thread);
  first.block = block_of_rank(thread, rank);
  first.thread = (Dim3){0};
  const size_t at = gpu_state_seek(gpu, first);
  return at < gpu->warp_count && gpu->warps[at].grid == thread.warp->grid &&
         dim3_equal(gpu->warps[at].block, first.block);
}

static bool is_remote(CodeAnalysis *analysis, Thread thread, const Access *access) {
  const LaneAccess *lane = &access->lanes[thread.lane];
  if (!lane_has_address(lane) || rank_addressed(lane) == rank_in_cluster(thread.grid, thread.warp->block))
    return false;
  const Address first_window = {SPACE_GENERIC, lane->raw >> 32 << 32};
  return access->space == SPACE_SHARED || access_place(analysis, thread, first_window).space == SPACE_SHARED;
}

bool overruns_peer(const CodeAnalysis *analysis, Thread thread, const Access *access, uint32_t *limit) {
  Target *target = analysis->inspector.target;
  return target->reads->shared_size(target, thread, limit) == KNOWN &&
         access->lanes[thread.lane].raw % WINDOW_SIZE + access->size > *limit;
}

bool addresses_missing_rank(CodeAnalysis *analysis, Thread thread, const Access *access) {
  const uint32_t rank = rank_addressed(&access->lanes[thread.lane]);
  uint32_t limit;
  return rank < CLUSTER_WINDOWS && !rank_is_in_cluster(thread, rank) && is_remote(analysis, thread, access) &&
         !overruns_peer(analysis, thread, access, &limit);
}

// The lanes that address another block; for certain only those whose block is not on the GPU, or that are
// past the end of its memory.
static void weigh_access(CodeAnalysis *analysis, const GpuState *gpu, Thread any, Code code,
                         PeerAccess *best) {
  const Operand *operand = instruction_access(instruction_at(analysis, code), 0);
  if (!operand || (operand->space != SPACE_GENERIC && operand->space != SPACE_SHARED)) return;
  LaneMask sure, remote = 0, wrong = 0;
  const Access access = backtrack_access(analysis, code, operand, any, any.warp->valid, &sure);
  bool rests_on_memory = false;
  EACH_LANE (lane, any.warp->valid) {
    const Thread thread = {any.grid, any.warp, lane};
    if (!is_remote(analysis, thread, &access)) continue;
    remote |= lane_bit(lane);
    uint32_t limit;
    if (!rank_is_resident(gpu, thread, rank_addressed(&access.lanes[lane])) ||
        overruns_peer(analysis, thread, &access, &limit))
      wrong |= lane_bit(lane);
    rests_on_memory |= access.lanes[lane].rests_on_memory;
  }
  const bool is_certain = wrong && (wrong & sure) == wrong && !rests_on_memory;
  if (is_certain || (remote && !best->lanes))
    *best = (PeerAccess){.lanes = wrong ? wrong : remote, .is_certain = is_certain, .access = access};
}

PeerAccess find_peer_access(CodeAnalysis *analysis, const GpuState *gpu, Thread any, Code from) {
  enum { FURTHEST = 300 };
  PeerAccess best = {.lanes = 0};
  AUTO_FREE Addresses way = {0}, before = {0};
  if (from.function) VEC_PUSH(way, from.address);
  // The nearest come first. The warp has yet to run the instruction that it stands at.
  for (size_t at = 0; at < MIN(way.count, FURTHEST) && !best.is_certain; at++) {
    if (at || any.warp->fault.has_pc)
      weigh_access(analysis, gpu, any, (Code){from.function, way.items[at]}, &best);
    before.count = 0;
    flow_graph_add_predecessors(code_graph(from), way.items[at], &before);
    VEC_EACH (address, before) addresses_add(&way, *address);
  }
  return best;
}
