#include "backend/analysis/explain/scene.h"

#include "backend/analysis/threads/barriers.h"

// Each wait that is watched costs a few calls to a live driver, and each endless loop many steps on paper.
// Past these, the first warp that a block has at a wait stands for its others, and loops are not run at all.
enum { MOST_LIVE_WAITS = 2048, MOST_ENDLESS_LOOPS = 16 };

void inquiry_init(Inquiry *inquiry, CodeAnalysis *analysis, Sources *sources) {
  *inquiry = (Inquiry){.analysis = analysis,
                       .sources = sources,
                       .loops.map.analysis = analysis,
                       .roles.map = &inquiry->loops.map};
}

void inquiry_deinit(Inquiry *inquiry) {
  roles_deinit(&inquiry->roles);
  wait_loops_deinit(&inquiry->loops);
}

Scenes scenes_of(const LaneGroup *groups, size_t count) {
  Scenes scenes = {0};
  AUTO_FREE Index by_cluster = {0};
  for (const LaneGroup *group = groups; group < groups + count; group++) {
    const Grid *grid = group->first.grid;
    const uint64_t key = dim3_flatten(first_in_cluster(grid, group->first.warp->block), grid->grid_dim);
    size_t at = scenes.count;
    if (!at || !index_find(&by_cluster, key, &at)) {
      index_put(&by_cluster, key, at);
      VEC_PUSH(scenes, (Scene){.grid = grid});
    }
    VEC_PUSH(scenes.items[at].groups, group);
  }
  return scenes;
}

void scenes_deinit(Scenes *scenes) {
  VEC_EACH (scene, *scenes) {
    VEC_EACH (party, scene->parties) VEC_FREE(party->threads);
    VEC_EACH (party, scene->exited) VEC_FREE(party->threads);
    VEC_FREE(scene->groups);
    VEC_FREE(scene->parties);
    VEC_FREE(scene->exited);
  }
  VEC_FREE(*scenes);
}

// Many threads in an ordinary loop are just at work.
static bool are_few_looping(size_t looping, size_t waiting) {
  return !looping || (looping <= WARP_SIZE && looping < waiting);
}

bool scene_may_be_stuck(const Scene *scene) {
  size_t looping = 0, others = 0;
  VEC_EACH (each, scene->groups) {
    const LaneGroup *group = *each;
    if (group->kind == WAIT_NONE) return false;
    *(group->kind == WAIT_LOOP ? &looping : &others) += (size_t)count_lanes(group->lanes);
  }
  return are_few_looping(looping, others);
}

static bool has_gone_past(CodeAnalysis *analysis, const LaneGroup *group, Code meeting) {
  if (group->code.function == meeting.function) return group->code.address > meeting.address;
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, group->first);
  VEC_EACH (frame, stack.frames)
    if (frame->code.function == meeting.function) return frame->code.address > meeting.address;
  return true;
}

// Lanes that wait to reconverge go on once the rest of their warp is there too, or has gone past. Those at a
// __syncwarp wait for good.
static bool is_still_held(CodeAnalysis *analysis, const Scene *scene, const LaneGroup *held) {
  const Instruction *meeting = instruction_at(analysis, held->code);
  const bool is_syncwarp = meeting && instruction_operation(meeting) == OPERATION_WARP_SYNC;
  const Code barrier_ahead = is_syncwarp && !meeting->count ? barrier_near(held->code, false) : (Code){0};
  VEC_EACH (each, scene->groups) {
    const LaneGroup *other = *each;
    if (other->first.warp != held->first.warp || code_key(other->code) == code_key(held->code)) continue;
    // The warp is gathered here for the barrier at which the others are counted.
    if (other->kind == WAIT_BARRIER && code_key(other->code) == code_key(barrier_ahead)) continue;
    if (is_syncwarp || other->kind > WAIT_WARP || !has_gone_past(analysis, other, held->code)) return true;
  }
  return false;
}

// As it was when the lanes passed the barrier. Those that stand before it have yet to work it out.
static bool barrier_operand(CodeAnalysis *analysis, const LaneGroup *group, const Operand *operand,
                            uint64_t *value) {
  *value = operand->number;
  if (operand->kind == OPERAND_NUMBER) return true;
  const Code now = program_locate(analysis->inspector.program, group->first.warp->pc[group->first.lane]);
  if (barrier_behind(now).address != group->code.address) return false;
  const Trail since = trail_between(analysis, group->code, now);
  return backtrack_operand(analysis, group->code, group->first, &since.written, operand, value);
}

