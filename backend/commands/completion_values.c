// Completes the names in an expression.
#include "backend/commands/completion.h"
#include "backend/commands/handlers.h"
#include "backend/symbols/demangle.h"
#include "backend/values/variables.h"

enum { MOST_MEMBERS = 10000, DEEPEST_BASE = 16, MOST_MODULES_PARSED = 8 };

static const char *const coordinates[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};

// The compiler's own names are offered only to someone who asks for them.
static void offer_name(Completion *completion, const char *word, const char *name) {
  if (*name && (*word || !starts_with(name, "__"))) completion_offer(completion, word, name);
}

static void offer_members(Completion *completion, const char *word, const Type *type, int depth,
                          size_t *seen) {
  if (type->kind != TYPE_RECORD || depth == DEEPEST_BASE) return;
  for (size_t i = 0; i < type->members->count && ++*seen < MOST_MEMBERS; i++) {
    const Member *member = &type->members->items[i];
    if (member->is_base || !*member->name)
      offer_members(completion, word, member->type, depth + 1, seen);
    else
      offer_name(completion, word, member->name);
  }
}

// Where the operand that ends at `end` starts: names, members, and whatever is in brackets.
static const char *operand_start(const char *text, const char *end) {
  for (int depth = 0; end > text; end--) {
    const char last = end[-1];
    if (last == ')' || last == ']')
      depth++;
    else if (depth)
      depth -= last == '(' || last == '[';
    else if (last == '>' && end - text > 1 && end[-2] == '-')
      end--;
    else if (!expression_is_name_part(last) && last != '.' && last != ':')
      break;
  }
  return end;
}

static void complete_member(Completion *completion, const char *text, const char *joint, const char *word) {
  const char *start = operand_start(text, joint);
  AUTO_ARENA Arena *arena = arena_create();
  const char *operand = arena_strndup(arena, start, (size_t)(joint - start));
  for (size_t i = 0; i < COUNT_OF(coordinates); i++)
    for (const char *axis = "xyz"; *axis && strcmp(operand, coordinates[i]) == 0; axis++)
      completion_offer(completion, word, label_format("%c", *axis).text);
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  Value value;
  const Expression *expression = expression_parse(arena, operand, &ignored);
  if (!expression || expression_assigns(expression) ||
      !focused_open_either(&focused, completion->debugger->inferior, &ignored) ||
      expression_evaluate(&focused.context, expression, &value, &ignored) != EVALUATED)
    return;
  const Type *type = value.type->kind == TYPE_REFERENCE ? value.type->target : value.type;
  if (type->kind == TYPE_POINTER || (type->kind == TYPE_ARRAY && *joint == '-')) type = type->target;
  size_t seen = 0;
  offer_members(completion, word, type, 0, &seen);
}

static void offer_scope(Completion *completion, const char *word, Module *module, const Scope *scope) {
  for (; scope; scope = scope_enclosing(scope)) {
    for (size_t i = 0; i < scope->variables.count; i++) {
      const Variable *variable = &scope->variables.items[i];
      offer_name(completion, word, variable->name);
      const Type *self = strcmp(variable->name, "this") == 0 ? variable_type(module, variable) : NULL;
      size_t seen = 0;
      if (self && self->kind == TYPE_POINTER) offer_members(completion, word, self->target, 0, &seen);
    }
  }
  const Variables globals = debug_info_globals(module);
  for (size_t i = 0; i < globals.count; i++) offer_name(completion, word, globals.items[i].name);
  VEC_EACH (symbol, module->data) {
    AUTO_FREE char *name = demangle_name(symbol->symbol);
    if (*symbol->symbol != '$' && !strchr(name, '.')) offer_name(completion, word, name);
  }
}

static void offer_focused_frame(Completion *completion, const char *word) {
  AUTO_FOCUSED Focused focused = {0};
  Error ignored;
  if (!focused_open_either(&focused, completion->debugger->inferior, &ignored)) return;
  const Frame *frame = focused.stack.host ? NULL : context_frame(&focused.context);
  if (frame && frame->code.function)
    offer_scope(completion, word, code_module(frame->code), frame->place.scope);
  if (frame && frame_has_debug_info(&focused.context)) return;
  AUTO_FREE NamedValues parameters = frame_variables(&focused.context);
  VEC_EACH (parameter, parameters) {
    offer_name(completion, word, variable_expression(focused.context.arena, parameter));
    if (parameter->raw_name) offer_name(completion, word, parameter->raw_name);
  }
}

// Returns whether any code is there.
static bool offer_place(Completion *completion, const char *word, const char *place) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Codes codes = {0};
  CodeLocation location;
  Error ignored;
  if (!code_location_parse(arena, place, current_file(completion->debugger), &location, &ignored))
    return false;
  size_t parsed = 0;
  VEC_EACH (module, completion->debugger->inferior->program.modules) {
    const bool was_parsed = (*module)->lines;
    if (codes.count || (*module)->image->is_system || (!was_parsed && parsed == MOST_MODULES_PARSED))
      continue;
    code_location_find(&location, *module, &codes);
    parsed += !was_parsed && (*module)->lines;
  }
  if (codes.count)
    offer_scope(completion, word, code_module(*codes.items), innermost_place(*codes.items).scope);
  return codes.count;
}

void complete_register(Completion *completion, const char *word) {
  word += *word == '$';
  completion_offer(completion, word, "pc");
  completion_offer(completion, word, "errorpc");
  Target *target = completion->debugger->inferior->target;
  Thread thread;
  Error ignored;
  if (!inferior_focused_thread(completion->debugger->inferior, &thread, &ignored)) return;
  for (RegisterBank bank = 0; bank < BANK_COUNT; bank++) {
    RegisterValues values;
    if (target->reads->registers(target, thread, bank, &values) != KNOWN) continue;
    for (uint32_t number = 0; number < values.count; number++)
      completion_offer(completion, word, label_format("%s%u", bank_prefix(bank), number).text);
  }
}

void complete_expression(Completion *completion, const char *expression, const char *place) {
  static const char *const places[] = {"$lane", "$warp", "$sm"};
  static const char *const functions[] = {"isnan(", "isinf(", "isfinite(", "abs(", "sizeof("};
  const char *word = expression + strlen(expression);
  while (word > expression && (expression_is_name_part(word[-1]) || word[-1] == ':')) word--;
  if (*word == ':' && word[1] != ':') word++;
  const size_t before = (size_t)(word - expression), joint = before && word[-1] == '.'                   ? 1
                                                             : before > 1 && starts_with(word - 2, "->") ? 2
                                                                                                         : 0;
  if (joint) {
    complete_member(completion, expression, word - joint, word);
  } else if (*word == '$') {
    for (size_t i = 0; i < COUNT_OF(places); i++) completion_offer(completion, word, places[i]);
    VEC_EACH (variable, completion->debugger->user_values.variables)
      completion_offer(completion, word, variable->name);
    complete_register(completion, word);
  } else {
    if (!place || !offer_place(completion, word, place)) offer_focused_frame(completion, word);
    for (size_t i = 0; i < COUNT_OF(coordinates); i++) completion_offer(completion, word, coordinates[i]);
    completion_offer(completion, word, "warpSize");
    for (size_t i = 0; *word && i < COUNT_OF(functions); i++)
      completion_offer(completion, word, functions[i]);
  }
}
