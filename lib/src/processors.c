#include "processors.h"

#include "base.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *open_file(const char *root, const char *mount, const char *group, const char *name)
{
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s%s%s/%s", root, mount, group, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* The first two numbers of a file that may be null, which it closes. "max" reads as 0. */
static void read_numbers(FILE *file, long long *first, long long *second)
{
    char line[64], *rest;
    if (file && fgets(line, sizeof line, file)) {
        *first = strtoll(line, &rest, 10);
        if (second)
            *second = strtoll(rest, NULL, 10);
    }
    if (file)
        fclose(file);
}

static size_t quota_of(const char *root, const char *group, bool is_version_2)
{
    long long quota_us = 0, period_us = 0;
    if (is_version_2) {
        read_numbers(open_file(root, "/sys/fs/cgroup", group, "cpu.max"), &quota_us, &period_us);
    } else {
        static const char mount[] = "/sys/fs/cgroup/cpu";
        read_numbers(open_file(root, mount, group, "cpu.cfs_quota_us"), &quota_us, NULL);
        read_numbers(open_file(root, mount, group, "cpu.cfs_period_us"), &period_us, NULL);
    }
    return quota_us > 0 && period_us > 0 ? (size_t)((quota_us - 1) / period_us + 1) : SIZE_MAX;
}

/* For a line such as "4:cpu,cpuacct:/group", or "0::/group" in version 2. The groups above that one
 * limit it too, and a container may see only the top, which is then its own. */
static size_t least_quota(const char *root, char *line)
{
    size_t least = SIZE_MAX;
    strsep(&line, ":");
    char *controllers = strsep(&line, ":"), *group = strsep(&line, "\n");
    for (const char *name; group && (name = strsep(&controllers, ","));) {
        if (*name && strcmp(name, "cpu") != 0)
            continue;
        for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
            *end = '\0';
            least = size_min(least, quota_of(root, group, !*name));
        }
    }
    return least;
}

size_t gcp_usable_processors(const char *root)
{
    cpu_set_t allowed;
    size_t least =
        sched_getaffinity(0, sizeof allowed, &allowed) ? SIZE_MAX : (size_t)CPU_COUNT(&allowed);
    FILE *groups = open_file(root, "/proc/self", "", "cgroup");
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);)
        least = size_min(least, least_quota(root, line));
    if (groups)
        fclose(groups);
    return least;
}
