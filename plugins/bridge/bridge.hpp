#pragma once

#include "session.hpp"

#include <vtb/plugin.hpp>

namespace vtb::bridge {

/// The ways by which a protocol reaches its peer.
struct Ways {
    std::string_view protocol;
    bool tcp = false;
    bool udp = false;
    bool listens = true;
    bool terminal = false;
    bool adapter = false;  ///< `device` names something that the session opens itself.
    int usualPort = 0;
};

/// The model's half of a bridge. It changes only through events and commands, so a replay needs no peer.
class Bridge : public Component {
public:
    static void describe(Class<Bridge>& c);
    void validate() override;
    void initialize() override;
    void finish() override;

    bool hasAddress() const;
    /// For a stand-in: listens at a free port on loopback. A tethered run waits for its peer without being paced.
    void listenAnywhere(bool isTethered) {
        listensAnywhere_ = true;
        isTethered_ = isTethered;
    }
    int port() const { return *port_; }

protected:
    virtual Ways ways() const = 0;
    virtual std::unique_ptr<Session> makeSession(Site site) = 0;
    /// How much from the peer has yet to go onto the model's bus.
    virtual std::int64_t waiting() const { return 0; }
    /// `isConnected` has changed.
    virtual void linkChanged() {}

    bool isConnected() const { return *connected_; }
    bool hasPeer() const { return *hasPeer_; }
    /// Its peer cannot know where it is.
    bool speaksFirst() const { return listen_->empty() && !connect_->empty(); }
    std::int64_t queueBound() const { return *queue_; }
    /// Null unless the run is live.
    template <class Kind = Session>
    Kind* session() const {
        return static_cast<Kind*>(session_.get());
    }
    /// Counts one more as sent, or without a peer as dropped. True if it is to be written to the session.
    bool admitOutgoing();
    void countReceived(std::int64_t count = 1);
    void countDropped(std::int64_t count);

private:
    Channel::Options channelOptions() const;
    void showLink(bool up);
    void updateLink();
    void watchSilence();
    void countDroppedOutside(std::int64_t count);
    void countRejected(std::int64_t count);
    void warn(const std::string& message) { log(Severity::Warning, message); }

    Parameter<std::string> listen_;
    Parameter<std::string> connect_;
    Parameter<std::string> device_;
    Parameter<std::string> pty_;
    Parameter<std::int64_t> queue_{65'536};
    Parameter<Duration> timeout_;
    Output<bool> connected_;
    State<bool> hasPeer_;
    State<bool> silent_;
    State<bool> watching_;
    State<Time> lastHeard_;
    State<std::int64_t> sent_;
    State<std::int64_t> received_;
    State<std::int64_t> dropped_;
    State<std::int64_t> rejected_;
    State<std::int64_t> disconnections_;
    State<int> port_;

    bool listensAnywhere_ = false;
    bool isTethered_ = false;
    bool hasMetPeer_ = false;
    std::int64_t droppedOutside_ = 0;  // how much of the inlet's total has arrived
    std::unique_ptr<Inlet> inlet_;
    std::unique_ptr<Session> session_;
};

/// A queue that a State can hold: `items` from `next` on.
template <class Item>
struct Backlog {
    std::vector<Item> items;
    std::int64_t next = 0;

    std::int64_t size() const { return std::ssize(items) - next; }
    Item take() {
        Item item = std::move(items[next++]);
        if (2 * next >= std::ssize(items)) items.erase(items.begin(), items.begin() + std::exchange(next, 0));
        return item;
    }
    static void describe(Record<Backlog>& r) {
        r.name("bridge.Backlog of " + typeOf<Item>().name)
            .field("items", &Backlog::items)
            .field("next", &Backlog::next);
    }
};

inline void increase(State<std::int64_t>& counter, std::int64_t by = 1) {
    counter = *counter + by;
}

/// Reads hexadecimal bytes, in groups that are separated by semicolons.
std::vector<Bytes> parsePackets(const std::string& text);

void addCan(Plugin& plugin);
void addSpaceWire(Plugin& plugin);
void addSerial(Plugin& plugin);
void addSignals(Plugin& plugin);
void addPackets(Plugin& plugin);
void addProxies(Plugin& plugin);
void addStandIn(Plugin& plugin);

}  // namespace vtb::bridge
