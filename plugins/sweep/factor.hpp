#pragma once

#include <vtb/model.hpp>

namespace vtb::sweep {

/// What a campaign varies: a member, or one component of a vector or quaternion, such as "craft:spin.x".
class Factor {
public:
    /// Throws, with the nearest name, unless the path names what a run can be given; with `atSnapshot`, by a command.
    /// The model must outlive it.
    Factor(std::string path, Database& model, bool atSnapshot);

    const std::string& path() const { return path_; }
    const Member& member() const { return property_->member(); }
    bool isWhole() const { return member().type().kind == Kind::Integer; }
    /// Differs from `path` for a component.
    const std::string& memberPath() const { return memberPath_; }
    /// Of its whole member.
    std::size_t componentCount() const;
    /// The same for two paths that lead to one place.
    const std::string& place() const { return place_; }
    /// What the model itself has there.
    std::string usual() const;

    /// Throws if the member cannot take it.
    void check(const std::string& text) const;
    /// Throws if it is an instant before the snapshot's, at which nothing can happen any more. A duration is none.
    void checkNotBefore(Time snapshot, const std::string& text) const;
    /// In the member's own unit; NaN for what is no number.
    double numberOf(const std::string& text) const;
    /// A component joins the override that another component of its member has added.
    void addTo(std::vector<Override>& changes, const std::string& text) const;

private:
    std::string path_;
    std::string memberPath_;
    std::string place_;
    Property* property_ = nullptr;
    std::optional<std::size_t> component_;
};

/// Which number of a vector, quaternion or array the end of the path names, if it names one.
std::optional<std::size_t> componentIn(const std::string& path, Database& model);

}  // namespace vtb::sweep
