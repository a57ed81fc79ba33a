// What `catch` and `watch -l` must do, on the model GPU and on a real one alike.
#pragma once

#include <signal.h>

#include "tests/checks/stage.h"

#define SOFTMAX "new a 256|new b 256|run hide 8 32 a 3|run softmax 8 32 b a"
#define OVERRUN "new a 1000|new b 100|run fill 8 128 a 1000"

TEST(a_nan_is_caught_where_it_is_stored_and_told_where_it_was_born) {
  NEED_CHECKS();
  EACH_BUILD(is_optimised) {
    const Ran ran = BATCH(scene("--catch|nan|--fail-on-fault|", is_optimised, SOFTMAX), "run", "explain",
                          "info checks", "why", "continue");
    assert_stopped(0, "catch", 3, 0, "subtracts the largest");
    assert_field(0, "stopped_line", format("%d", line_of("stores the weight")));
    assert_field(1, "cause", "nan");
    assert_field(1, "certain", "true");
    assert_field(1, "count", "32");
    assert_field(1, "line", format("%d", line_of("subtracts the largest")));
    assert_field(1, "launch.line", format("%d", line_marked("tests/checks/launches.c", "launches")));
    assert_contains(field_text(1, "text"), "made a NaN: -inf - -inf.");
    assert_field(2, "checks.0.trapped", "0");
    assert_field(3, "steps.0.value", "nan");
    assert_ended_well(4);
    assert_int_equal(ran.status, 3);
    assert_string_equal(checksum_in(ran), plain_checksum(is_optimised, SOFTMAX));
  }
}

TEST(each_kind_of_birth_is_named) {
  NEED_CHECKS();
  static const struct {
    const char *script, *mark, *words;
    int block, thread;
    bool needs_optimising;
  } births[] = {{"set a 70 0|set b 70 0|run ratio 2 128 c a b", "divides", "made a NaN: 0 / 0", 0, 70, false},
                {"run scale 2 128 b c 2f", "loads", "loaded a NaN from `in[70]`", 0, 70, false},
                {"set a 9 -4|run root 1 32 c a", "takes the root", "the square root of -4", 0, 9, false},
                {"set b 70 1|set a 200 inf|set b 200 0|run block_sum 2 128 c a b", "weighs",
                 "thread 72 made a NaN", 1, 0, false},
                {"set a 131 -inf|run plain_sum 2 128 c a", "adds two parts", "inf + -inf", 1, 0, false},
                {"set a 131 1|run in_doubles 2 128 c a a", "in doubles", "inf - inf", 1, 72, false},
                {"set b 6 0|set b 7 inf|run four_at_once 1 32 c b", "four at once", "0 × inf", 0, 1, false},
                {"set b 7 1|run accumulate 2 128 c a b", "accumulates", "made a NaN", 1, 72, false},
                {"run widened 2 128 c a", "scales to nothing", "made a NaN", 1, 72, false},
                {"set a 1 0|run in_halves 2 128 c a", "in halves", "inf × 0.", 1, 72, true},
                {"set b 3 nan|run from_brain_halves 1 32 c b", "in brain halves", "loaded a NaN from `in[7]`",
                 0, 7, true}};
  EACH_BUILD(is_optimised) {
    const char *script = "new a 256|new b 256|new c 512", *commands[COUNT_OF(births) + 2] = {"run"};
    size_t count = 0;
    for (; count < COUNT_OF(births) && (is_optimised || !births[count].needs_optimising); count++) {
      script = format("%s|%s", script, births[count].script);
      commands[count + 1] = "continue";
    }
    batch_with(scene("--catch|nan|", is_optimised, script), commands);
    for (size_t at = 0; at < count; at++) {
      assert_stopped(at, "catch", births[at].block, births[at].thread, births[at].mark);
      assert_contains(field_text(at, "note"), births[at].words);
      assert_lacks(field_text(at, "note"), "probably");
    }
    assert_ended_well(count);
  }
}

TEST(a_loaded_nan_says_who_may_have_left_it) {
  NEED_CHECKS();
  BATCH(scene("--catch|nan|", true, "new a 64|set a 7 nan|run scale 1 64 a a 2f"), "run", "explain");
  assert_contains(field_text(1, "text"), "loaded a NaN from");
  assert_contains(field_text(1, "text"), "by the host, a copy, or a store that was not checked.");
}

