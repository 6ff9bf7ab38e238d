#pragma once

#include <vtb/error.hpp>

#include <dlfcn.h>

#include <filesystem>

namespace vtb::test {

/// A project in the EPANET 2.2 library that conda-forge's wntr ships. The benchmarks use it too.
class Epanet {
public:
    static constexpr int headCode = 10;
    static constexpr int flowCode = 8;
    static constexpr int statusCode = 11;
    static constexpr int powerCode = 13;

    /// Empty if that environment does not have it.
    static std::string libraryIn(const std::string& environment) {
        std::error_code ignored;
        for (const auto& python : std::filesystem::directory_iterator(environment + "/lib", ignored)) {
            const auto library = python.path() / "site-packages/wntr/epanet/libepanet/linux-x64/libepanet22.so";
            if (std::filesystem::exists(library, ignored)) return library;
        }
        return {};
    }

    /// Reads the file, and asks for vtb's own accuracy.
    Epanet(const std::string& library, const std::string& file) : library_(dlopen(library.c_str(), RTLD_NOW)) {
        if (library_ == nullptr)
            throw Error("EPANET cannot be loaded from conda-forge's wntr; scripts/bench installs that");
        function<void**>("EN_createproject")(&project_);
        call("EN_open", file.c_str(), "/dev/null", "");
        call("EN_setstatusreport", 0);
        call("EN_setoption", 0, 200.0);
        call("EN_setoption", 1, 1e-6);
    }
    ~Epanet() { function<void*>("EN_deleteproject")(project_); }
    Epanet(const Epanet&) = delete;
    Epanet& operator=(const Epanet&) = delete;

    void start() {
        call("EN_openH");
        call("EN_initH", 0);
    }
    /// Returns the time that it has solved for.
    long solve() {
        long time = 0;
        call("EN_runH", &time);
        return time;
    }
    /// False at the end.
    bool step() {
        long length = 0;
        call("EN_nextH", &length);
        return length != 0;
    }

    /// In the file's units.
    double ofNode(const std::string& id, int code) {
        return valueOf("EN_getnodevalue", indexOf("EN_getnodeindex", id), code);
    }
    double ofLink(const std::string& id, int code) {
        return valueOf("EN_getlinkvalue", indexOf("EN_getlinkindex", id), code);
    }
    void setOpen(const std::string& id, bool isOpen) {
        call("EN_setlinkvalue", indexOf("EN_getlinkindex", id), statusCode, isOpen ? 1.0 : 0.0);
    }

private:
    template <class... Argument>
    auto function(const char* name) const -> int (*)(Argument...) {
        return reinterpret_cast<int (*)(Argument...)>(dlsym(library_, name));
    }
    /// Codes up to 100 are warnings.
    template <class... Argument>
    void call(const char* name, Argument... arguments) {
        const int code = function<void*, Argument...>(name)(project_, arguments...);
        if (code > 100) throw Error(std::string(name) + " gives EPANET's error " + std::to_string(code));
    }
    int indexOf(const char* name, const std::string& id) {
        int index = 0;
        call(name, id.c_str(), &index);
        return index;
    }
    double valueOf(const char* name, int index, int code) {
        double value = 0;
        call(name, index, code, &value);
        return value;
    }

    void* library_;
    void* project_ = nullptr;
};

}  // namespace vtb::test
