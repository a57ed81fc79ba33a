// Explanations of the kernels of tests/fixtures/hangs/waits.cu, which the model GPU runs, in both builds.
#include "backend/analysis/explain/barrier_list.h"
#include "backend/analysis/explain/hang.h"
#include "tests/support/job.h"
#include "tests/support/model_gpu.h"
#include "tests/support/test.h"

#define SOURCE "tests/fixtures/hangs/waits.cu"
enum { LONGEST_BANNER = 160 };

typedef struct {
  const char *kernel;
  uint32_t blocks, threads, cluster, sm_count;
} Shape;

static const Shape ring = {.kernel = "ring", .blocks = 1, .threads = 96};
static const Shape meet = {.kernel = "meet", .blocks = 2, .threads = 64};
static const Shape pair = {.kernel = "pair", .blocks = 2, .threads = 64, .cluster = 2};
static const Shape relay = {.kernel = "relay", .blocks = 2, .threads = 64, .cluster = 2};
static const Shape sweep = {.kernel = "sweep", .blocks = 3, .threads = 64};
static const Shape counted = {.kernel = "counted", .blocks = 4, .threads = 64};
static const Shape crowded = {.kernel = "counted", .blocks = 6, .threads = 64, .sm_count = 4};
static const Shape guarded = {.kernel = "guarded", .blocks = 3, .threads = 64};
static const Shape handed = {.kernel = "handed", .blocks = 3, .threads = 64};
static const Shape holding = {.kernel = "holding", .blocks = 1, .threads = 64};
static const Shape patient = {.kernel = "patient", .blocks = 1, .threads = 64};
static const Shape looking = {.kernel = "looking", .blocks = 3, .threads = 64};
static const Shape serial = {.kernel = "serial", .blocks = 3, .threads = 64};
static const Shape queued = {.kernel = "queued", .blocks = 3, .threads = 32};
static const Shape trying = {.kernel = "trying", .blocks = 3, .threads = 64};
static const Shape flagged = {.kernel = "flagged", .blocks = 2, .threads = 64, .cluster = 2};
static const Shape stream = {.kernel = "stream", .blocks = 1, .threads = 96};
static const Shape handover = {.kernel = "handover", .blocks = 1, .threads = 96};

typedef struct {
  const Shape *shape;
  int bug;
  const char *cause, *mark;  // the comment on its line
  size_t culprits;
  uint32_t block, thread;  // the first of them
  size_t stuck;
  bool is_certain;    // once it has been watched
  const char *words;  // of the first sentence
} KnownHang;

static const KnownHang hangs[] = {
    {&ring, 1, "mbarrier", "ACQUIRE", 1, 0, 0, 65, true,
     "`full[0]`, which is 128 bytes short of what thread 0 announced on line 31."},
    {&ring, 2, "mbarrier", "ACQUIRE", 1, 0, 0, 65, true,
     "`full[0]`, which has had 128 bytes more than thread 0 announced"},
    {&ring, 3, "mbarrier", "CONSUME", 1, 0, 0, 64, true, "lacks 1 arrival from thread 0, which has exited."},
    {&ring, 4, "mbarrier", "CONSUME", 32, 0, 64, 65, false,
     "`empty[0]`, which lacks 32 arrivals, probably from threads 64 to 95"},
    {&ring, 5, "mbarrier", "ACQUIRE", 0, 0, 0, 65, false,
     "`empty[0]`, which lacks 1 of its 65 arrivals: its count is probably too large."},
    {&ring, 6, "mbarrier", "ACQUIRE", 1, 0, 0, 65, false,
     "from thread 0, which waits on line 30 for `empty[0]`."},
    {&ring, 7, "spin", "GO", 1, 0, 0, 65, false, "from thread 0, which spins on line 26"},
    {&meet, 1, "mbarrier", "MEET", 1, 1, 40, 63, true,
     "`gate`, which lacks 1 arrival from thread 40, which has exited."},
    {&pair, 1, "cluster-barrier", "STRAY", 32, 1, 32, 128, false,
     "wait at the cluster barrier on line 59 for threads 32 to 63"},
    {&sweep, 1, "grid-barrier", "SWEEP", 64, 1, 0, 128, true,
     "Blocks 0 and 2 wait at the grid barrier on line 82 for block 1, which has exited."},
    {&sweep, 2, "barrier", "TANGLE", 64, 1, 0, 192, false,
     "64 threads of block 1 wait at barrier 1, which is for 96 threads"},
    {&counted, 1, "grid-barrier", "COUNTED", 64, 2, 0, 192, false, "for block 2, which has exited."},
    {&crowded, 0, "grid-barrier", "COUNTED", 128, 4, 0, 256, false,
     "for blocks 4 and 5, which probably cannot start"},
    {&guarded, 1, "spin", "GUARDED", 0, 0, 0, 128, false,
     "2 threads in 2 blocks spin on line 104 for the lock"},
    {&handed, 1, "spin", "HANDED", 0, 0, 0, 128, false,
     "128 threads in 2 blocks spin on line 117 for the lock"},
    {&looking, 1, "spin", "LOOK", 64, 1, 0, 128, false, "for threads 0 to 31, which spin on line"},
    {&serial, 1, "spin", "TURN", 0, 0, 0, 128, false, "128 threads in 2 blocks spin on line"},
    {&queued, 1, "spin", "QUEUE", 0, 0, 0, 2, false, "reading `*"},
    {&flagged, 1, "spin", "READY", 1, 1, 5, 128, true, "reading `ready` (0)"},
    {&flagged, 2, "spin", "CHAINED", 1, 1, 5, 128, true, "[3]` (0)"},
    {&stream, 1, "mbarrier", "DRAIN", 1, 0, 0, 64, true,
     "`full[2]`, which is 512 bytes short of what thread 0 announced"},
    {&stream, 2, "mbarrier", "DRAIN", 64, 0, 32, 65, false,
     "`empty[1]`, which lacks 32 arrivals, probably from among threads 32 to 95"},
    {&stream, 3, "mbarrier", "DRAIN", 64, 0, 32, 65, false,
     "`empty[1]`, which lacks 64 arrivals from threads 32 to 95"},
    {&stream, 4, "mbarrier", "REUSE", 0, 0, 0, 65, false,
     "lacks 64 of its 128 arrivals: its count is probably too large."},
    {&handover, 1, "mbarrier", "AWAIT", 64, 0, 32, 96, false,
     "`taken`, which lacks 32 arrivals, probably from among threads 32 to 95"},
};

