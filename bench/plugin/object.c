#include "plugin/object.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <sha2.h>
#include <stdlib.h>
#include <unistd.h>

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static void note_symbol(struct object *object, const GElf_Sym *symbol, const char *name)
{
    const char *version = after(name, "gpubench_plugin_v");
    if (symbol->st_shndx == SHN_UNDEF) {
        object->calls_runtime |= after(name, "cuda") != NULL;
    } else if (version && strtol(version, NULL, 10) > object->interface) {
        object->interface = strtol(version, NULL, 10);
    } else if (GELF_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE) {
        object->unique_symbols =
            memory_extend(object->unique_symbols, object->unique_count, sizeof(char *));
        object->unique_symbols[object->unique_count++] = text_copy(name);
    }
}

static void read_symbols(struct object *object, Elf *elf)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name)
                note_symbol(object, &symbol, name);
        }
    }
}

/* The loader maps a file that was cut short, and crashes on the missing part. */
static bool is_whole(const GElf_Ehdr *header, size_t length)
{
    return size_add(header->e_shoff, (size_t)header->e_shnum * header->e_shentsize) <= length;
}

bool object_read_symbols(struct object *object, const char *path, struct error *error)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_set(error, "%s: cannot read: %s", path, strerror(errno));
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    const bool shared = gelf_getehdr(elf, &header) && header.e_type == ET_DYN;
    const bool whole = shared && is_whole(&header, (size_t)lseek(file, 0, SEEK_END));
    if (whole)
        read_symbols(object, elf);
    elf_end(elf);
    close(file);
    if (!shared)
        return error_set(error, "%s: not a shared object; build it with -shared -fPIC", path);
    return whole || error_set(error, "%s: the file is cut short", path);
}

bool object_read(struct object *object, const char *path, struct error *error)
{
    static const char driver[] = "libcuda.so.1";
    *object = (struct object){0};
    size_t length;
    char *bytes = file_read(path, 4 * GIB, &length, error);
    if (!bytes)
        return false;
    SHA256Data((const uint8_t *)bytes, length, object->sha256);
    object->holds_runtime = memmem(bytes, length, driver, strlen(driver)) != NULL;
    free(bytes);
    return object_read_symbols(object, path, error);
}

bool object_files_equal(const char *path, const char *other)
{
    char own[SHA256_DIGEST_STRING_LENGTH], others[SHA256_DIGEST_STRING_LENGTH];
    return SHA256File(path, own) && SHA256File(other, others) && text_equal(own, others);
}

void object_free(struct object *object)
{
    FOR_EACH (name, object->unique_symbols, object->unique_count)
        free(*name);
    free(object->unique_symbols);
    *object = (struct object){0};
}
