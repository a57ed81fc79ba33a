#include "tui/screen/candidates.h"

#include "backend/base/file.h"

enum { MOST_ROWS = 8, GAP = 2, MARGIN = 2 };

char *candidates_common(const Candidates *candidates) {
  const char *first = *candidates->lines.items;
  size_t length = strlen(first);
  VEC_EACH (line, candidates->lines)
    while (strncmp(*line, first, length) != 0) length--;
  // Not half a character.
  while (length && ((unsigned char)first[length] & 0xc0) == 0x80) length--;
  return xstrndup(first, length);
}

void candidates_fill(Candidates *candidates, const char *typed, const char *rows) {
  candidates_close(candidates);
  AUTO_FREE char *copy = xstrdup(rows);
  for (char *cursor = copy, *line; (line = next_line(&cursor));) VEC_PUSH(candidates->lines, xstrdup(line));
  candidates->chosen = candidates->lines.count;
  if (!candidates->lines.count) return;
  AUTO_FREE char *common = candidates_common(candidates);
  // The list leaves out the words that all lines start with.
  candidates->head = MIN(strlen(common), strlen(typed));
  while (candidates->head && !strchr(" /([,+*&", common[candidates->head - 1])) candidates->head--;
}

void candidates_narrow(Candidates *candidates, const char *typed) {
  size_t kept = 0;
  VEC_EACH (line, candidates->lines) {
    if (starts_with(*line, typed))
      candidates->lines.items[kept++] = *line;
    else
      free(*line);
  }
  candidates->chosen = candidates->lines.count = kept;
}

void candidates_step(Candidates *candidates, bool forwards) {
  const size_t count = candidates->lines.count, at = candidates->chosen;
  if (forwards)
    candidates->chosen = at + 1 < count ? at + 1 : 0;
  else
    candidates->chosen = (at ? at : count) - 1;
}

bool candidates_click(Candidates *candidates, int x, int y) {
  if (!candidates->lines.count || !rect_contains(candidates->area, x, y)) return false;
  const size_t column =
      MIN((size_t)((x - candidates->area.x) / candidates->column_width), candidates->columns - 1);
  const size_t row = (size_t)(y - candidates->area.y),
               at = candidates->first + row * candidates->columns + column;
  if (at < candidates->lines.count) candidates->chosen = at;
  return at < candidates->lines.count;
}

void candidates_draw(Candidates *candidates, Canvas canvas) {
  const size_t count = candidates->lines.count;
  const int room = canvas.width - 2 * MARGIN;
  if (!count || room < 1 || canvas.height < 3) return;
  int widest = 1;
  VEC_EACH (line, candidates->lines) widest = MAX(widest, text_width(*line + candidates->head));
  widest = MIN(widest, room);

  // They are shown a page at a time: the one that has the choice.
  const size_t columns = (size_t)((room + GAP) / (widest + GAP));
  const size_t rows = MIN((count + columns - 1) / columns, (size_t)MIN(MOST_ROWS, canvas.height - 2));
  const size_t page = rows * columns;
  const size_t first = candidates->chosen < count ? candidates->chosen / page * page : 0;
  const size_t end = MIN(count, first + page);
  const Rect frame = {0, canvas.height - (int)rows - 2, canvas.width, (int)rows + 2};
  const Canvas box = canvas_part(canvas, frame);

  // For the next click.
  candidates->area = (Rect){MARGIN, frame.y + 1, room, (int)rows};
  candidates->first = first;
  candidates->columns = columns;
  candidates->column_width = widest + GAP;

  canvas_frame(box, ROLE_ACCENT);
  canvas_printf(box, 1, 0, PLAIN(ROLE_DIM), " %s%s; Tab chooses ",
                count > page ? label_format("%zu to %zu of ", first + 1, end).text : "",
                label_format("%s match%s", with_commas(count).text, count == 1 ? "" : "es").text);
  for (size_t at = first; at < end; at++)
    canvas_left(box, MARGIN + (int)(at % columns) * (widest + GAP), 1 + (int)((at - first) / columns), widest,
                candidates->lines.items[at] + candidates->head,
                at == candidates->chosen ? (Style){.role = ROLE_ACCENT, .reverse = true} : PLAIN(ROLE_TEXT));
}

void candidates_close(Candidates *candidates) {
  strings_free(&candidates->lines);
  *candidates = (Candidates){.head = 0};
}
