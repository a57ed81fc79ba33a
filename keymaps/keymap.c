#include "keymaps/keymap.h"

#include <strings.h>
#include <unistd.h>

#include "backend/base/encoding.h"
#include "backend/base/file.h"
#include "backend/base/spelling.h"

enum { LARGEST_KEYMAP_MB = 1, MOST_BINDINGS = 4096, MOST_PROBLEMS = 100 };

#define COMPILE_IN(name)                                                                              \
  __asm__(".pushsection .rodata\n.globl " #name "_keymap\n" #name "_keymap: .incbin \"keymaps/" #name \
          ".keymap\"\n.byte 0\n.popsection");                                                         \
  extern const char name##_keymap[]

COMPILE_IN(default);
COMPILE_IN(vim);
COMPILE_IN(emacs);
COMPILE_IN(vs);

#define SHIPPED_NAMES "default, vim, emacs and vs"

// NULL if there is none of that name.
static const char *shipped(const char *name) {
  static const struct {
    const char *name, *contents;
  } keymaps[] = {{"default", default_keymap},
                 {"vim", vim_keymap},
                 {"emacs", emacs_keymap},
                 {"vs", vs_keymap},
                 {"visual-studio", vs_keymap}};
  for (size_t i = 0; i < COUNT_OF(keymaps); i++)
    if (strcasecmp(name, keymaps[i].name) == 0) return keymaps[i].contents;
  return NULL;
}

static Binding *find(const Keymap *keymap, PaneId scope, Key key) {
  VEC_EACH (binding, keymap->bindings)
    if (binding->scope == scope && key_equal(binding->key, key)) return binding;
  return NULL;
}

// Guessing is slow, so only the first few mistakes get a guess.
static bool fail_action(const Keymap *keymap, const char *name, Error *error) {
  enum { MOST_GUESSES = 5 };
  Guess guess = {.typed = name};
  for (Action action = ACTION_NONE + 1; keymap->problems.count < MOST_GUESSES && action < ACTION_COUNT;
       action++)
    guess_offer(&guess, action_info(action)->name);
  return *guess.best.text ? FAIL(error, "there is no action \"%s\"; did you mean %s?", name, guess.best.text)
                          : FAIL(error, "there is no action \"%s\"", name);
}

static bool parse_target(const Keymap *keymap, char *text, Binding *binding, Error *error) {
  if (*text == ':' && *skip_spaces(text + 1))
    binding->command = xstrdup(skip_spaces(text + 1));
  else if (!*text || *text == ':')
    return FAIL(error, "an action or :COMMAND is missing");
  else if (!(binding->action = action_named(text)))
    return fail_action(keymap, text, error);
  return true;
}

// A key either does something or waits for a second one.
static bool is_displaced(const Binding *old, PaneId scope, Key key, bool binds) {
  return old->scope == scope &&
         (key_equal(old->key, key) || (old->key.prefix && key_equal(key_prefix(old->key), key)) ||
          (binds && key.prefix && key_equal(old->key, key_prefix(key))));
}

static bool change_binding(Keymap *keymap, bool binds, char *line, Error *error) {
  const char *scope = next_word(&line), *key = next_word(&line);
  Binding binding = {.layer = keymap->layer_count};
  if (!key) return FAIL(error, "the form is \"%s\"", binds ? "bind SCOPE KEY ACTION" : "unbind SCOPE KEY");
  while (binding.scope <= SCOPE_GLOBAL && strcasecmp(scope, scope_name(binding.scope)) != 0) binding.scope++;
  if (binding.scope > SCOPE_GLOBAL) return FAIL(error, "\"%s\" is neither global nor a pane", scope);
  if (!key_parse(key, &binding.key)) return FAIL(error, "there is no key \"%s\"", key);
  if (binds && keymap->bindings.count == MOST_BINDINGS && !find(keymap, binding.scope, binding.key))
    return FAIL(error, "a keymap can have at most %s bindings", with_commas(MOST_BINDINGS).text);
  if (binds && !parse_target(keymap, trim(line), &binding, error)) return false;
  for (size_t at = keymap->bindings.count; at--;) {
    if (!is_displaced(&keymap->bindings.items[at], binding.scope, binding.key, binds)) continue;
    free(keymap->bindings.items[at].command);
    VEC_REMOVE(keymap->bindings, at);
  }
  if (binds) VEC_PUSH(keymap->bindings, binding);
  return true;
}

