// Builds the programs of this folder in the ways that the tests compare, and runs gdb on them.
#pragma once

#include <sys/stat.h>

#include "tests/support/test.h"

typedef struct {
  const char *c, *cxx, *optimisation, *debugging;
} Build;

static const Build plain_gcc = {"gcc", "g++", "-O0", "-gdwarf-5"};
// Each pair of a compiler, a level and a version of DWARF is among them.
static const Build builds[] = {{"gcc", "g++", "-O0", "-gdwarf-5"},
                               {"gcc", "g++", "-O2", "-gdwarf-4"},
                               {"clang", "clang++", "-O0", "-gdwarf-4"},
                               {"clang", "clang++", "-O2", "-gdwarf-5"}};

#define EACH_HOST_BUILD(build)                                                        \
  for (const Build *(build) = builds; (build) < builds + COUNT_OF(builds); (build)++) \
    if (has_program((build)->cxx))

static inline bool is_optimised(Build build) { return !same_text(build.optimisation, "-O0"); }

static inline void assert_built(Ran ran) {
  if (ran.status) FAIL_TEST("%s", ran.err);
}

static inline const char *folder_of(Build build) {
  const char *folder = scratch_path(format("%s%s%s", build.c, build.optimisation, build.debugging));
  mkdir(folder, 0700);
  return folder;
}

// Each is made once, with the library beside it.
static inline const char *built(const char *source, Build build) {
  const char *folder = folder_of(build), *library = format("%s/libsums.so", folder);
  const char *program = format("%s/%.*s", folder, (int)strcspn(source, "."), source);
  if (!file_is_regular(library))
    assert_built(RUN(build.c, build.optimisation, "-g", build.debugging, "-shared", "-fPIC",
                     "tests/host/library.c", "-o", library));
  if (!file_is_regular(program))
    assert_built(RUN(strstr(source, ".cc") ? build.cxx : build.c, build.optimisation, "-g", build.debugging,
                     strstr(source, ".cc") ? "-std=gnu++17" : "-std=gnu17", "-pthread",
                     format("tests/host/%s", source), library, "-o", program));
  return program;
}

// The line of a source that ends in this comment.
static inline int marked_line(const char *source, const char *mark) {
  AUTO_FREE Text text = {0};
  Error error;
  assert_true(file_read_text(format("tests/host/%s", source), &text, &error));
  const char *found = strstr(text.data, format("// %s\n", mark));
  assert_non_null(found);
  int line = 1;
  for (const char *at = text.data; at < found; at++) line += *at == '\n';
  return line;
}

static inline const char *break_at(const char *source, const char *mark) {
  return format("break %s:%d", source, marked_line(source, mark));
}

#define assert_stopped_at(command, source, mark) \
  assert_field(command, "line", format("%d", marked_line(source, mark)))

// Its output, with no help from the user's settings or from Python.
static inline const char *gdb_output(const char *program, const char *const *commands) {
  AUTO_FREE VEC(const char *) words = {0};
  const char *const start[] = {"gdb",
                               "-nx",
                               "-batch",
                               "-iex",
                               "set auto-load off",
                               "-ex",
                               "set breakpoint pending on",
                               "-ex",
                               "set width 0",
                               "-ex",
                               "set print static-members off",
                               program};
  for (size_t at = 0; at < COUNT_OF(start); at++) VEC_PUSH(words, start[at]);
  for (; *commands; commands++) {
    VEC_PUSH(words, "-ex");
    VEC_PUSH(words, *commands);
  }
  VEC_PUSH(words, NULL);
  return run("", words.items).out;
}
