#include <vtb/error.hpp>
#include <vtb/text.hpp>
#include <vtb/uuid.hpp>

#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>

#include <algorithm>

namespace vtb {
namespace {

Uuid fromBoost(const boost::uuids::uuid& id) {
    Uuid uuid;
    std::copy(id.begin(), id.end(), uuid.bytes.begin());
    return uuid;
}

boost::uuids::uuid toBoost(const Uuid& uuid) {
    boost::uuids::uuid id{};
    std::copy(uuid.bytes.begin(), uuid.bytes.end(), id.begin());
    return id;
}

}  // namespace

Uuid Uuid::parse(std::string_view text) {
    try {
        return fromBoost(boost::uuids::string_generator()(std::string(trim(text))));
    } catch (const std::runtime_error&) {
        throw Error("'" + std::string(text) + "' is not a UUID, which looks like 123e4567-e89b-12d3-a456-426614174000");
    }
}

Uuid Uuid::derive(std::string_view name) const {
    return fromBoost(boost::uuids::name_generator_sha1(toBoost(*this))(name.data(), name.size()));
}

std::string Uuid::toString() const {
    return boost::uuids::to_string(toBoost(*this));
}

}  // namespace vtb
