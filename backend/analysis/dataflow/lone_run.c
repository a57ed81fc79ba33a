#include "backend/analysis/dataflow/lone_run.h"

// How often a loop goes round as it is, and how often a branch is tried at all. The first covers the stages
// of any usual pipeline.
enum { EXACT_ROUNDS = 12, MOST_ROUNDS = 16 };
enum { MOST_PENDING_WAYS = 1024 };
enum { STEPS_FOR_A_LIVE_LOAD = 20 };

static uint32_t lane_of(const LoneRun *run) { return run->thread % WARP_SIZE; }

// Every lane is taken to hold the same, which is true of what a warp's role is chosen by.
static bool read_register(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  LoneRun *run = (LoneRun *)state;
  if (where.number > MAX_REGISTERS || (run->stack && lane != lane_of(run))) return false;
  if (registers_have(&run->registers.written, where)) {
    *value = run->registers.values[where.bank][where.number];
    return registers_have(&run->registers.known, where);
  }
  return run->stack && stack_register_value(run->stack, run->depth, where, value) == KNOWN;
}

static bool read_special_of_any_block(WarpState *state, uint32_t lane, Special special, uint32_t *value) {
  (void)lane;
  const LoneRun *run = (const LoneRun *)state;
  const Dim3 thread = dim3_unflatten(run->thread, run->view.any.grid->block_dim);
  switch (special) {
    case SPECIAL_THREAD_X: *value = thread.x; return true;
    case SPECIAL_THREAD_Y: *value = thread.y; return true;
    case SPECIAL_THREAD_Z: *value = thread.z; return true;
    case SPECIAL_BLOCK_X:
    case SPECIAL_BLOCK_Y:
    case SPECIAL_BLOCK_Z: return false;
    default: return warp_view_read_special(state, run->view.any.lane, special, value);
  }
}

Address lone_run_place(const LoneRun *run, Space space, uint64_t address) {
  return access_place(run->view.analysis, run->view.any, (Address){space, address});
}

static bool read_memory(WarpState *state, uint32_t lane, Address address, uint32_t size, uint8_t *bytes) {
  (void)lane;
  LoneRun *run = (LoneRun *)state;
  const Address place = lone_run_place(run, address.space, address.offset);
  Target *target = run->view.analysis->inspector.target;
  const bool is_known = run->stack && target_read(target, run->view.any, place, bytes, size) == KNOWN;
  run->view.has_read_memory = run->stack;
  return paper_memory_overlay(&run->memory, 0, place, size, bytes, is_known);
}

static LoneRun create(CodeAnalysis *analysis, Thread any, Code code, uint32_t thread) {
  LoneRun run = {.view = warp_view(analysis, any, code), .thread = thread};
  run.view.state.read_register = read_register;
  run.view.state.read_memory = read_memory;
  return run;
}

void lone_run_answer(LoneRun *run, const Instruction *instruction, const uint64_t *value) {
  LoneRegisters *registers = &run->registers;
  registers_add_all(&registers->written, &instruction->writes);
  registers_remove_all(&registers->known, &instruction->writes);
  run->view.code = code_step(run->view.code, 1);
  const Operand *result = NULL;
  for (size_t at = 0; value && at < instruction->result_count; at++)
    if (instruction->operands[at].kind == OPERAND_REGISTER) result = &instruction->operands[at];
  for (uint32_t part = 0; result && part < MIN(result->width, 2); part++) {
    const Register where = {result->base.bank, result->base.number + part};
    if (where.number > MAX_REGISTERS) return;
    registers_add(&registers->known, where);
    registers->values[where.bank][where.number] = (uint32_t)(*value >> 32 * part);
  }
}

LoneRun lone_run_from_frame(CodeAnalysis *analysis, Stack *stack, uint32_t depth) {
  const Thread thread = stack->thread;
  LoneRun run = create(analysis, thread, (Code){0}, thread.warp->first_thread + thread.lane);
  run.stack = stack;
  run.depth = depth;
  const uint32_t outermost = stack->frames.items[stack->frames.count - 1].depth;
  if (outermost - depth > MOST_LONE_CALLS) return run;
  run.call_count = outermost - depth;
  VEC_EACH (frame, stack->frames) {
    if (frame->depth == depth) run.view.code = frame->code;
    if (frame->depth > depth) run.calls[outermost - frame->depth] = frame->code;
  }
  const Instruction *call = depth ? instruction_at(analysis, run.view.code) : NULL;
  if (call) lone_run_answer(&run, call, NULL);
  return run;
}

LoneRun lone_run_from_entry(CodeAnalysis *analysis, Thread any, uint32_t thread) {
  LoneRun run = create(analysis, any, program_locate(analysis->inspector.program, any.grid->entry), thread);
  run.view.state.read_special = read_special_of_any_block;
  run.view.state.active = UINT32_MAX;
  return run;
}

bool lone_run_operand(LoneRun *run, const Operand *operand, uint64_t *value) {
  return interpret_operand(operand, &run->view.state, lane_of(run), value);
}

