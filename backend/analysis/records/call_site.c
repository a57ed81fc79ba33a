#include "backend/analysis/records/call_site.h"

#include <ctype.h>

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"
#include "backend/symbols/owner.h"

// A name such as <string> is that of no file.
bool recorded_frame_is_own(const Sources *sources, const HostFrame *frame) {
  const char *file = frame->place.file;
  return file && *file != '<' && source_is_own(sources, file);
}

// NULL for none.
static const HostFrame *next_own(const Sources *sources, const HostFrame *from, const HostFrame *end) {
  while (from < end && !recorded_frame_is_own(sources, from)) from++;
  return from < end ? from : NULL;
}

static const HostFrame *next_in(const char *path, const HostFrame *from, const HostFrame *end) {
  while (from < end && !(from->place.file && strstr(from->place.file, path))) from++;
  return from < end ? from : NULL;
}

// The runtime is mostly linked into the program, and only the form of its names tells it from the user's
// code.
static bool is_of_runtime(const char *function) {
  return starts_with(function, "cuda") && isupper((unsigned char)function[strlen("cuda")]);
}

// A script that is all in an installed package has no line of the user's, and a program without -g has none
// at all.
static const HostFrame *stand_in(const HostFrame *first, const HostFrame *end) {
  for (const HostFrame *frame = first; frame < end; frame++) {
    const bool is_in_program = frame->function && frame->library && !strstr(frame->library, ".so") &&
                               !is_of_runtime(frame->function);
    if (frame->is_python ? frame->place.line : is_in_program) return frame;
  }
  return NULL;
}

// The rewritten function keeps its file, but all its work is put on one line. So the line that calls it is
// the best that there is.
static void look_past_compiled(const Sources *sources, const HostFrame *first, const HostFrame *end,
                               CallSite *site) {
  if (!next_in("torch/_inductor/", first, site->frame) && !next_in("/torchinductor_", first, site->frame))
    return;
  site->kind = SITE_COMPILED;
  const HostFrame *entry = next_in("torch/_dynamo/eval_frame.py", site->frame, end);
  const HostFrame *call = entry ? next_own(sources, entry, end) : NULL;
  if (!call) return;
  site->compiled = site->frame;
  site->frame = call;
}

CallSite call_site(const Sources *sources, const RecordedEvent *event) {
  if (!event->stack || !event->stack->frames) return (CallSite){.kind = SITE_DIRECT};
  const HostFrame *first = event->stack->frames, *end = first + event->stack->count;
  CallSite site = {.kind = SITE_DIRECT, .frame = next_own(sources, first, end)};
  if (!site.frame) site.frame = stand_in(first, end);
  if (!site.frame) return site;
  look_past_compiled(sources, first, end, &site);
  site.caller = next_own(sources, site.frame + 1, end);

  // backward() launches a kernel of its own first, for the gradient of the loss.
  if (event->caller == CALLER_OF_BACKWARD)
    site.kind =
        next_in("torch/autograd/__init__.py", first, site.frame) ? SITE_BACKWARD : SITE_BEFORE_BACKWARD;
  if (event->caller == CALLER_ELSEWHERE) site.kind = SITE_BEFORE;
  return site;
}

bool call_sites_agree(CallSite a, CallSite b) {
  if (!a.frame || !b.frame) return a.frame == b.frame;
  return a.kind == b.kind && a.frame->place.line == b.frame->place.line &&
         same_text(a.frame->place.file, b.frame->place.file) &&
         same_text(a.frame->function, b.frame->function);
}

void call_site_add_place(Text *text, const HostFrame *frame) {
  if (frame->place.file) {
    text_printf(text, "%s:%u", path_base(frame->place.file), frame->place.line);
    return;
  }
  AUTO_FREE char *name = name_fold(frame->function ? frame->function : "??", SHORT_NAME);
  text_add(text, name);
}

void call_site_add_phrase(Text *text, CallSite site) {
  static const char *const starts[] = {[SITE_DIRECT] = "at ",
                                       [SITE_COMPILED] = "by torch.compile's code at ",
                                       [SITE_BACKWARD] = "by backward() at ",
                                       [SITE_BEFORE_BACKWARD] = "by a backward() some time after ",
                                       [SITE_BEFORE] = "by a thread with no Python, some time after "};
  if (!site.frame) {
    text_add(text, "at a place that is not known");
    return;
  }
  text_add(text, site.frame->place.file ? starts[site.kind] : "in ");
  call_site_add_place(text, site.frame);
}

char *call_site_code(Sources *sources, const HostFrame *frame) {
  const char *line = frame->place.file ? source_line_text(sources, frame->place) : NULL;
  if (!line) return NULL;
  line = skip_spaces(line);
  size_t length = span_unquoted(line, frame->is_python ? "#" : "/");
  while (!frame->is_python && line[length] && line[length + 1] != '/')
    length += 1 + span_unquoted(line + length + 1, "/");
  AUTO_FREE char *code = xstrndup(line, length);
  Text printable = {0};
  text_add_printable(&printable, trim(code));
  return printable.length ? text_take(&printable) : (text_free(&printable), NULL);
}
