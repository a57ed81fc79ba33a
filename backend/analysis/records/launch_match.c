#include "backend/analysis/records/launch_match.h"

// One parameter as the GPU has it.
typedef struct {
  uint32_t offset;  // from the first
  Bytes bytes;
} Argument;

typedef VEC(Argument) Arguments;

static Arguments read_arguments(Target *target, const Function *kernel, Thread thread, Arena *arena) {
  Arguments arguments = {0};
  AUTO_FREE KernelParameters parameters = thread.warp ? kernel_parameters(kernel) : (KernelParameters){0};
  VEC_EACH (parameter, parameters) {
    const size_t size = MIN(parameter->size, UINT16_MAX);
    uint8_t *bytes = ARENA_NEW(arena, uint8_t, size);
    if (target_read(target, thread, (Address){SPACE_PARAMETER, parameter->offset}, bytes, size) == KNOWN)
      VEC_PUSH(arguments, (Argument){parameter->offset - parameters.items->offset, {bytes, size}});
  }
  return arguments;
}

static bool has_arguments(const RecordedLaunch *launch, const Arguments *arguments) {
  VEC_EACH (argument, *arguments) {
    if (argument->offset >= launch->parameters.size) break;
    const size_t size = MIN(argument->bytes.size, launch->parameters.size - argument->offset);
    if (memcmp(launch->parameters.data + argument->offset, argument->bytes.data, size) != 0) return false;
  }
  return true;
}

static bool has_sizes(const RecordedLaunch *launch, const Grid *grid) {
  return !grid || (dim3_equal(launch->block_dim, grid->block_dim) &&
                   (grid->is_larger || dim3_equal(launch->grid_dim, grid->grid_dim)));
}

// A driver that is too old to name its kernels does not tell their parameters either, and sizes alone prove
// nothing.
static bool fits(const RecordedLaunch *launch, const Function *kernel, const Grid *grid,
                 const Arguments *arguments) {
  return same_text(launch->symbol, kernel->symbol) && has_sizes(launch, grid) &&
         has_arguments(launch, arguments);
}

const RecordedLaunch *records_last_replay(const Records *records) {
  for (size_t at = records->launches.count; at--;)
    if (records->launches.items[at].kind == LAUNCH_OF_GRAPH) return &records->launches.items[at];
  return NULL;
}

static void add_if_new(LaunchMatch *match, const RecordedLaunch *launch) {
  for (size_t at = 0; at < match->count; at++)
    if (match->launches[at]->event.stack == launch->event.stack) return;
  const CallSite site = call_site(match->sources, &launch->event);
  for (size_t at = 0; at < match->count; at++)
    if (call_sites_agree(site, call_site(match->sources, &match->launches[at]->event))) return;
  match->launches[match->count++] = launch;
}

static void add_pointers(LaunchMatch *match, Argument argument) {
  uint64_t word;
  for (size_t at = -(size_t)argument.offset % sizeof word; bytes_copy(argument.bytes, at, &word, sizeof word);
       at += sizeof word)
    if (word) addresses_add(&match->pointers, word);
}

LaunchMatch launch_match(const Records *records, Inspector inspector, const Function *kernel, Thread thread) {
  LaunchMatch match = {.records = records, .sources = inspector.sources};
  if (!records || !kernel || (thread.grid && thread.grid->is_launched_by_gpu)) return match;
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE const Arguments arguments = read_arguments(inspector.target, kernel, thread, arena);
  match.has_arguments = arguments.count;
  const RecordedLaunch *replay = records_last_replay(records);
  for (size_t at = records->launches.count; at-- && match.count < MOST_LAUNCH_SITES;) {
    const RecordedLaunch *launch = &records->launches.items[at];
    const bool may_have_run = launch->kind != LAUNCH_CAPTURED || (replay && replay > launch);
    if (may_have_run && fits(launch, kernel, thread.grid, &arguments)) add_if_new(&match, launch);
  }
  VEC_EACH (argument, arguments) add_pointers(&match, *argument);
  // The parameters cannot be read if the warp has gone, nor always in a graph. The launches have them too.
  for (size_t at = 0; !arguments.count && (thread.warp || match.count == 1) && at < match.count; at++)
    add_pointers(&match, (Argument){.bytes = match.launches[at]->parameters});
  return match;
}

void launch_match_drop_before(LaunchMatch *match, uint64_t serial) {
  size_t kept = 0;
  for (size_t at = 0; at < match->count; at++)
    if (!at || match->launches[at]->kind == LAUNCH_CAPTURED || match->launches[at]->event.serial > serial)
      match->launches[kept++] = match->launches[at];
  match->count = kept;
}

void launch_match_deinit(LaunchMatch *match) { VEC_FREE(match->pointers); }

CallSite launch_match_site(const LaunchMatch *match) {
  return match->count ? call_site(match->sources, &match->launches[0]->event)
                      : (CallSite){.kind = SITE_DIRECT};
}
