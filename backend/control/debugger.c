#include "backend/control/debugger.h"

#include "backend/control/dump.h"

void debugger_init(Debugger *debugger, Progress *progress, ProgramPids *pids) {
  *debugger = (Debugger){.progress = progress,
                         .preferences = {.elements = DEFAULT_ELEMENTS, .list_size = DEFAULT_LIST_SIZE},
                         .inferior = &debugger->lone};
  debugger->lone = (Inferior){.progress = progress,
                              .pids = pids,
                              .invocation = &debugger->invocation,
                              .breakpoints = &debugger->breakpoints,
                              .sources = &debugger->sources,
                              .presentation = &debugger->presentation,
                              .user_values = &debugger->user_values,
                              .host = {.sources = &debugger->sources}};
}

void debugger_deinit(Debugger *debugger) {
  inferior_deinit(&debugger->lone);
  searches_deinit(&debugger->searches);
  ranks_destroy(debugger->ranks);
  breakpoints_deinit(&debugger->breakpoints);
  sources_deinit(&debugger->sources);
  VEC_EACH (display, debugger->displays) free(display->expression);
  VEC_FREE(debugger->displays);
  presentation_deinit(&debugger->presentation);
  invocation_deinit(&debugger->invocation);
  free(debugger->memory_request);
  user_values_deinit(&debugger->user_values);
  user_commands_deinit(&debugger->user_commands);
  transcript_deinit(&debugger->transcript);
  free(debugger->listed.file);
  free(debugger->core_path);
}

bool debugger_open_core(Debugger *debugger, const char *path, Error *error) {
  debugger->core_path = xstrdup(path);
  if (!dump_open(&debugger->lone, path, error)) return false;
  breakpoints_bind(&debugger->breakpoints, &debugger->lone.program);
  return true;
}

// To the screen, another rank is another stop.
static void focus_rank(Debugger *debugger, size_t at) {
  debugger->ranks->focus = at;
  debugger->inferior = &debugger->ranks->open.items[at].inferior;
  breakpoints_unbind(&debugger->breakpoints);
  breakpoints_bind(&debugger->breakpoints, &debugger->inferior->program);

  Presentation *presentation = &debugger->presentation;
  presentation->stop_serial++;
  presentation_list(presentation, NULL, 0);
}

bool debugger_open_ranks(Debugger *debugger, const Strings *paths, Error *error) {
  debugger->ranks = ranks_open(&debugger->lone, paths, error);
  if (!debugger->ranks) return false;
  // A source that was missed for the first rank may lie beside the last.
  sources_forget(&debugger->sources);
  focus_rank(debugger, debugger->ranks->comparison.order.items->rank);
  return true;
}

void debugger_switch_rank(Debugger *debugger, size_t at) {
  if (at != ranks_focus(debugger->ranks)) focus_rank(debugger, at);
}

static bool may_have_faulted(const Inferior *inferior) {
  if (!inferior->stop) return false;
  if (stop_is_failure(inferior->stop)) return true;
  return inferior->is_core && inferior->target->loss.lacks_threads;
}

bool debugger_has_fault(const Debugger *debugger) {
  const Ranks *ranks = debugger->ranks;
  if (!ranks) return may_have_faulted(&debugger->lone);
  VEC_EACH (rank, ranks->open)
    if (may_have_faulted(&rank->inferior)) return true;
  return ranks->lost.count > 0;
}

const ColourClass *debugger_focus_next_odd(Debugger *debugger) {
  Colouring *colouring = &debugger->searches.colouring;
  Thread next = colouring_next_odd(colouring, debugger->inferior);
  if (!next.warp) {
    if (colouring->mode == COLOUR_WHICH)
      debugger_switch_rank(debugger, which_next_rank(debugger->searches.which, ranks_focus(debugger->ranks)));
    next = colouring_first_odd(colouring, debugger->inferior);
  }
  return colouring_jump_to(colouring, debugger->inferior, next);
}
