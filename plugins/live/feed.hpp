#pragma once

#include "board.hpp"

namespace vtb::live {

/// What one client follows, and what it has been sent. It belongs to the simulation's thread.
class Feed {
public:
    Feed(Board& board, Rank rank, std::shared_ptr<Socket> socket, std::uint64_t lastLine,
         std::atomic<int>& unseenStages);

    /// Each takes the request of that name, and throws if it is wrong.
    void watch(const Json& request);
    void followStructure();
    void followTables(const Json& request);
    void followStages(const Json& request);

    /// Sends what is due, and says when it wants to be called again. With `answers`, the client waits for a reply, and
    /// so gets its status and values even if it is slow.
    void publish(Wishes& wishes, bool answers = false);
    /// The run has gone to another time.
    void forgetFuture();

private:
    /// Frames of one kind. They wait here while the run is ahead of the display.
    template <class Frame>
    struct Lane {
        double rate = 0;
        bool isNew = false;  ///< Its first frame must be of the display's time.
        Cadence cadence;
        Revision taken;
        std::deque<std::pair<Time, Frame>> held;
    };
    struct Watched {
        std::string path;
        Property* property = nullptr;
        const Member* member = nullptr;
        std::optional<Value> sent;
    };
    using Parcels = std::vector<std::shared_ptr<Parcel>>;

    template <class Frame>
    bool isDue(Lane<Frame>& lane, bool isReady, bool atOnce, Wishes& wishes);
    template <class Frame>
    void hold(Lane<Frame>& lane, Frame frame);
    template <class Frame>
    std::optional<std::pair<Time, Frame>> release(Lane<Frame>& lane, bool isReady, Duration early, Wishes& wishes);

    void startNewLanes(Wishes& wishes);
    void bind(bool announce);
    void publishStatus(Wishes& wishes, bool isReady);
    void publishStructure(Wishes& wishes, bool isReady, bool answers);
    void publishValues(Wishes& wishes, bool isReady, bool answers);
    void publishTables(Wishes& wishes, bool isReady);
    void publishStages(Wishes& wishes, bool isReady);

    Board& board_;
    Served& served_;
    Rank rank_;
    std::shared_ptr<Socket> socket_;
    std::uint64_t lastLine_;
    std::atomic<int>& unseenStages_;

    Json standing_;
    Revision stood_;
    Cadence statusCadence_;

    bool followsStructure_ = false;
    std::shared_ptr<const Outline> outline_;
    std::uint64_t outlined_ = 0;
    Cadence structureCadence_;

    std::vector<std::string> patterns_;
    std::vector<Watched> watched_;
    std::uint64_t bound_ = 0;
    std::string watching_;
    Lane<std::vector<Value>> values_;

    std::vector<std::pair<std::string, std::vector<std::string>>> tableList_;
    Lane<Parcels> tables_;

    Lane<std::shared_ptr<Parcel>> stages_;
    int window_ = 0;
    bool hasStage_ = false;
    bool hasCrowds_ = false;
};

}  // namespace vtb::live
