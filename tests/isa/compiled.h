// Cubins that nvcc builds for a test. They are kept in build/isa, since the suite is run several times.
#pragma once

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/index.h"
#include "tests/support/job.h"

#define NEED_TOOLKIT() \
  if (!has_program("nvcc") || !has_program("nvdisasm")) SKIP("this needs nvcc and nvdisasm on the PATH")

// With no `path`, the source is put in a file that the cubin outlasts.
static inline const char *compile_source(const char *source, const char *path, const char *architecture,
                                         bool is_optimised) {
  uint64_t hash = hash_with_text(hash_with_text(0, source), RUN("nvcc", "--version").out);
  if (path) hash = hash_with_text(hash, path);
  const char *cubin = format("build/isa/%016lx.sm_%s%s.cubin", hash, architecture, is_optimised ? "" : ".g");
  if (file_is_regular(cubin)) return cubin;
  mkdir("build", 0777);
  mkdir("build/isa", 0777);
  const char *partial = format("%s.%d", cubin, getpid());
  const Ran ran = RUN("nvcc", "-w", "-O3", is_optimised ? "-lineinfo" : "-G", "-cubin", "-gencode",
                      format("arch=compute_%s,code=sm_%s", architecture, architecture), "-o", partial,
                      path ? path : scratch_file("kernels.cu", source));
  if (ran.status) FAIL_TEST("nvcc ended with %d: %s", ran.status, ran.err);
  assert_int_equal(rename(partial, cubin), 0);
  return cubin;
}

// These return the cubin's path. `architecture` is as in "90a".
static inline const char *compile_cubin_as(const char *source, const char *architecture, bool is_optimised) {
  return compile_source(source, NULL, architecture, is_optimised);
}

static inline const char *compile_file(const char *path, const char *architecture, bool is_optimised) {
  AUTO_FREE char *whole = path_absolute(path);
  return compile_source(file_text(path), whole, architecture, is_optimised);
}

static inline const char *compile_cubin(const char *source, const char *architecture) {
  return compile_cubin_as(source, architecture, true);
}
