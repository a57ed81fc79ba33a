#include "backend/isa/bulk_copy.h"

#include "backend/isa/register_uses.h"
#include "backend/isa/sums.h"

// The register that lies so far after the one in the brackets.
static Operand register_after(const Operand *brackets, uint32_t distance) {
  return register_operand((Register){brackets->uniform.bank, brackets->uniform.number + distance});
}

bool instruction_bulk_copy(const Instruction *instruction, BulkCopy *copy) {
  if (!instruction || instruction_operation(instruction) != OPERATION_BULK_WRITE ||
      !instruction->opcode->access)
    return false;
  *copy = (BulkCopy){.access = instruction->opcode->access, .dimensions = instruction->modifiers.dimensions};
  const bool is_load = copy->access == ACCESS_LOAD, has_global_first = !is_load && !copy->dimensions;
  const Operand *shared = &instruction->operands[has_global_first],
                *global = &instruction->operands[!has_global_first];
  if (!shared->has_uniform || !global->has_uniform || copy->dimensions > MOST_DIMENSIONS) return false;

  copy->shared = register_after(shared, 0);
  copy->barrier = register_after(shared, 1);
  copy->global = register_after(global, 0);
  copy->global.width = 2;
  for (uint32_t at = 0; at < copy->dimensions; at++)
    copy->coordinates[at] = register_after(shared, 1 + is_load + at);
  copy->length = instruction->operands[2];
  return true;
}

static uint32_t word_at(const uint8_t *bytes, size_t offset) {
  uint32_t word;
  memcpy(&word, bytes + offset, sizeof word);
  return word;
}

// The layout is not published. It was compared with what the driver wrote on an H100.
bool tensor_map_decode(const uint8_t bytes[TENSOR_MAP_SIZE], TensorMap *map) {
  enum { FORMAT = 0x08, STRIDES = 0x0c, STRIDE_TOPS = 0x1c, SIZES = 0x20, BOX = 0x37, BOX_BYTES = 0x40 };
  // Only those that have been seen.
  static const char *const types[16] = {[6] = "half", [7] = "float", [10] = "bfloat16"};
  const uint32_t format = word_at(bytes, FORMAT), swizzle = format >> 13 & 3;
  *map = (TensorMap){.address = (uint64_t)word_at(bytes, 4) << 32 | word_at(bytes, 0),
                     .rank = (format >> 4 & 7) + 1,
                     .type = types[format >> 7 & 15],
                     .is_interleaved = format >> 11 & 3,
                     .swizzle = swizzle ? 16U << swizzle : 0};
  if (map->rank > MOST_DIMENSIONS) return false;

  uint64_t volume = 1;
  for (size_t at = 0; at < map->rank; at++) {
    map->sizes[at] = (uint64_t)word_at(bytes, SIZES + 4 * at) + 1;
    map->box[at] = bytes[BOX + at] + 1U;
    volume *= map->box[at];
    if (!at) continue;
    const uint64_t top = word_at(bytes, STRIDE_TOPS) >> 4 * (at - 1) & 15;
    map->strides[at] = (top << 32 | word_at(bytes, STRIDES + 4 * (at - 1))) * 16;
  }
  const uint64_t box_bytes = word_at(bytes, BOX_BYTES), size = box_bytes / volume;
  if (box_bytes % volume == 0 && (size == 1 || size == 2 || size == 4 || size == 8))
    map->element_size = (uint32_t)size;
  map->strides[0] = map->element_size;
  return box_bytes;
}

uint64_t tensor_map_box_bytes(const TensorMap *map) {
  uint64_t bytes = map->element_size;
  for (uint32_t at = 0; at < map->rank; at++) bytes *= map->box[at];
  return bytes;
}

// Four uniform registers hold the left factor's and then the right one's. The left factor can be in
// registers instead, as an operand before them.
size_t instruction_descriptors(const Instruction *instruction,
                               MatrixDescriptor descriptors[MOST_DESCRIPTORS]) {
  Accumulator accumulator;
  if (!instruction || !instruction_accumulator(instruction, &accumulator)) return 0;
  const bool has_left_in_registers = instruction->operands[1].kind != OPERAND_HANDLE;
  const Operand *handle = &instruction->operands[1 + has_left_in_registers];
  if (handle->kind != OPERAND_HANDLE || !handle->has_uniform) return 0;
  size_t count = 0;
  for (uint32_t factor = has_left_in_registers; factor < MOST_DESCRIPTORS; factor++)
    descriptors[count++] =
        (MatrixDescriptor){register_after(handle, 2 * factor), register_after(handle, 2 * factor + 1)};
  return count;
}
