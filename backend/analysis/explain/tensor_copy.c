// Words a copy by the tensor memory accelerator: what it was to move, and the rule that it breaks.
#include "backend/analysis/explain/diagnosis.h"
#include "backend/isa/bulk_copy.h"

enum { GLOBAL_ALIGNMENT = 16, TILE_ALIGNMENT = 128, MAP_ALIGNMENT = 64, BARRIER_ALIGNMENT = 8 };

// The operands of the copy, as far as they can be recovered.
typedef struct {
  const Suspect *suspect;
  BulkCopy operands;
  Recalled shared, barrier, global, length;
  bool has_coordinates, has_map;
  int32_t coordinates[MOST_DIMENSIONS];
  TensorMap map;
  Name name;  // of the map, or of the pointer of a plain copy
} Copy;

// A map is mostly a parameter, whose address is one in the constant bank.
static Name name_map(const Suspect *suspect, uint64_t address) {
  Target *target = suspect->analysis->inspector.target;
  uint64_t bank;
  uint32_t size;
  if (target->reads->constant_bank(target, suspect->thread, 0, &bank, &size) != KNOWN ||
      address - bank >= size)
    return name_of(NULL);
  return name_parameter_at(suspect->analysis, suspect->thread, (uint32_t)(address - bank), TENSOR_MAP_SIZE);
}

static Name name_pointer(const Suspect *suspect, const Copy *copy) {
  const Operand address = {
      .kind = OPERAND_MEMORY, .has_uniform = true, .uniform = copy->operands.global.base, .width = 2};
  const Access access = {.code = suspect->blame->code, .operand = &address, .size = 1};
  return name_address(suspect->analysis, suspect->thread, &access, suspect->line).variable;
}

static Copy read_copy(const Suspect *suspect) {
  const Recall recall = recall_from(suspect->analysis, suspect->blame->code, suspect->thread);
  Copy copy = {.suspect = suspect, .has_coordinates = true};
  const BulkCopy *operands = &copy.operands;
  instruction_bulk_copy(instruction_at(suspect->analysis, suspect->blame->code), &copy.operands);
  copy.shared = recall_operand(&recall, &recall.start, &operands->shared);
  copy.global = recall_operand(&recall, &recall.start, &operands->global);
  if (operands->access == ACCESS_LOAD)
    copy.barrier = recall_operand(&recall, &recall.start, &operands->barrier);
  if (!operands->dimensions) copy.length = recall_operand(&recall, &recall.start, &operands->length);
  for (uint32_t at = 0; at < operands->dimensions; at++) {
    const Recalled coordinate = recall_operand(&recall, &recall.start, &operands->coordinates[at]);
    copy.has_coordinates &= coordinate.is_known;
    copy.coordinates[at] = (int32_t)coordinate.value;
  }
  if (operands->dimensions && copy.global.is_known) {
    uint8_t bytes[TENSOR_MAP_SIZE];
    const Address place =
        access_place(suspect->analysis, suspect->thread, (Address){SPACE_GENERIC, copy.global.value});
    copy.has_map = target_read(suspect->analysis->inspector.target, suspect->thread, place, bytes,
                               sizeof bytes) == KNOWN &&
                   tensor_map_decode(bytes, &copy.map);
    copy.name = name_map(suspect, copy.global.value);
  }
  if (!*copy.name.text) copy.name = name_pointer(suspect, &copy);
  return copy;
}

// 0 if that is not known.
static uint64_t bytes_moved(const Copy *copy) {
  if (!copy->operands.dimensions) return copy->length.is_known ? bulk_copy_bytes(copy->length.value) : 0;
  return copy->has_map ? tensor_map_box_bytes(&copy->map) : 0;
}

static void add_what(const Copy *copy, Text *text) {
  static const char *const nouns[] = {
      [ACCESS_LOAD] = "load", [ACCESS_STORE] = "store", [ACCESS_ATOMIC] = "reduction"};
  const uint32_t dimensions = copy->operands.dimensions;
  text_printf(text, "started a TMA %s", nouns[copy->operands.access]);
  if (!dimensions && copy->length.is_known)
    text_printf(text, " of %s bytes", with_commas(bytes_moved(copy)).text);
  for (uint32_t at = 0; copy->has_map && at < copy->map.rank; at++)
    text_printf(text, "%s%u%s", at ? "x" : " of a ", copy->map.box[at],
                at + 1 == copy->map.rank ? " box" : "");
  for (uint32_t at = 0; copy->has_coordinates && at < dimensions; at++)
    text_printf(text, "%s%d%s", at ? ", " : " at (", copy->coordinates[at], at + 1 == dimensions ? ")" : "");
  if (*copy->name.text)
    text_printf(text, " %s `%s`", dimensions ? "of tensor map" : "through", copy->name.text);
}

