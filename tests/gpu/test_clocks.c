/* Times a kernel of known length with the harness's own clocks, and the harness with nothing to do.
 */
#include "base/memory.h"
#include "kernels/basics.h"
#include "measure/rounds.h"
#include "measure/workload.h"

#include <math.h>
#include <stdio.h>

enum { SKIPPED = 77, ROUNDS = 12 };

static uint64_t kernel_ns;

static bool spin(struct trial *t)
{
    while (trial_next(t))
        CHECK(launch_spin(kernel_ns, trial_stream(t)));
    return true;
}

static bool idle(struct trial *t)
{
    trial_leaves_no_work(t);
    while (trial_next(t))
        continue;
    return true;
}

static bool prepare(struct trial *t, const struct value *values, uint64_t seed)
{
    (void)values, (void)seed;
    return trial_goes_on(t);
}

static bool reset(struct trial *t, uint64_t seed)
{
    return prepare(t, NULL, seed);
}

static struct footprint footprint(const struct value *values)
{
    (void)values;
    return (struct footprint){0};
}

static const struct suite suite = {
    .name = "clocks",
    .params = (const struct param[]){{NULL}},
    .strategies = (const struct strategy[]){{"spin", "", spin}, {"idle", "", idle}, {NULL}},
    .phases = (const struct phase[]){{NULL}},
    .counters = (const struct counter[]){{NULL}},
    .footprint = footprint,
    .workload =
        &(const struct workload){.prepare = prepare, .reset = reset, .check = trial_goes_on},
};

static bool within(const char *what, double us, double expected_us, double allowed_us)
{
    const bool near = fabs(us - expected_us) <= allowed_us;
    printf("%-8s %10.3f us, expected %.0f +- %.1f: %s\n", what, us, expected_us, allowed_us,
           near ? "ok" : "WRONG");
    return near;
}

int main(void)
{
    struct error error;
    struct device device;
    if (!device_find(&device, 0, &error) || !device_open(&device, &error)) {
        printf("skipped: %s\n", error.text);
        return SKIPPED;
    }

    static const double lengths_us[] = {100, 1000, 10000};
    char name[] = "clocks";
    const struct benchmark benchmark = {name, &suite, NULL, "time", {.rounds = ROUNDS}};
    const struct strategy *both[] = {&suite.strategies[0], &suite.strategies[1]};
    const struct plan_case planned = {name, &benchmark, NULL, {both, COUNT_OF(both)}};
    bool right = true;
    for (size_t i = 0; i < COUNT_OF(lengths_us); i++) {
        const double us = lengths_us[i];
        kernel_ns = (uint64_t)(us * 1e3);
        struct result_case c;
        right &= rounds_measure(&(struct harness){.device = &device}, &planned, &c);
        right &= within("event", row_median(case_row(&c, "spin"), "event"), us, 0.02 * us + 5);
        right &= within("time", row_median(case_row(&c, "spin"), "time"), us, 0.02 * us + 15);
        right &= within("harness", row_median(case_row(&c, "idle"), "time"), 0, 0.2);
        case_free(&c);
    }
    device_close(&device);
    return !right;
}
