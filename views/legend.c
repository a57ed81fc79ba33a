#include "views/legend.h"

#include "views/palette.h"

// From the longest. In the last, one entry stands for all the ranges: "0 ▁▃▅▇ 3030".
typedef enum { WITH_COUNTS, WITH_LABELS, WITH_STARTS, WITH_SCALE, WORDING_COUNT } Wording;

static bool is_higher_range(const ColourClass *a, const ColourClass *b) {
  return a->kind == CLASS_RANGE && b->kind == CLASS_RANGE && a->step > b->step;
}

// The most remarkable come first, but ranges rise.
static size_t legend_order(const ColourMap *colour_map, Wording wording, uint8_t *order) {
  const ColourClass *classes = colour_map->classes;
  size_t count = 0;
  bool has_range = false;
  for (size_t next = colour_map->class_count - 1; next; next--) {
    const bool is_range = classes[next].kind == CLASS_RANGE;
    if (!classes[next].threads || (wording == WITH_SCALE && is_range && has_range)) continue;
    has_range |= is_range;
    size_t at = count++;
    for (; at && is_higher_range(&classes[order[at - 1]], &classes[next]); at--) order[at] = order[at - 1];
    order[at] = (uint8_t)next;
  }
  return count;
}

static int draw_glyph(const ColourMap *colour_map, size_t colour_class, Canvas canvas, int x, int y) {
  const Ink ink = palette_ink(colour_map, (uint8_t)colour_class);
  return canvas_put(canvas, x, y, ink.glyph, ink.style);
}

// As canvas_text, but it measures what falls outside too.
static int draw_words(Canvas canvas, int x, int y, const char *words, Role role) {
  canvas_text(canvas, x, y, words, PLAIN(role));
  return x + text_width(words);
}

static int draw_scale(const ColourMap *colour_map, Canvas canvas, int x, int y) {
  x = draw_words(canvas, x, y, colour_map->lowest, ROLE_TEXT) + 1;
  for (size_t at = 0; at < colour_map->class_count; at++)
    if (colour_map->classes[at].kind == CLASS_RANGE) x = draw_glyph(colour_map, at, canvas, x, y);
  return draw_words(canvas, x + 1, y, colour_map->highest, ROLE_TEXT);
}

// Returns the column after it.
static int draw_entry(const ColourMap *colour_map, uint8_t colour_class, Wording wording, Canvas canvas,
                      int x, int y) {
  const ColourClass *about = &colour_map->classes[colour_class];
  if (wording == WITH_SCALE && about->kind == CLASS_RANGE &&
      !same_text(colour_map->lowest, colour_map->highest))
    return draw_scale(colour_map, canvas, x, y);
  x = draw_glyph(colour_map, colour_class, canvas, x, y) + 1;
  x = draw_words(canvas, x, y, wording >= WITH_STARTS ? about->brief : about->label, ROLE_TEXT);
  if (wording != WITH_COUNTS) return x;
  return draw_words(canvas, x, y, label_format(" (%s)", with_commas(about->threads).text).text, ROLE_TEXT);
}

// Returns how many rows it takes, and draws what fits. The `skipped` entries are those just before the last,
// so that both the oddest glyph and the usual one are explained.
static int lay_out(const ColourMap *colour_map, Canvas canvas, Wording wording, size_t skipped) {
  uint8_t order[UINT8_MAX];
  const size_t count = legend_order(colour_map, wording, order);
  const Label more = label_format("%zu more", skipped);
  int x = 0, y = 0;
  for (size_t at = 0; at < count + (skipped > 0); at++) {
    if (at + 1 < count && at + 1 + skipped >= count) continue;
    const int width =
        at < count ? draw_entry(colour_map, order[at], wording, (Canvas){0}, 0, 0) : text_width(more.text);
    if (x && x + width > canvas.width) {
      x = 0;
      y++;
    }
    if (at < count)
      draw_entry(colour_map, order[at], wording, canvas, x, y);
    else
      draw_words(canvas, x, y, more.text, ROLE_DIM);
    canvas_mark_cuts(canvas, y, false, width > canvas.width);
    x += width + (wording == WITH_STARTS ? 1 : 2);
  }
  canvas_mark_cuts(canvas, canvas.height - 1, false, y >= canvas.height);
  return y + 1;
}

int legend_height(const ColourMap *colour_map, int width, int pane_height) {
  const int with_counts = lay_out(colour_map, (Canvas){.width = width}, WITH_COUNTS, 0);
  if (with_counts <= MAX(1, pane_height / 4)) return with_counts;
  const int with_labels = lay_out(colour_map, (Canvas){.width = width}, WITH_LABELS, 0);
  return CLAMP(with_labels, 1, (pane_height + 1) / 3);
}

void legend_draw(const ColourMap *colour_map, Canvas canvas) {
  const Canvas trial = {.width = canvas.width};
  uint8_t order[UINT8_MAX];
  Wording wording = WITH_COUNTS;
  size_t skipped = 0;
  while (wording + 1 < WORDING_COUNT && lay_out(colour_map, trial, wording, 0) > canvas.height) wording++;
  const size_t count = legend_order(colour_map, wording, order);
  while (skipped + 2 < count && lay_out(colour_map, trial, wording, skipped) > canvas.height) skipped++;
  lay_out(colour_map, canvas, wording, skipped);
}

void legend_draw_scale(const ColourMap *colour_map, Canvas canvas) {
  canvas_mark_cuts(canvas, 0, false, draw_scale(colour_map, canvas, 0, 0) > canvas.width);
}

void legend_add_scale(const ColourMap *colour_map, Text *text) {
  text_printf(text, "%s ", colour_map->lowest);
  for (size_t at = 0; at < colour_map->class_count; at++)
    if (colour_map->classes[at].kind == CLASS_RANGE)
      text_add_codepoint(text, palette_ink(colour_map, (uint8_t)at).glyph);
  text_printf(text, " %s", colour_map->highest);
}
