// What the records add to an explanation: the user's line that launched the kernel, the buffer or the tensor
// behind a bad address, and the tensors behind a bad index.
#pragma once

#include "backend/analysis/explain/answer.h"
#include "backend/analysis/explain/statement.h"
#include "backend/analysis/records/bad_index.h"

typedef struct {
  LaunchMatch match;
  Holder holder;  // of the pointer that a bad address came from
  bool is_freed;  // by the time that the kernel used it
  bool has_address;
  uint64_t address;
  BadIndex index;
} Provenance;

// The thread may have no warp.
Provenance provenance_open(const CodeAnalysis *analysis, const Function *kernel, Thread thread);
void provenance_deinit(Provenance *provenance);
#define AUTO_PROVENANCE __attribute__((cleanup(provenance_deinit)))

// In buffer_words.c. It amends what has been said of a fault, and may give it another cause.
void state_provenance(const Suspect *suspect, Provenance *provenance, Statement *statement);
// Adds a sentence if one of the kernel's parameters points into a buffer that has gone, and returns that.
Holder note_freed_parameter(const Provenance *provenance, Text *notes);
// What the address belonged to at the launch.
Holder provenance_holder(const Provenance *provenance, uint64_t address);
// These add a sentence: on the other buffer that an overrun lands in, if any, and on a bad float in an input.
void note_buffer_hit(const Provenance *provenance, uint64_t address, Text *notes);
void note_bad_input(const Provenance *provenance, uint64_t address, const char *what, Text *notes);
// For an address whose pointer is not known: the buffer at `start` stands for that.
void note_buffer_beside(Provenance *provenance, uint64_t start, uint64_t address, Text *notes);
// "the index `ids[3, 17]` is 31337, but `tok.weight` has 1,000 rows"
void add_bad_index(const BadIndex *index, Text *text);

// In launch_words.c. It follows the rows about the kernel, from `first_row` on. If that is no code of the
// user's, their own line comes first.
void tell_provenance(const Provenance *provenance, Sources *sources, size_t first_row, Draft *draft);
// What the explanation lacks for want of records, and the process's rank.
void tell_recording(const Records *records, const char *absence, Draft *draft);
