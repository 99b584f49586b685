/* What is read of the host, from a made-up /proc and /sys. */
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "lib/src/cpu_quota.h"
#include "measure/host.h"
#include "tests/support/unit.h"

#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>

static void put(const char *name, const char *text)
{
    struct output output;
    struct error error;
    assert_true(output_open(&output, scratch_path(name), &error));
    fputs(text, output.stream);
    assert_true(output_commit(&output, &error));
}

TEST(a_host_that_says_nothing_sets_no_limit)
{
    const char *root = scratch_path("bare");
    assert_true(host_available_bytes(root) > SIZE_MAX / 2);
    assert_true(host_threads(root) >= 1);
    assert_null(host_cpu_name(root));
    assert_int_equal(host_bind_near(root, "0000:01:00.0"), -1);
}

TEST(the_tightest_group_limits_the_memory)
{
    put("m/proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:    8192 kB\n");
    put("m/proc/self/cgroup", "10:memory:/old\n0::/job/step\n");
    put("m/sys/fs/cgroup/job/step/memory.max", "max\n");
    put("m/sys/fs/cgroup/job/step/memory.current", "100\n");
    assert_int_equal(host_available_bytes(scratch_path("m")), 8 * MIB);

    put("m/sys/fs/cgroup/job/memory.max", "5000\n");
    put("m/sys/fs/cgroup/job/memory.current", "3000\n");
    put("m/sys/fs/cgroup/job/memory.stat",
        "file 900\nshmem 400\ninactive_file 300\nactive_file 200\n");
    assert_int_equal(host_available_bytes(scratch_path("m")), 2500);

    put("m/sys/fs/cgroup/job/memory.current", "6000\n");
    assert_int_equal(host_available_bytes(scratch_path("m")), 0);
}

TEST(a_quota_limits_the_threads)
{
    put("q/proc/self/cgroup", "0::/\n");
    put("q/sys/fs/cgroup/cpu.max", "max 100000\n");
    assert_int_equal(host_threads(scratch_path("q")), host_threads(scratch_path("bare")));
    put("q/sys/fs/cgroup/cpu.max", "50000 100000\n");
    assert_int_equal(host_threads(scratch_path("q")), 1);
}

