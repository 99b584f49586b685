#include "suites/layout/loop.h"

bool layout_loop(struct trial *t, const struct layout *layout)
{
    struct layout_job *job = trial_job(t);
    struct operands *operands = &job->operands;
    struct array *arrays = job->arrays;
    struct gpubench_array placed[GPUBENCH_MOST_ARRAYS];
    for (size_t i = 0; i < operands->count; i++) {
        if (!layout->place(t, &arrays[i]))
            return false;
        placed[i] = operands->arrays[i];
        const struct array_view *view = &arrays[i].view;
        placed[i].has_table = view->table != NULL;
        placed[i].data = view->table ? (void *)view->table : view->base;
        placed[i].pitch = view->table ? sizeof *view->table : view->pitch;
    }
    if (!launcher_takes(t, &operands->launcher, placed))
        return false;
    operands->launcher.variant = (struct kernel_variant){
        job->code, arrays->view.chunk_rows ? job->chunks : 0, layout->rows_allocated_alone};
    trial_count(t, LAYOUT_PITCH, (double)arrays->view.pitch);
    trial_count(t, LAYOUT_REQUESTED, (double)operands->bytes);
    trial_count(t, LAYOUT_RESERVED, (double)job->reserved_bytes);

    while (trial_next(t)) {
        trial_phase(t, LAYOUT_PHASE_UPLOAD);
        for (size_t i = 0; i < operands->inputs; i++)
            if (!layout->transfer(t, &arrays[i], cudaMemcpyHostToDevice))
                return false;
        if (!l2_start_phase(t, &job->l2, LAYOUT_PHASE_KERNEL))
            return false;
        for (size_t pass = 0; pass < job->passes; pass++)
            if (!launcher_run(t, &operands->launcher, placed, trial_stream(t)))
                return false;
        trial_phase(t, LAYOUT_PHASE_DOWNLOAD);
        for (size_t i = operands->inputs; i < operands->count; i++)
            if (!layout->transfer(t, &arrays[i], cudaMemcpyDeviceToHost))
                return false;
    }
    return true;
}
