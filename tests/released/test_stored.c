// What users have stored with a release opens, whole. The files are never written again: a new format gets
// files of its own beside them.
#include "keymaps/keymap.h"
#include "tests/support/job.h"
#include "tests/support/terminal.h"

#define STORED "tests/released/stored/"
// The saved setup is this program's, and its name holds a hash of that path.
#define PROGRAM "/usr/bin/true"
#define SETUP_NAME "true-5fe0967fec5772c3.json"

static const char *install(const char *name, const char *folder) {
  const char *path = format("%s/gputui/%s/%s", getenv("XDG_STATE_HOME"), folder, name);
  assert_int_equal(RUN("install", "-D", "-m600", format(STORED "%s", name), path).status, 0);
  return path;
}

static PaneId scope_named(const char *name) {
  for (PaneId scope = 0; scope <= SCOPE_GLOBAL; scope++)
    if (same_text(scope_name(scope), name)) return scope;
  FAIL_TEST("the scope %s is gone", name);
}

// `words` is what follows "bind".
static void assert_bound(const Keymap *keymap, char *words) {
  const PaneId scope = scope_named(next_word(&words));
  const char *key_text = next_word(&words), *target = trim(words);
  Key key;
  if (!key_parse(key_text, &key)) FAIL_TEST("the key %s is gone", key_text);
  const Binding *binding = keymap_lookup(keymap, scope, key);
  if (!binding) FAIL_TEST("%s is not bound to %s", key_text, target);
  if (*target == ':')
    assert_string_equal(binding->command, target + 1);
  else
    assert_string_equal(action_info(binding->action)->name, target);
}

TEST(a_keymap_with_every_action_and_setting_loads) {
  Keymap keymap;
  Error error;
  assert_true(keymap_init(&keymap, STORED "keymap", &error));
  VEC_EACH (problem, keymap.problems) FAIL_TEST("%s", *problem);
  char *cursor = (char *)file_text(STORED "keymap");
  int bindings = 0;
  for (char *line; (line = next_line(&cursor));) {
    if (!starts_with(line, "bind ")) continue;
    assert_bound(&keymap, line + strlen("bind "));
    bindings++;
  }
  assert_int_equal(bindings, 119);
  assert_null(keymap_lookup(&keymap, SCOPE_GLOBAL, (Key){.code = 'K'}));
  assert_non_null(keymap_lookup(&keymap, SCOPE_GLOBAL, (Key){.code = NAMED_F1 + 4}));

  const Settings *settings = &keymap.settings;
  assert_int_equal(settings->theme, THEME_LIGHT);
  assert_int_equal(settings->colours, COLOURS_256);
  assert_int_equal(settings->glyphs, GLYPHS_LINES);
  assert_true(settings->ignores_mouse);
  assert_int_equal(settings->tab_width, 8);
  assert_int_equal(settings->layout, LAYOUT_COMPACT);
  assert_int_equal(settings->split, 65);
  assert_memory_equal(settings->heights, ((const int[]){2, 5, 3}), 3 * sizeof(int));
  keymap_deinit(&keymap);
}

TEST(the_shipped_keymaps_keep_their_names) {
  static const char *const names[] = {"default", "vim", "emacs", "vs", "visual-studio"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    Keymap keymap;
    Error error;
    assert_true(keymap_init(&keymap, names[i], &error));
    keymap_deinit(&keymap);
  }
}

// Each entry of `old` is in `new`, in its place and with each of its fields.
static void assert_entries_kept(const json_t *old, const json_t *new, const char *list) {
  const json_t *entries = json_object_get(old, list);
  assert_true(json_array_size(entries));
  for (size_t at = 0; at < json_array_size(entries); at++) {
    json_t *before = json_array_get(entries, at), *after = json_array_get(json_object_get(new, list), at);
    for (void *each = json_object_iter(before); each; each = json_object_iter_next(before, each))
      if (!json_equal(json_object_iter_value(each), json_object_get(after, json_object_iter_key(each))))
        FAIL_TEST("%s %zu has lost its %s", list, at, json_object_iter_key(each));
  }
}

TEST(saved_breakpoints_and_watches_come_back) {
  AUTO_FREE char *real = realpath(PROGRAM, NULL);
  if (!same_text(real, PROGRAM)) SKIP(PROGRAM ", whose setup this is, is missing or a link");
  const char *path = install(SETUP_NAME, "programs");
  START_WITH("GPUTUI_NO_RESTORE=", 160, 48, PROGRAM);
  see("EXITED");
  type("Lz:info breakpoints\r:info display\r");
  see_together("a b.cu:10 if n > 3", " on ");
  see_together("-launch red*", " off ");
  see("-host main.cpp:7");
  see("scale+0x40");
  see("2: tile[1]");

  // A change has the file written again, from what was restored.
  type(":break added\r");
  AWAIT(strstr(file_text(path), "added"));
  terminal_quit();
  json_t *old = json_load_file(STORED SETUP_NAME, 0, NULL), *new = json_load_file(path, 0, NULL);
  assert_entries_kept(old, new, "breakpoints");
  assert_entries_kept(old, new, "watches");
  json_decref(old);
  json_decref(new);
}

TEST(the_history_comes_back) {
  install("history", "prompt");
  START(120, 40, CORE("partial_warp"));
  see("partial_warp.cu");
  char *cursor = (char *)file_text(STORED "history");
  AUTO_FREE VEC(const char *) commands = {0};
  for (const char *line; (line = next_line(&cursor));)
    if (*line == ':') VEC_PUSH(commands, line);
  assert_int_equal(commands.count, 11);
  type(":");
  while (commands.count) {
    type(UP);
    see_prompt(format("%s|", commands.items[--commands.count]));
  }
  type(CANCEL "/" UP);
  see_prompt("/needle|");
  type(CANCEL);
  terminal_quit();
}

RUN_TESTS(T(a_keymap_with_every_action_and_setting_loads), T(the_shipped_keymaps_keep_their_names),
          T(saved_breakpoints_and_watches_come_back), T(the_history_comes_back))