TEST(a_nan_from_a_tensor_core_is_caught_and_its_input_is_found) {
  NEED_CHECKS();
  BATCH(
      scene("--catch|nan|", true, "new a 128|new b 128|new c 256|set a 5 nan|run multiply_tiles 1 32 c a b"),
      "run", "explain");
  assert_field(0, "reason", "catch");
  assert_field(1, "cause", "nan");
  assert_field(1, "certain", "false");
  assert_contains(field_text(1, "text"),
                  "tensor core's HMMA. The likely source is a NaN that the kernel is given, at byte 22 ");
}

TEST(a_correct_program_never_stops_and_keeps_its_bits) {
  NEED_CHECKS();
  static const char script[] =
      "new a 256|new b 2048|new c 256|run crowded 2 64 b a 5|run in_rounds 2 64 c a 2|"
      "run block_sum 2 128 b a c|run hide 8 32 c -1|run softmax 8 32 c c|shared 256|run stage 1 64 b 63|"
      "run fill 2 128 c 99|run minus_ones 1 64 b 0|set a 7 0|run throw_away 1 128 b a|"
      "set a 250 nan|run masked_lanes 2 128 c a 250|run copy 2 128 a a";
  EACH_BUILD(is_optimised) {
    const Ran ran = BATCH(scene("--catch|nan|--catch|overrun|--fail-on-fault|", is_optimised, script), "run",
                          "info checks");
    assert_ended_well(0);
    assert_contains(field_text(0, "note"), "Check 1 found no NaN in 11 kernels.");
    assert_int_equal(ran.status, 0);
    assert_field(1, "checks.0.trapped", "0");
    assert_field(1, "checks.1.trapped", "0");
    assert_field(1, "checks.1.notes", "[]");
    if (is_optimised) assert_field(1, "checks.1.unchecked", "[]");
    assert_string_equal(checksum_in(ran), plain_checksum(is_optimised, script));
  }
}

#define LIBRARY_KERNELS "tests/checks/library_kernels.cu"

// Where each would overrun a short input, and make a NaN of two infinities.
static const struct {
  const char *name, *overrun, *birth;
} library_kernels[] = {{"scan_tiles", "loads a tile", "scans"}, {"radix_sort", "loads a tile", NULL},
                       {"merge_sort", "loads a tile", NULL},    {"sum_some", "sums", "sums"},
                       {"find_largest", "compares", NULL},      {"histogram", "picks a bin", NULL},
                       {"normalise", "centres", "centres"},     {"search", "searches", NULL},
                       {"turn", "loads a pair", "turns"}};

static const char *library_script(const char *start) {
  const char *script = format("%s|%s|%s", launcher, compile_file(LIBRARY_KERNELS, architecture, true), start);
  for (size_t at = 0; at < COUNT_OF(library_kernels); at++)
    script = format("%s|run %s 2 64 b a 500", script, library_kernels[at].name);
  return script;
}

TEST(correct_kernels_from_libraries_never_stop_and_keep_their_bits) {
  NEED_CHECKS();
  const char *script = library_script("new a 500|new b 500");
  const char *plain = checksum_in(BATCH(format("--timeout=60|%s", script), "run"));
  const Ran ran = BATCH(format("--timeout=60|--catch|nan|--catch|overrun|%s", script), "run", "info checks");
  assert_ended_well(0);
  assert_field(1, "checks.1.kernels", "9");
  assert_field(1, "checks.1.trapped", "0");
  assert_int_equal(json_array_size(field(1, "checks.1.unchecked")), 2);
  for (int at = 0; at < 2; at++)
    assert_contains(field_text(1, format("checks.1.unchecked.%d.reason", at)), "where the GPU itself faults");
  assert_string_equal(checksum_in(ran), plain);
}

TEST(bugs_in_kernels_from_libraries_are_put_on_the_users_line) {
  NEED_CHECKS();
  for (int seeks_nan = 0; seeks_nan < 2; seeks_nan++) {
    const char *commands[COUNT_OF(library_kernels) + 2] = {"run"}, *marks[COUNT_OF(library_kernels)];
    size_t count = 0;
    for (size_t at = 0; at < COUNT_OF(library_kernels); at++) {
      marks[count] = seeks_nan ? library_kernels[at].birth : library_kernels[at].overrun;
      if (marks[count]) commands[++count] = "continue";
    }
    const char *start = seeks_nan ? "new a 500|new b 500|set a 70 inf|set a 71 -inf" : "new a 100|new b 500";
    batch_with(format("--timeout=60|--catch|%s|%s", seeks_nan ? "nan" : "overrun", library_script(start)),
               commands);
    for (size_t at = 0; at < count; at++) {
      assert_field(at, "reason", "catch");
      assert_field(at, "line", format("%d", line_marked(LIBRARY_KERNELS, marks[at])));
    }
    assert_ended_well(count);
  }
}

