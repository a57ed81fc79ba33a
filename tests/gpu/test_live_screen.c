// The screen on a real GPU, inside tmux.
#include "tests/gpu/gpu.h"
#include "tests/support/job.h"
#include "tests/support/terminal.h"

// Another test's programs have another scratch folder in their environment.
#define COUNT_OWN_PROGRAMS                                                        \
  "grep -lsa '^build/programs/' /proc/[0-9]*/cmdline | sed s/cmdline/environ/ | " \
  "xargs -r grep -lsaF \"$XDG_STATE_HOME\" | wc -l"

// The shell stays on after gputui, to show what it has left behind.
static void start_in_tmux(int width, int height, const char *options, const char *program) {
  const char *script = format("before=$(stty -g); %s %s " CUDA_PROGRAM("%s") "; echo status $?; [ $(stty -g) = $before ] && echo clean; "
                              "echo left $(" COUNT_OWN_PROGRAMS "); read line", gputui(), options, program);
  terminal_start(width, height, "",
                 (const char *const[]){"tmux", "-u", "-f", "/dev/null", "-S", scratch_path("tmux"), "new",
                                       "sh", "-c", script, ";", "set", "status", "off", NULL});
}

// A test that fails must not leave its program on the GPU.
static int end_tmux(void **state) {
  RUN("tmux", "-S", scratch_path("tmux"), "kill-server");
  return 0;
}

static void quit_and_check(void) {
  type("q");
  AWAIT(strstr(screen_text(), QUIT_QUESTION) || strstr(screen_text(), "clean"));
  if (strstr(screen_text(), QUIT_QUESTION)) type("y");
  see("status 0");
  see("clean");
  see("left 0");
  type("\r");
  assert_int_equal(terminal_finish(), 0);
}

#define NEED_GPU_AND_TMUX()                            \
  do {                                                 \
    NEED_GPU();                                        \
    if (!has_program("tmux")) SKIP("this needs tmux"); \
  } while (0)

TEST(a_whole_visit_to_tiled_matmul) {
  NEED_GPU_AND_TMUX();
  start_in_tmux(160, 48, "-b tiled_matmul.cu:21", "tiled_matmul");
  see_together("STOPPED breakpoint 1", "tiled_matmul.cu:21");
  static const char *const panes[] = {
      "Blocks 4x4", "Threads 16x16", "Warps 128 on",           "c[row * side + col]",
      "IMAD",       "R0 ",           "a_tile  float [16][16]", "total"};
  for (size_t i = 0; i < COUNT_OF(panes); i++) see(panes[i]);
  type(":cuda block 1,2 thread 0,0\r]");
  see("block 1,2 thread 0,2");
  type("n");
  see("STOPPED step");
  see("block 1,2 thread 0,2");
  see_together("SM", "● ●");
  type("Mb by 64\r");
  see("b  const float  @global");
  see_together(" 2 ", " 0  0  2  0  0 ");
  type(":list tiled_matmul.cu:21\r");
  see_together("●", " 21 ");
  type("b");
  see("Deleted breakpoint 1.");
  type("c");
  see("EXITED exit status 0");
  see("12726");
  quit_and_check();
}

TEST(each_program_stops_at_its_first_kernel_and_runs_on) {
  NEED_GPU_AND_TMUX();
  static const struct {
    const char *program, *output;
  } cases[] = {{"partial_warp", "11 21 31 41"},
               {"lone_threads", "148.5"},
               {"dynamic_shared", "189"},
               {"full_gpu", "cudaSuccess"}};
  for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
    start_in_tmux(80, 24, "", format("%s%s", cases[i / 2].program, i % 2 ? ".opt" : ""));
    see("STOPPED first kernel");
    see("7 Variables");
    type("6");
    see("R0 ");
    type("c");
    see("EXITED exit status 0");
    see_together("│", format("│%s ", cases[i / 2].output));
    quit_and_check();
  }
}

TEST(the_program_reads_the_output_pane_and_changes_are_marked) {
  NEED_GPU_AND_TMUX();
  start_in_tmux(160, 48, "", "detours");
  see("seed?");
  type("0\r7\r" CANCEL "4");
  see("STOPPED first kernel");
  type("n");
  see_together("value", "all 7");
  type(":set var value = 31337\r7");
  see_together("value", "except lane 0");
  assert_true(is_underlined_anywhere("31337"));
  type(":set var $R2 += 0x1000\r");
  see_together("R2 ", "except lane 0");
  type(":set var $R2 -= 0x1000\rc");
  see("thread 0 has 62674");
  quit_and_check();
}

TEST(a_hang_can_be_looked_at_and_left) {
  NEED_GPU_AND_TMUX();
  start_in_tmux(160, 48, "", "stuck_barrier 15");
  see("STOPPED first kernel");
  type("c");
  see("stale");
  type("?");
  see("Help");
  type("?\003");
  see("STOPPED interrupt");
  see("barrier 3");
  type("]n");
  see("RUNNING");
  quit_and_check();
}

TEST(a_fault_is_told_on_the_first_screen_and_no_key_ends_the_program_unasked) {
  NEED_GPU_AND_TMUX();
  start_in_tmux(80, 24, "", "bugs.opt atomic");
  see("STOPPED first kernel");
  type("c");
  see_together("FAULT", "bugs.cu:69");
  see("block 3 thread 50");
  see("d into atomicAdd");
  see("✖ culprit 1");
  type("]O");
  see("This is the only culprit.");
  type("r");
  see("detach");
  type(CANCEL);
  see_no("detach");
  see("FAULT");
  quit_and_check();
}

TEST(an_interrupt_names_the_culprit_unasked_and_watching_makes_sure) {
  NEED_GPU_AND_TMUX();
  start_in_tmux(80, 24, "", "stuck_barrier 15");
  see("STOPPED first kernel");
  type("c");
  see("stale");
  type("\003");
  see("e watch it");
  type("e");
  see_together("STOPPED interrupt, hang", "stuck_barrier.cu:9");
  see("✖ culprit 1");
  quit_and_check();
}

#define IN_TMUX(name) cmocka_unit_test_teardown(name, end_tmux)
RUN_TESTS(IN_TMUX(a_fault_is_told_on_the_first_screen_and_no_key_ends_the_program_unasked),
          IN_TMUX(an_interrupt_names_the_culprit_unasked_and_watching_makes_sure),
          IN_TMUX(a_whole_visit_to_tiled_matmul), IN_TMUX(each_program_stops_at_its_first_kernel_and_runs_on),
          IN_TMUX(the_program_reads_the_output_pane_and_changes_are_marked),
          IN_TMUX(a_hang_can_be_looked_at_and_left))
