// Dumps that are cut off, too large, damaged or not dumps at all, through the real binary.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/target/core/core_format.h"
#include "tests/support/fixtures.h"
#include "tests/support/standin.h"
#include "tests/support/test.h"

#define OPEN(path) RUN(gputui(), "--batch", "-ex", "info program", path)

static size_t number_of(Blob core, CoreKind kind) {
  return blob_section_typed(core, CORE_SECTION_BASE + kind);
}
static const char *save(Blob core, size_t size) {
  return blob_save((Bytes){core.data, size}, scratch_path("dump"));
}
static Elf64_Ehdr *start_of(Blob core) { return (Elf64_Ehdr *)core.data; }

// Runs a pipeline from the file "$1" to another.
static const char *filtered(const char *path, const char *pipeline) {
  const char *result = scratch_path("filtered");
  assert_int_equal(RUN("sh", "-c", format("(%s) < \"$1\" > \"$2\"", pipeline), "sh", path, result).status, 0);
  return result;
}

TEST(a_dump_with_no_table_keeps_its_stacks_and_variables) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("typed_values"));
  const Ran ran = BATCH(save(core, start_of(core)->e_shoff), "info program", "cuda thread 37", "print weight",
                        "print ray.kind", "backtrace", "print gains[1]");
  assert_int_equal(ran.status, 0);
  assert_contains(ran.err,
                  "This dump is cut off after 12.7 MB, with 27.2 kB missing. Every thread was recovered.");
  assert_contains(field_text(0, "note"), "The addresses of global memory are lost");
  assert_field(2, "value", "9.25");
  assert_field(3, "value", "Shadow");
  assert_field(4, "frames.2.function", "render");
  assert_field(5, "reason", "not in this dump");
}

TEST(the_start_of_the_table_gives_global_memory_back) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("typed_values"));
  assert_values(save(core, start_of(core)->e_shoff + 1000), SETUP("cuda thread 37"),
                VALUES({"gains[1]", "1.5"}, {"weight", "9.25"}));
}

TEST(a_cut_among_the_threads_leaves_the_rest_unknown) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("typed_values"));
  const Ran ran = BATCH(save(core, blob_offset_of(core, CORE_PREDICATES) - 9000), "cuda thread 37",
                        "print weight", "print $sm", "cuda thread 63", "print $R1", "frame");
  assert_contains(ran.err, "64 threads were recovered; there may have been more");
  assert_contains(ran.err, "The SMs' numbers are lost");
  assert_field(1, "value", "9.25");
  assert_field(2, "reason", "not in this dump");
  assert_field(4, "reason", "not in this dump");
  assert_contains(field_text(5, ""), "\"line\":24");
}

TEST(lost_threads_are_not_said_to_be_healthy_or_finished) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("fault_address"));
  assert_int_equal(
      BATCH(format("--fail-on-fault|%s", save(core, blob_offset_of(core, CORE_WARPS))), "info program")
          .status,
      3);
  assert_field(0, "line", "10");
  assert_contains(field_text(0, "note"), "The warp that faulted is not in what is left");
  const Ran ran = OPEN(save(core, blob_offset_of(core, CORE_GRIDS)));
  assert_contains(ran.out, "no fault in what is left");
  assert_contains(ran.err, "No thread could be recovered");
}

TEST(compressed_dumps_open_as_far_as_they_unpack) {
  static const char *const packers[] = {"gzip -1", "zstd -1"};
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("tiled_matmul"));
  const char *path = save(core, core.size);
  for (size_t i = 0; i < COUNT_OF(packers); i++) {
    Ran ran = BATCH(filtered(path, format("%s | head -c -2", packers[i])), "groups");
    assert_contains(ran.err, "only the checksum");
    assert_int_equal(threads_on_line(0, 21, NULL), 4096);
    ran = BATCH(filtered(path, format("%s | head -c -20000", packers[i])), "cuda block 1,2 thread 3,4",
                "print total");
    assert_contains(ran.err, "Every thread was recovered");
    assert_field(1, "value", "7238");
    assert_refused(OPEN(filtered(path, format("%s | head -c 14", packers[i]))),
                   "before anything can be unpacked");
  }
}

TEST(a_dump_whose_writer_never_came_back_to_it_opens) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("partial_warp"));
  const uint64_t table = start_of(core)->e_shoff;
  memset(core.data + table, 0, core.size - table);
  assert_contains(BATCH(save(core, core.size), "cuda thread 3", "print before").err,
                  "table of sections is blank");
  assert_field(1, "value", "40");
  start_of(core)->e_shoff = start_of(core)->e_shnum = 0;
  assert_contains(BATCH(save(core, table), "cuda thread 3", "print before").err, "does not say how much");
  assert_field(1, "value", "40");
}

