// What 'vtb check A B' says of the topics between two models.
#include "endpoint.hpp"

#include <fmt/core.h>

namespace vtb::dds {
namespace {

std::vector<const TopicEnd*> endsOf(Database& model, bool publishing) {
    std::vector<const TopicEnd*> ends;
    for (Node* node = &model.root(); node != nullptr; node = node->nextUnder(model.root())) {
        const auto* const end = dynamic_cast<const TopicEnd*>(node);
        if (end != nullptr && end->publishes() == publishing) ends.push_back(end);
    }
    return ends;
}

std::string interfaceOf(const Reach& reach) {
    return reach.interface.empty() ? "lo" : reach.interface;
}

class Comparison {
public:
    void checkNetworks(const JointCheck::Side& first, const JointCheck::Side& second) {
        for (const JointCheck::Side* side : {&first, &second}) {
            const Network* const network = Network::of(side->database);
            if (network == nullptr || network->isPrivate())
                found.push_back(
                    {Severity::Error, {side->file}, "no other model can hear it; give it a dds.Network with a 'tag'"});
        }
        const Reach ours = reachOf(first.database);
        const Reach theirs = reachOf(second.database);
        if (!found.empty()) return;
        // Two machines may call their interfaces differently, so only loopback against another is sure to fail.
        if (interfaceOf(ours) != interfaceOf(theirs) && (interfaceOf(ours) == "lo" || interfaceOf(theirs) == "lo")) {
            found.push_back(
                {Severity::Error,
                 {first.file},
                 fmt::format(
                     "it is on the interface '{}', but {} is on '{}'; give both an 'interface' and 'peers', or neither",
                     interfaceOf(ours), second.file, interfaceOf(theirs))});
        }
        if (ours.domain == theirs.domain && ours.tag == theirs.tag) return;
        found.push_back({Severity::Error,
                         {first.file},
                         fmt::format("it is in domain {} with the tag '{}', but {} is in domain {} with '{}'",
                                     ours.domain, ours.tag, second.file, theirs.domain, theirs.tag)});
    }

    void checkSubscribers(const JointCheck::Side& reading, const JointCheck::Side& writing) {
        for (const TopicEnd* subscriber : endsOf(reading.database, false)) {
            place_ = {reading.file};
            subject_ = fmt::format("{} on '{}'", subscriber->path(), subscriber->topic());
            NearestName nearest(subscriber->topic());
            bool matched = false;
            for (const TopicEnd* publisher : endsOf(writing.database, true)) {
                nearest.consider(publisher->topic());
                if (publisher->topic() != subscriber->topic()) continue;
                matched = true;
                const std::size_t before = found.size();
                checkQuality(subscriber->quality(), publisher->quality());
                checkContent(subscriber->content(), publisher->content());
                if (found.size() == before)
                    say(Severity::Info, fmt::format("fits {} of {}", publisher->path(), writing.file));
            }
            if (!matched)  // a third party may
                say(Severity::Warning, fmt::format("{} publishes no such topic{}", writing.file, nearest.hint()));
        }
    }

    Diagnostics found;

private:
    void say(Severity severity, const std::string& message) {
        found.push_back({severity, place_, subject_ + ": " + message});
    }

    void checkQuality(const Quality& asked, const Quality& offered) {
        if (asked.reliable && !offered.reliable)
            say(Severity::Error, "it asks for reliable delivery, but the publisher offers best effort");
        if (asked.durable && !offered.durable)
            say(Severity::Error, "it asks for durable samples, but the publisher keeps none");
        if (asked.deadline != Duration() && (offered.deadline == Duration() || offered.deadline > asked.deadline))
            say(Severity::Error, fmt::format("it asks for a deadline of {}, which the publisher does not offer",
                                             toString(asked.deadline)));
    }

    void checkContent(const Content& wanted, const Content& sent) {
        if (wanted.wire.name != sent.wire.name) {
            say(Severity::Error,
                fmt::format(
                    "it takes the type {}, but the publisher sends {}{}", wanted.wire.name, sent.wire.name,
                    wanted.valueType == nullptr && sent.valueType == nullptr ? "; give both the same 'type'" : ""));
            return;
        }
        for (const Content::Field& field : wanted.fields) {
            const auto given = std::find_if(sent.fields.begin(), sent.fields.end(),
                                            [&](const auto& each) { return each.name == field.name; });
            if (given == sent.fields.end()) {
                say(Severity::Warning, fmt::format("the publisher has no {}, so that takes its default", field.name));
            } else if (given->type != field.type) {
                say(Severity::Error,
                    fmt::format("{} is of type {}, but is sent as {}", field.name, field.type, given->type));
            } else if (!converts(*given, field)) {
                say(Severity::Error, fmt::format("{} is in {}, but is sent in {}, which does not convert", field.name,
                                                 field.unit.symbol(), given->unit.symbol()));
            }
        }
    }

    static bool converts(const Content::Field& from, const Content::Field& to) {
        if (from.unit.empty() || to.unit.empty() || from.unit.symbol() == to.unit.symbol()) return true;
        return from.unit.convertsTo(to.unit) && (to.type != "integer" || from.unit.conversionTo(to.unit).isIdentity());
    }

    Location place_;
    std::string subject_;
};

}  // namespace

Diagnostics checkTogether(const JointCheck::Side& first, const JointCheck::Side& second) {
    Comparison comparison;
    comparison.checkNetworks(first, second);
    comparison.checkSubscribers(first, second);
    comparison.checkSubscribers(second, first);
    return std::move(comparison.found);
}

}  // namespace vtb::dds
