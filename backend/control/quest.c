#include "backend/control/quest.h"

#include "backend/values/condition.h"
#include "backend/values/format.h"

// A watched array is compared in full, but only its start is told.
enum { WATCHED_SCALARS = 1 << 16, TOLD_LENGTH = 120, TOLD_BEFORE = 20 };

static Formatted watched_text(const Context *context, Value value) {
  return format_value(context, value, (Format){.most_scalars = WATCHED_SCALARS});
}

bool quest_init(Quest *quest, const StepOrder *order, const Context *context, Error *error) {
  *quest = (Quest){.arena = arena_create(), .kind = order->quest, .steps_left = MAX(order->count, 1)};
  if (quest->kind == QUEST_COUNT) return true;
  quest->text = arena_strdup(quest->arena, order->expression);
  quest->expression = expression_parse(quest->arena, quest->text, error);
  if (!quest->expression) return false;
  if (expression_assigns(quest->expression)) return FAIL(error, "That would assign; == compares.");
  Value value;
  const Evaluation evaluation = expression_evaluate(context, quest->expression, &value, error);
  // A condition may name what comes into scope later.
  if (quest->kind == QUEST_TRUTH) return evaluation != NOT_VALID;
  if (evaluation != EVALUATED) return false;
  const Formatted formatted = watched_text(context, value);
  if (formatted.is_cut)
    return FAIL(error, "That is more than %s values; watch a part of it.", with_commas(WATCHED_SCALARS).text);
  if (formatted.availability == UNKNOWN_NO_DEBUG_INFO)
    return FAIL(error, "%s cannot be watched: variables need -G.", quest->text);
  quest->value = xstrdup(formatted.text);
  quest->height = context->stack->frames.count - context->frame;
  return true;
}

void quest_deinit(Quest *quest) {
  arena_release(quest->arena);
  free(quest->value);
}

// Of two long texts, the part around their first difference.
static void add_excerpt(Text *remark, const char *text, const char *other) {
  size_t same = 0;
  while (text[same] && text[same] == other[same]) same++;
  const size_t start =
      MAX(strlen(text), strlen(other)) > TOLD_LENGTH && same > TOLD_BEFORE ? same - TOLD_BEFORE : 0;
  text_printf(remark, "%s%.*s%s", start ? "..." : "", TOLD_LENGTH, text + start,
              strlen(text + start) > TOLD_LENGTH ? "..." : "");
}

static bool has_changed(Quest *quest, Inspector inspector, SourceLine from, Thread thread, Text *remark) {
  AUTO_TESTER Tester tester = tester_for(inspector, quest->expression, SEARCH_CALLERS);
  Value value;
  Error error;
  if (tester_evaluate(&tester, thread, &value, &error) != EVALUATED) {
    // A loop's variable comes back into scope, but not that of a function that has returned.
    const bool has_returned = tester.stack.frames.count < quest->height;
    if (has_returned) text_printf(remark, "%s has gone out of scope, unchanged.", quest->text);
    return has_returned;
  }
  const Formatted now = watched_text(&tester.context, value);
  if (now.availability != KNOWN || strcmp(now.text, quest->value) == 0) return false;
  text_printf(remark, "%s changed from ", quest->text);
  add_excerpt(remark, quest->value, now.text);
  text_add(remark, " to ");
  add_excerpt(remark, now.text, quest->value);
  text_printf(remark, "%s.", from.line ? label_format(" on line %u", from.line).text : "");
  return true;
}

static bool is_true_in(Quest *quest, Tester *tester, Thread thread) {
  const Truth truth = tester_test(tester, thread, &quest->doubt);
  quest->was_tested |= truth != IS_UNKNOWN;
  return truth == IS_TRUE;
}

static bool has_come_true(Quest *quest, const GpuState *gpu, Inspector inspector, Thread *thread,
                          size_t *frame, Text *remark) {
  AUTO_TESTER Tester tester = tester_for(inspector, quest->expression, SEARCH_CALLERS);
  Thread found = is_true_in(quest, &tester, *thread) ? *thread : (Thread){0};
  const WarpRange block = gpu_state_block(gpu, thread->warp);
  for (const Warp *warp = block.first; !found.warp && warp < block.end; warp++)
    EACH_LANE (lane, warp->valid)
      if (!found.warp && is_true_in(quest, &tester, gpu_state_thread(gpu, warp, lane)))
        found = gpu_state_thread(gpu, warp, lane);
  if (!found.warp) return false;
  text_printf(remark, "%s is true in thread %s.", quest->text,
              dim3_label(thread_id(found).thread, found.grid->block_dim).text);
  *thread = found;
  *frame = MAX(*frame, tester.context.frame);
  return true;
}

bool quest_is_over(Quest *quest, const GpuState *gpu, Inspector inspector, SourceLine from, Thread *thread,
                   size_t *frame, Text *remark) {
  switch (quest->kind) {
    case QUEST_CHANGE: return has_changed(quest, inspector, from, *thread, remark);
    case QUEST_TRUTH: return has_come_true(quest, gpu, inspector, thread, frame, remark);
    default: return --quest->steps_left == 0;
  }
}

void quest_explain_failure(const Quest *quest, Text *remark) {
  if (quest->kind == QUEST_CHANGE) text_printf(remark, "%s never changed. ", quest->text);
  if (quest->kind != QUEST_TRUTH) return;
  if (quest->was_tested)
    text_printf(remark, "%s never came true. ", quest->text);
  else
    text_printf(remark, "%s could never be tested. %s ", quest->text, quest->doubt.message);
}