// Each rule adds the end of the sentence, and returns its cause, if the copy breaks it.
typedef Cause Rule(const Copy *copy, Text *text);

static Cause check_map_place(const Copy *copy, Text *text) {
  const Suspect *suspect = copy->suspect;
  const uint64_t address = copy->global.value;
  if (!copy->operands.dimensions || !copy->global.is_known) return CAUSE_UNKNOWN;
  const Space space =
      access_place(suspect->analysis, suspect->thread, (Address){SPACE_GENERIC, address}).space;
  if (space == SPACE_LOCAL || space == SPACE_SHARED) {
    text_printf(text, "the map is in %s memory; a parameter must be __grid_constant__", space_name(space));
    return CAUSE_TENSOR_MAP;
  }
  const MemoryKind memory = memory_kind(suspect->analysis, suspect->thread, address);
  if (memory == MEMORY_HOST || memory == MEMORY_UNMAPPED) {
    text_printf(text, "the map, at 0x%lx, is %s", address,
                memory == MEMORY_HOST ? "in host memory" : "not in the GPU's memory");
    return memory == MEMORY_HOST ? CAUSE_HOST_MEMORY : CAUSE_UNMAPPED;
  }
  if (address % MAP_ALIGNMENT) {
    text_printf(text, "the map's address, 0x%lx, is not a multiple of %d", address, MAP_ALIGNMENT);
    return CAUSE_MISALIGNED;
  }
  if (!copy->has_map && memory == MEMORY_MAPPED) {
    text_printf(text, "what lies at 0x%lx is no tiled tensor map", address);
    return CAUSE_TENSOR_MAP;
  }
  return CAUSE_UNKNOWN;
}

static Cause check_rank(const Copy *copy, Text *text) {
  if (!copy->has_map || copy->map.rank == copy->operands.dimensions) return CAUSE_UNKNOWN;
  text_printf(text, "the map has %u dimension%s and the copy %u", copy->map.rank, plural(copy->map.rank),
              copy->operands.dimensions);
  return CAUSE_TENSOR_MAP;
}

static Cause check_start(const Copy *copy, Text *text) {
  const int64_t offset = (int64_t)copy->coordinates[0] * copy->map.element_size;
  if (!copy->operands.dimensions && copy->global.is_known && copy->global.value % GLOBAL_ALIGNMENT)
    text_printf(text, "its global address, 0x%lx, is not a multiple of %d", copy->global.value,
                GLOBAL_ALIGNMENT);
  else if (copy->has_map && copy->has_coordinates && !copy->map.is_interleaved && offset % GLOBAL_ALIGNMENT)
    text_printf(text, "it starts %ld bytes into a row, which must be a multiple of %d", offset,
                GLOBAL_ALIGNMENT);
  else
    return CAUSE_UNKNOWN;
  return CAUSE_MISALIGNED;
}

static Cause check_stored_corner(const Copy *copy, Text *text) {
  for (uint32_t at = 0; copy->has_coordinates && at < copy->operands.dimensions; at++) {
    if (copy->operands.access == ACCESS_LOAD || copy->coordinates[at] >= 0) continue;
    text_add(text, "only a load may have a negative coordinate");
    return CAUSE_OUT_OF_BOUNDS;
  }
  return CAUSE_UNKNOWN;
}

static Cause check_shared(const Copy *copy, Text *text) {
  Target *target = copy->suspect->analysis->inspector.target;
  const uint64_t tile = copy->shared.value % WINDOW_SIZE, barrier = copy->barrier.value % WINDOW_SIZE;
  const uint32_t alignment = copy->operands.dimensions ? TILE_ALIGNMENT : GLOBAL_ALIGNMENT;
  uint32_t limit;
  if (copy->shared.is_known && tile % alignment) {
    text_printf(text, "its shared address, 0x%lx, is not a multiple of %u", tile, alignment);
    return CAUSE_MISALIGNED;
  }
  if (copy->barrier.is_known && barrier % BARRIER_ALIGNMENT) {
    text_printf(text, "its mbarrier's address, 0x%lx, is not a multiple of %d", barrier, BARRIER_ALIGNMENT);
    return CAUSE_MISALIGNED;
  }
  if (!copy->shared.is_known || target->reads->shared_size(target, copy->suspect->thread, &limit) != KNOWN ||
      tile + bytes_moved(copy) <= limit)
    return CAUSE_UNKNOWN;
  text_printf(text, "it needs shared memory up to 0x%lx, and the block's ends at 0x%x",
              tile + bytes_moved(copy), limit);
  return CAUSE_OUT_OF_BOUNDS;
}

