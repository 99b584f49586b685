#include "recorder/arguments.h"

#include <driver_types.h>
#include <string.h>

/* A struct of arguments, read member by member. */
struct cursor {
    const char *start;
    size_t offset;
};

static uint32_t next_int(struct cursor *cursor)
{
    uint32_t value;
    memcpy(&value, cursor->start + cursor->offset, sizeof value);
    cursor->offset += sizeof value;
    return value;
}

union word {
    uint64_t number;
    void *pointer;
};

static union word next_word(struct cursor *cursor)
{
    union word word;
    cursor->offset = (cursor->offset + 7) / 8 * 8;
    memcpy(&word, cursor->start + cursor->offset, sizeof word);
    cursor->offset += sizeof word;
    return word;
}

static void take_direction(struct arguments *arguments, uint32_t kind)
{
    const bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
    const bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
    if (kind != cudaMemcpyDefault && !arguments->to_memory)
        arguments->to_memory = to_host ? MEMORY_HOST : MEMORY_DEVICE;
    if (kind != cudaMemcpyDefault && !arguments->from_memory)
        arguments->from_memory = from_host ? MEMORY_HOST : MEMORY_DEVICE;
}

static uint8_t memory_of(CUmemorytype type)
{
    return type == CU_MEMORYTYPE_HOST     ? MEMORY_HOST
           : type == CU_MEMORYTYPE_DEVICE ? MEMORY_DEVICE
           : type == CU_MEMORYTYPE_ARRAY  ? MEMORY_ARRAY
                                          : MEMORY_UNKNOWN;
}