TEST(an_overrun_is_caught_before_it_is_made) {
  NEED_CHECKS();
  static const char script[] =
      OVERRUN "|new c 128|new d 128|set b 40 130|run gather 1 64 d c b|free c|run scale 1 64 d c 2f";
  EACH_BUILD(is_optimised) {
    BATCH(scene("--catch|overrun|", is_optimised, script), "run", "explain", "continue", "explain", "why",
          "continue", "explain");
    assert_stopped(0, "catch", 7, 104, "fills");
    assert_field(1, "cause", "out-of-bounds");
    assert_field(1, "base", "cells");
    assert_field(1, "count", "1");
    assert_field(1, "certain", "true");
    assert_field(1, "allocation.size", "4000");
    assert_field(1, "allocation.offset", "4000");
    assert_stopped(2, "catch", 0, 40, "gathers");
    assert_contains(field_text(3, "text"), "load from `table[130]`");
    assert_contains(field_text(3, "text"), "It would land in a buffer of 512 bytes");
    assert_field(4, "steps.0.value", field_text(3, "culprits.0.address"));
    assert_stopped(5, "catch", 0, 0, "loads");
    assert_field(6, "cause", "freed");
    assert_gpu_is_content();
  }
}

TEST(a_pointer_that_is_not_traced_is_kept_out_of_the_margins) {
  NEED_CHECKS();
  static const char script[] =
      "new a 100|new b 1000|run fill_span 8 128 a b 999 0|run fill_span 8 128 a b 1000 0|"
      "run fill_span 1 32 a b 999 -1|free b|run fill_span 1 32 a b 999 0";
  EACH_BUILD(is_optimised) {
    BATCH(scene("--catch|overrun|", is_optimised, script), "run", "explain", "continue", "explain",
          "continue", "explain", "info checks");
    assert_stopped(0, "catch", 7, 104, "sets a cell");
    assert_field(1, "cause", "out-of-bounds");
    assert_field(1, "allocation.size", "4000");
    assert_field(1, "allocation.offset", "4000");
    assert_stopped(2, "catch", 0, 0, "sets a cell");
    assert_contains(field_text(3, "text"), "cells[-1]`");
    assert_contains(field_text(3, "text"), "before the start of its buffer of 4,000 bytes");
    assert_stopped(4, "catch", 0, 0, "sets a cell");
    assert_field(5, "cause", "freed");
    assert_field(6, "checks.0.trapped", "0");
    assert_gpu_is_content();
  }
}

TEST(a_margin_is_not_put_on_a_pointer_that_may_be_anothers) {
  NEED_CHECKS();
  BATCH(scene("--catch|overrun|", true, "new a 100|new b 2|run hand_over 1 1 b a 100"), "run", "explain");
  assert_stopped(0, "catch", 0, 0, "follows what was handed over");
  assert_contains(field_text(1, "text"), "past the end of a buffer of 400 bytes");
  assert_field(1, "allocation.offset", "400");
}

// The others spend most of their time in the tests, with some of their registers on the stack.
TEST(warps_that_are_being_tested_keep_their_variables) {
  NEED_CHECKS();
  BATCH(scene("--catch|overrun|", false, "new a 500|run sum_span 4 64 a 500 2000000"), "run",
        "which span.count == 500 && rounds == 2000000");
  assert_field(0, "reason", "catch");
  assert_field(1, "count", "256");
}

TEST(a_parameter_with_padding_before_it_has_its_bounds_and_its_launch) {
  NEED_CHECKS();
  for (int is_packed = 0; is_packed < 2; is_packed++) {
    const char *work = format("%snew a 100|run fill_as_ordered 1 128 a 101", is_packed ? "pack|" : "");
    BATCH(scene("--catch|overrun|", true, work), "run", "explain");
    assert_stopped(0, "catch", 0, 100, "obeys");
    assert_field(1, "allocation.offset", "400");
    assert_contains(field_text(1, "text"), "launches.c:");
  }
}

