// Looks keys up in a table of weights, inside one of five of Thrust's algorithms.
#include <thrust/count.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/sort.h>
#include <thrust/transform.h>
#include <thrust/transform_reduce.h>

#include "harness.cuh"

#define ALGORITHM ${algorithm}
constexpr int KEYS = ${keys}, WEIGHTS = ${weights};

struct Weigh {
  float gain;
  const float *weights;
  __device__ float operator()(int key) const {
    return gain * weights[key];  // @algorithm0
  }
};

struct Tally {
  float *weights;
  __device__ void operator()(int key) const {
    atomicAdd(&weights[key], 1.0f);  // @algorithm1
  }
};

struct Lighter {
  const float *weights;
  __device__ bool operator()(int left, int right) const {
    return weights[left] < weights[right];  // @algorithm2
  }
};

struct IsHeavy {
  const float *limit;
  struct {
    int size;
    const float *weights;
  } table;
  __device__ bool operator()(int key) const {
    const float least = *limit;
    return table.weights[key] > least;  // @algorithm3
  }
};

int main() {
  start();
  std::vector<int> host_keys = scattered(KEYS, WEIGHTS);
  std::vector<float> host_weights(WEIGHTS + 1, 0.5f);
  int *keys = upload(host_keys);          // @keys
  float *weights = upload(host_weights);  // @weights
#if ALGORITHM == 0
  thrust::transform(thrust::device, keys, keys + KEYS, zeros<float>(KEYS), Weigh{2, weights});
#elif ALGORITHM == 1
  thrust::for_each(thrust::device, keys, keys + KEYS, Tally{weights});
#elif ALGORITHM == 2
  thrust::sort(thrust::device, keys, keys + KEYS, Lighter{weights});
#elif ALGORITHM == 3
  printf("%ld\n", thrust::count_if(thrust::device, keys, keys + KEYS, IsHeavy{zeros<float>(1), {WEIGHTS, weights}}));
#else
  const auto weigh = [weights] __host__ __device__(int key) -> float {
    return weights[key];  // @algorithm4
  };
  printf("%g\n", thrust::transform_reduce(thrust::device, keys, keys + KEYS, weigh, 0.0f, cuda::std::plus<float>()));
#endif
  return finish();
}
