// Counts how many different ages each group of 128 people has. It crashes.
#include <cstdio>

__global__ void count_ages(const int *ages, int *different) {
  __shared__ int seen[128];
  seen[threadIdx.x] = 0;
  __syncthreads();
  int person = blockIdx.x * blockDim.x + threadIdx.x;
  int age = ages[person];
  seen[age] = 1;
  __syncthreads();
  atomicAdd(&different[blockIdx.x], seen[threadIdx.x]);
}

int main() {
  const int people = 1024, not_given = 99999;
  int *ages, *different, survey[people];
  for (int person = 0; person < people; person++) survey[person] = 18 + person * 7 % 60;
  survey[717] = not_given;
  cudaMalloc(&ages, sizeof survey);
  cudaMemcpy(ages, survey, sizeof survey, cudaMemcpyHostToDevice);
  cudaMalloc(&different, people / 128 * sizeof(int));
  cudaMemset(different, 0, people / 128 * sizeof(int));
  count_ages<<<people / 128, 128>>>(ages, different);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
