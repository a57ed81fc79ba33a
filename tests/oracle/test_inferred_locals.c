// Scores inferred locals against the debug information of dumps that were built with -G. In a kernel's own
// frame, each scalar local is read as that describes it, and then inferred as if there were none.
#include <glob.h>

#include "backend/control/debugger.h"
#include "backend/values/optimised.h"
#include "backend/values/variables.h"
#include "tests/support/test.h"

enum { THREADS_OF_A_DUMP = 24 };

static struct {
  Strings kernels, scored;
  int locals, shown, wrong;
} score;

static bool is_scalar_local(const EvalContext *context, const NamedValue *variable, Bits *bits) {
  return !variable->is_parameter && !variable->is_shadowed && type_is_scalar(variable->value.type) &&
         variable->value.address.space != SPACE_SHARED && value_bits(context, variable->value, bits) == KNOWN;
}

// A variable counts once for each line at which it is seen, however many threads stand there.
static void score_frame(const EvalContext *context, const char *dump) {
  Frame *frame = &context->stack->frames.items[context->frame];
  AUTO_FREE NamedValues variables = frame_variables(context);
  frame->place.scope = NULL;
  if (!optimised_has_names(context) || optimised_source_is_edited(context)) return;
  VEC_EACH (variable, variables) {
    Bits truth, inferred;
    Value value;
    if (!is_scalar_local(context, variable, &truth)) continue;
    const bool is_shown =
        lookup_name(context, variable->name, &value) && value_bits(context, value, &inferred) == KNOWN;
    if (is_shown && inferred != truth) {
      print_message("%s, line %u: %s is %#lx, and not %#lx\n", dump, frame->place.line, variable->name,
                    (uint64_t)truth, (uint64_t)inferred);
      score.wrong++;
    }
    const char *key = format("%s:%u:%s", frame->place.function, frame->place.line, variable->name);
    if (strings_find(&score.scored, key) < score.scored.count) continue;
    VEC_PUSH(score.scored, xstrdup(key));
    if (strings_find(&score.kernels, frame->place.function) == score.kernels.count)
      VEC_PUSH(score.kernels, xstrdup(frame->place.function));
    score.locals++;
    score.shown += is_shown;
  }
}

static void score_thread(Inferior *inferior, Thread thread, const char *dump) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_STACK Stack stack;
  stack_init(&stack, inferior_inspector(inferior), thread);
  const EvalContext context = {.arena = arena, .stack = &stack, .frame = stack.frames.count - 1};
  if (frame_has_debug_info(&context)) score_frame(&context, dump);
}

static void score_dump(const char *dump) {
  Debugger debugger;
  debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
  Error error;
  assert_true(sources_add_mapping(&debugger.sources, "/src/programs=tests/programs", &error));
  assert_true(sources_add_mapping(&debugger.sources, "/src/exercises=docs/exercises", &error));
  if (!debugger_open_core(&debugger, dump, &error)) FAIL_TEST("%s", error.message);
  Inferior *inferior = debugger.inferior;
  for (size_t at = 0; at < inferior->survey->group_count; at++)
    score_thread(inferior, gpu_state_find(inferior->gpu, inferior->survey->groups[at].first), dump);
  for (int at = 0; at < THREADS_OF_A_DUMP && inferior->gpu->warp_count; at++) {
    const Warp *warp = &inferior->gpu->warps[random_below(inferior->gpu->warp_count)];
    const uint32_t lane = random_below(WARP_SIZE);
    if (has_lane(warp->valid, lane))
      score_thread(inferior, gpu_state_thread(inferior->gpu, warp, lane), dump);
  }
  debugger_deinit(&debugger);
}

TEST(no_inferred_local_differs_from_the_real_one) {
  glob_t dumps;
  assert_int_equal(glob("{tests/fixtures/*,tui/tour}/*.core.zst", GLOB_BRACE, NULL, &dumps), 0);
  for (size_t at = 0; at < dumps.gl_pathc; at++)
    if (!strstr(dumps.gl_pathv[at], ".opt.")) score_dump(dumps.gl_pathv[at]);
  globfree(&dumps);
  print_message("%zu kernels, %d locals, %d shown, %d wrong\n", score.kernels.count, score.locals,
                score.shown, score.wrong);
  strings_free(&score.kernels);
  strings_free(&score.scored);
  assert_int_equal(score.wrong, 0);
  assert_true(score.shown >= 20);
}

RUN_TESTS(T(no_inferred_local_differs_from_the_real_one))