TEST(another_drivers_dump_opens_by_what_is_left_of_its_table) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("partial_warp"));
  core.data[blob_offset_of(core, CORE_DEVICES) + offsetof(CoreDeviceRow, lane_limits)]++;
  assert_contains(BATCH(save(core, core.size - 200), "cuda thread 3", "print before").err,
                  "sections can be found, so threads may be missing");
  assert_field(1, "value", "40");
}

TEST(sections_outside_the_file_are_counted) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("partial_warp"));
  Elf64_Shdr header = blob_header(core, 1);
  header.sh_offset = UINT64_MAX - 8;
  blob_set_header(core, 1, header);
  assert_contains(BATCH(save(core, core.size), "cuda thread 3", "print before").err, "it lacks 1 of its");
  assert_field(1, "value", "40");
}

// The file is sparse, and global memory, which comes first, is what makes real ones this large.
TEST(a_dump_of_200_gb_opens_whole_or_cut_off) {
  const uint64_t gap = 200ULL << 30;
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("fault_address.lite"));
  for (size_t number = 1; number < blob_section_count(core); number++) {
    Elf64_Shdr header = blob_header(core, number);
    header.sh_offset += gap;
    blob_set_header(core, number, header);
  }
  start_of(core)->e_shoff += gap;
  const char *path = save(core, sizeof(Elf64_Ehdr));
  AUTO_CLOSE const int file = open(path, O_WRONLY);
  if (pwrite(file, core.data, core.size, gap) < 0) SKIP("this file system has no sparse files of that size");
#ifdef __SANITIZE_THREAD__
  SKIP("ThreadSanitizer leaves too little address space to map it");
#endif
  assert_string_equal(BATCH(path, "info program").err, "");
  assert_field(0, "line", "10");
  assert_int_equal(ftruncate(file, start_of(core)->e_shoff), 0);
  assert_contains(BATCH(path, "info program").err, "cut off after 200.0 GB");
  assert_field(0, "line", "10");
  assert_int_equal(ftruncate(file, gap / 2), 0);
  assert_refused(OPEN(path), "is cut off after 100.0 GB, with 100.0 GB missing, and no description of a GPU");
}

TEST(what_is_no_dump_is_named) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("fault_address.lite"));
  assert_refused(OPEN(save(core, 30)), "is cut off inside its header");
  assert_refused(OPEN(filtered("/dev/null", "gzip")), "what it holds is not a GPU core dump");
  assert_refused(OPEN(filtered("/dev/null", "zstd")), "what it holds is not a GPU core dump");
  assert_refused(OPEN("tests/fixtures/cubins/detours.sm_90.cubin.zst"), "is not a GPU core dump");
  assert_refused(OPEN(filtered(save(core, core.size), "gzip | head -c -8; echo 12345678")),
                 "is damaged: incorrect data check");
  start_of(core)->e_ident[EI_CLASS] = ELFCLASS32;
  assert_refused(OPEN(save(core, core.size)), "not that of a 64-bit little-endian file");
  start_of(core)->e_machine = EM_AARCH64;
  assert_refused(OPEN(save(core, 100)), "is a host core dump");
  assert_refused(OPEN(filtered(save(core, core.size), "zstd")), "is a host core dump");
  assert_int_equal(mkfifo(scratch_path("pipe"), 0600), 0);
  assert_refused(OPEN(scratch_path("pipe")), "not a regular file");
  assert_refused(RUN(gputui(), "--batch", "-x", "tests", "true"), "tests is a directory");
}

static const char *with_rows(Arena *arena, Blob core, CoreKind kind, size_t rows) {
  const size_t size = rows * blob_header(core, number_of(core, kind)).sh_entsize;
  const Blob grown =
      blob_with_section(arena, core, number_of(core, kind), (Bytes){arena_alloc(arena, size, 1), size});
  return save(grown, grown.size);
}

