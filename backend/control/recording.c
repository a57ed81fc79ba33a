#include "backend/control/recording.h"

#include <time.h>

#include "backend/analysis/catches/stored_checks.h"
#include "backend/analysis/explain/provenance.h"
#include "backend/analysis/records/stored.h"
#include "backend/base/file.h"
#include "backend/control/ring_reader.h"
#include "backend/symbols/owner.h"
#include "backend/target/host/library.h"

// Only a launcher's child is one rank of several that gputui sees: else gputui itself runs once for each.
static void find_rank(const Inferior *inferior, pid_t process, Records *records) {
  for (const char *const *name = rank_variables; *name && !records->has_rank; name++) {
    AUTO_FREE char *value = process_variable(process, *name);
    uint64_t rank;
    records->has_rank = value && parse_number(value, &rank) && rank <= UINT32_MAX;
    if (!records->has_rank) continue;
    records->rank = (uint32_t)rank;
    AUTO_FREE char *of_launcher = process_variable(target_pid(inferior->target), *name);
    records->is_first_to_fault = !of_launcher && !inferior->past_fault;
  }
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  records->time_ms = (uint64_t)(now.tv_sec * 1000 + now.tv_nsec / 1000000);
}

static void read_live(Inferior *inferior, Recording *recording) {
  Target *target = inferior->target;
  const pid_t process = target_gpu_process(target) ? target_gpu_process(target) : target_pid(target);
  const RingAccess ring = ring_find(process);
  if (!ring.has_recorder) {
    error_set(&recording->absence, "the program has no recorder, since %s",
              target->process->why_unrecorded(target));
  } else if (ring.header.serial && ring.header.version != RING_VERSION) {
    error_set(&recording->absence,
              "the program's recorder is of another release of gputui, or has been overwritten");
  } else {
    host_view_threads(&inferior->host, target);
    recording->records = ring_reader_read(&ring, &inferior->host, inferior->sources);
    find_rank(inferior, process, recording->records);
  }
}

static void read_dump(const Inferior *inferior, Recording *recording) {
  recording->records = records_load(inferior->target->file, &recording->absence);
  recording->is_plain_dump = !recording->records && !*recording->absence.message;
  if (recording->is_plain_dump)
    error_set(&recording->absence, "only a dump that gputui writes of a recorded program has them");
}

const Records *recording_read(Inferior *inferior) {
  Recording *recording = &inferior->recording;
  if (recording->is_read || !inferior->target) return recording->records;
  recording->is_read = true;
  const char *before = progress_set(inferior->progress, "reading the launches");
  if (inferior->is_core)
    read_dump(inferior, recording);
  else
    read_live(inferior, recording);
  progress_set(inferior->progress, before);
  return recording->records;
}

static bool may_have_tensors(const Inferior *inferior) {
  AUTO_ARENA Arena *arena = arena_create();
  const pid_t process = target_gpu_process(inferior->target);
  return process && library_lookup(process, "libtorch_python", arena).name;
}

const Records *recording_read_with_tensors(Inferior *inferior) {
  Records *records = recording_read(inferior) ? inferior->recording.records : NULL;
  if (!records || inferior->is_core || records->tensor_list || records->tensor_problem ||
      !may_have_tensors(inferior))
    return records;
  if (inferior->state == RUN_STOPPED && inferior->stop->host_thread) {
    records->tensor_problem = "Python is not asked while a host thread is stopped";
    return records;
  }

  const char *before = progress_set(inferior->progress, "asking Python for its tensors");
  AUTO_FREE Text list = {0};
  Error error;
  const bool has_answer = inferior->target->process->survey_tensors(inferior->target, &list, &error);
  progress_set(inferior->progress, before);
  // The program may have freed and allocated meanwhile, and the tensors must be held against what is there
  // now.
  host_view_forget(&inferior->host);
  recording_forget(&inferior->recording);
  if (!recording_read(inferior)) return NULL;
  records = inferior->recording.records;
  if (has_answer)
    records_set_tensors(records, list.data);
  else
    records->tensor_problem = arena_strdup(records->arena, error.message);
  return records;
}

