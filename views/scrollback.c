#include "views/scrollback.h"

#include "views/canvas.h"

enum { MOST_LINES = 20000, LONGEST_LINE = 4096, TAB_WIDTH = 8 };

static void drop_oldest(Scrollback *scrollback, size_t count) {
  ScrollbackLine *lines = scrollback->lines.items;
  for (size_t at = 0; at < count; at++) free(lines[at].text);
  scrollback->lines.count -= count;
  memmove(lines, lines + count, scrollback->lines.count * sizeof *lines);
}

static void end_line(Scrollback *scrollback, LineKind kind) {
  VEC_PUSH(scrollback->lines, (ScrollbackLine){.text = text_take(&scrollback->open), .kind = kind});
  scrollback->returned = false;
  // Half at a time, so that a flood does not move all lines for each new one.
  if (scrollback->lines.count == MOST_LINES && !scrollback->keeps_all)
    drop_oldest(scrollback, MOST_LINES / 2);
}

static void add_byte(Scrollback *scrollback, LineKind kind, char byte) {
  Text *open = &scrollback->open;
  // A progress bar returns to the start of its line and writes it again.
  if (scrollback->returned) text_truncate(open, 0);
  scrollback->returned = false;
  if (byte == '\t')
    text_printf(open, "%*s", TAB_WIDTH - text_width(text_string(open)) % TAB_WIDTH, "");
  else
    text_append(open, &byte, 1);
  if (open->length >= LONGEST_LINE && !scrollback->keeps_all) end_line(scrollback, kind);
}

static void erase_character(Text *line) {
  size_t length = line->length;
  while (length && ((unsigned char)line->data[--length] & 0xc0) == 0x80) continue;
  text_truncate(line, length);
}

static void feed(Scrollback *scrollback, LineKind kind, const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const unsigned char byte = (unsigned char)bytes[i];
    if (escape_swallows(&scrollback->escape, byte)) continue;
    if (byte == '\n')
      end_line(scrollback, kind);
    else if (byte == '\r')
      scrollback->returned = true;
    else if (byte == '\b')
      erase_character(&scrollback->open);
    else if (byte >= ' ' || byte == '\t')
      add_byte(scrollback, kind, bytes[i]);
  }
}

void scrollback_feed(Scrollback *scrollback, const char *bytes, size_t size) {
  feed(scrollback, LINE_PLAIN, bytes, size);
}

void scrollback_print(Scrollback *scrollback, LineKind kind, const char *text) {
  feed(scrollback, kind, text, strlen(text));
}

size_t scrollback_count(const Scrollback *scrollback) {
  return scrollback->lines.count + (scrollback->open.length > 0);
}

const char *scrollback_line(const Scrollback *scrollback, size_t at) {
  return at < scrollback->lines.count ? scrollback->lines.items[at].text : text_string(&scrollback->open);
}

LineKind scrollback_kind(const Scrollback *scrollback, size_t at) {
  return at < scrollback->lines.count ? scrollback->lines.items[at].kind : LINE_PLAIN;
}

void scrollback_deinit(Scrollback *scrollback) {
  VEC_EACH (line, scrollback->lines) free(line->text);
  VEC_FREE(scrollback->lines);
  text_free(&scrollback->open);
}
