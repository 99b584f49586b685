/* Streams. What is queued is held back until something waits for it, so that a missing
 * synchronisation gives wrong bytes every time. */
#pragma once

#include "tests/emulator/core.h"

#include <functional>
#include <thread>
#include <vector>

namespace emulator
{

using Step = std::function<void()>;

struct Stream;

/* Everything that a stream was given up to some moment. */
struct Mark {
    std::shared_ptr<Stream> stream;
    size_t number;
};

/* Queues a step that touches no allocation's bytes. */
Mark hold(cudaStream_t stream, Step step);

/* The same for an event's record, and for a wait for one. */
Mark hold_event(cudaStream_t stream, Step step);
void hold_wait(cudaStream_t stream, const Mark &mark);

/* Queues or captures a step that does. It is dropped if the context is lost by then. */
void hold_work(cudaStream_t stream, Step work);

/* The same for a kernel. One that overlaps runs before those that let it start early. */
void hold_kernel(cudaStream_t stream, Step kernel, bool overlaps, bool lets_next_start);

/* Takes the step as soon as no such work is held, which may be now. */
void after_held_work(Step step);

bool is_reached(const Mark &mark);
bool is_stalled(const Mark &mark);
void run_to(const Mark &mark);
void run_stream(cudaStream_t stream);
void run_all();

/* What a call that waited returns. */
cudaError_t synchronised();

/* Whether it has no work of its own, but must let the legacy or a blocking stream go first. */
bool only_awaits_its_turn(cudaStream_t stream);

bool is_legacy(cudaStream_t stream);

struct Graph {
    std::vector<Step> steps;
    std::vector<std::shared_ptr<void>> user_objects;
};

struct Capture {
    cudaStreamCaptureMode mode;
    std::thread::id thread = std::this_thread::get_id();
    Graph graph;
    bool invalidated = false;
};

/* Null unless the stream is capturing. */
std::unique_ptr<Capture> &capture_of(cudaStream_t stream);

/* For a call that is not allowed during a capture: whether there is one, which it then spoils. */
bool capture_forbids();

/* The same for a call that the modes of the capture and of the calling thread can allow. */
bool capture_mode_forbids();

} // namespace emulator
