// The scopes, variables and types of a module built with -G, read through libdw. Everything returned lives
// as long as the module.
#pragma once

#include "backend/symbols/line_table.h"
#include "backend/symbols/type.h"

typedef struct {
  const char *name;  // with its namespaces, for a global
  uint64_t entry;    // the offset of its DWARF entry
  bool is_parameter;
  uint32_t line;  // of a local's declaration, or 0
} Variable;

typedef struct {
  const Variable *items;
  size_t count;
} Variables;

typedef enum { SCOPE_FUNCTION, SCOPE_INLINED, SCOPE_BLOCK } ScopeKind;

typedef struct Scope {
  ScopeKind kind;
  const struct Scope *parent, *first_child, *next_sibling;
  uint64_t entry;
  // For inlined code: the function, and where it was called.
  const char *name;
  const SourceRef *call_file;
  uint32_t call_line;
  Variables variables;
} Scope;

// The scope around this one in the same frame, or NULL.
static inline const Scope *scope_enclosing(const Scope *scope) {
  return scope->kind == SCOPE_BLOCK ? scope->parent : NULL;
}

// One operation of a DWARF location expression.
typedef struct {
  uint8_t code;
  uint64_t first, second;
} LocationOp;

enum { MOST_LOCATION_OPS = 64 };

typedef struct {
  Availability availability;
  Space space;  // of an address that the operations compute; SPACE_GENERIC if none is stated
  size_t count;
  LocationOp ops[MOST_LOCATION_OPS];
} Location;

void debug_info_destroy(DebugInfo *debug);
// The innermost scope that holds the address, or NULL.
const Scope *debug_info_scope(Module *module, uint64_t address);
Variables debug_info_globals(Module *module);
const Type *debug_info_find_type(Module *module, const char *name);
// The enum that has this enumerator, or NULL.
const Type *debug_info_find_enumerator(Module *module, const char *name, int64_t *value);

const Type *variable_type(Module *module, const Variable *variable);
void variable_location(Module *module, const Variable *variable, uint64_t address, Location *location);
// Where the variable took the location that it has at `address`; 0 if it has one for good, or none.
uint64_t variable_location_start(Module *module, const Variable *variable, uint64_t address);