static bool apply_line(Keymap *keymap, char *line, Error *error) {
  // All the lines that it runs together would pass for one comment.
  if (strchr(trim(line), '\r'))
    return FAIL(error, "the file mixes CR and LF line ends; save it with one kind");
  const char *verb = next_word(&line);
  uint64_t version;
  if (!verb || *verb == '#') return true;
  if (strcasecmp(verb, "version") == 0)
    return (parse_number(trim(line), &version) && version && version <= KEYMAP_VERSION) ||
           FAIL(error, "this gputui reads keymaps of version %d, not \"%s\"", KEYMAP_VERSION, trim(line));
  if (strcasecmp(verb, "base") == 0)
    return shipped(trim(line)) || FAIL(error, "the bases are " SHIPPED_NAMES ", not \"%s\"", trim(line));
  if (strcasecmp(verb, "set") == 0) return settings_apply(&keymap->settings, line, error);
  if (strcasecmp(verb, "bind") == 0) return change_binding(keymap, true, line, error);
  if (strcasecmp(verb, "unbind") == 0) return change_binding(keymap, false, line, error);
  return FAIL(error, "a line starts with bind, unbind, set, base or version, not \"%s\"", verb);
}

void keymap_apply(Keymap *keymap, const char *origin, const char *contents) {
  AUTO_FREE char *copy = xstrdup(contents);
  char *cursor = copy;
  size_t number = 1;
  Error error;
  size_t problems = 0;
  keymap->layer_count++;
  for (char *line; (line = next_line(&cursor)); number++)
    if (!apply_line(keymap, line, &error) && problems++ < MOST_PROBLEMS)
      VEC_PUSH(keymap->problems, xformat("%s:%zu: %s%s", origin, number, error.message,
                                         error.message[strlen(error.message) - 1] == '?' ? "" : "."));
  if (problems > MOST_PROBLEMS)
    VEC_PUSH(keymap->problems,
             xformat("%s: %s more line%s skipped.", origin, with_commas(problems - MOST_PROBLEMS).text,
                     problems - MOST_PROBLEMS == 1 ? " was" : "s were"));
}

// The shipped keymap that a file's last good `base` line names, or NULL.
static const char *base_of(const Text *contents) {
  AUTO_FREE char *copy = xstrdup(text_string(contents));
  const char *base = NULL;
  for (char *cursor = copy, *line; (line = next_line(&cursor));) {
    const char *verb = next_word(&line);
    if (verb && strcasecmp(verb, "base") == 0 && shipped(trim(line))) base = shipped(trim(line));
  }
  return base;
}

// NULL if the user has none.
static char *own_keymap_path(void) {
  AUTO_FREE char *root = path_xdg("XDG_CONFIG_HOME", ".config");
  char *path = root ? xformat("%s/gputui/keymap", root) : NULL;
  if (path && access(path, F_OK) == 0) return path;
  free(path);
  return NULL;
}

// A file that cannot be read must not keep anybody from debugging, nor must a pipe in its place.
static void read_own_keymap(Keymap *keymap, const char *path, Text *contents) {
  Error error;
  AUTO_CLOSE const int file = file_open_regular(path, &error);
  if (file >= 0 && file_read_as_saved(path, LARGEST_KEYMAP_MB, contents, &error)) return;
  text_truncate(contents, 0);
  VEC_PUSH(keymap->problems, xstrdup(error.message));
}

bool keymap_init(Keymap *keymap, const char *choice, Error *error) {
  *keymap = (Keymap){.bindings = {0}};
  keymap_apply(keymap, "default", default_keymap);
  AUTO_FREE Text chosen = {0}, own = {0};
  const char *base = choice ? shipped(choice) : NULL;
  const bool is_file = choice && !base;
  if (is_file && !strchr(choice, '/') && access(choice, F_OK) != 0)
    return FAIL(error, "There is no keymap or file \"%s\"; the keymaps are " SHIPPED_NAMES ".", choice);
  if (is_file && !file_read_as_saved(choice, LARGEST_KEYMAP_MB, &chosen, error)) return false;
  AUTO_FREE char *own_path = own_keymap_path();
  if (own_path) read_own_keymap(keymap, own_path, &own);
  if (!base) base = base_of(&chosen);
  if (!base) base = base_of(&own);
  if (base && base != default_keymap) keymap_apply(keymap, "base", base);
  if (own.length && !same_text(own.data, chosen.data)) keymap_apply(keymap, own_path, own.data);
  if (is_file) keymap_apply(keymap, choice, text_string(&chosen));
  return true;
}

