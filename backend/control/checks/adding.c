#include "backend/control/checks/adding.h"

#include "backend/control/checks/patching.h"
#include "backend/symbols/nvdisasm.h"
#include "backend/target/live/live.h"

static bool gate_is_taken(const Breakpoints *set, uint32_t gate) {
  VEC_EACH (breakpoint, set->list)
    if (breakpoint->check.kind && breakpoint->check.gate == gate) return true;
  return false;
}

// The stubs of a deleted check stay for a while, so its gate is not used again soon.
static uint32_t free_gate(const Breakpoints *set) {
  uint32_t gate = set->last_id % GATE_COUNT;
  while (gate_is_taken(set, gate)) gate = (gate + 1) % GATE_COUNT;
  return gate;
}

static bool may_add(Inferior *inferior, CheckKind kind, Error *error) {
  size_t count = 0;
  VEC_EACH (breakpoint, inferior->breakpoints->list) count += breakpoint->check.kind != CHECK_NONE;
  if (inferior->is_core) return FAIL(error, "A check needs a live program, and this is a core dump.");
  if (live_refusal()) return FAIL(error, "%s", live_refusal());
  if (count == MOST_CHECKS) return FAIL(error, "There can be no more than %d checks at once.", MOST_CHECKS);
  if (kind == CHECK_OVERRUN && !inferior_has_recorder(inferior))
    return FAIL(
        error,
        "Only the recorder knows where buffers end, so gputui must launch the program, without --no-record.");
  AUTO_FREE char *nvdisasm = nvdisasm_find();
  if (!nvdisasm) return FAIL(error, "Checks need nvdisasm, which comes with the CUDA toolkit, on the PATH.");
  prove_patching(inferior);
  const bool lacks_engine =
      inferior->invocation->launch.on_fault && (!inferior->target || !target_gpu_process(inferior->target));
  return !lacks_engine || !why_not_patching(inferior) ||
         FAIL(error, "Under --on-fault, checks must be written into the kernels, but %s.",
              why_not_patching(inferior));
}

Breakpoint *checks_add(Inferior *inferior, CheckKind kind, const char *pattern, const Watched *watched,
                       Error *error) {
  if (!may_add(inferior, kind, error)) return NULL;
  Breakpoint *breakpoint = breakpoints_add_check(
      inferior->breakpoints, (Check){.kind = kind, .gate = free_gate(inferior->breakpoints)});
  Arena *arena = breakpoint->arena;
  breakpoint->location.name = arena_strdup(arena, pattern);
  if (watched) {
    breakpoint->check.watched = *watched;
    breakpoint->check.watched.expression = arena_strdup(arena, watched->expression);
    breakpoint->text = arena_format(arena, "watch -l %s", watched->expression);
  } else {
    breakpoint->text = arena_format(arena, "catch %s%s%s", kind == CHECK_NAN ? "nan" : "overrun",
                                    pattern ? " " : "", pattern ? pattern : "");
  }
  return breakpoint;
}

Breakpoint *checks_add_catch(Inferior *inferior, const char *text, Error *error) {
  AUTO_FREE char *copy = xstrdup(text);
  char *rest = copy;
  const char *word = next_word(&rest), *pattern = unquote(trim(rest));
  if (!same_text(word, "nan") && !same_text(word, "overrun"))
    return FAIL_NULL(error,
                     "gputui catches \"nan\" and \"overrun\"; a fault or a crash always stops the program.");
  return checks_add(inferior, same_text(word, "nan") ? CHECK_NAN : CHECK_OVERRUN, *pattern ? pattern : NULL,
                    NULL, error);
}

void checks_drop_watches(Inferior *inferior) {
  Breakpoints *set = inferior->breakpoints;
  for (size_t at = set->list.count; at--;) {
    Breakpoint *breakpoint = &set->list.items[at];
    if (breakpoint->check.kind != CHECK_WATCH) continue;
    inferior_notice(inferior, "Check %u, %s, is deleted: its address was of the last run.", breakpoint->id,
                    breakpoint->text);
    breakpoints_remove(set, breakpoint);
  }
}
