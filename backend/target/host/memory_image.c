#include "backend/target/host/memory_image.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_SEGMENTS = 64, MOST_DYNAMIC_ENTRIES = 1024, CHUNK_SIZE = 1 << 20 };
static const uint64_t largest_image = (uint64_t)4 << 30;

typedef struct {
  const Library *library;
  int file;
  Elf64_Ehdr header;
  Elf64_Phdr segments[MOST_SEGMENTS];
  uint64_t bias;  // from the file's addresses to the process's
  uint64_t size;
} Rebuild;

static bool write_at(const Rebuild *image, uint64_t offset, const void *bytes, size_t size) {
  return pwrite(image->file, bytes, size, (off_t)offset) == (ssize_t)size;
}

static const Elf64_Phdr *find_segment(const Rebuild *image, uint32_t type) {
  for (size_t at = 0; at < image->header.e_phnum; at++)
    if (image->segments[at].p_type == type) return &image->segments[at];
  return NULL;
}

static bool read_headers(Rebuild *image) {
  const Library *library = image->library;
  const Elf64_Ehdr *header = &image->header;
  if (!process_read(library->process, library->base, &image->header, sizeof *header) ||
      memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
      header->e_phnum > MOST_SEGMENTS ||
      !process_read(library->process, library->base + header->e_phoff, image->segments,
                    header->e_phnum * sizeof(Elf64_Phdr)))
    return false;
  const Elf64_Phdr *first = find_segment(image, PT_LOAD);
  if (first) image->bias = library->base - (first->p_vaddr - first->p_offset);
  return first;
}

static bool copy_segment(Rebuild *image, const Elf64_Phdr *segment) {
  if (segment->p_offset > largest_image || segment->p_filesz > largest_image) return false;
  AUTO_FREE uint8_t *chunk = xcalloc(CHUNK_SIZE, 1);
  for (uint64_t done = 0; done < segment->p_filesz; done += CHUNK_SIZE) {
    const size_t size = MIN(CHUNK_SIZE, segment->p_filesz - done);
    if (!process_read(image->library->process, image->bias + segment->p_vaddr + done, chunk, size) ||
        !write_at(image, segment->p_offset + done, chunk, size))
      return false;
  }
  image->size = MAX(image->size, segment->p_offset + segment->p_filesz);
  return true;
}

// Of an address in the dynamic section, which the loader may or may not have relocated; 0 if it is in no
// segment.
static uint64_t offset_of(const Rebuild *image, uint64_t address) {
  if (address >= image->library->base) address -= image->bias;
  for (const Elf64_Phdr *segment = image->segments; segment < image->segments + image->header.e_phnum;
       segment++)
    if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
      return address - segment->p_vaddr + segment->p_offset;
  return 0;
}

static bool names_table(Elf64_Sxword tag) {
  return tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH || tag == DT_VERSYM || tag == DT_VERDEF ||
         tag == DT_VERNEED || tag == DT_RELA || tag == DT_JMPREL;
}

// The table of symbols has no size of its own. It ends where the next table starts.
static void describe_symbols(const Rebuild *image, Elf64_Shdr *symbols, Elf64_Shdr *names) {
  const Elf64_Phdr *dynamic = find_segment(image, PT_DYNAMIC);
  Elf64_Dyn entries[MOST_DYNAMIC_ENTRIES + 1] = {0};
  if (!dynamic || pread(image->file, entries, MIN(dynamic->p_filesz, sizeof entries - sizeof *entries),
                        (off_t)dynamic->p_offset) <= 0)
    return;
  for (const Elf64_Dyn *entry = entries; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_SYMTAB) symbols->sh_offset = offset_of(image, entry->d_un.d_ptr);
    if (entry->d_tag == DT_STRTAB) names->sh_offset = offset_of(image, entry->d_un.d_ptr);
    if (entry->d_tag == DT_STRSZ) names->sh_size = entry->d_un.d_val;
  }
  uint64_t end = UINT64_MAX;
  for (const Elf64_Dyn *entry = entries; entry->d_tag != DT_NULL; entry++) {
    const uint64_t offset = names_table(entry->d_tag) ? offset_of(image, entry->d_un.d_ptr) : 0;
    if (offset > symbols->sh_offset) end = MIN(end, offset);
  }
  if (symbols->sh_offset && end != UINT64_MAX)
    symbols->sh_size = (end - symbols->sh_offset) / sizeof(Elf64_Sym) * sizeof(Elf64_Sym);
}

// The table of sections is never mapped, so one is made that has what the readers of symbols need.
static bool add_sections(Rebuild *image) {
  enum { SYMBOLS = 1, NAMES, SECTION_COUNT };
  Elf64_Shdr sections[SECTION_COUNT] = {
      [SYMBOLS] = {.sh_type = SHT_DYNSYM, .sh_link = NAMES, .sh_info = 1, .sh_entsize = sizeof(Elf64_Sym)},
      [NAMES] = {.sh_type = SHT_STRTAB}};
  describe_symbols(image, &sections[SYMBOLS], &sections[NAMES]);
  image->header.e_shoff = (image->size / sizeof(Elf64_Shdr) + 1) * sizeof(Elf64_Shdr);
  image->header.e_shentsize = sizeof(Elf64_Shdr);
  image->header.e_shnum = SECTION_COUNT;
  image->header.e_shstrndx = NAMES;
  return write_at(image, image->header.e_shoff, sections, sizeof sections) &&
         write_at(image, 0, &image->header, sizeof image->header);
}

static int rebuild(const Library *library) {
  Rebuild image = {.library = library};
  if (!read_headers(&image)) return -1;
  image.file = memfd_create("library", MFD_CLOEXEC);
  bool ok = image.file >= 0;
  for (size_t at = 0; ok && at < image.header.e_phnum; at++)
    ok = image.segments[at].p_type != PT_LOAD || copy_segment(&image, &image.segments[at]);
  if (ok && add_sections(&image)) return image.file;
  close_pointee(&image.file);
  return -1;
}

typedef struct {
  uint64_t base, inode;
  dev_t device;
  int file;
} KeptImage;

int memory_image_of(const Library *library) {
  // A forked child shares its parent's. An inode that is used again for another file is mapped somewhere
  // else.
  static VEC(KeptImage) kept;
  VEC_EACH (image, kept)
    if (image->base == library->base && image->inode == library->inode && image->device == library->device)
      return image->file;
  const int file = rebuild(library);
  if (file >= 0)
    VEC_PUSH(
        kept,
        (KeptImage){.base = library->base, .inode = library->inode, .device = library->device, .file = file});
  return file;
}
