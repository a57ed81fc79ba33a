#include "backend/analysis/explain/blame.h"

#include "backend/symbols/instruction.h"

// The driver maps device memory in pages of the first size. Addresses within the second of each other are
// taken for one allocation when nothing else tells.
enum { LARGE_PAGE_BITS = 21, NEIGHBOURHOOD_BITS = 26 };

// __trap() and __brkpt() are the same instruction. Only under -G does a function's name tell them apart.
static Code trap_behind(const Program *program, const Warp *warp) {
  const Code code = code_step(program_locate(program, warp->pc[warp_leader(warp)]), -1);
  const bool is_trap = warp->trapped && instruction_flow(code).kind == FLOW_TRAP;
  return is_trap && strcmp(function_name(code.function), "__brkpt") != 0 ? code : (Code){0};
}

bool warp_is_to_blame(const Program *program, const Warp *warp) {
  return warp->fault.code || trap_behind(program, warp).function;
}

static LaneMask lanes_with(const Access *access, Verdict verdict) {
  LaneMask lanes = 0;
  for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
    lanes |= access->lanes[lane].verdict == verdict ? lane_bit(lane) : 0;
  return lanes;
}

static LaneMask lanes_near(const Access *access, LaneMask among, uint64_t address, unsigned bits) {
  LaneMask lanes = 0;
  EACH_LANE (lane, among) {
    const uint64_t raw = access->lanes[lane].raw;
    if (bits == NEIGHBOURHOOD_BITS ? (MAX(raw, address) - MIN(raw, address)) >> bits == 0
                                   : raw >> bits == address >> bits)
      lanes |= lane_bit(lane);
  }
  return lanes;
}

static bool rests_on_memory(const Access *access, LaneMask lanes) {
  EACH_LANE (lane, lanes)
    if (access->lanes[lane].rests_on_memory) return true;
  return false;
}

// With no memory to check against, those that stand apart from most of the warp.
static LaneMask outliers(const Access *access, LaneMask suspects) {
  EACH_LANE (lane, suspects) {
    const LaneMask near = lanes_near(access, suspects, access->lanes[lane].raw, NEIGHBOURHOOD_BITS);
    if (near != suspects && 2 * count_lanes(near) > count_lanes(suspects)) return suspects & ~near;
  }
  return suspects;
}

// At least one lane that made the access was wrong. So a lane is guilty for certain if it made it and is
// wrong on its face, or if every other is cleared; and lanes on one page stand or fall together.
static void weigh(Blame *blame, LaneMask sure) {
  const Access *access = &blame->access;
  const LaneMask misaligned = lanes_with(access, LANE_MISALIGNED), absent = lanes_with(access, LANE_ABSENT),
                 unknown = lanes_with(access, LANE_UNKNOWN),
                 wrong = misaligned | lanes_with(access, LANE_OUT_OF_RANGE);
  const LaneMask suspects = wrong | absent | unknown, first = suspects & (0 - suspects);
  const bool is_about_alignment = blame->any.warp->fault.code == FAULT_MISALIGNED;
  if (wrong & sure) {
    blame->guilty = wrong & sure;
    blame->is_certain = true;
  } else if (suspects == first && suspects && !(is_about_alignment && absent)) {
    blame->guilty = suspects;
    // A lane whose address is not known is convicted only by the absence of any other.
    blame->is_certain = !unknown || !blame->has_gone_on;
  } else if (wrong || (absent && !is_about_alignment)) {
    const LaneMask together =
        absent ? lanes_near(access, absent, access->lanes[next_lane(absent, 0)].raw, LARGE_PAGE_BITS) : 0;
    blame->guilty = wrong ? wrong : lanes_with(access, LANE_VALID) ? absent : outliers(access, absent);
    blame->is_certain = together == suspects && (together & sure) == together && !blame->has_gone_on;
  } else {
    blame->guilty = unknown;
  }
  blame->is_certain &= !rests_on_memory(access, blame->guilty);
}

static bool blame_address(Analyst *analyst, Blame *blame, LaneMask candidates) {
  const Instruction *sass = sass_at(analyst, blame->code);
  const Operand *operand;
  Blame best = *blame;
  for (size_t number = 0; (operand = instruction_access(sass, number)); number++) {
    Blame tried = *blame;
    LaneMask sure;
    tried.kind = BLAME_ADDRESS;
    tried.access = hindsight_access(analyst, blame->code, operand, blame->any, candidates, &sure);
    weigh(&tried, sure);
    if (!number || (tried.guilty && (!best.guilty || (tried.is_certain && !best.is_certain)))) best = tried;
  }
  *blame = best;
  return blame->kind == BLAME_ADDRESS;
}

static bool blame_mask(Analyst *analyst, Blame *blame, const Trail *trail) {
  const Instruction *sass = sass_at(analyst, blame->code);
  const Operand *operand = sass ? instruction_warp_mask(sass) : NULL;
  if (!operand) return false;
  EACH_LANE (lane, blame->any.warp->active) {
    const Thread thread = {blame->any.grid, blame->any.warp, lane};
    uint64_t bits;
    if (!hindsight_operand(analyst, blame->code, thread, &trail->written, operand, &bits)) continue;
    const LaneMask mask = (LaneMask)(operand->is_inverted ? ~bits : bits);
    if (has_lane(mask, lane)) continue;
    blame->guilty |= lane_bit(lane);
    blame->mask = mask;
  }
  blame->is_certain = blame->guilty && !trail->has_joined;
  return blame->guilty;
}

