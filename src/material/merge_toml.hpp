#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "base/output_transaction.hpp"

namespace relief {

/// Three-way merge of a generated TOML file. Returns `edited`, with its comments and formatting, after applying each
/// value that `generated` adds, changes or removes relative to `base`, unless the user changed that key too. For
/// `preferred_keys`, the generator's change wins even then. Throws an Error that names `file` on a syntax error.
std::string merge_toml(const std::string& base, std::string edited, const std::string& generated,
                       const std::filesystem::path& file, const std::set<std::string>& preferred_keys = {});

/// Makes OutputTransaction::write_merged() use merge_toml().
MergeOptions make_toml_merge_options(const std::string& generated, const std::filesystem::path& file);

}  // namespace relief
