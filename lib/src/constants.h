/* Every constant that the planner uses: CONSTANT(name, default, most). Any value from 1 to `most`
 * gives the right bytes, and tuning text can set each by its name. The defaults were measured on
 * an H200. "The engine" is the GPU's copy engine (DMA). */

/* ---- Options that tuning text can set too: see gpucopy.h ---- */

CONSTANT(threads, 0, 1024) /* 0 until a call needs them: finding the default reads files */
CONSTANT(device_bytes, 64 * MIB, ANY_SIZE)
CONSTANT(no_managed, 0, ANY_SIZE)

/* ---- Copy engine or kernel ---- */

/* Runs this long cross PCIe by the engine, which is 7% faster but pauses at each copy. */
CONSTANT(engine_bytes, 256 * KIB, ANY_SIZE)
/* engine_bytes is multiplied by this without cudaMemcpyBatchAsync, where each copy costs more. */
CONSTANT(unbatched_factor, 8, 1024)
/* And by this for D2D copies, where a kernel moves far more bytes during the same pause. */
CONSTANT(device_factor, 256, 1024)
/* A batch of this many copies starts sooner than a kernel. The legacy stream takes no batches, so
 * there they need a side stream, which pays off from twice as many. */
CONSTANT(few_pieces, 4, ANY_COUNT)
/* The engine keeps up with PCIe on 2D copies with rows this wide. */
CONSTANT(engine_row_bytes, 256, ANY_SIZE)
/* A 2D copy between kernels idles PCIe twice, so it must be this many times engine_bytes. */
CONSTANT(engine_box_factor, 16, 1024)
/* Unaligned rows this wide are quicker as pieces than byte by byte in the box kernel. */
CONSTANT(unaligned_row_bytes, 64, ANY_SIZE)
/* The driver puts an upload this short straight into its queue, ahead of any kernel's start. */
CONSTANT(packed_bytes, 24 * KIB, MOST_PACKED_BYTES)

/* ---- Launches ---- */

/* A launch costs the host about as much as writing this many moves, so each takes at least that. */
CONSTANT(launch_moves, 1024, ANY_COUNT)
/* The kernel cuts up copies this long itself. That spares the host, but takes another launch. */
CONSTANT(large_bytes, 64 * KIB, ANY_SIZE)
/* This many pieces fill the GPU even in parts of twice the length, which shortens the list. */
CONSTANT(long_part_pieces, 1024, ANY_COUNT)

/* ---- The gentle aim ---- */

/* The next two suit PCIe 4, and are multiplied by this: by default, 2 for a GPU with PCIe 5. */
CONSTANT(gentle_blocks, 0, 1024)
/* The bytes of loads that a kernel keeps in flight: enough to fill PCIe beside busy memory. */
CONSTANT(gentle_in_flight_bytes, 280 * KIB, 16 * MIB)
/* The rate of its writes to the host. On slow hosts more would queue, and stall other kernels. */
CONSTANT(gentle_bytes_a_us, 23500, 16 * MIB)
/* Both are cut to this while the engine uses PCIe too, unless the kernel has more of an upload. */
CONSTANT(shared_load_percent, 57, 100)
/* And to this in an upload of long rows by a device index, to stall a decoding loop less. */
CONSTANT(looked_up_load_percent, 34, 100)
/* The engine disturbs no kernel, but beside busy memory it pauses at each copy for the time that
 * this many bytes take. A kernel gets just enough of the list to fill those pauses. */
CONSTANT(pause_bytes, 17 * KIB, 16 * MIB)
/* A busy host takes as long to queue one copy as PCIe takes to carry this many bytes. */
CONSTANT(queueing_bytes, 56 * KIB, 16 * MIB)
/* The kernel takes what such a host could not queue, if that is this much of the list or more. */
CONSTANT(least_excess_percent, 15, 100)
/* In a download that takes a second launch, which pays off from this many bytes. */
CONSTANT(least_lead_bytes, 12 * MIB, ANY_SIZE)
/* The piece sizes that are shared. Shorter ones are the kernel's, and longer ones the engine's. */
CONSTANT(least_shared_bytes, 16 * KIB, ANY_SIZE)
CONSTANT(most_shared_bytes, 128 * KIB, ANY_SIZE)
/* A shorter call, or slice of two hops, is not worth the cost of a side stream. */
CONSTANT(forked_bytes, 2 * MIB, ANY_SIZE)

