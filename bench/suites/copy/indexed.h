/* The strategy that calls gpucopy_rows: each side is a pool of rows, and each piece is a row.
 *
 * A fixed list is turned into indices in the set-up, and they stay on the device. A changing one is
 * turned into indices on the host in each iteration, which is timed. */
#pragma once

#include "measure/trial.h"

bool indexed_rows(struct trial *t);
