/* Every number that the gate on stored baselines is tuned by, with what a change of it would trade.
 * scripts/gate-study counts both sides on real runs: false alarms, and slowdowns that are caught.
 * docs/ci.md repeats most of these numbers. */
#pragma once

/* How many of the latest baselines a row is set against. More give a steadier median, but are
 * slower to follow a change that was accepted. */
enum { STORED_RECENT_BASELINES = 5 };

/* A row's noise is this many interquartile ranges, of its rounds or of its baselines. More give
 * fewer false alarms, but at 3 the gate begins to miss 10% on rows that the device limits. */
#define STORED_RANGES_IN_NOISE 2.0

/* Fewer rounds give no usable interquartile range, so a slowdown cannot be told from noise. More
 * would leave short runs unjudged. */
enum { STORED_LEAST_ROUNDS = 4 };

/* The least noise of a row that the host or PCIe limits, which moves this far between runs that
 * look steady. Less gives false alarms; more misses a slowdown of 30%. */
#define STORED_HOST_NOISE 0.15

/* Such rows may all slow by this much and still pass, as they do within minutes on a quiet machine.
 * With less, unchanged code exits 5 more often; more passes a larger slowdown of all of them. */
#define STORED_USUAL_DRIFT 0.20

/* The fewest rows whose median says that the machine has slowed. With fewer, one slow row passes
 * for a slow machine; with more, small cases get no allowance and raise false alarms. */
enum { STORED_LEAST_PEERS = 3 };

/* From this fraction of its ceiling on, a row is limited by what limits the ceiling. More leaves
 * copies within the device with the host's noise; less denies it to rows that need it. */
#define STORED_CEILING_FRACTION 0.5

/* Below this fraction, a row that PCIe limits has enough work on the host to be set against the
 * host's rows. Less catches a little more, and gives more false alarms. */
#define STORED_PCIE_PEER_FRACTION 0.8

/* Shorter work is mostly the launch and the wait for it, so the host limits it whatever its
 * ceiling. Less would judge short copies within the device with no allowance for the host. */
#define STORED_LEAST_BANDWIDTH_US 50.0

/* A row that takes this many times as long never passes either gate, and no noise counts for more.
 * Less would fail unchanged code on a busy host. */
#define DOUBLING_FACTOR 2.0
