// The ways in which programs launch kernels, one per run, chosen by argv[1]. Each prints its sum.
#include <cooperative_groups.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <thread>

__device__ __forceinline__ int triple(int x) {
  return 3 * x;  // INLINED
}

template <typename T>
__global__ void scale(int *out, T factor) {  // HEADING
  int value = triple(threadIdx.x) + triple(1);
  atomicAdd(out, value * factor);  // TEMPLATE
}

// It waits for `waker`, and gives up after some ten seconds.
__global__ void sleeper(volatile int *flags) {
  flags[2] = 1;
  for (long long start = clock64(); !flags[1] && clock64() - start < 20000000000LL;) continue;
}

__global__ void waker(volatile int *flags, int gift) {
  for (long long start = clock64(); !flags[2] && clock64() - start < 20000000000LL;) continue;
  flags[0] = gift;  // WAKE
  flags[1] = 1;
}

__global__ void __cluster_dims__(2) swap(int *out) {
  __shared__ int mine;
  auto cluster = cooperative_groups::this_cluster();
  mine = 10 * blockIdx.x;  // OWN
  cluster.sync();
  int theirs = *cluster.map_shared_rank(&mine, cluster.block_rank() ^ 1);
  cluster.sync();
  if (threadIdx.x == 0) atomicAdd(out, theirs);  // SWAPPED
}

__global__ void count(int *out) {
  __shared__ int steps;
  if (threadIdx.x == 0) steps = 0;  // COUNT
  __syncthreads();
  for (int round = 0; round < 4; round++) {
    if (threadIdx.x == 70 && round == 2) steps += 5;  // BUMP
    __syncthreads();  // ROUND
  }
  if (threadIdx.x == 0) *out = steps;  // COUNTED
}

static void launch_all(const char *how, int *out, const char *library) {
  cudaStream_t first, second;
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  if (!strcmp(how, "templates")) {
    scale<<<1, 2>>>(out, 1);  // LAUNCH
    scale<<<1, 2>>>(out, 2.0f);
    count<<<1, 96>>>(out + 3);
  } else if (!strcmp(how, "waves")) {
    for (int round = 1; round <= 3; round++) scale<<<2000, 256>>>(out, round);
  } else if (!strcmp(how, "streams")) {
    // Loading a kernel waits for those that run, so both are loaded first.
    cudaFuncAttributes unused;
    cudaFuncGetAttributes(&unused, waker);
    sleeper<<<1, 32, 0, first>>>(out);
    waker<<<2, 64, 0, second>>>(out, 42);
  } else if (!strcmp(how, "graph")) {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    scale<<<1, 2, 0, first>>>(out, 1);
    scale<<<1, 2, 0, first>>>(out, 2);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&ready, graph);
    for (int round = 0; round < 2; round++) cudaGraphLaunch(ready, first);
  } else if (!strcmp(how, "cluster")) {
    swap<<<4, 32>>>(out);
  } else if (!strcmp(how, "count")) {
    count<<<3, 96>>>(out);
  } else if (!strcmp(how, "refused")) {
    count<<<1, 4096>>>(out);  // REFUSED
    for (int round = 0; round < 3; round++) cudaFree(out + 1);
  } else if (!strcmp(how, "threads")) {
    for (int round = 1; round <= 20; round++) {
      std::thread forker([] { fork() ? (void)wait(nullptr) : _exit(0); });
      std::thread([=] { scale<<<1, 2>>>(out, round); }).join();
      forker.join();
    }
  } else if (!strcmp(how, "plugin")) {
    for (int round = 1; round <= 2; round++) {
      void *plugin = dlopen(library, RTLD_NOW);
      ((void (*)(int *, int))dlsym(plugin, "plugin_run"))(out, round);
      dlclose(plugin);
    }
  }
}

int main(int argc, char **argv) {
  int *out, sum = -1;
  cudaMalloc(&out, 16);
  cudaMemset(out, 0, 16);
  cudaDeviceSynchronize();
  launch_all(argv[1], out, argv[argc - 1]);
  cudaDeviceSynchronize();
  cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
  printf("sum %d\n", sum);
}
