// Everyday kernels that are only for scoring: the inference of locals must not be tuned on them.
#include "harness.cuh"

__global__ void layer_norm(const float *in, const float *gain, float *out, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  const int offset = row * width;
  float sum = 0, squares = 0;
  for (int j = 0; j < width; j++) {
    const float value = in[offset + j];
    sum += value;
    squares += value * value;
  }
  const float mean = sum / width;
  const float variance = squares / width - mean * mean;
  const float scale = rsqrtf(variance + 1e-5f);
  out[row] = (in[offset] - mean) * scale * gain[0];  // STOP
}

__global__ void transpose(const float *in, float *out, int side) {
  __shared__ float tile[8][9];
  int x = threadIdx.x & 7, y = threadIdx.x >> 3;
  int tile_x = (blockIdx.x & 1) * 8, tile_y = (blockIdx.x >> 1) * 8;
  tile[y][x] = in[(tile_y + y) * side + tile_x + x];
  __syncthreads();
  float moved = tile[x][y];
  int to = (tile_x + y) * side + tile_y + x;
  out[to] = moved;  // STOP
}

__global__ void attract(const float *xs, const float *ys, const float *masses, float *forces, int n) {
  int body = blockIdx.x * blockDim.x + threadIdx.x;
  float x = xs[body];
  float y = ys[body];
  float ax = 0.0f;
  float ay = 0.0f;
  for (int other = 0; other < n; other++) {
    float dx = xs[other] - x;
    float dy = ys[other] - y;
    float inverse = rsqrtf(dx * dx + dy * dy + 0.01f);
    float pull = masses[other] * inverse * inverse * inverse;
    ax += dx * pull;
    ay += dy * pull;
  }
  forces[2 * body] = ax;  // STOP
  forces[2 * body + 1] = ay;
}

__global__ void convolve(const float *image, const float *weights, float *out, int width, int height) {
  int x = threadIdx.x;
  int y = blockIdx.x;
  float result = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int sx = min(max(x + dx, 0), width - 1);
      int sy = min(max(y + dy, 0), height - 1);
      result += image[sy * width + sx] * weights[(dy + 1) * 3 + dx + 1];
    }
  }
  result = fmaxf(result, 0.0f);
  out[y * width + x] = result;  // STOP
}

__global__ void price_option(const float *spots, const float *strikes, const float *years, float *calls, float rate) {
  const float volatility = 0.3f;
  int option = blockIdx.x * blockDim.x + threadIdx.x;
  float spot = spots[option], strike = strikes[option], time = years[option];
  float spread = volatility * sqrtf(time);
  float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  float d2 = d1 - spread;
  float discount = expf(-rate * time);
  calls[option] = spot * normcdff(d1) - strike * discount * normcdff(d2);  // STOP
}

__global__ void embed(const int *tokens, const float *table, float *out, int width, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int position = i / width;
  int feature = i % width;
  if (position >= count) return;
  int token = tokens[position];
  size_t source = (size_t)token * width + feature;
  out[i] = table[source] * sqrtf((float)width);  // STOP
}

__global__ void rotate(float *cells, int width, int first) {
  int pair = threadIdx.x;
  int position = first + blockIdx.x;
  float frequency = powf(10000.0f, -2.0f * pair / width);
  float angle = position * frequency;
  float c = cosf(angle), s = sinf(angle);
  int at = blockIdx.x * width + 2 * pair;
  float even = cells[at], odd = cells[at + 1];
  cells[at] = even * c - odd * s;
  cells[at + 1] = even * s + odd * c;  // STOP
}

__global__ void sort_step(int *keys, int distance, int length) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned low = 2 * i - (i & (distance - 1));
  unsigned high = low + distance;
  bool ascending = (low & length) == 0;
  int a = keys[low];
  int b = keys[high];
  bool swaps = (a > b) == ascending;
  keys[low] = swaps ? b : a;  // STOP
  keys[high] = swaps ? a : b;
}

__global__ void throw_darts(int *hits, unsigned seed, int throws) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = seed ^ (id * 2654435761u);
  int inside = 0;
  for (int t = 0; t < throws; t++) {
    state = state * 1664525u + 1013904223u;
    float x = (state >> 16) / 65536.0f;
    float y = (state & 0xffff) / 65536.0f;
    if (x * x + y * y < 1.0f) inside++;
  }
  hits[id] = inside;  // STOP
}

__global__ void cross_entropy(const float *logits, const int *labels, float *losses, int classes) {
  int sample = blockIdx.x * blockDim.x + threadIdx.x;
  int label = labels[sample];
  float total = 0;
  for (int c = 0; c < classes; c++) total += __expf(logits[sample * classes + c]);
  float chosen = logits[sample * classes + label];
  float loss = logf(total) - chosen;
  losses[sample] = loss;  // STOP
}

__global__ void resize(const float *in, float *out, int width, float scale) {
  int x = threadIdx.x, y = blockIdx.x;
  float source = x * scale;
  int left = (int)source;
  int right = min(left + 1, width - 1);
  float part = source - left;
  float blend = in[y * width + left] * (1 - part) + in[y * width + right] * part;
  out[y * blockDim.x + x] = blend;  // STOP
}

__global__ void matrix_vector(const float *matrix, const float *vector, float *partial, int columns) {
  int row = blockIdx.x;
  int t = threadIdx.x;
  for (int column = t; column < columns; column += blockDim.x) {
    float weight = matrix[row * columns + column];
    float term = weight * vector[column];
    atomicAdd(&partial[row], term);  // STOP
  }
}

int main() {
  layer_norm<<<4, 64>>>(reals(), reals(), reals(), 23);
  transpose<<<4, 64>>>(reals(), reals(), 16);
  attract<<<4, 64>>>(reals(), reals(), reals(), reals(), 37);
  convolve<<<4, 64>>>(reals(), reals(), reals(), 64, 4);
  price_option<<<4, 64>>>(reals(), reals(), reals(), reals(), 0.02f);
  embed<<<4, 64>>>(below(100), reals(), reals(), 24, 10);
  rotate<<<4, 64>>>(reals(), 128, 5);
  sort_step<<<4, 64>>>(below(1000), 4, 16);
  throw_darts<<<4, 64>>>(below(1), 99, 50);
  cross_entropy<<<4, 64>>>(reals(), below(10), reals(), 10);
  resize<<<4, 64>>>(reals(), reals(), 40, 0.6f);
  matrix_vector<<<4, 64>>>(reals(), reals(), reals(), 200);
  return finish();
}
