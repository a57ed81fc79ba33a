#include "backend/analysis/records/records.h"

#include "backend/base/file.h"

Records *records_create(void) {
  Records *records = xcalloc(1, sizeof *records);
  records->arena = arena_create();
  return records;
}

void records_destroy(Records *records) {
  if (!records) return;
  VEC_FREE(records->stacks);
  VEC_FREE(records->launches);
  VEC_FREE(records->buffers);
  VEC_FREE(records->tensors);
  arena_release(records->arena);
  free(records);
}

const RecordedStack *records_add_stack(Records *records, const HostFrames *frames) {
  RecordedStack *stack = ARENA_NEW(records->arena, RecordedStack, 1);
  *stack = (RecordedStack){.number = records->stacks.count,
                           .frames = ARENA_COPY_VEC(records->arena, *frames),
                           .count = frames->count};
  VEC_PUSH(records->stacks, stack);
  return stack;
}

static int compare_launches(const void *a, const void *b) {
  const RecordedLaunch *first = a, *second = b;
  return COMPARE(first->event.serial, second->event.serial);
}

static int compare_buffers(const void *a, const void *b) {
  const RecordedBuffer *first = a, *second = b;
  return COMPARE(first->made.serial, second->made.serial);
}

void records_sort(Records *records) {
  VEC_SORT(records->launches, compare_launches);
  VEC_SORT(records->buffers, compare_buffers);
}

// Returns whether they are all numbers, and few enough.
static bool parse_sizes(char *list, uint64_t *sizes, size_t *count) {
  *count = 0;
  for (const char *word; list && *list && (word = strsep(&list, ","));)
    if (*count == LARGEST_TENSOR_RANK || !parse_number(word, &sizes[(*count)++])) return false;
  return true;
}

static bool parse_tensor(char *line, Tensor *tensor) {
  enum { STORAGE, STORAGE_SIZE, ADDRESS, ELEMENT_SIZE, DTYPE, SHAPE, STRIDES, NAME, FIELD_COUNT };
  enum { LARGEST_ELEMENT = 16 };
  char *fields[FIELD_COUNT];
  for (size_t at = 0; at < FIELD_COUNT; at++)
    if (!(fields[at] = strsep(&line, "\t"))) return false;
  *tensor = (Tensor){.dtype = fields[DTYPE], .name = *fields[NAME] ? fields[NAME] : NULL};
  size_t stride_count;
  return parse_number(fields[STORAGE], &tensor->storage) &&
         parse_number(fields[STORAGE_SIZE], &tensor->storage_size) &&
         parse_number(fields[ADDRESS], &tensor->address) &&
         parse_number(fields[ELEMENT_SIZE], &tensor->element_size) && tensor->element_size &&
         tensor->element_size <= LARGEST_ELEMENT &&
         parse_sizes(fields[SHAPE], tensor->shape, &tensor->rank) &&
         parse_sizes(fields[STRIDES], tensor->strides, &stride_count) && stride_count == tensor->rank;
}

void records_set_tensors(Records *records, const char *list) {
  AUTO_FREE Text printable = {0};
  text_add_printable(&printable, list);
  records->tensor_list = arena_strdup(records->arena, text_string(&printable));
  char *cursor = arena_strdup(records->arena, records->tensor_list);
  // A list that has been cut short ends in a part of a line.
  char *last_end = strrchr(cursor, '\n');
  *(last_end ? last_end : cursor) = '\0';
  Tensor tensor;
  for (char *line; (line = next_line(&cursor));)
    if (parse_tensor(line, &tensor) && tensor.storage) VEC_PUSH(records->tensors, tensor);
}

const Tensor *records_keep_tensor(Records *records, uint64_t address, const LoggedTensor *logged) {
  const TorchType type = torch_type(logged->type);
  if (!type.size || logged->rank > LOGGED_RANK) return NULL;
  Tensor tensor = {.storage = address,
                   .storage_size = logged_tensor_size(logged),
                   .address = address,
                   .element_size = type.size,
                   .dtype = type.name,
                   .rank = logged->rank,
                   .logged_type = logged->type};
  memcpy(tensor.shape, logged->shape, sizeof logged->shape);
  memcpy(tensor.strides, logged->strides, sizeof logged->strides);
  return arena_copy(records->arena, &tensor, 1, sizeof tensor);
}
