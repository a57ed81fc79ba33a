#include "backend/control/step/step_until.h"

#include "backend/values/condition.h"
#include "backend/values/format.h"

// A watched array is compared in full, but only its start is told.
enum { WATCHED_SCALARS = 1 << 16, TOLD_LENGTH = 120, TOLD_BEFORE = 20 };

static Formatted watched_text(const EvalContext *context, Value value) {
  return format_value(context, value, (Format){.most_scalars = WATCHED_SCALARS});
}

bool step_until_init(StepUntil *until, const StepOrder *order, const EvalContext *context, Error *error) {
  *until = (StepUntil){.arena = arena_create(), .kind = order->until, .steps_left = MAX(order->count, 1)};
  if (until->kind == UNTIL_COUNT) return true;
  until->text = arena_strdup(until->arena, order->expression);
  until->expression = expression_parse(until->arena, until->text, error);
  if (!until->expression) return false;
  if (expression_assigns(until->expression)) return FAIL(error, "That would assign; == compares.");
  Value value;
  const Evaluation evaluation = expression_evaluate(context, until->expression, &value, error);
  // A condition may name what comes into scope later.
  if (until->kind == UNTIL_TRUE) return evaluation != NOT_VALID;
  if (evaluation != EVALUATED) return false;
  const Formatted formatted = watched_text(context, value);
  if (formatted.is_cut)
    return FAIL(error, "That is more than %s values; watch a part of it.", with_commas(WATCHED_SCALARS).text);
  if (formatted.availability == UNKNOWN_NO_DEBUG_INFO)
    return FAIL(error, "%s cannot be watched: variables need -G.", until->text);
  until->value = xstrdup(formatted.text);
  until->height = context->stack->frames.count - context->frame;
  return true;
}

void step_until_deinit(StepUntil *until) {
  arena_release(until->arena);
  free(until->value);
}

// Of two long texts, the part around their first difference.
static void add_excerpt(Text *remark, const char *text, const char *other) {
  size_t same = 0;
  while (text[same] && text[same] == other[same]) same++;
  const bool is_long = MAX(strlen(text), strlen(other)) > TOLD_LENGTH;
  if (is_long && same > TOLD_BEFORE) {
    text_add(remark, "...");
    text += same - TOLD_BEFORE;
  }
  text_printf(remark, "%.*s", TOLD_LENGTH, text);
  if (strlen(text) > TOLD_LENGTH) text_add(remark, "...");
}

static bool has_changed(StepUntil *until, Inspector inspector, SourceLine from, Thread thread, Text *remark) {
  AUTO_THREAD_EVALUATOR ThreadEvaluator evaluator =
      thread_evaluator_for(inspector, until->expression, SEARCH_CALLERS);
  Value value;
  Error error;
  if (thread_evaluator_evaluate(&evaluator, thread, &value, &error) != EVALUATED) {
    // A loop's variable comes back into scope, but not that of a function that has returned.
    const bool has_returned = evaluator.stack.frames.count < until->height;
    if (has_returned) text_printf(remark, "%s has gone out of scope, unchanged.", until->text);
    return has_returned;
  }
  const Formatted now = watched_text(&evaluator.context, value);
  if (now.availability != KNOWN || strcmp(now.text, until->value) == 0) return false;
  text_printf(remark, "%s changed from ", until->text);
  add_excerpt(remark, until->value, now.text);
  text_add(remark, " to ");
  add_excerpt(remark, now.text, until->value);
  if (from.line) text_printf(remark, " on line %u", from.line);
  text_add(remark, ".");
  return true;
}

static bool is_true_in(StepUntil *until, ThreadEvaluator *evaluator, Thread thread) {
  const Truth truth = thread_evaluator_test(evaluator, thread, &until->doubt);
  until->was_tested |= truth != IS_UNKNOWN;
  return truth == IS_TRUE;
}

static bool has_come_true(StepUntil *until, const GpuState *gpu, Inspector inspector, Thread *thread,
                          size_t *frame, Text *remark) {
  AUTO_THREAD_EVALUATOR ThreadEvaluator evaluator =
      thread_evaluator_for(inspector, until->expression, SEARCH_CALLERS);
  Thread found = is_true_in(until, &evaluator, *thread) ? *thread : (Thread){0};
  const WarpRange block = gpu_state_block(gpu, thread->warp);
  for (const Warp *warp = block.first; !found.warp && warp < block.end; warp++)
    EACH_LANE (lane, warp->valid)
      if (!found.warp && is_true_in(until, &evaluator, gpu_state_thread(gpu, warp, lane)))
        found = gpu_state_thread(gpu, warp, lane);
  if (!found.warp) return false;
  text_printf(remark, "%s is true in thread %s.", until->text,
              dim3_label(thread_id(found).thread, found.grid->block_dim).text);
  *thread = found;
  *frame = MAX(*frame, evaluator.context.frame);
  return true;
}

bool step_until_is_over(StepUntil *until, const GpuState *gpu, Inspector inspector, SourceLine from,
                        Thread *thread, size_t *frame, Text *remark) {
  switch (until->kind) {
    case UNTIL_CHANGE: return has_changed(until, inspector, from, *thread, remark);
    case UNTIL_TRUE: return has_come_true(until, gpu, inspector, thread, frame, remark);
    default: return --until->steps_left == 0;
  }
}

void step_until_explain_failure(const StepUntil *until, Text *remark) {
  if (until->kind == UNTIL_CHANGE) text_printf(remark, "%s never changed. ", until->text);
  if (until->kind != UNTIL_TRUE) return;
  if (until->was_tested)
    text_printf(remark, "%s never came true. ", until->text);
  else
    text_printf(remark, "%s could never be tested. %s ", until->text, until->doubt.message);
}
