// A pane with nothing to show says why, and what to do.
#include "tests/support/job.h"
#include "tests/support/standin.h"

// The keys of the panes that show the GPU's threads, or one of them.
#define THREAD_PANES "123v456789m"

// Each fills the screen in turn, so that what is seen is its own.
static void see_in(const char *keys, const char *why, const char *advice) {
  for (type("z"); *keys; keys++) {
    type("?");
    see("Help");
    type(format("%c", *keys));
    see_no("Help");
    see(why);
    see(advice);
  }
  type("z");
}

TEST(while_it_runs_and_once_it_has_stopped_or_ended) {
  START(100, 30, "cat");
  see("RUNNING");
  see_in(THREAD_PANES, "The program is running.", "Ctrl-c stops it.");
  see_in("0", "printed nothing yet", "when the kernel ends");
  see_in("a", "Nothing has been looked for yet", "W finds the threads");
  see_in("E", "Nothing has been asked yet", "e says why");
  type("\003");
  see("STOPPED");
  see_in("123v69m", "No thread is on the GPU.", ":break -launch and c stop at the next kernel.");
  see_in("7", "host variables need -g.", "u goes to the caller.");
  type("K");
  see("Kill the program?");
  type("y");
  see("EXITED");
  see_in(THREAD_PANES, "The program has ended.", "r runs it again.");
  terminal_quit();
}

TEST(before_it_has_started) {
  const char *program = scratch_file("program", "not a program\n");
  RUN("chmod", "+x", program);
  START(100, 30, program);
  see("NOT STARTED");
  see_in(THREAD_PANES, "The program has not started.", "r runs it.");
  terminal_quit();
}

TEST(once_it_is_detached_from) {
  serve("partial_warp", "gated", "");
  const pid_t job = start_standin_job("");
  START(100, 30, "-p", format("%d", job));
  see("STOPPED attached");
  see_in("0", "keeps its own output", "Look where it was started.");
  type("D");
  see("DETACHED");
  see_in("123v56789m", "Detached: it runs by itself.", ":attach goes back to it.");
  terminal_quit();
  assert_standin_job_finishes(job);
}

TEST(at_a_stop_in_host_code) {
  serve("partial_warp", "", "");
  START(100, 30, "-b", "main", PROGRAM, LIBRARY);
  see_together("STOPPED breakpoint 1", "host thread");
  see_in("123v69m", "No thread is on the GPU.", "c runs on to a breakpoint.");
  see_in("7", "Variables host", "arguments");
  see_in("5", "Host code is not disassembled.", "8 shows the host's stack.");
  terminal_quit();
}

TEST(in_a_dump_with_no_memory) {
  START(100, 30, "-ex", "memory out", CORE("fault_address.lite"));
  see("This memory is not in this dump.");
  see_in("m", "This memory is not in this dump.", "CUDA_COREDUMP_GENERATION_FLAGS");
  see_in("9", "This kernel uses no shared memory.", "M shows other memory.");
  see_in("0", "A dump holds no output.", "Look in the log");
  type("WthreadIdx.x > 999\r");
  see("0 true");
  see_in("a", "No thread was found.", "W tries another condition.");
  type("1" LEFT);
  see("block 0 thread");
  see_in("6789m", "is not resident", "] goes to a warp that is on the GPU.");
  terminal_quit();
}

TEST(with_no_debug_information_nvdisasm_or_source) {
  const char *copy = scratch_path("moved.core");
  RUN("cp", CORE("typed_values.opt"), copy);
  terminal_start(120, 30, "GPUTUI_NVDISASM=/nowhere", (const char *const[]){gputui(), copy, NULL});
  see("DUMP");
  see_in("4", "Cannot find /src/programs/typed_values.cu", "--source-map");
  see_in("5", "SASS needs nvdisasm", "cuda-nvdisasm");
  see_in("7", "locals need -G", "param0");
  see_in("m", "No address has been given yet.", "Press M");
  see_in("L", "Commands and their results", ":help lists them.");
  terminal_quit();
}

RUN_TESTS(T(while_it_runs_and_once_it_has_stopped_or_ended), T(before_it_has_started),
          T(once_it_is_detached_from), T(at_a_stop_in_host_code), T(in_a_dump_with_no_memory),
          T(with_no_debug_information_nvdisasm_or_source))
