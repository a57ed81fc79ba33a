// Decides whether warps that have trapped are at a breakpoint that should stop the program.
//
// A breakpoint stops it once for all the warps that one stop of the GPU finds there. Those at another
// breakpoint get a stop of their own, before the GPU moves again.
#pragma once

#include "backend/control/inferior.h"

typedef struct {
  Breakpoint *breakpoint;  // NULL for none
  ThreadId thread;
  char *doubt;  // why its condition could not be tested, or NULL; report_hit frees it
} Hit;

// Counts and queues the warps that have trapped since the last look at `inferior->gpu`.
void hits_note_arrivals(Inferior *inferior);
// For a thread that a step has moved: whether it is at a breakpoint whose condition holds, and that is not
// ignored.
Hit find_hit_in(Inferior *inferior, Thread thread);
void report_hit(Inferior *inferior, Hit hit);
// Goes through the queued warps; the focused thread comes first, so that the focus stays if it can.
bool report_any_hit(Inferior *inferior);
// Whether any warp is queued.
bool hits_are_waiting(const Inferior *inferior);
// For when the GPU is resumed.
void hits_forget_arrivals(Inferior *inferior);
