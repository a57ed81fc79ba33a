// In a batch under --on-fault, the program's output passes through gputui, so that the guardian can send it
// to a file if the terminal or the pipe that it went to goes away.
#pragma once

#include "backend/target/live/launch.h"

// All zeros relays nothing.
typedef struct {
  int from[MOST_OUTLETS], to[MOST_OUTLETS];
  size_t count;
} Relay;

// Puts itself between the launch and those of its outputs that are not files.
bool relay_open(Relay *relay, Launch *launch, Error *error);
// Passes on what has been written so far.
void relay_flush(const Relay *relay);
