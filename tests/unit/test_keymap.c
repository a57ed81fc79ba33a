// Keymap files and the action table.
#include "keymaps/keymap.h"
#include "tests/support/test.h"

static const Binding *bound(const Keymap *keymap, PaneId pane, const char *name) {
  Key key;
  assert_true(key_parse(name, &key));
  return keymap_lookup(keymap, pane, key);
}

TEST(the_default_keymap_is_clean_and_reaches_every_action) {
  Keymap keymap;
  Error error;
  assert_true(keymap_init(&keymap, NULL, &error));
  assert_int_equal(keymap.problems.count, 0);
  for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
    bool has_key = false;
    for (PaneId pane = 0; pane < PANE_COUNT; pane++)
      has_key |= keymap_key_for(&keymap, pane, action).code != 0;
    if (!has_key) FAIL_TEST("%s has no key", action_info(action)->name);
  }
  assert_null(bound(&keymap, PANE_SOURCE, "Ctrl-b"));
  assert_null(bound(&keymap, PANE_SOURCE, "Ctrl-a"));
  keymap_deinit(&keymap);
}

// Users' keymaps name these, so the list may only grow.
TEST(released_action_names_stay) {
  char *names = (char *)format("%s",
                               "continue next step stepi nexti finish run kill cancel interrupt "
                               "toggle-breakpoint next-warp previous-warp next-lane previous-lane next-block "
                               "previous-block next-group frame-up frame-down go-to-pc ask-focus ask-print "
                               "ask-watch ask-memory ask-input remove-watch prompt up down left right "
                               "page-up page-down top bottom select zoom-in zoom-out cycle-format cycle-type "
                               "search search-next search-previous next-pane previous-pane full-screen "
                               "show-blocks show-threads show-warps show-source show-sass show-registers "
                               "show-variables show-stack show-shared show-memory show-output show-log "
                               "help redraw suspend quit");
  for (const char *name; (name = next_word(&names));)
    if (!action_named(name)) FAIL_TEST("%s has gone", name);
}

TEST(a_bad_line_is_named_and_the_rest_loads) {
  Keymap keymap;
  Error error;
  const char *path = scratch_file(
      "keys",
      "\xef\xbb\xbfversion 1\r\n  BIND Global f5   Continue \r\nbind global F6 fly\nbind nowhere x quit\n"
      "bind sass Shift-F11 :print $pc\nunbind global c\nbind global Hyper-x quit\nversion 2");
  assert_true(keymap_init(&keymap, path, &error));
  assert_int_equal(bound(&keymap, PANE_SASS, "F5")->action, ACTION_CONTINUE);
  assert_string_equal(bound(&keymap, PANE_SASS, "Shift-F11")->command, "print $pc");
  assert_null(bound(&keymap, PANE_SOURCE, "Shift-F11"));
  assert_string_equal(key_name(keymap_key_for(&keymap, PANE_SOURCE, ACTION_CONTINUE)).text, "F5");
  assert_int_equal(keymap.problems.count, 4);
  assert_string_equal(keymap.problems.items[0], format("%s:3: there is no action \"fly\".", path));
  keymap_deinit(&keymap);
}

RUN_TESTS(T(the_default_keymap_is_clean_and_reaches_every_action), T(released_action_names_stay),
          T(a_bad_line_is_named_and_the_rest_loads))
