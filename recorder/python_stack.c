/* A thread's own frames stand still while it is in a call to C, so they are read without the GIL.
 * Waiting for that would cost milliseconds beside a busy thread, and could deadlock. */
#include "recorder/python_stack.h"

#include "recorder/hash.h"
#include "recorder/log.h"
#include "recorder/native_stack.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

/* Offsets into CPython's structs, which are fixed within a minor version on 64-bit machines. */
static const struct layout {
    const char *version;
    int thread_frame;                /* PyThreadState: frame, cframe or current_frame */
    int cframe_frame;                /* _PyCFrame: current_frame; -1 if there is none between */
    int previous, code, instruction; /* of a frame */
    int owner;                       /* of a frame, if some are C's own; else 0 */
    int file, name, first_line;      /* PyCodeObject */
    int bytecode;                    /* PyCodeObject; 0 where `instruction` is an index */
    int ascii_text, other_text;      /* the sizes of PyASCIIObject and PyCompactUnicodeObject */
} layouts[] = {
    {"3.10.", 24, -1, 24, 32, 96, 0, 104, 112, 40, 0, 48, 72},
    {"3.11.", 56, 8, 48, 32, 56, 0, 112, 120, 72, 184, 48, 72},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 120, 68, 192, 40, 56},
    {"3.13.", 72, -1, 8, 0, 56, 70, 112, 120, 68, 200, 40, 56},
};

enum { OBJECT_TYPE = 8, TEXT_LENGTH = 16, TEXT_STATE = 32, OWNED_BY_C = 3 };
enum { TEXT_IS_COMPACT = 1 << 5, TEXT_IS_ASCII = 1 << 6 };

#define MEMBER(type, object, offset) (*(type const *)((const char *)(object) + (offset)))

static const struct layout *layout;
static struct {
    const char *(*Py_GetVersion)(void);
    int (*Py_IsInitialized)(void);
    void *(*PyGILState_GetThisThreadState)(void);
    int (*PyCode_Addr2Line)(const void *code, int offset);
    const void *PyCode_Type, *PyType_Type;
} python;

