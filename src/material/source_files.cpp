#include "material/source_files.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/manifest_file.hpp"
#include "base/text.hpp"
#include "image/image_file.hpp"
#include "material/names.hpp"
#include "material/zip.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

bool is_hidden(const fs::path& name) {
    return name.string().starts_with('.') || name == "__MACOSX";
}

/// Output paths derive from it, so it must contain no drive letter, and no NUL, which would truncate the path.
fs::path sanitize_entry_path(std::string entry) {
    std::ranges::replace(entry, '\\', '/');
    std::ranges::replace_if(entry, [](unsigned char character) { return character < ' ' || character == ':'; }, '_');
    return fs::path(entry).relative_path();
}

bool is_material_file_name(const fs::path& path) {
    return to_lower("." + path.filename().string()).ends_with(material_file_extension);
}

void add_zip(const fs::path& zip, const fs::path& relative_directory, SourceTree& tree) {
    for (const SourceFile& file : list_zip(zip)) {
        fs::path sanitized = relative_directory;
        bool hidden = false;
        for (const fs::path& component : sanitize_entry_path(file.entry)) {
            if (component == ".." || component == ".") continue;
            hidden = hidden || is_hidden(component);
            sanitized /= component;
        }
        if (hidden) continue;
        if (has_image_extension(sanitized)) tree.directories[sanitized.parent_path()].push_back(file);
        if (is_material_file_name(sanitized)) tree.archived_material_files.push_back(file.get_display_path());
    }
}

/// Which images of a subtree are outputs. Sources may lie among the outputs of an export or a batch.
enum class OutputFilter { none, recorded, all_images };

OutputFilter get_output_filter(const fs::path& directory) {
    const ManifestData manifest = read_manifest(directory);
    if (std::error_code error_code; fs::exists(directory / batch_record_name, error_code)) {
        // Release 0.1.0 wrote no manifest.
        return manifest.files.empty() ? OutputFilter::all_images : OutputFilter::recorded;
    }
    return manifest.has_files("export") ? OutputFilter::recorded : OutputFilter::none;
}

class DirectoryScanner {
public:
    explicit DirectoryScanner(fs::path excluded_directory) : excluded_directory_(std::move(excluded_directory)) {}

    void add_directory(const fs::path& directory, const fs::path& relative_directory, OutputFilter filter) {
        std::error_code error_code;
        if (!visited_.insert(fs::canonical(directory, error_code)).second) return;  // symbolic links can form cycles
        const std::set<fs::directory_entry> entries(fs::directory_iterator(directory, error_code), {});
        if (error_code) throw Error(directory, "cannot read: " + error_code.message());
        const bool is_baked = is_baked_material_directory(directory);
        const ManifestData manifest = filter == OutputFilter::recorded ? read_manifest(directory) : ManifestData();
        for (const fs::directory_entry& entry : entries) {
            const fs::path name = entry.path().filename();
            // A bake into its source directory writes material.toml there.
            const bool is_output = name == material_file_name
                                       ? fs::equivalent(directory, excluded_directory_, error_code)
                                       : (is_baked && is_baked_map_name(name)) || name == contact_sheet_name ||
                                             manifest.files.contains(name.string());
            if (!is_hidden(name) && !is_output) add_entry(entry, relative_directory, filter);
        }
    }

    SourceTree tree;

private:
    void add_entry(const fs::directory_entry& entry, const fs::path& relative_directory, OutputFilter filter) {
        const fs::path& path = entry.path();
        std::error_code error_code;
        try {
            if (entry.is_directory(error_code)) {
                if (fs::equivalent(path, excluded_directory_, error_code) ||
                    fs::exists(path / export_manifest_name, error_code))
                    return;
                add_directory(path, relative_directory / path.filename(), std::max(filter, get_output_filter(path)));
            } else if (is_material_file_name(path)) {
                tree.material_files.push_back({path, relative_directory});
            } else if (filter != OutputFilter::all_images && is_zip(path)) {
                add_zip(path, relative_directory / path.stem(), tree);
            } else if (filter != OutputFilter::all_images && has_image_extension(path)) {
                tree.directories[relative_directory].push_back({path});
            }
        } catch (const Error&) {
            tree.directories[relative_directory / path.stem()].push_back({path});
        }
    }

    fs::path excluded_directory_;
    std::set<fs::path> visited_;
};

}  // namespace

fs::path SourceFile::get_display_path() const {
    return entry.empty() ? path : path / sanitize_entry_path(entry);
}

std::string SourceFile::read() const {
    if (!entry.empty()) return read_zip_entry(*this);
    if (is_zip(path)) list_zip(path);  // only a zip that failed to list is a source file; this throws that error
    return read_image_file(path);
}

bool is_zip(const fs::path& path) {
    return to_lower(path.extension().string()) == ".zip";
}

bool is_baked_material_directory(const fs::path& directory) {
    std::string line;
    std::ifstream file(directory / material_file_name);
    std::getline(file, line);
    if (line.substr(get_bom_size(line)).starts_with(baked_material_marker)) return true;
    if (!file.is_open()) return false;
    // The user may have deleted the comment.
    const ManifestData manifest = read_manifest(directory);
    const auto found = manifest.files.find(std::string(material_file_name));
    return found != manifest.files.end() && found->second.owner == "bake";
}

bool is_baked_map_name(const fs::path& name) {
    static const std::set<fs::path> extensions{".png", ".jpg", ".tga", ".dds", ".ktx2"};
    const std::optional<TextureSlot> slot = parse_enum<TextureSlot>(name.stem().string());
    return extensions.contains(name.extension()) && (slot ? slot != TextureSlot::height : name.stem() == "cone");
}

SourceTree list_source_files(const fs::path& source, const fs::path& excluded_directory) {
    DirectoryScanner scanner(excluded_directory);
    if (fs::is_directory(source)) {
        scanner.add_directory(source, "", OutputFilter::none);
    } else {
        add_zip(source, "", scanner.tree);
    }
    return std::move(scanner.tree);
}

}  // namespace relief
