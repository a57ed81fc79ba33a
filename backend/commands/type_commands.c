// `whatis` and `ptype`.
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/values/host_symbols.h"
#include "backend/values/variables.h"

enum { DEEPEST_TYPE = 16, INDENT = 4 };

// A variable hides a type of its name.
static const Type *named_type(const Call *call, const EvalContext *context) {
  Value variable;
  Error ignored;
  if (lookup_name(context, call->arguments, &variable)) return NULL;
  return expression_parse_type(context, call->arguments, &ignored);
}

// Its result, and then its parameters; none with no debug information.
static TypeList gpu_signature(const Call *call, uint64_t pc) {
  TypeList types = {0};
  const Code code = program_locate(&call->debugger->inferior->program, pc);
  const Scope *scope = code.function ? debug_info_scope(code_module(code), code.address) : NULL;
  while (scope && scope->kind != SCOPE_FUNCTION) scope = scope->parent;
  if (!scope) return types;

  // A function's entry gives its result as a variable's gives its type, and has none for void.
  const Type *result = variable_type(code_module(code), &(Variable){.entry = scope->entry});
  VEC_PUSH(types, result->kind == TYPE_UNKNOWN ? &type_void : result);
  for (size_t at = 0; at < scope->variables.count; at++) {
    const Variable *variable = &scope->variables.items[at];
    if (variable->is_parameter) VEC_PUSH(types, variable_type(code_module(code), variable));
  }
  return types;
}

// "int (int, float *)". Types have no form for a function, so this one is only a name.
static const Type *function_type(const Call *call, const EvalContext *context, Value function) {
  Bits pc;
  value_bits(context, function, &pc);
  HostStack *host = context->stack->host;
  AUTO_FREE const TypeList types =
      host ? host_signature(host, (uint64_t)pc) : gpu_signature(call, (uint64_t)pc);
  if (!types.count)
    return FAIL_NULL(call->error, "Its type is not known: %s.", availability_text(UNKNOWN_NO_DEBUG_INFO));

  AUTO_FREE Text name = {0};
  text_printf(&name, "%s (", type_name(context->arena, types.items[0]));
  for (size_t at = 1; at < types.count; at++)
    text_printf(&name, "%s%s", at > 1 ? ", " : "", type_name(context->arena, types.items[at]));
  const Type type = {.kind = TYPE_VOID, .size = 1, .name = arena_format(context->arena, "%s)", name.data)};
  return arena_copy(context->arena, &type, 1, sizeof type);
}

static const Type *expression_type(const Call *call, Focused *focused) {
  const Expression *expression = parse_span(call, focused, span_of(call->arguments));
  Value value;
  if (!expression) return NULL;
  if (expression_assigns(expression)) return FAIL_NULL(call->error, "That would assign; == compares.");
  const char *name = expression_lone_name(expression);
  if (name && user_value_is_void(&focused->context, name)) return &type_void;
  if (!evaluate_parsed(call, focused, expression, &value)) return NULL;
  if (name && value_is_function(value)) return function_type(call, &focused->context, value);
  if (value.type->kind != TYPE_UNKNOWN) return value.type;
  return FAIL_NULL(call->error, "Its type is not known: %s.", availability_text(UNKNOWN_NO_DEBUG_INFO));
}

// Sees through typedefs, also behind pointers and in arrays.
static const Type *without_typedefs(Arena *arena, const Type *type, int depth) {
  Type plain = *type;
  for (const Type *next = type->aliased; next; next = next->aliased) {
    const bool is_const = plain.is_const, is_volatile = plain.is_volatile;
    plain = *next;
    plain.is_const |= is_const;
    plain.is_volatile |= is_volatile;
  }
  if (plain.target && !plain.name && depth < DEEPEST_TYPE)
    plain.target = without_typedefs(arena, plain.target, depth + 1);
  return arena_copy(arena, &plain, 1, sizeof plain);
}

static const Type *innermost_type(const Type *type) {
  for (int depth = 0; !type->name && type->target && depth < DEEPEST_TYPE; depth++) type = type->target;
  return type;
}

static bool is_anonymous(const Type *type) { return same_text(type->name, "<anonymous>"); }

// "float tile[16][16]": the name goes where the declarator leaves room for it.
static void add_declaration(Text *text, Arena *arena, const Type *type, const char *name) {
  const char *spelled = type_name(arena, type), *base = innermost_type(type)->name;
  const char *after_base = base && strstr(spelled, base) ? strstr(spelled, base) + strlen(base) : spelled;
  const int head = (int)(after_base + strcspn(after_base, "[)") - spelled);
  const bool needs_space = head && !strchr(" *&", spelled[head - 1]);
  text_printf(text, "%.*s%s%s%s", head, spelled, needs_space ? " " : "", name, spelled + head);
}

typedef struct {
  Text *text;
  Arena *arena;
  bool has_offsets;
} Layout;

