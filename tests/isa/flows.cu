// Kernels whose flow of control or of data is hard to follow, for test_flows.c. They are never run.
#include <stdint.h>

struct Arguments {
  const float *in;
  float *out;
  int count;
};
#define KERNEL(name) extern "C" __global__ void name(const Arguments a)

KERNEL(long_loop) {
  float x = a.in[threadIdx.x];
#pragma unroll 1
  for (long i = 0; i < a.count; i++) {
#pragma unroll
    for (int k = 0; k < 400; k++) x = x * x + k;
  }
  a.out[threadIdx.x] = x;  // after the loop
}

KERNEL(jump_table) {
  int at = threadIdx.x;
  asm volatile(
      "{ .reg .u32 way; and.b32 way, %0, 3; ways: .branchtargets one, two, three, done; brx.idx way, ways;"
      "one: mul.lo.s32 %0, %0, %0; two: xor.b32 %0, %0, %1; three: popc.b32 %0, %0; done: }"
      : "+r"(at)
      : "r"(a.count));
  a.out[0] = a.in[at];
}

KERNEL(through_memory) {
  volatile int own[40];
#pragma unroll 1
  for (int i = 0; i < 40; i++) own[i] = threadIdx.x * (i + 1);
  a.out[0] = a.in[own[a.count]];
}

KERNEL(some_lanes_in_doubt) {
  int at = threadIdx.x;
  if (threadIdx.x > 9) {
    while (clock() % 8) at++;
  }
  a.out[0] = a.in[at];
}

KERNEL(rough_root) { a.out[0] = a.in[__float_as_int(rsqrtf(threadIdx.x + 2.5f)) % 4]; }

KERNEL(leaves_by_a_remainder) {
  if (threadIdx.x % a.count) return;
  a.out[threadIdx.x] = sqrtf(a.in[threadIdx.x]);
}

KERNEL(leaves_by_rough_bits) {
  if (__float_as_int(rsqrtf(threadIdx.x + 2.5f)) % 4) return;
  a.out[threadIdx.x] = sqrtf(a.in[threadIdx.x]);
}

KERNEL(leaves_by_a_load) {
  __shared__ volatile int turns[64];
  turns[threadIdx.x] = threadIdx.x % a.count;
  if (turns[threadIdx.x]) return;
  a.out[threadIdx.x] = sqrtf(a.in[threadIdx.x]);
}

extern "C" __device__ __noinline__ float halved(float x) { return x / 2; }
extern "C" __device__ __noinline__ float doubled(float x) { return x * 2; }
KERNEL(calls_by_name) { a.out[0] = halved(a.in[0]) + doubled(doubled(a.in[1])); }

KERNEL(calls_by_pointer_too) {
  float (*volatile chosen)(float) = a.count ? halved : doubled;
  a.out[0] = halved(a.in[0]) + chosen(a.in[1]);
}

KERNEL(shuffled_in_a_loop) {
#pragma unroll 1
  for (int i = 0; i < a.count; i++)
    a.out[i] = 2 * ((const volatile float *)a.in)[__shfl_xor_sync(~0u, threadIdx.x, 1) / a.count];
}

#if __CUDA_ARCH__ >= 900
static __device__ __forceinline__ void wait_for(uint64_t *barrier, int phase) {
  asm volatile(
      "{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @p bra done; bra again; done: }" ::
          "r"((unsigned)__cvta_generic_to_shared(barrier)),
      "r"(phase));
}

KERNEL(two_waits) {
  __shared__ uint64_t full, empty;
  if (threadIdx.x < 32) {
    wait_for(&empty, a.count);  // the producer's wait
    a.out[threadIdx.x] = 1;
  } else {
    wait_for(&full, a.count + 1);  // the consumer's wait
    a.out[threadIdx.x] = a.in[threadIdx.x];
  }
}
#endif