// The GPU itself faults only past the next multiple of 128 bytes.
TEST(shared_memory_is_held_to_the_size_of_the_launch) {
  NEED_CHECKS();
  BATCH(scene("--catch|overrun|", true, "new a 64|shared 260|run stage 1 64 a 64|run stage 1 64 a 65"), "run",
        "continue");
  assert_stopped(0, "catch", 0, 9, "stages");
  assert_contains(field_text(0, "note"), "the launch gave 260 bytes");
  assert_ended_well(1);
}

TEST(what_cannot_be_checked_is_counted_and_listed) {
  NEED_CHECKS();
  BATCH(scene("--catch|overrun|", true, "new a 64|new b 4|run pick 1 32 a b b"), "run", "info checks");
  assert_contains(field_text(0, "note"), "Check 1 left out 1 instruction; see \"info checks\".");
  assert_field(1, "checks.0.unchecked.0.function", "pick");
  assert_contains(field_text(1, "checks.0.unchecked.0.reason"), "not traced to one parameter");
}

TEST(a_pattern_picks_the_kernels) {
  NEED_CHECKS();
  BATCH(scene("", false, "new a 64|new b 64|set a 3 nan|run scale 1 64 b a 2f|run root 1 64 b a"),
        "catch nan ro*", "catch overrun none", "run", "continue");
  assert_field(0, "location", "catch nan ro*");
  assert_stopped(2, "catch", 0, 3, "takes the root");
  assert_ended_well(3);
  assert_contains(field_text(3, "note"), "Check 2 saw no kernel that matches.");
}

TEST(a_watch_stops_at_every_store_and_atomic_with_both_values) {
  NEED_CHECKS();
  BATCH(scene("", true,
              "new a 256|new b 256|new c 4|set c 2 0|run scale 2 128 b a 1f|pause|run scale 2 128 b a 2f|"
              "run count_up 2 64 c 77|run in_rounds 1 32 b a 3"),
        "break pause_here", "run", "watch -l buffers[1][70]", "watch -l *(int (*)[4])buffers[2]", "continue",
        "continue", "continue", "info watchpoints", "continue", "run");
  assert_stopped(4, "watch", 0, 70, "scales");
  assert_field(4, "old", "71");
  assert_field(4, "new", "142");
  assert_stopped(5, "watch", 1, 13, "counts");
  assert_field(5, "old", "0");
  assert_field(5, "new", "5");
  assert_contains(field_text(5, "note"), "element 2 of");
  assert_stopped(6, "watch", 0, 6, "stores a round");
  assert_field(6, "old", "142");
  assert_field(6, "new", "60");
  assert_field(7, "watchpoints.0.hits", "2");
  assert_ended_well(8);
  assert_field(9, "breakpoint", "1");
}

TEST(a_check_that_is_set_inside_a_kernel_holds_for_that_launch_too) {
  NEED_CHECKS();
  BATCH(scene("", false,
              "new a 128|new b 1024|set a 99 nan|run in_rounds 2 64 b a 3|sleep 1|run in_rounds 2 64 b a 3"),
        break_at("starts the rounds"), "run", "delete", "catch nan", "watch -l 1 + 2", "continue",
        "info checks", "continue", "info checks", "continue");
  assert_contains(field_text(4, "error"), "not in memory");
  assert_stopped(5, "catch", 1, 35, "starts the rounds");
  assert_field(6, "checks.0.trapped", "1");
  assert_stopped(7, "catch", 1, 35, "starts the rounds");
  assert_field(8, "checks.0.trapped", "0");
  assert_ended_well(9);
}

// The driver puts the image's instruction back when it lifts a trap.
TEST(a_breakpoint_on_a_checked_instruction_does_not_erase_the_check) {
  NEED_CHECKS();
  BATCH(scene("--catch|nan|", true,
              "new a 64|new b 64|set a 3 nan|run scale 1 32 b a 2f|run scale 1 32 b a 2f|sleep 1|run scale 1 "
              "32 b a 2f"),
        "run", "break", "break *$pc", "delete 2 3", "continue", "continue", "info checks", "continue");
  assert_field(2, "ok", "true");
  assert_stopped(4, "catch", 0, 3, "loads");
  assert_stopped(5, "catch", 0, 3, "loads");
  assert_field(6, "checks.0.trapped", "0");
  assert_ended_well(7);
}

