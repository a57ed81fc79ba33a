#include "views/dialog.h"

enum { WIDEST = 66, MARGIN = 2, KEY_WIDTH = 7 };

void dialog_draw(const View *view, Canvas screen, const StuckDriver *stuck) {
  const struct {
    Action action;
    const char *text;
  } choices[] = {{ACTION_SELECT, "wait"},
                 {ACTION_KILL, stuck->has_killed ? "kill the program again"
                                                 : "kill the program, which usually frees the call"},
                 {ACTION_QUIT, stuck->leaves_running ? "leave; the program is freed and runs on"
                                                     : "leave, ending the program"}};
  AUTO_FREE char *text = xformat("One call has taken %ld s, while %s.%s", stuck->silent_ms / 1000,
                                 stuck->activity, stuck->has_killed ? " The program has been killed." : "");
  const int width = MIN(screen.width, WIDEST), inner = width - 2 * MARGIN,
            rows = canvas_paragraph((Canvas){.width = inner}, text, PLAIN(ROLE_TEXT)),
            height = rows + (int)COUNT_OF(choices) + 3;
  const Canvas box = canvas_part(
      screen, (Rect){(screen.width - width) / 2, MAX(0, (screen.height - height) / 2), width, height});
  canvas_frame(box, ROLE_WARNING);
  canvas_text(box, MARGIN, 0, " The GPU driver does not answer ", BOLD(ROLE_WARNING));
  const Canvas inside = canvas_part(box, (Rect){MARGIN, 1, inner, height - 2});
  canvas_paragraph(inside, text, PLAIN(ROLE_TEXT));
  for (int at = 0; at < (int)COUNT_OF(choices); at++) {
    const int x =
        canvas_text(inside, 0, rows + 1 + at, view_key(view, choices[at].action).text, BOLD(ROLE_ACCENT));
    canvas_text(inside, MAX(x + 1, KEY_WIDTH), rows + 1 + at, choices[at].text, PLAIN(ROLE_TEXT));
  }
}
