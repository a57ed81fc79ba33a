// Says what a guilty thread did.
#include "backend/analysis/explain/fault.h"
#include "backend/analysis/explain/naming.h"
#include "backend/symbols/code_flow.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"

static void add_wrongness(const CodeAnalysis *analysis, Thread thread, const Blame *blame,
                          const Naming *naming, Text *text) {
  const Access *access = &blame->access;
  const LaneAccess *lane = &access->lanes[thread.lane];
  Target *target = analysis->inspector.target;
  uint32_t limit;
  if (lane->verdict == LANE_MISALIGNED)
    text_printf(text, ", which is not a multiple of %u", access->size);
  else if (naming->is_null)
    text_printf(text, ", but `%s` is null", naming->variable.text);
  else if (naming->count)
    text_printf(text, ", but `%s` has %s %s", naming->variable.text, with_commas(naming->count).text,
                naming->has_rows ? "rows" : "elements");
  else if (lane->raw < 1 << 16 && lane->place.space == SPACE_GENERIC)
    text_add(text, ", through a null pointer");
  else if (access->space == SPACE_SHARED && target->reads->shared_size(target, thread, &limit) == KNOWN)
    text_printf(text, ", but the block's shared memory ends at 0x%x", limit);
  else if (access->space == SPACE_LOCAL)
    text_add(text, ", which is outside its stack");
  else if (lane->place.space == SPACE_SHARED || lane->place.space == SPACE_LOCAL)
    text_printf(text, ", which is no global memory, nor any of its own %s memory",
                space_name(lane->place.space));
  else
    text_add(text, target->control || blame->is_certain || lane->verdict == LANE_OUT_OF_RANGE
                       ? ", where nothing is mapped"
                       : ", which is not in the dump's memory");
}

static void add_others(const Blame *blame, Text *text) {
  int sound = 0, others = 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) {
    const Verdict verdict = blame->access.lanes[lane].verdict;
    sound += verdict == LANE_VALID;
    others += verdict != LANE_IDLE && !has_lane(blame->guilty, lane);
  }
  if (others && sound == others)
    text_printf(text, others == 1 ? "; the other lane is in bounds" : "; the other %d lanes are in bounds",
                others);
  else if (others && !blame->is_certain)
    text_printf(text, "; it stands apart from %d lanes whose addresses cannot be checked", others - sound);
}

static void describe_access(const CodeAnalysis *analysis, const Blame *blame, Thread thread, const char *line,
                            Text *text) {
  static const char *const verbs[] = {[ACCESS_LOAD] = "loaded from",
                                      [ACCESS_STORE] = "stored to",
                                      [ACCESS_ATOMIC] = "made an atomic access to"};
  const Access *access = &blame->access;
  const LaneAccess *lane = &access->lanes[thread.lane];
  if (!lane_has_address(lane)) {
    text_printf(text,
                "%s a bad address (%s). The registers that held it have been overwritten, and it cannot be "
                "recomputed",
                verbs[access->kind], fault_name(thread.warp->fault.code).text);
    return;
  }
  const Naming naming = name_address(analysis, thread, access, line);
  const Label address = access->space == SPACE_SHARED || access->space == SPACE_LOCAL
                            ? label_format("%s address 0x%lx", space_name(access->space), lane->place.offset)
                            : label_format("0x%lx", lane->raw);
  text_printf(text, "%s ", verbs[access->kind]);
  if (!*naming.element.text)
    text_add(text, address.text);
  else if (naming.count && lane->verdict != LANE_MISALIGNED)
    text_printf(text, "`%s`", naming.element.text);
  else if (naming.is_between_elements)
    text_printf(text, "the middle of `%s`, at %s", naming.element.text, address.text);
  else
    text_printf(text, "`%s`, at %s", naming.element.text, address.text);
  add_wrongness(analysis, thread, blame, &naming, text);
  add_others(blame, text);
  if (lane->is_recomputed) text_add(text, ". The address had been overwritten, and is recomputed");
  if (lane->rests_on_memory) text_add(text, " from memory that may have changed");
}

// The dump does not say what was wrong with the access.
static void describe_catch(const CodeAnalysis *analysis, const Blame *blame, Thread thread, const char *line,
                           Text *text) {
  static const char *const deeds[] = {
      [ACCESS_LOAD] = "load from", [ACCESS_STORE] = "store to", [ACCESS_ATOMIC] = "make an atomic access to"};
  const LaneAccess *lane = &blame->access.lanes[thread.lane];
  text_add(text, "was stopped by Compute Sanitizer");
  if (blame_has_access(blame) && lane_has_address(lane)) {
    const Naming naming = name_address(analysis, thread, &blame->access, line);
    text_printf(text, " as it was about to %s ", deeds[blame->access.kind]);
    if (*naming.element.text) text_printf(text, "`%s`, at ", naming.element.text);
    text_printf(text, "0x%lx", lane->raw);
  }
  text_add(text, "; its report says what was wrong");
}

