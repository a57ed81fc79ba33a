#include "backend/commands/output.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"

json_t *json_of_text(const char *text) {
  if (!text) return json_null();
  AUTO_FREE Text valid = {0};
  while (*text) text_add_codepoint(&valid, utf8_next(&text));
  return json_string(text_string(&valid));
}

json_t *json_of_count(uint64_t count) { return json_integer((json_int_t)count); }
json_t *json_of_line(uint32_t line) { return line ? json_of_count(line) : json_null(); }
json_t *json_of_address(uint64_t address) { return json_string(label_format("0x%lx", address).text); }
json_t *json_of_dim3(Dim3 at) {
  return json_pack("[III]", (json_int_t)at.x, (json_int_t)at.y, (json_int_t)at.z);
}

json_t *json_of_sm(const Warp *warp) { return warp->sm_is_unknown ? json_null() : json_of_count(warp->sm); }

void json_put(json_t *object, const char *key, json_t *value) { json_object_set_new(object, key, value); }

json_t *json_put_list(json_t *object, const char *key) {
  json_t *list = json_array();
  json_put(object, key, list);
  return list;
}

json_t *json_add_row(json_t *list) {
  json_t *row = json_object();
  json_array_append_new(list, row);
  return row;
}

void json_put_thread(json_t *object, ThreadId thread) {
  json_put(object, "block", json_of_dim3(thread.block));
  json_put(object, "thread", json_of_dim3(thread.thread));
}

void json_put_place(json_t *object, const char *function, SourceLine place) {
  json_put(object, "function", json_of_text(function));
  json_put(object, "file", json_of_text(place.file));
  json_put(object, "line", json_of_line(place.line));
}

const char *place_text(Arena *arena, SourceLine place) {
  return place.file ? arena_format(arena, "%s:%u", path_base(place.file), place.line) : "no line";
}

const char *function_text(Arena *arena, const char *function) {
  AUTO_FREE char *name = name_fold(function ? function : "??", SHORT_NAME);
  return arena_strdup(arena, name);
}

void text_add_thread(Text *text, const Grid *grid, ThreadId id) {
  text_printf(text, "block %s thread %s", dim3_label(id.block, grid->grid_dim).text,
              dim3_label(id.thread, grid->block_dim).text);
}

void text_align_columns(Text *text, size_t from) {
  enum { GAP = 2 };
  AUTO_FREE char *rows = xstrdup(text_string(text) + from);
  AUTO_FREE VEC(size_t) widths = {0};
  text_truncate(text, from);
  for (int pass = 0; pass < 2; pass++) {
    size_t column = 0;
    for (const char *cell = rows; *cell;) {
      const size_t length = strcspn(cell, "\t\n");
      const bool is_padded = cell[length] == '\t';
      while (is_padded && column >= widths.count) VEC_PUSH(widths, 0);
      if (is_padded) widths.items[column] = MAX(widths.items[column], length);
      if (pass)
        text_printf(text, "%-*.*s", is_padded ? (int)widths.items[column] + GAP : 0, (int)length, cell);
      if (pass && cell[length] == '\n') {
        while (text->length > from && text->data[text->length - 1] == ' ')
          text_truncate(text, text->length - 1);
        text_add(text, "\n");
      }
      column = cell[length] == '\t' ? column + 1 : 0;
      cell += length + (cell[length] != '\0');
    }
  }
}

void text_add_source_line(Text *text, const char *marker, uint32_t number, const char *line) {
  text_printf(text, "%2s %4u  %s\n", marker, number, line);
}
