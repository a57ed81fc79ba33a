// `help`, `complete`, and what a typo gets.
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

#include "backend/commands/command_names.h"
#include "backend/commands/manual.h"
#include "backend/session/session.h"
#include "tests/support/test.h"

#define TYPED CORE("typed_values")

typedef struct {
  const char *line, *completions;  // the latter joined by |
} Case;

static const char *joined(size_t command) {
  const char *text = "";
  for (size_t at = 0; at < json_array_size(field(command, "completions")); at++)
    text = format("%s%s%s", text, at ? "|" : "", field_text(command, format("completions.%zu", at)));
  return text;
}

static void assert_completions(const char *target, const char *const *setup, const Case *cases) {
  AUTO_FREE VEC(const char *) lines = {0};
  for (; *setup; setup++) VEC_PUSH(lines, *setup);
  const size_t first = lines.count;
  for (const Case *each = cases; each->line; each++) VEC_PUSH(lines, format("complete %s", each->line));
  VEC_PUSH(lines, NULL);
  assert_int_equal(batch_with(target, lines.items).status, 0);
  for (size_t at = 0; cases[at].line; at++) assert_string_equal(joined(first + at), cases[at].completions);
}
#define CASES(...)              \
  (const Case[]) {              \
    __VA_ARGS__, { NULL, NULL } \
  }

TEST(commands_are_completed_word_by_word) {
  assert_completions(
      TYPED, SETUP("break shade", "display weight"),
      CASES({"inf", "info"}, {"DIS", "disable|disassemble|display"},
            {"i cuda l", "i cuda lanes|i cuda launch|i cuda launches"},
            {"set ",
             "set args|set confirm|set cuda|set environment|set gpu-conditions|set library-code|set "
             "listsize|set logging|set "
             "output-radix|set patching|set print|set python-stacks|set step|set substitute-path|set "
             "user-code|set "
             "variable"},
            {"set step ", "set step block|set step warp"}, {"gc", "gcore"},
            {"cuda block 1 t", "cuda block 1 thread"}, {"rank ", "rank apply|rank next|rank previous"},
            {"help fini", "help finish"}, {"rank apply all backt", "rank apply all backtrace"},
            {"delete ", "delete 1|delete display"}, {"ignore 1 ", ""}, {"undisplay ", "undisplay 1"},
            {"commands 1 silent; conti", "commands 1 silent; continue"}, {"continue ", ""},
            {"nonsense x", ""}, {"print/", ""}));
}

TEST(places_are_completed) {
  assert_completions(
      TYPED, SETUP("cuda thread 37"),
      CASES({"b ren", "b render"}, {"list sha", "list shade"}, {"b trac", "b trace"},
            {"b typed", "b typed_values.cu:"}, {"b programs/ty", "b programs/typed_values.cu:"},
            {"b 'typed", "b 'typed_values.cu':"}, {"b -l", "b -launch"}, {"b -launch ", "b -launch render"},
            {"b shade i", "b shade if"}, {"run-to shade b", "run-to shade block"}));
  assert_completions(CORE("tiled_matmul"), SETUP("frame"), CASES({"b mat", "b matmul<16>"}));
}

TEST(variables_and_members_are_completed) {
  assert_completions(
      TYPED, SETUP("cuda thread 37"),
      CASES({"p wei", "p weight"}, {"lanes/x 1+wei", "lanes/x 1+weight"}, {"p ray.k", "p ray.kind"},
            {"p (&ray)->k", "p (&ray)->kind"},
            {"p 2*ray.origin.", "p 2*ray.origin.x|p 2*ray.origin.y|p 2*ray.origin.z"},
            {"which block", "which blockDim|which blockIdx"}, {"p gridDim.y", "p gridDim.y"},
            {"p $la", "p $lane"}, {"info registers UP6", "info registers UP6"}, {"p weight.", ""},
            {"p (weight = 1).", ""}, {"b shade if wei", "b shade if weight"}, {"b render if wei", ""},
            {"colour ke", "colour kernel"}));
  assert_completions(CORE("typed_values.opt"), SETUP("frame"), CASES({"p param0", "p param0"}));
}

TEST(paths_are_completed_with_their_spaces) {
  assert_int_equal(mkdir(scratch_path("my dir"), 0700), 0);
  scratch_file("my dir/a b.txt", "");
  scratch_file("my dir/.hidden", "");
  scratch_file("my dir/two\nrows", "");
  const char *home = scratch_path("");
  setenv("GPUTUI_SOMETHING", "1", 1);
  assert_completions("true", SETUP("show args"),
                     CASES({format("gcore %smy", home), format("gcore %smy dir/", home)},
                           {format("gcore '%smy dir/", home), format("gcore '%smy dir/a b.txt'", home)},
                           {format("run 1 <%smy\\ dir/a", home), format("run 1 <%smy\\ dir/a\\ b.txt", home)},
                           {"unset env GPUTUI_SOME", "unset env GPUTUI_SOMETHING"}));
}

