// One fault per run, chosen by argv[1], in 4 blocks of 96 threads. The comment on the line that faults names
// the bug; tests/support/known_bugs.c has the culprits.
#include <cassert>
#include <cstdio>
#include <cstring>

struct Node {
  Node *next;
  int value;
};

__device__ int odd_one(int block, int thread, int wrong, int right) {
  return blockIdx.x == block && threadIdx.x == thread ? wrong : right;
}

__global__ void negative(const float *in, float *out, int shift) {
  int at = odd_one(2, 5, shift, threadIdx.x);
  out[threadIdx.x] = 2 * in[at];  // negative
}

__global__ void null_row(int **rows) {
  int *row = rows[blockIdx.x * blockDim.x + threadIdx.x];
  row[3] = 7;  // null
  __threadfence();
}

__global__ void gather(const int *index, const double *data, double *out) {
  int slot = blockIdx.x * blockDim.x + threadIdx.x;
  out[slot] = data[index[slot]];  // gather
}

__global__ void vector(const float *in, float *out) {
  const float4 *quad = (const float4 *)(in + 4 * threadIdx.x + odd_one(0, 9, 1, 0));
  float4 four = *quad;  // vector
  out[threadIdx.x] = four.x + four.y + four.z + four.w;
}

__global__ void crooked(double *out) {
  __shared__ double pool[128];
  double *mine = (double *)((char *)pool + 8 * threadIdx.x + odd_one(3, 35, 4, 0));
  *mine = threadIdx.x;  // crooked
  __syncthreads();
  out[threadIdx.x] = pool[threadIdx.x];
}

__global__ void tile(float *out, int far) {
  __shared__ float cells[6][16];
  int row = odd_one(1, 33, far, threadIdx.x / 16), column = threadIdx.x % 16;
  cells[row][column] = 1;  // tile
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x % 6][column];
}

__global__ void dynamic(int *out, int far) {
  extern __shared__ int scratch[];
  scratch[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = scratch[odd_one(2, 64, far, 95 - threadIdx.x)];  // dynamic
}

__global__ void local(int *out, int far) {
  int history[200];
  for (int i = 0; i < 200; i++) history[i] = out[i];
  history[odd_one(0, 21, far, threadIdx.x % 16)] += 1;  // local
  out[threadIdx.x] = history[out[20] % 200];
}

__global__ void histogram(int *bins, int far) {
  atomicAdd(&bins[odd_one(3, 50, far, threadIdx.x % 8)], 1);  // atomic
  __threadfence();
}

__global__ void tally(int *out, int far) {
  __shared__ int counts[8];
  if (threadIdx.x < 8) counts[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&counts[odd_one(1, 70, far, threadIdx.x % 8)], threadIdx.x);  // tally
  __syncthreads();
  out[threadIdx.x] = counts[threadIdx.x % 8];
}

// The even threads have wild addresses too, but never use them.
__global__ void guarded(int *out, int far) {
  int *to = out + (threadIdx.x % 2 ? odd_one(2, 7, far, threadIdx.x) : far);
  if (threadIdx.x % 2) *to = 1;  // guarded
  __threadfence();
}

__device__ __noinline__ int checked(int index, int limit) {
  assert(index < limit);  // assert
  return index;
}

__global__ void asserting(int *out) { out[checked(odd_one(1, 19, 500, threadIdx.x), 96)] = 1; }

__global__ void trapping(int *out) {
  if (odd_one(3, 4, 1, 0)) __trap();  // trap
  out[threadIdx.x] = 1;
}

__device__ __noinline__ int descend(int depth) {
  volatile int padding[32];
  padding[depth % 32] = depth;
  return depth ? descend(depth - 1) + padding[depth % 32] : 0;
}

__global__ void recursing(int *out, int far) { out[threadIdx.x] = descend(odd_one(0, 11, far, 1)); }

__global__ void masked(int *out, unsigned mask) {
  out[threadIdx.x] = 1;
  __syncwarp(blockIdx.x == 2 && threadIdx.x < 32 ? mask : ~0u);  // mask
  out[threadIdx.x + 96] = out[threadIdx.x ^ 1];
}

__device__ __noinline__ int successor(int x) { return x + 1; }

__global__ void calling(int *out, long long offset) {
  int (*volatile function)(int) = odd_one(1, 2, 1, 0) ? (int (*)(int))offset : successor;
  out[threadIdx.x] = function(threadIdx.x);  // call
}

__global__ void beyond(int *gone, int *out) {
  if (blockIdx.x == 1 && threadIdx.x < 32) out[threadIdx.x] = gone[threadIdx.x];  // beyond
}

__global__ void pair(const int *in, int *out, int far) {
  int at = odd_one(2, 40, far, odd_one(2, 45, far + 1, threadIdx.x));
  out[threadIdx.x] = in[at];  // pair
}

__global__ void chase(Node *nodes, int *out) {
  int total = 0;
  for (Node *node = nodes + odd_one(0, 60, 2, 0); node; node = node->next) total += node->value;  // chase
  out[threadIdx.x] = total;
}

__global__ void copying(const int *in, int *out, int far) {
  __shared__ int staged[96];
  unsigned to = __cvta_generic_to_shared(staged + threadIdx.x);
  const int *from = in + odd_one(1, 90, far, threadIdx.x);
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from));  // copy
  asm volatile("cp.async.wait_all;");
  __syncthreads();
  out[threadIdx.x] = staged[95 - threadIdx.x];
}

