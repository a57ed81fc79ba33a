#include "backend/control/program_file.h"

#include "backend/base/file.h"
#include "backend/symbols/module_reader.h"

char *program_file_path(const Inferior *inferior) {
  if (inferior->attached_pid) return xformat("/proc/%d/exe", inferior->attached_pid);
  char *const *arguments = inferior->invocation->launch.arguments;
  return arguments ? path_find_program(*arguments) : NULL;
}

void program_file_open(ProgramFile *file, const Inferior *inferior, size_t most_bytes) {
  *file = (ProgramFile){.bytes_left = most_bytes};
  AUTO_FREE char *path = program_file_path(inferior);
  Error ignored;
  if (!path || !fatbin_open(&file->fatbin, path, &ignored)) {
    file->next = SIZE_MAX;
    return;
  }
  VEC_EACH (stored, file->fatbin.images)
    if (stored->kind == FATBIN_CUBIN) file->sm_version = MAX(file->sm_version, stored->sm_version);
}

static void drop_module(ProgramFile *file) {
  if (file->module) module_destroy(file->module);
  arena_release(file->image.arena);
  file->module = NULL;
  file->image = (Image){0};
}

Module *program_file_next(ProgramFile *file) {
  drop_module(file);
  while (!file->module && file->next < file->fatbin.images.count) {
    const FatbinImage *stored = &file->fatbin.images.items[file->next++];
    if (stored->kind != FATBIN_CUBIN || stored->sm_version != file->sm_version) continue;
    const uint64_t size = MAX(stored->size, stored->stored.size);
    file->is_cut |= size > file->bytes_left;
    if (size > file->bytes_left) continue;
    file->bytes_left -= size;
    file->image.arena = arena_create();
    Error ignored;
    if (fatbin_unpack(stored, file->image.arena, &file->image.bytes, &ignored))
      file->module = module_create(&file->image);
    else
      drop_module(file);
  }
  return file->module;
}

void program_file_close(ProgramFile *file) {
  drop_module(file);
  fatbin_close(&file->fatbin);
}
