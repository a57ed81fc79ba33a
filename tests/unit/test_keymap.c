// Keymap files and the action table.
#include <sys/stat.h>
#include <unistd.h>

#include "keymaps/keymap.h"
#include "tests/support/test.h"

static const Binding *bound(const Keymap *keymap, PaneId pane, const char *name) {
  Key key;
  assert_true(key_parse(name, &key));
  return keymap_lookup(keymap, pane, key);
}

static Keymap load(const char *choice) {
  Keymap keymap;
  Error error;
  if (!keymap_init(&keymap, choice, &error)) FAIL_TEST("%s", error.message);
  return keymap;
}

static const char *shown_key(const Keymap *keymap, Action action) {
  return format("%s", key_name(keymap_key_for(keymap, PANE_SOURCE, action)).text);
}

static bool is_multiplexers(Key key) { return key.control && (key.code == 'a' || key.code == 'b'); }

TEST(each_shipped_keymap_is_clean_reaches_every_action_and_needs_no_prefix_of_tmux_or_screen) {
  static const char *const names[] = {"default", "vim", "emacs", "vs", "Visual-Studio"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    Keymap keymap = load(names[i]);
    assert_int_equal(keymap.problems.count, 0);
    for (Action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
      bool has_key = false;
      for (PaneId pane = 0; pane < PANE_COUNT; pane++)
        has_key |= keymap_key_for(&keymap, pane, action).code != 0;
      if (!has_key) FAIL_TEST("%s has no key in %s", action_info(action)->name, names[i]);
    }
    VEC_EACH (binding, keymap.bindings)
      assert_false(is_multiplexers(binding->key) || is_multiplexers(key_prefix(binding->key)));
    keymap_deinit(&keymap);
  }
}

TEST(two_keys_in_a_row_displace_the_first_alone_and_a_pane_has_the_last_word) {
  Keymap keymap = load(scratch_file("keys",
                                    "bind global c,, quit\nbind global c,Ctrl-, kill\nbind sass c step\n"
                                    "bind stack n,n finish\nbind global ,,, top\nunbind global ,\n"));
  assert_int_equal(keymap.problems.count, 0);
  assert_null(bound(&keymap, PANE_SOURCE, "c"));
  assert_int_equal(bound(&keymap, PANE_SOURCE, "c,,")->action, ACTION_QUIT);
  assert_string_equal(shown_key(&keymap, ACTION_KILL), "c,Ctrl-,");
  assert_true(keymap_is_prefix(&keymap, PANE_SOURCE, (Key){.code = 'c'}));
  assert_false(keymap_is_prefix(&keymap, PANE_SASS, (Key){.code = 'c'}));
  assert_null(bound(&keymap, PANE_SASS, "c,,"));
  assert_null(bound(&keymap, PANE_STACK, "n"));
  assert_null(bound(&keymap, PANE_SOURCE, ",,,"));
  keymap_deinit(&keymap);
}

TEST(the_users_file_chooses_a_base_and_the_command_line_goes_on_top) {
  RUN("mkdir", "-p", scratch_path("config/gputui"));
  const char *own = scratch_file("config/gputui/keymap", "bind global F10 until\nset theme light\nbase vs\n");
  Keymap keymap = load(NULL);
  assert_string_equal(shown_key(&keymap, ACTION_STEP), "F11");
  assert_string_equal(shown_key(&keymap, ACTION_UNTIL), "F10");
  assert_string_equal(shown_key(&keymap, ACTION_NEXT), "n");
  keymap_deinit(&keymap);
  keymap = load("vim");
  assert_string_equal(shown_key(&keymap, ACTION_STEP), "s");
  assert_string_equal(shown_key(&keymap, ACTION_UNTIL), "F10");
  keymap_deinit(&keymap);
  keymap = load(scratch_file("keys", "base emacs\nbind global F10 nexti\n"));
  assert_string_equal(shown_key(&keymap, ACTION_COPY), "Alt-w");
  assert_string_equal(shown_key(&keymap, ACTION_NEXTI), "F10");
  assert_int_equal(keymap.settings.theme, THEME_LIGHT);
  keymap_deinit(&keymap);

  assert_int_equal(unlink(own) || mkfifo(own, 0600), 0);
  keymap = load(NULL);
  assert_int_equal(unlink(own), 0);
  assert_contains(*keymap.problems.items, "is not a regular file");
  assert_string_equal(shown_key(&keymap, ACTION_QUIT), "q");
  keymap_deinit(&keymap);
  Error error;
  assert_false(keymap_init(&keymap, "vi", &error));
  assert_contains(error.message, "default, vim, emacs and vs");
  keymap_deinit(&keymap);
}

