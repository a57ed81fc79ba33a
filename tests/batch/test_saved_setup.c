// Breakpoints and watches that come back.
#include <glob.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/commands/saved_setup.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

#define STOP "typed_values.cu:24"

// A debugger as the screen's worker drives it, with no program running.
typedef struct {
  Progress progress;
  ProgramPids pids;
  Debugger debugger;
  SavedSetup saved;
} Sitting;

static void start_afresh(const char *name) { setenv("XDG_STATE_HOME", scratch_path(name), 1); }

// Gives the command's text or error.
static const char *say(Sitting *sitting, const char *line) {
  Result result;
  command_run(&sitting->debugger, line, (CommandMode){.saved = &sitting->saved}, &result);
  saved_setup_update(&sitting->saved, &sitting->debugger);
  const char *text = format("%s", result.ok ? text_string(&result.text) : result.error.message);
  result_deinit(&result);
  return text;
}

static const char *sit_down(Sitting *sitting, const char *first_command) {
  static const Identity identity = {.program = "/home/my programs/app"};
  *sitting = (Sitting){.saved = {.identity = &identity, .is_on = true}};
  debugger_init(&sitting->debugger, &sitting->progress, &sitting->pids);
  if (first_command) say(sitting, first_command);
  AUTO_FREE char *words = saved_setup_restore(&sitting->saved, &sitting->debugger);
  saved_setup_update(&sitting->saved, &sitting->debugger);
  return format("%s", words ? words : "");
}

static void leave(Sitting *sitting) {
  saved_setup_deinit(&sitting->saved);
  debugger_deinit(&sitting->debugger);
}

static const char *only_notice(const Sitting *sitting) {
  assert_int_equal(sitting->debugger.presentation.notices.count, 1);
  return *sitting->debugger.presentation.notices.items;
}

// NULL if there is none.
static const char *saved_file(void) {
  glob_t found;
  if (glob(format("%s/gputui/programs/*", getenv("XDG_STATE_HOME")), 0, NULL, &found) != 0) return NULL;
  assert_int_equal(found.gl_pathc, 1);
  const char *path = format("%s", *found.gl_pathv);
  globfree(&found);
  return path;
}

static const char *what_comes_back(const char *first_command) {
  Sitting sitting;
  sit_down(&sitting, first_command);
  const char *text = say(&sitting, "info breakpoints");
  leave(&sitting);
  return text;
}

static void save(const char *line) {
  Sitting sitting;
  sit_down(&sitting, line);
  leave(&sitting);
}

static void overwrite(const char *path, const char *contents) {
  scratch_file(path + strlen(scratch_path("")), contents);
}

TEST(all_that_lasts_comes_back) {
  static const char *const lines[] = {"break 'my dir/a b.cu:10' if n > 3",
                                      "commands 1 silent; print n; continue",
                                      "break -launch red*",
                                      "disable 2",
                                      "break -host main.cpp:7",
                                      "ignore 3 99",
                                      "break scale+0x40",
                                      "display/x n",
                                      "display tile[1]"};
  start_afresh("all");
  Sitting sitting;
  assert_string_equal(sit_down(&sitting, NULL), "");
  assert_null(saved_file());
  for (size_t i = 0; i < COUNT_OF(lines); i++) say(&sitting, lines[i]);
  const char *before = say(&sitting, "info breakpoints");
  say(&sitting, "tbreak once");
  say(&sitting, "break *0x7000");
  leave(&sitting);
  struct stat status;
  assert_int_equal(stat(saved_file(), &status), 0);
  assert_int_equal(status.st_mode & 0777, 0600);
  assert_contains(file_text(saved_file()), "\"version\": 1,");

  assert_contains(sit_down(&sitting, NULL), "Restored 4 breakpoints and 2 watches");
  assert_string_equal(say(&sitting, "info breakpoints"), before);
  assert_string_equal(sitting.debugger.breakpoints.list.items->location.name, "my dir/a b.cu");
  assert_string_equal(say(&sitting, "info display"), "1: n\n2: tile[1]\n");
  assert_int_equal(sitting.debugger.displays.items->format, 'x');
  say(&sitting, "delete");
  say(&sitting, "undisplay");
  leave(&sitting);
  assert_null(saved_file());
}

TEST(the_command_line_takes_the_place_of_a_saved_breakpoint) {
  start_afresh("given");
  save("break other");
  save("break /src/a.cu:10 if n == 1");
  const char *both = what_comes_back("break a.cu:10 if n == 2");
  assert_true(starts_with(both, "1  a.cu:10 if n == 2"));
  assert_contains(both, "\n2  other");
  assert_lacks(both, "\n3");
  assert_string_equal(what_comes_back(NULL), both);
}

