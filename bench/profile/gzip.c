/* Blocks are deflated apart and each ends on a whole byte, so they can be laid end to end. */
#include "profile/gzip.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 20, BLOCKS = 16, RAW_DEFLATE = -15, MEMORY_LEVEL = 8 };

struct block {
    unsigned char plain[BLOCK_BYTES], packed[BLOCK_BYTES + BLOCK_BYTES / 4];
    size_t plain_bytes, packed_bytes;
    uLong checksum;
    bool is_last, is_sent, has_thread;
    pthread_t thread;
};

struct gzip {
    FILE *file;
    uLong checksum, bytes;
    size_t filling;
    struct block blocks[BLOCKS];
};

static void *pack(void *packing)
{
    struct block *block = packing;
    z_stream stream = {.next_in = block->plain,
                       .avail_in = (uInt)block->plain_bytes,
                       .next_out = block->packed,
                       .avail_out = sizeof block->packed};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, RAW_DEFLATE, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        memory_require(NULL);
    deflate(&stream, block->is_last ? Z_FINISH : Z_SYNC_FLUSH);
    block->packed_bytes = stream.total_out;
    block->checksum = crc32(0, block->plain, (uInt)block->plain_bytes);
    deflateEnd(&stream);
    return NULL;
}

static void collect(struct gzip *gzip, struct block *block)
{
    if (!block->is_sent)
        return;
    if (block->has_thread)
        pthread_join(block->thread, NULL);
    else
        pack(block);
    fwrite(block->packed, 1, block->packed_bytes, gzip->file);
    gzip->checksum = crc32_combine(gzip->checksum, block->checksum, (z_off_t)block->plain_bytes);
    gzip->bytes += block->plain_bytes;
    block->plain_bytes = 0;
    block->is_sent = false;
}

/* Leaves the next block empty. */
static void send(struct gzip *gzip, bool is_last)
{
    struct block *block = &gzip->blocks[gzip->filling];
    block->is_last = is_last;
    block->is_sent = true;
    block->has_thread = pthread_create(&block->thread, NULL, pack, block) == 0;
    gzip->filling = (gzip->filling + 1) % BLOCKS;
    collect(gzip, &gzip->blocks[gzip->filling]);
}

static ssize_t take(void *cookie, const char *bytes, size_t count)
{
    struct gzip *gzip = cookie;
    for (size_t done = 0; done < count;) {
        struct block *block = &gzip->blocks[gzip->filling];
        const size_t part = size_min(count - done, BLOCK_BYTES - block->plain_bytes);
        memcpy(block->plain + block->plain_bytes, bytes + done, part);
        block->plain_bytes += part;
        done += part;
        if (block->plain_bytes == BLOCK_BYTES)
            send(gzip, false);
    }
    return (ssize_t)count;
}

static void put_word(FILE *file, uLong word)
{
    for (int shift = 0; shift < 32; shift += 8)
        fputc((int)(word >> shift & 0xFF), file);
}

static int finish(void *cookie)
{
    struct gzip *gzip = cookie;
    send(gzip, true);
    for (size_t i = 0; i < BLOCKS; i++)
        collect(gzip, &gzip->blocks[(gzip->filling + i) % BLOCKS]);
    put_word(gzip->file, gzip->checksum);
    put_word(gzip->file, gzip->bytes);
    free(gzip);
    return 0;
}

FILE *gzip_open(FILE *file)
{
    static const unsigned char header[] = {0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3 /* Unix */};
    fwrite(header, 1, sizeof header, file);
    struct gzip *gzip = memory_new(1, sizeof *gzip);
    gzip->file = file;
    return memory_require(
        fopencookie(gzip, "w", (cookie_io_functions_t){.write = take, .close = finish}));
}
