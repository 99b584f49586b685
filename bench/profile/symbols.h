/* From an address in a program or library to its function, file and line, through libdw. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct symbols;

struct source_place {
    char *function; /* without parameters; null if there is no symbol */
    char *file;     /* null without debug information */
    unsigned line;
};

enum { SYMBOLS_MOST_INLINED = 32 };

/* Null if the file cannot be read as ELF. */
struct symbols *symbols_open(const char *path);
void symbols_close(struct symbols *symbols);

/* The place of the call that returns to `address`, which is as the file has it, and then those of
 * the calls that were inlined around it. Returns how many, at least one. The texts are the
 * caller's to free. */
size_t symbols_find(struct symbols *symbols, uint64_t address,
                    struct source_place places[SYMBOLS_MOST_INLINED]);
