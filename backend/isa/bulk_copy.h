// Copies by the tensor memory accelerator, and the tensor maps and descriptors that describe a tile's place.
#pragma once

#include "backend/isa/instruction.h"

enum { MOST_DIMENSIONS = 5, TENSOR_MAP_SIZE = 128 };

// Each operand is one register, but `global`, which is a pair.
typedef struct {
  AccessKind access;  // to global memory
  Operand shared;
  Operand barrier;      // that a load reports to
  Operand global;       // the address of the tensor map if there are dimensions, else of the bytes
  uint32_t dimensions;  // 0 for a plain run of bytes
  Operand coordinates[MOST_DIMENSIONS];
  Operand length;  // of a plain run: see bulk_copy_bytes
} BulkCopy;

// Returns false unless it copies between global and shared memory. `instruction` may be NULL.
bool instruction_bulk_copy(const Instruction *instruction, BulkCopy *copy);
static inline uint32_t bulk_copy_bytes(uint64_t length) { return (uint32_t)(length & 0xffff) * 16; }

// What cuTensorMapEncodeTiled writes. The first dimension is the one whose elements lie side by side.
typedef struct {
  uint64_t address;
  uint32_t rank;
  const char *type;       // NULL if it is not known
  uint32_t element_size;  // 0 if it is not known
  uint32_t swizzle;       // in bytes; 0 for none
  bool is_interleaved;
  uint64_t sizes[MOST_DIMENSIONS], strides[MOST_DIMENSIONS];  // strides are in bytes
  uint32_t box[MOST_DIMENSIONS];
} TensorMap;

// Returns false if the bytes cannot be a tiled map.
bool tensor_map_decode(const uint8_t bytes[TENSOR_MAP_SIZE], TensorMap *map);
// 0 if the size of an element is not known.
uint64_t tensor_map_box_bytes(const TensorMap *map);

// The two words with which a wgmma names a factor in shared memory.
typedef struct {
  Operand low, high;
} MatrixDescriptor;

enum { MOST_DESCRIPTORS = 2 };

// Returns how many there are. `instruction` may be NULL.
size_t instruction_descriptors(const Instruction *instruction,
                               MatrixDescriptor descriptors[MOST_DESCRIPTORS]);
static inline uint64_t descriptor_address(uint64_t low) { return (low & 0x3fff) * 16; }
// In bytes; 0 for none.
static inline uint32_t descriptor_swizzle(uint64_t high) {
  const uint32_t mode = high >> 30 & 3;
  return mode ? 256U >> mode : 0;
}