TEST(a_dump_past_a_limit_is_refused) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("fault_address.lite"));
  assert_refused(OPEN(with_rows(arena, core, CORE_DEVICES, 257)), "more than 256 GPUs");
  assert_refused(OPEN(with_rows(arena, core, CORE_GRIDS, 65537)), "more than 65,536 kernels");
  assert_refused(OPEN(with_rows(arena, core, CORE_WARPS, 524289)), "more than 524,288 warps");
  const size_t count = blob_section_count(core);
  for (size_t number = count - 40; number < count - 3; number++)
    blob_set_header(core, number, blob_header(core, number_of(core, CORE_IMAGE)));
  assert_refused(OPEN(save(core, core.size)), "the sections of its modules overlap");
  start_of(core)->e_shnum = 0;
  blob_set_header(core, 0, (Elf64_Shdr){.sh_size = 1ULL << 58});
  assert_refused(OPEN(save(core, core.size)), "more than 33,554,432 sections");
  start_of(core)->e_shoff = 5ULL << 40;
  assert_refused(OPEN(save(core, core.size)), "says that it holds 5.0 TB; the limit for a dump is 4 TB");
  assert_refused(OPEN(filtered(save(core, core.size), "gzip")), "the limit for a dump is 4 TB");
}

TEST(unpacking_stops_at_the_dumps_own_size_and_at_the_room_there_is) {
  assert_refused(OPEN(filtered(CORE("fault_address.lite"), "cat; head -c 50000000 /dev/zero | zstd")),
                 "unpacks to more than its header says");
  assert_refused(
      RUN("sh", "-c", "ulimit -f 2000; exec \"$@\"", "sh", gputui(), "--batch", CORE("partial_warp")),
      "There is no room to unpack");
  assert_refused(RUN("env", "TMPDIR=/nowhere", gputui(), "--batch", CORE("partial_warp")), "set TMPDIR");
  assert_refused(OPEN(filtered(CORE("fault_address.lite"), "zstd -d | zstd --long=30")), "too much memory");
}

TEST(a_temporary_file_is_private_and_has_no_name) {
  const char *folder = scratch_path("temporary");
  assert_int_equal(mkdir(folder, 0777), 0);
  setenv("TMPDIR", folder, 1);
  const mode_t mask = umask(0);
  Error error;
  AUTO_CLOSE const int file = file_create_temporary(&error);
  umask(mask);
  const Ran ran = OPEN(CORE("partial_warp"));
  unsetenv("TMPDIR");
  struct stat status;
  assert_int_equal(fstat(file, &status), 0);
  assert_int_equal(status.st_mode & 0777, 0600);
  assert_int_equal(status.st_nlink, 0);
  assert_true(fcntl(file, F_GETFD) & FD_CLOEXEC);
  assert_int_equal(ran.status, 0);
  assert_int_equal(rmdir(folder), 0);
}

// Fills part of a section of the program's cubin with one byte.
static Ran with_damage(const char *section, size_t offset, size_t size, int byte) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("typed_values")), cubin = blob_last_cubin(core);
  const Blob bytes = blob_section(cubin, blob_section_named(cubin, section));
  memset(bytes.data + offset, byte, MIN(size, bytes.size - offset));
  const Ran ran =
      BATCH(save(core, core.size), "backtrace", "cuda thread 37", "print weight", "print threadIdx.x");
  if (!strstr(ran.err, "gputui: The module with render is damaged: "))
    FAIL_TEST("nothing was said of %s+%zu", section, offset);
  assert_field(3, "value", "37");
  return ran;
}

TEST(corrupt_debug_information_is_named_and_costs_only_itself) {
  assert_contains(with_damage(".debug_info", 0, 4, 0x7f).err,
                  "the unit at byte 0 of .debug_info cannot be read");
  assert_field(0, "frames.0.line", "24");
  assert_field(2, "reason", "no debug info");
  // An entry starts there.
  assert_contains(with_damage(".debug_info", 0x115, 1, 0x7f).err, "of .debug_info cannot be read");
  assert_contains(with_damage(".debug_abbrev", 0, SIZE_MAX, 0xff).err, "of .debug_info cannot be read");
  assert_contains(with_damage(".debug_line", 4, 1, 77).err, ".debug_line is of version 77");
  assert_field(0, "frames.0.line", "null");
  assert_contains(with_damage(".debug_line", 0, 4, 0x7f).err, ".debug_line reaches past the end");
  assert_contains(with_damage(".debug_frame", 0, 12, 0x7f).err, ".debug_frame reaches past the end");
  assert_contains(with_damage(".nv_debug_info_reg_sass", 0, SIZE_MAX, 'x').err, "its register map");
  assert_field(2, "value", "null");
}

