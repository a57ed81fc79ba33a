#include "backend/analysis/dataflow/paper_run.h"

#include "backend/analysis/dataflow/paper_memory.h"
#include "backend/isa/likely.h"

enum { FURTHEST = 2000, DEEPEST = 12 };

typedef struct {
  uint32_t value;
  uint32_t step;  // that wrote it
} PaperRegister;

typedef struct {
  Code code;
  uint32_t steps;
  Code returns[DEEPEST];
  size_t depth;
  bool way_rests_on_memory;  // a loaded value has decided a jump
  // A register that has not been written is read from the target.
  RegisterSet written, known, from_memory;
  PaperRegister registers[BANK_COUNT][MAX_REGISTERS + 1];
} PaperLane;

struct PaperRun {
  WarpView view;
  LaneMask running, exited, undecided;
  LaneMask moving;       // those at the view's instruction
  uint32_t newest_read;  // the latest step whose result has been read
  uint32_t furthest;
  bool is_approximate, follows_every_call;
  uint64_t loads;
  PaperMemory memory;
  PaperWatcher *watcher;  // or NULL
  PaperLane lanes[WARP_SIZE];
};

static bool read_register(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  PaperRun *run = (PaperRun *)state;
  const PaperLane *paper = &run->lanes[lane];
  if (!has_lane(run->moving, lane) || where.number > MAX_REGISTERS) return false;
  if (!registers_have(&paper->written, where)) return warp_view_read_register(state, lane, where, value);

  const PaperRegister *held = &paper->registers[where.bank][where.number];
  *value = held->value;
  run->view.has_read_memory |= registers_have(&paper->from_memory, where);
  // A guard is not the address.
  if (!bank_is_predicate(where.bank)) run->newest_read = MAX(run->newest_read, held->step);
  return registers_have(&paper->known, where);
}

// A lane that has since exited is no longer in the target, and has no local memory there.
static Thread thread_for_memory(const PaperRun *run, uint32_t lane) {
  return has_lane(run->view.any.warp->valid, lane) ? warp_view_thread(&run->view, lane) : run->view.any;
}

static bool read_memory(WarpState *state, uint32_t lane, Address address, uint32_t size, uint8_t *bytes) {
  PaperRun *run = (PaperRun *)state;
  const CodeAnalysis *analysis = run->view.analysis;
  if (run->watcher)
    return run->watcher->load(run->watcher, warp_view_thread(&run->view, lane), address, size, bytes);
  const Thread thread = thread_for_memory(run, lane);
  const Address place = access_place(analysis, thread, address);
  const bool is_known = (place.space != SPACE_LOCAL || thread.lane == lane) &&
                        target_read(analysis->inspector.target, thread, place, bytes, size) == KNOWN;
  run->view.has_read_memory = true;
  run->loads++;
  return paper_memory_overlay(&run->memory, lane, place, size, bytes, is_known);
}

// Under -G each function checks its stack. A thread that has got further has passed those checks.
static bool read_special_of_past(WarpState *state, uint32_t lane, Special special, uint32_t *value) {
  *value = 0;
  return special == SPECIAL_STACK_LIMIT || warp_view_read_special(state, lane, special, value);
}

static PaperRun *create(CodeAnalysis *analysis, Thread any, Code start, LaneMask lanes, int ulps) {
  PaperRun *run = xcalloc(1, sizeof *run);
  run->view = warp_view(analysis, any, start);
  run->view.state.read_register = read_register;
  run->view.state.read_memory = read_memory;
  run->view.state.ulps = ulps;
  run->running = lanes;
  run->furthest = FURTHEST;
  EACH_LANE (lane, lanes) run->lanes[lane].code = start;
  return run;
}

PaperRun *paper_run_from_here(CodeAnalysis *analysis, Thread any, LaneMask lanes, int ulps) {
  const Code start = program_locate(analysis->inspector.program, any.warp->pc[any.lane]);
  PaperRun *run = create(analysis, any, start, lanes, ulps);
  run->exited = launched_lanes(any) & ~any.warp->valid;
  return run;
}

PaperRun *paper_run_from_entry(CodeAnalysis *analysis, Thread any, Function *kernel, int ulps) {
  PaperRun *run = create(analysis, any, (Code){kernel, kernel->start}, launched_lanes(any), ulps);
  EACH_LANE (lane, run->running) registers_fill(&run->lanes[lane].written);
  run->follows_every_call = true;
  run->view.state.read_special = read_special_of_past;
  return run;
}

void paper_run_set_furthest(PaperRun *run, uint32_t steps) { run->furthest = steps; }

void paper_run_set_watcher(PaperRun *run, PaperWatcher *watcher) { run->watcher = watcher; }

