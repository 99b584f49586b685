/* Which of the machine's GPUs a device number means. Any GPU that CUDA_VISIBLE_DEVICES names is
 * there, and the last byte of its UUID is its number. With GPUBENCH_EMULATOR_MIG set, they are all
 * MIG instances. */
#pragma once

#include <cstdlib>
#include <sstream>
#include <string>

namespace emulator
{

inline bool is_mig()
{
    return getenv("GPUBENCH_EMULATOR_MIG");
}

constexpr unsigned char uuid_filler = 0xAB, no_gpu = 0xFF;

inline unsigned char physical_gpu(int device)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (!visible)
        return (unsigned char)device;
    std::istringstream list(visible);
    std::string name;
    for (int i = 0; i <= device; i++)
        if (!std::getline(list, name, ','))
            return no_gpu;
    if (isdigit((unsigned char)name[0]))
        return (unsigned char)std::stoi(name);
    const std::string start =
        std::string(is_mig() ? "MIG" : "GPU") + "-abababab-abab-abab-abab-ababababab";
    return name.rfind(start, 0) == 0 && name.size() == start.size() + 2
               ? (unsigned char)std::stoi(name.substr(start.size()), nullptr, 16)
               : no_gpu;
}

} // namespace emulator
