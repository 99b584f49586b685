/* Recording NVTX ranges. Each library that uses NVTX loads NVTX_INJECTION64_PATH at its first call,
 * which may come before CUDA starts, and lets it fill in its own table of functions. */
#include "recorder/log.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <stdatomic.h>

/* A handle of a domain or of a registered string is the id of its text. */
static void *handle_of(const char *text)
{
    return (void *)(uintptr_t)log_text(text ? text : ""); // NOLINT(performance-no-int-to-ptr)
}

static void *handle_of_wide(const wchar_t *text)
{
    char narrow[256];
    size_t length = 0;
    for (; text && text[length] && length + 1 < sizeof narrow; length++)
        narrow[length] = (char)((unsigned)text[length] < 0x80 ? text[length] : '?');
    narrow[length] = '\0';
    return handle_of(narrow);
}

static const void *name_in(const nvtxEventAttributes_t *event)
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return handle_of(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return handle_of_wide(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return event->message.registered;
    default:
        return handle_of("");
    }
}

static void log_range(bool begins, const void *domain, uint64_t id, const void *name)
{
    struct range_record *record = log_reserve(sizeof *record);
    if (!record)
        return;
    *record = (struct range_record){.begins = begins,
                                    .time_ns = log_clock_ns(),
                                    .domain = (uintptr_t)domain,
                                    .id = id,
                                    .name = (uintptr_t)name};
    log_commit(record, RECORD_RANGE, sizeof *record);
}

/* Pushes and pops return what they do when no tool listens. */
static int push(const void *domain, const void *name)
{
    log_range(true, domain, 0, name);
    return NVTX_NO_PUSH_POP_TRACKING;
}

static nvtxRangeId_t start(const void *name)
{
    static _Atomic nvtxRangeId_t last;
    const nvtxRangeId_t id = ++last;
    log_range(true, NULL, id, name);
    return id;
}

static int DomainRangePushEx(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    return push(domain, name_in(event));
}

static int RangePushEx(const nvtxEventAttributes_t *event)
{
    return push(NULL, name_in(event));
}

static int RangePushA(const char *name)
{
    return push(NULL, handle_of(name));
}

static int RangePushW(const wchar_t *name)
{
    return push(NULL, handle_of_wide(name));
}

static int DomainRangePop(nvtxDomainHandle_t domain)
{
    log_range(false, domain, 0, NULL);
    return NVTX_NO_PUSH_POP_TRACKING;
}

static int RangePop(void)
{
    return DomainRangePop(NULL);
}

static nvtxRangeId_t RangeStartEx(const nvtxEventAttributes_t *event)
{
    return start(name_in(event));
}

static nvtxRangeId_t DomainRangeStartEx(nvtxDomainHandle_t domain,
                                        const nvtxEventAttributes_t *event)
{
    (void)domain;
    return RangeStartEx(event);
}

static nvtxRangeId_t RangeStartA(const char *name)
{
    return start(handle_of(name));
}

static nvtxRangeId_t RangeStartW(const wchar_t *name)
{
    return start(handle_of_wide(name));
}

static void RangeEnd(nvtxRangeId_t id)
{
    if (id)
        log_range(false, NULL, id, NULL);
}

static void DomainRangeEnd(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    RangeEnd(id);
}

static nvtxDomainHandle_t DomainCreateA(const char *name)
{
    return handle_of(name);
}

static nvtxDomainHandle_t DomainCreateW(const wchar_t *name)
{
    return handle_of_wide(name);
}

static nvtxStringHandle_t DomainRegisterStringA(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return handle_of(text);
}

static nvtxStringHandle_t DomainRegisterStringW(nvtxDomainHandle_t domain, const wchar_t *text)
{
    (void)domain;
    return handle_of_wide(text);
}

#define HOOK(module, name)                                                                         \
    {                                                                                              \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##name, (NvtxFunctionPointer)(name)          \
    }
static const struct {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} hooks[] = {
    HOOK(CORE, RangePushA),
    HOOK(CORE, RangePushW),
    HOOK(CORE, RangePushEx),
    HOOK(CORE, RangePop),
    HOOK(CORE, RangeStartA),
    HOOK(CORE, RangeStartW),
    HOOK(CORE, RangeStartEx),
    HOOK(CORE, RangeEnd),
    HOOK(CORE2, DomainRangePushEx),
    HOOK(CORE2, DomainRangePop),
    HOOK(CORE2, DomainRangeStartEx),
    HOOK(CORE2, DomainRangeEnd),
    HOOK(CORE2, DomainCreateA),
    HOOK(CORE2, DomainCreateW),
    HOOK(CORE2, DomainRegisterStringA),
    HOOK(CORE2, DomainRegisterStringW),
};

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get)
{
    const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
    if (!callbacks || !log_start())
        return 0;
    for (size_t i = 0; i < sizeof hooks / sizeof *hooks; i++) {
        NvtxFunctionTable table = NULL;
        unsigned size = 0;
        if (callbacks->GetModuleFunctionTable(hooks[i].module, &table, &size) &&
            hooks[i].id < size && table[hooks[i].id])
            *table[hooks[i].id] = hooks[i].function;
    }
    return 1;
}
