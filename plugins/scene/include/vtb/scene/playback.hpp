#pragma once

#include <vtb/scene/stage.hpp>

#include <memory>
#include <span>

/// The layer between simulation time and display time.
namespace vtb::scene {

/// Where one of a crowd is shown.
struct Placement {
    std::array<float, 3> position;
    std::array<float, 3> facing;  ///< The way that its x axis points; its length is not 0.
    float size;                   ///< It grows as it appears, and shrinks as it vanishes.
};

/// What one of a crowd is shown doing. It changes only with a state, so a renderer need not take it for each frame.
struct Gesture {
    float clip;        ///< An index of the crowd's clips.
    float since;       ///< Simulated seconds. The clip fades in from then, over `fadeSeconds`.
    float formerClip;  ///< The one that fades out.
    float formerSince;
};

constexpr double fadeSeconds = 0.3;

struct ShownCrowd {
    const Crowd* looks = nullptr;  ///< Its form, file, colour and clips.
    std::span<const std::int64_t> ids;
    std::span<const Placement> placements;
    std::span<const Gesture> gestures;  ///< Empty if it has no clips.
};

/// What to draw. It points into its Playback, and is valid until the next call of that.
struct Picture {
    double seconds = 0;            ///< The simulated time that it shows.
    const Stage* stage = nullptr;  ///< The state that it is making for: its controls, signs, scales and paths.
    std::vector<Item> items;
    std::vector<ShownCrowd> crowds;
    Ambience ambience;
};

/// Keeps the states that a run has sent, and shows them at the display's own pace: between two it interpolates, and
/// beyond the last it reckons ahead for a while. No one of a crowd is ever shown inside a solid item.
class VTB_EXPORT Playback {
public:
    struct Options {
        std::size_t mostStates = 64;
        double mostReckoning = 0.5;  ///< Real seconds beyond the last state; then all stands still.
    };

    Playback() : Playback(Options()) {}
    explicit Playback(const Options& options);
    ~Playback();
    Playback(const Playback&) = delete;
    Playback& operator=(const Playback&) = delete;

    /// States at its time or later are dropped first, so a run that was rewound replaces the buffered future.
    void add(Stage stage);
    /// Moves the display's clock on by so many real seconds, and shows that time. `speed` is the run's simulated
    /// seconds in a real one, and 0 while it rests. The clock bends its pace to stay about one state behind the newest.
    const Picture& advance(double realSeconds, double speed);
    /// Sets the clock, for a run that is ahead and says which time is to be seen. `speed` is as above.
    const Picture& showAt(double seconds, double speed = 1);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace vtb::scene
