#include "backend/values/operators.h"

#include <math.h>

#include "backend/values/inheritance.h"

enum { MOST_REPEATS = 1 << 30 };

static Value computed(const EvalContext *context, const Type *type, Availability availability,
                      Number number) {
  return availability == KNOWN ? value_of_number(context, type, number) : value_unknown(type, availability);
}

static bool is_untyped(Value value) { return value.type->kind == TYPE_UNKNOWN; }

// What comes of using a name that has no debug information.
static bool pass_unknown(Value operand, Value *result) {
  *result = value_unknown(&type_unknown,
                          operand.availability == KNOWN ? UNKNOWN_NO_DEBUG_INFO : operand.availability);
  return true;
}

static bool misfit(const EvalContext *context, const char *what, Value operand, Error *error) {
  return FAIL(error, "%s cannot be used on a value of type %s.", what,
              type_name(context->arena, operand.type));
}

static Value pointer_to(const EvalContext *context, const Type *target, Value place) {
  return computed(context, type_pointer(context->arena, target, place.address.space), place.availability,
                  number_integer(place.address.offset));
}

Value value_decay(const EvalContext *context, Value value) {
  value = value_unwrap(context, value);
  const bool decays = value.type->kind == TYPE_ARRAY && !value.type->is_packed &&
                      (value.storage == STORED_IN_MEMORY || value.availability != KNOWN);
  return decays ? pointer_to(context, value.type->target, value) : value;
}

static const Type *promoted(const Type *type) {
  if (type->kind == TYPE_FLOAT) return type->format == FLOAT_64 ? &type_double : &type_float;
  if (type->size < 4 || (type->kind == TYPE_ENUM && type->size == 4)) return &type_int;
  if (type->size == 4) return type->is_signed ? &type_int : &type_unsigned;
  return type->size > 8 ? type : type->is_signed ? &type_long : &type_unsigned_long;
}

static const Type *common_type(const Type *left, const Type *right) {
  left = promoted(left);
  right = promoted(right);
  if ((left->kind == TYPE_FLOAT) != (right->kind == TYPE_FLOAT))
    return left->kind == TYPE_FLOAT ? left : right;
  if (left->size != right->size) return left->size > right->size ? left : right;
  return left->is_signed ? right : left;
}

static Number converted(const Type *type, Number number) {
  return number_from_bits(type, number_to_bits(type, number));
}

bool apply_unary(const EvalContext *context, Operator op, Value operand, Value *result, Error *error) {
  if (op == OP_BIT_AND) {
    operand = value_unwrap(context, operand);
    if (operand.availability == KNOWN && (operand.storage != STORED_IN_MEMORY || operand.bit_count))
      return FAIL(error, "That has no address: it is %s.",
                  operand.bit_count ? "a bit-field"
                  : operand.storage ? "in a register"
                                    : "not in memory");
    *result = pointer_to(context, operand.type, operand);
    return true;
  }
  operand = value_decay(context, operand);
  if (is_untyped(operand)) return pass_unknown(operand, result);
  if (op == OP_TIMES) {
    if (operand.type->kind != TYPE_POINTER) return misfit(context, "'*'", operand, error);
    if (operand.type->target->kind == TYPE_VOID)
      return FAIL(error, "A void pointer has no value; cast it first, as in *(float *)p.");
    *result = value_pointee(context, operand);
    return true;
  }
  const bool fits = op == OP_NOT ? type_is_scalar(operand.type)
                                 : type_is_integral(operand.type) ||
                                       (op != OP_COMPLEMENT && operand.type->kind == TYPE_FLOAT);
  if (!fits) return misfit(context, label_format("'%s'", operator_text(op)).text, operand, error);
  Number number;
  const Availability availability = value_number(context, operand, &number);
  if (op == OP_NOT) number = number_integer(!number_is_true(number));
  if (op == OP_COMPLEMENT) number.integer = ~number.integer;
  if (op == OP_MINUS)
    number = number.is_real ? number_real(-number.real) : number_integer((Integer)(-(Bits)number.integer));
  *result = computed(context, op == OP_NOT ? &type_bool : promoted(operand.type), availability, number);
  return true;
}