PaperRun *paper_run_copy(const PaperRun *run) {
  PaperRun *copy = xcalloc(1, sizeof *copy);
  *copy = *run;
  copy->memory = (PaperMemory){0};
  VEC_EACH (store, run->memory) VEC_PUSH(copy->memory, *store);
  return copy;
}

void paper_run_destroy_pointee(PaperRun *const *run) {
  VEC_FREE((*run)->memory);
  free(*run);
}

LaneMask paper_run_running(const PaperRun *run) { return run->running; }
Code paper_run_code(const PaperRun *run, uint32_t lane) { return run->lanes[lane].code; }
uint32_t paper_run_steps(const PaperRun *run, uint32_t lane) { return run->lanes[lane].steps; }
bool paper_run_is_approximate(const PaperRun *run) { return run->is_approximate; }

Code paper_run_call(const PaperRun *run, uint32_t lane, size_t level) {
  const PaperLane *paper = &run->lanes[lane];
  return level < paper->depth ? code_step(paper->returns[paper->depth - 1 - level], -1) : (Code){0};
}

uint64_t paper_run_cost(const PaperRun *run) {
  enum { STEPS_FOR_A_LIVE_LOAD = 500 };
  uint64_t cost = run->view.analysis->is_live ? run->loads * STEPS_FOR_A_LIVE_LOAD : 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++) cost += run->lanes[lane].steps;
  return cost;
}

LaneMask paper_run_exited_regardless(const PaperRun *run) {
  LaneMask lanes = run->exited;
  EACH_LANE (lane, run->exited)
    if (run->lanes[lane].way_rests_on_memory) lanes &= ~lane_bit(lane);
  return lanes;
}

bool paper_run_has_lost_lanes(const PaperRun *run, Code code) {
  EACH_LANE (lane, run->undecided) {
    const Code lost_at = run->lanes[lane].code;
    if (lost_at.function != code.function || trail_between(run->view.analysis, lost_at, code).exists)
      return true;
  }
  return false;
}

bool paper_run_written(const PaperRun *run, uint32_t lane, Register where, uint32_t *value) {
  if (where.number > MAX_REGISTERS) return false;
  *value = run->lanes[lane].registers[where.bank][where.number].value;
  return registers_have(&run->lanes[lane].known, where);
}

// Lanes that are in a call are behind those that are not.
static int compare_progress(const PaperLane *a, const PaperLane *b) {
  return a->depth != b->depth ? COMPARE(b->depth, a->depth) : COMPARE(a->code.address, b->code.address);
}

static LaneMask furthest_behind(const PaperRun *run, LaneMask among) {
  LaneMask last = 0;
  EACH_LANE (lane, among) {
    const int order = last ? compare_progress(&run->lanes[lane], &run->lanes[next_lane(last, 0)]) : 0;
    if (order < 0) last = 0;
    if (order <= 0) last |= lane_bit(lane);
  }
  return last;
}

LaneMask paper_run_next(const PaperRun *run) { return furthest_behind(run, run->running); }

// Who votes is known only if no lane of the warp is anywhere else.
static void set_moving(PaperRun *run, LaneMask lanes) {
  run->moving = lanes;
  run->view.code = run->lanes[next_lane(lanes, 0)].code;
  run->view.state.active = (lanes | run->exited) == launched_lanes(run->view.any) ? lanes : 0;
}

// What one lane's instruction comes to, before it is applied.
typedef struct {
  bool is_skipped, rests_on_memory;
  Effects effects;
} Outcome;

static void work_out(PaperRun *run, const Instruction *instruction, uint32_t lane, Outcome *outcome) {
  bool runs = true;
  run->view.has_read_memory = false;
  const bool is_decided = interpret_guard(instruction, &run->view.state, lane, &runs);
  outcome->is_skipped = is_decided && !runs;
  if (!outcome->is_skipped) interpret(instruction, &run->view.state, lane, &outcome->effects);
  if (!outcome->is_skipped && run->watcher)
    run->watcher->has_guessed |= add_likely_results(instruction, run->moving, lane, &outcome->effects);
  outcome->rests_on_memory = run->view.has_read_memory;
  if (is_decided) return;
  // Whether or not it runs, what it would write is unknown afterwards.
  outcome->effects.write_count = 0;
  if (outcome->effects.store.kind == STORE_KNOWN) outcome->effects.store.kind = STORE_UNKNOWN_BYTES;
}

