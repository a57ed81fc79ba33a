// The thread and the frame of an inferior that the user looks at.
#pragma once

#include "backend/control/inferior.h"

// Fails with a sentence that says why there is none.
bool inferior_focused_thread(const Inferior *inferior, Thread *thread, Error *error);
void inferior_set_focus(Inferior *inferior, ThreadId focus);
// For 0, the first thread of the process that uses the GPU.
void inferior_focus_host(Inferior *inferior, pid_t thread);
// The stack of the host thread in focus. It settles `host_frame`.
const HostFrames *inferior_host_stack(Inferior *inferior);
void inferior_select_frame(Inferior *inferior, size_t frame);
// For an explanation: the innermost that has a line and is not in one of CUDA's headers.
void inferior_select_own_frame(Inferior *inferior);
// For the screen: leaves an innermost frame that has no line for its caller, but stays in a header.
void inferior_select_frame_with_line(Inferior *inferior);

// The focused thread and frame, ready to have values read. It must not be moved once it is open.
typedef struct {
  Stack stack;
  EvalContext context;
} Focused;

bool focused_open(Focused *focused, Inferior *inferior, Error *error);
void focused_close(Focused *focused);
// Declare as `AUTO_FOCUSED Focused focused = {0};`.
#define AUTO_FOCUSED __attribute__((cleanup(focused_close)))
// Where the focused frame is shown: at a barrier or a fault, not quite where it stands.
Code focused_shown_code(const Focused *focused, const Inferior *inferior);
SourcePosition focused_shown_place(const Focused *focused, const Inferior *inferior);
