// Finds things in the file of a library that a process has mapped.
#pragma once

#include "backend/target/live/process.h"

// Where an exported symbol lies in the process, or 0.
uint64_t library_symbol(const Library *library, const char *name);
// Whether any of the addresses lies in an exported function.
bool library_function_holds(const Library *library, const char *name, const Addresses *addresses);
// Where the library's code has these bytes, or 0.
uint64_t library_find_code(const Library *library, Bytes wanted);
// The instruction that takes the address of the string that contains `phrase`, or 0.
uint64_t library_find_string_use(const Library *library, const char *phrase);
