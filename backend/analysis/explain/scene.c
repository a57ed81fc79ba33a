#include "backend/analysis/explain/scene.h"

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

// Lanes that wait for the rest of their warp go on once all stand at the same place.
static bool has_warp_gathered(const Scene *scene, size_t first) {
  const LaneGroup *lead = scene->groups.items[first];
  LaneMask gathered = 0;
  for (size_t at = first; at < scene->groups.count && scene->groups.items[at]->first.warp == lead->first.warp;
       at++)
    if (scene->groups.items[at]->code.address == lead->code.address)
      gathered |= scene->groups.items[at]->lanes;
  return gathered == lead->first.warp->valid;
}

bool scene_may_be_stuck(const Scene *scene) {
  size_t looping = 0, others = 0;
  for (size_t at = 0; at < scene->groups.count; at++) {
    const LaneGroup *group = scene->groups.items[at];
    if (group->kind == WAIT_NONE || (group->kind == WAIT_WARP && has_warp_gathered(scene, at))) return false;
    *(group->kind == WAIT_LOOP ? &looping : &others) += (size_t)count_lanes(group->lanes);
  }
  return are_few_looping(looping, others);
}

// One whose operands cannot be had is taken for the barrier of the whole block.
static BarrierId barrier_of(CodeAnalysis *analysis, const LaneGroup *group) {
  const Instruction *instruction = instruction_at(analysis, group->code);
  if (!instruction)
    return (BarrierId){.is_cluster = encoding_operation(code_bits(group->code)) == OPERATION_CLUSTER_BARRIER};
  uint64_t values[2] = {0};
  for (size_t at = 0; at < sync_barrier_operands(instruction); at++) {
    const Operand *operand = &instruction->operands[at];
    values[at] = operand->number;
    if (operand->kind == OPERAND_NUMBER) continue;
    // A lane that has yet to pass the barrier has not got its operands.
    const Code now = program_locate(analysis->inspector.program, group->first.warp->pc[group->first.lane]);
    if (barrier_behind(now).address != group->code.address) return (BarrierId){0};
    const Trail since = trail_between(analysis, group->code, now);
    if (!backtrack_operand(analysis, group->code, group->first, &since.written, operand, &values[at]))
      return (BarrierId){0};
  }
  return sync_barrier(instruction, values);
}

static bool is_in_same_place(const Party *party, const LaneGroup *group) {
  return dim3_equal(party->block, group->first.warp->block) && party->lead.kind == group->kind &&
         code_key(party->lead.code) == code_key(group->code);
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
  const Outlook outlook = outlook_of(&inquiry->loops, group->first);
  inquiry->waits_watched++;
  inquiry->endless_loops += outlook.kind == OUTLOOK_LOOPS;
  return outlook;
}

static Party party_of_one_group(Inquiry *inquiry, const Scene *scene, const LaneGroup *group) {
  Party party = {.block = group->first.warp->block, .lead = *group};
  if (group->kind == WAIT_BARRIER) party.barrier = barrier_of(inquiry->analysis, group);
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
  VEC_EACH (party, scene->parties) {
    if (party->lead.kind > WAIT_WARP && party->outlook.kind == OUTLOOK_GOES_ON) return false;
    if (party_is_at_barrier(party) && has_all_arrivals(scene, party)) return false;
  }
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
