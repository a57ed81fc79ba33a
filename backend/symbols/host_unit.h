// The lines and the scopes of one unit of a host file's debug information. Addresses are the file's own, and
// all that is returned lasts as long as the file.
#pragma once

#include <elfutils/libdw.h>

#include "backend/base/memory.h"

typedef struct {
  uint64_t address;
  uint32_t line;
  const char *source;  // as the unit has it; see host_source_path
  bool is_statement, ends_prologue;
} HostRow;

// The caller frees it.
char *host_source_path(Dwarf_Die *unit, const char *name);
// Where to start a walk of the rows from this address on.
size_t host_first_row(Dwarf_Die *unit, uint64_t address);
// Gives the rows that begin a statement, by address, and skips the rest.
bool host_next_statement(Dwarf_Die *unit, size_t *at, HostRow *row);
// Where the function that lies there has stored its arguments, or `start` if the rows do not say.
uint64_t host_prologue_end(Dwarf_Die *unit, uint64_t start, uint64_t end);

// The root of the unit's entries, which -gsplit-dwarf puts into another file.
Dwarf_Die host_unit_root(Dwarf_Die *unit);
bool host_unit_function(Dwarf_Die *unit, uint64_t address, Dwarf_Die *function);
// The mangled name of a function, or else its plain one, or NULL.
const char *host_entry_symbol(Dwarf_Die *function);

typedef VEC(Dwarf_Die) HostScopes;

// The function, and then each block and inlined call that holds the address. The caller frees them.
HostScopes host_scopes_at(Dwarf_Die *function, uint64_t address);

// A function or a call that is inlined into it, and the line that it is on.
typedef struct {
  Dwarf_Die scope;  // all zeros for code that has only lines
  const char *source;
  uint32_t line;
} HostLevel;

// AUTO_FREE releases it.
typedef struct {
  VEC(HostLevel) levels;  // outermost first; never empty
  bool begins_statement;
} HostPosition;

// `function` may be NULL.
HostPosition host_position_at(Dwarf_Die *unit, Dwarf_Die *function, uint64_t address);
