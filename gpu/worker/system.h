#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>

namespace wa {

/// A shared library, which stays loaded until the process ends.
class Library {
public:
    /// A bare name is looked for on the loader's path.
    explicit Library(const std::filesystem::path& file);
    explicit operator bool() const { return m_handle != nullptr; }
    /// Throws if the library has no such function.
    template <class Function>
    void find(const char* name, Function*& function) const {
        function = reinterpret_cast<Function*>(symbol(name));
    }
    /// The file that a function was loaded from.
    std::filesystem::path fileOf(const char* name) const;

private:
    void* symbol(const char* name) const;

    std::filesystem::path m_file;
    void* m_handle = nullptr;
};

std::filesystem::path programFolder();

struct Usage {
    double processorSeconds = 0;
    std::uint64_t peakBytes = 0;
};
Usage usage();

/// Takes a standard stream for the protocol and leaves the null device in its place, so that neither a
/// kernel's printf nor an #include of /dev/stdin can reach the messages.
std::FILE* takeStream(std::FILE* stream);

} // namespace wa
