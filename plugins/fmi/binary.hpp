#pragma once

#include "sources.hpp"

#include <vtb/atomic_file.hpp>

#include <atomic>
#include <memory>

namespace vtb::fmi {

/// Where an FMU's code for this platform is: in a library, or else in sources.
struct Code {
    std::string entry;
    Recipe recipe;
};

/// Throws, with what the FMU has instead, if it has none. Loads nothing.
Code findCode(const std::string& file, const Capabilities& capabilities);

/// An FMU in a folder of its own, with its sources compiled if need be.
struct Unpacked {
    Unpacked(const std::string& file, const Code& code);

    TemporaryFolder folder;
    std::string library;
};

/// A loaded library.
class Binary {
public:
    /// `preloads`, separated by colons, are libraries whose symbols it expects to be there. `file` is for messages.
    Binary(std::string file, const std::string& folder, const std::string& library, std::string_view preloads);
    ~Binary();
    Binary(const Binary&) = delete;
    Binary& operator=(const Binary&) = delete;

    /// Null if it is absent.
    void* find(const std::string& name) const;
    /// Throws if it is absent.
    void* symbol(const std::string& name) const;
    /// After a fatal error, the standard allows no further call for any instance.
    void markLost() { lost_ = true; }
    bool isLost() const { return lost_; }

private:
    std::string file_;
    void* library_ = nullptr;
    std::atomic<bool> lost_ = false;
};

std::string fileUri(const std::string& path);

}  // namespace vtb::fmi
