// Binary serialization for the cache only: the layout is host-specific, and the input is trusted.
// A struct that is not trivially copyable lists its members in `void fields(auto& archive, Type& value)`.
#pragma once

#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "relief/error.hpp"

namespace relief {

template <bool Reading>
class Archive {
public:
    std::conditional_t<Reading, std::string_view, std::string> bytes;

    template <typename... Values>
    void operator()(Values&... values) {
        (transfer(values), ...);
    }

private:
    void transfer_bytes(void* data, std::size_t size) {
        if (size == 0) return;
        if constexpr (Reading) {
            if (size > bytes.size()) throw Error("cache entry is truncated");
            std::memcpy(data, bytes.data(), size);
            bytes.remove_prefix(size);
        } else {
            bytes.append(static_cast<const char*>(data), size);
        }
    }

    void transfer(bool& flag) {
        char byte = flag ? 1 : 0;
        transfer_bytes(&byte, 1);
        if constexpr (Reading) flag = byte != 0;
    }

    void transfer(std::filesystem::path& path) {
        std::string text = path.string();
        transfer(text);
        if constexpr (Reading) path = text;
    }

    template <typename T>
    void transfer(std::optional<T>& value) {
        bool present = value.has_value();
        transfer(present);
        if (Reading && present) value.emplace();
        if (present) transfer(*value);
    }

    template <typename T>
    void transfer(T& value) {
        if constexpr (std::is_trivially_copyable_v<T>) {
            transfer_bytes(static_cast<void*>(&value), sizeof(T));
        } else if constexpr (requires { value.resize(0); }) {
            std::size_t size = value.size();
            transfer(size);
            if constexpr (Reading) {
                if (size > bytes.size()) throw Error("cache entry is truncated");
                value.resize(size);
            }
            if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
                transfer_bytes(value.data(), size * sizeof(typename T::value_type));
            } else {
                for (auto& element : value) transfer(element);
            }
        } else {
            fields(*this, value);
        }
    }
};

template <typename... Values>
std::string serialize(const Values&... values) {
    Archive<false> archive;
    archive(const_cast<Values&>(values)...);  // not modified when writing
    return std::move(archive.bytes);
}

/// Returns the unconsumed suffix of `bytes`.
template <typename... Values>
std::string_view deserialize(std::string_view bytes, Values&... values) {
    Archive<true> archive{bytes};
    archive(values...);
    return archive.bytes;
}

}  // namespace relief
