#include "material/zip.hpp"

#include <format>
#include <memory>
#include <span>

#include <minizip/unzip.h>

#include "image/image_file.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

class ZipReader {
public:
    explicit ZipReader(const fs::path& path) : path_(path), handle_(unzOpen64(path.string().c_str()), unzClose) {
        if (!handle_) throw Error(path, "is truncated, unreadable or not a zip");
    }

    operator unzFile() const { return handle_.get(); }

    void check_status(int status) const {
        if (status != UNZ_OK) throw Error(path_, "is damaged: its central directory cannot be read");
    }

    /// Of the current entry. Its file name is copied to `name`, truncated to fit.
    unz_file_info64 get_entry_info(std::span<char> name = {}) const {
        unz_file_info64 entry_info{};
        check_status(unzGetCurrentFileInfo64(*this, &entry_info, name.data(), name.size(), nullptr, 0, nullptr, 0));
        return entry_info;
    }

private:
    const fs::path& path_;
    std::unique_ptr<void, decltype(&unzClose)> handle_;
};

}  // namespace

std::vector<SourceFile> list_zip(const fs::path& path) {
    const ZipReader zip(path);
    unz_global_info64 global_info{};
    zip.check_status(unzGetGlobalInfo64(zip, &global_info));
    if (global_info.number_entry == 0) throw Error(path, "is truncated, or empty");  // minizip reads zeros past the end
    if (global_info.number_entry > max_zip_entries) {
        throw Error(path,
                    std::format("entry count {} exceeds the maximum of {}", global_info.number_entry, max_zip_entries));
    }
    std::vector<SourceFile> files;
    for (std::uint64_t i = 0; i < global_info.number_entry; ++i) {
        if (i > 0) zip.check_status(unzGoToNextFile(zip));
        std::string name(zip.get_entry_info().size_filename, '\0');
        if (name.size() > max_zip_name_bytes) {
            throw Error(
                path, std::format("entry name of {} bytes exceeds the maximum of {}", name.size(), max_zip_name_bytes));
        }
        zip.get_entry_info(name);
        if (!name.empty()) files.push_back({path, std::move(name), unzGetOffset64(zip)});
    }
    return files;
}

std::string read_zip_entry(const SourceFile& file) {
    const ZipReader zip(file.path);
    zip.check_status(unzSetOffset64(zip, file.entry_offset));
    const unz_file_info64 info = zip.get_entry_info();
    if ((info.flag & 1) != 0) throw Error(file.get_display_path(), "is encrypted; extract the zip first");
    if (info.uncompressed_size > max_zip_entry_bytes) {
        throw Error(file.get_display_path(), std::format("uncompressed size of {} bytes exceeds the maximum of {} GiB",
                                                         info.uncompressed_size, max_zip_entry_bytes >> 30));
    }
    if (unzOpenCurrentFile(zip) != UNZ_OK)
        throw Error(file.get_display_path(), "is damaged, or not compressed with deflate; extract the zip first");

    std::string bytes;
    int bytes_read = 0;
    do {  // read in chunks, because the declared size is untrusted
        const std::size_t size = bytes.size();
        bytes.resize(size + image_prefix_bytes);
        bytes_read = unzReadCurrentFile(zip, &bytes[size], image_prefix_bytes);
        bytes.resize(size + std::max(bytes_read, 0));
        if (size == 0) check_image_dimensions(bytes, file.get_display_path());
    } while (bytes_read > 0);
    if (unzCloseCurrentFile(zip) != UNZ_OK || bytes_read < 0 || bytes.size() != info.uncompressed_size) {
        throw Error(file.get_display_path(), "is damaged: decompression failed");
    }
    return bytes;
}

}  // namespace relief
