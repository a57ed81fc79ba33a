#include "backend/analysis/machine/foresight.h"

#include "backend/symbols/instruction.h"

enum { FURTHEST = 600 };

typedef struct {
  Machine machine;
  RegisterSet written, unknown;
  uint32_t values[BANK_COUNT][MAX_REGISTERS + 1], written_at[BANK_COUNT][MAX_REGISTERS + 1];
  uint32_t steps;
  uint32_t newest_read;  // the latest step whose result has been read
} Run;

static bool read_ahead(Machine *machine, Register where, uint32_t *value) {
  Run *run = (Run *)machine;
  if (where.number > MAX_REGISTERS) return false;
  if (!registers_have(&run->written, where))
    return target_read_register(machine->analyst->inspector.target, machine->thread, where, value) == KNOWN;
  *value = run->values[where.bank][where.number];
  // A descriptor or a guard is not the address.
  if (where.bank == BANK_GENERAL || where.bank == BANK_UNIFORM)
    run->newest_read = MAX(run->newest_read, run->written_at[where.bank][where.number]);
  return !registers_have(&run->unknown, where);
}

static void start_run(Run *run, Analyst *analyst, Thread thread) {
  memset(run, 0, sizeof *run);
  run->machine =
      (Machine){analyst, thread, program_locate(analyst->inspector.program, thread.warp->pc[thread.lane]),
                read_ahead, false};
}

static void write_results(Run *run, const Sass *sass, bool guard_is_known) {
  typedef struct {
    Register where;
    uint32_t value;
    bool is_known;
  } Result;
  AUTO_FREE VEC(Result) results = {0};
  RegisterSet writes = {{{0}}};
  sass_add_writes(sass, &writes);
  for (Register where = {0, 0}; where.bank < BANK_COUNT;
       where = where.number < MAX_REGISTERS ? (Register){where.bank, where.number + 1}
                                            : (Register){where.bank + 1, 0}) {
    Result result = {.where = where};
    if (!registers_have(&writes, where)) continue;
    result.is_known = guard_is_known && machine_result(&run->machine, where, &result.value);
    VEC_PUSH(results, result);
  }
  VEC_EACH (result, results) {
    const Register where = result->where;
    registers_add(&run->written, where);
    run->unknown.bits[where.bank][where.number / 64] &= ~(1ULL << where.number % 64);
    if (!result->is_known) registers_add(&run->unknown, where);
    run->values[where.bank][where.number] = result->value;
    run->written_at[where.bank][where.number] = run->steps;
  }
}

// False at the end of what can be followed.
static bool advance(Run *run) {
  Machine *machine = &run->machine;
  const Sass *sass = sass_at(machine->analyst, machine->code);
  const Flow flow = instruction_flow(machine->code);
  bool runs = true;
  if (!sass || ++run->steps > FURTHEST) return false;
  bool is_decided = machine_guard(machine, &runs);
  uint32_t second = 1;
  if (flow.kind == FLOW_BRANCH && runs && sass->operands->is_predicate)
    is_decided &= machine_operand(machine, sass->operands, &second);
  // Where these go depends on the other lanes, which are taken to be together.
  runs = runs && second && !(flow.kind == FLOW_BRANCH && sass_has(sass, "DIV"));
  const bool stays_in_line =
      flow.kind == FLOW_PLAIN || flow.kind == FLOW_BARRIER || flow.kind == FLOW_CONVERGE;
  if (!stays_in_line && (!is_decided || (runs && flow.kind != FLOW_BRANCH))) return false;
  if (runs || !is_decided) write_results(run, sass, is_decided);
  machine->code = flow.kind == FLOW_BRANCH && runs ? (Code){machine->code.function, flow.target}
                                                   : code_step(machine->code, 1);
  return true;
}

// Whether the run stands at an access that is wanted, which it then describes.
static bool is_at_access(Run *run, Wanted wanted, Prospect *prospect, const Operand **operand) {
  const Sass *sass = sass_at(run->machine.analyst, run->machine.code);
  for (size_t number = 0; (*operand = access_operand(sass, number)); number++) {
    const Access access = access_of(sass, run->machine.code, *operand);
    if (sass->guard.kind == OPERAND_NUMBER && sass->guard.is_inverted) return false;
    run->newest_read = 0;
    const LaneAccess lane = access_lane(&run->machine, &access, *operand);
    // Under -G every access is generic, and only its address tells. An address that is in no window is
    // global.
    const Space space = access.space != SPACE_GENERIC       ? access.space
                        : !lane_has_address(&lane)          ? SPACE_GENERIC
                        : lane.place.space == SPACE_GENERIC ? SPACE_GLOBAL
                                                            : lane.place.space;
    *prospect = (Prospect){access, space, run->steps, run->newest_read};
    if (space == SPACE_GENERIC ? lane.verdict == LANE_UNKNOWN
                               : wanted & (space == SPACE_SHARED   ? WANT_SHARED
                                           : space == SPACE_GLOBAL ? WANT_GLOBAL
                                                                   : 0))
      return true;
  }
  return false;
}

// Runs each lane that stands with the thread to the access, but past the first `skipped` steps.
static bool foresee_lanes(Analyst *analyst, Thread thread, const Operand *operand, uint32_t skipped,
                          Access *access) {
  AUTO_FREE Run *run = xcalloc(1, sizeof *run);
  EACH_LANE (lane, thread.warp->valid) {
    if (thread.warp->pc[lane] != thread.warp->pc[thread.lane]) continue;
    start_run(run, analyst, (Thread){thread.grid, thread.warp, lane});
    bool is_on_course = true;
    while (is_on_course && (run->machine.code.address != access->code.address || run->steps < skipped))
      is_on_course = advance(run);
    if (is_on_course) access->lanes[lane] = access_lane(&run->machine, access, operand);
    if (access->lanes[lane].verdict == LANE_UNKNOWN) return false;
  }
  return true;
}

static bool has_lanes(const Access *access) {
  for (const LaneAccess *lane = access->lanes; lane < access->lanes + WARP_SIZE; lane++)
    if (lane_has_address(lane)) return true;
  return false;
}

bool foresee_access(Analyst *analyst, Thread thread, Wanted wanted, Prospect *prospect, Error *error) {
  AUTO_FREE Run *run = xcalloc(1, sizeof *run);
  uint32_t skipped = 0;
  start_run(run, analyst, thread);
  do {
    const Operand *operand;
    if (!is_at_access(run, wanted, prospect, &operand)) continue;
    if (!foresee_lanes(analyst, thread, operand, skipped, &prospect->access))
      return FAIL(error,
                  "The address of the next access is not computed yet, and cannot be foreseen; it is %u "
                  "instruction%s ahead.",
                  prospect->distance, plural(prospect->distance));
    if (has_lanes(&prospect->access)) return true;
    skipped = run->steps + 1;
  } while (advance(run));
  if (*analyst->trouble.message) return FAIL(error, "%s", analyst->trouble.message);
  return FAIL(
      error,
      "This warp makes no %s access before its next call, its end, or a branch that cannot be foreseen.",
      wanted == WANT_SHARED   ? "shared-memory"
      : wanted == WANT_GLOBAL ? "global-memory"
                              : "memory");
}
