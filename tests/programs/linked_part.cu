// The second unit of linked_main.cu.
__device__ float weights[4] = {1, 2, 3, 4};

__device__ __forceinline__ float level_d(float x, int count) {
  return x * weights[count % 4];  // STOP
}

__device__ __forceinline__ float level_c(float x, int count) {
  float c[2] = {x + 4, x};
  return level_d(c[0], count) + c[count % 2];
}

__device__ float never_called(float x) { return level_c(x, 1) - x; }

__device__ __noinline__ float far_side(float x, int count) { return level_c(x, count) / 2; }
