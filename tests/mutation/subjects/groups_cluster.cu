// Each block of a cluster fills a box in its shared memory, works a while, and reads the next block's box.
#include <cooperative_groups.h>

#include "harness.cuh"

namespace cg = cooperative_groups;

constexpr int CLUSTER = ${cluster}, BLOCKS = ${clusters} * CLUSTER, THREADS = ${threads};
constexpr long long WORK_CYCLES = 20000000;

__global__ void __cluster_dims__(CLUSTER) pass_round(const int *slots, const int *peers, int *out) {
  __shared__ int box[THREADS];
  const cg::cluster_group cluster = cg::this_cluster();
  const int at = blockIdx.x * THREADS + threadIdx.x;
  const int slot = slots[at];
  box[threadIdx.x] = at;
  cluster.sync();
  for (const long long start = clock64(); clock64() - start < WORK_CYCLES;) continue;  // @work
  const int *theirs = cluster.map_shared_rank(box, peers[blockIdx.x]);
  const int taken = theirs[slot];  // @read
  out[at] = taken;
  cluster.sync();
}

int main() {
  start();
  std::vector<int> host_slots = scattered(BLOCKS * THREADS, THREADS), host_peers(BLOCKS);
  for (int block = 0; block < BLOCKS; block++) host_peers[block] = (block + 1) % CLUSTER;
  int *slots = upload(host_slots), *peers = upload(host_peers);  // @inputs
  pass_round<<<BLOCKS, THREADS>>>(slots, peers, zeros<int>(BLOCKS * THREADS));
  return finish();
}
