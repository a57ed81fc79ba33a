#include "backend/commands/result.h"

#include "backend/commands/output.h"

void result_forget_stop(Result *result) {
  json_t *inner = json_incref(json_object_get(result->fields, "commands"));
  json_object_clear(result->fields);
  if (inner) json_put(result->fields, "commands", inner);
  text_truncate(&result->text, 0);
}

static json_t *result_object(const Result *result, const char *line) {
  json_t *object = json_pack("{sosb}", "command", json_of_text(line), "ok", result->ok);
  if (!result->ok) json_put(object, "error", json_of_text(result->error.message));
  if (!result->ok && result->error.column) json_put(object, "column", json_of_count(result->error.column));
  json_object_update(object, result->fields);
  return object;
}

void result_add_inner(Result *outer, const Result *inner, const char *line) {
  json_t *list = json_object_get(outer->fields, "commands");
  json_array_append_new(list ? list : json_put_list(outer->fields, "commands"), result_object(inner, line));
}

size_t result_inner_count(const Result *result) {
  return json_array_size(json_object_get(result->fields, "commands"));
}

char *result_json(const Result *result, const char *line) {
  json_t *object = result_object(result, line);
  char *text = json_dumps(object, JSON_ENSURE_ASCII | JSON_PRESERVE_ORDER);
  json_decref(object);
  return text;
}

void result_deinit(Result *result) {
  text_free(&result->text);
  json_decref(result->fields);
  result->fields = NULL;
}
