// A program whose host side is hard on a debugger. The first word says how, and the second how much.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static atomic_long taken, total, ticks;
static atomic_int is_over;

__attribute__((noinline)) void arrive(void) { __asm__ volatile(""); }

static void descend(long depth) {
  if (depth > 1)
    descend(depth - 1);
  else
    arrive();
}

static pthread_barrier_t started;

static void *rest(void *unused) {
  pthread_barrier_wait(&started);
  while (pause()) continue;
  return unused;
}

static void start_threads(long count) {
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1 << 16);
  pthread_barrier_init(&started, NULL, (unsigned)count + 1);
  for (pthread_t thread; count--;)
    if (pthread_create(&thread, &small, rest, NULL) != 0) abort();
  pthread_barrier_wait(&started);
  arrive();
}

static void take(int signal, siginfo_t *info, void *context) {
  if (signal == SIGALRM) ticks++;
  if (signal == SIGUSR1) is_over = 1;
  if (signal != SIGRTMIN) return;
  total += info->si_value.sival_int;
  taken++;
}

static void catch_signals(long tick_us) {
  const struct sigaction action = {.sa_sigaction = take, .sa_flags = SA_SIGINFO};
  sigaction(SIGRTMIN, &action, NULL);
  sigaction(SIGALRM, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, tick_us}, {0, tick_us}}, NULL);
}

static atomic_long sent;

// Each signal carries its number, so one that is lost, doubled or stripped of its data shows in the sum.
static void *send_signals(void *receiver) {
  while (!is_over) {
    if (sent - taken < 8 &&
        pthread_sigqueue(*(pthread_t *)receiver, SIGRTMIN, (union sigval){(int)sent + 1}) == 0)
      sent++;
    else
      usleep(50);
  }
  return NULL;
}

// It arrives `rounds` times, or for 0 waits for SIGUSR1.
static void weather_storm(long rounds) {
  pthread_t self = pthread_self(), sender;
  const char *tick = getenv("TICK_US");
  catch_signals(tick ? strtol(tick, NULL, 10) : 500);
  pthread_create(&sender, NULL, send_signals, &self);
  while (!taken || !ticks) usleep(100);
  puts("started");
  fflush(stdout);
  for (long round = 0; round < rounds; round++) arrive();
  while (!rounds && !is_over) usleep(1000);
  is_over = 1;
  pthread_join(sender, NULL);
  for (int waited = 0; taken < sent && waited < 1000; waited++) usleep(1000);
  sigset_t mask;
  pthread_sigmask(SIG_SETMASK, NULL, &mask);
  const int is_right = taken == sent && total == sent * (sent + 1) / 2 && !sigismember(&mask, SIGALRM);
  if (is_right)
    puts("signals right");
  else
    printf("took %ld of %ld\n", (long)taken, (long)sent);
}

int main(int count, char **arguments) {
  if (count < 3) abort();
  const char *mode = arguments[1];
  const long amount = strtol(arguments[2], NULL, 10);
  if (count > 3) ((int (*)(unsigned))dlsym(dlopen(arguments[3], RTLD_NOW), "cuInit"))(0);
  if (!strcmp(mode, "deep")) descend(amount);
  if (!strcmp(mode, "threads")) start_threads(amount);
  if (!strcmp(mode, "storm")) weather_storm(amount);
  if (!strcmp(mode, "pause")) {
    catch_signals(0);
    pause();
    puts("woken");
  }
  return 0;
}
