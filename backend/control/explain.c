#include "backend/control/explain.h"

#include "backend/analysis/explain/catches.h"
#include "backend/analysis/explain/fault.h"
#include "backend/analysis/explain/hang.h"
#include "backend/analysis/explain/host_crash.h"
#include "backend/analysis/explain/provenance.h"
#include "backend/analysis/threads/sanitizer_dump.h"
#include "backend/control/focus.h"
#include "backend/control/host_waits.h"
#include "backend/control/recording.h"
#include "backend/control/run/run_control.h"

enum { MOMENTS = 3, MOMENT_MS = 100 };

void explain_show(Inferior *inferior, const Draft *draft, AnswerTopic topic) {
  inferior_set_answer(inferior, draft_answer(draft, topic));
}

static bool stands_at_breakpoint(const Inferior *inferior) {
  const StopReason reason = inferior->stop->reason;
  return reason == STOP_BREAKPOINT || reason == STOP_STEP || reason == STOP_CATCH;
}

static bool can_watch(const Inferior *inferior) {
  return !inferior->is_core && inferior->state == RUN_STOPPED && inferior->stop->reason == STOP_INTERRUPT &&
         inferior->gpu->warp_count;
}

static void look(Inferior *inferior, ProgressSamples *samples) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  progress_samples_add(samples, &analysis, inferior->gpu);
}

// One look cannot tell a loop that spins from one that works, and would call a slow kernel hung. So the
// program is let run a few moments, and the looks are compared.
static bool watch(Inferior *inferior, ProgressSamples *samples, Error *error) {
  if (can_watch(inferior)) look(inferior, samples);
  for (int moment = 0; moment < MOMENTS && can_watch(inferior); moment++) {
    if (!run_for_a_moment(inferior, MOMENT_MS, error)) return false;
    if (progress_cancelled(inferior->progress)) return FAIL(error, "Cancelled.");
    if (inferior->state == RUN_STOPPED) look(inferior, samples);
  }
  return true;
}

static bool blames_only_residents(const Draft *draft, const GpuState *gpu) {
  VEC_EACH (culprit, draft->culprits)
    if (!gpu_state_find(gpu, culprit->thread).warp) return false;
  return draft->culprits.count > 0;
}

// The threads that a cut-off dump has lost look as if they had exited, and any of them may be the one that is
// stuck. So only an answer that blames threads which are there can stand.
static void allow_for_lost_threads(const Inferior *inferior, Draft *draft) {
  const bool has_lost_threads = inferior->is_core && inferior->target->loss.lacks_threads;
  if (!has_lost_threads || stands_at_breakpoint(inferior) || blames_only_residents(draft, inferior->gpu))
    return;
  draft_deinit(draft);
  *draft = draft_create();
  if (inferior->stop->reason == STOP_FAULT) {
    draft->kind = TROUBLE_FAULT;
    draft_set_place(draft, inferior->stop->place);
    draft_add(draft, (AnswerRow){0}, "The dump is cut off, and the warp that faulted is in the lost part.");
  } else {
    draft_add(draft, (AnswerRow){0},
              "The dump is cut off. Nothing in what is left has faulted, and without the lost threads a hang "
              "cannot be told.");
  }
}

static void tell_launch_of_hang(Inferior *inferior, CodeAnalysis *analysis, Draft *draft) {
  const Thread thread =
      draft->kind && draft->stuck.count ? gpu_state_find(inferior->gpu, draft->stuck.items[0]) : (Thread){0};
  if (!thread.warp) return;
  analysis->records = recording_read(inferior);
  const Function *kernel = program_locate(&inferior->program, thread.grid->entry).function;
  AUTO_PROVENANCE Provenance provenance = provenance_open(analysis, kernel, thread);
  tell_provenance(&provenance, inferior->sources, 0, draft);
  recording_tell(inferior, draft);
}

