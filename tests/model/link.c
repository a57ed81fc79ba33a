// Each call has a socket of its own, since a thread can be made to attach in the middle of another.
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/model/protocol.h"

int model_call(RequestKind kind, const uint64_t numbers[8], const void *given, size_t size, void *answer,
               size_t room) {
  struct sockaddr_un server = {.sun_family = AF_UNIX};
  snprintf(server.sun_path, sizeof server.sun_path, "%s/socket", getenv("MODEL_FOLDER"));
  const int link = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (bind(link, (struct sockaddr *)&server, sizeof(sa_family_t)) ||
      connect(link, (struct sockaddr *)&server, sizeof server))
    abort();
  struct {
    RequestKind kind;
    int sender;
    uint64_t numbers[8];
    uint32_t size;
  } head = {.kind = kind, .sender = getpid(), .size = (uint32_t)size};
  memcpy(head.numbers, numbers, sizeof head.numbers);
  const struct iovec out[] = {{&head, offsetof(Request, payload)}, {(void *)given, size}};
  int outcome[2] = {0};
  const struct iovec in[] = {{outcome, sizeof outcome}, {answer, room}};
  while (writev(link, out, 2) < 0)
    if (errno != EINTR) abort();
  while (readv(link, in, 2) < 0)
    if (errno != EINTR) abort();
  close(link);
  return outcome[0];
}
