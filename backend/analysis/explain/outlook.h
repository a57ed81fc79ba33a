// Whether a thread that is in a loop can get out of it by itself. It is run on paper, with memory as it is
// now.
#pragma once

#include "backend/analysis/explain/wait_loops.h"
#include "backend/isa/mbarrier.h"

typedef enum {
  OUTLOOK_GOES_ON,  // it leaves the loop, or what it does there can end another's wait
  OUTLOOK_LOOPS,    // it does not wait, but is not seen to finish
  OUTLOOK_FOLLOWS,  // it reads nothing itself, and goes round for as long as others say, as by a vote
  OUTLOOK_WAITS,    // it reads the same again and again
} OutlookKind;

// The rest is for OUTLOOK_WAITS.
typedef struct {
  OutlookKind kind;
  bool has_address, has_value;
  uint64_t raw;  // as the instruction has it
  Address place;
  uint32_t size;
  uint64_t value;
  bool is_mbarrier;
  bool is_lock;         // it tries to swap the word
  bool is_one_of_many;  // for a party: its threads read different words
  bool is_proven;       // the value is what holds it; otherwise it is only not seen to get out
} Outlook;

Outlook outlook_of(WaitLoops *loops, Thread thread);
// Returns false unless it waits on an mbarrier that could be read, and has been initialised.
bool outlook_mbarrier(const Outlook *outlook, Mbarrier *mbarrier);
