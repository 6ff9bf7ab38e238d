// Finds algebraic loops through FMUs, from the dependencies that their model descriptions declare.
#include "group.hpp"

#include <vtb/database.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

namespace vtb::fmi {
namespace {

/// The inputs that an output follows at once.
std::vector<Property*> inputsBehind(const MemberRef& output) {
    Node& node = *output.node;
    std::vector<Property*> inputs;
    const auto add = [&](const Member& member) {
        if (member.role == Role::Input) inputs.push_back(&node.property(member));
    };
    if (const auto* const fmu = dynamic_cast<const Fmu*>(&node)) {
        const Variable& variable = *fmu->variableOf(*output.member);
        if (variable.passing == Passing::Clock || !variable.clocks.empty()) return inputs;
        for (const std::size_t index : variable.dependencies) add(fmu->variables()[index]);
    }
    for (const FeedThrough& rule : node.classInfo().feedThroughs()) {
        if (rule.initialOnly || !std::binary_search(rule.outputs.begin(), rule.outputs.end(), output.member->index))
            continue;
        for (const std::uint32_t index : rule.inputs) add(node.classInfo().members()[index]);
    }
    return inputs;
}

/// The wires of a shortest way from an output back to itself; none if there is no such way.
std::vector<const Wire*> loopThrough(const MemberRef& start) {
    std::map<const Property*, std::pair<const Wire*, const Property*>> onward;  // from an output, towards `start`
    for (std::deque<MemberRef> open{start}; !open.empty(); open.pop_front()) {
        for (const Property* input : inputsBehind(open.front())) {
            const Wire* const wire = start.node->database().wireInto(*input);
            if (wire == nullptr) continue;
            const MemberRef source = wire->from();
            if (dynamic_cast<Fmu*>(source.node) != nullptr && source.node->precedes(*start.node)) continue;
            if (!onward.try_emplace(&source.property(), wire, &open.front().property()).second) continue;
            open.push_back(source);
            if (source != start) continue;
            std::vector<const Wire*> loop;
            for (const Property* at = &start.property(); loop.empty() || at != &start.property();
                 at = onward.at(at).second)
                loop.push_back(onward.at(at).first);
            return loop;
        }
    }
    return {};
}

}  // namespace

void warnOfAlgebraicLoop(Fmu& fmu) {
    const Group* const group = fmu.group();
    const auto iterated = [&](const Wire* wire) {
        const auto* const source = dynamic_cast<const Fmu*>(wire->from().node);
        return group != nullptr && group->iterates() && source != nullptr && source->group() == group;
    };
    for (const Member& member : fmu.variables()) {
        if (member.role != Role::Output || fmu.variableOf(member)->dependencies.empty()) continue;
        const std::vector<const Wire*> loop = loopThrough({&fmu, &member});
        if (std::all_of(loop.begin(), loop.end(), iterated)) continue;
        std::string ports;
        for (const Wire* wire : loop) ports += wire->from().path() + " -> " + wire->to().path() + " -> ";
        fmu.log(Severity::Warning,
                fmt::format(
                    "algebraic loop: {}{}; it is not solved, but delayed by a step in each FMU. To solve it, connect "
                    "the FMUs directly inside <fmi.Group method=\"iterate\">",
                    ports, loop.front()->from().path()));
        return;
    }
}

}  // namespace vtb::fmi
