#pragma once

#include <vtb/model.hpp>

#include <map>
#include <set>

namespace vtb {

/// Where something was written: in a document, or on the command line.
struct Origin {
    const Document* document = nullptr;
    std::string_view piece;  ///< A name inside the document; without one, what to call the origin.
};

/// Collects what is wrong with a model.
class Findings {
public:
    /// Thrown when going on would only bury the first errors.
    struct TooMany {};

    void add(Diagnostic found, const char* piece = nullptr);
    void add(Severity severity, const Origin& origin, const std::string& message);
    void error(const Origin& origin, const std::string& message) { add(Severity::Error, origin, message); }

    /// Runs `step`, and notes what it throws. Returns whether it succeeded.
    template <class Step>
    bool attempt(const Origin& origin, Step&& step) {
        try {
            std::forward<Step>(step)();
            return true;
        } catch (const std::exception& thrown) {
            error(origin, thrown.what());
            return false;
        }
    }

    /// By file, in order of first mention, and by line.
    Diagnostics take();
    /// The name in a document that a finding is about; null if there is none.
    const char* pieceOf(const Diagnostic& found) const;

private:
    Diagnostics found_;
    std::map<std::string, const char*> seen_;  // a file that is included many times has its errors listed once
    std::size_t errors_ = 0;
};

}  // namespace vtb