Code call_that_failed(const CodeAnalysis *analysis, Thread thread) {
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  const Frame *frame = &stack.frames.items[stack_first_with_line(&stack)];
  // Optimised code calls the driver directly, and stops when that has returned.
  return !frame->depth && instruction_flow(code_step(frame->code, -1)).kind == FLOW_CALL
             ? code_step(frame->code, -1)
             : frame->code;
}

// The message is the call's first argument.
static bool add_assertion_text(CodeAnalysis *analysis, Thread thread, Text *text) {
  const Operand argument = {.kind = OPERAND_REGISTER, .base = {BANK_GENERAL, 4}, .width = 2};
  RegisterSet lost;
  registers_fill(&lost);
  uint64_t address;
  const Code call = call_that_failed(analysis, thread);
  if (!call.function || !backtrack_operand(analysis, call, thread, &lost, &argument, &address)) return false;
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  AUTO_FREE Text string = {0};
  format_string(&(EvalContext){arena, &stack, 0, false}, (Address){SPACE_GLOBAL, address}, &string);
  if (*string.data != '"' || string.length < 3) return false;
  text_printf(text, "failed the assertion `%.*s`", (int)string.length - 2, string.data + 1);
  return true;
}

static void add_assertion_source(const char *line, Text *text) {
  const char *start = line ? strstr(line, "assert(") : NULL, *end = start ? start += strlen("assert(") : "";
  for (int depth = 1; *end && (depth += (*end == '(') - (*end == ')'));) end++;
  if (*end) text_printf(text, "failed the assertion `%.*s`", (int)(end - start), start);
  if (!*end) text_add(text, "failed an assertion");
}

static void describe_stack(const CodeAnalysis *analysis, Thread thread, Text *text) {
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  const char *function = stack.frames.items->place.function;
  text_printf(text, "ran out of stack in %s, %u calls deep; cudaLimitStackSize sets how much there is",
              function ? function : "??", stack.frames.items[stack.frames.count - 1].depth);
}

void describe_blame(CodeAnalysis *analysis, const Blame *blame, const char *line, Text *text) {
  const Thread thread = {blame->any.grid, blame->any.warp, next_lane(blame->guilty, 0)};
  const ThreadId id = thread_id(thread);
  const Label block = dim3_label(id.block, thread.grid->grid_dim),
              name = dim3_label(id.thread, thread.grid->block_dim);
  const bool is_one_of_many =
      !blame->is_certain && count_lanes(blame->guilty) > 1 && blame->kind != BLAME_CAUGHT &&
      (blame->kind != BLAME_ADDRESS || !lane_has_address(&blame->access.lanes[thread.lane]));
  if (is_one_of_many)
    text_printf(text, "one of the %d lanes from block %s, thread %s on ", count_lanes(blame->guilty),
                block.text, name.text);
  else
    text_printf(text, "%sblock %s, thread %s ", blame->is_certain ? "" : "probably ", block.text, name.text);
  const Instruction *instruction = blame->kind == BLAME_OTHER ? instruction_at(analysis, blame->code) : NULL;
  switch (blame->kind) {
    case BLAME_ADDRESS: describe_access(analysis, blame, thread, line, text); break;
    case BLAME_CAUGHT: describe_catch(analysis, blame, thread, line, text); break;
    case BLAME_STACK: describe_stack(analysis, thread, text); break;
    case BLAME_TRAP: text_add(text, "called __trap()"); break;
    case BLAME_MASK:
      text_printf(text, "is lane %u, and gave a warp-wide operation the mask 0x%08x, which leaves it out",
                  thread.lane, blame->mask);
      break;
    case BLAME_JUMP:
      text_add(text, "jumped to where there is no code, as through a bad function pointer");
      break;
    case BLAME_ASSERTION:
      if (!add_assertion_text(analysis, thread, text)) add_assertion_source(line, text);
      break;
    case BLAME_OTHER:
      text_printf(text, "faulted (%s)%s%s", fault_name(thread.warp->fault.code).text,
                  instruction ? " in an instruction " : "", instruction ? instruction->name.text : "");
      break;
  }
  text_add(text, ".");
}
