// A program that starts CUDA as the runtime does, late and through dlopen, and waits for its kernel.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments) {
  char path[4096];
  snprintf(path, sizeof path, "%s/pid", getenv("STANDIN_FOLDER"));
  FILE *file = fopen(path, "w");
  void *cuda = count > 1 ? dlopen(arguments[1], RTLD_NOW) : NULL;
  if (!file || !cuda) abort();
  fprintf(file, "%d", getpid());
  fclose(file);
  const int status =
      ((int (*)(unsigned))dlsym(cuda, "cuInit"))(0) || ((int (*)(void))dlsym(cuda, "cuCtxSynchronize"))();
  puts("kernel done");
  return status;
}
