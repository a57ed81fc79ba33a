#include "backend/analysis/dataflow/backtrack.h"

#include "backend/analysis/dataflow/paper_run.h"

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
  uint32_t lane;
  RegisterSet lost;  // what it has written since
  int depth;
  bool has_recomputed;
} Moment;

static bool read_back(WarpState *state, uint32_t lane, Register where, uint32_t *value);

static Moment moment_at(Search *search, Code code, uint32_t lane, const RegisterSet *lost) {
  Moment moment = {
      .view = warp_view(search->analysis, search->any, code), .search = search, .lane = lane, .lost = *lost};
  moment.view.state.read_register = read_back;
  moment.view.state.ulps = search->ulps;
  return moment;
}

// `written` is what lies between the two.
static Moment moment_before(const Moment *later, Code code, uint32_t lane, const RegisterSet *written) {
  Moment moment = moment_at(later->search, code, lane, &later->lost);
  registers_add_all(&moment.lost, written);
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

static Result result_at(Moment *moment) {
  Search *search = moment->search;
  const uint64_t key = code_pc(moment->view.code) / INSTRUCTION_SIZE * WARP_SIZE + moment->lane;
  size_t at;
  if (index_find(&search->result_index, key, &at)) return search->results.items[at];
  if (search->results.count == MOST_RESULTS) return (Result){.is_decided = false};

  const Instruction *instruction = instruction_at(search->analysis, moment->view.code);
  Result result = {.is_decided = false};
  result.is_decided = interpret_guard(instruction, &moment->view.state, moment->lane, &result.has_run);
  if (result.is_decided && result.has_run)
    interpret(instruction, &moment->view.state, moment->lane, &result.effects);
  result.rests_on_memory = moment->view.has_read_memory;
  search->is_approximate |= result.effects.is_approximate;
  if (search->results.count == MOST_RESULTS) return result;
  index_put(&search->result_index, key, search->results.count);
  VEC_PUSH(search->results, result);
  return result;
}

static bool recompute(Moment *moment, Register where, uint32_t *value) {
  const WarpView *view = &moment->view;
  const Writer writer = find_writer(view->analysis, view->code, where);
  Code code = writer.code;
  moment->has_recomputed = true;
  if (writer.kind == WRITER_UNKNOWN) return false;
  if (writer.kind == WRITER_CALLER &&
      !find_call_into(view->analysis, warp_view_thread(view, moment->lane), view->code.function, &code))
    return false;

  Moment earlier = moment_before(moment, code, moment->lane, &writer.written);
  if (writer.kind == WRITER_CALLER) return read_through(moment, &earlier, where, value);
  const Result result = result_at(&earlier);
  moment->view.has_read_memory |= result.rests_on_memory;
  if (!result.is_decided) return false;
  // An instruction whose guard was false left the register as it was.
  if (!result.has_run) return read_through(moment, &earlier, where, value);
  return effects_value(&result.effects, where, value);
}

// For a shuffle. The other lane may have gone another way since, and written other registers on it.
static bool read_other_lane(Moment *moment, uint32_t lane, Register where, uint32_t *value) {
  const WarpView *view = &moment->view;
  if (!has_lane(view->any.warp->valid, lane)) return false;
  const Trail trail = trail_from(view->analysis, view->code, warp_view_thread(view, lane));
  if (!trail.exists) return false;
  Moment other = moment_before(moment, view->code, lane, &trail.written);
  return read_through(moment, &other, where, value);
}

static bool read_back(WarpState *state, uint32_t lane, Register where, uint32_t *value) {
  Moment *moment = (Moment *)state;
  if (moment->depth > DEEPEST || where.number > MAX_REGISTERS) return false;
  if (lane != moment->lane) return read_other_lane(moment, lane, where, value);
  if (registers_have(&moment->lost, where)) return recompute(moment, where, value);
  return warp_view_read_register(state, lane, where, value);
}

bool backtrack_operand(CodeAnalysis *analysis, Code code, Thread thread, const RegisterSet *lost,
                       const Operand *operand, uint64_t *value) {
  AUTO_SEARCH Search search = {.analysis = analysis, .any = thread};
  Moment moment = moment_at(&search, code, thread.lane, lost);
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
    Moment moment = moment_at(&search, question->code, lane, &trail.written);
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
