// Turns DWARF type entries into Types, once each, for a cubin or for a host file.
#pragma once

#include "backend/base/index.h"
#include "backend/symbols/dwarf_entry.h"
#include "backend/symbols/type.h"

typedef struct TypeReader {
  Arena *arena;    // borrowed, for the types
  Module *module;  // in which damage is noted; NULL on the host
  // With its namespaces and classes; NULL for a type that has only its own.
  const char *(*full_name)(struct TypeReader *reader, Dwarf_Die *entry);
  // For a record that its unit only declares; may be NULL.
  bool (*find_definition)(struct TypeReader *reader, Dwarf_Die *declaration, Dwarf_Die *definition);
  VEC(const Type *) types;
  Index types_by_entry;
  int types_since_record;  // among those that are being built
} TypeReader;

void type_reader_deinit(TypeReader *reader);
const Type *type_reader_read(TypeReader *reader, Dwarf_Die *type);
// The type of a variable or a function's result; void if it states none.
const Type *type_reader_type_of(TypeReader *reader, Dwarf_Die *entry);