__global__ void strided(const short *in, int *out, long long pitch) {
  int total = 0;
  for (int row = 0; row < odd_one(3, 95, 4, 1); row++) total += in[row * pitch + threadIdx.x];  // loop
  out[threadIdx.x] = total;
}

__global__ void last(int *out, int far) {
  out[odd_one(0, 1, far, threadIdx.x)] = 1;  // last
}

template <typename T>
static T *upload(const T *from, int count) {
  T *to;
  cudaMalloc(&to, count * sizeof(T));
  cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyHostToDevice);
  return to;
}

#define RUN(name, kernel, ...) \
  if (!strcmp(argv[1], name)) kernel<<<4, 96, !strcmp(name, "dynamic") * 384>>>(__VA_ARGS__)

int main(int, char **argv) {
  const int far = 1 << 30;
  static int zeros[1024], index[384], *rows[384];
  int *in = upload(zeros, 1024), *out = upload(zeros, 1024);
  for (int slot = 0; slot < 384; slot++) index[slot] = slot == 96 + 77 ? far : slot, rows[slot] = slot == 40 ? 0 : out;
  Node *nodes = upload((Node *)zeros, 4), list[] = {{nodes + 1, 1}, {0, 2}, {nodes + 3, 3}, {(Node *)0xdead00, 4}};
  cudaMemcpy(nodes, list, sizeof list, cudaMemcpyHostToDevice);
  int *indices = upload(index, 384), **table = upload(rows, 384);
  RUN("negative", negative, (float *)in, (float *)out, -far);
  RUN("null", null_row, table);
  RUN("gather", gather, indices, (double *)in, (double *)out);
  RUN("vector", vector, (float *)in, (float *)out);
  RUN("crooked", crooked, (double *)out);
  RUN("tile", tile, (float *)out, 9000);
  RUN("dynamic", dynamic, out, 70000);
  RUN("local", local, out, 1000000);
  RUN("atomic", histogram, out, far);
  RUN("tally", tally, out, 80000);
  RUN("guarded", guarded, out, far);
  RUN("assert", asserting, out);
  RUN("trap", trapping, out);
  RUN("stack", recursing, out, 1000);
  RUN("mask", masked, out, ~0u << 1);
  RUN("call", calling, out, 1LL << 40);
  RUN("beyond", beyond, in - far, out);
  RUN("pair", pair, in, out, far);
  RUN("chase", chase, nodes, out);
  RUN("copy", copying, in, out, far);
  RUN("loop", strided, (short *)in, out, 1LL << 33);
  RUN("last", last, out, far);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
  if (argv[2]) cudaDeviceReset();
}
