#include "pipeline/build/builder.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "base/paths.hpp"

namespace relief {
namespace fs = std::filesystem;

std::string make_hash_suffix(const std::string& settings) {
    return "." + hash_bytes(settings).substr(0, 8);
}

void parallel_each_continue_on_error(std::size_t count, const std::function<void(int)>& job) {
    std::vector<std::exception_ptr> errors(count);
    parallel_each(static_cast<int>(count), [&](int i) {
        try {
            job(i);
        } catch (const Error&) {
            errors[i] = std::current_exception();
        }
    });
    for (const std::exception_ptr& error : errors) {
        if (error) std::rethrow_exception(error);
    }
}

std::string AssetBuilder::make_output_relative(const fs::path& output) const {
    return output.lexically_relative(settings_.output_directory).generic_string();
}

std::string AssetBuilder::add_dependency(const std::string& cache_key,
                                         const std::function<std::string(AssetBuilder&)>& body) {
    return step_.add_dependency(cache_key, [&](BuildStep& step) {
        settings_.progress.throw_if_cancelled();
        AssetBuilder builder(step, settings_);
        return body(builder);
    });
}

fs::path AssetBuilder::add_file_dependency(const std::string& cache_key,
                                           const std::function<fs::path(AssetBuilder&)>& body) {
    return settings_.output_directory /
           add_dependency(cache_key, [&](AssetBuilder& builder) { return make_output_relative(body(builder)); });
}

/// Returns the base path of the outputs of `source`, to which callers append extensions.
fs::path AssetBuilder::get_output_path(const fs::path& source) const {
    fs::path path = source.lexically_normal();
    if (!path.has_filename()) path = path.parent_path();
    if (is_within(path, settings_.source_directory))
        return settings_.output_directory / path.lexically_relative(settings_.source_directory);
    const std::string relative_directory =
        path.parent_path().lexically_proximate(settings_.source_directory).generic_string();
    return settings_.output_directory / ("outside" + make_hash_suffix(relative_directory)) / path.filename();
}

/// Makes the paths relative to the root, so that hash suffixes do not depend on the project's location.
ResolvedMap AssetBuilder::make_root_relative(ResolvedMap map) const {
    for (fs::path& file : map.files) file = file.lexically_normal().lexically_proximate(settings_.source_directory);
    return map;
}

fs::path AssetBuilder::write(const fs::path& output, std::string_view bytes) {
    step_.write(make_output_relative(output), bytes);
    return output;
}

/// TOML must be UTF-8, but a Linux file name need not be.
fs::path AssetBuilder::write_text(const fs::path& output, const std::string& toml) {
    if (std::ranges::any_of(toml, [](unsigned char byte) { return byte > 127; }) && !is_valid_toml(toml))
        throw Error(output, "references a file whose name is not UTF-8; rename that file");
    return write(output, toml);
}

}  // namespace relief
