#include "conversation.hpp"

#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace vtb::process {
namespace {

std::string_view takeToken(std::string_view& line) {
    const std::string_view token = line.substr(0, line.find(' '));
    line.remove_prefix(std::min(token.size() + 1, line.size()));
    return token;
}

Value workingValue(Property& property) {
    return Value::copyOf(property.member().type(), property.workingData());
}

std::string encoded(const Value& value) {
    if (value.kind() == Kind::Real) return std::isnan(value.as<double>()) ? "nan" : formatNumber(value.as<double>());
    if (value.kind() != Kind::Text) return std::to_string(value.as<std::int64_t>());
    std::string text;
    for (const char c : value.as<std::string>()) {
        const std::size_t special = std::string_view("\\\n\r").find(c);
        text += special == std::string_view::npos ? std::string{c} : std::string{'\\', "\\nr"[special]};
    }
    return text;
}

bool isNan(std::string_view text) {
    const std::string word = lowerCase(trim(text));
    return word == "nan" || word == "-nan" || word == "+nan";
}

Value decoded(std::string_view text, const Member& member) {
    if (member.type().kind == Kind::Real && isNan(text)) return std::nan("");
    if (member.type().kind != Kind::Text) return member.format.parse(text);
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool escapes = text[at] == '\\' && at + 1 < text.size();
        const std::size_t special = escapes ? std::string_view("\\nr").find(text[at + 1]) : std::string_view::npos;
        plain += special == std::string_view::npos ? text[at] : "\\\n\r"[special];
        at += special == std::string_view::npos ? 0 : 1;
    }
    return plain;
}

}  // namespace

Conversation::Conversation(Node& node, const std::vector<std::string>& command, const std::string& folder,
                           Duration timeout)
    : node_(node),
      name_(command.front()),
      timeout_(std::max<std::int64_t>(timeout.ns / 1'000'000, 1)),
      child_({.command = command, .folder = folder, .channel = ChildProcess::Channel::StandardStreams}) {
    for (const Declaration& each : node.classInfo().shared<Interface>().given)
        given_.push_back({each.name, &node.property(each.member), {}});
}

void Conversation::close() {
    if (failed_) return;
    try {
        refuseStrayLine();
    } catch (const Error& error) {
        fail(error.what());
    }
    if (child_.isRunning()) {
        try {
            child_.send("stop\n", timeout_);
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): how it has ended shows below
        }
        child_.closeInput();
    }
    // Whether it has died just before 'stop' or just after is a race, so both count alike.
    if (!child_.waitFor(timeout_)) {
        node_.log(Severity::Warning, fmt::format("after 'stop', {} {}", name_, child_.fate()));
    } else if (child_.status() != 0) {
        fail(child_.fate() + " after its last answer");
    }
}

void Conversation::refuseStrayLine() {
    if (!hasAnswered_) return;
    std::optional<std::string> line;
    try {
        constexpr int mostBlankLines = 100;
        line = child_.pollLine({});
        for (int i = 0; i < mostBlankLines && line && trim(*line).empty(); ++i) line = child_.pollLine({});
    } catch (const Error&) {
        return;  // it has gone, which the caller finds out
    }
    if (line) throw Error(fmt::format("wrote '{}' after 'done', which ends an answer", line->substr(0, 200)));
}

void Conversation::fail(const std::string& reason) {
    failed_ = true;
    constexpr std::size_t mostShown = 1000;
    std::string said(trim(child_.output()));
    said.erase(0, said.size() - std::min(said.size(), mostShown));
    throw Error(fmt::format("{} {}{}", name_, reason, said.empty() ? "" : "; it last wrote:\n" + said),
                ErrorCode::RunFailed);
}

bool Conversation::hasNews() const {
    return std::ranges::any_of(given_, [](const Given& each) { return !(workingValue(*each.property) == each.sent); });
}

Conversation::Reply Conversation::ask(const std::string& request) {
    std::string lines;
    for (Given& each : given_) {
        const Value value = workingValue(*each.property);
        if (!(std::exchange(each.sent, value) == value)) lines += fmt::format("set {} {}\n", each.name, encoded(value));
    }
    Reply reply;
    try {
        using std::chrono::steady_clock;
        const auto deadline = steady_clock::now() + timeout_;
        refuseStrayLine();
        child_.send(lines + request + "\n", timeout_);
        for (std::string line = child_.receiveLine(timeout_); trim(line) != "done";
             line = child_.receiveLine(timeout_)) {
            understand(line, reply);
            if (steady_clock::now() > deadline) throw Error("did not say 'done' within its timeout");
        }
    } catch (const Error& error) {
        fail(error.what());
    }
    hasAnswered_ = true;
    return reply;
}

void Conversation::understand(std::string_view line, Reply& reply) {
    std::string_view rest = line;
    const std::string_view verb = takeToken(rest);
    if (verb == "error") throw Error(fmt::format("reports: {}", rest));
    try {
        if (verb == "set") {
            const std::string_view name = takeToken(rest);
            const std::vector<Declaration>& outputs = node_.classInfo().shared<Interface>().outputs;
            const auto output = std::ranges::find(outputs, name, &Declaration::name);
            if (output == outputs.end()) {
                NearestName nearest(name);
                for (const Declaration& each : outputs) nearest.consider(each.name);
                throw Error(fmt::format("'outputs' has no '{}'{}", name, nearest.hint()));
            }
            Property& property = node_.property(output->member);
            reply.outputs.emplace_back(&property, decoded(rest, property.member()));
        } else if (verb == "wake") {
            reply.wake = Time() + parseDuration(rest);
        } else if (verb == "log") {
            node_.log(Severity::Info, std::string(rest));
        } else if (verb == "quit") {
            reply.stopReason = rest.empty() ? "its program has asked to stop" : rest;
        } else if (!trim(line).empty()) {
            throw Error(
                "a line starts with set, wake, log, error, quit or done; print anything else on standard error");
        }
    } catch (const Error& error) {
        throw Error(fmt::format("wrote '{}': {}", line.substr(0, 200), error.what()));
    }
}

}  // namespace vtb::process
