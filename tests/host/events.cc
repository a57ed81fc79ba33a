// What can happen while one line is stepped. Its argument says which.
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <string>

static std::atomic<int> stage, signals;

static int work(int number) {
  int result = number + 1;  // WORK
  return result * 2;
}

static void *helper(void *) {
  while (stage != 1) usleep(100);
  stage = work(1);  // HELPER
  return nullptr;
}

static void *rival(void *) {
  while (!stage) work(0);
  return nullptr;
}

static void note(int) {
  signals++;  // HANDLER
}

static void fail() {
  throw std::runtime_error("no");  // THROW
}

int main(int, char **words) {
  const std::string mode = words[1];
  pthread_t thread;
  volatile int *nowhere = nullptr;
  int status = 0;
  signal(SIGUSR1, note);
  signal(SIGALRM, note);
  if (mode == "thread") {
    pthread_create(&thread, nullptr, helper, nullptr);
    for (stage = 1; stage == 1;) continue;  // WAITS
    pthread_join(thread, nullptr);          // JOINS
  } else if (mode == "rival") {
    const itimerval often = {{0, 500}, {0, 500}};
    setitimer(ITIMER_REAL, &often, nullptr);
    pthread_create(&thread, nullptr, rival, nullptr);
    status = work(20);  // RACES
    stage = 1;          // RACED
    pthread_join(thread, nullptr);
    status -= 42;
  } else if (mode == "signal") {
    raise(SIGUSR1);        // RAISES
    status = signals - 1;  // RAISED
  } else if (mode == "fork") {
    const pid_t child = fork();  // FORKS
    if (!child) _exit(work(-1));  // FORKED
    waitpid(child, &status, 0);
  } else if (mode == "crash") {
    status = *nowhere;  // CRASHES
  } else if (mode == "throw") {
    try {
      fail();  // TRIES
      status = 1;
    } catch (const std::exception &) {  // CATCHES
      status = 0;
    }
  }
  return status;
}
