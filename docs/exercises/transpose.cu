// Transposes a 32 x 32 matrix through shared memory. It is right, but one access takes 32 turns.
#include <cstdio>

__global__ void transpose(const float *in, float *out) {
  __shared__ float tile[32][32];
  int column = threadIdx.x, row = threadIdx.y;
  tile[row][column] = in[row * 32 + column];
  __syncthreads();
  out[row * 32 + column] = tile[column][row];
}

int main() {
  float *in, *out, matrix[32 * 32];
  for (int at = 0; at < 32 * 32; at++) matrix[at] = at;
  cudaMalloc(&in, sizeof matrix);
  cudaMalloc(&out, sizeof matrix);
  cudaMemcpy(in, matrix, sizeof matrix, cudaMemcpyHostToDevice);
  transpose<<<1, dim3(32, 32)>>>(in, out);
  cudaMemcpy(matrix, out, sizeof matrix, cudaMemcpyDeviceToHost);
  printf("%.0f %.0f %.0f\n", matrix[0], matrix[1], matrix[2]);
}
