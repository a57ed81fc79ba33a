// What the worker is busy with, and the user's wish that it stop. Lock-free, so that the screen can read it
// while the worker is stuck.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  _Atomic(const char *) activity;  // a string literal, or NULL when idle
  _Atomic int64_t since_ms;
  _Atomic uint64_t bytes;  // how much the activity has written, if it writes
  // When the driver call that is under way began, or last showed a sign of life; 0 between calls.
  _Atomic int64_t in_driver_since_ms;
  // For work that is no part of the program's run: when it began, or 0, and how long all before it took.
  _Atomic int64_t pause_since_ms, paused_ms;
  atomic_bool cancelled;
} Progress;

// Milliseconds on the monotonic clock.
int64_t now_ms(void);
// Sets the activity and returns the one before it.
const char *progress_set(Progress *progress, const char *activity);
bool progress_cancelled(const Progress *progress);
// A clock that stands still between these two.
void progress_pause(Progress *progress);
void progress_unpause(Progress *progress);
int64_t progress_clock_ms(const Progress *progress);
