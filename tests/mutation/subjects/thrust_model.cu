// A class whose method hands Thrust a lambda over its own members.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cassert>

#include "harness.cuh"

constexpr unsigned SAMPLES = ${samples}, LAG = ${lag};
constexpr int CLASSES = ${classes};

struct Model {
  const int *labels;
  const float *signal;
  float *losses;
  int classes;

  void evaluate() {
    const thrust::counting_iterator<unsigned> first(0);
    thrust::for_each(thrust::device, first, first + SAMPLES, [*this] __device__(unsigned sample) {  // @capture
      const int label = labels[sample];                     // @label
      assert(label < classes);                              // @check
      const unsigned earlier = sample < LAG ? 0 : sample - LAG;  // @guard
      const float before = signal[earlier];                 // @signal
      atomicAdd(&losses[label], before);                    // @loss
    });
  }
};

int main() {
  start();
  std::vector<int> host_labels = scattered(SAMPLES, CLASSES);
  Model model{upload(host_labels), zeros<float>(SAMPLES), zeros<float>(CLASSES), CLASSES};  // @labels
  model.evaluate();
  return finish();
}
