// What a register holds at an instruction, from the instructions that wrote it and those that read it.
//
// Readers count before writers, since a float's sign is flipped by integer logic and a pointer is made by
// integer sums. Where they disagree, or say nothing, it is unknown.
#pragma once

#include "backend/isa/register_uses.h"
#include "backend/symbols/module.h"

// Just before `code` runs. It is unknown until the section has its listing.
Holding register_holding(Code code, Register where);
