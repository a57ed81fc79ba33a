#include "backend/analysis/explain/waiting.h"

#include "backend/analysis/threads/barriers.h"
#include "backend/symbols/code_flow.h"

// What a pc means, whoever stands there.
typedef struct {
  WaitKind kind;
  Code code, read;
} Meaning;

typedef struct {
  CodeAnalysis *analysis;
  Phases phases;
  VEC(Meaning) loops;
  Index loops_by_pc;
} Observer;

// Under -G, CUDA's headers wait in functions of their own.
static WaitKind reading_of_callee(const char *symbol) {
  if (strstr(symbol, "try_wait") || strstr(symbol, "test_wait")) return WAIT_MBARRIER;
  if (strstr(symbol, "tomicCAS") || strstr(symbol, "tomicExch")) return WAIT_POLL;
  return WAIT_LOOP;
}

static WaitKind reading_of(CodeAnalysis *analysis, Code code) {
  const Instruction *instruction = instruction_at(analysis, code);
  if (!instruction) return WAIT_LOOP;
  if (instruction_operation(instruction) == OPERATION_MBARRIER_TEST) return WAIT_MBARRIER;
  const char *callee = callee_symbol(analysis, code);
  if (callee) return reading_of_callee(callee);
  return instruction_polls(instruction) ? WAIT_POLL : WAIT_LOOP;
}

static bool is_written_in(CodeAnalysis *analysis, const Codes *loop, Register where) {
  VEC_EACH (code, *loop) {
    const Instruction *instruction = instruction_at(analysis, *code);
    if (!instruction || registers_have(&instruction->writes, where)) return true;
  }
  return false;
}

// A loop that only reads one place in shared memory can end only if another thread writes it.
static bool only_reads_shared(CodeAnalysis *analysis, const Codes *loop, Code *read) {
  enum { LONGEST_SPIN = 16 };
  if (loop->count > LONGEST_SPIN) return false;
  size_t reads = 0;
  Code load = {0};
  VEC_EACH (code, *loop) {
    const Instruction *instruction = instruction_at(analysis, *code);
    const Operand *operand = instruction_access(instruction, 0);
    if (!operand) continue;
    if (instruction_operation(instruction) != OPERATION_LOAD || operand->space != SPACE_SHARED) return false;
    if (operand->has_base && is_written_in(analysis, loop, operand->base)) return false;
    load = *code;
    reads++;
  }
  if (reads != 1) return false;
  *read = load;
  return true;
}

static Meaning loop_meaning(Observer *observer, Code code) {
  size_t at = observer->loops.count;
  if (at && index_find(&observer->loops_by_pc, code_pc(code), &at)) return observer->loops.items[at];
  AUTO_FREE Codes loop = {0};
  Meaning meaning = {code_loop(code, &loop) ? WAIT_LOOP : WAIT_NONE, code, {0}};
  VEC_EACH (each, loop) {
    const WaitKind kind = reading_of(observer->analysis, *each);
    if (each->address < meaning.code.address) meaning.code = *each;
    if (kind >= meaning.kind) continue;
    meaning.kind = kind;
    meaning.read = *each;
  }
  if (meaning.kind == WAIT_LOOP && instruction_at(observer->analysis, code) &&
      only_reads_shared(observer->analysis, &loop, &meaning.read))
    meaning.kind = WAIT_POLL;
  index_put(&observer->loops_by_pc, code_pc(code), at);
  VEC_PUSH(observer->loops, meaning);
  return meaning;
}

// The innermost loop that polls, or failing that the innermost of any kind.
static Meaning find_loop(Observer *observer, Thread thread, Code code) {
  Meaning best = {WAIT_NONE, code, {0}};
  AUTO_STACK Stack stack;
  stack_init(&stack, observer->analysis->inspector, thread);
  VEC_EACH (frame, stack.frames) {
    const Meaning meaning = frame->code.function ? loop_meaning(observer, frame->code) : best;
    if (best.kind >= WAIT_LOOP && meaning.kind < best.kind) best = meaning;
  }
  return best;
}

static Code meeting_near(Code code) {
  enum { REACH = 3 };
  for (int back = 0; back <= REACH; back++) {
    if (is_meeting_point(code_step(code, -back))) return code_step(code, -back);
    if (back && instruction_flow(code_step(code, -back)).kind != FLOW_PLAIN) break;
  }
  // Lanes that have left a loop may be parked a little short of it.
  for (int ahead = 0; ahead < REACH && instruction_flow(code_step(code, ahead)).kind == FLOW_PLAIN; ahead++)
    if (is_meeting_point(code_step(code, ahead + 1))) return code_step(code, ahead + 1);
  return (Code){0};
}

static bool is_syncwarp(CodeAnalysis *analysis, Code code) {
  const Instruction *instruction = instruction_at(analysis, code);
  return instruction && instruction->count && instruction_operation(instruction) == OPERATION_WARP_SYNC;
}

