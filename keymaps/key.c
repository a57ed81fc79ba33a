#include "keymaps/key.h"

#include <ctype.h>
#include <strings.h>

static const char *const names[] = {"Enter", "Tab",  "Escape", "Backspace", "Delete", "Insert", "Up",
                                    "Down",  "Left", "Right",  "Home",      "End",    "PageUp", "PageDown"};

bool key_equal(Key a, Key b) {
  return a.code == b.code && a.control == b.control && a.alt == b.alt && a.shift == b.shift &&
         a.prefix == b.prefix;
}

enum { PACKED_CONTROL = 1 << 24, PACKED_ALT = 1 << 25, PACKED_SHIFT = 1 << 26 };

Key key_after(Key first, Key second) {
  second.prefix = first.code | (first.control ? PACKED_CONTROL : 0U) | (first.alt ? PACKED_ALT : 0U) |
                  (first.shift ? PACKED_SHIFT : 0U);
  return second;
}

Key key_prefix(Key key) {
  return (Key){key.prefix % PACKED_CONTROL, key.prefix & PACKED_CONTROL, key.prefix & PACKED_ALT,
               key.prefix & PACKED_SHIFT, 0};
}

static bool take_prefix(const char **name, const char *prefix, bool *flag) {
  const size_t length = strlen(prefix);
  if (strncasecmp(*name, prefix, length) != 0 || !(*name)[length]) return false;
  *name += length;
  return *flag = true;
}

static bool parse_one(const char *name, Key *key) {
  *key = (Key){0};
  while (take_prefix(&name, "Ctrl-", &key->control) || take_prefix(&name, "Alt-", &key->alt) ||
         take_prefix(&name, "Shift-", &key->shift))
    continue;
  uint64_t number;
  for (uint32_t i = 0; i < COUNT_OF(names); i++)
    if (strcasecmp(name, names[i]) == 0) key->code = NAMED_ENTER + i;
  if (strcasecmp(name, "Space") == 0) key->code = ' ';
  if (tolower((unsigned char)*name) == 'f' && parse_number(name + 1, &number) &&
      number - 1 < FUNCTION_KEY_COUNT)
    key->code = NAMED_F1 + (uint32_t)number - 1;
  if (key->code || !*name) return key->code;
  key->code = utf8_next(&name);
  // A terminal sends a shifted letter as a capital, and a control letter with no case at all.
  if (key->code < 0x80 && isalpha((int)key->code) && (key->shift || key->control)) {
    key->code = (uint32_t)(key->control ? tolower : toupper)((int)key->code);
    key->shift = false;
  }
  return !*name;
}

bool key_parse(const char *name, Key *key) {
  if (parse_one(name, key)) return true;
  // The pair's name must fit in a Label, even if two bytes of Latin-1 become four of UTF-8.
  if (strlen(name) + 2 >= sizeof(Label)) return false;
  for (const char *comma = name; (comma = strchr(comma, ',')); comma++) {
    AUTO_FREE char *before = xstrndup(name, (size_t)(comma - name));
    Key first, second;
    if (!parse_one(before, &first) || !parse_one(comma + 1, &second)) continue;
    *key = key_after(first, second);
    return true;
  }
  return false;
}

Label key_name(Key key) {
  AUTO_FREE Text name = {0};
  if (key.prefix) text_printf(&name, "%s,", key_name(key_prefix(key)).text);
  text_printf(&name, "%s%s%s", key.control ? "Ctrl-" : "", key.alt ? "Alt-" : "", key.shift ? "Shift-" : "");
  if (key.code >= NAMED_F1)
    text_printf(&name, "F%u", key.code - NAMED_F1 + 1);
  else if (key.code >= NAMED_ENTER)
    text_add(&name, names[key.code - NAMED_ENTER]);
  else if (key.code == ' ')
    text_add(&name, "Space");
  else
    text_add_codepoint(&name, key.code);
  return label_format("%s", name.data);
}
