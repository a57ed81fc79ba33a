// Walks an expression's tree in one thread.
#include "backend/values/container_uses.h"
#include "backend/values/maths.h"
#include "backend/values/operators.h"
#include "backend/values/strings.h"
#include "backend/values/typed_registers.h"
#include "backend/values/user_values.h"
#include "backend/values/variables.h"

typedef struct {
  const EvalContext *context;
  bool names_functions, name_is_missing;
  Error *error;
} Walk;

static bool evaluate(Walk *walk, const Expression *node, Value *value);

static const Type *resolve_type(const EvalContext *context, const TypeSyntax *syntax, Error *error) {
  const Type *type = syntax->built_in ? syntax->built_in : lookup_type(context, syntax->name);
  if (!type) return FAIL_NULL(error, "There is no type named %s here.", syntax->name);
  if (syntax->is_const) {
    Type *qualified = arena_copy(context->arena, type, 1, sizeof *type);
    qualified->is_const = true;
    type = qualified;
  }
  // A space says where the innermost pointer points.
  for (unsigned i = 0; i < syntax->stars; i++)
    type = type_pointer(context->arena, type, i ? SPACE_GENERIC : syntax->space);
  for (size_t i = syntax->dimension_count; i--;) {
    if (((Bits)syntax->dimensions[i] * type->size) >> LARGEST_ARRAY_BITS)
      return FAIL_NULL(error, "That array is larger than any GPU's memory.");
    type = type_array(context->arena, type, syntax->dimensions[i]);
  }
  return syntax->points_to_array
             ? type_pointer(context->arena, type, syntax->stars ? SPACE_GENERIC : syntax->space)
             : type;
}

const Type *expression_parse_type(const EvalContext *context, const char *text, Error *error) {
  const TypeSyntax *syntax = parse_type_syntax(context->arena, text, error);
  return syntax ? resolve_type(context, syntax, error) : NULL;
}

static bool evaluate_host_name(Walk *walk, const char *name, Value *value) {
  if (lookup_name(walk->context, name, value)) return true;
  if (*name == '$') return FAIL(walk->error, "A host thread has no register %s; try $rax, $pc or $sp.", name);
  if (walk->names_functions && lookup_function(walk->context, name, value)) return true;
  walk->name_is_missing = true;
  return FAIL(walk->error, "There is no variable named %s in this host frame%s.", name,
              frame_has_debug_info(walk->context) ? "" : ", which has no debug info");
}

static bool evaluate_name(Walk *walk, const char *name, Value *value) {
  const DollarKind dollar = dollar_kind(name);
  if (dollar == DOLLAR_HISTORY || dollar == DOLLAR_VARIABLE)
    return user_value_lookup(walk->context, name, value, walk->error);
  if (walk->context->stack->host) return evaluate_host_name(walk, name, value);
  if (!context_has_thread(walk->context)) {
    walk->name_is_missing = true;
    return FAIL(walk->error, "%s needs a GPU thread in focus.", name);
  }
  if (lookup_name(walk->context, name, value)) return true;
  if (walk->names_functions && lookup_function(walk->context, name, value)) return true;
  const char *at = strchr(name, '@');
  Value first, count;
  // It can also be an array whose length is in a variable named `entry`.
  if (at && lookup_name(walk->context, at + 1, &count))
    return evaluate_name(walk, arena_strndup(walk->context->arena, name, (size_t)(at - name)), &first) &&
           apply_binary(walk->context, OP_REPEAT, first, count, value, walk->error);
  if (*name == '$')
    return FAIL(walk->error, "There is no register %s; try $R4, $UR4, $P0, $UP0, $pc or $errorpc.", name);
  // With no debug information, any name may be a variable that cannot be seen.
  *value = value_unknown(&type_unknown, UNKNOWN_NO_DEBUG_INFO);
  walk->name_is_missing = frame_has_debug_info(walk->context);
  return !walk->name_is_missing || FAIL(walk->error, "There is no variable named %s here.", name);
}

// `.` and `->` both take a record or a pointer to one, as in gdb.
static bool evaluate_member(Walk *walk, const Expression *node, Value *value) {
  Value record;
  if (!evaluate(walk, node->left, &record)) return false;
  // A container's own members can still be seen.
  if (lookup_member(value_unwrap(walk->context, record), node->token.name, value)) return true;
  record = value_decay(walk->context, container_pointer(walk->context, record));
  if (record.type->kind == TYPE_POINTER) record = value_pointee(walk->context, record);
  if (record.type->kind == TYPE_UNKNOWN)
    return apply_unary(walk->context, OP_PLUS, record, value, walk->error);
  return lookup_member(record, node->token.name, value) ||
         FAIL(walk->error, "%s has no member named %s.", type_name(walk->context->arena, record.type),
              node->token.name);
}

