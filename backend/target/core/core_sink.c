#include "backend/target/core/core_sink.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "backend/target/target.h"

enum { CUDA_ABI = 0x33, CUDA_ABI_VERSION = 7 };

static const char *const section_names[CORE_KIND_COUNT] = {[CORE_GLOBAL] = ".cudbg.global",
                                                           [CORE_LOCAL] = ".cudbg.local",
                                                           [CORE_SHARED] = ".cudbg.shared",
                                                           [CORE_REGISTERS] = ".cudbg.regs",
                                                           [CORE_IMAGE] = ".cudbg.relfimg",
                                                           [CORE_RETURNS] = ".cudbg.bt",
                                                           [CORE_DEVICES] = ".cudbg.devtbl",
                                                           [CORE_CONTEXTS] = ".cudbg.ctxtbl",
                                                           [CORE_SMS] = ".cudbg.smtbl",
                                                           [CORE_GRIDS] = ".cudbg.gridtbl",
                                                           [CORE_BLOCKS] = ".cudbg.ctatbl",
                                                           [CORE_WARPS] = ".cudbg.wptbl",
                                                           [CORE_LANES] = ".cudbg.lntbl",
                                                           [CORE_MODULES] = ".cudbg.modtbl",
                                                           [CORE_PREDICATES] = ".cudbg.pred",
                                                           [CORE_PARAMETERS] = ".cudbg.param",
                                                           [CORE_UNIFORM_REGISTERS] = ".cudbg.uregs",
                                                           [CORE_UNIFORM_PREDICATES] = ".cudbg.upred",
                                                           [CORE_BANKS] = ".cudbg.cbankstbl"};

// With its terminator.
static uint32_t add_string(Text *table, const char *string) {
  const size_t place = table->length;
  text_append(table, string, strlen(string) + 1);
  return (uint32_t)place;
}

static void put(CoreSink *sink, Bytes bytes) {
  if (!sink->cause && bytes.size && fwrite(bytes.data, bytes.size, 1, sink->file) != 1) sink->cause = errno;
  sink->size += bytes.size;
  atomic_store(&sink->progress->bytes, sink->size);
}

static SectionNumber add_section(CoreSink *sink, Elf64_Shdr header, Bytes bytes) {
  header.sh_offset = sink->size;
  header.sh_size = bytes.size;
  VEC_PUSH(sink->headers, header);
  put(sink, bytes);
  return (SectionNumber)sink->headers.count - 1;
}

static Elf64_Shdr header_for(CoreSink *sink, CoreKind kind, CoreParent parent) {
  if (!sink->name_of[kind]) sink->name_of[kind] = add_string(&sink->names, section_names[kind]);
  return (Elf64_Shdr){.sh_name = sink->name_of[kind],
                      .sh_type = CORE_SECTION_BASE + kind,
                      .sh_flags = SHF_ALLOC,
                      .sh_link = parent.table,
                      .sh_info = parent.row};
}

bool core_sink_open(CoreSink *sink, int file, Progress *progress, Error *error) {
  *sink = (CoreSink){.file = fdopen(fcntl(file, F_DUPFD_CLOEXEC, 0), "w"), .progress = progress};
  if (!sink->file) return target_check_dump_written(errno, error);
  add_string(&sink->names, "");
  add_string(&sink->strings, "");
  VEC_PUSH(sink->headers, (Elf64_Shdr){0});
  put(sink, (Bytes){(const uint8_t *)&(Elf64_Ehdr){.e_type = ET_NONE}, sizeof(Elf64_Ehdr)});
  return true;
}

bool core_sink_is_sound(const CoreSink *sink) { return !sink->cause && !progress_cancelled(sink->progress); }

SectionNumber core_sink_table(CoreSink *sink, CoreKind kind, CoreParent parent, Bytes rows, size_t row_size) {
  Elf64_Shdr header = header_for(sink, kind, parent);
  header.sh_entsize = row_size;
  return add_section(sink, header, rows);
}

void core_sink_memory(CoreSink *sink, CoreKind kind, CoreParent parent, uint64_t address, Bytes bytes) {
  Elf64_Shdr header = header_for(sink, kind, parent), *last = &sink->headers.items[sink->headers.count - 1];
  if (kind == CORE_GLOBAL && last->sh_type == header.sh_type && last->sh_addr + last->sh_size == address) {
    last->sh_size += bytes.size;
    put(sink, bytes);
    return;
  }
  header.sh_addr = address;
  add_section(sink, header, bytes);
}

uint64_t core_sink_string(CoreSink *sink, const char *string) { return add_string(&sink->strings, string); }

static SectionNumber add_string_table(CoreSink *sink, const char *name, const Text *table) {
  const Elf64_Shdr header = {.sh_name = add_string(&sink->names, name), .sh_type = SHT_STRTAB};
  return add_section(sink, header, (Bytes){(const uint8_t *)table->data, table->length});
}

// A count that does not fit the file's header goes into the first section's.
static Elf64_Ehdr add_tables(CoreSink *sink) {
  add_string_table(sink, ".strtab", &sink->strings);
  const SectionNumber names = add_string_table(sink, ".shstrtab", &sink->names);
  const size_t count = sink->headers.count;
  const bool fits = count < SHN_LORESERVE;
  if (!fits) sink->headers.items[0] = (Elf64_Shdr){.sh_size = count, .sh_link = names};
  const Elf64_Ehdr start = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                        EV_CURRENT, CUDA_ABI, CUDA_ABI_VERSION},
                            .e_type = ET_CORE,
                            .e_machine = CORE_MACHINE,
                            .e_version = EV_CURRENT,
                            .e_shoff = sink->size,
                            .e_ehsize = sizeof start,
                            .e_shentsize = sizeof(Elf64_Shdr),
                            .e_shnum = fits ? (uint16_t)count : 0,
                            .e_shstrndx = fits ? (uint16_t)names : SHN_XINDEX};
  put(sink, (Bytes){(const uint8_t *)sink->headers.items, count * sizeof(Elf64_Shdr)});
  return start;
}

bool core_sink_close(CoreSink *sink, Error *error) {
  const Elf64_Ehdr start = add_tables(sink);
  const bool is_whole = fflush(sink->file) == 0 && pwrite(fileno(sink->file), &start, sizeof start, 0) > 0;
  if (!is_whole && !sink->cause) sink->cause = errno;
  if (fclose(sink->file) != 0 && !sink->cause) sink->cause = errno;
  VEC_FREE(sink->headers);
  text_free(&sink->names);
  text_free(&sink->strings);
  atomic_store(&sink->progress->bytes, 0);
  return target_check_dump_written(progress_cancelled(sink->progress) ? ECANCELED : sink->cause, error);
}
