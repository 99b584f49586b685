// What before.cu and after.cu share: events of a detector, each a list of clusters of hits, and the
// kernel that adds up the energy of each cluster.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) check(call, #call)

inline void check(cudaError_t status, const char *call)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
        std::exit(1);
    }
}

using Event = std::vector<std::vector<float>>;

struct Cluster {
    float *hits; // on the device
    size_t count;
};

constexpr size_t most_clusters = 1100, most_hits = 512;
constexpr unsigned block_threads = 128;

inline unsigned blocks_for(size_t clusters)
{
    return unsigned((clusters + block_threads - 1) / block_threads);
}

__global__ void add_up(const Cluster *clusters, size_t count, float *energies)
{
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    float energy = 0;
    for (size_t hit = 0; hit < clusters[i].count; hit++)
        energy += clusters[i].hits[hit];
    energies[i] = energy;
}

inline Event make_event(size_t number)
{
    Event event(most_clusters - number * 53 % 200);
    for (size_t i = 0; i < event.size(); i++)
        event[i].assign(most_hits - (i * 37 + number) % 500, float(i % 7));
    return event;
}

// Processes as many events as the program's argument says. Prints their energy, and on standard
// error the time that an event took.
template <typename Process>
void run_events(int argc, char **argv, Process process)
{
    const size_t count = argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 100;
    CHECK(cudaFree(nullptr)); // starts CUDA
    double total = 0;
    std::chrono::duration<double, std::milli> time{};
    for (size_t number = 0; number < count; number++) {
        const Event event = make_event(number);
        const auto start = std::chrono::steady_clock::now();
        for (const float energy : process(event))
            total += energy;
        time += std::chrono::steady_clock::now() - start;
    }
    std::printf("%zu events, energy %.0f\n", count, total);
    std::fprintf(stderr, "%.2f ms an event\n", time.count() / double(count));
}
