#include "backend/target/live/driver/gpu_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "backend/base/memory.h"

// The driver gives up on a lost warp after five or six seconds. A holder needs a moment to set the date.
enum { LONGEST_HOLD_MS = 7000, SHORTEST_WAIT_MS = 100, LONGEST_WAIT_MS = 15000, NS_PER_MS = 1000000 };

static const char *file_path(void) {
  const char *chosen = getenv("GPUTUI_TURNS");
  return chosen && *chosen ? chosen : "/tmp/.gputui-turns";
}

// Where /tmp is protected, O_CREAT fails on another user's file.
static int open_file(void) {
  enum { FOR_ALL = 0666, FLAGS = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC };
  int file = open(file_path(), FLAGS);
  if (file < 0 && errno == ENOENT) {
    file = open(file_path(), FLAGS | O_CREAT | O_EXCL, FOR_ALL);
    if (file >= 0) fchmod(file, FOR_ALL);
    if (file < 0) file = open(file_path(), FLAGS);
  }
  if (file < 0) file = open(file_path(), FLAGS & ~O_RDWR);
  struct stat status;
  if (file < 0 || (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1)) return file;
  close(file);
  return -1;
}

static int64_t nanoseconds(struct timespec time) {
  return (int64_t)((uint64_t)time.tv_sec * 1000 * NS_PER_MS + (uint64_t)time.tv_nsec);
}

static int64_t stamp_of(int file) {
  struct stat status;
  return file >= 0 && fstat(file, &status) == 0 ? nanoseconds(status.st_mtim) : 0;
}

void gpu_set_add(GpuSet *gpus, uint32_t bus, uint32_t slot) {
  enum { SLOT_BITS = 8 };
  if (gpus->count < MOST_LOCKED_GPUS)
    gpus->bytes[gpus->count++] = bus << SLOT_BITS ^ slot;
  else
    gpus->has_unknown = true;
}

static void unlock(int file) {
  fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
  flock(file, LOCK_UN);
}

static bool is_file_taken(int file, int kind) {
  return flock(file, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// It takes all of the GPUs or none.
static bool is_taken(int file, const GpuSet *gpus) {
  if (!gpus->count || gpus->has_unknown) return is_file_taken(file, LOCK_EX);
  if (is_file_taken(file, LOCK_SH)) return true;
  for (size_t at = 0; at < gpus->count; at++) {
    if (fcntl(file, F_OFD_SETLK,
              &(struct flock){.l_type = F_WRLCK, .l_start = gpus->bytes[at], .l_len = 1}) == 0)
      continue;
    const bool is_anothers = errno == EAGAIN || errno == EACCES;
    unlock(file);
    // Otherwise the file is one that this user may only read.
    return is_anothers || is_file_taken(file, LOCK_EX);
  }
  return false;
}

static bool is_worth_waiting(int file, int64_t waited_ms) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  const int64_t held_ms = nanoseconds(now) / NS_PER_MS - stamp_of(file) / NS_PER_MS;
  return waited_ms < (held_ms < LONGEST_HOLD_MS ? LONGEST_WAIT_MS : SHORTEST_WAIT_MS);
}

// Returns the file once it is locked.
static int wait_for_lock(int file, const GpuSet *gpus, LockWait wait, Progress *progress) {
  const bool heeds_cancel = wait == LOCK_UNTIL_CANCEL || !progress_cancelled(progress);
  const char *before = atomic_exchange(&progress->activity, "waiting for another debugger");
  int lock = GPU_LOCK_NONE;
  for (const int64_t start = now_ms(); lock == GPU_LOCK_NONE && is_worth_waiting(file, now_ms() - start);) {
    poll(NULL, 0, 1);
    if (!is_taken(file, gpus))
      lock = file;
    else if (heeds_cancel && progress_cancelled(progress))
      lock = GPU_LOCK_CANCELLED;
  }
  atomic_store(&progress->activity, before);
  return lock;
}

int gpu_lock_acquire(const GpuSet *gpus, LockWait wait, Progress *progress) {
  const int file = open_file();
  if (file < 0) return GPU_LOCK_NONE;
  const int lock = is_taken(file, gpus) ? wait_for_lock(file, gpus, wait, progress) : file;
  if (lock == file)
    futimens(file, NULL);
  else
    close(file);
  return lock;
}

int64_t gpu_lock_release(int lock) {
  if (lock < 0) return gpu_lock_stamp();
  futimens(lock, NULL);
  const int64_t stamp = stamp_of(lock);
  // A child that is being started shares the lock, so closing may not be enough.
  unlock(lock);
  close(lock);
  return stamp;
}

int64_t gpu_lock_stamp(void) {
  AUTO_CLOSE const int file = open_file();
  return stamp_of(file);
}

bool gpu_lock_watch(int inotify) {
  return inotify_add_watch(inotify, file_path(), IN_ATTRIB | IN_ONESHOT | IN_DONT_FOLLOW) >= 0;
}
