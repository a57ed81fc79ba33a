// Sources and command files as editors save them, sources that have moved or changed, and spaces in paths.
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "backend/symbols/source.h"
#include "tests/support/fixtures.h"
#include "tests/support/job.h"
#include "tests/support/standin.h"

enum { HOUR = 3600 };

static const char *binary_file(const char *name, const void *bytes, size_t size) {
  return blob_save((Bytes){bytes, size}, scratch_path(name));
}

// Its lines joined by |, and then its note; or its problem.
static const char *decoded(const char *encoding, const void *bytes, size_t size) {
  Sources sources = {.encoding = encoding};
  const SourceText *source = sources_load(&sources, binary_file("a.cu", bytes, size));
  const char *text = format("%s", source->problem ? source->problem : "");
  for (size_t at = 0; at < source->count; at++)
    text = format("%s%s%s", text, at ? "|" : "", source->lines[at]);
  if (source->note) text = format("%s (%s)", text, source->note);
  sources_deinit(&sources);
  return text;
}
#define DECODED_AS(encoding, literal) decoded(encoding, literal, sizeof(literal) - sizeof *(literal))
#define DECODED(literal) DECODED_AS(NULL, literal)

static const char *noted(const char *lines, int line, const char *encoding) {
  return format(
      "%s (Line %d of %s is not valid %s; name the file's encoding with --source-encoding, such as GBK or "
      "CP1252.)",
      lines, line, scratch_path("a.cu"), encoding);
}

TEST(line_ends_and_byte_order_marks_leave_no_trace) {
  assert_string_equal(DECODED("\xef\xbb\xbfint a;\r\n\r\n\tint b;\nlast"), "int a;||\tint b;|last");
  assert_string_equal(DECODED("one\rtwo\r"), "one|two");
  assert_string_equal(DECODED(u"\ufeffint a;\r\n// 中文 😀 é\r\n"), "int a;|// 中文 😀 é");
  assert_string_equal(DECODED("\xfe\xff\0a\0\n\x4e\x2d\xd8\x3d\0b\0"),
                      noted("a|中\ufffdb\ufffd", 2, "UTF-16"));
  assert_string_equal(DECODED("\xff\xfe"), "");
  assert_contains(DECODED(u"no mark"), "is UTF-16 with no byte order mark");
  assert_contains(DECODED(U"\ufeffwide"), "UTF-32");
}

TEST(bad_bytes_are_replaced_and_the_utf8_beside_them_is_kept) {
  assert_string_equal(DECODED("// 计算每个线程的和\n// Größe \ufffd"), "// 计算每个线程的和|// Größe \ufffd");
  assert_string_equal(DECODED("// 中文\n// Gr\366\337e ± é"),
                      noted("// 中文|// Gr\ufffd\ufffde ± é", 2, "UTF-8"));
  assert_string_equal(DECODED("a\rb\rc\351"), noted("a|b|c\ufffd", 3, "UTF-8"));
  assert_string_equal(DECODED("\364\220\200\200!"), noted("\ufffd\ufffd\ufffd\ufffd!", 1, "UTF-8"));
}

TEST(a_named_encoding_is_obeyed_unless_the_file_has_a_mark) {
  assert_string_equal(DECODED_AS("cp1252", "// Gr\366\337e\n// cr\351\351e \223ici\224"),
                      "// Größe|// créée “ici”");
  assert_string_equal(DECODED_AS("latin1", "// \251 M\374ller"), "// © Müller");
  assert_string_equal(
      DECODED_AS("GBK", "int a; // \274\306\313\343\317\337\263\314\243\254ok\r\n// \302\261\n"),
      "int a; // 计算线程，ok|// 卤");
  assert_string_equal(DECODED_AS("EUC-KR", "\307\321\261\333"), "한글");
  assert_string_equal(DECODED_AS("CP1258", "last a"), "last a");
  assert_string_equal(DECODED_AS("UTF-16LE", u"no mark\r\n中"), "no mark|中");
  assert_string_equal(DECODED_AS("UTF-32", U"\ufeffwide"), "wide");
  assert_string_equal(DECODED_AS("GBK", "\ufeff线程"), "线程");
  assert_string_equal(DECODED_AS("GBK", u"\ufeff线程"), "线程");
  assert_string_equal(DECODED_AS("GBK", "a\n\274\nb"), noted("a|\ufffd|b", 2, "GBK"));
}

