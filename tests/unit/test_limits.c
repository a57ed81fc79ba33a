// Input that is small but would unfold into something huge, or that is simply too large.
#include <dwarf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/disk_space.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/module_reader.h"
#include "backend/symbols/places.h"
#include "backend/values/expression.h"
#include "backend/values/variables.h"
#include "keymaps/keymap.h"
#include "tests/support/fixtures.h"
#include "tests/support/test.h"

#define CUBIN "tests/fixtures/cubins/typed_values.sm_90.cubin.zst"
#define ADD(text, ...) \
  text_append(text, (const char *)(const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

static const char *repeated(const char *piece, size_t count) {
  AUTO_FREE Text text = {0};
  while (count--) text_add(&text, piece);
  return format("%s", text_string(&text));
}

TEST(a_temporary_file_leaves_room_on_the_disk_and_in_memory) {
  const uint64_t megabyte = 1 << 20, gigabyte = 1 << 30;
  assert_int_equal(disk_space_allowance((DiskSpace){200 * gigabyte, UINT64_MAX}), 180 * gigabyte);
  assert_int_equal(disk_space_allowance((DiskSpace){gigabyte, UINT64_MAX}), 768 * megabyte);
  assert_int_equal(disk_space_allowance((DiskSpace){64 * megabyte, UINT64_MAX}), 32 * megabyte);
  assert_int_equal(disk_space_allowance((DiskSpace){0, UINT64_MAX}), 0);
  assert_int_equal(disk_space_allowance((DiskSpace){200 * gigabyte, 8 * gigabyte}), 4 * gigabyte);
  AUTO_CLOSE const int in_memory = open("/dev/shm", O_RDONLY);
  if (in_memory < 0) SKIP("there is no /dev/shm to stand for a disk in memory");
  assert_in_range(disk_space_for(in_memory).memory, 1, 1ULL << 50);
}

TEST(a_name_that_doubles_at_each_step_stays_mangled) {
  static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  AUTO_FREE Text symbol = {0};
  text_add(&symbol, "_Z1f1AIiiE");
  for (int level = 0; level < 35; level++) {
    text_printf(&symbol, "S_IS%c_S%c_E", digits[level], digits[level]);
    if (level != 1) continue;
    Strings types = demangle_parameters(symbol.data);
    assert_string_equal(types.items[1], "A<A<int, int>, A<int, int> >");
    strings_free(&types);
  }
  AUTO_FREE char *name = demangle_name(symbol.data);
  assert_string_equal(name, symbol.data);
  AUTO_FREE char *deep = demangle_name(format("_Z1f%si", repeated("P", 1000000)));
  assert_true(starts_with(deep, "_Z1fPPP"));
}

TEST(a_record_that_inherits_from_itself_is_searched_once) {
  Type type = {.kind = TYPE_RECORD, .name = "Loop", .size = 4};
  const Member bases[] = {
      {"Loop", &type, .is_base = true}, {"Loop", &type, .is_base = true}, {.name = "x", .type = &type_int}};
  type.members = &(Members){bases, COUNT_OF(bases)};
  Value member;
  assert_false(lookup_member(value_at(&type, (Address){0}), "absent", &member));
  assert_true(lookup_member(value_at(&type, (Address){0}), "x", &member));
}

TEST(expressions_are_bounded_in_length_and_depth) {
  AUTO_ARENA Arena *arena = arena_create();
  Error error;
  assert_non_null(expression_parse(arena, format("%s1%s", repeated("(", 150), repeated(")", 150)), &error));
  static const char *const nestings[] = {
      "(", "-", "a[", "a?a:", "a=", "(int)", "sizeof ", "abs(", "a+", "a."};
  for (size_t i = 0; i < COUNT_OF(nestings); i++) {
    assert_null(expression_parse(arena, format("%sa", repeated(nestings[i], 1000)), &error));
    assert_contains(error.message, "nested more than 200 deep");
  }
  assert_null(expression_parse(arena, repeated("a", 16385), &error));
  assert_contains(error.message, "at most 16,384 characters");
}

static const char *sparse_file(const char *name, off_t size) {
  const char *path = scratch_file(name, "");
  assert_int_equal(truncate(path, size), 0);
  return path;
}

TEST(keymaps_are_bounded_in_size_bindings_and_complaints) {
  Keymap keymap;
  Error error;
  assert_false(keymap_init(&keymap, sparse_file("keys", 2 << 20), &error));
  assert_contains(error.message, "larger than 1 MB");
  keymap_apply(&keymap, "keys", repeated("nonsense\n", 1000));
  assert_int_equal(keymap.problems.count, 101);
  assert_string_equal(keymap.problems.items[100], "keys: 900 more lines were skipped.");
  AUTO_FREE Text lines = {0};
  for (uint32_t i = 0; i < 4096; i++) {
    text_add(&lines, "bind global ");
    text_add_codepoint(&lines, 0x4e00 + i);
    text_add(&lines, " quit\n");
  }
  keymap_apply(&keymap, "keys", lines.data);
  assert_int_equal(keymap.bindings.count, 4096);
  assert_contains(keymap.problems.items[101], "at most 4,096 bindings");
  keymap_deinit(&keymap);
}

TEST(a_source_that_is_huge_or_no_file_is_not_read) {
  Sources sources = {0};
  assert_contains(sources_load(&sources, sparse_file("huge.cu", 10LL << 30))->problem, "larger than 256 MB");
  assert_contains(
      sources_load(&sources, scratch_file("long.cu", repeated(repeated("\n", 1024), 8193)))->problem,
      "more than 8,388,608 lines");
  assert_int_equal(mkfifo(scratch_path("pipe.cu"), 0600), 0);
  assert_contains(sources_load(&sources, scratch_path("pipe.cu"))->problem, "Cannot find");
  assert_int_equal(sources_load(&sources, "/proc/self/status")->count, 0);
  sources_deinit(&sources);
}

// What is wrong with a cubin, once its lines and scopes have been read.
static const char *damage_of(Arena *arena, Bytes cubin) {
  const Image image = {.arena = arena, .bytes = cubin};
  Module *module = module_create(&image);
  line_table_of(module);
  debug_info_find_type(module, "t");
  const char *damage = format("%s", module->damage ? module->damage : "none");
  module_destroy(module);
  return damage;
}

static Blob replaced(Arena *arena, Blob cubin, const char *name, const Text *contents) {
  // The relocations were for the old contents.
  if (strcmp(name, ".debug_abbrev") != 0) {
    const size_t relocations = blob_section_named(cubin, format(".rela%s", name));
    blob_set_header(cubin, relocations, (Elf64_Shdr){0});
  }
  return blob_with_section(arena, cubin, blob_section_named(cubin, name),
                           (Bytes){(uint8_t *)contents->data, contents->length});
}

static void set_length(Text *text, size_t at) {
  const uint32_t length = text->length - at - sizeof length;
  memcpy(text->data + at, &length, sizeof length);
}

static const char *damage_of_lines(const char *directory, size_t files, size_t inlined_calls) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Text unit = {0};
  ADD(&unit, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 1, 1, 0, 1, 2, 0);
  text_append(&unit, directory, strlen(directory) + 1);
  ADD(&unit, 0);
  while (files--) ADD(&unit, 'f', 0, 1, 0, 0);
  ADD(&unit, 0);
  set_length(&unit, 6);
  for (size_t row = 0; row <= inlined_calls; row++)
    ADD(&unit, 0, 4, 0x90, row | 0x80, row >> 7, 0, DW_LNS_copy);
  ADD(&unit, 0, 1, DW_LNE_end_sequence);
  set_length(&unit, 0);
  return damage_of(arena, blob_bytes(replaced(arena, blob_load(arena, CUBIN), ".debug_line", &unit)));
}

TEST(line_tables_are_bounded) {
  assert_string_equal(damage_of_lines(repeated("d", 4000), 100, 512), "none");
  assert_contains(damage_of_lines("d", 1, 513), "nests its inlined calls too deep");
  assert_contains(damage_of_lines(repeated("d", 5000), 1, 0), "longer than any file's");
  assert_contains(damage_of_lines(repeated("d", 4000), 100000, 0),
                  ".debug_line unfolds to more than 32 times");
}

static const char *damage_of_namespaces(const char *name, size_t depth, uint8_t version, uint8_t kind) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Text forms = {0}, unit = {0};
  ADD(&forms, 1, DW_TAG_compile_unit, 1, 0, 0, 2, DW_TAG_namespace, 1, DW_AT_name, DW_FORM_string, 0, 0, 0);
  ADD(&unit, 0, 0, 0, 0, version, 0);
  if (version == 5)
    ADD(&unit, kind, 8, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 1);
  else
    ADD(&unit, 0, 0, 0, 0, 8, 1);
  for (size_t i = 0; i < depth; i++) {
    ADD(&unit, 2);
    text_append(&unit, name, strlen(name) + 1);
  }
  for (size_t i = 0; i <= depth; i++) ADD(&unit, 0);
  set_length(&unit, 0);
  const Blob cubin = replaced(arena, blob_load(arena, CUBIN), ".debug_abbrev", &forms);
  return damage_of(arena, blob_bytes(replaced(arena, cubin, ".debug_info", &unit)));
}

