#include "backend/target/host/library.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/target/host/mapped_file.h"

Library library_lookup(pid_t pid, const char *prefix, Arena *arena) {
  AUTO_FREE Libraries libraries = process_libraries(pid, arena);
  VEC_EACH (library, libraries) {
    if (!starts_with(path_base(library->name), prefix)) continue;
    mapped_file_locate(library, arena);
    return *library;
  }
  return (Library){0};
}

Library library_lookup_libc(pid_t pid, Arena *arena) {
  const Library libc = library_lookup(pid, "libc.so", arena);
  // Before glibc 2.34, the file has a name such as libc-2.28.so.
  return libc.path ? libc : library_lookup(pid, "libc-2.", arena);
}

bool library_is_of_c(const Library *library) {
  const char *name = path_base(library->name);
  return starts_with(name, "libc.so") || starts_with(name, "libc-") || starts_with(name, "libpthread") ||
         starts_with(name, "ld-");
}

bool library_check_loadable(const Library *library, Error *error) {
  return (library->path && !library->is_copy) ||
         FAIL(error, "The program's %s has been %s, and gputui must load that very file; as root, it can.",
              library->name, library->is_deleted ? "deleted or replaced" : "hidden");
}

bool library_check_process(pid_t process, Error *error) {
  AUTO_ARENA Arena *arena = arena_create();
  AUTO_FREE Libraries libraries = process_libraries(process, arena);
  VEC_EACH (library, libraries) {
    const bool is_driver = starts_with(path_base(library->name), "libcuda.so");
    if (!is_driver && !library_is_of_c(library)) continue;
    if (!mapped_file_locate(library, arena))
      return FAIL(error, "Cannot read the %s that process %d has loaded, from its files or from its memory.",
                  library->name, process);
    if (is_driver && !library_check_loadable(library, error)) return false;
  }
  return true;
}

typedef struct {
  int file;
  Elf *elf;
} Opened;

static Opened open_library(const Library *library) {
  const int file = library->path ? open(library->path, O_RDONLY | O_CLOEXEC) : -1;
  elf_version(EV_CURRENT);
  return (Opened){file, file < 0 ? NULL : elf_begin(file, ELF_C_READ_MMAP, NULL)};
}

static void close_library(const Opened *opened) {
  elf_end(opened->elf);
  close_pointee(&opened->file);
}

#define AUTO_OPENED __attribute__((cleanup(close_library)))

// It is 0, except in a program that is linked for a fixed place.
static uint64_t first_address(Elf *elf) {
  GElf_Phdr header;
  for (int at = 0; gelf_getphdr(elf, at, &header); at++)
    if (header.p_type == PT_LOAD) return header.p_vaddr - header.p_offset;
  return 0;
}

LibrarySymbol library_find_symbol(const Library *library, const char *name) {
  AUTO_OPENED const Opened opened = open_library(library);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(opened.elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM) continue;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int at = 0; gelf_getsym(data, at, &symbol); at++)
      if (symbol.st_shndx != SHN_UNDEF &&
          same_text(elf_strptr(opened.elf, header.sh_link, symbol.st_name), name))
        return (LibrarySymbol){.address = library->base - first_address(opened.elf) + symbol.st_value,
                               .size = symbol.st_size};
  }
  return (LibrarySymbol){0};
}

uint64_t library_symbol(const Library *library, const char *name) {
  return library_find_symbol(library, name).address;
}

bool library_function_holds(const Library *library, const char *name, const Addresses *addresses) {
  const LibrarySymbol symbol = library_find_symbol(library, name);
  VEC_EACH (address, *addresses)
    if (*address - symbol.address < symbol.size) return true;
  return false;
}

// A loaded segment, and its address from the library's base.
typedef struct {
  Bytes bytes;
  uint64_t address;
  bool is_code;
} Segment;

static bool segment_at(Elf *elf, int index, Segment *segment) {
  GElf_Phdr header;
  size_t size = 0;
  const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);
  if (!file || !gelf_getphdr(elf, index, &header)) return false;
  *segment = (Segment){
      bytes_slice((Bytes){file, size}, header.p_offset, header.p_type == PT_LOAD ? header.p_filesz : 0),
      header.p_vaddr, header.p_flags & PF_X};
  return true;
}

static const uint8_t *find_in(Bytes bytes, Bytes wanted) {
  return bytes.size ? memmem(bytes.data, bytes.size, wanted.data, wanted.size) : NULL;
}

uint64_t library_find_code(const Library *library, Bytes wanted) {
  AUTO_OPENED const Opened opened = open_library(library);
  Segment segment;
  for (int at = 0; segment_at(opened.elf, at, &segment); at++) {
    const uint8_t *found = segment.is_code ? find_in(segment.bytes, wanted) : NULL;
    if (found) return library->base + segment.address + (uint64_t)(found - segment.bytes.data);
  }
  return 0;
}

static uint64_t find_string(Elf *elf, const char *phrase) {
  Segment segment;
  for (int at = 0; segment_at(elf, at, &segment); at++) {
    const uint8_t *found = find_in(segment.bytes, bytes_of_text(phrase));
    while (found && found > segment.bytes.data && found[-1]) found--;
    if (found) return segment.address + (uint64_t)(found - segment.bytes.data);
  }
  return 0;
}

uint64_t library_find_string_use(const Library *library, const char *phrase) {
  // lea REGISTER, [rip + displacement]
  enum { LEA_SIZE = 7, LEA = 0x8d, REX_MASK = 0xfb, REX_WIDE = 0x48, MODE_MASK = 0xc7, FROM_RIP = 0x05 };
  AUTO_OPENED const Opened opened = open_library(library);
  const uint64_t string = find_string(opened.elf, phrase);
  Segment segment;
  for (int index = 0; string && segment_at(opened.elf, index, &segment); index++) {
    for (size_t at = 0; segment.is_code && at + LEA_SIZE <= segment.bytes.size; at++) {
      const uint8_t *code = segment.bytes.data + at;
      if (code[1] != LEA || (code[0] & REX_MASK) != REX_WIDE || (code[2] & MODE_MASK) != FROM_RIP) continue;
      int32_t displacement;
      memcpy(&displacement, code + 3, sizeof displacement);
      if (segment.address + at + LEA_SIZE + (uint64_t)(int64_t)displacement == string)
        return library->base + segment.address + at;
    }
  }
  return 0;
}
