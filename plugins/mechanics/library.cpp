#include "library.hpp"

#include <vtb/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>

namespace vtb::mechanics {

ModelPointer compileModel(const std::string& text, const std::string& file) {
    static std::mutex compiling;  // the compiler keeps its last model in a global
    const std::lock_guard lock(compiling);
    mju_user_error = [](const char* message) { throw Error(fmt::format("MuJoCo: {}", message), ErrorCode::RunFailed); };
    mju_user_warning = [](const char*) {};  // the engine reads the counts of warnings instead

    const char* const name = "vtb-model-in-memory.xml";
    const auto files = std::make_unique<mjVFS>();
    if (text.empty() || mj_makeEmptyFileVFS(files.get(), name, static_cast<int>(text.size())) != 0)
        throw Error({file}, "the file is empty");
    std::copy(text.begin(), text.end(), static_cast<char*>(files->filedata[0]));
    std::array<char, 1000> error{};
    const std::string path = std::filesystem::path(file).replace_filename(name).string();
    ModelPointer model(mj_loadXML(path.c_str(), files.get(), error.data(), error.size()));
    mj_deleteVFS(files.get());
    if (model) return model;
    std::string message = error.data();
    std::replace(message.begin(), message.end(), '\n', ' ');
    message = message.substr(0, message.find(", line "));  // of the rewritten text, not of the file
    if (message.find("allocate memory") != std::string::npos || message.find("create mjData") != std::string::npos) {
        throw Error(
            {file},
            "the mechanism is too large for MuJoCo, whose memory grows with the square of the bodies, couplings and "
            "'maxContacts'; have fewer, or several worlds");
    }
    const bool isUnknown =
        message.find("unrecognized") != std::string::npos || message.find("invalid keyword") != std::string::npos;
    throw Error({file}, fmt::format("MuJoCo {} refuses it: {}{}", mj_versionString(), message,
                                    isUnknown ? "; if a later version has added that, take it out" : ""));
}

std::string numbers(const Array& values) {
    return fmt::format("{}", fmt::join(values, " "));
}
std::string numbers(Vector3 v) {
    return numbers(Array{v.x, v.y, v.z});
}
std::string numbers(Quaternion q) {
    return numbers(Array{q.w, q.x, q.y, q.z});
}

}  // namespace vtb::mechanics
