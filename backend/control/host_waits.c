#include "backend/control/host_waits.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"

enum { MOST_NAMED = 4, MOST_CALLERS = 3 };

typedef enum {
  WAITS_FOR_NOTHING,
  WAITS_FOR_ALL,   // that its context has started
  WAITS_FOR_SOME,  // a stream's or an event's work, which gputui cannot tell from another's
  MAY_WAIT,        // it depends on the arguments
} Wait;

// By the start of the name, since the driver's calls have versions and twins.
static const struct {
  const char *prefix;
  Wait wait;
} waiting_calls[] = {
    {"cudaDeviceSynchronize", WAITS_FOR_ALL},
    {"cudaThreadSynchronize", WAITS_FOR_ALL},
    {"cuCtxSynchronize", WAITS_FOR_ALL},
    {"cudaStreamSynchronize", WAITS_FOR_SOME},
    {"cudaEventSynchronize", WAITS_FOR_SOME},
    {"cuStreamSynchronize", WAITS_FOR_SOME},
    {"cuEventSynchronize", WAITS_FOR_SOME},
    {"cudaMemcpy", MAY_WAIT},
    {"cuMemcpy", MAY_WAIT},
    {"cudaFree", MAY_WAIT},
    {"cuMemFree", MAY_WAIT},
};

typedef struct {
  const char *call;
  Wait wait;
} WaitingCall;

// The one that the program has made, and not those that the runtime makes for it.
static WaitingCall waiting_call(const HostFrames *frames) {
  WaitingCall found = {0};
  VEC_EACH (frame, *frames) {
    if (frame->is_python) break;
    for (size_t at = 0; frame->function && at < COUNT_OF(waiting_calls); at++)
      if (starts_with(frame->function, waiting_calls[at].prefix))
        found = (WaitingCall){.call = frame->function, .wait = waiting_calls[at].wait};
  }
  return found;
}

// What comes before an item in "a, b and c".
static const char *separator(size_t at, size_t count) {
  if (!at) return "";
  return at + 1 == count ? " and " : ", ";
}

static void add_kernel(Text *text, Inferior *inferior, const Grid *grid) {
  Function *kernel = program_locate(&inferior->program, grid->entry).function;
  AUTO_FREE char *name = name_fold(kernel ? function_name(kernel) : "a kernel with no name", SHORT_NAME);
  text_add(text, name);
}

static void add_kernels(Text *text, Inferior *inferior) {
  const size_t count = inferior->gpu->grid_count, named = MIN(count, MOST_NAMED);
  for (size_t at = 0; at < named; at++) {
    text_add(text, separator(at, count));
    add_kernel(text, inferior, &inferior->gpu->grids[at]);
  }
  if (named < count) text_printf(text, " and %zu more", count - named);
}

static void add_wait(Text *text, Inferior *inferior, WaitingCall call, pid_t process) {
  const size_t kernels = inferior->gpu->grid_count;
  text_printf(text, "%s %s", call.wait == MAY_WAIT ? "in" : "waiting in", call.call);
  if (process != target_gpu_process(inferior->target)) return;
  if (!kernels) {
    text_add(text, ", with no kernel on the GPU");
    if (call.wait != MAY_WAIT) text_add(text, "; one may be yet to start, as when others use the GPU");
    return;
  }

  if (call.wait == MAY_WAIT)
    text_add(text, ", which may be waiting for ");
  else
    text_add(text, call.wait == WAITS_FOR_SOME && kernels == 1 ? ", probably for " : " for ");
  if (kernels > 1) text_printf(text, "one or more of the %zu kernels on the GPU: ", kernels);
  add_kernels(text, inferior);
  if (kernels == 1) text_add(text, ", the only kernel on the GPU");
}

static void add_frame(Text *text, const HostFrame *frame) {
  AUTO_FREE char *name = name_fold(frame->function, SHORT_NAME);
  text_add(text, name);
  if (frame->place.file) text_printf(text, " at %s:%u", path_base(frame->place.file), frame->place.line);
}

typedef struct {
  const HostFrame *innermost, *own;  // the second is the first, if none is the user's
} PythonPlace;

static PythonPlace python_place_of(const HostFrames *frames) {
  PythonPlace place = {0};
  VEC_EACH (frame, *frames) {
    if (!frame->is_python) continue;
    if (!place.innermost) place = (PythonPlace){.innermost = frame, .own = frame};
    if (frame->is_own) return (PythonPlace){.innermost = place.innermost, .own = frame};
  }
  return place;
}

// Threads of which the same is said.
typedef struct {
  const char *doing;    // what follows "Host thread 1 is"
  const char *callers;  // or ""
  SourceLine place;
  bool waits;
  size_t count, numbers[MOST_NAMED];
} Alike;

