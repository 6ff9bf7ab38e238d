// Finds the connectors that join different meanings, and the shortest chain of bridges for each.
#include "meanings.hpp"

#include <vtb/connector.hpp>
#include <vtb/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

namespace vtb::mediation {
namespace {

using Chain = std::vector<const Bridge*>;

class Survey {
public:
    explicit Survey(Node& root) {
        std::vector<Connector*> connectors;
        for (Node* node = &root; node != nullptr; node = node->nextUnder(root)) {
            if (auto* connector = dynamic_cast<Connector*>(node)) connectors.push_back(connector);
            if (auto* tagger = dynamic_cast<Tagger*>(node)) noteTags(*tagger);
            const auto* const bridge = dynamic_cast<const Bridge*>(node);
            if (bridge != nullptr && bridge->expression->empty() != bridge->file->empty()) bridges_.push_back(bridge);
        }
        for (Connector* connector : connectors) {
            if (!meanings_.empty()) examine(*connector);
        }
    }

    std::vector<Mismatch> mismatches;

private:
    const std::string* meaningOf(const MemberRef& port) const {
        const auto found = meanings_.find({port.node, port.member});
        return found != meanings_.end() ? &found->second : nullptr;
    }

    void noteTags(Tagger& tagger) {
        try {
            for (const auto& [port, meaning] : tagger.tags()) {
                const std::string& known = meanings_.try_emplace({port.node, port.member}, meaning).first->second;
                if (known == meaning) continue;
                mismatches.push_back({&tagger, fmt::format("{} means '{}' already, so it cannot mean '{}'", port.path(),
                                                           known, meaning)});
            }
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the tagger reports that itself
        }
    }

    // By its paths, because a connector between different dimensions has no wires.
    void examine(Connector& connector) {
        const auto endsAt = [&](std::string_view side) {
            try {
                const Value path = connector.get(side);
                return connector.database().resolveEndpoint(path.as<std::string>(), *connector.parent()).members();
            } catch (const Error&) {
                return std::vector<MemberRef>();  // the connector reports that itself
            }
        };
        const std::vector<MemberRef> sources = endsAt("from");
        const std::vector<MemberRef> targets = endsAt("to");
        if (sources.size() != 1 || sources.front().member->role == Role::Bundle) {
            for (const Wire& wire : connector.wires()) compare(connector, wire.from(), wire.to(), false);
            return;
        }
        for (const MemberRef& target : targets) {
            // One chain serves all the inputs of a Port only if they mean the same.
            const bool alike = std::ranges::all_of(targets, [&](const MemberRef& other) {
                return meaningOf(other) != nullptr && meaningOf(target) != nullptr &&
                       *meaningOf(other) == *meaningOf(target);
            });
            if (compare(connector, sources.front(), target, alike && sources.front().member->role != Role::Input))
                return;
        }
    }

    bool compare(Connector& connector, const MemberRef& from, const MemberRef& to, bool writable) {
        const std::string* const given = meaningOf(from);
        const std::string* const wanted = meaningOf(to);
        if (given == nullptr || wanted == nullptr || *given == *wanted) return false;
        const Chain chain = shortestChain(*given, *wanted, from.member->role == Role::MessagePort);
        std::vector<std::string> names;
        for (const Bridge* bridge : chain) names.push_back(bridge->path());
        const std::string advice = chain.empty()
                                       ? "no chain of bridges leads from one to the other" + hint(*given, *wanted)
                                       : "the shortest chain of bridges is " + join(names, ", then ");
        mismatches.push_back(
            {&connector,
             fmt::format("{} means '{}', but {} means '{}'; {}", from.path(), *given, to.path(), *wanted, advice),
             writable ? chain : Chain()});
        return true;
    }

    std::string hint(const std::string& given, const std::string& wanted) const {
        NearestName start(given);
        NearestName end(wanted);
        end.consider(given);
        for (const Bridge* bridge : bridges_) {
            start.consider(*bridge->takes);
            end.consider(*bridge->gives);
        }
        if (!end.best().empty() && end.best() != wanted) return end.hint();
        return start.best() != given ? start.hint() : "";
    }

    /// Breadth first; of equally short chains, the one whose bridges are registered first.
    Chain shortestChain(const std::string& given, const std::string& wanted, bool ofMessages) const {
        std::map<std::string, Chain> reached{{given, {}}};
        for (std::deque<std::string> open{given}; !open.empty() && !reached.contains(wanted); open.pop_front()) {
            for (const Bridge* bridge : bridges_) {
                if (*bridge->takes != open.front() || reached.contains(*bridge->gives)) continue;
                if (ofMessages && bridge->file->empty()) continue;
                Chain chain = reached[open.front()];
                chain.push_back(bridge);
                reached[open.emplace_back(*bridge->gives)] = std::move(chain);
            }
        }
        return reached[wanted];
    }

    std::map<std::pair<const Node*, const Member*>, std::string> meanings_;
    std::vector<const Bridge*> bridges_;
};

}  // namespace

std::vector<Mismatch> findMismatches(Database& model) {
    return Survey(model.root()).mismatches;
}

}  // namespace vtb::mediation