TEST(a_frame_rule_that_does_not_exist_is_named) {
  static const uint8_t from_stack_pointer[] = {0x0c, 0x81, 0x80, 0x80, 0x28};
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("rich_values")), cubin = blob_last_cubin(core);
  const Blob rules = blob_section(cubin, blob_section_named(cubin, ".debug_frame"));
  for (uint8_t *at; (at = memmem(rules.data, rules.size, from_stack_pointer, sizeof from_stack_pointer));)
    *at = 0x17;
  assert_contains(BATCH(save(core, core.size), "print grid[0][0]").err,
                  "the rules in .debug_frame for inspect are malformed");
  assert_field(0, "reason", "no debug info");
}

TEST(a_cubin_that_cannot_be_read_leaves_the_threads) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob core = blob_load(arena, CORE("partial_warp"));
  blob_last_cubin(core).data[1] = 'X';
  assert_contains(BATCH(save(core, core.size), "cuda thread 3", "print threadIdx.x").err,
                  "Module 10 of 10 cannot be read: it is not an ELF file.");
  assert_field(1, "value", "3");
}

TEST(the_size_of_an_array_never_wraps) {
  BATCH(CORE("partial_warp"), "print sizeof(*(char *)0@1073741824@1073741824@16)",
        "print sizeof(*(double(*)[1000])0@1000000000)");
  assert_contains(field_text(0, "error"), "larger than any GPU's memory");
  assert_field(1, "value", "8000000000000");
}

TEST(no_name_reaches_a_shell) {
  const char *mark = scratch_path("ran");
  setenv("MARK", mark, 1);
  const char *folder = scratch_path("a b; touch $MARK; `touch $MARK` $(touch $MARK) '\"");
  const char *dump = format("%s/$(touch $MARK).zst", folder),
             *tool = format("%s/nvdisasm;touch $MARK", folder);
  assert_int_equal(mkdir(folder, 0700), 0);
  assert_int_equal(RUN("cp", CORE("partial_warp"), dump).status, 0);
  assert_int_equal(RUN("cp", "/bin/echo", tool).status, 0);
  const Ran ran = RUN("env", format("GPUTUI_NVDISASM=%s", tool), format("TMPDIR=%s", folder), gputui(),
                      "--batch", "-ex", "disassemble", "-ex", "list $(touch $MARK).cu:1", dump);
  assert_contains(ran.out, "(not decoded)");
  assert_contains(RUN(gputui(), "--batch", "-ex", "run", tool, "$(touch $MARK)", "*").out,
                  "$(touch $MARK) *\n");
  assert_int_equal(access(mark, F_OK), -1);
}

TEST(a_dump_never_replaces_a_file) {
  serve("typed_values", "", "");
  const char *precious = scratch_file("precious", "keep"), *link = scratch_path("link");
  assert_int_equal(symlink(scratch_path("elsewhere"), link), 0);
  BATCH(TARGET, "break typed_values.cu:24", "run", format("generate-core-file %s", precious),
        format("generate-core-file %s", link));
  assert_field(1, "line", "24");
  assert_contains(field_text(2, "error"), "exists");
  assert_contains(field_text(3, "error"), "exists");
  assert_string_equal(RUN("cat", precious).out, "keep");
  assert_int_equal(access(scratch_path("elsewhere"), F_OK), -1);
}

RUN_TESTS(T(a_dump_with_no_table_keeps_its_stacks_and_variables),
          T(the_start_of_the_table_gives_global_memory_back),
          T(a_cut_among_the_threads_leaves_the_rest_unknown),
          T(lost_threads_are_not_said_to_be_healthy_or_finished),
          T(compressed_dumps_open_as_far_as_they_unpack), T(a_dump_whose_writer_never_came_back_to_it_opens),
          T(another_drivers_dump_opens_by_what_is_left_of_its_table),
          T(sections_outside_the_file_are_counted), T(a_dump_of_200_gb_opens_whole_or_cut_off),
          T(what_is_no_dump_is_named), T(a_dump_past_a_limit_is_refused),
          T(unpacking_stops_at_the_dumps_own_size_and_at_the_room_there_is),
          T(a_temporary_file_is_private_and_has_no_name),
          T(corrupt_debug_information_is_named_and_costs_only_itself),
          T(a_frame_rule_that_does_not_exist_is_named), T(a_cubin_that_cannot_be_read_leaves_the_threads),
          T(the_size_of_an_array_never_wraps), T(no_name_reaches_a_shell), T(a_dump_never_replaces_a_file))
