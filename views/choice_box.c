#include "views/choice_box.h"

enum { WIDEST = 72, MARGIN = 2, GAP = 3 };

// Returns how many rows they need.
static int draw_choices(const ChoiceBox *box, Canvas canvas, int top) {
  int x = 0, y = top;
  for (int at = 0; at < MOST_CHOICES; at++) x = MAX(x, text_width(box->choices[at].keys.text) + GAP);
  const int width = canvas.width - x;
  for (const Choice *choice = box->choices; choice < box->choices + MOST_CHOICES; choice++) {
    if (!choice->text) continue;
    const int rows = canvas_paragraph((Canvas){.width = width}, choice->text, PLAIN(ROLE_TEXT));
    canvas_text(canvas, 0, y, choice->keys.text, BOLD(ROLE_ACCENT));
    canvas_paragraph(canvas_part(canvas, (Rect){x, y, width, rows}), choice->text, PLAIN(ROLE_TEXT));
    y += rows;
  }
  return y - top;
}

void choice_box_draw(const ChoiceBox *box, Canvas screen) {
  const int width = MIN(screen.width, WIDEST);
  const Canvas measure = {.width = width - 2 * MARGIN};
  const int choice_rows = draw_choices(box, measure, 0);
  // With the blank row below it. On a low screen the text gives way to the choices.
  const int wanted_rows = canvas_paragraph(measure, box->text, PLAIN(ROLE_TEXT)) + 1;
  const int text_rows = CLAMP(screen.height - 2 - choice_rows, 0, wanted_rows);
  const int height = text_rows + choice_rows + 2;
  const Canvas frame = canvas_part(
      screen, (Rect){(screen.width - width) / 2, MAX(0, (screen.height - height) / 2), width, height});
  canvas_frame(frame, ROLE_WARNING);
  AUTO_FREE char *title = xformat(" %s ", box->title);
  canvas_left(frame, MARGIN, 0, MIN(text_width(title), measure.width), title, BOLD(ROLE_WARNING));

  const Canvas inside = canvas_part(frame, (Rect){MARGIN, 1, measure.width, height - 2});
  const Canvas above = canvas_part(inside, (Rect){0, 0, inside.width, text_rows});
  const bool is_cut = canvas_paragraph(above, box->text, PLAIN(ROLE_TEXT)) > text_rows;
  canvas_mark_cuts(above, text_rows - 1, false, is_cut);
  draw_choices(box, inside, text_rows);
}
