#include "suites/layout/loop.h"

static struct array_call call_for(const struct layout_job *job, const struct layout *layout)
{
    struct array_call call = job->call;
    call.finder = layout->finder;
    call.a = job->arrays[OPERAND_A].view;
    call.b = job->arrays[OPERAND_B].view;
    call.out = job->arrays[OPERAND_OUT].view;
    call.aligned = true;
    call.packed = layout->finder != ROWS_BY_TABLE;
    FOR_EACH (array, job->arrays, OPERANDS) {
        call.aligned &=
            layout->rows_allocated_alone || array->rows <= 1 || array->view.pitch % 16 == 0;
        call.packed &= array->view.pitch == array->row_bytes;
    }
    return call;
}

bool layout_loop(struct trial *t, const struct layout *layout)
{
    static cudaError_t (*const kernels[])(const struct array_call *, cudaStream_t) = {
        [LAYOUT_ADD] = launch_add,
        [LAYOUT_MATVEC] = launch_matvec,
        [LAYOUT_STENCIL] = launch_stencil,
        [LAYOUT_TRANSPOSE] = launch_transpose,
    };
    struct layout_job *job = trial_job(t);
    struct array *arrays = job->arrays;
    for (size_t i = 0; i < OPERANDS; i++)
        if (arrays[i].rows && !layout->place(t, &arrays[i]))
            return false;

    const struct array_call call = call_for(job, layout);
    cudaError_t (*const launch_kernel)(const struct array_call *, cudaStream_t) =
        kernels[job->kernel];
    trial_count(t, LAYOUT_PITCH, (double)call.a.pitch);
    trial_count(t, LAYOUT_REQUESTED, (double)job->bytes);
    trial_count(t, LAYOUT_RESERVED, (double)job->reserved_bytes);

    while (trial_next(t)) {
        trial_phase(t, LAYOUT_PHASE_UPLOAD);
        for (size_t i = 0; i < OPERAND_OUT; i++)
            if (arrays[i].rows && !layout->transfer(t, &arrays[i], cudaMemcpyHostToDevice))
                return false;
        if (!l2_start_phase(t, &job->l2, LAYOUT_PHASE_KERNEL))
            return false;
        for (size_t pass = 0; pass < job->passes; pass++)
            CHECK(launch_kernel(&call, trial_stream(t)));
        trial_phase(t, LAYOUT_PHASE_DOWNLOAD);
        if (!layout->transfer(t, &arrays[OPERAND_OUT], cudaMemcpyDeviceToHost))
            return false;
    }
    return true;
}
