// The model's server: it answers requests, and runs each program's GPU in between.
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "backend/target/host/process.h"
#include "tests/model/machine.h"

static VEC(Machine *) machines;

static int serve(const Request *request, Response *response) {
  const bool is_programs = request->kind > ASK_FOR_NEWS;
  for (size_t at = machines.count; at--;) {
    Machine *machine = machines.items[at];
    if (is_programs && machine->program == request->sender) return serve_program(machine, request, response);
    if (!is_programs && machine->debugger == request->sender)
      return serve_debugger(machine, request, response);
  }
  if (!is_programs)
    return request->kind == ASK_FOR_NEWS || request->kind == ASK_next_event ? DRIVER_NO_EVENT : DRIVER_OK;
  VEC_PUSH(machines, machine_create(request->sender));
  return serve(request, response);
}

static void serve_all(int link) {
  static Request request;
  static Response response;
  struct sockaddr_un sender;
  for (socklen_t size = sizeof sender;
       recvfrom(link, &request, sizeof request, MSG_DONTWAIT, (struct sockaddr *)&sender, &size) > 0;
       size = sizeof sender) {
    response.size = 0;
    response.result = serve(&request, &response);
    sendto(link, &response, offsetof(Response, payload) + response.size, MSG_DONTWAIT,
           (struct sockaddr *)&sender, size);
  }
}

int main(void) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", getenv("MODEL_FOLDER"));
  const int link = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (bind(link, (struct sockaddr *)&address, sizeof address)) return EXIT_FAILURE;
  for (bool is_busy = false;;) {
    poll(&(struct pollfd){.fd = link, .events = POLLIN}, 1, is_busy ? 0 : 1);
    serve_all(link);
    is_busy = false;
    VEC_EACH (machine, machines) {
      if ((*machine)->launches.count && process_is_dead((*machine)->program)) (*machine)->launches.count = 0;
      is_busy |= machine_run(*machine);
    }
  }
}
