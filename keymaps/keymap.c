#include "keymaps/keymap.h"

#include <strings.h>

#include "backend/base/file.h"

enum { LARGEST_KEYMAP_MB = 1, MOST_BINDINGS = 4096, MOST_PROBLEMS = 100 };

__asm__(
    ".pushsection .rodata\n"
    ".globl default_keymap\n"
    "default_keymap: .incbin \"keymaps/default.keymap\"\n"
    ".byte 0\n"
    ".popsection");
extern const char default_keymap[];

static Binding *find(const Keymap *keymap, PaneId scope, Key key) {
  VEC_EACH (binding, keymap->bindings)
    if (binding->scope == scope && key_equal(binding->key, key)) return binding;
  return NULL;
}

static bool parse_target(char *text, Binding *binding, Error *error) {
  if (*text == ':' && *skip_spaces(text + 1))
    binding->command = xstrdup(skip_spaces(text + 1));
  else if (!*text || *text == ':')
    return FAIL(error, "an action or :COMMAND is missing");
  else if (!(binding->action = action_named(text)))
    return FAIL(error, "there is no action \"%s\"", text);
  return true;
}

static bool apply_line(Keymap *keymap, char *line, Error *error) {
  const char *verb = next_word(&line);
  if (!verb || *verb == '#') return true;
  if (strcasecmp(verb, "version") == 0) {
    uint64_t version;
    return (parse_number(trim(line), &version) && version && version <= KEYMAP_VERSION) ||
           FAIL(error, "this gputui reads keymaps of version %d, not \"%s\"", KEYMAP_VERSION, trim(line));
  }
  const bool binds = strcasecmp(verb, "bind") == 0;
  if (!binds && strcasecmp(verb, "unbind") != 0)
    return FAIL(error, "a line starts with bind, unbind or version, not \"%s\"", verb);
  const char *scope = next_word(&line), *key = next_word(&line);
  Binding binding = {0};
  if (!key) return FAIL(error, "the form is \"%s\"", binds ? "bind SCOPE KEY ACTION" : "unbind SCOPE KEY");
  while (binding.scope <= SCOPE_GLOBAL && strcasecmp(scope, scope_name(binding.scope)) != 0) binding.scope++;
  if (binding.scope > SCOPE_GLOBAL) return FAIL(error, "\"%s\" is neither global nor a pane", scope);
  if (!key_parse(key, &binding.key)) return FAIL(error, "there is no key \"%s\"", key);
  Binding *old = find(keymap, binding.scope, binding.key);
  if (binds && !old && keymap->bindings.count == MOST_BINDINGS)
    return FAIL(error, "a keymap can have at most %s bindings", with_commas(MOST_BINDINGS).text);
  if (binds && !parse_target(trim(line), &binding, error)) return false;
  if (old) {
    free(old->command);
    VEC_REMOVE(keymap->bindings, (size_t)(old - keymap->bindings.items));
  }
  if (binds) VEC_PUSH(keymap->bindings, binding);
  return true;
}

void keymap_apply(Keymap *keymap, const char *origin, const char *contents) {
  AUTO_FREE char *copy = xstrdup(contents);
  char *cursor = copy;
  size_t number = 1;
  Error error;
  size_t problems = 0;
  for (char *line; (line = next_line(&cursor)); number++)
    if (!apply_line(keymap, line, &error) && problems++ < MOST_PROBLEMS)
      VEC_PUSH(keymap->problems, xformat("%s:%zu: %s.", origin, number, error.message));
  if (problems > MOST_PROBLEMS)
    VEC_PUSH(keymap->problems,
             xformat("%s: %s more line%s skipped.", origin, with_commas(problems - MOST_PROBLEMS).text,
                     problems - MOST_PROBLEMS == 1 ? " was" : "s were"));
}

bool keymap_init(Keymap *keymap, const char *choice, Error *error) {
  *keymap = (Keymap){.bindings = {0}};
  keymap_apply(keymap, "default", default_keymap);
  if (!choice || strcmp(choice, "default") == 0) return true;
  AUTO_FREE Text contents = {0};
  if (!file_read_short_text(choice, LARGEST_KEYMAP_MB, &contents, error)) return false;
  keymap_apply(keymap, choice, contents.data);
  return true;
}

void keymap_deinit(Keymap *keymap) {
  VEC_EACH (binding, keymap->bindings) free(binding->command);
  VEC_FREE(keymap->bindings);
  strings_free(&keymap->problems);
}

const Binding *keymap_lookup(const Keymap *keymap, PaneId pane, Key key) {
  const Binding *own = find(keymap, pane, key);
  return own ? own : find(keymap, SCOPE_GLOBAL, key);
}

Key keymap_key_for(const Keymap *keymap, PaneId pane, Action action) {
  VEC_EACH (binding, keymap->bindings)
    if (binding->action == action && keymap_lookup(keymap, pane, binding->key) == binding)
      return binding->key;
  return (Key){0};
}
