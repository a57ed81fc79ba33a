#include "backend/values/stack.h"

#include "backend/symbols/code_flow.h"
#include "backend/symbols/register_map.h"

static void add_frames(Stack *stack, uint64_t pc, uint32_t depth, SourcePositions *places) {
  const Code code = program_locate(stack->inspector.program, depth ? pc - INSTRUCTION_SIZE : pc);
  places_at(code, places);
  if (!places->count) VEC_PUSH(*places, (SourcePosition){0});
  VEC_EACH (place, *places) VEC_PUSH(stack->frames, (Frame){pc, code, depth, *place});
}

void stack_init_innermost(Stack *stack, Inspector inspector, Thread thread) {
  *stack = (Stack){.inspector = inspector, .thread = thread};
  AUTO_FREE SourcePositions places = {0};
  add_frames(stack, thread.warp->pc[thread.lane], 0, &places);
}

// A register as the function at `depth` was given it. A function that calls others
// saves it, and its frame rules say where. With no rule, it can only be where it was.
static bool read_given(Stack *stack, uint32_t depth, uint32_t number, uint32_t *value) {
  const Register where = {BANK_GENERAL, number};
  Slot slot = stack_register(stack, depth + 1, where);
  if (slot.kind == SLOT_UNKNOWN) slot = (Slot){.kind = SLOT_REGISTER, .where = where};
  return slot_read(stack, slot, value, sizeof *value) == KNOWN;
}

// These two give 0 if they find none.
static uint64_t return_within_section(Stack *stack, uint32_t depth, Function *callee) {
  const CodeSection *section = callee->section;
  for (uint64_t offset = 0; offset < section->code.size; offset += INSTRUCTION_SIZE) {
    const Code call = code_in(section->module, section->link + offset);
    const Flow flow = instruction_flow(call);
    uint32_t number, value;
    if (flow.kind == FLOW_CALL && flow.target == callee->start &&
        idiom_return_register(code_graph(call), call.address, section->link, &number) &&
        read_given(stack, depth, number, &value) && value == offset + INSTRUCTION_SIZE)
      return section->load + value;
  }
  return 0;
}

static uint64_t return_to_any_section(Stack *stack, uint32_t depth) {
  uint32_t low, high;
  if (!read_given(stack, depth, RETURN_ADDRESS_PAIR, &low) ||
      !read_given(stack, depth, RETURN_ADDRESS_PAIR + 1, &high))
    return 0;
  const uint64_t pc = (uint64_t)high << 32 | low;
  return follows_call(program_locate(stack->inspector.program, pc)) ? pc : 0;
}

// Only frame rules can tell the levels of a recursion apart.
static Availability unwind(Stack *stack, SourcePositions *places) {
  for (uint32_t depth = 0; depth < MAX_CALL_DEPTH; depth++) {
    Function *function = stack->frames.items[stack->frames.count - 1].code.function;
    if (!function) break;
    if (function->is_kernel) return KNOWN;
    uint64_t pc = return_within_section(stack, depth, function);
    if (!pc) pc = return_to_any_section(stack, depth);
    uint64_t unused;
    const bool is_recursive = program_locate(stack->inspector.program, pc).function == function;
    if (!pc || (is_recursive && stack_frame_address(stack, depth, &unused) != KNOWN)) break;
    add_frames(stack, pc, depth + 1, places);
  }
  return UNKNOWN_READ_FAILED;
}

void stack_add_callers(Stack *stack) {
  AUTO_FREE SourcePositions places = {0};
  AUTO_FREE Addresses returns = {0};
  Target *target = stack->inspector.target;
  const Function *function = stack->frames.items[0].code.function;
  if (has_lane(stack->thread.warp->detoured, stack->thread.lane)) stack->callers = unwind(stack, &places);
  // Nothing calls a kernel, so the driver need not be asked.
  else if (!function || !function->is_kernel)
    stack->callers = target->reads->return_addresses(target, stack->thread, &returns);
  for (uint32_t at = 0; at < returns.count; at++) add_frames(stack, returns.items[at], at + 1, &places);
}

void stack_init(Stack *stack, Inspector inspector, Thread thread) {
  stack_init_innermost(stack, inspector, thread);
  stack_add_callers(stack);
}

void stack_deinit(Stack *stack) {
  VEC_FREE(stack->frames);
  VEC_FREE(stack->activations);
}

size_t stack_first_with_line(const Stack *stack) {
  for (size_t at = 0; at < stack->frames.count; at++)
    if (stack->frames.items[at].place.line) return at;
  return 0;
}

static bool same_call(const Frame *a, const Frame *b) {
  return a->code.function == b->code.function && a->place.instance == b->place.instance;
}

size_t stack_matching_frame(const Stack *stack, const Stack *others, size_t other) {
  // Counted from the kernel, which tells the levels of a recursion apart.
  const Frame *wanted = &others->frames.items[other];
  const size_t height = others->frames.count - other, count = stack->frames.count;
  if (height <= count && same_call(&stack->frames.items[count - height], wanted)) return count - height;
  size_t at = 0;
  while (at < count && !same_call(&stack->frames.items[at], wanted)) at++;
  return at;
}

