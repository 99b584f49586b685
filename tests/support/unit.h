/* What every unit test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Defines a test that needs no state from cmocka. */
#define TEST(name) static void name(__attribute__((unused)) void **state)

void assert_contains(const char *text, const char *part);
void assert_near(double value, double expected, double tolerance);

/* A path in a folder that is removed when the test program ends. Valid for the next seven calls. */
const char *scratch_path(const char *name);

/* Writes the text to such a path, and returns it. */
const char *scratch_file(const char *name, const char *text);