// The lanes that are deepest in their stacks. Returns whether they have run out of it.
static bool blame_stack(const Analyst *analyst, Blame *blame) {
  const Warp *warp = blame->any.warp;
  uint32_t lowest = UINT32_MAX, pointer;
  LaneMask deepest = 0;
  EACH_LANE (lane, warp->valid) {
    if (target_read_register(analyst->inspector.target, (Thread){blame->any.grid, warp, lane},
                             (Register){BANK_GENERAL, STACK_POINTER}, &pointer) != KNOWN)
      return false;
    deepest = pointer < lowest ? lane_bit(lane) : deepest | (pointer == lowest ? lane_bit(lane) : 0);
    lowest = MIN(lowest, pointer);
  }
  // Optimised code does not check its stack: an ordinary store to its own frame faults.
  AUTO_STACK Stack stack;
  stack_init(&stack, analyst->inspector, (Thread){blame->any.grid, warp, next_lane(deepest, 0)});
  bool recurses = false;
  VEC_EACH (frame, stack.frames)
    recurses |= frame->depth && frame->code.function == stack.frames.items->code.function;
  const bool is_told = fault_is_stack_overflow(warp->fault.code);
  const bool is_likely = recurses && blame->kind == BLAME_ADDRESS && blame->access.space == SPACE_LOCAL &&
                         !lanes_with(&blame->access, LANE_OUT_OF_RANGE);
  if (!is_told && !is_likely) return false;
  blame->kind = BLAME_STACK;
  blame->guilty = deepest;
  blame->is_certain = is_told && (deepest & warp->active) == deepest;
  return true;
}

static bool lanes_have_exited(Thread any) {
  const uint64_t left = dim3_volume(any.grid->block_dim) - any.warp->first_thread;
  return (uint64_t)count_lanes(any.warp->valid) < MIN(left, WARP_SIZE);
}

Blame blame_warp(Analyst *analyst, Thread any) {
  const Program *program = analyst->inspector.program;
  const Warp *warp = any.warp;
  const Code now = program_locate(program, warp->pc[warp_leader(warp)]);
  Blame blame = {.kind = BLAME_OTHER, .any = {any.grid, warp, warp_leader(warp)}};
  blame.code = !warp->fault.code    ? trap_behind(program, warp)
               : warp->fault.has_pc ? program_locate(program, warp->fault.pc)
                                    : now;
  const Trail trail = blame.code.function && warp->fault.code != FAULT_ASSERT
                          ? trail_from(analyst, blame.code, blame.any)
                          : (Trail){0};
  // On a straight way the lanes that are active are the ones that were.
  const bool is_precise = !warp->fault.has_pc || !now.function || (trail.exists && trail.is_straight);
  blame.has_gone_on = !is_precise && lanes_have_exited(any);
  if (warp->fault.code && warp->fault.code != FAULT_ASSERT && warp->fault.has_pc)
    blame_address(analyst, &blame, is_precise ? warp->active : warp->valid);
  if (blame_stack(analyst, &blame) || (blame.kind == BLAME_ADDRESS && blame.guilty)) return blame;
  if (warp->fault.has_pc && blame_mask(analyst, &blame, &trail)) {
    blame.kind = BLAME_MASK;
    return blame;
  }
  const FlowKind flow = instruction_flow(blame.code).kind;
  const bool has_jumped = !now.function || flow == FLOW_CALL || flow == FLOW_INDIRECT || flow == FLOW_RETURN;
  blame.kind = warp->fault.code == FAULT_ASSERT ? BLAME_ASSERTION
               : !warp->fault.code              ? BLAME_TRAP
               : has_jumped                     ? BLAME_JUMP
                                                : BLAME_OTHER;
  blame.guilty = warp->active;
  // Every lane that is inside a failed assertion or at a trap has earned it.
  const bool convicts_all = blame.kind == BLAME_ASSERTION ||
                            (blame.kind == BLAME_TRAP && !instruction_flow(blame.code).conditional);
  blame.is_certain =
      convicts_all || (count_lanes(warp->active) == 1 && (is_precise || blame.kind == BLAME_JUMP));
  return blame;
}

Blame blame_likewise(Analyst *analyst, Thread any, const Blame *like) {
  Blame blame = {.kind = BLAME_ADDRESS, .any = any, .code = like->code, .is_certain = true};
  const Operand *operand = instruction_access(sass_at(analyst, like->code), 0);
  LaneMask sure;
  blame.access = hindsight_access(analyst, like->code, operand, any, any.warp->valid, &sure);
  blame.guilty = lanes_with(&blame.access, LANE_MISALIGNED) | lanes_with(&blame.access, LANE_OUT_OF_RANGE);
  EACH_LANE (lane, like->guilty)
    if (like->access.lanes[lane].verdict == LANE_ABSENT)
      blame.guilty |= lanes_near(&blame.access, lanes_with(&blame.access, LANE_ABSENT),
                                 like->access.lanes[lane].raw, LARGE_PAGE_BITS);
  blame.guilty &= sure;
  // A warp that stands at the access has yet to make it.
  EACH_LANE (lane, blame.guilty)
    if (any.warp->pc[lane] == code_pc(like->code) || blame.access.lanes[lane].rests_on_memory)
      blame.guilty &= ~lane_bit(lane);
  return blame;
}
