#include "backend/analysis/dataflow/lookahead.h"

#include "backend/analysis/dataflow/paper_run.h"

typedef enum { FOUND_NOTHING, FOUND_ACCESS, FOUND_UNKNOWN_ADDRESS } Finding;

typedef struct {
  CodeAnalysis *analysis;
  Thread thread;
  Wanted wanted;
  bool is_approximate;
} Search;

// Under -G every access is generic, and only its address tells. An address that is in no window is global.
static Space space_of(const Operand *operand, const LaneAccess *lane) {
  if (operand->space != SPACE_GENERIC || !lane_has_address(lane)) return operand->space;
  return lane->place.space == SPACE_GENERIC ? SPACE_GLOBAL : lane->place.space;
}

static bool may_be_wanted(Wanted wanted, Space space, const LaneAccess *lane) {
  switch (space) {
    case SPACE_GENERIC: return lane->verdict == LANE_UNKNOWN;
    case SPACE_SHARED: return wanted & WANT_SHARED;
    case SPACE_GLOBAL: return wanted & WANT_GLOBAL;
    default: return false;
  }
}

// Lanes that are on another way are brought to the access too. That is done on a copy, since the search goes
// on from here if it turns out that no lane makes the access.
static Finding fill_in_lanes(Search *search, const PaperRun *run, const Operand *operand, Access *access) {
  if (paper_run_has_lost_lanes(run, access->code)) return FOUND_UNKNOWN_ADDRESS;
  AUTO_PAPER_RUN PaperRun *copy = paper_run_copy(run);
  const LaneMask arrived = paper_run_to(copy, access->code);
  search->is_approximate |= paper_run_is_approximate(copy);
  Finding finding = FOUND_NOTHING;
  EACH_LANE (lane, arrived) {
    access->lanes[lane] = paper_run_access(copy, lane, operand, NULL);
    if (access->lanes[lane].verdict == LANE_UNKNOWN) return FOUND_UNKNOWN_ADDRESS;
    if (lane_has_address(&access->lanes[lane])) finding = FOUND_ACCESS;
  }
  return finding;
}

// Looks at the instruction at which the thread stands.
static Finding look_here(Search *search, PaperRun *run, Prospect *prospect) {
  const uint32_t lane = search->thread.lane;
  const Code code = paper_run_code(run, lane);
  const Instruction *instruction = instruction_at(search->analysis, code);
  if (!instruction || instruction_never_runs(instruction)) return FOUND_NOTHING;

  const Operand *operand;
  for (size_t number = 0; (operand = instruction_access(instruction, number)); number++) {
    *prospect =
        (Prospect){.access = access_of(instruction, code, operand), .distance = paper_run_steps(run, lane)};
    const LaneAccess own = paper_run_access(run, lane, operand, &prospect->steps_to_address);
    prospect->space = space_of(operand, &own);
    if (may_be_wanted(search->wanted, prospect->space, &own))
      return fill_in_lanes(search, run, operand, &prospect->access);
  }
  return FOUND_NOTHING;
}

static LaneMask lanes_beside(Thread thread) {
  LaneMask lanes = 0;
  EACH_LANE (lane, thread.warp->valid)
    if (thread.warp->pc[lane] == thread.warp->pc[thread.lane]) lanes |= lane_bit(lane);
  return lanes;
}

static Finding find_access(Search *search, int ulps, Prospect *prospect) {
  const Thread thread = search->thread;
  AUTO_PAPER_RUN PaperRun *run = paper_run_from_here(search->analysis, thread, lanes_beside(thread), ulps);
  while (has_lane(paper_run_running(run), thread.lane)) {
    const LaneMask lanes = paper_run_next(run);
    const Finding finding = has_lane(lanes, thread.lane) ? look_here(search, run, prospect) : FOUND_NOTHING;
    if (finding != FOUND_NOTHING) return finding;
    paper_run_step(run, lanes);
  }
  return FOUND_NOTHING;
}

static bool holds_for_every_error(Search *search, Access *access) {
  for (int ulps = -MOST_ULPS; ulps <= MOST_ULPS; ulps++) {
    Prospect other;
    if (!ulps) continue;
    if (find_access(search, ulps, &other) != FOUND_ACCESS ||
        other.access.code.address != access->code.address)
      return false;
    access_keep_agreed(access, &other.access);
  }
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    if (access->lanes[lane].verdict == LANE_UNKNOWN) return false;
  return true;
}

bool lookahead_access(CodeAnalysis *analysis, Thread thread, Wanted wanted, Prospect *prospect,
                      Error *error) {
  static const char *const memories[] = {
      [WANT_SHARED] = "shared-memory", [WANT_GLOBAL] = "global-memory", [WANT_EITHER] = "memory"};
  Search search = {.analysis = analysis, .thread = thread, .wanted = wanted};
  const Finding finding = find_access(&search, 0, prospect);
  if (finding == FOUND_ACCESS &&
      (!search.is_approximate || holds_for_every_error(&search, &prospect->access)))
    return true;
  if (finding != FOUND_NOTHING)
    return FAIL(error,
                "The address of the next access is not computed yet, and cannot be foreseen; it is %u "
                "instruction%s ahead.",
                prospect->distance, plural(prospect->distance));
  if (*analysis->trouble.message) return FAIL(error, "%s", analysis->trouble.message);
  return FAIL(
      error,
      "This warp makes no %s access before its next call, its end, or a branch that cannot be foreseen.",
      memories[wanted]);
}