void keymap_deinit(Keymap *keymap) {
  VEC_EACH (binding, keymap->bindings) free(binding->command);
  VEC_FREE(keymap->bindings);
  strings_free(&keymap->problems);
}

static bool starts_pair(const Keymap *keymap, PaneId scope, Key key) {
  VEC_EACH (binding, keymap->bindings)
    if (binding->scope == scope && binding->key.prefix && key_equal(key_prefix(binding->key), key))
      return true;
  return false;
}

const Binding *keymap_lookup(const Keymap *keymap, PaneId pane, Key key) {
  const Binding *own = find(keymap, pane, key);
  if (own) return own;
  const bool is_hidden =
      key.prefix ? find(keymap, pane, key_prefix(key)) != NULL : starts_pair(keymap, pane, key);
  return is_hidden ? NULL : find(keymap, SCOPE_GLOBAL, key);
}

bool keymap_is_prefix(const Keymap *keymap, PaneId pane, Key key) {
  return starts_pair(keymap, pane, key) ||
         (!find(keymap, pane, key) && starts_pair(keymap, SCOPE_GLOBAL, key));
}

const Binding *keymap_binding_for(const Keymap *keymap, PaneId pane, Action action) {
  const Binding *best = NULL;
  VEC_EACH (binding, keymap->bindings)
    if (binding->action == action && (!best || binding->layer > best->layer) &&
        keymap_lookup(keymap, pane, binding->key) == binding)
      best = binding;
  return best;
}

Key keymap_key_for(const Keymap *keymap, PaneId pane, Action action) {
  const Binding *binding = keymap_binding_for(keymap, pane, action);
  return binding ? binding->key : (Key){0};
}

// A pane in which the action has a key, if there is one; for choice, the source.
static PaneId home_of(const Keymap *keymap, Action action) {
  if (keymap_binding_for(keymap, PANE_SOURCE, action)) return PANE_SOURCE;
  for (PaneId pane = 0; pane < PANE_COUNT; pane++)
    if (keymap_binding_for(keymap, pane, action)) return pane;
  return PANE_SOURCE;
}

Label keymap_phrase_for(const Keymap *keymap, PaneId pane, Action action) {
  const Key own = keymap_key_for(keymap, pane, action);
  if (own.code) return key_name(own);

  // A pane that covers the others is closed by the key that has opened it.
  const PaneId home = home_of(keymap, action);
  const bool closes = home == PANE_SOURCE && pane_place(pane) == PLACE_OVER_ALL;
  const Key way = keymap_key_for(keymap, pane, action_showing(closes ? pane : home));
  const Key there = keymap_key_for(keymap, home, action);
  if (way.code && there.code) return label_format("%s then %s", key_name(way).text, key_name(there).text);

  const ActionInfo *info = action_info(action);
  const Key list = keymap_key_for(keymap, pane, ACTION_LIST_ACTIONS);
  if (list.code) return label_format("%s then %s", key_name(list).text, info->name);
  return label_format("%s", info->name);
}

static void list_keys_in(const Keymap *keymap, PaneId scope, Action action, Text *keys) {
  const size_t start = keys->length;
  for (uint32_t layer = keymap->layer_count; layer; layer--) {
    VEC_EACH (binding, keymap->bindings) {
      if (binding->action != action || binding->layer != layer || binding->scope != scope) continue;
      if (keys->length) text_add(keys, keys->length == start ? ", " : " ");
      text_add(keys, key_name(binding->key).text);
    }
  }
  if (scope != SCOPE_GLOBAL && keys->length > start) text_printf(keys, " (%s)", scope_name(scope));
}

void keymap_list_keys(const Keymap *keymap, Action action, Text *keys) {
  list_keys_in(keymap, SCOPE_GLOBAL, action, keys);
  // The keys that only close the help are not worth listing.
  for (PaneId pane = 0; pane < PANE_COUNT; pane++)
    if (pane != PANE_HELP) list_keys_in(keymap, pane, action, keys);
}
