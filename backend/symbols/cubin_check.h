// Checks a cubin's outline before libelf and libdw see it, since they take sizes and flags on trust.
#pragma once

#include "backend/base/error.h"
#include "backend/base/reader.h"

enum { LARGEST_CUBIN_GB = 2, MOST_CUBIN_SECTIONS = 1 << 22 };

// The error is the end of a sentence about the cubin: "it is not an ELF file".
bool cubin_check(Bytes cubin, Error *error);
