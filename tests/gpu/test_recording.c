// From a fault to the user's line, the buffer and the bad value: live, under --on-fault, and from the dump.
#include "tests/gpu/gpu.h"

typedef void Check(size_t command, const void *expected);

// Under --on-fault the program outlives gputui, so each is killed.
static void check_three_ways(const char *command_line, Check *check, const void *expected) {
  static int dumps;
  const char *dump = scratch_path(format("%d.core", dumps++));
  BATCH(format("--timeout=100|%s", command_line), "run", "explain", "kill");
  check(1, expected);
  BATCH(format("--timeout=100|--on-fault|%s", command_line), "run", "explain",
        format("generate-core-file %s", dump), "kill");
  check(1, expected);
  BATCH(dump, "explain");
  check(0, expected);
  unlink(dump);
}

typedef struct {
  const char *mode, *line, *element, *rest;
} BadIndexCase;

static void check_index(size_t command, const void *expected) {
  const BadIndexCase *wanted = expected;
  assert_field(command, "launch.line", wanted->line);
  assert_contains(field_text(command, "launch.file"), "transformer.py");
  assert_field(command, "index.value", "31337");
  // A long line is not quoted.
  const char *after_place = same_text(wanted->mode, "ce") ? ": " : ", `";
  assert_true(
      starts_with(field_text(command, "text"), format("transformer.py:%s%s", wanted->line, after_place)));
  assert_contains(field_text(command, "text"),
                  format("the index `%s` is 31337, but %s.", wanted->element, wanted->rest));
}

