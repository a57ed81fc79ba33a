#include "backend/control/stale_sources.h"

// A dump and its sources are often copied together, one after the other.
enum { COPYING_SECONDS = 60 };

// The file's time as the compiler noted it, or 0. A library may have been built long after its program.
static uint64_t time_when_compiled(const Program *program, const char *path) {
  VEC_EACH (module, program->modules) {
    const SourceRef *file = (*module)->lines ? find_file(*module, path) : NULL;
    if (file && file->modified) return file->modified;
  }
  return 0;
}

static uint64_t time_of(const char *path) {
  struct stat status;
  return path && stat(path, &status) == 0 ? (uint64_t)status.st_mtime : 0;
}

void report_stale_sources(Inferior *inferior, const Identity *identity, const char *dump) {
  Sources *sources = inferior->sources;
  for (; sources->checked < sources->loaded.count; sources->checked++) {
    const SourceText *source = sources->loaded.items[sources->checked];
    if (source->note && strings_find(&sources->doubted, source->note) == sources->doubted.count) {
      VEC_PUSH(sources->doubted, xstrdup(source->note));
      inferior_notice(inferior, "%s", source->note);
    }
    // An interpreter's age says nothing about the code that it loads or compiles.
    const uint64_t made = dump               ? time_of(dump) + COPYING_SECONDS
                          : identity->script ? 0
                                             : time_of(identity->file);
    if (source->problem || source->modified <= made) continue;
    const uint64_t compiled = time_when_compiled(&inferior->program, source->path);
    if (source->modified <= compiled || (!made && !compiled)) continue;
    AUTO_FREE char *state = xformat("%lu %s", source->modified, source->found);
    if (strings_find(&sources->doubted, state) < sources->doubted.count) continue;
    VEC_PUSH(sources->doubted, xstrdup(state));
    inferior_notice(inferior, "%s is newer than the %s, so its lines may not match the code.", source->found,
                    dump ? "dump" : "program");
  }
}
