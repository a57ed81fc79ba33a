// Interpreters that are caught in the middle of a change, damaged or unknown give a note, and no wrong line.
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "backend/target/host/python/interpreter.h"
#include "tests/support/pythons.h"
#include "tests/support/terminal.h"

// A scene, and what is needed to read it again and again.
typedef struct {
  pid_t job;
  Arena *arena;
  Libraries libraries;
  Python python;
  uint64_t runtime;
  PythonLayout layout;
  uint64_t spoiled_page;  // or 0
} Subject;

static bool read_page(const void *source, uint64_t address, uint8_t *page) {
  const Subject *subject = source;
  if (!process_read(subject->job, address, page, PEEK_PAGE)) return false;
  for (int count = address == subject->spoiled_page ? 200 : 0; count; count--)
    page[random_below(PEEK_PAGE)] = (uint8_t)random_below(256);
  return true;
}

static Subject subject_start(const char *python, const char *scene) {
  Subject subject = {.job = scene_start(python, scene), .arena = arena_create()};
  subject.libraries = process_libraries(subject.job, subject.arena);
  subject.python = python_find(&subject.libraries, subject.arena);
  python_read(&subject.python, subject.arena);
  assert_int_equal(subject.python.status, PYTHON_READ);
  assert_int_equal(subject.python.minor, python_minor(python));
  subject.runtime = library_symbol(subject.python.library, "_PyRuntime");
  AUTO_PEEK Peek peek = {.read_page = read_page, .source = &subject};
  assert_int_equal(python_layout_read(&peek, subject.runtime, subject.python.minor, &subject.layout),
                   LAYOUT_KNOWN);
  return subject;
}

static PythonStacks subject_read(const Subject *subject) {
  AUTO_PEEK Peek peek = {.read_page = read_page, .source = subject};
  return python_stacks_read(&peek, &subject->layout, subject->runtime, subject->arena);
}

static void subject_end(Subject *subject) {
  scene_end(subject->job);
  python_deinit(&subject->python);
  VEC_FREE(subject->libraries);
  arena_release(subject->arena);
}

static void step(pid_t job) {
  assert_int_equal(ptrace(PTRACE_SINGLESTEP, job, NULL, NULL), 0);
  assert_int_equal(waitpid(job, NULL, 0), job);
}

// A record that is half made then holds zeros, and not what the same call left there the last time.
static void clear_unused_stack(pid_t job) {
  enum { RED_ZONE = 128 };
  static const uint8_t zeros[8192];
  struct user_regs_struct registers;
  assert_int_equal(ptrace(PTRACE_GETREGS, job, NULL, &registers), 0);
  assert_true(process_write(job, registers.rsp - RED_ZONE - sizeof zeros, zeros, sizeof zeros));
}

// A frame is on its marked line, or on the `def` above as it starts. Returns how many are inside `busy`.
static size_t assert_busy_stack(const PythonStack *stack, const int lines[4]) {
  static const char *const names[] = {"busy", "middle", "leaf", "count_to"};
  assert_in_range(stack->frames.count, 2, 4);
  const PythonFrame *module = &stack->frames.items[stack->frames.count - 1];
  assert_string_equal(module->function, "<module>");
  for (size_t depth = 0; depth + 1 < stack->frames.count; depth++) {
    const PythonFrame *frame = module - 1 - depth;
    const size_t which = depth + same_text(frame->function, "count_to");
    assert_string_equal(frame->function, names[which]);
    if (frame == stack->frames.items)
      assert_true(!frame->line || abs((int)frame->line - lines[which]) <= 1);
    else
      assert_int_equal(frame->line, lines[which]);
  }
  return stack->frames.count - 2;
}

TEST_EACH_PYTHON(every_instruction_of_a_call_has_a_true_stack_or_none) {
  HAS_ONE_THREAD();
  enum { DEEPEST = 2 };
  const int lines[] = {line_marked(SCENES, "BUSY"), line_marked(SCENES, "MIDDLE"),
                       line_marked(SCENES, "LEAF"), line_marked(SCENES, "COUNT")};
  Subject subject = subject_start(python, "busy");
  assert_int_equal(ptrace(PTRACE_ATTACH, subject.job, NULL, NULL), 0);
  assert_int_equal(waitpid(subject.job, NULL, 0), subject.job);
  int steps = 0, unreadable = 0;
  // The first round is joined half way, and the second is seen whole.
  bool has_been_deep = false;
  for (int rounds = 0; rounds < 2; steps++) {
    if (rounds == 0) clear_unused_stack(subject.job);
    step(subject.job);
    PythonStacks all = subject_read(&subject);
    assert_int_equal(all.stacks.count, 1);
    const PythonStack *stack = all.stacks.items;
    if (stack->end == STACK_WHOLE) {
      const size_t depth = assert_busy_stack(stack, lines);
      rounds += has_been_deep && !depth;
      has_been_deep = depth == DEEPEST || (has_been_deep && depth);
    } else {
      VEC_EACH (frame, stack->frames) assert_string_equal(frame->function, "count_to");
      unreadable++;
    }
    python_stacks_deinit(&all);
  }
  assert_in_range(unreadable, 0, steps / 20);
  subject_end(&subject);
}

// The process's only thread, and its innermost frame.
static uint64_t find_thread(Peek *peek, const Subject *subject) {
  const uint32_t *at = subject->layout.at;
  return peek_word(peek,
                   peek_word(peek, subject->runtime + at[RUNTIME_INTERPRETERS]) + at[INTERPRETER_THREADS]);
}

