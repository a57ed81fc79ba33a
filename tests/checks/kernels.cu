// Small kernels for the tests of checks. A line that a test names ends in a comment.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#define KERNEL extern "C" __global__ void
#define AT (blockIdx.x * blockDim.x + threadIdx.x)

// These can make a NaN.

KERNEL softmax(float *out, const float *in) {
  const float score = in[AT];
  float most = score;
  for (int step = 16; step; step /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, step));
  const float weight = __expf(score - most);  // subtracts the largest
  float sum = weight;
  for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
  out[AT] = weight / sum;  // stores the weight
}

KERNEL ratio(float *out, const float *top, const float *bottom) {
  const float share = top[AT] / bottom[AT];  // divides
  out[AT] = share * 100 + 1;
}

KERNEL root(float *out, const float *in) {
  const float side = sqrtf(in[AT]);  // takes the root
  out[AT] = side + 1;
}

KERNEL scale(float *out, const float *in, float factor) {
  const float value = in[AT];  // loads
  out[AT] = value * factor;  // scales
}

KERNEL block_sum(float *out, const float *in, const float *weights) {
  __shared__ float parts[128];
  parts[threadIdx.x] = in[AT] * weights[AT];  // weighs
  for (int step = 64; step; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step];
  }
  if (!threadIdx.x) out[blockIdx.x] = parts[0];
}

KERNEL plain_sum(float *out, const float *in) {
  __shared__ float parts[128];
  parts[threadIdx.x] = in[AT];
  for (int step = blockDim.x / 2; step; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) parts[threadIdx.x] += parts[threadIdx.x + step];  // adds two parts
  }
  if (!threadIdx.x) out[blockIdx.x] = parts[0];
}

KERNEL in_doubles(double *out, const float *in, const float *other) {
  out[AT] = (double)in[AT] - (double)other[AT];  // in doubles
}

KERNEL in_halves(__half2 *out, const float *in) {
  const __half2 pair = __floats2half2_rn(1, in[AT]);
  out[AT] = __hmul2(pair, __floats2half2_rn(in[0], in[1]));  // in halves
}

KERNEL from_brain_halves(__nv_bfloat16 *out, const __nv_bfloat16 *in) {
  out[AT] = __float2bfloat16(__bfloat162float(in[AT]) * 3);  // in brain halves
}

KERNEL four_at_once(float4 *out, const float4 *in) {
  const float4 own = in[AT];
  out[AT] = {own.x + 1, own.y + 1, own.z * own.w, own.w + 1};  // four at once
}

KERNEL accumulate(float *total, const float *in, const float *weights) {
  atomicAdd(total, in[AT] * weights[AT]);  // accumulates
}

KERNEL multiply_tiles(float *out, const __half *left, const __half *right) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> a;
  fragment<matrix_b, 16, 16, 16, __half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, 0);
  load_matrix_sync(a, left, 16);
  load_matrix_sync(b, right, 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(out, c, 16, mem_row_major);
}

// These only seem to.

KERNEL hide(float *scores, int row) {
  if (blockIdx.x == row || threadIdx.x % 2) scores[AT] = -INFINITY;
}

KERNEL minus_ones(int *out, int step) { out[AT] = step * (int)(AT % 2) - 1; }

KERNEL throw_away(float *out, const float *in) {
  const float share = in[AT] / in[AT];
  out[AT] = isnan(share) ? 0 : fmaxf(share, in[AT] - in[AT]);
}

KERNEL masked_lanes(float *out, const float *in, int count) {
  const float value = in[AT] * 2;
  if (AT < count) out[AT] = value;
}

KERNEL copy(float *out, const float *in) { out[AT] = in[AT]; }

// It has no register to spare.
KERNEL __maxnreg__(24) crowded(float *out, const float *in, int rounds) {
  float kept[14];
  for (int at = 0; at < 14; at++) kept[at] = in[AT + at];
  for (int round = 0; round < rounds; round++) {
    for (int at = 0; at < 14; at++) kept[at] = kept[at] * 0.5f + kept[(at + 1) % 14];
    out[AT * rounds + round] = kept[0];  // crowded
  }
}

// These can leave their buffers.

KERNEL fill(float *cells, int count) {
  const int at = AT;
  if (at <= count) cells[at] = 1;  // fills
}

KERNEL gather(float *out, const float *table, const float *indices) {
  out[AT] = table[(int)indices[AT]];  // gathers
}

KERNEL pick(float *out, const float *even, const float *odd) {
  const float *volatile chosen = threadIdx.x % 2 ? odd : even;
  out[AT] = *chosen;
}

KERNEL stage(float *out, int reach) {
  extern __shared__ float staged[];
  staged[threadIdx.x == 9 ? reach : threadIdx.x] = AT;  // stages
  __syncthreads();
  out[AT] = staged[0];
}

KERNEL in_rounds(float *out, const float *in, int rounds) {
  float value = in[AT];  // starts the rounds
  for (int round = 0; round < rounds; round++) {
    value = value * 2 + round;
    out[round * gridDim.x * blockDim.x + AT] = value;  // stores a round
  }
}

KERNEL count_up(int *counts, int thread) {
  if (AT == thread) atomicAdd(&counts[2], 5);  // counts
}

static __device__ __noinline__ void inner(float *cell) {
  *cell *= 3;  // is innermost
}

static __device__ __noinline__ void outer(float *cells) {
  inner(cells + AT);  // calls the inner
  cells[AT] += 1;
}

KERNEL nested(float *cells) {
  outer(cells);  // calls the outer
  cells[AT] += 2;
}

struct alignas(64) Order {
  float *cells;
  int count;
};

KERNEL fill_as_ordered(const __grid_constant__ Order order) {
  if (AT < order.count) order.cells[AT] = 1.0f;  // obeys
}

KERNEL widened(float *out, const float *in) {
  __shared__ double staged[128];
  float own[2];
  own[AT % 2] = in[AT] * 0.0f;  // scales to nothing
  staged[threadIdx.x] = own[AT % 2];
  own[0] = staged[threadIdx.x];
  out[AT] = own[0];
}

struct Span {
  float *cells;
  int count;
};

static __device__ __noinline__ void set_cell(const Span &span, int at) {
  if (at <= span.count) span.cells[at] = 2;  // sets a cell
}

KERNEL fill_span(float *, float *cells, int count, int first) { set_cell({cells, count}, first + AT); }

static __device__ __noinline__ float add_up(const Span &span, int rounds) {
  const int own = AT;
  float total = 0;
  for (int lag = 0; lag < own / 32; lag++) total += lag;
  for (int round = 0; round < rounds; round++) total += span.cells[own + (!own && round == 20) * span.count];
  return total;
}

KERNEL sum_span(float *cells, int count, int rounds) { cells[AT] = add_up({cells, count}, rounds); }

KERNEL hand_over(float *volatile *slot, float *cells, int at) {
  *slot = cells + at;
  **slot = 1;  // follows what was handed over
}
