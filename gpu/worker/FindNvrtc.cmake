# Sets WARPATLAS_CUDA_ROOT, the folder with NVRTC in lib/ or lib64/, and WARPATLAS_CUDA_INCLUDE_DIRS, where
# nvrtc.h, cuda.h and cuda_occupancy.h are. Nothing is linked: the worker loads NVRTC at run time.
#
# With no CUDA Toolkit, or with -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON, NVIDIA's packages from PyPI are
# put under the build folder.
find_package(CUDAToolkit 12.0 QUIET)
if(CUDAToolkit_FOUND AND TARGET CUDA::nvrtc)
  get_filename_component(WARPATLAS_CUDA_ROOT ${CUDAToolkit_BIN_DIR} DIRECTORY)
  set(WARPATLAS_CUDA_INCLUDE_DIRS ${CUDAToolkit_INCLUDE_DIRS})
elseif(WIN32)
  message(FATAL_ERROR "Warp Atlas needs the CUDA Toolkit 12 or later. Install it, or set CUDAToolkit_ROOT.")
else()
  set(WARPATLAS_CUDA_ROOT ${PROJECT_BINARY_DIR}/cuda)
  set(WARPATLAS_CUDA_INCLUDE_DIRS ${WARPATLAS_CUDA_ROOT}/include)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/get-nvrtc ${WARPATLAS_CUDA_ROOT} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "There is no CUDA Toolkit 12 or later, and NVRTC could not be had from PyPI. "
                        "Mend the cause above, or install the toolkit and set CUDAToolkit_ROOT.")
  endif()
endif()
message(STATUS "NVRTC and the CUDA headers: ${WARPATLAS_CUDA_ROOT}")
