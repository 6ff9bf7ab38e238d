#pragma once

#include "model_description.hpp"

#include <vtb/atomic_file.hpp>

#include <atomic>

namespace vtb::fmi {

/// The archive entry of the FMU's library for this platform. Throws, with what the FMU has instead, if vtb cannot run
/// it. Loads nothing.
std::string findBinary(const std::string& file, const ModelDescription& description);

/// An FMU, unpacked into a folder of its own and loaded.
class Binary {
public:
    /// `preloads` are libraries whose symbols it expects to be there already.
    Binary(const std::string& file, const std::string& entry, const std::vector<std::string_view>& preloads);
    ~Binary();
    Binary(const Binary&) = delete;
    Binary& operator=(const Binary&) = delete;

    /// Throws if the library lacks it.
    template <class Function>
    Function* function(const char* name) const {
        return reinterpret_cast<Function*>(symbol(name));
    }
    bool has(const char* name) const;
    /// After a fatal error, the standard allows no further call for any instance.
    void markLost() { lost_ = true; }
    bool isLost() const { return lost_; }
    std::string resourceUri() const;

private:
    void* symbol(const char* name) const;

    std::string file_;
    TemporaryFolder folder_;
    void* library_ = nullptr;
    std::atomic<bool> lost_ = false;
};

}  // namespace vtb::fmi
