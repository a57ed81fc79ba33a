// The shapes that results share: JSON values, and tables of text.
#pragma once

#include <jansson.h>

#include "backend/symbols/listing.h"
#include "backend/target/gpu_state.h"

// Each gives null for what does not apply: NULL text, or line 0.
json_t *json_of_text(const char *text);
json_t *json_of_line(uint32_t line);
json_t *json_of_count(uint64_t count);
json_t *json_of_address(uint64_t address);
json_t *json_of_dim3(Dim3 at);
json_t *json_of_sm(const Warp *warp);
// Takes over the value.
void json_put(json_t *object, const char *key, json_t *value);
// Adds a new list, and lends it.
json_t *json_put_list(json_t *object, const char *key);
// Appends a new object to a list, and lends it.
json_t *json_add_row(json_t *list);
// Sets `block` and `thread`.
void json_put_thread(json_t *object, ThreadId thread);
// Sets `function`, `file` and `line`.
void json_put_place(json_t *object, const char *function, SourceLine place);

// "faults.cu:10", or "no line". It lives in `arena`.
const char *place_text(Arena *arena, SourceLine place);
// A function's name as text has it, where JSON has the whole; "??" for NULL. It lives in `arena`.
const char *function_text(Arena *arena, const char *function);
// "block 1,2 thread 3,4"
void text_add_thread(Text *text, const Grid *grid, ThreadId id);
// Lines up rows whose cells end in tabs, from `from` to the end of the text.
void text_align_columns(Text *text, size_t from);
void text_add_source_line(Text *text, const char *marker, uint32_t number, const char *line);
