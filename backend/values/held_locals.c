#include "backend/values/held_locals.h"

#include "backend/isa/register_uses.h"
#include "backend/isa/sums.h"
#include "backend/symbols/code_flow.h"
#include "backend/symbols/listing.h"

enum { MOST_INSTRUCTIONS = 1 << 14, MOST_WRITERS = 16, MOST_COPIES = 4 };

typedef struct {
  const Declared *local;
  bool is_real;
  Code stop;
  const FlowGraph *graph;
  Instruction **decoded;  // by position; NULL until it is needed
  Arena *arena;
} Search;

// One that cannot be decoded may write anything.
static const Instruction *decoded(const Search *search, uint64_t address) {
  Instruction **known = &search->decoded[flow_graph_position(search->graph, address)];
  if (*known) return *known;
  *known = ARENA_NEW(search->arena, Instruction, 1);
  if (!listing_decode((Code){search->stop.function, address}, *known)) registers_fill(&(*known)->writes);
  return *known;
}

// In the kernel itself, whatever has been inlined there.
static uint32_t line_at(const Search *search, uint64_t address) {
  const ListingRow *row = listing_row((Code){search->stop.function, address});
  return row && row->line_count ? row->lines[row->line_count - 1].line : 0;
}

// NULL if the line does not set it.
static const Mention *assignment_on(const Search *search, uint32_t line) {
  const Declared *local = search->local;
  for (const Mention *mention = local->mentions; mention < local->mentions + local->mention_count; mention++)
    if (mention->line == line && mention_sets(*mention)) return mention;
  return NULL;
}

// The last line up to this one that sets it, or 0.
static uint32_t last_assignment(const Search *search, uint32_t line) {
  const Declared *local = search->local;
  uint32_t last = 0;
  for (const Mention *mention = local->mentions; mention < local->mentions + local->mention_count; mention++)
    if (mention->line <= line && mention_sets(*mention)) last = mention->line;
  return last;
}

typedef struct {
  FlowWalk walk;
  const Search *search;
  Register where;
  Addresses writers;
  bool reaches_entry;
} WriterWalk;

static WalkVerdict visit_writer(FlowWalk *walk, uint64_t address) {
  WriterWalk *back = (WriterWalk *)walk;
  const Instruction *instruction = decoded(back->search, address);
  const bool writes =
      registers_have(&instruction->writes, back->where) && !instruction_never_runs(instruction);
  if (writes) VEC_PUSH(back->writers, address);
  if (writes && instruction->guard.kind == OPERAND_NUMBER) return WALK_STOP;
  back->reaches_entry |= address == walk->graph->start;
  return back->writers.count > MOST_WRITERS ? WALK_STOP : WALK_ON;
}

// In order, and none if they cannot all be told. The caller frees them.
static Addresses writers_before(const Search *search, uint64_t address, Register where) {
  WriterWalk back = {.walk = {.graph = search->graph, .goes_backwards = true, .visit = visit_writer},
                     .search = search,
                     .where = where};
  flow_graph_walk(&back.walk, address, NULL);
  if (back.reaches_entry || back.writers.count > MOST_WRITERS) back.writers.count = 0;
  addresses_sort(&back.writers);
  return back.writers;
}

