// Finds the debug information that has been split off a program or a library.
#pragma once

#include <libelf.h>

// NULL if the file cannot be read. It needs no descriptor afterwards.
Elf *host_elf_open(const char *path);
// The file that `stripped` names by its build id or its debug link, if that is of the same build; or NULL.
// `name` is where the stripped one lies.
Elf *host_debug_file_open(Elf *stripped, const char *name);
