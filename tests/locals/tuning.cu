// Everyday kernels, on which the inference of locals may be tuned. Each is stopped on its marked lines.
#include "harness.cuh"

__global__ void saxpy(int n, float a, const float *x, float *y) {
  int stride = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
    float scaled = a * x[i];
    y[i] += scaled;  // STOP
  }
}

__global__ void matmul(const float *a, const float *b, float *c, int n) {
  __shared__ float a_tile[8][8], b_tile[8][8];
  int tx = threadIdx.x % 8, ty = threadIdx.x / 8;
  int row = blockIdx.x / 2 * 8 + ty;
  int col = blockIdx.x % 2 * 8 + tx;
  float sum = 0;
  for (int start = 0; start < n; start += 8) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 8; k++) sum += a_tile[ty][k] * b_tile[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;  // STOP
}

__global__ void block_sum(const float *in, float *out, int n) {
  __shared__ float partial[2];
  int lane = threadIdx.x % 32;
  int warp = threadIdx.x / 32;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = i < n ? in[i] : 0.0f;
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, offset);
  }
  if (lane == 0) partial[warp] = value;
  __syncthreads();
  float total = partial[0] + partial[1];
  out[i] = value / total;  // STOP
}

__global__ void softmax(const float *in, float *out, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int base = row * width;
  float largest = -FLT_MAX;
  for (int j = 0; j < width; j++) {
    largest = fmaxf(largest, in[base + j]);
  }
  float total = 0.0f;
  for (int j = 0; j < width; j++) {
    total += expf(in[base + j] - largest);
  }
  float inverse = 1.0f / total;
  for (int j = 0; j < width; j++) {
    float weight = expf(in[base + j] - largest);
    out[base + j] = weight * inverse;  // STOP
  }
}

__global__ void stencil(const float *in, float *out, int width, int height) {
  int x = threadIdx.x, y = blockIdx.x;
  if (x == 0 || y == 0 || x == width - 1 || y == height - 1) return;
  int at = y * width + x;
  float centre = in[at];
  float across = in[at - 1] + in[at + 1];
  float down = in[at - width] + in[at + width];
  float change = 0.25f * (across + down) - centre;
  out[at] = centre + 0.5f * change;  // STOP
}

__global__ void histogram(const float *values, int *bins, int n, float low, float high, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float value = values[i];
  float position = (value - low) / (high - low);
  int bin = (int)floorf(position * count);
  bin = min(max(bin, 0), count - 1);
  atomicAdd(&bins[bin], 1);  // STOP
}

__global__ void sparse_product(const int *starts, const int *columns, const float *values, const float *x, float *y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int begin = starts[row];
  int end = starts[row + 1];
  float dot = 0;
  for (int at = begin; at < end; at++) {
    int column = columns[at];
    dot += values[at] * x[column];
  }
  y[row] = dot;  // STOP
}

__global__ void mandelbrot(int *out, int width, int most) {
  int px = threadIdx.x, py = blockIdx.x;
  float cx = -2.0f + 3.0f * px / width;
  float cy = 0.5f + 0.1f * py;
  float x = 0, y = 0;
  int steps = 0;
  while (steps < most && x * x + y * y < 4.0f) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    steps++;
  }
  out[py * width + px] = steps;  // STOP
}

__global__ void gelu(const float *in, const float *bias, float *out, int channels) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int channel = i % channels;
  float x = in[i] + bias[channel];
  float inner = 0.79788456f * (x + 0.044715f * x * x * x);
  float gate = 0.5f * (1.0f + tanhf(inner));
  out[i] = x * gate;  // STOP
}

__global__ void scan(const int *in, int *out) {
  __shared__ int cells[64];
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  int own = in[i];
  cells[t] = own;
  __syncthreads();
  for (int distance = 1; distance < 64; distance *= 2) {
    int other = t >= distance ? cells[t - distance] : 0;
    __syncthreads();
    cells[t] += other;
    __syncthreads();
  }
  int inclusive = cells[t];
  out[i] = inclusive - own;  // STOP
}

__global__ void adam(float *weights, const float *gradients, float *first, float *second, float rate, int step) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float g = gradients[i];
  float m = 0.9f * first[i] + 0.1f * g;
  float v = 0.999f * second[i] + 0.001f * g * g;
  first[i] = m;
  second[i] = v;
  float correction = 1.0f - powf(0.9f, step);
  float update = m / correction / (sqrtf(v) + 1e-8f);
  weights[i] -= rate * update;  // STOP
}

__global__ void nearest(const float *points, const float *centres, int *labels, float *distances, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = points[2 * i], y = points[2 * i + 1];
  float best = FLT_MAX;
  int label = -1;
  for (int c = 0; c < count; c++) {
    float dx = x - centres[2 * c], dy = y - centres[2 * c + 1];
    float distance = dx * dx + dy * dy;
    if (distance < best) {
      best = distance;
      label = c;
    }
  }
  labels[i] = label;  // STOP
  distances[i] = best;
}

int main() {
  saxpy<<<4, 64>>>(1000, 1.5f, reals(), reals());
  matmul<<<4, 64>>>(reals(), reals(), reals(), 16);
  block_sum<<<4, 64>>>(reals(), reals(), 250);
  softmax<<<4, 64>>>(reals(), reals(), 19);
  stencil<<<4, 64>>>(reals(), reals(), 64, 4);
  histogram<<<4, 64>>>(reals(), below(1), 250, 0.5f, 2.0f, 32);
  sparse_product<<<4, 64>>>(steps_of(7), below(256), reals(), reals(), reals());
  mandelbrot<<<4, 64>>>(below(1), 64, 20);
  gelu<<<4, 64>>>(reals(), reals(), reals(), 48);
  scan<<<4, 64>>>(below(100), below(1));
  adam<<<4, 64>>>(reals(), reals(), reals(), reals(), 0.01f, 3);
  nearest<<<4, 64>>>(reals(), reals(), below(1), reals(), 11);
  return finish();
}
