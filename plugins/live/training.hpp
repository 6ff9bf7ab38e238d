#pragma once

#include <vtb/command.hpp>
#include <vtb/plugin.hpp>

namespace vtb::live {

/// The values that a trainee may give, with both ends.
struct Range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
};

/// Says what trainees may do and see. It takes no part in the run.
class Training final : public Node {
public:
    enum class List : std::uint8_t { Operable, Shown, Hidden, Alarms };

    static void describe(Class<Training>& c);
    void validate() override;

    /// What a list names, under the paths by which it was found; a whole node has no member. What does not exist is
    /// left out.
    std::vector<std::pair<std::string, MemberRef>> find(List list) const;
    /// The operable members for which the list states a range.
    std::vector<std::pair<MemberRef, Range>> ranges() const;

private:
    std::vector<std::string_view> patternsOf(List list) const;
    std::vector<std::pair<std::string, MemberRef>> resolve(List list, std::string_view entry) const;

    Parameter<std::string> operable_;
    Parameter<std::string> shown_;
    Parameter<std::string> hidden_;
    Parameter<std::string> alarms_;
};

/// Something that an instructor can make go wrong.
class Malfunction final : public Node {
public:
    static void describe(Class<Malfunction>& c);
    void validate() override { command(); }

    const std::string& label() const { return label_->empty() ? name() : *label_; }
    /// Throws if its path or value does not fit the model.
    Command command() const;

private:
    Parameter<std::string> label_;
    Parameter<std::string> set_;
    Parameter<std::string> call_;
    Parameter<std::string> value_;
};

}  // namespace vtb::live
