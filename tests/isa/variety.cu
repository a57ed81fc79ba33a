// As many kinds of instruction as a short file can get out of the compiler, for test_registers.c. It is never run.
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <mma.h>

#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/ptx>

namespace ptx = cuda::ptx;
#define KERNEL extern "C" __global__ void

KERNEL library_code(double *keys, long *sums) {
  using Sort = cub::BlockRadixSort<double, 128, 4>;
  using Scan = cub::BlockScan<long, 128>;
  __shared__ Sort::TempStorage sort;
  __shared__ Scan::TempStorage scan;
  double own[4];
  for (int i = 0; i < 4; i++) own[i] = keys[4 * threadIdx.x + i];
  Sort(sort).Sort(own);
  for (int i = 0; i < 4; i++) keys[4 * threadIdx.x + i] = sqrt(own[i]) / own[0];
  Scan(scan).InclusiveSum(max(sums[threadIdx.x], 0L) / sums[0], sums[threadIdx.x]);
}

KERNEL textures(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float4 *out, float *in) {
  const int t = threadIdx.x;
  const float x = in[t], y = in[t + 32], z = in[t + 64];
  out[t] = tex2D<float4>(texture, x, y);
  out[t + 32] = tex1Dfetch<float4>(texture, t);
  out[t + 64] = tex2Dgather<float4>(texture, x, y, 1);
  out[t + 96] = tex2DGrad<float4>(texture, x, y, make_float2(x, z), make_float2(y, z));
  in[t] = tex3D<float>(texture, x, y, z);
  surf3Dwrite(surf2Dread<float4>(surface, 16 * t, t), surface, 16 * t, t, t + 1);
}

KERNEL atomics(unsigned *words, unsigned long long *longs, double *doubles, float4 *fours, unsigned **anywhere) {
  __shared__ unsigned long long shared[64];
  const int t = threadIdx.x;
  words[t] = atomicAdd(words + 2 * t, t) + atomicCAS(anywhere[t], t, 3) + __isShared(anywhere[t + 1]);
  longs[t] = atomicCAS(longs + 3 * t, t, longs[9]) + atomicAdd(shared + t, longs[4]);
  atomicAdd(doubles + t, 1.);
#if __CUDA_ARCH__ >= 900
  fours[t] = atomicAdd(fours + 2 * t, fours[0]);
#endif
}

KERNEL across_lanes(unsigned *words, long *longs) {
  const unsigned value = words[threadIdx.x];
  int all;
  words[0] = __ballot_sync(~0u, value > 3) + __match_all_sync(~0u, longs[threadIdx.x], &all) + all;
  words[1] = __syncthreads_count(value > 2) + __syncthreads_or(value > 9) + __vimin_s32_relu(value, words[9]);
  __syncwarp(value);
  longs[0] = clock64() + __dp4a(value, words[2], words[3]);
}

KERNEL narrow_floats(__half2 *halves, __nv_bfloat162 *bfloats, float2 *floats, __nv_fp8x2_e4m3 *bytes) {
  const int t = threadIdx.x;
  halves[t] = __hfma2(halves[t], __hmax2(halves[1], __half2(bytes[t])), __float22half2_rn(floats[t]));
  bfloats[t] = __hmin2(bfloats[t], __float22bfloat162_rn(floats[t + 32]));
  bytes[t] = __nv_fp8x2_e4m3(floats[t + 64]);
#if __CUDA_ARCH__ >= 1000
  floats[t] = __ffma2_rn(floats[t], floats[t + 1], floats[t + 2]);
  long a, b, c, d;
  asm volatile("ld.global.v4.u64 {%0,%1,%2,%3},[%4];" : "=l"(a), "=l"(b), "=l"(c), "=l"(d) : "l"(floats + 4 * t));
  asm volatile("st.global.v4.u64 [%4],{%0,%1,%2,%3};" ::"l"(d), "l"(b), "l"(c), "l"(a), "l"(floats + 8 * t));
#endif
}

template <class Factor, class Sum, int M, int N, int K>
__device__ void multiply(void *memory) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) Factor tile[1024];
  fragment<matrix_a, M, N, K, Factor, row_major> a;
  fragment<matrix_b, M, N, K, Factor, col_major> b;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(a, tile, 32);
  load_matrix_sync(b, (Factor *)memory, 32);
  load_matrix_sync(sum, (Sum *)memory, 32, mem_row_major);
  mma_sync(sum, a, b, sum);
  store_matrix_sync((Sum *)memory, sum, 32, mem_col_major);
}

KERNEL tensor_cores(void *memory, int size) {
  multiply<half, float, 16, 16, 16>(memory);
  multiply<half, half, 16, 16, 16>(memory);
  multiply<signed char, int, 16, 16, 16>(memory);
#if __CUDA_ARCH__ >= 800
  multiply<double, double, 8, 8, 4>(memory);
  asm volatile("cp.async.ca.shared.global [%0],[%1],16,%2;" ::"r"(16 * threadIdx.x), "l"(memory), "r"(size));
#endif
}

#if __CUDA_ARCH__ >= 900
KERNEL bulk_copies(const void *map, int *memory, int x, int y) {
  __shared__ __align__(128) int tile[1024];
  __shared__ uint64_t barrier;
  const int corner[3] = {x, y, x + y};
  ptx::mbarrier_init(&barrier, x);
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &barrier, y);
  ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, map, corner, &barrier);
  while (!ptx::mbarrier_try_wait_parity(&barrier, y)) continue;
  ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, map, corner, tile);
  ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, memory, tile, x);
}
#endif

#if __CUDA_ARCH__ == 900
KERNEL warp_groups(float4 *sums, uint64_t a, uint64_t b) {
  float4 sum = sums[threadIdx.x];
  asm volatile(
      "wgmma.fence.sync.aligned;"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3},%4,%5,1,1,1,0,0;"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
      : "l"(a), "l"(b));
  sums[threadIdx.x] = sum;
}
#elif __CUDA_ARCH__ == 1000
KERNEL tensor_memory(unsigned *words, uint64_t a, uint64_t b, unsigned shape) {
  __shared__ unsigned columns;
  unsigned values[8], disabled[4] = {};
  ptx::tcgen05_alloc(ptx::cta_group_1, &columns, 32);
  ptx::tcgen05_mma(ptx::kind_f16, ptx::cta_group_1, columns, a, b, shape, disabled, true);
  ptx::tcgen05_ld_16x256b(values, columns);
  ptx::tcgen05_wait_ld();
  ptx::tcgen05_st_32x32b(columns, values);
}
#endif
