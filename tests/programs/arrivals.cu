// Warps that come to a line at different times, and count their own arrivals there. Each argument is a case:
// "SHAPE,BLOCKS,THREADS,ROUNDS,SEED,ODD,SHARED,STREAMS". A warp is delayed by up to ROUNDS; ODD is the one cell whose
// `level` is negative; SHARED KiB a block make more waves. Before each it calls between(), and after it prints "arrivals N".
#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Plan {
  const float *levels;
  float *results;
  unsigned long long *arrivals;
  unsigned most_rounds, seed;
};

// Lanes that come to a line together are one arrival. All of it lies on the line that uses it.
#define ARRIVE(result)                                                                                        \
  {                                                                                                           \
    unsigned together;                                                                                        \
    asm volatile("activemask.b32 %0;" : "=r"(together)::"memory");                                            \
    asm volatile("{ .reg .pred first; setp.eq.u32 first, %1, 0; @first red.add.u64 [%0], 1; }" ::"l"(         \
                     plan.arrivals), "r"(together & ((1u << threadIdx.x % 32) - 1)) : "memory");              \
    plan.results[cell] = result;                                                                              \
  }
#define BEGIN()                                                                                               \
  unsigned cell = blockIdx.x * blockDim.x + threadIdx.x;                                                      \
  unsigned luck = ((blockIdx.x * 32 + threadIdx.x / 32) * 2654435761u + plan.seed) * 2246822519u >> 12;       \
  float level = plan.levels[cell] + 1
#define DELAY(rounds) \
  for (unsigned round = (rounds); round; round--) level = level * level * level

__global__ void even(Plan plan) {
  BEGIN();
  DELAY(plan.most_rounds);
  ARRIVE(level);  // even
}

__global__ void staggered(Plan plan) {
  BEGIN();
  DELAY(luck % (plan.most_rounds + 1));
  ARRIVE(level);  // staggered
}

// The line lies just past a barrier, where the warps that wait seem to stand already.
__global__ void barrier(Plan plan) {
  BEGIN();
  DELAY(luck % (plan.most_rounds + 1));
  asm volatile("bar.sync 0;" ::: "memory");
  ARRIVE(level);  // barrier
}

__global__ void loop(Plan plan) {
  BEGIN();
#pragma unroll 1
  for (unsigned pass = 0; pass <= luck % 3; pass++) {
    DELAY(luck % (plan.most_rounds + 1));
    ARRIVE(level);  // loop
  }
}

// Some lanes wait for the others just before the line.
__global__ void divergent(Plan plan) {
  BEGIN();
  if (threadIdx.x % 2 == luck % 2) DELAY(luck % (plan.most_rounds + 1));
  ARRIVE(level);  // divergent
}

// The two halves of a warp come one after the other.
__global__ void halves(Plan plan) {
  BEGIN();
#pragma unroll 1
  for (unsigned half = 0; half < 2; half++) {
    DELAY(luck % (plan.most_rounds + 1));
    if (threadIdx.x % 32 / 16 == half)
      ARRIVE(level);  // halves
  }
}

extern "C" __attribute__((noinline)) void between() { fflush(stdout); }

static bool run_case(const char *text) {
  const struct {
    const char *name;
    void (*kernel)(Plan);
  } shapes[] = {{"even", even}, {"staggered", staggered}, {"barrier", barrier},
                {"loop", loop}, {"divergent", divergent}, {"halves", halves}};
  char name[16];
  unsigned blocks, threads, odd_cell, shared, streams;
  Plan plan;
  if (sscanf(text, "%15[a-z],%u,%u,%u,%u,%u,%u,%u", name, &blocks, &threads, &plan.most_rounds, &plan.seed,
             &odd_cell, &shared, &streams) != 8)
    return false;
  const float odd = -2;
  float *levels;
  unsigned long long total = 0;
  cudaMalloc(&levels, blocks * threads * sizeof *levels);
  cudaMalloc(&plan.results, blocks * threads * sizeof *levels);
  cudaMalloc(&plan.arrivals, sizeof total);
  cudaMemset(levels, 0, blocks * threads * sizeof *levels);
  cudaMemset(plan.arrivals, 0, sizeof total);
  cudaMemcpy(levels + odd_cell, &odd, sizeof odd, cudaMemcpyHostToDevice);
  plan.levels = levels;
  for (const auto &shape : shapes) {
    for (unsigned each = 0; each < streams && !strcmp(shape.name, name); each++) {
      cudaStream_t stream;
      cudaStreamCreate(&stream);
      cudaFuncSetAttribute(shape.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared << 10);
      shape.kernel<<<blocks, threads, shared << 10, stream>>>(plan);
    }
  }
  const cudaError_t status = cudaMemcpy(&total, plan.arrivals, sizeof total, cudaMemcpyDeviceToHost);
  status ? puts(cudaGetErrorName(status)) : printf("arrivals %llu\n", total);
  return status == cudaSuccess;
}

int main(int count, char **arguments) {
  for (int at = 1; at < count; at++) {
    between();
    if (!run_case(arguments[at])) return 1;
  }
}