static uint64_t find_frame(Peek *peek, const Subject *subject) {
  const uint32_t *at = subject->layout.at;
  const uint64_t thread = find_thread(peek, subject);
  if (at[THREAD_FRAME]) return peek_word(peek, thread + at[THREAD_FRAME]);
  return peek_word(peek, peek_word(peek, thread + at[THREAD_ACTIVATION]) + at[ACTIVATION_FRAME]);
}

// The scene waits for good, so nothing but gputui ever reads the change.
static void assert_damage_is_told(const Subject *subject, uint64_t address, uint64_t word, size_t frames) {
  uint64_t before;
  assert_true(process_read(subject->job, address, &before, sizeof before));
  assert_true(process_write(subject->job, address, &word, sizeof word));
  PythonStacks all = subject_read(subject);
  assert_int_equal(all.stacks.count, 1);
  assert_true(all.is_partial || all.stacks.items[0].end == STACK_DAMAGED);
  assert_int_equal(all.stacks.items[0].frames.count, frames);
  python_stacks_deinit(&all);
  assert_true(process_write(subject->job, address, &before, sizeof before));
}

static void await_rest(pid_t job) { AWAIT(starts_with(file_text(format("/proc/%d/syscall", job)), "0 ")); }

TEST_EACH_PYTHON(circles_wild_pointers_and_lengths_end_a_stack) {
  Subject subject = subject_start(python, "alone");
  await_rest(subject.job);
  AUTO_PEEK Peek peek = {.read_page = read_page, .source = &subject};
  const uint32_t *at = subject.layout.at;
  const uint64_t thread = find_thread(&peek, &subject), frame = find_frame(&peek, &subject);
  const uint64_t code = peek_word(&peek, frame + at[FRAME_CODE]) & ~(uint64_t)3;
  const uint64_t name = peek_word(&peek, code + at[CODE_NAME]),
                 table = peek_word(&peek, code + at[CODE_LINES]);
  assert_damage_is_told(&subject, thread + at[THREAD_NEXT], thread, 3);
  assert_damage_is_told(&subject, frame + at[FRAME_CALLER], frame, 1);
  assert_damage_is_told(&subject, frame + at[FRAME_CALLER], UINT64_MAX - 7, 1);
  assert_damage_is_told(&subject, frame + at[FRAME_CODE], name, 0);
  assert_damage_is_told(&subject, frame + at[FRAME_POSITION], 0xfffffff0, 0);
  assert_damage_is_told(&subject, code + at[CODE_NAME], table, 0);
  assert_damage_is_told(&subject, code + at[CODE_LINES], name, 0);
  assert_damage_is_told(&subject, name + STRING_LENGTH, UINT64_MAX, 0);
  assert_damage_is_told(&subject, table + BYTES_SIZE, UINT64_MAX, 0);

  const uint64_t records[] = {subject.runtime, thread, frame, code, name, table};
  for (size_t round = 0; round < 20 * COUNT_OF(records); round++) {
    subject.spoiled_page = records[round % COUNT_OF(records)] / PEEK_PAGE * PEEK_PAGE;
    PythonStacks all = subject_read(&subject);
    VEC_EACH (stack, all.stacks) assert_in_range(stack->frames.count, 0, 3);
    python_stacks_deinit(&all);
  }
  subject_end(&subject);
}

static void assert_note_instead(const Subject *subject, uint64_t address, uint32_t value, const char *note) {
  uint32_t before;
  assert_true(process_read(subject->job, address, &before, sizeof before));
  assert_true(process_write(subject->job, address, &value, sizeof value));
  BATCH(attached_to(subject->job), "backtrace", "explain");
  assert_contains(field_text(0, "note"), note);
  assert_lacks(field_text(0, "frames"), "scenes.py");
  assert_contains(field_text(0, "frames"), "_PyEval_EvalFrameDefault");
  assert_contains(field_text(1, "text"), note);
  assert_true(process_write(subject->job, address, &before, sizeof before));
}

TEST(what_cannot_be_read_gives_a_note_and_the_native_frames) {
  Subject subject = subject_start(need_python(14), "alone");
  await_rest(subject.job);
  AUTO_PEEK Peek peek = {.read_page = read_page, .source = &subject};
  const uint64_t version = library_symbol(subject.python.library, "Py_Version");
  assert_note_instead(&subject, version, 0x030f00f0, "and this is Python 3.15.");
  assert_note_instead(&subject, version, 0x030e00b1, "an alpha or a beta of Python 3.14.");
  assert_note_instead(&subject, subject.runtime + PUBLISHED_FREE_THREADED, 1, "a free-threaded build");
  assert_note_instead(&subject, subject.runtime, 0, "does not know this build");
  assert_note_instead(&subject, find_frame(&peek, &subject) + subject.layout.at[FRAME_CODE], 0,
                      "Python frames may be missing");

  assert_true(process_write(subject.job, version, &(uint32_t){0x030f00f0}, sizeof(uint32_t)));
  START(120, 40, "-p", format("%d", subject.job));
  see("STOPPED");
  type("8");
  see("Python is unread");
  terminal_quit();
  subject_end(&subject);
}

RUN_TESTS(T_EACH_PYTHON(every_instruction_of_a_call_has_a_true_stack_or_none),
          T_EACH_PYTHON(circles_wild_pointers_and_lengths_end_a_stack),
          T(what_cannot_be_read_gives_a_note_and_the_native_frames))
