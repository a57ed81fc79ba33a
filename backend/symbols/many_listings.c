#include "backend/symbols/many_listings.h"

#include <pthread.h>
#include <sched.h>

#include "backend/symbols/nvdisasm.h"

enum { MOST_THREADS = 16 };

static void add_if_unlisted(CodeSection *section, CodeSections *sections) {
  VEC_EACH (known, *sections)
    if (*known == section) return;
  if (section->load && !section->listing) VEC_PUSH(*sections, section);
}

void add_unlisted_sections(Function *kernel, CodeSections *sections) {
  size_t next = sections->count;
  for (add_if_unlisted(kernel->section, sections); next < sections->count; next++) {
    AUTO_FREE Fixups fixups = section_fixups(sections->items[next]);
    VEC_EACH (fixup, fixups)
      VEC_EACH (callee, kernel->section->module->functions)
        if (same_text(callee->symbol, fixup->symbol)) add_if_unlisted(callee->section, sections);
  }
}

typedef struct {
  const CodeSections *sections;
  Progress *progress;
  Text *outputs;  // empty for one that has failed
  atomic_size_t next;
} Work;

static void *disassemble(void *shared) {
  Work *work = shared;
  Progress unseen = {.activity = NULL};
  Error ignored;
  for (size_t at; (at = work->next++) < work->sections->count && !progress_cancelled(work->progress);)
    if (!nvdisasm_cached(work->sections->items[at], &unseen, &work->outputs[at], &ignored))
      text_truncate(&work->outputs[at], 0);
  return NULL;
}

void make_listings(const CodeSections *sections, Progress *progress) {
  cpu_set_t cores;
  if (sections->count < 2 || sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  AUTO_FREE Text *outputs = xcalloc(sections->count, sizeof *outputs);
  Work work = {.sections = sections, .progress = progress, .outputs = outputs};
  const char *before = progress_set(progress, "running nvdisasm");
  pthread_t threads[MOST_THREADS];
  size_t count = 0;
  while (count < MIN((size_t)CPU_COUNT(&cores), MOST_THREADS) &&
         !pthread_create(&threads[count], NULL, disassemble, &work))
    count++;
  while (count) pthread_join(threads[--count], NULL);
  progress_set(progress, before);

  for (size_t at = 0; at < sections->count; at++) {
    if (outputs[at].length) listing_take_output(sections->items[at], outputs[at].data);
    free(outputs[at].data);
  }
}
