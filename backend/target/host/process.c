#include "backend/target/host/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/index.h"

static bool read_entry(pid_t pid, const char *name, Text *contents) {
  Error ignored;
  AUTO_FREE char *path = xformat("/proc/%d/%s", pid, name);
  return file_read_text(path, contents, &ignored) && contents->length;
}

static Pids numbered_entries(const char *path) {
  Pids found = {0};
  DIR *directory = opendir(path);
  uint64_t number;
  for (const struct dirent *entry; directory && (entry = readdir(directory));)
    if (parse_number(entry->d_name, &number)) VEC_PUSH(found, (pid_t)number);
  if (directory) closedir(directory);
  return found;
}

Pids process_threads(pid_t pid) { return numbered_entries(label_format("/proc/%d/task", pid).text); }

Pids process_descendants(pid_t pid) {
  AUTO_FREE Pids all = numbered_entries("/proc"), parents = {0};
  Pids found = {0};
  VEC_EACH (each, all) VEC_PUSH(parents, (pid_t)process_status(*each, "PPid", 10));
  for (size_t next = 0;; pid = found.items[next++]) {
    for (size_t at = 0; at < parents.count; at++)
      if (parents.items[at] == pid) VEC_PUSH(found, all.items[at]);
    if (next >= found.count || found.count > all.count) return found;
  }
}

bool thread_is_dead(pid_t pid) {
  AUTO_FREE Text status = {0};
  return !read_entry(pid, "status", &status) || strstr(status.data, "\nState:\tZ") ||
         strstr(status.data, "\nState:\tX");
}

// A process whose first thread has exited shows its memory only under the others.
static pid_t living_thread(pid_t pid) {
  AUTO_FREE Pids threads = process_threads(pid);
  VEC_EACH (thread, threads)
    if (!thread_is_dead(*thread)) return *thread;
  return pid;
}

bool process_is_dead(pid_t pid) { return thread_is_dead(living_thread(pid)); }

static bool transfer(pid_t pid, uint64_t address, void *into, const void *from, size_t size) {
  AUTO_CLOSE const int memory = open(label_format("/proc/%d/mem", pid).text, O_RDWR | O_CLOEXEC);
  return memory >= 0 && (into ? pread(memory, into, size, (off_t)address)
                              : pwrite(memory, from, size, (off_t)address)) == (ssize_t)size;
}

bool process_read(pid_t pid, uint64_t address, void *bytes, size_t size) {
  return transfer(pid, address, bytes, NULL, size) ||
         transfer(living_thread(pid), address, bytes, NULL, size);
}

bool process_write(pid_t pid, uint64_t address, const void *bytes, size_t size) {
  return transfer(pid, address, NULL, bytes, size) ||
         transfer(living_thread(pid), address, NULL, bytes, size);
}

const char *status_field(const char *status, const char *name) {
  const Label heading = label_format("\n%s:", name);
  const char *found = status ? strstr(status, heading.text) : NULL;
  return found ? skip_spaces(found + strlen(heading.text)) : "";
}

uint64_t status_number(const char *status, const char *name, int base) {
  return strtoull(status_field(status, name), NULL, base);
}

uint64_t process_status(pid_t pid, const char *field, int base) {
  AUTO_FREE Text status = {0};
  return read_entry(pid, "status", &status) ? status_number(status.data, field, base) : 0;
}

char *process_variable(pid_t pid, const char *name) {
  enum { LIMIT_MB = 64 };
  AUTO_FREE Text all = {0};
  Error ignored;
  if (!file_read_bytes(label_format("/proc/%d/environ", pid).text, LIMIT_MB, &all, &ignored)) return NULL;
  const char *value = NULL;
  for (const char *setting = all.data; setting && setting < all.data + all.length;
       setting += strlen(setting) + 1)
    if (starts_with(setting, name) && setting[strlen(name)] == '=') value = setting + strlen(name) + 1;
  return value ? xstrdup(value) : NULL;
}

Label process_name(pid_t pid) {
  AUTO_FREE Text name = {0};
  return label_format("%s", read_entry(pid, "comm", &name) ? trim(name.data) : "");
}

typedef struct {
  uint64_t start, end, offset, inode;
  dev_t device;
  bool is_code, is_deleted;
  const char *name;
} Mapping;

