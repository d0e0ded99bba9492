#pragma once

#include <cuda.h>
#include <string>

// The oldest form of this function is in every driver; the header's newest is not.
#undef cuEventElapsedTime

// cuda.h renames several of these to the versions that drivers have had since CUDA 11.
// clang-format off
#define WA_DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) \
    X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) \
    X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) \
    X(cuMemsetD8) X(cuMemcpyHtoD) X(cuMemcpyDtoH) X(cuMemcpyDtoD) X(cuModuleLoadDataEx) \
    X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuFuncGetAttribute) \
    X(cuFuncSetAttribute) X(cuLaunchKernel) X(cuStreamSynchronize) X(cuEventCreate) X(cuEventRecord) \
    X(cuEventQuery)
// clang-format on

namespace wa {

/// The CUDA driver's functions, loaded at run time.
struct Driver {
    /// Throws GpuError if there is no driver or no GPU.
    Driver();

#define WA_DECLARE(name) decltype(&::name) name = nullptr;
    WA_DRIVER_FUNCTIONS(WA_DECLARE)
#undef WA_DECLARE
    CUresult(CUDAAPI* cuEventElapsedTime)(float*, CUevent, CUevent) = nullptr;

    std::string version; ///< "CUDA 13.0"

    /// Throws GpuError: "WHAT: the driver's reason."
    void check(CUresult result, const char* what = "The CUDA driver failed") const;
};

} // namespace wa
