/* libdw's own searches go through all symbols for each address, of which libtorch has hundreds of
 * thousands, and miss the units of Clang, which writes no .debug_aranges. So each kind of range is
 * listed and sorted once. */
#include "profile/symbols.h"

#include "base/memory.h"
#include "base/text.h"
#include "profile/function_name.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

struct range {
    uint64_t start, end;
    const char *symbol;
    Dwarf_Die die;
    size_t unit;
};

struct ranges {
    struct range *all;
    size_t count;
};

struct unit {
    Dwarf_Die die;
    Dwarf_Die contents; /* with -gsplit-dwarf, these are in another file */
    struct ranges functions;
    bool is_listed;
};

struct symbols {
    Dwfl *session;
    Dwarf_Addr bias; /* of the debug information */
    struct ranges named, compiled;
    struct unit *units;
    size_t unit_count;
};

static void add_range(struct ranges *ranges, struct range range)
{
    ranges->all = memory_extend(ranges->all, ranges->count, sizeof range);
    ranges->all[ranges->count++] = range;
}

/* Code that the linker dropped is left at address 0. */
static void add_ranges_of(struct ranges *ranges, Dwarf_Die *die, size_t unit)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start && end > start)
            add_range(ranges, (struct range){start, end, .die = *die, .unit = unit});
}

static int by_start(const void *a, const void *b)
{
    const struct range *x = a, *y = b;
    return (x->start > y->start) - (x->start < y->start);
}

static void sort_ranges(struct ranges *ranges)
{
    if (ranges->count)
        qsort(ranges->all, ranges->count, sizeof *ranges->all, by_start);
}

static struct range *range_at(const struct ranges *ranges, uint64_t address)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (ranges->all[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < ranges->all[low - 1].end ? &ranges->all[low - 1] : NULL;
}

static void list_symbols(struct symbols *symbols, Dwfl_Module *module)
{
    for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
            add_range(&symbols->named, (struct range){start, start + symbol.st_size, name});
    }
    sort_ranges(&symbols->named);
}

static void list_units(struct symbols *symbols, Dwfl_Module *module)
{
    Dwarf *dwarf = dwfl_module_getdwarf(module, &symbols->bias);
    struct unit unit = {0};
    uint8_t type;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, &type, &unit.die, &unit.contents) == 0;) {
        if (type != DW_UT_skeleton || !unit.contents.addr)
            unit.contents = unit.die;
        add_ranges_of(&symbols->compiled, &unit.die, symbols->unit_count);
        symbols->units = memory_extend(symbols->units, symbols->unit_count, sizeof unit);
        symbols->units[symbols->unit_count++] = unit;
    }
    sort_ranges(&symbols->compiled);
}

struct symbols *symbols_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    /* Otherwise libdw would ask a debuginfod server for the debug information of every system
     * library. */
    unsetenv("DEBUGINFOD_URLS");

    struct symbols *symbols = memory_new(1, sizeof *symbols);
    symbols->session = memory_require(dwfl_begin(&callbacks));
    Dwfl_Module *module = dwfl_report_elf(symbols->session, path, path, -1, 0, true);
    if (!module || dwfl_report_end(symbols->session, NULL, NULL) != 0) {
        symbols_close(symbols);
        return NULL;
    }
    list_symbols(symbols, module);
    list_units(symbols, module);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    FOR_EACH (unit, symbols->units, symbols->unit_count)
        free(unit->functions.all);
    free(symbols->units);
    free(symbols->named.all);
    free(symbols->compiled.all);
    dwfl_end(symbols->session);
    free(symbols);
}

/* A function may be defined in a namespace, a class, or another function. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the source's scopes */
static void list_functions(struct ranges *functions, Dwarf_Die *scope)
{
    Dwarf_Die die;
    for (int none = dwarf_child(scope, &die); !none; none = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram)
            add_ranges_of(functions, &die, 0);
        if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
            list_functions(functions, &die);
    }
}

/* The function at the address, then each that is inlined there. Returns how many. */
static size_t find_scopes(struct unit *unit, uint64_t address, Dwarf_Die *scopes)
{
    if (!unit->is_listed) {
        list_functions(&unit->functions, &unit->contents);
        sort_ranges(&unit->functions);
        unit->is_listed = true;
    }
    const struct range *function = range_at(&unit->functions, address);
    if (!function)
        return 0;
    size_t count = 0;
    scopes[count++] = function->die;
    Dwarf_Die die;
    for (int none = dwarf_child(scopes, &die); !none && count < SYMBOLS_MOST_INLINED;) {
        if (dwarf_haspc(&die, address) != 1) {
            none = dwarf_siblingof(&die, &die);
            continue;
        }
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine)
            scopes[count++] = die;
        none = dwarf_child(&die, &die);
    }
    return count;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static unsigned number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return (unsigned)number;
}

/* `symbol` may be null. Unlike the plain name, it has the class and the namespace. */
static char *name_of(Dwarf_Die *function, const char *symbol)
{
    const char *name = text_of(function, DW_AT_linkage_name);
    name = name ? name : symbol ? symbol : text_of(function, DW_AT_name);
    return name ? function_name(name) : NULL;
}

static void set_line(struct source_place *place, struct unit *unit, const char *file, unsigned line)
{
    const char *folder = text_of(&unit->die, DW_AT_comp_dir);
    if (!file || !line)
        return;
    place->file = *file == '/' || !folder ? text_copy(file) : text_format("%s/%s", folder, file);
    place->line = line;
}

size_t symbols_find(struct symbols *symbols, uint64_t address,
                    struct source_place places[SYMBOLS_MOST_INLINED])
{
    const uint64_t call = address - 1;
    const struct range *named = range_at(&symbols->named, call);
    const struct range *compiled = range_at(&symbols->compiled, call - symbols->bias);
    struct unit *unit = compiled ? &symbols->units[compiled->unit] : NULL;
    Dwarf_Die scopes[SYMBOLS_MOST_INLINED];
    const size_t count = unit ? find_scopes(unit, call - symbols->bias, scopes) : 0;

    const char *symbol = named ? named->symbol : NULL;
    places[0] = (struct source_place){!count && symbol ? function_name(symbol) : NULL};
    for (size_t i = 0; i < count; i++)
        places[i] =
            (struct source_place){name_of(&scopes[count - 1 - i], i == count - 1 ? symbol : NULL)};
    if (!unit)
        return 1;

    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, call - symbols->bias);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0)
        set_line(places, unit, dwarf_linesrc(row, NULL, NULL), (unsigned)line);
    Dwarf_Files *files;
    const bool has_files = dwarf_getsrcfiles(&unit->contents, &files, NULL) == 0;
    for (size_t i = 1; has_files && i < count; i++) {
        Dwarf_Die *callee = &scopes[count - i];
        set_line(&places[i], unit,
                 dwarf_filesrc(files, number_of(callee, DW_AT_call_file), NULL, NULL),
                 number_of(callee, DW_AT_call_line));
    }
    return size_max(count, 1);
}