TEST(forgetting_lasts_for_the_rest_of_the_sitting) {
  start_afresh("forget");
  Sitting sitting;
  sit_down(&sitting, "break first");
  assert_contains(say(&sitting, "forget"), "Next time, app starts with no");
  say(&sitting, "break second");
  assert_contains(say(&sitting, "info breakpoints"), "first");
  leave(&sitting);
  assert_null(saved_file());
  BATCH(CORE("partial_warp"), "forget");
  assert_contains(field_text(0, "error"), "only for a program");
}

TEST(an_unusable_file_is_reported_and_left_alone) {
  static const char *const files[][2] = {{"{\"version\": 1, \"breakp", "is damaged at line 1"},
                                         {"", "is damaged"},
                                         {"[1]", "lacks its version"},
                                         {"{\"version\": 2, \"traps\": []}", "is from a newer gputui"}};
  start_afresh("damaged");
  save("break first");
  const char *path = saved_file();
  for (size_t i = 0; i < COUNT_OF(files); i++) {
    Sitting early, late;
    unlink(path);
    sit_down(&early, NULL);
    overwrite(path, files[i][0]);
    sit_down(&late, "break second");
    say(&late, "break third");
    say(&early, "break fourth");
    say(&early, "break fifth");
    assert_contains(only_notice(&late), files[i][1]);
    assert_contains(only_notice(&late), path);
    assert_contains(only_notice(&early), files[i][1]);
    assert_contains(say(&late, "forget"), "Remove it yourself");
    leave(&early);
    leave(&late);
    assert_string_equal(file_text(saved_file()), files[i][0]);
  }
}

TEST(an_entry_that_cannot_be_used_stays_in_the_file) {
  start_afresh("entry");
  save("break first");
  overwrite(saved_file(),
            "{\"version\": 1, \"breakpoints\": [{\"location\": 7}], \"later\": true,"
            "\"watches\": [{\"expression\": \"n\", \"format\": \"\"}]}");
  Sitting sitting;
  assert_contains(sit_down(&sitting, "break second"), "Restored 1 watch ");
  assert_contains(only_notice(&sitting), "Breakpoint 1 of ");
  leave(&sitting);
  assert_contains(file_text(saved_file()), "\"location\": 7");
  assert_contains(file_text(saved_file()), "\"later\": true");
  assert_contains(file_text(saved_file()), "second");
}

TEST(a_folder_that_cannot_be_trusted_or_made_is_reported) {
  start_afresh("open");
  save("break first");
  assert_int_equal(chmod(scratch_path("open/gputui/programs"), 0777), 0);
  Sitting sitting;
  assert_string_equal(sit_down(&sitting, NULL), "");
  assert_contains(only_notice(&sitting), "Other users can write to");
  leave(&sitting);
  scratch_file("plain", "");
  start_afresh("plain");
  sit_down(&sitting, "break first");
  assert_contains(only_notice(&sitting), "are not saved for next time. Cannot make");
  leave(&sitting);
}

TEST(debuggers_at_once_keep_each_others_changes) {
  enum { DEBUGGERS = 4, EACH = 5 };
  start_afresh("shared");
  save("break old");
  Sitting idle;
  sit_down(&idle, NULL);
  pid_t children[DEBUGGERS];
  for (int child = 0; child < DEBUGGERS; child++) {
    children[child] = fork();
    if (children[child]) continue;
    Sitting sitting;
    sit_down(&sitting, NULL);
    for (int i = 0; i < EACH; i++) say(&sitting, format("break f%d_%d", child, i));
    _exit((int)sitting.debugger.presentation.notices.count);
  }
  for (int child = 0, status; child < DEBUGGERS; child++) {
    assert_int_equal(waitpid(children[child], &status, 0), children[child]);
    assert_int_equal(status, 0);
  }
  say(&idle, "delete 1");
  say(&idle, "break late");
  leave(&idle);
  const char *all = what_comes_back(NULL);
  for (int i = 0; i < DEBUGGERS * EACH; i++) assert_contains(all, format(" f%d_%d ", i / EACH, i % EACH));
  assert_contains(all, " late ");
  assert_lacks(all, " old ");
}

static const char *script_of(char *const *arguments) {
  Identity identity = identity_of_command(arguments);
  const char *script = format("%s", identity.script ? identity.script : "(none)");
  identity_deinit(&identity);
  return script;
}
#define SCRIPT_OF(...) script_of((char *const[]){__VA_ARGS__, NULL})

