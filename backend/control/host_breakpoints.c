#include "backend/control/host_breakpoints.h"

#include "backend/target/live/live_host.h"

static bool may_be_on_host(const Breakpoint *breakpoint) {
  const CodeLocation *location = &breakpoint->location;
  return (location->kind == AT_LINE || (location->kind == AT_FUNCTION && !location->has_offset)) &&
         !breakpoint->condition && !breakpoint->had_gpu_code;
}

static void bind_in(Breakpoint *breakpoint, HostFile *file, pid_t process, uint64_t base) {
  const CodeLocation *location = &breakpoint->location;
  AUTO_FREE Addresses found = {0};
  if (location->kind == AT_LINE)
    host_file_find_line(file, location->name, (uint32_t)location->number, &found);
  else
    host_file_find_function(file, location->name, location->is_on_host, &found);
  VEC_EACH (address, found)
    VEC_PUSH(breakpoint->host_sites, (HostSite){process, *address + host_file_bias(file, base)});
  if (!found.count || breakpoint->host_function) return;
  AUTO_FREE HostFrames frames = {0};
  host_file_describe(file, *found.items, breakpoint->arena, &frames);
  breakpoint->host_function = frames.items->function ? frames.items->function : "??";
  breakpoint->host_place = frames.items->place;
}

static void plant_in(Breakpoints *set, HostFiles *files, Target *target, pid_t process, bool any_may_bind) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Libraries libraries = any_may_bind ? process_libraries(process, arena) : (Libraries){0};
  AUTO_FREE Addresses addresses = {0};
  VEC_EACH (breakpoint, set->list) {
    for (size_t at = breakpoint->host_sites.count; at--;)
      if (breakpoint->host_sites.items[at].process == process) VEC_REMOVE(breakpoint->host_sites, at);
    if (!may_be_on_host(breakpoint)) continue;
    VEC_EACH (library, libraries)
      bind_in(breakpoint, host_file_open(files, library->path), process, library->base);
    VEC_EACH (site, breakpoint->host_sites)
      if (site->process == process && breakpoint_is_armed(set, breakpoint))
        addresses_add(&addresses, site->address);
  }
  live_set_host_breakpoints(target, process, &addresses);
}

void host_breakpoints_plant(Breakpoints *set, HostFiles *files, Target *target, pid_t process) {
  // A digest of all that decides where the traps go.
  uint64_t wish = 0;
  VEC_EACH (breakpoint, set->list)
    if (may_be_on_host(breakpoint))
      wish = (wish * 31 + breakpoint->serial) * 2 + breakpoint_is_armed(set, breakpoint);
  const bool has_changed = wish != set->host_wish;
  set->host_wish = wish;
  live_watch_host_code(target, wish != 0);
  if (!has_changed && !process) return;
  AUTO_FREE Pids processes = live_processes(target);
  VEC_EACH (each, processes)
    if (has_changed || *each == process) plant_in(set, files, target, *each, wish != 0);
}

Breakpoint *host_breakpoints_hit(const Breakpoints *set, pid_t process, uint64_t address) {
  VEC_EACH (breakpoint, set->list) {
    // A forked child has its parent's addresses, and no sites of its own until it loads something.
    bool is_here = false, has_own_sites = false, is_inherited = false;
    VEC_EACH (site, breakpoint->host_sites) {
      is_here |= site->process == process && site->address == address;
      has_own_sites |= site->process == process;
      is_inherited |= site->address == address;
    }
    if ((has_own_sites ? is_here : is_inherited) && breakpoint_is_armed(set, breakpoint) &&
        !breakpoint_ignores_hit(breakpoint))
      return breakpoint;
  }
  return NULL;
}
