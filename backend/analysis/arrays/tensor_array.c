#include "backend/analysis/arrays/tensor_array.h"

#include "backend/analysis/records/owners.h"

static const Type *element_of(const Tensor *tensor) {
  static const struct {
    const char *dtype, *type;
  } types[] = {{"float32", "float"},
               {"float64", "double"},
               {"float16", "half"},
               {"bfloat16", "bfloat16"},
               {"float8_e4m3fn", "__nv_fp8_e4m3"},
               {"float8_e5m2", "__nv_fp8_e5m2"},
               {"int8", "int8_t"},
               {"int16", "int16_t"},
               {"int32", "int32_t"},
               {"int64", "int64_t"},
               {"uint8", "uint8_t"},
               {"uint16", "uint16_t"},
               {"uint32", "uint32_t"},
               {"uint64", "uint64_t"},
               {"bool", "bool"}};
  for (size_t at = 0; at < COUNT_OF(types); at++)
    if (same_text(types[at].dtype, tensor->dtype)) return type_builtin(types[at].type);
  return NULL;
}

bool number_array_from_tensor(const EvalContext *context, const Tensor *tensor, NumberArray *array,
                              Error *error) {
  const Type *element = element_of(tensor);
  if (!element || element->size != tensor->element_size)
    return FAIL(error, "gputui does not read tensors of type %s.", tensor->dtype);
  const uint64_t extent = tensor_extent(tensor);
  if (!extent) return FAIL(error, "That tensor is empty.");
  const Type *storage = type_array(context->arena, element, extent / element->size);
  *array = (NumberArray){.value = value_at(storage, (Address){SPACE_GLOBAL, tensor->address}),
                         .element = element,
                         .axes = tensor->rank,
                         .count = 1};
  for (size_t axis = tensor->rank; axis--;) {
    array->shape[axis] = tensor->shape[axis];
    array->strides[axis] = tensor->strides[axis];
    array->is_strided |= tensor->shape[axis] > 1 && tensor->strides[axis] != array->count;
    if (__builtin_mul_overflow(array->count, tensor->shape[axis], &array->count))
      return FAIL(error, "That tensor's shape makes no sense.");
  }
  return true;
}
