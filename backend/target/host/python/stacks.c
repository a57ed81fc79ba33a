#include "backend/target/host/python/stacks.h"

#include "backend/target/host/python/code.h"

// Of interpreters, threads, activations and frames together.
enum { MOST_RECORDS = 4 * MOST_PYTHON_FRAMES, MOST_THREADS = 1 << 16 };

typedef struct {
  Peek *peek;
  const PythonLayout *layout;
  PythonCodes codes;
  Index visited;
  size_t threads;
} Walk;

static uint64_t field(const Walk *walk, uint64_t record, PythonField which) {
  return peek_word(walk->peek, record + walk->layout->at[which]);
}

// No record is in two lists, or twice in one. So this ends every circle, and bounds all the work.
static bool visit(Walk *walk, uint64_t record) {
  size_t ignored;
  if (record % sizeof record || walk->visited.count == MOST_RECORDS ||
      index_find(&walk->visited, record, &ignored))
    return false;
  index_put(&walk->visited, record, 0);
  return true;
}

typedef enum { FRAME_RUNS, FRAME_NOT_STARTED, FRAME_OF_ACTIVATION, FRAME_BAD } FrameKind;

// Before 3.11 a position is a number: of bytes in 3.9, then of instructions. It is -1 before the first.
static FrameKind place_by_number(const Walk *walk, uint64_t frame, const PythonCode *code, uint32_t *line) {
  const int32_t position = peek_int(walk->peek, frame + walk->layout->at[FRAME_POSITION]);
  const uint64_t offset = (uint64_t)position * (walk->layout->minor == 9 ? 1 : 2);
  *line = (uint32_t)MAX(code->first_line, 0);
  return position == -1 || python_lines_find(&code->lines, offset, line) ? FRAME_RUNS : FRAME_BAD;
}

// Python's own tracebacks leave out a frame that is still being set up. The helper frames that the
// interpreter pushes for itself, as under an __init__, stay in that state for good.
static FrameKind place_by_pointer(int64_t offset, uint8_t owner, const PythonCode *code, uint32_t *line) {
  if (offset < -INSTRUCTION_BYTES || offset % INSTRUCTION_BYTES) return FRAME_BAD;
  if (owner != OWNED_BY_GENERATOR && offset / INSTRUCTION_BYTES < code->prologue) return FRAME_NOT_STARTED;
  return python_lines_find(&code->lines, (uint64_t)offset, line) ? FRAME_RUNS : FRAME_BAD;
}

static FrameKind read_frame(Walk *walk, uint64_t address, PythonFrame *frame) {
  enum { LAST_OWNER = 4 };
  const PythonLayout *layout = walk->layout;
  const uint8_t owner = layout->minor >= 11 ? peek_byte(walk->peek, address + layout->at[FRAME_OWNER]) : 0;
  if (owner > LAST_OWNER) return FRAME_BAD;
  if (owner >= OWNED_BY_ACTIVATION) return layout->minor >= 12 ? FRAME_OF_ACTIVATION : FRAME_BAD;

  const uint64_t object = field(walk, address, FRAME_CODE) & ~(uint64_t)CODE_TAG_BITS;
  const PythonCode *code = python_code_at(&walk->codes, object);
  if (!code) return FRAME_BAD;
  *frame = (PythonFrame){.function = code->name, .file = code->file};
  if (layout->minor < 11) return place_by_number(walk, address, code, &frame->line);
  const uint64_t offset = field(walk, address, FRAME_POSITION) - object - layout->at[CODE_BYTECODE];
  return place_by_pointer((int64_t)offset, owner, code, &frame->line);
}

// Adds the frames from `address` outwards, up to `end`. From 3.12 on, each activation's frames are followed
// by one of its own; before that the caller knows the `activation`, or gives 0.
static PythonStackEnd add_frames(Walk *walk, PythonStack *stack, uint64_t address, uint64_t end,
                                 uint64_t activation) {
  size_t placed = stack->frames.count;
  while (address != end) {
    if (stack->frames.count == MOST_PYTHON_FRAMES) return STACK_TOO_DEEP;
    PythonFrame frame = {0};
    const FrameKind kind = address && visit(walk, address) ? read_frame(walk, address, &frame) : FRAME_BAD;
    const uint64_t caller = field(walk, address, FRAME_CALLER);
    if (kind == FRAME_BAD || walk->peek->failed) return STACK_DAMAGED;

    frame.activation = activation;
    if (kind == FRAME_RUNS) VEC_PUSH(stack->frames, frame);
    while (kind == FRAME_OF_ACTIVATION && placed < stack->frames.count)
      stack->frames.items[placed++].activation = address;
    address = caller;
  }
  // A generator that is being resumed can be the innermost frame before it has a caller.
  const bool lacks_activation = walk->layout->minor >= 12 && placed < stack->frames.count;
  return lacks_activation ? STACK_DAMAGED : STACK_WHOLE;
}

