# cmake -B build -DCMAKE_PREFIX_PATH=<where gpubench is installed> && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(plugin_examples LANGUAGES C CUDA)

find_package(gpubench REQUIRED)

gpubench_add_plugin(loop loop.c)
gpubench_add_plugin(slab slab.c)
gpubench_add_plugin(gather gather.cu)
gpubench_add_plugin(jacobi jacobi.cu)
gpubench_add_plugin(gemv gemv.cu)
gpubench_add_plugin(stage stage.cu)

# The same source for gpubench-emulated, where there is no GPU.
gpubench_add_plugin(loop-emulated NO_RUNTIME loop.c)
gpubench_add_plugin(slab-emulated NO_RUNTIME slab.c)
