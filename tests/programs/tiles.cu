// Tensor cores and TMA with known data, chosen by argv[1]: mma, wgmma, or the bytes of a swizzle. Each product has
// 100 * row + column, and each copied half has its own place in the box.
#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

// Column 0 of the left factor has the row, and row 0 of the right one has 100; the next two are 1 and the column.
__device__ half left(int row, int k) { return __int2half_rn(k == 0 ? row : k == 1); }
__device__ half right(int k, int column) { return __int2half_rn(k == 0 ? 100 : k == 1 ? column : 0); }
__device__ uint32_t pack(half low, half high) { return __half_as_ushort(low) | __half_as_ushort(high) << 16; }

__global__ void by_warp(float *out) {
  const int row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4, column = threadIdx.x % 32 / 4, k = threadIdx.x % 4 * 2;
  float d[4] = {};
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%6}, {%7,%6}, {%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(pack(left(row, k), left(row, k + 1))), "r"(pack(left(row + 8, k), left(row + 8, k + 1))), "r"(0),
                 "r"(pack(right(k, column), right(k + 1, column))));
  __syncthreads();
  for (int at = 0; at < 4; at++) out[(row + at / 2 * 8) * 8 + k + at % 2] = d[at];  // MMA
}

// Rows of 128 bytes, swizzled, of which only the first 16 halves count.
__device__ int swizzled(int row, int k) { return row * 64 + (k / 8 ^ row % 8) * 8 + k % 8; }
__device__ uint64_t describe(const half *tile) {
  return __cvta_generic_to_shared(tile) >> 4 | 1ULL << 16 | 64ULL << 32 | 1ULL << 62;
}

__global__ void by_group(float *out) {
  __shared__ alignas(1024) half a[64 * 64], b[8 * 64];
  for (int at = threadIdx.x; at < 64 * 64; at += blockDim.x) a[swizzled(at / 64, at % 64)] = left(at / 64, at % 64);
  for (int at = threadIdx.x; at < 8 * 64; at += blockDim.x) b[swizzled(at / 64, at % 64)] = right(at % 64, at / 64);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  float d[4] = {};
  asm volatile(
      "wgmma.fence.sync.aligned;\n"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;\n"
      "wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "l"(describe(a)), "l"(describe(b))
      : "memory");
  __syncthreads();
  const int row = threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
  for (int at = 0; at < 4; at++) out[(row + at / 2 * 8) * 8 + threadIdx.x % 4 * 2 + at % 2] = d[at];  // WGMMA
}

__global__ void by_copy(const __grid_constant__ CUtensorMap map, float *out, int bytes) {
  __shared__ alignas(1024) half box[16 * 64];
  __shared__ uint64_t full;
  const uint32_t to = __cvta_generic_to_shared(box), barrier = __cvta_generic_to_shared(&full);
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\nfence.proxy.async.shared::cta;" ::"r"(barrier) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0, 0}], [%2];"
                 ::"r"(to), "l"(&map), "r"(barrier) : "memory");
    int done = 0;
    for (const long long start = clock64(); !done && clock64() - start < 2000000000;)
      asm volatile("{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.b32 %0, 1, 0, p;}"
                   : "=r"(done) : "r"(barrier) : "memory");
  }
  __syncthreads();
  out[threadIdx.x] = box[threadIdx.x];  // COPIED
}

static void copy_box(float *out, int swizzle) {
  const cuuint32_t width = swizzle / sizeof(half), box[] = {width, 16}, steps[] = {1, 1};
  half cells[16 * 64], *source;
  for (int at = 0; at < 16 * 64; at++) cells[at] = at;
  cudaMalloc(&source, sizeof cells);
  cudaMemcpy(source, cells, sizeof cells, cudaMemcpyHostToDevice);
  const cuuint64_t sizes[] = {width, 16}, strides[] = {cuuint64_t(swizzle)};
  CUtensorMap map;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, source, sizes, strides, box, steps, {},
                         CUtensorMapSwizzle(swizzle == 128 ? 3 : swizzle / 32), {}, {});
  by_copy<<<1, 32>>>(map, out, 16 * swizzle);
}

int main(int count, char **arguments) {
  const char *name = count > 1 ? arguments[1] : "mma";
  float *out, last;
  cudaMalloc(&out, 64 * 8 * sizeof(float));
  if (!strcmp(name, "mma")) by_warp<<<1, 128>>>(out);
  else if (!strcmp(name, "wgmma")) by_group<<<1, 128>>>(out);
  else copy_box(out, atoi(name));
  cudaMemcpy(&last, out + 64 * 8 - 1, sizeof last, cudaMemcpyDeviceToHost);
  printf("last %g\n", last);
}