// The outermost activation is the thread's own, and lies in its state.
static bool is_outermost(uint64_t activation, uint64_t thread) {
  enum { THREAD_STATE_SIZE = 512 };
  return activation - thread < THREAD_STATE_SIZE;
}

// In 3.11 each activation names its innermost frame. The last record is the thread's own, and names none.
static PythonStackEnd add_activations(Walk *walk, PythonStack *stack, uint64_t activation) {
  for (uint64_t caller; (caller = field(walk, activation, ACTIVATION_CALLER)); activation = caller) {
    if (!visit(walk, activation)) return STACK_DAMAGED;
    const PythonStackEnd end = add_frames(walk, stack, field(walk, activation, ACTIVATION_FRAME),
                                          field(walk, caller, ACTIVATION_FRAME), activation);
    if (end != STACK_WHOLE) return end;
  }
  return add_frames(walk, stack, field(walk, activation, ACTIVATION_FRAME), 0, 0);
}

// In 3.10 nothing leads from an activation to its frame. They pair off, except in the middle of a call and
// while an exception is thrown into a generator that delegates. The outermost one's link is never set.
static void pair_with_activations(Walk *walk, PythonStack *stack, uint64_t thread) {
  AUTO_FREE Addresses activations = {0};
  for (uint64_t activation = field(walk, thread, THREAD_ACTIVATION);
       !is_outermost(activation, thread) && visit(walk, activation);
       activation = field(walk, activation, ACTIVATION_CALLER))
    VEC_PUSH(activations, activation);
  if (activations.count != stack->frames.count) return;
  for (size_t at = 0; at < activations.count; at++)
    stack->frames.items[at].activation = activations.items[at];
}

static uint64_t innermost_frame(const Walk *walk, uint64_t thread) {
  if (walk->layout->at[THREAD_FRAME]) return field(walk, thread, THREAD_FRAME);
  return field(walk, field(walk, thread, THREAD_ACTIVATION), ACTIVATION_FRAME);
}

// In 3.11 and 3.12 an activation becomes the thread's a moment before it is filled in. A link that is still
// zero makes the stack seem to end there, short of the frame that called.
static bool has_ended_early(const Walk *walk, uint64_t thread) {
  if (walk->layout->at[THREAD_FRAME]) return false;
  const uint64_t activation = field(walk, thread, THREAD_ACTIVATION);
  if (is_outermost(activation, thread)) return false;
  const uint64_t caller = field(walk, activation, ACTIVATION_CALLER);
  if (!caller) return true;
  const uint64_t calling_frame = field(walk, caller, ACTIVATION_FRAME);
  size_t ignored;
  return calling_frame && !index_find(&walk->visited, calling_frame, &ignored);
}

static PythonStack read_stack(Walk *walk, uint64_t thread) {
  PythonStack stack = {.pthread = field(walk, thread, THREAD_PTHREAD)};
  if (walk->layout->minor == 11)
    stack.end = add_activations(walk, &stack, field(walk, thread, THREAD_ACTIVATION));
  else
    stack.end = add_frames(walk, &stack, innermost_frame(walk, thread), 0, 0);
  if ((stack.end == STACK_WHOLE && has_ended_early(walk, thread)) || walk->peek->failed)
    stack.end = STACK_DAMAGED;
  if (walk->layout->minor == 10) pair_with_activations(walk, &stack, thread);
  walk->peek->failed = false;
  return stack;
}

// Returns whether the list could be followed to its end.
static bool add_threads(Walk *walk, uint64_t interpreter, PythonStacks *all) {
  for (uint64_t thread = field(walk, interpreter, INTERPRETER_THREADS); thread;
       thread = field(walk, thread, THREAD_NEXT)) {
    if (++walk->threads > MOST_THREADS || !visit(walk, thread) ||
        field(walk, thread, THREAD_INTERPRETER) != interpreter)
      return false;
    const PythonStack stack = read_stack(walk, thread);
    if (stack.frames.count || stack.end != STACK_WHOLE) VEC_PUSH(all->stacks, stack);
  }
  return !walk->peek->failed;
}

PythonStacks python_stacks_read(Peek *peek, const PythonLayout *layout, uint64_t runtime, Arena *arena) {
  Walk walk = {.peek = peek, .layout = layout, .codes = {.peek = peek, .layout = layout, .arena = arena}};
  PythonStacks all = {0};
  uint64_t interpreter = field(&walk, runtime, RUNTIME_INTERPRETERS);
  while (interpreter && visit(&walk, interpreter)) {
    if (!add_threads(&walk, interpreter, &all)) all.is_partial = true;
    peek->failed = false;
    interpreter = field(&walk, interpreter, INTERPRETER_NEXT);
  }
  if (interpreter || peek->failed) all.is_partial = true;
  python_codes_deinit(&walk.codes);
  index_free(&walk.visited);
  return all;
}

void python_stacks_deinit(PythonStacks *stacks) {
  VEC_EACH (stack, stacks->stacks) VEC_FREE(stack->frames);
  VEC_FREE(stacks->stacks);
}
