// Reads the stacks, arguments and locals of many threads in every bundled dump, with gputui and with
// cuda-gdb. They must agree, but for the cases below in which cuda-gdb is shown to be wrong.
#include <ctype.h>
#include <glob.h>
#include <math.h>

#include "backend/control/debugger.h"
#include "backend/symbols/demangle.h"
#include "backend/values/format.h"
#include "backend/values/variables.h"
#include "tests/support/test.h"

enum { THREADS_PER_DUMP = 24 };

static struct { size_t threads, frames, values, excused, differences; } tally;

static void differ(const char *where, const char *what, const char *ours, const char *theirs) {
  print_message("%s, %s: gputui has %s, and cuda-gdb %s\n", where, what, ours, theirs);
  tally.differences++;
}

// A value as its bare leaves, without braces, member names, casts or the characters after their codes.
static Strings leaves_of(const char *text) {
  Strings leaves = {0};
  for (const char *at = text; *at;) {
    at += strspn(at, "{}, @");
    size_t length = *at == '"'    ? strcspn(at + 1, "\"") + 2
                    : *at == '<'  ? strcspn(at, ">") + 1
                    : *at == '('  ? strcspn(at, ")") + 1
                    : *at == '\'' ? strcspn(at + 2, "'") + 3
                                  : strcspn(at, "{},: ");
    while (starts_with(at + length, "::")) length += 2 + strcspn(at + length + 2, "{}, ");
    const bool is_name = starts_with(at + length, " = ");
    if (length && !is_name && *at != '(' && *at != '\'') VEC_PUSH(leaves, xstrndup(at, length));
    at += length + (is_name ? 3 : at[length] == ':');
  }
  return leaves;
}

static bool same_leaf(const char *ours, const char *theirs) {
  char *our_end, *their_end;
  const double a = strtod(ours, &our_end), b = strtod(theirs, &their_end);
  // cuda-gdb leaves the names of scoped enumerators mangled.
  AUTO_FREE char *plain = demangle_name(theirs);
  if (strcmp(ours, theirs) == 0 || strcmp(ours, plain) == 0 || (isnan(a) && isnan(b))) return true;
  // The two print a float with different numbers of digits.
  return !*our_end && !*their_end && strpbrk(ours, ".e") && !starts_with(ours, "0x") &&
         (a == b || (float)a == (float)b);
}

static bool same_value(const char *ours, const char *theirs) {
  Strings a = leaves_of(ours), b = leaves_of(theirs);
  bool same = a.count == b.count;
  for (size_t i = 0; same && i < a.count; i++) same = same_leaf(a.items[i], b.items[i]);
  strings_free(&a);
  strings_free(&b);
  return same;
}

static bool is_unknown(const char *theirs) {
  return *theirs == '<' || strstr(theirs, "<optimized out>") || strstr(theirs, "<unavailable>") ||
         strstr(theirs, "<error");
}

// cuda-gdb loses the stack pointer in the callers of a function that realigns it, and across units that are
// linked with -rdc=true. Where the two disagree, the program's source decides: this must hold of our value.
static const char *claim_from_source(const char *core, const char *name) {
  static const struct {
    const char *core, *name, *claim;
  } claims[] = {{"linked.core", "b", "b[0] == threadIdx.x + 3 && b[1] == threadIdx.x + 1"},
                {"spills_inner", "w0", "w0 == (1L << 40) + threadIdx.x"},
                {"spills_inner", "w1", "w1 == threadIdx.x / 8.0"},
                {"spills_inner", "marks", "marks[0] == threadIdx.x && marks[1] == -(int)threadIdx.x"},
                {"rich_values", "t", "t == threadIdx.x"},
                {"rich_values", "kept", "kept == 100 * depth + threadIdx.x"},
                {"rich_values", "total", "total == 3 * threadIdx.x"},
                {"rich_values", "to_global", "*to_global == 1000 + threadIdx.x"},
                {"rich_values", "pinned", "pinned == param1"},
                {"rich_values", "this", "this->t == threadIdx.x && this->settings.offset == -3"},
                {"rich_values", "small", "small == 'x'"},
                {"rich_values", "visit", "visit.t == threadIdx.x && visit.cells == param0"}};
  if (starts_with(core, "spills_inner") && *name == 'v')
    return format("%s == 1000 * threadIdx.x + %s", name, name + 1);
  for (size_t i = 0; i < COUNT_OF(claims); i++)
    if (starts_with(core, claims[i].core) && strcmp(name, claims[i].name) == 0) return claims[i].claim;
  return "false";
}

