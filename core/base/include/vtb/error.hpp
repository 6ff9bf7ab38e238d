#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace vtb {

enum class ErrorCode : std::uint8_t {
    BadInput,   ///< A file, argument or call is wrong; nothing was run with it.
    RunFailed,  ///< The run cannot go on.
};

/// A place in a file. An empty file means "nowhere"; line 0 means the whole file.
struct Location {
    std::string file;
    int line = 0;

    /// "file:line: ", "file: " or nothing.
    std::string prefix() const;
};

/// What the library throws. `what()` is the location followed by the message.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, ErrorCode code = ErrorCode::BadInput);
    Error(Location location, const std::string& message, ErrorCode code = ErrorCode::BadInput);

    ErrorCode code() const noexcept { return code_; }
    const Location& location() const noexcept { return location_; }
    std::string message() const { return what() + location_.prefix().size(); }

private:
    Location location_;
    ErrorCode code_;
};

enum class Severity : std::uint8_t { Info, Warning, Error };

/// One finding about a model or a run.
struct Diagnostic {
    Severity severity = Severity::Error;
    Location location;
    std::string message;

    /// "file:line: warning: message"; errors and notes carry no label.
    std::string text() const;
};

using Diagnostics = std::vector<Diagnostic>;

bool hasErrors(const Diagnostics& diagnostics);

/// Finds what a misspelt name most likely meant, among candidates offered one by one.
class NearestName {
public:
    explicit NearestName(std::string_view misspelt);

    void consider(std::string_view candidate);
    /// Empty when nothing is close.
    const std::string& best() const { return best_; }
    /// "; did you mean 'x'?", or nothing.
    std::string hint() const;

private:
    std::string misspelt_;
    std::string best_;
    std::size_t bestDistance_;
    std::vector<std::size_t> rows_;
};

}  // namespace vtb
