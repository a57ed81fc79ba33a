// Dynamic parallelism: a kernel launches another. It prints "sum 224".
#include <cstdio>

__global__ void child(int *out, int gift) {
  atomicAdd(out, gift);  // CHILD
}

__global__ void parent(int *out) { child<<<1, 32>>>(out, 7); }

int main() {
  int *out, sum = -1;
  cudaMalloc(&out, sizeof sum);
  cudaMemset(out, 0, sizeof sum);
  parent<<<1, 1>>>(out);
  cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
  printf("sum %d\n", sum);
}