void recording_tell(Inferior *inferior, Draft *draft) {
  const Records *records = recording_read(inferior);
  const bool is_missed = !records && !inferior->recording.is_plain_dump;
  tell_recording(records, is_missed ? inferior->recording.absence.message : NULL, draft);
}

bool recording_store(Inferior *inferior, int file, Error *error) {
  const Records *records = recording_read(inferior);
  if (!records || (!records->launches.count && !records->buffers.count)) return true;
  Strings symbols = {0};
  for (const Grid *grid = inferior->gpu->grids; grid < inferior->gpu->grids + inferior->gpu->grid_count;
       grid++) {
    const Function *kernel = program_locate(&inferior->program, grid->entry).function;
    if (kernel) VEC_PUSH(symbols, xstrdup(kernel->symbol));
  }
  const bool ok =
      records_store(records, &symbols,
                    checks_pack(&inferior->target->detours, inferior->gpu, &inferior->catches), file, error);
  strings_free(&symbols);
  return ok;
}

// The framework's own way to the kernel, which the recorder does not take in a Python program.
static void add_frames_below_python(const HostFrames *native, HostFrames *frames) {
  VEC_EACH (frame, *native) {
    if (frame->library && (starts_with(frame->library, "python") || starts_with(frame->library, "libpython")))
      break;
    VEC_PUSH(*frames, *frame);
  }
}

// The driver may have kept a stack too. It knows for sure which launch it is, but has neither Python's frames
// nor those of a capture.
static void find_launch_frames(Inferior *inferior, const Grid *grid, Recording *recording) {
  AUTO_LAUNCH_MATCH LaunchMatch match = launch_match(recording_read(inferior), inferior_inspector(inferior),
                                                     program_locate(&inferior->program, grid->entry).function,
                                                     gpu_state_any_thread(inferior->gpu, grid));
  const CallSite site = launch_match_site(&match);
  const bool is_python = site.frame && site.frame->is_python;
  const bool is_enough = site.frame && !is_python && match.count == 1;
  const HostFrames *kept = inferior->is_core || is_enough
                               ? &(HostFrames){0}
                               : host_view_launch(&inferior->host, inferior->target, grid);
  if (kept->count && (!is_python || inferior->host.hides_python)) {
    VEC_EACH (frame, *kept) VEC_PUSH(recording->launch, *frame);
    recording->own_launch_frame = host_frames_own(kept);
    return;
  }
  if (!site.frame) return;

  if (match.launches[0]->kind != LAUNCH_CAPTURED) add_frames_below_python(kept, &recording->launch);
  const RecordedStack *stack = match.launches[0]->event.stack;
  recording->own_launch_frame = recording->launch.count + (size_t)(site.frame - stack->frames);
  for (const HostFrame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
    VEC_PUSH(recording->launch, *frame);
    recording->launch.items[recording->launch.count - 1].is_own =
        recorded_frame_is_own(inferior->sources, frame);
  }
  if (match.count > 1)
    recording->launch.note = "Launches from other lines fit this kernel too, and this is the latest.";
  else if (!call_site_is_cause(site))
    recording->launch.note =
        "The kernel came from a thread with no Python, and this is the last stack before it.";
}

const HostFrames *recording_launch_frames(Inferior *inferior, const Grid *grid) {
  Recording *recording = &inferior->recording;
  free(recording->launch.items);
  recording->launch = (HostFrames){0};
  recording->own_launch_frame = 0;
  if (grid && !grid->is_launched_by_gpu) find_launch_frames(inferior, grid, recording);
  return &recording->launch;
}

const HostFrames *recording_focused_launch(Inferior *inferior, size_t *own) {
  const bool is_on_gpu = inferior->state == RUN_STOPPED && inferior->has_focus && !inferior->host_thread;
  const HostFrames *frames =
      recording_launch_frames(inferior, is_on_gpu ? gpu_state_grid(inferior->gpu, inferior->focus) : NULL);
  *own = inferior->recording.own_launch_frame;
  return frames;
}
