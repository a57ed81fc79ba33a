// Shortens a name to the room that there is for it.
#include <fnmatch.h>

#include "backend/base/text.h"
#include "backend/symbols/demangle.h"

#define ELLIPSIS "..."

static size_t character_count(const char *text) {
  size_t count = 0;
  for (; *text; count++) utf8_next(&text);
  return count;
}

static const char *skip_characters(const char *text, size_t count) {
  while (*text && count--) utf8_next(&text);
  return text;
}

// Takes over both names, and gives back the shorter.
static char *shorter_of(char *name, char *other) {
  const bool helps = strlen(other) < strlen(name);
  free(helps ? name : other);
  return helps ? other : name;
}

// CUB, Thrust and libcu++ put all that they have in a namespace that only tells their builds apart, and that
// nobody writes.
static char *without_versions(const char *name) {
  static const char *const versions[] = {"::CUB_[0-9]*", "::THRUST_[0-9]*", "::__[0-9]", "::__cxx11"};
  Text text = {0};
  while (*name) {
    const size_t length = starts_with(name, "::") ? 2 + strcspn(name + 2, ":<>(), ") : 1;
    const Label scope = length > 1 ? label_format("%.*s", (int)length, name) : (Label){""};
    bool is_version = false;
    for (size_t at = 0; length > 1 && at < COUNT_OF(versions); at++)
      is_version |= fnmatch(versions[at], scope.text, 0) == 0 && starts_with(name + length, "::");
    if (!is_version) text_append(&text, name, length);
    name += length;
  }
  return text_take(&text);
}

// A lambda's name has the parameters of the function that it is in, and its own.
static char *without_parameters(const char *name) {
  Text text = {0};
  int depth = 0;
  for (const char *at = name; *at; at++) {
    if (*at == '(' && !depth++) text_add(&text, at[1] == ')' ? "()" : "(" ELLIPSIS ")");
    if (!depth) text_append(&text, at, 1);
    if (*at == ')' && depth) depth--;
  }
  return text_take(&text);
}

// Keeps the outermost scope, and as many of the innermost as fit. `operator()` says nothing without its
// class, so that stays with it.
static char *without_middle_scopes(const char *name, size_t width) {
  const char *head_end = strstr(name, "::");
  const char *tail = head_end ? strstr(head_end + 2, "::") : NULL;
  if (!tail) return xstrdup(name);

  const size_t head = (size_t)(head_end - name);
  const char *end = name + strlen(name);
  while (head + strlen("::" ELLIPSIS) + (size_t)(end - tail) > width) {
    const char *next = strstr(tail + 2, "::");
    if (!next || starts_with(next, "::operator")) break;
    tail = next;
  }
  return xformat("%.*s::" ELLIPSIS "%s", (int)head, name, tail);
}

// The last name is the function's, and stays whole if it can. An operator's is of no use alone.
static char *without_middle(const char *name, size_t width) {
  enum { SHORTEST_START = 3 };
  const char *colon = strrchr(name, ':');
  const size_t function = colon && !starts_with(colon, ":operator") ? character_count(colon + 1) : SIZE_MAX;
  const size_t room = width - MIN(width, strlen(ELLIPSIS));
  if (function <= width && function + SHORTEST_START > room)
    return xstrdup(skip_characters(name, character_count(name) - function));
  if (room < 2) return xstrndup(name, (size_t)(skip_characters(name, width) - name));

  size_t start = room / 3, end = room - start;
  if (function <= width) {
    start = MIN(room - function, strcspn(name, ":"));
    end = function;
  }
  return xformat("%.*s" ELLIPSIS "%s", (int)(skip_characters(name, start) - name), name,
                 skip_characters(name, character_count(name) - end));
}

static bool fits(const char *name, size_t width) { return character_count(name) <= width; }

// Each step gives up what tells least of what is left.
char *name_fold(const char *name, size_t width) {
  enum { DEEPEST = 4 };
  if (fits(name, width)) return xstrdup(name);

  AUTO_FREE char *folded = without_versions(name);
  for (int kept = DEEPEST; kept >= 0 && !fits(folded, width); kept--)
    folded = shorter_of(folded, name_fold_below(folded, kept, "<" ELLIPSIS ">"));
  if (!fits(folded, width)) folded = shorter_of(folded, without_parameters(folded));
  if (fits(folded, width)) return xstrdup(folded);

  AUTO_FREE char *bare = name_fold_below(folded, 0, "");
  if (fits(bare, width)) return xstrdup(bare);
  AUTO_FREE char *ends = without_middle_scopes(bare, width);
  return fits(ends, width) ? xstrdup(ends) : without_middle(bare, width);
}
