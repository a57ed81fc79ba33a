// A program that starts CUDA as the runtime does, late and through dlopen, and waits for its kernel. After
// the library, a word says what else it does.
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void *cuda;
static const char *mode = "";
static atomic_bool is_over;

static const char *in_folder(const char *name) {
  static char path[4096];
  snprintf(path, sizeof path, "%s/%s", getenv("STANDIN_FOLDER"), name);
  return path;
}

static int call(const char *name) {
  return ((int (*)(unsigned))dlsym(cuda, name))(0);  // CALL
}

__attribute__((noinline)) int tally(int round) {
  return round + 1;  // TALLY
}

static void *visit(void *unused) {
  if (fork() == 0) _exit(tally(-1));
  wait(NULL);
  return unused;
}

static void *churn(void *unused) {
  for (pthread_t thread; !is_over && pthread_create(&thread, NULL, visit, NULL) == 0;)
    pthread_join(thread, NULL);
  return unused;
}

static int run_kernel(void) {
  const int error = call("cuInit") ?: call("cuCtxSynchronize"), status = error != 0;  // LAUNCH
  if (!strcmp(mode, "tells")) printf("error %d\n", error);
  is_over = true;
  if (!strcmp(mode, "resets")) call("cuDevicePrimaryCtxReset");
  int rounds = 0;
  while (rounds < 5) rounds = tally(rounds);
  puts(status ? "kernel failed" : "kernel done");
  return status;
}

static void *finish(void *unused) { exit(run_kernel()); }

static void await_start(void) {
  for (int waited = 0; access(in_folder("start"), F_OK) != 0 && waited < 60000; waited++) usleep(1000);
}

static void *leave(void *unused) {
  await_start();
  fputs("leaving\n", stderr);
  exit(0);
}

int main(int count, char **arguments) {
  FILE *file = fopen(in_folder("pid"), "w");
  if (!file || count < 2) abort();
  if (count > 2) mode = arguments[2];
  fprintf(file, "%d", getpid());
  fclose(file);
  if (!strcmp(mode, "late")) await_start();
  if (!(cuda = dlopen(arguments[1], RTLD_NOW))) abort();
  pthread_t thread;
  if (!strcmp(mode, "churn")) pthread_create(&thread, NULL, churn, NULL);
  if (!strcmp(mode, "leaves")) pthread_create(&thread, NULL, leave, NULL);
  if (!strcmp(mode, "orphan") && pthread_create(&thread, NULL, finish, NULL) == 0) pthread_exit(NULL);
  if (!strcmp(mode, "launcher") && call("cuInit") == 0) {
    if (fork() == 0) execl(arguments[0], arguments[0], arguments[1], NULL);
    return wait(NULL) < 0;
  }
  if (!strcmp(mode, "errors")) {
    call("cuInit");
    call("cuFailToLaunch");  // FAILS
    for (int round = 0; round < 3; round++) call("cuFailToFree");
  }
  if (!strcmp(mode, "follows") && count > 3 && call("cuInit") == 0) {
    char *pointer = (char *)strtoul(arguments[3], NULL, 0);  // NOLINT(*-int-to-ptr)
    if (!strcmp(arguments[3], "reserved"))
      pointer = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return *(volatile char *)pointer;  // FOLLOWS
  }
  if (!strcmp(mode, "rests") && call("cuInit") == 0) await_start();
  return run_kernel();
}
