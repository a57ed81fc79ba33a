#include "tui/terminal/sequences.h"

static Label counted(int count, char final) {
  return count == 1 ? label_format("\033[%c", final) : label_format("\033[%d%c", count, final);
}

// A few of a control character are shorter than a sequence.
static Label stepped(int count, const char *three_steps, char final) {
  return count <= 3 ? label_format("%.*s", count, three_steps) : counted(count, final);
}

static Label shorter(Label a, Label b) { return strlen(b.text) < strlen(a.text) ? b : a; }

static Label sideways(int from, int to) {
  if (to > from) return counted(to - from, 'C');
  return shorter(stepped(from - to, "\b\b\b", 'D'), label_format("\r%s", to ? counted(to, 'C').text : ""));
}

void script_move(Script *script, int x, int y) {
  if (script->x == x && script->y == y) return;
  Label move = x ? label_format("\033[%d;%dH", y + 1, x + 1) : counted(y + 1, 'H');
  if (script->x >= 0) {
    const Label down = y < script->y ? counted(script->y - y, 'A') : stepped(y - script->y, "\n\n\n", 'B');
    move = shorter(move, label_format("%s%s", down.text, sideways(script->x, x).text));
  }
  text_add(&script->bytes, move.text);
  script->x = x;
  script->y = y;
}

static void add_colour(Text *codes, int base, Colour colour) {
  if (colour == DEFAULT_COLOUR)
    text_printf(codes, ";%d", base + 9);
  else if (colour < 8)
    text_printf(codes, ";%d", base + colour);
  else if (colour < TRUE_COLOUR)
    text_printf(codes, ";%d;5;%d", base + 8, colour);
  else
    text_printf(codes, ";%d;2;%d;%d;%d", base + 8, colour >> 16 & 0xff, colour >> 8 & 0xff, colour & 0xff);
}

void script_take_pen(Script *script, Pen pen) {
  static const char *const turn_on[] = {";1", ";2", ";4", ";7"};
  Pen old = script->pen;
  if (memcmp(&old, &pen, sizeof pen) == 0) return;
  AUTO_FREE Text codes = {0};
  const bool is_plain = memcmp(&pen, &PLAIN_PEN, sizeof pen) == 0;
  // An empty first code resets everything.
  if (is_plain || old.attributes & ~pen.attributes) {
    text_add(&codes, is_plain ? ";" : ";0");
    old = PLAIN_PEN;
  }
  for (size_t bit = 0; bit < COUNT_OF(turn_on); bit++)
    if ((pen.attributes & ~old.attributes) >> bit & 1) text_add(&codes, turn_on[bit]);
  if (pen.foreground != old.foreground) add_colour(&codes, 30, pen.foreground);
  if (pen.background != old.background) add_colour(&codes, 40, pen.background);
  text_printf(&script->bytes, "\033[%sm", codes.length ? codes.data + 1 : "");
  script->pen = pen;
}

void script_erase(Script *script, int count) { text_add(&script->bytes, counted(count, 'X').text); }

void script_scroll(Script *script, int top, int end, int by) {
  script_take_pen(script, PLAIN_PEN);
  text_printf(&script->bytes, "\033[%d;%dr\033[%dH", top + 1, end, by > 0 ? end : top + 1);
  for (int row = 0; row < abs(by); row++) text_add(&script->bytes, by > 0 ? "\n" : "\033M");
  text_add(&script->bytes, "\033[r");
  script->x = -1;
}
