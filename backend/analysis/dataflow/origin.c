#include "backend/analysis/dataflow/origin.h"

enum { WORD_SIZE = 4, MOST_STEPS = 3000, DEEPEST = 250 };

// What an upper word comes from.
typedef enum {
  SOURCE_NO_POINTER,
  SOURCE_ITSELF,  // one round of a loop earlier
  SOURCE_UNKNOWN,
  SOURCE_FOUND,
} SourceKind;

typedef struct {
  SourceKind kind;
  Definition definition;  // an operand or a load
  Recalled value;
} Source;

typedef struct {
  const Recall *recall;
  VEC(Source) sources;
  Index source_index;
  int depth;
} Search;

// Linux and the driver map memory only far above the first terabyte, and an offset seldom gets that far.
static bool looks_like_pointer(const Source *source) {
  enum { LOWEST = 1 << 8, HIGHEST = 1 << 25 };
  return source->value.is_known && source->value.value >= LOWEST && source->value.value < HIGHEST;
}

static Source source_of(Search *search, const Definition *definition);

static Source source_of_word(Search *search, const Past *at, const Operand *word) {
  const Definition definition = find_definition(search->recall, at, word);
  Source source = source_of(search, &definition);
  const bool is_its_own =
      source.kind == SOURCE_FOUND && definition_key(&source.definition) == definition_key(&definition);
  if (is_its_own || source.kind == SOURCE_UNKNOWN) source.value = recall_operand(search->recall, at, word);
  return source;
}

// Two 64-bit values are added when an offset counts bytes. Then the pointer is the one that looks like it, or
// else the only one that might.
static Source choose_pointer(const Source *sources, size_t count) {
  if (count < 2) return count ? sources[0] : (Source){.kind = SOURCE_NO_POINTER};
  const Source *likely = NULL, *possible = NULL;
  size_t likely_count = 0, possible_count = 0;
  for (const Source *source = sources; source < sources + count; source++) {
    if (looks_like_pointer(source)) {
      likely = source;
      likely_count++;
    } else if (!source->value.is_known) {
      possible = source;
      possible_count++;
    }
  }
  if (likely_count == 1) return *likely;
  return !likely_count && possible_count == 1 ? *possible : (Source){.kind = SOURCE_UNKNOWN};
}

static Source source_of_sum(Search *search, const Past *at, const Sum *sum) {
  Source sources[MOST_ADDENDS];
  size_t count = 0;
  for (const Addend *addend = sum->addends; addend < sum->addends + sum->count; addend++) {
    if (addend->kind != ADDEND_WORD || addend->scale != 1) continue;
    sources[count] = source_of_word(search, at, &addend->word);
    if (sources[count].kind != SOURCE_NO_POINTER) count++;
  }
  return choose_pointer(sources, count);
}

static bool are_same(const Source *a, const Source *b) {
  if (a->kind != b->kind) return false;
  if (a->kind != SOURCE_FOUND) return true;
  const Operand *one = &a->definition.word, *other = &b->definition.word;
  if (one->kind == OPERAND_CONSTANT && other->kind == OPERAND_CONSTANT)
    return one->bank == other->bank && one->number == other->number;
  return definition_key(&a->definition) == definition_key(&b->definition);
}

static Source source_of_ways(Search *search, const Definition *several) {
  AUTO_FREE Definitions ways = {0};
  add_ways_of_defining(search->recall, several, &ways);
  Source common = {.kind = SOURCE_ITSELF};
  VEC_EACH (way, ways) {
    const Source source = source_of(search, way);
    if (source.kind == SOURCE_ITSELF) continue;
    if (common.kind != SOURCE_ITSELF && !are_same(&common, &source)) return (Source){.kind = SOURCE_UNKNOWN};
    common = source;
  }
  return common;
}

static Source source_of_operand(const Search *search, const Definition *definition) {
  const OperandKind kind = definition->word.kind;
  if (kind == OPERAND_NUMBER) return (Source){.kind = SOURCE_NO_POINTER};
  return (Source){.kind = kind == OPERAND_CONSTANT || kind == OPERAND_SYMBOL ? SOURCE_FOUND : SOURCE_UNKNOWN,
                  .definition = *definition,
                  .value = recall_operand(search->recall, &definition->at, &definition->word)};
}

static Source work_out_source(Search *search, const Definition *definition) {
  Sum sum;
  if (definition->kind == DEFINED_IN_SEVERAL_WAYS) return source_of_ways(search, definition);
  if (definition_sum(definition, &sum)) return source_of_sum(search, &definition->at, &sum);
  if (definition->kind != DEFINED_BY_INSTRUCTION ||
      instruction_operation(definition->instruction) != OPERATION_LOAD)
    return (Source){.kind = SOURCE_UNKNOWN};
  return (Source){.kind = SOURCE_FOUND, .definition = *definition};
}

