#include "backend/analysis/dataflow/backtrack.h"

#include "backend/analysis/dataflow/paper_run.h"
#include "backend/isa/sums.h"

// How far back one value is followed, and how many instructions one warp may have worked out again.
enum { DEEPEST = 200, MOST_RESULTS = 1000 * WARP_SIZE };
// For all the warps of one analysis together, so that a fault in every warp of a full GPU is still quick.
enum { MOST_REPLAY_STEPS = 2000000 };

// What one instruction did when one lane last ran it.
typedef struct {
  bool is_decided, has_run, rests_on_memory;
  Effects effects;
} Result;

// The search in one warp. Without `results`, a value that is used twice would be worked out twice, and the
// twenty instructions of a division would take thousands of steps.
typedef struct {
  CodeAnalysis *analysis;
  Thread any;
  int ulps;
  bool has_start_run;  // the guard of the instruction that it starts from is known to have held
  bool is_approximate;
  VEC(Result) results;
  Index result_index;
} Search;

static void search_deinit(Search *search) {
  VEC_FREE(search->results);
  index_free(&search->result_index);
}
#define AUTO_SEARCH __attribute__((cleanup(search_deinit)))

// One lane, just before an instruction that it has run.
typedef struct {
  WarpView view;
  Search *search;
  const Past *start;  // where the search began; NULL in another lane than its own
  uint32_t lane;
  Past past;
  int depth;
  bool has_recomputed;
} Moment;

static bool read_back(WarpState *state, uint32_t lane, Register where, uint32_t *value);

// Below the stack pointer lie the frames of calls that have returned, which later ones have used again.
static bool is_dead_stack(Moment *moment, uint64_t offset) {
  uint32_t stack;
  return !warp_view_read_register(&moment->view.state, moment->lane, (Register){BANK_GENERAL, STACK_POINTER},
                                  &stack) ||
         offset < stack;
}

// Only the lane itself can change its stack, so a read from there need not be in doubt.
static bool read_memory_back(WarpState *state, uint32_t lane, Address address, uint32_t size,
                             uint8_t *bytes) {
  Moment *moment = (Moment *)state;
  const Thread thread = warp_view_thread(&moment->view, lane);
  const Address place = access_place(moment->view.analysis, thread, address);
  const bool is_on_stack = place.space == SPACE_LOCAL;
  moment->view.has_read_memory |= !is_on_stack || !moment->past.is_stack_intact;
  if (is_on_stack && moment->past.call_count && is_dead_stack(moment, place.offset)) return false;
  return target_read(moment->view.analysis->inspector.target, thread, place, bytes, size) == KNOWN;
}

static Moment moment_at(Search *search, const Past *start, const Past *past, uint32_t lane) {
  Moment moment = {.view = warp_view(search->analysis, search->any, past->code),
                   .search = search,
                   .start = start,
                   .lane = lane,
                   .past = *past};
  moment.view.state.read_register = read_back;
  moment.view.state.read_memory = read_memory_back;
  moment.view.state.ulps = search->ulps;
  return moment;
}

static Moment moment_before(const Moment *later, const Past *past, uint32_t lane) {
  Moment moment = moment_at(later->search, lane == later->lane ? later->start : NULL, past, lane);
  moment.depth = later->depth + 1;
  return moment;
}

// Reads a register at the earlier moment, on behalf of the later one.
static bool read_through(Moment *later, Moment *earlier, Register where, uint32_t *value) {
  const bool is_known = read_back(&earlier->view.state, earlier->lane, where, value);
  later->view.has_read_memory |= earlier->view.has_read_memory;
  later->has_recomputed |= earlier->has_recomputed;
  return is_known;
}

static bool decide_guard(Moment *moment, bool *has_run) {
  const Search *search = moment->search;
  const Code code = moment->view.code;
  *has_run = true;
  if (search->has_start_run && moment->start &&
      guard_follows_from(search->analysis, code, moment->start->code))
    return true;
  return interpret_guard(instruction_at(search->analysis, code), &moment->view.state, moment->lane, has_run);
}

