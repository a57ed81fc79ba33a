#include "backend/analysis/explain/waiting.h"

#include "backend/analysis/threads/barriers.h"
#include "backend/symbols/code_flow.h"

typedef struct {
  CodeAnalysis *analysis;
  Phases phases;
  WaitLoops loops;
  bool shows_every_barrier;
} Observer;

static const Loop *find_loop(Observer *observer, Thread thread) {
  AUTO_STACK Stack stack;
  stack_init(&stack, observer->analysis->inspector, thread);
  uint32_t depth;
  return loop_in_stack(&observer->loops, &stack, &depth);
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

// A warp that has split is gathered for a barrier by the instruction that __syncwarp has.
static bool gathers_for_barrier(const Instruction *instruction, Code code) {
  enum { REACH = 3 };
  if (!instruction_has(instruction, MODIFIER_COLLECTIVE)) return false;
  int ahead = 1;
  while (ahead < REACH && instruction_flow(code_step(code, ahead)).kind == FLOW_PLAIN) ahead++;
  return is_block_barrier(code_step(code, ahead));
}

static bool is_syncwarp(CodeAnalysis *analysis, Code code) {
  const Instruction *instruction = instruction_at(analysis, code);
  return instruction && instruction->count && instruction_operation(instruction) == OPERATION_WARP_SYNC &&
         !gathers_for_barrier(instruction, code);
}

// Where part of a warp is held up until the rest arrives; no function if it is not. The active lanes only
// pass through the meeting points of their own loop.
static Code held_at(Observer *observer, Thread thread, Code code) {
  if (!has_lane(thread.warp->active, thread.lane)) return meeting_near(code);
  if (!is_meeting_point(code)) return (Code){0};
  const Instruction *instruction = instruction_at(observer->analysis, code);
  const bool is_held = is_syncwarp(observer->analysis, code) ||
                       (instruction && gathers_for_barrier(instruction, code)) ||
                       find_loop(observer, thread)->kind == WAIT_NONE;
  return is_held ? code : (Code){0};
}

static LaneGroup group_in_loop(LaneGroup group, const Loop *loop) {
  group.kind = loop->kind;
  group.code = loop->start;
  group.read = loop->read;
  return group;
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
  if (!meeting.function) return group_in_loop(group, find_loop(observer, thread));
  group.kind = WAIT_WARP;
  group.code = meeting;
  return group;
}

// A warp that spins on a vote splits and meets again in each round. Lanes that are caught at that meeting
// spin as much as the rest.
static void join_warp_wait(Observer *observer, LaneGroup *held, const LaneGroup *groups, size_t count) {
  for (const LaneGroup *other = groups; other < groups + count; other++) {
    if (other->first.warp != held->first.warp || other->kind != WAIT_POLL) continue;
    const Loop *loop = find_loop(observer, held->first);
    if (loop->kind == WAIT_POLL && code_key(loop->start) == code_key(other->code))
      *held = group_in_loop(*held, loop);
    return;
  }
}

static bool kernel_polls(Observer *observer, Thread thread) {
  Function *kernel = program_locate(observer->analysis->inspector.program, thread.grid->entry).function;
  return sync_summary(&observer->loops.map, kernel).kinds & SYNC_POLL;
}

// NULL unless the lanes are in a wait for the whole block, be it at one of its barriers. Under -G a barrier
// can be a function of its own, and then the loop is in a caller.
static const Loop *block_wait_of(Observer *observer, const LaneGroup *group) {
  if (group->kind == WAIT_WARP && is_syncwarp(observer->analysis, group->code)) return NULL;
  const Loop *loop = block_wait_at(&observer->loops, group->code);
  const Function *function = group->code.function;
  if (loop || group->kind > WAIT_WARP || !function || function->is_kernel ||
      !kernel_polls(observer, group->first))
    return loop;
  loop = find_loop(observer, group->first);
  return loop->is_for_whole_block ? loop : NULL;
}

// Such a loop is a wait only while all the block is in it. Otherwise its barriers are like any others.
static bool join_block_wait(Observer *observer, LaneGroup *groups, size_t count) {
  const Loop *loop = block_wait_of(observer, groups);
  for (size_t at = 1; loop && at < count; at++) {
    const Loop *other = block_wait_of(observer, &groups[at]);
    if (!other || code_key(other->start) != code_key(loop->start)) loop = NULL;
  }
  for (LaneGroup *group = groups; group < groups + count; group++) {
    if (loop) *group = group_in_loop(*group, loop);
    if (!loop && group->kind == WAIT_POLL && block_wait_of(observer, group))
      *group = group_in_loop(*group, &(Loop){.kind = WAIT_NONE, .start = group->code});
  }
  return loop;
}

static uint64_t registers_sign(const CodeAnalysis *analysis, Thread thread) {
  Target *target = analysis->inspector.target;
  RegisterValues values;
  return target->reads->registers(target, thread, BANK_GENERAL, &values) == KNOWN
             ? bytes_hash((Bytes){(const uint8_t *)values.values, values.count * sizeof *values.values})
             : 0;
}

Dim3 first_in_cluster(const Grid *grid, Dim3 block) {
  if (!grid_has_clusters(grid)) return block;
  const Dim3 size = grid->cluster_dim;
  return (Dim3){block.x - block.x % size.x, block.y - block.y % size.y, block.z - block.z % size.z};
}

static bool is_near(const GpuState *gpu, const Warp *warp, Thread thread) {
  const Grid *grid = &gpu->grids[warp->grid];
  return grid == thread.grid &&
         dim3_equal(first_in_cluster(grid, warp->block), first_in_cluster(grid, thread.warp->block));
}

static void add_block(Observer *observer, const GpuState *gpu, WarpRange block, LaneGroups *groups) {
  const size_t first = groups->count;
  for (const Warp *warp = block.first; warp < block.end; warp++) {
    for (LaneMask left = warp->valid; left;) {
      const Thread thread = gpu_state_thread(gpu, warp, next_lane(left, 0));
      const LaneGroup group = group_of(observer, thread, block.first, (size_t)(block.end - block.first));
      left &= ~group.lanes;
      VEC_PUSH(*groups, group);
    }
  }
  for (LaneGroup *group = groups->items + first; group < groups->items + groups->count; group++)
    if (group->kind == WAIT_WARP)
      join_warp_wait(observer, group, groups->items + first, groups->count - first);
  if (first == groups->count || observer->shows_every_barrier) return;
  if (join_block_wait(observer, groups->items + first, groups->count - first)) return;

  // A block that goes round a loop is at its barrier again and again, but with other values.
  for (LaneGroup *group = groups->items + first; group < groups->items + groups->count; group++) {
    if (group->kind > WAIT_WARP) continue;
    group->sign = registers_sign(observer->analysis, group->first);
    return;
  }
}

// A thread with no warp stands for all.
LaneGroups find_lane_groups_near(CodeAnalysis *analysis, const GpuState *gpu, Thread thread) {
  Observer observer = {
      .analysis = analysis, .loops.map.analysis = analysis, .shows_every_barrier = thread.warp};
  LaneGroups groups = {0};
  for (const Warp *warp = gpu->warps;
       warp < gpu->warps + gpu->warp_count && !progress_cancelled(analysis->progress);) {
    const WarpRange block = gpu_state_block(gpu, warp);
    if (!thread.warp || is_near(gpu, warp, thread)) add_block(&observer, gpu, block, &groups);
    warp = block.end;
  }
  phases_deinit(&observer.phases);
  wait_loops_deinit(&observer.loops);
  return groups;
}

LaneGroups find_lane_groups(CodeAnalysis *analysis, const GpuState *gpu) {
  return find_lane_groups_near(analysis, gpu, (Thread){0});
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
