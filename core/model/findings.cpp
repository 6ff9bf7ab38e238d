#include "findings.hpp"

#include <vtb/model_building.hpp>

#include <algorithm>
#include <map>

namespace vtb {

void Findings::add(Diagnostic found, const char* piece) {
    if (!seen_.emplace(found.text(), piece).second) return;
    const bool isError = found.severity == Severity::Error;
    found_.push_back(std::move(found));
    if (!isError || ++errors_ < ModelLimits::mostErrors) return;
    found_.push_back({Severity::Error, {}, "stopped after " + std::to_string(errors_) + " errors"});
    throw TooMany();
}

void Findings::add(Severity severity, const Origin& origin, const std::string& message) {
    if (origin.document != nullptr) {
        add({severity, origin.document->locate(origin.piece), message}, origin.piece.data());
    } else {
        add({severity, {std::string(origin.piece)}, message});
    }
}

const char* Findings::pieceOf(const Diagnostic& found) const {
    const auto entry = seen_.find(found.text());
    return entry != seen_.end() ? entry->second : nullptr;
}

Diagnostics Findings::take() {
    std::map<std::string, std::size_t> rankOfFile;
    for (const Diagnostic& found : found_) rankOfFile.emplace(found.location.file, rankOfFile.size());
    std::stable_sort(found_.begin(), found_.end(), [&](const Diagnostic& a, const Diagnostic& b) {
        return std::pair(rankOfFile[a.location.file], a.location.line) <
               std::pair(rankOfFile[b.location.file], b.location.line);
    });
    return std::move(found_);
}

}  // namespace vtb
