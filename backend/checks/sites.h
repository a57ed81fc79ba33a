// The places in one code section at which something can be checked, and how many there are at which it
// cannot. It rests on the code alone, so it holds wherever that is loaded.
#pragma once

#include "backend/checks/capture.h"
#include "backend/checks/float_flow.h"
#include "backend/checks/scratch.h"
#include "backend/isa/encoder.h"
#include "backend/target/host/check_board.h"

typedef enum { CHECK_NONE, CHECK_NAN, CHECK_OVERRUN, CHECK_WATCH, CHECK_KIND_COUNT } CheckKind;

// Why an instruction is not checked.
typedef enum {
  GAP_NONE,
  GAP_UNKNOWN_POINTER,
  GAP_UNKNOWN_TYPE,
  GAP_UNKNOWN_INSTRUCTION,
  GAP_BULK,  // a copy by the tensor memory accelerator, or a surface
  GAP_SHARED_SIZE,
  GAP_LEFT_TO_GPU,
  GAP_NO_REGISTERS,
  GAP_UNKNOWN_CALL,
  GAP_COUNT
} Gap;

// An instruction that accesses memory.
typedef struct {
  uint64_t offset;  // in its section
  Encoding bits;
  bool has_check[CHECK_KIND_COUNT];
  // Its pointer is not traced, so it counts as a gap. New code still keeps it out of the margins of buffers.
  bool has_margin_test;
  Operand address;
  uint32_t size;           // in each lane
  bool may_fall_short;     // its address says how much less than that is read
  Predicate guard, mask;   // both must hold for a lane to make the access
  PointerSources sources;  // of a global address
  StoredFloats floats;
  Scratch scratch;
} Site;

typedef struct {
  uint32_t sm_version;
  VEC(Site) sites;  // by offset
  uint32_t counts[CHECK_KIND_COUNT], gaps[CHECK_KIND_COUNT][GAP_COUNT];
  bool has_margin_tests;
  Strings callees;  // the symbols of the functions in other sections that it calls

  uint32_t scoreboard, stack_constant;  // see ScratchPlan
  uint32_t stack_size;                  // the most that a thread there can have used
  // These are of a kernel, and else 0.
  uint32_t parameters_start;  // in constant bank 0
  uint32_t static_shared_end;
} SiteMap;

// It needs nvdisasm. The map is to be freed even if this fails.
bool site_map_init(SiteMap *map, CodeSection *section, Progress *progress, Error *error);
// A map with one site, at which the sieve can be tested and the capture made. Returns false if they cannot be
// there.
bool site_map_init_for_sieve(SiteMap *map, Code code, const Sieve *sieve, const Capture *capture,
                             Progress *progress);
void site_map_deinit(SiteMap *map);
#define AUTO_SITE_MAP __attribute__((cleanup(site_map_deinit)))

// NULL if there is none.
const Site *site_map_find(const SiteMap *map, uint64_t offset);
// "whose pointer is not a parameter", to follow a count of instructions.
const char *gap_words(Gap gap);
