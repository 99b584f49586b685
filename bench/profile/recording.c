#include "profile/recording.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "profile/temporary.h"

#include <errno.h>
#include <stdlib.h>

#define RECORDER "libgpubench-recorder.so"
#define DRIVER_HOOK "CUDA_INJECTION64_PATH"
#define NVTX_HOOK "NVTX_INJECTION64_PATH"

static FILE *open_problems(const struct recording *recording, const char *mode)
{
    char *path = text_format("%s/" RECORDER_PROBLEMS, recording->folder);
    FILE *file = fopen(path, mode);
    free(path);
    return file;
}

static bool make_folder(struct recording *recording)
{
    recording->folder = temporary_make();
    FILE *file = recording->folder ? open_problems(recording, "wb") : NULL;
    if (!file)
        return false;
    static const struct problem none[PROBLEM_KINDS];
    const bool written = fwrite(none, sizeof none, 1, file) == 1;
    return fclose(file) == 0 && written;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

bool recording_open(struct recording *recording, const char *cupti, struct error *error)
{
    *recording = (struct recording){0};
    if (is_set(DRIVER_HOOK))
        return error_set(
            error, "another profiler has set " DRIVER_HOOK " to %s; run one profiler at a time",
            getenv(DRIVER_HOOK));
    char *recorder = file_shipped("../../lib/gpubench/" RECORDER);
    if (!recorder)
        return error_set(error, "lib/gpubench/" RECORDER " is missing; install gpubench again");
    if (!make_folder(recording)) {
        error_set(error, "%s: cannot write: %s; set TMPDIR to a folder with room", temporary_root(),
                  strerror(errno));
        recording_close(recording);
        free(recorder);
        return false;
    }

    char **variable = recording->variables;
    *variable++ = text_format(RECORDER_FOLDER "=%s", recording->folder);
    *variable++ = text_format(DRIVER_HOOK "=%s", recorder);
    if (!is_set(NVTX_HOOK))
        *variable++ = text_format(NVTX_HOOK "=%s", recorder);
    if (cupti) {
        char *absolute = realpath(cupti, NULL);
        *variable = text_format(RECORDER_CUPTI "=%s", absolute ? absolute : cupti);
        free(absolute);
    }
    free(recorder);
    return true;
}

static char *describe(enum problem_kind kind, const char *detail)
{
    switch (kind) {
    case PROBLEM_NO_CUPTI:
        return text_format(
            "CUPTI, NVIDIA's profiling library, was not found%s%s. It comes with the CUDA toolkit, "
            "as nvidia-cuda-cupti from pip, and as cuda-cupti from conda-forge; name its "
            "libcupti.so with --cupti",
            *detail ? ": " : "", detail);
    case PROBLEM_CUPTI_TAKEN:
        return text_copy("another profiler is using CUPTI, which allows only one at a time; run "
                         "without torch.profiler, nsys or ncu");
    case PROBLEM_CUPTI_REFUSED:
        return text_format("CUPTI does not start: %s. Use --cupti to name a libcupti.so that "
                           "supports this driver and GPU",
                           detail);
    case PROBLEM_NO_GPU_RECORDS:
        return text_format("CUPTI gives no records of the GPU's work (%s), so idle time is not "
                           "known. Use --cupti to name a libcupti.so that supports this GPU",
                           detail);
    case PROBLEM_GPU_RECORDS_DROPPED:
        return text_copy("CUPTI dropped some records of the GPU's work, so GPU idle time is "
                         "overstated; the host's calls are complete");
    case PROBLEM_CANNOT_WRITE:
        return text_format("recording stopped early: %s: cannot write: %s; set TMPDIR to a folder "
                           "with room",
                           temporary_root(), detail);
    default:
        return text_format("Python %s gives no lines, only native functions; use CPython 3.10 to "
                           "3.13 for lines",
                           detail);
    }
}

char *recording_problem(const struct recording *recording, enum problem_kind kind)
{
    struct problem problems[PROBLEM_KINDS] = {0};
    FILE *file = open_problems(recording, "rb");
    if (!file)
        return kind == PROBLEM_CANNOT_WRITE ? describe(kind, "the recording was removed") : NULL;
    const bool happened = fread(problems, sizeof problems, 1, file) == 1 && problems[kind].happened;
    fclose(file);
    problems[kind].detail[sizeof problems->detail - 1] = '\0';
    return happened ? describe(kind, problems[kind].detail) : NULL;
}

/* The id alone will not do: it may be another process's by now. */
bool recording_is_written_by(const struct recording *recording, uint32_t process)
{
    char path[32], *line = NULL;
    snprintf(path, sizeof path, "/proc/%u/maps", process);
    FILE *maps = fopen(path, "r");
    bool is_mapped = false;
    for (size_t room = 0; maps && !is_mapped && getline(&line, &room, maps) > 0;)
        is_mapped = strstr(line, recording->folder) != NULL;
    free(line);
    if (maps)
        fclose(maps);
    return is_mapped;
}

void recording_close(struct recording *recording)
{
    temporary_remove(recording->folder);
    FOR_EACH (variable, recording->variables, COUNT_OF(recording->variables))
        free(*variable);
    *recording = (struct recording){0};
}
