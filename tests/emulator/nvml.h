/* The double of libnvidia-ml. A program that is linked to it gets it from dlopen too. */
#pragma once

extern unsigned nvml_mig_mode;