#define TOO_FEW_ROWS "`tok.weight` has 1,000 rows"
#define TEST_BAD_INDEX(mode, ...)                                                 \
  TEST(a_bad_index_is_traced_in_##mode) {                                         \
    NEED_PYTHON("torch");                                                         \
    check_three_ways("python3|tests/programs/transformer.py|" #mode, check_index, \
                     &(BadIndexCase){#mode, __VA_ARGS__});                        \
  }
TEST_BAD_INDEX(emb, "23", "ids[3, 17]", TOO_FEW_ROWS)
TEST_BAD_INDEX(loader, "23", "ids[3, 17]", TOO_FEW_ROWS)
TEST_BAD_INDEX(compile, "54", "ids[3, 17]", TOO_FEW_ROWS)
TEST_BAD_INDEX(ce, "56", "y[3, 17]", "it must be below 1,000")
TEST_BAD_INDEX(index, "55", "pick[3]", "`logits` has 8 rows")

static void check_rank(size_t command, const void *rank) {
  check_index(command, &(BadIndexCase){"ddp", "23", "ids[3, 17]", TOO_FEW_ROWS});
  assert_field(command, "rank", rank);
  assert_contains(field_text(command, "text"),
                  format("This is rank %s, the first to fault.", (const char *)rank));
}

// Rank 1 starts CUDA while the debug engine serves rank 0.
TEST(the_rank_that_faults_is_named) {
  NEED_PYTHON("torch");
  check_three_ways(
      "env|BAD=1|python3|-m|torch.distributed.run|--standalone|--nproc-per-node|2|tests/programs/"
      "transformer.py|ddp",
      check_rank, "1");
}

typedef struct {
  const char *name, *made, *freed, *launched;
} FreedCase;

static void check_freed(size_t command, const void *expected) {
  const FreedCase *wanted = expected;
  assert_field(command, "cause", "freed");
  assert_field(command, "allocation.freed", "true");
  assert_field(command, "allocation.name", wanted->name);
  assert_field(command, "allocation.line", wanted->made);
  assert_field(command, "allocation.freed_at.line", wanted->freed);
  if (wanted->launched) assert_field(command, "launch.line", wanted->launched);
}

#define TEST_FREED(mode, ...)                                                       \
  TEST(a_freed_tensor_is_named_in_##mode) {                                         \
    NEED_PYTHON("torch");                                                           \
    check_three_ways("python3|tests/programs/freed_tensors.py|" #mode, check_freed, \
                     &(FreedCase){__VA_ARGS__});                                    \
  }
TEST_FREED(cublas, "w", "9", "7", "11")
TEST_FREED(add, "w", "13", "7", "15")
TEST_FREED(graph, "null", "17", "25", "21")
TEST_FREED(sdpa, "k", "28", "7", "32")

static const char *line_in(const char *file, const char *mark) {
  return format("%d", line_marked(format("tests/programs/%s", file), mark));
}

#define IN_BUFFERS(mark) line_in("buffers.cu", mark)
#define IN_TORCH(mark) line_in("torch_faults.py", mark)

TEST(a_freed_buffer_is_named_in_a_graph_and_in_a_pool) {
  NEED_GPU();
  check_three_ways(CUDA_PROGRAM("buffers") "|graph", check_freed,
                   &(FreedCase){"null", IN_BUFFERS("MAKES"), IN_BUFFERS("FREES"), IN_BUFFERS("CAPTURES")});
  assert_contains(field_text(0, "text"),
                  format("A graph was last launched at buffers.cu:%s.", IN_BUFFERS("REPLAYS")));
  // Driver 580 writes no dump of this one, so gputui must.
  check_three_ways(CUDA_PROGRAM("buffers") "|pool", check_freed,
                   &(FreedCase){"null", IN_BUFFERS("BORROWS"), IN_BUFFERS("RETURNS"), NULL});
  BATCH(LIVE("buffers.opt|graph"), "run", "explain");
  assert_contains(field_text(1, "text"), "its buffer was freed in main");
}

// Side by side, the driver leaves some of these faults unannounced, and will not dump others.
TEST(every_failed_assertion_of_many_is_seen_and_dumped) {
  NEED_GPU();
  enum { RUNS = 8 };
  pid_t jobs[RUNS];
  for (int at = 0; at < RUNS; at++)
    jobs[at] = JOB(gputui(), "--batch", "--on-fault", "--timeout=40", "-ex", "run", "-ex",
                   format("gcore %s", scratch_path(format("index%d.core", at))), "-ex", "kill",
                   CUDA_PROGRAM("buffers.opt"), "index");
  for (int at = 0; at < RUNS; at++) {
    assert_contains(job_finish(jobs[at]).out, "Fault: failed assertion");
    BATCH(scratch_path(format("index%d.core", at)), "explain");
    assert_field(0, "line", IN_BUFFERS("ASSERTS"));
    assert_contains(field_text(0, "text"), "`row < 8`");
    assert_contains(field_text(0, "text"), "31337");
  }
}

TEST(a_reset_of_the_device_frees_its_buffers) {
  NEED_GPU();
  BATCH(LIVE("buffers|reset"), "run", "explain", "info cuda allocations", "info cuda errors");
  check_freed(1, &(FreedCase){"null", IN_BUFFERS("BEFORE THE RESET"), IN_BUFFERS("RESETS"), NULL});
  assert_int_equal(json_array_size(field(2, "allocations")), 1);
  assert_field(3, "errors", "[]");
}

TEST(the_end_of_a_context_frees_its_buffers_alone) {
  NEED_GPU();
  BATCH(LIVE("buffers|context"), "run", "explain", "info cuda allocations");
  check_freed(1, &(FreedCase){"null", IN_BUFFERS("IN ITS OWN CONTEXT"), IN_BUFFERS("DESTROYS"), NULL});
  assert_int_equal(json_array_size(field(2, "allocations")), 1);
  assert_field(2, "allocations.0.size", "256");
}

TEST(launches_are_told_apart_by_the_last_of_72_parameters) {
  NEED_GPU();
  BATCH(LIVE("buffers|wide"), "run", "explain");
  assert_field(1, "launch.line", IN_BUFFERS("WIDE"));
  assert_field(1, "other_launches", "[]");
}

TEST(an_overrun_has_its_buffer_and_up_leads_to_the_launch) {
  NEED_GPU();
  BATCH(LIVE("buffers|overrun"), "run", "explain", "up", "down", "info cuda launches",
        "info cuda allocations", "info cuda errors");
  assert_field(1, "cause", "out-of-bounds");
  assert_field(1, "allocation.size", "256");
  assert_field(1, "allocation.offset", "17179869184");
  assert_field(1, "allocation.line", IN_BUFFERS("OUT"));
  assert_field(2, "line", IN_BUFFERS("OVERRUNS"));
  assert_field(3, "function", "add_scratch");
  assert_field(4, "launches.1.block_dim", "[2,1,1]");
  assert_field(5, "allocations.0.size", "256");
  assert_field(6, "errors", "[]");
}

TEST(two_launches_that_fit_are_both_given) {
  NEED_GPU();
  BATCH(LIVE("buffers|twice"), "run", "explain");
  assert_field(1, "launch.line", IN_BUFFERS("SECOND"));
  assert_field(1, "other_launches.0.line", IN_BUFFERS("FIRST"));
  BATCH(LIVE("buffers|again"), "run", "explain");
  assert_field(1, "launch.line", IN_BUFFERS("AFTER THE FREE"));
  assert_field(1, "other_launches", "[]");
}

TEST(cuda_gdb_opens_a_dump_with_records) {
  NEED_GPU();
  if (!has_program("cuda-gdb")) SKIP("this needs cuda-gdb");
  const char *dump = scratch_path("noted.core");
  BATCH(LIVE("buffers|graph"), "run", format("generate-core-file %s", dump));
  assert_contains(
      RUN("cuda-gdb", "-nx", "-batch", "-ex", format("target cudacore %s", dump), "-ex", "bt").out,
      "add_scratch");
}

TEST(a_backward_kernel_says_so) {
  NEED_PYTHON("triton");
  BATCH(PYTHON("torch_faults.py|backward"), "run", "explain");
  assert_field(1, "launch.origin", "backward");
  assert_field(1, "launch.line", IN_TORCH("BACKWARD"));
  assert_contains(field_text(1, "text"), "`picks[5, 0]` is 4242");
}

TEST(a_triton_overrun_is_an_element_of_its_tensor) {
  NEED_PYTHON("triton");
  BATCH(PYTHON("torch_faults.py|triton"), "run", "explain");
  assert_field(1, "line", IN_TORCH("TAKES"));
  assert_field(1, "launch.line", IN_TORCH("LAUNCHES"));
  assert_field(1, "allocation.name", "weights");
  assert_field(1, "allocation.shape", "[100,64]");
  assert_contains(field_text(1, "text"), "where there would be element [1073741824, ");
}

TEST(an_expandable_segment_knows_its_tensors) {
  NEED_PYTHON("triton");
  BATCH(PYTHON("torch_faults.py|expandable"), "run", "explain");
  check_freed(1, &(FreedCase){"null", IN_TORCH("GROWS"), IN_TORCH("DELETES"), IN_TORCH("CAPTURES")});
}

static void check_line(size_t command, const void *line) { assert_field(command, "launch.line", line); }

TEST(a_pallas_kernel_has_its_python_line) {
  NEED_PYTHON("jax");
  check_three_ways("env|XLA_PYTHON_CLIENT_PREALLOCATE=false|python3|tests/programs/pallas_gather.py",
                   check_line, line_in("pallas_gather.py", "WILD"));
}

TEST(after_the_question_python_still_gets_its_error) {
  NEED_PYTHON("torch");
  const Ran ran = BATCH(PYTHON("transformer.py|emb"), "run", "info cuda allocations", "continue");
  assert_contains(field_text(1, "allocations"), "blocks.1.qkv.weight");
  assert_field(2, "exit_code", "1");
  assert_contains(ran.err, "device-side assert triggered");
}

RUN_TESTS(T(a_bad_index_is_traced_in_emb), T(a_bad_index_is_traced_in_loader),
          T(a_bad_index_is_traced_in_compile), T(a_bad_index_is_traced_in_ce),
          T(a_bad_index_is_traced_in_index), T(the_rank_that_faults_is_named),
          T(a_freed_tensor_is_named_in_cublas), T(a_freed_tensor_is_named_in_add),
          T(a_freed_tensor_is_named_in_graph), T(a_freed_tensor_is_named_in_sdpa),
          T(a_freed_buffer_is_named_in_a_graph_and_in_a_pool),
          T(every_failed_assertion_of_many_is_seen_and_dumped), T(a_reset_of_the_device_frees_its_buffers),
          T(the_end_of_a_context_frees_its_buffers_alone),
          T(launches_are_told_apart_by_the_last_of_72_parameters),
          T(an_overrun_has_its_buffer_and_up_leads_to_the_launch), T(two_launches_that_fit_are_both_given),
          T(cuda_gdb_opens_a_dump_with_records), T(a_backward_kernel_says_so),
          T(a_triton_overrun_is_an_element_of_its_tensor), T(an_expandable_segment_knows_its_tensors),
          T(a_pallas_kernel_has_its_python_line), T(after_the_question_python_still_gets_its_error))
