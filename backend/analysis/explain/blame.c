#include "backend/analysis/explain/blame.h"

#include "backend/analysis/explain/cluster_peer.h"
#include "backend/isa/bulk_copy.h"
#include "backend/symbols/code_flow.h"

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

// Once a warp has joined up again, a lane that went round the access has any rubbish where the address was.
// If that competes with a likely address, a run on paper from the kernel's start tells who came this way.
static void clear_bypassers(CodeAnalysis *analysis, Blame *blame) {
  if (blame->is_certain || !lanes_with(&blame->access, LANE_OUT_OF_RANGE) ||
      !lanes_with(&blame->access, LANE_ABSENT))
    return;
  const Visitors visitors = visitors_of(analysis, blame->any, blame->code);
  const LaneMask cleared = ~visitors.arriving & ~lanes_with(&blame->access, LANE_IDLE);
  Blame rest = *blame;
  EACH_LANE (lane, cleared) rest.access.lanes[lane].verdict = LANE_IDLE;
  weigh(&rest, 0);
  rest.is_certain &= (cleared & visitors.surely_passing) == cleared;
  if (rest.guilty) *blame = rest;
}

static bool blame_address(CodeAnalysis *analysis, Blame *blame, LaneMask candidates) {
  const Instruction *instruction = instruction_at(analysis, blame->code);
  const Operand *operand;
  Blame best = *blame;
  for (size_t number = 0; (operand = instruction_access(instruction, number)); number++) {
    Blame tried = *blame;
    LaneMask sure;
    tried.kind = BLAME_ADDRESS;
    tried.operand = operand;
    tried.access = backtrack_access(analysis, blame->code, operand, blame->any, candidates, &sure);
    weigh(&tried, sure);
    clear_bypassers(analysis, &tried);
    if (!number || (tried.guilty && (!best.guilty || (tried.is_certain && !best.is_certain)))) best = tried;
  }
  *blame = best;
  return blame->kind == BLAME_ADDRESS;
}

static bool blame_mask(CodeAnalysis *analysis, Blame *blame, const Trail *trail) {
  const Instruction *instruction = instruction_at(analysis, blame->code);
  const Operand *operand = instruction ? instruction_warp_mask(instruction) : NULL;
  if (!operand) return false;
  EACH_LANE (lane, blame->any.warp->active) {
    const Thread thread = {blame->any.grid, blame->any.warp, lane};
    uint64_t bits;
    if (!backtrack_operand(analysis, blame->code, thread, &trail->written, operand, &bits)) continue;
    const LaneMask mask = (LaneMask)(operand->is_inverted ? ~bits : bits);
    if (has_lane(mask, lane)) continue;
    blame->guilty |= lane_bit(lane);
    blame->mask = mask;
  }
  blame->is_certain = blame->guilty && !trail->has_joined;
  return blame->guilty;
}

// The lanes that are deepest in their stacks. Returns whether they have run out of it.
static bool blame_stack(const CodeAnalysis *analysis, Blame *blame) {
  const Warp *warp = blame->any.warp;
  const bool is_told = fault_is_stack_overflow(warp->fault.code);
  const bool is_local = blame->kind == BLAME_ADDRESS && blame->access.space == SPACE_LOCAL;
  if (!is_told && !is_local) return false;
  uint32_t lowest = UINT32_MAX, pointer;
  LaneMask deepest = 0;
  EACH_LANE (lane, warp->valid) {
    if (target_read_register(analysis->inspector.target, (Thread){blame->any.grid, warp, lane},
                             (Register){BANK_GENERAL, STACK_POINTER}, &pointer) != KNOWN)
      return false;
    deepest = pointer < lowest ? lane_bit(lane) : deepest | (pointer == lowest ? lane_bit(lane) : 0);
    lowest = MIN(lowest, pointer);
  }
  // Optimised code does not check its stack: an ordinary store to its own frame faults.
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, (Thread){blame->any.grid, warp, next_lane(deepest, 0)});
  bool recurses = false;
  VEC_EACH (frame, stack.frames)
    recurses |= frame->depth && frame->code.function == stack.frames.items->code.function;
  const bool is_likely = recurses && is_local && !lanes_with(&blame->access, LANE_OUT_OF_RANGE);
  if (!is_told && !is_likely) return false;
  blame->kind = BLAME_STACK;
  blame->operand = NULL;
  blame->guilty = deepest;
  blame->is_certain = is_told && (deepest & warp->active) == deepest;
  return true;
}

static bool lanes_have_exited(Thread any) {
  const uint64_t left = dim3_volume(any.grid->block_dim) - any.warp->first_thread;
  return (uint64_t)count_lanes(any.warp->valid) < MIN(left, WARP_SIZE);
}

// Such a dump holds only the lanes in error, and they stand at their instruction.
static void blame_caught(CodeAnalysis *analysis, Blame *blame) {
  const Instruction *instruction = instruction_at(analysis, blame->code);
  blame->kind = BLAME_CAUGHT;
  blame->guilty = blame->any.warp->active;
  blame->is_certain = blame->any.warp->fault.code == FAULT_SANITIZER;
  blame->operand = instruction_access(instruction, 0);
  if (!blame->operand) return;
  blame->access = access_of(instruction, blame->code, blame->operand);
  WarpView view = warp_view(analysis, blame->any, blame->code);
  EACH_LANE (lane, blame->guilty) blame->access.lanes[lane] = access_lane(&view, lane, blame->operand);
}