// A store to an unknown address is taken to miss what is read later. From the start, only the thread's own
// variables are kept, since others may change the rest.
static void store(LoneRun *run, Store effect) {
  if (effect.kind == STORE_NONE || effect.kind == STORE_ANYWHERE) return;
  effect.address = lone_run_place(run, effect.address.space, effect.address.offset);
  if (run->stack || effect.address.space == SPACE_LOCAL) paper_memory_store(&run->memory, 0, &effect);
}

static bool answer_space_query(LoneRun *run, const Instruction *instruction) {
  Space asked;
  Operand operand;
  uint64_t address;
  if (!sync_asks_space(code_bits(run->view.code), &asked) || !sync_address(instruction, 0, &operand) ||
      !lone_run_operand(run, &operand, &address))
    return false;
  // What lies in neither window is global, whether or not a dump has it.
  const Space space = lone_run_place(run, SPACE_GENERIC, address).space;
  lone_run_answer(run, instruction, &(uint64_t){asked == (space == SPACE_GENERIC ? SPACE_GLOBAL : space)});
  return true;
}

static bool answer_reduction(LoneRun *run, const Instruction *instruction) {
  if (instruction_operation(instruction) == OPERATION_BLOCK_BARRIER)
    run->has_reduction = sync_settles_reduction(instruction, &run->view.state, lane_of(run), &run->reduction);
  if (!run->has_reduction || !sync_fetches_reduction(instruction)) return false;
  lone_run_answer(run, instruction, &(uint64_t){run->reduction});
  return true;
}

static void compute(LoneRun *run, const Instruction *instruction, bool is_sure_to_run) {
  Effects effects;
  sync_interpret_alone(instruction, &run->view.state, lane_of(run), &effects);
  if (!is_sure_to_run && effects.store.kind == STORE_KNOWN) effects.store.kind = STORE_UNKNOWN_BYTES;
  store(run, effects.store);
  lone_run_answer(run, instruction, NULL);

  // What an undecided guard covers is often only used under the same guard, as an elected lane's address is.
  const bool is_kept = is_sure_to_run || !run->stack;
  for (size_t at = 0; is_kept && at < effects.write_count; at++) {
    const RegisterWrite write = effects.writes[at];
    if (!registers_have(&instruction->writes, write.where)) continue;
    if (!is_sure_to_run && bank_is_predicate(write.where.bank)) continue;
    registers_add(&run->registers.known, write.where);
    run->registers.values[write.where.bank][write.where.number] = write.value;
  }
}

// One branch, under one chain of calls.
typedef struct {
  uint32_t forks, rounds;
  LoneRegisters *before;  // as they were the last time round
} Junction;

typedef struct {
  Explorer *explorer;
  VEC(LoneRun) pending;
  VEC(Junction) junctions;
  Index junction_index;
} Exploration;

static void give_up(Explorer *explorer) { explorer->has_given_up = explorer->may_miss_code = true; }

static Junction *junction_at(Exploration *exploration, const LoneRun *run) {
  uint64_t key = code_key(run->view.code);
  for (size_t at = 0; at < run->call_count; at++) key = hash_with(key, code_key(run->calls[at]));
  size_t at = exploration->junctions.count;
  if (!index_find(&exploration->junction_index, key, &at)) {
    index_put(&exploration->junction_index, key, at);
    VEC_PUSH(exploration->junctions, (Junction){0});
  }
  return &exploration->junctions.items[at];
}

static void forget_changes(LoneRegisters *now, const LoneRegisters *before) {
  RegisterSet changed = {0};
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++)
    for (uint32_t number = 0; number <= MAX_REGISTERS; number++)
      if (now->values[bank][number] != before->values[bank][number])
        registers_add(&changed, (Register){bank, number});
  registers_remove_all(&now->known, &changed);
}

// Once its count is forgotten, a loop's end cannot be decided, and so the way out of it is tried too. Returns
// whether it may go round again.
static bool go_round(Exploration *exploration, LoneRun *run) {
  Junction *junction = junction_at(exploration, run);
  if (++junction->rounds < EXACT_ROUNDS) return true;
  if (junction->before)
    forget_changes(&run->registers, junction->before);
  else
    junction->before = xcalloc(1, sizeof *junction->before);
  *junction->before = run->registers;
  return junction->rounds <= MOST_ROUNDS;
}

static void put_aside(Exploration *exploration, const LoneRun *run, Code code) {
  VEC_PUSH(exploration->pending, *run);
  LoneRun *copy = &exploration->pending.items[exploration->pending.count - 1];
  copy->view.code = code;
  copy->memory = (PaperMemory){0};
  VEC_EACH (earlier, run->memory) VEC_PUSH(copy->memory, *earlier);
}

