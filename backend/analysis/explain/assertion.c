// Words a failed assertion, from the arguments of the call that reports it.
#include "backend/analysis/dataflow/comparisons.h"
#include "backend/analysis/explain/statement.h"
#include "backend/isa/sums.h"
#include "backend/values/number.h"

// The registers of __assertfail's arguments.
enum { ARGUMENT_TEXT = 4, ARGUMENT_FILE = 6, ARGUMENT_LINE = 8 };

Code call_that_failed(const CodeAnalysis *analysis, Thread thread) {
  AUTO_STACK Stack stack;
  stack_init(&stack, analysis->inspector, thread);
  const Frame *frame = &stack.frames.items[stack_first_with_line(&stack)];
  // Optimised code calls the driver directly, and stops when that has returned.
  return !frame->depth && instruction_flow(code_step(frame->code, -1)).kind == FLOW_CALL
             ? code_step(frame->code, -1)
             : frame->code;
}

static bool read_argument(const Suspect *suspect, Code call, uint32_t number, uint32_t width,
                          uint64_t *value) {
  Operand argument = register_operand((Register){BANK_GENERAL, number});
  argument.width = width;
  RegisterSet lost;
  registers_fill(&lost);
  return call.function &&
         backtrack_operand(suspect->analysis, call, suspect->thread, &lost, &argument, value);
}

// Each read of a live GPU is slow, and one that runs past the end of a mapping fails as a whole.
static bool read_from_gpu(const Suspect *suspect, uint64_t address, Text *bytes) {
  enum { LONGEST = 2048, PIECE = 64 };
  Target *target = suspect->analysis->inspector.target;
  for (bool has_ended = false; !has_ended && bytes->length < LONGEST;) {
    char piece[PIECE];
    const Address place = {SPACE_GLOBAL, address + bytes->length};
    size_t size = PIECE;
    if (target_read(target, suspect->thread, place, piece, size) != KNOWN) size = 1;
    if (size == 1 && target_read(target, suspect->thread, place, piece, size) != KNOWN) return false;
    has_ended = memchr(piece, 0, size);
    text_append(bytes, piece, strnlen(piece, size));
  }
  return true;
}

static bool read_text(const Suspect *suspect, Code call, uint32_t number, Text *text) {
  uint64_t address;
  if (!read_argument(suspect, call, number, 2, &address)) return false;
  AUTO_FREE Text bytes = {0};
  const char *found =
      read_from_gpu(suspect, address, &bytes) ? bytes.data : module_string_at(code_module(call), address);
  if (found) text_add_printable(text, found);
  return text->length;
}

static void take_from_source(const char *line, Text *assertion) {
  const char *start = line ? strstr(line, "assert(") : NULL;
  if (!start) return;
  start += strlen("assert(");
  const char *end = start;
  for (int depth = 1; *end && (depth += (*end == '(') - (*end == ')'));) end++;
  if (*end) text_append(assertion, start, (size_t)(end - start));
}

// The compiler tests `0 <= i && i < n` as one comparison with no sign.
static Label value_label(uint64_t bits, DataType type) {
  if (data_is_float(type)) return real_label(float_to_double(bits, type), type == DATA_F64);
  const int64_t with_sign = data_size(type) == sizeof(int32_t) ? (int32_t)bits : (int64_t)bits;
  if (data_is_signed(type)) return label_format("%ld", with_sign);
  return with_sign < 0 ? label_format("%lu (or %ld)", bits, with_sign) : label_format("%lu", bits);
}

static const char *relation_name(const Comparison *comparison) {
  static const char *const names[] = {[ORDER_LESS] = "<",
                                      [ORDER_EQUAL] = "==",
                                      [ORDER_GREATER] = ">",
                                      [ORDER_LESS | ORDER_EQUAL] = "<=",
                                      [ORDER_GREATER | ORDER_EQUAL] = ">=",
                                      [ORDER_LESS | ORDER_GREATER] = "!=",
                                      [ORDER_LESS | ORDER_EQUAL | ORDER_GREATER] = NULL};
  const char *name = names[comparison->relation & ~(uint32_t)ORDER_NONE];
  return name && !comparison->is_unordered ? name : "against";
}

static void add_comparisons(const Comparisons *comparisons, Text *text) {
  for (const Comparison *one = comparisons->items; one < comparisons->items + comparisons->count; one++)
    text_printf(text, "%s %s %s %s", one == comparisons->items ? "it found" : " and",
                value_label(one->left, one->type).text, relation_name(one),
                value_label(one->right, one->type).text);
}

void state_assertion(const Suspect *suspect, Statement *statement) {
  enum { LONGEST_IN_DEED = 96 };
  const Code call = call_that_failed(suspect->analysis, suspect->thread);
  Text *assertion = &statement->assertion;
  statement->cause = CAUSE_ASSERT;
  if (!read_text(suspect, call, ARGUMENT_TEXT, assertion)) take_from_source(suspect->line, assertion);
  uint64_t line;
  if (read_argument(suspect, call, ARGUMENT_LINE, 1, &line) &&
      read_text(suspect, call, ARGUMENT_FILE, &statement->file))
    statement->line = (uint32_t)line;

  if (assertion->length && assertion->length <= LONGEST_IN_DEED)
    text_printf(&statement->deed, "failed the assertion `%s`", assertion->data);
  else
    text_add(&statement->deed, "failed an assertion");
  if (assertion->length > LONGEST_IN_DEED) text_printf(&statement->notes, " It is `%s`.", assertion->data);
  if (!assertion->length) text_add(&statement->notes, " Its text is in the program's output.");

  statement->comparisons = comparisons_leading_to(suspect->analysis, suspect->thread, call);
  add_comparisons(&statement->comparisons, &statement->aside);
}
