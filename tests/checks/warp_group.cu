// The shape of Triton's product of halves on sm_90: tiles are copied to shared memory, a group of warps
// multiplies them, and the result changes its layout there on the way out. It is compiled, and never run.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

extern "C" __global__ void multiply_in_group(__half2 *out, const float4 *in, unsigned long long tile) {
  extern __shared__ float4 room[];
  __pipeline_memcpy_async(room + threadIdx.x, in + threadIdx.x, sizeof *in);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  float sums[4] = {};
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
      "wgmma.commit_group.sync.aligned;"
      "wgmma.wait_group.sync.aligned 0;"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "l"(tile)
      : "memory");

  __half2 *results = reinterpret_cast<__half2 *>(room);
  results[threadIdx.x] = __floats2half2_rn(sums[0], sums[1]);
  __syncthreads();
  out[threadIdx.x] = results[threadIdx.x ^ 1];
}
