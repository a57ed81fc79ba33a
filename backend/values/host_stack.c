#include "backend/values/host_stack.h"

#include "backend/target/host/mapped_file.h"
#include "backend/values/host_location.h"

// Each takes a kilobyte, and a runaway recursion has a million.
enum { MOST_CALLS = 1 << 16 };

HostStack *host_stack_create(Target *target, HostFiles *files, pid_t thread) {
  HostStack *stack = xcalloc(1, sizeof *stack);
  const pid_t process = (pid_t)process_status(thread, "Tgid", 10);
  *stack = (HostStack){.thread = {.target = target, .process = process, .id = thread},
                       .files = files,
                       .arena = arena_create()};
  stack->libraries = process_libraries(thread, stack->arena);
  while (stack->opened.count < stack->libraries.count) VEC_PUSH(stack->opened, NULL);
  return stack;
}

void host_stack_destroy(HostStack *stack) {
  if (!stack) return;
  VEC_FREE(stack->libraries);
  VEC_FREE(stack->opened);
  VEC_FREE(stack->calls);
  arena_release(stack->arena);
  free(stack);
}

void host_stack_destroy_pointee(HostStack *const *stack) { host_stack_destroy(*stack); }

void host_stack_forget_calls(HostStack *stack) {
  stack->calls.count = 0;
  stack->is_whole = false;
}

HostActivation host_stack_library(HostStack *stack, size_t at) {
  Library *library = &stack->libraries.items[at];
  HostFile **file = &stack->opened.items[at];
  if (!*file) *file = host_file_open(stack->files, mapped_file_locate(library, stack->arena), library->name);
  return (HostActivation){.file = *file, .bias = host_file_bias(*file, library->base)};
}

HostActivation host_stack_library_at(HostStack *stack, uint64_t pc) {
  const Library *library = libraries_at(&stack->libraries, pc);
  return library ? host_stack_library(stack, (size_t)(library - stack->libraries.items))
                 : (HostActivation){0};
}

static bool read_word(const HostStack *stack, Slot slot, uint64_t *word) {
  return host_slot_read(stack->thread, slot, word, sizeof *word) == KNOWN;
}

static Dwarf_Frame *rules_of(const HostActivation *call) {
  return call->file ? host_frame_rules(call->file, call->code - call->bias) : NULL;
}

// Code with no rules, such as the kernel's vDSO, is taken to keep a frame pointer.
static uint64_t find_frame_address(const HostStack *stack, const HostActivation *call) {
  AUTO_FREE Dwarf_Frame *rules = rules_of(call);
  uint64_t base;
  if (!rules) return read_word(stack, call->registers[HOST_RBP], &base) ? base + 2 * sizeof base : 0;
  HostOps ops;
  if (dwarf_frame_cfa(rules, &ops.items, &ops.count) != 0) return 0;
  return host_locate_whole(&(HostLocator){.thread = stack->thread, .call = call}, ops).address.offset;
}

// It needs its registers, and whether it has been interrupted or has made a call.
static bool add_call(HostStack *stack, HostActivation call, bool is_in_call) {
  if (!read_word(stack, call.registers[HOST_RIP], &call.pc) ||
      !read_word(stack, call.registers[HOST_RSP], &call.stack_pointer))
    return false;
  call.code = call.pc - is_in_call;
  const HostActivation home = host_stack_library_at(stack, call.code);
  if (home.file) {
    call.file = home.file;
    call.bias = home.bias;
  }
  call.frame_address = find_frame_address(stack, &call);
  VEC_PUSH(stack->calls, call);
  return true;
}

static bool add_innermost(HostStack *stack) {
  HostActivation call = {.has_vectors = true};
  for (uint32_t number = 0; number < HOST_XMM0; number++)
    call.registers[number] = (Slot){.kind = SLOT_REGISTER, .where.number = number};
  return add_call(stack, call, false);
}

static bool is_kept_by_callee(int number) {
  return number == HOST_RBX || number == HOST_RBP || number == HOST_RSP ||
         (number >= HOST_R12 && number < HOST_RIP);
}

// Where the rules say nothing, the calling convention decides. libdw's own defaults mistake rax for rbx.
static void restore_register(const HostStack *stack, const HostActivation *callee, Dwarf_Frame *rules,
                             int number, HostActivation *caller) {
  Dwarf_Op storage[3];
  HostOps ops = {0};
  if (!rules || dwarf_frame_register(rules, number, storage, &ops.items, &ops.count) != 0 ||
      (!ops.count && number == HOST_RIP)) {
    caller->registers[number] = (Slot){.why = UNKNOWN_NO_DEBUG_INFO};
  } else if (ops.count) {
    caller->registers[number] =
        host_locate_whole(&(HostLocator){.thread = stack->thread, .call = callee}, ops);
  } else {
    caller->registers[number] = callee->registers[number];
    caller->scratch |= (uint64_t)!is_kept_by_callee(number) << number;
  }
}

static bool add_caller(HostStack *stack) {
  const HostActivation *callee = &stack->calls.items[stack->calls.count - 1];
  if (!callee->frame_address || stack->calls.count == MOST_CALLS) return false;
  AUTO_FREE Dwarf_Frame *rules = rules_of(callee);
  HostActivation caller = {.scratch = UINT64_MAX << HOST_XMM0};
  for (int number = 0; number < HOST_XMM0; number++) restore_register(stack, callee, rules, number, &caller);
  caller.registers[HOST_RSP] = (Slot){.kind = SLOT_CONSTANT, .constant = callee->frame_address};
  bool is_signal = false;
  if (rules) {
    dwarf_frame_info(rules, NULL, NULL, &is_signal);
  } else {
    const uint64_t pushed = callee->frame_address - sizeof(uint64_t);
    caller.registers[HOST_RIP] = (Slot){.kind = SLOT_MEMORY, .address.offset = pushed};
    caller.registers[HOST_RBP] = (Slot){.kind = SLOT_MEMORY, .address.offset = pushed - sizeof(uint64_t)};
  }
  caller.has_vectors = callee->has_vectors && !is_signal;
  // A handler may have a stack of its own; any other frame lies below its caller's.
  return (is_signal || callee->frame_address > callee->stack_pointer) && add_call(stack, caller, !is_signal);
}

bool host_stack_call(HostStack *stack, size_t depth, HostActivation *call) {
  if (depth >= MOST_CALLS) return false;
  while (stack->calls.count <= depth && !stack->is_whole)
    stack->is_whole = !(stack->calls.count ? add_caller(stack) : add_innermost(stack));
  if (depth >= stack->calls.count) return false;
  *call = stack->calls.items[depth];
  return true;
}

// A backtrace has inlined calls and Python's frames too, and lacks the interpreter's. So a frame is known by
// its address, and by how many real calls with that address come before it.
void host_stack_select(HostStack *stack, const HostFrames *frames, size_t number) {
  stack->depth = MOST_CALLS;
  stack->inner_levels = 0;
  if (number >= frames->count || frames->items[number].is_python) return;
  const uint64_t code = frames->items[number].pc;
  size_t earlier = 0;
  for (const HostFrame *frame = frames->items; frame < frames->items + number; frame++) {
    earlier += frame->pc == code && !frame->inlined && !frame->is_python;
    stack->inner_levels = frame->inlined ? stack->inner_levels + 1 : 0;
  }
  HostActivation call;
  for (size_t depth = 0; host_stack_call(stack, depth, &call); depth++) {
    // The way back from a signal's handler is no call, and libdwfl knows that.
    if ((call.code != code && call.pc != code) || earlier--) continue;
    stack->depth = depth;
    return;
  }
}
