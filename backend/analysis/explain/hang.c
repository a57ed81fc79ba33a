#include "backend/analysis/explain/hang.h"

#include "backend/analysis/explain/barrier_list.h"
#include "backend/analysis/explain/gathering_words.h"
#include "backend/analysis/explain/knot_words.h"
#include "backend/analysis/explain/party_words.h"
#include "backend/analysis/explain/stage.h"

enum { MOST_KINDS_TOLD = 8, MOST_PARTIES_TOLD = 16, MOST_ABSENT_CULPRITS = 1 << 20 };

// One that has been told, for the first of the scenes that share it.
typedef struct {
  uint64_t key;
  size_t end_row;  // after its first and its details
  uint64_t more_scenes;
  bool is_of_clusters;
} Story;

typedef struct {
  Inquiry inquiry;
  const GpuState *gpu;
  const ProgressSamples *samples;
  Index still;  // the digests of the blocks that never moved
  Draft *draft;
  Draft calm;  // what to add if nothing hangs
  VEC(Story) stories;
  bool has_doubt;
} Teller;

static AnswerRow row_for(const Party *party) {
  return (AnswerRow){.has_thread = !party->has_exited,
                     .thread = party->has_exited ? (ThreadId){0} : thread_id(party->lead.first)};
}

static void add_party_row(Teller *teller, const Scene *scene, const Party *party, Draft *draft) {
  AUTO_FREE Text text = {0};
  add_party(&text, &teller->inquiry, scene, party);
  AnswerRow row = row_for(party);
  row.is_detail = true;
  draft_add(draft, row, text.data);
}

// The smallest first. Those that have exited matter where an mbarrier may miss them.
static void add_party_rows(Teller *teller, const Scene *scene, Draft *draft) {
  const bool has_mbarrier = scene_threads_doing(scene, WAIT_MBARRIER);
  if (scene->parties.count == 1 && !(has_mbarrier && scene->exited.count)) return;
  for (size_t at = MIN(scene->parties.count, MOST_PARTIES_TOLD); at--;)
    add_party_row(teller, scene, &scene->parties.items[at], draft);
  VEC_EACH (exited, scene->exited)
    if (has_mbarrier) add_party_row(teller, scene, exited, draft);
}

// The first story gives the cause and the place.
static void open_story(Teller *teller, const Party *focus, Cause cause, const Text *text) {
  Draft *draft = teller->draft;
  if (!draft->kind) {
    // Without the code, a spin cannot be told from any other loop.
    const bool may_spin = cause == CAUSE_ENDLESS_LOOP && *teller->inquiry.analysis->trouble.message;
    draft->cause = may_spin ? CAUSE_UNKNOWN : cause;
    draft_set_place(draft, party_place(&teller->inquiry, focus));
  }
  draft->kind = TROUBLE_HANG;
  AnswerRow row = row_for(focus);
  row.is_warning = true;
  draft_add(draft, row, text->data);
}

static void add_stuck_threads(const Scene *scene, Draft *draft) {
  VEC_EACH (party, scene->parties)
    VEC_EACH (thread, party->threads) VEC_PUSH(draft->stuck, party_thread(scene, party, *thread));
}

static void add_culprits(const Scene *scene, const Knot *knot, Draft *draft) {
  VEC_EACH (suspect, knot->suspects) {
    const Party *party = suspect->party;
    Culprit culprit = {.has_address = party->lead.kind == WAIT_POLL && party->outlook.has_address,
                       .pc = party->has_exited ? 0 : code_pc(party_code(party))};
    if (culprit.has_address) culprit.address = party->outlook.raw;
    VEC_EACH (thread, suspect->threads) {
      culprit.thread = party_thread(scene, party, *thread);
      VEC_PUSH(draft->culprits, culprit);
    }
  }
}

// Scenes with the same kind of trouble in the same places share one story.
static uint64_t story_key(const Scene *scene, const Knot *knot) {
  uint64_t key = hash_with(knot->kind, scene->exited.count > 0);
  VEC_EACH (party, scene->parties) key += hash_with(code_key(party->lead.code), party->lead.kind);
  return key;
}

static void tell_knot(Teller *teller, const Scene *scene, const Knot *knot, bool blames) {
  Draft *draft = teller->draft;
  add_stuck_threads(scene, draft);
  if (blames) add_culprits(scene, knot, draft);
  teller->has_doubt |= !knot->is_beyond_doubt;
  const uint64_t key = story_key(scene, knot);
  VEC_EACH (story, teller->stories) {
    if (story->key != key) continue;
    story->more_scenes++;
    return;
  }
  if (teller->stories.count == MOST_KINDS_TOLD) return;

  const Party *suspect = knot->suspects.count ? knot->suspects.items->party : NULL;
  Party focus = suspect && !suspect->has_exited ? *suspect : *knot->waiter;
  if (suspect && !suspect->has_exited)
    focus.lead.first =
        gpu_state_find(teller->gpu, party_thread(scene, suspect, knot->suspects.items->threads.items[0]));
  AUTO_FREE Text text = {0}, remark = {0};
  add_knot(&text, &teller->inquiry, scene, knot);
  open_story(teller, &focus, knot->cause, &text);
  add_party_rows(teller, scene, draft);
  VEC_PUSH(
      teller->stories,
      (Story){.key = key, .end_row = draft->rows.count, .is_of_clusters = grid_has_clusters(scene->grid)});
  add_knot_remark(&remark, &teller->inquiry, scene, knot);
  if (remark.length) draft_add(draft, (AnswerRow){0}, remark.data);
  list_awaited_mbarriers(&teller->inquiry, scene, draft);
}

