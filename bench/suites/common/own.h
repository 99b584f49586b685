/* Memory, streams and events that a trial releases by itself. */
#pragma once

#include "measure/trial.h"

enum memory_kind { MEMORY_PAGEABLE, MEMORY_PINNED, MEMORY_DEVICE };

/* `pointer` is the address of a pointer of any type. No size is too small. */
bool own_memory(struct trial *t, enum memory_kind kind, void *pointer, size_t bytes);

/* The stream does not wait for the legacy one, and the event keeps no time. */
bool own_stream(struct trial *t, cudaStream_t *stream);
bool own_event(struct trial *t, cudaEvent_t *event);