TEST(the_least_quota_of_any_group_above_counts)
{
    put("l/proc/self/cgroup", "0::/pod/job\n");
    put("l/sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    assert_int_equal(gcp_cpu_quota(scratch_path("l")), SIZE_MAX);
    put("l/sys/fs/cgroup/pod/job/cpu.max", "150000 100000\n");
    assert_int_equal(gcp_cpu_quota(scratch_path("l")), 2);
    put("l/sys/fs/cgroup/pod/cpu.max", "100000 100000\n");
    assert_int_equal(gcp_cpu_quota(scratch_path("l")), 1);

    put("k/proc/self/cgroup", "5:cpuset:/other\n3:cpuacct,cpu:/unseen\n");
    put("k/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "50000\n");
    put("k/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    put("k/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("k/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(gcp_cpu_quota(scratch_path("k")), SIZE_MAX);
    put("k/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "20000\n");
    assert_int_equal(gcp_cpu_quota(scratch_path("k")), 1);
}

TEST(version_1_groups_set_the_same_limits)
{
    put("o/proc/meminfo", "MemAvailable:    8192 kB\n");
    put("o/proc/self/cgroup", "5:cpuset:/other\n4:memory:/job/step\n3:cpuacct,cpu:/unseen\n0::/\n");
    put("o/sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
    put("o/sys/fs/cgroup/memory/job/step/memory.usage_in_bytes", "100\n");
    put("o/sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "50000\n");
    put("o/sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    put("o/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put("o/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(host_available_bytes(scratch_path("o")), 8 * MIB);
    assert_int_equal(host_threads(scratch_path("o")), host_threads(scratch_path("bare")));

    put("o/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000\n");
    put("o/sys/fs/cgroup/memory/job/memory.usage_in_bytes", "3000\n");
    put("o/sys/fs/cgroup/memory/job/memory.stat",
        "active_file 1\ntotal_cache 900\ntotal_inactive_file 300\ntotal_active_file 200\n");
    put("o/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    assert_int_equal(host_available_bytes(scratch_path("o")), 2500);
    assert_int_equal(host_threads(scratch_path("o")), 1);
}

TEST(the_memory_policy_is_named)
{
    static const char *const policies[] = {"default",
                                           "local",
                                           "bind:0",
                                           "interleave=static:0-1,3",
                                           "prefer (many):0-1",
                                           "weighted interleave:0-1"};
    assert_null(host_memory_policy(scratch_path("bare")));
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        char *maps = text_format("55ee86fb4000 %s file=/a:b N0=2\n7f00 bind:9\n", policies[i]);
        put("p/proc/self/numa_maps", maps);
        char *policy = host_memory_policy(scratch_path("p"));
        assert_string_equal(policy, policies[i]);
        free(policy);
        free(maps);
    }
}

TEST(the_processor_is_named)
{
    put("p/proc/cpuinfo", "model\t\t: 143\nmodel name\t: Some CPU @ 2GHz\n");
    char *name = host_cpu_name(scratch_path("p"));
    assert_string_equal(name, "Some CPU @ 2GHz");
    free(name);
}

/* Run by the test below, since OpenMP reads its variables as a program starts. */
static int count_placed_cpus(const char *root)
{
    cpu_set_t cpus;
    host_unpin();
    const bool unbound = host_bind_near(root, "0000:ab:00.0") == -1;
    const bool known = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
    return unbound && known && host_threads(root) == CPU_COUNT(&cpus) ? CPU_COUNT(&cpus) % 255
                                                                      : 255;
}

TEST(threads_that_the_user_has_placed_keep_every_processor)
{
    static char *const placements[] = {"OMP_PROC_BIND=true", "OMP_PLACES=threads"};
    put("u/sys/bus/pci/devices/0000:ab:00.0/numa_node", "0\n");
    put("u/sys/bus/pci/devices/0000:ab:00.0/local_cpulist", "0-1023\n");
    put("u/sys/devices/system/node/online", "0-1\n");
    cpu_set_t all;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    for (size_t i = 0; i < COUNT_OF(placements); i++) {
        char *const words[] = {"test_host", (char *)scratch_path("u"), NULL};
        pid_t child;
        int status;
        assert_int_equal(posix_spawn(&child, "/proc/self/exe", NULL, NULL, words,
                                     (char *const[]){placements[i], NULL}),
                         0);
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(WEXITSTATUS(status), CPU_COUNT(&all) % 255);
    }
}

TEST(binding_needs_several_nodes_and_an_allowed_processor)
{
    static const char *const bus_id = "0000:AB:00.0";
    const int cpu = sched_getcpu();
    char *list = text_format("2000-2001,%d-%d\n", cpu, cpu);
    put("n/sys/bus/pci/devices/0000:ab:00.0/numa_node", "1\n");
    put("n/sys/bus/pci/devices/0000:ab:00.0/local_cpulist", "2000-2001\n");
    put("n/sys/devices/system/node/online", "0-1\n");
    assert_int_equal(host_bind_near(scratch_path("n"), bus_id), -1);

    put("n/sys/bus/pci/devices/0000:ab:00.0/local_cpulist", list);
    free(list);
    put("n/sys/devices/system/node/online", "0\n");
    assert_int_equal(host_bind_near(scratch_path("n"), bus_id), -1);

    put("n/sys/devices/system/node/online", "0-1\n");
    assert_int_equal(host_bind_near(scratch_path("n"), bus_id), 1);
    cpu_set_t bound;
    assert_int_equal(sched_getaffinity(0, sizeof bound, &bound), 0);
    assert_true(CPU_COUNT(&bound) == 1 && CPU_ISSET((size_t)cpu, &bound));
    assert_int_equal(host_threads(scratch_path("n")), 1);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return count_placed_cpus(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_that_says_nothing_sets_no_limit),
        cmocka_unit_test(the_tightest_group_limits_the_memory),
        cmocka_unit_test(a_quota_limits_the_threads),
        cmocka_unit_test(the_least_quota_of_any_group_above_counts),
        cmocka_unit_test(version_1_groups_set_the_same_limits),
        cmocka_unit_test(the_memory_policy_is_named),
        cmocka_unit_test(the_processor_is_named),
        cmocka_unit_test(threads_that_the_user_has_placed_keep_every_processor),
        cmocka_unit_test(binding_needs_several_nodes_and_an_allowed_processor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
