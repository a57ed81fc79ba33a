// Scales 2,048 arrows to length 1, and sums how far east they point. The sum is NaN.
#include <cstdio>

__global__ void normalise(const float2 *arrows, float *eastward) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  float x = arrows[at].x, y = arrows[at].y;
  float length = sqrtf(x * x + y * y);
  float east = x / length;
  __syncthreads();
  eastward[at] = east;
}

int main() {
  const int count = 2048;
  static float2 given[count];
  static float result[count];
  for (int at = 0; at < count; at++) given[at] = make_float2(at % 64 - 18, at / 64 - 19);
  float2 *arrows;
  float *eastward, sum = 0;
  cudaMalloc(&arrows, sizeof given);
  cudaMalloc(&eastward, sizeof result);
  cudaMemcpy(arrows, given, sizeof given, cudaMemcpyHostToDevice);
  normalise<<<count / 128, 128>>>(arrows, eastward);
  cudaMemcpy(result, eastward, sizeof result, cudaMemcpyDeviceToHost);
  for (float east : result) sum += east;
  printf("sum %f\n", sum);
}
