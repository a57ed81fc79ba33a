// The thread and the frame of an inferior that the user looks at.
#pragma once

#include "backend/control/inferior.h"
#include "backend/values/shown_stack.h"

// Fails with a sentence that says why there is none.
bool inferior_focused_thread(const Inferior *inferior, Thread *thread, Error *error);
void inferior_set_focus(Inferior *inferior, ThreadId focus);
// For 0, the first thread of the process that uses the GPU.
void inferior_focus_host(Inferior *inferior, pid_t thread);
// The stack of the host thread in focus. It settles `host_frame`.
const HostFrames *inferior_host_stack(Inferior *inferior);
// Its calls and their registers, with that frame selected. The caller destroys it.
HostStack *inferior_open_host_stack(Inferior *inferior);
void inferior_select_frame(Inferior *inferior, size_t frame);
// One of the host's frames that launched the kernel. They have no values, so expressions go on meaning what
// they do in the GPU's outermost frame.
void inferior_select_launch_frame(Inferior *inferior, size_t outermost, size_t frame);
// The innermost that is in the user's own code, or failing that the innermost with a line.
void inferior_select_own_frame(Inferior *inferior);
// Whether the selected frame is that one.
bool inferior_is_in_own_frame(Inferior *inferior);

// The focused thread and frame, ready to have values read. It must not be moved once it is open.
typedef struct {
  Stack stack;
  EvalContext context;
  ShownFrames shown;  // on the screen, those that are not quite where the thread stands
  size_t real_frame;  // the selected one's number in the stack as it stands
} Focused;

bool focused_open(Focused *focused, Inferior *inferior, Error *error);
// It takes a host thread too, whose context has values but no GPU thread and no Frames.
bool focused_open_either(Focused *focused, Inferior *inferior, Error *error);
void focused_close(Focused *focused);
// Declare as `AUTO_FOCUSED Focused focused = {0};`.
#define AUTO_FOCUSED __attribute__((cleanup(focused_close)))
// Where the focused frame is shown: at a barrier or a fault, not quite where it stands.
Code focused_shown_code(const Focused *focused, const Inferior *inferior);
SourcePosition focused_shown_place(const Focused *focused, const Inferior *inferior);
