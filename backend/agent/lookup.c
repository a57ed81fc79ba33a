// Finds the functions that the recorder stands in front of, and those that it calls.
#include <dlfcn.h>
#include <string.h>

#include "backend/agent/agent.h"

// A sanitizer calls dlsym before the C library is ready, so this calls nothing else. Every x86-64 glibc has
// that version.
Lookup real_dlsym(void) {
  static _Atomic Lookup real;
  if (!real) real = (Lookup)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
  return real;
}

// A failure of the recorder's must not be what the program's next dlerror tells.
static void *quietly(void *found) {
  if (!found) dlerror();
  return found;
}

void *find_global_symbol(const char *name) { return quietly(real_dlsym()(RTLD_DEFAULT, name)); }

// The handle is kept, so that the library stays for as long as its functions may be called.
static void *symbol_of(const char *library, int flags, const char *name) {
  void *handle = dlopen(library, RTLD_LAZY | flags);
  return quietly(handle ? real_dlsym()(handle, name) : NULL);
}

void *find_symbol(const char *library, const char *name) {
  void *next = quietly(real_dlsym()(RTLD_NEXT, name));
  return next ? next : symbol_of(library, RTLD_NOLOAD, name);
}

void *find_callers_symbol(const void *caller, const char *name) {
  Dl_info place = {0};
  dladdr(caller, &place);
  return find_symbol(place.dli_fname, name);
}

void *load_symbol(const char *library, const char *name) { return symbol_of(library, 0, name); }

bool is_in_driver(const void *function) {
  Dl_info place;
  return dladdr(function, &place) && place.dli_fname && strstr(place.dli_fname, "libcuda.so");
}
