// Commands that list what the recorder has noted.
#include "backend/commands/record_commands.h"

#include "backend/commands/output.h"
#include "backend/control/recording.h"
#include "backend/symbols/demangle.h"

enum { USUAL_LAUNCHES = 20, MOST_ALLOCATION_ROWS = 200 };

static SourceLine place_of(CallSite site) { return site.frame ? site.frame->place : (SourceLine){0}; }

static json_t *json_of_origin(CallSite site) {
  static const char *const names[] = {[SITE_DIRECT] = "direct",
                                      [SITE_COMPILED] = "compiled",
                                      [SITE_BACKWARD] = "backward",
                                      [SITE_BEFORE_BACKWARD] = "before-backward",
                                      [SITE_BEFORE] = "before"};
  return json_of_text(site.frame ? names[site.kind] : NULL);
}

static json_t *json_of_site(CallSite site) {
  if (!site.frame) return json_null();
  json_t *object = json_object();
  json_put_place(object, site.frame->function, site.frame->place);
  json_put(object, "language", json_string(site.frame->is_python ? "python" : "native"));
  json_put(object, "origin", json_of_origin(site));
  return object;
}

static json_t *json_of_sizes(const uint64_t *sizes, size_t count) {
  json_t *list = json_array();
  for (size_t at = 0; at < count; at++) json_array_append_new(list, json_of_count(sizes[at]));
  return list;
}

static const char *kind_name(BufferKind kind) {
  static const char *const names[BUFFER_KIND_COUNT] = {[BUFFER_PLAIN] = "device",
                                                       [BUFFER_MANAGED] = "managed",
                                                       [BUFFER_OF_STREAM] = "pool",
                                                       [BUFFER_MAPPED] = "mapped",
                                                       [BUFFER_OF_PYTORCH] = "pytorch"};
  return names[kind];
}

static void put_holder(json_t *object, const Sources *sources, Holder holder) {
  const RecordedBuffer *buffer = holder.buffer;
  const Tensor *tensor = holder.tensor;
  const SourceLine made = place_of(call_site(sources, &buffer->made));
  const RecordedEvent *freed =
      buffer->freed.serial || !holder.segment ? &buffer->freed : &holder.segment->freed;
  json_put(object, "address", json_of_address(buffer->address));
  json_put(object, "size", json_of_count(holder_size(holder)));
  json_put(object, "offset", json_null());
  json_put(object, "kind", json_string(kind_name(buffer->kind)));
  json_put(object, "file", json_of_text(made.file));
  json_put(object, "line", json_of_line(made.line));
  json_put(object, "freed", json_boolean(freed->serial));
  json_put(object, "freed_at", json_of_site(call_site(sources, freed)));
  json_put(object, "name", json_of_text(tensor ? tensor->name : NULL));
  json_put(object, "shape", tensor ? json_of_sizes(tensor->shape, tensor->rank) : json_null());
  json_put(object, "dtype", json_of_text(tensor ? tensor->dtype : NULL));
}

static json_t *json_of_allocation(const Sources *sources, const Draft *draft) {
  if (!draft->holder.buffer) return json_null();
  json_t *object = json_object();
  put_holder(object, sources, draft->holder);
  if (draft->has_offset) json_put(object, "offset", json_integer(draft->offset));
  // A block that was freed after the launch was still the kernel's.
  if (!draft->is_holder_freed) {
    json_put(object, "freed", json_false());
    json_put(object, "freed_at", json_null());
  }
  return object;
}

static json_t *json_of_index(const BadIndex *index) {
  if (!index->is_found) return json_null();
  const Tensor *source = index->source.tensor;
  json_t *object = json_object();
  json_put(object, "value", json_integer(index->value));
  json_put(object, "bound", index->bound ? json_of_count(index->bound) : json_null());
  json_put(object, "tensor", json_of_text(source ? source->name : NULL));
  json_put(object, "element", source ? json_of_sizes(index->element, source->rank) : json_null());
  return object;
}

void json_put_provenance(const Call *call, const Draft *draft) {
  json_put(call->fields, "launch",
           draft->launches.count ? json_of_site(draft->launches.items[0]) : json_null());
  json_t *others = json_put_list(call->fields, "other_launches");
  for (size_t at = 1; at < draft->launches.count; at++)
    json_array_append_new(others, json_of_site(draft->launches.items[at]));
  json_put(call->fields, "allocation", json_of_allocation(&call->debugger->sources, draft));
  json_put(call->fields, "index", json_of_index(&draft->index));
  if (draft->has_rank) json_put(call->fields, "rank", json_of_count(draft->rank));
}

static const Records *need_records(const Call *call, bool wants_tensors) {
  Inferior *inferior = call->debugger->inferior;
  if (!inferior_need_stop(inferior, call->error)) return NULL;
  const Records *records = wants_tensors ? recording_read_with_tensors(inferior) : recording_read(inferior);
  return records ? records
                 : FAIL_NULL(call->error, "There are no records: %s.", inferior->recording.absence.message);
}

static void add_site(Text *text, CallSite site) {
  if (site.frame && site.kind == SITE_DIRECT)
    call_site_add_place(text, site.frame);
  else
    call_site_add_phrase(text, site);
}

