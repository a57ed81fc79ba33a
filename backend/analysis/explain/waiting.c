#include "backend/analysis/explain/waiting.h"

#include "backend/analysis/barriers.h"
#include "backend/symbols/instruction.h"

// What a pc means, whoever stands there.
typedef struct {
  Doing doing;
  Code code, read;
} Meaning;

typedef struct {
  Analyst *analyst;
  Phases phases;
  VEC(Meaning) loops;
  Index loops_by_pc;
} Observer;

// Under -G, CUDA's headers wait in functions of their own.
static Doing reading_of_callee(const char *symbol) {
  if (strstr(symbol, "try_wait") || strstr(symbol, "test_wait")) return DOING_MBARRIER;
  if (strstr(symbol, "tomicCAS") || strstr(symbol, "tomicExch")) return DOING_POLL;
  return DOING_LOOP;
}

static Doing reading_of(Analyst *analyst, Code code) {
  const Instruction *instruction = sass_at(analyst, code);
  if (!instruction) return DOING_LOOP;
  if (instruction_operation(instruction) == OPERATION_MBARRIER_TEST) return DOING_MBARRIER;
  const char *callee = callee_symbol(analyst, code);
  if (callee) return reading_of_callee(callee);
  return instruction_polls(instruction) ? DOING_POLL : DOING_LOOP;
}

static bool is_written_in(Analyst *analyst, const Codes *loop, Register where) {
  VEC_EACH (code, *loop) {
    const Instruction *instruction = sass_at(analyst, *code);
    if (!instruction || registers_have(&instruction->writes, where)) return true;
  }
  return false;
}

