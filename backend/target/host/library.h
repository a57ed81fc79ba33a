// Finds things in the file of a library that a process has mapped.
#pragma once

#include "backend/base/error.h"
#include "backend/target/host/process.h"

// The first whose name starts with `prefix`, with its `path`, which is NULL if there is none.
Library library_lookup(pid_t pid, const char *prefix, Arena *arena);
Library library_lookup_libc(pid_t pid, Arena *arena);

// Whether it is the C library, its threads or its loader.
bool library_is_of_c(const Library *library);
// Fails unless gputui can be sure of each library in which it plants traps or makes calls.
bool library_check_process(pid_t process, Error *error);
// Fails unless gputui has the library's real file, to load it too.
bool library_check_loadable(const Library *library, Error *error);

typedef struct {
  uint64_t address, size;
} LibrarySymbol;

// Where an exported symbol lies in the process, or 0.
LibrarySymbol library_find_symbol(const Library *library, const char *name);
uint64_t library_symbol(const Library *library, const char *name);
// Whether any of the addresses lies in an exported function.
bool library_function_holds(const Library *library, const char *name, const Addresses *addresses);
// Where the library's code has these bytes, or 0.
uint64_t library_find_code(const Library *library, Bytes wanted);
// The instruction that takes the address of the string that contains `phrase`, or 0.
uint64_t library_find_string_use(const Library *library, const char *phrase);
