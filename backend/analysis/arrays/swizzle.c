#include "backend/analysis/arrays/swizzle.h"

#include "backend/analysis/dataflow/backtrack.h"
#include "backend/analysis/dataflow/warp_view.h"
#include "backend/isa/bulk_copy.h"

// What one instruction says of the shared memory that it uses.
typedef struct {
  bool is_known;
  uint32_t swizzle;
  uint64_t start, size;  // the size is 0 if the start is not known
} Use;

typedef VEC(Use) Uses;

// The thread may not have come to the instruction, so no register is taken as it stands.
static Recalled work_out(CodeAnalysis *analysis, Thread thread, Code code, const Operand *operand) {
  Recall recall = {.analysis = analysis, .thread = thread, .start = {.code = code}};
  memset(&recall.start.lost, 0xff, sizeof recall.start.lost);
  return recall_operand(&recall, &recall.start, operand);
}

static Use use_by_copy(CodeAnalysis *analysis, Thread thread, Code code, const BulkCopy *copy) {
  const Recalled global = work_out(analysis, thread, code, &copy->global);
  const Address place = access_place(analysis, thread, (Address){SPACE_GENERIC, global.value});
  uint8_t bytes[TENSOR_MAP_SIZE];
  TensorMap map;
  if (!global.is_known ||
      target_read(analysis->inspector.target, thread, place, bytes, sizeof bytes) != KNOWN ||
      !tensor_map_decode(bytes, &map))
    return (Use){.is_known = false};
  const Recalled shared = work_out(analysis, thread, code, &copy->shared);
  return (Use){.is_known = true,
               .swizzle = map.swizzle,
               .start = shared.value % WINDOW_SIZE,
               .size = shared.is_known ? tensor_map_box_bytes(&map) : 0};
}

// A descriptor has no size, but names eight rows at the least.
static Use use_by_product(CodeAnalysis *analysis, Thread thread, Code code,
                          const MatrixDescriptor *descriptor) {
  enum { LEAST_ROWS = 8 };
  const Recalled low = work_out(analysis, thread, code, &descriptor->low),
                 high = work_out(analysis, thread, code, &descriptor->high);
  const uint32_t swizzle = descriptor_swizzle(high.value);
  return (Use){.is_known = high.is_known,
               .swizzle = swizzle,
               .start = descriptor_address(low.value),
               .size = low.is_known ? LEAST_ROWS * swizzle : 0};
}

static Uses uses_in(CodeAnalysis *analysis, Thread thread, Function *function) {
  Uses uses = {0};
  for (Code code = {function, function->start}; code.address < function->start + function->size;
       code = code_step(code, 1)) {
    const Instruction *instruction = instruction_at(analysis, code);
    BulkCopy copy;
    if (instruction_bulk_copy(instruction, &copy) && copy.dimensions)
      VEC_PUSH(uses, use_by_copy(analysis, thread, code, &copy));
    MatrixDescriptor descriptors[MOST_DESCRIPTORS];
    for (size_t left = instruction_descriptors(instruction, descriptors); left--;)
      VEC_PUSH(uses, use_by_product(analysis, thread, code, &descriptors[left]));
  }
  return uses;
}

// One bit for each size of swizzle, and bit 0 for none.
static uint32_t bit_of(const Use *use) { return use->swizzle ? use->swizzle : 1; }

bool find_swizzle(CodeAnalysis *analysis, Thread thread, uint64_t address, uint32_t *bytes, Error *error) {
  const Code here = program_locate(analysis->inspector.program, thread.warp->pc[thread.lane]);
  if (!instruction_at(analysis, here))
    return FAIL(error, "%s",
                *analysis->trouble.message ? analysis->trouble.message : "This code is not known.");
  AUTO_FREE const Uses uses = uses_in(analysis, thread, here.function);
  uint32_t anywhere = 0, at_address = 0;
  VEC_EACH (use, uses) {
    if (!use->is_known) continue;
    anywhere |= bit_of(use);
    if (address - use->start < use->size) at_address |= bit_of(use);
  }
  const uint32_t found = at_address ? at_address : anywhere;
  if (!found)
    return FAIL(error,
                "No tensor map or descriptor of this function can be read. Name the swizzle: 32, 64 or 128.");
  if (found & (found - 1))
    return FAIL(error,
                "This function uses several swizzles, and it is not known which this address has. Name it: "
                "32, 64 or 128.");
  *bytes = found == 1 ? 0 : found;
  return true;
}