// A loop that only reads one place in shared memory can end only if another thread writes it.
static bool only_reads_shared(Analyst *analyst, const Codes *loop, Code *read) {
  enum { LONGEST_SPIN = 16 };
  if (loop->count > LONGEST_SPIN) return false;
  size_t reads = 0;
  Code load = {0};
  VEC_EACH (code, *loop) {
    const Instruction *instruction = sass_at(analyst, *code);
    const Operand *operand = instruction_access(instruction, 0);
    if (!operand) continue;
    if (instruction_operation(instruction) != OPERATION_LOAD || operand->space != SPACE_SHARED) return false;
    if (operand->has_base && is_written_in(analyst, loop, operand->base)) return false;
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
  Meaning meaning = {code_loop(code, &loop) ? DOING_LOOP : DOING_WORK, code, {0}};
  VEC_EACH (each, loop) {
    const Doing doing = reading_of(observer->analyst, *each);
    if (each->address < meaning.code.address) meaning.code = *each;
    if (doing >= meaning.doing) continue;
    meaning.doing = doing;
    meaning.read = *each;
  }
  if (meaning.doing == DOING_LOOP && sass_at(observer->analyst, code) &&
      only_reads_shared(observer->analyst, &loop, &meaning.read))
    meaning.doing = DOING_POLL;
  index_put(&observer->loops_by_pc, code_pc(code), at);
  VEC_PUSH(observer->loops, meaning);
  return meaning;
}

// The innermost loop that polls, or failing that the innermost of any kind.
static Meaning find_loop(Observer *observer, Thread thread, Code code) {
  Meaning best = {DOING_WORK, code, {0}};
  AUTO_STACK Stack stack;
  stack_init(&stack, observer->analyst->inspector, thread);
  VEC_EACH (frame, stack.frames) {
    const Meaning meaning = frame->code.function ? loop_meaning(observer, frame->code) : best;
    if (best.doing >= DOING_LOOP && meaning.doing < best.doing) best = meaning;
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

static bool is_syncwarp(Analyst *analyst, Code code) {
  const Instruction *instruction = sass_at(analyst, code);
  return instruction && instruction->count && instruction_operation(instruction) == OPERATION_WARP_SYNC;
}

// Where part of a warp is held up until the rest arrives; no function if it is not. The active lanes only
// pass through the meeting points of their own loop.
static Code held_at(Observer *observer, Thread thread, Code code) {
  if (!has_lane(thread.warp->active, thread.lane)) return meeting_near(code);
  const bool is_held = is_meeting_point(code) && (is_syncwarp(observer->analyst, code) ||
                                                  find_loop(observer, thread, code).doing == DOING_WORK);
  return is_held ? code : (Code){0};
}

static Party party_of(Observer *observer, Thread thread, const Warp *block, size_t warp_count) {
  const Warp *warp = thread.warp;
  const Program *program = observer->analyst->inspector.program;
  const Code code = program_locate(program, warp->pc[thread.lane]);
  Party party = {.first = thread, .doing = DOING_BARRIER};
  EACH_LANE (lane, warp->valid) party.lanes |= warp->pc[lane] == warp->pc[thread.lane] ? lane_bit(lane) : 0;
  const Code meeting = party.lanes == warp->valid ? (Code){0} : held_at(observer, thread, code);
  if (!is_syncwarp(observer->analyst, meeting))
    party.code = barrier_near(code, !meeting.function && has_lane(warp->active, thread.lane));
  if (party.code.function && is_block_barrier(party.code) &&
      (meeting.function || waits_at_barrier(program, &observer->phases, thread, block, warp_count)))
    return party;
  const Meaning meaning =
      meeting.function ? (Meaning){DOING_WARP_WAIT, meeting, {0}} : find_loop(observer, thread, code);
  party.doing = meaning.doing;
  party.code = meaning.code;
  party.read = meaning.read;
  return party;
}

static uint64_t registers_sign(const Analyst *analyst, Thread thread) {
  Target *target = analyst->inspector.target;
  RegisterValues values;
  return target->reads->registers(target, thread, BANK_GENERAL, &values) == KNOWN
             ? bytes_hash((Bytes){(const uint8_t *)values.values, values.count * sizeof *values.values})
             : 0;
}

Parties find_parties(Analyst *analyst, const GpuState *gpu) {
  Observer observer = {.analyst = analyst};
  Parties parties = {0};
  const Warp *end = gpu->warps + gpu->warp_count;
  for (const Warp *block = gpu->warps, *next; block < end && !progress_cancelled(analyst->progress);
       block = next) {
    bool is_signed = false;
    next = gpu_state_block(gpu, block).end;
    for (const Warp *warp = block; warp < next; warp++) {
      for (LaneMask left = warp->valid; left;) {
        Party party = party_of(&observer, gpu_state_thread(gpu, warp, next_lane(left, 0)), block,
                               (size_t)(next - block));
        // A block that goes round a loop is at its barrier again and again, but with other values.
        if (party.doing <= DOING_WARP_WAIT && !is_signed) party.sign = registers_sign(analyst, party.first);
        is_signed |= party.doing <= DOING_WARP_WAIT;
        left &= ~party.lanes;
        VEC_PUSH(parties, party);
      }
    }
  }
  phases_deinit(&observer.phases);
  VEC_FREE(observer.loops);
  index_free(&observer.loops_by_pc);
  return parties;
}

uint64_t parties_digest(const Party *parties, size_t count) {
  uint64_t digest = 0;
  for (const Party *party = parties; party < parties + count; party++) {
    const ThreadId id = thread_id(party->first);
    // Summed lane by lane, since the lanes in one loop are not always at one pc. Those that wait may look a
    // little different each time, by whether they are active.
    digest += party->sign;
    EACH_LANE (lane, party->lanes) {
      const uint64_t parts[] = {id.grid, dim3_flatten(id.block, party->first.grid->grid_dim),
                                party->first.warp->first_thread + lane,
                                party->doing <= DOING_WARP_WAIT ? 0 : code_pc(party->code)};
      digest += bytes_hash((Bytes){(const uint8_t *)parts, sizeof parts});
    }
  }
  return digest;
}

size_t parties_in_block(const Parties *parties, size_t first) {
  size_t end = first;
  while (end < parties->count &&
         warps_share_block(parties->items[end].first.warp, parties->items[first].first.warp))
    end++;
  return end - first;
}

void looks_add(Looks *looks, Analyst *analyst, const GpuState *gpu) {
  AUTO_FREE Parties parties = find_parties(analyst, gpu);
  AUTO_FREE Index before = {0};
  size_t unused;
  VEC_EACH (digest, looks->still) index_put(&before, *digest, 0);
  const size_t count_before = looks->still.count;
  looks->still.count = 0;
  for (size_t at = 0, count; at < parties.count; at += count) {
    count = parties_in_block(&parties, at);
    const uint64_t digest = parties_digest(parties.items + at, count);
    if (!looks->count || index_find(&before, digest, &unused)) VEC_PUSH(looks->still, digest);
  }
  looks->has_moved |= looks->count++ && looks->still.count < count_before;
}
