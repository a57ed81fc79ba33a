// Asks the driver what a launch is of, and puts it in the ring.
//
// A handle can be reused for another kernel once its module has been unloaded, and a pointer to a parameter
// that is not there would crash the program. So the name and the sizes are asked for at every launch. All
// that is remembered of a handle is what saves a question that would fail.
#include "backend/agent/launches.h"

#include <stdatomic.h>
#include <string.h>

#include "backend/agent/checks.h"

typedef struct {
  DriverStatus (*name_of[HANDLE_KIND_COUNT])(const char **name, DriverHandle handle);
  DriverStatus (*parameter_of[HANDLE_KIND_COUNT])(DriverHandle handle, size_t number, size_t *offset,
                                                  size_t *size);
  DriverStatus (*capture_state)(DriverHandle stream, int *state);
} Questions;

static Questions ask;

// A driver older than 12.4 lacks some.
static void find_questions(void) {
  static const char driver[] = "libcuda.so.1";
  static atomic_bool has_tried;
  if (has_tried) return;
  ask.name_of[HANDLE_OF_FUNCTION] = find_symbol(driver, "cuFuncGetName");
  ask.name_of[HANDLE_OF_KERNEL] = find_symbol(driver, "cuKernelGetName");
  ask.parameter_of[HANDLE_OF_FUNCTION] = find_symbol(driver, "cuFuncGetParamInfo");
  ask.parameter_of[HANDLE_OF_KERNEL] = find_symbol(driver, "cuKernelGetParamInfo");
  ask.capture_state = find_symbol(driver, "cuStreamIsCapturing");
  has_tried = true;
}

// It fits a word, so that it needs no lock.
typedef union {
  struct {
    uint64_t tag : 24;       // of the handle
    uint64_t name_tag : 22;  // which says whether the count still holds
    uint64_t kind : 1;
    uint64_t is_whole : 1;  // the count goes as far as checks need
    uint64_t parameter_count : 16;
  };
  uint64_t word;
} KernelMemo;

enum { TAG_MASK = (1 << 24) - 1, NAME_TAG_MASK = (1 << 22) - 1, MOST_PARAMETERS = UINT16_MAX };

static void find_name(DriverHandle handle, HandleKind likely, Kernel *kernel) {
  kernel->name = NULL;
  kernel->kind = likely;
  for (unsigned tries = 0; tries < HANDLE_KIND_COUNT && !kernel->name; tries++) {
    kernel->kind = (likely + tries) % HANDLE_KIND_COUNT;
    if (ask.name_of[kernel->kind] && ask.name_of[kernel->kind](&kernel->name, handle)) kernel->name = NULL;
  }
  const size_t length = kernel->name ? strlen(kernel->name) : 0;
  kernel->name_size = (uint32_t)length + 1;
  kernel->name_key = LOG_NAME;
  size_t at = 0;
  for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
    memcpy(&word, kernel->name + at, sizeof word);
    kernel->name_key = mix(kernel->name_key, word);
  }
  for (; at < length; at++) kernel->name_key = mix(kernel->name_key, (uint8_t)kernel->name[at]);
}

static void keep_parameter(Kernel *kernel, size_t offset, const void *bytes, size_t size) {
  if (offset < kernel->parameter_size || offset >= kernel->parameter_room) return;
  if (size > kernel->parameter_room - offset) size = kernel->parameter_room - offset;
  if (offset > kernel->parameter_size)
    memset(kernel->parameters + kernel->parameter_size, 0, offset - kernel->parameter_size);
  memcpy(kernel->parameters + offset, bytes, size);
  kernel->parameter_size = (uint32_t)(offset + size);
}

static bool find_parameter(const KernelLaunch *launch, const Kernel *kernel, size_t number, size_t *offset,
                           size_t *size) {
  return kernel->name && ask.parameter_of[kernel->kind] &&
         !ask.parameter_of[kernel->kind](launch->function, number, offset, size);
}

// Returns how many it has come to.
static uint16_t gather_parameters(const KernelLaunch *launch, size_t most, Kernel *kernel) {
  uint16_t count = 0;
  size_t start = 0;
  for (size_t offset, size; count < most && kernel->parameter_size < kernel->parameter_room; count++) {
    if (!find_parameter(launch, kernel, count, &offset, &size) || !launch->parameters[count]) break;
    if (!count) start = offset;
    keep_parameter(kernel, offset - start, launch->parameters[count], size);
  }
  return count;
}

