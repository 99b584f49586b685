#include "copiers.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct copier *idle; /* the latest used first */

cudaError_t copier_take(int device, struct copier **copier)
{
    pthread_mutex_lock(&lock);
    struct copier **link = &idle;
    while (*link && (*link)->device != device)
        link = &(*link)->next;
    *copier = *link;
    if (*link)
        *link = (*link)->next;
    pthread_mutex_unlock(&lock);
    if (*copier)
        return cudaSuccess;

    struct copier *made = malloc(sizeof *made);
    const cudaError_t error =
        made ? gpucopy_create(&made->handle, NULL) : cudaErrorMemoryAllocation;
    if (error) {
        free(made);
        return error;
    }
    made->device = device;
    *copier = made;
    return cudaSuccess;
}

void copier_give_back(struct copier *copier)
{
    pthread_mutex_lock(&lock);
    copier->next = idle;
    idle = copier;
    pthread_mutex_unlock(&lock);
}

void copiers_wake(void)
{
    pthread_mutex_lock(&lock);
    if (idle)
        gpucopy_wake(idle->handle);
    pthread_mutex_unlock(&lock);
}

bool copiers_skipped_rows(void)
{
    bool any = false;
    pthread_mutex_lock(&lock);
    for (const struct copier *copier = idle; copier; copier = copier->next)
        any |= gpucopy_status(copier->handle) == cudaErrorInvalidValue;
    pthread_mutex_unlock(&lock);
    return any;
}

void copiers_destroy(void)
{
    pthread_mutex_lock(&lock);
    for (struct copier *next; idle; idle = next) {
        next = idle->next;
        gpucopy_destroy(idle->handle);
        free(idle);
    }
    pthread_mutex_unlock(&lock);
}