TEST(stepping_and_the_listing_show_the_original_code) {
  NEED_CHECKS();
  static const char script[] = "new a 32|new b 64|set a 3 nan|run in_rounds 1 32 b a 1";
  const Ran ran = BATCH(scene("--catch|nan|", true, script), break_at("starts the rounds"), "run", "delete 2",
                        "next 20", "x/i $pc", "print $pc", "stepi", "print (long)$pc - (long)$", "continue");
  assert_stopped(3, "catch", 0, 3, "starts the rounds");
  assert_contains(field_text(4, "instructions.0.text"), "STG");
  assert_field(7, "value", "16");
  assert_ended_well(8);
  assert_string_equal(checksum_in(ran), plain_checksum(true, script));
}

TEST(a_deleted_or_disabled_check_stops_no_more) {
  NEED_CHECKS();
  BATCH(scene("--catch|nan|", true,
              "new a 64|new b 64|set a 3 nan|run scale 2 32 b a 2f|run scale 2 32 b a 2f|sleep 1|pause|"
              "run scale 2 32 b a 2f|run scale 2 32 b a 2f"),
        "break pause_here", "run", "disable 1", "continue", "enable 1", "continue", "delete 1", "continue");
  assert_field(1, "reason", "catch");
  assert_field(3, "breakpoint", "2");
  assert_field(5, "reason", "catch");
  assert_ended_well(7);
}

TEST(kernels_in_a_graph_are_checked_at_each_replay) {
  NEED_CHECKS();
  static const char script[] =
      "new a 1000|new b 1000|capture|run scale 2 128 b a 1f|run fill 8 128 b 1000|replay|sleep 1|pause|set a "
      "5 nan|replay";
  BATCH(scene("--catch|nan|--catch|overrun|", true, script), "run", "continue", "continue", "continue");
  assert_stopped(0, "catch", 7, 104, "fills");
  assert_stopped(1, "catch", 0, 5, "loads");
  assert_stopped(2, "catch", 7, 104, "fills");
  assert_ended_well(3);

  BATCH(scene("", true, script), "break pause_here", "run", "catch nan", "catch overrun", "continue",
        "continue", "info checks");
  assert_stopped(4, "catch", 0, 5, "loads");
  assert_ended_well(5);
  assert_contains(field_text(6, "checks.1.notes.0"), "put in a graph before this check was set");
}

TEST(a_breakpoint_on_launches_stops_at_each_replay_of_a_graph) {
  NEED_CHECKS();
  BATCH(scene("", true, "new a 256|capture|run scale 2 128 a a 1f|replay|replay|replay"),
        "break -launch scale", "run", "continue", "continue", "continue");
  for (size_t at = 1; at <= 3; at++) assert_field(at, "breakpoint", "1");
  assert_ended_well(4);
}

// The engine goes off two seconds after the last new kernel.
TEST(under_on_fault_the_engine_is_attached_at_the_catch) {
  NEED_CHECKS();
  const char *trace = scratch_path("trace");
  setenv("GPUTUI_TRACE", trace, 1);
  BATCH(scene("--on-fault|--catch|nan|--catch|overrun|", true,
              "new a 1000|new b 1000|run scale 2 128 b a 1f|sleep 3000|set a 5 nan|run scale 2 128 b a "
              "1f|run fill 8 128 a 1000"),
        "run", "continue", "continue");
  unsetenv("GPUTUI_TRACE");
  assert_stopped(0, "catch", 0, 5, "loads");
  assert_stopped(1, "catch", 7, 104, "fills");
  assert_ended_well(2);
  assert_contains(file_text(trace), "finish");
}

TEST(with_patching_off_traps_give_the_same_answers) {
  NEED_CHECKS();
  const char *text =
      BATCH_TEXT(scene("", true, OVERRUN "|run hide 2 32 b 1|run softmax 2 32 a b"), "set patching off",
                 "catch overrun", "catch nan", "run", "continue", "info breakpoints");
  assert_contains(text, "very slow, since patching is switched off");
  assert_contains(text, "Block 7, thread 104 is about to store to `cells[1000]`");
  assert_contains(text, "Block 1, thread 0 made a NaN: -inf - -inf");
  assert_contains(text, "by traps");
  assert_gpu_is_content();
}

