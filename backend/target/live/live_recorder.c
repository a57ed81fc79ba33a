// Gives each program the recorder, which gputui carries inside its own file, and calls it there.
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/host/ring_access.h"
#include "backend/target/live/ptrace/preload.h"
#include "backend/target/live/remote_thread.h"
#include "backend/target/live/safepoint.h"

__asm__(
    ".pushsection .rodata\n"
    "recorder_file: .incbin \"build/agent/recorder.so\"\n"
    "recorder_file_end:\n"
    ".popsection");
extern const char recorder_file[], recorder_file_end[];

// It is a file in memory, so no folder need be writable or allow code. It stays open for as long as gputui
// runs, since a program may yet be about to load it. -1 on failure.
static int recorder_descriptor(Error *error) {
  static int descriptor = -1;
  if (descriptor >= 0) return descriptor;
  const size_t size = (uintptr_t)recorder_file_end - (uintptr_t)recorder_file;
  const int file = memfd_create(RECORDER_NAME, MFD_CLOEXEC);
  void *trial = file >= 0 && write_all(file, recorder_file, size)
                    ? mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, file, 0)
                    : MAP_FAILED;
  if (trial == MAP_FAILED) {
    error_set(error, "this system runs no code from a file in memory (%s)", strerror(errno));
    close_pointee(&file);
    return -1;
  }
  munmap(trial, size);
  descriptor = file;
  return descriptor;
}

void live_load_recorder(Live *live, pid_t process) {
  if (live->mode == LIVE_ATTACHED || live->launch.is_unrecorded) return;
  Error error;
  const int recorder = recorder_descriptor(&error);
  if (recorder >= 0 && preload_at_exec(process, recorder, &error)) return;
  live->host.unrecorded = process;
  live->host.why_unrecorded = error;
}

const char *live_why_unrecorded(const Target *target) {
  const Live *live = live_of(target);
  if (live->mode == LIVE_ATTACHED) return "gputui did not start it";
  if (live->launch.is_unrecorded) return "it runs with --no-record";
  return live->host.unrecorded == live->engine.process ? live->host.why_unrecorded.message
                                                       : "it did not load the recorder";
}

bool live_is_recorders_error(pid_t process, const char *function) {
  static const char *const questions[] = {
      "cuFuncGetName",       "cuKernelGetName",     "cuFuncGetParamInfo", "cuKernelGetParamInfo",
      "cuStreamIsCapturing", "cuKernelGetFunction", "cuFuncLoad",         "cuPointerGetAttributes"};
  bool is_question = false;
  for (size_t at = 0; function && at < COUNT_OF(questions); at++)
    is_question |= starts_with(function, questions[at]);
  if (!is_question) return false;
  const RingAccess ring = ring_find(process);
  return ring.header.questions != 0;
}

// What a thread that wants the GIL waits for is seldom long: Python hands it over every few milliseconds.
enum { GIL_PATIENCE_MS = 100, STILL_PATIENCE_MS = 2000, SURVEY_PATIENCE_MS = 3000 };

static void set_survey_state(const RingAccess *ring, SurveyState state) {
  process_write(ring->process, ring->address + offsetof(Ring, header.survey), &(uint32_t){state},
                sizeof(uint32_t));
}

static SurveyState survey_state(const RingAccess *ring) {
  uint32_t state = SURVEY_IDLE;
  ring_read(ring, offsetof(Ring, header.survey), &state, sizeof state);
  return state;
}

// Mostly the program's threads wait with the GIL released, and none need move. If one has been stopped with
// it, they all run on for a moment, as they would have if the fault had been noticed a little later.
static bool run_survey(Live *live, const RingAccess *ring, uint64_t function) {
  Safepoint safepoint = safepoint_begin(live, ring->process);
  RemoteThread remote = remote_begin(live, ring->process, SURVEY_PATIENCE_MS);
  set_survey_state(ring, SURVEY_ASKED);
  const bool has_begun = remote_start(&remote, function);
  bool is_done = has_begun && remote_has_returned(&remote, GIL_PATIENCE_MS);
  if (has_begun && !is_done && survey_state(ring) == SURVEY_RUNNING)
    is_done = remote_has_returned(&remote, STILL_PATIENCE_MS);
  if (has_begun && !is_done) {
    safepoint_end(&safepoint);
    is_done = remote_has_returned(&remote, SURVEY_PATIENCE_MS);
  }
  if (!is_done) remote.result = CUDA_UNANSWERED;
  remote_end(&remote);
  safepoint_end(&safepoint);
  if (survey_state(ring) == SURVEY_ASKED) set_survey_state(ring, has_begun ? SURVEY_ABANDONED : SURVEY_IDLE);
  return is_done;
}

bool live_survey_tensors(Target *target, Text *answer, Error *error) {
  Live *live = live_of(target);
  const pid_t process = live->engine.process;
  AUTO_ARENA Arena *arena = arena_create();
  const Library recorder = recorder_lookup(process, arena);
  RingAccess ring = ring_find(process);
  if (!ring.address || ring.header.survey != SURVEY_IDLE)
    return FAIL(error, "Python has yet to answer gputui's last question");
  if (live_is_exiting(target, process)) return FAIL(error, "the program is exiting");

  live_bar_exit(live, process, true);
  const bool is_done = run_survey(live, &ring, library_symbol(&recorder, SURVEY_SYMBOL));
  live_bar_exit(live, process, false);
  if (!is_done) return FAIL(error, "Python did not answer in time, since a thread keeps the GIL");

  ring = ring_find(process);
  const size_t size = MIN(ring.header.answer_size, RING_ANSWER_SIZE);
  AUTO_FREE char *bytes = xcalloc(size + 1, 1);
  if (!size || !ring_read(&ring, offsetof(Ring, answer), bytes, size))
    return FAIL(error, "Python listed none");
  text_add(answer, bytes);
  return true;
}
