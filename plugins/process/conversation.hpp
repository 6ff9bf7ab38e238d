#pragma once

#include <vtb/child_process.hpp>
#include <vtb/declaration.hpp>
#include <vtb/plugin.hpp>

namespace vtb::process {

/// The members that a node's element declares.
struct Interface {
    std::vector<Declaration> given;  ///< Parameters, then inputs.
    std::vector<Declaration> outputs;
};

/// Speaks the protocol of docs/process.md with one program, for one node. It touches only that node's own copies of its
/// properties, so a task can use it as it calculates.
class Conversation {
public:
    struct Reply {
        std::vector<std::pair<Property*, Value>> outputs;
        std::optional<Time> wake;
        std::optional<std::string> stopReason;
    };

    Conversation(Node& node, const std::vector<std::string>& command, const std::string& folder, Duration timeout);
    /// Says "stop", and gives the program until the timeout to end. Throws if it has not ended well.
    void close();

    bool hasNews() const;
    /// Sends the values that have changed, then the request, and reads up to "done". Throws with the program's name.
    Reply ask(const std::string& request);

private:
    struct Given {
        std::string name;
        Property* property;
        Value sent;
    };

    void understand(std::string_view line, Reply& reply);
    void refuseStrayLine();
    [[noreturn]] void fail(const std::string& reason);

    Node& node_;
    std::string name_;
    std::chrono::milliseconds timeout_;
    ChildProcess child_;
    std::vector<Given> given_;
    bool hasAnswered_ = false;
    bool failed_ = false;
};

}  // namespace vtb::process
