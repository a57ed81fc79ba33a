#include "backend/analysis/machine/hindsight.h"

#include "backend/symbols/instruction.h"

static void add_to_trail(Analyst *analyst, const Codes *codes, Trail *trail) {
  VEC_EACH (code, *codes) {
    const Sass *sass = sass_at(analyst, *code);
    const Flow flow = instruction_flow(*code);
    if (sass) sass_add_writes(sass, &trail->written);
    if (!sass) memset(&trail->written, 0xff, sizeof trail->written);
    trail->has_joined |= flow.kind == FLOW_CONVERGE && code != codes->items;
    trail->is_straight &= flow.kind == FLOW_PLAIN || flow.kind == FLOW_BARRIER || code == codes->items ||
                          (flow.kind == FLOW_BRANCH && !flow.conditional);
  }
}

static Code call_before(Code code) {
  while (instruction_flow(code_step(code, -1)).kind != FLOW_UNKNOWN &&
         instruction_flow(code).kind != FLOW_CALL)
    code = code_step(code, -1);
  return code;
}

// The lane has returned from the function since.
static bool follow_return(Analyst *analyst, Code start, Code now, Trail *trail) {
  bool has_way_out = false;
  for (Code end = {start.function, start.function->start}; instruction_flow(end).kind != FLOW_UNKNOWN;
       end = code_step(end, 1)) {
    AUTO_FREE Codes between = {0};
    if (instruction_flow(end).kind != FLOW_RETURN || !code_between(analyst, start, end, &between)) continue;
    add_to_trail(analyst, &between, trail);
    has_way_out = true;
  }
  AUTO_FREE Codes since = {0};
  const Code call = now.function ? call_before(code_step(now, -1)) : now;
  if (!has_way_out || instruction_flow(call).kind != FLOW_CALL ||
      !code_between(analyst, code_step(call, 1), now, &since))
    return false;
  add_to_trail(analyst, &since, trail);
  trail->is_straight = false;
  trail->has_joined = true;
  return true;
}

Trail trail_from(Analyst *analyst, Code start, Thread thread) {
  Trail trail = {.is_straight = true};
  AUTO_STACK Stack stack;
  stack_init(&stack, analyst->inspector, thread);
  const Frame *inner = NULL;
  // Outwards, through the calls that it has entered since.
  VEC_EACH (frame, stack.frames) {
    if (inner && inner->depth == frame->depth) continue;
    inner = frame;
    if (!frame->code.function) break;
    const bool is_there = frame->code.function == start.function;
    AUTO_FREE Codes between = {0};
    if (!code_between(analyst, is_there ? start : (Code){frame->code.function, frame->code.function->start},
                      frame->code, &between))
      break;
    add_to_trail(analyst, &between, &trail);
    trail.exists = is_there;
    if (is_there) return trail;
  }
  trail = (Trail){0};
  const Code now = stack.frames.items->code;
  trail.exists = start.function && !start.function->is_kernel && now.function != start.function &&
                 follow_return(analyst, start, now, &trail);
  return trail;
}

typedef enum { SOURCE_UNKNOWN, SOURCE_INSTRUCTION, SOURCE_CALLER } Source;

// Searches backwards for the one instruction that can have written the register last. `lost` gains what is
// written from there on.
static Source find_writer(const Hindsight *sight, Register where, Code *writer, RegisterSet *lost) {
  Analyst *analyst = sight->machine.analyst;
  AUTO_FREE Index seen = {0};
  AUTO_FREE Codes pending = code_before(analyst, sight->machine.code);
  size_t writers = 0, unused;
  bool reaches_entry = sight->machine.code.address == sight->machine.code.function->start;
  while (pending.count) {
    const Code code = pending.items[--pending.count];
    const Sass *sass = sass_at(analyst, code);
    if (index_find(&seen, code.address, &unused)) continue;
    index_put(&seen, code.address, 0);
    if (!sass || --*sight->fuel <= 0) return SOURCE_UNKNOWN;
    sass_add_writes(sass, lost);
    if (sass_writes(sass, where)) {
      *writer = code;
      writers++;
      continue;
    }
    AUTO_FREE Codes before = code_before(analyst, code);
    if (!before.count && code.address != code.function->start) return SOURCE_UNKNOWN;
    reaches_entry |= code.address == code.function->start;
    VEC_EACH (earlier, before) VEC_PUSH(pending, *earlier);
  }
  return writers + reaches_entry != 1 ? SOURCE_UNKNOWN : reaches_entry ? SOURCE_CALLER : SOURCE_INSTRUCTION;
}

