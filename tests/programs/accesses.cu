// Shared and global loads of 4, 8 and 16 bytes, in which lane L reads element (L % wrap) / share * stride.
// Warp W has the W-th pattern. With an argument, each pattern has a launch of its own, for a profiler.
#include <cstdio>

struct Pattern {
  int stride, share, wrap;
};

__constant__ Pattern patterns[] = {{1, 1, 32}, {2, 1, 32}, {32, 1, 32}, {33, 1, 32}, {0, 1, 32}, {1, 2, 32},
                                   {1, 1, 16}, {16, 1, 32}, {1, 1, 8},  {1, 4, 32},  {32, 8, 32}, {1, 1, 2}};
const int pattern_count = 12;

template <typename T>
__global__ void read(const T *in, T *out, int first) {
  __shared__ T cells[1056];
  if (first < 0) cells[threadIdx.x] = in[0];
  Pattern pattern = patterns[first + threadIdx.x / 32];
  int at = threadIdx.x % 32 % pattern.wrap / pattern.share * pattern.stride;
  __syncthreads();
  out[threadIdx.x] = cells[at];  // SHARED
  __syncthreads();
  out[threadIdx.x + 512] = in[at];  // GLOBAL
}

template <typename T>
static void launch(void *in, void *out, bool one_by_one) {
  for (int first = 0; first < (one_by_one ? pattern_count : 1); first++)
    read<<<1, one_by_one ? 32 : 32 * pattern_count>>>((T *)in, (T *)out, first);
}

int main(int argc, char **) {
  void *in, *out;
  cudaMalloc(&in, 1 << 16);
  cudaMalloc(&out, 1 << 16);
  launch<float>(in, out, argc > 1);
  launch<double>(in, out, argc > 1);
  launch<float4>(in, out, argc > 1);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
