/* A time step as a graph: update a grid, send its six faces to the host, and fill its ghost cells
 * from there. With one rank and a periodic domain, each face comes back on the opposite side; with
 * more ranks, MPI would move the faces between the two calls. */
#include "check.h"

constexpr size_t inner = 30, side = inner + 2; /* cells along each axis, and with the ghosts */
constexpr size_t steps[3] = {1, side, (side * side)}, face_floats = inner * inner;

static __global__ void update(float *grid)
{
    const size_t x = threadIdx.x + 1, y = blockIdx.x % inner + 1, z = blockIdx.x / inner + 1;
    const size_t cell = (z * side + y) * side + x;
    grid[cell] += static_cast<float>(cell);
}

/* The first cell of a face that lies at `layer` along `axis`. */
static size_t corner(size_t axis, size_t layer)
{
    return steps[0] + steps[1] + steps[2] + layer * steps[axis] - steps[axis];
}

/* A face's shape. A pitch that is left at zero means that side is packed. */
static gpucopy_box face(size_t axis, void *to, const void *from)
{
    return {to, from, (axis == 0 ? 1 : inner) * sizeof(float), axis == 1 ? 1 : inner,
            axis == 2 ? 1 : inner};
}

static void queue_step(gpucopy *copier, float *grid, float *faces, cudaStream_t stream)
{
    gpucopy_box out[6], in[6];
    for (size_t i = 0; i < 6; i++) {
        const size_t axis = i / 2, high = i % 2;
        out[i] = face(axis, faces + i * face_floats, grid + corner(axis, high ? inner : 1));
        in[i] = face(axis, grid + corner(axis, high ? 0 : inner + 1), faces + i * face_floats);
        out[i].from_pitch = in[i].to_pitch = steps[1] * sizeof(float);
        out[i].from_slice_pitch = in[i].to_slice_pitch = steps[2] * sizeof(float);
    }
    update<<<inner * inner, inner, 0, stream>>>(grid);
    CHECK(gpucopy_boxes(copier, {GPUCOPY_PINNED, GPUCOPY_DEVICE}, out, 6, stream));
    CHECK(gpucopy_boxes(copier, {GPUCOPY_DEVICE, GPUCOPY_PINNED}, in, 6, stream));
}

int main()
{
    constexpr size_t replays = 5, grid_bytes = side * side * side * sizeof(float);
    float *grid, *faces;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc((void **)&grid, grid_bytes));
    CHECK(cudaMemsetAsync(grid, 0, grid_bytes, stream));
    CHECK(cudaMallocHost((void **)&faces, 6 * face_floats * sizeof(float)));

    /* The graph owns what it needs, so the handle can be destroyed before it runs. */
    gpucopy *copier;
    cudaGraph_t graph;
    cudaGraphExec_t step;
    CHECK(gpucopy_create(&copier, nullptr));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queue_step(copier, grid, faces, stream);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&step, graph, 0));
    CHECK(gpucopy_destroy(copier));

    for (size_t i = 0; i < replays; i++)
        CHECK(cudaGraphLaunch(step, stream));

    size_t right = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        float ghost;
        CHECK(cudaMemcpy(&ghost, grid + corner(axis, 0), sizeof ghost, cudaMemcpyDeviceToHost));
        right += ghost == static_cast<float>(replays * corner(axis, inner));
    }
    printf("%zu of 3 axes wrap around\n", right);

    CHECK(cudaGraphExecDestroy(step));
    CHECK(cudaGraphDestroy(graph));
    CHECK(cudaStreamDestroy(stream));
    CHECK(cudaFree(grid));
    CHECK(cudaFreeHost(faces));
    return right != 3;
}
