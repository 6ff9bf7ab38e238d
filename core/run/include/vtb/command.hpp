#pragma once

#include <vtb/class_info.hpp>

#include <functional>

namespace vtb {

/// A change from outside. It is data, so that it can be written to a journal or sent over a network.
struct Command {
    enum class Action : std::uint8_t { Set, Call, Connect, Disconnect, Create, Remove };

    /// Text is read as in a model file, with its unit, where the member is not itself text.
    static Command set(std::string path, Value value) { return {Action::Set, std::move(path), std::move(value)}; }
    static Command call(std::string path, Value argument = {}) {
        return {Action::Call, std::move(path), std::move(argument)};
    }
    static Command connect(std::string from, const std::string& to) { return {Action::Connect, std::move(from), to}; }
    static Command disconnect(std::string from, const std::string& to) {
        return {Action::Disconnect, std::move(from), to};
    }
    /// `path` is that of the new node.
    static Command create(std::string path, const std::string& className, std::vector<Attribute> attributes = {}) {
        return {Action::Create, std::move(path), className, std::move(attributes)};
    }
    static Command remove(std::string path) { return {Action::Remove, std::move(path)}; }

    Action action = Action::Set;
    std::string path;
    Value value;
    std::vector<Attribute> attributes;
};

/// What became of a command, or of a batch.
struct CommandResult {
    Time time;
    std::string error;  ///< Why it was refused; or what a method has thrown, which leaves the rest applied.
    Value value;        ///< What the last method returned.
    bool applied = false;
};

using CommandCallback = std::function<void(const CommandResult&)>;

}  // namespace vtb
