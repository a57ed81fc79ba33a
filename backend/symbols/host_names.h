// The global variables, types and enumerators of a host file. A unit is indexed when it is first needed, and
// the others only for a name that it lacks. All that is returned lasts as long as the file.
#pragma once

#include "backend/symbols/host_unit.h"
#include "backend/symbols/type.h"

typedef struct HostNames HostNames;

// `dwarf` may be NULL.
HostNames *host_names_create(Dwarf *dwarf);
void host_names_destroy(HostNames *names);  // NULL is fine

typedef enum { HOST_NAME_OF_VALUE, HOST_NAME_OF_TYPE } HostNameKind;

typedef struct {
  HostNameKind kind;
  const char *name;
  const char *function;  // whose namespaces and class are searched first; may be NULL
  Dwarf_Die *unit;       // which is searched first; may be NULL
} HostQuestion;

// Gives a variable, an enumerator or a type.
bool host_names_find(HostNames *names, HostQuestion question, Dwarf_Die *found);
// For a type's entry, the type; for an enumerator, its enum; for anything else, the type that it has.
const Type *host_names_type(HostNames *names, Dwarf_Die *entry);
