// The shapes of Triton's products of halves on sm_90: tiles are copied to shared memory, the tensor cores
// multiply them, and the result changes its layout there on the way out. They are compiled, and never run.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

extern __shared__ float4 room[];

static __device__ void fetch_tile(const float4 *in) {
  __pipeline_memcpy_async(room + threadIdx.x, in + threadIdx.x, sizeof *in);
  __pipeline_commit();
}

static __device__ void await_tile() {
  __pipeline_wait_prior(0);
  __syncthreads();
}

static __device__ void store_sums(__half2 *out, const float *sums) {
  __half2 *results = reinterpret_cast<__half2 *>(room);
  results[threadIdx.x] = __floats2half2_rn(sums[0], sums[1]);
  __syncthreads();
  out[threadIdx.x] = results[threadIdx.x ^ 1];
}

extern "C" __global__ void multiply_in_group(__half2 *out, const float4 *in, unsigned long long tile) {
  fetch_tile(in);
  await_tile();
  float sums[4] = {};
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
      "wgmma.commit_group.sync.aligned;"
      "wgmma.wait_group.sync.aligned 0;"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "l"(tile)
      : "memory");
  store_sums(out, sums);
}

extern "C" __global__ void multiply_in_turns(__half2 *out, const float4 *in, int turns) {
  float sums[4] = {};
  fetch_tile(in);
  for (int turn = 0; turn < turns; turn++) {
    await_tile();
    asm volatile(
        "{ .reg .b32 a, b;"
        "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {a, b}, [%4];"
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {a, b}, {a}, {%0, %1, %2, %3}; }"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(static_cast<unsigned>(__cvta_generic_to_shared(room + threadIdx.x)))
        : "memory");
    __syncthreads();
    fetch_tile(in += blockDim.x);
  }
  await_tile();
  store_sums(out, sums);
}
