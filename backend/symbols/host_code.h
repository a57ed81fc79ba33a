// What a step and a frame need to know of a host file's code. Addresses are the file's own.
#pragma once

#include "backend/symbols/host_file.h"
#include "backend/symbols/host_names.h"

typedef struct {
  const char *name;  // NULL if there is none
  uint64_t start, size;
} HostSymbol;

HostSymbol host_function_at(HostFile *file, uint64_t address);
HostSymbol host_object_at(const HostFile *file, uint64_t address);
bool host_unit_at(const HostFile *file, uint64_t address, Dwarf_Die *unit);
// The function's entry in the debug information, and its unit.
bool host_entry_at(HostFile *file, uint64_t address, Dwarf_Die *unit, Dwarf_Die *function);
// How to undo the call that stands at the address, or NULL. The caller frees it.
Dwarf_Frame *host_frame_rules(HostFile *file, uint64_t address);

// Where a breakpoint on the function goes, and a step into it ends.
uint64_t host_function_body(const HostFile *file, HostSymbol function);
// Whether this is a kernel's host stub, or the code behind one.
bool host_symbol_is_stub(const HostFile *file, const char *symbol);
// Whether the code only passes a call on to the function that was meant.
bool host_is_trampoline(HostFile *file, uint64_t address);
HostNames *host_file_names(HostFile *file);
bool host_file_is_program(const HostFile *file);
// Where the file has the variable that it exports under this symbol, or 0.
uint64_t host_exported_variable(const HostFile *file, const char *symbol);
// How far below the thread pointer a program's own thread-local variables begin.
uint64_t host_thread_block_size(const HostFile *file);