static bool are_same(const Addresses *a, const Addresses *b) {
  return a->count && a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

static bool makes_constant(const Instruction *instruction) {
  for (size_t at = instruction->result_count; at < instruction->count; at++)
    if (instruction->operands[at].kind != OPERAND_NUMBER) return false;
  return instruction->opcode && instruction->flow.kind == FLOW_PLAIN;
}

// Whether it only copies a register, which `source` becomes.
static bool is_copy(const Instruction *instruction, Register *source) {
  if (!instruction->opcode || instruction->count < 2 || instruction->operands[0].width != 1) return false;
  Sum sum;
  const Operand *copied =
      instruction_operation(instruction) == OPERATION_MOVE ? &instruction->operands[1] : NULL;
  if (!copied && instruction_sum(instruction, instruction->operands[0].base, &sum))
    copied = sum_copied_word(&sum);
  if (copied) *source = copied->base;
  return copied && copied->kind == OPERAND_REGISTER;
}

// The compiler may add integers in any order, and fold in those of other lines. It leaves floats as they are
// written.
static bool ends_as_written(const Search *search, const Instruction *instruction, MentionKind kind) {
  const Operation operation = instruction_operation(instruction);
  switch (kind) {
    case MENTION_SET_TO_LOAD:
      return operation == OPERATION_LOAD && data_size(instruction->type) >= sizeof(uint32_t);
    case MENTION_SET_TO_SHUFFLE: return operation == OPERATION_SHUFFLE;
    case MENTION_SET_TO_SUM:
      return search->is_real &&
             (operation == OPERATION_FLOAT_ADD || operation == OPERATION_FLOAT_MULTIPLY_ADD);
    case MENTION_SET_TO_PRODUCT: return search->is_real && operation == OPERATION_FLOAT_MULTIPLY;
    case MENTION_SET_TO_EXTREME: return search->is_real && operation == OPERATION_FLOAT_EXTREME;
    default: return false;
  }
}

// Where an operand of a reading line has come from.
typedef struct {
  uint32_t last_line;  // that sets the local before the reader
  bool has_own;        // some of its writers are of lines that set the local
  bool has_last;       // one is of the last of them, and is of the right kind
  bool has_stranger;   // one is of the wrong kind, or of another line, or not known
} Origin;

static void trace(const Search *search, uint64_t address, Register where, int copies, Origin *origin) {
  AUTO_FREE const Addresses writers = writers_before(search, address, where);
  origin->has_stranger |= !writers.count;
  VEC_EACH (writer, writers) {
    const Instruction *instruction = decoded(search, *writer);
    if (makes_constant(instruction)) continue;
    Register source;
    if (copies < MOST_COPIES && is_copy(instruction, &source)) {
      trace(search, *writer, source, copies + 1, origin);
      continue;
    }
    const Mention *assignment = assignment_on(search, line_at(search, *writer));
    const bool is_last = assignment && assignment->line == origin->last_line;
    const bool fits = assignment && (!is_last || ends_as_written(search, instruction, assignment->kind));
    origin->has_own |= assignment != NULL;
    origin->has_last |= is_last && fits;
    origin->has_stranger |= !fits;
  }
}

// An instruction that takes the local's value.
typedef struct {
  uint64_t address;
  Register where;
  Addresses writers;
} Taker;

// Returns false if it is a second value, so that it cannot be told which is the local's.
static bool note_taker(const Search *search, uint64_t address, Register where, Taker *taker) {
  Addresses writers = writers_before(search, address, where);
  if (!taker->writers.count) {
    free(taker->writers.items);
    *taker = (Taker){address, where, writers};
    return writers.count;
  }
  const bool is_same = where.bank == taker->where.bank && where.number == taker->where.number &&
                       are_same(&writers, &taker->writers);
  VEC_FREE(writers);
  return is_same;
}

// A product that is only added to something is never made by itself: the reader gets its factors.
static bool may_be_mere_factor(const Search *search, const Instruction *reader, size_t operand,
                               Mention mention) {
  const Mention *last = assignment_on(search, last_assignment(search, mention.line));
  if (last->kind != MENTION_SET_TO_PRODUCT) return false;
  const bool is_multiplied =
      instruction_operation(reader) == OPERATION_FLOAT_MULTIPLY_ADD && operand + 1 < reader->count;
  return reader->operands[operand].is_negated || (is_multiplied && !mention.is_factor);
}

static bool is_of_other_type(const Search *search, const Instruction *instruction, Register where) {
  RegisterUse uses[MOST_USES];
  const size_t count = instruction_register_uses(instruction, uses);
  for (const RegisterUse *use = uses; use < uses + count; use++)
    if (!use->is_result && use_covers(use, where)) return search->is_real && use->holding == HOLDS_INTEGER;
  return false;
}

// Returns false if the instruction casts doubt on the whole line.
static bool examine_reader(const Search *search, uint64_t address, Mention mention, Taker *taker) {
  const Instruction *instruction = decoded(search, address);
  Register ignored;
  if (!instruction->opcode || is_copy(instruction, &ignored)) return instruction->opcode;
  for (size_t at = instruction->result_count; at < instruction->count; at++) {
    const Operand *operand = &instruction->operands[at];
    if (operand->kind != OPERAND_REGISTER || operand->is_predicate || operand->width != 1 ||
        is_of_other_type(search, instruction, operand->base))
      continue;
    Origin origin = {.last_line = last_assignment(search, mention.line)};
    trace(search, address, operand->base, 0, &origin);
    if (!origin.has_own) continue;
    if (!origin.has_last || origin.has_stranger || may_be_mere_factor(search, instruction, at, mention) ||
        !note_taker(search, address, operand->base, taker))
      return false;
  }
  return true;
}

// What a plain store takes is the local, wherever that has come from, unless it was converted.
static bool examine_store(const Search *search, uint64_t address, Taker *taker) {
  const Instruction *instruction = decoded(search, address);
  if (instruction_operation(instruction) != OPERATION_STORE) return instruction->opcode;
  const Operand *data = &instruction->operands[instruction->count - 1];
  if (taker->writers.count || data->kind != OPERAND_REGISTER ||
      data_size(instruction->type) != sizeof(uint32_t) || !note_taker(search, address, data->base, taker))
    return false;
  VEC_EACH (writer, taker->writers) {
    const Operation operation = instruction_operation(decoded(search, *writer));
    const bool converts = operation >= OPERATION_INTEGER_TO_FLOAT && operation <= OPERATION_UNPACK_FLOATS;
    if (converts && !assignment_on(search, line_at(search, *writer))) return false;
  }
  return true;
}

static bool find_taker(const Search *search, Mention mention, Taker *taker) {
  for (uint64_t address = search->graph->start; flow_graph_has(search->graph, address);
       address += INSTRUCTION_SIZE) {
    if (line_at(search, address) != mention.line) continue;
    const bool is_clear = mention.kind == MENTION_STORED ? examine_store(search, address, taker)
                                                         : examine_reader(search, address, mention, taker);
    if (!is_clear) return false;
  }
  return taker->writers.count;
}

typedef struct {
  FlowWalk walk;
  const Taker *taker;
  bool meets_writer, meets_taker;
} ForwardWalk;

static WalkVerdict visit_ahead(FlowWalk *walk, uint64_t address) {
  ForwardWalk *ahead = (ForwardWalk *)walk;
  ahead->meets_taker |= address == ahead->taker->address;
  if (address == ahead->taker->address) return WALK_STOP;
  ahead->meets_writer |= addresses_contain(&ahead->taker->writers, address);
  return WALK_ON;
}

// The taker is either the next to come, or has been passed for good.
static bool is_current(const Search *search, const Taker *taker) {
  const uint64_t now = search->stop.address;
  AUTO_FREE const Addresses writers = writers_before(search, now, taker->where);
  if (!are_same(&writers, &taker->writers)) return false;
  ForwardWalk ahead = {.walk = {.graph = search->graph, .visit = visit_ahead}, .taker = taker};
  if (visit_ahead(&ahead.walk, now) == WALK_ON) flow_graph_walk(&ahead.walk, now, NULL);
  if (!ahead.meets_taker) flow_graph_walk(&ahead.walk, taker->address, NULL);
  return !ahead.meets_writer;
}

// Branches that end in stores of different values can share one instruction.
static bool sees_the_same(const Search *search, Mention mention, uint32_t line) {
  const uint32_t last = last_assignment(search, MAX(line, mention.line));
  const bool may_be_shared =
      mention.kind == MENTION_STORED && !mention.is_unconditional && mention.line != line;
  return !mention_sets(mention) && last && last < MIN(line, mention.line) && !may_be_shared;
}

static bool search_register(const Declared *local, bool is_real, Code code, uint32_t line, Register *where) {
  const FlowGraph *graph = code_graph(code);
  if (graph->count > MOST_INSTRUCTIONS || graph->has_blind_jump || !flow_graph_has(graph, code.address))
    return false;
  AUTO_ARENA Arena *arena = arena_create();
  const Search search = {.local = local,
                         .is_real = is_real,
                         .stop = code,
                         .graph = graph,
                         .decoded = ARENA_NEW(arena, Instruction *, graph->count),
                         .arena = arena};
  for (const Mention *mention = local->mentions; mention < local->mentions + local->mention_count;
       mention++) {
    Taker taker = {.address = 0};
    const bool is_found = sees_the_same(&search, *mention, line) && find_taker(&search, *mention, &taker) &&
                          is_current(&search, &taker);
    VEC_FREE(taker.writers);
    *where = taker.where;
    if (is_found) return true;
  }
  return false;
}

bool local_find_register(const Declared *local, bool is_real, Code code, uint32_t line, Register *where) {
  HeldPlace *kept = &local->held[code.address / INSTRUCTION_SIZE % KEPT_HELD_PLACES];
  if (kept->address != code.address || kept->line != line) {
    *kept = (HeldPlace){.address = code.address, .line = line};
    kept->is_held = search_register(local, is_real, code, line, &kept->where);
  }
  *where = kept->where;
  return kept->is_held;
}
