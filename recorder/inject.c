/* The recorder of `gpubench profile`. The driver loads it from CUDA_INJECTION64_PATH when a process
 * starts CUDA. It must not disturb that process: it prints nothing, and if it fails the program
 * runs on. */
#include "recorder/calls.h"
#include "recorder/log.h"
#include "recorder/python_stack.h"
#include "recorder/work.h"

__attribute__((visibility("default"))) int InitializeInjection(void)
{
    static bool started;
    if (started || !log_start())
        return 1;
    started = true;
    log_note_cuda();
    if (cupti_open(calls_listen)) {
        python_stack_start();
        calls_start();
        work_start();
    }
    return 1;
}