static bool holds(const EvalContext *context, const char *claim) {
  Error error;
  Value value;
  Number number;
  return expression_evaluate(context, expression_parse(context->arena, claim, &error), &value, &error) ==
             EVALUATED &&
         value_number(context, value, &number) == KNOWN && number_is_true(number);
}

// The part of cuda-gdb's output from a marker to the next.
static char *section_of(const char *output, const char *marker) {
  const char *start = strstr(output, format("@@%s@@\n", marker));
  if (!start) FAIL_TEST("cuda-gdb stopped before %s:\n%.3000s", marker, output);
  start = strchr(start, '\n');
  return (char *)format("%.*s", (int)(strstr(start, "@@") - start), start);
}

static void compare_variables(const char *where, const EvalContext *context, char *section) {
  AUTO_FREE NamedValues variables = frame_variables(context);
  size_t their_count = 0;
  for (const char *at = section; (at = strchr(at, '\n')); at++)
    their_count += starts_with(at + 1 + strcspn(at + 1, " \n"), " = ");
  if (their_count != variables.count)
    differ(where, "the number of variables", format("%zu", variables.count), section);
  VEC_EACH (variable, variables) {
    const char *line = strstr(section, format("\n%s = ", variable->name));
    if (variable->is_shadowed || !line) continue;
    const char *theirs = format("%.*s", (int)strcspn(strchr(line, '=') + 2, "\n"), strchr(line, '=') + 2);
    const Formatted ours = format_value(context, variable->value, (Format){.most_scalars = SIZE_MAX});
    // cuda-gdb writes a reference as its address and then its value.
    if (variable->value.type->kind == TYPE_REFERENCE && strstr(theirs, ": "))
      theirs = strstr(theirs, ": ") + 2;
    tally.values++;
    if (ours.availability == KNOWN ? same_value(ours.text, theirs) : is_unknown(theirs)) continue;
    if (holds(context, claim_from_source(where, variable->name)))
      tally.excused++;
    else
      differ(where, variable->name, ours.text, theirs);
  }
}

static bool frame_matches(const Frame *frame, const char *line) {
  const char *name = frame->place.function, *last = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
  const char *place =
      frame->place.file ? format("%s:%u", path_base(frame->place.file->path), frame->place.line) : NULL;
  return strstr(line, last) &&
         (place ? strlen(line) >= strlen(place) && strcmp(line + strlen(line) - strlen(place), place) == 0
                : !strstr(line, " at "));
}

// In optimised code cuda-gdb drops inlined frames. It is wrong by its own account: it gives the outer
// function a line that, in the source, lies in an inlined one. Returns how many frames it has dropped here.
static size_t frames_dropped(const Stack *stack, size_t at, const char *line) {
  const Frame *inner = &stack->frames.items[at];
  size_t dropped = 0;
  while (!inner->place.scope && inner[dropped].place.inlined) dropped++;
  for (size_t level = 0; level < dropped; level++)
    if (strstr(line, inner[dropped].place.function) &&
        strstr(line, format("%s:%u", path_base(inner[level].place.file->path), inner[level].place.line)))
      return dropped;
  return 0;
}

