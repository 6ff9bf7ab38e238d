#pragma once

#include <memory_resource>

namespace vtb {

/// Memory for large blocks, in huge pages where the system has them. Faulting in small pages is otherwise the greater
/// part of loading a large model, and walking it misses the TLB.
std::pmr::memory_resource& bulkMemory();

}  // namespace vtb
