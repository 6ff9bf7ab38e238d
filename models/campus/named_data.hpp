#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace campus {

using Nanoseconds = std::int64_t;

/// Radio motes that pass a request for named data, hop by hop, towards the mote that measures it. The answer retraces
/// that way, and each mote on it keeps a copy. A request ends at the first mote that has a fresh copy, or that already
/// waits for one. No packet is lost, and none collides.
class Network {
public:
    struct Radio {
        double range = 0;      ///< In m.
        double bitrate = 0;    ///< In bit/s.
        double latency = 0;    ///< In s, until the next mote listens.
        double freshness = 0;  ///< In s, for which a reading may be handed out.
    };
    struct Answer {
        std::string consumer;
        double value = 0;
        Nanoseconds delay = 0;
        int hops = 0;  ///< That the answer has come.
    };

    /// These throw if they name an unknown mote.
    void addMote(const std::string& name, double x, double y);
    void addSensor(const std::string& mote, const std::string& data, std::function<double()> read);
    void request(const std::string& consumer, const std::string& mote, const std::string& data, Nanoseconds now);

    std::vector<Answer> runUntil(Nanoseconds now);
    /// Negative if nothing is under way.
    Nanoseconds nextEvent() const { return events_.empty() ? -1 : events_.begin()->first; }

    Radio radio;
    double energy = 0;  ///< In J, of all motes.
    int cacheHits = 0;
    int unanswered = 0;  ///< Requests with no way to their data.

private:
    struct Reading {
        double value = 0;
        Nanoseconds taken = 0;
    };
    using Reply = std::function<void(const Reading& reading, int hops)>;
    struct Mote {
        double x = 0;
        double y = 0;
        std::map<std::string, std::function<double()>> sensors;
        std::map<std::string, Reading> cache;
        std::map<std::string, std::vector<Reply>> waiting;
    };

    Mote& moteNamed(const std::string& name);
    void takeRequest(Mote& mote, const std::string& data, const Reply& reply);
    /// Null if no chain of motes within range leads there.
    Mote* nextHop(const Mote& from, const std::string& data);
    void transmit(const Mote& from, const Mote& to, int bytes, std::function<void()> arrive);

    std::map<std::string, Mote> motes_;
    std::multimap<Nanoseconds, std::function<void()>> events_;
    std::vector<Answer> answers_;
    Nanoseconds now_ = 0;
};

}  // namespace campus
