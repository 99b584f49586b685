#include "tests/support/measuring.h"

#include "base/text.h"
#include "measure/trial.h"
#include "tests/emulator/emulator.h"
#include "tests/support/unit.h"

#include <stdlib.h>

void rig_open(struct rig *rig, const struct suite *suite, const char *format, ...)
{
    char members[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(members, sizeof members, format, arguments);
    va_end(arguments);
    /* So long that no pilot run skips a strategy, however slow this machine is. */
    rig_open_measuring(rig, suite, "'rounds': 1, 'max_time': '1000s'", members);
}

void rig_open_measuring(struct rig *rig, const struct suite *suite, const char *measure,
                        const char *members)
{
    char *config = text_format("{'measure': {%s}, 'benchmarks': [{'suite': '%s', %s}]}", measure,
                               suite->name, members);
    for (char *quote = config; (quote = strchr(quote, '\''));)
        *quote = '"';

    struct error error;
    *rig = (struct rig){0};
    const struct plan_request request = {
        .suites = (const struct suite *const[]){suite, NULL},
        .paths = (const char *const[]){scratch_file("config.json", config), NULL},
    };
    free(config);
    if (!plan_make(&rig->plan, &request, &error) || !device_find(&rig->device, 0, &error) ||
        !device_open(&rig->device, &error))
        fail_msg("%s", error.text);
    rig->device.managed_allowed = true;
}

void rig_measure(struct rig *rig, size_t case_index)
{
    case_free(&rig->c);
    rig->sound = rounds_measure(&(struct harness){.device = &rig->device,
                                                  .seed = 1,
                                                  .smoke = !rig->in_full,
                                                  .thresholds = &(struct thresholds){0.05}},
                                &rig->plan.cases[case_index], &rig->c);
}

void rig_close(struct rig *rig)
{
    case_free(&rig->c);
    plan_free(&rig->plan);
    device_close(&rig->device);
    const size_t alive = rig->device.lost ? 0 : emulator_alive();
    emulator_reset();
    assert_int_equal(alive, 0);
}

const struct row *rig_expect(const struct rig *rig, const char *name, enum row_status status,
                             const char *reason)
{
    const struct row *row = case_row(&rig->c, name);
    assert_non_null(row);
    if (row->status != status || row->verified != (status == ROW_OK))
        fail_msg("%s/%s: %s", rig->c.id, name, row->reason ? row->reason : "passed");
    if (reason)
        assert_contains(row->reason, reason);
    return row;
}

const struct suite *suite_with(const struct suite *suite, bool (*run)(struct trial *))
{
    static struct strategy strategies[2] = {{"own", "A test's own"}};
    static struct suite copy;
    strategies[0].run = run;
    copy = *suite;
    copy.strategies = strategies;
    return &copy;
}

bool run_strategy(struct trial *t, const struct suite *suite, const char *name)
{
    const struct strategy *strategy = suite->strategies;
    while (strategy->name && !text_equal(strategy->name, name))
        strategy++;
    return strategy->name ? strategy->run(t) : trial_fail(t, "no strategy is named %s", name);
}
