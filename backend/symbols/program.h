// The modules that are on the GPU, kept in step with a target's images.
#pragma once

#include "backend/symbols/module.h"

typedef struct {
  uint64_t pc;
  CodeSection *section;
} PlacedSection;

// All zeros is an empty program.
typedef struct Program {
  VEC(Module *) modules;
  VEC(PlacedSection) placed;  // by pc
} Program;

// A module whose image has been unloaded goes, and with it every Code and Function in it.
void program_update(Program *program, const Target *target);
void program_deinit(Program *program);
Code program_locate(const Program *program, uint64_t pc);
// Gives a sentence on damage that has been found since the last call, once for each module. Debug information
// is read on first use, so there can be more after any command.
bool program_next_damage(Program *program, Error *damage);
