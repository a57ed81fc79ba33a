#include "backend/target/host/python/lines.h"

#include "backend/base/index.h"

static void add_range(PythonLines *lines, uint64_t size, int64_t line) {
  if (!size) return;
  PythonRange *last = lines->count ? &lines->items[lines->count - 1] : NULL;
  const PythonRange range = {.end = (last ? last->end : 0) + size,
                             .line = line > 0 && line <= INT32_MAX ? (uint32_t)line : 0};
  if (last && last->line == range.line)
    *last = range;
  else
    VEC_PUSH(*lines, range);
}

// Pairs of bytes: how long the present line lasts, and the step to the next. The last line has no end.
static void decode_3_9(Reader *table, int64_t line, PythonLines *lines) {
  while (reader_more(table)) {
    add_range(lines, read_u8(table), line);
    line += (int8_t)read_u8(table);
  }
  add_range(lines, INT32_MAX, line);
}

// Pairs of bytes: how long the next line lasts, and the step to it.
static void decode_3_10(Reader *table, int64_t line, PythonLines *lines) {
  enum { NO_LINE = -128 };
  while (reader_more(table)) {
    const uint8_t size = read_u8(table);
    const int8_t step = (int8_t)read_u8(table);
    if (step != NO_LINE) line += step;
    add_range(lines, size, step == NO_LINE ? 0 : line);
  }
}

// Six bits a byte, the lowest first, and the very lowest is the sign.
static int64_t read_step(Reader *table) {
  enum { BITS = 6, MORE = 1 << BITS, MOST_BITS = 36 };
  int64_t number = 0;
  for (int shift = 0; shift < MOST_BITS; shift += BITS) {
    const uint8_t byte = read_u8(table);
    number |= (int64_t)(byte % MORE) << shift;
    if (!(byte & MORE)) return number & 1 ? -(number >> 1) : number >> 1;
  }
  table->failed = true;
  return 0;
}

// Only an entry's first byte has the top bit. Below that come four bits for its form, and three for its
// number of two-byte instructions, less one. What follows the step, if there is one, is about columns.
static void decode_3_11(Reader *table, int64_t line, PythonLines *lines) {
  enum { STARTS_ENTRY = 0x80, STEP_OF_0 = 10, STEP_OF_2 = 12, NO_LINE = 15 };
  while (reader_more(table)) {
    const unsigned first = read_u8(table);
    if (!(first & STARTS_ENTRY)) continue;
    const unsigned form = first >> 3 & 15;
    const uint64_t instructions = (first & 7) + 1;
    if (form >= STEP_OF_0 && form <= STEP_OF_2) line += form - STEP_OF_0;
    if (form > STEP_OF_2 && form != NO_LINE) line += read_step(table);
    add_range(lines, 2 * instructions, form == NO_LINE ? 0 : line);
  }
}

PythonLines python_lines_decode(unsigned minor, Bytes table, int32_t first_line) {
  PythonLines lines = {0};
  Reader reader = reader_of(table);
  if (minor == 9)
    decode_3_9(&reader, first_line, &lines);
  else if (minor == 10)
    decode_3_10(&reader, first_line, &lines);
  else
    decode_3_11(&reader, first_line, &lines);
  if (reader.failed) VEC_FREE(lines);
  return lines;
}

bool python_lines_find(const PythonLines *lines, uint64_t offset, uint32_t *line) {
  const size_t before = COUNT_UP_TO(lines->items, lines->count, end, offset);
  if (before == lines->count) return false;
  *line = lines->items[before].line;
  return true;
}
