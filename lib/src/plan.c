#include "plan.h"

enum { SLICE_ALIGNMENT = 256 };
enum { SPARE_PERCENT = 5 }; /* of a full load, which a kernel gets beyond its share of a list */

static bool is_gentle(const struct facts *facts)
{
    /* Within the device a copy is bound by memory, and would only disturb for longer. */
    return facts->options->aim == GPUCOPY_GENTLE && !route_is_within_device(facts->route);
}

static bool is_method(const struct facts *facts, enum gpucopy_method method)
{
    return facts->options->method == method;
}

static bool looks_up(const struct facts *facts)
{
    return facts->shape.form == FORM_LISTED_ROWS || facts->shape.form == FORM_IMPLIED_ROWS;
}

static bool goes_direct(const struct facts *facts)
{
    return route_is_direct(facts->route) && !is_method(facts, GPUCOPY_STAGED);
}

/* A device index needs a kernel in any program, so managed memory does not rule one out. */
static bool may_use_kernel(const struct facts *facts)
{
    return goes_direct(facts) && !facts->unreachable &&
           (!is_method(facts, GPUCOPY_ENGINE) || (facts->avoids_kernels && looks_up(facts)));
}

/* Whether the planner is free to share a copy over PCIe between the engine and a kernel. */
static bool may_use_both(const struct facts *facts)
{
    return may_use_kernel(facts) && is_method(facts, GPUCOPY_AUTO) &&
           !route_is_within_device(facts->route) && !facts->capturing &&
           !(facts->lacks & NEED_SIDE_STREAM);
}

static size_t usual_bytes(const struct shape *shape)
{
    return size_max(shape->bytes / size_max(shape->count, 1), 1);
}

/* ---- The path ---- */

static bool suits_packing(const struct facts *facts, const struct tuning *tuning)
{
    const bool may_read = facts->route.from == GPUCOPY_PAGEABLE ||
                          (!facts->capturing && !(facts->lacks & NEED_IDLE_STREAM));
    return facts->shape.packable_bytes - 1 < tuning->packed_bytes && may_read &&
           is_method(facts, GPUCOPY_AUTO);
}

static bool suits_staging(const struct facts *facts, const struct tuning *tuning)
{
    if (goes_direct(facts) || is_method(facts, GPUCOPY_ENGINE) || facts->lacks & NEED_RING)
        return false;
    const struct shape *shape = &facts->shape;
    const bool one_upload = shape->host_runs == 1 && route_is_upload(facts->route) &&
                            (shape->form != FORM_BOXES || shape->device_run_bytes == shape->bytes);
    return is_method(facts, GPUCOPY_STAGED) || !one_upload || shape->bytes >= tuning->staged_bytes;
}

static bool suits_two_hops(const struct facts *facts, const struct tuning *tuning)
{
    const struct shape *shape = &facts->shape;
    const size_t run = shape->device_run_bytes;
    const size_t least = is_gentle(facts) ? tuning->forked_bytes : tuning->two_hops_bytes;
    if (shape->host_block_bytes < least || !may_use_both(facts) ||
        facts->lacks & (NEED_DEVICE_BUFFER | NEED_FREE_SMS) ||
        tuning->device_bytes / 4 < size_max(tuning->forked_bytes, SLICE_ALIGNMENT))
        return false;
    if (shape->form == FORM_BOXES)
        return !(shape->one_flat_box && run >= tuning->engine_row_bytes) &&
               run < tuning->engine_bytes;
    return usual_bytes(shape) >= tuning->two_hops_piece_bytes &&
           (run < tuning->engine_bytes || looks_up(facts));
}

static enum path choose_path(const struct facts *facts, const struct tuning *tuning)
{
    if (suits_two_hops(facts, tuning))
        return PATH_TWO_HOPS;
    if (looks_up(facts) && !may_use_kernel(facts))
        return PATH_FETCH;
    if (facts->shape.form == FORM_IMPLIED_ROWS)
        return PATH_IMPLIED;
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
    const bool uploads = route_is_upload(facts->route);
    const bool long_rows = uploads && looks_up(facts) && usual_bytes(&facts->shape) >= PART_BYTES;
    percent = tuning->gentle_blocks * (long_rows ? tuning->looked_up_load_percent : percent);
    return (struct load){size_divide_up(percent * tuning->gentle_in_flight_bytes, 100),
                         uploads ? 0 : size_divide_up(percent * tuning->gentle_bytes_a_us, 100),
                         long_rows};
}

