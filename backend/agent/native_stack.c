// Takes a thread's return addresses in a fraction of the time that unwinding needs.
//
// An unwind costs about as much as a launch. But a program launches from a few places, again and again, and a
// return address that lies at the same spot of the stack as before has its caller's at the same distance. So
// each unwind leaves those distances in a memo, and the next walk only follows them. Any address that the
// memo does not know at its spot calls for a real unwind.
#include <stdatomic.h>
#include <unwind.h>

#include "backend/agent/agent.h"

// An entry of the memo has the distance in words in its low bits, and a part of its key in the rest.
enum { DISTANCE_BITS = 20, DISTANCE_MASK = (1 << DISTANCE_BITS) - 1, LAST_FRAME = DISTANCE_MASK, WAYS = 2 };

typedef struct {
  __typeof__(_Unwind_Backtrace) *backtrace;
  __typeof__(_Unwind_GetIP) *return_address;
  __typeof__(_Unwind_GetCFA) *stack_pointer;
} Unwinder;

static Unwinder unwinder;

static bool load_unwinder(void) {
  static const char library[] = "libgcc_s.so.1";
  static atomic_bool has_tried;
  if (!has_tried) {
    unwinder.return_address = load_symbol(library, "_Unwind_GetIP");
    unwinder.stack_pointer = load_symbol(library, "_Unwind_GetCFA");
    unwinder.backtrace = load_symbol(library, "_Unwind_Backtrace");
    has_tried = true;
  }
  return unwinder.backtrace && unwinder.return_address && unwinder.stack_pointer;
}

static uint64_t key_of(const uint64_t *spot) { return mix(mix(0, (uintptr_t)spot), *spot); }

static _Atomic uint64_t *ways_of(Recorder *recorder, uint64_t key) {
  return &recorder->frame_memo[key % (FRAME_MEMO_SIZE / WAYS) * WAYS];
}

// 0 if it is not known.
static uint64_t recall_distance(Recorder *recorder, const uint64_t *spot) {
  const uint64_t key = key_of(spot);
  const _Atomic uint64_t *ways = ways_of(recorder, key);
  for (size_t way = 0; way < WAYS; way++) {
    const uint64_t entry = atomic_load_explicit(&ways[way], memory_order_relaxed);
    if (entry >> DISTANCE_BITS == key >> DISTANCE_BITS) return entry & DISTANCE_MASK;
  }
  return 0;
}

static void remember_distance(Recorder *recorder, const uint64_t *spot, uint64_t distance) {
  if (recall_distance(recorder, spot) == distance) return;
  const uint64_t key = key_of(spot);
  _Atomic uint64_t *ways = ways_of(recorder, key);
  ways[1] = ways[0];
  ways[0] = key >> DISTANCE_BITS << DISTANCE_BITS | distance;
}

static bool follow_memo(Recorder *recorder, const uint64_t *spot, NativeCalls *stack) {
  while (stack->count < RING_FRAMES) {
    const uint64_t distance = recall_distance(recorder, spot);
    if (!distance) return false;
    stack->returns[stack->count++] = *spot;
    if (distance == LAST_FRAME) break;
    spot += distance;
  }
  return true;
}

typedef struct {
  Recorder *recorder;
  NativeCalls *stack;
  const uint64_t *first;  // where the innermost return address that is wanted lies
  const uint64_t *last;   // where the one before this lies, or NULL if it is not simply on the stack
} Unwind;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
  Unwind *unwind = argument;
  const uint64_t address = unwinder.return_address(context);
  const uint64_t *spot = (const uint64_t *)unwinder.stack_pointer(context) - 1;  // NOLINT(*-int-to-ptr)
  if (!unwind->stack->count && spot != unwind->first) return _URC_NO_REASON;
  if (!address) return _URC_END_OF_STACK;

  // A frame that a signal has interrupted has made no call, and may be on another stack.
  const bool follows = unwind->last && spot > unwind->last && spot - unwind->last < LAST_FRAME;
  const bool is_plain = (follows || !unwind->stack->count) && *spot == address;
  if (follows && is_plain) remember_distance(unwind->recorder, unwind->last, (uint64_t)(spot - unwind->last));
  unwind->last = is_plain ? spot : NULL;
  if (unwind->stack->count < RING_FRAMES) {
    unwind->stack->returns[unwind->stack->count++] = address;
    return _URC_NO_REASON;
  }
  unwind->last = NULL;
  return _URC_END_OF_STACK;
}

__attribute__((noinline)) void native_walk(Recorder *recorder, NativeCalls *stack) {
  const uint64_t *first = (const uint64_t *)__builtin_frame_address(0) + 1;
  stack->count = 0;
  if (!follow_memo(recorder, first, stack)) {
    Unwind unwind = {.recorder = recorder, .stack = stack, .first = first};
    stack->count = 0;
    if (load_unwinder()) unwinder.backtrace(add_frame, &unwind);
    if (unwind.last) remember_distance(recorder, unwind.last, LAST_FRAME);
  }
  stack->key = LOG_NATIVE_STACK;
  for (size_t at = 0; at < stack->count; at++) stack->key = mix(stack->key, stack->returns[at]);
}
