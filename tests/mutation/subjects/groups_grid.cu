// Relaxes the cells of a mesh towards their neighbours, with two grid barriers in each step.
#include <cooperative_groups.h>

#include "harness.cuh"

namespace cg = cooperative_groups;

constexpr int BLOCKS = ${blocks}, THREADS = ${threads}, STEPS = ${steps}, CELLS = BLOCKS * THREADS;

__global__ void relax(float *cells, float *next, const int *neighbours, int steps) {
  const cg::grid_group grid = cg::this_grid();
  const int cell = grid.thread_rank();
  const int neighbour = neighbours[cell];
  for (int step = 0; step < steps; step++) {  // @loop
    const float beside = cells[neighbour];    // @gather
    next[cell] = 0.5f * beside + step;        // @relax
    grid.sync();  // @gathered
    cells[cell] += next[cell];
    grid.sync();  // @updated
  }
}

int main() {
  start();
  std::vector<int> host_neighbours = scattered(CELLS, CELLS);
  float *cells = zeros<float>(CELLS), *next = zeros<float>(CELLS);
  int *neighbours = upload(host_neighbours), steps = STEPS;  // @neighbours
  void *arguments[] = {&cells, &next, &neighbours, &steps};
  check(cudaLaunchCooperativeKernel((void *)relax, BLOCKS, THREADS, arguments));  // @launch
  return finish();
}