static Result result_at(Moment *moment) {
  Search *search = moment->search;
  const uint64_t key = past_key(&moment->past, moment->lane);
  size_t at;
  if (index_find(&search->result_index, key, &at)) return search->results.items[at];
  if (search->results.count == MOST_RESULTS) return (Result){.is_decided = false};

  const Instruction *instruction = instruction_at(search->analysis, moment->view.code);
  Result result = {.is_decided = false};
  result.is_decided = decide_guard(moment, &result.has_run);
  if (result.is_decided && result.has_run)
    interpret(instruction, &moment->view.state, moment->lane, &result.effects);
  result.rests_on_memory = moment->view.has_read_memory;
  search->is_approximate |= result.effects.is_approximate;
  if (search->results.count == MOST_RESULTS) return result;
  index_put(&search->result_index, key, search->results.count);
  VEC_PUSH(search->results, result);
  return result;
}

static bool is_written_by(CodeAnalysis *analysis, Code user, Register where, Code writer) {
  const Writer found = find_writer(analysis, user, where);
  return found.kind == WRITER_INSTRUCTION && found.code.address == writer.address;
}

// Takes the register out of a sum that it went into, if that sum is still in its own register.
static bool undo_sum(Moment *moment, Code user, Register where, uint32_t *value) {
  CodeAnalysis *analysis = moment->view.analysis;
  const Instruction *instruction = instruction_at(analysis, user);
  const Register result = instruction->operands[0].base;
  Sum sum;
  if (instruction->guard.kind != OPERAND_NUMBER || !instruction_sum(instruction, result, &sum) ||
      sum.has_carry || registers_have(&moment->start->lost, result) ||
      !is_written_by(analysis, moment->start->code, result, user))
    return false;

  Past past;
  past_step_back(analysis, moment->view.any, moment->start, result, &past);
  Moment adding = moment_before(moment, &past, moment->lane);
  adding.start = NULL;
  if (!warp_view_read_register(&moment->view.state, moment->lane, result, value)) return false;
  *value -= (uint32_t)sum.constant;
  size_t uses = 0;
  for (const Addend *addend = sum.addends; addend < sum.addends + sum.count; addend++) {
    const Operand *word = &addend->word;
    const bool is_wanted =
        word->kind == OPERAND_REGISTER && word->base.bank == where.bank && word->base.number == where.number;
    uint64_t other = 0;
    if (addend->kind != ADDEND_WORD || (is_wanted && addend->scale != 1)) return false;
    if (!is_wanted && !interpret_operand(word, &adding.view.state, moment->lane, &other)) return false;
    uses += is_wanted;
    *value -= (uint32_t)other * (uint32_t)addend->scale;
  }
  moment->view.has_read_memory |= adding.view.has_read_memory;
  return uses == 1;
}

// An index that was loaded is lost with its register if the dump has no memory. But the lower half of the
// address may be left, and that is the index plus a pointer.
static bool recover_from_use(Moment *moment, Code writer, Register where, uint32_t *value) {
  enum { FURTHEST = 24 * INSTRUCTION_SIZE };
  if (!moment->start || moment->past.call_count || where.bank != BANK_GENERAL) return false;
  const Code end = moment->start->code;
  if (end.function != writer.function || end.address - writer.address > FURTHEST ||
      !idiom_runs_straight(code_graph(end), writer.address, end.address))
    return false;
  CodeAnalysis *analysis = moment->view.analysis;
  for (Code user = code_step(writer, 1); user.address < end.address; user = code_step(user, 1)) {
    const Instruction *instruction = instruction_at(analysis, user);
    if (instruction && registers_have(&instruction->reads, where) &&
        is_written_by(analysis, user, where, writer) && undo_sum(moment, user, where, value))
      return true;
  }
  return false;
}

static bool recompute(Moment *moment, Register where, uint32_t *value) {
  const WarpView *view = &moment->view;
  moment->has_recomputed = true;
  Past past;
  const StepBack step =
      past_step_back(view->analysis, warp_view_thread(view, moment->lane), &moment->past, where, &past);
  if (step == BACK_NOWHERE) return false;

  Moment earlier = moment_before(moment, &past, moment->lane);
  if (step == BACK_ACROSS) return read_through(moment, &earlier, where, value);
  const Result result = result_at(&earlier);
  const bool is_skipped = result.is_decided && !result.has_run;
  if (!is_skipped && !effects_value(&result.effects, where, value))
    return recover_from_use(moment, past.code, where, value);
  moment->view.has_read_memory |= result.rests_on_memory;
  // An instruction whose guard was false left the register as it was.
  return !is_skipped || read_through(moment, &earlier, where, value);
}

