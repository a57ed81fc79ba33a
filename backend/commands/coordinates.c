#include "backend/commands/coordinates.h"

#include <ctype.h>
#include <strings.h>

const char *const coordinate_names[BY_COUNT] = {"device", "sm",   "warp",  "lane",
                                                "kernel", "grid", "block", "thread"};

// Reads "1", "1,2" or "(1, 2, 3)". Returns how many numbers there were, or -1.
static int read_numbers(const char **cursor, Dim3 *value) {
  uint32_t *const parts[] = {&value->x, &value->y, &value->z};
  const char *at = skip_spaces(*cursor);
  const bool is_wrapped = *at == '(';
  int count = 0;
  for (at = skip_spaces(at + is_wrapped); isdigit((unsigned char)*at); at = skip_spaces(at + 1)) {
    char *end;
    const unsigned long number = strtoul(at, &end, 10);
    if (count == 3 || number > UINT32_MAX) return -1;
    *parts[count++] = (uint32_t)number;
    at = skip_spaces(end);
    if (*at != ',') break;
  }
  if (is_wrapped && *at++ != ')') return -1;
  *cursor = at;
  return *at && !isalpha((unsigned char)*skip_spaces(at)) ? -1 : count;
}

bool parse_coordinates(const char *text, CoordinateFilter *filter, Error *error) {
  while (*(text = skip_spaces(text))) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length])) length++;
    Coordinate by = 0;
    while (by < BY_COUNT &&
           (strlen(coordinate_names[by]) != length || strncasecmp(text, coordinate_names[by], length) != 0))
      by++;
    if (by == BY_COUNT)
      return FAIL(error,
                  "\"%.*s\" is not a coordinate; they are kernel, block, thread, device, sm, warp and lane.",
                  (int)strcspn(text, " "), text);
    text += length;
    const int count = read_numbers(&text, &filter->value[by]);
    if (count < 0 || (count > 1 && by < BY_BLOCK))
      return FAIL(error, "After \"%s\" comes %s.", coordinate_names[by],
                  by < BY_BLOCK ? "one number" : "X, X,Y or X,Y,Z");
    filter->given[by] = count;
    filter->parts[by] = count;
  }
  return true;
}

bool coordinates_allow(const CoordinateFilter *filter, Coordinate by, Dim3 value) {
  return !filter->given[by] || dim3_equal(filter->value[by], value);
}

void coordinates_of(Thread thread, Dim3 values[BY_COUNT]) {
  const ThreadId id = thread_id(thread);
  const uint32_t numbers[] = {id.device,   thread.warp->sm,   thread.warp->slot,
                              thread.lane, thread.warp->grid, (uint32_t)id.grid};
  for (Coordinate by = 0; by < BY_BLOCK; by++) values[by] = (Dim3){numbers[by], 0, 0};
  values[BY_BLOCK] = id.block;
  values[BY_THREAD] = id.thread;
}
