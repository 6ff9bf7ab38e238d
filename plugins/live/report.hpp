#pragma once

#include "json.hpp"
#include "settings.hpp"

#include <deque>

namespace vtb::live {

/// What clients have done, beside the alarms and failed checks. It belongs to the simulation's thread.
class Report {
public:
    explicit Report(Simulation& simulation) : simulation_(simulation) {}

    /// Finds the alarms, after nodes have come or gone.
    void refresh();
    /// The run is about to go to another time, through times of which nothing is news.
    void mute() { alarms_.clear(); }
    /// It has arrived.
    void forgetAlarmsAfter(Time time);
    /// The actions after that time are no longer part of the run.
    void undoAfter(Time time);

    /// A row of actions by one caller with the same `subject`, such as a drag, makes one entry.
    void addAction(const Caller& caller, Time time, const std::string& text, const std::string& refusal = {},
                   const std::string& subject = {});

    /// In the order of time, up to `until`.
    Json entries(Time until) const;
    std::string html(Time until) const;

private:
    struct Entry {
        Time time;
        Time until;
        std::string kind;
        Caller caller;
        std::string text;
        std::string refusal;
        std::string subject;
        bool undone = false;
    };

    void add(Entry entry);
    void noteAlarm(const std::string& path, bool isOn);

    Simulation& simulation_;
    std::deque<Entry> entries_;
    std::vector<Subscription> alarms_;
    Time latest_;
};

/// Such as "set valve:turns to 3".
std::string wordsFor(const std::vector<Command>& batch);

}  // namespace vtb::live
