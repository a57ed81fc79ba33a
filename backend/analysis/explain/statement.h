// What is said of one kind of fault. The files that know each kind fill it in, and fault.c lays it out.
#pragma once

#include "backend/analysis/dataflow/comparisons.h"
#include "backend/analysis/explain/blame.h"
#include "backend/analysis/explain/cause.h"
#include "backend/analysis/explain/naming.h"

// The guilty thread that stands for all, and what there is to look at.
typedef struct {
  CodeAnalysis *analysis;
  const GpuState *gpu;
  const Blame *blame;
  Thread thread;
  const char *line;  // the text of the user's own, or NULL
} Suspect;

typedef struct {
  Text deed;      // what it did, to follow its name; no full stop
  Text aside;     // a clause for the end of that sentence, if there is room
  Text notes;     // whole sentences, each after a space
  bool is_guess;  // the deed says "probably"
  Cause cause;
  Name base;
  Text assertion;
  Text file;  // as a failed assertion gives it
  uint32_t line;

  // For provenance.h: a bad global address, the pointer that it came from, and what an assertion compared.
  bool has_address, has_pointer;
  uint64_t address, pointer;
  Comparisons comparisons;
  size_t guesswork_start, guesswork_end;  // the part of the notes that goes if the buffer is known
} Statement;

void statement_deinit(Statement *statement);
#define AUTO_STATEMENT __attribute__((cleanup(statement_deinit)))

// In fault_words.c. The subject is the thread's name, with any doubt that it is the one.
void add_subject(const Suspect *suspect, Text *text);
void state_fault(const Suspect *suspect, Statement *statement);

// In access_words.c.
void state_access(const Suspect *suspect, Statement *statement);
void state_catch(const Suspect *suspect, Statement *statement);
// Adds the name and the address of what is accessed to `text`, and tells the statement of them.
void name_access(const Suspect *suspect, Text *text, Statement *statement);
void state_shared_overrun_ahead(const Suspect *suspect, uint32_t limit, Statement *statement);
// In peer_words.c.
void state_peer_access(const Suspect *suspect, Statement *statement);
// In tensor_copy.c.
void state_bulk_copy(const Suspect *suspect, Statement *statement);
// In assertion.c.
void state_assertion(const Suspect *suspect, Statement *statement);
Code call_that_failed(const CodeAnalysis *analysis, Thread thread);

// "loaded from", and so on.
const char *access_verb(AccessKind kind);
// "load from"
const char *access_verb_ahead(AccessKind kind);
// "-1,024"
Label signed_with_commas(int64_t number);
