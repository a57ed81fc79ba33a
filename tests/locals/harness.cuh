// What the two sets of kernels share: seeded buffers, and the sizes of their data.
#pragma once

#include <cfloat>
#include <cstdio>
#include <vector>

constexpr int SIZE = 1 << 16;

inline unsigned next_random() {
  static unsigned state = 12345;
  return (state = state * 1664525 + 1013904223) >> 8;
}

template <class T, class Make> T *filled(Make make) {
  std::vector<T> host(SIZE);
  for (int at = 0; at < SIZE; at++) host[at] = make(at);
  T *cells;
  cudaMalloc(&cells, SIZE * sizeof(T));
  cudaMemcpy(cells, host.data(), SIZE * sizeof(T), cudaMemcpyHostToDevice);
  return cells;
}

inline float *reals() { return filled<float>([](int) { return 0.25f + next_random() % 1000 / 500.0f; }); }
inline int *below(int limit) { return filled<int>([=](int) { return int(next_random() % limit); }); }
inline int *steps_of(int step) { return filled<int>([=](int at) { return at * step; }); }
inline int finish() { return puts(cudaGetErrorName(cudaDeviceSynchronize())) < 0; }
