// Four local ranks under Open MPI, each with a stand-in GPU of its own.
#include <unistd.h>

#include "tests/support/job.h"
#include "tests/support/standin.h"

// Rank 2 faults, and the others come to a breakpoint.
static const char rank_script[] =
    "STANDIN_FOLDER=$STANDIN_FOLDER/gpu$OMPI_COMM_WORLD_RANK\n"
    "mkdir \"$STANDIN_FOLDER\"\n"
    "if [ \"$OMPI_COMM_WORLD_RANK\" = 2 ]; then STANDIN_CORE=$PWD/" CORE("fault_shared") "; fi\n"
    "exec \"$@\"\n";

TEST(each_rank_writes_a_report_and_a_dump_and_the_odd_one_is_found) {
  if (!has_program("mpirun.openmpi")) SKIP("this needs Open MPI, from the package openmpi-bin");
  serve("partial_warp", "", "");
  const Ran ran =
      RUN("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--host",
          "localhost:4", "--mca", "oob_tcp_if_include", "lo", "-n", "4", "sh",
          scratch_file("rank.sh", rank_script), gputui(), "--batch", "--json", "--timeout=30", "--output",
          scratch_path("rank%r.%h.json"), "-b", "partial_warp.cu:8", "-ex", "run", "-ex",
          format("generate-core-file %s", scratch_path("rank%r.%h.core")), PROGRAM, LIBRARY);
  if (ran.status) FAIL_TEST("mpirun gave %d: %s", ran.status, ran.err);
  char host[256] = "";
  gethostname(host, sizeof host - 1);
  const char *target = SOURCE_MAP;
  // Backwards, so that the ranks can come only from the names.
  for (int rank = 4; rank--;) {
    assert_contains(file_text(scratch_path(format("rank%d.%s.json", rank, host))),
                    rank == 2 ? "\"reason\": \"fault\"" : "\"reason\": \"breakpoint\"");
    target = format("%s|%s", target, scratch_path(format("rank%d.%s.core", rank, host)));
  }
  BATCH(target, "groups", "info program", "which before == 40");
  assert_field(0, "groups.0.rank", "2");
  assert_field(0, "odd_ranks", "[2]");
  assert_int_equal(threads_on_line(0, 8, "breakpoint"), 12);
  assert_field(1, "rank", "2");
  assert_field(1, "line", "23");
  assert_field(2, "count", "3");
  assert_field(2, "threads.2.rank", "3");
}

RUN_TESTS(T(each_rank_writes_a_report_and_a_dump_and_the_odd_one_is_found))
