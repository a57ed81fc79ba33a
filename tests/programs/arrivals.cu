// Warps that come to a line at different times, and count their own arrivals there. The arguments are the shape,
// the blocks, the threads of a block, the most rounds that a warp is delayed by, a seed, and the one cell whose
// `level` is negative. It prints "arrivals N".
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

int main(int count, char **arguments) {
  if (count != 7) return 2;
  const struct {
    const char *name;
    void (*kernel)(Plan);
  } shapes[] = {{"even", even}, {"staggered", staggered}, {"barrier", barrier},
                {"loop", loop}, {"divergent", divergent}, {"halves", halves}};
  const unsigned blocks = atoi(arguments[2]), threads = atoi(arguments[3]);
  const float odd = -2;
  float *levels, *results;
  unsigned long long *arrivals, total = 0;
  cudaMalloc(&levels, blocks * threads * sizeof *levels);
  cudaMalloc(&results, blocks * threads * sizeof *results);
  cudaMalloc(&arrivals, sizeof *arrivals);
  cudaMemset(levels, 0, blocks * threads * sizeof *levels);
  cudaMemset(arrivals, 0, sizeof *arrivals);
  cudaMemcpy(levels + atoi(arguments[6]), &odd, sizeof odd, cudaMemcpyHostToDevice);
  const Plan plan = {levels, results, arrivals, (unsigned)atoi(arguments[4]), (unsigned)atoi(arguments[5])};
  for (const auto &shape : shapes)
    if (!strcmp(shape.name, arguments[1])) shape.kernel<<<blocks, threads>>>(plan);
  const cudaError_t status = cudaMemcpy(&total, arrivals, sizeof total, cudaMemcpyDeviceToHost);
  status ? puts(cudaGetErrorName(status)) : printf("arrivals %llu\n", total);
  return status != cudaSuccess;
}
