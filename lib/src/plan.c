#include "plan.h"

static bool is_gentle(const struct facts *facts)
{
    /* Within the device a copy is bound by memory, and would only disturb for longer. */
    return facts->options->aim == GPUCOPY_GENTLE && !route_is_within_device(facts->route);
}

static bool is_method(const struct facts *facts, enum gpucopy_method method)
{
    return facts->options->method == method;
}

static bool goes_direct(const struct facts *facts)
{
    return route_is_direct(facts->route) && !is_method(facts, GPUCOPY_STAGED);
}

static bool may_use_kernel(const struct facts *facts)
{
    return goes_direct(facts) && !is_method(facts, GPUCOPY_ENGINE) && !facts->unreachable;
}

/* Whether the planner is free to share a copy over the link between the engine and a kernel. */
static bool may_use_both(const struct facts *facts)
{
    return may_use_kernel(facts) && is_method(facts, GPUCOPY_AUTO) &&
           !route_is_within_device(facts->route) && !facts->capturing &&
           !(facts->lacks & NEED_SIDE_STREAM);
}

static size_t usual_bytes(const struct shape *shape)
{
    return shape->bytes / size_max(shape->count, 1);
}

/* ---- The path ---- */

static bool suits_packing(const struct facts *facts, const struct tuning *tuning)
{
    const bool may_read = facts->route.from == GPUCOPY_PAGEABLE ||
                          (!facts->capturing && !(facts->lacks & NEED_IDLE_STREAM));
    return facts->shape.packable_bytes - 1 < tuning->packed_bytes && may_read &&
           route_is_upload(facts->route) && is_method(facts, GPUCOPY_AUTO);
}

static bool suits_staging(const struct facts *facts, const struct tuning *tuning)
{
    if (goes_direct(facts) || is_method(facts, GPUCOPY_ENGINE) || facts->lacks & NEED_RING)
        return false;
    const size_t one_copy = facts->shape.one_copy_bytes;
    return is_method(facts, GPUCOPY_STAGED) || !one_copy || one_copy >= tuning->staged_bytes;
}

/* Each direction has a buffer. */
static size_t slice_room(const struct facts *facts, const struct tuning *tuning)
{
    return facts->options->device_bytes / 2 / tuning->buffer_slices / SLICE_ALIGNMENT *
           SLICE_ALIGNMENT;
}

static bool suits_two_hops(const struct facts *facts, const struct tuning *tuning)
{
    const struct shape *shape = &facts->shape;
    const size_t run = shape->device_run_bytes;
    const size_t least = is_gentle(facts) ? tuning->gentle_total_bytes : tuning->two_hops_bytes;
    if (shape->host_block_bytes < least || !may_use_both(facts) ||
        facts->lacks & NEED_DEVICE_BUFFER || slice_room(facts, tuning) < tuning->least_slice_bytes)
        return false;
    if (shape->form == FORM_BOXES)
        return !(shape->one_flat_box && run >= tuning->engine_row_bytes) &&
               run < tuning->engine_bytes;
    return usual_bytes(shape) >= tuning->two_hops_piece_bytes &&
           (run < tuning->engine_bytes || shape->form == FORM_DEVICE_ROWS);
}

static enum path choose_path(const struct facts *facts, const struct tuning *tuning)
{
    const enum form form = facts->shape.form;
    if (suits_two_hops(facts, tuning))
        return PATH_TWO_HOPS;
    /* The plain way to follow an index on the device is a kernel too, so none need be avoided. */
    if (form == FORM_DEVICE_ROWS)
        return may_use_kernel(facts) ||
                       (facts->avoids_kernels && goes_direct(facts) && !facts->unreachable)
                   ? PATH_LOOKUP
                   : PATH_AS_PIECES;
    if (form == FORM_ROWS)
        return goes_direct(facts) ? PATH_DIRECT : PATH_AS_PIECES;
    if (route_is_within_host(facts->route))
        return PATH_HOST;
    if (suits_packing(facts, tuning))
        return PATH_PACKED;
    return suits_staging(facts, tuning) ? PATH_STAGED : PATH_DIRECT;
}

/* ---- Its kernels ---- */

static struct load gentle_load(const struct facts *facts, const struct tuning *tuning,
                               size_t percent)
{
    const size_t share = tuning->gentle_blocks * percent;
    const size_t queued = route_is_upload(facts->route) ? 0 : tuning->gentle_queued_bytes;
    return (struct load){size_divide_up(share * tuning->gentle_in_flight_bytes, 100),
                         size_divide_up(share * queued, 100)};
}

static size_t load_percent(const struct facts *facts, const struct tuning *tuning)
{
    const struct shape *shape = &facts->shape;
    if (!route_is_upload(facts->route))
        return shape->form == FORM_BOXES ? tuning->shared_load_percent : 100; /* it has no gates */
    return shape->form == FORM_DEVICE_ROWS && usual_bytes(shape) >= PART_BYTES
               ? tuning->looked_up_load_percent
               : 100;
}

