/* The usual first remedy for many small copies: one thread, one pinned buffer, one transfer. */
#pragma once

#include "measure/trial.h"

bool pack(struct trial *t);