static void compare_thread(Debugger *debugger, const char *core, Thread thread, size_t number,
                           const char *output) {
  AUTO_STACK Stack stack;
  AUTO_ARENA Arena *arena = arena_create();
  stack_init(&stack, inferior_inspector(debugger->inferior), thread);
  const char *where = format("%s block %s thread %u", path_base(core),
                             dim3_label(thread.warp->block, thread.grid->grid_dim).text,
                             thread.warp->first_thread + thread.lane);
  char *cursor = section_of(output, format("%zu", number));
  const char *line = "";
  tally.threads++;
  for (size_t at = 0; at < stack.frames.count; at++) {
    const EvalContext context = {.arena = arena, .stack = &stack, .frame = at};
    while (line && *line != '#') line = next_line(&cursor);
    tally.frames++;
    const size_t outer = line ? frames_dropped(&stack, at, line) : 0;
    if (outer) {
      tally.excused++;
      at += outer;
      line = "";
      continue;
    }
    if (!line || !frame_matches(context_frame(&context), line)) {
      differ(where, "a frame",
             format("%s:%u", context_frame(&context)->place.function, context_frame(&context)->place.line),
             line ? line : "none");
      return;
    }
    line = "";
    if (frame_has_debug_info(&context))
      compare_variables(format("%s frame %zu", where, at), &context,
                        section_of(output, format("%zu.%zu", number, at)));
  }
  if (strchr(cursor, '#')) differ(where, "the stack", "no more frames", cursor);
}

static void add_questions(Text *script, Debugger *debugger, Thread thread, size_t number) {
  AUTO_STACK Stack stack;
  stack_init(&stack, inferior_inspector(debugger->inferior), thread);
  const ThreadId id = thread_id(thread);
  text_printf(script, "cuda block %u,%u,%u thread %u,%u,%u\necho @@%zu@@\\n\nbacktrace\n", id.block.x,
              id.block.y, id.block.z, id.thread.x, id.thread.y, id.thread.z, number);
  for (size_t at = 0; at < stack.frames.count; at++)
    if (stack.frames.items[at].place.scope)
      text_printf(script, "echo @@\\n\nframe %zu\necho @@%zu.%zu@@\\n\ninfo args\ninfo locals\n", at, number,
                  at);
  text_add(script, "echo @@\\n\n");
}

static void compare_dump(const char *core) {
  Debugger debugger;
  debugger_init(&debugger, &(Progress){.activity = NULL}, NULL);
  Error error;
  if (!debugger_open_core(&debugger, core, &error)) FAIL_TEST("%s", error.message);
  AUTO_FREE VEC(Thread) threads = {0};
  for (size_t at = 0; at < debugger.inferior->survey->group_count; at++)
    VEC_PUSH(threads, gpu_state_find(debugger.inferior->gpu, debugger.inferior->survey->groups[at].first));
  while (threads.count < MIN(THREADS_PER_DUMP, debugger.inferior->survey->thread_count)) {
    const Warp *warp = &debugger.inferior->gpu->warps[random_below(debugger.inferior->gpu->warp_count)];
    const uint32_t lane = random_below(WARP_SIZE);
    if (has_lane(warp->valid, lane)) VEC_PUSH(threads, gpu_state_thread(debugger.inferior->gpu, warp, lane));
  }
  const char *plain = scratch_path("plain.core");
  AUTO_FREE Text script = {0};
  text_printf(
      &script,
      "set width 0\nset print repeats unlimited\nset print elements unlimited\nset print frame-arguments "
      "none\nset print symbol off\nset cuda value_extrapolation off\ntarget cudacore %s\n",
      plain);
  for (size_t at = 0; at < threads.count; at++) add_questions(&script, &debugger, threads.items[at], at);
  assert_int_equal(RUN("zstd", "-qdf", core, "-o", plain).status, 0);
  const Ran ran = RUN("cuda-gdb", "-q", "-nx", "-batch", "-x", scratch_file("script", script.data));
  for (size_t at = 0; at < threads.count; at++)
    compare_thread(&debugger, core, threads.items[at], at, format("%s%s", ran.out, ran.err));
  debugger_deinit(&debugger);
}

TEST(stacks_and_variables_agree) {
  if (!has_program("cuda-gdb")) SKIP("this needs cuda-gdb on the PATH");
  glob_t dumps;
  assert_int_equal(glob(CORE("*"), 0, NULL, &dumps), 0);
  for (size_t at = 0; at < dumps.gl_pathc; at++) compare_dump(dumps.gl_pathv[at]);
  print_message("%zu dumps, %zu threads, %zu frames, %zu values; cuda-gdb was wrong %zu times\n",
                dumps.gl_pathc, tally.threads, tally.frames, tally.values, tally.excused);
  globfree(&dumps);
  assert_true(tally.values > 1000);
  assert_int_equal(tally.differences, 0);
}

RUN_TESTS(T(stacks_and_variables_agree))