static struct kernel_plan plan_kernel(const struct facts *facts, const struct tuning *tuning,
                                      enum path path)
{
    const bool two_hops = path == PATH_TWO_HOPS;
    const bool crosses_link = !two_hops && !route_is_within_device(facts->route);
    const bool gentle = is_gentle(facts) && !two_hops;
    const bool long_parts = !crosses_link && facts->shape.count >= tuning->long_part_pieces;

    /* A gentle launch may have to wait for a free multiprocessor, so it takes all that it can. Its
     * grid deals parts out by their number, and the kernel's own cutting leaves some empty. Rows
     * that it looks up are cut by the host too. */
    return (struct kernel_plan){
        .load = gentle ? gentle_load(facts, tuning, load_percent(facts, tuning)) : (struct load){0},
        .crosses_link = crosses_link,
        .writes_destination = !two_hops || route_is_upload(facts->route),
        .part_bytes = long_parts ? LONG_PART_BYTES : PART_BYTES,
        .large_bytes = is_gentle(facts) || facts->shape.form == FORM_DEVICE_ROWS
                           ? SIZE_MAX
                           : tuning->large_bytes,
        .launch_moves = size_max(tuning->launch_moves, 2 * (size_t)MOVES_AS_ARGUMENTS),
        .pace_bytes = gentle || two_hops ? 0 : tuning->pace_bytes,
        .table_moves = SIZE_MAX,
    };
}

/* ---- Each path's details ---- */

static size_t shortest_for_engine(const struct facts *facts, const struct tuning *tuning,
                                  bool on_side_stream)
{
    if (!may_use_kernel(facts))
        return 1;
    if (is_method(facts, GPUCOPY_KERNEL))
        return SIZE_MAX;
    if (route_is_within_device(facts->route))
        return tuning->engine_bytes * tuning->device_factor;
    const size_t bytes = is_gentle(facts)
                             ? size_min(tuning->engine_bytes, tuning->most_shared_bytes)
                             : tuning->engine_bytes;
    if (!facts->has_batches || facts->capturing || (facts->legacy_stream && !on_side_stream))
        return bytes * tuning->unbatched_factor;
    return facts->shape.form != FORM_BOXES && facts->shape.count <= tuning->few_pieces ? 1 : bytes;
}

static void plan_direct(struct plan *plan, const struct facts *facts, const struct tuning *tuning)
{
    const size_t count = facts->shape.count, usual = usual_bytes(&facts->shape);
    const bool may_fork = may_use_both(facts) && facts->has_batches &&
                          facts->shape.form != FORM_BOXES && count >= tuning->side_stream_pieces;
    const bool shares = may_fork && is_gentle(facts) && usual >= tuning->least_shared_bytes &&
                        facts->shape.bytes >= tuning->gentle_total_bytes;
    const bool forks =
        shares || (may_fork && facts->legacy_stream && usual >= tuning->engine_bytes);
    plan->needs = forks ? NEED_SIDE_STREAM : 0;
    plan->direct = (struct direct_plan){
        .engine_bytes =
            shares ? tuning->most_shared_bytes : shortest_for_engine(facts, tuning, forks),
        .handover = SIZE_MAX,
        .later_engine_bytes = tuning->least_shared_bytes,
        .sorts = shares && usual < tuning->most_shared_bytes,
        .one_copy_by_engine = is_method(facts, GPUCOPY_AUTO),
    };
    if (!shares)
        return;
    plan->direct.handover =
        plan->direct.sorts ? count * tuning->pause_bytes / (tuning->pause_bytes + usual) : 0;
    plan->kernel.load = gentle_load(facts, tuning, tuning->shared_load_percent);
}

/* Slices are alike, since a short last one would still wait its turn among a neighbour's kernels.
 * For the same reason a gentle call starts with a whole one. */
static void plan_two_hops(struct plan *plan, const struct facts *facts, const struct tuning *tuning)
{
    const size_t room = slice_room(facts, tuning), bytes = facts->shape.host_block_bytes;
    const size_t slice =
        size_round_up(size_divide_up(bytes, size_divide_up(bytes, room)), SLICE_ALIGNMENT);
    const size_t usual = size_max(usual_bytes(&facts->shape), 1);
    const size_t first = is_gentle(facts) || slice / usual <= tuning->first_slice_pieces
                             ? slice
                             : size_round_up(tuning->first_slice_pieces * usual, SLICE_ALIGNMENT);
    plan->needs = NEED_DEVICE_BUFFER | NEED_SIDE_STREAM;
    plan->two_hops =
        (struct two_hops_plan){room * tuning->buffer_slices, tuning->buffer_slices, first, slice};
    plan->kernel.table_moves = slice / usual + slice / plan->kernel.part_bytes;
    plan->kernel.blocks = tuning->scatter_blocks;
}