static void apply(PaperRun *run, const Instruction *instruction, uint32_t lane, const Outcome *outcome) {
  PaperLane *paper = &run->lanes[lane];
  if (outcome->rests_on_memory) registers_add_all(&paper->from_memory, &instruction->writes);
  if (outcome->is_skipped) return;
  if (!outcome->rests_on_memory) registers_remove_all(&paper->from_memory, &instruction->writes);
  registers_add_all(&paper->written, &instruction->writes);
  registers_remove_all(&paper->known, &instruction->writes);

  const Effects *effects = &outcome->effects;
  for (const RegisterWrite *write = effects->writes; write < effects->writes + effects->write_count;
       write++) {
    // A move from a register to itself writes nothing.
    if (!registers_have(&instruction->writes, write->where)) continue;
    registers_add(&paper->known, write->where);
    paper->registers[write->where.bank][write->where.number] =
        (PaperRegister){.value = write->value, .step = paper->steps};
  }
  run->is_approximate |= effects->is_approximate;

  if (effects->store.kind == STORE_NONE || run->watcher) return;
  Store store = effects->store;
  if (store.kind != STORE_ANYWHERE)
    store.address = access_place(run->view.analysis, thread_for_memory(run, lane), store.address);
  paper_memory_store(&run->memory, lane, &store);
}

// All the lanes read before any writes, since a shuffle may overwrite its own source.
static void compute(PaperRun *run, const Instruction *instruction) {
  Outcome outcomes[WARP_SIZE];
  EACH_LANE (lane, run->moving) work_out(run, instruction, lane, &outcomes[lane]);
  EACH_LANE (lane, run->watcher ? run->moving : 0)
    if (!outcomes[lane].is_skipped)
      run->watcher->see(run->watcher, &run->view, lane, &outcomes[lane].effects);
  EACH_LANE (lane, run->moving) {
    apply(run, instruction, lane, &outcomes[lane]);
    run->lanes[lane].code = code_step(run->view.code, 1);
  }
}

// Calls within the section are always followed. That is where the compiler puts its helpers, such as for
// dividing 64 bits. No function if the call is not.
static Code called_code(const PaperRun *run, Code call, Flow flow) {
  if (!fixup_at(run->view.analysis, call))
    return flow.target ? code_in(code_module(call), flow.target) : (Code){0};
  Function *callee = run->follows_every_call ? callee_of(run->view.analysis, call) : NULL;
  return (Code){callee, callee ? callee->start : 0};
}

// Returns false if the lane cannot go on.
static bool jump(PaperRun *run, const Instruction *instruction, uint32_t lane) {
  PaperLane *paper = &run->lanes[lane];
  const Code here = paper->code;
  const Flow flow = instruction->flow;
  bool is_taken;
  run->view.has_read_memory = false;
  if (!interpret_jump(instruction, &run->view.state, lane, &is_taken)) {
    run->undecided |= lane_bit(lane);
    return false;
  }
  paper->way_rests_on_memory |= run->view.has_read_memory;
  paper->code = code_step(here, 1);
  if (!is_taken) return true;

  switch (flow.kind) {
    case FLOW_BRANCH: paper->code.address = flow.target; return true;
    case FLOW_CALL: {
      const Code callee = called_code(run, here, flow);
      if (!callee.function || paper->depth == DEEPEST) return false;
      paper->returns[paper->depth++] = paper->code;
      paper->code = callee;
      return true;
    }
    case FLOW_RETURN:
      if (!paper->depth) return false;
      paper->code = paper->returns[--paper->depth];
      return true;
    case FLOW_EXIT: run->exited |= lane_bit(lane); return false;
    default: return false;
  }
}

void paper_run_step(PaperRun *run, LaneMask lanes) {
  set_moving(run, lanes);
  const Instruction *instruction = instruction_at(run->view.analysis, run->view.code);
  EACH_LANE (lane, lanes)
    if (++run->lanes[lane].steps > run->furthest || !instruction) run->running &= ~lane_bit(lane);
  if (!instruction) return;

  const FlowKind kind = instruction->flow.kind;
  if (kind == FLOW_PLAIN || kind == FLOW_BARRIER || kind == FLOW_CONVERGE) {
    compute(run, instruction);
    return;
  }
  EACH_LANE (lane, lanes & run->running)
    if (!jump(run, instruction, lane)) run->running &= ~lane_bit(lane);
}

LaneMask paper_run_to(PaperRun *run, Code code) {
  LaneMask arrived = 0;
  for (LaneMask lanes; (lanes = furthest_behind(run, run->running & ~arrived));) {
    if (run->lanes[next_lane(lanes, 0)].code.address == code.address)
      arrived |= lanes;
    else
      paper_run_step(run, lanes);
  }
  return arrived;
}

bool paper_run_operand(PaperRun *run, uint32_t lane, const Operand *operand, uint64_t *value) {
  set_moving(run, lane_bit(lane));
  return interpret_operand(operand, &run->view.state, lane, value);
}

LaneAccess paper_run_access(PaperRun *run, uint32_t lane, const Operand *operand,
                            uint32_t *steps_to_address) {
  set_moving(run, lane_bit(lane));
  run->newest_read = 0;
  run->view.has_read_memory = run->lanes[lane].way_rests_on_memory;
  const LaneAccess access = access_lane(&run->view, lane, operand);
  if (steps_to_address) *steps_to_address = run->newest_read;
  return access;
}
