// Runs the kernels of a cubin as its arguments say, through the driver's own interface:
//
//   new a 1000               a buffer of that many floats, which count up from 1
//   set a 3 nan              one of them
//   free a
//   run kernel 8 128 ARG...  blocks and threads; an argument is a buffer, an integer, or a float with an f
//   shared 512               the dynamic shared memory of the launches that follow
//   pack                     the launches that follow give their parameters in one block
//   capture, replay          the launches between them make a graph; each further replay runs it again
//   pause                    a place for a breakpoint
//   sleep 100                after all that has been launched
//   lap                      the same, and prints the time since the last one
//
// At the end it prints a checksum of all the buffers.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int cuInit(unsigned), cuDevicePrimaryCtxRetain(void **, int), cuCtxSetCurrent(void *), cuCtxSynchronize(void),
    cuModuleLoad(void **, const char *), cuModuleGetFunction(void **, void *, const char *),
    cuMemAlloc_v2(float **, size_t), cuMemFree_v2(float *), cuMemcpyHtoD_v2(float *, const void *, size_t),
    cuMemcpyDtoH_v2(void *, float *, size_t), cuStreamCreate(void **, unsigned),
    cuStreamBeginCapture_v2(void *, int), cuStreamEndCapture(void *, void **),
    cuGraphInstantiateWithFlags(void **, void *, unsigned long long), cuGraphLaunch(void *, void *),
    cuFuncGetParamInfo(void *, size_t, size_t *, size_t *),
    cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
                   void **, void **);

enum { MOST_WORDS = 16, LETTERS = 26 };

float *buffers[LETTERS];
static size_t counts[LETTERS];
static void *module, *stream, *graph;
static unsigned shared_size;
static int packs;

static void must(int result) {
  if (!result) return;
  printf("error %d\n", result);
  exit(EXIT_FAILURE);
}

static unsigned number(const char *word) { return (unsigned)strtol(word, NULL, 0); }

static void make_buffer(int letter, size_t count) {
  float *values = calloc(count, sizeof *values);
  for (size_t at = 0; at < count; at++) values[at] = (float)at + 1;
  counts[letter] = count;
  must(cuMemAlloc_v2(&buffers[letter], count * sizeof *values));
  must(cuMemcpyHtoD_v2(buffers[letter], values, count * sizeof *values));
  free(values);
}

static void *kernel_named(const char *name) {
  static const char *names[MOST_WORDS];
  static void *kernels[MOST_WORDS];
  size_t at = 0;
  while (names[at] && strcmp(names[at], name) != 0) at++;
  if (!names[at]) must(cuModuleGetFunction(&kernels[at], module, names[at] = name));
  return kernels[at];
}

// The options that give the same parameters in one block.
static void **as_block(void *kernel, void *const *parameters) {
  static char block[4096];
  static size_t end;
  static void *options[] = {(void *)1, block, (void *)2, &end, NULL};
  for (size_t at = 0, offset, size; parameters[at] && !cuFuncGetParamInfo(kernel, at, &offset, &size); at++) {
    memcpy(block + offset, parameters[at], size);
    end = offset + size;
  }
  return options;
}

static void launch(char *const *words) {
  union {
    float *buffer, real;
    long integer;
  } values[MOST_WORDS] = {0};
  void *parameters[MOST_WORDS] = {0};
  for (size_t at = 0; *words[at + 3]; at++) {
    const char *word = words[at + 3];
    if (!word[1] && *word >= 'a')
      values[at].buffer = buffers[*word - 'a'];
    else if (strchr(word, 'f'))
      values[at].real = strtof(word, NULL);
    else
      values[at].integer = strtol(word, NULL, 0);
    parameters[at] = &values[at];
  }
  void *kernel = kernel_named(words[0]);
  const unsigned x = number(words[1]), across = number(words[2]);
  void **given = packs ? NULL : parameters, **options = packs ? as_block(kernel, parameters) : NULL;
  must(cuLaunchKernel(kernel, x, 1, 1, across, 1, 1, shared_size, stream, given, options));  // launches
}

static void replay(void) {
  static void *ready;
  if (!ready) must(cuStreamEndCapture(stream, &graph));
  if (!ready) must(cuGraphInstantiateWithFlags(&ready, graph, 0));
  must(cuGraphLaunch(ready, stream));
}

static void pause_here(void) { must(fflush(stdout)); }

static void lap(void) {
  static struct timespec last;
  struct timespec now;
  must(cuCtxSynchronize());
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (last.tv_sec)
    printf("%.3f ms\n",
           (double)(now.tv_sec - last.tv_sec) * 1e3 + (double)(now.tv_nsec - last.tv_nsec) / 1e6);
  last = now;
}

static void obey(char *const *words) {
  const char *verb = words[0];
  if (!strcmp(verb, "new")) make_buffer(*words[1] - 'a', number(words[2]));
  if (!strcmp(verb, "set"))
    must(cuMemcpyHtoD_v2(buffers[*words[1] - 'a'] + number(words[2]), &(float){strtof(words[3], NULL)},
                         sizeof(float)));
  if (!strcmp(verb, "free")) counts[*words[1] - 'a'] = 0, must(cuMemFree_v2(buffers[*words[1] - 'a']));
  if (!strcmp(verb, "run")) launch(words + 1);
  if (!strcmp(verb, "shared")) shared_size = number(words[1]);
  if (!strcmp(verb, "pack")) packs = 1;
  if (!strcmp(verb, "capture")) must(cuStreamCreate(&stream, 0)), must(cuStreamBeginCapture_v2(stream, 0));
  if (!strcmp(verb, "replay")) replay();
  if (!strcmp(verb, "pause")) pause_here();
  if (!strcmp(verb, "sleep")) must(cuCtxSynchronize()), usleep(number(words[1]) * 1000);
  if (!strcmp(verb, "lap")) lap();
}

static uint32_t checksum(void) {
  uint32_t sum = 0;
  for (int letter = 0; letter < LETTERS; letter++) {
    uint32_t *words = calloc(counts[letter] + 1, sizeof *words);
    if (counts[letter]) must(cuMemcpyDtoH_v2(words, buffers[letter], counts[letter] * sizeof *words));
    for (size_t at = 0; at < counts[letter]; at++) sum = (sum ^ sum >> 15) * 2654435761U + words[at];
    free(words);
  }
  return sum;
}

int main(int count, char **arguments) {
  void *context;
  must(cuInit(0));
  must(cuDevicePrimaryCtxRetain(&context, 0));
  must(cuCtxSetCurrent(context));
  must(cuModuleLoad(&module, arguments[1]));
  for (int at = 2; at < count; at++) {
    char *words[MOST_WORDS], *cursor = arguments[at];
    for (size_t taken = 0; taken < MOST_WORDS; taken++)
      words[taken] = cursor && taken + 1 < MOST_WORDS ? strsep(&cursor, " ") : "";
    obey(words);
  }
  must(cuCtxSynchronize());
  printf("checksum %08x\n", checksum());
}