static void explain_stillness(Inferior *inferior, const ProgressSamples *samples, Effort effort,
                              Draft *draft) {
  AUTO_CODE_ANALYSIS CodeAnalysis analysis = inferior_analysis(inferior);
  if (inferior->state != RUN_EXITED && (gpu_state_shows_fault(inferior->gpu) || inferior->catches.count))
    analysis.records = recording_read_with_tensors(inferior);
  if (inferior->state == RUN_EXITED) {
    draft_add(draft, (AnswerRow){0}, "The program was not stuck: it has ended while gputui watched.");
  } else if (explain_faults(&analysis, inferior->gpu, inferior->sources, effort, draft)) {
    recording_tell(inferior, draft);
    draft_add(draft, (AnswerRow){0},
              "\"catch overrun\" finds overruns that raise no fault. Races need Compute Sanitizer.");
  } else if (explain_catches(&analysis, inferior->gpu, &inferior->catches, draft)) {
    recording_tell(inferior, draft);
  } else if (inferior->stop->reason == STOP_WATCH) {
    draft_add(draft, (AnswerRow){.has_thread = true, .thread = inferior->stop->thread},
              inferior->stop->remark);
  } else if (inferior->stop->kind == STOPPED_BY_HOST_CRASH) {
    const HostFrames *frames =
        host_view_stack(&inferior->host, inferior->target, inferior->stop->host_thread);
    const SourceLine place = frames->count ? frames->items[host_frames_own(frames)].place : (SourceLine){0};
    explain_host_crash(inferior->target, inferior->stop->host_thread, place, draft);
  } else if (inferior->past_fault && !inferior->gpu->warp_count) {
    draft->kind = TROUBLE_FAULT;
    draft->is_certain = inferior->past_fault_is_certain;
    draft_add(draft, (AnswerRow){0}, inferior->past_fault);
  } else if (inferior->is_core && sanitizer_is_possible(&inferior->program, inferior->gpu)) {
    draft_add(draft, (AnswerRow){0},
              "The dump shows no fault: every warp in it is stopped at an access to memory, as by a "
              "breakpoint or a step. If Compute Sanitizer wrote it, that is the access which it caught.");
  } else if (stands_at_breakpoint(inferior)) {
    draft_add(draft, (AnswerRow){0},
              "Nothing has faulted. The GPU was stopped by a breakpoint or a step, so whoever waits is "
              "waiting for that. \"catch overrun\" finds overruns, and Compute Sanitizer races.");
  } else {
    explain_hang(&analysis, inferior->gpu, samples, inferior->sources, draft);
    tell_launch_of_hang(inferior, &analysis, draft);
  }
  allow_for_lost_threads(inferior, draft);
}

static void name_rank(const Ranks *ranks, Draft *draft) {
  const uint32_t number = ranks->open.items[ranks->focus].number;
  draft_add(
      draft, (AnswerRow){0},
      arena_format(draft->arena, "That is rank %u; \"rank apply all explain\" covers every rank.", number));
}

void explain_focus_culprit(Inferior *inferior, const AnswerRow *lead) {
  if (!lead->has_thread) return;
  inferior->frame = 0;
  inferior_set_focus(inferior, lead->thread);
  inferior_select_own_frame(inferior);
}

bool explain_stop(Inferior *inferior, const Ranks *ranks, Effort effort, Draft *draft, Error *error) {
  if (inferior->state == RUN_RUNNING && !run_interrupt(inferior, error)) return false;
  if (!inferior_need_stop(inferior, error)) return false;

  const char *before = progress_set(inferior->progress, "explaining");
  ProgressSamples samples = {0};
  const bool has_watched = watch(inferior, &samples, error);
  if (has_watched) explain_stillness(inferior, &samples, effort, draft);
  if (has_watched) explain_host_waits(inferior, draft);
  VEC_FREE(samples.still);
  progress_set(inferior->progress, before);
  if (!has_watched) return false;
  if (progress_cancelled(inferior->progress)) return FAIL(error, "Cancelled.");

  if (ranks) name_rank(ranks, draft);
  inferior_set_conclusion(inferior, draft);
  explain_focus_culprit(inferior, draft->rows.items);
  explain_show(inferior, draft, TOPIC_TROUBLE);
  return true;
}

void explain_unasked(Inferior *inferior) {
  AUTO_DRAFT Draft draft = draft_create();
  const char *before = progress_set(inferior->progress, "explaining");
  explain_stillness(inferior, &(ProgressSamples){0}, EFFORT_USUAL, &draft);
  if (!progress_cancelled(inferior->progress)) inferior_set_conclusion(inferior, &draft);
  inferior->owes_conclusion = false;
  progress_set(inferior->progress, before);
}
