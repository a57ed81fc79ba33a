#include "backend/analysis/threads/scan.h"

#include <math.h>

#include "backend/target/read_cache.h"
#include "backend/values/condition.h"
#include "backend/values/format.h"
#include "backend/values/operators.h"

const Expression *scan_parse(Arena *arena, const char *text, Error *error) {
  const Expression *expression = expression_parse(arena, text, error);
  if (expression && expression_assigns(expression))
    return FAIL_NULL(error, "That would assign in every thread; == compares.");
  return expression;
}

void scan_init(Scan *scan, const Expression *expression, ScanKind kind, const Survey *survey) {
  *scan = (Scan){.expression = expression, .total = survey->thread_count};
  samples_init(&scan->samples, survey->gpu, kind == SCAN_VALUE);
}

void scan_deinit(Scan *scan) {
  samples_deinit(&scan->samples);
  target_destroy(scan->cache);
  *scan = (Scan){0};
}

static uint32_t mark_number(Scan *scan, const EvalContext *context, Value value, Number number) {
  Strings *labels = &scan->samples.labels;
  if (number.is_real && !isfinite(number.real)) return isnan(number.real) ? MARK_NAN : MARK_INFINITE;
  if (number.is_real) scan->samples.scale = SCALE_REAL;
  if (value.type->kind == TYPE_POINTER) scan->samples.scale = SCALE_ADDRESS;
  for (uint32_t at = 0; at < labels->count; at++)
    if (scan->labelled[at].integer == number.integer && scan->labelled[at].real == number.real)
      return MARK_LABELLED + at;
  if (labels->count == MOST_LABELLED_NUMBERS) return MARK_NUMBER;
  scan->labelled[labels->count] = number;
  VEC_PUSH(*labels, xstrdup(format_value(context, value, (Format){.most_scalars = 1}).text));
  return MARK_LABELLED + (uint32_t)labels->count - 1;
}

static bool evaluate_scalar(ThreadEvaluator *evaluator, Thread thread, Value *value, Error *error) {
  if (thread_evaluator_evaluate(evaluator, thread, value, error) != EVALUATED) return false;
  *value = value_decay(&evaluator->context, *value);
  return type_is_scalar(value->type) || value->type->kind == TYPE_UNKNOWN ||
         FAIL(error, "A value of type %s is not one number; name a part of it.",
              type_name(evaluator->context.arena, value->type));
}

static uint32_t mark_thread(Scan *scan, ThreadEvaluator *evaluator, Thread thread, size_t at) {
  Value value;
  Number number;
  Error error;
  if (!evaluate_scalar(evaluator, thread, &value, &error)) {
    if (!scan->invalid_count++) scan->invalid = error;
    return MARK_UNKNOWN;
  }
  const Availability availability = value_number(&evaluator->context, value, &number);
  if (availability != KNOWN) {
    if (scan->missing == KNOWN) scan->missing = availability;
    return MARK_UNKNOWN;
  }
  if (!scan->samples.numbers) return number_is_true(number) ? MARK_TRUE : MARK_FALSE;
  scan->samples.numbers[at] = number_as_real(number);
  return mark_number(scan, &evaluator->context, value, number);
}

void scan_advance(Scan *scan, Inspector inspector, const Progress *progress, int64_t deadline_ms) {
  const GpuState *gpu = scan->samples.gpu;
  // A dump is in memory already.
  if (inspector.target->control && !scan->cache) scan->cache = read_cache_create(inspector.target);
  if (scan->cache) inspector.target = scan->cache;
  AUTO_THREAD_EVALUATOR ThreadEvaluator evaluator =
      thread_evaluator_for(inspector, scan->expression, SEARCH_PAST_LIBRARIES);
  while (scan->next_warp < gpu->warp_count && !progress_cancelled(progress)) {
    const Warp *warp = &gpu->warps[scan->next_warp];
    EACH_LANE (lane, warp->valid) {
      const size_t at = scan->next_warp * WARP_SIZE + lane;
      const uint32_t mark = mark_thread(scan, &evaluator, gpu_state_thread(gpu, warp, lane), at);
      scan->samples.marks[at] = mark;
      scan->true_count += mark == MARK_TRUE;
      scan->unknown_count += mark == MARK_UNKNOWN;
      scan->done++;
    }
    scan->next_warp++;
    if (now_ms() >= deadline_ms) break;
  }
}

const char *scan_doubt(const Scan *scan) {
  if (!scan->unknown_count) return NULL;
  return 2 * scan->invalid_count > scan->unknown_count ? scan->invalid.message
                                                       : availability_text(scan->missing);
}
