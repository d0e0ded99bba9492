#include "gpu/worker/driver.h"

#include "gpu/record/device.h"
#include "gpu/worker/system.h"

#include <fmt/core.h>

namespace wa {

Driver::Driver() {
#ifdef _WIN32
    const Library library("nvcuda.dll");
#else
    const Library library("libcuda.so.1");
#endif
    if (!library)
        throw GpuError("No NVIDIA driver is installed, so there is no GPU to run on.");
#define WA_QUOTE(name) #name
#define WA_FIND(name) library.find(WA_QUOTE(name), name);
    WA_DRIVER_FUNCTIONS(WA_FIND)
    WA_FIND(cuEventElapsedTime)
#undef WA_FIND
#undef WA_QUOTE
    const CUresult started = cuInit(0);
    if (started == CUDA_ERROR_NO_DEVICE)
        throw GpuError("The NVIDIA driver found no GPU.");
    if (started == CUDA_ERROR_STUB_LIBRARY)
        throw GpuError("No NVIDIA driver is installed: only the toolkit's stub of it was found.");
    check(started, "The NVIDIA driver could not start");
    int number = 0;
    check(cuDriverGetVersion(&number));
    version = fmt::format("CUDA {}.{}", number / 1000, number % 1000 / 10);
}

void Driver::check(CUresult result, const char* what) const {
    if (result == CUDA_SUCCESS)
        return;
    const char* reason = nullptr;
    if (cuGetErrorString(result, &reason) != CUDA_SUCCESS)
        throw GpuError(fmt::format("{}: error {}.", what, static_cast<int>(result)));
    throw GpuError(fmt::format("{}: {}.", what, reason));
}

} // namespace wa