TEST(the_program_runs_on_after_a_detach_and_after_the_death_of_gputui) {
  NEED_CHECKS();
  static const char script[] =
      "new a 64|new b 64|set a 3 nan|run scale 2 32 b a 2f|run scale 2 32 b a 2f|sleep 1";
  const char *expected = plain_checksum(true, script);
  EACH_BUILD(detaches) {
    const char *output = scratch_path(format("output%d", detaches));
    const char *command = format(
        "exec '%s' '%s' 'new a 64' 'new b 64' 'set a 3 nan' 'run scale 2 32 b a 2f' 'run scale 2 32 b a 2f' "
        ">'%s'",
        launcher, cubin(true), output);
    const pid_t job =
        JOB(gputui(), "--batch", "--on-fault", "--catch", "nan", "-ex", "run", "-ex",
            detaches ? "detach" : "while 1", "-ex", detaches ? "echo" : "end", "sh", "-c", command);
    AWAIT(strstr(job_output(job), "Caught: NaN"));
    if (!detaches) kill(job, SIGKILL);
    job_finish(job);
    AWAIT(strstr(file_text(output), expected));
    assert_gpu_is_content();
  }
}

TEST(a_warp_that_is_held_in_a_function_has_its_callers) {
  NEED_CHECKS();
  EACH_BUILD(is_optimised) {
    BATCH(scene("", is_optimised, "new a 64|run nested 1 64 a"),
          format("%s if threadIdx.x == 37", break_at("is innermost")), "run", "info breakpoints", "backtrace",
          "continue");
    assert_field(2, "breakpoints.0.on_gpu", "true");
    assert_field(3, "frames.1.line", format("%d", line_of("calls the inner")));
    assert_field(3, "frames.2.line", format("%d", line_of("calls the outer")));
    assert_ended_well(4);
  }
}

TEST(the_doctor_tries_recording_and_patching) {
  NEED_CHECKS();
  const Ran ran = RUN(gputui(), "doctor");
  assert_contains(ran.out, "The recorder noted a launch.");
  assert_contains(ran.out, "Checks in a kernel caught a NaN and an overrun");
  assert_gpu_is_content();
}

#define SCENES                                                                                             \
  T(a_nan_is_caught_where_it_is_stored_and_told_where_it_was_born), T(each_kind_of_birth_is_named),        \
      T(a_loaded_nan_says_who_may_have_left_it),                                                           \
      T(a_nan_from_a_tensor_core_is_caught_and_its_input_is_found),                                        \
      T(a_correct_program_never_stops_and_keeps_its_bits), T(an_overrun_is_caught_before_it_is_made),      \
      T(a_pointer_that_is_not_traced_is_kept_out_of_the_margins),                                          \
      T(a_margin_is_not_put_on_a_pointer_that_may_be_anothers),                                            \
      T(warps_that_are_being_tested_keep_their_variables),                                                 \
      T(a_parameter_with_padding_before_it_has_its_bounds_and_its_launch),                                 \
      T(shared_memory_is_held_to_the_size_of_the_launch), T(what_cannot_be_checked_is_counted_and_listed), \
      T(correct_kernels_from_libraries_never_stop_and_keep_their_bits),                                    \
      T(bugs_in_kernels_from_libraries_are_put_on_the_users_line), T(a_pattern_picks_the_kernels),         \
      T(a_watch_stops_at_every_store_and_atomic_with_both_values),                                         \
      T(a_check_that_is_set_inside_a_kernel_holds_for_that_launch_too),                                    \
      T(a_breakpoint_on_a_checked_instruction_does_not_erase_the_check),                                   \
      T(stepping_and_the_listing_show_the_original_code), T(a_deleted_or_disabled_check_stops_no_more),    \
      T(kernels_in_a_graph_are_checked_at_each_replay),                                                    \
      T(under_on_fault_the_engine_is_attached_at_the_catch),                                               \
      T(with_patching_off_traps_give_the_same_answers),                                                    \
      T(the_program_runs_on_after_a_detach_and_after_the_death_of_gputui),                                 \
      T(a_breakpoint_on_launches_stops_at_each_replay_of_a_graph),                                         \
      T(a_warp_that_is_held_in_a_function_has_its_callers), T(the_doctor_tries_recording_and_patching)