// Where part of a warp is held up until the rest arrives; no function if it is not. The active lanes only
// pass through the meeting points of their own loop.
static Code held_at(Observer *observer, Thread thread, Code code) {
  if (!has_lane(thread.warp->active, thread.lane)) return meeting_near(code);
  const bool is_held = is_meeting_point(code) && (is_syncwarp(observer->analysis, code) ||
                                                  find_loop(observer, thread, code).kind == WAIT_NONE);
  return is_held ? code : (Code){0};
}

static LaneGroup group_of(Observer *observer, Thread thread, const Warp *block, size_t warp_count) {
  const Warp *warp = thread.warp;
  const Program *program = observer->analysis->inspector.program;
  const Code code = program_locate(program, warp->pc[thread.lane]);
  LaneGroup group = {.first = thread, .kind = WAIT_BARRIER};
  EACH_LANE (lane, warp->valid) group.lanes |= warp->pc[lane] == warp->pc[thread.lane] ? lane_bit(lane) : 0;
  const Code meeting = group.lanes == warp->valid ? (Code){0} : held_at(observer, thread, code);
  if (!is_syncwarp(observer->analysis, meeting))
    group.code = barrier_near(code, !meeting.function && has_lane(warp->active, thread.lane));
  if (group.code.function && is_block_barrier(group.code) &&
      (meeting.function || waits_at_barrier(program, &observer->phases, thread, block, warp_count)))
    return group;
  const Meaning meaning =
      meeting.function ? (Meaning){WAIT_WARP, meeting, {0}} : find_loop(observer, thread, code);
  group.kind = meaning.kind;
  group.code = meaning.code;
  group.read = meaning.read;
  return group;
}

static uint64_t registers_sign(const CodeAnalysis *analysis, Thread thread) {
  Target *target = analysis->inspector.target;
  RegisterValues values;
  return target->reads->registers(target, thread, BANK_GENERAL, &values) == KNOWN
             ? bytes_hash((Bytes){(const uint8_t *)values.values, values.count * sizeof *values.values})
             : 0;
}

LaneGroups find_lane_groups(CodeAnalysis *analysis, const GpuState *gpu) {
  Observer observer = {.analysis = analysis};
  LaneGroups groups = {0};
  const Warp *end = gpu->warps + gpu->warp_count;
  for (const Warp *block = gpu->warps, *next; block < end && !progress_cancelled(analysis->progress);
       block = next) {
    bool is_signed = false;
    next = gpu_state_block(gpu, block).end;
    for (const Warp *warp = block; warp < next; warp++) {
      for (LaneMask left = warp->valid; left;) {
        LaneGroup group = group_of(&observer, gpu_state_thread(gpu, warp, next_lane(left, 0)), block,
                                   (size_t)(next - block));
        // A block that goes round a loop is at its barrier again and again, but with other values.
        if (group.kind <= WAIT_WARP && !is_signed) group.sign = registers_sign(analysis, group.first);
        is_signed |= group.kind <= WAIT_WARP;
        left &= ~group.lanes;
        VEC_PUSH(groups, group);
      }
    }
  }
  phases_deinit(&observer.phases);
  VEC_FREE(observer.loops);
  index_free(&observer.loops_by_pc);
  return groups;
}

uint64_t lane_groups_digest(const LaneGroup *groups, size_t count) {
  uint64_t digest = 0;
  for (const LaneGroup *group = groups; group < groups + count; group++) {
    const ThreadId id = thread_id(group->first);
    // Summed lane by lane, since the lanes in one loop are not always at one pc. Those that wait may look a
    // little different each time, by whether they are active.
    digest += group->sign;
    EACH_LANE (lane, group->lanes) {
      const uint64_t parts[] = {id.grid, dim3_flatten(id.block, group->first.grid->grid_dim),
                                group->first.warp->first_thread + lane,
                                group->kind <= WAIT_WARP ? 0 : code_pc(group->code)};
      digest += bytes_hash((Bytes){(const uint8_t *)parts, sizeof parts});
    }
  }
  return digest;
}

size_t lane_groups_in_block(const LaneGroups *groups, size_t first) {
  size_t end = first;
  while (end < groups->count &&
         warps_share_block(groups->items[end].first.warp, groups->items[first].first.warp))
    end++;
  return end - first;
}

void progress_samples_add(ProgressSamples *samples, CodeAnalysis *analysis, const GpuState *gpu) {
  AUTO_FREE LaneGroups groups = find_lane_groups(analysis, gpu);
  AUTO_FREE Index before = {0};
  size_t unused;
  VEC_EACH (digest, samples->still) index_put(&before, *digest, 0);
  const size_t count_before = samples->still.count;
  samples->still.count = 0;
  for (size_t at = 0, count; at < groups.count; at += count) {
    count = lane_groups_in_block(&groups, at);
    const uint64_t digest = lane_groups_digest(groups.items + at, count);
    if (!samples->count || index_find(&before, digest, &unused)) VEC_PUSH(samples->still, digest);
  }
  samples->has_moved |= samples->count++ && samples->still.count < count_before;
}
