#include "hdf5_handle.hpp"
#include "signals.hpp"

#include <vtb/files.hpp>
#include <vtb/value_format.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace vtb::results {
namespace {

std::string textAttribute(hid_t object, const char* name) {
    const Hdf5Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
    char* text = nullptr;
    const bool single = H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute))) == 1;
    if (!single || H5Aread(attribute, hdf5TextType(), static_cast<void*>(&text)) < 0 || text == nullptr) return {};
    std::string copy = text;
    H5free_memory(text);
    return copy;
}

class Hdf5Reader {
public:
    explicit Hdf5Reader(const std::string& name)
        : name_(name), file_(H5Fopen(name.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)) {
        if (file_ >= 0) return;
        std::error_code absent;
        if (!std::filesystem::is_regular_file(name, absent)) readFile(name);  // which says what is wrong
        throw Error({name}, "is not an HDF5 file, or is damaged");
    }

    Signals read() {
        readTimes();
        std::vector<std::string> links;
        const auto collect = [](hid_t, const char* link, const H5L_info_t* info, void* list) -> herr_t {
            if (info->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->emplace_back(link);
            return 0;
        };
        H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, collect, &links);
        for (const std::string& link : links) {
            const Hdf5Handle dataset(H5Dopen2(file_, link.c_str(), H5P_DEFAULT));
            if (dataset >= 0 && link != "time" && link != "time_ns") readSignal(dataset, link);
        }
        return std::move(read_);
    }

private:
    /// Rows and columns; no rows for what is no table.
    static std::array<hsize_t, 2> shapeOf(hid_t dataset) {
        const Hdf5Handle space(H5Dget_space(dataset));
        std::array<hsize_t, 2> shape{0, 1};
        if (const int rank = H5Sget_simple_extent_ndims(space); rank == 1 || rank == 2)
            H5Sget_simple_extent_dims(space, shape.data(), nullptr);
        return shape;
    }

    template <class T>
    std::vector<T> contentOf(hid_t dataset, hid_t type) const {
        std::vector<T> content(shapeOf(dataset)[0] * shapeOf(dataset)[1]);
        if (!content.empty() &&
            H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<void*>(content.data())) < 0) {
            throw Error({name_}, "is damaged, or holds a dataset of a type that cannot be compared");
        }
        return content;
    }

    void readTimes() {
        if (const Hdf5Handle exact(H5Dopen2(file_, "time_ns", H5P_DEFAULT)); exact >= 0) {
            read_.times = contentOf<Time>(exact, H5T_NATIVE_INT64);
            return;
        }
        const Hdf5Handle times(H5Dopen2(file_, "time", H5P_DEFAULT));
        if (times < 0) throw Error({name_}, "has no dataset 'time'");
        const std::string unit =
            textAttribute(times, "units").empty() ? textAttribute(times, "unit") : textAttribute(times, "units");
        const Conversion toSeconds = unit.empty() ? Conversion() : Unit(unit).conversionTo(Unit("s"));
        for (const double time : contentOf<double>(times, H5T_NATIVE_DOUBLE))
            read_.times.push_back(Time() + fromSeconds(toSeconds(time)));
    }

    void readSignal(hid_t dataset, const std::string& link) {
        const auto [rows, width] = shapeOf(dataset);
        if (rows != read_.times.size()) return;
        Signals::Signal signal{textAttribute(dataset, "path"), textAttribute(dataset, "units")};
        if (signal.name.empty()) signal.name = link;
        if (signal.unit.empty()) signal.unit = textAttribute(dataset, "unit");
        const H5T_class_t holds = H5Tget_class(Hdf5Handle(H5Dget_type(dataset)));
        if (holds == H5T_STRING || holds == H5T_VLEN) {
            if (width == 1) readTexts(dataset, holds, read_.signals.emplace_back(signal));
            return;
        }
        const Array all = contentOf<double>(dataset, H5T_NATIVE_DOUBLE);
        for (hsize_t part = 0; part < width; ++part) {
            Signals::Signal& added = read_.signals.emplace_back(signal);
            if (width == 3 || width == 4) {
                added.name += std::string(".") + "wxyz"[part + 4 - width];
            } else if (width > 1) {
                added.name += "[" + std::to_string(part) + "]";
            }
            for (hsize_t row = 0; row < rows; ++row) {
                const double value = all[(row * width) + part];
                added.values.push_back(
                    holds == H5T_INTEGER && value == static_cast<double>(undefinedInteger) ? std::nan("") : value);
            }
        }
    }

    /// An array reads as it does in CSV.
    void readTexts(hid_t dataset, H5T_class_t holds, Signals::Signal& signal) const {
        if (holds == H5T_STRING) {
            for (char* text : contentOf<char*>(dataset, hdf5TextType())) {
                signal.texts.emplace_back(text != nullptr ? text : "");
                H5free_memory(text);
            }
            return;
        }
        for (const hvl_t& array : contentOf<hvl_t>(dataset, Hdf5Handle(H5Tvlen_create(H5T_NATIVE_DOUBLE)))) {
            const auto* const first = static_cast<const double*>(array.p);
            signal.texts.push_back(ValueFormat{&typeOf<Array>()}.format(Array(first, first + array.len)));
            H5free_memory(array.p);
        }
    }

    std::string name_;
    Hdf5Handle file_;
    Signals read_;
};

}  // namespace

Signals readHdf5(const std::string& file) {
    const auto lock = lockHdf5();
    return Hdf5Reader(file).read();
}

}  // namespace vtb::results
