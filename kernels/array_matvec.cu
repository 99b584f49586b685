#include "kernels/array.cuh"

/* Bytes are summed in words, which wrap the same way. */
template <typename T>
using sum_of = std::conditional_t<std::is_integral_v<T>, unsigned, T>;

template <unsigned count, typename T>
static __device__ sum_of<T> dot_at(T *row, T *vector)
{
    const pack<T, count> left = pack_at<count>(row), right = pack_at<count>(vector);
    sum_of<T> sum = 0;
#pragma unroll
    for (unsigned i = 0; i < count; i++)
        sum += sum_of<T>{left.item[i]} * sum_of<T>{right.item[i]};
    return sum;
}

/* The team's first thread gets the total. Every thread of the block must call it. */
template <typename Sum>
static __device__ Sum sum_over_team(Sum sum, unsigned team)
{
    __shared__ Sum warp_sums[block_threads / warp_threads];
    for (unsigned step = (team < warp_threads ? team : warp_threads) / 2; step > 0; step /= 2)
        sum += __shfl_down_sync(UINT_MAX, sum, step);
    if (team <= warp_threads)
        return sum;

    const unsigned warp = threadIdx.x / warp_threads;
    if (threadIdx.x % warp_threads == 0)
        warp_sums[warp] = sum;
    __syncthreads();
    if (threadIdx.x % team == 0)
        for (unsigned other = 1; other < team / warp_threads; other++)
            sum += warp_sums[warp + other];
    return sum;
}

/* `team` threads share a row. */
template <typename Rows, unsigned count, unsigned strip>
static __global__ void matvec(Rows a, Rows b, Rows out, size_t width, size_t rows, unsigned team)
{
    using T = typename Rows::element;
    const size_t row = size_t{blockIdx.x} * (block_threads / team) + threadIdx.x / team;
    const unsigned lane = threadIdx.x % team;
    sum_of<T> sum = 0;
    if (row < rows) {
        T *left = a[row], *right = b[0];
        const size_t packs = width / count;
        size_t i = lane;
        for (; i + (strip - 1) * size_t{team} < packs; i += strip * size_t{team}) {
#pragma unroll
            for (size_t k = 0; k < strip; k++)
                sum += dot_at<count>(left + (i + k * team) * count, right + (i + k * team) * count);
        }
        for (; i < packs; i += team)
            sum += dot_at<count>(left + i * count, right + i * count);
        for (i = packs * count + lane; i < width; i += team)
            sum += dot_at<1>(left + i, right + i);
    }
    sum = sum_over_team(sum, team);
    if (row < rows && lane == 0)
        out[0][row] = static_cast<T>(sum);
}

cudaError_t launch_matvec(const array_call *call, cudaStream_t stream)
{
    constexpr size_t bytes_a_thread = 128;

    const size_t rows = call->height * call->depth;
    return with_variant(*call, [&](auto kind, auto count, auto strip) {
        using Rows = decltype(kind);
        unsigned team = call->code == CODE_COLUMNS ? 1 : warp_threads;
        if (call->code == CODE_TUNED) {
            const size_t packs = parts(call->width, count);
            team = team_for(packs * count * sizeof(typename Rows::element) / bytes_a_thread,
                            team_for(packs < 8 ? packs : 8, 1));
        }
        return launch_together(matvec<Rows, count, (count > 1 ? 2 * strip : strip)>,
                               grid_of(parts(rows, block_threads / team)), block_threads, stream,
                               Rows{call->a}, Rows{call->b}, Rows{call->out}, call->width, rows,
                               team);
    });
}