static struct kernel_plan plan_kernel(const struct facts *facts, const struct tuning *tuning,
                                      bool two_hops)
{
    const bool crosses_pcie = !two_hops && !route_is_within_device(facts->route);
    const bool gentle = is_gentle(facts) && !two_hops;
    const bool writes_buffer = two_hops && !route_is_upload(facts->route);
    const bool long_parts = !crosses_pcie && facts->shape.count >= tuning->long_part_pieces;

    /* Each gentle launch may wait for a free SM, so it takes as many moves as fit. The host cuts up
     * its long pieces, since the kernel's own cutting leaves some parts empty and loads the blocks
     * unevenly. The host also cuts up rows that the kernel looks up. */
    return (struct kernel_plan){
        .launch.load = gentle ? gentle_load(facts, tuning, 100) : (struct load){0},
        .launch.crosses_pcie = crosses_pcie,
        .launch.next = writes_buffer ? NEXT_AT_END : NEXT_AFTER_FENCE,
        .part_bytes = long_parts ? LONG_PART_BYTES : PART_BYTES,
        .large_bytes = is_gentle(facts) || looks_up(facts) ? SIZE_MAX : tuning->large_bytes,
        .starts_early = !gentle && !two_hops,
        .launch_moves =
            gentle ? SIZE_MAX : size_max(tuning->launch_moves, 2 * (size_t)MOVES_AS_ARGUMENTS),
    };
}

/* ---- Each path's details ---- */

