// An inferior's records: from the recorder in a live program, or from the end of a dump.
#pragma once

#include "backend/control/inferior.h"

// NULL if there are none; `inferior->recording.absence` then says why. They last until the next stop.
const Records *recording_read(Inferior *inferior);
// The same, with PyTorch's tensors if the program has any. The host's threads may run on a little for that,
// so it is not done at a stop of one of them.
const Records *recording_read_with_tensors(Inferior *inferior);
// Ends an explanation with the process's rank, and with what is missing.
void recording_tell(Inferior *inferior, Draft *draft);
// Appends them to a dump that has just been written.
bool recording_store(Inferior *inferior, int file, Error *error);

// The host's frames that launched the kernel, innermost first; empty if they are not known. They last until
// the next call.
const HostFrames *recording_launch_frames(Inferior *inferior, const Grid *grid);
// The same for the kernel in focus, and the position of the user's line among them.
const HostFrames *recording_focused_launch(Inferior *inferior, size_t *own);
