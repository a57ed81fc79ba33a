// A program for the recorder to watch. It links the stand-in driver, and does what the dump `fault_address`
// shows, with the additions that its argument names.
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/standin/board.h"

typedef int Launch(const StandinKernel *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned, uintptr_t, void **, void **);
typedef int LookUp(const char *, void **, int, uint64_t, int *);
Launch cuLaunchKernel;
int cuInit(unsigned), cuCtxSynchronize(void), cuMemAlloc_v2(uint64_t *, size_t), cuMemFree_v2(uint64_t);
int cuGraphLaunch(void *, void *), cuModuleUnload(void *), cuDevicePrimaryCtxReset(int);

static const uint64_t OUT = 0x7f1ac1e00000, BAD = 0x7b1ac1e00000;
static const StandinKernel wild_store = {"_Z10wild_storePi", 1, {8}}, other = {"_Z5otherPii", 2, {8, 4}};
static const char *mode;

static bool is(const char *name) { return !strcmp(mode, name); }

__attribute__((noinline)) static int start(Launch *launch, const StandinKernel *kernel, uint64_t pointer,
                                           uintptr_t stream) {
  return launch(kernel, 2, 1, 1, 64, 1, 1, 0, stream, (void *[]){&pointer, &stream}, NULL);  // STARTS
}

#define START(launch, stream) launch(&wild_store, 2, 1, 1, 64, 1, 1, 0, stream, (void *[]){&out}, NULL)

static Launch *look_up_launch(int version, uint64_t flags) {
  LookUp *look_up = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
  void *found;
  look_up("cuGetProcAddress", (void **)&look_up, 13000, 0, NULL);
  look_up("cuLaunchKernel", &found, version, flags, NULL);
  return found;
}

static void *launch_many(void *count) {
  for (long left = (long)count; left--;) start(cuLaunchKernel, &other, OUT, 0);
  return NULL;
}

static void launch_in_handler(int signal) { start(cuLaunchKernel, &other, OUT, 0); }

// Each child is made while other threads are recording, and records too.
static void launch_from_everywhere(void) {
  signal(SIGPROF, launch_in_handler);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  pthread_t threads[3];
  for (size_t at = 0; at < 3; at++) pthread_create(&threads[at], NULL, launch_many, (void *)100000);
  for (int round = 0, status; round < 20; round++) {
    if (fork() == 0) _exit(launch_many((void *)10) != NULL);
    if (wait(&status) < 0 || status) abort();
  }
  for (size_t at = 0; at < 3; at++) pthread_join(threads[at], NULL);
  signal(SIGPROF, SIG_IGN);
}

// One handle stands for a kernel of two parameters, and then for one whose single pointer ends its page.
static void reuse_handle(const char *ending, const char *second_name) {
  const size_t page = (size_t)getpagesize();
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + page, page, PROT_NONE);
  void **last = (void **)(pages + page) - 1;
  *last = (void *)&OUT;
  static StandinKernel kernel;
  cuModuleUnload(NULL);
  kernel = (StandinKernel){"reused", 2, {8, 4}};
  start(cuLaunchKernel, &kernel, OUT, 0);
  if (ending) ((int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), ending))(0);
  kernel = (StandinKernel){second_name, 1, {8}};
  cuLaunchKernel(&kernel, 1, 1, 1, 1, 1, 1, 0, 0, last, NULL);
}

static void overwrite_ring(unsigned seed) {
  enum { HEADER_WORDS = 11, LAUNCH_WORDS = 2000 };
  uint64_t **ring = dlsym(RTLD_DEFAULT, "gputui_ring");
  for (size_t at = 2; at < HEADER_WORDS + LAUNCH_WORDS; at++)
    if (rand_r(&seed) % 3 == 0)
      (*ring)[at] = (uint64_t)rand_r(&seed) << rand_r(&seed) % 34 >> rand_r(&seed) % 32;
}

int main(int count, char **arguments) {
  mode = count > 1 ? arguments[1] : "";
  cuInit(0);
  uint64_t out = OUT, bad = BAD;
  cuMemAlloc_v2(&out, 256);  // MAKES
  if (is("wild")) cuMemFree_v2((cuMemAlloc_v2(&bad, 4096), bad));
  if (is("reset")) cuMemAlloc_v2(&bad, 4096);
  if (is("reset")) cuDevicePrimaryCtxReset(0);  // RESETS
  if (is("everywhere")) launch_from_everywhere();
  if (is("reused")) {
    reuse_handle(NULL, "renamed");
    reuse_handle("cuModuleUnload", "reused");
    reuse_handle("cuDevicePrimaryCtxReset", "reused");
  }
  if (is("twice")) START(cuLaunchKernel, 0);  // FIRST
  // It has the kernel's name and sizes, and another parameter.
  start(cuLaunchKernel, &wild_store, OUT + 4, 0);  // DECOY

  Launch *launch = cuLaunchKernel;
  if (is("dlsym")) launch = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuLaunchKernel");
  if (is("runtime") || is("per-thread") || is("future"))
    launch = look_up_launch(is("future") ? 99000 : 13000, is("per-thread") ? 2 : 0);
  if (is("oldest")) launch = look_up_launch(4000, 0);
  errno = EDOM;
  if (START(launch, is("graph") ? STANDIN_CAPTURED_STREAM : 0) || errno != EDOM) abort();  // LAUNCHES
  if (is("graph")) cuGraphLaunch(NULL, NULL);                                              // REPLAYS
  if (is("flood")) launch_many((void *)5000);
  start(cuLaunchKernel, &other, OUT, 0);  // GOES ON
  if (is("overwritten")) overwrite_ring((unsigned)strtoul(arguments[2], NULL, 0));
  return cuCtxSynchronize() != 0;
}
