#include "backend/target/core/core_table.h"

#include "backend/target/core/core_header.h"
#include "backend/target/core/salvage.h"

// What the file's own table, or the part of it that is there, amounts to.
typedef struct {
  Bytes headers;
  uint64_t stated_count;  // 0 if not even that is there
  size_t outside;         // sections that reach past the end of the file
  size_t warp_tables;
  bool has_devices, lacks_threads;
} Own;

static size_t count_of(Bytes headers) { return headers.size / sizeof(Elf64_Shdr); }

static Elf64_Shdr header_at(Bytes headers, size_t number) {
  Elf64_Shdr header;
  bytes_copy(headers, number * sizeof header, &header, sizeof header);
  return header;
}

static bool read_own(const CoreFile *file, const Elf64_Ehdr *start, Own *own, Error *error) {
  const Bytes rest = start->e_shoff
                         ? bytes_slice(file->bytes, start->e_shoff, file->bytes.size - start->e_shoff)
                         : (Bytes){0};
  *own = (Own){.stated_count = start->e_shnum ? start->e_shnum : header_at(rest, 0).sh_size};
  if (own->stated_count > MOST_CORE_SECTIONS)
    return FAIL(error, "%s lists more than %s sections, which is gputui's limit.", file->path,
                with_commas(MOST_CORE_SECTIONS).text);
  own->headers = bytes_slice(rest, 0, MIN(own->stated_count, count_of(rest)) * sizeof(Elf64_Shdr));
  for (size_t number = 1; number < count_of(own->headers); number++) {
    const Elf64_Shdr header = header_at(own->headers, number);
    const uint32_t kind = header.sh_type - CORE_SECTION_BASE;
    const bool is_inside = bytes_slice(file->bytes, header.sh_offset, header.sh_size).data;
    // A file that was given its size first and then not filled has zeros here.
    if (header.sh_type == SHT_NULL) own->headers.size = number * sizeof header;
    own->outside += !is_inside;
    own->has_devices |= is_inside && kind == CORE_DEVICES;
    own->warp_tables += is_inside && kind == CORE_WARPS;
    own->lacks_threads |= !is_inside && kind >= CORE_SMS && kind <= CORE_LANES;
  }
  return true;
}

// "is cut off after 14.5 MB, with 175.1 kB missing"
static void describe_cut(const CoreFile *file, const Elf64_Ehdr *start, const Own *own, Text *text) {
  const uint64_t size = file->bytes.size;
  const uint64_t whole =
      start->e_shoff + (own->stated_count ? own->stated_count : SHN_LORESERVE) * sizeof(Elf64_Shdr);
  if (!start->e_shoff)
    text_printf(text, "is cut off after %s, and does not say how much should follow", size_label(size).text);
  else if (whole <= size)
    text_add(text, "is damaged: its table of sections is blank or unreadable");
  else
    text_printf(text, "is cut off after %s, with %s%s missing", size_label(size).text,
                own->stated_count ? "" : "at least ", size_label(whole - size).text);
}

// Only the file's own table has the addresses of global memory. Returns whether it had them all.
static bool add_global_memory(Salvage *salvage, const Own *own) {
  for (size_t number = 1; number < count_of(own->headers); number++) {
    const Elf64_Shdr header = header_at(own->headers, number);
    const uint32_t kind = header.sh_type - CORE_SECTION_BASE;
    if (kind == CORE_GLOBAL || kind == CORE_MANAGED) VEC_PUSH(salvage->sections, header);
  }
  return own->has_devices || !salvage->has_global_memory;
}

static void use_salvage(CoreTable *table, Salvage *salvage, const Own *own) {
  const bool has_memory = add_global_memory(salvage, own);
  table->rebuilt = salvage->sections.items;
  table->headers = (Bytes){table->rebuilt, salvage->sections.count * sizeof(Elf64_Shdr)};
  table->lacks_threads = !salvage->is_complete;
  table->lacks_sms = salvage->threads && !salvage->knows_sms;
  if (salvage->is_complete)
    text_add(&table->loss, " Every thread was recovered.");
  else if (salvage->threads)
    text_printf(&table->loss, " %s thread%s recovered; there may have been more.",
                with_commas(salvage->threads).text, salvage->threads == 1 ? " was" : "s were");
  else
    text_add(&table->loss, " No thread could be recovered.");
  if (!has_memory) text_add(&table->loss, " The addresses of global memory are lost.");
  if (table->lacks_sms)
    text_add(&table->loss, " The SMs' numbers are lost; those shown only count the busy ones.");
}

static bool recover(CoreTable *table, const CoreFile *file, const Elf64_Ehdr *start, const Own *own,
                    Progress *progress, Error *error) {
  AUTO_FREE Text cut = {0};
  describe_cut(file, start, own, &cut);
  text_printf(&table->loss, "This dump %s.", cut.data);
  const char *before = progress_set(progress, "recovering the cut-off dump");
  Salvage salvage = salvage_dump(file, progress);
  progress_set(progress, before);
  const bool is_cancelled = progress_cancelled(progress);
  // A driver that lays its dumps out in another way gets further with what is left of its own table.
  const bool own_is_better = own->has_devices && !salvage.is_complete && own->warp_tables >= salvage.blocks;
  if (!is_cancelled && !own_is_better && salvage.sections.count) {
    use_salvage(table, &salvage, own);
    return true;
  }
  VEC_FREE(salvage.sections);
  if (is_cancelled) return FAIL(error, "Recovering %s was cancelled.", file->path);
  if (!own->has_devices)
    return FAIL(error, "%s %s, and no description of a GPU, which follows global memory, is in what is left.",
                file->path, cut.data);
  table->headers = own->headers;
  table->lacks_threads = true;
  text_printf(&table->loss, " Only %s of its %s sections can be found, so threads may be missing.",
              with_commas(count_of(own->headers)).text, with_commas(own->stated_count).text);
  return true;
}

bool core_table_init(CoreTable *table, const CoreFile *file, Progress *progress, Error *error) {
  *table = (CoreTable){0};
  Elf64_Ehdr start;
  Own own;
  if (!core_header_read(file->bytes, file->path, &start, error) || !read_own(file, &start, &own, error))
    return false;
  if (count_of(own.headers) < own.stated_count || !own.has_devices)
    return recover(table, file, &start, &own, progress, error);
  table->headers = own.headers;
  table->names = start.e_shstrndx == SHN_XINDEX ? header_at(own.headers, 0).sh_link : start.e_shstrndx;
  table->lacks_threads = own.lacks_threads;
  if (own.outside)
    text_printf(&table->loss, "This dump is cut off or damaged: it lacks %s of its %s sections.",
                with_commas(own.outside).text, with_commas(own.stated_count).text);
  else if (file->ends_early)
    text_add(&table->loss,
             "This dump is cut off at its very end: only the checksum of its compressed data is missing.");
  return true;
}

void core_table_deinit(CoreTable *table) {
  free(table->rebuilt);
  text_free(&table->loss);
}