// For a shuffle. The other lane may have gone another way since, and written other registers on it.
static bool read_other_lane(Moment *moment, uint32_t lane, Register where, uint32_t *value) {
  const WarpView *view = &moment->view;
  if (!has_lane(view->any.warp->valid, lane) || moment->past.call_count) return false;
  const Trail trail = trail_from(view->analysis, view->code, warp_view_thread(view, lane));
  if (!trail.exists) return false;
  Past past = moment->past;
  registers_add_all(&past.lost, &trail.written);
  past.is_stack_intact = false;
  Moment other = moment_before(moment, &past, lane);
  return read_through(moment, &other, where, value);
}

static bool read_back(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  Moment *moment = (Moment *)state;
  if (moment->depth > DEEPEST || where.number > MAX_REGISTERS) return false;
  if (lane != moment->lane) return read_other_lane(moment, lane, where, value);
  if (registers_have(&moment->past.lost, where)) return recompute(moment, where, value);
  return warp_view_read_register(state, lane, where, value);
}

Recalled recall_operand(const Recall *recall, const Past *at, const Operand *operand) {
  AUTO_SEARCH Search search = {.analysis = recall->analysis, .any = recall->thread, .has_start_run = true};
  const uint32_t lane = recall->thread.lane;
  Moment moment = moment_at(&search, &recall->start, at, lane);
  Recalled recalled = {.is_known = false};
  recalled.is_known = interpret_operand(operand, &moment.view.state, lane, &recalled.value);
  recalled.rests_on_memory = moment.view.has_read_memory;
  for (int ulps = -MOST_ULPS; search.is_approximate && recalled.is_known && ulps <= MOST_ULPS; ulps++) {
    AUTO_SEARCH Search again = {
        .analysis = search.analysis, .any = search.any, .ulps = ulps, .has_start_run = true};
    moment = moment_at(&again, &recall->start, at, lane);
    uint64_t other;
    recalled.is_known =
        interpret_operand(operand, &moment.view.state, lane, &other) && other == recalled.value;
  }
  return recalled.is_known ? recalled : (Recalled){.is_known = false};
}

bool recall_guard(const Recall *recall, const Past *at, bool *has_run) {
  AUTO_SEARCH Search search = {.analysis = recall->analysis, .any = recall->thread, .has_start_run = true};
  Moment moment = moment_at(&search, &recall->start, at, recall->thread.lane);
  return decide_guard(&moment, has_run) && !search.is_approximate;
}

bool backtrack_operand(CodeAnalysis *analysis, Code code, Thread thread, const RegisterSet *lost,
                       const Operand *operand, uint64_t *value) {
  AUTO_SEARCH Search search = {.analysis = analysis, .any = thread};
  const Past start = {.code = code, .lost = *lost};
  Moment moment = moment_at(&search, &start, &start, thread.lane);
  return interpret_operand(operand, &moment.view.state, thread.lane, value) && !search.is_approximate;
}

// The access that is asked for.
typedef struct {
  CodeAnalysis *analysis;
  Code code;
  const Operand *operand;
  Thread any;
} Question;

// Fills in these lanes for one error of the approximations. Returns whether any was used.
typedef bool Method(const Question *question, LaneMask lanes, int ulps, Access *access);

static bool go_backwards(const Question *question, LaneMask lanes, int ulps, Access *access) {
  AUTO_SEARCH Search search = {.analysis = question->analysis, .any = question->any, .ulps = ulps};
  const Warp *warp = question->any.warp;
  Trail trail = {0};
  uint64_t trail_pc = 0;
  EACH_LANE (lane, lanes) {
    if (trail_pc != warp->pc[lane])
      trail = trail_from(question->analysis, question->code, (Thread){question->any.grid, warp, lane});
    trail_pc = warp->pc[lane];
    const Past start = past_on_trail(question->code, &trail);
    Moment moment = moment_at(&search, &start, &start, lane);
    access->lanes[lane] = access_lane(&moment.view, lane, question->operand);
    access->lanes[lane].is_recomputed = moment.has_recomputed;
  }
  return search.is_approximate;
}

static bool replay(const Question *question, LaneMask lanes, int ulps, Access *access) {
  AUTO_PAPER_RUN PaperRun *run =
      paper_run_from_entry(question->analysis, question->any, question->code.function, ulps);
  const LaneMask arrived = paper_run_to(run, question->code);
  EACH_LANE (lane, lanes) {
    LaneAccess *result = &access->lanes[lane];
    *result = (LaneAccess){.verdict = LANE_UNKNOWN};
    if (has_lane(arrived, lane)) *result = paper_run_access(run, lane, question->operand, NULL);
    result->is_recomputed = true;
  }
  question->analysis->replay_steps += paper_run_cost(run);
  return paper_run_is_approximate(run);
}

