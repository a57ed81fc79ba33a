// Puts addresses and threads into the user's words.
#pragma once

#include "backend/analysis/dataflow/access.h"
#include "backend/analysis/explain/own_place.h"

// An expression, returned by value. One that is too long for it is left empty.
typedef struct {
  char text[96];
} Name;

// `text` may be NULL.
Name name_of(const char *text);

typedef struct {
  Name variable;   // "bins": what the address was computed from; empty if that has no name
  Name element;    // "bins[100000]" or "*flag"; empty too if the address is lost
  Name alias;      // "*from", if the line reaches it through a pointer that was set from the variable
  Name subscript;  // "b", if the line has the element's index in those words
  Name holder;     // "shape", if the variable was loaded from the start of what that points to
  bool has_base;   // also if it has no name
  uint64_t base;   // where it points, in the terms in which the instruction has its addresses
  Address place;   // the same, in its space
  int64_t index;
  uint64_t count;  // of an array's elements
  bool is_array;
  bool has_rows;        // its elements are arrays too
  bool is_from_source;  // the names are the user's, and not parameters by their numbers
  bool is_between_elements;
} Naming;

// Names one lane's address after the pointer or array that it was computed from, and never after one that is
// merely near. `line`, which may be NULL, only chooses among variables that hold the same pointer.
Naming name_address(CodeAnalysis *analysis, Thread thread, const Access *access, const char *line);
// The parameter, or the member of one, that has `size` bytes at this offset in constant bank 0.
Name name_parameter_at(const CodeAnalysis *analysis, Thread thread, uint32_t offset, uint32_t size);

// "threads 3, 5 and 32 to 63", of flat indices in order.
void add_thread_list(Text *text, const Addresses *threads, Dim3 block_dim);