static void blame_blocks(const Grid *grid, const BlockSet *blocks, Draft *draft) {
  const uint64_t threads = MIN(dim3_volume(grid->block_dim), MAX_BLOCK_THREADS);
  VEC_EACH (run, blocks->runs) {
    for (uint64_t block = run->first; block < run->end; block++) {
      draft->is_cut_short = draft->culprits.count >= MOST_ABSENT_CULPRITS;
      if (draft->is_cut_short) return;
      for (uint64_t thread = 0; thread < threads; thread++)
        VEC_PUSH(draft->culprits,
                 (Culprit){.thread = {grid->device, grid->id, dim3_unflatten(block, grid->grid_dim),
                                      dim3_unflatten(thread, grid->block_dim)}});
    }
  }
}

static void tell_gathering(Teller *teller, const Gathering *gathering) {
  Draft *draft = teller->draft;
  AUTO_FREE Text text = {0}, remark = {0};
  add_gathering(&text, &teller->inquiry, gathering);
  open_story(teller, gathering->spinner, gathering->is_grid_barrier ? CAUSE_GRID_BARRIER : CAUSE_SPIN, &text);
  add_gathering_remark(&remark, gathering);
  if (remark.length) draft_add(draft, (AnswerRow){0}, remark.data);
  teller->has_doubt |= !gathering->is_beyond_doubt;
  if (gathering->is_grid_barrier && !gathering->elsewhere.count)
    blame_blocks(gathering->scene->grid, gathering->exited.count ? &gathering->exited : &gathering->unstarted,
                 draft);
}

// Blocks that spin on global memory may only be waiting for one that is stuck in itself. So those come first,
// and if there are any, they alone are to blame.
static void tell_knots(Teller *teller, const Stage *stage) {
  bool has_own_trouble = false;
  size_t spinning = 0;
  for (size_t at = 0; at < stage->scenes.count; at++) {
    const Knot *knot = &stage->knots[at];
    if (!knot->waiter || knot_global_spinner(knot)) continue;
    tell_knot(teller, &stage->scenes.items[at], knot, true);
    has_own_trouble = true;
  }
  for (size_t at = 0; at < stage->scenes.count; at++) {
    const Knot *knot = &stage->knots[at];
    if (!knot->waiter || !knot_global_spinner(knot)) continue;
    tell_knot(teller, &stage->scenes.items[at], knot, !has_own_trouble);
    teller->has_doubt |= ++spinning > 1;
  }
}

static void tell_stage(Teller *teller, Stage *stage) {
  AUTO_FREE const Party **spinners = xcalloc(stage->scenes.count, sizeof *spinners);
  const size_t spinning = stage_spinners(stage, spinners);
  AUTO_GATHERING Gathering gathering = gathering_of(&teller->inquiry, teller->gpu, &stage->scenes, spinners);
  if (!gathering.is_grid_barrier && spinning < 2) {
    tell_knots(teller, stage);
    return;
  }

  // A barrier that all have come to is about to open, and a block at work may yet end any such wait.
  const bool is_complete =
      gathering.is_grid_barrier && gathering.waiting.count == dim3_volume(gathering.scene->grid->grid_dim);
  const bool is_hung = !stage->is_at_work && !is_complete;
  for (size_t at = 0; at < stage->scenes.count; at++) {
    if (!spinners[at]) continue;
    if (is_hung) add_stuck_threads(&stage->scenes.items[at], teller->draft);
    knot_deinit(&stage->knots[at]);
    stage->knots[at].waiter = NULL;
  }
  tell_knots(teller, stage);
  if (is_hung) tell_gathering(teller, &gathering);
}

