// The check of includes that `make lint` runs, on small trees.
#include "tests/support/test.h"

// `files` holds a path and the one that it includes, or "", in turn.
static Ran check(const char *name, const char *const *files) {
  AUTO_FREE char *script = realpath(".ci/check_includes.py", NULL);
  for (; *files; files += 2) {
    const char *contents = scratch_file("contents", *files[1] ? format("#include \"%s\"\n", files[1]) : "");
    assert_int_equal(RUN("install", "-D", contents, scratch_path(format("%s/%s", name, files[0]))).status, 0);
  }
  return RUN("env", "-C", scratch_path(name), "python3", "-B", script);
}
#define CHECK(name, ...) check(name, (const char *const[]){__VA_ARGS__, NULL})

static void assert_found(Ran ran, const char *problem) {
  assert_int_equal(ran.status, 1);
  assert_contains(ran.err, problem);
}

TEST(includes_must_point_down) {
  if (!has_program("python3")) SKIP("there is no python3");
  assert_int_equal(CHECK("down", "backend/isa/a.c", "backend/base/b.h", "backend/base/b.h", "").status, 0);
  assert_found(CHECK("up", "backend/isa/a.c", "backend/symbols/b.h"),
               "backend/isa/a.c:1: includes backend/symbols/b.h, but");
  assert_found(CHECK("barred", "views/a.c", "backend/commands/b.h"), "which views must not use");
  assert_found(CHECK("relative", "views/a.c", "views/../tui/b.h"), "not a path from the root");
  assert_found(CHECK("stray", "backend/new/a.c", ""), "backend/new/a.c is in no layer");
}

TEST(the_rest_of_control_lies_below_the_debugger) {
  if (!has_program("python3")) SKIP("there is no python3");
  const char *debugger = "backend/control/debugger.h";
  assert_found(CHECK("below", "backend/control/run/a.c", debugger, debugger, ""), "lies below the debugger");
  const Ran above =
      CHECK("above", "backend/commands/a.c", debugger, "backend/control/debugger.c", debugger, debugger, "");
  assert_int_equal(above.status, 0);
}

TEST(neither_headers_nor_modules_may_form_a_circle) {
  if (!has_program("python3")) SKIP("there is no python3");
  assert_found(CHECK("headers", "views/a.h", "views/b.h", "views/b.h", "views/c.h", "views/c.h", "views/a.h"),
               "circle");
  assert_found(
      CHECK("modules", "views/a.c", "views/b.h", "views/a.h", "", "views/b.c", "views/a.h", "views/b.h", ""),
      "circle");
  assert_int_equal(
      CHECK("inner", "views/a.c", "views/inner.h", "views/inner.h", "views/a.h", "views/a.h", "").status, 0);
}

RUN_TESTS(T(includes_must_point_down), T(the_rest_of_control_lies_below_the_debugger),
          T(neither_headers_nor_modules_may_form_a_circle))
