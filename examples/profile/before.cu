// Allocates and copies each cluster by itself, in every event.
//     nvcc -O2 -g before.cu -o before && gpubench profile -- ./before
#include "events.cuh"

static std::vector<float> process(const Event &event, cudaStream_t stream)
{
    const size_t count = event.size();
    std::vector<Cluster> clusters(count);
    for (size_t i = 0; i < count; i++) {
        const size_t bytes = event[i].size() * sizeof(float);
        clusters[i].count = event[i].size();
        CHECK(cudaMalloc((void **)&clusters[i].hits, bytes));
        CHECK(cudaMemcpy(clusters[i].hits, event[i].data(), bytes, cudaMemcpyHostToDevice));
    }

    Cluster *table;
    float *energies;
    std::vector<float> result(count);
    CHECK(cudaMalloc((void **)&table, count * sizeof(Cluster)));
    CHECK(cudaMalloc((void **)&energies, count * sizeof(float)));
    CHECK(cudaMemcpy(table, clusters.data(), count * sizeof(Cluster), cudaMemcpyHostToDevice));
    add_up<<<blocks_for(count), block_threads, 0, stream>>>(table, count, energies);
    CHECK(cudaMemcpy(result.data(), energies, count * sizeof(float), cudaMemcpyDeviceToHost));

    for (const Cluster &cluster : clusters)
        CHECK(cudaFree(cluster.hits));
    CHECK(cudaFree(table));
    CHECK(cudaFree(energies));
    return result;
}

int main(int argc, char **argv)
{
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    run_events(argc, argv, [&](const Event &event) { return process(event, stream); });
    CHECK(cudaStreamDestroy(stream));
}
