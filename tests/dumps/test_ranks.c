// Several dumps, opened together as the ranks of one job.
#include <unistd.h>

#include "backend/control/rank_names.h"
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

// A batch's target: rank0.core and so on, each a bundled dump, or empty for "".
static const char *job(const char *const *cores) {
  const char *target = NULL;
  for (size_t rank = 0; cores[rank]; rank++) {
    const char *name = format("rank%zu.core", rank), *path = scratch_path(name);
    AUTO_FREE char *core = realpath(format(CORE("%s"), cores[rank]), NULL);
    unlink(path);
    if (*cores[rank])
      assert_int_equal(symlink(core, path), 0);
    else
      scratch_file(name, "");
    target = target ? format("%s|%s", target, path) : path;
  }
  return target;
}
#define JOB_OF(...) job((const char *const[]){__VA_ARGS__, NULL})

TEST(the_odd_rank_comes_first_and_has_the_focus) {
  // It has the most threads, so no order by size would put it first.
  BATCH(JOB_OF("partial_warp", "partial_warp", "lone_threads", "partial_warp"), "groups", "cuda",
        "info ranks", "info cuda warps");
  assert_int_equal(json_array_size(field(0, "groups")), 2);
  assert_field(0, "groups.0.rank", "2");
  assert_field(0, "groups.0.threads", "100");
  assert_field(0, "groups.1.ranks", "[0,1,3]");
  assert_field(0, "groups.1.threads", "12");
  assert_field(0, "odd_ranks", "[2]");
  assert_field(1, "rank", "2");
  assert_field(2, "ranks.0.differs", "true");
  assert_field(2, "ranks.1.differs", "false");
  assert_field(3, "warps.0.rank", "2");
}

TEST(a_fault_is_odd_unless_most_ranks_have_one) {
  const char *target = JOB_OF("partial_warp", "lone_threads", "dynamic_shared", "fault_shared");
  assert_int_equal(BATCH(format("--fail-on-fault|%s", target), "groups").status, 3);
  assert_field(0, "odd_ranks", "[3]");
  target = JOB_OF("fault_shared", "partial_warp", "fault_shared");
  assert_int_equal(BATCH(format("--fail-on-fault|%s", target), "groups").status, 3);
  assert_field(0, "groups.0.rank", "1");
  BATCH(JOB_OF("partial_warp", "fault_shared"), "rank");
  assert_field(0, "rank", "1");
  BATCH(JOB_OF("partial_warp", "partial_warp"), "groups");
  assert_field(0, "odd_ranks", "[]");
  assert_field(0, "groups.0.threads", "8");
}

TEST(one_line_is_one_group_at_any_address) {
  BATCH(JOB_OF("fault_address", "fault_address.lite"), "print $pc", "rank 1", "print $pc", "groups");
  assert_string_not_equal(field_text(0, "value"), field_text(2, "value"));
  assert_field(3, "groups.0.ranks", "[0,1]");
  assert_field(3, "odd_ranks", "[]");
}

TEST(one_address_is_each_ranks_own_code) {
  BATCH(JOB_OF("partial_warp", "lone_threads"), "rank 0", "print $pc");
  const char *list = format("list *%s", field_text(1, "value"));
  BATCH(JOB_OF("partial_warp", "lone_threads"), "rank 0", list, "rank 1", list);
  assert_contains(field_text(1, "file"), "partial_warp.cu");
  assert_contains(field_text(3, "file"), "lone_threads.cu");
}

TEST(each_rank_has_its_own_code_values_and_focus) {
  BATCH(JOB_OF("partial_warp", "dynamic_shared", "partial_warp"), "cuda thread 5", "cuda rank 2 thread 3",
        "print before", "rank 1", "print partner", "which before == 40", "odd", "odd",
        "cuda rank 1 thread 99", "rank next", "rank apply all print threadIdx.x",
        "rank apply all print partner", "rank 7", "rank x", "rank previous");
  assert_field(2, "value", "40");
  assert_field(4, "value", "174");
  assert_field(5, "count", "2");
  assert_field(5, "unknown", "64");
  assert_field(5, "threads.0.rank", "0");
  assert_field(5, "threads.1.rank", "2");
  assert_field(6, "rank", "2");
  assert_field(7, "rank", "0");
  assert_contains(field_text(8, "error"), "no such thread");
  assert_field(9, "rank", "2");
  assert_field(10, "ranks.0.value", "5");
  assert_field(10, "ranks.2.value", "3");
  assert_field(11, "ranks.1.ok", "false");
  assert_contains(field_text(12, "error"), "no rank 7");
  assert_contains(field_text(13, "error"), "comes its number");
  assert_field(14, "rank", "0");
  BATCH(CORE("partial_warp"), "rank 1", "groups");
  assert_contains(field_text(0, "error"), "no ranks here");
  assert_null(json_object_get(field(1, "groups.0"), "rank"));
}

