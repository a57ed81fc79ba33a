#include "backend/control/breakpoints/host_breakpoints.h"

#include "backend/base/file.h"
#include "backend/target/host/mapped_file.h"
#include "backend/target/host/ring_access.h"

static bool may_be_on_host(const Breakpoint *breakpoint) {
  const CodeLocation *location = &breakpoint->location;
  return (location->kind == AT_LINE || (location->kind == AT_FUNCTION && !location->has_offset)) &&
         !breakpoint_asks_about_gpu(breakpoint) && !breakpoint->had_gpu_code && !breakpoint->ends_step;
}

void host_location_find(const CodeLocation *location, HostFile *file, Addresses *found) {
  if (location->kind == AT_LINE)
    host_file_find_line(file, location->name, (uint32_t)location->number, location->is_on_host, found);
  if (location->kind == AT_FUNCTION && !location->has_offset)
    host_file_find_function(file, location->name, location->is_on_host, found);
}

const HostFrame *host_location_frame(const CodeLocation *location, const HostFrames *frames) {
  if (location->kind != AT_LINE) return &frames->items[frames->count - 1];
  VEC_EACH (frame, *frames)
    if (frame->place.file && path_ends_with(frame->place.file, location->name)) return frame;
  return frames->items;
}

static void bind_in(Breakpoint *breakpoint, HostFile *file, pid_t process, uint64_t base) {
  const CodeLocation *location = &breakpoint->location;
  AUTO_FREE Addresses found = {0};
  host_location_find(location, file, &found);
  VEC_EACH (address, found)
    VEC_PUSH(breakpoint->host_sites, (HostSite){process, *address + host_file_bias(file, base)});
  if (!found.count || breakpoint->host_function) return;
  AUTO_FREE HostFrames frames = {0};
  host_file_describe(file, *found.items, breakpoint->arena, &frames);
  const HostFrame *frame = host_location_frame(location, &frames);
  breakpoint->host_function = frame->function ? frame->function : "??";
  breakpoint->host_place = frame->place;
}

static void forget_sites(Breakpoint *breakpoint, pid_t process) {
  size_t kept = 0;
  VEC_EACH (site, breakpoint->host_sites)
    if (site->process != process) breakpoint->host_sites.items[kept++] = *site;
  breakpoint->host_sites.count = kept;
}

static bool has_site_in(const Breakpoint *breakpoint, pid_t process) {
  VEC_EACH (site, breakpoint->host_sites)
    if (site->process == process) return true;
  return false;
}

// Sites hold for as long as the process's code does.
static void bind_all_in(Breakpoints *set, HostFiles *files, pid_t process, bool has_new_code) {
  AUTO_FREE VEC(Breakpoint *) unbound = {0};
  VEC_EACH (breakpoint, set->list) {
    if (has_new_code || !breakpoint->host_wish) forget_sites(breakpoint, process);
    if (breakpoint->host_wish && !has_site_in(breakpoint, process)) VEC_PUSH(unbound, breakpoint);
  }
  if (!unbound.count) return;
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Libraries libraries = process_libraries(process, arena);
  VEC_EACH (library, libraries) {
    if (library_is_recorder(library)) continue;
    HostFile *file = host_file_open(files, mapped_file_locate(library, arena), library->name);
    VEC_EACH (breakpoint, unbound) bind_in(*breakpoint, file, process, library->base);
  }
}

static void plant_in(const Breakpoints *set, Target *target, pid_t process) {
  AUTO_FREE Addresses addresses = {0};
  VEC_EACH (breakpoint, set->list)
    VEC_EACH (site, breakpoint->host_sites)
      if (site->process == process && breakpoint->host_wish == HOST_WISH_ARMED)
        VEC_PUSH(addresses, site->address);
  target->host->set_breakpoints(target, process, &addresses);
}

static HostWish wish_of(const Breakpoints *set, const Breakpoint *breakpoint) {
  if (!may_be_on_host(breakpoint)) return HOST_WISH_NONE;
  return breakpoint_is_armed(set, breakpoint) ? HOST_WISH_ARMED : HOST_WISH_BOUND;
}

// Returns whether anything has changed that decides where the traps go. The count shows one that was deleted.
static bool update_wishes(Breakpoints *set) {
  bool has_changed = false;
  size_t count = 0;
  VEC_EACH (breakpoint, set->list) {
    const HostWish wish = wish_of(set, breakpoint);
    has_changed |= wish != breakpoint->host_wish;
    breakpoint->host_wish = wish;
    count += wish != HOST_WISH_NONE;
  }
  has_changed |= count != set->host_wishes;
  set->host_wishes = count;
  return has_changed;
}

void host_breakpoints_plant(Breakpoints *set, HostFiles *files, Target *target, pid_t process) {
  const bool has_changed = update_wishes(set);
  target->host->watch_code(target, set->host_wishes != 0);
  if (!has_changed && !process) return;
  AUTO_FREE Pids processes = target->host->processes(target);
  VEC_EACH (each, processes) {
    if (!has_changed && *each != process) continue;
    bind_all_in(set, files, *each, *each == process);
    plant_in(set, target, *each);
  }
}
