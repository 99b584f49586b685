#include "suites/kernel/table.h"

#include "plan/keyword.h"
#include "suites/kernel/reference.h"

size_t element_bytes(enum element_type type)
{
    static const size_t sizes[] = {
        [ELEMENT_F32] = sizeof(float), [ELEMENT_F64] = sizeof(double), [ELEMENT_U8] = 1};
    return sizes[type];
}

enum element_type element_type_of(const struct gpubench_array *array)
{
    if (array->element_bytes == 1)
        return ELEMENT_U8;
    return array->element_bytes == sizeof(float) ? ELEMENT_F32 : ELEMENT_F64;
}

static struct array_view view_of(const struct gpubench_array *array,
                                 const struct kernel_variant *variant, struct array_call *call)
{
    /* The rows of each block behind a table have no padding. */
    const size_t pitch = array->has_table ? array_row_bytes(array) : array->pitch;
    call->aligned &= variant->rows_allocated_alone || array_rows(array) <= 1 || pitch % 16 == 0;
    call->packed &= pitch == array_row_bytes(array);
    if (!array->has_table)
        return (struct array_view){.base = array->data, .pitch = pitch};
    const size_t chunk_rows =
        variant->chunks ? size_divide_up(array_rows(array), variant->chunks) : 0;
    return (struct array_view){.table = array->data, .pitch = pitch, .chunk_rows = chunk_rows};
}

/* `b` may be null. */
static cudaError_t start(cudaError_t (*launch)(const struct array_call *, cudaStream_t),
                         const struct kernel_variant *variant, const struct gpubench_array *a,
                         const struct gpubench_array *b, const struct gpubench_array *out,
                         cudaStream_t stream)
{
    const enum row_finder by_table = variant->chunks ? ROWS_BY_CHUNK : ROWS_BY_TABLE;
    struct array_call call = {.type = element_type_of(a),
                              .code = variant->code,
                              .finder = a->has_table ? by_table : ROWS_BY_PITCH,
                              .width = a->width,
                              .height = a->height,
                              .depth = a->depth,
                              .aligned = true};
    call.packed = call.finder != ROWS_BY_TABLE;
    call.a = view_of(a, variant, &call);
    call.out = view_of(out, variant, &call);
    if (b)
        call.b = view_of(b, variant, &call);
    return launch(&call, stream);
}

static cudaError_t add(void *variant, const struct gpubench_array *in,
                       const struct gpubench_array *out, cudaStream_t stream)
{
    return start(launch_add, variant, &in[0], &in[1], out, stream);
}

static cudaError_t matvec(void *variant, const struct gpubench_array *in,
                          const struct gpubench_array *out, cudaStream_t stream)
{
    return start(launch_matvec, variant, &in[0], &in[1], out, stream);
}

static void shape_matvec(struct gpubench_array *in, struct gpubench_array *out)
{
    out->width = array_rows(in);
    in[1].height = in[1].depth = out->height = out->depth = 1;
}

static cudaError_t stencil(void *variant, const struct gpubench_array *in,
                           const struct gpubench_array *out, cudaStream_t stream)
{
    return start(launch_stencil, variant, in, NULL, out, stream);
}

static cudaError_t transpose(void *variant, const struct gpubench_array *in,
                             const struct gpubench_array *out, cudaStream_t stream)
{
    return start(launch_transpose, variant, in, NULL, out, stream);
}

static void shape_transpose(struct gpubench_array *in, struct gpubench_array *out)
{
    out->width = in->height;
    out->height = in->width;
}

static const struct gpubench_kernel kernels[] = {
    {"add", .inputs = 2, .outputs = 1, .launch = add, .fill = reference_fill_two,
     .reference = reference_add},
    {"matvec", .inputs = 2, .outputs = 1, .launch = matvec, .shape = shape_matvec,
     .fill = reference_fill_factors, .reference = reference_matvec},
    {"stencil", .inputs = 1, .outputs = 1, .launch = stencil, .fill = reference_fill_one,
     .reference = reference_stencil},
    {"transpose", .inputs = 1, .outputs = 1, .launch = transpose, .shape = shape_transpose,
     .fill = reference_fill_one, .reference = reference_transpose},
    {NULL},
};

const struct gpubench_kernel *kernel_built_in(const char *name)
{
    const struct gpubench_kernel *row = &kernels[keyword_index(KEYWORDS(kernels), name)];
    return row->name ? row : NULL;
}