static Source source_of(Search *search, const Definition *definition) {
  if (definition->kind == DEFINED_BY_OPERAND) return source_of_operand(search, definition);
  size_t at = search->sources.count;
  if (search->sources.items && index_find(&search->source_index, definition_key(definition), &at))
    return search->sources.items[at];
  if (at == MOST_STEPS || search->depth == DEEPEST) return (Source){.kind = SOURCE_UNKNOWN};

  index_put(&search->source_index, definition_key(definition), at);
  VEC_PUSH(search->sources, (Source){.kind = SOURCE_ITSELF});
  search->depth++;
  const Source source = work_out_source(search, definition);
  search->depth--;
  search->sources.items[at] = source;
  return source;
}

// A walk over what has been added, as it is, into one word of the address.
typedef struct {
  const Recall *recall;
  Stages *stages;
  uint32_t stride;
  uint64_t wanted;  // the key of a definition whose value is to be kept
  Recalled kept;
  int steps;
} StageWalk;

static void note_scale(StageWalk *walk, int64_t scale) {
  const uint32_t size = (uint32_t)llabs(scale);
  if (size > 1 && (!walk->stride || size < walk->stride)) walk->stride = size;
}

// Before sm_90 an element's size is often put in a register first.
static void note_factor(StageWalk *walk, const Past *at, const Operand *factor) {
  const Definition definition = find_definition(walk->recall, at, factor);
  if (definition.kind != DEFINED_BY_INSTRUCTION) return;
  for (size_t source = 0; source < instruction_data_sources(definition.instruction); source++)
    if (instruction_source(definition.instruction, source)->kind != OPERAND_NUMBER) return;
  note_scale(walk, (int32_t)recall_operand(walk->recall, at, factor).value);
}

// Returns whether the word can hold a pointer, which one that is only a scaled index cannot.
static bool add_stages(StageWalk *walk, const Past *at, const Operand *word) {
  Stages *stages = walk->stages;
  if (++walk->steps > 4 * MOST_STAGES) return false;
  const Definition definition = find_definition(walk->recall, at, word);
  const Recalled value = recall_operand(walk->recall, at, word);
  const size_t before = stages->count;
  if (value.is_known && stages->count < MOST_STAGES) stages->values[stages->count++] = (uint32_t)value.value;
  if (definition_key(&definition) == walk->wanted) walk->kept = value;

  Sum sum;
  if (!definition_sum(&definition, &sum)) return true;
  bool can_hold_pointer = sum.constant || !sum.count;
  for (const Addend *addend = sum.addends; addend < sum.addends + sum.count; addend++) {
    if (addend->kind == ADDEND_PRODUCT) {
      note_factor(walk, &definition.at, &addend->word);
      note_factor(walk, &definition.at, &addend->factor);
    }
    if (addend->kind != ADDEND_WORD) continue;
    note_scale(walk, addend->scale);
    if (addend->scale == 1) can_hold_pointer |= add_stages(walk, &definition.at, &addend->word);
  }
  if (sum.count && sum.constant && stages->count < MOST_STAGES)
    stages->values[stages->count++] = (uint32_t)sum.constant;
  if (!can_hold_pointer) stages->count = before;
  return can_hold_pointer;
}

// The registers in the brackets, as a sum.
static Sum address_sum(const Operand *address, uint32_t word) {
  Sum sum = {.count = 0};
  if (address->has_base && !(word && address->is_narrow)) {
    const Register where = {address->base.bank, address->base.number + word};
    sum.addends[sum.count++] = (Addend){.word = register_operand(where), .scale = address->scale};
  }
  if (address->has_uniform) {
    const Register where = {address->uniform.bank, address->uniform.number + word};
    sum.addends[sum.count++] = (Addend){.word = register_operand(where), .scale = 1};
  }
  return sum;
}

static void walk_address(StageWalk *walk, const Past *at, const Operand *address, uint32_t word) {
  const Sum sum = address_sum(address, word);
  for (const Addend *addend = sum.addends; addend < sum.addends + sum.count; addend++) {
    note_scale(walk, addend->scale);
    if (addend->scale == 1) add_stages(walk, at, &addend->word);
  }
}

static void set_from_constant(const Recall *recall, const Definition *upper, Origin *origin) {
  Operand whole = upper->word;
  if (whole.number % sizeof(uint64_t) != WORD_SIZE) return;
  whole.number -= WORD_SIZE;
  whole.width = 2;
  const Recalled value = recall_operand(recall, &upper->at, &whole);
  *origin = (Origin){.kind = ORIGIN_CONSTANT,
                     .bank = whole.bank,
                     .offset = (uint32_t)whole.number,
                     .has_value = value.is_known,
                     .value = value.value};
}

