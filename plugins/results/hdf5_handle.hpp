#pragma once

#include <vtb/error.hpp>

#include <hdf5.h>

#include <mutex>
#include <utility>

namespace vtb::results {

/// Owns one identifier of the HDF5 library.
class Hdf5Handle {
public:
    Hdf5Handle() = default;
    explicit Hdf5Handle(hid_t id) : id_(id) {}
    ~Hdf5Handle() {
        if (id_ >= 0) H5Idec_ref(id_);
    }
    Hdf5Handle(Hdf5Handle&& other) noexcept : id_(other.release()) {}
    Hdf5Handle& operator=(Hdf5Handle&& other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }

    operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): it goes straight into C calls
    hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

private:
    hid_t id_ = H5I_INVALID_HID;
};

/// Hold it around any use of the library, which may be built without threads. It also keeps the library from printing.
inline std::unique_lock<std::recursive_mutex> lockHdf5() {
    static std::recursive_mutex mutex;
    std::unique_lock lock(mutex);
    H5dont_atexit();  // its clean-up crashes on a file that could not be closed
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return lock;
}

inline Hdf5Handle hdf5TextType() {
    Hdf5Handle type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

/// Marks a whole number whose node has been deleted.
inline constexpr std::int64_t undefinedInteger = std::numeric_limits<std::int64_t>::min();

}  // namespace vtb::results
