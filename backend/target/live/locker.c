#include "backend/target/live/locker.h"

#include <dirent.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "backend/base/file.h"

bool locker_create(Locker *locker) {
  int ends[2] = {-1, -1};
  const bool ok = socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) == 0;
  *locker = (Locker){.slot = ends[0], .door = ends[1]};
  return ok;
}

void locker_destroy(Locker *locker) {
  close_pointee(&locker->slot);
  close_pointee(&locker->door);
}

Descriptors locker_list_sockets(void) {
  Descriptors sockets = {0};
  DIR *folder = opendir("/proc/self/fd");
  for (const struct dirent *entry; folder && (entry = readdir(folder));) {
    const int descriptor = (int)strtol(entry->d_name, NULL, 10);
    struct stat status;
    if (*entry->d_name != '.' && fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode))
      VEC_PUSH(sockets, descriptor);
  }
  if (folder) closedir(folder);
  return sockets;
}

static bool is_among(const Descriptors *descriptors, int wanted) {
  VEC_EACH (descriptor, *descriptors)
    if (*descriptor == wanted) return true;
  return false;
}

void locker_put_new_sockets(const Locker *locker, const Descriptors *before) {
  AUTO_FREE Descriptors sockets = locker_list_sockets();
  for (size_t at = sockets.count; at--;)
    if (is_among(before, sockets.items[at])) VEC_REMOVE(sockets, at);
  if (!sockets.count) return;
  const size_t size = sockets.count * sizeof *sockets.items;
  AUTO_FREE struct cmsghdr *rights = xcalloc(CMSG_SPACE(size), 1);
  *rights = (struct cmsghdr){.cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(rights), sockets.items, size);
  struct iovec word = {.iov_base = &(char){0}, .iov_len = 1};
  sendmsg(locker->slot,
          &(struct msghdr){
              .msg_iov = &word, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = CMSG_SPACE(size)},
          MSG_NOSIGNAL);
}

// Descriptors that a reader has no room for are closed.
bool locker_empty(int door) {
  bool had_any = false;
  while (recv(door, &(char){0}, 1, MSG_DONTWAIT) > 0) had_any = true;
  return had_any;
}
