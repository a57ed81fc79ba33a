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

static int whole_width(const Segments *segments) {
  int width = 1 - GAP;
  VEC_EACH (segment, *segments) width += segment_width(segment);
  return width;
}

static void drop_down_to(Segments *segments, int width) {
  while (segments->count > 1 && whole_width(segments) > width) {
    size_t least = 0;
    for (size_t at = 0; at < segments->count; at++)
      if (segments->items[at].rank >= segments->items[least].rank) least = at;
    drop(segments, least);
  }
}

size_t segments_draw_right(Segments *segments, Canvas line) {
  drop_down_to(segments, line.width);
  const int start = MAX(0, line.width - whole_width(segments));
  const size_t count = segments->count;
  segments_draw(segments, canvas_part(line, (Rect){start, 0, line.width, 1}));
  return count;
}

void segments_draw(Segments *segments, Canvas line) {
  drop_down_to(segments, line.width);
  const bool is_cut = whole_width(segments) > line.width;
  for (int x = 1; segments->count; drop(segments, 0)) {
    const Segment *segment = segments->items;
    if (segment->key) x = canvas_text(line, x, 0, segment->key, BOLD(ROLE_ACCENT)) + 1;
    x = canvas_text(line, x, 0, segment->text, segment->style) + GAP;
  }
  canvas_mark_cuts(line, 0, false, is_cut);
  VEC_FREE(*segments);
}

void segments_add(Segments *segments, int rank, Style style, char *text) {
  VEC_PUSH(*segments, (Segment){.style = style, .rank = rank});
  segments->items[segments->count - 1].text = text;
}