// The options are pairs of a key and a value.
static void copy_parameter_block(const KernelLaunch *launch, Kernel *kernel) {
  enum { KEY_OF_BLOCK = 1, KEY_OF_SIZE = 2 };
  const uint8_t *block = NULL;
  const size_t *size = NULL;
  for (void *const *option = launch->options; option && *option; option += 2) {
    if ((uintptr_t)*option == KEY_OF_BLOCK) block = option[1];
    if ((uintptr_t)*option == KEY_OF_SIZE) size = option[1];
  }
  if (!block || !size || !*size) return;
  size_t start, first_size;
  if (!find_parameter(launch, kernel, 0, &start, &first_size) || start >= *size) start = 0;
  keep_parameter(kernel, 0, block + start, *size - start);
}

static void describe_kernel(Recorder *recorder, const KernelLaunch *launch, Kernel *kernel) {
  const uint64_t key = mix(0, launch->function);
  _Atomic uint64_t *slot = &recorder->kernels[key % KERNEL_SLOTS];
  const KernelMemo before = {.word = atomic_load_explicit(slot, memory_order_relaxed)};
  KernelMemo now = {.tag = key / KERNEL_SLOTS & TAG_MASK};
  find_name(launch->function, before.tag == now.tag ? before.kind : HANDLE_OF_FUNCTION, kernel);
  now.name_tag = kernel->name_key & NAME_TAG_MASK;
  now.kind = kernel->kind == HANDLE_OF_KERNEL;

  const bool wants_all = checks_want_bounds();
  const bool is_known = before.is_whole == wants_all && before.tag == now.tag &&
                        before.name_tag == now.name_tag && before.parameter_count;
  now.is_whole = wants_all;
  kernel->parameter_room = wants_all ? CHECKED_PARAMETER_BYTES : RING_PARAMETER_BYTES;
  kernel->parameter_size = 0;
  if (!launch->parameters)
    copy_parameter_block(launch, kernel);
  else
    now.parameter_count =
        gather_parameters(launch, is_known ? before.parameter_count : MOST_PARAMETERS, kernel);
  if (now.word != before.word) atomic_store_explicit(slot, now.word, memory_order_relaxed);
}

static bool is_being_captured(DriverHandle stream) {
  enum { LEGACY_STREAM = 1, CAPTURING = 1 };
  int state = 0;
  return stream > LEGACY_STREAM && ask.capture_state && !ask.capture_state(stream, &state) &&
         state == CAPTURING;
}

static RingLaunch *next_record(Ring *ring, LaunchKind kind) {
  RingLaunch *record = kind == LAUNCH_CAPTURED ? &ring->captures[ring->header.capture_count++ % RING_CAPTURES]
                                               : &ring->launches[ring->header.launch_count++ % RING_LAUNCHES];
  withdraw_event(&record->event);
  memset(record, 0, offsetof(RingLaunch, parameters));
  record->kind = kind;
  return record;
}

void note_launch(const KernelLaunch *launch) {
  Recorder *recorder = launch->function ? recorder_enter() : NULL;
  if (!recorder) return;
  find_questions();
  Kernel kernel;
  recorder->ring.header.questions++;
  describe_kernel(recorder, launch, &kernel);
  const bool is_captured = launch->is_node || is_being_captured(launch->stream);
  recorder->ring.header.questions--;

  const RingEvent event = recorder_begin_event(recorder);
  RingLaunch *record = next_record(&recorder->ring, is_captured ? LAUNCH_CAPTURED : LAUNCH_OF_KERNEL);
  memcpy(record->grid, launch->shape.grid, sizeof record->grid);
  memcpy(record->block, launch->shape.block, sizeof record->block);
  record->shared_size = launch->shape.shared_size;
  record->stream = launch->stream;
  if (kernel.name)
    record->name = log_copy(recorder, kernel.name_key, (LogHeader){LOG_NAME, kernel.name_size}, kernel.name);
  record->parameter_size =
      kernel.parameter_size < RING_PARAMETER_BYTES ? kernel.parameter_size : RING_PARAMETER_BYTES;
  memcpy(record->parameters, kernel.parameters, record->parameter_size);
  publish_event(&record->event, event);
  recorder_end_event(recorder);
  check_launch(recorder, &(CheckedLaunch){.launch = launch, .kernel = &kernel, .is_captured = is_captured});
  recorder_leave();
}

void note_graph_launch(DriverHandle stream) {
  Recorder *recorder = recorder_enter();
  if (!recorder) return;
  const RingEvent event = recorder_begin_event(recorder);
  RingLaunch *record = next_record(&recorder->ring, LAUNCH_OF_GRAPH);
  record->stream = stream;
  publish_event(&record->event, event);
  recorder_end_event(recorder);
  check_launch(recorder, &(CheckedLaunch){.launch = NULL});
  recorder_leave();
}