// The first and the last byte of global memory. What a box has outside its tensor is not accessed.
static bool find_extent(const Copy *copy, uint64_t *first, uint64_t *last) {
  if (!copy->operands.dimensions) {
    *first = copy->global.value;
    *last = *first + MAX(bytes_moved(copy), 1) - 1;
    return copy->global.is_known;
  }
  const TensorMap *map = &copy->map;
  *first = *last = map->address;
  for (uint32_t at = 0; copy->has_map && copy->has_coordinates && at < map->rank; at++) {
    const int64_t start = copy->coordinates[at], top = (int64_t)map->sizes[at] - 1;
    *first += (uint64_t)CLAMP(start, 0, top) * map->strides[at];
    *last += (uint64_t)CLAMP(start + map->box[at] - 1, 0, top) * map->strides[at];
  }
  return copy->has_map;
}

// Only the GPU's own word that the address is illegal counts, since a dump may lack any memory.
static Cause check_global(const Copy *copy, Text *text) {
  const Suspect *suspect = copy->suspect;
  uint64_t first, last;
  if (!fault_is_illegal_address(suspect->thread.warp->fault.code) || !find_extent(copy, &first, &last))
    return CAUSE_UNKNOWN;
  const uint64_t start = copy->has_map ? copy->map.address : first;
  const MemoryKind memory = memory_kind(suspect->analysis, suspect->thread, start);
  if (memory == MEMORY_MAPPED) {
    if (memory_kind(suspect->analysis, suspect->thread, last) == MEMORY_MAPPED) return CAUSE_UNKNOWN;
    text_printf(text, "its buffer ends before 0x%lx", last);
    return CAUSE_OUT_OF_BOUNDS;
  }
  if (memory == MEMORY_UNKNOWN)
    text_printf(text, "its data, from 0x%lx, is not all mapped", first);
  else
    text_printf(text, "its data, at 0x%lx, is %s", start,
                memory == MEMORY_HOST ? "in host memory" : "not mapped");
  if (!start) return CAUSE_NULL_POINTER;
  return memory == MEMORY_HOST ? CAUSE_HOST_MEMORY : CAUSE_UNMAPPED;
}

static void note_map(const TensorMap *map, Text *notes) {
  text_add(notes, " The map describes ");
  for (uint32_t at = 0; at < map->rank; at++) text_printf(notes, "%s%lu", at ? "x" : "", map->sizes[at]);
  text_add(notes, " elements");
  if (map->type)
    text_printf(notes, " of type %s", map->type);
  else if (map->element_size)
    text_printf(notes, " of %u byte%s", map->element_size, plural(map->element_size));
  text_printf(notes, " at 0x%lx", map->address);
  for (uint32_t at = 1; at < map->rank; at++)
    text_printf(notes, "%s%lu%s", at == 1 ? ", in steps of " : " and ", map->strides[at],
                at + 1 == map->rank ? " bytes" : "");
  if (map->swizzle) text_printf(notes, ", with a swizzle of %u bytes", map->swizzle);
  text_add(notes, map->rank > 1 ? "; the innermost dimension comes first." : ".");
}

void state_bulk_copy(const Suspect *suspect, Statement *statement) {
  static Rule *const rules[] = {check_map_place, check_rank,          check_shared,
                                check_start,     check_stored_corner, check_global};
  const Copy copy = read_copy(suspect);
  AUTO_FREE Text broken = {0};
  Rule *last = NULL;
  for (size_t at = 0; at < COUNT_OF(rules) && !statement->cause; at++) {
    last = rules[at];
    statement->cause = last(&copy, &broken);
  }
  statement->base = copy.name;
  uint64_t first, last_byte;
  if (last == check_global && statement->cause && find_extent(&copy, &first, &last_byte)) {
    statement->has_address = statement->has_pointer = true;
    statement->address = statement->cause == CAUSE_OUT_OF_BOUNDS ? last_byte : first;
    statement->pointer = copy.has_map ? copy.map.address : first;
  }
  add_what(&copy, &statement->deed);
  if (statement->cause)
    text_printf(&statement->deed, ", but %s", broken.data);
  else
    text_printf(&statement->deed, ", which faulted (%s)", fault_name(suspect->thread.warp->fault.code).text);

  if (copy.has_map) note_map(&copy.map, &statement->notes);
  if (copy.has_map && statement->cause && last == check_global)
    text_add(&statement->notes,
             " A map keeps its address when the buffer is freed, and its sizes are not checked against the "
             "buffer's.");
  if (statement->cause) return;
  const bool is_whole = copy.shared.is_known && copy.global.is_known && copy.has_coordinates;
  text_add(&statement->notes,
           is_whole ? " It breaks none of the rules that gputui checks; Compute Sanitizer checks more."
                    : " Some of its operands have been overwritten; a build with -G keeps them.");
}
