#include "tests/support/emulated.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int emulated_reset(void **state)
{
    (void)state;
    emulator_reset();
    return 0;
}

void assert_stopped(void (*misuse)(void), const char *message)
{
    FILE *stream = tmpfile();
    assert_non_null(stream);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(stream), STDERR_FILENO);
        misuse();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    char said[4096] = "";
    rewind(stream);
    assert_true(fread(said, 1, sizeof said - 1, stream) > 0);
    fclose(stream);
    assert_contains(said, message);
    assert_int_equal(WEXITSTATUS(status), EMULATOR_EXIT_MISUSE);
}

unsigned *new_device(size_t bytes)
{
    void *block;
    assert_ok(cudaMalloc(&block, bytes));
    return block;
}

unsigned *new_pinned(size_t bytes)
{
    void *block;
    assert_ok(cudaMallocHost(&block, bytes));
    return memset(block, 0, bytes);
}

cudaStream_t new_stream(unsigned flags)
{
    cudaStream_t stream;
    assert_ok(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

cudaEvent_t new_event(void)
{
    cudaEvent_t event;
    assert_ok(cudaEventCreateWithFlags(&event, cudaEventDefault));
    return event;
}

void copy_number(unsigned *to, const unsigned *from, cudaStream_t stream)
{
    assert_ok(cudaMemcpyAsync(to, from, sizeof *to, cudaMemcpyDefault, stream));
}

unsigned read_number(const unsigned *device)
{
    unsigned number;
    assert_ok(cudaMemcpy(&number, device, sizeof number, cudaMemcpyDeviceToHost));
    return number;
}
