/* What Linux says of the host. `root` goes in front of /proc and /sys: "" for this machine's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What can be taken without swapping or passing a control group's limit. */
size_t host_available_bytes(const char *root);

size_t host_page_bytes(void);

/* The memory that this process holds. */
size_t host_resident_bytes(void);

/* The threads that can run at once, given the affinity, a CPU quota and OMP_NUM_THREADS. */
int host_threads(const char *root);

/* The CPU's name, for the caller to free, or null. */
char *host_cpu_name(const char *root);

/* Likewise: where memory comes from, such as "default" or "interleave:0-1", and the CPUs that may
 * be used, such as "0-15". numactl sets both. */
char *host_memory_policy(const char *root);
char *host_allowed_cpus(const char *root);

/* Under OMP_PROC_BIND or OMP_PLACES, OpenMP pins the first thread to one place before main starts,
 * and any thread that is not OpenMP's would inherit that. This gives it all the places. */
void host_unpin(void);

/* Where there are several NUMA nodes, keeps this thread and those it starts on the CPUs nearest to
 * the PCI device; memory then comes from there too. Returns the node, or -1 if nothing changed, as
 * where the user has placed the threads. */
int host_bind_near(const char *root, const char *bus_id);
