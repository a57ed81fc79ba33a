#include "keymaps/key.h"

#include <ctype.h>
#include <strings.h>

static const char *const names[] = {"Enter", "Tab",  "Escape", "Backspace", "Delete", "Insert", "Up",
                                    "Down",  "Left", "Right",  "Home",      "End",    "PageUp", "PageDown"};

bool key_equal(Key a, Key b) {
  return a.code == b.code && a.control == b.control && a.alt == b.alt && a.shift == b.shift;
}

static bool take_prefix(const char **name, const char *prefix, bool *flag) {
  const size_t length = strlen(prefix);
  if (strncasecmp(*name, prefix, length) != 0 || !(*name)[length]) return false;
  *name += length;
  return *flag = true;
}

bool key_parse(const char *name, Key *key) {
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

Label key_name(Key key) {
  AUTO_FREE Text name = {0};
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