static void answer_with(Method *method, const Question *question, LaneMask lanes, Access *access) {
  if (!method(question, lanes, 0, access)) return;
  for (int ulps = -MOST_ULPS; ulps <= MOST_ULPS; ulps++) {
    if (!ulps) continue;
    Access other = *access;
    method(question, lanes, ulps, &other);
    access_keep_agreed(access, &other);
  }
}

// A run from the start finds the first time that a lane made the access. That is the last time only if it is
// in the kernel's own code, and in no loop.
static bool can_replay(const Question *question) {
  const FlowGraph *graph = code_graph(question->code);
  if (!question->code.function->is_kernel || graph->has_blind_jump) return false;
  if (question->analysis->replay_steps >= MOST_REPLAY_STEPS) return false;
  AUTO_FREE Addresses loop = {0};
  return !flow_graph_loop(graph, question->code.address, NULL, &loop);
}

// The lanes that can have come from the access. `sure` becomes those that must have.
static LaneMask find_candidates(const Question *question, LaneMask lanes, LaneMask *sure) {
  const Warp *warp = question->any.warp;
  Trail trail = {0};
  uint64_t trail_pc = 0;
  LaneMask candidates = 0;
  *sure = 0;
  EACH_LANE (lane, lanes) {
    if (trail_pc != warp->pc[lane])
      trail = trail_from(question->analysis, question->code, (Thread){question->any.grid, warp, lane});
    trail_pc = warp->pc[lane];
    if (!trail.exists) continue;
    candidates |= lane_bit(lane);
    const bool was_active_at_fault = warp->fault.code && has_lane(warp->active, lane) && !trail.has_joined;
    if (!trail.can_be_avoided || was_active_at_fault) *sure |= lane_bit(lane);
  }
  return candidates;
}

Access backtrack_access(CodeAnalysis *analysis, Code code, const Operand *operand, Thread any, LaneMask lanes,
                        LaneMask *sure) {
  const Question question = {.analysis = analysis, .code = code, .operand = operand, .any = any};
  Access access = access_of(instruction_at(analysis, code), code, operand);
  const LaneMask candidates = find_candidates(&question, lanes, sure);
  answer_with(go_backwards, &question, candidates, &access);

  LaneMask unknown = 0;
  EACH_LANE (lane, candidates)
    if (access.lanes[lane].verdict == LANE_UNKNOWN) unknown |= lane_bit(lane);
  if (unknown && can_replay(&question)) answer_with(replay, &question, unknown, &access);
  return access;
}

// For one error of the approximations. Returns whether any was used.
static bool find_visitors(CodeAnalysis *analysis, Thread any, Code code, int ulps, Visitors *visitors) {
  *visitors = (Visitors){0};
  Function *kernel = program_locate(analysis->inspector.program, any.grid->entry).function;
  if (!kernel || analysis->replay_steps >= MOST_REPLAY_STEPS) return false;
  AUTO_PAPER_RUN PaperRun *run = paper_run_from_entry(analysis, any, kernel, ulps);
  const LaneMask arrived = paper_run_to(run, code);
  analysis->replay_steps += paper_run_cost(run);
  if (paper_run_has_lost_lanes(run, code)) return false;
  *visitors = (Visitors){.arriving = arrived, .surely_passing = paper_run_exited_regardless(run)};
  return paper_run_is_approximate(run);
}

LaneMask lanes_arriving(CodeAnalysis *analysis, Thread any, Code code) {
  Visitors visitors;
  find_visitors(analysis, any, code, 0, &visitors);
  return visitors.arriving;
}

Visitors visitors_of(CodeAnalysis *analysis, Thread any, Code code) {
  Visitors visitors, other;
  if (!find_visitors(analysis, any, code, 0, &visitors)) return visitors;
  for (int ulps = -MOST_ULPS; visitors.surely_passing && ulps <= MOST_ULPS; ulps++) {
    if (!ulps) continue;
    find_visitors(analysis, any, code, ulps, &other);
    visitors.surely_passing &= other.surely_passing;
  }
  return visitors;
}
