// The table of opcodes, for sm_75 to sm_120. What is not in it is unknown, and never guessed.
#pragma once

#include "backend/base/gpu_terms.h"
#include "backend/isa/data_type.h"

typedef enum {
  FLOW_UNKNOWN,  // there is no code at this address
  FLOW_PLAIN,
  FLOW_BRANCH,  // to `target`
  FLOW_INDIRECT,
  FLOW_CALL,
  FLOW_RETURN,
  FLOW_EXIT,
  FLOW_CONVERGE,  // waits for, or gives way to, other lanes of the warp
  FLOW_BARRIER,   // waits for other warps, or for a transfer
  FLOW_TRAP,
} FlowKind;

typedef enum { ACCESS_NONE, ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC } AccessKind;

// What an opcode does. A uniform opcode does the same as its namesake.
typedef enum {
  OPERATION_OTHER,  // only its operands are known
  OPERATION_NOTHING,
  OPERATION_MOVE,

  OPERATION_ADD,
  OPERATION_PACKED_ADD,
  OPERATION_MULTIPLY_ADD,
  OPERATION_SCALED_ADD,
  OPERATION_FUNNEL_SHIFT,
  OPERATION_LOGIC,
  OPERATION_PREDICATE_LOGIC,
  OPERATION_COMPARE,
  OPERATION_SELECT,
  OPERATION_EXTREME,
  OPERATION_ADD_EXTREME,
  OPERATION_PERMUTE,
  OPERATION_ABSOLUTE,
  OPERATION_DISTANCE,
  OPERATION_DOT_PRODUCT,
  OPERATION_BIT_MASK,
  OPERATION_EXTEND,
  OPERATION_COUNT_BITS,
  OPERATION_LEADING_BIT,
  OPERATION_REVERSE_BITS,
  OPERATION_SAVE_PREDICATES,
  OPERATION_RESTORE_PREDICATES,

  OPERATION_FLOAT_ADD,
  OPERATION_FLOAT_MULTIPLY,
  OPERATION_FLOAT_MULTIPLY_ADD,
  OPERATION_FLOAT_COMPARE,
  OPERATION_FLOAT_SELECT,
  OPERATION_FLOAT_EXTREME,
  OPERATION_CHECK_DIVISION,
  OPERATION_APPROXIMATE,

  OPERATION_INTEGER_TO_FLOAT,
  OPERATION_FLOAT_TO_INTEGER,
  OPERATION_FLOAT_TO_FLOAT,
  OPERATION_FLOAT_TO_WHOLE,
  OPERATION_PACK_FLOATS,
  OPERATION_UNPACK_FLOATS,

  OPERATION_SHUFFLE,
  OPERATION_VOTE,
  OPERATION_REDUCE,
  OPERATION_MATCH,

  OPERATION_LOAD_CONSTANT,
  OPERATION_LOAD,
  OPERATION_STORE,
  OPERATION_ASYNC_COPY,
  OPERATION_MOVE_MATRIX,
  OPERATION_BULK_WRITE,  // to memory whose extent is not worked out

  OPERATION_ABSOLUTE_CALL,
  OPERATION_RELATIVE_CALL,
  OPERATION_RECONVERGE,
  OPERATION_WARP_SYNC,
  OPERATION_BLOCK_BARRIER,
  OPERATION_CLUSTER_BARRIER,
  OPERATION_MBARRIER_TEST,
  OPERATION_MBARRIER_UPDATE,
  OPERATION_ELECT,
  OPERATION_COUNT
} Operation;

typedef struct {
  // Separated by spaces. A name may go on with the modifiers that must come first, as IMAD.WIDE does.
  const char *names;
  // A letter for each operand, with the results before the `=`; signature.c has the letters. One that is
  // followed by `?` may be absent, and by `*` may come any number of times.
  const char *signature;
  const char *modifiers;  // all that are understood; # is the shape of a product of matrices
  Operation operation;
  // The low nine bits of the encoding, for those that must be told without nvdisasm; else 0.
  uint16_t code;
  FlowKind flow;  // if it is not FLOW_PLAIN
  AccessKind access;
  Space space;
  DataType type;            // of its data, unless a modifier says otherwise
  bool feeds_tensor_cores;  // from shared memory, or waits while they read it themselves
} Opcode;

// A name may have several rows. The first that fits the instruction holds.
extern const Opcode opcodes[];
extern const size_t opcode_count;

// NULL if no row has the code.
const Opcode *opcode_with_code(uint32_t code);