// The way that stays in a loop goes first. Other ways take turns, lest one of them use up all the rounds.
// Returns false at the end of the way.
static bool decide(Exploration *exploration, LoneRun *run, const Instruction *instruction, bool *is_taken) {
  if (interpret_jump(instruction, &run->view.state, lane_of(run), is_taken)) return true;
  const Flow flow = instruction->flow;
  const Code here = run->view.code;
  // Such a loop serves one lane after another, as for a copy. A lane that is alone needs one round.
  *is_taken = false;
  if (instruction_has(instruction, MODIFIER_ANY) && flow.target <= here.address) return true;
  const uint32_t forks = ++junction_at(exploration, run)->forks;
  if (forks > MOST_ROUNDS || exploration->pending.count == MOST_PENDING_WAYS) {
    exploration->explorer->has_given_up = true;
    return false;
  }
  *is_taken =
      flow.kind == FLOW_CALL || (flow.kind == FLOW_BRANCH && (flow.target <= here.address || forks % 2 == 0));
  if (*is_taken)
    put_aside(exploration, run, code_step(here, 1));
  else if (flow.kind == FLOW_BRANCH)
    put_aside(exploration, run, (Code){here.function, flow.target});
  else if (flow.kind == FLOW_RETURN && run->call_count) {
    put_aside(exploration, run, code_step(run->calls[run->call_count - 1], 1));
    exploration->pending.items[exploration->pending.count - 1].call_count--;
  }
  return true;
}

static void call(const Explorer *explorer, LoneRun *run, const Instruction *instruction) {
  Function *callee = sync_callee(explorer->map, run->view.code);
  const SyncSummary summary = sync_summary(explorer->map, callee);
  const bool is_helper =
      run->call_count >= explorer->helpers_from && summary.length <= explorer->longest_helper;
  if (!callee || run->call_count == MOST_LONE_CALLS || !(is_helper || summary.kinds & explorer->wanted)) {
    lone_run_answer(run, instruction, NULL);
    return;
  }
  run->calls[run->call_count++] = run->view.code;
  run->view.code = (Code){callee, callee->start};
}

static bool jump(Exploration *exploration, LoneRun *run, const Instruction *instruction) {
  const Flow flow = instruction->flow;
  bool is_taken;
  if (!decide(exploration, run, instruction, &is_taken)) return false;
  if (!is_taken) {
    run->view.code = code_step(run->view.code, 1);
    return true;
  }
  switch (flow.kind) {
    case FLOW_BRANCH:
      if (exploration->explorer->cuts_loops && flow.target <= run->view.code.address &&
          !go_round(exploration, run))
        return false;
      run->view.code.address = flow.target;
      return true;
    case FLOW_CALL: call(exploration->explorer, run, instruction); return true;
    case FLOW_RETURN:
      if (!run->call_count) return false;
      run->view.code = code_step(run->calls[--run->call_count], 1);
      return true;
    case FLOW_INDIRECT: give_up(exploration->explorer); return false;
    default: return false;
  }
}

// Returns LONE_STEP if the way goes on.
static LoneAdvice step(Exploration *exploration, LoneRun *run) {
  Explorer *explorer = exploration->explorer;
  const Instruction *instruction = instruction_at(run->view.analysis, run->view.code);
  if (!instruction) {
    give_up(explorer);
    return LONE_END_WAY;
  }
  bool runs = true;
  const bool is_decided = interpret_guard(instruction, &run->view.state, lane_of(run), &runs);
  if (is_decided && !runs) {
    run->view.code = code_step(run->view.code, 1);
    return LONE_STEP;
  }
  const LoneAdvice advice = explorer->visit(explorer, run, instruction);
  if (advice != LONE_STEP) return advice == LONE_ANSWERED ? LONE_STEP : advice;

  const FlowKind kind = instruction->flow.kind;
  if (kind != FLOW_PLAIN && kind != FLOW_BARRIER && kind != FLOW_CONVERGE)
    return jump(exploration, run, instruction) ? LONE_STEP : LONE_END_WAY;
  const bool is_answered =
      is_decided && (answer_space_query(run, instruction) || answer_reduction(run, instruction));
  if (!is_answered) compute(run, instruction, is_decided);
  return LONE_STEP;
}

static LoneAdvice follow_way(Exploration *exploration, LoneRun *run) {
  Explorer *explorer = exploration->explorer;
  LoneAdvice advice = LONE_STEP;
  while (advice == LONE_STEP) {
    if (!explorer->steps_left) {
      give_up(explorer);
      return LONE_END_ALL;
    }
    run->view.has_read_memory = false;
    advice = step(exploration, run);
    const uint64_t cost =
        run->view.has_read_memory && run->view.analysis->is_live ? STEPS_FOR_A_LIVE_LOAD : 1;
    explorer->steps_left -= MIN(cost, explorer->steps_left);
  }
  return advice;
}

void lone_run_explore(Explorer *explorer, LoneRun *start) {
  Exploration exploration = {.explorer = explorer};
  VEC_PUSH(exploration.pending, *start);
  for (bool is_over = false; exploration.pending.count;) {
    LoneRun run = exploration.pending.items[--exploration.pending.count];
    if (!is_over) is_over = follow_way(&exploration, &run) == LONE_END_ALL;
    VEC_FREE(run.memory);
  }
  VEC_FREE(exploration.pending);
  VEC_EACH (junction, exploration.junctions) free(junction->before);
  VEC_FREE(exploration.junctions);
  index_free(&exploration.junction_index);
}