TEST(a_bad_dump_costs_only_its_rank) {
  const char *target = JOB_OF("", "partial_warp", "lone_threads", "partial_warp");
  const Ran ran =
      BATCH(format("%s|%s", target, scratch_path("rank9.core")), "groups", "rank 0", "info ranks");
  assert_contains(ran.err, "Rank 0 is left out");
  assert_contains(ran.err, "Rank 9 is left out");
  assert_field(0, "groups.1.ranks", "[1,3]");
  assert_contains(field_text(1, "error"), "is empty");
  assert_field(2, "ranks.3.rank", "0");
  const char *cut = scratch_file("cut.core", "\x28\xb5\x2f\xfd");
  const Ran none = RUN(gputui(), "--batch", cut, scratch_path("rank0.core"));
  assert_int_equal(none.status, 2);
  assert_contains(none.err, "None of the 2 dumps");
}

static void assert_numbers(const char *first, const char *second, uint32_t first_rank, uint32_t second_rank) {
  const Strings paths = {(char *[]){(char *)first, (char *)second}, 2, 2};
  RankName names[2];
  rank_names(&paths, names);
  assert_int_equal(names[0].number, first_rank);
  assert_int_equal(names[1].number, second_rank);
}

TEST(ranks_come_from_names_or_else_positions) {
  assert_numbers("rank10.node1.core", "rank2.node0.core", 10, 2);
  assert_numbers("run7/Rank_5000/core", "run7/Rank_12/core", 5000, 12);
  assert_numbers("gpu17.3.core", "gpu18.2.core", 3, 2);
  assert_numbers("dump.5.alpha", "dump.4.a100", 5, 4);
  assert_numbers("core_1730000000_host_41235", "core_1730000001_host_41234", 0, 1);
  assert_numbers("a/rank3.core", "b/rank3.core", 0, 1);
  assert_numbers("b.core", "a.core", 0, 1);
}

TEST(the_screen_opens_on_the_odd_rank_and_keys_choose_another) {
  JOB_OF("partial_warp", "partial_warp", "stuck_barrier", "");
  // With the saved SASS beside the dumps, no nvdisasm is needed.
  AUTO_FREE char *saved_sass = realpath("tests/fixtures/cores/sass", NULL);
  assert_int_equal(symlink(saved_sass, scratch_path("sass")), 0);
  START(160, 48, scratch_path("rank0.core"), scratch_path("rank1.core"), scratch_path("rank2.core"),
        scratch_path("rank3.core"));
  see_together("rank 2 differs", "(3 ranks, 1 left out)");
  see("SASS handoff");
  type(")");
  see_together("rank0.core", "partial_warp.cu:8");
  see("SASS bump");
  type("Wbefore == 40\r");
  see("rank 1 block 0 thread 3");
  type(DOWN);
  see("▶ rank 0 block 0 thread 3");
  type(DOWN);
  see_together("rank1.core", "block 0 thread 3");
  type("((");
  resize(80, 24);
  see_together("rank 2 differs", "block 2 thread 37");
  terminal_quit();
}

static const char *link_dump(const char *core, const char *name) {
  AUTO_FREE char *real = realpath(format(CORE("%s"), core), NULL);
  unlink(scratch_path(name));
  assert_int_equal(symlink(real, scratch_path(name)), 0);
  return scratch_path(name);
}

// Twelve ranks in a shell's order, of which rank 7 differs.
static const char *dozen(const char *prefix) {
  static const int order[] = {0, 1, 10, 11, 2, 3, 4, 5, 6, 7, 8, 9};
  const char *target = SOURCE_MAP;
  for (size_t at = 0; at < COUNT_OF(order); at++)
    target = format(
        "%s|%s", target,
        link_dump(order[at] == 7 ? "lone_threads" : "partial_warp", format("%s%d.core", prefix, order[at])));
  return target;
}

