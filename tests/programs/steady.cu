// A job to attach to. It launches one kernel again and again until the file argv[1] exists, or for two
// minutes, and then checks every sum on the host. It prints "started", and at its end "result right".
#include <unistd.h>

#include <cstdio>
#include <ctime>

__global__ void accumulate(unsigned *sums, unsigned round) {
  unsigned slot = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned sum = sums[slot];
  for (int i = 0; i < 200; i++) sum += round ^ slot;
  sums[slot] = sum;  // STORE
}

int main(int argc, char **argv) {
  const int slots = 4 * 64;
  unsigned *sums, expected[slots] = {0}, found[slots];
  for (time_t start = time(0); argc > 2 && access(argv[2], F_OK) != 0 && time(0) - start < 120;) usleep(1000);
  cudaMalloc(&sums, sizeof found);
  cudaMemset(sums, 0, sizeof found);
  time_t start = time(0);
  for (unsigned round = 0; access(argv[1], F_OK) != 0 && time(0) - start < 120; round++) {
    accumulate<<<4, 64>>>(sums, round);
    for (unsigned slot = 0; slot < slots; slot++) expected[slot] += 200 * (round ^ slot);
    if (round % 8 == 0) cudaDeviceSynchronize();
    if (round == 0) puts("started"), fflush(stdout);
  }
  cudaError_t status = cudaMemcpy(found, sums, sizeof found, cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int slot = 0; slot < slots; slot++) wrong += found[slot] != expected[slot];
  status || wrong ? printf("%s, %d sums wrong\n", cudaGetErrorName(status), wrong) : puts("result right");
  return status || wrong;
}