// They last as long as the program, since each costs a run of nvdisasm.
static ModelGpu *models[2];

static ModelGpu *launch(const Shape *shape, int bug, bool is_optimised) {
  if (!models[is_optimised])
    models[is_optimised] =
        model_create(format("tests/fixtures/hangs/waits%s.cubin.zst", is_optimised ? ".opt" : ""));
  const uint64_t arguments[] = {model_buffer, (uint64_t)bug};
  model_launch(models[is_optimised],
               (ModelLaunch){.kernel = shape->kernel,
                             .blocks = shape->blocks,
                             .threads = shape->threads,
                             .cluster = shape->cluster,
                             .sm_count = shape->sm_count,
                             .arguments = {(const uint8_t *)arguments, sizeof arguments}});
  return models[is_optimised];
}

static ModelGpu *run_until_stuck(const Shape *shape, int bug, bool is_optimised) {
  ModelGpu *gpu = launch(shape, bug, is_optimised);
  assert_true(model_run(gpu, is_optimised ? 1000 : 9000));
  return gpu;
}

// A program that is watched runs on between the looks.
static Draft explain(ModelGpu *gpu, int looks) {
  Draft draft = draft_create();
  Sources sources = {0};
  sources_look_beside(&sources, SOURCE);
  ProgressSamples samples = {0};
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = model_analysis(gpu);
  const GpuState *state = model_state(gpu);
  for (int look = 0; look < looks; look++) {
    model_run(gpu, 37);
    state = model_state(gpu);
    progress_samples_add(&samples, &analysis, state);
  }
  explain_hang(&analysis, state, &samples, &sources, &draft);
  VEC_FREE(samples.still);
  sources_deinit(&sources);
  return draft;
}

static const char *text_of(const Draft *draft) {
  AUTO_FREE Text text = {0};
  draft_print(draft, &text);
  return format("%s", text_string(&text));
}

static void assert_explained(const Draft *draft, const KnownHang *hang, bool was_watched) {
  const char *first = draft->rows.items->text;
  const ThreadId culprit = draft->culprits.count ? draft->culprits.items->thread : (ThreadId){0};
  if (!same_text(cause_name(draft->cause), hang->cause) || !strstr(first, hang->words) ||
      draft->place.line != (uint32_t)line_marked(SOURCE, hang->mark) ||
      draft->culprits.count != hang->culprits || culprit.block.x != hang->block ||
      culprit.thread.x != hang->thread || draft->stuck.count != hang->stuck ||
      draft->is_certain != (was_watched && hang->is_certain) || strlen(first) > LONGEST_BANNER)
    FAIL_TEST("%s %d: line %u, %zu culprits, %zu stuck, certain %d: %s", hang->shape->kernel, hang->bug,
              draft->place.line, draft->culprits.count, draft->stuck.count, draft->is_certain,
              text_of(draft));
}

#define EACH_BUILD(is_optimised) for (int is_optimised = 0; (is_optimised) < 2; (is_optimised)++)

TEST(each_hang_is_explained_wherever_its_threads_are_caught) {
  HAS_ONE_THREAD();
  NEED_NVDISASM();
  EACH_BUILD(is_optimised) {
    for (const KnownHang *hang = hangs; hang < hangs + COUNT_OF(hangs); hang++) {
      ModelGpu *gpu = run_until_stuck(hang->shape, hang->bug, is_optimised);
      for (int moment = 0; moment < 5; moment++) {
        AUTO_DRAFT Draft draft = explain(gpu, moment ? 0 : 3);
        assert_explained(&draft, hang, !moment);
        model_run(gpu, 13);
      }
    }
  }
}

