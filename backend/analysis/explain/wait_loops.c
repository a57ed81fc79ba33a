#include "backend/analysis/explain/wait_loops.h"

#include "backend/analysis/dataflow/lone_run.h"

void wait_loops_deinit(WaitLoops *loops) {
  VEC_EACH (loop, loops->loops) {
    VEC_FREE((*loop)->body);
    free(*loop);
  }
  VEC_FREE(loops->loops);
  index_free(&loops->loop_index);
  sync_map_deinit(&loops->map);
}

static bool is_among(const Addresses *sorted, uint64_t address) {
  const size_t end = count_up_to(sorted->items, sorted->count, sizeof address, 0, address);
  return end && sorted->items[end - 1] == address;
}

bool loop_has(const Loop *loop, Code code) {
  return code.function == loop->start.function && is_among(&loop->body, code.address);
}

// What a cycle may pass.
typedef enum {
  PASSES_ALL_BUT_BARRIERS,
  PASSES_NO_WORK,
  PASSES_ONE_TEST,   // and no work
  PASSES_HANDOVERS,  // barriers and shared stores, but no other work
} Passes;

typedef struct {
  FlowWalk walk;
  SyncMap *map;
  Code through;
  Passes passes;
  Addresses ahead;  // in order
} CycleSearch;

static bool is_shared_store(const Instruction *instruction) {
  const Operand *address = instruction_access(instruction, 0);
  return instruction_operation(instruction) == OPERATION_STORE && address && address->space == SPACE_SHARED;
}

// A retry may have a second test, which has a guard.
static bool starts_a_wait(SyncMap *map, Code code) {
  return sync_kinds_under(map, code) & SYNC_TEST && !instruction_flow(code).conditional;
}

// A short function with a barrier is taken to be no more than that, as __syncthreads_and is under -G.
static bool may_pass_call(const CycleSearch *search, Code call) {
  const SyncSummary callee = sync_summary(search->map, sync_callee(search->map, call));
  if (callee.kinds & SYNC_SUPPLY) return false;
  return !(callee.kinds & SYNC_BARRIER) ||
         (search->passes == PASSES_HANDOVERS && callee.length <= SHORT_HELPER);
}

static bool may_pass(const CycleSearch *search, Code code) {
  if (is_block_barrier(code)) return search->passes == PASSES_HANDOVERS && is_whole_block_barrier(code);
  if (search->passes == PASSES_ALL_BUT_BARRIERS) return true;
  if (search->passes == PASSES_ONE_TEST && code.address != search->through.address &&
      starts_a_wait(search->map, code))
    return false;
  if (instruction_flow(code).kind == FLOW_CALL) return may_pass_call(search, code);
  const Instruction *instruction = instruction_at(search->map->analysis, code);
  if (!instruction) return false;
  if (search->passes == PASSES_HANDOVERS && is_shared_store(instruction)) return true;
  return !instruction_is_work(instruction, sync_kinds_at(code));
}

static WalkVerdict visit_for_cycle(FlowWalk *walk, uint64_t address) {
  const CycleSearch *search = (const CycleSearch *)walk;
  if (walk->goes_backwards) return is_among(&search->ahead, address) ? WALK_ON : WALK_AVOID;
  return may_pass(search, (Code){search->through.function, address}) ? WALK_ON : WALK_AVOID;
}

// In order; none if there is no cycle.
static Addresses cycles_through(SyncMap *map, Code code, Passes passes) {
  CycleSearch search = {.walk = {.graph = code_graph(code), .visit = visit_for_cycle},
                        .map = map,
                        .through = code,
                        .passes = passes};
  Addresses body = {0};
  if (!flow_graph_has(search.walk.graph, code.address)) return body;
  flow_graph_walk(&search.walk, code.address, &search.ahead);
  addresses_sort(&search.ahead);
  search.walk.goes_backwards = true;
  if (is_among(&search.ahead, code.address)) flow_graph_walk(&search.walk, code.address, &body);
  VEC_FREE(search.ahead);
  addresses_sort(&body);
  return body;
}

// Takes over the body.
static Loop loop_of(WaitKind kind, Code read, Function *function, Addresses body) {
  return (Loop){.kind = kind, .start = {function, body.items[0]}, .read = read, .body = body};
}

// The way round an outer loop can skip all its work and pass several waits, so each test is tried alone.
static bool find_mbarrier_wait(SyncMap *map, Code code, const Addresses *idle, Loop *loop) {
  VEC_EACH (address, *idle) {
    const Code test = {code.function, *address};
    if (!starts_a_wait(map, test)) continue;
    Addresses body = cycles_through(map, test, PASSES_ONE_TEST);
    if (body.count && is_among(&body, code.address)) {
      *loop = loop_of(WAIT_MBARRIER, test, code.function, body);
      return true;
    }
    VEC_FREE(body);
  }
  return false;
}

static bool is_written_in(SyncMap *map, Function *function, const Addresses *body, Register where) {
  VEC_EACH (address, *body)
    if (registers_have(&instruction_at(map->analysis, (Code){function, *address})->writes, where))
      return true;
  return false;
}

