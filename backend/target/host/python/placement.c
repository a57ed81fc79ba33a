// From 3.10 on, the interpreter's records lead to addresses on the C stack. The native frame that holds such
// an address is the one that runs those Python frames. That needs no symbols, which matters because a
// stripped interpreter has none for the parts of its loop that the compiler has moved away. It also says
// whose they are, where ids mislead: a container renumbers threads, a new thread takes over a dead one's
// pthread, and before 3.12 any thread may run a sub-interpreter with the state that was made for another.
//
// Without such addresses, a thread is known by its pthread, and activations are paired with the native frames
// of the loop by counting both.
#include "backend/target/host/python/placement.h"

// Where the native frame that holds the address is, searching outwards from `from`; SIZE_MAX if none does.
static size_t holder_of(const Python *python, const HostTrace *trace, size_t from, uint64_t address) {
  const Addresses *pointers = &trace->stack_pointers;
  for (size_t at = from; at + 1 < pointers->count; at++)
    if (address >= pointers->items[at] && address < pointers->items[at + 1] &&
        python_has_code_at(python, trace->pcs.items[at]))
      return at;
  return SIZE_MAX;
}

// The unwinder stops at generated code. A thread's descriptor lies above its stack, unless it is the first.
static bool is_beyond_trace(const HostTrace *trace, uint64_t address) {
  const uint64_t last = trace->stack_pointers.items[trace->stack_pointers.count - 1];
  return address >= last && (trace->pthread < last || address < trace->pthread);
}

static bool has_addresses(const PythonStack *stack, const HostTrace *trace) {
  return trace->stack_pointers.count && stack->frames.count && stack->frames.items[0].activation;
}

static bool belongs_to_thread(const Python *python, const PythonStack *stack, const HostTrace *trace) {
  const bool has_same_id = stack->pthread == trace->pthread;
  if (!has_addresses(stack, trace)) return has_same_id;
  const uint64_t address = stack->frames.items[0].activation;
  return holder_of(python, trace, 0, address) != SIZE_MAX || (has_same_id && is_beyond_trace(trace, address));
}

static void add_by_address(const Python *python, const PythonStack *stack, const HostTrace *trace,
                           PythonPlacement *placement) {
  size_t native = 0;
  VEC_EACH (frame, stack->frames) {
    native = MIN(holder_of(python, trace, native, frame->activation), trace->pcs.count);
    VEC_PUSH(placement->frames, (PlacedFrame){.frame = frame, .native = native});
  }
}

// An activation runs frames of one stack only, and those are in their order in memory.
static int compare_placed(const void *left, const void *right) {
  const PlacedFrame *a = left, *b = right;
  return a->native != b->native ? COMPARE(a->native, b->native)
                                : COMPARE((uintptr_t)a->frame, (uintptr_t)b->frame);
}

static bool starts_activation(const PythonPlacement *placement, size_t at) {
  const uint64_t activation = placement->frames.items[at].frame->activation;
  return !at || !activation || activation != placement->frames.items[at - 1].frame->activation;
}

static bool place_by_counting(const Python *python, const HostTrace *trace, PythonPlacement *placement) {
  AUTO_FREE VEC(size_t) loops = {0};
  for (size_t at = 0; at < trace->pcs.count; at++)
    if (python_loop_is_at(python, trace->pcs.items[at])) VEC_PUSH(loops, at);
  size_t activations = 0;
  for (size_t at = 0; at < placement->frames.count; at++) activations += starts_activation(placement, at);

  // A loop that has only just been entered, or is about to return, has no frame.
  if (!loops.count) return !placement->frames.count;
  size_t next = loops.count == activations + 1 && loops.items[0] == 0;
  if (loops.count - next != activations) return false;
  for (size_t at = 0; at < placement->frames.count; at++) {
    next += starts_activation(placement, at);
    placement->frames.items[at].native = loops.items[next - 1];
  }
  return true;
}

static void place_together(const Python *python, const HostTrace *trace, PythonPlacement *placement) {
  size_t native = 0;
  while (native < trace->pcs.count && !python_loop_is_at(python, trace->pcs.items[native])) native++;
  VEC_EACH (placed, placement->frames) placed->native = native;
  placement->is_unordered = true;
}

PythonPlacement python_place(const Python *python, const HostTrace *trace) {
  PythonPlacement placement = {0};
  AUTO_FREE VEC(const PythonStack *) own = {0};
  bool all_have_addresses = true;
  VEC_EACH (stack, python->all.stacks) {
    if (!belongs_to_thread(python, stack, trace)) continue;
    placement.end = MAX(placement.end, stack->end);
    if (!stack->frames.count) continue;
    VEC_PUSH(own, stack);
    all_have_addresses &= has_addresses(stack, trace);
  }

  if (all_have_addresses) {
    VEC_EACH (stack, own) add_by_address(python, *stack, trace, &placement);
    VEC_SORT(placement.frames, compare_placed);
    return placement;
  }

  VEC_EACH (stack, own)
    VEC_EACH (frame, (*stack)->frames) VEC_PUSH(placement.frames, (PlacedFrame){.frame = frame});
  if (place_by_counting(python, trace, &placement)) return placement;

  // A sub-interpreter's frames may be another thread's, so only the main interpreter's are kept.
  placement.frames.count = 0;
  VEC_EACH (frame, own.items[own.count - 1]->frames)
    VEC_PUSH(placement.frames, (PlacedFrame){.frame = frame});
  if (!place_by_counting(python, trace, &placement)) place_together(python, trace, &placement);
  return placement;
}