// START-END rwxp OFFSET MAJOR:MINOR INODE PATH. False unless a file is mapped.
static bool parse_mapping(char *line, Mapping *mapping) {
  static const char deleted[] = " (deleted)";
  char *name = strchr(line, '/');
  if (!name) return false;
  char *mark = name + strlen(name) - MIN(strlen(name), strlen(deleted));
  *mapping = (Mapping){.name = name, .is_deleted = strcmp(mark, deleted) == 0};
  if (mapping->is_deleted) *mark = '\0';
  mapping->start = strtoull(line, &line, 16);
  mapping->end = strtoull(line + 1, &line, 16);
  mapping->is_code = line[strlen(" rw")] == 'x';
  mapping->offset = strtoull(line + strlen(" rwxp"), &line, 16);
  const unsigned major = (unsigned)strtoul(line, &line, 16);
  const unsigned minor = (unsigned)strtoul(line + 1, &line, 16);
  mapping->device = makedev(major, minor);
  mapping->inode = strtoull(line, NULL, 10);
  return true;
}

// By what follows the addresses in its line.
static HostMapping kind_of_mapping(const char *rest) {
  if (starts_with(rest, " ---")) return MAPPING_RESERVED;
  return strstr(rest, " /dev/nvidia") ? MAPPING_DRIVER : MAPPING_ORDINARY;
}

typedef struct {
  AddressRange range;
  HostMapping kind;
  bool is_of_zeros;  // as pinned memory is
} Region;

typedef VEC(Region) Regions;

static Regions list_regions(pid_t pid) {
  Regions regions = {0};
  AUTO_FREE Text maps = {0};
  if (!read_entry(pid, "maps", &maps) && !read_entry(living_thread(pid), "maps", &maps)) return regions;
  char *cursor = maps.data;
  for (char *line; (line = next_line(&cursor));) {
    const uint64_t start = strtoull(line, &line, 16), end = strtoull(line + 1, &line, 16);
    VEC_PUSH(regions, (Region){.range = {.start = start, .end = end},
                               .kind = kind_of_mapping(line),
                               .is_of_zeros = strstr(line, " /dev/zero")});
  }
  return regions;
}

HostMapping process_mapping_at(pid_t pid, uint64_t address) {
  AUTO_FREE Regions regions = list_regions(pid);
  VEC_EACH (region, regions)
    if (address >= region->range.start && address < region->range.end) return region->kind;
  return MAPPING_NONE;
}

// A reservation of over a terabyte is taken for a sanitizer's.
AddressRanges process_gpu_ranges(pid_t pid) {
  static const uint64_t largest = (uint64_t)1 << 40;
  AddressRanges ranges = {0};
  AUTO_FREE Regions regions = list_regions(pid);
  VEC_EACH (region, regions) {
    const bool may_be_gpus = region->kind != MAPPING_ORDINARY || region->is_of_zeros;
    if (may_be_gpus && region->range.end - region->range.start <= largest) VEC_PUSH(ranges, region->range);
  }
  return ranges;
}

Libraries process_libraries(pid_t pid, Arena *arena) {
  Libraries libraries = {0};
  AUTO_FREE Text maps = {0};
  if (!read_entry(pid, "maps", &maps)) {
    pid = living_thread(pid);
    if (!read_entry(pid, "maps", &maps)) return libraries;
  }
  Mapping first = {0}, mapping;
  char *cursor = maps.data;
  for (char *line; (line = next_line(&cursor));) {
    if (!parse_mapping(line, &mapping)) continue;
    if (mapping.offset == 0) first = mapping;
    if (!mapping.is_code || !same_text(first.name, mapping.name)) continue;
    if (libraries.count && libraries.items[libraries.count - 1].base == first.start)
      libraries.items[libraries.count - 1].code_end = mapping.end;
    else
      VEC_PUSH(libraries, (Library){.name = arena_strdup(arena, first.name),
                                    .base = first.start,
                                    .code_start = mapping.start,
                                    .code_end = mapping.end,
                                    .process = pid,
                                    .first_end = first.end,
                                    .inode = first.inode,
                                    .device = first.device,
                                    .is_deleted = first.is_deleted});
  }
  return libraries;
}

Library *libraries_at(const Libraries *libraries, uint64_t address) {
  const size_t below = COUNT_UP_TO(libraries->items, libraries->count, code_start, address);
  return below && address < libraries->items[below - 1].code_end ? &libraries->items[below - 1] : NULL;
}
