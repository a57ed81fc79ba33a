// What every CUDA subject shares: its buffers and their digest, and a watchdog that ends a hang.
//
// A wait inside a library cannot be given a limit, and a watchdog on the GPU would be one more busy warp for
// the debugger to account for. So a host thread keeps the time, and then launches one block that traps, which
// ends every kernel of the context. No subject fills the GPU, so that block has room. Should it not start,
// an alarm ends the process.
#pragma once

#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <thread>
#include <vector>

enum { TICK_MICROSECONDS = 10000, SLOW_TICKS = 50, PATIENT_TICKS = 1500, ALARM_SECONDS = 3 };

static std::atomic<bool> is_launched;
static std::vector<std::pair<void *, size_t>> buffers;

static __global__ void give_up(bool is_time) {
  if (is_time) __trap();
}

// Ticks are counted, and no clock is read, so that the time for which a debugger holds the program is left out.
static void keep_watch(cudaStream_t stream) {
  for (int ticks = 0, waited = 0; ticks < PATIENT_TICKS; ticks++) {
    usleep(TICK_MICROSECONDS);
    if (is_launched && ++waited == SLOW_TICKS) fputs("subject: still running\n", stderr);
  }
  fputs("subject: gave up\n", stderr);
  alarm(ALARM_SECONDS);
  give_up<<<1, 1, 0, stream>>>(true);
}

static void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "subject: %s\n", cudaGetErrorName(error));
  exit(1);
}

// Loading a kernel can wait for those that run, so the watchdog's is loaded first.
static void start() {
  cudaStream_t stream;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  give_up<<<1, 1, 0, stream>>>(false);
  check(cudaDeviceSynchronize());
  std::thread(keep_watch, stream).detach();
}

// A huge one is only read from.
static size_t digest() {
  size_t sum = 0;
  for (const auto &[start, size] : buffers) {
    std::vector<char> bytes(size >> 26 ? 0 : size);
    cudaMemcpy(bytes.data(), start, bytes.size(), cudaMemcpyDeviceToHost);
    sum = sum * 31 + std::hash<std::string_view>()({bytes.data(), bytes.size()});
  }
  return sum;
}

static int finish() {
  check(cudaGetLastError());
  is_launched = true;
  check(cudaDeviceSynchronize());
  fprintf(stderr, "subject: finished with %zx\n", digest());
  return 0;
}

template <class T> T *zeros(size_t count) {
  T *cells;
  check(cudaMalloc(&cells, count * sizeof(T)));
  check(cudaMemset(cells, 0, count * sizeof(T)));
  buffers.emplace_back(cells, count * sizeof(T));
  return cells;
}

template <class T> void put(T *cell, T value) { check(cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice)); }

template <class T> T *upload(const std::vector<T> &values) {
  T *cells = zeros<T>(values.size());
  check(cudaMemcpy(cells, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return cells;
}

static std::vector<int> scattered(int count, int limit) {
  std::vector<int> values(count);
  for (int at = 0; at < count; at++) values[at] = at * 7919LL % limit;
  return values;
}
