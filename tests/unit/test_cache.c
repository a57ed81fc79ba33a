// The cache on disk, and SASS in it.
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/cache.h"
#include "tests/support/job.h"

static const Cache cache = {"things", 4000};

static Bytes bytes_of(const char *text) { return (Bytes){(const uint8_t *)text, strlen(text)}; }
static void store(const char *key, const char *value) { cache_store(cache, bytes_of(key), bytes_of(value)); }
static const char *folder(void) { return format("%s/gputui/things", getenv("XDG_CACHE_HOME")); }
static const char *entry(const char *key) { return format("%s/%016lx", folder(), bytes_hash(bytes_of(key))); }

static const char *find(const char *key) {
  AUTO_FREE Text value = {0};
  return cache_find(cache, bytes_of(key), &value) ? format("%s", text_string(&value)) : "(missing)";
}

static struct stat status_of(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  return status;
}

TEST(an_entry_is_private_and_a_folder_that_is_not_goes_unused) {
  setenv("XDG_CACHE_HOME", scratch_path("private"), 1);
  assert_string_equal(find("key"), "(missing)");
  store("key", "value");
  assert_string_equal(find("key"), "value");
  assert_int_equal(status_of(folder()).st_mode & 0777, 0700);
  assert_int_equal(status_of(entry("key")).st_mode & 0777, 0600);
  chmod(folder(), 0777);
  assert_string_equal(find("key"), "(missing)");
}

TEST(with_no_folder_named_it_is_in_the_home) {
  setenv("XDG_CACHE_HOME", "relative", 1);
  setenv("HOME", scratch_path(""), 1);
  store("key", "at home");
  setenv("XDG_CACHE_HOME", scratch_path(".cache"), 1);
  assert_string_equal(find("key"), "at home");
}

TEST(a_damaged_or_misnamed_entry_is_a_miss_and_is_replaced) {
  setenv("XDG_CACHE_HOME", scratch_path("damaged"), 1);
  store("key", "value");
  for (off_t at = status_of(entry("key")).st_size; at--;) {
    AUTO_CLOSE const int file = open(entry("key"), O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(file, "\xa5", 1, at), 1);
    assert_string_equal(find("key"), "(missing)");
    store("key", "value");
    assert_int_equal(truncate(entry("key"), at), 0);
    assert_string_equal(find("key"), "(missing)");
    store("key", "value");
    assert_string_equal(find("key"), "value");
  }
  assert_int_equal(link(entry("key"), entry("yek")), 0);
  assert_string_equal(find("yek"), "(missing)");
}

TEST(the_entries_used_longest_ago_make_room) {
  setenv("XDG_CACHE_HOME", scratch_path("bounded"), 1);
  const char *value = format("%900s", "");
  for (int at = 0; at < 4; at++) {
    const char *key = format("%d", at);
    store(key, value);
    assert_int_equal(utimensat(AT_FDCWD, entry(key), (struct timespec[]){{at, 0}, {at, 0}}, 0), 0);
  }
  assert_string_equal(find("0"), value);
  store("4", value);
  store("too large", format("%1000s", ""));
  assert_string_equal(find("0"), value);
  assert_string_equal(find("1"), "(missing)");
  glob_t entries;
  assert_int_equal(glob(format("%s/*", folder()), 0, NULL, &entries), 0);
  assert_int_equal(entries.gl_pathc, 4);
  globfree(&entries);
}

// One that adds a mark to a file each time that it runs.
static void install_nvdisasm(const char *instruction, int status) {
  const char *path =
      scratch_file("nvdisasm", format("#!/bin/sh\nprintf x >>%s\necho '/*0000*/ %s ;'\nexit %d\n",
                                      scratch_path("runs"), instruction, status));
  chmod(path, 0700);
  setenv("GPUTUI_NVDISASM", path, 1);
}

static void assert_disassembles(const char *core, const char *instruction, const char *runs) {
  RUN("cp", core, scratch_path("moved.core"));
  BATCH(scratch_path("moved.core"), "disassemble");
  assert_field(0, "instructions.0.text", instruction);
  assert_string_equal(file_text(scratch_path("runs")), runs);
}

TEST(nvdisasm_runs_once_for_the_same_code_and_again_when_either_changes) {
  setenv("XDG_CACHE_HOME", scratch_path("sass-cache"), 1);
  install_nvdisasm("OLD", 0);
  assert_disassembles(CORE("partial_warp"), "OLD", "x");
  assert_disassembles(CORE("partial_warp"), "OLD", "x");
  assert_disassembles(CORE("lone_threads"), "OLD", "xx");
  install_nvdisasm("NEWER", 0);
  assert_disassembles(CORE("partial_warp"), "NEWER", "xxx");
  install_nvdisasm("FAILING", 1);
  assert_disassembles(CORE("partial_warp"), "(missing)", "xxxx");
  assert_disassembles(CORE("partial_warp"), "(missing)", "xxxxx");
}

RUN_TESTS(T(an_entry_is_private_and_a_folder_that_is_not_goes_unused),
          T(with_no_folder_named_it_is_in_the_home), T(a_damaged_or_misnamed_entry_is_a_miss_and_is_replaced),
          T(the_entries_used_longest_ago_make_room),
          T(nvdisasm_runs_once_for_the_same_code_and_again_when_either_changes))
