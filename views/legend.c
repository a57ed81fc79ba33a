#include "views/legend.h"

#include "views/palette.h"

typedef enum { WITH_COUNTS, WITH_LABELS, WITH_STARTS, WORDING_COUNT } Wording;

static bool is_higher_range(const ColourClass *a, const ColourClass *b) {
  return a->kind == CLASS_RANGE && b->kind == CLASS_RANGE && a->step > b->step;
}

// The most remarkable come first, but ranges rise.
static size_t legend_order(const ColourMap *colour_map, uint8_t *order) {
  const ColourClass *classes = colour_map->classes;
  size_t count = 0;
  for (size_t next = colour_map->class_count - 1; next; next--) {
    size_t at = count++;
    for (; at && is_higher_range(&classes[order[at - 1]], &classes[next]); at--) order[at] = order[at - 1];
    order[at] = (uint8_t)next;
  }
  return count;
}

static char *entry_text(const ColourClass *colour_class, Wording wording) {
  if (wording == WITH_COUNTS)
    return xformat("%s (%s)", colour_class->label, with_commas(colour_class->threads).text);
  return xstrdup(wording == WITH_STARTS ? colour_class->brief : colour_class->label);
}

// Returns how many rows it takes, and draws what fits. The `skipped` entries are those just before the last,
// so that both the oddest glyph and the usual one are explained.
static int lay_out(const ColourMap *colour_map, Canvas canvas, Wording wording, size_t skipped) {
  uint8_t order[UINT8_MAX];
  const size_t count = legend_order(colour_map, order);
  const int gap = wording == WITH_STARTS ? 1 : 2;
  int x = 0, y = 0;
  for (size_t at = 0; at < count + (skipped > 0); at++) {
    if (at + 1 < count && at + 1 + skipped >= count) continue;
    AUTO_FREE char *text =
        at < count ? entry_text(&colour_map->classes[order[at]], wording) : xformat("%zu more", skipped);
    if (x && x + 2 + text_width(text) > canvas.width) {
      x = 0;
      y++;
    }
    const Ink ink = palette_ink(colour_map, at < count ? order[at] : 0);
    if (at < count) canvas_put(canvas, x, y, ink.glyph, ink.style);
    canvas_text(canvas, x + 2, y, text, PLAIN(at < count ? ROLE_TEXT : ROLE_DIM));
    x += 2 + text_width(text) + gap;
  }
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
  Wording wording = WITH_COUNTS;
  size_t skipped = 0;
  while (wording + 1 < WORDING_COUNT && lay_out(colour_map, trial, wording, 0) > canvas.height) wording++;
  while (skipped + 3 < colour_map->class_count &&
         lay_out(colour_map, trial, wording, skipped) > canvas.height)
    skipped++;
  lay_out(colour_map, canvas, wording, skipped);
}