static bool index_tuple(Walk *walk, Value tuple, Value index, Value *value) {
  const Members *elements = tuple.type->members;
  Number number;
  if (value_number(walk->context, index, &number) != KNOWN || (Bits)number.integer >= elements->count)
    return FAIL(walk->error, "Its elements are numbered from 0 to %zu.", elements->count - 1);
  *value = value_member(tuple, &elements->items[number.integer]);
  return true;
}

static bool index_variant(Walk *walk, Value variant, Value index, Value *value) {
  const Member *held = variant.type->members->items;
  Number number;
  if (value_number(walk->context, index, &number) != KNOWN ||
      !same_text(label_format("[%s]", integer_label(number.integer, true).text).text, held->name))
    return FAIL(walk->error, "It holds its alternative %s.", held->name);
  *value = value_member(variant, held);
  return true;
}

static bool evaluate_index(Walk *walk, Value whole, Value index, Value *value) {
  const EvalContext *context = walk->context;
  Value base = value_unwrap(context, whole);
  const ContainerKind container = container_open(context, &base);
  const bool is_bounded = container != CONTAINER_NONE;
  index = value_unwrap(context, index);
  if (container == CONTAINER_MAP) return container_find(context, base, index, value, walk->error);
  const bool has_elements = base.type->kind == TYPE_ARRAY || base.type->kind == TYPE_POINTER ||
                            base.type->kind == TYPE_UNKNOWN || container == CONTAINER_TUPLE ||
                            container == CONTAINER_VARIANT;
  if (!has_elements || container == CONTAINER_OPTIONAL || container == CONTAINER_CURSOR)
    return FAIL(walk->error, "A value of type %s cannot be indexed.",
                type_name(context->arena, value_unwrap(context, whole).type));
  if (!type_is_integral(index.type) && index.type->kind != TYPE_UNKNOWN)
    return FAIL(walk->error, "An index must be an integer, not %s.", type_name(context->arena, index.type));
  if (container == CONTAINER_TUPLE) return index_tuple(walk, base, index, value);
  if (container == CONTAINER_VARIANT) return index_variant(walk, base, index, value);
  if (base.type->kind != TYPE_ARRAY)
    return apply_binary(context, OP_PLUS, base, index, value, walk->error) &&
           apply_unary(context, OP_TIMES, *value, value, walk->error);
  Number number;
  Availability availability = value_number(context, index, &number);
  if (availability == KNOWN && is_bounded && (Bits)number.integer >= base.type->count)
    availability = UNKNOWN_OUT_OF_BOUNDS;
  *value = availability == KNOWN ? value_element(base, (int64_t)number.integer)
                                 : value_unknown(base.type->target, availability);
  if (is_bounded) *value = value_placed(*value);
  return true;
}

static bool evaluate_at(Walk *walk, const Expression *node, Value object, Value *value) {
  const Value whole = container_behind(walk->context, object);
  Value contents = whole, index;
  const ContainerKind kind = container_open(walk->context, &contents);
  if (!same_text(node->token.name, "at") ||
      (kind != CONTAINER_SEQUENCE && kind != CONTAINER_TEXT && kind != CONTAINER_MAP))
    return FAIL(walk->error, "%s cannot be called on this; only a host container's at takes an argument.",
                node->token.name);
  return evaluate(walk, node->right, &index) && evaluate_index(walk, whole, index, value);
}

// The program's functions are never called. These are worked out from what a container holds.
static bool evaluate_method(Walk *walk, const Expression *node, Value *value) {
  const EvalContext *context = walk->context;
  Value object;
  if (!evaluate(walk, node->left, &object)) return false;
  if (node->right) return evaluate_at(walk, node, object, value);
  return container_method(context, object, node->token.name, value) ||
         FAIL(walk->error,
              "%s cannot be called on this; a host container has size, empty, data, front and back, a "
              "smart pointer has get, and an optional has value and has_value.",
              node->token.name);
}