static bool is_comparison(Operator op) { return op >= OP_EQUAL && op <= OP_AT_LEAST; }

static bool compare(Operator op, const Type *type, Number a, Number b) {
  if (a.is_real && (isnan(a.real) || isnan(b.real))) return op == OP_NOT_EQUAL;
  const int order = a.is_real         ? COMPARE(a.real, b.real)
                    : type->is_signed ? COMPARE(a.integer, b.integer)
                                      : COMPARE((Bits)a.integer, (Bits)b.integer);
  switch (op) {
    case OP_EQUAL: return order == 0;
    case OP_NOT_EQUAL: return order != 0;
    case OP_LESS: return order < 0;
    case OP_GREATER: return order > 0;
    case OP_AT_MOST: return order <= 0;
    default: return order >= 0;
  }
}

static Integer divide(Operator op, const Type *type, Integer a, Integer b) {
  if (!type->is_signed) return (Integer)(op == OP_DIVIDE ? (Bits)a / (Bits)b : (Bits)a % (Bits)b);
  if (b == -1) return op == OP_DIVIDE ? (Integer)(-(Bits)a) : 0;
  return op == OP_DIVIDE ? a / b : a % b;
}

// Overflow wraps, and a shift by the width or more shifts everything out, as on the GPU.
static Integer integer_result(Operator op, const Type *type, Integer a, Integer b) {
  const unsigned shift = (unsigned)MIN((Bits)b, 127);
  switch (op) {
    case OP_BIT_OR: return a | b;
    case OP_BIT_XOR: return a ^ b;
    case OP_BIT_AND: return a & b;
    case OP_SHIFT_LEFT: return (Integer)((Bits)a << shift);
    case OP_SHIFT_RIGHT: return type->is_signed ? a >> shift : (Integer)((Bits)a >> shift);
    case OP_PLUS: return (Integer)((Bits)a + (Bits)b);
    case OP_MINUS: return (Integer)((Bits)a - (Bits)b);
    case OP_TIMES: return (Integer)((Bits)a * (Bits)b);
    default: return divide(op, type, a, b);
  }
}

static double real_result(Operator op, double a, double b) {
  return op == OP_PLUS ? a + b : op == OP_MINUS ? a - b : op == OP_TIMES ? a * b : a / b;
}

// Two operands, read.
typedef struct {
  const Type *left_type, *right_type;
  Number left, right;
  Availability availability;
} Operands;

static Value arithmetic(const EvalContext *context, Operator op, Operands in) {
  const bool is_shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
  const Type *type = is_shift ? promoted(in.left_type) : common_type(in.left_type, in.right_type);
  const Number a = converted(type, in.left), b = is_shift ? in.right : converted(type, in.right);
  if (is_comparison(op))
    return computed(context, &type_bool, in.availability, number_integer(compare(op, type, a, b)));
  if (a.is_real)
    return computed(context, type, in.availability,
                    number_result(real_result(op, a.real, b.real), a.real, b.real));
  if (in.availability == KNOWN && (op == OP_DIVIDE || op == OP_REMAINDER) && !b.integer)
    in.availability = UNKNOWN_UNDEFINED;
  return in.availability == KNOWN
             ? value_of_number(context, type, number_integer(integer_result(op, type, a.integer, b.integer)))
             : value_unknown(type, in.availability);
}

// To the part of the same object that `to` points to. A null pointer stays one.
static void move_to_kin(const Type *from, const Type *to, Number *address, Availability *availability) {
  if (*availability != KNOWN || !address->integer) return;
  const Kinship kinship = kinship_of(from->target, to->target);
  address->integer = (uint64_t)(address->integer + kinship.shift);
  if (kinship.kind == KINSHIP_UNKNOWN) *availability = UNKNOWN_UNSUPPORTED;
}

