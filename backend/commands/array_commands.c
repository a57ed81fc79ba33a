// The commands that take an array as a whole.
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "backend/analysis/arrays/npy.h"
#include "backend/analysis/arrays/summary.h"
#include "backend/analysis/arrays/tensor_array.h"
#include "backend/analysis/records/owners.h"
#include "backend/base/disk_space.h"
#include "backend/commands/evaluation.h"
#include "backend/commands/output.h"
#include "backend/control/recording.h"

// The kernel's own names come first. A parameter that is only a pointer often has the name of its tensor.
static bool evaluate_array(const Call *call, Focused *focused, const char *text, NumberArray *array) {
  Inferior *inferior = call->debugger->inferior;
  Value value;
  if (evaluate_span(call, focused, span_of(text), &value) &&
      number_array_from(&focused->context, value, array, call->error))
    return true;
  const bool can_read = focused->context.stack && context_has_thread(&focused->context);
  const Records *records = can_read ? recording_read_with_tensors(inferior) : NULL;
  const Tensor *tensor = records ? records_tensor_named(records, text) : NULL;
  if (tensor) return number_array_from_tensor(&focused->context, tensor, array, call->error);
  if (records && records->tensors.count)
    error_set(call->error, "%s Nor has a tensor that name; \"info cuda allocations\" lists them.",
              call->error->message);
  return false;
}

static void put_shape(const Call *call, const NumberArray *array) {
  json_t *shape = json_put_list(call->fields, "shape");
  if (!array->axes) text_add(call->text, "1");
  for (size_t axis = 0; axis < array->axes; axis++) {
    json_array_append_new(shape, json_of_count(array->shape[axis]));
    text_printf(call->text, "%s%s", axis ? " x " : "", with_commas(array->shape[axis]).text);
  }
}

static Label number_label(const Type *type, Number number) {
  return number.is_real ? real_label(number.real, type->size == sizeof(double))
                        : integer_label(number.integer, type->is_signed);
}

static json_t *json_of_number(Number number) {
  if (number.is_real || number.integer > INT64_MAX) return json_real(number_as_real(number));
  return json_integer((json_int_t)number.integer);
}

static void describe_summary(const Call *call, Arena *arena, const NumberArray *array,
                             const ArraySummary *summary) {
  json_put(call->fields, "count", json_of_count(array->count));
  json_put(call->fields, "nans", json_of_count(summary->nans));
  json_put(call->fields, "infinities", json_of_count(summary->infinities));
  json_put(call->fields, "first_nan", summary->nans ? json_of_count(summary->first_nan) : json_null());
  json_put(call->fields, "min", summary->finite ? json_of_number(summary->least) : json_null());
  json_put(call->fields, "max", summary->finite ? json_of_number(summary->greatest) : json_null());
  json_put(call->fields, "mean", summary->finite ? json_real(summary->mean) : json_null());

  put_shape(call, array);
  text_printf(call->text, " of %s: ", type_name(arena, array->element));
  if (summary->nans)
    text_printf(call->text, "%s NaN%s, the first at %s; ", with_commas(summary->nans).text,
                plural(summary->nans), number_array_index(array, summary->first_nan, arena));
  if (summary->infinities) text_printf(call->text, "%s infinite; ", with_commas(summary->infinities).text);
  if (!summary->finite) {
    text_add(call->text, "none is finite.\n");
    return;
  }
  if (array->element->kind == TYPE_FLOAT)
    text_add(call->text, summary->finite < array->count ? "the rest " : "all finite, ");
  text_printf(call->text, "from %s to %s, with a mean of %.7g.\n",
              number_label(array->element, summary->least).text,
              number_label(array->element, summary->greatest).text, summary->mean);
}

bool handle_stats(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  NumberArray array;
  ArraySummary summary;
  if (!evaluate_array(call, &focused, call->arguments, &array) ||
      !array_summarise(&focused.context, &array, call->debugger->inferior->progress, &summary, call->error))
    return false;
  describe_summary(call, focused.context.arena, &array, &summary);
  return true;
}

static bool save_array(const Call *call, const EvalContext *context, const NumberArray *array, int descriptor,
                       const char *path) {
  enum { ROOM_FOR_HEADER = 1024 };
  const uint64_t room = MIN(disk_space_left(descriptor), disk_space_largest_file());
  if (npy_size(array) + ROOM_FOR_HEADER > room)
    return FAIL(call->error, "%s would take %s, and there is room for %s.", path,
                size_label(npy_size(array)).text, size_label(room).text);
  return npy_write(context, array, call->debugger->inferior->progress, descriptor, path, call->error);
}

bool handle_dump_npy(const Call *call) {
  AUTO_FOCUSED Focused focused = {0};
  AUTO_FREE char *words = xstrdup(call->arguments);
  char *cursor = words;
  const char *path = next_path(&cursor), *rest = skip_spaces(call->arguments + (cursor - words));
  if (!path || !*rest)
    return FAIL(call->error, "Give the file and the array, as in \"dump npy out.npy *out@1024\".");
  NumberArray array;
  if (!evaluate_array(call, &focused, rest, &array)) return false;

  AUTO_CLOSE const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0 && errno == EEXIST)
    return FAIL(call->error, "%s is there already; name another file.", path);
  if (descriptor < 0) return FAIL(call->error, "Cannot write %s: %s.", path, strerror(errno));
  if (!save_array(call, &focused.context, &array, descriptor, path)) {
    unlink(path);
    return false;
  }

  const Label dtype = npy_dtype(array.element);
  json_put(call->fields, "file", json_of_text(path));
  json_put(call->fields, "dtype", json_of_text(dtype.text));
  text_add(call->text, "Saved ");
  put_shape(call, &array);
  text_printf(call->text, " of %s in %s.", dtype.text, path);
  if (npy_widens(array.element))
    text_printf(call->text, " NumPy has no %s; the values are the same.",
                type_name(focused.context.arena, array.element));
  text_add(call->text, "\n");
  return true;
}
