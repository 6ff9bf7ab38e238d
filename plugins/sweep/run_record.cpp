#include "run_record.hpp"

#include <vtb/digest.hpp>
#include <vtb/packed.hpp>
#include <vtb/text.hpp>

#include <array>
#include <istream>

namespace vtb::sweep {
namespace {

struct FrameHead {
    std::uint32_t size = 0;
    std::uint32_t sizeInverted = 0;  // so that a damaged size is never allocated
    std::uint64_t digest = 0;
};
using FrameHeadBytes = std::array<char, sizeof(FrameHead)>;

}  // namespace

std::vector<std::string> RunRecord::failedChecks() const {
    std::vector<std::string> names;
    for (const Check& check : checks) {
        if (check.hasFailed()) names.push_back(check.name);
    }
    return names;
}

std::vector<std::string> RunRecord::undecidedChecks() const {
    std::vector<std::string> names;
    for (const Check& check : checks) {
        if (!check.decided) names.push_back(check.name);
    }
    return names;
}

std::string RunRecord::complaint() const {
    if (!completed) return message;
    std::vector<std::string> lines;
    for (const Check& check : checks) {
        if (check.hasFailed()) lines.push_back("check '" + check.name + "' failed " + check.reason);
    }
    return join(lines, "\n");
}

std::string frameOf(const RunRecord& record) {
    std::string bytes;
    packObject(typeOf<RunRecord>(), &record, bytes);
    const auto size = static_cast<std::uint32_t>(bytes.size());
    const auto head = std::bit_cast<FrameHeadBytes>(FrameHead{size, ~size, Digest().add(bytes).value()});
    return std::string(head.data(), head.size()) + bytes;
}

bool readFrame(std::istream& input, RunRecord& record) {
    FrameHeadBytes start{};
    if (!input.read(start.data(), start.size())) return false;
    const auto head = std::bit_cast<FrameHead>(start);
    if (head.size != ~head.sizeInverted) return false;
    std::string bytes(head.size, '\0');
    if (!input.read(bytes.data(), head.size) || Digest().add(bytes).value() != head.digest) return false;
    unpackObject(bytes, typeOf<RunRecord>(), &record);
    return true;
}

}  // namespace vtb::sweep