static void end_native_stacks_at(const char *function)
{
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    void *address = dlsym(RTLD_DEFAULT, function);
    if (address && dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
        native_stack_end_at((uintptr_t)address, symbol->st_size);
}

void python_stack_start(void)
{
#define FIND(name) (*(void **)&python.name = dlsym(RTLD_DEFAULT, #name))
    if (!FIND(Py_GetVersion) || !FIND(Py_IsInitialized) || !FIND(PyGILState_GetThisThreadState) ||
        !FIND(PyCode_Addr2Line) || !FIND(PyCode_Type) || !FIND(PyType_Type)) {
        dlerror();
        return;
    }
    /* A free-threaded build starts its objects otherwise, and so does one that traces references.
     */
    const bool is_usual = MEMBER(void *, python.PyCode_Type, OBJECT_TYPE) == python.PyType_Type;
    const char *version = python.Py_GetVersion();
    for (size_t i = 0; is_usual && i < sizeof layouts / sizeof *layouts; i++)
        if (strncmp(version, layouts[i].version, strlen(layouts[i].version)) == 0)
            layout = &layouts[i];
    if (layout) {
        end_native_stacks_at("_PyEval_EvalFrameDefault");
        return;
    }
    char name[64];
    snprintf(name, sizeof name, "%.*s%s", (int)strcspn(version, " "), version,
             is_usual ? "" : " (a special build)");
    log_problem(PROBLEM_PYTHON_VERSION, name);
}

/* The frame itself or its nearest caller that runs Python code; null if there is none. */
static const void *running(const void *frame)
{
    while (frame && layout->owner && MEMBER(char, frame, layout->owner) == OWNED_BY_C)
        frame = MEMBER(void *, frame, layout->previous);
    const void *code = frame ? MEMBER(void *, frame, layout->code) : NULL;
    return code && MEMBER(void *, code, OBJECT_TYPE) == python.PyCode_Type ? frame : NULL;
}

/* An interpreter that shuts down frees the states of threads that still run. */
static const void *innermost(void)
{
    const void *thread =
        layout && python.Py_IsInitialized() ? python.PyGILState_GetThisThreadState() : NULL;
    const void *frame = thread ? MEMBER(void *, thread, layout->thread_frame) : NULL;
    if (frame && layout->cframe_frame >= 0)
        frame = MEMBER(void *, frame, layout->cframe_frame);
    return running(frame);
}

static const void *caller_of(const void *frame)
{
    return running(MEMBER(void *, frame, layout->previous));
}

/* In bytes; negative before the first instruction. */
static int offset_in(const void *frame, const char *code)
{
    return layout->bytecode
               ? (int)(MEMBER(char *, frame, layout->instruction) - (code + layout->bytecode))
               : 2 * MEMBER(int, frame, layout->instruction);
}

/* Its end, which is where the names of files differ. */
static uint64_t hash_str(const void *str)
{
    const uint32_t state = MEMBER(uint32_t, str, TEXT_STATE);
    if (!(state & TEXT_IS_COMPACT))
        return 0;
    const size_t bytes = MEMBER(size_t, str, TEXT_LENGTH) * (state >> 2 & 7);
    const char *text =
        (const char *)str + (state & TEXT_IS_ASCII ? layout->ascii_text : layout->other_text);
    uint64_t words[4] = {0};
    const size_t taken = bytes < sizeof words ? bytes : sizeof words;
    memcpy(words, text + bytes - taken, taken);
    return hash_add(hash_add(bytes, words[0]), words[1]) ^
           hash_add(hash_add(0, words[2]), words[3]);
}

/* Code is freed, and other code and its names take the same addresses. So the names go in too. */
uint64_t python_stack_hash(uint64_t hash)
{
    const void *frame = innermost();
    for (size_t count = 0; frame && count < PYTHON_MOST_FRAMES; count++) {
        const char *code = MEMBER(char *, frame, layout->code);
        hash = hash_add(hash, (uintptr_t)code);
        hash = hash_add(hash, hash_str(MEMBER(void *, code, layout->file)));
        hash = hash_add(hash, hash_str(MEMBER(void *, code, layout->name)));
        hash = hash_add(hash, (uint64_t)MEMBER(uint32_t, code, layout->first_line) << 32 |
                                  (uint32_t)offset_in(frame, code));
        frame = caller_of(frame);
    }
    return hash;
}

/* A byte of a file's name that is no UTF-8 stands in a str as a surrogate, and becomes that byte.
 */
static char *put_utf8(char *at, uint32_t code)
{
    if (code < 0x80 || (code >= 0xDC80 && code <= 0xDCFF)) {
        *at++ = (char)code;
        return at;
    }
    int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *at++ = (char)(0xFF80U >> more | code >> 6 * more);
    while (more--)
        *at++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return at;
}

static uint64_t log_str(const void *str)
{
    const uint32_t state = MEMBER(uint32_t, str, TEXT_STATE), width = state >> 2 & 7;
    if (!(state & TEXT_IS_COMPACT))
        return log_text("?");
    if (state & TEXT_IS_ASCII)
        return log_text((const char *)str + layout->ascii_text);

    char text[1024], *at = text;
    const char *characters = (const char *)str + layout->other_text;
    for (size_t i = 0; i < MEMBER(size_t, str, TEXT_LENGTH) && at + 5 < text + sizeof text; i++)
        at = put_utf8(at, width == 1   ? MEMBER(uint8_t, characters, i)
                          : width == 2 ? MEMBER(uint16_t, characters, 2 * i)
                                       : MEMBER(uint32_t, characters, 4 * i));
    *at = '\0';
    return log_text(text);
}

size_t python_stack(struct recorded_frame frames[PYTHON_MOST_FRAMES])
{
    size_t count = 0;
    for (const void *frame = innermost(); frame && count < PYTHON_MOST_FRAMES;
         frame = caller_of(frame)) {
        const char *code = MEMBER(char *, frame, layout->code);
        int line = python.PyCode_Addr2Line(code, offset_in(frame, code));
        if (line <= 0)
            line = MEMBER(int, code, layout->first_line);
        frames[count++] = (struct recorded_frame){log_str(MEMBER(void *, code, layout->file)),
                                                  log_str(MEMBER(void *, code, layout->name)),
                                                  line > 0 ? (uint64_t)line : 1};
    }
    return count;
}
