// A real stop, from a bundled dump, against which damaged cubins and typed text are tried.
#pragma once

#include "backend/values/value.h"
#include "tests/support/fixtures.h"

#define SCENE_CORE "tests/fixtures/cores/rich_values.core.zst"

// The stopped thread with its own cubin. It lasts as long as the process.
Stack *scene_stack(void);
// Asks all that gputui ever asks of a cubin, with this one in place of the stop's own.
void scene_try_cubin(Bytes cubin);
// The same with one section of the stop's own cubin replaced.
void scene_try_section(const char *name, Bytes contents);
// Formats a value as the panes and commands do.
void scene_show(const EvalContext *context, Value value);