TEST(a_program_that_has_not_run_gives_its_names) {
  const char *program = scratch_path("program");
  assert_int_equal(
      RUN("sh", "-c", format("zstd -dc tests/fixtures/fatbins/debug.so.zst > %s", program)).status, 0);
  assert_int_equal(chmod(program, 0700), 0);
  assert_completions(program, SETUP("show args"),
                     CASES({"b partial_warp.", "b partial_warp.cu:"}, {"b -launch ", "b -launch bump"},
                           {"p threadIdx.", "p threadIdx.x|p threadIdx.y|p threadIdx.z"}));
}

TEST(a_long_list_is_cut_and_says_so) {
  assert_int_equal(mkdir(scratch_path("many"), 0700), 0);
  for (int i = 0; i < 1100; i++) scratch_file(format("many/file%d", i), "");
  const char *line = format("gcore %s/", scratch_path("many"));
  BATCH("true", format("complete %s", line));
  assert_field(0, "partial", "true");
  assert_field(0, "completions.0", line);
  assert_int_equal(json_array_size(field(0, "completions")), 1001);
}

static Reply next_reply(Session *session) {
  for (Reply reply;; poll(&(struct pollfd){session_wake_descriptor(session), POLLIN, 0}, 1, 100)) {
    session_clear_wake(session);
    for (; session_take_reply(session, &reply); reply_deinit(&reply))
      if (reply.kind == REPLY_COMMAND) return reply;
  }
}

TEST(completion_answers_while_the_program_runs) {
  sigset_t children, before;
  sigemptyset(&children);
  sigaddset(&children, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &children, &before);
  char *const arguments[] = {"sleep", "60", NULL};
  Session *session =
      session_create(&(SessionConfig){.launch = {.arguments = arguments, .descriptors = {0, 1, 2}}});
  session_command(session, "run", FROM_USER);
  session_command(session, "complete print threadI", FROM_USER);
  Reply reply = next_reply(session);
  const Parting parting = session_destroy(session, ENDING_QUIT, 30000);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  free(parting.words);
  assert_true(reply.is_completion && !reply.changes_panes);
  assert_string_equal(reply.text, "print threadIdx\n");
  reply_deinit(&reply);
}

TEST(every_command_is_in_the_manual_with_an_example_of_itself) {
  size_t entries = 0;
  for (const ManualChapter *chapter = manual; chapter < manual + manual_chapter_count; chapter++) {
    for (const ManualEntry *entry = chapter->entries; entry < chapter->entries + chapter->count; entry++) {
      const Command *command = manual_command(entry);
      const char *rest;
      assert_non_null(command);
      assert_string_equal(command_spelling(command->name).text, entry->name);
      assert_ptr_equal(command_find(entry->example, &rest), command);
      assert_ptr_equal(command_find(command_abbreviation(command->name).text, &rest), command);
      entries++;
    }
  }
  BATCH("true", "help");
  for (const Command *command = commands; command < commands + command_count; command++)
    assert_contains(field_text(0, "commands"),
                    format("\"name\":\"%s\"", command_spelling(command->name).text));
  assert_int_equal(entries, command_count);
}

TEST(help_explains_one_command_and_lists_a_family) {
  const Ran ran = RUN(gputui(), "--batch", "-ex", "help b", "true");
  assert_true(starts_with(ran.out, "break [LOCATION] [if EXPR]\n  Stop at "));
  assert_contains(ran.out, "\n  Example: break matmul.cu:21 if ");
  BATCH("true", "help i cuda", "help SET");
  assert_field(0, "commands.0.name", "info cuda devices");
  assert_field(1, "commands.0.name", "set args");
}

TEST(a_typo_gets_a_suggestion) {
  BATCH("true", "contineu", "brek main", "i cuda wraps all", "help prnt", "set enviroment A=1", "info xyzzy");
  assert_field(0, "error", "There is no command \"contineu\"; did you mean \"continue\"?");
  assert_field(1, "error", "There is no command \"brek\"; did you mean \"break\"?");
  assert_field(2, "error", "There is no command \"i cuda wraps\"; did you mean \"info cuda warps\"?");
  assert_contains(field_text(3, "error"), "did you mean \"print\"?");
  assert_contains(field_text(4, "error"), "did you mean \"set environment\"?");
  assert_contains(field_text(5, "error"), "there is info program, ");
  assert_contains(RUN(gputui(), "--bacth", "true").err, "did you mean --batch?");
  assert_contains(RUN(gputui(), "--source=a=b", "true").err,
                  "no option --source; did you mean --source-map?");
  assert_contains(RUN(gputui(), "--xyzzy", "true").err, "--help lists them");
}

RUN_TESTS(T(commands_are_completed_word_by_word), T(places_are_completed),
          T(variables_and_members_are_completed), T(paths_are_completed_with_their_spaces),
          T(a_program_that_has_not_run_gives_its_names), T(a_long_list_is_cut_and_says_so),
          T(completion_answers_while_the_program_runs),
          T(every_command_is_in_the_manual_with_an_example_of_itself),
          T(help_explains_one_command_and_lists_a_family), T(a_typo_gets_a_suggestion))
