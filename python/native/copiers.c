#include "copiers.h"

#include <pthread.h>
#include <stdio.h>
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

    /* An array lies within its buffer, and each pinned tensor is an allocation of its own. */
    const struct gpucopy_options options = {.size = sizeof options, .in_bounds = 1};
    struct copier *made = malloc(sizeof *made);
    const cudaError_t error =
        made ? gpucopy_create(&made->handle, &options) : cudaErrorMemoryAllocation;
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

bool copier_met_bad_index(struct gpucopy *handle, char fault[FAULT_BYTES])
{
    if (gpucopy_status(handle) != cudaErrorInvalidValue)
        return false;
    snprintf(fault, FAULT_BYTES, "%s", gpucopy_explain(handle));
    return true;
}

bool copiers_met_bad_index(char fault[FAULT_BYTES])
{
    bool any = false;
    pthread_mutex_lock(&lock);
    for (const struct copier *copier = idle; copier; copier = copier->next)
        any |= copier_met_bad_index(copier->handle, fault);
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
