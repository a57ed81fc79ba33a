// Kernels that fail in launches of every kind. argv[1] names one, and argv[2] may give its blocks. The program
// prints what it is told when it waits for the kernel, and again after an innocent one; it exits with 0 regardless.
#include <cooperative_groups.h>
#include <unistd.h>
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>

const long FAR = 1L << 36;

__global__ void innocent(int *cells) { cells[1]++; }

__global__ void opening(int *cells) { cells[0]++; }

// Block 2, thread 9, in the third replay of a graph.
__global__ void replayed(int *cells) {
  long at = cells[0] == 3 && blockIdx.x == 2 && threadIdx.x == 9 ? FAR : 8 + threadIdx.x;
  cells[at] = 1;  // graph
}

// Block 3, thread 40.
__global__ void together(int *cells) {
  cooperative_groups::this_grid().sync();
  cells[2] = cells[blockIdx.x == 3 && threadIdx.x == 40 ? FAR : 0];  // cooperative
  cooperative_groups::this_grid().sync();
}

// Block 5, thread 3.
__global__ void clustered(int *cells) {
  cells[2] = cells[blockIdx.x == 5 && threadIdx.x == 3 ? FAR : 0];  // cluster
}

// Optimised, its warps are gone before their stores fail.
__global__ void departed(short *cells, long row) {
  for (int i = 0; i < 64; i++) cells[blockIdx.x * 128 + threadIdx.x / 4 + (threadIdx.x % 4 * 2 + i * 8) * row] = i;  // departed
}

// Block 1, thread 7, in each of these.
__global__ void refusing(int *cells) {
  if (blockIdx.x == 1 && threadIdx.x == 7 + cells[0]) __trap();  // trap
  cells[8 + threadIdx.x] = 1;  // past the trap
}

__global__ void pausing(int *cells) {
  if (blockIdx.x == 1 && threadIdx.x == 7 + cells[0]) __brkpt();  // brkpt
  cells[8 + threadIdx.x] = 1;
}

__global__ void asserting(int *cells) {
  assert(blockIdx.x != 1 || threadIdx.x != 7 + cells[0]);  // assert
}

__global__ void crooked(int *cells) {
  cells[2] = *(int *)((char *)cells + (blockIdx.x == 1 && threadIdx.x == 7));  // misaligned
}

__global__ void wild(int *cells) {
  cells[2] = cells[blockIdx.x == 1 && threadIdx.x == 7 ? FAR : 0];  // address
}

__global__ void misplaced(int *cells) {
  __shared__ int near;
  asm volatile("red.global.add.u32 [%0], 1;" ::"l"(blockIdx.x == 1 && threadIdx.x == 7 ? &near : cells));  // space
}

// Every thread but each fourth.
__global__ void everywhere(int *cells, const int *gone) {
  long at = blockIdx.x * blockDim.x + threadIdx.x;
  cells[2] = *(at % 4 ? gone + at : cells);  // everywhere
}

// Every thread, through a pointer that it has loaded.
__global__ void scattered(int *cells, int *const *rows) {
  long at = blockIdx.x * blockDim.x + threadIdx.x;
  cells[2] = rows[at][FAR];  // scattered
}

static void replay(int *cells) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  opening<<<1, 1, 0, stream>>>(cells);
  replayed<<<4, 64, 0, stream>>>(cells);
  innocent<<<1, 1, 0, stream>>>(cells);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  for (int round = 0; round < 5; round++) cudaGraphLaunch(ready, stream);
}

int main(int count, char **arguments) {
  const char *name = count > 1 ? arguments[1] : "";
  const int blocks = count > 2 ? atoi(arguments[2]) : 8;
  int *cells, **rows;
  cudaMalloc(&cells, 1 << 20);
  cudaMemset(cells, 0, 1 << 20);
  cudaMalloc(&rows, blocks * 1024 * sizeof *rows);
  cudaMemset(rows, 0, blocks * 1024 * sizeof *rows);
  innocent<<<1, 1>>>(cells);
  void *parameters[] = {&cells};
  cudaLaunchAttribute pairs = {cudaLaunchAttributeClusterDimension};
  pairs.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t in_pairs = {dim3(blocks), dim3(64), 0, 0, &pairs, 1};
  if (!strcmp(name, "graph")) replay(cells);
  if (!strcmp(name, "cooperative")) cudaLaunchCooperativeKernel((void *)together, blocks, 64, parameters);
  if (!strcmp(name, "cluster")) cudaLaunchKernelEx(&in_pairs, clustered, cells);
  if (!strcmp(name, "departed")) departed<<<blocks, 128>>>((short *)cells, 1L << 21);
  if (!strcmp(name, "trap")) refusing<<<blocks, 64>>>(cells);
  if (!strcmp(name, "brkpt")) pausing<<<blocks, 64>>>(cells);
  if (!strcmp(name, "assert")) asserting<<<blocks, 64>>>(cells);
  if (!strcmp(name, "misaligned")) crooked<<<blocks, 64>>>(cells);
  if (!strcmp(name, "address")) wild<<<blocks, 64>>>(cells);
  if (!strcmp(name, "space")) misplaced<<<blocks, 64>>>(cells);
  if (!strcmp(name, "everywhere")) everywhere<<<blocks, 1024>>>(cells, cells + FAR);
  if (!strcmp(name, "scattered")) scattered<<<blocks, 1024>>>(cells, rows);
  printf("first %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
  fflush(stdout);
  // argv[3] may name a file to wait for.
  for (int tries = 0; count > 3 && tries < 600 && access(arguments[3], F_OK); tries++) usleep(100000);
  innocent<<<1, 1>>>(cells);
  printf("then %s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}
