// One misuse of a buffer per run, chosen by argv[1]: graph, pool, overrun, twice, again or reset.
#include <cstdio>
#include <cstring>

__global__ void add_scratch(float *out, const float *scratch, long skip) {
  out[threadIdx.x] += scratch[threadIdx.x * skip];  // READS
  __syncthreads();
}

static void replay_after_free(float *out, cudaStream_t stream) {
  float *scratch;
  cudaMalloc(&scratch, 4 << 20);  // MAKES
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  add_scratch<<<1, 64, 0, stream>>>(out, scratch, 1);  // CAPTURES
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph);
  cudaGraphLaunch(ready, stream);
  cudaStreamSynchronize(stream);
  cudaFree(scratch);  // FREES
  cudaGraphLaunch(ready, stream);  // REPLAYS
}

static void use_after_pool(float *out, cudaStream_t stream) {
  float *scratch;
  cudaMallocAsync(&scratch, 64 << 20, stream);  // BORROWS
  cudaFreeAsync(scratch, stream);  // RETURNS
  cudaStreamSynchronize(stream);
  add_scratch<<<1, 64, 0, stream>>>(out, scratch, 1);
}

int main(int count, char **arguments) {
  const char *name = count > 1 ? arguments[1] : "";
  float *out;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&out, 64 * sizeof(float));  // OUT
  add_scratch<<<1, 64>>>(out, out, 1);
  if (!strcmp(name, "graph")) replay_after_free(out, stream);
  if (!strcmp(name, "pool")) use_after_pool(out, stream);
  if (!strcmp(name, "overrun")) add_scratch<<<1, 2>>>(out, out, 1L << 32);  // OVERRUNS
  if (!strcmp(name, "twice")) {
    add_scratch<<<1, 2>>>(out, out, 1L << 32);  // FIRST
    add_scratch<<<1, 2>>>(out, out, 1L << 32);  // SECOND
  }
  if (!strcmp(name, "again")) {
    float *scratch;
    cudaMalloc(&scratch, 4 << 20);
    add_scratch<<<1, 64>>>(out, scratch, 1);
    cudaFree(scratch);
    add_scratch<<<1, 64>>>(out, scratch, 1);  // AFTER THE FREE
  }
  if (!strcmp(name, "reset")) {
    float *table;
    cudaMalloc(&table, 1L << 30);  // BEFORE THE RESET
    cudaDeviceReset();  // RESETS
    cudaMalloc(&out, 64 * sizeof(float));
    add_scratch<<<1, 64>>>(out, table + (1L << 27), 1);
  }
  void run_later_case(const char *name, float *out);
  run_later_case(name, out);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

// Three more: context, wide and index. They stand here since dumps hold the numbers of the lines above.
#include <cuda.h>

#include <cassert>
#include <utility>

static void use_after_context(float *out) {
  CUcontext own;
  CUdeviceptr table;
  cuCtxCreate_v4(&own, nullptr, 0, 0);
  cuMemAlloc(&table, 1L << 30);  // IN ITS OWN CONTEXT
  cuCtxDestroy(own);  // DESTROYS
  add_scratch<<<1, 64>>>(out, (float *)table + (1L << 27), 1);
}

template <typename... Fillers>
__global__ void skip_last(float *out, Fillers..., long skip) {
  out[threadIdx.x * skip] = 1;
  __syncthreads();
}

// The two launches differ only in their last parameter.
template <int... fillers>
static void launch_wide(float *out, std::integer_sequence<int, fillers...>) {
  skip_last<decltype(fillers)...><<<1, 2>>>(out, fillers..., 1L << 32);  // WIDE
  skip_last<decltype(fillers)...><<<1, 2>>>(out, fillers..., 1);
}

// So many warps fail that the stop often finds one between two lanes' exits.
__global__ void gather_rows(float *out, int bad_row) {
  const int row = blockIdx.x == 3 ? bad_row : blockIdx.x;
  assert(row < 8);  // ASSERTS
  out[row] = 1;
}

void run_later_case(const char *name, float *out) {
  if (!strcmp(name, "context")) use_after_context(out);
  if (!strcmp(name, "wide")) launch_wide(out, std::make_integer_sequence<int, 70>());
  if (!strcmp(name, "index")) gather_rows<<<dim3(8, 63), 256>>>(out, 31337);
}
