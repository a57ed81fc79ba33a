// Commands that list what the loaded GPU code has: its files, functions, variables and modules.
#include "backend/commands/name_pattern.h"
#include "backend/commands/output.h"
#include "backend/symbols/cubin_sections.h"
#include "backend/symbols/demangle.h"

typedef struct {
  const Call *call;
  const NamePattern *pattern;
  Arena *arena;
  Strings files;  // that have been listed
  json_t *list;
} Inventory;

static bool is_wanted(const Inventory *inventory, const char *name) {
  return name_pattern_matches(inventory->pattern, name);
}

static void add_files(Inventory *inventory, Module *module) {
  const LineTable *table = line_table_of(module);
  for (const LineUnit *unit = table->units; unit < table->units + table->unit_count; unit++) {
    for (const SourceRef *file = unit->files; file < unit->files + unit->file_count; file++) {
      if (!is_wanted(inventory, file->path) ||
          strings_find(&inventory->files, file->path) < inventory->files.count)
        continue;
      VEC_PUSH(inventory->files, xstrdup(file->path));
      json_array_append_new(inventory->list, json_of_text(file->path));
      text_printf(inventory->call->text, "%s\n", file->path);
    }
  }
}

static void add_functions(Inventory *inventory, Module *module) {
  VEC_EACH (function, module->functions) {
    const char *name = function_name(function);
    if (!is_wanted(inventory, name)) continue;
    const Code start = {.function = function, .address = function->start};
    const SourcePosition position = innermost_place(start);
    const uint64_t pc = code_pc(start);
    json_t *row = json_add_row(inventory->list);
    json_put_place(row, name, place_line(&position));
    json_put(row, "address", pc ? json_of_address(pc) : json_null());
    json_put(row, "kernel", json_boolean(function->is_kernel));
    text_printf(inventory->call->text, "%s\t%s\t%s\t%s\n", function_text(inventory->arena, name),
                function->is_kernel ? "kernel" : "device", pc ? label_format("0x%lx", pc).text : "not loaded",
                place_text(inventory->arena, place_line(&position)));
  }
}

static bool is_managed(const Module *module, const DataSymbol *data) {
  enum { MANAGED_MARK = 0x04 };
  Elf_Data *table = elf_getdata(cubin_find_section(module->elf, ".symtab"), NULL);
  GElf_Sym symbol;
  for (int at = 0; table && gelf_getsym(table, at, &symbol); at++)
    if (symbol.st_value == data->address.offset && symbol.st_other & MANAGED_MARK) return true;
  return false;
}

static void add_variables(Inventory *inventory, Module *module) {
  VEC_EACH (symbol, module->data) {
    AUTO_FREE char *name = demangle_name(symbol->symbol);
    const bool is_compilers = *symbol->symbol == '$' || strchr(name, '.');
    if (is_compilers || !is_wanted(inventory, name)) continue;
    if (inventory->call->variant == INVENTORY_MANAGED && !is_managed(module, symbol)) continue;
    const char *space = space_name(symbol->address.space);
    json_array_append_new(inventory->list, json_pack("{sosssoso}", "name", json_of_text(name), "space", space,
                                                     "address", json_of_address(symbol->address.offset),
                                                     "size", json_of_count(symbol->size)));
    text_printf(inventory->call->text, "%s\t%s\t0x%lx\t%s\n", name, space, symbol->address.offset,
                size_label(symbol->size).text);
  }
}

static void add_module(Inventory *inventory, Module *module) {
  const char *first = module->functions.count ? function_name(module->functions.items) : NULL;
  if (!is_wanted(inventory, first ? first : "")) return;
  json_t *row = json_add_row(inventory->list);
  json_put(row, "type", json_string(label_format("sm_%u", module->sm_version).text));
  json_put(row, "size", json_of_count(module->image->bytes.size));
  json_put(row, "functions", json_of_count(module->functions.count));
  text_printf(inventory->call->text, "GPU module for sm_%u\t%s\t%zu function%s%s%s\n", module->sm_version,
              size_label(module->image->bytes.size).text, module->functions.count,
              plural(module->functions.count), first ? ", from " : "",
              first ? function_text(inventory->arena, first) : "");
}

typedef void ModuleLister(Inventory *inventory, Module *module);

// A dump has the driver's own modules too, which have no lines, so those with lines are listed first.
static void add_modules(Inventory *inventory, ModuleLister *add, bool with_lines) {
  const Inferior *inferior = inventory->call->debugger->inferior;
  VEC_EACH (module, inferior->program.modules) {
    if ((*module)->image->is_system || progress_cancelled(inferior->progress)) continue;
    const bool has_lines = cubin_find_section((*module)->elf, ".debug_line");
    if (has_lines == with_lines) add(inventory, *module);
  }
}

bool handle_inventory(const Call *call) {
  static const struct {
    const char *key, *noun;
    ModuleLister *add;
  } kinds[] = {[INVENTORY_FILES] = {"files", "source file", add_files},
               [INVENTORY_FUNCTIONS] = {"functions", "function", add_functions},
               [INVENTORY_VARIABLES] = {"variables", "global variable", add_variables},
               [INVENTORY_MANAGED] = {"variables", "__managed__ variable", add_variables},
               [INVENTORY_MODULES] = {"modules", "module", add_module}};
  Inferior *inferior = call->debugger->inferior;
  AUTO_NAME_PATTERN NamePattern pattern = {0};
  if (!inferior_need_stop(inferior, call->error) || !name_pattern_parse(call, &pattern)) return false;
  Inventory inventory = {
      .call = call, .pattern = &pattern, .list = json_put_list(call->fields, kinds[call->variant].key)};

  inventory.arena = arena_create();
  inferior_load_all_code(inferior);
  add_modules(&inventory, kinds[call->variant].add, true);
  add_modules(&inventory, kinds[call->variant].add, false);
  arena_release(inventory.arena);
  strings_free(&inventory.files);

  text_align_columns(call->text, 0);
  if (!json_array_size(inventory.list))
    text_printf(call->text, "The GPU code that is loaded has no %s%s.\n", pattern.is_given ? "such " : "",
                kinds[call->variant].noun);
  return !progress_cancelled(inferior->progress) || FAIL(call->error, "Cancelled.");
}
