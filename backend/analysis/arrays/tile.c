#include "backend/analysis/arrays/tile.h"

#include "backend/values/number.h"

typedef VEC(Accumulator) Accumulators;

static bool accumulator_at(CodeAnalysis *analysis, Code code, Accumulator *accumulator) {
  const Instruction *instruction = instruction_at(analysis, code);
  return instruction && instruction_accumulator(instruction, accumulator);
}

static bool is_same(const Accumulator *a, const Accumulator *b) {
  return a->first.number == b->first.number && a->count == b->count && a->element == b->element;
}

static Accumulators accumulators_of(CodeAnalysis *analysis, Function *function, const Register *only) {
  Accumulators found = {0};
  for (Code code = {function, function->start}; code.address < function->start + function->size;
       code = code_step(code, 1)) {
    Accumulator accumulator;
    if (!accumulator_at(analysis, code, &accumulator)) continue;
    bool is_wanted =
        !only || (only->bank == BANK_GENERAL && only->number - accumulator.first.number < accumulator.count);
    VEC_EACH (earlier, found) is_wanted &= !is_same(earlier, &accumulator);
    if (is_wanted) VEC_PUSH(found, accumulator);
  }
  return found;
}

// It does if the product can have been the last to write it. Other ways lead there from where it was cleared.
static bool still_holds(CodeAnalysis *analysis, Code here, const Accumulator *accumulator, uint32_t number) {
  AUTO_FREE Codes writers = {0};
  bool reaches_entry;
  if (!find_all_writers(analysis, here, (Register){BANK_GENERAL, accumulator->first.number + number},
                        &writers, &reaches_entry))
    return false;
  Accumulator written;
  VEC_EACH (writer, writers)
    if (accumulator_at(analysis, *writer, &written) && is_same(&written, accumulator)) return true;
  return false;
}

static Code code_of(const CodeAnalysis *analysis, const Warp *warp) {
  return program_locate(analysis->inspector.program, warp->pc[warp_leader(warp)]);
}

static bool holds_any(CodeAnalysis *analysis, Code here, const Accumulator *accumulator) {
  for (uint32_t number = 0; number < accumulator->count; number++)
    if (still_holds(analysis, here, accumulator, number)) return true;
  return false;
}

static const Type *element_type(DataType element) {
  if (element == DATA_F16) return type_builtin("half");
  if (element == DATA_F64) return &type_double;
  return element == DATA_F32 ? &type_float : &type_int;
}

static void fill_band(CodeAnalysis *analysis, Thread thread, const Accumulator *accumulator, uint32_t columns,
                      TileCell *cells) {
  enum { WORD_SIZE = 4 };
  Target *target = analysis->inspector.target;
  const Type *type = element_type(accumulator->element);
  const Code here = code_of(analysis, thread.warp);
  bool holds[MAX_REGISTERS + 1] = {0};
  for (uint32_t number = 0; number < MIN(accumulator->count, MAX_REGISTERS); number++)
    holds[number] = still_holds(analysis, here, accumulator, number);
  EACH_LANE (lane, thread.warp->valid) {
    RegisterValues registers;
    thread.lane = lane;
    if (thread.warp->pc[lane] != code_pc(here) ||
        target->reads->registers(target, thread, BANK_GENERAL, &registers) != KNOWN ||
        accumulator->first.number + accumulator->count > registers.count)
      continue;
    const uint8_t *bytes = (const uint8_t *)&registers.values[accumulator->first.number];
    for (uint32_t element = 0; element < (uint64_t)accumulator->count * WORD_SIZE / type->size; element++) {
      const MatrixCell place = accumulator_cell(lane, element);
      const size_t offset = element * type->size;
      if (place.column >= columns || !holds[offset / WORD_SIZE] ||
          !holds[(offset + type->size - 1) / WORD_SIZE])
        continue;
      Bits bits = 0;
      memcpy(&bits, bytes + offset, type->size);
      cells[place.row * columns + place.column] =
          (TileCell){number_as_real(number_from_bits(type, bits)), true};
    }
  }
}

// A wgmma writes its registers until the warp has waited for it, which is surely over only outside its loop.
static bool may_be_busy(CodeAnalysis *analysis, Code here) {
  AUTO_FREE Addresses loop = {0};
  flow_graph_loop(code_graph(here), here.address, NULL, &loop);
  Accumulator accumulator;
  VEC_EACH (address, loop)
    if (accumulator_at(analysis, (Code){here.function, *address}, &accumulator)) return true;
  return false;
}

bool tile_gather(CodeAnalysis *analysis, const GpuState *gpu, Thread focus, const Register *only, Tile *tile,
                 Error *error) {
  *tile = (Tile){0};
  const Code code = code_of(analysis, focus.warp);
  if (!instruction_at(analysis, code))
    return FAIL(error, "%s",
                *analysis->trouble.message ? analysis->trouble.message : "This code is not known.");
  AUTO_FREE const Accumulators accumulators = accumulators_of(analysis, code.function, only);
  if (!accumulators.count)
    return FAIL(error, only ? "That register is in no accumulator of an mma or a wgmma."
                            : "This function has no mma or wgmma whose sums are in registers.");

  AUTO_FREE VEC(const Warp *) owners = {0};
  const WarpRange block = gpu_state_block(gpu, focus.warp);
  VEC_EACH (accumulator, accumulators) {
    for (const Warp *warp = block.first; warp < block.end; warp++) {
      const Code here = code_of(analysis, warp);
      if (here.function != code.function || !holds_any(analysis, here, accumulator)) continue;
      VEC_PUSH(tile->bands, (TileBand){.accumulator = *accumulator, .warp = warp->first_thread / WARP_SIZE});
      VEC_PUSH(owners, warp);
      tile->columns = MAX(tile->columns, accumulator->columns);
      tile->may_be_busy |= may_be_busy(analysis, here);
    }
  }
  if (!owners.count)
    return FAIL(error,
                "No warp of this block holds a product now: it is yet to come, or has been overwritten.");
  tile->cells = xcalloc(tile_rows(tile) * tile->columns, sizeof *tile->cells);
  for (size_t at = 0; at < owners.count; at++)
    fill_band(analysis, (Thread){.grid = focus.grid, .warp = owners.items[at]},
              &tile->bands.items[at].accumulator, tile->columns,
              tile->cells + at * ACCUMULATOR_ROWS * tile->columns);
  return true;
}

void tile_deinit(Tile *tile) {
  VEC_FREE(tile->bands);
  free(tile->cells);
}
