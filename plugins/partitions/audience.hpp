#pragma once

#include "border.hpp"

#include <vtb/pacer.hpp>
#include <vtb/run_option.hpp>

#include <map>

namespace vtb::partitions {

/// Its class is in no catalog, since a model has no use for it.
template <class T>
T& addDivision(Database& database) {
    const auto type = Class<T>("partitions.Division", database.catalog().get("Component")).finish();
    return static_cast<T&>(database.create(database.root(), type));
}

class Onlooker;

/// The copy of the model that is judged and recorded.
class Audience {
public:
    explicit Audience(Simulation& simulation);

    const Plan& plan() const { return plan_; }
    void say(const Diagnostic& message) const { handler_(message, nullptr); }
    /// The numbers of the members that checks and recorders look at.
    std::vector<std::int64_t> watched(const RunRequest& request);
    /// This copy is never paced, and --realtime gives only this one a Pacing node.
    void show(const PaceStatistics& pace);
    void take(Frame& frame);
    /// Everything up to `time` has been taken. False if the user has interrupted.
    bool follow(Time time);
    void stop(const std::string& reason);

private:
    bool isLateCut(const Wire* wire) const;

    Simulation& simulation_;
    Database& database_;
    Numbering numbering_;
    Plan plan_;
    Node* pacing_ = nullptr;
    std::vector<Subscription> blocks_;
    Onlooker* onlooker_ = nullptr;
    Database::LogHandler handler_;
    std::multimap<Time, Update> waiting_;
};

}  // namespace vtb::partitions
