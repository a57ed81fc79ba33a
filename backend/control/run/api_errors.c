#include "backend/control/run/api_errors.h"

#include "backend/base/file.h"
#include "backend/symbols/demangle.h"

// Unwinding takes milliseconds, and after a fault every launch fails. So launches are told apart by their
// kernel only this often.
enum { MOST_LAUNCHES_TOLD_APART = 16 };

static void find_caller(FailedCall *call, HostView *host, pid_t thread, Arena *arena) {
  AUTO_FREE HostFrames frames = host_view_passing_stack(host, thread, arena);
  VEC_EACH (frame, frames)
    if (frame->is_stub && call->is_launch) call->kernel = frame->function;
  const HostFrame *own = frames.count ? &frames.items[host_frames_own(&frames)] : NULL;
  if (!own || own->is_cuda) return;
  call->caller = own->function;
  call->place = own->place;
}

const FailedCall *api_errors_add(ApiErrors *errors, HostView *host, pid_t thread, ApiError error) {
  if (!errors->arena) errors->arena = arena_create();
  const Label code = label_format("error %u", error.code);
  FailedCall call = {.function = error.function ? error.function : "A CUDA call",
                     .name = error.name ? error.name : code.text,
                     .code = error.code,
                     .count = 1};
  call.is_launch = strstr(call.function, "Launch");
  uint64_t launches = 0;
  VEC_EACH (known, errors->calls) launches += known->is_launch ? known->count : 0;
  const bool tells_kernels_apart = call.is_launch && launches < MOST_LAUNCHES_TOLD_APART;
  if (tells_kernels_apart) find_caller(&call, host, thread, errors->arena);
  VEC_EACH (known, errors->calls) {
    if (!same_text(known->function, call.function) || !same_text(known->name, call.name) ||
        (tells_kernels_apart && !same_text(known->kernel, call.kernel)))
      continue;
    known->count++;
    return NULL;
  }
  if (!tells_kernels_apart) find_caller(&call, host, thread, errors->arena);
  call.function = arena_strdup(errors->arena, call.function);
  call.name = arena_strdup(errors->arena, call.name);
  call.description = arena_strdup(errors->arena, error.description);
  VEC_PUSH(errors->calls, call);
  return &errors->calls.items[errors->calls.count - 1];
}

char *failed_call_text(const FailedCall *call) {
  Text text = {0};
  AUTO_FREE char *kernel = name_fold(call->kernel ? call->kernel : "a kernel", SHORT_NAME);
  if (call->is_launch) text_printf(&text, "The launch of %s failed: ", kernel);
  text_printf(&text, "%s returned %s", call->function, call->name);
  if (call->description) text_printf(&text, " (%s)", call->description);
  if (call->place.file) text_printf(&text, ", at %s:%u", path_base(call->place.file), call->place.line);
  text_add(&text, ".");
  return text_take(&text);
}

void api_errors_deinit(ApiErrors *errors) {
  arena_release(errors->arena);
  VEC_FREE(errors->calls);
  errors->arena = NULL;
}
