#include "cpu_quota.h"

#include "base.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first number in a group's file, or the second. 0 for "max", and if there is no such file. */
static long long read_number(const char *root, const char *mount, const char *group,
                             const char *name, bool second)
{
    char path[PATH_MAX], line[64] = "", *rest;
    const int length = snprintf(path, sizeof path, "%s%s%s/%s", root, mount, group, name);
    FILE *file = length < (int)sizeof path ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    const long long first = strtoll(fgets(line, sizeof line, file) ? line : "", &rest, 10);
    fclose(file);
    return second ? strtoll(rest, NULL, 10) : first;
}

static size_t quota_of(const char *root, const char *group, bool v2)
{
    const char *mount = v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    const long long us =
        read_number(root, mount, group, v2 ? "cpu.max" : "cpu.cfs_quota_us", false);
    const long long period_us =
        us > 0 ? read_number(root, mount, group, v2 ? "cpu.max" : "cpu.cfs_period_us", v2) : 0;
    return period_us > 0 ? size_divide_up((size_t)us, (size_t)period_us) : SIZE_MAX;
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

size_t gcp_cpu_quota(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    size_t least = SIZE_MAX;
    while (groups && fgets(line, sizeof line, groups))
        least = size_min(least, least_quota(root, line));
    if (groups)
        fclose(groups);
    return least;
}
