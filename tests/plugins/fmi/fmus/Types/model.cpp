// An FMU of FMI 3.0 that gives back an input of each type, and an array of them: output 100 + r is input r. Array 20
// has the size n, and comes back multiplied by the gain.
#include <headers/fmi3Functions.h>

#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace {

enum Reference : unsigned char { FirstArray = 30, Vector = 20, Size = 21, Gain = 22, Resources = 23, Echo = 100 };

struct Echoes {
    std::map<unsigned, std::vector<std::string>> bytes;  // of each element
    bool configuring = false;

    template <class T>
    T number(unsigned reference, std::size_t index, T otherwise) {
        if (index < bytes[reference].size()) std::memcpy(&otherwise, bytes[reference][index].data(), sizeof(T));
        return otherwise;
    }
    std::size_t sizeOf(unsigned reference) {
        if (reference == Vector) return number<std::uint64_t>(Size, 0, 2);
        return reference >= FirstArray ? 2 : 1;
    }
};

/// Calls `copy(echoes, reference, element, index among the values)`, if the count of values is right.
template <class Copy>
fmi3Status forEach(fmi3Instance instance, const unsigned* references, size_t count, size_t valueCount, Copy copy) {
    auto& echoes = *static_cast<Echoes*>(instance);
    std::size_t at = 0;
    for (size_t i = 0; i < count; ++i) {
        const unsigned reference = references[i] % Echo;
        const std::size_t size = echoes.sizeOf(reference);
        if (at + size > valueCount) return fmi3Error;
        for (size_t element = 0; element < size; ++element) copy(echoes, reference, element, at++);
    }
    return at == valueCount ? fmi3OK : fmi3Error;
}

std::string& cell(Echoes& echoes, unsigned reference, size_t element) {
    if (echoes.bytes[reference].size() <= element) echoes.bytes[reference].resize(element + 1);
    return echoes.bytes[reference][element];
}

template <class T>
fmi3Status getNumbers(fmi3Instance instance, const unsigned* references, size_t count, T* values, size_t valueCount) {
    return forEach(instance, references, count, valueCount,
                   [&](Echoes& echoes, unsigned reference, size_t element, size_t at) {
                       values[at] = echoes.number(reference, element, T{});
                       if constexpr (std::is_same_v<T, double>)
                           values[at] *= reference == Vector ? echoes.number(Gain, 0, 1.0) : 1;
                   });
}

template <class T>
fmi3Status setNumbers(fmi3Instance instance, const unsigned* references, size_t count, const T* values,
                      size_t valueCount) {
    if (count > 0 && (references[0] == Size) != static_cast<Echoes*>(instance)->configuring) return fmi3Error;
    return forEach(instance, references, count, valueCount,
                   [&](Echoes& echoes, unsigned reference, size_t element, size_t at) {
                       cell(echoes, reference, element).assign(reinterpret_cast<const char*>(values + at), sizeof(T));
                   });
}

}  // namespace

const char* fmi3GetVersion() {
    return fmi3Version;
}

fmi3Instance fmi3InstantiateCoSimulation(fmi3String, fmi3String, fmi3String resources, bool, bool, bool, bool,
                                         const unsigned*, size_t, void*, fmi3LogMessageCallback,
                                         fmi3IntermediateUpdateCallback) {
    return new Echoes{{{Resources, {resources != nullptr ? resources : ""}}}};
}
void fmi3FreeInstance(fmi3Instance instance) {
    delete static_cast<Echoes*>(instance);
}
fmi3Status fmi3EnterInitializationMode(fmi3Instance, bool, double, double, bool, double) {
    return fmi3OK;
}
fmi3Status fmi3ExitInitializationMode(fmi3Instance) {
    return fmi3OK;
}
fmi3Status fmi3Terminate(fmi3Instance) {
    return fmi3OK;
}
fmi3Status fmi3EnterConfigurationMode(fmi3Instance instance) {
    static_cast<Echoes*>(instance)->configuring = true;
    return fmi3OK;
}
fmi3Status fmi3ExitConfigurationMode(fmi3Instance instance) {
    static_cast<Echoes*>(instance)->configuring = false;
    return fmi3OK;
}
fmi3Status fmi3DoStep(fmi3Instance, double time, double step, bool, bool* hasEvent, bool* terminates, bool* early,
                      double* reached) {
    *hasEvent = *terminates = *early = false;
    *reached = time + step;
    return fmi3OK;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ECHO(Type)                                                                                                \
    fmi3Status fmi3Get##Type(fmi3Instance instance, const unsigned* references, size_t count, fmi3##Type* values, \
                             size_t valueCount) {                                                                 \
        return getNumbers(instance, references, count, values, valueCount);                                       \
    }                                                                                                             \
    fmi3Status fmi3Set##Type(fmi3Instance instance, const unsigned* references, size_t count,                     \
                             const fmi3##Type* values, size_t valueCount) {                                       \
        return setNumbers(instance, references, count, values, valueCount);                                       \
    }
// NOLINTEND(bugprone-macro-parentheses)
ECHO(Float32)
ECHO(Float64)
ECHO(Int8)
ECHO(UInt8)
ECHO(Int16)
ECHO(UInt16)
ECHO(Int32)
ECHO(UInt32)
ECHO(Int64)
ECHO(UInt64)
ECHO(Boolean)

fmi3Status fmi3GetString(fmi3Instance instance, const unsigned* references, size_t count, fmi3String* values,
                         size_t valueCount) {
    return forEach(instance, references, count, valueCount,
                   [&](Echoes& echoes, unsigned reference, size_t element, size_t at) {
                       cell(echoes, reference, echoes.sizeOf(reference) - 1);  // so that none moves afterwards
                       values[at] = cell(echoes, reference, element).c_str();
                   });
}
fmi3Status fmi3SetString(fmi3Instance instance, const unsigned* references, size_t count, const fmi3String* values,
                         size_t valueCount) {
    return forEach(instance, references, count, valueCount,
                   [&](Echoes& echoes, unsigned reference, size_t element, size_t at) {
                       cell(echoes, reference, element) = values[at];
                   });
}
fmi3Status fmi3GetBinary(fmi3Instance instance, const unsigned* references, size_t count, size_t* sizes,
                         fmi3Binary* values, size_t valueCount) {
    return forEach(instance, references, count, valueCount,
                   [&](Echoes& echoes, unsigned reference, size_t element, size_t at) {
                       sizes[at] = cell(echoes, reference, element).size();
                       values[at] = reinterpret_cast<fmi3Binary>(cell(echoes, reference, element).data());
                   });
}
fmi3Status fmi3SetBinary(fmi3Instance instance, const unsigned* references, size_t count, const size_t* sizes,
                         const fmi3Binary* values, size_t valueCount) {
    return forEach(instance, references, count, valueCount,
                   [&](Echoes& echoes, unsigned reference, size_t element, size_t at) {
                       cell(echoes, reference, element).assign(reinterpret_cast<const char*>(values[at]), sizes[at]);
                   });
}
