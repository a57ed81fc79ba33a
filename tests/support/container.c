#include "tests/support/container.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const char *usual_libc(void) {
  Dl_info info;
  assert_true(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &info));
  AUTO_FREE char *path = realpath(info.dli_fname, NULL);
  return format("%s", path);
}

typedef struct {
  uint8_t *bytes;
  Elf64_Sym *symbols;
  size_t symbol_count;
  const char *names;
} Libc;

static Elf64_Sym symbol_named(const Libc *libc, const char *name) {
  for (size_t at = 0; at < libc->symbol_count; at++)
    if (strcmp(libc->names + libc->symbols[at].st_name, name) == 0) return libc->symbols[at];
  FAIL_TEST("the C library has no %s", name);
}

// The name goes to the room of a function that no test calls, where there is a copy of the first instruction
// or two and a jump to the rest. In the C library an address in the code is also its offset in the file.
static void move_function(const Libc *libc, const char *name, const char *unused) {
  static const uint8_t end_branch[] = {0xf3, 0x0f, 0x1e, 0xfa}, lower_stack[] = {0x48, 0x83, 0xec};
  enum { JUMP = 0xe9, JUMP_SIZE = 5, HALT = 0xf4, WIDE = 0x41, PUSH = 0x50, PUSH_MASK = 0xf8 };
  const uint64_t from = symbol_named(libc, name).st_value, to = symbol_named(libc, unused).st_value;
  uint8_t *old = libc->bytes + from, *moved = libc->bytes + to;
  size_t size = old[0] == WIDE ? 2 : 1;
  if (memcmp(old, end_branch, sizeof end_branch) == 0 || memcmp(old, lower_stack, sizeof lower_stack) == 0)
    size = 4;
  else if ((old[size - 1] & PUSH_MASK) != PUSH)
    FAIL_TEST("%s starts with an instruction that cannot be moved", name);
  const int32_t distance = (int32_t)(from - to - JUMP_SIZE);
  memcpy(moved, old, size);
  moved[size] = JUMP;
  memcpy(moved + size + 1, &distance, sizeof distance);
  old[0] = HALT;
  for (size_t at = 0; at < libc->symbol_count; at++)
    if (libc->symbols[at].st_value == from) libc->symbols[at].st_value = to;
}

const char *make_other_libc(const char *path) {
  struct stat status;
  assert_int_equal(stat(usual_libc(), &status), 0);
  const size_t size = (size_t)status.st_size;
  AUTO_FREE uint8_t *bytes = xcalloc(size, 1);
  FILE *file = fopen(usual_libc(), "rb");
  assert_int_equal(fread(bytes, 1, size, file), size);
  fclose(file);
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + ((const Elf64_Ehdr *)bytes)->e_shoff),
                   *table = sections;
  while (table->sh_type != SHT_DYNSYM) table++;
  const Libc libc = {.bytes = bytes,
                     .symbols = (Elf64_Sym *)(bytes + table->sh_offset),
                     .symbol_count = table->sh_size / sizeof(Elf64_Sym),
                     .names = (const char *)bytes + sections[table->sh_link].sh_offset};
  // Before glibc 2.34 another file starts threads.
  move_function(&libc, dlvsym(RTLD_DEFAULT, "pthread_create", "GLIBC_2.34") ? "pthread_create" : "prctl",
                "rexec_af");
  unlink(path);
  file = fopen(path, "wb");
  assert_int_equal(fwrite(bytes, 1, size, file), size);
  fclose(file);
  chmod(path, 0755);
  return path;
}

pid_t job_start_with_mount(const char *file, const char *place, const char *const *arguments) {
  const char *const start[] = {
      "unshare", "-m", "sh", "-c", "mount --bind \"$0\" \"$1\" && shift && exec \"$@\"", file, place};
  AUTO_FREE VEC(const char *) all = {0};
  for (size_t at = 0; at < COUNT_OF(start); at++) VEC_PUSH(all, start[at]);
  while (*arguments) VEC_PUSH(all, *arguments++);
  VEC_PUSH(all, NULL);
  return job_start(all.items);
}
