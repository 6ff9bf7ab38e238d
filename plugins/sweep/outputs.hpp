#pragma once

#include "ledger.hpp"

/// The files that a campaign leaves in its folder. Each is written from the ledger, one run at a time.
namespace vtb::sweep {

void writeRunsCsv(const Campaign& campaign, Ledger& ledger);
void writeJunit(const Campaign& campaign, Ledger& ledger);
void writeReport(const Campaign& campaign, Ledger& ledger);

/// Such as "gain:k=3, cut:at=20 s".
std::string describeValues(const Campaign& campaign, std::uint64_t run);

}  // namespace vtb::sweep