// Every lane that is inside a failed assertion, or at a trap that has no guard, has earned it.
static void blame_own_failure(Blame *blame) {
  const Warp *warp = blame->any.warp;
  blame->kind = warp->fault.code == FAULT_ASSERT ? BLAME_ASSERTION : BLAME_TRAP;
  blame->guilty = warp->active;
  blame->is_certain = blame->kind == BLAME_ASSERTION || !instruction_flow(blame->code).conditional ||
                      count_lanes(warp->active) == 1;
}

// A bulk copy is started once for the warp. It has a thread of its own if only one can come to it.
static bool blame_bulk_copy(CodeAnalysis *analysis, Blame *blame) {
  const Instruction *instruction = instruction_at(analysis, blame->code);
  BulkCopy copy;
  if (!blame->any.warp->fault.has_pc || !instruction_bulk_copy(instruction, &copy)) return false;
  const LaneMask valid = blame->any.warp->valid;
  const LaneMask arriving = instruction->guard.kind == OPERAND_NUMBER
                                ? lanes_arriving(analysis, blame->any, blame->code) & valid
                                : 0;
  blame->kind = BLAME_BULK_COPY;
  blame->is_by_warp = count_lanes(arriving) != 1;
  blame->guilty = lane_bit(next_lane(arriving ? arriving : valid, 0));
  blame->is_certain = true;
  return true;
}

static bool blame_peer_access(CodeAnalysis *analysis, const GpuState *gpu, Blame *blame) {
  const PeerAccess peer = find_peer_access(analysis, gpu, blame->any, blame->code);
  if (!peer.lanes) return false;
  *blame = (Blame){.kind = BLAME_PEER,
                   .any = blame->any,
                   .code = peer.access.code,
                   .guilty = peer.lanes,
                   .is_certain = peer.is_certain,
                   .operand = peer.access.operand,
                   .access = peer.access};
  return true;
}

// A rank that the cluster does not have lies past its last window, where the GPU finds no memory at all.
static bool may_be_of_missing_rank(CodeAnalysis *analysis, const Blame *blame) {
  if (blame->kind != BLAME_ADDRESS || !blame->guilty || !grid_has_clusters(blame->any.grid)) return false;
  const Thread thread = {blame->any.grid, blame->any.warp, next_lane(blame->guilty, 0)};
  return addresses_missing_rank(analysis, thread, &blame->access);
}

static void blame_hardware_fault(CodeAnalysis *analysis, const GpuState *gpu, Blame *blame, Code now) {
  const Warp *warp = blame->any.warp;
  if (blame_bulk_copy(analysis, blame)) return;
  if (fault_is_about_another_block(warp->fault.code) && blame_peer_access(analysis, gpu, blame)) return;
  const Trail trail = blame->code.function ? trail_from(analysis, blame->code, blame->any) : (Trail){0};
  // On a straight way the lanes that are active are the ones that were.
  const bool is_precise = !warp->fault.has_pc || !now.function || (trail.exists && trail.is_straight);
  blame->has_gone_on = !is_precise && lanes_have_exited(blame->any);
  if (warp->fault.has_pc) blame_address(analysis, blame, is_precise ? warp->active : warp->valid);
  if (may_be_of_missing_rank(analysis, blame)) {
    blame->kind = BLAME_PEER;
    return;
  }
  if (blame_stack(analysis, blame) || (blame->kind == BLAME_ADDRESS && blame->guilty)) return;

  blame->operand = NULL;
  if (warp->fault.has_pc && blame_mask(analysis, blame, &trail)) {
    blame->kind = BLAME_MASK;
    return;
  }
  const FlowKind flow = instruction_flow(blame->code).kind;
  const bool has_jumped = !now.function || flow == FLOW_CALL || flow == FLOW_INDIRECT || flow == FLOW_RETURN;
  blame->kind = has_jumped ? BLAME_JUMP : BLAME_OTHER;
  blame->guilty = warp->active;
  blame->is_certain = count_lanes(warp->active) == 1 && (is_precise || has_jumped);
}

Blame blame_warp(CodeAnalysis *analysis, const GpuState *gpu, Thread any) {
  const Program *program = analysis->inspector.program;
  const Warp *warp = any.warp;
  const Code now = program_locate(program, warp->pc[warp_leader(warp)]);
  Blame blame = {.kind = BLAME_OTHER,
                 .any = {any.grid, warp, warp_leader(warp)},
                 .code = warp->fault.has_pc ? program_locate(program, warp->fault.pc) : now};
  switch (warp->fault.code) {
    case FAULT_SANITIZER:
    case FAULT_LIKELY_SANITIZER: blame_caught(analysis, &blame); break;
    case FAULT_ASSERT:
    case FAULT_TRAP: blame_own_failure(&blame); break;
    default: blame_hardware_fault(analysis, gpu, &blame, now); break;
  }
  return blame;
}

Blame blame_twin(const Blame *model, Thread any, const Access *access) {
  Blame blame = {.kind = BLAME_ADDRESS,
                 .any = any,
                 .code = model->code,
                 .has_gone_on = model->has_gone_on,
                 .operand = model->operand,
                 .access = *access};
  weigh(&blame, any.warp->valid);
  return blame;
}