/* The first byte of the side `dst` or `src` of a CUDA_MEMCPY2D or a CUDA_MEMCPY3D. */
#define CORNER(copy, side, rows_before)                                                            \
    ((copy)->side##MemoryType == CU_MEMORYTYPE_ARRAY                                               \
         ? 0                                                                                       \
         : ((copy)->side##MemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)(copy)->side##Host         \
                                                           : (copy)->side##Device) +               \
               ((rows_before) + (copy)->side##Y) * (copy)->side##Pitch + (copy)->side##XInBytes)

static void take_driver_2d(struct arguments *arguments, const CUDA_MEMCPY2D *copy)
{
    arguments->piece =
        (struct recorded_piece){CORNER(copy, dst, 0), CORNER(copy, src, 0), copy->WidthInBytes};
    arguments->shape = (struct recorded_shape){copy->Height, 1, copy->dstPitch, copy->srcPitch};
    arguments->to_memory = memory_of(copy->dstMemoryType);
    arguments->from_memory = memory_of(copy->srcMemoryType);
}

static void take_driver_3d(struct arguments *arguments, const CUDA_MEMCPY3D *copy)
{
    arguments->piece = (struct recorded_piece){CORNER(copy, dst, copy->dstZ * copy->dstHeight),
                                               CORNER(copy, src, copy->srcZ * copy->srcHeight),
                                               copy->WidthInBytes};
    arguments->shape =
        (struct recorded_shape){copy->Height, copy->Depth, copy->dstPitch, copy->srcPitch};
    arguments->to_memory = memory_of(copy->dstMemoryType);
    arguments->from_memory = memory_of(copy->srcMemoryType);
}

static uint64_t corner(const struct cudaPitchedPtr *array, const struct cudaPos *at)
{
    return array->ptr
               ? (uintptr_t)array->ptr + (at->z * array->ysize + at->y) * array->pitch + at->x
               : 0;
}

/* With an array on either side the width is in its elements, so the bytes are left to the GPU's
 * record. */
static void take_runtime_3d(struct arguments *arguments, const struct cudaMemcpy3DParms *copy)
{
    arguments->piece = (struct recorded_piece){
        corner(&copy->dstPtr, &copy->dstPos), corner(&copy->srcPtr, &copy->srcPos),
        copy->dstArray || copy->srcArray ? 0 : copy->extent.width};
    arguments->shape = (struct recorded_shape){copy->extent.height, copy->extent.depth,
                                               copy->dstPtr.pitch, copy->srcPtr.pitch};
    arguments->to_memory = copy->dstArray ? MEMORY_ARRAY : MEMORY_UNKNOWN;
    arguments->from_memory = copy->srcArray ? MEMORY_ARRAY : MEMORY_UNKNOWN;
    take_direction(arguments, copy->kind);
}

/* Compressed and planar formats count as a byte a channel. */
static uint64_t array_bytes(CUarray_format format, unsigned channels, size_t width, size_t height,
                            size_t depth)
{
    const bool wide = format == CU_AD_FORMAT_FLOAT || format == CU_AD_FORMAT_SIGNED_INT32 ||
                      format == CU_AD_FORMAT_UNSIGNED_INT32;
    const bool half = format == CU_AD_FORMAT_HALF || format == CU_AD_FORMAT_SIGNED_INT16 ||
                      format == CU_AD_FORMAT_UNSIGNED_INT16;
    return width * channels *
           (wide   ? 4
            : half ? 2
                   : 1) *
           (height ? height : 1) * (depth ? depth : 1);
}

static void take_pointed(struct arguments *arguments, char letter, const void *pointer)
{
    const CUDA_ARRAY_DESCRIPTOR *plane = pointer;
    const CUDA_ARRAY3D_DESCRIPTOR *box = pointer;
    switch (letter) {
    case 'G':
        arguments->is_handle = true;
        /* fall through */
    case 'r':
        arguments->piece.to = *(const uint64_t *)pointer;
        break;
    case 'R':
        arguments->shape.to_pitch = *(const size_t *)pointer;
        break;
    case 'p':
        if (((const CUmemAllocationProp *)pointer)->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
            arguments->to_memory = MEMORY_PINNED;
        break;
    case 'A':
        arguments->piece.bytes =
            array_bytes(plane->Format, plane->NumChannels, plane->Width, plane->Height, 1);
        break;
    case 'a':
        arguments->piece.bytes =
            array_bytes(box->Format, box->NumChannels, box->Width, box->Height, box->Depth);
        break;
    case '2':
        take_driver_2d(arguments, pointer);
        break;
    case '3':
        take_driver_3d(arguments, pointer);
        break;
    case 'm':
        take_runtime_3d(arguments, pointer);
        break;
    case 'c':
        arguments->has_stream = true;
        arguments->stream = ((const cudaLaunchConfig_t *)pointer)->stream;
        break;
    case 'C':
        arguments->has_stream = true;
        arguments->stream = ((const CUlaunchConfig *)pointer)->hStream;
        break;
    case 'L':
        arguments->to_list = pointer;
        break;
    case 'M':
        arguments->from_list = pointer;
        break;
    case 'N':
        arguments->bytes_list = pointer;
        break;
    case 'B':
        arguments->boxes = pointer;
        break;
    }
}

static void take_pitched_box(struct arguments *arguments, const struct cudaPitchedPtr *array,
                             struct cursor *extent)
{
    arguments->piece = (struct recorded_piece){(uintptr_t)array->ptr, 0, next_word(extent).number};
    arguments->shape.height = next_word(extent).number;
    arguments->shape.depth = next_word(extent).number;
    arguments->shape.to_pitch = array->pitch;
}

static void take(struct arguments *arguments, char letter, struct cursor *cursor)
{
    if (letter == 'i' || letter == 'k') {
        const uint32_t value = next_int(cursor);
        if (letter == 'k')
            take_direction(arguments, value);
        return;
    }
    const union word word = next_word(cursor);
    switch (letter) {
    case '-':
        break;
    case 'H':
        arguments->is_handle = true;
        /* fall through */
    case 't':
        arguments->piece.to = word.number;
        break;
    case 'f':
        arguments->piece.from = word.number;
        break;
    case 'n':
        arguments->piece.bytes = word.number;
        break;
    case 'h':
        arguments->shape.height = word.number;
        arguments->shape.depth = 1;
        break;
    case 'T':
        arguments->shape.to_pitch = word.number;
        break;
    case 'F':
        arguments->shape.from_pitch = word.number;
        break;
    case '#':
        arguments->batch_count = word.number;
        break;
    case 's':
        arguments->has_stream = true;
        arguments->stream = word.pointer;
        break;
    case 'x':
        take_pitched_box(arguments, word.pointer, cursor);
        break;
    default:
        if (word.pointer) /* a call with nothing to do may succeed without looking */
            take_pointed(arguments, letter, word.pointer);
    }
}

void function_arguments(const struct function *function, const void *given,
                        struct arguments *arguments)
{
    const struct signature *signature = function->signature;
    *arguments = (struct arguments){.to_memory = signature->to_memory,
                                    .from_memory = signature->from_memory,
                                    .has_stream = signature->kind == RECORDED_COPY ||
                                                  signature->kind == RECORDED_FILL};
    struct cursor cursor = {given};
    for (const char *letter = signature->arguments; *letter; letter++)
        take(arguments, *letter, &cursor);
    if (function->takes_stream)
        take(arguments, 's', &cursor);

    struct recorded_shape *shape = &arguments->shape;
    if (shape->height || shape->depth) {
        const bool is_padded = signature->kind == RECORDED_ALLOCATE;
        arguments->piece.bytes =
            (is_padded ? shape->to_pitch : arguments->piece.bytes) * shape->height * shape->depth;
    }
}

struct recorded_piece batch_piece(const struct arguments *arguments, size_t index)
{
#if CUDA_VERSION >= 12080
    /* The runtime's struct has the same layout. An array's element counts as one byte. */
    if (arguments->boxes) {
        const CUDA_MEMCPY3D_BATCH_OP *box =
            (const CUDA_MEMCPY3D_BATCH_OP *)arguments->boxes + index;
        return (struct recorded_piece){
            box->dst.type == CU_MEMCPY_OPERAND_TYPE_POINTER ? box->dst.op.ptr.ptr : 0,
            box->src.type == CU_MEMCPY_OPERAND_TYPE_POINTER ? box->src.op.ptr.ptr : 0,
            box->extent.width * box->extent.height * box->extent.depth};
    }
#endif
    return (struct recorded_piece){arguments->to_list[index], arguments->from_list[index],
                                   arguments->bytes_list[index]};
}
