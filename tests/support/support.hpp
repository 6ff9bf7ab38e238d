#pragma once

#include <vtb/atomic_file.hpp>
#include <vtb/error.hpp>

#include <doctest/doctest.h>

#include <functional>
#include <ostream>
#include <utility>

namespace vtb::test {

using Texts = std::vector<std::string>;

/// What `action` throws, or "nothing was thrown".
std::string errorOf(const std::function<void()>& action);
void checkContains(const std::string& text, const std::string& words, const char* file, int line);

/// Ends a test that lacks a tool or data: as skipped, or with CI=true as failed.
void skip(const std::string& what);

std::string sourceFolder();
std::string buildFolder();
/// The conda environment of that name that scripts/test has installed; empty if it is absent.
std::string toolFolder(const std::string& name);
/// Empty if the public test files are absent.
std::string conformanceData();

/// Calls of operator new so far.
std::size_t allocationCount();

/// A folder for one test's files.
class Scratch {
public:
    std::string path(const std::string& name = ".") const { return folder_.path() + "/" + name; }
    /// Returns its path.
    std::string write(const std::string& name, std::string_view bytes) const;
    /// Writes a model file with that content inside its root element, which is line 1.
    std::string model(const std::string& name, const std::string& body) const;
    std::string zip(const std::string& name, const std::vector<std::pair<std::string, std::string>>& entries) const;
    std::string read(const std::string& name) const;
    Texts list(const std::string& name = ".") const;

private:
    TemporaryFolder folder_;
};

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
};

/// Runs a shell command in the scratch folder, with the built programs first in PATH.
Outcome shell(const Scratch& scratch, const std::string& command);

}  // namespace vtb::test

#define CHECK_CONTAINS(text, words) vtb::test::checkContains(text, words, __FILE__, __LINE__)
#define CHECK_ERROR(expression, words) CHECK_CONTAINS(vtb::test::errorOf([&] { (void)(expression); }), words)

template <class T>
struct doctest::StringMaker<std::vector<T>> {
    static String convert(const std::vector<T>& items) {
        String text = "[";
        for (const T& item : items) text += doctest::toString(item) + " ";
        return text + "]";
    }
};

template <>
struct doctest::StringMaker<std::string> {
    static String convert(const std::string& text) { return text.c_str(); }
};
