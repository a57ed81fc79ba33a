#include "views/absence.h"

static void explain_end(const View *view, Canvas canvas) {
  if (view->snapshot->stop->reason == STOP_DETACH)
    canvas_advice(canvas, "Detached: it runs by itself.", "%s goes back to it.",
                  view_typed(view, "attach").text);
  else if (view->snapshot->is_attached)
    canvas_advice(canvas, "The program has ended.", "%s leaves.", view_key(view, ACTION_QUIT).text);
  else
    canvas_advice(canvas, "The program has ended.", "%s runs it again.",
                  view_key(view, view_go(view, ACTION_RUN)).text);
}

static void explain_idle_gpu(const View *view, Canvas canvas) {
  const Snapshot *snapshot = view->snapshot;
  const Label key = view_key(view, view_go(view, ACTION_CONTINUE));
  if (snapshot->is_core)
    canvas_advice(canvas, "This dump holds no threads.", "Dump while a kernel runs.");
  else if (snapshot->stop && (snapshot->stop->reason == STOP_FAULT || snapshot->stop->reason == STOP_SIGNAL))
    canvas_advice(canvas, "No thread is on the GPU.", "%s shows the stack; %s runs it again.",
                  view_key(view, ACTION_SHOW_STACK).text, view_key(view, ACTION_RUN).text);
  else if (snapshot->has_breakpoints)
    canvas_advice(canvas, "No thread is on the GPU.", "%s runs on to a breakpoint.", key.text);
  else
    canvas_advice(canvas, "No thread is on the GPU.", "%s and %s stop at the next kernel.",
                  view_typed(view, "break -launch").text, key.text);
}

static void absence_of_threads(const View *view, Canvas canvas) {
  const Snapshot *snapshot = view->snapshot;
  if (!snapshot->arena)
    canvas_message(canvas, "Loading");
  else if (snapshot->state == RUN_NOT_STARTED)
    canvas_advice(canvas, "The program has not started.", "%s runs it.",
                  view_key(view, view_go(view, ACTION_RUN)).text);
  else if (snapshot->state == RUN_RUNNING)
    canvas_advice(canvas, snapshot->is_native ? "Running until a fault." : "The program is running.",
                  "%s stops it.", view_key(view, ACTION_INTERRUPT).text);
  else if (snapshot->state == RUN_EXITED)
    explain_end(view, canvas);
  else
    explain_idle_gpu(view, canvas);
}

static void absence_of_detail(const View *view, Canvas canvas) {
  const Detail *detail = view->snapshot->detail;
  if (!detail)
    canvas_message(canvas, "Loading");
  else
    canvas_advice(canvas, detail->problem, "%s goes to a warp that is on the GPU.",
                  view_key(view, ACTION_NEXT_WARP).text);
}

const Survey *view_survey(const View *view, Canvas canvas) {
  if (view_grid(view)) return view->snapshot->survey;
  absence_of_threads(view, canvas);
  return NULL;
}

const Detail *view_detail(const View *view, Canvas canvas) {
  const Detail *detail = view->snapshot->detail;
  if (!view_survey(view, canvas)) return NULL;
  if (detail && !detail->problem) return detail;
  absence_of_detail(view, canvas);
  return NULL;
}

bool view_is_on_host(const View *view) {
  const Snapshot *snapshot = view->snapshot;
  return snapshot->state == RUN_STOPPED && snapshot->detail && snapshot->detail->host_thread;
}

const Detail *view_detail_of_either(const View *view, Canvas canvas) {
  return view_is_on_host(view) ? view->snapshot->detail : view_detail(view, canvas);
}

void absence_of_values(const View *view, Canvas canvas, const char *why, Availability availability) {
  if (availability == UNKNOWN_NOT_IN_DUMP)
    canvas_advice(canvas, why, "A full dump needs CUDA_COREDUMP_GENERATION_FLAGS to skip nothing.");
  else if (availability == UNKNOWN_NO_DEBUG_INFO)
    canvas_advice(canvas, why, "Build with nvcc -G; until then, %s shows the registers.",
                  view_key(view, ACTION_SHOW_REGISTERS).text);
  else
    canvas_advice(canvas, why, "%s tries another warp.", view_key(view, ACTION_NEXT_WARP).text);
}
