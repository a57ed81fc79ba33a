#include "backend/analysis/explain/outlook.h"

#include "backend/analysis/dataflow/lone_run.h"

// The first read may be followed by a second with what it got, as in a loop that makes an atomic of a swap.
enum { READS_OF_A_WAIT = 3, MOST_READS = LONE_TALLIES };
enum { STEPS_FOR_A_WAIT = 12000, STEPS_FOR_A_LOOP = 20000 };

// An instruction that has been seen to read one place.
typedef struct {
  Code code;
  uint32_t count;
  Outlook outlook;
} Read;

typedef struct {
  Explorer explorer;
  const Loop *loop;
  size_t loop_calls;  // that the loop is inside of
  Read reads[MOST_READS];
  size_t read_count;
  bool has_worked, has_tested;
  Outlook outlook;
} Watcher;

static bool has_left_loop(const Watcher *watcher, const LoneRun *run) {
  if (run->call_count != watcher->loop_calls) return run->call_count < watcher->loop_calls;
  return !loop_has(watcher->loop, run->view.code);
}

static Outlook look(LoneRun *run, const Instruction *instruction, SyncKinds kinds) {
  Outlook outlook = {.kind = OUTLOOK_WAITS,
                     .size = data_size(instruction->type),
                     .is_lock = kinds & SYNC_SWAP,
                     .is_mbarrier = kinds & SYNC_TEST};
  Operand address;
  outlook.has_address =
      sync_address(instruction, kinds, &address) && lone_run_operand(run, &address, &outlook.raw);
  if (!outlook.has_address) return outlook;
  outlook.place = lone_run_place(run, address.space, outlook.raw);
  outlook.has_value = target_read(run->view.analysis->inspector.target, run->view.any, outlook.place,
                                  &outlook.value, MIN(outlook.size, sizeof outlook.value)) == KNOWN;
  return outlook;
}

static LoneAdvice test_mbarrier(Watcher *watcher, LoneRun *run, const Instruction *instruction) {
  Outlook outlook = look(run, instruction, SYNC_TEST);
  const Operand *operand = sync_value(instruction);
  Mbarrier mbarrier;
  uint64_t ticket;
  watcher->has_tested = true;
  outlook.is_proven =
      outlook_mbarrier(&outlook, &mbarrier) && operand && lone_run_operand(run, operand, &ticket);
  if (outlook.is_proven && mbarrier_lets_pass(mbarrier, (uint32_t)ticket)) {
    watcher->outlook = (Outlook){.kind = OUTLOOK_GOES_ON};
    lone_run_answer(run, instruction, &(uint64_t){true});
    return LONE_ANSWERED;
  }
  watcher->outlook = outlook;
  if (outlook.has_address || run->tallies[0]++) return outlook.has_value ? LONE_END_ALL : LONE_END_WAY;
  // The address may have come from a call that was left out, and is worked out anew in the next round.
  lone_run_answer(run, instruction, &(uint64_t){false});
  return LONE_ANSWERED;
}

// Of a loop's reads, the first in the code stands for all, wherever the thread was caught.
static Outlook first_repeated_read(const Watcher *watcher) {
  const Read *first = NULL;
  for (const Read *read = watcher->reads; read < watcher->reads + watcher->read_count; read++)
    if (read->count > 1 && (!first || read->code.address < first->code.address)) first = read;
  return first ? first->outlook : watcher->outlook;
}

// A swap that changes the word has got the lock.
static bool changes_word(LoneRun *run, const Instruction *instruction, const Outlook *outlook) {
  const Operand *first = sync_value(instruction), *stored = &instruction->operands[instruction->count - 1];
  uint64_t wanted, value;
  if (!outlook->has_value || !first || !lone_run_operand(run, first, &wanted) ||
      !lone_run_operand(run, stored, &value))
    return false;
  return value != outlook->value && (first == stored || wanted == outlook->value);
}

// To swap a value for itself is a way to read.
static bool only_reads(LoneRun *run, const Instruction *swap) {
  const Operand *first = sync_value(swap), *stored = &swap->operands[swap->count - 1];
  uint64_t wanted, value;
  return first && first != stored && lone_run_operand(run, first, &wanted) &&
         lone_run_operand(run, stored, &value) && wanted == value;
}

