// The command that shows how a value came to be.
#include "backend/analysis/history/step_words.h"
#include "backend/analysis/history/subject.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/control/explain.h"
#include "backend/values/typed_registers.h"

static void add_row(const Call *call, Draft *draft, json_t *list, const HistoryStep *step,
                    const StepWords *words) {
  json_t *row = json_add_row(list);
  json_put(row, "depth", json_of_count(step->depth));
  json_put(row, "text", json_of_text(words->text));
  json_put(row, "value", json_of_text(words->value));
  json_put(row, "file", json_of_text(words->place.file));
  json_put(row, "line", json_of_line(words->place.line));
  json_put(row, "pc", words->pc ? json_of_address(words->pc) : json_null());
  json_put(row, "parts", json_boolean(step->parts_here));
  json_put(row, "note", json_of_text(words->remark));

  AUTO_FREE Text text = {0};
  text_printf(&text, "%s = %s", words->text, words->value ? words->value : "?");
  if (words->pc && words->place.line) text_printf(&text, "  [%s]", place_text(draft->arena, words->place));
  if (step->parts_here) text_add(&text, "  <- this lane parts here");
  if (words->remark) text_printf(&text, "  (%s)", words->remark);
  const SourceLine place = {arena_strdup(draft->arena, words->place.file), words->place.line};
  VEC_PUSH(draft->rows, (AnswerRow){.text = arena_strdup(draft->arena, text.data),
                                    .is_warning = step->parts_here,
                                    .depth = step->depth,
                                    .place = place});
  text_printf(call->text, "%*s%s\n", 2 * (int)step->depth, "", text.data);
}

static void add_history(const Call *call, const EvalContext *context, const Subject *subject, Draft *draft,
                        json_t *list) {
  AUTO_FREE const HistorySteps steps = trace_value(subject, context->arena);
  for (size_t at = 0; at < steps.count; at++) {
    StepWords words = step_words(&subject->recall, context, &steps, at);
    // A mere number is in the step above.
    if (at && same_text(words.text, words.value) && !steps.items[at].parts_here) continue;
    if (!at && *call->arguments && *call->arguments != '$')
      words.text = arena_format(context->arena, "%s, in %s", call->arguments, words.text);
    add_row(call, draft, list, &steps.items[at], &words);
  }
}

static const char *lack_of_history(const EvalContext *context, Value value) {
  if (value.storage != STORED_IN_MEMORY)
    return context->stack->has_inferred
               ? "it is inferred from the source, and no register is known to hold it"
               : "no one register holds it; ask about its parts";
  return value.address.space == SPACE_PARAMETER
             ? "the launch gave it"
             : "the trail ends in memory: a stop does not show who stored it";
}

static bool add_lone_step(const Call *call, const EvalContext *context, Value value, Draft *draft,
                          json_t *list) {
  const Formatted shown = format_value(context, value, (Format){.most_scalars = WARP_SIZE});
  if (shown.availability != KNOWN)
    return FAIL(call->error, "%s is not known: %s.", call->arguments, availability_text(shown.availability));
  const StepWords words = {.text = call->arguments,
                           .value = shown.text,
                           .remark = lack_of_history(context, value),
                           .place = place_line(&context_frame(context)->place)};
  add_row(call, draft, list, &(HistoryStep){0}, &words);
  return true;
}

// NULL unless a check has stopped this thread.
static const Catch *catch_in_focus(const Inferior *inferior, const EvalContext *context) {
  const Thread thread = context->stack->thread;
  VEC_EACH (caught, inferior->catches)
    if (context_has_thread(context) && gpu_state_find(inferior->gpu, caught->thread).warp == thread.warp &&
        has_lane(caught->lanes, thread.lane))
      return caught;
  return NULL;
}

static bool answer(const Call *call, Focused *focused, CodeAnalysis *analysis, Draft *draft) {
  const EvalContext *context = &focused->context;
  json_t *list = json_put_list(call->fields, "steps");
  Subject subject;
  const Catch *caught = *call->arguments ? NULL : catch_in_focus(call->debugger->inferior, context);
  if (caught) {
    subject = subject_of_catch(analysis, context, caught);
  } else if (!*call->arguments) {
    if (!subject_of_stop(analysis, call->debugger->inferior->gpu, context, &subject, call->error))
      return false;
  } else {
    const Expression *expression = parse_span(call, focused, span_of(call->arguments));
    Value value;
    if (expression && expression_assigns(expression))
      return FAIL(call->error, "\"why\" cannot assign; == compares.");
    if (!expression || !evaluate_parsed(call, focused, expression, &value)) return false;
    const bool is_plain_register =
        *call->arguments == '$' && !typed_register(context, expression_lone_name(expression), &value);
    if (!subject_of_value(analysis, context, value, &subject))
      return add_lone_step(call, context, value, draft, list);
    if (is_plain_register) subject.type = NULL;
  }
  if (!instruction_at(analysis, subject.recall.start.code))
    return FAIL(call->error, "%s",
                *analysis->trouble.message ? analysis->trouble.message : "This code is not known.");
  add_history(call, context, &subject, draft, list);
  // The trail goes backwards and ends at a loop, while the birth was found by going forwards.
  const Stop *stop = call->debugger->inferior->stop;
  if (caught && caught->kind == CHECK_NAN &&
      thread_id_equal(stop->thread, thread_id(context->stack->thread)) && stop->remark) {
    draft_add(draft,
              (AnswerRow){.is_warning = true,
                          .place = {arena_strdup(draft->arena, stop->place.file), stop->place.line}},
              stop->remark);
    text_printf(call->text, "%s\n", stop->remark);
  }
  return true;
}

bool handle_why(const Call *call) {
  Inferior *inferior = call->debugger->inferior;
  AUTO_FOCUSED Focused focused = {0};
  if (!focused_open(&focused, inferior, call->error)) return false;
  AUTO_DRAFT Draft draft = draft_create();
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  const char *before = progress_set(inferior->progress, "following the value back");
  const bool is_answered = answer(call, &focused, &analysis, &draft);
  progress_set(inferior->progress, before);
  if (is_answered) explain_show(inferior, &draft, TOPIC_HISTORY);
  return is_answered;
}
