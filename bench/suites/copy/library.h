/* The strategies that call gpucopy, through its public header. Each trial has its own handle. */
#pragma once

#include "suites/copy/job.h"

#include <gpucopy.h>

bool library_kernel(struct trial *t);
bool library_engine(struct trial *t);
bool library_pipeline(struct trial *t);
bool library_register(struct trial *t);
bool library_auto(struct trial *t);
bool library_gentle(struct trial *t);
bool library_boxes(struct trial *t);

/* The handle of a strategy. The trial destroys it. */
bool library_open(struct trial *t, struct gpucopy **copier, enum gpucopy_method method);

struct gpucopy_route library_route(const struct copy_job *job);

/* Counts the transfers of a call, or records its failure. */
bool library_accept(struct trial *t, struct gpucopy *copier, const char *call, cudaError_t status);
