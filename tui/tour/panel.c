// Draws the tour's panel.
#include "tui/tour/tour.h"

#include "backend/target/live/live.h"

// On a screen with fewer, a refusal would leave no room for the panes.
enum { ROWS_FOR_REFUSAL = 24 };

// How much of the text, from `at`, is a %, or is in backquotes or braces.
static size_t quoted_length(const char *at) {
  if (*at == '%') return 1;
  return *at == '`' || *at == '{' ? strcspn(at + 1, "`}") + 2 : 0;
}

// The tour takes the key for the next lesson itself, whatever it means in the active pane.
static Label key_to_press(const LessonStep *step, const View *view) {
  const PaneId pane = step->goal == GOAL_NEXT_LESSON ? PANE_SOURCE : view->active;
  return keymap_phrase_for(view->keymap, pane, step->action);
}

// What the user is to press or type, which may be nothing. The caller frees it.
static char *input_at(const char *at, const LessonStep *step, const View *view) {
  const size_t length = quoted_length(at);
  if (*at == '%') return xstrdup(key_to_press(step, view).text);
  AUTO_FREE char *inside = xstrndup(at + 1, length ? length - 2 : 0);
  if (*at != '{') return xstrdup(inside);
  return xstrdup(keymap_phrase_for(view->keymap, PANE_SOURCE, view_go(view, action_named(inside))).text);
}

// Only what is to be done now is in a box.
static int draw_input(Canvas canvas, int x, int y, char opening, const char *input) {
  if (opening == '{') return canvas_text(canvas, x, y, input, BOLD(ROLE_ACCENT));
  return canvas_printf(canvas, x, y, (Style){.role = ROLE_ACCENT, .bold = true, .reverse = true}, " %s ",
                       input);
}

// What is to be pressed or typed stands out, and is never split. Returns how many rows the text needs.
static int draw_text(const char *text, Role role, const LessonStep *step, const View *view, Canvas canvas) {
  int x = 0, y = 0;
  for (const char *at = text; *at; at = skip_spaces(at)) {
    const size_t quoted = quoted_length(at), length = strcspn(at + quoted, " ");
    AUTO_FREE char *input = input_at(at, step, view);
    AUTO_FREE char *rest = xstrndup(at + quoted, length);
    const int padding = quoted && *at != '{' ? 2 : 0;
    if (x && x + text_width(input) + padding + text_width(rest) > canvas.width) {
      x = 0;
      y++;
    }
    if (quoted) x = draw_input(canvas, x, y, *at, input);
    x = canvas_text(canvas, x, y, rest, PLAIN(role)) + 1;
    at += quoted + length;
  }
  return y + 1;
}

static int rows_of(const char *text, const LessonStep *step, const View *view, int width) {
  return text ? draw_text(text, ROLE_TEXT, step, view, (Canvas){.width = width}) : 0;
}

// Why this host cannot do what the step tells of, or NULL.
static const char *refusal_of(const LessonStep *step) {
  return step->setting == ON_GPU ? live_refusal() : NULL;
}

// A refusal goes under the text, if all of it fits.
static void draw_step(const LessonStep *step, const View *view, Canvas canvas) {
  const int rows = draw_text(step->text, ROLE_TEXT, step, view, canvas);
  const char *refusal = refusal_of(step);
  const Canvas below = canvas_part(canvas, (Rect){0, rows, canvas.width, canvas.height - rows});
  if (refusal && rows_of(refusal, step, view, canvas.width) <= below.height)
    draw_text(refusal, ROLE_WARNING, step, view, below);
}

int tour_height(const Tour *tour, const View *view, Canvas screen) {
  int rows = 0;
  if (!tour->step) return 0;
  const int width = screen.width - 2;
  const LessonStep *steps = lessons[tour->lesson].steps;
  for (const LessonStep *step = steps; step < steps + MOST_STEPS && step->text; step++) {
    const char *refusal = screen.height >= ROWS_FOR_REFUSAL ? refusal_of(step) : NULL;
    rows = MAX(rows, rows_of(step->text, step, view, width) + rows_of(refusal, step, view, width));
  }
  return MIN(rows + 1, screen.height - 1);
}

void tour_draw(const Tour *tour, const View *view, Canvas canvas) {
  if (!tour->step) return;
  const Lesson *lesson = &lessons[tour->lesson];
  int x = canvas_printf(canvas, 1, 0, BOLD(ROLE_ACCENT), "Tour %zu/%d ", tour->lesson + 1, LESSON_COUNT);
  x = canvas_text(canvas, x, 0, lesson->title, BOLD(ROLE_TEXT));
  const char *need = refusal_of(tour->step) ? "needs a GPU on x86-64" : "needs a GPU";
  if (tour->step->setting == ON_GPU) x = canvas_text(canvas, x + 2, 0, need, BOLD(ROLE_WARNING));
  AUTO_FREE char *keys = xformat("%s> skip  %s leave", tour->lesson ? "< back  " : "",
                                 keymap_phrase_for(view->keymap, view->active, ACTION_QUIT).text);
  if (x + text_width(keys) + 3 <= canvas.width)
    canvas_text(canvas, canvas.width - text_width(keys) - 1, 0, keys, PLAIN(ROLE_DIM));
  canvas_shade(canvas, (Rect){0, 0, canvas.width, 1}, SHADE_BAR);
  // Keys do nothing until the dump is open.
  if (tour->has_start)
    draw_step(tour->step, view, canvas_part(canvas, (Rect){1, 1, canvas.width - 2, canvas.height - 1}));
}