static void describe_launch(const Call *call, const RecordedLaunch *launch, json_t *row) {
  static const char *const kinds[] = {
      [LAUNCH_OF_KERNEL] = "kernel", [LAUNCH_OF_GRAPH] = "graph", [LAUNCH_CAPTURED] = "captured"};
  const bool is_graph = launch->kind == LAUNCH_OF_GRAPH;
  const CallSite site = call_site(&call->debugger->sources, &launch->event);
  AUTO_FREE char *name = launch->symbol ? demangle_name(launch->symbol) : NULL;
  json_put_place(row, name, place_of(site));
  json_put(row, "kind", json_string(kinds[launch->kind]));
  json_put(row, "grid_dim", is_graph ? json_null() : json_of_dim3(launch->grid_dim));
  json_put(row, "block_dim", is_graph ? json_null() : json_of_dim3(launch->block_dim));
  json_put(row, "shared_size", is_graph ? json_null() : json_of_count(launch->shared_size));
  json_put(row, "stream", json_of_address(launch->stream));
  json_put(row, "origin", json_of_origin(site));

  add_site(call->text, site);
  AUTO_ARENA Arena *arena = arena_create();
  if (is_graph)
    text_printf(call->text, "\t\t\t0x%lx\t(a graph)\n", launch->stream);
  else
    text_printf(call->text, "\t%s\t%s\t0x%lx\t%s%s\n", dim3_size_label(launch->grid_dim).text,
                dim3_size_label(launch->block_dim).text, launch->stream, function_text(arena, name),
                launch->kind == LAUNCH_CAPTURED ? " (into a graph)" : "");
}

bool handle_info_launches(const Call *call) {
  uint64_t wanted = USUAL_LAUNCHES;
  if (*call->arguments && !parse_number(call->arguments, &wanted))
    return FAIL(call->error, "\"%s\" is not a number of launches.", call->arguments);
  const Records *records = need_records(call, false);
  if (!records) return false;
  const size_t count = records->launches.count, first = count - MIN(wanted, count);
  const uint64_t lost = records->lost.launches + records->lost.captures;
  json_t *list = json_put_list(call->fields, "launches");
  json_put(call->fields, "lost", json_of_count(lost));
  text_add(call->text, count ? "From\tGrid\tBlock\tStream\tKernel\n" : "Nothing has been launched.\n");
  for (size_t at = first; at < count; at++)
    describe_launch(call, &records->launches.items[at], json_add_row(list));
  text_align_columns(call->text, 0);
  if (first) text_printf(call->text, "\"info cuda launches %zu\" has the earlier ones too.\n", count);
  if (lost)
    text_printf(call->text, "%s earlier launch%s lost.\n", with_commas(lost).text,
                lost == 1 ? " is" : "es are");
  return true;
}

static void add_allocation_row(const Call *call, Holder holder) {
  const Tensor *tensor = holder.tensor;
  text_printf(call->text, "0x%lx\t%9s\t%s\t", holder.buffer->address, size_label(holder_size(holder)).text,
              kind_name(holder.buffer->kind));
  add_site(call->text, call_site(&call->debugger->sources, &holder.buffer->made));
  if (tensor) {
    text_printf(call->text, "\t%s%s%s ", tensor->name ? tensor->name : "", tensor->name ? ": " : "",
                tensor->dtype);
    tensor_add_indices(call->text, tensor->shape, tensor->rank);
  }
  text_add(call->text, "\n");
}

bool handle_info_allocations(const Call *call) {
  const bool shows_all = same_text(call->arguments, "all");
  if (*call->arguments && !shows_all) return FAIL(call->error, "Only \"all\" can follow.");
  const Records *records = need_records(call, true);
  if (!records) return false;
  AUTO_FREE const Holders holders = records_live_holders(records);
  json_t *list = json_put_list(call->fields, "allocations");
  json_put(call->fields, "lost", json_of_count(records->lost.others));
  if (holders.count)
    text_printf(call->text, "Address\t%9s\tKind\tAllocated%s\n", "Size",
                records->tensors.count ? "\tTensor" : "");
  uint64_t total = 0;
  for (size_t at = 0; at < holders.count; at++) {
    total += holder_size(holders.items[at]);
    if (call->wants_json) put_holder(json_add_row(list), &call->debugger->sources, holders.items[at]);
    if (shows_all || at < MOST_ALLOCATION_ROWS) add_allocation_row(call, holders.items[at]);
  }
  text_align_columns(call->text, 0);
  text_printf(call->text, "%s buffer%s, %s in all.", with_commas(holders.count).text, plural(holders.count),
              size_label(total).text);
  if (!shows_all && holders.count > MOST_ALLOCATION_ROWS)
    text_add(call->text, " \"info cuda allocations all\" lists the rest.");
  if (records->lost.others)
    text_printf(call->text, " The recorder has missed %s.", with_commas(records->lost.others).text);
  if (records->tensor_problem)
    text_printf(call->text, " Tensors have no names here: %s.", records->tensor_problem);
  text_add(call->text, "\n");
  return true;
}