/* ---- Two hops ---- */

/* For the soonest aim, the engine's lead over the kernel repays the second hop from here on. */
CONSTANT(two_hops_bytes, 32 * MIB, ANY_SIZE)
/* For shorter pieces the host is the limit, and two hops cost it a second pass over the list. */
CONSTANT(two_hops_piece_bytes, 1024, ANY_SIZE)
/* PCIe idles while the host reads the first slice's pieces. Each next may be twice as long. */
CONSTANT(first_slice_pieces, 2048, ANY_COUNT)
/* The second hop's blocks all wait for their moves to cross a busy PCIe, so they should fit on the
 * GPU at once. Fewer would not fill its memory's bandwidth. */
CONSTANT(scatter_blocks, 512, ANY_COUNT)
/* PCIe idles while an upload's last kernel, or a download's first, waits for an SM. In a gentle
 * call the engine copies this many pieces in one hop meanwhile. More would outlast most waits. */
CONSTANT(one_hop_uploads, 256, ANY_COUNT)
/* A download's first slice waits until the host has queued them, so it has fewer. */
CONSTANT(one_hop_downloads, 160, ANY_COUNT)
/* Beside thread blocks that run this long, each slice waits for longer than it takes to cross,
 * where one hop waits once. After such a wait, the next one_hop_calls calls with the soonest aim
 * take one hop. */
CONSTANT(long_wait_us, 400, ANY_COUNT)
CONSTANT(one_hop_calls, 64, ANY_COUNT)

/* ---- Pageable memory ---- */

/* The driver's own staging is quicker for one shorter upload, though never for a download. */
CONSTANT(staged_bytes, 64 * KIB, ANY_SIZE)
/* Pinning all of staging_bytes takes milliseconds, so small calls get a ring of this fraction. */
CONSTANT(small_ring_share, 16, 64)
/* The least work that is worth another thread. */
CONSTANT(thread_bytes, 64 * KIB, ANY_SIZE)
/* This many threads unpack as fast as PCIe delivers, and more get in each other's way. */
CONSTANT(download_threads, 8, 1024)
/* What a jump to another piece costs a thread, as bytes copied. */
CONSTANT(jump_bytes, 128, 1024)
/* Short tasks start PCIe early and end together. Long ones cost the caller less. */
CONSTANT(tasks_a_thread, 4, 1024)
CONSTANT(least_task_bytes, 32 * KIB, 16 * MIB)
CONSTANT(most_task_bytes, 128 * KIB, 16 * MIB)
/* Each transfer costs PCIe a pause, but keeps its part of the ring from the threads. */
CONSTANT(uploads_a_ring, 4, 1024)
CONSTANT(downloads_a_ring, 8, 1024)
CONSTANT(transfers_in_flight, 5, MOST_TRANSFERS)
/* Shorter pieces are gathered in the cache, so that whole lines can be streamed to the ring. */
CONSTANT(gathered_bytes, 1024, MIB)
/* Non-temporal stores take each byte through the host's memory three times, which is the limit for
 * this many threads. So they leave an upload of cached_bytes or more in the shared cache. A shorter
 * one would stay in the cores' own caches, which PCIe is slow to reach. */
CONSTANT(caching_threads, 12, ANY_COUNT)
CONSTANT(cached_bytes, 24 * MIB, ANY_SIZE)
/* What the driver's own staging takes, and the longest that a ring takes to empty. Together they
 * bound the wait for a ring that another stream holds. */
CONSTANT(driver_piece_us, 3, 1024)
CONSTANT(driver_bytes_a_us, 10000, ANY_SIZE)
CONSTANT(ring_wait_us, 5000, 1000000)