static bool evaluate_operand(Walk *walk, const Expression *node, Value *value) {
  if (!evaluate(walk, node, value)) return false;
  *value = container_pointer(walk->context, *value);
  return true;
}

static bool evaluate_truth(Walk *walk, const Expression *node, Availability *availability, bool *truth) {
  Value value;
  Number number;
  if (!evaluate_operand(walk, node, &value) ||
      !apply_unary(walk->context, OP_NOT, value, &value, walk->error))
    return false;
  *availability = value_number(walk->context, value, &number);
  *truth = !number_is_true(number);
  return true;
}

// One known side can settle the result, whichever side it is.
static bool evaluate_logic(Walk *walk, const Expression *node, Value *value) {
  const bool settles = node->token.op == OP_OR;
  Availability left, right = KNOWN;
  bool truth;
  if (!evaluate_truth(walk, node->left, &left, &truth)) return false;
  if ((left != KNOWN || truth != settles) && !evaluate_truth(walk, node->right, &right, &truth)) return false;
  const Availability availability = right != KNOWN || truth == settles ? right : left;
  *value = availability == KNOWN ? value_of_number(walk->context, &type_bool, number_integer(truth))
                                 : value_unknown(&type_bool, availability);
  return true;
}

static bool evaluate_choice(Walk *walk, const Expression *node, Value *value) {
  Availability availability;
  bool truth;
  if (!evaluate_truth(walk, node->left, &availability, &truth)) return false;
  if (availability == KNOWN) return evaluate(walk, truth ? node->right : node->third, value);
  *value = value_unknown(&type_unknown, availability);
  return true;
}

static bool evaluate_sizeof(Walk *walk, const Expression *node, Value *value) {
  const EvalContext *context = walk->context;
  const Type *type = NULL;
  if (node->type)
    type = resolve_type(context, node->type, walk->error);
  else if (node->left->kind == NODE_NAME && !lookup_name(context, node->left->token.name, value))
    type = lookup_type(context, node->left->token.name);
  if (!type && !node->type && evaluate(walk, node->left, value))
    type = value->type->kind == TYPE_REFERENCE ? value->type->target : value->type;
  if (!type) return false;
  *value = type->kind == TYPE_UNKNOWN
               ? value_unknown(&type_unsigned_long, UNKNOWN_NO_DEBUG_INFO)
               : value_of_number(context, &type_unsigned_long, number_integer(type->size));
  return true;
}

static bool assign(Walk *walk, Operator op, Value place, Value source, Value *value) {
  const EvalContext *context = walk->context;
  place = value_unwrap(context, place);
  if (place.type->kind == TYPE_UNKNOWN)
    return FAIL(walk->error, "It cannot be changed: %s.", availability_text(UNKNOWN_NO_DEBUG_INFO));
  if (op != OP_ASSIGN && !apply_binary(context, op, place, source, &source, walk->error)) return false;
  if (!type_is_scalar(place.type) && value_unwrap(context, source).type->size != place.type->size)
    return FAIL(walk->error, "A value of type %s cannot become %s.", type_name(context->arena, source.type),
                type_name(context->arena, place.type));
  if (!apply_cast(context, place.type, source, &source, walk->error)) return false;
  if (place.type->kind == TYPE_POINTER && source.type->space != place.type->space &&
      source.type->space != SPACE_GLOBAL && source.type->space != SPACE_CONSTANT)
    return FAIL(walk->error, "That is an offset in %s memory; a pointer needs a generic address.",
                space_name(source.type->space));
  source = value_prefetch(context, source);
  if (!source.contents || source.availability != KNOWN)
    return FAIL(walk->error, "The new value is not known: %s.",
                availability_text(source.availability == KNOWN ? UNKNOWN_READ_FAILED : source.availability));
  *value = place;
  value->contents = NULL;
  return value_write(context, place, source.contents, walk->error);
}

// A convenience variable takes the type of whatever it is given.
static bool assign_user_variable(Walk *walk, const Expression *node, Value *value) {
  const EvalContext *context = walk->context;
  UserValues *values = context->stack->inspector.user_values;
  const char *name = node->left->token.name;
  Value old = {0}, source;
  if (!values) return FAIL(walk->error, "%s cannot be set here.", name);
  if (!evaluate(walk, node->right, &source)) return false;
  if (node->token.op != OP_ASSIGN &&
      !(evaluate_name(walk, name, &old) &&
        apply_binary(context, node->token.op, old, source, &source, walk->error)))
    return false;
  user_values_set(values, context, name, source);
  if (!node->gives_old_value) return evaluate_name(walk, name, value);
  *value = old;
  return true;
}

