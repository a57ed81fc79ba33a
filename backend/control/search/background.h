// The scans that fill in between the screen's requests: the last `which`, then the colouring.
#pragma once

#include "backend/control/search/colouring.h"
#include "backend/control/search/which.h"

// All zeros has nothing to do.
typedef struct {
  Which *which;           // the last search, or NULL
  uint64_t which_serial;  // counts the searches
  Colouring colouring;
  bool may_defer;  // the command under way may leave its scan to the background
} Searches;

void searches_deinit(Searches *searches);
// Replaces the last search, and colours by the new one. Nothing is read yet. `ranks` may be NULL.
bool searches_begin_which(Searches *searches, Inferior *inferior, Ranks *ranks, const char *text,
                          Error *error);

// First cancels a search that the program has moved on from.
bool background_has_work(Searches *searches, const Inferior *inferior);
// Works for a few milliseconds, and returns whether a scan has ended.
bool background_work(Searches *searches, Inferior *inferior);
// Works until the search has its first answer, or is over. False if it was cancelled on the way.
bool background_await_match(Searches *searches, Inferior *inferior);
// Returns whether there was anything to cancel. What has been found stays.
bool background_cancel(Searches *searches, Inferior *inferior);
// When a command must stop reading, and leave the rest to the background if it may.
int64_t background_deadline(const Searches *searches);