TEST(a_healthy_kernel_is_not_called_hung_at_any_moment) {
  HAS_ONE_THREAD();
  NEED_NVDISASM();
  static const Shape *const shapes[] = {&ring,   &meet,    &pair,    &relay,  &sweep,  &counted, &guarded,
                                        &handed, &holding, &patient, &serial, &trying, &stream};
  EACH_BUILD(is_optimised) {
    for (size_t at = 0; at < COUNT_OF(shapes); at++) {
      ModelGpu *gpu = launch(shapes[at], 0, is_optimised);
      for (int looks = 0; model_run(gpu, is_optimised ? 1 : 11); looks++) {
        AUTO_DRAFT Draft draft = explain(gpu, 0);
        if (draft.kind || draft.stuck.count || looks > 5000)
          FAIL_TEST("%s, look %d: %s", shapes[at]->kernel, looks, text_of(&draft));
      }
    }
  }
}

TEST(a_pipeline_is_summed_up_by_role) {
  NEED_NVDISASM();
  EACH_BUILD(is_optimised) {
    AUTO_DRAFT Draft draft = explain(run_until_stuck(&ring, 1, is_optimised), 0);
    assert_contains(text_of(&draft),
                    "producer: thread 0 waits on line 30 for `empty[0]`, which lacks all its 64 arrivals\n");
    assert_contains(text_of(&draft),
                    "consumers: threads 32 to 95 wait on line 37 for `full[0]`, which lacks 128 bytes\n");
    assert_int_equal(draft.barriers.count, 2);
    assert_int_equal(draft.barriers.items->state.bytes, 128);
  }
}

TEST(an_arrival_is_missed_from_another_block_of_the_cluster) {
  NEED_NVDISASM();
  EACH_BUILD(is_optimised) {
    AUTO_DRAFT Draft draft = explain(run_until_stuck(&relay, 1, is_optimised), 3);
    assert_contains(draft.rows.items->text, "of block 0 wait on line 72 for `baton`, which lacks 1 arrival");
    assert_contains(draft.rows.items->text, "at the cluster barrier on line 73");
    VEC_EACH (culprit, draft.culprits) assert_int_equal(culprit->thread.block.x, 1);
    // The optimiser makes one test of the thread and the block, so that any thread may be the one.
    assert_int_equal(draft.culprits.count, is_optimised ? 64 : 1);
    assert_int_equal(draft.is_certain, !is_optimised);
  }
}

TEST(the_one_thread_that_has_gone_past_a_lock_is_guessed_to_hold_it) {
  NEED_NVDISASM();
  EACH_BUILD(is_optimised) {
    AUTO_DRAFT Draft draft = explain(run_until_stuck(&holding, 1, is_optimised), 3);
    assert_contains(draft.rows.items->text, format("`*%s` (1), a lock that is probably held by thread",
                                                   is_optimised ? "param0" : "data"));
    assert_int_equal(draft.place.line, line_marked(SOURCE, "HOLD"));
    assert_int_equal(draft.culprits.count, 1);
    assert_false(draft.is_certain);
  }
}

TEST(every_stage_of_a_ring_is_listed_by_name) {
  NEED_NVDISASM();
  EACH_BUILD(is_optimised) {
    ModelGpu *gpu = run_until_stuck(&ring, 1, is_optimised);
    const GpuState *stop = model_state(gpu);
    AUTO_CODE_ANALYSIS CodeAnalysis analysis = model_analysis(gpu);
    AUTO_DRAFT Draft draft = draft_create();
    Sources sources = {0};
    list_barriers(&analysis, stop, &sources, gpu_state_thread(stop, stop->warps, 0), &draft);
    sources_deinit(&sources);
    assert_int_equal(draft.barriers.count, 4);
    assert_contains(text_of(&draft),
                    format("`full[1]`, the mbarrier at %s, is in phase 0 and lacks 128 bytes.",
                           is_optimised ? "0x408" : "0x808"));
    assert_contains(text_of(&draft), "`empty[1]`");
  }
}

// As an H100 had it.
TEST(an_mbarriers_word_has_its_counts_negated) {
  Mbarrier mbarrier;
  assert_true(mbarrier_decode(0x7ffff3fe801ffffa, &mbarrier));
  assert_memory_equal(&mbarrier, (&(Mbarrier){.phase = 0, .expected = 3, .missing = 2, .bytes = 3072}),
                      sizeof mbarrier);
  assert_false(mbarrier_decode(0, &mbarrier));
}

RUN_TESTS(T(each_hang_is_explained_wherever_its_threads_are_caught),
          T(a_healthy_kernel_is_not_called_hung_at_any_moment), T(a_pipeline_is_summed_up_by_role),
          T(an_arrival_is_missed_from_another_block_of_the_cluster),
          T(the_one_thread_that_has_gone_past_a_lock_is_guessed_to_hold_it),
          T(every_stage_of_a_ring_is_listed_by_name), T(an_mbarriers_word_has_its_counts_negated))