static const char *callers_of(const HostFrames *frames, const HostFrame *callee, Arena *arena) {
  AUTO_FREE Text text = {0};
  size_t count = 0;
  for (const HostFrame *frame = callee + 1; frame < frames->items + frames->count; frame++) {
    if (!frame->is_python || !frame->is_own || ++count > MOST_CALLERS) continue;
    text_add(&text, count == 1 ? "called from " : ", from ");
    add_frame(&text, frame);
  }
  if (count > MOST_CALLERS) text_printf(&text, ", and %s more", with_commas(count - MOST_CALLERS).text);
  return arena_strdup(arena, text_string(&text));
}

// `doing` stays NULL for a thread that neither runs Python nor waits for the GPU.
static Alike describe_thread(Inferior *inferior, const HostFrames *frames, pid_t process, Arena *arena) {
  const PythonPlace place = python_place_of(frames);
  const WaitingCall call = waiting_call(frames);
  Alike group = {.callers = "", .waits = call.call != NULL};
  AUTO_FREE Text text = {0};
  if (place.own) {
    text_add(&text, "in ");
    add_frame(&text, place.own);
    group.place = place.own->place;
    group.callers = callers_of(frames, place.own, arena);
  }
  if (place.own != place.innermost) {
    text_add(&text, " (inside ");
    add_frame(&text, place.innermost);
    text_add(&text, ")");
  }
  if (call.call) {
    text_add(&text, place.own ? ", " : "");
    add_wait(&text, inferior, call, process);
  }
  group.doing = arena_strdup(arena, text.data);
  return group;
}

typedef struct {
  VEC(Alike) groups;
  Index index;
  Strings notes;
} Findings;

static void add_to_group(Findings *findings, Alike like, size_t number) {
  const uint64_t key = hash_with_text(hash_with_text(0, like.doing), like.place.file ? like.place.file : "");
  size_t at = findings->groups.count;
  if (!findings->groups.items || !index_find(&findings->index, key, &at)) {
    index_put(&findings->index, key, at);
    VEC_PUSH(findings->groups, like);
  }
  Alike *group = &findings->groups.items[at];
  if (strcmp(group->callers, like.callers) != 0) group->callers = "their callers differ";
  if (group->count < MOST_NAMED) group->numbers[group->count] = number;
  group->count++;
}

static void add_rows(Draft *draft, Sources *sources, const Alike *group) {
  AUTO_FREE Text text = {0};
  text_printf(&text, "Host thread%s ", plural(group->count));
  for (size_t at = 0; at < MIN(group->count, MOST_NAMED); at++)
    text_printf(&text, "%s%zu", separator(at, group->count), group->numbers[at]);
  if (group->count > MOST_NAMED)
    text_printf(&text, " and %s more", with_commas(group->count - MOST_NAMED).text);
  text_printf(&text, " %s %s.", group->count == 1 ? "is" : "are", group->doing);
  draft_add(draft, (AnswerRow){0}, text.data);

  const char *line = source_line_text(sources, group->place);
  if (line) draft_add(draft, (AnswerRow){.is_detail = true}, skip_spaces(line));
  if (*group->callers) draft_add(draft, (AnswerRow){.is_detail = true}, group->callers);
}

void explain_host_waits(Inferior *inferior, Draft *draft) {
  if (inferior->is_core || inferior->state != RUN_STOPPED || draft->kind == TROUBLE_FAULT) return;
  // With no kernel to show for it, a thread that waits is the only sign of work to come.
  const bool is_idle = inferior->stop->reason == STOP_INTERRUPT && !inferior->gpu->grid_count;
  Findings findings = {0};
  const HostThreadViews *threads = host_view_threads(&inferior->host, inferior->target);
  for (size_t at = 0; at < threads->count && !progress_cancelled(inferior->progress); at++) {
    const HostThreadView *thread = &threads->items[at];
    if (!is_idle && !host_view_has_python(&inferior->host, inferior->target, thread->process)) continue;
    const HostFrames *frames = host_view_stack(&inferior->host, inferior->target, thread->id);
    const Alike group = describe_thread(inferior, frames, thread->process, draft->arena);
    if (group.doing) add_to_group(&findings, group, at + 1);
    if (frames->lacks_python && strings_find(&findings.notes, frames->note) == findings.notes.count)
      VEC_PUSH(findings.notes, xstrdup(frames->note));
  }

  VEC_EACH (group, findings.groups)
    if (group->waits) add_rows(draft, inferior->sources, group);
  VEC_EACH (group, findings.groups)
    if (!group->waits) add_rows(draft, inferior->sources, group);
  VEC_EACH (note, findings.notes) draft_add(draft, (AnswerRow){0}, *note);
  VEC_FREE(findings.groups);
  index_free(&findings.index);
  strings_free(&findings.notes);
}