// A pipeline at work, a block that waits for the others, or one that has not moved, is summed up in case
// no hang is found.
static void sum_up_a_wait(Teller *teller, Stage *stage) {
  VEC_EACH (scene, stage->scenes) {
    bool is_telling = samples_span_time(teller->samples) && !teller->samples->has_moved;
    VEC_EACH (group, scene->groups)
      is_telling |=
          (*group)->kind == WAIT_MBARRIER || ((*group)->kind == WAIT_POLL && scene_may_be_stuck(scene));
    if (!is_telling || teller->calm.rows.count) continue;
    scene_examine(&teller->inquiry, scene);
    const Label block = dim3_label(scene->groups.items[0]->first.warp->block, scene->grid->grid_dim);
    draft_add(&teller->calm, (AnswerRow){0},
              arena_format(teller->calm.arena, "Block %s, for one, stands like this.", block.text));
    for (size_t at = MIN(scene->parties.count, MOST_PARTIES_TOLD); at--;)
      add_party_row(teller, scene, &scene->parties.items[at], &teller->calm);
  }
}

static void explain_grid(Teller *teller, const LaneGroup *groups, size_t count) {
  AUTO_STAGE Stage stage = stage_of(&teller->inquiry, teller->samples, &teller->still, groups, count);
  tell_stage(teller, &stage);
  if (!teller->draft->kind) sum_up_a_wait(teller, &stage);
  teller->has_doubt |= stage.is_at_work;
}

// The last story first, so that the rows of the others stay where they are.
static void add_scene_counts(const Teller *teller) {
  Draft *draft = teller->draft;
  for (size_t at = teller->stories.count; at--;) {
    const Story *story = &teller->stories.items[at];
    if (!story->more_scenes) continue;
    draft_add(
        draft, (AnswerRow){0},
        arena_format(draft->arena, "%s more %s%s in the same state.", with_commas(story->more_scenes).text,
                     story->is_of_clusters ? "cluster" : "block", story->more_scenes == 1 ? " is" : "s are"));
    AnswerRow *place = &draft->rows.items[story->end_row];
    const AnswerRow row = draft->rows.items[draft->rows.count - 1];
    memmove(place + 1, place, (draft->rows.count - 1 - story->end_row) * sizeof row);
    *place = row;
  }
}

static const char *verdict_on_hang(const ProgressSamples *samples) {
  if (!samples->count)
    return "One look cannot tell a hang from a slow moment. A later dump would, or \"explain\" on the live "
           "program.";
  if (samples->has_moved) return "Other blocks are getting on, so this may only be slow.";
  return "No thread got anywhere while gputui watched.";
}

static const char *verdict_on_no_hang(const GpuState *gpu, const ProgressSamples *samples) {
  if (!gpu->warp_count) return "No kernel is on the GPU, and nothing has faulted.";
  if (samples->has_moved) return "Nothing has faulted, and the kernel is getting on.";
  if (!samples->count) return "Nothing has faulted, and no thread is seen to wait for one that is stuck.";
  return "Nothing has faulted, and no thread is seen to wait for one that is stuck. They stayed in the same "
         "loops "
         "while gputui watched, which may just be long.";
}

// The first row is all that a banner shows, so it must not give an all-clear that rests on nothing.
static void add_verdict(const Teller *teller) {
  Draft *draft = teller->draft;
  const char *trouble = teller->inquiry.analysis->trouble.message;
  if (draft->kind) {
    draft_add(draft, (AnswerRow){0}, verdict_on_hang(teller->samples));
    if (*trouble)
      draft_add(draft, (AnswerRow){0},
                arena_format(draft->arena, "Telling what a loop reads needs the code. %s", trouble));
  } else if (*trouble) {
    // Threads that have moved prove nothing either: they may go round a spin that has barriers in it.
    draft_add(
        draft, (AnswerRow){.is_warning = true},
        arena_format(draft->arena, "Whether the kernel hangs cannot be told without its code: %s", trouble));
    draft_add(draft, (AnswerRow){0}, "Nothing has faulted. \"groups\" shows where the threads stand.");
  } else {
    draft_add(draft, (AnswerRow){0}, verdict_on_no_hang(teller->gpu, teller->samples));
    VEC_EACH (row, teller->calm.rows) draft_add(draft, *row, row->text);
  }
}

void explain_hang(CodeAnalysis *analysis, const GpuState *gpu, const ProgressSamples *samples,
                  Sources *sources, Draft *draft) {
  AUTO_FREE LaneGroups groups = find_lane_groups(analysis, gpu);
  Teller teller = {.gpu = gpu, .samples = samples, .draft = draft, .calm = draft_create()};
  inquiry_init(&teller.inquiry, analysis, sources);
  VEC_EACH (digest, samples->still) index_put(&teller.still, *digest, 0);

  for (size_t at = 0, end; at < groups.count; at = end) {
    for (end = at; end < groups.count && groups.items[end].first.grid == groups.items[at].first.grid;) end++;
    explain_grid(&teller, groups.items + at, end - at);
  }
  add_scene_counts(&teller);
  draft->is_certain = draft->kind && samples_span_time(samples) && !samples->has_moved && !teller.has_doubt;
  draft_sort(draft);
  add_verdict(&teller);

  inquiry_deinit(&teller.inquiry);
  index_free(&teller.still);
  draft_deinit(&teller.calm);
  VEC_FREE(teller.stories);
}
