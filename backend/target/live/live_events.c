// Follows the debug engine's events: contexts, modules and stops.
#include "backend/target/live/live_internal.h"

// More than any program causes at once, so that a driver that repeats itself cannot keep gputui here.
enum { MOST_EVENTS_AT_ONCE = 1 << 16 };

LiveDevice *live_device(Live *live, uint32_t id) {
  VEC_EACH (device, live->engine.devices)
    if (device->id == id) return device;
  VEC_PUSH(live->engine.devices, (LiveDevice){.id = id});
  driver_add_gpu(&live->driver, id);
  return &live->engine.devices.items[live->engine.devices.count - 1];
}

bool live_has_context(const Live *live) {
  VEC_EACH (device, live->engine.devices)
    if (device->contexts.count) return true;
  return false;
}

static void forget_context(Live *live, uint64_t context) {
  VEC_EACH (device, live->engine.devices)
    for (size_t at = device->contexts.count; at--;)
      if (device->contexts.items[at] == context) VEC_REMOVE(device->contexts, at);
}

static void note_launch(Live *live, const DriverEvent *event) {
  if (!live->faults.wants_past_launches || !live_is_own_module(live, event->launch.module)) return;
  live_fetch_module(live, event->launch.module);
  VEC_PUSH(live->faults.failure.launches, (PastLaunch){.grid = event->launch.grid,
                                                       .entry = event->launch.entry,
                                                       .grid_dim = event->launch.grid_dim,
                                                       .block_dim = event->launch.block_dim});
}

// Word of an end that nobody waits for means nothing.
static void advance_engine(Live *live, EngineState from, EngineState to) {
  if (live->engine.state == from) live->engine.state = to;
}

static bool handle_event(Live *live, const DriverEvent *event, Error *error) {
  switch (event->kind) {
    case EVENT_IMAGE_LOADED: return live_add_module(live, event, error);
    case EVENT_FUNCTIONS_LOADED: live_renew_exit_traps(live); return live_place_functions(live, event, error);
    case EVENT_INTERNAL_ERROR: return driver_check(&live->driver, event->error, "go on debugging", error);
    case EVENT_IMAGE_UNLOADED: live_remove_module(live, event->image.module); break;
    case EVENT_CONTEXT_DESTROYED: forget_context(live, event->context.id); break;
    case EVENT_LAUNCHED: note_launch(live, event); break;
    case EVENT_SUSPENDED: live_note_gpu_stop(live); break;
    case EVENT_ATTACH_COMPLETE: advance_engine(live, ENGINE_ATTACHING, ENGINE_ATTACH_COMPLETE); break;
    case EVENT_DETACH_COMPLETE: advance_engine(live, ENGINE_DETACHING, ENGINE_DETACH_COMPLETE); break;
    case EVENT_CONTEXT_CREATED:
      if (event->context.device < MOST_LIVE_DEVICES)
        addresses_add(&live_device(live, event->context.device)->contexts, event->context.id);
      break;
    default: break;
  }
  return true;
}

static bool next_event(Live *live, DriverQueue queue, DriverEvent *event) {
  Error error;
  const DriverResult result = DRIVER_CALL(&live->driver, next_event, queue, event);
  // A notice makes the worker look again at once, so one for each failure would never let it rest.
  if (result == DRIVER_INTERNAL && !live->engine.has_told_of_lost_events) {
    driver_check(&live->driver, result, "tell what has happened", &error);
    live_add_notice(live, &error);
    live->engine.has_told_of_lost_events = true;
  }
  if (result == DRIVER_OK && event->kind != EVENT_NONE) live->engine.has_told_of_lost_events = false;
  return result == DRIVER_OK && event->kind != EVENT_NONE;
}

static void drain_queue(Live *live, DriverQueue queue) {
  for (int count = 0; count < MOST_EVENTS_AT_ONCE; count++) {
    DriverEvent event = {0};
    Error error;
    if (!next_event(live, queue, &event)) return;
    driver_trace_bytes(&live->driver, "event", (Bytes){(const uint8_t *)&event, 48});
    live_expect_stop(live, true);
    live->engine.owes_acknowledgement |= queue == QUEUE_SYNCHRONOUS;
    if (!handle_event(live, &event, &error)) live_add_notice(live, &error);
  }
  driver_wake();
}

void live_drain_events(Live *live) {
  driver_clear_wake();
  if (!live->driver.started) return;
  drain_queue(live, QUEUE_ASYNCHRONOUS);
  drain_queue(live, QUEUE_SYNCHRONOUS);
}

void live_acknowledge(Live *live) {
  Error error;
  if (live->engine.owes_acknowledgement &&
      !driver_check(&live->driver, DRIVER_CALL(&live->driver, acknowledge), "let the program go on", &error))
    live_add_notice(live, &error);
  live->engine.owes_acknowledgement = false;
}
