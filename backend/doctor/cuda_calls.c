#include "backend/doctor/cuda_calls.h"

#include <dlfcn.h>

static void *find(void *library, const char *symbol, const char **missing) {
  void *address = dlsym(library, symbol);
  if (!address && !*missing) *missing = symbol;
  return address;
}

bool cuda_load(Cuda *cuda, Error *error) {
  *cuda = (Cuda){.library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL)};
  if (!cuda->library) return FAIL(error, "%s", dlerror());
  const char *missing = NULL;
#define BIND_CALL(name, symbol, parameters) \
  cuda->name = (__typeof__(cuda->name))find(cuda->library, symbol, &missing);
  CUDA_CALLS(BIND_CALL)
#undef BIND_CALL
  return !missing || FAIL(error, "it lacks %s", missing);
}

const char *cuda_error_name(const Cuda *cuda, int result) {
  const char *name = NULL;
  return cuda->error_name(result, &name) == 0 && name ? name : "";
}
