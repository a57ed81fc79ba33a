// Puts the recorder between the program and the driver, on each of the three ways that lead there.
//
// A program that links libcuda finds the recorder's functions first, by their names. The runtime, static or
// not, and most libraries take cuGetProcAddress from dlsym and all else from that. So the recorder has its
// own of both, which hand out a stand-in for each call that it wants to see.
#include <dlfcn.h>
#include <string.h>

#include "backend/agent/driver_calls.h"

// clang-format off
typedef enum {
#define NAME_CALL(symbol, ...) CALL_##symbol,
  DRIVER_CALLS(NAME_CALL)
#undef NAME_CALL
  CALL_COUNT
} CallId;
// clang-format on

// Behind each exported function, and behind each stand-in. They differ if another library stands in between.
static _Atomic AnyFunction linked[CALL_COUNT], looked_up[CALL_COUNT];

static AnyFunction find_linked(CallId call, const char *symbol) {
  if (!linked[call]) linked[call] = (AnyFunction)find_symbol(DRIVER, symbol);
  return linked[call];
}

HANDLE(first_lookup);
HANDLE(lookup);

#define DEFINE_CALL(symbol, name, version, stream, kind)                                  \
  EXPORT DriverStatus symbol(PARAMETERS_##kind);                                          \
  DriverStatus symbol(PARAMETERS_##kind) {                                                \
    const RealCall real = {find_linked(CALL_##symbol, #symbol), stream};                  \
    return real.function ? handle_##kind(real, ARGUMENTS_##kind) : DRIVER_NOT_STARTED;    \
  }                                                                                       \
  static DriverStatus stand_in_for_##symbol(PARAMETERS_##kind) {                          \
    return handle_##kind((RealCall){looked_up[CALL_##symbol], stream}, ARGUMENTS_##kind); \
  }
DRIVER_CALLS(DEFINE_CALL)

typedef struct {
  const char *symbol, *name;
  int version;
  DefaultStream stream;
  AnyFunction stand_in;
} Hook;

#define LIST_CALL(symbol, name, version, stream, kind) \
  {#symbol, #name, version, stream, (AnyFunction)stand_in_for_##symbol},
static const Hook hooks[CALL_COUNT] = {DRIVER_CALLS(LIST_CALL)};

// What another library has put in the driver's place is left alone: it leads to the driver by one of these
// ways in its turn.
static void *stand_in_for(CallId call, void *real) {
  if (!real || !is_in_driver(real)) return real;
  looked_up[call] = (AnyFunction)real;
  return (void *)hooks[call].stand_in;
}

// One name means different parameters in different versions, and a later driver may add more. So a function
// is only taken for one of the table's if the driver gives the same for that one's own version. The
// version that was asked for proves nothing: the runtime asks for each call as of when it first appeared.
static void replace_found(RealCall lookup, const char *name, void **found) {
  for (CallId call = 0; call < CALL_COUNT; call++) {
    const Hook *hook = &hooks[call];
    if (strcmp(hook->name, name) != 0) continue;
    void *known = NULL;
    // The first version ignores the last argument.
    const DriverStatus status = ((DriverStatus(*)(PARAMETERS_lookup))lookup.function)(
        name, &known, hook->version, hook->stream, NULL);
    if (status != DRIVER_FINE || known != *found) continue;
    *found = stand_in_for(call, known);
    return;
  }
}

HANDLE(first_lookup) {
  const DriverStatus status = REAL(first_lookup);
  if (status == DRIVER_FINE && name && found) replace_found(real, name, found);
  return status;
}

HANDLE(lookup) {
  const DriverStatus status = REAL(lookup);
  if (status == DRIVER_FINE && name && found) replace_found(real, name, found);
  return status;
}

// CALL_COUNT for none. A sanitizer's lookups come before strcmp works, and none of them starts so.
static CallId call_named(const char *symbol) {
  if (symbol[0] != 'c' || symbol[1] != 'u' || symbol[2] < 'A' || symbol[2] > 'Z') return CALL_COUNT;
  CallId call = 0;
  while (call < CALL_COUNT && strcmp(hooks[call].symbol, symbol) != 0) call++;
  return call;
}

// RTLD_NEXT and RTLD_DEFAULT are relative to the caller, whom the real dlsym knows by its return address. So
// all that is not the recorder's business is passed on in a tail call, and this must be built with -O2.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORT void *dlsym(void *library, const char *name) {
  const CallId call = call_named(name);
  if (call == CALL_COUNT) return real_dlsym()(library, name);
  if (library != RTLD_NEXT && library != RTLD_DEFAULT) return stand_in_for(call, real_dlsym()(library, name));
  if (find_linked(call, name)) return real_dlsym()(library, name);

  // With no driver loaded, the recorder's own function must not pass for one.
  void *found = real_dlsym()(RTLD_NEXT, name);
  __asm__ volatile("" : "+r"(found));
  return found;
}