static void add_record(const Layout *layout, const Type *record, int depth);

static void add_member(const Layout *layout, const Member *member, int depth) {
  text_printf(layout->text, "%*s", INDENT * depth, "");
  if (member->type->kind == TYPE_RECORD && is_anonymous(member->type) && depth < DEEPEST_TYPE / 4) {
    add_record(layout, member->type, depth);
    text_printf(layout->text, "%s%s", *member->name ? " " : "", member->name);
  } else {
    add_declaration(layout->text, layout->arena, member->type, member->name);
  }
  if (member->bit_count) text_printf(layout->text, " : %u", member->bit_count);
  text_add(layout->text, ";");
  if (layout->has_offsets && member->bit_count)
    text_printf(layout->text, "  // at %lu, bit %u", member->offset, member->first_bit);
  else if (layout->has_offsets)
    text_printf(layout->text, "  // at %lu, %lu byte%s", member->offset, member->type->size,
                plural(member->type->size));
  text_add(layout->text, "\n");
}

static void add_record(const Layout *layout, const Type *record, int depth) {
  const Member *members = record->members->items, *end = members + record->members->count;
  text_add(layout->text, record->keyword ? record->keyword : "struct");
  if (!is_anonymous(record)) text_printf(layout->text, " %s", record->name);
  size_t bases = 0;
  for (const Member *member = members; member < end; member++)
    if (member->is_base) text_printf(layout->text, "%s %s", bases++ ? "," : " :", member->name);
  text_add(layout->text, " {\n");
  for (const Member *member = members; member < end; member++)
    if (!member->is_base) add_member(layout, member, depth + 1);
  text_printf(layout->text, "%*s}", INDENT * depth, "");
}

static void add_enum(Text *text, const Type *type) {
  text_printf(text, "enum %s%s{", is_anonymous(type) ? "" : type->name, is_anonymous(type) ? "" : " ");
  uint64_t expected = 0;
  for (size_t i = 0; i < type->members->count; i++) {
    const Member *member = &type->members->items[i];
    text_printf(text, "%s%s", i ? ", " : "", member->name);
    if ((uint64_t)member->value != expected) text_printf(text, " = %ld", member->value);
    expected = (uint64_t)member->value + 1;
  }
  text_add(text, "}");
}

static void put_members(const Call *call, Arena *arena, const Type *type) {
  json_t *list = json_put_list(call->fields, "members");
  for (size_t i = 0; type->members && i < type->members->count; i++) {
    const Member *member = &type->members->items[i];
    json_t *row = json_add_row(list);
    json_put(row, "name", json_of_text(member->name));
    json_put(row, "type", json_of_text(type_name(arena, member->type)));
    if (type->kind == TYPE_ENUM)
      json_put(row, "value", json_integer(member->value));
    else
      json_put(row, "offset", json_of_count(member->offset));
  }
}

// The definition takes the place of the innermost type's name, between its qualifiers and its stars.
static void add_definition(const Call *call, Arena *arena, const Type *type) {
  const Type *inner = innermost_type(type);
  const char *spelled = type_name(arena, type);
  const bool has_body = inner->name && (inner->kind == TYPE_RECORD || inner->kind == TYPE_ENUM);
  const char *name = has_body ? strstr(spelled, inner->name) : NULL;
  put_members(call, arena, inner);
  if (!name) {
    text_add(call->text, spelled);
    return;
  }
  text_append(call->text, spelled, (size_t)(name - spelled));
  if (inner->kind == TYPE_ENUM)
    add_enum(call->text, inner);
  else
    add_record(&(Layout){.text = call->text, .arena = arena, .has_offsets = *call->modifier}, inner, 0);
  text_add(call->text, name + strlen(inner->name));
}

bool handle_type(const Call *call) {
  if (*call->modifier && !same_text(call->modifier, "o"))
    return FAIL(call->error, "/%s is not a flag; /o adds offsets and sizes.", call->modifier);
  AUTO_FOCUSED Focused focused = {0};
  open_context(call, &focused);
  Arena *arena = focused.context.arena;
  const Type *named = named_type(call, &focused.context),
             *type = named ? named : expression_type(call, &focused);
  if (!type) return false;
  if (call->variant == TYPE_IN_FULL)
    type = without_typedefs(arena, type, 0);
  else if (named && named->aliased)
    type = named->aliased;

  json_put(call->fields, "type", json_of_text(type_name(arena, type)));
  json_put(call->fields, "size", json_of_count(type->size));
  text_add(call->text, "type = ");
  if (call->variant == TYPE_IN_FULL)
    add_definition(call, arena, type);
  else
    text_add(call->text, type_name(arena, type));
  if (*call->modifier) text_printf(call->text, "  // %lu byte%s", type->size, plural(type->size));
  text_add(call->text, "\n");
  return true;
}
