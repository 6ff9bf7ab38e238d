#include "support.hpp"

#include <vtb/files.hpp>
#include <vtb/plugins.hpp>

#include <sys/wait.h>
#include <zip.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <filesystem>

namespace {
std::atomic<std::size_t> allocations = 0;
}

void* operator new(std::size_t size) {
    ++allocations;
    if (void* memory = std::malloc(std::max<std::size_t>(size, 1))) return memory;
    throw std::bad_alloc();
}
void* operator new(std::size_t size, std::align_val_t alignment) {
    ++allocations;
    void* memory = nullptr;
    if (posix_memalign(&memory, std::max(static_cast<std::size_t>(alignment), sizeof(void*)), size) != 0)
        throw std::bad_alloc();
    return memory;
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    return std::malloc(std::max<std::size_t>(size, 1));
}
void operator delete(void* memory) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    std::free(memory);
}

namespace vtb::test {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise) {
    const char* const value = std::getenv(name);
    return value != nullptr && *value != 0 ? value : otherwise;
}

std::string ifPresent(const std::string& path) {
    return fs::exists(path) ? path : "";
}

}  // namespace

std::size_t allocationCount() {
    return allocations;
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "nothing was thrown";
}

void checkContains(const std::string& text, const std::string& words, const char* file, int line) {
    INFO(std::string(file), ":", line, ": expected '", words, "' in '", text, "'");
    CHECK(text.find(words) != std::string::npos);
}

void skip(const std::string& what) {
    if (variable("CI", "") == "true") FAIL("needs ", what);
    MESSAGE("SKIPPED: needs ", what);
}

std::string sourceFolder() {
    return VTB_SOURCE_FOLDER;
}
std::string buildFolder() {
    return installationFolder();
}

std::string toolFolder(const std::string& name) {
    return ifPresent(variable("VTB_CACHE", variable("XDG_CACHE_HOME", variable("HOME", "") + "/.cache") + "/vtb") +
                     "/tools/" + name);
}

std::string conformanceData() {
    return ifPresent(variable("VTB_CONFORMANCE_DATA", sourceFolder() + "/../shared/data"));
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
    fs::create_directories(fs::path(path(name)).parent_path());
    std::FILE* const file = std::fopen(path(name).c_str(), "wb");
    REQUIRE(file != nullptr);
    std::fwrite(bytes.data(), 1, bytes.size(), file);
    std::fclose(file);
    return path(name);
}

std::string Scratch::model(const std::string& name, const std::string& body) const {
    return write(name, "<Model format=\"1\" stop=\"1 s\">\n" + body + "\n</Model>\n");
}

std::string Scratch::zip(const std::string& name,
                         const std::vector<std::pair<std::string, std::string>>& entries) const {
    zip_t* const archive = zip_open(path(name).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [entry, bytes] : entries)
        zip_file_add(archive, entry.c_str(), zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    REQUIRE(zip_close(archive) == 0);
    return path(name);
}

std::string Scratch::read(const std::string& name) const {
    return readFile(path(name));
}

Texts Scratch::list(const std::string& name) const {
    Texts names;
    for (const fs::directory_entry& entry : fs::directory_iterator(path(name)))
        names.push_back(entry.path().filename().string());
    std::sort(names.begin(), names.end());
    return names;
}

Outcome shell(const Scratch& scratch, const std::string& command) {
    const Scratch streams;
    streams.write("script", "cd '" + scratch.path() + "'\nexport PATH='" + buildFolder() + "/bin':\"$PATH\"\nSOURCE='" +
                                sourceFolder() + "'\nBUILD='" + buildFolder() + "'\n" + command + "\n");
    const std::string call = "bash '" + streams.path("script") + "' </dev/null >'" + streams.path("out") + "' 2>'" +
                             streams.path("err") + "'";
    const int status = std::system(call.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
}

}  // namespace vtb::test
