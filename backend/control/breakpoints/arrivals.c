#include "backend/control/breakpoints/arrivals.h"

static uint64_t warp_key(Thread any) {
  const uint64_t block = dim3_flatten(any.warp->block, any.grid->grid_dim);
  return hash_with(hash_with(hash_with(0, grid_launch_key(any.grid)), block), any.warp->first_thread);
}

static uint64_t warp_pc(const Warp *warp) { return warp->pc[warp_leader(warp)]; }

bool arrivals_has(const Arrivals *arrivals, Thread any) {
  size_t pc;
  return index_find(&arrivals->trapped, warp_key(any), &pc) && pc == warp_pc(any.warp);
}

bool arrivals_add(Arrivals *arrivals, Thread any) {
  if (arrivals_has(arrivals, any)) return false;
  index_put(&arrivals->trapped, warp_key(any), warp_pc(any.warp));
  return true;
}

void arrivals_clear(Arrivals *arrivals) {
  index_free(&arrivals->trapped);
  VEC_FREE(arrivals->pauses);
}

Arrival arrival_of(Thread any) {
  const Thread leader = {any.grid, any.warp, warp_leader(any.warp)};
  return (Arrival){.leader = thread_id(leader), .lanes = any.warp->active, .pc = warp_pc(any.warp)};
}

Thread arrival_find(const Arrival *arrival, const GpuState *gpu) {
  const Thread thread = gpu_state_find(gpu, arrival->leader);
  return thread.warp && thread.warp->pc[thread.lane] == arrival->pc ? thread : (Thread){0};
}
