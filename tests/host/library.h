// A shared library for the programs beside it.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

struct Handle;

extern int library_counter;
struct Handle *library_open(void);
int library_sum(struct Handle *handle, int limit);

#ifdef __cplusplus
}
#endif
