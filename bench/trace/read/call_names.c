#include "trace/read/call_names.h"

#include "base/memory.h"
#include "base/text.h"

/* How a name goes on after "cuda", "cu" or "hip". The first that fits counts. */
static const struct {
    const char *start;
    enum call_kind kind;
} starts[] = {
    {"Launch", CALL_LAUNCH},
    {"MemcpyHtoD", CALL_UPLOAD},
    {"MemcpyToSymbol", CALL_UPLOAD},
    {"MemcpyDtoH", CALL_DOWNLOAD},
    {"MemcpyFromSymbol", CALL_DOWNLOAD},
    {"MemcpyDtoD", CALL_DEVICE_COPY},
    {"MemcpyPeer", CALL_DEVICE_COPY},
    {"Memcpy", CALL_COPY},
    {"StreamSynchronize", CALL_WAIT},
    {"DeviceSynchronize", CALL_WAIT},
    {"EventSynchronize", CALL_WAIT},
    {"CtxSynchronize", CALL_WAIT},
    {"ThreadSynchronize", CALL_WAIT},
    {"GraphLaunch", CALL_LAUNCH},
    {"ModuleLaunch", CALL_LAUNCH},
    {"ExtModuleLaunch", CALL_LAUNCH},
    {"ExtLaunch", CALL_LAUNCH},
    {"Memset", CALL_LAUNCH},
    {"MallocHost", CALL_PIN},
    {"HostAlloc", CALL_PIN},
    {"HostMalloc", CALL_PIN},
    {"HostRegister", CALL_PIN},
    {"MemAllocHost", CALL_PIN},
    {"MemHostAlloc", CALL_PIN},
    {"MemHostRegister", CALL_PIN},
    {"FreeHost", CALL_UNPIN},
    {"HostFree", CALL_UNPIN},
    {"HostUnregister", CALL_UNPIN},
    {"MemFreeHost", CALL_UNPIN},
    {"MemHostUnregister", CALL_UNPIN},
    {"Malloc", CALL_ALLOC},
    {"MemAlloc", CALL_ALLOC},
    {"MemCreate", CALL_ALLOC},
    {"ArrayCreate", CALL_ALLOC},
    {"Array3DCreate", CALL_ALLOC},
    {"Free", CALL_FREE},
    {"MemFree", CALL_FREE},
    {"MemRelease", CALL_FREE},
    {"ArrayDestroy", CALL_FREE},
};

static enum call_kind kind_of(const char *name)
{
    static const char *const prefixes[] = {"cuda", "cu", "hip"};
    FOR_EACH (prefix, prefixes, COUNT_OF(prefixes)) {
        const char *rest = text_after(name, *prefix);
        FOR_EACH (row, starts, rest ? COUNT_OF(starts) : 0)
            if (*rest == *row->start && text_after(rest, row->start))
                return row->kind;
    }
    return CALL_OTHER;
}

struct call_name call_name_read(const char *name)
{
    /* All suffixes start with an underscore: _v3020, _v2, _ptsz. */
    struct call_name read = {0};
    memcpy(read.text, name, size_min(strcspn(name, "_"), sizeof read.text - 1));
    read.kind = kind_of(read.text);
    read.blocks =
        read.kind == CALL_WAIT || ((call_frees(read.kind) || call_is_copy(read.kind)) &&
                                   !strstr(read.text, "Async") && !strstr(read.text, "Release"));
    return read;
}
