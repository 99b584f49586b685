#include "measure/host.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "lib/src/cpu_quota.h"

#include <ctype.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* Null if the file cannot be read. */
static char *read_text(const char *folder, const char *name)
{
    char *path = text_format("%s/%s", folder, name);
    size_t length;
    char *text = file_read(path, 16 * MIB, &length, &(struct error){0});
    free(path);
    return text;
}

/* What follows `key` on the first line that starts with it, or null. */
static char *read_field(const char *folder, const char *name, const char *key)
{
    char *text = read_text(folder, name);
    char *field = NULL, *rest = text;
    for (const char *line; !field && (line = strsep(&rest, "\n"));)
        if (strncmp(line, key, strlen(key)) == 0)
            field = text_copy(line + strlen(key) + strspn(line + strlen(key), " \t:"));
    free(text);
    return field;
}

/* NaN where the file or the number is missing. */
static double read_number(const char *folder, const char *name, const char *key)
{
    char *field = read_field(folder, name, key);
    const double number = field && isdigit((unsigned char)*field) ? strtod(field, NULL) : NAN;
    free(field);
    return number;
}

/* This process's group in the hierarchy that has the controller, or null. The lines are like
 * "4:cpu,cpuacct:/group", and version 2's is the one that names no controller. */
static char *own_group(const char *root, const char *controller)
{
    char *text = read_text(root, "proc/self/cgroup");
    char *group = NULL, *rest = text;
    for (char *line; !group && (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        for (const char *name; line && !group && (name = strsep(&controllers, ","));)
            if (text_equal(name, controller))
                group = text_copy(line);
    }
    free(text);
    return group;
}

/* The least that `limit` gives for that group and those above it. A container may see only the top,
 * which is then its own group. */
static double least_over_groups(const char *root, const char *controller,
                                double (*limit)(const char *folder))
{
    char *group = own_group(root, controller);
    double least = INFINITY;
    for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        char *folder = text_format("%s/sys/fs/cgroup/%s%s", root, controller, group);
        least = fmin(least, limit(folder));
        free(folder);
    }
    free(group);
    return least;
}

/* Cached files can be dropped. Those of tmpfs cannot, and are on neither of these lists. */
static double droppable_bytes(const char *folder, const char *active, const char *inactive)
{
    return fmax(read_number(folder, "memory.stat", active) +
                    read_number(folder, "memory.stat", inactive),
                0);
}

static double memory_headroom_v1(const char *folder)
{
    return read_number(folder, "memory.limit_in_bytes", "") -
           read_number(folder, "memory.usage_in_bytes", "") +
           droppable_bytes(folder, "total_active_file", "total_inactive_file");
}

static double memory_headroom_v2(const char *folder)
{
    return read_number(folder, "memory.max", "") - read_number(folder, "memory.current", "") +
           droppable_bytes(folder, "active_file", "inactive_file");
}

size_t host_available_bytes(const char *root)
{
    const double headroom = fmin(least_over_groups(root, "memory", memory_headroom_v1),
                                 least_over_groups(root, "", memory_headroom_v2));
    const double bytes = fmin(read_number(root, "proc/meminfo", "MemAvailable") * KIB, headroom);
    return isinf(bytes) ? SIZE_MAX - 1 : (size_t)fmax(bytes, 0);
}

size_t host_page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t host_resident_bytes(void)
{
    /* Unlike the process's status, this file is exact: it walks the page tables. */
    return (size_t)fmax(read_number("", "proc/self/smaps_rollup", "Rss"), 0) * KIB;
}

int host_threads(const char *root)
{
    const double threads = fmin(omp_get_max_threads(), omp_get_num_procs());
    return (int)fmin(threads, (double)gcp_cpu_quota(root));
}

char *host_cpu_name(const char *root)
{
    return read_field(root, "proc/cpuinfo", "model name");
}

char *host_memory_policy(const char *root)
{
    /* A line is an address, the policy and more. Only a policy with nodes can have two words. */
    char *line = read_field(root, "proc/self/numa_maps", "");
    const char *start = line ? strchr(line, ' ') : NULL;
    char *policy = NULL;
    if (start) {
        start++;
        const bool bare = strncmp(start, "default", 7) == 0 || strncmp(start, "local", 5) == 0;
        const char *last_word = bare ? start : strchrnul(start, ':');
        policy = text_format("%.*s", (int)(strchrnul(last_word, ' ') - start), start);
    }
    free(line);
    return policy;
}

char *host_allowed_cpus(const char *root)
{
    return read_field(root, "proc/self/status", "Cpus_allowed_list");
}

/* From a list such as "0-15,32-47". */
static cpu_set_t parse_cpus(char *list)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (char *range; (range = strsep(&list, ",")) && isdigit((unsigned char)*range);) {
        const size_t first = strtoul(range, &range, 10);
        const size_t last = *range == '-' ? strtoul(range + 1, NULL, 10) : first;
        for (size_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &cpus);
    }
    return cpus;
}

void host_unpin(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (int place = 0; place < omp_get_num_places(); place++) {
        const size_t count = (size_t)omp_get_place_num_procs(place);
        int *ids = memory_new(count, sizeof *ids);
        omp_get_place_proc_ids(place, ids);
        for (size_t i = 0; i < count; i++)
            CPU_SET((size_t)ids[i], &cpus);
        free(ids);
    }
    if (omp_get_proc_bind() != omp_proc_bind_false && CPU_COUNT(&cpus) > 0)
        sched_setaffinity(0, sizeof cpus, &cpus);
}

int host_bind_near(const char *root, const char *bus_id)
{
    /* OpenMP would put its threads on their places, whatever this thread is bound to. */
    if (omp_get_proc_bind() != omp_proc_bind_false)
        return -1;
    char *folder = text_format("%s/sys/bus/pci/devices/%s", root, bus_id);
    for (char *letter = strrchr(folder, '/'); *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const double node = read_number(folder, "numa_node", "");
    char *list = read_field(folder, "local_cpulist", "");
    char *nodes = read_field(root, "sys/devices/system/node/online", "");

    cpu_set_t near = parse_cpus(list), allowed;
    bool bound = node >= 0 && nodes && strpbrk(nodes, "-,") &&
                 sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    if (bound) {
        CPU_AND(&near, &near, &allowed);
        bound = CPU_COUNT(&near) > 0 && sched_setaffinity(0, sizeof near, &near) == 0;
    }
    if (bound && omp_get_max_threads() > CPU_COUNT(&near))
        omp_set_num_threads(CPU_COUNT(&near));
    free(nodes);
    free(list);
    free(folder);
    return bound ? (int)node : -1;
}