static size_t shortest_for_engine(const struct facts *facts, const struct tuning *tuning,
                                  bool on_side_stream)
{
    if (!may_use_kernel(facts))
        return 1;
    if (is_method(facts, GPUCOPY_KERNEL) || looks_up(facts))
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

/* The engine copies a piece and then pauses, and the kernel fills the pause. If a busy host could
 * not queue copies at that rate, the kernel takes the excess too. In a download it does so before
 * the engine starts, since more writes than PCIe can take would stall other kernels. */
static struct sharing plan_sharing(const struct facts *facts, const struct tuning *tuning)
{
    const size_t count = facts->shape.count, usual = usual_bytes(&facts->shape);
    const bool uploads = route_is_upload(facts->route);
    const size_t cycle = usual + tuning->pause_bytes;
    size_t excess = count - count * cycle / size_max(cycle, tuning->queueing_bytes);
    if (100 * excess < count * tuning->least_excess_percent ||
        (!uploads && excess * usual < tuning->least_lead_bytes))
        excess = 0;
    const size_t lead = uploads ? 0 : excess;
    const size_t beside = excess - lead + (count - excess) * tuning->pause_bytes / cycle;
    const size_t percent =
        size_max(tuning->shared_load_percent, uploads ? 100 * beside / count + SPARE_PERCENT : 0);
    return (struct sharing){lead, beside, gentle_load(facts, tuning, percent),
                            tuning->least_shared_bytes};
}

static void plan_direct(struct plan *plan, const struct facts *facts, const struct tuning *tuning)
{
    const size_t count = facts->shape.count, usual = usual_bytes(&facts->shape);
    const bool may_fork = may_use_both(facts) && facts->has_batches &&
                          facts->shape.form == FORM_PIECES && count >= 2 * tuning->few_pieces;
    const bool shares = may_fork && is_gentle(facts) && usual >= tuning->least_shared_bytes &&
                        facts->shape.bytes >= tuning->forked_bytes;
    const bool forks =
        shares || (may_fork && facts->legacy_stream && usual >= tuning->engine_bytes);
    const bool splits = shares && usual < tuning->most_shared_bytes;
    plan->needs = forks ? NEED_SIDE_STREAM : 0;
    plan->direct = (struct direct_plan){
        .engine_bytes = splits   ? tuning->most_shared_bytes
                        : shares ? tuning->least_shared_bytes
                                 : shortest_for_engine(facts, tuning, forks),
        .one_copy_by_engine = is_method(facts, GPUCOPY_AUTO) && !looks_up(facts),
        .sharing = splits ? plan_sharing(facts, tuning) : (struct sharing){0},
    };
    if (shares && !splits)
        plan->kernel.launch.load = gentle_load(facts, tuning, tuning->shared_load_percent);
}

/* Each direction's buffer holds two slices. Any slice may have to wait its turn among other
 * kernels, so they are few and alike, and a gentle call starts with a whole one. */
static void plan_two_hops(struct plan *plan, const struct facts *facts, const struct tuning *tuning)
{
    const size_t usual = usual_bytes(&facts->shape), total = facts->shape.host_block_bytes;

    /* Each one-hop piece costs the engine a pause, so a short call gets fewer. A download starts
     * with them, and so would wait for the host to queue short ones. */
    const bool uploads = route_is_upload(facts->route);
    const bool suit = is_gentle(facts) && facts->shape.form == FORM_PIECES && facts->has_batches &&
                      (uploads || usual >= tuning->least_shared_bytes);
    const size_t most = size_min(total / tuning->engine_bytes, facts->shape.count / 4);
    const size_t wanted = uploads ? tuning->one_hop_uploads : tuning->one_hop_downloads;
    const size_t one_hop = suit ? size_min(most, wanted) : 0;

    /* Those pieces may be a little shorter than usual. */
    const size_t bytes = total - size_min(one_hop * usual / 8 * 7, total / 2);
    const size_t room = size_round_down(tuning->device_bytes / 4, SLICE_ALIGNMENT);
    const size_t slice =
        size_round_up(size_divide_up(bytes, size_divide_up(bytes, room)), SLICE_ALIGNMENT);
    const size_t first = is_gentle(facts) || slice / usual <= tuning->first_slice_pieces
                             ? slice
                             : size_round_up(tuning->first_slice_pieces * usual, SLICE_ALIGNMENT);
    plan->needs = NEED_DEVICE_BUFFER | NEED_SIDE_STREAM | (is_gentle(facts) ? 0 : NEED_FREE_SMS);
    plan->direct = (struct direct_plan){.engine_bytes = 1};
    plan->two_hops = (struct two_hops_plan){2 * room, first, slice, one_hop};
    plan->kernel.launch_moves = slice / usual + slice / plan->kernel.part_bytes;
    plan->kernel.launch.blocks = tuning->scatter_blocks;
}

static struct staged_plan plan_staged(const struct facts *facts, const struct tuning *tuning)
{
    const struct shape *shape = &facts->shape;
    const bool uploads = route_is_upload(facts->route);
    const size_t allowed = size_round_down(facts->options->staging_bytes, 16 * KIB);
    const size_t small =
        size_round_down(allowed / size_max(tuning->small_ring_share, 2), LINE_BYTES);
    const size_t ring = shape->bytes <= small ? small : allowed - small;

    /* Another stream's last transfers may be behind work that is long, or that waits for this. */
    const size_t driver_us =
        shape->host_runs * tuning->driver_piece_us + shape->bytes / tuning->driver_bytes_a_us;
    const size_t wait_us = size_min(driver_us / 2, tuning->ring_wait_us);

    const size_t work = shape->bytes + shape->host_runs * tuning->jump_bytes;
    const size_t most_threads =
        size_min(tuning->threads, uploads ? SIZE_MAX : tuning->download_threads);
    const size_t threads = size_max(size_min(work / tuning->thread_bytes, most_threads), 1);
    const size_t share = threads > 1 ? shape->bytes / (tuning->tasks_a_thread * threads) : SIZE_MAX;
    const size_t longest = size_min(tuning->most_task_bytes, ring / 4);
    const size_t task =
        size_round_up(size_clamp(share, tuning->least_task_bytes, longest), LINE_BYTES);

    /* The box kernel is slow on some alignments, so boxes leave PCIe to the engine. */
    const bool short_runs = shape->bytes < shape->host_runs * tuning->gathered_bytes;
    const bool cached = uploads && threads >= tuning->caching_threads && !short_runs &&
                        shape->bytes >= tuning->cached_bytes && !is_gentle(facts) &&
                        shape->form == FORM_PIECES;
    const size_t transfers = uploads ? tuning->uploads_a_ring : tuning->downloads_a_ring;
    return (struct staged_plan){
        .small_ring = shape->bytes <= small,
        .ring_bytes = ring,
        .ring_wait_us = is_method(facts, GPUCOPY_STAGED) ? SIZE_MAX : wait_us,
        .threads = threads,
        .task_bytes = task,
        .transfer_tasks = size_max(ring / size_max(transfers, 2) / task, 1),
        .transfers_in_flight = tuning->transfers_in_flight,
        .stores = threads == 1 || cached  ? STORES_CACHED
                  : uploads && short_runs ? STORES_GATHERED
                                          : STORES_STREAMED,
        .kernel_only = cached,
        .engine_bytes = tuning->engine_bytes,
    };
}

struct plan gcp_plan(const struct facts *facts, const struct tuning *tuning)
{
    struct plan plan = {choose_path(facts, tuning)};
    plan.kernel = plan_kernel(facts, tuning, plan.path == PATH_TWO_HOPS);
    if (plan.path == PATH_DIRECT) {
        plan_direct(&plan, facts, tuning);
    } else if (plan.path == PATH_TWO_HOPS) {
        plan_two_hops(&plan, facts, tuning);
    } else if (plan.path == PATH_STAGED) {
        plan.needs = NEED_RING;
        plan.staged = plan_staged(facts, tuning);
    } else if (plan.path == PATH_PACKED && facts->route.from == GPUCOPY_PINNED) {
        plan.needs = NEED_IDLE_STREAM; /* it must not wait, and yet it reads its sources now */
    }
    return plan;
}

enum box_path gcp_plan_box(const struct facts *facts, const struct tuning *tuning, size_t width,
                           size_t height, size_t depth, size_t unit_bytes)
{
    const bool alone = facts->shape.count == 1;
    const bool wide = !route_is_within_device(facts->route) && width >= tuning->engine_row_bytes;
    const bool large = width * height >= tuning->engine_box_factor * tuning->engine_bytes;
    const bool suits_engine = (alone && height == 1) || (wide && (large || (alone && depth == 1)));
    if (!may_use_kernel(facts) || (suits_engine && !is_method(facts, GPUCOPY_KERNEL)))
        return BOX_BY_ENGINE;
    return width >= tuning->unaligned_row_bytes && unit_bytes < sizeof(float) ? BOX_AS_PIECES
                                                                              : BOX_BY_KERNEL;
}
