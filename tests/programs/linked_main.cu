// With linked_part.cu, a program of two units built with -rdc=true, inlined four deep on both sides of a
// real call. At STOP in linked_part.cu, thread t has x == t + 7, and the stack is level_d, level_c, far_side,
// level_b, level_a, chain. Prints "ok".
#include <cstdio>

__device__ float far_side(float x, int count);

__device__ __forceinline__ float level_b(float x) {
  float b[2] = {x + 2, x};
  return far_side(b[0], threadIdx.x) * b[1];
}

__device__ __forceinline__ float level_a(float x) {
  float a = x + 1;
  return level_b(a) + a;
}

__global__ void chain(float *out) {
  float start = threadIdx.x;
  out[threadIdx.x] = level_a(start) - start;
}

int main() {
  float *out;
  cudaMalloc(&out, 32 * sizeof(float));
  chain<<<1, 32>>>(out);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "failed");
}
