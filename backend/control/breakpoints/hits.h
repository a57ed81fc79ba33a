// Decides whether warps that have trapped are at a breakpoint that should stop the program.
//
// A breakpoint stops it once for all the warps that one stop of the GPU finds there. Those at another
// breakpoint get a stop of their own, before the GPU moves again.
#pragma once

#include "backend/control/debugger.h"

typedef struct {
  Breakpoint *breakpoint;  // NULL for none
  ThreadId thread;
  char *doubt;  // why its condition could not be tested, or NULL; report_hit frees it
} Hit;

// Counts and queues the warps that have trapped since the last look at `debugger->gpu`.
void hits_note_arrivals(Debugger *debugger);
// For a thread that a step has moved: whether it is at a breakpoint whose condition holds, and that is not
// ignored.
Hit find_hit_in(Debugger *debugger, Thread thread);
void report_hit(Debugger *debugger, Hit hit);
// Goes through the queued warps; the focused thread comes first, so that the focus stays if it can.
bool report_any_hit(Debugger *debugger);
// Whether any warp is queued.
bool hits_are_waiting(const Debugger *debugger);
// For when the GPU is resumed.
void hits_forget_arrivals(Debugger *debugger);
