#include "backend/session/view_request.h"

#include <ctype.h>

bool row_search_matches(const RowSearch *search, const char *text) {
  for (const char *at = search->text; *at; at++)
    if (isupper((unsigned char)*at)) return strstr(text, search->text);
  return strcasestr(text, search->text);
}

ViewRequest view_request_copy(const ViewRequest *request) {
  ViewRequest copy = *request;
  copy.expanded = (Strings){0};
  VEC_EACH (path, request->expanded) VEC_PUSH(copy.expanded, xstrdup(*path));
  return copy;
}

static bool same_rows(RowWindow a, RowWindow b) { return a.first == b.first && a.count == b.count; }

static bool same_window(const MemoryWindow *a, const MemoryWindow *b) {
  return same_rows(a->rows, b->rows) && a->first_column == b->first_column && a->width == b->width &&
         a->element == b->element && a->hex == b->hex && a->has_all_digits == b->has_all_digits &&
         a->search.serial == b->search.serial && a->end_serial == b->end_serial;
}

static bool same_paths(const Strings *a, const Strings *b) {
  if (a->count != b->count) return false;
  for (size_t at = 0; at < a->count; at++)
    if (!same_text(a->items[at], b->items[at])) return false;
  return true;
}

bool view_request_equal(const ViewRequest *a, const ViewRequest *b) {
  return same_rows(a->variables, b->variables) && a->variables_in_hex == b->variables_in_hex &&
         a->variable_search.serial == b->variable_search.serial && same_paths(&a->expanded, &b->expanded) &&
         same_window(&a->shared, &b->shared) && same_window(&a->memory, &b->memory) &&
         a->wants_host_rows == b->wants_host_rows && a->wants_launches == b->wants_launches &&
         a->wants_places == b->wants_places && a->value_lines == b->value_lines &&
         a->browsed_line == b->browsed_line;
}
