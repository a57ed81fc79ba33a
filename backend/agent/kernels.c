// A launch gives only pointers to its parameters, and the driver must be asked for their sizes. Doing that at
// every launch costs a PyTorch step 4%, so the answers are remembered.
//
// But a handle can be reused for another kernel, and to follow a pointer to a parameter that is not there
// would crash the program. So a memo holds only until the next unload or end of a context. In case the
// recorder has not seen that, the name is asked for at every launch, and must be the same too.
#include "backend/agent/kernels.h"

#include <stdatomic.h>
#include <string.h>

#include "backend/agent/checks.h"

typedef struct {
  DriverStatus (*name_of[HANDLE_KIND_COUNT])(const char **name, DriverHandle handle);
  DriverStatus (*parameter_of[HANDLE_KIND_COUNT])(DriverHandle handle, size_t number, size_t *offset,
                                                  size_t *size);
} Questions;

static Questions ask;
static _Atomic uint64_t era;

void forget_kernels(void) { era++; }

// A driver older than 12.4 lacks some.
static void find_questions(void) {
  static atomic_bool has_tried;
  if (has_tried) return;
  ask.name_of[HANDLE_OF_FUNCTION] = find_symbol(DRIVER, "cuFuncGetName");
  ask.name_of[HANDLE_OF_KERNEL] = find_symbol(DRIVER, "cuKernelGetName");
  ask.parameter_of[HANDLE_OF_FUNCTION] = find_symbol(DRIVER, "cuFuncGetParamInfo");
  ask.parameter_of[HANDLE_OF_KERNEL] = find_symbol(DRIVER, "cuKernelGetParamInfo");
  has_tried = true;
}

// A template's name has hundreds of bytes. As a sum, its words are mixed side by side and not one after
// another.
static uint64_t key_of_name(const char *name, size_t length) {
  uint64_t key = LOG_NAME, word = 0;
  size_t at = 0;
  for (; at + sizeof word <= length; at += sizeof word) {
    memcpy(&word, name + at, sizeof word);
    key += mix(mix(LOG_NAME, at), word);
  }
  for (word = 0; at < length; at++) word = word << 8 | (uint8_t)name[at];
  return mix(key, word);
}

static void find_name(DriverHandle handle, HandleKind likely, Kernel *kernel) {
  kernel->name = NULL;
  kernel->kind = likely;
  for (unsigned tries = 0; tries < HANDLE_KIND_COUNT && !kernel->name; tries++) {
    kernel->kind = (likely + tries) % HANDLE_KIND_COUNT;
    if (ask.name_of[kernel->kind] && ask.name_of[kernel->kind](&kernel->name, handle)) kernel->name = NULL;
  }
  const size_t length = kernel->name ? strlen(kernel->name) : 0;
  kernel->name_size = (uint32_t)length + 1;
  kernel->name_key = key_of_name(kernel->name, length);
}

// DRIVER_INVALID_VALUE past the last.
static DriverStatus ask_for_parameter(const KernelMemo *memo, size_t number, ParameterPlace *place) {
  if (!ask.parameter_of[memo->kind]) return DRIVER_NOT_STARTED;
  size_t offset = 0, size = 0;
  const DriverStatus status = ask.parameter_of[memo->kind](memo->handle, number, &offset, &size);
  // All of a kernel's parameters together take at most 32 KB.
  *place = (ParameterPlace){.offset = (uint16_t)offset, .size = (uint16_t)size};
  return status;
}

static bool find_parameter(const KernelMemo *memo, size_t number, ParameterPlace *place) {
  if (number >= memo->count)
    return memo->count == REMEMBERED_PARAMETERS && ask_for_parameter(memo, number, place) == DRIVER_FINE;
  *place = memo->places[number];
  return true;
}

// Returns false if the driver has failed for some reason that may pass.
static bool learn_parameters(KernelMemo *memo) {
  for (; memo->count < REMEMBERED_PARAMETERS; memo->count++) {
    const DriverStatus status = ask_for_parameter(memo, memo->count, &memo->places[memo->count]);
    if (status != DRIVER_FINE) return status == DRIVER_INVALID_VALUE;
  }
  return true;
}

static void copy_memo(Recorder *recorder, KernelMemo *to, const KernelMemo *from) {
  pthread_mutex_lock(&recorder->lock);
  const size_t count = from->count < REMEMBERED_PARAMETERS ? from->count : REMEMBERED_PARAMETERS;
  memcpy(to, from, offsetof(KernelMemo, places) + count * sizeof *from->places);
  pthread_mutex_unlock(&recorder->lock);
}

// Names the kernel, and gives the memo that holds for it.
static void recall_kernel(Recorder *recorder, DriverHandle handle, Kernel *kernel, KernelMemo *memo) {
  KernelMemo *slot = &recorder->kernels[mix(0, handle) % KERNEL_SLOTS];
  copy_memo(recorder, memo, slot);
  find_name(handle, memo->handle == handle ? memo->kind : HANDLE_OF_FUNCTION, kernel);
  const uint64_t key = mix(kernel->name_key, era);
  if (memo->handle == handle && memo->key == key) return;

  *memo = (KernelMemo){.handle = handle, .key = key, .kind = kernel->kind};
  if (kernel->name && learn_parameters(memo)) copy_memo(recorder, slot, memo);
}

static void keep_parameter(Kernel *kernel, size_t offset, const void *bytes, size_t size) {
  if (offset < kernel->parameter_size || offset >= kernel->parameter_room) return;
  if (size > kernel->parameter_room - offset) size = kernel->parameter_room - offset;
  if (offset > kernel->parameter_size)
    memset(kernel->parameters + kernel->parameter_size, 0, offset - kernel->parameter_size);
  memcpy(kernel->parameters + offset, bytes, size);
  kernel->parameter_size = (uint32_t)(offset + size);
}

static void gather_parameters(const KernelLaunch *launch, const KernelMemo *memo, Kernel *kernel) {
  ParameterPlace place;
  for (size_t number = 0; kernel->parameter_size < kernel->parameter_room; number++) {
    if (!find_parameter(memo, number, &place) || !launch->parameters[number]) break;
    keep_parameter(kernel, (size_t)place.offset - memo->places[0].offset, launch->parameters[number],
                   place.size);
  }
}

// The options are pairs of a key and a value.
static void copy_parameter_block(const KernelLaunch *launch, const KernelMemo *memo, Kernel *kernel) {
  enum { KEY_OF_BLOCK = 1, KEY_OF_SIZE = 2 };
  const uint8_t *block = NULL;
  const size_t *size = NULL;
  for (void *const *option = launch->options; option && *option; option += 2) {
    if ((uintptr_t)*option == KEY_OF_BLOCK) block = option[1];
    if ((uintptr_t)*option == KEY_OF_SIZE) size = option[1];
  }
  if (!block || !size || !*size) return;
  const size_t start = memo->count && memo->places[0].offset < *size ? memo->places[0].offset : 0;
  keep_parameter(kernel, 0, block + start, *size - start);
}

void describe_kernel(Recorder *recorder, const KernelLaunch *launch, Kernel *kernel) {
  find_questions();
  KernelMemo memo;
  recall_kernel(recorder, launch->function, kernel, &memo);
  kernel->parameter_room = checks_want_bounds() ? CHECKED_PARAMETER_BYTES : RING_PARAMETER_BYTES;
  kernel->parameter_size = 0;
  if (launch->parameters)
    gather_parameters(launch, &memo, kernel);
  else
    copy_parameter_block(launch, &memo, kernel);
}
