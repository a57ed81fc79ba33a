#include "backend/base/disk_space.h"

#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include "backend/base/file.h"

enum { SPARE_DISK = 256 << 20 };

// The number after `label` in one of the kernel's files.
static bool read_figure(const char *path, const char *label, uint64_t *figure) {
  AUTO_FREE Text text = {0};
  Error ignored;
  char *cursor = file_read_text(path, &text, &ignored) ? strstr(text.data, label) : NULL;
  if (!cursor) return false;
  cursor += strlen(label);
  const char *word = next_word(&cursor);
  return word && parse_number(word, figure);
}

static uint64_t available_memory(void) {
  uint64_t kilobytes, limit;
  const uint64_t machine =
      read_figure("/proc/meminfo", "MemAvailable:", &kilobytes) ? kilobytes << 10 : UINT64_MAX;
  // A container may have less than its machine.
  return read_figure("/sys/fs/cgroup/memory.max", "", &limit) ? MIN(machine, limit) : machine;
}

static uint64_t free_bytes(int descriptor, bool *is_memory) {
  struct statfs disk = {0};
  const bool has_size = fstatfs(descriptor, &disk) == 0 && disk.f_blocks;
  *is_memory = disk.f_type == TMPFS_MAGIC || disk.f_type == RAMFS_MAGIC;
  return has_size ? disk.f_bavail * (uint64_t)disk.f_frsize : UINT64_MAX;
}

DiskSpace disk_space_for(int descriptor) {
  bool is_memory;
  const uint64_t disk = free_bytes(descriptor, &is_memory);
  return (DiskSpace){disk, is_memory ? available_memory() : UINT64_MAX};
}

// On a disk that is small or nearly full, as a container's /tmp often is, a small dump still opens.
static uint64_t less_spare(uint64_t disk) { return disk - MIN(disk / 2, MAX(disk / 10, SPARE_DISK)); }

uint64_t disk_space_allowance(DiskSpace space) { return MIN(less_spare(space.disk), space.memory / 2); }

uint64_t disk_space_left(int descriptor) {
  enum { LAST_BYTES = 16 << 20 };
  bool is_memory;
  const uint64_t disk = free_bytes(descriptor, &is_memory);
  return disk - MIN(disk, LAST_BYTES);
}

uint64_t disk_space_largest_file(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}