TEST(an_interpreters_script_is_part_of_the_program) {
  char *python = (char *)scratch_file("python3.12", ""), *script = (char *)scratch_file("my train.py", "");
  chmod(python, 0700);
  assert_string_equal(SCRIPT_OF(python, "-u", "-X", "dev", script, "LICENSE"), script);
  assert_string_equal(SCRIPT_OF("env", "A=1", python, script), script);
  assert_string_equal(SCRIPT_OF(python, "-m", "pytest", "-x", script), script);
  assert_true(starts_with(SCRIPT_OF(python, "-m", "train", "LICENSE"), "-m train in /"));
  assert_string_equal(SCRIPT_OF(python, "-c", "import a"), "-c import a");
  assert_string_equal(SCRIPT_OF("true", script), "(none)");
  const pid_t job =
      JOB("sh", scratch_file("job.sh", "echo up; while [ ! -e \"$0.end\" ]; do sleep 0.01; done\n"));
  AWAIT(*job_output(job));
  Identity identity = identity_of_process(job);
  scratch_file("job.sh.end", "");
  job_finish(job);
  assert_string_equal(identity.script, scratch_path("job.sh"));
  identity_deinit(&identity);
}

#define START_KEEPING(...)                      \
  serve("typed_values", "", "");                \
  terminal_start(140, 40, "GPUTUI_NO_RESTORE=", \
                 (const char *const[]){gputui(), SOURCE_MAP, __VA_ARGS__, PROGRAM, LIBRARY, NULL})

static void stop_and_quit(void) {
  see("breakpoint 1");
  terminal_quit();
}

TEST(the_screen_restores_and_a_batch_does_not) {
  start_afresh("screen");
  START_KEEPING("-b", STOP, "-ex", "display weight");
  stop_and_quit();
  const char *saved = file_text(saved_file());
  START_KEEPING("--");
  see("Restored 1 breakpoint and 1 watch");
  stop_and_quit();
  START_KEEPING("-b", STOP, "-ex", "display weight", "-ex", "run");
  stop_and_quit();
  START_KEEPING("--no-restore", "-b", STOP " if 1");
  stop_and_quit();
  assert_lacks(terminal_bytes(), "Restored");

  unsetenv("GPUTUI_NO_RESTORE");
  serve("typed_values", "", "");
  BATCH(TARGET, "break shade", "run", "info breakpoints");
  assert_int_equal(json_array_size(field(2, "breakpoints")), 1);
  assert_string_equal(file_text(saved_file()), saved);
  assert_int_equal(BATCH(TARGET, "forget").status, 0);
  assert_null(saved_file());
}

TEST(an_attached_program_gets_its_breakpoints_and_stays_stopped) {
  start_afresh("attach");
  START_KEEPING("-b", STOP);
  stop_and_quit();
  serve("typed_values", "", "");
  const pid_t job = start_standin_job("late");
  terminal_start(140, 40, "GPUTUI_NO_RESTORE=",
                 (const char *const[]){gputui(), SOURCE_MAP, "-p", format("%d", job), NULL});
  see("STOPPED");
  allow("start");
  type("c");
  stop_and_quit();
  assert_standin_job_finishes(job);
}

TEST(a_dprintf_comes_back_as_one) {
  start_afresh("dprintf");
  save("dprintf " STOP ",\"%d\\n\",pixel if pixel > 3");
  Sitting sitting;
  sit_down(&sitting, NULL);
  const Breakpoint *breakpoint = breakpoints_find(&sitting.debugger.breakpoints, 1);
  assert_non_null(breakpoint->printout);
  assert_string_equal(breakpoint->printout_text, "\"%d\\n\",pixel");
  assert_string_equal(breakpoint->condition_text, "pixel > 3");
  leave(&sitting);
}

RUN_TESTS(T(a_dprintf_comes_back_as_one), T(an_attached_program_gets_its_breakpoints_and_stays_stopped),
          T(all_that_lasts_comes_back), T(the_command_line_takes_the_place_of_a_saved_breakpoint),
          T(forgetting_lasts_for_the_rest_of_the_sitting), T(an_unusable_file_is_reported_and_left_alone),
          T(an_entry_that_cannot_be_used_stays_in_the_file),
          T(a_folder_that_cannot_be_trusted_or_made_is_reported),
          T(debuggers_at_once_keep_each_others_changes), T(an_interpreters_script_is_part_of_the_program),
          T(the_screen_restores_and_a_batch_does_not))
