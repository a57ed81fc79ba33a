// Whether C++ lets a class of the host's travel in registers, if it is small enough.
#pragma once

#include <elfutils/libdw.h>

// In the order in which those of a class's parts override one another.
typedef enum { PASSED_BY_VALUE, PASSED_IN_DOUBT, PASSED_IN_MEMORY } Passing;

// For the type of this entry, such as a function's result.
Passing host_passing(Dwarf_Die *owner);
