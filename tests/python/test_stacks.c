// Python's frames in host stacks, against what Python itself says of them.
#include "backend/target/host/process.h"
#include "tests/support/pythons.h"

static const char *text_of(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

static json_t *thread_with_id(size_t command, const char *id) {
  size_t at;
  json_t *thread;
  json_array_foreach (field(command, "threads"), at, thread) {
    if (json_integer_value(json_object_get(thread, "tid")) == strtol(id, NULL, 10)) return thread;
  }
  FAIL_TEST("there is no thread %s", id);
}

static void assert_python_frames(const json_t *thread, const json_t *expected) {
  size_t at, count = 0;
  json_t *frame;
  json_array_foreach (json_object_get(thread, "frames"), at, frame) {
    if (same_text(text_of(frame, "language"), "native")) continue;
    AUTO_FREE char *shown = xformat("%s %s:%lld", text_of(frame, "function"), text_of(frame, "file"),
                                    json_integer_value(json_object_get(frame, "line")));
    assert_string_equal(text_of(frame, "language"), "python");
    if (count == json_array_size(expected)) FAIL_TEST("Python has no frame %s", shown);
    assert_string_equal(shown, json_string_value(json_array_get(expected, count++)));
  }
  assert_int_equal(count, json_array_size(expected));
}

static void assert_stacks_are_pythons(size_t command, size_t threads) {
  json_t *stacks = json_load_file(scratch_path("stacks.json"), 0, NULL), *stack;
  const char *id;
  assert_int_equal(json_object_size(stacks), threads);
  json_object_foreach(stacks, id, stack) assert_python_frames(thread_with_id(command, id), stack);
  json_decref(stacks);
}

// The names of a thread's Python frames, with one of its native ones.
static const char *outline(const json_t *thread, const char *native) {
  AUTO_FREE Text text = {0};
  size_t at;
  json_t *frame;
  json_array_foreach (json_object_get(thread, "frames"), at, frame) {
    const char *function = text_of(frame, "function");
    if (same_text(text_of(frame, "language"), "python") || same_text(function, native))
      text_printf(&text, "%s ", function);
  }
  return format("%s", text_string(&text));
}

TEST_EACH_PYTHON(every_thread_has_the_frames_that_python_gives) {
  enum { THREADS = 16, IN_CALLBACK = 8 };
  const pid_t job = scene_start(python, "variety");
  BATCH(attached_to(job), "thread apply all bt", "info threads");
  assert_stacks_are_pythons(0, THREADS);

  const json_t *in_callback = json_array_get(field(0, "threads"), IN_CALLBACK);
  assert_string_equal(text_of(in_callback, "note"), "");
  assert_contains(outline(in_callback, "bsearch"), "park compare bsearch in_callback run ");
  assert_lacks(field_text(0, format("threads.%d", IN_CALLBACK)), "_PyEval_EvalFrameDefault");
  assert_field(1, "threads.0.function", "stay");
  assert_field(1, "threads.0.language", "python");
  assert_field(1, "threads.1.line", format("%d", line_marked(SCENES, "PARK")));
  scene_end(job);
}

TEST_EACH_PYTHON(sub_interpreters_are_in_the_thread_that_runs_them) {
  const pid_t job = scene_start(python, "interpreters");
  BATCH(attached_to(job), "thread apply all bt");
  assert_stacks_are_pythons(0, python_minor(python) == 9 ? 2 : 3);
  scene_end(job);
}

TEST(a_forked_child_has_the_stack_of_the_thread_that_forked) {
  const pid_t job = scene_start(need_python(SYSTEM_PYTHON), "forked");
  AUTO_FREE const Pids children = process_descendants(job);
  assert_int_equal(children.count, 1);
  BATCH(attached_to(children.items[0]), "thread apply all bt");
  assert_contains(outline(field(0, "threads.0"), "none"), "stay fork run _bootstrap_inner _bootstrap ");
  scene_end(job);
}

static void assert_deep_stack_is_whole(const char *python) {
  const pid_t job = scene_start(python, "deep");
  BATCH(attached_to(job), "thread apply all bt");
  assert_stacks_are_pythons(0, 2);
  assert_field(0, "threads.1.note", "null");
  scene_end(job);
}

TEST(a_deep_recursion_through_c_is_whole) { assert_deep_stack_is_whole(need_python(9)); }
TEST(a_deep_recursion_in_one_activation_is_whole) { assert_deep_stack_is_whole(need_python(14)); }

TEST(frames_are_selected_by_their_place_in_the_list) {
  const pid_t job = scene_start(need_any_python(), "alone");
  BATCH(attached_to(job), "frame", "up", "backtrace", "frame 0", "set python-stacks off", "backtrace",
        "set python-stacks on", "frame", "set python-stacks maybe");
  const size_t first = (size_t)json_integer_value(field(0, "frame"));
  assert_field(0, "function", "stay");
  assert_field(0, "own", "true");
  assert_field(1, "line", format("%d", line_marked(SCENES, "ALONE")));
  assert_field(2, format("frames.%zu.function", first + 1), "alone");
  assert_field(3, "language", "native");
  for (size_t at = 0; at < first; at++)
    assert_string_equal(field_text(2, format("frames.%zu", at)), field_text(5, format("frames.%zu", at)));
  assert_string_equal(field_text(0, "pc"), field_text(5, format("frames.%zu.pc", first)));
  assert_lacks(field_text(5, "frames"), "scenes.py");
  assert_contains(field_text(5, "frames"), "Py_BytesMain");
  assert_field(7, "function", "stay");
  assert_contains(field_text(8, "error"), "\"on\" or \"off\"");

  const Ran ran = RUN(gputui(), "--batch", "-ex", "up", "-p", format("%d", job));
  assert_contains(ran.out, "stay()  # ALONE");
  scene_end(job);
}

#define DYING_OBJECT \
  "import os\nclass Late:\n  def __del__(self, ask=os.getppid):\n    ask()\nlate = Late()\n"

TEST_EACH_PYTHON(a_process_is_read_as_it_starts_and_ends) {
  const char *script = scratch_file("late.py", DYING_OBJECT);
  BATCH(format("--timeout=60|%s|-BS|%s", python, script), "tbreak -host setlocale", "break -host getppid",
        "break -host _exit", "run", "backtrace", "continue", "backtrace 100", "up", "continue", "backtrace");
  for (size_t command = 4; command <= 9; command += 5) {
    assert_field(command, "note", "null");
    assert_contains(field_text(command, "frames"), "\"native\"");
    assert_lacks(field_text(command, "frames"), "\"language\":\"python\"");
  }
  assert_field(6, "frames.0.language", "native");
  assert_contains(field_text(6, "frames"),
                  format("\"function\":\"__del__\",\"file\":\"%s\",\"line\":4", script));
}

// Its threads have other ids than gputui sees, and its interpreter and script are nowhere outside.
TEST(a_job_in_a_container_is_read_through_its_own_files) {
  const char *python = need_python(SYSTEM_PYTHON);
  if (RUN("unshare", "-mpf", "true").status) SKIP("this needs the right to make namespaces");
  const char *folder = scratch_path("inside");
  const pid_t job = JOB("unshare", "-mp", "--kill-child", "sh", "-c",
                        "mkdir -p \"$0\" && mount -t tmpfs none \"$0\" && cp \"$1\" \"$0/serve\" && "
                        "cp \"$2\" \"$0\" && exec \"$0/serve\" -BS \"$0/scenes.py\" alone \"$0\"",
                        folder, python, SCENES);
  scene_await(job);
  AUTO_FREE const Pids inside = process_descendants(job);
  assert_int_equal(inside.count, 1);
  const Ran ran = RUN(gputui(), "--batch", "-ex", "up", "-p", format("%d", inside.items[0]));
  assert_contains(ran.out, format("alone at scenes.py:%d", line_marked(SCENES, "ALONE")));
  assert_contains(ran.out, "stay()  # ALONE");
  scene_end(job);
}

RUN_TESTS(T_EACH_PYTHON(every_thread_has_the_frames_that_python_gives),
          T_EACH_PYTHON(sub_interpreters_are_in_the_thread_that_runs_them),
          T(a_forked_child_has_the_stack_of_the_thread_that_forked), T(a_deep_recursion_through_c_is_whole),
          T(a_deep_recursion_in_one_activation_is_whole), T(frames_are_selected_by_their_place_in_the_list),
          T_EACH_PYTHON(a_process_is_read_as_it_starts_and_ends),
          T(a_job_in_a_container_is_read_through_its_own_files))
