#include "backend/analysis/explain/stage.h"

#include "backend/analysis/explain/find_knot.h"

typedef struct {
  Inquiry *inquiry;
  const ProgressSamples *samples;
  const Index *still;
} Search;

static bool has_stood_still(const Search *search, const Scene *scene) {
  size_t unused;
  for (size_t at = 0, end; search->samples->count && at < scene->groups.count; at = end) {
    const LaneGroup *first = scene->groups.items[at];
    for (end = at; end < scene->groups.count &&
                   warps_share_block(scene->groups.items[end]->first.warp, first->first.warp);)
      end++;
    if (!index_find(search->still, lane_groups_digest(first, end - at), &unused)) return false;
  }
  return true;
}

// Of a thousand healthy blocks, some are always caught with a few threads in a loop, or with a warp that has
// just been let go. Only a deadlock of plain barriers, or of mbarriers alone, is believed at one look while
// other blocks work.
static bool may_only_be_slow(Search *search, const Scene *scene) {
  bool has_barrier = false, has_mbarrier = false;
  VEC_EACH (group, scene->groups) {
    if ((*group)->kind == WAIT_POLL || (*group)->kind == WAIT_LOOP) return true;
    has_barrier |= (*group)->kind == WAIT_BARRIER;
    has_mbarrier |= (*group)->kind == WAIT_MBARRIER;
  }
  Function *kernel =
      program_locate(search->inquiry->analysis->inspector.program, scene->grid->entry).function;
  const SyncKinds kinds = sync_summary(&search->inquiry->loops.map, kernel).kinds;
  if (grid_has_clusters(scene->grid) || (has_mbarrier && kinds & SYNC_COPY)) return true;
  return has_barrier && (has_mbarrier || kinds & SYNC_SIGNAL);
}

static bool is_believed(Search *search, const Stage *stage, const Scene *scene) {
  return samples_span_time(search->samples) || !stage->is_at_work || !may_only_be_slow(search, scene);
}

// The cheap tests come first, since one block at work spares the others their examination.
static void find_knots(Search *search, Stage *stage) {
  const Scenes *scenes = &stage->scenes;
  AUTO_FREE bool *is_stuck = xcalloc(scenes->count, sizeof *is_stuck);
  for (size_t at = 0; at < scenes->count; at++) {
    is_stuck[at] = scene_may_be_stuck(&scenes->items[at]) && has_stood_still(search, &scenes->items[at]);
    stage->is_at_work |= !is_stuck[at];
  }
  for (size_t at = 0; at < scenes->count; at++) {
    Scene *scene = &scenes->items[at];
    is_stuck[at] &=
        is_believed(search, stage, scene) && !progress_cancelled(search->inquiry->analysis->progress);
    if (!is_stuck[at]) continue;
    scene_examine(search->inquiry, scene);
    is_stuck[at] = scene_is_stuck(scene, samples_span_time(search->samples));
    stage->is_at_work |= !is_stuck[at];
  }
  for (size_t at = 0; at < scenes->count; at++)
    if (is_stuck[at] && is_believed(search, stage, &scenes->items[at]))
      stage->knots[at] = knot_of(search->inquiry, &scenes->items[at]);
}

Stage stage_of(Inquiry *inquiry, const ProgressSamples *samples, const Index *still, const LaneGroup *groups,
               size_t count) {
  Stage stage = {.scenes = scenes_of(groups, count)};
  stage.knots = xcalloc(stage.scenes.count, sizeof *stage.knots);
  find_knots(&(Search){.inquiry = inquiry, .samples = samples, .still = still}, &stage);
  return stage;
}

void stage_deinit(Stage *stage) {
  for (size_t at = 0; at < stage->scenes.count; at++) knot_deinit(&stage->knots[at]);
  free(stage->knots);
  scenes_deinit(&stage->scenes);
}

size_t stage_spinners(const Stage *stage, const Party **spinners) {
  AUTO_FREE Index counts = {0};
  size_t most = 0;
  uint64_t word = 0;
  for (size_t at = 0; at < stage->scenes.count; at++) {
    spinners[at] = stage->knots[at].waiter ? knot_global_spinner(&stage->knots[at]) : NULL;
    if (!spinners[at]) continue;
    size_t count = 0;
    index_find(&counts, spinners[at]->outlook.raw, &count);
    index_put(&counts, spinners[at]->outlook.raw, ++count);
    if (count > most) word = spinners[at]->outlook.raw;
    most = MAX(most, count);
  }
  for (size_t at = 0; at < stage->scenes.count; at++)
    if (spinners[at] && spinners[at]->outlook.raw != word) spinners[at] = NULL;
  return most;
}