static LoneAdvice poll(Watcher *watcher, LoneRun *run, const Instruction *instruction, SyncKinds kinds) {
  Outlook outlook = look(run, instruction, kinds);
  outlook.is_proven = outlook.has_value;
  outlook.is_lock = outlook.is_lock && !only_reads(run, instruction);
  if (outlook.place.space == SPACE_LOCAL) return LONE_STEP;
  if (kinds & SYNC_SWAP && changes_word(run, instruction, &outlook)) return LONE_END_WAY;

  const Code code = run->call_count > watcher->loop_calls ? run->calls[watcher->loop_calls] : run->view.code;
  Read *read = watcher->reads;
  while (read < watcher->reads + watcher->read_count && read->code.address != code.address) read++;
  if (read == watcher->reads + MOST_READS || (read->count && read->outlook.raw != outlook.raw)) {
    watcher->has_worked = true;
    return LONE_END_ALL;
  }
  watcher->read_count += !read->count;
  *read = (Read){.code = code, .count = read->count + 1, .outlook = outlook};
  if (++run->tallies[read - watcher->reads] == READS_OF_A_WAIT) {
    watcher->outlook = first_repeated_read(watcher);
    return LONE_END_ALL;
  }
  if (!(kinds & (SYNC_SWAP | SYNC_COUNT))) return LONE_STEP;
  lone_run_answer(run, instruction, outlook.has_value ? &outlook.value : NULL);
  return LONE_ANSWERED;
}

// What the code alone could not tell: where a generic store goes, and what an atomic adds.
static bool does_work(const Watcher *watcher, LoneRun *run, const Instruction *instruction, SyncKinds kinds) {
  uint64_t value;
  if (kinds & SYNC_COUNT)
    return !sync_value(instruction) || !lone_run_operand(run, sync_value(instruction), &value) || value;
  const Operand *address = instruction_access(instruction, 0);
  if (!address || address->access != ACCESS_STORE || !lone_run_operand(run, address, &value)) return false;
  const Space space = lone_run_place(run, address->space, value).space;
  return space != SPACE_LOCAL && !(space == SPACE_SHARED && watcher->loop->is_for_whole_block);
}

static LoneAdvice visit_wait(Explorer *explorer, LoneRun *run, const Instruction *instruction) {
  Watcher *watcher = (Watcher *)explorer;
  const Code code = run->view.code, read = watcher->loop->read;
  const SyncKinds kinds = sync_kinds_at(code);
  if (has_left_loop(watcher, run)) return LONE_END_WAY;
  if (does_work(watcher, run, instruction, kinds)) {
    watcher->has_worked = true;
    return LONE_END_WAY;
  }
  if (explorer->wanted == SYNC_TEST)
    return kinds & SYNC_TEST ? test_mbarrier(watcher, run, instruction) : LONE_STEP;
  const bool is_the_read =
      code_key(code) == code_key(read) && instruction_operation(instruction) == OPERATION_LOAD;
  return is_the_read || kinds & explorer->wanted ? poll(watcher, run, instruction, kinds) : LONE_STEP;
}

static LoneAdvice visit_loop(Explorer *explorer, LoneRun *run, const Instruction *instruction) {
  Watcher *watcher = (Watcher *)explorer;
  if (has_left_loop(watcher, run)) return LONE_END_WAY;
  // A loop may have a lock's whole turn in it, and a thread that has the lock or can take it gets out.
  if (sync_kinds_at(run->view.code) & SYNC_SWAP) {
    const Outlook word = look(run, instruction, SYNC_SWAP);
    lone_run_answer(run, instruction, word.has_value ? &word.value : NULL);
    return LONE_ANSWERED;
  }
  if (!(sync_kinds_under(explorer->map, run->view.code) & (SYNC_MBARRIER | SYNC_SIGNAL))) return LONE_STEP;
  watcher->has_worked = true;
  return LONE_END_ALL;
}