// Where another way joins just behind a barrier, lanes may stand there that never came to it.
static bool has_come_round(Inquiry *inquiry, const LaneGroup *group) {
  const Code now =
      program_locate(inquiry->analysis->inspector.program, group->first.warp->pc[group->first.lane]);
  if (barrier_behind(now).address != group->code.address) return false;
  const FlowGraph *graph = code_graph(now);
  const bool has_join = COUNT_UP_TO(graph->jumps, graph->jump_count, to, now.address) >
                        COUNT_UP_TO(graph->jumps, graph->jump_count, to, group->code.address);
  return has_join && !role_may_reach(&inquiry->roles, group->first, group->code);
}

static void identify_barrier(CodeAnalysis *analysis, Party *party) {
  const LaneGroup *group = &party->lead;
  const bool is_fixed = sync_fixed_barrier(code_bits(group->code), &party->barrier);
  if (is_fixed && !instruction_flow(group->code).conditional) return;
  const Instruction *instruction = instruction_at(analysis, group->code);
  if (!instruction) {
    party->has_unknown_barrier = true;
    return;
  }
  uint64_t guard, values[2] = {0};
  if (barrier_operand(analysis, group, &instruction->guard, &guard) &&
      (guard != 0) == instruction->guard.is_inverted) {
    party->lead.kind = WAIT_NONE;
    return;
  }
  for (size_t at = 0; at < sync_barrier_operands(instruction); at++)
    party->has_unknown_barrier |= !barrier_operand(analysis, group, &instruction->operands[at], &values[at]);
  if (!party->has_unknown_barrier) party->barrier = sync_barrier(instruction, values);
}

static bool is_in_same_place(const Party *party, const LaneGroup *group) {
  return dim3_equal(party->block, group->first.warp->block) && party->lead.kind == group->kind &&
         code_key(party->lead.code) == code_key(group->code);
}

static Outlook outlook_of_leader(const Scene *scene, const LaneGroup *follower) {
  VEC_EACH (party, scene->parties) {
    if (!is_in_same_place(party, follower) || party->outlook.kind != OUTLOOK_WAITS) continue;
    Outlook outlook = party->outlook;
    outlook.is_proven = false;
    return outlook;
  }
  return (Outlook){.kind = OUTLOOK_GOES_ON};
}

// Lanes that stand together need not read one word: in a look-back each has its own.
static void compare_with_next_lane(Inquiry *inquiry, const LaneGroup *group, Outlook *outlook) {
  Thread next = group->first;
  next.lane = next_lane(group->lanes, next.lane + 1);
  const Outlook other = outlook_of(&inquiry->loops, next);
  inquiry->waits_watched++;
  outlook->is_one_of_many = other.kind == OUTLOOK_WAITS && other.raw != outlook->raw;
  outlook->is_proven &= other.kind == OUTLOOK_WAITS && other.raw == outlook->raw;
}

// Of a whole block's wait, only the thread that reads can tell.
static Outlook outlook_for(Inquiry *inquiry, const Scene *scene, const LaneGroup *group) {
  const bool is_sampling = inquiry->analysis->is_live && inquiry->waits_watched >= MOST_LIVE_WAITS;
  VEC_EACH (party, scene->parties) {
    if (!is_in_same_place(party, group)) continue;
    Outlook outlook = party->outlook;
    if (block_wait_at(&inquiry->loops, group->code)) return outlook;
    outlook.is_proven = false;
    if (is_sampling) return outlook;
  }
  if (group->kind == WAIT_LOOP && inquiry->endless_loops >= MOST_ENDLESS_LOOPS)
    return (Outlook){.kind = OUTLOOK_LOOPS};
  Outlook outlook = outlook_of(&inquiry->loops, group->first);
  inquiry->waits_watched++;
  inquiry->endless_loops += outlook.kind == OUTLOOK_LOOPS;
  if (outlook.kind == OUTLOOK_FOLLOWS) return outlook_of_leader(scene, group);
  if (outlook.kind == OUTLOOK_WAITS && !outlook.is_mbarrier && count_lanes(group->lanes) > 1)
    compare_with_next_lane(inquiry, group, &outlook);
  return outlook;
}