static bool pointer_arithmetic(const EvalContext *context, Operator op, Operands in, Value *result) {
  const bool both = in.left_type->kind == in.right_type->kind,
             pointer_first = in.left_type->kind == TYPE_POINTER;
  const Type *pointer = pointer_first ? in.left_type : in.right_type;
  const Integer stride = MAX(pointer->target->size, 1);
  if (in.left.is_real || in.right.is_real) return false;
  // A generic pointer and the address of a shared or local variable meet in that space.
  if (both && in.left_type->space != in.right_type->space && in.availability == KNOWN) {
    in.left.integer = value_resolve_pointer(context, in.left_type, (uint64_t)in.left.integer).offset;
    in.right.integer = value_resolve_pointer(context, in.right_type, (uint64_t)in.right.integer).offset;
  }
  if (both && is_comparison(op)) move_to_kin(in.left_type, in.right_type, &in.left, &in.availability);
  if (is_comparison(op))
    *result = computed(context, &type_bool, in.availability,
                       number_integer(compare(op, &type_unsigned_long, in.left, in.right)));
  else if (both && op == OP_MINUS)
    *result = computed(context, &type_long, in.availability,
                       number_integer((in.left.integer - in.right.integer) / stride));
  else if (both || !(op == OP_PLUS || (op == OP_MINUS && pointer_first)))
    return false;
  else {
    const Integer base = pointer_first ? in.left.integer : in.right.integer,
                  steps = pointer_first ? in.right.integer : in.left.integer;
    *result =
        computed(context, pointer, in.availability,
                 number_integer(integer_result(op, pointer, base, (Integer)((Bits)steps * (Bits)stride))));
  }
  return true;
}

static bool repeat(const EvalContext *context, Value first, Value count, Value *result, Error *error) {
  Number number;
  if (!type_is_integral(count.type) || value_number(context, count, &number) != KNOWN || number.integer < 1 ||
      number.integer > MOST_REPEATS)
    return FAIL(error, "The count after '@' must be a known number from 1 to %d.", MOST_REPEATS);
  if (first.availability == KNOWN && (first.storage != STORED_IN_MEMORY || first.bit_count))
    return FAIL(error, "'@' repeats something in memory, as in *pointer@4 or array[2]@4.");
  if ((Bits)first.type->size * (Bits)number.integer > UINT64_MAX)
    return FAIL(error, "That array is larger than any GPU's memory.");
  *result = first;
  result->type = type_array(context->arena, first.type, (uint64_t)number.integer);
  result->contents = NULL;
  return true;
}

bool apply_binary(const EvalContext *context, Operator op, Value left, Value right, Value *result,
                  Error *error) {
  right = value_decay(context, right);
  left = op == OP_REPEAT ? value_unwrap(context, left) : value_decay(context, left);
  if (is_untyped(left) || is_untyped(right)) return pass_unknown(is_untyped(left) ? left : right, result);
  if (op == OP_REPEAT) return repeat(context, left, right, result, error);
  const bool takes_reals = is_comparison(op) || (op >= OP_PLUS && op <= OP_DIVIDE);
  Operands in = {.left_type = left.type, .right_type = right.type};
  if (type_is_scalar(left.type) && type_is_scalar(right.type)) {
    const Availability right_availability = value_number(context, right, &in.right);
    in.availability = value_number(context, left, &in.left);
    if (in.availability == KNOWN) in.availability = right_availability;
    if (left.type->kind == TYPE_POINTER || right.type->kind == TYPE_POINTER) {
      if (pointer_arithmetic(context, op, in, result)) return true;
    } else if (takes_reals || (!in.left.is_real && !in.right.is_real)) {
      *result = arithmetic(context, op, in);
      return true;
    }
  }
  return FAIL(error, "'%s' cannot be used on %s and %s.", operator_text(op),
              type_name(context->arena, left.type), type_name(context->arena, right.type));
}