TEST(any_bytes_become_utf8_and_keep_their_lines) {
  static const char *const encodings[] = {NULL, "GBK", "CP1252"};
  for (int round = 0; round < 2000; round++) {
    char bytes[32] = "a";
    const uint64_t lowest = round % 2 ? 0xa1 : 0x20;
    for (size_t at = 1; at < 1 + random_below(sizeof bytes - 1); at++)
      bytes[at] = (char)(lowest + random_below(0x100 - lowest));
    Sources sources = {.encoding = encodings[round % COUNT_OF(encodings)]};
    const SourceText *source = sources_load(&sources, scratch_file("a.cu", format("%s\nend", bytes)));
    assert_int_equal(source->count, 2);
    json_auto_t *only_if_valid = json_string(source->lines[0]);
    assert_non_null(only_if_valid);
    assert_string_equal(source->lines[1], "end");
    sources_deinit(&sources);
  }
}

static const char *copy_of(const char *from, const char *name, int age) {
  const char *path = scratch_path(name);
  assert_int_equal(RUN("install", "-D", from, path).status, 0);
  const struct timespec when = {.tv_sec = time(NULL) - age};
  assert_int_equal(utimensat(AT_FDCWD, path, (const struct timespec[]){when, when}, 0), 0);
  return path;
}

#define SOURCE "tests/programs/typed_values.cu"
#define STOP "typed_values.cu:24"

TEST(a_moved_source_is_found_beside_the_dump_or_through_a_map) {
  const char *dump = copy_of(CORE("typed_values"), "my dumps/a b.core", 0);
  const Ran lost = RUN(gputui(), "--batch", "-ex", "list", dump);
  assert_contains(lost.err, "Cannot find /src/programs/typed_values.cu; say where");
  copy_of(SOURCE, "my sources/typed_values.cu", 0);
  const char *output = scratch_path("my dumps/the results.txt");
  const Ran mapped =
      RUN(gputui(), "--batch", "--source-map", format("/src/programs/=%s", scratch_path("my sources")),
          "--output", output, "-ex", "list", dump);
  assert_string_equal(mapped.err, "");
  assert_contains(file_text(output), "weight");
  copy_of(SOURCE, "my dumps/programs/typed_values.cu", 0);
  assert_int_equal(symlink(dump, scratch_path("link.core")), 0);
  assert_string_equal(RUN(gputui(), "--batch", "-ex", "list", dump).out, file_text(output));
  assert_string_equal(RUN(gputui(), "--batch", "-ex", "list", scratch_path("link.core")).out,
                      file_text(output));
}

static void assert_warned_once(Ran ran, const char *warning) {
  assert_int_equal(ran.status, 0);
  assert_contains(ran.err, warning);
  assert_lacks(strstr(ran.err, warning) + 1, warning);
}

TEST(a_source_that_is_newer_than_the_dump_gets_one_warning) {
  const char *dump = copy_of(CORE("typed_values"), "stale/a.core", 0);
  copy_of(SOURCE, "stale/typed_values.cu", -HOUR);
  assert_warned_once(RUN(gputui(), "--batch", "-ex", "list", "-ex", "list 12", dump),
                     "stale/typed_values.cu is newer than the dump");
  terminal_start(140, 40, "", (const char *const[]){gputui(), dump, NULL});
  see("is newer than the dump");
  terminal_quit();
}

TEST(a_source_that_is_not_utf8_is_shown_with_a_note_that_names_the_flag) {
  const char *dump = copy_of(CORE("typed_values"), "western/a.core", 0);
  const char *text = file_text(SOURCE), *stop = strstr(text, "// STOP");
  scratch_file("western/typed_values.cu",
               format("%.*s// Gr\366\337e%s", (int)(stop - text), text, stop + strlen("// STOP")));
  const Ran plain = RUN(gputui(), "--batch", "-ex", "list", "-ex", "list", dump);
  assert_contains(plain.out, "// Gr\ufffd\ufffde");
  assert_warned_once(plain, "--source-encoding");
  assert_contains(RUN(gputui(), "--batch", "--json", "-ex", "list", dump).out, "\"note\": \"Line 24 of ");

  const Ran named = RUN(gputui(), "--batch", "--source-encoding", "latin1", "-ex", "list", dump);
  assert_contains(named.out, "// Größe");
  assert_string_equal(named.err, "");
  assert_refused(RUN(gputui(), "--source-encoding", "klingon", dump), "no encoding \"klingon\"");
  assert_refused(RUN(gputui(), "--source-encoding=", dump), "no encoding \"\"");

  terminal_start(240, 40, "", (const char *const[]){gputui(), dump, NULL});
  see("// Gr\ufffd\ufffde");
  see_together("Line 24 of", "--source-encoding");
  type("j");
  see("typed_values.cu, needs --source-encoding");
  terminal_quit();
}

