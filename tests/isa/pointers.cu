// Kernels in which one thread faults, each through a pointer that comes another way. test_pointers.c has their
// arguments.
#include <cassert>

struct Row {
  int length;
  float *spare, *cells;
};

struct View {
  float *data;
  int pitch;
  __device__ float &operator()(int y, int x) const { return data[y * pitch + x]; }
};

struct Solver {
  float gain, *field;
  __device__ void scale(float *out) const {
    auto work = [=](int at) { out[at] = field[at] * gain; };
    work(0);
  }
};

template <typename Work>
__device__ __noinline__ void apply(Work work, int at) {
  work(at);
}

__device__ __noinline__ float fetch(const float *from, int at) { return from[at]; }

extern "C" {

__global__ void member(float *near, Row row, int at) { near[0] = row.cells[at] + row.spare[0]; }

__global__ void loaded_member(const Row *rows, float *out, int y, int x) { out[0] = rows[y].cells[x]; }

__global__ void accessor(View in, View out, int y) { out(y, 1) = in(0, 0); }

__global__ void capture(float *near, float *far, int at) {
  apply([=](int i) { near[0] = far[i]; }, at);
}

__global__ void helper(float *out, const float *in, int at) { out[0] = fetch(out, 0) + fetch(in, at); }

__global__ void in_place(const float *in, float *out, int at) { out[at] = in[0]; }

__global__ void walk(float *out, const float *in, long step, int count) {
  float sum = 0;
  for (const float *at = in + 2; count--; at += step) sum += *at;
  out[0] = sum;
}

__global__ void byte_offset(long offset, char *bytes) { bytes[offset] = 1; }

__global__ void chosen(float *out, const float *even, const float *odd, int round, int at) {
  const float *from = round % 2 ? odd : even;
  out[0] = from[at];
}

__global__ void null_far(float *out, float *unused, const float *in, int at) { out[0] = in[at]; }

__global__ void host_this(const Solver *solver, float *out) { solver->scale(out); }

__global__ void wide(float *out, const short *table, int row, int width) { out[0] = table[row * width + 3]; }

__global__ void wide_sum(float *out, const short *table, int start, int into) { out[0] = table[start + into]; }

__global__ void widened(float *out, const short *table, int row, int width) { out[0] = table[(long)row * width]; }

__global__ void below_zero(float *out, const float *in, unsigned at) { out[0] = in[at - 1]; }

__global__ void two_arrays(float *out, int at) {
  __shared__ float first[32], second[64];
  first[at % 32] = out[1];
  second[at] = 2;
  __syncthreads();
  out[0] = first[(at + 1) % 32] + second[(at + 1) % 64];
}

__global__ void two_locals(float *out, int at) {
  volatile float first[32], second[64];
  first[at % 32] = out[1];
  second[at] = 2;
  out[0] = first[(at + 1) % 32] + second[(at + 1) % 64];
}

__global__ void two_levels(float **const *grids, float *out, int z, int y, int x) { out[0] = grids[z][y][x]; }

__global__ void tiled(float *out, const float *a, const float *b, int n, int pitch) {
  float sum = 0;
  for (int tile = 0; tile < n; tile += 4) {
    const float *row = b + tile * pitch;
    for (int at = 0; at < n; at++) sum += a[at] * row[at];
  }
  out[0] = sum;
}

__global__ void after_assert(float *out, const float *in, long at, long pitch) {
  assert(at >= 0);
  for (long row = 0; row < at; row++) out[row] = in[row * pitch];
}

__global__ void checked_loop(const int *indices, float *out, int count, int limit) {
  for (int at = 0; at < count; at++) {
    const int index = indices[at];
    assert(index >= 0 && index < limit);
    out[index] = 1;
  }
}

#if __CUDA_ARCH__ >= 900
__global__ void tile_store(const void *map, unsigned tile, int x, int y) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(map), "r"(x), "r"(y), "r"(tile));
}

__global__ void plain_copy(float *out, const char *in, unsigned tile, int at) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];" ::"r"(tile), "l"(in + at), "r"(tile + 512));
}

__global__ void peer(float *out, int at) {
  __shared__ float box[32];
  box[0] = 1;
  out[0] = ((float *)__cluster_map_shared_rank(box, 1))[at];
}
#endif
}
