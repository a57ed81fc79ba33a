// One cubin: its code sections and symbols. Debug information is parsed on first use, by the files beside
// this one. A damaged cubin gives a module with fewer things in it and a note of why, never an error.
//
// Addresses in a module are link addresses, the ones in its debug information. A section that the driver had
// not placed when it handed the image over gets a made-up one, and is loaded somewhere else later.
#pragma once

#include "backend/isa/flow_graph.h"
#include "backend/target/target.h"

typedef struct Module Module;
typedef struct Elf Elf;
typedef struct LineTable LineTable;
typedef struct DwarfUnits DwarfUnits;
typedef struct DebugInfo DebugInfo;
typedef struct RegisterMap RegisterMap;
typedef struct FrameTable FrameTable;
typedef struct Listing Listing;
typedef struct KernelSource KernelSource;
typedef struct RegisterTypes RegisterTypes;

typedef struct CodeSection {
  Module *module;
  uint32_t number;
  uint64_t link, load;  // `load` is 0 while the section is not on the GPU
  Bytes code;
  uint64_t code_hash;      // 0 until it is needed
  const Listing *listing;  // once it has been disassembled
  bool lacks_listing;      // that has failed, and is not tried again for a mere type
} CodeSection;

typedef struct {
  CodeSection *section;
  uint64_t start, size;
  const char *symbol;
  const char *name;  // see function_name
  bool is_kernel;
  const FlowGraph *graph;         // see function_graph
  const KernelSource *source;     // see kernel_source_of
  RegisterTypes *register_types;  // see register_holding
} Function;

// A __device__, __constant__ or __managed__ variable as the symbol table knows it.
typedef struct {
  const char *symbol;
  Address address;
  uint64_t size;
} DataSymbol;

struct Module {
  Arena *arena;  // holds the image too
  const Image *image;
  uint32_t sm_version;
  VEC(CodeSection) sections;  // by number
  VEC(Function) functions;    // by start
  VEC(DataSymbol) data;
  size_t loads_seen;  // how much of image->loaded has been applied
  Elf *elf, *debug_elf;
  Bytes relocated;  // the image as `debug_elf` has it
  LineTable *lines;
  DwarfUnits *units;
  DebugInfo *debug;
  RegisterMap *register_map;
  FrameTable *frames;
  const char *damage;  // the first fault found so far, as the end of a sentence; or NULL
  bool damage_was_told;
};

void module_note_damage(Module *module, const char *format, ...) PRINTF_LIKE(2, 3);
// Whether more may be built from `section`. What is made of a cubin stays within a multiple of its size,
// however its parts refer to one another; past that the module counts as damaged.
bool module_has_room(Module *module, const char *section);
CodeSection *module_section(const Module *module, uint32_t number);
// The smallest function that covers the address, or NULL.
Function *module_function_at(const Module *module, uint64_t address);
// The cubin with its debug sections relocated to link addresses; NULL if it is unreadable or has no
// .debug_line.
Elf *module_debug_elf(Module *module);
// From that copy, and so empty without it.
Bytes module_debug_section(Module *module, const char *name);
// Whether the section has this text anywhere. Nothing is parsed or copied to find out.
bool module_mentions(const Module *module, const char *section, const char *text);

typedef enum { FIXUP_OTHER, FIXUP_LOW_HALF, FIXUP_HIGH_HALF } FixupKind;

// An operand that the driver fills in on the GPU, and that the image has as 0 or as nonsense.
typedef struct Fixup {
  uint64_t offset;
  FixupKind kind;
  const char *symbol;
  int64_t addend;
} Fixup;
typedef VEC(Fixup) Fixups;

Fixups section_fixups(const CodeSection *code);
// Optimised code takes the addresses of variables and strings from a constant bank of their own, which a dump
// may lack. This gives the one that the driver puts at an offset there.
enum { ADDRESS_BANK = 4 };
bool module_banked_address(const Module *module, uint64_t offset, uint64_t *address);
// The text that the cubin gives the string at this address, or NULL if that cannot be told.
const char *module_string_at(const Module *module, uint64_t address);
// Each place that the cubin says an indirect jump of the section can lead to.
Jumps section_indirect_jumps(const CodeSection *code);

const char *function_name(Function *function);

// An instruction's position. `function` is NULL for code that no module has.
typedef struct {
  Function *function;
  uint64_t address;
} Code;

typedef VEC(Code) Codes;

Code code_in(const Module *module, uint64_t address);
static inline Module *code_module(Code code) { return code.function->section->module; }
// Where it lies on the GPU, or 0 if it is not loaded.
uint64_t code_pc(Code code);

typedef struct {
  uint32_t offset, size;
} KernelParameter;
typedef VEC(KernelParameter) KernelParameters;

// Where a kernel's parameters lie in parameter space, in order; known even with no debug information.
KernelParameters kernel_parameters(const Function *kernel);
// As the compiler gave it; 0 if the cubin does not say.
uint32_t kernel_register_count(const Function *kernel);
// With the functions that it calls; 0 if the cubin does not say, as for one that recurses.
uint32_t kernel_stack_size(const Function *kernel);
// The offsets of its calls of the driver's own routines.
Addresses function_driver_calls(const Function *function);
// What the driver keeps at the start of each block's shared memory.
static inline uint32_t module_reserved_shared_size(const Module *module) {
  return module->sm_version >= 90 ? 1024 : 0;
}
// Where its static shared memory ends, and what the launch adds begins.
uint32_t kernel_static_shared_size(const Function *kernel);