// The call that led into the machine's function, if the lane is still inside that, and only once.
static bool find_call(const Machine *machine, Code *call) {
  AUTO_STACK Stack stack;
  stack_init(&stack, machine->analyst->inspector, machine->thread);
  size_t found = 0;
  for (size_t at = 1; at < stack.frames.count; at++) {
    const Frame *inner = &stack.frames.items[at - 1], *outer = inner + 1;
    if (inner->depth == outer->depth || inner->code.function != machine->code.function) continue;
    *call = outer->code;
    found++;
  }
  return found == 1 && instruction_flow(*call).kind == FLOW_CALL;
}

static bool read_back(Machine *machine, Register where, uint32_t *value) {
  Hindsight *sight = (Hindsight *)machine;
  if (!registers_have(&sight->lost, where))
    return target_read_register(machine->analyst->inspector.target, machine->thread, where, value) == KNOWN;
  enum { STEP_COST = 100 };  // which bounds the depth too
  Hindsight earlier = *sight;
  bool runs = false;
  *sight->fuel -= STEP_COST;
  const Source source = find_writer(sight, where, &earlier.machine.code, &earlier.lost);
  if (source == SOURCE_UNKNOWN || (source == SOURCE_CALLER ? !find_call(machine, &earlier.machine.code)
                                                           : !machine_guard(&earlier.machine, &runs)))
    return false;
  const bool is_known =
      runs ? machine_result(&earlier.machine, where, value) : read_back(&earlier.machine, where, value);
  sight->has_recomputed = true;
  machine->has_read_memory |= earlier.machine.has_read_memory;
  return is_known;
}

Code only_writer(Analyst *analyst, Code code, Register where) {
  int fuel = HINDSIGHT_FUEL;
  Hindsight sight = {.machine = {.analyst = analyst, .code = code}, .fuel = &fuel};
  Code writer;
  return find_writer(&sight, where, &writer, &sight.lost) == SOURCE_INSTRUCTION ? writer : (Code){0};
}

Hindsight hindsight_at(Analyst *analyst, Code code, Thread thread, const Trail *trail, int *fuel) {
  *fuel = HINDSIGHT_FUEL;
  return (Hindsight){{analyst, thread, code, read_back, false}, trail->written, false, fuel};
}

// Whether some lanes can have gone round the instruction on their way to `now`.
static bool can_be_bypassed(Analyst *analyst, Code code, Code now) {
  if (now.function != code.function) return true;
  AUTO_FREE Codes between = {0};
  code_between(analyst, code, now, &between);
  VEC_PUSH(between, now);
  for (size_t at = 1; at < between.count; at++) {
    AUTO_FREE Codes before = code_before(analyst, between.items[at]);
    VEC_EACH (earlier, before) {
      bool is_on_the_way = false;
      for (size_t other = 0; other + 1 < between.count; other++)
        is_on_the_way |= between.items[other].address == earlier->address;
      if (!is_on_the_way) return true;
    }
  }
  return false;
}

Access hindsight_access(Analyst *analyst, Code code, const Operand *operand, Thread any, LaneMask lanes,
                        LaneMask *sure) {
  Access access = access_of(sass_at(analyst, code), code, operand);
  Trail trail = {0};
  uint64_t trail_pc = 0;
  bool has_passed = false;
  *sure = 0;
  EACH_LANE (lane, lanes) {
    const Thread thread = {any.grid, any.warp, lane};
    if (trail_pc != thread.warp->pc[lane]) {
      trail_pc = thread.warp->pc[lane];
      trail = trail_from(analyst, code, thread);
      has_passed = trail.exists &&
                   !can_be_bypassed(analyst, code, program_locate(analyst->inspector.program, trail_pc));
    }
    if (!trail.exists) continue;
    int fuel;
    Hindsight sight = hindsight_at(analyst, code, thread, &trail, &fuel);
    access.lanes[lane] = access_lane(&sight.machine, &access, operand);
    access.lanes[lane].is_recomputed = sight.has_recomputed;
    if (has_passed || (thread.warp->fault.code && has_lane(thread.warp->active, lane) && !trail.has_joined))
      *sure |= lane_bit(lane);
  }
  return access;
}