static size_t threads_for(const struct facts *facts, const struct tuning *tuning)
{
    const size_t work = facts->shape.bytes + facts->shape.host_runs * tuning->jump_bytes;
    const size_t threads =
        size_max(size_min(work / tuning->thread_bytes, tuning->ample_threads),
                 route_is_upload(facts->route) ? work / tuning->extra_thread_bytes : 0);
    return size_max(size_min(threads, (size_t)facts->options->threads), 1);
}

static size_t task_bytes_for(const struct staged_plan *staged, size_t bytes,
                             const struct tuning *tuning)
{
    size_t task = staged->threads > 1 ? tuning->least_task_bytes : tuning->most_task_bytes;
    while (task < tuning->most_task_bytes &&
           task * tuning->tasks_a_thread * staged->threads < bytes)
        task *= 2;
    while (task > staged->ring_bytes / 2)
        task /= 2;
    return size_round_up(task, LINE_BYTES);
}

/* Another stream's last transfers may stand behind work that takes any time, or that waits for this
 * call. */
static size_t ring_wait_us(const struct facts *facts, const struct tuning *tuning)
{
    const size_t driver_us = facts->shape.host_runs * tuning->driver_piece_us +
                             facts->shape.bytes / tuning->driver_bytes_a_us;
    return is_method(facts, GPUCOPY_STAGED) ? SIZE_MAX
                                            : size_min(driver_us / 2, tuning->ring_wait_us);
}

static void plan_staged(struct plan *plan, const struct facts *facts, const struct tuning *tuning)
{
    const struct shape *shape = &facts->shape;
    const bool uploads = route_is_upload(facts->route);
    const size_t allowed = facts->options->staging_bytes / (16 * KIB) * (16 * KIB);
    const size_t small = allowed / size_max(tuning->small_ring_share, 2) / LINE_BYTES * LINE_BYTES;
    struct staged_plan *staged = &plan->staged;
    *staged = (struct staged_plan){
        .small_ring = shape->bytes <= small,
        .ring_bytes = shape->bytes <= small ? small : allowed - small,
        .ring_wait_us = ring_wait_us(facts, tuning),
        .threads = threads_for(facts, tuning),
        .transfers_in_flight = tuning->transfers_in_flight,
        .engine_bytes = tuning->engine_bytes,
    };
    staged->task_bytes = task_bytes_for(staged, shape->bytes, tuning);
    staged->transfer_tasks = size_max(
        staged->ring_bytes / size_max(tuning->transfers_a_ring, 2) / staged->task_bytes, 1);

    /* The box kernel is slow on some alignments, so boxes leave the link to the engine. */
    const bool short_runs = shape->bytes < shape->host_runs * tuning->gathered_bytes;
    staged->kernel_only = uploads && staged->threads >= tuning->caching_threads &&
                          shape->bytes >= tuning->cached_bytes && !short_runs &&
                          shape->form == FORM_PIECES && !is_gentle(facts);
    staged->stores = staged->threads == 1 || staged->kernel_only ? STORES_CACHED
                     : uploads && short_runs                     ? STORES_GATHERED
                                                                 : STORES_STREAMED;

    /* The link idles from the end of one transfer to the start of the next in its stream. So those
     * of a long upload take turns on two. */
    const bool two_streams = uploads && !is_gentle(facts) && !staged->small_ring &&
                             shape->bytes >= staged->ring_bytes / 2;
    plan->needs = NEED_RING | (two_streams ? NEED_SIDE_STREAM & ~facts->lacks : 0);
}

struct plan gcp_plan(const struct facts *facts, const struct tuning *tuning)
{
    struct plan plan = {choose_path(facts, tuning)};
    plan.kernel = plan_kernel(facts, tuning, plan.path);
    if (plan.path == PATH_DIRECT)
        plan_direct(&plan, facts, tuning);
    else if (plan.path == PATH_TWO_HOPS)
        plan_two_hops(&plan, facts, tuning);
    else if (plan.path == PATH_STAGED)
        plan_staged(&plan, facts, tuning);
    else if (plan.path == PATH_PACKED && facts->route.from == GPUCOPY_PINNED)
        plan.needs = NEED_IDLE_STREAM; /* it must not wait, and yet it reads its sources now */
    return plan;
}

enum box_path gcp_plan_box(const struct facts *facts, const struct tuning *tuning,
                           struct box_shape box)
{
    const bool alone = facts->shape.count == 1;
    const bool wide =
        !route_is_within_device(facts->route) && box.width >= tuning->engine_row_bytes;
    const bool large = box.width * box.height >= tuning->engine_box_factor * tuning->engine_bytes;
    const bool suits_engine =
        (alone && box.height == 1) || (wide && (large || (alone && box.depth == 1)));
    if (!may_use_kernel(facts) || (suits_engine && !is_method(facts, GPUCOPY_KERNEL)))
        return BOX_BY_ENGINE;
    return box.width >= tuning->unaligned_row_bytes && box.unit_bytes < sizeof(float)
               ? BOX_AS_PIECES
               : BOX_BY_KERNEL;
}