// A thread that is on its way to the read, or back from it, starts where it stands, so that a lock which it
// has just got is seen to be its own. Other calls, as to sleep, are left out.
static uint32_t depth_to_start_at(const Watcher *watcher, const Stack *stack, uint32_t loop_depth) {
  VEC_EACH (frame, stack->frames) {
    const SyncKinds kinds = sync_summary(watcher->explorer.map, frame->code.function).kinds;
    if (frame->depth < loop_depth && kinds & watcher->explorer.wanted) return 0;
  }
  return loop_depth;
}

static void watch(Watcher *watcher, Stack *stack, uint32_t loop_depth) {
  LoneRun run = lone_run_from_frame(watcher->explorer.map->analysis, stack,
                                    depth_to_start_at(watcher, stack, loop_depth));
  lone_run_explore(&watcher->explorer, &run);
}

static Outlook outlook_in_loop(Watcher watcher, Stack *stack, uint32_t depth) {
  watcher.explorer.visit = visit_loop;
  watcher.explorer.wanted = SYNC_SWAP;
  watcher.explorer.helpers_from = SIZE_MAX;
  watcher.explorer.steps_left = STEPS_FOR_A_LOOP;
  watch(&watcher, stack, depth);
  return (Outlook){.kind = watcher.explorer.has_given_up && !watcher.has_worked ? OUTLOOK_LOOPS
                                                                                : OUTLOOK_GOES_ON};
}

static Watcher watch_wait(Watcher watcher, Stack *stack, uint32_t depth, SyncKinds wanted,
                          size_t helpers_from) {
  watcher.explorer.visit = visit_wait;
  watcher.explorer.wanted = wanted;
  watcher.explorer.helpers_from = helpers_from;
  // Only the code can tell what a polled value means, so more of it is needed.
  watcher.explorer.longest_helper = wanted == SYNC_TEST ? SHORT_HELPER : 4 * SHORT_HELPER;
  watcher.explorer.steps_left = STEPS_FOR_A_WAIT;
  watch(&watcher, stack, depth);
  return watcher;
}

Outlook outlook_of(WaitLoops *loops, Thread thread) {
  AUTO_STACK Stack stack;
  stack_init(&stack, loops->map.analysis->inspector, thread);
  uint32_t depth = 0;
  const Loop *loop = loop_in_stack(loops, &stack, &depth);
  const size_t loop_calls = stack.frames.items[stack.frames.count - 1].depth - depth;
  const Watcher fresh = {.explorer.map = &loops->map, .loop = loop, .loop_calls = loop_calls};
  if (loop->kind == WAIT_NONE) return fresh.outlook;
  if (loop->kind == WAIT_LOOP) return outlook_in_loop(fresh, &stack, depth);

  // An mbarrier says by itself whether it holds the thread. The loop's own helpers mostly keep time, and each
  // costs a run of nvdisasm, so they are entered only if the address needs them.
  Watcher watcher = fresh;
  if (loop->kind == WAIT_MBARRIER) watcher = watch_wait(fresh, &stack, depth, SYNC_TEST, loop_calls + 1);
  if (watcher.outlook.kind == OUTLOOK_WAITS && !watcher.outlook.is_proven)
    watcher = watch_wait(fresh, &stack, depth, SYNC_TEST, loop_calls);
  // A library's barrier is an mbarrier only if it lies in shared memory.
  if (!watcher.has_tested) watcher = watch_wait(fresh, &stack, depth, SYNC_POLL, loop_calls);
  if (watcher.outlook.kind == OUTLOOK_WAITS) return watcher.outlook;
  if (watcher.has_worked && !loop->is_for_whole_block) return outlook_in_loop(fresh, &stack, depth);
  const bool follows = watcher.explorer.has_given_up && !watcher.has_worked && !watcher.read_count;
  return follows && !watcher.has_tested ? (Outlook){.kind = OUTLOOK_FOLLOWS} : fresh.outlook;
}

bool outlook_mbarrier(const Outlook *outlook, Mbarrier *mbarrier) {
  return outlook->is_mbarrier && outlook->has_value && mbarrier_decode(outlook->value, mbarrier);
}