static bool evaluate_assignment(Walk *walk, const Expression *node, Value *value) {
  const char *name = expression_lone_name(node->left);
  if (name && dollar_kind(name) == DOLLAR_VARIABLE) return assign_user_variable(walk, node, value);
  Value place, source;
  if (!evaluate(walk, node->left, &place) || !evaluate(walk, node->right, &source)) return false;
  Value old = {0};
  if (node->gives_old_value &&
      !apply_cast(walk->context, value_unwrap(walk->context, place).type, place, &old, walk->error))
    return false;
  if (!assign(walk, node->token.op, place, source, value)) return false;
  if (node->gives_old_value) *value = old;
  return true;
}

static bool evaluate_type_at(Walk *walk, const Expression *node, Value *value) {
  const EvalContext *context = walk->context;
  const Type *type = resolve_type(context, node->type, walk->error);
  Value address;
  return type && evaluate(walk, node->left, &address) &&
         apply_cast(context, type_pointer(context->arena, type, SPACE_GENERIC), address, &address,
                    walk->error) &&
         apply_unary(context, OP_TIMES, address, value, walk->error);
}

// A register of two halves is a NaN or infinite if either is, and finite if both are.
static bool classify_register(Walk *walk, Callee callee, Value real, Value *value) {
  const EvalContext *context = walk->context;
  if (real.type->kind != TYPE_ARRAY) return apply_call(context, callee, real, value, walk->error);
  Value lower, upper;
  return apply_call(context, callee, value_element(real, 0), &lower, walk->error) &&
         apply_call(context, callee, value_element(real, 1), &upper, walk->error) &&
         apply_binary(context, callee == CALL_ISFINITE ? OP_BIT_AND : OP_BIT_OR, lower, upper, value,
                      walk->error) &&
         apply_cast(context, &type_bool, *value, value, walk->error);
}

// Beside a float, a register that holds one is that, and not its bits.
static void take_as_real(const Walk *walk, const Expression *node, Value other, Value *value) {
  Value typed;
  if (other.type->kind == TYPE_FLOAT && typed_register(walk->context, expression_lone_name(node), &typed) &&
      typed.type->kind == TYPE_FLOAT)
    *value = typed;
}

static bool evaluate_arguments(Walk *walk, const Expression *call, Value *arguments) {
  return evaluate(walk, call->left, &arguments[0]) &&
         (!call->right || evaluate(walk, call->right, &arguments[1]));
}

static bool evaluate_call(Walk *walk, const Expression *node, Value *value) {
  const EvalContext *context = walk->context;
  Value argument, both[2];
  if (node->callee == CALL_MATHS)
    return evaluate_arguments(walk, node, both) &&
           maths_apply(context, node->token.name, both, value, walk->error);
  if (callee_reads_strings(node->callee))
    return evaluate_arguments(walk, node, both) &&
           string_apply(context, node->callee, both, value, walk->error);
  const bool classifies = node->callee != CALL_ISVOID && node->callee != CALL_ABS;
  if (classifies && register_as_real(context, expression_lone_name(node->left), &argument))
    return classify_register(walk, node->callee, argument, value);
  if (node->callee != CALL_ISVOID)
    return evaluate(walk, node->left, &argument) &&
           apply_call(context, node->callee, argument, value, walk->error);
  const char *name = expression_lone_name(node->left);
  *value = value_of_number(context, &type_int, number_integer(name && user_value_is_void(context, name)));
  return true;
}

static bool evaluate_unary(Walk *walk, const Expression *node, Value *value) {
  const Operator op = node->token.op;
  if (!(op == OP_BIT_AND ? evaluate : evaluate_operand)(walk, node->left, value)) return false;
  // As in C, a function and its address stand for each other.
  if (value_is_function(*value) && (op == OP_BIT_AND || op == OP_TIMES)) return true;
  return apply_unary(walk->context, op, *value, value, walk->error);
}

