#include "tui/tour/tour.h"

bool tour_init(Tour *tour, const char *number, Error *error) {
  uint64_t first = 1;
  if (number && (!parse_number(number, &first) || first < 1 || first > LESSON_COUNT))
    return FAIL(error,
                "The tour has lessons 1 to %d, and no \"%s\"; write ./tour for a program of that name.",
                LESSON_COUNT, number);
  *tour = (Tour){.lesson = first - 1};
  return true;
}

bool tour_begin_lesson(Tour *tour) {
  if (tour->lesson == LESSON_COUNT) return false;
  *tour = (Tour){.lesson = tour->lesson, .step = lessons[tour->lesson].steps};
  return true;
}

static void advance(Tour *tour, const View *view) {
  tour->step++;
  tour->start = view->focus;
}

static bool is_reached(const Tour *tour, const View *view) {
  const ThreadId now = view->focus, start = tour->start;
  const bool is_in_block = dim3_equal(now.block, start.block);
  switch (tour->step->goal) {
    case GOAL_BLOCK: return !is_in_block;
    case GOAL_WARP: return !is_in_block || now.thread.x / WARP_SIZE != start.thread.x / WARP_SIZE;
    case GOAL_LANE: return !is_in_block || now.thread.x != start.thread.x;
    case GOAL_PANE: return action_showing(view->active) == tour->step->action;
    default: return false;
  }
}

void tour_follow_view(Tour *tour, const View *view) {
  if (!tour->step || !view->has_focus) return;
  if (!tour->has_start) tour->start = view->focus;
  tour->has_start = true;
  while (is_reached(tour, view)) advance(tour, view);
}

void tour_follow_reply(Tour *tour, const Reply *reply, const View *view) {
  const LessonStep *step = tour->step;
  if (step && step->goal == GOAL_COMMAND && reply->kind == REPLY_COMMAND && reply->ok &&
      starts_with(reply->command, step->command) && strstr(reply->command, step->word))
    advance(tour, view);
}

bool tour_take_key(Tour *tour, const View *view, Key key) {
  tour_follow_view(tour, view);
  const bool is_plain = !key.control && !key.alt;
  const Binding *binding = keymap_lookup(view->keymap, SCOPE_GLOBAL, key);
  const bool goes_back = is_plain && key.code == '<' && tour->lesson;
  const bool goes_on = (is_plain && key.code == '>') || (tour->step->goal == GOAL_NEXT_LESSON && binding &&
                                                         binding->action == tour->step->action);
  if (!goes_on && !goes_back) return false;
  tour->lesson = goes_on ? tour->lesson + 1 : tour->lesson - 1;
  tour->step = NULL;
  return true;
}