// Nothing marks a volatile load of shared memory. But a loop that only reads one place there can end only if
// another thread writes it.
static Code find_shared_poll(SyncMap *map, Function *function, const Addresses *body) {
  enum { LONGEST_SPIN = 64 };  // with room for libcu++'s back-off
  Code load = {0};
  if (body->count > LONGEST_SPIN) return load;
  VEC_EACH (address, *body) {
    const Code code = {function, *address};
    const Instruction *instruction = instruction_at(map->analysis, code);
    const Operand *operand = instruction_access(instruction, 0);
    if (!operand) continue;
    if (load.function || instruction_operation(instruction) != OPERATION_LOAD) return (Code){0};
    if (operand->space != SPACE_SHARED) return (Code){0};
    if (operand->has_base && is_written_in(map, function, body, operand->base)) return (Code){0};
    load = code;
  }
  return load;
}

static Code find_poll(SyncMap *map, Function *function, const Addresses *body) {
  VEC_EACH (address, *body) {
    const Code code = {function, *address};
    const SyncKinds kinds = sync_kinds_under(map, code);
    if (kinds & SYNC_POLL && !(kinds & SYNC_TEST)) return code;
  }
  return (Code){0};
}

static bool find_lone_wait(SyncMap *map, Code code, Loop *loop) {
  Addresses idle = cycles_through(map, code, PASSES_NO_WORK);
  if (!idle.count) return false;
  if (find_mbarrier_wait(map, code, &idle, loop)) {
    VEC_FREE(idle);
    return true;
  }
  Code read = find_poll(map, code.function, &idle);
  if (!read.function) read = find_shared_poll(map, code.function, &idle);
  if (read.function)
    *loop = loop_of(WAIT_POLL, read, code.function, idle);
  else
    VEC_FREE(idle);
  return read.function;
}

static bool may_be_in_block_wait(SyncMap *map, Code code) {
  const SyncKinds kinds = sync_summary(map, code.function).kinds;
  if (!(kinds & SYNC_POLL) || !(kinds & SYNC_BARRIER)) return false;
  AUTO_FREE Addresses body = {0};
  return flow_graph_loop(code_graph(code), code.address, NULL, &body) &&
         find_poll(map, code.function, &body).function;
}

static bool has_inner_wait(SyncMap *map, Function *function, const Addresses *body) {
  VEC_EACH (address, *body) {
    const Code code = {function, *address};
    if (!(sync_kinds_under(map, code) & (SYNC_POLL | SYNC_TEST))) continue;
    AUTO_FREE Addresses own = cycles_through(map, code, PASSES_NO_WORK);
    if (own.count) return true;
  }
  return false;
}

// A loop around a wait, such as a grid barrier, is not one itself.
static bool find_block_wait(SyncMap *map, Code code, Loop *loop) {
  if (!may_be_in_block_wait(map, code)) return false;
  Addresses body = cycles_through(map, code, PASSES_HANDOVERS);
  const Code read = find_poll(map, code.function, &body);
  if (!body.count || !read.function || has_inner_wait(map, code.function, &body)) {
    VEC_FREE(body);
    return false;
  }
  *loop = loop_of(WAIT_POLL, read, code.function, body);
  loop->is_for_whole_block = true;
  return true;
}

static Loop find_loop(SyncMap *map, Code code) {
  Loop loop = {.kind = WAIT_NONE, .start = code};
  Addresses body = cycles_through(map, code, PASSES_ALL_BUT_BARRIERS);
  const bool is_a_wait =
      (body.count && find_lone_wait(map, code, &loop)) || find_block_wait(map, code, &loop);
  if (!is_a_wait && body.count) return loop_of(WAIT_LOOP, (Code){0}, code.function, body);
  VEC_FREE(body);
  return loop;
}

const Loop *loop_at(WaitLoops *loops, Code code) {
  size_t at = loops->loops.count;
  if (!index_find(&loops->loop_index, code_key(code), &at)) {
    Loop *loop = xcalloc(1, sizeof *loop);
    *loop = find_loop(&loops->map, code);
    index_put(&loops->loop_index, code_key(code), at);
    VEC_PUSH(loops->loops, loop);
  }
  return loops->loops.items[at];
}

const Loop *loop_in_stack(WaitLoops *loops, const Stack *stack, uint32_t *depth) {
  const Loop *best = NULL;
  VEC_EACH (frame, stack->frames) {
    if (best && best->kind < WAIT_LOOP) break;
    const Loop *loop = loop_at(loops, frame->code);
    if (best && loop->kind >= best->kind) continue;
    best = loop;
    *depth = frame->depth;
  }
  return best;
}

const Loop *block_wait_at(WaitLoops *loops, Code code) {
  if (!(sync_summary(&loops->map, code.function).kinds & SYNC_POLL)) return NULL;
  const Loop *loop = loop_at(loops, code);
  return loop->is_for_whole_block ? loop : NULL;
}
