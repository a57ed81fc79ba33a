// `info cuda program`, on libraries that nvcc built in each of its ways.
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

static Blob library(Arena *arena, const char *name) {
  return blob_load(arena, format("tests/fixtures/fatbins/%s.so.zst", name));
}

static Ran describe(Bytes file) {
  return BATCH("true", format("info cuda program %s", blob_save(file, scratch_path("a library.so"))));
}

static void describe_fixture(const char *name) {
  AUTO_ARENA Arena *arena = arena_create();
  assert_int_equal(describe(blob_bytes(library(arena, name))).status, 0);
}

TEST(debug_builds_have_lines_and_variables_however_they_are_packed) {
  static const char *const names[] = {"debug", "lz4"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    describe_fixture(names[i]);
    assert_field(0, "architectures",
                 "[{\"name\":\"sm_90\",\"cubins\":1,\"ptx\":1,\"lines\":true,\"variables\":true}]");
    assert_field(0, "kernels", "[\"bump\"]");
    assert_contains(field_text(0, "sources.0"), "/partial_warp.cu");
    assert_field(0, "note", "null");
  }
  describe_fixture("linked");
  assert_field(0, "architectures.0.cubins", "1");
  assert_contains(field_text(0, "sources.1"), "/linked_part.cu");
}

TEST(other_builds_are_told_what_they_lack) {
  describe_fixture("lines");
  assert_field(0, "architectures.0",
               "{\"name\":\"sm_80\",\"cubins\":1,\"ptx\":0,\"lines\":true,\"variables\":false}");
  assert_field(0, "architectures.1.name", "sm_90a");
  assert_field(0, "architectures.2.name", "sm_100f");
  assert_field(0, "architectures.3",
               "{\"name\":\"sm_120\",\"cubins\":0,\"ptx\":1,\"lines\":null,\"variables\":null}");
  assert_contains(field_text(0, "note"), "-G to see variables");
  describe_fixture("bare");
  assert_field(0, "architectures.0.lines", "false");
  assert_contains(field_text(0, "note"), "-lineinfo");
  describe_fixture("ptx");
  assert_contains(field_text(0, "note"), "only PTX");
}

TEST(the_program_itself_is_the_default) {
  AUTO_ARENA Arena *arena = arena_create();
  const char *path = blob_save(blob_bytes(library(arena, "debug")), scratch_path("program"));
  assert_contains(RUN(gputui(), "--batch", "-ex", "i cuda p", path).out,
                  "architecture  cubins  PTX  lines  variables\nsm_90         1       1    yes    "
                  "yes\nKernels:\n  bump\n");
  BATCH("true", "info cuda program");
  assert_field(0, "architectures", "[]");
  assert_contains(field_text(0, "note"), "holds no GPU code");
  BATCH(CORE("partial_warp"), "info cuda program", "info cuda program tests", "info cuda program tests/run",
        format("info cuda program %s", scratch_file("empty", "")));
  assert_contains(field_text(0, "error"), "A dump does not name its program");
  assert_contains(field_text(1, "error"), "is a directory");
  assert_contains(field_text(2, "error"), "but a script");
  assert_contains(field_text(3, "error"), "is empty");
}

// Offsets count from the first container, whose first image is a cubin and starts at 16.
static void describe_patched(const char *name, size_t offset, uint32_t word) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob file = library(arena, name);
  memcpy(blob_section(file, blob_section_named(file, ".nv_fatbin")).data + offset, &word, sizeof word);
  describe(blob_bytes(file));
}

TEST(damage_is_named) {
  enum { CONTAINER_SIZE = 8, HEADER_SIZE = 20, PAYLOAD_SIZE = 24, PACKED_SIZE = 32, UNPACKED_SIZE = 72 };
  describe_patched("debug", 0, 7);
  assert_contains(field_text(0, "error"), "no container starts at byte 0");
  describe_patched("debug", CONTAINER_SIZE + 4, UINT32_MAX);
  assert_contains(field_text(0, "error"), "a container reaches past the end");
  describe_patched("debug", HEADER_SIZE, 0);
  assert_contains(field_text(0, "error"), "header is too short");
  describe_patched("debug", PAYLOAD_SIZE, UINT32_MAX);
  assert_contains(field_text(0, "error"), "an image reaches past the end");
  describe_patched("debug", PACKED_SIZE, 100);
  assert_contains(field_text(0, "note"), "its zstd data is damaged");
  assert_field(0, "architectures.0.lines", "null");
  describe_patched("lz4", PACKED_SIZE, 100);
  assert_contains(field_text(0, "note"), "its LZ4 data is damaged");
  describe_patched("debug", UNPACKED_SIZE, 1 << 30);
  assert_contains(field_text(0, "note"), "unpack to 1.0 GB");
  describe_patched("lz4", UNPACKED_SIZE + 4, 1);
  assert_contains(field_text(0, "note"), "larger than the limit of 2 GB");
  AUTO_ARENA Arena *arena = arena_create();
  describe((Bytes){library(arena, "debug").data, 5000});
  assert_contains(field_text(0, "error"), "its table of sections is cut off");
}

RUN_TESTS(T(debug_builds_have_lines_and_variables_however_they_are_packed),
          T(other_builds_are_told_what_they_lack), T(the_program_itself_is_the_default), T(damage_is_named))
