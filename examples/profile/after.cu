// before.cu with the two changes that `gpubench profile` advises: the buffers are allocated once,
// and one call of gpucopy uploads all clusters.
//     nvcc -O2 -g after.cu -o after -lgpucopy && gpubench profile -- ./after
#include "events.cuh"

#include <gpucopy.h>

struct Workspace {
    gpucopy *copier;
    float *hits, *energies;
    Cluster *table;
};

static std::vector<float> process(const Event &event, const Workspace &space, cudaStream_t stream)
{
    const size_t count = event.size();
    std::vector<Cluster> clusters(count);
    std::vector<gpucopy_piece> pieces(count);
    for (size_t i = 0; i < count; i++) {
        clusters[i] = {space.hits + i * most_hits, event[i].size()};
        pieces[i] = {clusters[i].hits, event[i].data(), event[i].size() * sizeof(float)};
    }
    pieces.push_back({space.table, clusters.data(), count * sizeof(Cluster)});
    const gpucopy_route upload = {GPUCOPY_DEVICE, GPUCOPY_PAGEABLE};
    CHECK(gpucopy_pieces(space.copier, upload, pieces.data(), pieces.size(), stream));

    std::vector<float> result(count);
    add_up<<<blocks_for(count), block_threads, 0, stream>>>(space.table, count, space.energies);
    CHECK(cudaMemcpy(result.data(), space.energies, count * sizeof(float), cudaMemcpyDeviceToHost));
    return result;
}

int main(int argc, char **argv)
{
    cudaStream_t stream;
    Workspace space;
    CHECK(cudaStreamCreate(&stream));
    CHECK(gpucopy_create(&space.copier, nullptr));
    CHECK(cudaMalloc((void **)&space.hits, most_clusters * most_hits * sizeof(float)));
    CHECK(cudaMalloc((void **)&space.energies, most_clusters * sizeof(float)));
    CHECK(cudaMalloc((void **)&space.table, most_clusters * sizeof(Cluster)));

    run_events(argc, argv, [&](const Event &event) { return process(event, space, stream); });

    CHECK(cudaFree(space.table));
    CHECK(cudaFree(space.energies));
    CHECK(cudaFree(space.hits));
    CHECK(gpucopy_destroy(space.copier));
    CHECK(cudaStreamDestroy(stream));
}
