#include "views/segments.h"

enum { GAP = 2 };

static int segment_width(const Segment *segment) {
  return (segment->key ? text_width(segment->key) + 1 : 0) + text_width(segment->text) + GAP;
}

static void drop(Segments *segments, size_t at) {
  free(segments->items[at].key);
  free(segments->items[at].text);
  VEC_REMOVE(*segments, at);
}

void segments_draw(Segments *segments, Canvas line) {
  while (segments->count > 1) {
    int width = 1 - GAP;
    size_t least = 0;
    for (size_t at = 0; at < segments->count; at++) {
      width += segment_width(&segments->items[at]);
      if (segments->items[at].rank >= segments->items[least].rank) least = at;
    }
    if (width <= line.width) break;
    drop(segments, least);
  }
  for (int x = 1; segments->count; drop(segments, 0)) {
    const Segment *segment = segments->items;
    if (segment->key) x = canvas_text(line, x, 0, segment->key, BOLD(ROLE_ACCENT)) + 1;
    x = canvas_text(line, x, 0, segment->text, segment->style) + GAP;
  }
  VEC_FREE(*segments);
}

void segments_add(Segments *segments, int rank, Style style, char *text) {
  VEC_PUSH(*segments, (Segment){.style = style, .rank = rank});
  segments->items[segments->count - 1].text = text;
}
