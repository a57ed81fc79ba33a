#include "views/scrollback.h"

#include "views/canvas.h"

enum { MOST_LINES = 20000, LONGEST_LINE = 4096, TAB_WIDTH = 8 };

static void end_line(Scrollback *scrollback) {
  Strings *lines = &scrollback->lines;
  VEC_PUSH(*lines, text_take(&scrollback->open));
  scrollback->returned = false;
  if (lines->count < MOST_LINES) return;
  const size_t dropped = MOST_LINES / 2;
  for (size_t i = 0; i < dropped; i++) free(lines->items[i]);
  lines->count -= dropped;
  memmove(lines->items, lines->items + dropped, lines->count * sizeof *lines->items);
}

static void add_byte(Scrollback *scrollback, char byte) {
  Text *open = &scrollback->open;
  // A progress bar returns to the start of its line and writes it again.
  if (scrollback->returned) text_truncate(open, 0);
  scrollback->returned = false;
  if (byte == '\t')
    text_printf(open, "%*s", TAB_WIDTH - text_width(text_string(open)) % TAB_WIDTH, "");
  else
    text_append(open, &byte, 1);
  if (open->length >= LONGEST_LINE) end_line(scrollback);
}

static void erase_character(Text *line) {
  size_t length = line->length;
  while (length && ((unsigned char)line->data[--length] & 0xc0) == 0x80) continue;
  text_truncate(line, length);
}

void scrollback_feed(Scrollback *scrollback, const char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    const unsigned char byte = (unsigned char)bytes[i];
    if (escape_swallows(&scrollback->escape, byte)) continue;
    if (byte == '\n')
      end_line(scrollback);
    else if (byte == '\r')
      scrollback->returned = true;
    else if (byte == '\b')
      erase_character(&scrollback->open);
    else if (byte >= ' ' || byte == '\t')
      add_byte(scrollback, bytes[i]);
  }
}

void scrollback_print(Scrollback *scrollback, const char *text) {
  scrollback_feed(scrollback, text, strlen(text));
}

size_t scrollback_count(const Scrollback *scrollback) {
  return scrollback->lines.count + (scrollback->open.length > 0);
}

const char *scrollback_line(const Scrollback *scrollback, size_t at) {
  return at < scrollback->lines.count ? scrollback->lines.items[at] : text_string(&scrollback->open);
}

void scrollback_deinit(Scrollback *scrollback) {
  strings_free(&scrollback->lines);
  text_free(&scrollback->open);
}
