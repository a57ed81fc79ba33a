// Sorts samples into the few classes that a map can tell apart. A colour map never changes, and lives as long
// as its arena is held.
#pragma once

#include "backend/analysis/threads/samples.h"

typedef enum {
  CLASS_ABSENT,
  CLASS_INACTIVE,
  CLASS_FALSE,
  CLASS_PENDING,
  CLASS_RANGE,  // one of RANGE_COUNT equal parts of the span of the usual numbers
  CLASS_NAMED,
  CLASS_OTHERS,  // the names for which no glyph is left
  CLASS_UNKNOWN,
  CLASS_LOW,  // far below the usual numbers
  CLASS_HIGH,
  CLASS_TRUE,
  CLASS_INFINITE,
  CLASS_NAN,
  CLASS_KIND_COUNT
} ColourClassKind;

enum { RANGE_COUNT = 4, MOST_NAMED_CLASSES = 30 };

typedef struct {
  ColourClassKind kind;
  uint32_t step;  // counts ranges from the lowest, and names from the commonest
  const char *label;
  const char *brief;  // the same, but a range gives only its start: "10.."
  uint64_t threads;
  bool is_odd;
} ColourClass;

typedef struct {
  Arena *arena;
  const GpuState *gpu;
  const char *name;
  // From least to most remarkable, so that the last wins a shared cell. The first is CLASS_ABSENT.
  const ColourClass *classes;
  size_t class_count;
  const uint8_t *lanes;  // WARP_SIZE classes for each warp
  const uint8_t *warps;  // the last among each one's lanes
  // If it has ranges: each lane's number, and the ends of all the ranges together. Otherwise NULL.
  const double *numbers;
  const char *lowest, *highest;
  Scale scale;
} ColourMap;

const ColourMap *colour_map_create(const Samples *samples, const char *name);
// For `count` warps from `first` of a map that has ranges: the same classes, but with ranges that divide
// these warps' own numbers, and with counts of their threads. Some classes may have none. Its `lanes` start
// at `first`, and it has no `warps` or `numbers`.
const ColourMap *colour_map_refit(const ColourMap *whole, size_t first, size_t count);
uint8_t colour_map_class(const ColourMap *colour_map, Thread thread);
// The first thread with the most remarkable class among `count` warps from `first`.
Thread colour_map_oddest(const ColourMap *colour_map, size_t first, size_t count);
// The odd threads come by class, the most remarkable first, and neighbouring lanes that are alike count as
// one. This gives the first for no thread, and none after the last.
Thread colour_map_next_odd(const ColourMap *colour_map, Thread after);
