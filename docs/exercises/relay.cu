// The blocks add their amounts to a total, in order. It hangs, and gives up by itself after half a minute.
#include <cstdio>

__global__ void relay(const int *amounts, volatile int *turn, volatile int *total, long long patience) {
  long long start = clock64();
  int amount = amounts[blockIdx.x];
  if (threadIdx.x == 0)
    while (*turn != blockIdx.x && clock64() - start < patience) continue;
  __syncthreads();
  if (amount == 0) return;
  if (threadIdx.x == 0) {
    *total += amount;
    *turn = blockIdx.x + 1;
  }
}

int main() {
  int *memory, given[] = {3, 1, 4, 1, 5, 9, 0, 6, 0, 0};
  cudaMalloc(&memory, sizeof given);
  cudaMemcpy(memory, given, sizeof given, cudaMemcpyHostToDevice);
  relay<<<8, 128>>>(memory, memory + 8, memory + 9, 60000000000LL);
  cudaMemcpy(given, memory, sizeof given, cudaMemcpyDeviceToHost);
  printf("total %d\n", given[9]);
}