static Party party_of_one_group(Inquiry *inquiry, const Scene *scene, const LaneGroup *group) {
  Party party = {.block = group->first.warp->block, .lead = *group};
  if (group->kind == WAIT_BARRIER) identify_barrier(inquiry->analysis, &party);
  if (group->kind == WAIT_BARRIER && has_come_round(inquiry, group)) party.lead.kind = WAIT_NONE;
  if (group->kind == WAIT_WARP && !is_still_held(inquiry->analysis, scene, group))
    party.lead.kind = WAIT_NONE;
  if (group->kind <= WAIT_WARP) return party;
  party.outlook = outlook_for(inquiry, scene, group);
  // The run on paper has the last word on what kind of loop it is.
  if (party.outlook.kind == OUTLOOK_LOOPS) {
    party.lead.kind = WAIT_LOOP;
    party.lead.read = (Code){0};
  } else if (party.outlook.kind == OUTLOOK_WAITS) {
    party.lead.kind = party.outlook.is_mbarrier ? WAIT_MBARRIER : WAIT_POLL;
  }
  return party;
}

// Warps that each spin on a word of their own are still one party.
static bool do_the_same(const Party *a, const Party *b) {
  return is_in_same_place(a, &b->lead) && a->outlook.kind == b->outlook.kind &&
         (a->lead.kind != WAIT_MBARRIER || a->outlook.raw == b->outlook.raw) &&
         a->barrier.number == b->barrier.number;
}

static void add_group(Inquiry *inquiry, Scene *scene, const LaneGroup *group) {
  const Party fresh = party_of_one_group(inquiry, scene, group);
  Party *party = NULL;
  VEC_EACH (known, scene->parties)
    if (do_the_same(known, &fresh)) party = known;
  if (!party) {
    VEC_PUSH(scene->parties, fresh);
    party = &scene->parties.items[scene->parties.count - 1];
  }
  party->outlook.is_proven &= fresh.outlook.is_proven && fresh.outlook.raw == party->outlook.raw;
  party->outlook.is_one_of_many |= fresh.outlook.is_one_of_many || fresh.outlook.raw != party->outlook.raw;
  party->has_unknown_barrier &= fresh.has_unknown_barrier;
  party->whole_warps += group->lanes == group->first.warp->valid;
  EACH_LANE (lane, group->lanes) VEC_PUSH(party->threads, group->first.warp->first_thread + lane);
}

static void add_exited(Scene *scene, Dim3 block) {
  bool is_resident[MAX_BLOCK_THREADS] = {false};
  Party exited = {.block = block, .has_exited = true, .lead.kind = WAIT_NONE};
  VEC_EACH (party, scene->parties) {
    if (!dim3_equal(party->block, block)) continue;
    exited.lead.first = party->lead.first;
    VEC_EACH (thread, party->threads) is_resident[*thread % MAX_BLOCK_THREADS] = true;
  }
  for (uint64_t thread = 0; thread < MIN(dim3_volume(scene->grid->block_dim), MAX_BLOCK_THREADS); thread++)
    if (!is_resident[thread]) VEC_PUSH(exited.threads, thread);
  if (exited.threads.count) VEC_PUSH(scene->exited, exited);
}

static int compare_parties(const void *left, const void *right) {
  const Party *a = left, *b = right;
  if (a->threads.count != b->threads.count) return COMPARE(b->threads.count, a->threads.count);
  return dim3_equal(a->block, b->block) ? COMPARE(a->threads.items[0], b->threads.items[0])
                                        : dim3_compare(a->block, b->block);
}

void scene_examine(Inquiry *inquiry, Scene *scene) {
  enum { LARGEST_CLUSTER = 32 };
  if (scene->parties.count) return;
  VEC_EACH (group, scene->groups) add_group(inquiry, scene, *group);
  VEC_EACH (party, scene->parties) addresses_sort(&party->threads);
  VEC_SORT(scene->parties, compare_parties);

  const Dim3 size = grid_has_clusters(scene->grid) ? scene->grid->cluster_dim : (Dim3){1, 1, 1};
  const Dim3 first = first_in_cluster(scene->grid, scene->groups.items[0]->first.warp->block);
  for (uint64_t rank = 0; rank < MIN(dim3_volume(size), LARGEST_CLUSTER); rank++) {
    const Dim3 at = dim3_unflatten(rank, size);
    add_exited(scene, (Dim3){first.x + at.x, first.y + at.y, first.z + at.z});
  }
}

