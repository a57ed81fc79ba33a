// In a batch, the program's output passes through gputui in two cases. On its way to a terminal, it loses
// its control characters. And under --on-fault, the guardian can send it to a file if the terminal or the
// pipe that it went to goes away.
#pragma once

#include "backend/base/escapes.h"
#include "backend/target/live/live.h"

typedef struct {
  int from, to;
  bool is_to_terminal;
  EscapeState escape;
  unsigned char held;  // the first byte of what may be a control character in UTF-8, or 0
} Channel;

// All zeros relays nothing.
typedef struct {
  Channel channels[MOST_OUTLETS];
  size_t count;
} Relay;

// Puts itself between the launch and those of its outputs that need it.
bool relay_open(Relay *relay, Launch *launch, Error *error);
// Passes on what has been written so far.
void relay_flush(Relay *relay);
