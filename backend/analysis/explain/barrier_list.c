#include "backend/analysis/explain/barrier_list.h"

#include "backend/analysis/explain/party_words.h"
#include "backend/analysis/explain/shared_name.h"

static bool is_listed(const Draft *draft, Dim3 block, uint64_t offset) {
  VEC_EACH (known, draft->barriers)
    if (known->kind == BARRIER_IN_MEMORY && dim3_equal(known->block, block) && known->address == offset)
      return true;
  return false;
}

static bool waits_on(const Party *party, const BarrierFacts *facts) {
  if (facts->kind == BARRIER_IN_MEMORY)
    return party->lead.kind == WAIT_MBARRIER && party->outlook.kind == OUTLOOK_WAITS &&
           party->outlook.has_address && dim3_equal(party->block, facts->block) &&
           party->outlook.place.offset == facts->address;
  const Party waiter = {
      .block = facts->block,
      .lead.kind = WAIT_BARRIER,
      .barrier = {.is_cluster = facts->kind == BARRIER_OF_CLUSTER, .number = facts->number}};
  return parties_share_barrier(party, &waiter);
}

static uint32_t count_waiters(const Scene *scene, const BarrierFacts *facts) {
  size_t count = 0;
  VEC_EACH (party, scene->parties) count += waits_on(party, facts) ? party->threads.count : 0;
  return (uint32_t)count;
}

static BarrierFacts facts_of_mbarrier(const Inquiry *inquiry, const Scene *scene, Thread thread,
                                      uint64_t offset, Arena *arena) {
  BarrierFacts facts = {.kind = BARRIER_IN_MEMORY, .block = thread.warp->block, .address = offset};
  uint64_t word;
  facts.has_state = target_read(inquiry->analysis->inspector.target, thread, (Address){SPACE_SHARED, offset},
                                &word, sizeof word) == KNOWN &&
                    mbarrier_decode(word, &facts.state);
  const Label name = shared_name(inquiry->analysis, thread, offset, MBARRIER_SIZE);
  facts.name = *name.text ? arena_strdup(arena, name.text) : NULL;
  facts.waiting = count_waiters(scene, &facts);
  return facts;
}

static void list_mbarrier_of(const Inquiry *inquiry, const Scene *scene, const Party *party, Draft *draft) {
  const uint64_t offset = party->outlook.place.offset;
  if (party->lead.kind != WAIT_MBARRIER || !party->outlook.has_address ||
      is_listed(draft, party->block, offset))
    return;
  VEC_PUSH(draft->barriers, facts_of_mbarrier(inquiry, scene, party->lead.first, offset, draft->arena));
}

void list_awaited_mbarriers(const Inquiry *inquiry, const Scene *scene, Draft *draft) {
  VEC_EACH (party, scene->parties) list_mbarrier_of(inquiry, scene, party, draft);
}

// Those that nobody waits on are found where the code uses them, if they have been set up by now.
static void list_idle_mbarriers(Inquiry *inquiry, const Scene *scene, Thread thread, Draft *draft) {
  Addresses offsets = {0};
  for (uint32_t first = 0; first < MIN(dim3_volume(thread.grid->block_dim), MAX_BLOCK_THREADS);
       first += WARP_SIZE) {
    const Duties duties = duties_of(&inquiry->roles, thread, first, SYNC_INIT | SYNC_SUPPLY);
    VEC_EACH (duty, duties)
      if (duty->has_address) addresses_add(&offsets, duty->address % WINDOW_SIZE);
  }
  addresses_sort(&offsets);
  VEC_EACH (offset, offsets) {
    if (is_listed(draft, thread.warp->block, *offset)) continue;
    const BarrierFacts facts = facts_of_mbarrier(inquiry, scene, thread, *offset, draft->arena);
    if (facts.has_state) VEC_PUSH(draft->barriers, facts);
  }
  VEC_FREE(offsets);
}

// The hardware does not show a barrier's count, so it is that of the threads which stand there.
static BarrierFacts facts_of_barrier(const Scene *scene, const Party *waiter, Arena *arena) {
  const BarrierId id = waiter->barrier;
  BarrierFacts facts = {
      .kind = id.is_cluster ? BARRIER_OF_CLUSTER : BARRIER_OF_BLOCK,
      .name = id.is_cluster ? "cluster barrier" : arena_format(arena, "barrier %u", id.number),
      .block = waiter->block,
      .number = id.number,
      .has_state = true,
      .state.expected = id.quorum};
  VEC_EACH (party, scene->parties)
    if (!id.quorum && (id.is_cluster || dim3_equal(party->block, waiter->block)))
      facts.state.expected += (uint32_t)party->threads.count;
  facts.waiting = count_waiters(scene, &facts);
  facts.state.missing = facts.state.expected - MIN(facts.waiting, facts.state.expected);
  return facts;
}

static void list_hardware_barriers(const Scene *scene, Dim3 block, Draft *draft) {
  VEC_EACH (party, scene->parties) {
    bool is_new = party_is_at_barrier(party) && dim3_equal(party->block, block);
    VEC_EACH (known, draft->barriers) is_new = is_new && !waits_on(party, known);
    if (is_new) VEC_PUSH(draft->barriers, facts_of_barrier(scene, party, draft->arena));
  }
}

static void add_rows(Inquiry *inquiry, const Scene *scene, const BarrierFacts *facts, Draft *draft) {
  AUTO_FREE Text text = {0};
  add_barrier_facts(&text, facts);
  draft_add(draft, (AnswerRow){0}, text.data);
  VEC_EACH (party, scene->parties) {
    if (!waits_on(party, facts)) continue;
    text_truncate(&text, 0);
    add_waiters(&text, inquiry, scene, party);
    draft_add(draft,
              (AnswerRow){.has_thread = true, .is_detail = true, .thread = thread_id(party->lead.first)},
              text.data);
  }
}

static void list_in_scene(Inquiry *inquiry, Scene *scene, Thread thread, Draft *draft) {
  const Dim3 block = thread.warp->block;
  scene_examine(inquiry, scene);
  VEC_EACH (party, scene->parties)
    if (dim3_equal(party->block, block)) list_mbarrier_of(inquiry, scene, party, draft);
  list_idle_mbarriers(inquiry, scene, thread, draft);
  list_hardware_barriers(scene, block, draft);
  VEC_EACH (facts, draft->barriers) add_rows(inquiry, scene, facts, draft);
}

void list_barriers(CodeAnalysis *analysis, const GpuState *gpu, Sources *sources, Thread thread,
                   Draft *draft) {
  AUTO_INQUIRY Inquiry inquiry;
  inquiry_init(&inquiry, analysis, sources);
  AUTO_FREE LaneGroups groups = find_lane_groups_near(analysis, gpu, thread);
  AUTO_SCENES Scenes scenes = scenes_of(groups.items, groups.count);
  VEC_EACH (scene, scenes) list_in_scene(&inquiry, scene, thread, draft);

  const Label block = dim3_label(thread.warp->block, thread.grid->grid_dim);
  if (*analysis->trouble.message)
    draft_add(draft, (AnswerRow){0},
              arena_format(draft->arena, "Finding mbarriers needs the code. %s", analysis->trouble.message));
  else if (!draft->barriers.count)
    draft_add(draft, (AnswerRow){0},
              arena_format(draft->arena, "No thread of block %s waits at a barrier, and no mbarrier is seen.",
                           block.text));
}