TEST(debug_entries_are_bounded) {
  assert_string_equal(damage_of_namespaces("n", 500, 2, 0), "none");
  assert_contains(damage_of_namespaces("n", 20000, 2, 0), "nested more than 512 deep");
  assert_contains(damage_of_namespaces(repeated("n", 2000), 500, 2, 0),
                  ".debug_info unfolds to more than 32 times");
  assert_contains(damage_of_namespaces("n", 1, 5, DW_UT_skeleton), "of a kind that no cubin has");
}

TEST(a_type_that_is_made_of_itself_is_named) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Text forms = {0}, unit = {0};
  ADD(&forms, 1, DW_TAG_compile_unit, 1, 0, 0);
  ADD(&forms, 2, DW_TAG_typedef, 0, DW_AT_name, DW_FORM_string, DW_AT_type, DW_FORM_ref1, 0, 0, 0);
  ADD(&unit, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 8, 1, 2, 't', 0, 12, 0);
  set_length(&unit, 0);
  const Blob cubin = replaced(arena, blob_load(arena, CUBIN), ".debug_abbrev", &forms);
  assert_string_equal(damage_of(arena, blob_bytes(replaced(arena, cubin, ".debug_info", &unit))),
                      "the type at byte 12 of .debug_info is made of itself");
}