static Value cast_to_pointer(const EvalContext *context, const Type *type, const Type *from,
                             Availability availability, Number number) {
  if (from->kind == TYPE_POINTER) move_to_kin(from, type, &number, &availability);
  // An offset in shared or local memory means nothing without its space, so a plain cast keeps that.
  if (from->kind == TYPE_POINTER && type->space == SPACE_GENERIC)
    type = type_pointer(context->arena, type->target, from->space);
  if (availability == KNOWN && type->space != SPACE_GENERIC && from->space == SPACE_GENERIC) {
    const Address resolved = value_resolve_pointer(context, from, (uint64_t)number.integer);
    if (resolved.space == type->space) number.integer = resolved.offset;
  }
  return computed(context, type, availability, number);
}

static Value cast_to_kin(const Type *type, Value object, Kinship kinship) {
  if (kinship.kind == KINSHIP_BASE)
    return value_member(object, &(Member){.type = type, .offset = (uint64_t)kinship.shift});
  if (object.availability != KNOWN) return value_unknown(type, object.availability);
  if (kinship.kind == KINSHIP_UNKNOWN || object.storage != STORED_IN_MEMORY || object.is_copy)
    return value_unknown(type, UNKNOWN_UNSUPPORTED);
  object.address.offset += (uint64_t)kinship.shift;
  return value_at(type, object.address);
}

bool apply_cast(const EvalContext *context, const Type *type, Value operand, Value *result, Error *error) {
  operand = value_unwrap(context, operand);
  const Kinship kinship = kinship_of(operand.type, type);
  if (kinship.kind != KINSHIP_NONE) {
    *result = cast_to_kin(type, operand, kinship);
    return true;
  }
  // A variable with no debug information takes the type that it is given, as does any aggregate in memory.
  const bool reinterprets =
      is_untyped(operand) || (!type_is_scalar(type) && type->kind != TYPE_VOID &&
                              (operand.storage == STORED_IN_MEMORY || operand.type->size == type->size));
  if (reinterprets && !operand.bit_count) {
    if (operand.type->size != type->size) operand.contents = NULL;
    *result = operand;
    result->type = type;
    return true;
  }
  operand = value_decay(context, operand);
  const bool mixes_real_and_pointer = (type->kind == TYPE_POINTER && operand.type->kind == TYPE_FLOAT) ||
                                      (type->kind == TYPE_FLOAT && operand.type->kind == TYPE_POINTER);
  if (!type_is_scalar(type) || !type_is_scalar(operand.type) || mixes_real_and_pointer)
    return FAIL(error, "A value of type %s cannot become %s.", type_name(context->arena, operand.type),
                type_name(context->arena, type));
  Number number;
  const Availability availability = value_number(context, operand, &number);
  *result = type->kind == TYPE_POINTER ? cast_to_pointer(context, type, operand.type, availability, number)
                                       : computed(context, type, availability, number);
  return true;
}

bool apply_call(const EvalContext *context, Callee callee, Value argument, Value *result, Error *error) {
  argument = value_unwrap(context, argument);
  if (is_untyped(argument)) return pass_unknown(argument, result);
  if (!type_is_integral(argument.type) && argument.type->kind != TYPE_FLOAT)
    return misfit(context, "That function", argument, error);
  Number number;
  const Availability availability = value_number(context, argument, &number);
  const double real = number_as_real(number);
  if (callee == CALL_ABS)
    return apply_unary(context, signbit(real) ? OP_MINUS : OP_PLUS, argument, result, error);
  const bool answer = callee == CALL_ISNAN   ? isnan(real)
                      : callee == CALL_ISINF ? isinf(real) != 0
                                             : isfinite(real);
  *result = computed(context, &type_bool, availability, number_integer(answer));
  return true;
}
