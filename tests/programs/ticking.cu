// A worker that gets SIGUSR1 every argv[2] microseconds, and starts CUDA only once the file argv[1] exists. With a
// third argument it starts CUDA at once, and only its kernel waits. It prints "idle", and at its end "cudaSuccess".
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

__global__ void query(int *out) {
  out[threadIdx.x] = 5;  // ANSWER
}

int main(int count, char **arguments) {
  alarm(25);
  signal(SIGUSR1, [](int) {});
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL, event.sigev_signo = SIGUSR1;
  timer_t timer;
  const timespec period = {0, 1000 * atol(arguments[2])};
  const itimerspec often = {period, period};
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &often, nullptr);
  int *out = nullptr;
  if (count > 3) cudaMalloc(&out, 128);
  puts("idle"), fflush(stdout);
  while (access(arguments[1], F_OK)) usleep(5000);
  if (!out) cudaMalloc(&out, 128);
  query<<<1, 32>>>(out);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
