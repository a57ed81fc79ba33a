// Keeps the debug engine's sockets open if gputui dies.
//
// When they close, the engine in the program takes itself apart at once, and a launch that is using it
// crashes. So copies of them lie in a message that nobody reads, on a socket that the guardian has too, until
// it has brought the program's threads to rest.
#pragma once

#include "backend/base/memory.h"

typedef struct {
  int slot, door;  // the two ends of that socket
} Locker;

typedef VEC(int) Descriptors;

bool locker_create(Locker *locker);
void locker_destroy(Locker *locker);
// All that this process has. The caller frees the list.
Descriptors locker_list_sockets(void);
// Those that have been opened since that list was made.
void locker_put_new_sockets(const Locker *locker, const Descriptors *before);
// Closes the copies, and returns whether there were any.
bool locker_empty(int door);
