#include "backend/analysis/explain/answer.h"

#include <ctype.h>

Draft draft_create(void) { return (Draft){.arena = arena_create()}; }

void draft_deinit(Draft *draft) {
  arena_release(draft->arena);
  VEC_FREE(draft->rows);
  VEC_FREE(draft->culprits);
  VEC_FREE(draft->stuck);
  VEC_FREE(draft->barriers);
  VEC_FREE(draft->launches);
}

void draft_add(Draft *draft, AnswerRow row, const char *text) {
  char *copy = arena_strdup(draft->arena, text);
  if (!row.is_detail) *copy = (char)toupper((unsigned char)*copy);
  row.text = copy;
  VEC_PUSH(draft->rows, row);
}

void draft_insert(Draft *draft, size_t at, AnswerRow row) {
  VEC_PUSH(draft->rows, row);
  memmove(&draft->rows.items[at + 1], &draft->rows.items[at], (draft->rows.count - 1 - at) * sizeof row);
  draft->rows.items[at] = row;
}

void draft_set_place(Draft *draft, SourceLine place) {
  if (!draft->place.file) draft->place = (SourceLine){arena_strdup(draft->arena, place.file), place.line};
}

static int compare_culprits(const void *left, const void *right) {
  const ThreadId a = ((const Culprit *)left)->thread, b = ((const Culprit *)right)->thread;
  if (a.device != b.device) return COMPARE(a.device, b.device);
  if (a.grid != b.grid) return COMPARE(a.grid, b.grid);
  return dim3_equal(a.block, b.block) ? dim3_compare(a.thread, b.thread) : dim3_compare(a.block, b.block);
}

void culprits_sort(Culprit *culprits, size_t count) {
  sort_items(culprits, count, sizeof *culprits, compare_culprits);
}

void draft_sort(Draft *draft) {
  VEC_SORT(draft->culprits, compare_culprits);
  size_t kept = 0;
  VEC_EACH (culprit, draft->culprits)
    if (!kept || compare_culprits(culprit, &draft->culprits.items[kept - 1]))
      draft->culprits.items[kept++] = *culprit;
  draft->culprits.count = kept;
}

static const char *title_of(AnswerTopic topic, TroubleKind trouble) {
  static const char *const topics[] = {[TOPIC_STACKS] = "stacks",
                                       [TOPIC_BANKS] = "banks",
                                       [TOPIC_SECTORS] = "sectors",
                                       [TOPIC_BARRIERS] = "barriers",
                                       [TOPIC_HISTORY] = "why"};
  static const char *const troubles[] = {
      [TROUBLE_NONE] = "", [TROUBLE_FAULT] = "fault", [TROUBLE_HANG] = "hang"};
  return topic == TOPIC_TROUBLE ? troubles[trouble] : topics[topic];
}

const Answer *draft_answer(const Draft *draft, AnswerTopic topic) {
  Answer *answer = ARENA_NEW(draft->arena, Answer, 1);
  *answer = (Answer){.arena = arena_retain(draft->arena),
                     .title = draft->is_catch ? "catch" : title_of(topic, draft->kind),
                     .topic = topic,
                     .kind = draft->kind,
                     .rows = ARENA_COPY_VEC(draft->arena, draft->rows),
                     .count = draft->rows.count};
  return answer;
}

void draft_print(const Draft *draft, Text *text) {
  VEC_EACH (row, draft->rows) text_printf(text, "%s%s\n", row->is_detail ? "  " : "", row->text);
}