static const Activation *activation_at(Stack *stack, uint32_t depth) {
  while (stack->activations.count <= depth) {
    const uint32_t next = (uint32_t)stack->activations.count;
    Activation activation = {.availability = UNKNOWN_NO_DEBUG_INFO};
    VEC_EACH (frame, stack->frames)
      if (frame->depth == next) activation.code = frame->code;
    uint32_t base = 0;
    if (frame_rules_at(activation.code, &activation.rules))
      activation.availability =
          stack_register_value(stack, next, (Register){BANK_GENERAL, activation.rules.base}, &base);
    activation.frame_address = (uint32_t)(base + (uint64_t)activation.rules.offset);
    VEC_PUSH(stack->activations, activation);
  }
  return &stack->activations.items[depth];
}

// A thread that has failed an assertion stands in a routine of the driver's, which is left out of its stack.
// That routine has put values of its own into the registers that a call would otherwise keep.
static bool has_hidden_callee(const Stack *stack) {
  const Warp *warp = stack->thread.warp;
  return warp->fault.code == FAULT_ASSERT && has_lane(warp->active, stack->thread.lane);
}

Slot stack_register(Stack *stack, uint32_t depth, Register where) {
  if (where.bank == BANK_GENERAL && where.number == ZERO_REGISTER) return (Slot){.kind = SLOT_CONSTANT};
  const bool is_overwritten = depth && has_hidden_callee(stack);
  for (; depth; depth--) {
    const Activation *callee = activation_at(stack, depth - 1);
    if (callee->availability != KNOWN) return (Slot){.why = callee->availability};
    const RegisterRule rule = where.bank == BANK_GENERAL && where.number < MAX_REGISTERS
                                  ? callee->rules.rules[where.number]
                                  : (RegisterRule){0};
    switch (rule.kind) {
      case RULE_LOST: return (Slot){.why = UNKNOWN_NOT_LIVE};
      case RULE_FRAME_ADDRESS: return (Slot){.kind = SLOT_CONSTANT, .constant = callee->frame_address};
      case RULE_SAVED:
        return (Slot){.kind = SLOT_MEMORY,
                      .address = {SPACE_LOCAL, callee->frame_address + (uint64_t)(int64_t)rule.value}};
      case RULE_MOVED: where.number = (uint32_t)rule.value; break;
      case RULE_SAME: break;
    }
  }
  if (is_overwritten) return (Slot){.why = UNKNOWN_NOT_LIVE};
  return (Slot){.kind = SLOT_REGISTER, .where = where};
}

Availability stack_register_value(Stack *stack, uint32_t depth, Register where, uint32_t *value) {
  return slot_read(stack, stack_register(stack, depth, where), value, sizeof *value);
}

Availability stack_frame_address(Stack *stack, uint32_t depth, uint64_t *address) {
  const Activation *activation = activation_at(stack, depth);
  *address = activation->frame_address;
  return activation->availability;
}

Availability slot_read(const Stack *stack, Slot slot, void *bytes, size_t size) {
  Target *target = stack->inspector.target;
  if (slot.kind == SLOT_UNKNOWN) return slot.why;
  if (slot.kind == SLOT_MEMORY)
    return target_read(target, stack->thread,
                       (Address){slot.address.space, slot.address.offset + slot.offset}, bytes, size);
  uint32_t word = 0;
  const Availability availability =
      slot.kind != SLOT_REGISTER ? KNOWN
      : stack->registers         ? stack->registers->read(stack->registers, stack->thread, slot.where, &word)
                                 : target_read_register(target, stack->thread, slot.where, &word);
  const uint64_t bits = slot.kind == SLOT_REGISTER ? word : slot.constant;
  for (size_t i = 0; i < size; i++)
    ((uint8_t *)bytes)[i] = (uint8_t)(slot.offset + i < sizeof bits ? bits >> 8 * (slot.offset + i) : 0);
  return availability;
}

bool slot_write(const Stack *stack, Slot slot, Bytes bytes, Error *error) {
  Target *target = stack->inspector.target;
  if (slot.kind == SLOT_MEMORY)
    return target_write(target, stack->thread,
                        (Address){slot.address.space, slot.address.offset + slot.offset}, bytes, error);
  if (slot.kind == SLOT_UNKNOWN) return FAIL(error, "It cannot be changed: %s.", availability_text(slot.why));
  uint32_t word;
  if (slot.kind == SLOT_CONSTANT || slot.offset + bytes.size > sizeof word)
    return FAIL(error, "It cannot be changed: the compiler made it a constant.");
  if (target_read_register(target, stack->thread, slot.where, &word) != KNOWN)
    return FAIL(error, "This thread has no register %s%u.", bank_prefix(slot.where.bank), slot.where.number);
  memcpy((uint8_t *)&word + slot.offset, bytes.data, bytes.size);
  return target->control->write_register(target, stack->thread, slot.where, word, error);
}
