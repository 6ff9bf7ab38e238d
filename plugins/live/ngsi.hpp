#pragma once

#include "subscriptions.hpp"

namespace vtb::live {

/// The routes under /ngsi-ld/v1. JSON is read and written on the network's thread, and all else on the simulation's.
class Ngsi {
public:
    Ngsi(Served& served, Entities& entities) : served_(served), entities_(entities), subscriptions_(served, entities) {}

    /// On the network's thread.
    void take(const Caller& caller, const Request& request, const Respond& respond);
    /// A plain refusal, as NGSI-LD words it.
    static Response asProblem(const Response& refusal);

    void publish(Wishes& wishes) { subscriptions_.publish(wishes); }
    void finish() { subscriptions_.finish(); }

private:
    struct Call {
        Caller caller;
        std::string method;
        std::vector<std::string> steps;  ///< Of the path after /ngsi-ld/v1.
        Target target;
        Json body;

        bool hasOption(std::string_view option) const;
    };
    struct Answer {
        int status = 204;
        Json body;
        Headers headers;
    };
    /// What is to be set in one entity.
    struct Change {
        std::vector<Command> commands;
        std::vector<std::string> updated;
        std::vector<std::pair<std::string, Problem>> refused;
    };

    Answer answer(const Call& call);
    Answer onEntity(const Call& call);
    Answer onSubscriptions(const Call& call);
    Answer query(const Call& call);
    Answer update(const Call& call, const Entities::Entity& entity, const Json& attributes);
    Answer batch(const Call& call);
    Answer types(const Call& call);
    Change changeOf(const Caller& caller, const Entities::Entity& entity, const Json& attributes);
    const Entities::Entity& entityOf(const Caller& caller, const std::string& id);
    void remove(const Caller& caller, const std::string& id);
    void apply(const Caller& caller, std::vector<Command> commands);

    Served& served_;
    Entities& entities_;
    Subscriptions subscriptions_;
};

}  // namespace vtb::live