static Ran run_twice(const char *program) {
  serve("typed_values", "", "");
  return RUN(gputui(), "--batch", "--timeout=30", "-b", STOP, "-ex", "run", "-ex", "list", "-ex", "run",
             "-ex", "list", program, LIBRARY);
}

TEST(a_source_beside_the_program_is_found_and_its_age_is_checked) {
  copy_of(PROGRAM, "my bin/my app", -HOUR);
  copy_of(SOURCE, "my bin/typed_values.cu", 0);
  setenv("PATH", format("%s:%s", getenv("PATH"), scratch_path("my bin")), 1);
  const Ran fresh = run_twice("my app");
  assert_int_equal(fresh.status, 0);
  assert_contains(fresh.out, "weight");
  assert_lacks(fresh.err, "is newer");
  copy_of(SOURCE, "my bin/typed_values.cu", -2 * HOUR);
  assert_warned_once(run_twice(scratch_path("my bin/my app")),
                     "my bin/typed_values.cu is newer than the program");
}

TEST(commands_take_paths_with_spaces) {
  BATCH("true", "break 'my dir/a b.cu:10'", "break \"my dir/a b.cu\":11 if n", "break a b.cu:12");
  assert_field(0, "location", "a b.cu:10");
  assert_field(1, "location", "a b.cu:11");
  assert_field(1, "condition", "n");
  assert_field(2, "location", "a b.cu:12");
  BATCH("true", "break 'what if not.cu:3' if c == 'a'");
  assert_field(0, "location", "what if not.cu:3");
  assert_field(0, "condition", "c == 'a'");
  serve("typed_values", "", "");
  const char *quoted = scratch_path("a quoted.core"), *bare = scratch_path("a bare.core");
  BATCH(TARGET, "break " STOP, "run", format("generate-core-file '%s'", quoted), format("gcore %s", bare));
  assert_field(2, "file", quoted);
  assert_field(3, "file", bare);
  assert_true(file_is_regular(quoted) && file_is_regular(bare));
}

static const char *outcome_of(const char *commands) {
  const Ran ran = RUN(gputui(), "--batch", SOURCE_MAP, "-x", commands, CORE("typed_values"));
  assert_string_equal(ran.err, "");
  assert_int_equal(ran.status, 0);
  return ran.out;
}

TEST(an_untidy_command_file_means_the_same_as_a_clean_one) {
  static const uint16_t untidy[] =
      u"\ufeff  # a comment\r\n\r\n CUDA  Block 0\tTHREAD 37 \r\nPRINT/X  wide\t\r\nBreak shade\tIF\tweight "
      u"> 1\r\n"
      "COMMANDS 1\r\n\tSilent\r\n  print weight\r\nEND \r\nbreak -LAUNCH render\r\ncommands 2 SILENT ;  "
      "End\r\n"
      "INFO  Cuda\tWARPS All\r\nSet Step BLOCK\r\nstacks ALL\r\nmemory history AS float BY 2\r\nbreak "
      "Block\r\n"
      "Info Breakpoints";
  const char *clean = outcome_of(scratch_file(
      "clean",
      "cuda block 0 thread 37\nprint/x wide\nbreak shade if weight > 1\ncommands 1\nsilent\nprint "
      "weight\nend\n"
      "break -launch render\ncommands 2 silent\ninfo cuda warps all\nset step block\nstacks all\n"
      "memory history as float by 2\nbreak Block\ninfo breakpoints\n"));
  assert_contains(clean, "runs silent; print weight");
  assert_contains(clean, "function named Block");
  AUTO_FREE Text utf8 = {0};
  for (const uint16_t *at = untidy; *at; at++) text_add_codepoint(&utf8, *at);
  assert_string_equal(outcome_of(scratch_file("my commands", utf8.data)), clean);
  assert_string_equal(outcome_of(binary_file("wide", untidy, sizeof untidy - sizeof *untidy)), clean);
}

RUN_TESTS(T(any_bytes_become_utf8_and_keep_their_lines), T(line_ends_and_byte_order_marks_leave_no_trace),
          T(bad_bytes_are_replaced_and_the_utf8_beside_them_is_kept),
          T(a_named_encoding_is_obeyed_unless_the_file_has_a_mark),
          T(a_source_that_is_not_utf8_is_shown_with_a_note_that_names_the_flag),
          T(a_moved_source_is_found_beside_the_dump_or_through_a_map),
          T(a_source_that_is_newer_than_the_dump_gets_one_warning),
          T(a_source_beside_the_program_is_found_and_its_age_is_checked), T(commands_take_paths_with_spaces),
          T(an_untidy_command_file_means_the_same_as_a_clean_one))
