/* Which GPU each of the process's device numbers means. */
#pragma once

/* `driver` is a handle for dlsym. */
void gpus_start(void *driver);

/* Logs them, the first time. CUDA must have started. */
void gpus_log(void);
