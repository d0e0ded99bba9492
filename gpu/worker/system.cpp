#include "gpu/worker/system.h"

#include <fmt/core.h>
#include <stdexcept>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <psapi.h>
#else
#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace wa {
namespace fs = std::filesystem;

#ifdef _WIN32

namespace {

void* load(const fs::path& file) {
    return LoadLibraryW(file.c_str());
}

void* lookUp(void* handle, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle), name));
}

fs::path fileOfModule(void* handle) {
    std::wstring name(32768, 0);
    name.resize(
        GetModuleFileNameW(static_cast<HMODULE>(handle), name.data(), static_cast<DWORD>(name.size())));
    return name;
}

} // namespace

fs::path Library::fileOf(const char*) const {
    return fileOfModule(m_handle);
}

fs::path programFolder() {
    return fileOfModule(nullptr).parent_path();
}

Usage usage() {
    FILETIME created, exited, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &exited, &kernel, &user);
    PROCESS_MEMORY_COUNTERS memory{};
    GetProcessMemoryInfo(GetCurrentProcess(), &memory, sizeof memory);
    const auto ticks = (std::uint64_t{user.dwHighDateTime} << 32) + user.dwLowDateTime;
    return {static_cast<double>(ticks) * 1e-7, memory.PeakWorkingSetSize};
}

std::FILE* takeStream(std::FILE* stream) {
    const int copy = _dup(_fileno(stream));
    _setmode(copy, _O_BINARY);
    _dup2(_open("NUL", _O_RDWR), _fileno(stream));
    return _fdopen(copy, stream == stdin ? "rb" : "wb");
}

#else

namespace {

void* load(const fs::path& file) {
    return dlopen(file.c_str(), RTLD_LAZY);
}

void* lookUp(void* handle, const char* name) {
    return dlsym(handle, name);
}

} // namespace

fs::path Library::fileOf(const char* name) const {
    Dl_info info{};
    return dladdr(symbol(name), &info) != 0 ? info.dli_fname : m_file;
}

fs::path programFolder() {
    std::error_code ignored;
    return fs::read_symlink("/proc/self/exe", ignored).parent_path();
}

Usage usage() {
    rusage used{};
    getrusage(RUSAGE_SELF, &used);
    return {static_cast<double>(used.ru_utime.tv_sec) + static_cast<double>(used.ru_utime.tv_usec) * 1e-6,
            static_cast<std::uint64_t>(used.ru_maxrss) * 1024};
}

std::FILE* takeStream(std::FILE* stream) {
    const char* mode = stream == stdin ? "rb" : "wb";
    std::FILE* copy = fdopen(dup(fileno(stream)), mode);
    return std::freopen("/dev/null", mode, stream) != nullptr ? copy : nullptr;
}

#endif

Library::Library(const fs::path& file) : m_file(file), m_handle(load(file)) {}

void* Library::symbol(const char* name) const {
    void* found = lookUp(m_handle, name);
    if (found == nullptr)
        throw std::runtime_error(fmt::format("{} is too old: it has no {}.", m_file.string(), name));
    return found;
}

} // namespace wa
