// Puts each launch in the ring.
#include "backend/agent/launches.h"

#include <string.h>

#include "backend/agent/checks.h"
#include "backend/agent/kernels.h"

static bool is_being_captured(DriverHandle stream) {
  enum { LEGACY_STREAM = 1, CAPTURING = 1 };
  typedef DriverStatus Question(DriverHandle stream, int *state);
  static Question *_Atomic ask;
  if (stream <= LEGACY_STREAM) return false;
  if (!ask) ask = find_symbol(DRIVER, "cuStreamIsCapturing");
  int state = 0;
  return ask && !ask(stream, &state) && state == CAPTURING;
}

static RingLaunch *next_record(Ring *ring, LaunchKind kind) {
  RingLaunch *record = kind == LAUNCH_CAPTURED ? &ring->captures[ring->header.capture_count++ % RING_CAPTURES]
                                               : &ring->launches[ring->header.launch_count++ % RING_LAUNCHES];
  withdraw_event(&record->event);
  memset(record, 0, offsetof(RingLaunch, parameters));
  record->kind = kind;
  fetch_for_writing(&ring->launches[ring->header.launch_count % RING_LAUNCHES], sizeof *record);
  return record;
}

void note_launch(const KernelLaunch *launch) {
  Recorder *recorder = launch->function ? recorder_enter() : NULL;
  if (!recorder) return;
  Kernel kernel;
  recorder->ring.header.questions++;
  describe_kernel(recorder, launch, &kernel);
  const bool is_captured = launch->is_node || is_being_captured(launch->stream);
  recorder->ring.header.questions--;

  const RingEvent event = recorder_begin_event(recorder);
  RingLaunch *record = next_record(&recorder->ring, is_captured ? LAUNCH_CAPTURED : LAUNCH_OF_KERNEL);
  memcpy(record->grid, launch->shape.grid, sizeof record->grid);
  memcpy(record->block, launch->shape.block, sizeof record->block);
  record->shared_size = launch->shape.shared_size;
  record->stream = launch->stream;
  if (kernel.name)
    record->name = log_copy(recorder, kernel.name_key, (LogHeader){LOG_NAME, kernel.name_size}, kernel.name);
  record->parameter_size =
      kernel.parameter_size < RING_PARAMETER_BYTES ? kernel.parameter_size : RING_PARAMETER_BYTES;
  memcpy(record->parameters, kernel.parameters, record->parameter_size);
  publish_event(&record->event, event);
  recorder_end_event(recorder);
  check_launch(recorder, &(CheckedLaunch){.launch = launch, .kernel = &kernel, .is_captured = is_captured});
  recorder_leave();
}

void note_graph_launch(DriverHandle stream) {
  Recorder *recorder = recorder_enter();
  if (!recorder) return;
  const RingEvent event = recorder_begin_event(recorder);
  RingLaunch *record = next_record(&recorder->ring, LAUNCH_OF_GRAPH);
  record->stream = stream;
  publish_event(&record->event, event);
  recorder_end_event(recorder);
  check_launch(recorder, &(CheckedLaunch){.launch = NULL});
  recorder_leave();
}