static void set_from_symbol(const Recall *recall, const Definition *upper, Origin *origin) {
  const Fixup *fixup = fixup_at(recall->analysis, upper->at.code);
  if (!fixup) return;
  VEC_EACH (symbol, code_module(upper->at.code)->data)
    if (same_text(symbol->symbol, fixup->symbol))
      *origin = (Origin){.kind = ORIGIN_SYMBOL, .has_value = true, .value = symbol->address.offset};
}

// Returns the definition of the lower word, for its value to be looked for among the stages.
static Definition set_from_load(const Definition *upper, Origin *origin) {
  uint32_t word;
  if (!instruction_result_word(upper->instruction, upper->word.base, &word) || word % 2 == 0)
    return (Definition){0};
  *origin = (Origin){.kind = ORIGIN_LOAD, .load = upper->at, .offset = (word - 1) * WORD_SIZE};
  Definition lower = *upper;
  lower.word.base.number--;
  return lower;
}

// For a pointer that has been moved on in a loop since it was loaded, so that no register has it.
static void reload(const Recall *recall, Origin *origin) {
  const Operand *operand = instruction_access(instruction_at(recall->analysis, origin->load.code), 0);
  const Recalled address = recall_operand(recall, &origin->load, operand);
  if (!address.is_known) return;
  const Address place = access_place(recall->analysis, recall->thread,
                                     (Address){operand->space, address.value + origin->offset});
  origin->has_value = target_read(recall->analysis->inspector.target, recall->thread, place, &origin->value,
                                  sizeof origin->value) == KNOWN;
}

static Source find_source(const Recall *recall, const Past *at, const Operand *address) {
  Search search = {.recall = recall};
  const Sum sum = address_sum(address, 1);
  const Source source = source_of_sum(&search, at, &sum);
  VEC_FREE(search.sources);
  index_free(&search.source_index);
  return source;
}

Origin find_origin(const Recall *recall, const Past *at, const Operand *address) {
  Origin origin = {.kind = ORIGIN_UNKNOWN};
  const bool is_wide = address->width == 2;
  const Source source = is_wide ? find_source(recall, at, address) : (Source){.kind = SOURCE_UNKNOWN};
  const Definition *upper = &source.definition;
  Definition lower = {.kind = DEFINED_UNKNOWN};
  if (source.kind == SOURCE_FOUND && upper->word.kind == OPERAND_CONSTANT)
    set_from_constant(recall, upper, &origin);
  else if (source.kind == SOURCE_FOUND && upper->word.kind == OPERAND_SYMBOL)
    set_from_symbol(recall, upper, &origin);
  else if (source.kind == SOURCE_FOUND)
    lower = set_from_load(upper, &origin);

  StageWalk walk = {
      .recall = recall, .stages = &origin.lower, .wanted = lower.kind ? definition_key(&lower) : 0};
  walk_address(&walk, at, address, 0);
  origin.stride = walk.stride;
  origin.space = address->space;
  if (is_wide) walk_address(&(StageWalk){.recall = recall, .stages = &origin.upper}, at, address, 1);
  if (origin.kind != ORIGIN_LOAD) return origin;

  origin.has_value = walk.kept.is_known && source.value.is_known;
  origin.value = source.value.value << 32 | walk.kept.value;
  if (!origin.has_value) reload(recall, &origin);
  return origin;
}

bool stages_have(const Stages *stages, uint32_t value) {
  for (size_t at = 0; at < stages->count; at++)
    if (stages->values[at] == value) return true;
  return false;
}

// Optimised code loads a number, with which it looks the function up in a constant bank.
static bool comes_from_start(const Recall *recall, Code user, Register where) {
  enum { FURTHEST = 16 };
  for (int steps = 0; steps < FURTHEST; steps++) {
    const Writer writer = find_writer(recall->analysis, user, where);
    if (writer.kind != WRITER_INSTRUCTION) return false;
    if (writer.code.address == recall->start.code.address) return true;
    const Instruction *instruction = instruction_at(recall->analysis, writer.code);
    Sum sum;
    const Operand *source = instruction_sum(instruction, where, &sum) ? sum_copied_word(&sum) : NULL;
    if (instruction_operation(instruction) == OPERATION_LOAD_CONSTANT)
      source = instruction_source(instruction, 0);
    if (!source || (source->kind != OPERAND_REGISTER && !source->has_base)) return false;
    user = writer.code;
    where = source->base;
  }
  return false;
}

bool loads_callee(const Recall *recall) {
  enum { FURTHEST = 64 };
  Code code = recall->start.code;
  for (int steps = 0; steps < FURTHEST && instruction_flow(code).kind != FLOW_CALL; steps++)
    code = code_step(code, 1);
  const Instruction *call = instruction_at(recall->analysis, code);
  if (!call || call->flow.kind != FLOW_CALL || !call->count) return false;
  const Operand *callee = &call->operands[call->count - 1];
  return callee->kind == OPERAND_REGISTER && comes_from_start(recall, code, callee->base);
}