TEST(ranks_keep_their_numbers_among_stray_files) {
  const char *const prefixes[] = {"rank", "gpu17."};
  for (size_t at = 0; at < COUNT_OF(prefixes); at++) {
    const char *job = dozen(prefixes[at]), *second = format("%s3.old.core", prefixes[at]);
    Ran ran = BATCH(format("%s|%s", job, link_dump("partial_warp", second)), "groups",
                    format("rank %s", second), "rank 3");
    assert_field(0, "odd_ranks", "[7]");
    assert_contains(ran.err, "Rank 3 has two dumps");
    assert_field(1, "rank", "3");
    assert_field(2, "dump", scratch_path(second));
    ran = BATCH(format("--fail-on-fault|%s|%s|%s", scratch_file("notes.txt", "It hung.\n"), job,
                       scratch_file(format("%s3.txt", prefixes[at]), "")),
                "groups");
    assert_int_equal(ran.status, 0);
    assert_field(0, "odd_ranks", "[7]");
    assert_field(0, "unread_ranks", "[]");
    assert_contains(ran.err, "notes.txt is not a GPU core dump");
    ran = BATCH(format("%s|%s", job, link_dump("partial_warp", "old.core")), "groups");
    assert_field(0, "odd_ranks", "[7]");
    assert_contains(ran.err, "so it is called rank 12");
  }
  BATCH(format("%s|%s", dozen("rank"), scratch_file("rank12.txt", "Killed\n")), "groups");
  assert_field(0, "unread_ranks", "[12]");
  assert_contains(BATCH(CORE("partial_warp") "|" CORE("lone_threads"), "info ranks").err,
                  "numbered by position");
  assert_field(0, "ranks.0.named", "false");
}

TEST(every_result_about_all_ranks_names_those_that_were_not_read) {
  const char *target = format("--fail-on-fault|%s", JOB_OF("partial_warp", "", "partial_warp"));
  const char *const commands[] = {"groups",     "which before == 40", "odd", "explain",
                                  "info ranks", "rank apply all bt",  NULL};
  assert_int_equal(batch_with(target, commands).status, 3);
  for (size_t at = 0; commands[at]; at++) {
    assert_field(at, "unread_ranks", "[1]");
    const Ran ran = RUN(gputui(), "--batch", "-ex", commands[at], scratch_path("rank0.core"),
                        scratch_path("rank1.core"), scratch_path("rank2.core"));
    assert_int_equal(ran.status, 0);
    assert_contains(ran.out, "Rank 1 could not be read");
    assert_lacks(ran.out, "No rank differs");
  }
  assert_field(5, "ranks.2.rank", "1");
  assert_field(5, "ranks.2.ok", "false");
  assert_contains(
      RUN(gputui(), "--batch", "-ex", "groups", scratch_path("rank0.core"), scratch_path("rank2.core")).out,
      "No rank differs");
}

TEST(a_rank_that_lacks_threads_is_not_taken_for_healthy) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob whole = blob_load(arena, CORE("tiled_matmul"));
  const char *cut =
      blob_save((Bytes){whole.data, blob_offset_of(whole, CORE_LANES)}, scratch_path("cut1.core"));
  const char *target = format("--fail-on-fault|%s|%s", link_dump("tiled_matmul", "cut0.core"), cut);
  assert_int_equal(BATCH(target, "groups").status, 3);
  assert_field(0, "partial_ranks", "[1]");
}

RUN_TESTS(T(the_odd_rank_comes_first_and_has_the_focus), T(a_fault_is_odd_unless_most_ranks_have_one),
          T(one_line_is_one_group_at_any_address), T(one_address_is_each_ranks_own_code),
          T(each_rank_has_its_own_code_values_and_focus), T(a_bad_dump_costs_only_its_rank),
          T(ranks_come_from_names_or_else_positions),
          T(the_screen_opens_on_the_odd_rank_and_keys_choose_another),
          T(ranks_keep_their_numbers_among_stray_files),
          T(every_result_about_all_ranks_names_those_that_were_not_read),
          T(a_rank_that_lacks_threads_is_not_taken_for_healthy))
