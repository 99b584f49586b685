/* A stage of a pipeline as a task: each run allocates, uploads, computes, downloads and frees.
 *     gpubench -c stage.json --plugin stage.so */
#include <gpubench/plugin.h>

struct stage {
    gpubench_case *job;
    size_t count;
    int *input, *output; /* pinned */
};

static __global__ void square(int *values, size_t count)
{
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] *= values[i];
}

static cudaError_t open_stage(void **state, gpubench_case *job)
{
    const size_t count = (size_t)gpubench_number(job, "count", 1000000);
    job->bytes = 2 * count * sizeof(int);
    int *host;
    const cudaError_t status = cudaMallocHost((void **)&host, job->bytes);
    if (status == cudaSuccess)
        *state = new stage{job, count, host, host + count};
    return status;
}

static cudaError_t run(void *state, cudaStream_t stream)
{
    const stage *s = (stage *)state;
    const size_t bytes = s->count * sizeof(int);
    int *device;
    gpubench_phase(s->job, "allocate");
    if (const cudaError_t status = cudaMallocAsync((void **)&device, bytes, stream))
        return status;
    gpubench_phase(s->job, "upload");
    cudaMemcpyAsync(device, s->input, bytes, cudaMemcpyHostToDevice, stream);
    gpubench_phase(s->job, "kernel");
    square<<<(unsigned)((s->count + 255) / 256), 256, 0, stream>>>(device, s->count);
    gpubench_phase(s->job, "download");
    cudaMemcpyAsync(s->output, device, bytes, cudaMemcpyDeviceToHost, stream);
    gpubench_phase(s->job, nullptr);
    cudaFreeAsync(device, stream);
    return cudaGetLastError();
}

static cudaError_t reset(void *state, uint64_t seed)
{
    const stage *s = (stage *)state;
    for (size_t i = 0; i < s->count; i++) {
        s->input[i] = (int)((seed + i) % 1024) + 2;
        s->output[i] = -1;
    }
    return cudaSuccess;
}

static cudaError_t check(void *state)
{
    const stage *s = (stage *)state;
    for (size_t i = 0; i < s->count; i++)
        if (s->output[i] != s->input[i] * s->input[i])
            return gpubench_fail(s->job, "an output is not the square of its input");
    return cudaSuccess;
}

static cudaError_t close_stage(void *state)
{
    const cudaError_t status = cudaFreeHost(((stage *)state)->input);
    delete (stage *)state;
    return status;
}

static const gpubench_task tasks[] = {{
    .name = "square",
    .summary = "Squares integers in a buffer from the stream-ordered allocator",
    .open = open_stage,
    .run = run,
    .check = check,
    .close = close_stage,
    .reset = reset,
    .phases = {"allocate", "upload", "kernel", "download"},
}};

GPUBENCH_PLUGIN(.tasks = tasks, .task_count = 1);
