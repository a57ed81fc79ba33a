#include "backend/target/live/process.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "backend/base/file.h"

static int open_memory(pid_t pid) { return open(label_format("/proc/%d/mem", pid).text, O_RDWR | O_CLOEXEC); }

bool process_read(pid_t pid, uint64_t address, void *bytes, size_t size) {
  AUTO_CLOSE const int memory = open_memory(pid);
  return memory >= 0 && pread(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

bool process_write(pid_t pid, uint64_t address, const void *bytes, size_t size) {
  AUTO_CLOSE const int memory = open_memory(pid);
  return memory >= 0 && pwrite(memory, bytes, size, (off_t)address) == (ssize_t)size;
}

uint64_t process_status(pid_t pid, const char *field, int base) {
  AUTO_FREE Text status = {0};
  Error ignored;
  if (!file_read_text(label_format("/proc/%d/status", pid).text, &status, &ignored)) return 0;
  const Label heading = label_format("\n%s:", field);
  const char *found = strstr(status.data, heading.text);
  return found ? strtoull(found + strlen(heading.text), NULL, base) : 0;
}

Library process_library(pid_t pid, const char *prefix) {
  AUTO_FREE Text maps = {0};
  Error ignored;
  if (!file_read_text(label_format("/proc/%d/maps", pid).text, &maps, &ignored)) return (Library){0};
  char *cursor = maps.data;
  for (const char *line; (line = next_line(&cursor));) {
    const char *path = strchr(line, '/');
    if (path && starts_with(path_base(path), prefix))
      return (Library){xstrdup(path), strtoull(line, NULL, 16)};
  }
  return (Library){0};
}

static uint64_t find_export(Elf *elf, const char *name) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM) continue;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int at = 0; gelf_getsym(data, at, &symbol); at++)
      if (symbol.st_shndx != SHN_UNDEF && same_text(elf_strptr(elf, header.sh_link, symbol.st_name), name))
        return symbol.st_value;
  }
  return 0;
}

uint64_t library_symbol(const Library *library, const char *name) {
  AUTO_CLOSE const int file = library->path ? open(library->path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return 0;
  elf_version(EV_CURRENT);
  Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
  const uint64_t offset = elf ? find_export(elf, name) : 0;
  elf_end(elf);
  return offset ? library->base + offset : 0;
}
