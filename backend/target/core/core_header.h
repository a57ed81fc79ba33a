// The first bytes of a dump: whether it is one, and how large it means to be.
#pragma once

#include <elf.h>

#include "backend/base/error.h"
#include "backend/base/reader.h"

enum { LARGEST_CORE_TB = 4, MOST_CORE_SECTIONS = 1 << 25 };

// Fails for anything but a GPU core dump within the limits, and says what it is instead.
bool core_header_read(Bytes start, const char *path, Elf64_Ehdr *header, Error *error);
// The most bytes that a dump with this header can have.
uint64_t core_header_largest_size(const Elf64_Ehdr *header);