size_t scene_threads_doing(const Scene *scene, WaitKind kind) {
  size_t count = 0;
  VEC_EACH (party, scene->parties) count += party->lead.kind == kind ? party->threads.count : 0;
  return count;
}

bool parties_share_barrier(const Party *a, const Party *b) {
  if (!party_is_at_barrier(a) || !party_is_at_barrier(b)) return false;
  if (a->barrier.is_cluster || b->barrier.is_cluster) return a->barrier.is_cluster == b->barrier.is_cluster;
  return dim3_equal(a->block, b->block) && a->barrier.number == b->barrier.number;
}

bool parties_share_mbarrier(const Party *a, const Party *b) {
  return a->lead.kind == WAIT_MBARRIER && b->lead.kind == WAIT_MBARRIER && dim3_equal(a->block, b->block) &&
         a->outlook.has_address == b->outlook.has_address &&
         a->outlook.place.offset == b->outlook.place.offset;
}

static bool has_lost_a_block(const Scene *scene) {
  VEC_EACH (exited, scene->exited)
    if (!exited->lead.first.warp) return true;
  return false;
}

// Warps may come to one barrier in different places, but the lanes of one warp may not.
static bool has_all_arrivals(const Scene *scene, const Party *waiter) {
  size_t arrivals = 0, threads = 0, places = 0;
  bool is_anyone_elsewhere = false, is_any_warp_split = false;
  VEC_EACH (party, scene->parties) {
    if (!parties_share_barrier(party, waiter)) {
      is_anyone_elsewhere |= waiter->barrier.is_cluster || dim3_equal(party->block, waiter->block);
      continue;
    }
    arrivals += (size_t)party->whole_warps * WARP_SIZE;
    threads += party->threads.count;
    is_any_warp_split |= party->threads.count > (size_t)party->whole_warps * WARP_SIZE;
    places++;
  }
  if (waiter->barrier.is_cluster) return !is_anyone_elsewhere && !has_lost_a_block(scene);
  if (places > 1 && is_any_warp_split) return false;
  return waiter->barrier.quorum ? MAX(arrivals, threads) >= waiter->barrier.quorum : !is_anyone_elsewhere;
}

bool scene_is_stuck(const Scene *scene, bool was_watched) {
  bool has_unknown_barrier = false;
  VEC_EACH (party, scene->parties) {
    if (party->lead.kind > WAIT_WARP && party->outlook.kind == OUTLOOK_GOES_ON) return false;
    if (party_is_at_barrier(party) && has_all_arrivals(scene, party)) return false;
    if (party->lead.kind == WAIT_MBARRIER && !party->outlook.has_address && !was_watched) return false;
    has_unknown_barrier |= party->has_unknown_barrier;
  }
  // Among barriers alone, one that is not known may be the same as another.
  if (has_unknown_barrier && !was_watched && !scene_threads_doing(scene, WAIT_POLL) &&
      !scene_threads_doing(scene, WAIT_MBARRIER))
    return false;
  // That a pipeline's consumers wait for a few threads in a loop is what it is made for.
  const size_t looping = scene_threads_doing(scene, WAIT_LOOP),
               in_pipeline = scene_threads_doing(scene, WAIT_MBARRIER);
  if (looping && in_pipeline && !was_watched) return false;
  return are_few_looping(looping, scene_threads_doing(scene, WAIT_BARRIER) +
                                      scene_threads_doing(scene, WAIT_WARP) + in_pipeline);
}

ThreadId party_thread(const Scene *scene, const Party *party, uint64_t thread) {
  return (ThreadId){scene->grid->device, scene->grid->id, party->block,
                    dim3_unflatten(thread, scene->grid->block_dim)};
}

Code party_code(const Party *party) {
  return party->lead.read.function ? party->lead.read : party->lead.code;
}
