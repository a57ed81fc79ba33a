#include "backend/checks/capture.h"

#include "backend/target/no_reads.h"
#include "backend/values/condition.h"
#include "backend/values/syntax.h"

enum { WORD_SIZE = 4, AXES = 3 };

// Every capture begins with these.
typedef struct {
  Dim3 thread, block, block_dim, grid_dim;
} Coordinates;

// While the capture is compiled, every word is 0.
static bool find_word(Playback *playback, SieveStep wanted, uint32_t *word) {
  const Capture *capture = playback->capture;
  size_t at = 0;
  while (at < capture->count && memcmp(&capture->steps[at], &wanted, sizeof wanted) != 0) at++;
  if (at == capture->count && playback->noted && at < COUNT_OF(capture->steps))
    playback->noted->steps[playback->noted->count++] = wanted;
  playback->has_failed |= at == capture->count;
  *word = at < capture->count ? playback->line->words[1 + at] : 0;
  return at < capture->count;
}

static bool read_register(Target *target, Thread thread, uint32_t number, uint32_t *value) {
  (void)thread;
  *value = MADE_UP_STACK;
  return number == STACK_POINTER || find_word((Playback *)target, (SieveStep){SIEVE_REGISTER, number}, value);
}

static Availability read_memory(Target *target, Thread thread, Address address, uint8_t *bytes, size_t size) {
  (void)thread;
  Playback *playback = (Playback *)target;
  for (size_t at = 0; at < size; at++, address.offset++) {
    const uint64_t within = address.offset % WORD_SIZE;
    SieveStep step;
    uint32_t word;
    playback->has_failed |= !sieve_step_for((Address){address.space, address.offset - within}, &step);
    if (playback->has_failed || !find_word(playback, step, &word)) return UNKNOWN_NO_THREAD;
    bytes[at] = (uint8_t)(word >> 8 * within);
  }
  return KNOWN;
}

void playback_init(Playback *playback, Code code, const Capture *capture) {
  *playback = (Playback){
      .reads = no_reads, .capture = capture, .pc = code_pc(code), .grid.entry = code.function->section->load};
  playback->reads.lone_register = read_register;
  playback->reads.memory = read_memory;
  playback->target.reads = &playback->reads;
}

Thread playback_line(Playback *playback, const CapturedLine *line) {
  Coordinates at;
  memcpy(&at, line->words + 1, sizeof at);
  playback->line = line;
  playback->has_failed = false;
  playback->grid.block_dim = at.block_dim;
  playback->grid.grid_dim = at.grid_dim;
  if (!grid_is_sane(&playback->grid) || !dim3_inside(at.thread, at.block_dim)) return (Thread){0};

  const uint32_t flat = (uint32_t)dim3_flatten(at.thread, at.block_dim), lane = flat % WARP_SIZE;
  playback->warp.block = at.block;
  playback->warp.first_thread = flat - lane;
  playback->warp.valid = playback->warp.active = lane_bit(lane);
  playback->warp.pc[lane] = playback->pc;
  return (Thread){&playback->grid, &playback->warp, lane};
}

// Compiling

static void add_coordinates(Capture *capture, uint32_t sm_version) {
  const SieveStep firsts[] = {{SIEVE_SPECIAL, SPECIAL_THREAD_X},
                              {SIEVE_SPECIAL, SPECIAL_BLOCK_X},
                              {SIEVE_CONSTANT, 0},
                              {SIEVE_CONSTANT, grid_size_offset(sm_version)}};
  for (const SieveStep *first = firsts; first < firsts + COUNT_OF(firsts); first++) {
    const uint32_t stride = first->kind == SIEVE_CONSTANT ? WORD_SIZE : 1;
    for (uint32_t axis = 0; axis < AXES; axis++)
      capture->steps[capture->count++] = (SieveStep){first->kind, first->number + axis * stride};
  }
}

// Of the made-up thread only the coordinates and the words are true, and none of its addresses.
static bool needs_real_thread(const Expression *node) {
  const Operator op = node->token.op;
  switch (node->kind) {
    case NODE_NAME: return *node->token.name == '$';
    case NODE_UNARY: return op == OP_TIMES || op == OP_BIT_AND;
    case NODE_BINARY: return op == OP_REPEAT;
    case NODE_CALL: return callee_reads_strings(node->callee);
    case NODE_NUMBER:
    case NODE_MEMBER:
    case NODE_CHOICE:
    case NODE_CAST: return false;
    default: return true;
  }
}

// Returns false if it is not a number.
static bool read_whole(ThreadEvaluator *evaluator, Thread thread, const Expression *expression) {
  Value value;
  Number number;
  Error ignored;
  evaluator->expression = expression;
  if (thread_evaluator_evaluate(evaluator, thread, &value, &ignored) != EVALUATED) return false;
  value = value_unwrap(&evaluator->context, value);
  return type_is_scalar(value.type) && value_number(&evaluator->context, value, &number) == KNOWN;
}

// Each variable is read by itself, since with made-up values the whole could pass over some.
static bool read_variables(ThreadEvaluator *evaluator, Thread thread, const Expression *node) {
  if (!node) return true;
  const Expression *root = node;
  while (root->kind == NODE_MEMBER) root = root->left;
  if (needs_real_thread(root)) return false;
  if (root->kind == NODE_NAME) return read_whole(evaluator, thread, node);
  return read_variables(evaluator, thread, root->left) && read_variables(evaluator, thread, root->right) &&
         read_variables(evaluator, thread, root->third);
}

bool capture_compile(Inspector inspector, Code code, const Printout *printout, Capture *capture) {
  const uint32_t sm_version = code_module(code)->sm_version;
  if (!sieve_knows_block_size(sm_version)) return false;
  capture->count = 0;
  add_coordinates(capture, sm_version);

  CapturedLine line = {{0}};
  memcpy(line.words + 1, &(Coordinates){.block_dim = {1, 1, 1}, .grid_dim = {1, 1, 1}}, sizeof(Coordinates));
  Playback playback;
  playback_init(&playback, code, capture);
  playback.noted = capture;
  inspector.target = &playback.target;
  const Thread thread = playback_line(&playback, &line);
  AUTO_THREAD_EVALUATOR ThreadEvaluator evaluator = thread_evaluator_for(inspector, NULL, SEARCH_INLINED);
  for (const PrintField *field = printout->fields; field < printout->fields + printout->count; field++) {
    if (field->conversion.letter == 's' || !read_variables(&evaluator, thread, field->expression))
      return false;
    // The whole may find its names in another inlined frame than each did alone.
    read_whole(&evaluator, thread, field->expression);
  }
  return !playback.has_failed;
}
