/* What the recorder leaves for gpubench, in the folder that RECORDER_FOLDER names: one file for
 * each process, and one file of problems for all. Both ends are of one build and on one machine,
 * so the format has no version. */
#pragma once

#include <stdint.h>

#define RECORDER_FOLDER "GPUBENCH_RECORDER_FOLDER"
#define RECORDER_CUPTI "GPUBENCH_RECORDER_CUPTI" /* the only library to try, if it is set */
#define RECORDER_PROBLEMS "problems"
#define RECORDER_PROCESS_PREFIX "process-"

/* The file of problems has a place for each kind. gpubench writes it beforehand, so that a full
 * disk can still be reported. */
enum problem_kind {
    PROBLEM_NO_CUPTI,
    PROBLEM_CUPTI_TAKEN,
    PROBLEM_CUPTI_REFUSED,
    PROBLEM_CANNOT_WRITE, /* up to here, calls are missing */
    PROBLEM_NO_GPU_RECORDS,
    PROBLEM_GPU_RECORDS_DROPPED,
    PROBLEM_PYTHON_VERSION,
    PROBLEM_KINDS,
};

struct problem {
    uint32_t happened;
    char detail[252];
};

/* A process's file is a sequence of chunks. Each belongs to one log, which one thread at a time
 * writes, so a log's calls are in order. A chunk's records end at a head of zero. */
enum { CHUNK_BYTES = 256 << 10 };

struct chunk_head {
    uint32_t log; /* from 1 */
    uint32_t process;
};

enum record_type {
    RECORD_END,
    RECORD_THREAD,
    RECORD_TEXT,
    RECORD_MODULE,
    RECORD_STACK,
    RECORD_PIECES,
    RECORD_CALL,
    RECORD_WORK,
    RECORD_RANGE,
};

/* Written last, so that a crash leaves no half of a record. */
struct record_head {
    uint16_t type;
    uint16_t words; /* of 8 bytes, the head included */
};

/* The log's next records are this thread's. */
struct thread_record {
    struct record_head head;
    uint32_t thread;
};

/* Texts, modules and stacks have ids that are never 0. One may be defined again, and in another log
 * than the one that uses it. */
struct text_record {
    struct record_head head;
    uint64_t id;
    char text[];
};

/* From this id on, the texts are the UUIDs of the process's devices in order: "GPU-..." or
 * "MIG-...". */
enum { RECORDED_FIRST_GPU = 1 << 16, RECORDED_UUID_BYTES = 41 };

struct module_record {
    struct record_head head;
    uint64_t id;
    int64_t file_bytes, modified_ns; /* tell whether the file is still the one that ran */
    char path[];
};

struct recorded_frame {
    uint64_t file;  /* a module, or the text of a Python file's name */
    uint64_t place; /* a return address less the module's load bias, or a Python function's text */
    uint64_t line;  /* 0 in a native frame */
};

struct stack_record {
    struct record_head head;
    uint32_t count;
    uint64_t id;
    struct recorded_frame frames[]; /* innermost first */
};

enum recorded_kind {
    RECORDED_ALLOCATE, /* or register */
    RECORDED_FREE,
    RECORDED_COPY,
    RECORDED_WAIT,
    RECORDED_FILL,
    RECORDED_LAUNCH,
};

enum recorded_memory {
    MEMORY_UNKNOWN,
    MEMORY_HOST, /* pageable or pinned */
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE,
    MEMORY_MANAGED,
    MEMORY_ARRAY,
};

/* One range of bytes, or a box of them. An allocation or a free has its address in `to`. */
struct recorded_piece {
    uint64_t to, from; /* 0 for a symbol or an array */
    uint64_t bytes;
};

struct recorded_shape {
    uint64_t height, depth;
    uint64_t to_pitch, from_pitch;
};

/* Belongs to the log's next call. A batch has as many of these as it needs. */
struct pieces_record {
    struct record_head head;
    uint32_t count;
    struct recorded_piece pieces[];
};

enum recorded_flag {
    RECORDED_BY_RUNTIME = 1, /* and not by the driver API */
    RECORDED_BATCH = 2,      /* `piece` has only the sum of the bytes */
    RECORDED_SHAPE = 4,      /* `shape` is there */
    RECORDED_HANDLE = 8,     /* `piece.to` names an allocation, but is not its address */
    RECORDED_STREAM = 16,    /* `stream` is known */
};

/* A call that succeeded and was not captured into a graph. Times are CLOCK_MONOTONIC's. */
struct call_record {
    struct record_head head;
    uint8_t kind, flags;
    uint8_t to_memory, from_memory; /* as far as the arguments say */
    uint16_t name, device;
    uint32_t stream;
    uint32_t correlation;
    uint32_t recorder_ns; /* what the recorder took, after the call's end */
    uint64_t start_ns, end_ns;
    uint64_t stack; /* or 0 */
    struct recorded_piece piece;
    struct recorded_shape shape[];
};

/* What the GPU did: a copy, a fill or a kernel. */
struct work_record {
    struct record_head head;
    uint8_t kind, between_devices;
    uint8_t to_memory, from_memory;
    uint32_t device, stream;
    uint32_t correlation;
    uint64_t start_ns, end_ns;
    uint64_t bytes_or_name; /* a kernel has the text of its name */
};

/* One end of an NVTX range. A range that is pushed has the id 0, and ends on the thread and in the
 * domain where it began. */
struct range_record {
    struct record_head head;
    uint32_t begins;
    uint64_t time_ns;
    uint64_t domain, id;
    uint64_t name;
};
