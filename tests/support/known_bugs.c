#include "tests/support/known_bugs.h"

#include "tests/support/job.h"

const KnownBug known_faults[] = {
    {"negative", NULL, 2, 5, 1, "loaded from `in[-1073741824]`", "`in[-1073741824]`", ""},
    {"null", NULL, 0, 40, 1, "stored to `row[3]`, at 0xc, but `row` is null", "through a null pointer", ""},
    {"gather", NULL, 1, 77, 1, "`data[1073741824]`", "is recomputed", ""},
    {"vector", NULL, 0, 9, 1, "not a multiple of 16", "not a multiple of 16", ""},
    {"crooked", NULL, 3, 35, 1, "not a multiple of 8", "shared address 0x51c", ""},
    {"tile", NULL, 1, 33, 1, "`cells[9000][1]`, but `cells` has 6 rows",
     "`cells[9000][1]`, but `cells` has 6 rows", ""},
    {"dynamic", NULL, 2, 64, 1, "`scratch[70000]`", "`scratch[70000]`", ""},
    {"local", NULL, 0, 21, 1, "but `history` has", "outside its stack", "O"},
    {"atomic", NULL, 3, 50, 1, "atomic access to `bins[1073741824]`", "atomic access", ""},
    {"tally", NULL, 1, 70, 1, "`counts[80000]`, but `counts` has 8 elements",
     "`counts[80000]`, but `counts` has 8 elements", ""},
    {"guarded", NULL, 2, 7, 1, "the other 15 lanes are in bounds", "the other 15 lanes are in bounds", ""},
    {"assert", NULL, 1, 19, 1, "the assertion `index < limit`", "the assertion `index < limit`", ""},
    {"trap", NULL, 3, 4, 1, "called __trap()", "called __trap()", ""},
    {"stack", "", 0, 11, 1, "ran out of stack in descend", "ran out of stack in descend", "O"},
    {"mask", NULL, 2, 0, 1, "the mask 0xfffffffe", "the mask 0xfffffffe", ""},
    {"call", NULL, 1, 2, 1, "bad function pointer", "bad function pointer", ""},
    {"beyond", NULL, 1, 0, 32, "31 more threads did the same", "31 more threads did the same", ""},
    {"pair", NULL, 2, 40, 2, "the other 30 lanes are in bounds", "1 more thread did the same", ""},
    {"chase", NULL, 0, 60, 1, "0xdead0", "0xdead0", ""},
    {"copy", NULL, 1, 90, 1, "`*from`", "`in[1073741824]`", ""},
    {"loop", NULL, 3, 95, 1, "`in[8589934687]`", "loaded from", ""},
    {"last", NULL, 0, 1, 1, "`out[1073741824]`", "`out[1073741824]`", ""},
    {0}};

const KnownBug known_hangs[] = {
    {"locked", "LOCK", 1, 64, 1, "for thread 64, which spins on line 13", "reading `lock[1]` (1)", ""},
    {"named", "LATE", 1, 70, 1, "spins on line 23 reading `*flag` (0)", "barrier 1, which is for 96 threads",
     ""},
    {"split", "SYNCWARP", 1, 32, 16, "which wait at __syncwarp", "which wait at __syncwarp", "GO"},
    {"deserted", "DESERTED", 1, 96, 32, "threads 96 to 127 have exited", "threads 96 to 127 have exited",
     "GO"},
    {"crossed", "SECOND", 1, 96, 32, "so neither can go on", "so neither can go on", "GO"},
    {"mbarrier", "GATE", 1, 9, 1, "for `gate`, which lacks 1 arrival", "from thread 9, which has exited", ""},
    {"endless", "ENDLESS", 1, 100, 1, "which loops on line 75", "which loops on line 75", "GO"},
    {0}};

static void expect(size_t command, const KnownBug *bug, bool holds, const char *what) {
  if (!holds) FAIL_TEST("%s: %s: %s", bug->name, what, field_text(command, "text"));
}

static bool has_field(size_t command, const char *path, const char *text) {
  return strcmp(field_text(command, path), text) == 0;
}

static void assert_explained(size_t command, const KnownBug *bug, bool is_optimised, const char *file) {
  const bool is_certain = has_field(command, "certain", "true");
  const size_t count = json_array_size(field(command, "culprits"));
  bool is_named = false;
  for (size_t at = 0; at < (is_certain ? 1 : count); at++)
    is_named |= has_field(command, format("culprits.%zu.block.0", at), format("%d", bug->block)) &&
                has_field(command, format("culprits.%zu.thread.0", at), format("%d", bug->thread));
  expect(command, bug, is_named, "the culprit is not named");
  expect(command, bug, !is_certain || count == (size_t)bug->count, "the innocent are named as certain");
  const char *mark = bug->mark ? bug->mark : bug->name;
  expect(command, bug, !*mark || has_field(command, "line", format("%d", line_marked(file, mark))),
         "wrong line");
  expect(command, bug, strstr(field_text(command, "text"), is_optimised ? bug->optimised_words : bug->words),
         "wrong words");
}

void assert_fault_explained(size_t command, const KnownBug *bug, bool is_optimised) {
  expect(command, bug, has_field(command, "kind", "fault"), "no fault");
  assert_explained(command, bug, is_optimised, "tests/programs/bugs.cu");
  expect(command, bug,
         has_field(command, "certain", "true") || strchr(bug->guesses, is_optimised ? 'O' : 'G'),
         "not certain");
}

void assert_hang_explained(size_t command, const KnownBug *bug, bool is_optimised) {
  expect(command, bug, has_field(command, "kind", "hang"), "no hang");
  assert_explained(command, bug, is_optimised, "tests/programs/hangs.cu");
  expect(command, bug, has_field(command, "count", format("%d", bug->count)), "the innocent are named");
}

// l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum and l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum,
// for `accesses.opt each` on an H100.
const CountedAccess counted_accesses[3] = {
    {"float", 4, {1, 2, 32, 1, 1, 1, 1, 16, 1, 1, 4, 1}, {4, 8, 32, 32, 1, 2, 2, 32, 1, 1, 4, 1}},
    {"double", 8, {2, 4, 32, 2, 1, 1, 2, 32, 2, 1, 4, 1}, {8, 16, 32, 32, 1, 4, 4, 32, 2, 2, 4, 1}},
    {"float4", 16, {4, 8, 32, 4, 2, 2, 4, 32, 4, 2, 4, 2}, {16, 32, 32, 32, 1, 8, 8, 32, 4, 4, 4, 1}}};

void batch_over_patterns(const char *target, const char *const *setup, const char *command) {
  enum { MOST_SETUP = 8 };
  const char *commands[MOST_SETUP + 2 * PATTERN_COUNT + 1] = {0}, **next = commands;
  while (*setup) *next++ = *setup++;
  for (int pattern = 0; pattern < PATTERN_COUNT; pattern++) {
    *next++ = format("cuda thread %d", 32 * pattern);
    *next++ = command;
  }
  const Ran ran = batch_with(target, commands);
  if (ran.status) FAIL_TEST("%s%s", ran.out, ran.err);
}
