/* Two uploads in one call. */
#include <gpucopy.h>

int main(void)
{
    struct gpucopy *copier;
    char *device;
    if (gpucopy_create(&copier, NULL) || cudaMalloc((void **)&device, 12))
        return 1;
    const struct gpucopy_piece pieces[] = {{device, "hello ", 6}, {device + 6, "world", 6}};
    const struct gpucopy_route route = {.to = GPUCOPY_DEVICE, .from = GPUCOPY_PAGEABLE};
    return gpucopy_pieces(copier, route, pieces, 2, NULL) || gpucopy_destroy(copier) ||
           cudaFree(device);
}
