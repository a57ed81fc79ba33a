#include "backend/values/maths.h"

#include <math.h>

#include "backend/values/operators.h"

struct MathsFunction {
  const char *name;
  double (*of_one)(double);
  double (*of_two)(double, double);
  bool keeps_integers;
};

static double reciprocal_root(double x) { return 1 / sqrt(x); }
static double normal_distribution(double x) { return erfc(-x * M_SQRT1_2) / 2; }

// C lets fmin and fmax give either of two zeros, and processors differ. To a GPU, -0 is the lesser.
static double lesser(double a, double b) { return a == b ? (signbit(a) ? a : b) : fmin(a, b); }
static double greater(double a, double b) { return a == b ? (signbit(a) ? b : a) : fmax(a, b); }

// clang-format off
static const MathsFunction functions[] = {
    {"sqrt", .of_one = sqrt},   {"rsqrt", .of_one = reciprocal_root}, {"cbrt", .of_one = cbrt},
    {"exp", .of_one = exp},     {"exp2", .of_one = exp2},     {"expm1", .of_one = expm1},
    {"log", .of_one = log},     {"log2", .of_one = log2},     {"log10", .of_one = log10}, {"log1p", .of_one = log1p},
    {"sin", .of_one = sin},     {"cos", .of_one = cos},       {"tan", .of_one = tan},     {"tanh", .of_one = tanh},
    {"asin", .of_one = asin},   {"acos", .of_one = acos},     {"atan", .of_one = atan},
    {"erf", .of_one = erf},     {"erfc", .of_one = erfc},     {"normcdf", .of_one = normal_distribution},
    {"floor", .of_one = floor}, {"ceil", .of_one = ceil},     {"round", .of_one = round},
    {"trunc", .of_one = trunc}, {"rint", .of_one = rint},
    {"pow", .of_two = pow},     {"fmin", .of_two = lesser},   {"fmax", .of_two = greater}, {"fmod", .of_two = fmod},
    {"atan2", .of_two = atan2}, {"hypot", .of_two = hypot},   {"copysign", .of_two = copysign},
    {"min", .of_two = lesser, .keeps_integers = true},        {"max", .of_two = greater, .keeps_integers = true},
};
// clang-format on

const MathsFunction *maths_function(const char *name) {
  if (starts_with(name, "__")) name += strlen("__");
  for (const MathsFunction *function = functions; function < functions + COUNT_OF(functions); function++) {
    const char *rest = starts_with(name, function->name) ? name + strlen(function->name) : NULL;
    if (same_text(rest, "") || same_text(rest, "f")) return function;
  }
  return NULL;
}

size_t maths_argument_count(const MathsFunction *function) { return function->of_one ? 1 : 2; }

// The result has the type that their sum would have.
static bool pick_integer(const EvalContext *context, bool wants_least, const Value *arguments, Value *result,
                         Error *error) {
  Value sum, is_less;
  Number truth;
  if (!apply_binary(context, OP_PLUS, arguments[0], arguments[1], &sum, error) ||
      !apply_binary(context, OP_LESS, arguments[0], arguments[1], &is_less, error))
    return false;
  *result = sum;
  if (value_number(context, is_less, &truth) != KNOWN) return true;
  const bool is_first = (number_as_integer(truth) != 0) == wants_least;
  return apply_cast(context, sum.type, arguments[!is_first], result, error);
}

// As in C++, the plain name keeps floats as floats.
bool maths_apply(const EvalContext *context, const char *name, const Value *arguments, Value *result,
                 Error *error) {
  const MathsFunction *function = maths_function(name);
  const bool is_named_for_floats = !same_text(name, function->name);
  bool are_floats = true, are_integers = true;
  double reals[2] = {0};
  for (size_t at = 0; at < maths_argument_count(function); at++) {
    const Value argument = value_unwrap(context, arguments[at]);
    const bool is_untyped = argument.type->kind == TYPE_UNKNOWN;
    if (!is_untyped && !type_is_integral(argument.type) && argument.type->kind != TYPE_FLOAT)
      return FAIL(error, "%s takes numbers, not %s.", name, type_name(context->arena, argument.type));
    Number number;
    const Availability availability =
        is_untyped ? argument.availability : value_number(context, argument, &number);
    if (is_untyped || availability != KNOWN) {
      *result = value_unknown(&type_unknown, availability);
      return true;
    }
    are_floats &= argument.type->kind == TYPE_FLOAT && argument.type->size < sizeof(double);
    are_integers &= type_is_integral(argument.type);
    reals[at] = is_named_for_floats ? (float)number_as_real(number) : number_as_real(number);
  }
  if (are_integers && function->keeps_integers)
    return pick_integer(context, function->of_two == lesser, arguments, result, error);
  const double real = function->of_one ? function->of_one(reals[0]) : function->of_two(reals[0], reals[1]);
  *result = value_of_number(context, is_named_for_floats || are_floats ? &type_float : &type_double,
                            number_result(real, reals[0], reals[1]));
  return true;
}