TEST(a_cubins_outline_is_checked_before_the_libraries_see_it) {
  AUTO_ARENA Arena *arena = arena_create();
  const Blob cubin = blob_load(arena, CUBIN);
  assert_string_equal(damage_of(arena, blob_bytes(cubin)), "none");
  assert_contains(damage_of(arena, (Bytes){cubin.data, 1000}), "its table of sections is cut off");
  assert_contains(damage_of(arena, (Bytes){cubin.data, 3ULL << 30}), "larger than the limit of 2 GB");
  const size_t number = blob_section_named(cubin, ".debug_info");
  Elf64_Shdr header = blob_header(cubin, number);
  header.sh_size = cubin.size;
  blob_set_header(cubin, number, header);
  assert_string_equal(damage_of(arena, blob_bytes(cubin)), ".debug_info is cut off");
  header.sh_flags = SHF_COMPRESSED;
  blob_set_header(cubin, number, header);
  assert_contains(damage_of(arena, blob_bytes(cubin)), "is marked as compressed");
  for (size_t at = 1; at < 20; at++)
    blob_set_header(cubin, at, (Elf64_Shdr){.sh_type = SHT_RELA, .sh_size = cubin.size});
  assert_contains(damage_of(arena, blob_bytes(cubin)), "its sections overlap");
}

// libdw would open the named file for a string of this form, and a pipe there would block it for ever.
TEST(no_file_that_a_cubin_names_is_opened) {
  static const char link[] = ".gnu_debugaltlink";
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Text forms = {0}, unit = {0}, target = {0};
  ADD(&forms, 1, DW_TAG_compile_unit, 1, 0, 0, 2, DW_TAG_namespace, 0, DW_AT_name, 0xa1, 0x3e, 0, 0, 0);
  ADD(&unit, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 8, 1, 2, 0, 0, 0, 0, 0);
  set_length(&unit, 0);
  assert_int_equal(mkfifo(scratch_path("alternative"), 0600), 0);
  text_add(&target, scratch_path("alternative"));
  ADD(&target, 0, 1, 2, 3, 4);
  Blob cubin = replaced(arena, replaced(arena, blob_load(arena, CUBIN), ".debug_abbrev", &forms),
                        ".debug_info", &unit);
  const size_t number = blob_section_named(cubin, ".nv_debug_info_reg_type");
  memcpy(
      blob_section(cubin, blob_section_named(cubin, ".shstrtab")).data + blob_header(cubin, number).sh_name,
      link, sizeof link);
  cubin = blob_with_section(arena, cubin, number, (Bytes){(uint8_t *)target.data, target.length});
  assert_contains(damage_of(arena, blob_bytes(cubin)), "the name at byte 12 of .debug_info cannot be read");
}

RUN_TESTS(T(a_temporary_file_leaves_room_on_the_disk_and_in_memory),
          T(a_name_that_doubles_at_each_step_stays_mangled),
          T(a_record_that_inherits_from_itself_is_searched_once),
          T(expressions_are_bounded_in_length_and_depth),
          T(keymaps_are_bounded_in_size_bindings_and_complaints),
          T(a_source_that_is_huge_or_no_file_is_not_read), T(line_tables_are_bounded),
          T(debug_entries_are_bounded), T(a_type_that_is_made_of_itself_is_named),
          T(a_cubins_outline_is_checked_before_the_libraries_see_it), T(no_file_that_a_cubin_names_is_opened))