TEST(an_untidy_file_means_the_same_as_a_clean_one) {
  Keymap clean = load(
      scratch_file("clean",
                   "version 1\nbase vim\nset theme light\nset heights 1 2 3\nbind sass Ctrl-x,PageUp stepi\n"
                   "bind global X :print A\nunbind global q\n"));
  Keymap untidy = load(scratch_file(
      "untidy",
      "\xef\xbb\xbf VERSION\t1 \r\n\r\n\tBase  Vim \r\nSET Theme  LIGHT\t\r\n set HEIGHTS 1  2\t3 \r\n"
      "  # note\r\nBind  SASS\tCTRL-X,pageup  StepI \r\nbind Global X  : print A  \r\nUNBIND GLOBAL q \r"));
  assert_int_equal(clean.problems.count + untidy.problems.count, 0);
  assert_int_equal(untidy.settings.theme, THEME_LIGHT);
  assert_memory_equal(clean.settings.heights, untidy.settings.heights, sizeof clean.settings.heights);
  assert_int_equal(clean.bindings.count, untidy.bindings.count);
  for (size_t at = 0; at < clean.bindings.count; at++) {
    const Binding *a = &clean.bindings.items[at], *b = &untidy.bindings.items[at];
    assert_true(a->scope == b->scope && key_equal(a->key, b->key) && a->action == b->action &&
                same_text(a->command, b->command));
  }
  assert_int_equal(bound(&untidy, PANE_SOURCE, "x")->action, ACTION_ACCESS);
  keymap_deinit(&clean);
  keymap_deinit(&untidy);
}

TEST(each_bad_line_has_its_reason_and_changes_nothing) {
  static const char *const cases[][2] = {
      {"set theme blue", "theme is auto, dark or light, not \"blue\""},
      {"set volume 11", "a setting is theme, colours,"},
      {"set layout", "the form is \"set NAME VALUE\""},
      {"set split 95", "split takes a number from 10 to 90"},
      {"set heights 1 2", "3 or 4 numbers"},
      {"set heights 1 2 3 4 5", "3 or 4 numbers"},
      {"set heights 1 0 3", "from 1 to 100, not \"0\""},
      {"set tab-width -4", "from 1 to 16"},
      {"base nano", "the bases are default, vim, emacs and vs"},
      {"bind global a,b,c quit", "there is no key \"a,b,c\""},
      {"bind global q contineu", "there is no action \"contineu\"; did you mean continue?"},
      {"version 2", "reads keymaps of version 1"}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Keymap keymap = load(scratch_file("keys", format("\n%s\nset mouse off\n", cases[i][0])));
    const Settings *settings = &keymap.settings;
    assert_int_equal(keymap.problems.count, 1);
    assert_contains(*keymap.problems.items, "keys:2: ");
    assert_contains(*keymap.problems.items, cases[i][1]);
    assert_true(settings->ignores_mouse && !settings->theme && !settings->split && !*settings->heights);
    assert_string_equal(shown_key(&keymap, ACTION_QUIT), "q");
    keymap_deinit(&keymap);
  }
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
                               "help redraw suspend quit go until ask-run-to toggle-step detach next-odd "
                               "next-rank previous-rank ask-which cycle-colour ask-colour explain access "
                               "list-actions copy show-kernels show-which show-explain");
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

RUN_TESTS(T(each_shipped_keymap_is_clean_reaches_every_action_and_needs_no_prefix_of_tmux_or_screen),
          T(two_keys_in_a_row_displace_the_first_alone_and_a_pane_has_the_last_word),
          T(the_users_file_chooses_a_base_and_the_command_line_goes_on_top),
          T(an_untidy_file_means_the_same_as_a_clean_one),
          T(each_bad_line_has_its_reason_and_changes_nothing), T(released_action_names_stay),
          T(a_bad_line_is_named_and_the_rest_loads))