static bool evaluate_array(Walk *walk, const Expression *node, Value *value) {
  enum { LARGEST_ELEMENT = 1 << 16 };
  const EvalContext *context = walk->context;
  size_t count = 0;
  for (const Expression *rest = node; rest; rest = rest->right) count++;

  const Type *type = NULL;
  uint8_t *bytes = NULL;
  Availability availability = KNOWN;
  for (size_t at = 0; node; node = node->right, at++) {
    Value element;
    if (!evaluate(walk, node->left, &element)) return false;
    element = value_unwrap(context, element);
    if (element.bit_count && !apply_cast(context, element.type, element, &element, walk->error)) return false;
    if (!type) {
      type = element.type;
      if (!type->size || type->size > LARGEST_ELEMENT)
        return FAIL(walk->error, "%s cannot be an element of an array.", type_name(context->arena, type));
      bytes = arena_alloc(context->arena, count * type->size, 1);
    }
    if (element.type->kind != type->kind || element.type->size != type->size ||
        element.type->format != type->format)
      return FAIL(walk->error, "The elements of an array must have one type; cast them.");
    if (availability == KNOWN)
      availability = value_read(context, element, bytes + at * type->size, type->size);
  }
  const Type *array = type_array(context->arena, type, count);
  *value = availability == KNOWN ? value_of_bytes(context, array, bytes) : value_unknown(array, availability);
  return true;
}

static bool evaluate_binary(Walk *walk, const Expression *node, Value *value) {
  const EvalContext *context = walk->context;
  const Operator op = node->token.op;
  Value left, right;
  if (op == OP_AND || op == OP_OR) return evaluate_logic(walk, node, value);
  if (!evaluate(walk, node->left, &left) || !evaluate(walk, node->right, &right)) return false;
  take_as_real(walk, node->left, right, &left);
  take_as_real(walk, node->right, left, &right);
  if ((op == OP_EQUAL || op == OP_NOT_EQUAL) && container_compare_texts(context, left, right, value))
    return op == OP_EQUAL || apply_unary(context, OP_NOT, *value, value, walk->error);
  if (op != OP_REPEAT) {
    left = container_smart_pointer(context, left);
    right = container_smart_pointer(context, right);
  }
  return apply_binary(context, op, left, right, value, walk->error);
}

static Value string_value(const EvalContext *context, const Token *string) {
  return value_of_bytes(context, type_array(context->arena, &type_char, (uint64_t)string->number.integer),
                        string->name);
}

static bool evaluate(Walk *walk, const Expression *node, Value *value) {
  const EvalContext *context = walk->context;
  const Type *type;
  Value left, right;
  switch (node->kind) {
    case NODE_NUMBER: *value = value_of_number(context, node->token.type, node->token.number); return true;
    case NODE_NAME: return evaluate_name(walk, node->token.name, value);
    case NODE_MEMBER: return evaluate_member(walk, node, value);
    case NODE_CHOICE: return evaluate_choice(walk, node, value);
    case NODE_SIZEOF: return evaluate_sizeof(walk, node, value);
    case NODE_UNARY: return evaluate_unary(walk, node, value);
    case NODE_BINARY: return evaluate_binary(walk, node, value);
    case NODE_METHOD: return evaluate_method(walk, node, value);
    case NODE_ARRAY: return evaluate_array(walk, node, value);
    case NODE_CALL: return evaluate_call(walk, node, value);
    case NODE_ASSIGN: return evaluate_assignment(walk, node, value);
    case NODE_TYPE_AT: return evaluate_type_at(walk, node, value);
    case NODE_STRING: *value = string_value(context, &node->token); return true;
    case NODE_SEQUENCE: return evaluate(walk, node->left, &left) && evaluate(walk, node->right, value);
    case NODE_CAST:
      return (type = resolve_type(context, node->type, walk->error)) && evaluate(walk, node->left, &left) &&
             apply_cast(context, type, left, value, walk->error);
    case NODE_INDEX: break;
  }
  return evaluate(walk, node->left, &left) && evaluate(walk, node->right, &right) &&
         evaluate_index(walk, left, right, value);
}

static Evaluation walk_tree(Walk walk, const Expression *expression, Value *value) {
  if (evaluate(&walk, expression, value)) return EVALUATED;
  return walk.name_is_missing ? NO_SUCH_NAME : NOT_VALID;
}

Evaluation expression_evaluate(const EvalContext *context, const Expression *expression, Value *value,
                               Error *error) {
  return walk_tree((Walk){.context = context, .error = error}, expression, value);
}

Evaluation expression_evaluate_with_functions(const EvalContext *context, const Expression *expression,
                                              Value *value, Error *error) {
  return walk_tree((Walk){.context = context, .names_functions = true, .error = error}, expression, value);
}
